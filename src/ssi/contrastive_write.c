/* The write step of `search`. Threads share the pairs to find the gradients of their vectors, and
 * then bands of the rows. A band sorts the uses of its words, so that each row is written once. */
#include "ssi/contrastive.h"

#include <string.h>

enum { ROWS_AT_ONCE = 16, BANDS_A_THREAD = 2, MOST_BANDS = 64 };
enum { MOST_USES = BE_MOST_PAIRS * (BE_QUERY_WORDS + BE_DOCUMENT_WORDS) };
static const float ADAGRAD_FLOOR = 1e-6F, JUDGED_RATE_FACTOR = 3;

typedef struct update {
    be_pair_batch *batch;
    float *gradients; /* The queries', and then the documents'. They lie in the step's scratch. */
    size_t bands;
} update;

/* A task's scratch. */
typedef struct sorted_uses {
    uint32_t gradients[MOST_USES];
    float weights[MOST_USES];
    alignas(BE_CACHE_LINE) float storage[]; /* ROWS_AT_ONCE steps, and a count for each word. */
} sorted_uses;

size_t be_contrastive_write_scratch_size(const be_contrastive *self) {
    return sizeof(sorted_uses) + (ROWS_AT_ONCE * self->stride + self->task.words) * sizeof(float);
}

static be_status find_gradients(const be_view *view, size_t task, void *user) {
    const be_contrastive *self = view->user;
    const be_kernels *kernels = self->task.kernels;
    const update *job = user;
    size_t side = task % 2, first = task / 2 * BE_PAIRS_A_TASK, pairs = self->examples.pairs;
    size_t count = be_pairs_end(self, task / 2) - first, stride = self->stride;
    float transposed[BE_PAIRS_A_TASK][BE_MOST_PAIRS];
    const float *weights[BE_PAIRS_A_TASK];
    for (size_t i = 0; i < count; i++)
        weights[i] = side ? transposed[i] : job->batch->score_gradients[first + i];
    for (size_t query = 0; side && query < pairs; query++)
        for (size_t i = 0; i < count; i++)
            transposed[i][query] = job->batch->score_gradients[query][first + i];
    float *gradient = job->gradients + (side * pairs + first) * stride;
    be_matrix others = be_side_of(self, job->batch, !side);
    memset(gradient, 0, count * stride * sizeof *gradient);
    kernels->combine(&others, weights, count, gradient);
    /* Back through the division by the vector's length. */
    for (size_t pair = first; pair < first + count; pair++, gradient += stride) {
        const float *vector = job->batch->vectors + (2 * pair + side) * stride;
        float along = kernels->dot(vector, gradient, stride);
        float scale = job->batch->inverse_lengths[2 * pair + side];
        for (size_t i = 0; i < stride; i++)
            gradient[i] = scale * (gradient[i] - along * vector[i]);
    }
    return BE_OK;
}

/* Leaves in `ends` where each word's uses end. The first pass counts them, and the second files
 * them, in the rising order of their gradients. */
static void sort_uses(const be_contrastive *self, const be_pair *pairs, be_word_band band,
                      uint32_t *ends, sorted_uses *uses) {
    uint32_t count = (uint32_t)self->examples.pairs;
    memset(ends + band.first, 0, (band.end - band.first) * sizeof *ends);
    for (int files = 0; files < 2; files++) {
        for (uint32_t gradient = 0; gradient < 2 * count; gradient++) {
            be_document words = be_slot_words(pairs, 2 * (gradient % count) + gradient / count);
            size_t end = be_first_at_least(words, band.end);
            for (size_t i = be_first_at_least(words, band.first); i < end; i++) {
                if (words.weights[i] < self->drop_write)
                    continue;
                uint32_t place = ends[words.words[i]]++;
                if (files) {
                    uses->gradients[place] = gradient;
                    uses->weights[place] = words.weights[i];
                }
            }
        }
        for (uint32_t word = band.first, start = 0; !files && word < band.end; word++) {
            start += ends[word];
            ends[word] = start - ends[word];
        }
    }
}

static void take_steps(const be_view *view, const update *job, const uint32_t *words,
                       be_sparse_op *ops, size_t count) {
    const be_contrastive *self = view->user;
    const be_slice *table = &view->tables[0];
    be_matrix gradients = {job->gradients + table->first_column, 2 * self->examples.pairs,
                           table->columns, self->stride};
    float rate = (float)view->rate * (job->batch->is_judged ? JUDGED_RATE_FACTOR : 1);
    for (size_t i = 0; i < count; i++) {
        memset(ops[i].dense, 0, table->columns * sizeof(float));
        be_prefetch_adagrad_row(view, words[i]);
    }
    self->task.kernels->gather(&gradients, ops, count);
    for (size_t i = 0; i < count; i++)
        be_adagrad_step(view, words[i], ops[i].dense, rate, ADAGRAD_FLOOR);
}

static be_status write_band(const be_view *view, size_t task, void *user) {
    const be_contrastive *self = view->user;
    const update *job = user;
    sorted_uses *uses = view->scratch;
    uint32_t *ends = (uint32_t *)(uses->storage + ROWS_AT_ONCE * self->stride);
    be_word_band band = be_word_band_of(&self->task, task, job->bands);
    sort_uses(self, job->batch->pairs, band, ends, uses);
    be_sparse_op ops[ROWS_AT_ONCE] = {{0}};
    uint32_t words[ROWS_AT_ONCE] = {0};
    size_t count = 0;
    for (uint32_t word = band.first, start = 0; word < band.end; start = ends[word++]) {
        words[count] = word;
        ops[count] = (be_sparse_op){uses->gradients + start,
                                    uses->weights + start,
                                    ends[word] - start,
                                    uses->storage + count * self->stride,
                                    1,
                                    0};
        count += ends[word] > start;
        if (count == ROWS_AT_ONCE || word + 1 == band.end) {
            take_steps(view, job, words, ops, count);
            count = 0;
        }
    }
    return BE_OK;
}

be_status be_contrastive_write(const be_view *view, be_iteration *const *iterations, size_t count) {
    size_t bands = view->threads == 1 ? 1 : be_min(BANDS_A_THREAD * view->threads, MOST_BANDS);
    for (size_t i = 0; i < count; i++) {
        update job = {iterations[i]->data, view->scratch, bands};
        BE_TRY(be_share_out(view, 2 * be_pair_tasks(view->user), find_gradients, &job));
        BE_TRY(be_share_out(view, bands, write_band, &job));
    }
    return BE_OK;
}
