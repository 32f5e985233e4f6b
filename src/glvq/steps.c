#include "glvq/steps.h"

#include "base/shuffle.h"

#include <math.h>
#include <string.h>

/* docs/benchmarks.md says how these were chosen. */
enum { WANTED_ITERATIONS = 1000000, WANTED_WITH_A_METRIC = 500000 };
enum { FEWEST_EPOCHS = 15, MOST_EPOCHS = 60, NEIGHBOURS_TRIED = 128 };
static const double RATE_TIMES_STEEPNESS = 0.175;
/* Past this the step is under a fifth of one on the border. */
static const float SETTLED_ARGUMENT = -3;
/* The sigmoid's slope there, and the least that rounding leaves. */
static const float LEAST_SLOPE = 0.045F;
/* Scaled samples are of about unit size. */
static const float RUNAWAY_DISTANCE = 1e12F;

/* Halfway to its class's mean, a sample keeps its direction and loses much of its noise. But a
 * class may have clusters with nothing between them, so it goes at most twice as far as a near
 * neighbour is. Its own copies are no neighbours: where rows repeat, prototypes of two classes
 * would then start on one point, from which no step moves either. */
static void place_prototype(const be_view *view, size_t label, size_t row) {
    const be_glvq_steps *self = view->user;
    float *values = be_row(view, 0, row);
    size_t columns = view->tables[0].columns;
    if (!self->members) {
        const be_matrix *given = &self->model->weights;
        memcpy(values, given->values + row * given->stride, columns * sizeof *values);
        return;
    }
    size_t first = self->member_starts[label];
    be_shuffle order = be_shuffle_make(self->member_starts[label + 1] - first, view->seed, label);
    size_t place = row - self->model->class_starts[label];
    const float *sample = be_glvq_sample(self, self->members[first + be_shuffle_at(&order, place)]);
    const float *centre = self->centres + label * columns;
    float nearest = INFINITY;
    for (size_t i = 1; i < be_min(order.count, NEIGHBOURS_TRIED); i++) {
        size_t other = self->members[first + be_shuffle_at(&order, (place + i) % order.count)];
        float distance =
            self->nearest->squared_distance(sample, be_glvq_sample(self, other), columns);
        nearest = distance > 0 ? fminf(nearest, distance) : nearest;
    }
    float whole = self->nearest->squared_distance(sample, centre, columns);
    float share = 16 * nearest < whole ? 2 * sqrtf(nearest / whole) : 0.5F;
    for (size_t i = 0; i < columns; i++)
        values[i] = sample[i] + share * (centre[i] - sample[i]);
}

be_status be_glvq_place_prototypes(const be_view *view) {
    const be_glvq_model *model = ((const be_glvq_steps *)view->user)->model;
    for (size_t label = 0; label < model->classes; label++)
        for (size_t row = model->class_starts[label]; row < model->class_starts[label + 1]; row++)
            if (be_owns_row(view, 0, row))
                place_prototype(view, label, row);
    return BE_OK;
}

be_status be_glvq_size_steps(const be_glvq_steps *steps, const be_glvq_pace *pace, size_t label,
                             const float distances[2], float sizes[2], bool *settled) {
    float sum = distances[BE_RIGHT] + distances[BE_WRONG];
    if (!(sum < RUNAWAY_DISTANCE))
        return BE_FAIL(BE_ERROR_DIVERGED, "the prototypes are running away");
    float argument = be_glvq_argument(steps, pace, distances);
    *settled = sum == 0 || (steps->settles && argument < SETTLED_ARGUMENT);
    if (*settled)
        return BE_OK;
    float odds = expf(-fabsf(argument));
    float slope = be_glvq_steepness(steps, pace) * odds / ((1 + odds) * (1 + odds));
    float least = be_glvq_steepness(steps, pace) * LEAST_SLOPE;
    if (pace->random && argument < 0 && slope < least) {
        *settled = (float)be_random_unit(pace->random) * least >= slope;
        slope = least;
    }
    float step = pace->rate * 4 * slope * steps->class_weights[label];
    sizes[BE_RIGHT] = step * (distances[BE_WRONG] / sum);
    sizes[BE_WRONG] = -step * (distances[BE_RIGHT] / sum);
    if (distances[BE_WRONG] > pace->reach)
        sizes[BE_WRONG] *= pace->reach / distances[BE_WRONG];
    return BE_OK;
}

be_algorithm be_glvq_algorithm(be_glvq_steps *steps) {
    bool is_euclidean = steps->model->metric.kind == BE_RELEVANCE_NONE;
    size_t epochs =
        be_divide_up(is_euclidean ? WANTED_ITERATIONS : WANTED_WITH_A_METRIC, steps->samples.rows);
    be_algorithm algorithm = {
        .size = sizeof algorithm,
        .user = steps,
        .items = steps->samples.rows,
        .default_epochs = be_max(FEWEST_EPOCHS, be_min(epochs, MOST_EPOCHS)),
        .default_rate = RATE_TIMES_STEEPNESS / steps->steepness,
    };
    if (is_euclidean)
        be_glvq_describe_part_steps(steps, &algorithm);
    else
        be_glvq_describe_relevance_steps(steps, &algorithm);
    return algorithm;
}
