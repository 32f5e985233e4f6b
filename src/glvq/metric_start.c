/* The metric that training starts from: the identity or, at a lower rank, the samples' principal
 * axes, by subspace iteration on some of them. */
#include "base/shuffle.h"
#include "glvq/metric.h"

#include <besteffort/random.h>

#include <math.h>
#include <string.h>

enum { MOST_SAMPLES = 1024, ITERATIONS = 6 };
/* So much of the last axes stays in the next, which keeps them apart where the samples span fewer
 * dimensions than the rank. */
static const float KEPT = 1e-3F;

static float *row_of(const be_matrix *matrix, size_t row) {
    return matrix->values + row * matrix->stride;
}

static void orthonormalize(const be_matrix *axes) {
    const be_kernels *kernels = be_kernels_active();
    for (size_t r = 0; r < axes->rows; r++) {
        float *axis = row_of(axes, r);
        for (size_t other = 0; other < r; other++)
            kernels->add(axis, -kernels->dot(axis, row_of(axes, other), axes->columns),
                         row_of(axes, other), axes->columns);
        float square = kernels->dot(axis, axis, axes->columns);
        for (size_t i = 0; square > 0 && i < axes->columns; i++)
            axis[i] /= sqrtf(square);
    }
}

/* Copies some samples, centred, and scaled so that their squares sum to 1. */
static void pick_samples(const be_matrix *samples, const be_matrix *picked) {
    be_shuffle order = be_shuffle_make(samples->rows, 0, 0);
    for (size_t r = 0; r < picked->rows; r++)
        memcpy(row_of(picked, r), row_of(samples, be_shuffle_at(&order, r)),
               picked->columns * sizeof(float));
    double squares = 0;
    for (size_t i = 0; i < picked->columns; i++) {
        double sum = 0;
        for (size_t r = 0; r < picked->rows; r++)
            sum += row_of(picked, r)[i];
        for (size_t r = 0; r < picked->rows; r++)
            squares += pow(row_of(picked, r)[i] -= (float)(sum / (double)picked->rows), 2);
    }
    for (size_t i = 0; squares > 0 && i < picked->rows * picked->stride; i++)
        picked->values[i] = (float)(picked->values[i] / sqrt(squares));
}

static be_status find_axes(const be_matrix *axes, size_t features, const be_matrix *samples) {
    const be_kernels *kernels = be_kernels_active();
    be_matrix picked = {NULL, be_min(samples->rows, MOST_SAMPLES), axes->columns, axes->columns};
    BE_TRY(BE_NEW(picked.values, picked.rows * picked.stride));
    pick_samples(samples, &picked);
    be_random random = be_random_stream(0, 0);
    for (size_t r = 0; r < axes->rows; r++)
        for (size_t i = 0; i < features; i++)
            row_of(axes, r)[i] = (float)be_random_unit(&random) - 0.5F;
    for (size_t iteration = 0; iteration < ITERATIONS; iteration++) {
        for (size_t r = 0; r < axes->rows; r++) {
            float products[MOST_SAMPLES], *axis = row_of(axes, r);
            kernels->products(&picked, (const float *[]){axis}, 1, products, NULL);
            for (size_t i = 0; i < features; i++)
                axis[i] *= KEPT;
            kernels->combine(&picked, (const float *[]){products}, 1, axis);
        }
        orthonormalize(axes);
    }
    free(picked.values);
    return BE_OK;
}

be_status be_metric_start(be_metric *metric, const be_matrix *samples) {
    be_matrix first = be_metric_matrix(metric, 0);
    if (metric->rank < metric->features)
        BE_TRY(find_axes(&first, metric->features, samples));
    for (size_t i = 0; metric->rank == metric->features && i < metric->features; i++)
        row_of(&first, metric->kind == BE_RELEVANCE_DIAGONAL ? 0 : i)[i] = 1;
    for (size_t index = 1; index < metric->matrices; index++)
        memcpy(be_metric_matrix(metric, index).values, first.values,
               first.rows * first.stride * sizeof(float));
    be_metric_normalize(metric);
    return BE_OK;
}

be_status be_measure_variances(const be_matrix *samples, size_t features, float *variances) {
    double *sums, count = (double)samples->rows;
    BE_TRY(BE_NEW(sums, 2 * features));
    double *squares = sums + features;
    for (size_t r = 0; r < samples->rows; r++) {
        for (size_t i = 0; i < features; i++) {
            double value = row_of(samples, r)[i];
            sums[i] += value;
            squares[i] += value * value;
        }
    }
    for (size_t i = 0; i < features; i++)
        variances[i] = (float)fmax(0, squares[i] / count - pow(sums[i] / count, 2));
    free(sums);
    return BE_OK;
}
