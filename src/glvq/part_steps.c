/* GLVQ with the Euclidean distance. The one table has a row for each prototype, and a part is a
 * group of rows.
 *
 * At 8 bits the distances are taken between copies of the prototypes and samples that are rounded
 * to bytes, and only a step touches the floats. That makes a step dear beside a search, so small
 * ones are rounded at random, to a larger one or to none. */
#include "glvq/steps.h"

#include <math.h>
#include <string.h>

enum { SMALLEST_PART = 8, MOST_PARTS = 32, SAMPLES_AT_ONCE = 64 };
/* A prototype that many of a batch's samples push at once overshoots, so batches follow the model.
 * Bytes need larger ones to repay a join, and there a batch stops pushing a prototype once its
 * steps add up to MOST_PUSH. */
enum { PROTOTYPES_A_SAMPLE = 4, SMALLEST_BATCH = 4, LARGEST_BATCH = 64 };
static const float MOST_PUSH = 0.3F;
/* Bytes are the default from this size on. A smaller model gains little by them. */
enum { COLUMNS_WORTH_ROUNDING = 128, ROWS_WORTH_ROUNDING = 64 };

/* A distance's bits above its row's number, so that the least is the nearest and ties go to the
 * lower row. */
typedef uint64_t candidate;
static const candidate NO_CANDIDATE = UINT64_MAX;

/* Only the nearest in a whole view can win, so a view reports those in its first part's partial,
 * and none in the others. The outcome is then the same however the parts are dealt out. */
typedef struct partial {
    candidate nearest[2];
} partial;

typedef struct move {
    uint32_t rows[2];
    float steps[2];
} move;

static bool uses_bytes(const be_view *view) {
    return view->precision == 8;
}

static be_status round_rows(const be_view *view) {
    be_glvq_steps *self = view->user;
    if (!uses_bytes(view))
        return BE_OK;
    size_t columns = self->samples.columns;
    for (size_t row = view->tables[0].first_row; row < view->tables[0].end_row; row++)
        self->nearest->round(be_row(view, 0, row), columns, BE_ROW_LEVELS, BE_ROW_BIAS,
                             be_rounded_at(&self->rounded_prototypes, row));
    if (__atomic_exchange_n(&self->has_rounded_samples, true, __ATOMIC_RELAXED))
        return BE_OK;
    for (size_t i = 0; i < self->samples.rows; i++)
        self->nearest->round(be_glvq_sample(self, i), columns, BE_VECTOR_LEVELS, 0,
                             be_rounded_at(&self->rounded_samples, i));
    return BE_OK;
}

static void fetch_sample(const be_glvq_steps *self, size_t item) {
    const float *sample = be_glvq_sample(self, item);
    for (size_t i = 0; i < self->samples.columns; i += BE_DENSE_UNIT)
        __builtin_prefetch(sample + i, 0, 2);
}

static be_status draw(const be_view *view, be_iteration *iteration) {
    const be_glvq_steps *self = view->user;
    if (!uses_bytes(view))
        fetch_sample(self, iteration->item);
    __builtin_prefetch(&self->labels[iteration->item]);
    return BE_OK;
}

/* The view's rows; or, if reads take locks, a copy of them in `spare`. */
static be_matrix readable_rows(const be_view *view, float *spare) {
    const be_slice *slice = &view->tables[0];
    be_matrix rows = {slice->values, slice->end_row - slice->first_row, slice->columns,
                      slice->stride};
    if (!view->locks_reads)
        return rows;
    for (size_t row = slice->first_row; row < slice->end_row; row++) {
        memcpy(spare + (row - slice->first_row) * rows.columns, be_read_begin(view, 0, row),
               rows.columns * sizeof *spare);
        be_read_end(view, 0, row);
    }
    return (be_matrix){spare, rows.rows, rows.columns, rows.columns};
}

/* The same, rounded. */
static be_rounded_rows readable_bytes(const be_view *view, void *spare) {
    const be_rounded_rows *all = &((const be_glvq_steps *)view->user)->rounded_prototypes;
    size_t first = view->tables[0].first_row;
    be_rounded_rows rows = {view->locks_reads ? spare : (void *)be_rounded_at(all, first),
                            view->tables[0].end_row - first, all->columns};
    for (size_t i = 0; view->locks_reads && i < rows.rows; i++) {
        be_read_begin(view, 0, first + i);
        memcpy(be_rounded_at(&rows, i), be_rounded_at(all, first + i),
               be_rounded_size(all->columns));
        be_read_end(view, 0, first + i);
    }
    return rows;
}

static candidate nearest_among(const be_view *view, const float *distances, size_t first,
                               size_t end) {
    const be_slice *slice = &view->tables[0];
    first = be_max(first, slice->first_row);
    end = be_min(end, slice->end_row);
    if (first >= end)
        return NO_CANDIDATE;
    distances += first - slice->first_row;
    size_t place = ((const be_glvq_steps *)view->user)->kernels->find_least(distances, end - first);
    uint32_t bits;
    memcpy(&bits, &distances[place], sizeof bits);
    return (candidate)bits << 32 | (first + place);
}

static void report_nearest(const be_view *view, const float *distances, be_iteration *iteration) {
    const be_glvq_steps *self = view->user;
    const uint32_t *own = &self->model->class_starts[self->labels[iteration->item]];
    partial *partials = (partial *)iteration->partials + view->first_part;
    memset(partials, 0xff, (view->end_part - view->first_part) * sizeof *partials);
    partials->nearest[BE_RIGHT] = nearest_among(view, distances, own[0], own[1]);
    partials->nearest[BE_WRONG] = be_min(nearest_among(view, distances, 0, own[0]),
                                         nearest_among(view, distances, own[1], SIZE_MAX));
}

/* The floats of scratch that come before a copy of the rows. */
static size_t distances_size(size_t rows) {
    return be_round_up((SAMPLES_AT_ONCE + 1) * be_tile_stride(rows), BE_DENSE_UNIT);
}

static void read_bytes(const be_view *view, be_iteration *const *iterations, size_t count) {
    const be_glvq_steps *self = view->user;
    size_t stride = be_tile_stride(view->tables[0].end_row - view->tables[0].first_row);
    float *distances = view->scratch;
    be_rounded_rows rows = readable_bytes(view, distances + distances_size(stride));
    for (size_t first = 0; first < count; first += SAMPLES_AT_ONCE) {
        size_t taken = be_min(SAMPLES_AT_ONCE, count - first);
        const be_rounded *samples[SAMPLES_AT_ONCE];
        for (size_t i = 0; i < taken; i++)
            samples[i] = be_rounded_at(&self->rounded_samples, iterations[first + i]->item);
        self->nearest->distances(&rows, samples, taken, distances);
        for (size_t i = 0; i < taken; i++)
            report_nearest(view, distances + i * stride, iterations[first + i]);
    }
}

static void read_floats(const be_view *view, be_iteration *const *iterations, size_t count) {
    const be_glvq_steps *self = view->user;
    size_t stride = be_tile_stride(view->tables[0].end_row - view->tables[0].first_row);
    float *squares = view->scratch, *distances = squares + stride;
    be_matrix rows = readable_rows(view, squares + distances_size(stride));
    for (size_t first = 0; first < count; first += SAMPLES_AT_ONCE) {
        size_t taken = be_min(SAMPLES_AT_ONCE, count - first);
        const float *samples[SAMPLES_AT_ONCE];
        for (size_t i = 0; i < taken; i++)
            samples[i] = be_glvq_sample(self, iterations[first + i]->item);
        if (self->squares)
            self->kernels->products(&rows, samples, taken, distances, first == 0 ? squares : NULL);
        else
            self->kernels->distances(&rows, samples, taken, distances);
        for (size_t i = 0; i < taken; i++) {
            be_iteration *iteration = iterations[first + i];
            if (self->squares)
                self->kernels->expand_products(distances + i * stride, squares,
                                               self->squares[iteration->item], rows.rows);
            report_nearest(view, distances + i * stride, iteration);
        }
    }
}

static be_status read_samples(const be_view *view, be_iteration *const *iterations, size_t count) {
    (uses_bytes(view) ? read_bytes : read_floats)(view, iterations, count);
    return BE_OK;
}

static be_status decide(const be_view *view, be_iteration *iteration) {
    const be_glvq_steps *self = view->user;
    const partial *partials = iteration->partials;
    move *planned = iteration->data;
    float distances[2];
    for (size_t side = BE_RIGHT; side <= BE_WRONG; side++) {
        candidate best = NO_CANDIDATE;
        for (size_t part = 0; part < view->parts; part++)
            best = be_min(best, partials[part].nearest[side]);
        uint32_t bits = (uint32_t)(best >> 32);
        memcpy(&distances[side], &bits, sizeof bits);
        planned->rows[side] = (uint32_t)best;
    }
    float done = fminf((float)((double)iteration->number / (double)view->planned_iterations), 1);
    be_glvq_pace pace = {(float)view->rate * (1 - done), done,
                         uses_bytes(view) ? self->reach_for_bytes : self->reach,
                         uses_bytes(view) ? &iteration->random : NULL};
    BE_TRY(be_glvq_size_steps(self, &pace, self->labels[iteration->item], distances, planned->steps,
                              &iteration->settled));
    if (iteration->settled)
        return BE_OK;
    if (uses_bytes(view) && (be_owns_row(view, 0, planned->rows[BE_RIGHT]) ||
                             be_owns_row(view, 0, planned->rows[BE_WRONG])))
        fetch_sample(self, iteration->item);
    be_will_write(iteration, &planned->rows[BE_RIGHT], 1);
    be_will_write(iteration, &planned->rows[BE_WRONG], 1);
    return BE_OK;
}

typedef struct writers {
    be_iteration *const *iterations;
    size_t count, shares;
} writers;

static be_status move_prototypes(const be_view *view, size_t share, void *user) {
    const be_glvq_steps *self = view->user;
    const writers *batch = user;
    be_iteration *const *iterations = batch->iterations;
    size_t rows = view->tables[0].end_row - view->tables[0].first_row;
    size_t first = view->tables[0].first_row + share * rows / batch->shares;
    size_t end = view->tables[0].first_row + (share + 1) * rows / batch->shares;
    bool limits_pushes = uses_bytes(view) && batch->count > 1;
    float *pushes = view->scratch;
    if (limits_pushes)
        memset(pushes, 0, (end - first) * sizeof *pushes);
    for (size_t i = 0; i < batch->count; i++) {
        const move *planned = iterations[i]->data;
        for (size_t side = BE_RIGHT; side <= BE_WRONG; side++) {
            size_t row = planned->rows[side];
            if (row - first >= end - first)
                continue;
            if (side == BE_WRONG && limits_pushes) {
                if (pushes[row - first] > MOST_PUSH)
                    continue;
                pushes[row - first] -= planned->steps[side];
            }
            const float *sample = be_glvq_sample(self, iterations[i]->item);
            float *values = be_write_begin(view, 0, row);
            if (uses_bytes(view))
                self->nearest->approach(values, planned->steps[side], sample, self->samples.columns,
                                        be_rounded_at(&self->rounded_prototypes, row));
            else
                self->kernels->approach(values, planned->steps[side], sample,
                                        self->samples.columns);
            be_write_end(view, 0, row);
        }
    }
    return BE_OK;
}

static be_status write_moves(const be_view *view, be_iteration *const *iterations, size_t count) {
    writers batch = {iterations, count, view->threads};
    return batch.shares > 1 ? be_share_out(view, batch.shares, move_prototypes, &batch)
                            : move_prototypes(view, 0, &batch);
}

void be_glvq_describe_part_steps(const be_glvq_steps *steps, be_algorithm *algorithm) {
    size_t rows = steps->model->weights.rows, columns = steps->samples.columns;
    algorithm->name = "glvq";
    algorithm->tables[0] = (be_table){rows, columns, BE_SPLIT_ROWS,
                                      be_round_up(be_divide_up(rows, MOST_PARTS), SMALLEST_PART)};
    algorithm->data_size = sizeof(move);
    algorithm->partial_size = sizeof(partial);
    algorithm->scratch_size = distances_size(rows) * sizeof(float) +
                              rows * be_max(columns * sizeof(float), be_rounded_size(columns));
    algorithm->task_scratch_size = rows * sizeof(float);
    algorithm->sharing = BE_SHARE_ITERATIONS;
    algorithm->initialize = be_glvq_place_prototypes;
    algorithm->refresh = round_rows;
    algorithm->draw = draw;
    algorithm->read = read_samples;
    algorithm->decide = decide;
    algorithm->write = write_moves;
    algorithm->precisions = 8;
    if (columns >= COLUMNS_WORTH_ROUNDING && rows >= ROWS_WORTH_ROUNDING &&
        !steps->are_bytes_too_coarse)
        algorithm->default_precision = 8;
    size_t precision = steps->precision ? steps->precision : algorithm->default_precision;
    size_t batch = precision == 8 ? rows : rows / PROTOTYPES_A_SAMPLE;
    algorithm->default_batch = be_max(SMALLEST_BATCH, be_min(batch, LARGEST_BATCH));
}
