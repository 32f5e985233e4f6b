/* The write of `full`. Adagrad needs a row's whole gradient at once, so the group's words are
 * sorted by row. Each row then gathers its gradient from the slots, and is written one time. */
#include "ssi/full.h"

#include <string.h>

enum { ROWS_AT_ONCE = 16, TILE = 16 };

typedef struct writer {
    const be_view *view;
    const be_full *full;
    const be_lesson *lesson;
    size_t columns;
    /* In the scratch. */
    float *gradients; /* Uphill, for each slot. */
    float *turned_vectors, *turned_pushes, *steps;
    uint32_t *ends; /* For each row: its count of uses, and then where they end. */
    uint32_t *slots;
    float *weights;
} writer;

/* Returns the floats that it takes. */
static size_t lay_out(writer *self, float *scratch) {
    const be_full *full = self->full;
    size_t sizes[] = {full->slots * self->columns,
                      be_max(full->grouping.links, full->padded_rivals) * self->columns,
                      full->grouping.links * full->padded_rivals,
                      ROWS_AT_ONCE * self->columns,
                      2 * (size_t)full->task.words,
                      full->most_uses,
                      full->most_uses};
    float *places[BE_COUNT(sizes)];
    size_t used = 0;
    for (size_t i = 0; i < BE_COUNT(sizes); used += be_padded(sizes[i++]))
        places[i] = scratch ? scratch + used : NULL;
    self->gradients = places[0];
    self->turned_vectors = places[1];
    self->turned_pushes = places[2];
    self->steps = places[3];
    self->ends = (uint32_t *)places[4];
    self->slots = (uint32_t *)places[5];
    self->weights = places[6];
    return used;
}

size_t be_full_write_scratch_size(const be_full *full) {
    return lay_out(&(writer){.full = full, .columns = full->task.columns}, NULL) * sizeof(float);
}

/* Its rows become columns of `length`, which ends in zeros. */
static void transpose(be_matrix from, float *to, size_t length) {
    for (size_t first = 0; first < length; first += TILE)
        for (size_t column = 0; column < from.columns; column++)
            for (size_t row = first; row < first + TILE; row++)
                to[column * length + row] =
                    row < from.rows ? from.values[row * from.stride + column] : 0;
}

/* results[r] = the sum over i of mixes[r][i] times vector i of some slots. */
static void mix(const writer *self, be_matrix mixes, size_t first_slot, float *results) {
    const be_full *full = self->full;
    be_matrix vectors = {self->lesson->vectors + first_slot * full->stride +
                             self->view->tables[0].first_column,
                         mixes.columns, self->columns, full->stride};
    transpose(vectors, self->turned_vectors, mixes.columns);
    be_matrix turned = {self->turned_vectors, self->columns, mixes.columns, mixes.columns};
    for (size_t first = 0; first < mixes.rows; first += BE_VECTORS_IN_CACHE) {
        const float *rows[BE_VECTORS_IN_CACHE];
        size_t count = be_min(BE_VECTORS_IN_CACHE, mixes.rows - first);
        for (size_t i = 0; i < count; i++)
            rows[i] = mixes.values + (first + i) * mixes.stride;
        full->task.kernels->products(&turned, rows, count, results + first * self->columns, NULL);
    }
}

static void find_gradients(const writer *self) {
    const be_full *full = self->full;
    const be_lesson *lesson = self->lesson;
    size_t most = full->grouping.links, columns = self->columns;
    be_matrix pushes = {lesson->pushes, lesson->group.links, full->padded_rivals,
                        full->padded_rivals};
    mix(self, pushes, 2 * most, self->gradients);
    transpose(pushes, self->turned_pushes, most);
    mix(self, (be_matrix){self->turned_pushes, full->grouping.rivals, most, most}, 0,
        self->gradients + 2 * most * columns);
    for (size_t link = 0; link < lesson->group.links; link++) {
        const float *query =
            lesson->vectors + link * full->stride + self->view->tables[0].first_column;
        const float *target = query + most * full->stride;
        float *of_query = self->gradients + link * columns, *of_target = of_query + most * columns;
        float pull = lesson->pulls[link];
        float scale = full->task.corpus->scales[lesson->group.queries[link]];
        for (size_t i = 0; i < columns; i++) {
            of_query[i] = scale * (of_query[i] + pull * target[i]);
            of_target[i] = pull * query[i];
        }
    }
}

/* Counts the uses of the rows from `first` up to `end`, or files them where `ends` says. */
static inline __attribute__((always_inline)) void visit_uses(const writer *self, size_t first,
                                                             size_t end, bool files) {
    const be_full *full = self->full;
    for (uint32_t slot = 0; slot < full->slots; slot++) {
        uint32_t document = be_slot_document(full, &self->lesson->group, slot);
        if (document == BE_NOT_FOUND)
            continue;
        be_document words = be_vectors_get(&full->task.written, document);
        size_t first_row = be_slot_first_row(full, slot);
        for (size_t i = 0; i < words.length; i++) {
            size_t row = first_row + words.words[i];
            if (row - first >= end - first)
                continue;
            uint32_t place = self->ends[row]++;
            if (files) {
                self->slots[place] = slot;
                self->weights[place] = words.weights[i];
            }
        }
    }
}

static void step_row(const writer *self, size_t row, float *gradient) {
    const be_view *view = self->view;
    const be_kernels *kernels = self->full->task.kernels;
    size_t parts = view->end_part - view->first_part;
    float *values = be_write_begin(view, 0, row), *shared = be_row(view, 1, row);
    float sums[BE_SSI_MAX_DIMENSIONS / BE_BLOCK];
    for (size_t part = 0; part < parts;
         part++) /* A study's disturbance may have turned its sign. */
        sums[part] = fabsf(be_load(&shared[part]));
    kernels->adapt_blocks(gradient, sums, BE_ADAGRAD_FLOOR, parts);
    for (size_t part = 0; part < parts; part++)
        be_store(&shared[part], sums[part]);
    kernels->add(values, (float)view->rate, gradient, self->columns);
    be_write_end(view, 0, row);
}

static void step_rows(const writer *self, const uint32_t *rows, size_t count) {
    be_matrix gradients = {self->gradients, self->full->slots, self->columns, self->columns};
    for (size_t first = 0, start = 0; first < count; first += ROWS_AT_ONCE) {
        be_sparse_op ops[ROWS_AT_ONCE];
        size_t some = be_min(ROWS_AT_ONCE, count - first);
        for (size_t i = 0; i < some; start = self->ends[rows[first + i++]]) {
            size_t row = rows[first + i];
            ops[i] = (be_sparse_op){.rows = self->slots + start,
                                    .weights = self->weights + start,
                                    .count = self->ends[row] - start,
                                    .dense = self->steps + i * self->columns};
            for (size_t column = 0; column < self->columns; column += BE_DENSE_UNIT)
                __builtin_prefetch(be_row(self->view, 0, row) + column, 1, 2);
            __builtin_prefetch(be_row(self->view, 1, row), 1, 2);
        }
        memset(self->steps, 0, some * self->columns * sizeof *self->steps);
        self->full->task.kernels->gather(&gradients, ops, some);
        for (size_t i = 0; i < some; i++)
            step_row(self, rows[first + i], ops[i].dense);
    }
}

static void write_group(const writer *self, be_row_list written) {
    size_t all_rows = 2 * (size_t)self->full->task.words;
    find_gradients(self);
    memset(self->ends, 0, all_rows * sizeof *self->ends);
    visit_uses(self, 0, all_rows, false);
    /* As many rows at a time as the scratch has room for the uses of. */
    for (size_t first = 0, end = 0; first < written.count; first = end) {
        for (uint32_t used = 0;
             end < written.count && used + self->ends[written.rows[end]] <= self->full->most_uses;
             end++) {
            uint32_t uses = self->ends[written.rows[end]];
            self->ends[written.rows[end]] = used;
            used += uses;
        }
        visit_uses(self, written.rows[first], (size_t)written.rows[end - 1] + 1, true);
        step_rows(self, written.rows + first, end - first);
    }
}

be_status be_full_write(const be_view *view, be_iteration *const *iterations, size_t count) {
    writer self = {.view = view, .full = view->user, .columns = view->tables[0].columns};
    lay_out(&self, view->scratch);
    for (size_t i = 0; i < count; i++) {
        self.lesson = iterations[i]->data;
        write_group(&self, iterations[i]->row_lists[0]);
    }
    return BE_OK;
}
