/* The write step of `full`. Adagrad needs a row's whole gradient at once, so the group's words are
 * sorted by row. Each row then gathers its gradient from the slots, and is written one time.
 *
 * Threads share the slots to find the gradients, and then bands of the rows to sort and write. */
#include "ssi/full.h"

#include <string.h>

enum { ROWS_AT_ONCE = 16, TILE = 16, FEWEST_BANDS = 4, MOST_BANDS = 64 };
enum { MOST_SLOTS_A_SIDE = BE_MOST_LINKS + BE_MOST_NEGATIVES };

/* What the tasks of a write share. The arrays lie in the step's scratch. */
typedef struct writer {
    const be_full *full;
    const be_minibatch *minibatch;
    size_t shares, bands; /* Each side's rows are cut into `bands`. */
    size_t first_column, columns, stride;
    float *gradients; /* For each slot's vector, uphill. */
    float *transposed_queries, *transposed_negatives, *transposed_score_gradients;
    size_t listed[2 * MOST_BANDS]; /* How many rows each band has named. */
} writer;

static writer writer_for(const be_view *view, const be_iteration *iteration) {
    const be_full *full = view->user;
    const be_slice *table = &view->tables[0];
    writer self = {
        .full = full,
        .minibatch = iteration->data,
        .shares = view->threads,
        .bands = view->threads == 1 ? 1 : be_min(be_max(view->threads, FEWEST_BANDS), MOST_BANDS),
        .first_column = table->first_column,
        .columns = table->columns,
        .stride = be_padded(table->columns),
        .gradients = view->scratch};
    self.transposed_queries = self.gradients + full->slots * self.stride;
    self.transposed_negatives = self.transposed_queries + full->grouping.links * self.stride;
    self.transposed_score_gradients =
        self.transposed_negatives + full->padded_negatives * self.stride;
    return self;
}

size_t be_full_write_scratch_size(const be_full *full) {
    size_t links = full->grouping.links, negatives = full->padded_negatives;
    return ((full->slots + links + negatives) * full->stride + links * negatives) * sizeof(float);
}

/* Writes a share of the rows of `from` as columns of `to`, and fills what is left of `to` with
 * zeros. */
static void transpose(be_matrix from, be_matrix to, size_t share, size_t shares) {
    be_interval tiles = be_interval_of(0, to.columns / TILE, share, shares);
    for (size_t first = tiles.first * TILE; first < tiles.end * TILE; first += TILE)
        for (size_t column = 0; column < to.rows; column++)
            for (size_t row = first; row < first + TILE; row++)
                to.values[column * to.stride + row] = row < from.rows && column < from.columns
                                                          ? from.values[row * from.stride + column]
                                                          : 0;
}

static be_matrix vectors_of(const writer *self, size_t first_slot, size_t count) {
    size_t stride = self->full->stride;
    return (be_matrix){self->minibatch->vectors + first_slot * stride + self->first_column, count,
                       self->columns, stride};
}

static be_matrix dense(float *values, size_t rows, size_t columns) {
    return (be_matrix){values, rows, columns, columns};
}

static be_status transpose_operands(const be_view *view, size_t share, void *user) {
    (void)view;
    const writer *self = user;
    size_t links = self->full->grouping.links, negatives = self->full->padded_negatives;
    transpose(vectors_of(self, 0, links), dense(self->transposed_queries, self->stride, links),
              share, self->shares);
    transpose(vectors_of(self, 2 * links, negatives),
              dense(self->transposed_negatives, self->stride, negatives), share, self->shares);
    transpose(dense(self->minibatch->negative_gradients, self->minibatch->group.links, negatives),
              dense(self->transposed_score_gradients, negatives, links), share, self->shares);
    return BE_OK;
}

/* Sets some rows of `results` to the same rows of `weights`, times the transpose of `transposed`.
 */
static void multiply(const writer *self, const float *weights, be_matrix transposed,
                     be_interval rows, float *results) {
    for (size_t first = rows.first; first < rows.end; first += BE_VECTORS_IN_CACHE) {
        const float *vectors[BE_VECTORS_IN_CACHE];
        size_t count = be_min(BE_VECTORS_IN_CACHE, rows.end - first);
        for (size_t i = 0; i < count; i++)
            vectors[i] = weights + (first + i) * transposed.columns;
        self->full->task.kernels->products(&transposed, vectors, count,
                                           results + first * self->stride, NULL);
    }
}

static be_status find_gradients(const be_view *view, size_t share, void *user) {
    (void)view;
    const writer *self = user;
    const be_full *full = self->full;
    const be_minibatch *minibatch = self->minibatch;
    size_t most = full->grouping.links;
    be_interval links = be_interval_of(0, minibatch->group.links, share, self->shares);
    multiply(self, self->transposed_score_gradients,
             dense(self->transposed_queries, self->stride, most),
             be_interval_of(0, full->grouping.negatives, share, self->shares),
             self->gradients + 2 * most * self->stride);
    multiply(self, minibatch->negative_gradients,
             dense(self->transposed_negatives, self->stride, full->padded_negatives), links,
             self->gradients);
    for (size_t link = links.first; link < links.end; link++) {
        const float *query = vectors_of(self, link, 1).values,
                    *target = query + most * full->stride;
        float *of_query = self->gradients + link * self->stride;
        float *of_target = of_query + most * self->stride;
        float gradient = minibatch->target_gradients[link];
        float scale = full->task.corpus->scales[minibatch->group.queries[link]];
        for (size_t i = 0; i < self->columns; i++) {
            of_query[i] = scale * (of_query[i] + gradient * target[i]);
            of_target[i] = gradient * query[i];
        }
    }
    return BE_OK;
}

/* One task's rows: a band of the documents' words, or of the queries'. It lies in the task's
 * scratch. */
typedef struct band {
    const writer *writer;
    const be_view *view;
    be_word_band words;
    size_t first_row; /* The row of word 0 on this side. */
    size_t first_slot, slots;
    be_document documents[MOST_SLOTS_A_SIDE]; /* Each slot's words in the band. */
    float *steps;
    uint32_t *ends; /* For each word: its count of uses, and then where they end. */
    uint32_t *used_slots;
    float *used_weights;
    alignas(BE_CACHE_LINE) float storage[];
} band;

size_t be_full_write_task_scratch_size(const be_full *full) {
    return sizeof(band) +
           (ROWS_AT_ONCE * full->stride + full->task.words + 2 * full->most_uses) * sizeof(float);
}

/* Counts the uses of each of the band's words. */
static band *open_band(const be_view *view, const writer *shared, size_t task) {
    const be_full *full = shared->full;
    band *self = view->scratch;
    bool of_queries = task >= shared->bands;
    size_t links = full->grouping.links;
    self->writer = shared;
    self->view = view;
    self->words = be_word_band_of(&full->task, task % shared->bands, shared->bands);
    self->first_row = of_queries ? full->task.words : 0;
    self->first_slot = of_queries ? 0 : links;
    self->slots = of_queries ? links : full->slots - links;
    self->steps = self->storage;
    self->ends = (uint32_t *)(self->steps + ROWS_AT_ONCE * full->stride);
    self->used_slots = self->ends + full->task.words;
    self->used_weights = (float *)(self->used_slots + full->most_uses);
    memset(self->ends + self->words.first, 0,
           (self->words.end - self->words.first) * sizeof *self->ends);
    for (size_t i = 0; i < self->slots; i++) {
        uint32_t document = be_slot_document(full, &shared->minibatch->group, self->first_slot + i);
        self->documents[i] = document == BE_NOT_FOUND
                                 ? (be_document){0}
                                 : be_written_words(&full->task, document, self->words);
    }
    for (const be_document *one = self->documents; one < self->documents + self->slots; one++)
        for (size_t i = 0; i < one->length; i++)
            self->ends[one->words[i]]++;
    return self;
}

/* Files the uses of the words below `end` where `ends` says, and takes them off the documents. */
static void file_uses(band *self, uint32_t end) {
    for (size_t slot = 0; slot < self->slots; slot++) {
        be_document words = self->documents[slot];
        size_t count = end < self->words.end ? be_first_at_least(words, end) : words.length;
        if (count == 0)
            continue;
        for (size_t i = 0; i < count; i++) {
            uint32_t place = self->ends[words.words[i]]++;
            self->used_slots[place] = (uint32_t)(self->first_slot + slot);
            self->used_weights[place] = words.weights[i];
        }
        self->documents[slot] =
            (be_document){words.words + count, words.weights + count, words.length - count};
    }
}

static void step_rows(const band *self, uint32_t word, uint32_t end) {
    const writer *shared = self->writer;
    be_matrix gradients = {shared->gradients, shared->full->slots, shared->columns, shared->stride};
    for (uint32_t start = 0; word < end;) {
        be_sparse_op ops[ROWS_AT_ONCE];
        size_t rows[ROWS_AT_ONCE] = {0}, count = 0;
        for (; word < end && count < ROWS_AT_ONCE; start = self->ends[word++]) {
            rows[count] = self->first_row + word;
            ops[count] = (be_sparse_op){.rows = self->used_slots + start,
                                        .weights = self->used_weights + start,
                                        .count = self->ends[word] - start,
                                        .dense = self->steps + count * shared->stride};
            count += self->ends[word] > start;
        }
        for (size_t i = 0; i < count; i++)
            be_prefetch_adagrad_row(self->view, rows[i]);
        memset(self->steps, 0, count * shared->stride * sizeof *self->steps);
        shared->full->task.kernels->gather(&gradients, ops, count);
        for (size_t i = 0; i < count; i++)
            be_adagrad_step(self->view, rows[i], ops[i].dense, (float)self->view->rate,
                            BE_ADAGRAD_FLOOR);
    }
}

/* Takes as many words at a time as the scratch has room for the uses of. */
static be_status write_band(const be_view *view, size_t task, void *user) {
    band *self = open_band(view, user, task);
    size_t most_uses = self->writer->full->most_uses;
    for (uint32_t first = self->words.first, end = first; first < self->words.end; first = end) {
        for (uint32_t used = 0; end < self->words.end && used + self->ends[end] <= most_uses;
             end++) {
            uint32_t uses = self->ends[end];
            self->ends[end] = used;
            used += uses;
        }
        file_uses(self, end);
        step_rows(self, first, end);
    }
    return BE_OK;
}

be_status be_full_write(const be_view *view, be_iteration *const *iterations, size_t count) {
    for (size_t i = 0; i < count; i++) {
        writer self = writer_for(view, iterations[i]);
        BE_TRY(be_share_out(view, self.shares, transpose_operands, &self));
        BE_TRY(be_share_out(view, self.shares, find_gradients, &self));
        BE_TRY(be_share_out(view, 2 * self.bands, write_band, &self));
    }
    return BE_OK;
}

/* A band lists its rows from the place of its first, so that no two lists overlap. */
static be_status list_band(const be_view *view, size_t task, void *user) {
    writer *shared = user;
    const band *self = open_band(view, shared, task);
    uint32_t *rows = shared->minibatch->rows + self->first_row + self->words.first;
    size_t count = 0;
    for (uint32_t word = self->words.first; word < self->words.end; word++) {
        rows[count] = (uint32_t)self->first_row + word;
        count += self->ends[word] > 0;
    }
    shared->listed[task] = count;
    return BE_OK;
}

be_status be_full_list_rows(const be_view *view, be_iteration *iteration) {
    writer self = writer_for(view, iteration);
    BE_TRY(be_share_out(view, 2 * self.bands, list_band, &self));
    const be_ssi_task *task = &self.full->task;
    uint32_t *rows = self.minibatch->rows;
    size_t count = 0;
    for (size_t i = 0; i < 2 * self.bands; count += self.listed[i++])
        memmove(rows + count,
                rows + i / self.bands * task->words +
                    be_word_band_of(task, i % self.bands, self.bands).first,
                self.listed[i] * sizeof *rows);
    be_will_write(iteration, rows, count);
    return BE_OK;
}
