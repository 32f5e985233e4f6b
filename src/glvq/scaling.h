/* The map from the data's units to those that a model works in: (value - offset) * scale. For a
 * feature with a long tail, it is asinh((value - offset) / knee) * scale.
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
    float *knees; /* 0 for a feature whose map is linear. */
    bool has_knees, is_standardized;
    bool is_within_classes; /* Standardised by the spread within classes, not that of all. */
} be_scaling;

/* Call be_scaling_free even if this fails. */
be_status be_scaling_create(be_scaling *scaling, size_t features);
void be_scaling_free(be_scaling *scaling);
/* Both have the same features. */
void be_scaling_copy(be_scaling *scaling, const be_scaling *from);

be_status be_scaling_fit(be_scaling *scaling, const be_samples *samples, be_choice standardize);

/* `values` may be `columns`. */
void be_scaling_apply(const be_scaling *scaling, const float *values, float *columns);
void be_scaling_undo(const be_scaling *scaling, const float *columns, float *values);

#endif
