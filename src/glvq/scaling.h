/* The map from the data's units to those that a model works in: (value - offset) * scale.
 *
 * Data is always centred, and brought to about unit size by a power of two. Neither changes which
 * prototype is nearest, and together they keep sums of squares accurate and in range. */
#ifndef BE_GLVQ_SCALING_H
#define BE_GLVQ_SCALING_H

#include "base/memory.h"
#include "kernels/kernels.h"

#include <besteffort/samples.h>

typedef struct be_scaling {
    size_t features, columns; /* Columns pad the features with zeros, for the kernels. */
    float *offsets, *scales;
    bool is_standardized;
} be_scaling;

/* Call be_scaling_free even if this fails. */
be_status be_scaling_create(be_scaling *scaling, size_t features);
void be_scaling_free(be_scaling *scaling);

be_status be_scaling_fit(be_scaling *scaling, const be_samples *samples, be_choice standardize);

void be_scaling_apply(const be_scaling *scaling, const float *values, float *columns);
void be_scaling_undo(const be_scaling *scaling, const float *columns, float *values);

/* Whether samples lie so close together, for their length, that distances from products would be
 * mostly rounding. */
be_status be_scaling_needs_differences(const be_scaling *scaling, const be_samples *samples,
                                       bool *needs);

#endif
