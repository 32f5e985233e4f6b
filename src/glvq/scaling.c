#include "glvq/scaling.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Squares of a million such values still sum to a finite float. */
static const float LARGEST = 1e15F;

be_status be_scaling_create(be_scaling *scaling, size_t features) {
    *scaling = (be_scaling){.features = features, .columns = be_round_up(features, BE_DENSE_UNIT)};
    BE_TRY(BE_NEW(scaling->offsets, features));
    BE_TRY(BE_NEW(scaling->knees, features));
    return BE_NEW(scaling->scales, features);
}

void be_scaling_free(be_scaling *scaling) {
    free(scaling->offsets);
    free(scaling->knees);
    free(scaling->scales);
}

void be_scaling_copy(be_scaling *scaling, const be_scaling *from) {
    memcpy(scaling->offsets, from->offsets, from->features * sizeof(float));
    memcpy(scaling->scales, from->scales, from->features * sizeof(float));
    memcpy(scaling->knees, from->knees, from->features * sizeof(float));
    scaling->has_knees = from->has_knees;
    scaling->is_standardized = from->is_standardized;
    scaling->is_within_classes = from->is_within_classes;
}

static float bounded(float value) {
    value = value < LARGEST ? value : LARGEST;
    return value > -LARGEST ? value : -LARGEST;
}

static float linear(float value, float offset, float scale) {
    return bounded((0.5F * value - 0.5F * offset) * scale * 2);
}

void be_scaling_apply(const be_scaling *scaling, const float *values, float *columns) {
    const float *offsets = scaling->offsets, *scales = scaling->scales, *knees = scaling->knees;
    size_t features = scaling->features;
    if (scaling->has_knees) {
        for (size_t i = 0; i < features; i++)
            columns[i] =
                knees[i] > 0 && values[i] != offsets[i]
                    ? bounded((float)asinh(((double)values[i] - offsets[i]) / knees[i]) * scales[i])
                    : linear(values[i], offsets[i], scales[i]);
    } else {
        for (size_t i = 0; i < features; i++)
            columns[i] = linear(values[i], offsets[i], scales[i]);
    }
    memset(columns + features, 0, (scaling->columns - features) * sizeof(float));
}

void be_scaling_undo(const be_scaling *scaling, const float *columns, float *values) {
    for (size_t i = 0; i < scaling->features; i++) {
        double scale = scaling->scales[i], knee = scaling->knees[i];
        double deviation = scale > 0 ? columns[i] / scale : 0;
        double value = scaling->offsets[i] + (knee > 0 ? knee * sinh(deviation) : deviation);
        values[i] = (float)fmax(-FLT_MAX, fmin(value, FLT_MAX));
    }
}
