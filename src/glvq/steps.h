/* GLVQ (Sato and Yamada), as an algorithm on the runtime.
 *
 * With d+ and d- the squared distances from a sample x to the nearest prototype of its own class
 * and of any other, S = d+ + d-, m = (d+ - d-) / S and f = sigmoid(steepness m), a step is
 *
 *     w+ += rate f'(m) 4 d- / S (x - w+)        w- -= rate f'(m) 4 d+ / S (x - w-)
 *
 * That is the gradient of f times S, which frees the rate from the data's scale. Over the run the
 * rate falls evenly to zero, and the steepness rises evenly to three times its start.
 *
 * Where classes overlap, those steps can drive all prototypes outwards ever faster. So the push on
 * w- is scaled by R / d- once d- passes R, the samples' mean squared distance from their centre.
 */
#ifndef BE_GLVQ_STEPS_H
#define BE_GLVQ_STEPS_H

#include "glvq/model.h"

typedef struct be_glvq_steps {
    const be_kernels *kernels;
    const be_nearest_kernels *nearest;
    const be_glvq_model *model; /* Its shape, and unless `members` is set its starting weights. */
    be_matrix samples;          /* Scaled. */
    const uint32_t *labels;
    /* The samples in order of class, and where each class starts among them. */
    const uint32_t *members;
    const size_t *member_starts;
    const float *centres; /* With those: the mean of each class. */
    const float *squares; /* Of each sample's length. NULL: take differences, not products. */
    const float *class_weights;
    float steepness;
    float offset;     /* Taken from the sigmoid's argument. */
    float reach;      /* R */
    bool settles;     /* Skip the write where the step is negligible. */
    size_t precision; /* What the run will have, or 0 for the default. */

    /* For 8 bits. Their memory stays untouched until a run needs it. */
    be_rounded_rows rounded_samples, rounded_prototypes;
    float reach_for_bytes;
    bool has_rounded_samples;
    bool are_bytes_too_coarse;
} be_glvq_steps;

/* All but the measure of quality and the settings. `steps` is its user. */
be_algorithm be_glvq_algorithm(be_glvq_steps *steps);

/* Each fills in the tables and the steps of its schedule. */
void be_glvq_describe_part_steps(const be_glvq_steps *steps, be_algorithm *algorithm);
void be_glvq_describe_relevance_steps(const be_glvq_steps *steps, be_algorithm *algorithm);

/* What the two schedules share. */
enum { BE_RIGHT, BE_WRONG };

typedef struct be_glvq_pace {
    float rate;  /* As it has fallen. */
    float done;  /* The share of the run. */
    float reach; /* R */
    /* Unless it is NULL, a small step is rounded at random to a larger one or to none. */
    be_random *random;
} be_glvq_pace;

static inline const float *be_glvq_sample(const be_glvq_steps *steps, size_t sample) {
    return steps->samples.values + sample * steps->samples.stride;
}

static inline float be_glvq_steepness(const be_glvq_steps *steps, const be_glvq_pace *pace) {
    return steps->steepness * (1 + 2 * pace->done);
}

/* The sigmoid's. */
static inline float be_glvq_argument(const be_glvq_steps *steps, const be_glvq_pace *pace,
                                     const float distances[2]) {
    float sum = distances[BE_RIGHT] + distances[BE_WRONG];
    return sum > 0 ? be_glvq_steepness(steps, pace) *
                             ((distances[BE_RIGHT] - distances[BE_WRONG]) / sum) -
                         steps->offset
                   : 0;
}

/* Fills in what multiplies x - w for each side, unless the sample has settled. */
be_status be_glvq_size_steps(const be_glvq_steps *steps, const be_glvq_pace *pace, size_t label,
                             const float distances[2], float sizes[2], bool *settled);
/* Fills the view's rows of table 0 with their starting values. */
be_status be_glvq_place_prototypes(const be_view *view);

#endif
