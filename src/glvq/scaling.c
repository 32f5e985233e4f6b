#include "glvq/scaling.h"

#include "base/shuffle.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MEDIAN_SAMPLES = 63, PROBE_SAMPLES = 512, CLOSENESS_SAMPLES = 128 };
/* Squares of a million such values still sum to a finite float. */
static const float LARGEST = 1e15F;
static const float TOO_CLOSE = 1e-4F; /* A squared distance, over the squared length. */

be_status be_scaling_create(be_scaling *scaling, size_t features) {
    *scaling = (be_scaling){.features = features, .columns = be_round_up(features, BE_DENSE_UNIT)};
    BE_TRY(BE_NEW(scaling->offsets, features));
    return BE_NEW(scaling->scales, features);
}

void be_scaling_free(be_scaling *scaling) {
    free(scaling->offsets);
    free(scaling->scales);
}

void be_scaling_apply(const be_scaling *scaling, const float *values, float *columns) {
    const float *offsets = scaling->offsets, *scales = scaling->scales;
    for (size_t i = 0, features = scaling->features; i < features; i++) {
        float value = (0.5F * values[i] - 0.5F * offsets[i]) * scales[i] * 2;
        value = value < LARGEST ? value : LARGEST;
        columns[i] = value > -LARGEST ? value : -LARGEST;
    }
    memset(columns + scaling->features, 0, (scaling->columns - scaling->features) * sizeof(float));
}

void be_scaling_undo(const be_scaling *scaling, const float *columns, float *values) {
    for (size_t i = 0; i < scaling->features; i++) {
        double scale = scaling->scales[i];
        double value = scaling->offsets[i] + (scale > 0 ? columns[i] / scale : 0);
        values[i] = (float)fmax(-FLT_MAX, fmin(value, FLT_MAX));
    }
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* The offset is a median, since one wild sample would drag a mean away from all the others. */
static void choose_offsets(be_scaling *scaling, const be_samples *samples) {
    size_t count = be_min(samples->count, MEDIAN_SAMPLES), rows[MEDIAN_SAMPLES];
    be_shuffle order = be_shuffle_make(samples->count, 0, 0);
    for (size_t i = 0; i < count; i++)
        rows[i] = be_shuffle_at(&order, i);
    for (size_t feature = 0; feature < samples->features; feature++) {
        float values[MEDIAN_SAMPLES];
        for (size_t i = 0; i < count; i++)
            values[i] = samples->values[rows[i] * samples->features + feature];
        qsort(values, count, sizeof *values, compare_floats);
        scaling->offsets[feature] = values[count / 2];
    }
}

/* Fills the first half of `moments`, which starts at zero and has two for each feature. */
static be_status measure_variances(const be_scaling *scaling, const be_samples *samples,
                                   double *moments) {
    size_t features = samples->features;
    double *squares = moments, *sums = moments + features, count = (double)samples->count;
    for (size_t sample = 0; sample < samples->count; sample++) {
        for (size_t i = 0; i < features; i++) {
            double value = (double)samples->values[sample * features + i] - scaling->offsets[i];
            sums[i] += value;
            squares[i] += value * value;
        }
    }
    for (size_t i = 0; i < features; i++) {
        if (!isfinite(squares[i]))
            return BE_FAIL(BE_ERROR_INPUT, "feature %zu has a value that is not finite", i + 1);
        squares[i] = fmax(0, squares[i] / count - (sums[i] / count) * (sums[i] / count));
    }
    return BE_OK;
}

static void set_scales(be_scaling *scaling, const double *variances, bool standardizes) {
    double total = 0;
    for (size_t i = 0; i < scaling->features; i++)
        total += variances[i];
    double common = total > 0 ? exp2(-round(log2(total) / 2)) : 1;
    for (size_t i = 0; i < scaling->features; i++) {
        double own = variances[i] > 0 ? 1 / sqrt(variances[i]) : 0;
        scaling->scales[i] = (float)fmin(standardizes ? own : common, 0x1p126);
    }
    scaling->is_standardized = standardizes;
}

typedef struct neighbour {
    bool agrees, is_too_close;
} neighbour;

/* Finds, for each of some samples, the nearest other among them. Copies of it do not count. */
static be_status probe(const be_scaling *scaling, const be_samples *samples, size_t count,
                       neighbour *found) {
    const be_kernels *kernels = be_kernels_active();
    size_t columns = scaling->columns, stride = be_tile_stride(count);
    float *values;
    BE_TRY(BE_NEW(values, count * (columns + stride)));
    const float *rows[PROBE_SAMPLES];
    uint32_t labels[PROBE_SAMPLES];
    be_shuffle order = be_shuffle_make(samples->count, 0, 0);
    for (size_t i = 0; i < count; i++) {
        size_t sample = be_shuffle_at(&order, i);
        be_scaling_apply(scaling, samples->values + sample * samples->features,
                         values + i * columns);
        rows[i] = values + i * columns;
        labels[i] = samples->labels[sample];
    }
    float *distances = values + count * columns;
    kernels->distances(&(be_matrix){values, count, columns, columns}, rows, count, distances);
    for (size_t i = 0; i < count; i++, distances += stride) {
        for (size_t j = 0; j < count; j++)
            distances[j] = distances[j] > 0 ? distances[j] : INFINITY;
        size_t nearest = kernels->find_least(distances, count);
        found[i].agrees = labels[nearest] == labels[i];
        found[i].is_too_close =
            distances[nearest] < TOO_CLOSE * kernels->dot(rows[i], rows[i], columns);
    }
    free(values);
    return BE_OK;
}

/* McNemar's test: the gain must be two deviations more than chance would give. */
static be_status standardizing_helps(be_scaling *scaling, const be_samples *samples,
                                     const double *variances, bool *helps) {
    size_t count = be_min(samples->count, PROBE_SAMPLES);
    neighbour found[2][PROBE_SAMPLES];
    for (size_t standardizes = 0; standardizes < 2; standardizes++) {
        set_scales(scaling, variances, standardizes);
        BE_TRY(probe(scaling, samples, count, found[standardizes]));
    }
    double gain = 0, changes = 0;
    for (size_t i = 0; i < count; i++) {
        gain += found[1][i].agrees - found[0][i].agrees;
        changes += found[1][i].agrees != found[0][i].agrees;
    }
    *helps = gain > 2 * sqrt(changes);
    if (*helps)
        be_note("standardising the features, whose scales differ; --no-standardize prevents it");
    return BE_OK;
}

be_status be_scaling_fit(be_scaling *scaling, const be_samples *samples, be_choice standardize) {
    double *variances;
    BE_TRY(BE_NEW(variances, 2 * samples->features));
    choose_offsets(scaling, samples);
    bool standardizes = standardize == BE_YES;
    be_status status = measure_variances(scaling, samples, variances);
    if (status == BE_OK && standardize == BE_AUTO)
        status = standardizing_helps(scaling, samples, variances, &standardizes);
    if (status == BE_OK)
        set_scales(scaling, variances, standardizes);
    free(variances);
    return status;
}

be_status be_scaling_needs_differences(const be_scaling *scaling, const be_samples *samples,
                                       bool *needs) {
    size_t count = be_min(samples->count, CLOSENESS_SAMPLES), close = 0;
    neighbour found[CLOSENESS_SAMPLES];
    BE_TRY(probe(scaling, samples, count, found));
    for (size_t i = 0; i < count; i++)
        close += found[i].is_too_close;
    *needs = close > count / 32;
    return BE_OK;
}
