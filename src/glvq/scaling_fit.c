/* Chooses a model's scaling from its training samples. docs/benchmarks.md has the comparisons. */
#include "base/number.h"
#include "base/shuffle.h"
#include "glvq/neighbours.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MEDIAN_SAMPLES = 63 };
/* A tail is long if the mean deviation is under this share of the root mean square. That share is
 * 0.8 for a normal distribution, and 0.66 for an exponential one. */
static const double LONG_TAIL = 0.55;
/* So much of a feature's whole variance is added to that within classes, so that one which happens
 * to be constant within them does not drown the rest. */
static const double WHOLE_VARIANCE = 0.1;

typedef struct column {
    double variance, mean_deviation, mean_square; /* The last two are about the offset. */
    float least, most;
} column;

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

static be_status measure_columns(const be_scaling *scaling, const be_samples *samples,
                                 column *columns) {
    size_t features = samples->features;
    double *sums, count = (double)samples->count;
    float *least;
    BE_TRY(BE_NEW(sums, 4 * features));
    double *squares = sums + features, *deviations = squares + features;
    least = (float *)(deviations + features);
    float *most = least + features;
    memcpy(least, samples->values, features * sizeof *least);
    memcpy(most, samples->values, features * sizeof *most);
    for (size_t sample = 0; sample < samples->count; sample++) {
        const float *values = samples->values + sample * features;
        for (size_t i = 0; i < features; i++) {
            double value = (double)values[i] - scaling->offsets[i];
            sums[i] += value;
            squares[i] += value * value;
            deviations[i] += fabs(value);
        }
        for (size_t i = 0; i < features; i++) {
            least[i] = values[i] < least[i] ? values[i] : least[i];
            most[i] = values[i] > most[i] ? values[i] : most[i];
        }
    }
    size_t faulty = features;
    for (size_t i = features; i-- > 0;) {
        faulty = isfinite(squares[i]) ? faulty : i;
        columns[i] = (column){fmax(0, squares[i] / count - (sums[i] / count) * (sums[i] / count)),
                              deviations[i] / count, squares[i] / count, least[i], most[i]};
    }
    free(sums);
    return faulty == features
               ? BE_OK
               : BE_FAIL(BE_ERROR_INPUT, "feature %zu has a value that is not finite", faulty + 1);
}

static float inverse_root(double variance) {
    return variance > 0 ? (float)fmin(1 / sqrt(variance), 0x1p126) : 0;
}

static void scale_linearly(be_scaling *scaling, const column *columns, bool standardizes) {
    double total = 0;
    for (size_t i = 0; i < scaling->features; i++)
        total += columns[i].variance;
    float common = total > 0 ? (float)fmin(exp2(-round(log2(total) / 2)), 0x1p126) : 1;
    for (size_t i = 0; i < scaling->features; i++)
        scaling->scales[i] = standardizes ? inverse_root(columns[i].variance) : common;
    memset(scaling->knees, 0, scaling->features * sizeof *scaling->knees);
    scaling->has_knees = scaling->is_within_classes = false;
    scaling->is_standardized = standardizes;
}

static bool has_two_values(const be_samples *samples, size_t feature, column range) {
    for (size_t sample = 0; sample < samples->count; sample++) {
        float value = samples->values[sample * samples->features + feature];
        if (value != range.least && value != range.most)
            return false;
    }
    return true;
}

/* The geometric mean of the deviations that are not zero, which no outlier can move far. */
static float knee_of(const be_samples *samples, size_t feature, double offset) {
    double logarithms = 0, count = 0;
    for (size_t sample = 0; sample < samples->count; sample++) {
        double deviation = fabs(samples->values[sample * samples->features + feature] - offset);
        logarithms += deviation > 0 ? log(deviation) : 0;
        count += deviation > 0;
    }
    return (float)fmin(exp(logarithms / count), FLT_MAX);
}

/* Scales each feature by its spread within classes. A feature of two values, such as a category's
 * column, counts as if both were equally common: otherwise a rare one would outweigh all else. */
static void divide_by_spreads(be_scaling *scaling, const be_samples *samples, const bool *is_binary,
                              const column *columns, double *sums, float *scaled) {
    size_t features = samples->features, classes = samples->classes;
    double *squares = sums + classes * features, *sizes = squares + features;
    for (size_t sample = 0; sample < samples->count; sample++) {
        double *own = sums + samples->labels[sample] * features;
        be_scaling_apply(scaling, samples->values + sample * features, scaled);
        for (size_t i = 0; i < features; i++) {
            own[i] += scaled[i];
            squares[i] += (double)scaled[i] * scaled[i];
        }
        sizes[samples->labels[sample]]++;
    }
    double count = (double)samples->count;
    for (size_t i = 0; i < features; i++) {
        double sum = 0, between = 0;
        for (size_t c = 0; c < classes; c++) {
            sum += sums[c * features + i];
            between += sizes[c] > 0 ? pow(sums[c * features + i], 2) / sizes[c] : 0;
        }
        double whole = (squares[i] - sum * sum / count) / count;
        double within = fmax(0, squares[i] - between) / count;
        double variance = (within + WHOLE_VARIANCE * whole) / (1 + WHOLE_VARIANCE);
        if (is_binary[i] && whole > 0)
            variance *=
                pow(((double)columns[i].most - columns[i].least) / 2 * scaling->scales[i], 2) /
                whole;
        scaling->scales[i] =
            (float)fmin((double)scaling->scales[i] * inverse_root(variance), 0x1p126);
    }
}

static be_status scale_within_classes(be_scaling *scaling, const be_samples *samples,
                                      const column *columns) {
    size_t features = samples->features;
    double *sums = be_allocate(be_times(samples->classes + 1, features + 1), sizeof *sums);
    float *scaled = be_allocate(scaling->columns, sizeof *scaled);
    bool *is_binary = be_allocate(features, sizeof *is_binary);
    be_status status = sums && scaled && is_binary ? BE_OK : BE_ERROR_MEMORY;
    scale_linearly(scaling, columns, true);
    for (size_t i = 0; status == BE_OK && i < features; i++) {
        is_binary[i] = has_two_values(samples, i, columns[i]);
        if (is_binary[i] || columns[i].mean_deviation >= LONG_TAIL * sqrt(columns[i].mean_square))
            continue;
        scaling->knees[i] = knee_of(samples, i, scaling->offsets[i]);
        scaling->scales[i] = 1;
        scaling->has_knees = true;
    }
    if (status == BE_OK)
        divide_by_spreads(scaling, samples, is_binary, columns, sums, scaled);
    scaling->is_within_classes = true;
    free(sums);
    free(scaled);
    free(is_binary);
    return status;
}

/* Three quarters of the features that vary span at least half of the widest range, as pixels do. */
static bool share_a_scale(const column *columns, size_t features) {
    double widest = 0;
    for (size_t i = 0; i < features; i++)
        widest = fmax(widest, (double)columns[i].most - columns[i].least);
    size_t varying = 0, wide = 0;
    for (size_t i = 0; i < features; i++) {
        varying += columns[i].most > columns[i].least;
        wide += (double)columns[i].most - columns[i].least >= widest / 2;
    }
    return 4 * wide >= 3 * varying;
}

/* McNemar's test: the gain must be two deviations more than chance would give. */
static bool is_clearly_better(const be_neighbours *one, const be_neighbours *other) {
    double gain = 0, changes = 0;
    for (size_t i = 0; i < one->count; i++) {
        gain += one->agrees[i] - other->agrees[i];
        changes += one->agrees[i] != other->agrees[i];
    }
    return gain > 2 * sqrt(changes);
}

/* The features' ranges decide, unless a nearest-neighbour classifier clearly disagrees. */
static be_status choose_scales(be_scaling *scaling, const be_samples *samples,
                               const column *columns) {
    be_neighbours as_given, standardized;
    scale_linearly(scaling, columns, false);
    BE_TRY(be_find_neighbours(scaling, samples, BE_MOST_NEIGHBOURS, &as_given));
    bool shares = share_a_scale(columns, samples->features);
    if (shares)
        scale_linearly(scaling, columns, true);
    else
        BE_TRY(scale_within_classes(scaling, samples, columns));
    BE_TRY(be_find_neighbours(scaling, samples, BE_MOST_NEIGHBOURS, &standardized));
    if (shares ? !is_clearly_better(&standardized, &as_given)
               : is_clearly_better(&as_given, &standardized)) {
        scale_linearly(scaling, columns, false);
        return BE_OK;
    }
    if (shares)
        BE_TRY(scale_within_classes(scaling, samples, columns));
    size_t tails = 0;
    for (size_t i = 0; i < samples->features; i++)
        tails += scaling->knees[i] > 0;
    char shortened[64] = "";
    if (tails > 0)
        be_format(shortened, sizeof shortened, ", and shortening the long tail%s of %zu",
                  be_plural(tails), tails);
    be_note("standardising the features, whose scales differ%s; --no-standardize prevents it",
            shortened);
    return BE_OK;
}

be_status be_scaling_fit(be_scaling *scaling, const be_samples *samples, be_choice standardize) {
    column *columns;
    BE_TRY(BE_NEW(columns, samples->features));
    choose_offsets(scaling, samples);
    be_status status = measure_columns(scaling, samples, columns);
    if (status == BE_OK && standardize == BE_AUTO)
        status = choose_scales(scaling, samples, columns);
    else if (status == BE_OK)
        scale_linearly(scaling, columns, standardize == BE_YES);
    free(columns);
    return status;
}
