#include "glvq/steps.h"

#include "base/shuffle.h"

#include <math.h>
#include <string.h>

enum { SMALLEST_PART = 8, MOST_PARTS = 32, SAMPLES_AT_ONCE = 64 };
enum { RIGHT, WRONG };
/* docs/benchmarks.md says how these were chosen. */
enum { WANTED_ITERATIONS = 1000000, FEWEST_EPOCHS = 15, MOST_EPOCHS = 60 };
/* A prototype that many of a batch's samples push at once overshoots, so batches follow the model.
 */
enum { PROTOTYPES_A_SAMPLE = 4, SMALLEST_BATCH = 4, LARGEST_BATCH = 64 };
static const double RATE_TIMES_STEEPNESS = 0.175;
static const float SHARPENING = 2;
/* Past this the step is under a fifth of one on the border. */
static const float SETTLED_ARGUMENT = -3;
/* Scaled samples are of about unit size. */
static const float RUNAWAY_DISTANCE = 1e12F;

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

static const float *sample_of(const be_glvq_steps *self, size_t sample) {
    return self->samples.values + sample * self->samples.stride;
}

static const float *starting_row(const be_view *view, size_t label, size_t row) {
    const be_glvq_steps *self = view->user;
    if (!self->members)
        return self->model->weights.values + row * self->model->weights.stride;
    size_t first = self->member_starts[label];
    be_shuffle order = be_shuffle_make(self->member_starts[label + 1] - first, view->seed, label);
    size_t place = be_shuffle_at(&order, row - self->model->class_starts[label]);
    return sample_of(self, self->members[first + place]);
}

static be_status initialize(const be_view *view) {
    const be_glvq_model *model = ((const be_glvq_steps *)view->user)->model;
    for (size_t label = 0; label < model->classes; label++)
        for (size_t row = model->class_starts[label]; row < model->class_starts[label + 1]; row++)
            if (be_owns_row(view, 0, row))
                memcpy(be_row(view, 0, row), starting_row(view, label, row),
                       view->tables[0].columns * sizeof(float));
    return BE_OK;
}

static be_status draw(const be_view *view, be_iteration *iteration) {
    const be_glvq_steps *self = view->user;
    const float *sample = sample_of(self, iteration->item);
    for (size_t i = 0; i < self->samples.columns; i += BE_DENSE_UNIT)
        __builtin_prefetch(sample + i, 0, 2);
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
    partials->nearest[RIGHT] = nearest_among(view, distances, own[0], own[1]);
    partials->nearest[WRONG] = be_min(nearest_among(view, distances, 0, own[0]),
                                      nearest_among(view, distances, own[1], SIZE_MAX));
}

static be_status read_samples(const be_view *view, be_iteration *const *iterations, size_t count) {
    const be_glvq_steps *self = view->user;
    size_t stride = be_tile_stride(view->tables[0].end_row - view->tables[0].first_row);
    float *squares = view->scratch, *distances = squares + stride;
    be_matrix rows = readable_rows(view, distances + SAMPLES_AT_ONCE * stride);
    for (size_t first = 0; first < count; first += SAMPLES_AT_ONCE) {
        size_t taken = be_min(SAMPLES_AT_ONCE, count - first);
        const float *samples[SAMPLES_AT_ONCE];
        for (size_t i = 0; i < taken; i++)
            samples[i] = sample_of(self, iterations[first + i]->item);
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
    return BE_OK;
}

static be_status decide(const be_view *view, be_iteration *iteration) {
    const be_glvq_steps *self = view->user;
    const partial *partials = iteration->partials;
    move *planned = iteration->data;
    float distances[2];
    for (size_t side = RIGHT; side <= WRONG; side++) {
        candidate best = NO_CANDIDATE;
        for (size_t part = 0; part < view->parts; part++)
            best = be_min(best, partials[part].nearest[side]);
        uint32_t bits = (uint32_t)(best >> 32);
        memcpy(&distances[side], &bits, sizeof bits);
        planned->rows[side] = (uint32_t)best;
    }
    float sum = distances[RIGHT] + distances[WRONG];
    if (!(sum < RUNAWAY_DISTANCE))
        return BE_FAIL(BE_ERROR_DIVERGED, "the prototypes are running away");
    float done = fminf((float)((double)iteration->number / (double)view->planned_iterations), 1);
    float steepness = self->steepness * (1 + SHARPENING * done);
    float argument = sum > 0 ? steepness * ((distances[RIGHT] - distances[WRONG]) / sum) : 0;
    iteration->settled = sum == 0 || (self->settles && argument < SETTLED_ARGUMENT);
    if (iteration->settled)
        return BE_OK;
    float odds = expf(-fabsf(argument)), slope = steepness * odds / ((1 + odds) * (1 + odds));
    float step = (float)view->rate * (1 - done) * 4 * slope *
                 self->class_weights[self->labels[iteration->item]];
    planned->steps[RIGHT] = step * (distances[WRONG] / sum);
    planned->steps[WRONG] = -step * (distances[RIGHT] / sum);
    if (distances[WRONG] > self->reach)
        planned->steps[WRONG] *= self->reach / distances[WRONG];
    be_will_write(iteration, &planned->rows[RIGHT], 1);
    be_will_write(iteration, &planned->rows[WRONG], 1);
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
    for (size_t i = 0; i < batch->count; i++) {
        const move *planned = iterations[i]->data;
        for (size_t side = RIGHT; side <= WRONG; side++) {
            size_t row = planned->rows[side];
            if (row - first >= end - first)
                continue;
            self->kernels->approach(be_write_begin(view, 0, row), planned->steps[side],
                                    sample_of(self, iterations[i]->item), self->samples.columns);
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

be_algorithm be_glvq_algorithm(be_glvq_steps *steps) {
    size_t rows = steps->model->weights.rows, columns = steps->samples.columns;
    size_t epochs = be_divide_up(WANTED_ITERATIONS, steps->samples.rows);
    return (be_algorithm){
        .size = sizeof(be_algorithm),
        .name = "glvq",
        .user = steps,
        .items = steps->samples.rows,
        .tables = {{rows, columns, BE_SPLIT_ROWS,
                    be_round_up(be_divide_up(rows, MOST_PARTS), SMALLEST_PART)}},
        .data_size = sizeof(move),
        .partial_size = sizeof(partial),
        .scratch_size =
            ((SAMPLES_AT_ONCE + 1) * be_tile_stride(rows) + rows * columns) * sizeof(float),
        .sharing = BE_SHARE_ITERATIONS,
        .initialize = initialize,
        .draw = draw,
        .read = read_samples,
        .decide = decide,
        .write = write_moves,
        .default_batch = be_max(SMALLEST_BATCH, be_min(rows / PROTOTYPES_A_SAMPLE, LARGEST_BATCH)),
        .default_epochs = be_max(FEWEST_EPOCHS, be_min(epochs, MOST_EPOCHS)),
        .default_rate = RATE_TIMES_STEEPNESS / steps->steepness,
    };
}
