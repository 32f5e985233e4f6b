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
 *
 * The one table has a row for each prototype, and a part is a group of rows. */
#ifndef BE_GLVQ_STEPS_H
#define BE_GLVQ_STEPS_H

#include "glvq/model.h"

typedef struct be_glvq_steps {
    const be_kernels *kernels;
    const be_glvq_model *model; /* Its shape, and unless `members` is set its starting weights. */
    be_matrix samples;          /* Scaled. */
    const uint32_t *labels;
    /* The samples in order of class, and where each class starts among them. */
    const uint32_t *members;
    const size_t *member_starts;
    const float *squares; /* Of each sample's length. NULL: take differences, not products. */
    const float *class_weights;
    float steepness;
    float reach;  /* R */
    bool settles; /* Skip the write where the step is negligible. */
} be_glvq_steps;

/* All but the measure of quality and the settings. `steps` is its user. */
be_algorithm be_glvq_algorithm(be_glvq_steps *steps);

#endif
