#include "glvq/metric.h"

#include <math.h>
#include <string.h>

enum { ROWS_AT_ONCE = 48 };

const char *be_relevance_name(be_relevance relevance) {
    static const char *const NAMES[] = {"none", "diagonal", "matrix", "local"};
    return (size_t)relevance < BE_COUNT(NAMES) ? NAMES[relevance] : NULL;
}

be_status be_metric_create(be_metric *metric, be_relevance kind, size_t features, size_t classes,
                           size_t rank) {
    size_t columns = be_round_up(features, BE_DENSE_UNIT),
           rows = be_metric_rows(kind, classes, rank);
    *metric = (be_metric){.kind = kind,
                          .features = features,
                          .classes = classes,
                          .rank = kind == BE_RELEVANCE_DIAGONAL ? features : rank,
                          .matrices = kind == BE_RELEVANCE_LOCAL ? classes : 1,
                          .rows = {NULL, rows, columns, columns}};
    return BE_NEW(metric->rows.values, be_times(rows, columns));
}

void be_metric_normalize(const be_metric *metric) {
    for (size_t index = 0; index < metric->matrices; index++) {
        be_matrix matrix = be_metric_matrix(metric, index);
        size_t length = matrix.rows * matrix.stride;
        float square = be_kernels_active()->dot(matrix.values, matrix.values, length);
        float scale = square > 0 ? sqrtf((float)metric->features / square) : 0;
        for (size_t i = 0; i < length; i++)
            matrix.values[i] *= scale;
    }
}

void be_metric_project(const be_metric *metric, size_t label, const be_matrix *rows,
                       float *projected) {
    be_matrix matrix = be_metric_matrix(metric, be_metric_index(metric, label));
    size_t stride = be_projected_stride(metric);
    if (metric->kind == BE_RELEVANCE_DIAGONAL) {
        for (size_t r = 0; r < rows->rows; r++)
            for (size_t i = 0; i < stride; i++)
                projected[r * stride + i] = matrix.values[i] * rows->values[r * rows->stride + i];
        return;
    }
    for (size_t first = 0; first < rows->rows; first += ROWS_AT_ONCE) {
        const float *vectors[ROWS_AT_ONCE];
        size_t count = be_min(ROWS_AT_ONCE, rows->rows - first);
        for (size_t r = 0; r < count; r++)
            vectors[r] = rows->values + (first + r) * rows->stride;
        be_kernels_active()->products(&matrix, vectors, count, projected + first * stride, NULL);
    }
}

void be_metric_project_prototypes(const be_metric *metric, const uint32_t *class_starts,
                                  const be_matrix *prototypes, float *projected) {
    for (size_t index = 0; index < metric->matrices; index++) {
        be_matrix served = *prototypes;
        size_t first = class_starts[index];
        served.values += first * served.stride;
        if (metric->kind == BE_RELEVANCE_LOCAL)
            served.rows = class_starts[index + 1] - first;
        be_metric_project(metric, index, &served, projected + first * be_projected_stride(metric));
    }
}

size_t be_metric_search_size(const be_metric *metric) {
    return (metric->features + metric->matrices * metric->rank + 2 * metric->classes) *
           BE_SIDE_BY_SIDE;
}

be_metric_search be_metric_search_in(const be_metric *metric, float *memory) {
    float *projected = memory + metric->features * BE_SIDE_BY_SIDE;
    float *distances = projected + metric->matrices * metric->rank * BE_SIDE_BY_SIDE;
    return (be_metric_search){memory, projected, distances,
                              (uint32_t *)(void *)(distances + metric->classes * BE_SIDE_BY_SIDE)};
}

static void project_columns(const be_metric *metric, const be_metric_search *search) {
    const be_matrix *omega = &metric->rows;
    if (metric->kind == BE_RELEVANCE_DIAGONAL) {
        for (size_t i = 0; i < metric->features; i++)
            for (size_t at = i * BE_SIDE_BY_SIDE; at < (i + 1) * BE_SIDE_BY_SIDE; at++)
                search->projected[at] = omega->values[i] * search->samples[at];
        return;
    }
    be_matrix samples = {search->samples, metric->features, BE_SIDE_BY_SIDE, BE_SIDE_BY_SIDE};
    memset(search->projected, 0, omega->rows * BE_SIDE_BY_SIDE * sizeof(float));
    for (size_t first = 0; first < omega->rows; first += ROWS_AT_ONCE) {
        const float *weights[ROWS_AT_ONCE];
        size_t count = be_min(ROWS_AT_ONCE, omega->rows - first);
        for (size_t r = 0; r < count; r++)
            weights[r] = omega->values + (first + r) * omega->stride;
        be_kernels_active()->combine(&samples, weights, count,
                                     search->projected + first * BE_SIDE_BY_SIDE);
    }
}

void be_metric_find_nearest(const be_metric *metric, const uint32_t *class_starts,
                            float *prototypes, const float *const *samples, size_t count,
                            const be_metric_search *search) {
    if (count < BE_SIDE_BY_SIDE)
        memset(search->samples, 0, metric->features * BE_SIDE_BY_SIDE * sizeof(float));
    for (size_t s = 0; s < count; s++)
        for (size_t i = 0; i < metric->features; i++)
            search->samples[i * BE_SIDE_BY_SIDE + s] = samples[s][i];
    project_columns(metric, search);
    const be_nearest_kernels *kernels = be_nearest_kernels_for(be_active_isa());
    size_t stride = be_projected_stride(metric);
    for (size_t c = 0; c < metric->classes; c++) {
        be_matrix points = {prototypes + class_starts[c] * stride,
                            class_starts[c + 1] - class_starts[c], metric->rank, stride};
        kernels->nearest_points(
            &points,
            search->projected + be_metric_index(metric, c) * metric->rank * BE_SIDE_BY_SIDE,
            search->distances + c * BE_SIDE_BY_SIDE, search->places + c * BE_SIDE_BY_SIDE);
    }
}
