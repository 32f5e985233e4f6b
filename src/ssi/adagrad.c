#include "ssi/adagrad.h"

#include <string.h>

enum { FEWEST_BANDS = 4, MOST_BANDS = 64 };

typedef struct sharing {
    const be_update *update;
    size_t bands; /* Of each side. */
} sharing;

/* One task's rows. The arrays lie in its scratch. */
typedef struct band {
    const be_view *view;
    const be_update *update;
    const be_side *side;
    be_word_band words;
    be_document left[BE_MOST_SOURCES]; /* Each source's words in the band, until they are filed. */
    uint32_t *places;        /* For each word: its count of uses, and then where they go. */
    uint32_t *rows, *starts; /* The words that are used, and where their uses start. */
    be_use *uses;
} band;

size_t be_adagrad_scratch_size(const be_ssi_task *task) {
    return (task->most_uses + 1) * sizeof(be_use) +
           (3 * (size_t)task->words + 2) * sizeof(uint32_t);
}

static void count_uses(band *self) {
    const be_ssi_task *task = self->view->user;
    be_word_band words = self->words;
    float least = self->update->least_weight;
    uint32_t *counts = self->places;
    memset(counts + words.first, 0, (words.end - words.first) * sizeof *counts);
    for (size_t i = 0; i < self->side->count; i++)
        self->left[i] = be_words_in_band(task, self->side->sources[i].words, words);
    for (const be_document *one = self->left; one < self->left + self->side->count; one++)
        for (size_t i = 0; i < one->length; i++)
            counts[one->words[i]] += one->weights[i] >= least;
}

/* Takes as many words from `*next` on as the scratch has room for the uses of, and returns how many
 * of them are used. */
static size_t place_uses(const band *self, uint32_t *next) {
    size_t most = ((const be_ssi_task *)self->view->user)->most_uses, count = 0;
    uint32_t word = *next, end = self->words.end, used = 0;
    for (; word < end && used + self->places[word] <= most; word++) {
        uint32_t uses = self->places[word];
        self->rows[count] = word;
        self->starts[count] = self->places[word] = used;
        count += uses > 0;
        used += uses;
    }
    self->starts[count] = used;
    *next = word;
    return count;
}

/* Files the uses of the words below `end`, in the order of the sources. Light ones go to a spare
 * place, which saves a branch that could not be predicted. */
static void file_uses(band *self, uint32_t end) {
    float least = self->update->least_weight;
    size_t spare = ((const be_ssi_task *)self->view->user)->most_uses;
    for (size_t s = 0; s < self->side->count; s++) {
        be_source source = self->side->sources[s];
        be_document words = self->left[s];
        size_t count = end < self->words.end ? be_first_at_least(words, end) : words.length;
        for (size_t i = 0; i < count; i++) {
            uint32_t *place = &self->places[words.words[i]];
            size_t is_kept = words.weights[i] >= least;
            self->uses[spare + ((*place - spare) & -is_kept)] =
                (be_use){source.gradient, source.scale * words.weights[i]};
            *place += (uint32_t)is_kept;
        }
        self->left[s] =
            (be_document){words.words + count, words.weights + count, words.length - count};
    }
}

static void step_rows(const band *self, size_t count) {
    const be_view *view = self->view;
    const be_ssi_task *task = view->user;
    const be_update *update = self->update;
    size_t first_row = self->side->first_row, at_once = view->locks_writes ? 1 : count;
    be_adagrad step = {.table = be_embeddings_of(view, first_row, task->words),
                       .sums = {be_row(view, 1, first_row), task->words, view->tables[1].columns,
                                view->tables[1].stride},
                       .gradients = update->gradients,
                       .rate = update->rate,
                       .floor = update->floor,
                       .dither_seed = (uint32_t)update->iteration};
    for (size_t i = 0; i < count; i += at_once) {
        if (view->locks_writes)
            be_row_lock(view, 0, first_row + self->rows[i]);
        if (!task->embedding_kernels->adagrad(&step, self->rows + i, self->starts + i, self->uses,
                                              at_once))
            be_report_saturation(view);
        if (view->locks_writes)
            be_row_unlock(view, 0, first_row + self->rows[i]);
    }
}

static be_status write_band(const be_view *view, size_t index, void *user) {
    const be_ssi_task *task = view->user;
    const sharing *job = user;
    band self = {.view = view,
                 .update = job->update,
                 .side = &job->update->sides[index / job->bands],
                 .words = be_word_band_of(task, index % job->bands, job->bands),
                 .uses = view->scratch};
    self.places = (uint32_t *)(self.uses + task->most_uses + 1);
    self.rows = self.places + task->words;
    self.starts = self.rows + task->words + 1;
    count_uses(&self);
    for (uint32_t next = self.words.first; next < self.words.end;) {
        size_t count = place_uses(&self, &next);
        file_uses(&self, next);
        step_rows(&self, count);
    }
    return BE_OK;
}

be_status be_adagrad_step(const be_view *view, const be_update *update) {
    sharing job = {update, be_min(be_max(view->threads, FEWEST_BANDS), MOST_BANDS)};
    return be_share_out(view, update->side_count * job.bands, write_band, &job);
}

void be_adagrad_list_rows(const be_view *view, const be_update *update, be_iteration *iteration,
                          uint32_t *rows) {
    const be_ssi_task *task = view->user;
    size_t count = 0;
    for (const be_side *side = update->sides; side < update->sides + update->side_count; side++) {
        bool *is_written = memset(view->scratch, 0, task->words * sizeof *is_written);
        for (const be_source *one = side->sources; one < side->sources + side->count; one++)
            for (size_t i = 0; i < one->words.length; i++)
                is_written[one->words.words[i]] |= one->words.weights[i] >= update->least_weight;
        for (uint32_t word = 0; word < task->words; word++) {
            rows[count] = (uint32_t)side->first_row + word;
            count += is_written[word];
        }
    }
    be_will_write(iteration, rows, count);
}
