/* GLVQ with a learnt metric: Hammer and Villmann's GRLVQ, and Schneider, Biehl and Hammer's GMLVQ
 * and its local form. With c a prototype's step in steps.h, and S = d+ + d-,
 *
 *     w += c (x - w)        Omega -= pace c / S Omega (x - w) (x - w)^T
 *
 * The second is the cost's gradient. The first is the gradient in the projected space, so that a
 * prototype stays among the samples even in directions that Omega ignores.
 *
 * At a low rank the classes overlap, and pushes can outweigh pulls. They would drive a prototype
 * ever further in those directions, so there a push follows the gradient in the samples' space.
 *
 * Every iteration writes all of Omega, so the model has no parts, and the schedule is lanes. Omega
 * is held still for a period, in which the prototypes are projected once and then moved in both
 * spaces. Winners are found for several samples at once; their steps are then taken in order. */
#include "glvq/steps.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { PROTOTYPES, OMEGA };
enum { SHORTEST_PERIOD = 128, LANES = 4 };
/* docs/benchmarks.md says how these were chosen. */
static const float METRIC_PACE = 80;
/* Past this a step is under a thousandth of one on the border. */
static const float NEGLIGIBLE_ARGUMENT = -8.5F;
/* A period changes a matrix by at most this share of its length. */
static const float LARGEST_CHANGE = 0.1F;

typedef struct lane {
    const be_view *view;
    const be_glvq_steps *steps;
    be_metric metric, change;
    be_matrix prototypes; /* As the period began. */
    float *projected;
    float *difference, *direction, *projected_differences[2];
    be_metric_search search;
    be_glvq_pace pace;
    float metric_pace;
    bool has_low_rank;
} lane;

static float *take(float *memory, size_t *used, size_t floats) {
    size_t first = *used;
    *used = be_plus(first, be_round_up(floats, BE_DENSE_UNIT));
    return memory ? memory + first : NULL;
}

/* Returns the floats that it takes. Without `memory` it only counts them. */
static size_t lay_out(lane *self, const be_glvq_model *model, float *memory) {
    size_t used = 0, stride = be_projected_stride(&model->metric);
    self->metric = self->change = model->metric;
    self->prototypes = model->weights;
    be_matrix *matrices[] = {&self->metric.rows, &self->change.rows, &self->prototypes};
    for (size_t i = 0; i < BE_COUNT(matrices); i++)
        matrices[i]->values = take(memory, &used, matrices[i]->rows * matrices[i]->stride);
    self->projected = take(memory, &used, model->weights.rows * stride);
    self->difference = take(memory, &used, model->weights.columns);
    self->direction = take(memory, &used, model->weights.columns);
    for (size_t side = BE_RIGHT; side <= BE_WRONG; side++)
        self->projected_differences[side] = take(memory, &used, stride);
    float *search = take(memory, &used, be_metric_search_size(&model->metric));
    if (search)
        self->search = be_metric_search_in(&model->metric, search);
    return used;
}

static void copy_table(const be_view *view, size_t table, const be_matrix *copy) {
    size_t rows_at_once = view->locks_reads ? 1 : copy->rows;
    memset(copy->values, 0, copy->rows * copy->stride * sizeof(float));
    for (size_t row = 0; row < copy->rows; row += rows_at_once) {
        be_kernels_active()->add(copy->values + row * copy->stride, 1,
                                 be_read_begin(view, table, row), rows_at_once * copy->stride);
        be_read_end(view, table, row);
    }
}

static void begin_period(const lane *self) {
    const be_matrix *change = &self->change.rows;
    copy_table(self->view, OMEGA, &self->metric.rows);
    copy_table(self->view, PROTOTYPES, &self->prototypes);
    memset(change->values, 0, change->rows * change->stride * sizeof(float));
    be_metric_project_prototypes(&self->metric, self->steps->model->class_starts, &self->prototypes,
                                 self->projected);
}

/* It adds the difference, so that a racing thread's own is kept. */
static void end_period(const lane *self) {
    const be_kernels *kernels = self->steps->kernels;
    /* At a low rank nearly every change reaches the limit, so that must fall as the rate does. */
    float largest = LARGEST_CHANGE * (self->has_low_rank ? 1 - self->pace.done : 1);
    for (size_t index = 0; index < self->metric.matrices; index++) {
        be_matrix change = be_metric_matrix(&self->change, index);
        const float *old = be_metric_matrix(&self->metric, index).values;
        size_t length = change.rows * change.stride;
        float share = sqrtf(kernels->dot(change.values, change.values, length) /
                            (float)self->metric.features);
        float kept = share > largest ? largest / share : 1;
        for (size_t i = 0; i < length; i++)
            change.values[i] = old[i] + kept * change.values[i];
    }
    be_metric_normalize(&self->change);
    const be_matrix *next = &self->change.rows;
    kernels->add(next->values, -1, self->metric.rows.values, next->rows * next->stride);
    size_t rows_at_once = self->view->locks_writes ? 1 : next->rows;
    for (size_t row = 0; row < next->rows; row += rows_at_once) {
        kernels->add(be_write_begin(self->view, OMEGA, row), 1, next->values + row * next->stride,
                     rows_at_once * next->stride);
        be_write_end(self->view, OMEGA, row);
    }
}

/* These two move a prototype in both spaces, and leave the old x - w in `difference`. */
static void move_straight(const lane *self, const float *sample, size_t row, float step,
                          const float *projected_difference) {
    size_t columns = self->prototypes.columns;
    float *restrict difference = self->difference;
    float *restrict own = self->prototypes.values + row * columns;
    for (size_t i = 0; i < columns; i++) {
        difference[i] = sample[i] - own[i];
        own[i] += step * difference[i];
    }
    self->steps->kernels->add(be_write_begin(self->view, PROTOTYPES, row), step, difference,
                              columns);
    be_write_end(self->view, PROTOTYPES, row);
    float *restrict projected = self->projected + row * be_projected_stride(&self->metric);
    for (size_t r = 0; r < self->metric.rank; r++)
        projected[r] += step * projected_difference[r];
}

/* It takes only that part of the straight step which lies along Omega^T Omega (x - w). */
static void move_along_gradient(const lane *self, const float *sample, size_t label, size_t row,
                                float step, const float *projected_difference) {
    const be_kernels *kernels = self->steps->kernels;
    be_matrix omega = be_metric_matrix(&self->metric, be_metric_index(&self->metric, label));
    size_t columns = self->prototypes.columns;
    float *own = self->prototypes.values + row * columns, *direction = self->direction;
    for (size_t i = 0; i < columns; i++) {
        self->difference[i] = sample[i] - own[i];
        direction[i] = 0;
    }
    for (size_t r = 0; r < omega.rows; r++)
        kernels->add(direction, projected_difference[r], omega.values + r * omega.stride, columns);
    float square = kernels->dot(direction, direction, columns);
    if (square < FLT_MIN)
        return;
    step *= kernels->dot(direction, self->difference, columns) / square;
    kernels->add(own, step, direction, columns);
    kernels->add(be_write_begin(self->view, PROTOTYPES, row), step, direction, columns);
    be_write_end(self->view, PROTOTYPES, row);
    float *projected = self->projected + row * be_projected_stride(&self->metric);
    for (size_t r = 0; r < omega.rows; r++)
        projected[r] += step * kernels->dot(direction, omega.values + r * omega.stride, columns);
}

/* Moves a prototype, and adds its term of Omega's gradient. */
static void move(const lane *self, const float *sample, size_t label, size_t row, float step,
                 float sum, float *projected_difference) {
    if (self->has_low_rank && step < 0)
        move_along_gradient(self, sample, label, row, step, projected_difference);
    else
        move_straight(self, sample, row, step, projected_difference);
    size_t rank = self->metric.rank;
    const float *restrict difference = self->difference;
    float weight = -self->metric_pace * step / sum;
    for (size_t r = 0; r < rank; r++)
        projected_difference[r] *= weight;
    be_matrix change = be_metric_matrix(&self->change, be_metric_index(&self->change, label));
    if (self->metric.kind != BE_RELEVANCE_DIAGONAL) {
        self->steps->nearest->add_outer_product(&change, projected_difference, difference);
        return;
    }
    for (size_t i = 0; i < rank; i++)
        change.values[i] += projected_difference[i] * difference[i];
}

static size_t nearest_other_class(const lane *self, size_t column, size_t label) {
    const float *distances = self->search.distances + column;
    size_t nearest = label == 0;
    float least = INFINITY;
    for (size_t c = 0; c < self->metric.classes; c++) {
        float distance = c == label ? INFINITY : distances[c * BE_SIDE_BY_SIDE];
        nearest = distance < least ? c : nearest;
        least = distance < least ? distance : least;
    }
    return nearest;
}

static const float *projected_column(const lane *self, size_t label, size_t column) {
    size_t first_row = be_metric_index(&self->metric, label) * self->metric.rank;
    return self->search.projected + first_row * BE_SIDE_BY_SIDE + column;
}

static be_status learn_from(const lane *self, size_t item, size_t column, bool *settled) {
    const be_glvq_steps *steps = self->steps;
    size_t label = steps->labels[item], rank = self->metric.rank;
    size_t labels[2] = {label, nearest_other_class(self, column, label)}, rows[2];
    float distances[2];
    for (size_t side = BE_RIGHT; side <= BE_WRONG; side++)
        distances[side] = self->search.distances[labels[side] * BE_SIDE_BY_SIDE + column];
    if (be_glvq_argument(steps, &self->pace, distances) < NEGLIGIBLE_ARGUMENT) {
        *settled = true;
        return BE_OK;
    }
    /* Earlier samples of the group may have moved the winners, so they are measured again. */
    for (size_t side = BE_RIGHT; side <= BE_WRONG; side++) {
        rows[side] = steps->model->class_starts[labels[side]] +
                     self->search.places[labels[side] * BE_SIDE_BY_SIDE + column];
        const float *sample = projected_column(self, labels[side], column);
        const float *prototype = self->projected + rows[side] * be_projected_stride(&self->metric);
        float *restrict difference = self->projected_differences[side];
        for (size_t r = 0; r < rank; r++)
            difference[r] = sample[r * BE_SIDE_BY_SIDE] - prototype[r];
        distances[side] =
            steps->kernels->dot(difference, difference, be_round_up(rank, BE_DENSE_UNIT));
    }
    float sizes[2];
    BE_TRY(be_glvq_size_steps(steps, &self->pace, label, distances, sizes, settled));
    for (size_t side = BE_RIGHT; !*settled && side <= BE_WRONG; side++)
        move(self, be_glvq_sample(steps, item), labels[side], rows[side], sizes[side],
             distances[BE_RIGHT] + distances[BE_WRONG], self->projected_differences[side]);
    return BE_OK;
}

/* The samples' mean squared distance from their centre, as the first matrix sees it. */
static float reach_of(const lane *self, size_t count) {
    const float *projected = self->search.projected;
    return self->steps->kernels->dot(projected, projected, self->metric.rank * BE_SIDE_BY_SIDE) /
           (float)count;
}

static be_status learn_from_group(lane *self, be_span *span, size_t first, size_t count) {
    const float *samples[BE_SIDE_BY_SIDE];
    for (size_t i = 0; i < count; i++)
        samples[i] = be_glvq_sample(self->steps, span->items[first + i]);
    for (size_t i = first + count; i < be_min(first + 2 * count, span->count); i++) {
        __builtin_prefetch(be_glvq_sample(self->steps, span->items[i]));
        __builtin_prefetch(&self->steps->labels[span->items[i]]);
    }
    be_metric_find_nearest(&self->metric, self->steps->model->class_starts, self->projected,
                           samples, count, &self->search);
    self->pace.reach = reach_of(self, count);
    for (size_t i = 0; i < count; i++)
        BE_TRY(learn_from(self, span->items[first + i], i, &span->settled[first + i]));
    return BE_OK;
}

/* Omega's rate over the prototypes'. */
static float metric_pace(const be_metric *metric, uint64_t planned_iterations) {
    return METRIC_PACE * sqrtf((float)metric->features / (float)planned_iterations);
}

static be_status run_span(const be_view *view, be_span *span) {
    const be_glvq_steps *steps = view->user;
    lane self = {.view = view, .steps = steps};
    lay_out(&self, steps->model, view->scratch);
    double epochs = (double)view->planned_iterations / (double)steps->samples.rows;
    self.pace = (be_glvq_pace){.rate = span->rate,
                               .done = fminf((float)(((double)span->epoch + 0.5) / epochs), 1)};
    self.metric_pace = metric_pace(&self.metric, view->planned_iterations);
    self.has_low_rank = be_is_low_rank(self.metric.rank, self.metric.features);
    /* The period grows with the features, as the cost of projecting the prototypes does. */
    size_t period = be_max(SHORTEST_PERIOD, 2 * self.prototypes.columns);
    for (size_t first = 0; first < span->count; first += period) {
        size_t end = be_min(first + period, span->count);
        begin_period(&self);
        for (size_t group = first; group < end; group += BE_SIDE_BY_SIDE)
            BE_TRY(learn_from_group(&self, span, group, be_min(BE_SIDE_BY_SIDE, end - group)));
        end_period(&self);
    }
    return BE_OK;
}

static be_status initialize(const be_view *view) {
    const be_matrix *start = &((const be_glvq_steps *)view->user)->model->metric.rows;
    memcpy(be_row(view, OMEGA, 0), start->values, start->rows * start->stride * sizeof(float));
    return be_glvq_place_prototypes(view);
}

void be_glvq_describe_relevance_steps(const be_glvq_steps *steps, be_algorithm *algorithm) {
    const be_glvq_model *model = steps->model;
    algorithm->name = "glvq with relevances";
    algorithm->tables[PROTOTYPES] =
        (be_table){.rows = model->weights.rows, .columns = model->weights.columns};
    algorithm->tables[OMEGA] =
        (be_table){.rows = model->metric.rows.rows, .columns = model->metric.rows.columns};
    algorithm->scratch_size = be_times(lay_out(&(lane){0}, model, NULL), sizeof(float));
    algorithm->initialize = initialize;
    algorithm->loop = run_span;
    algorithm->anneals = true;
    algorithm->default_lanes = LANES;
}
