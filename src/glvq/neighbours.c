#include "glvq/neighbours.h"

#include "base/shuffle.h"
#include "kernels/nearest.h"

#include <math.h>

static const float TOO_CLOSE = 1e-4F;   /* A squared distance, over the squared length. */
static const float TOO_BLURRED = 0.02F; /* Its standard error, over itself. */

/* Rounding to a step adds noise of variance step^2 / 12 to each value, and so of variance
 * distance * step^2 / 3 to a squared distance. */
static bool is_blurred(const float *row, size_t columns, float distance) {
    float peak = 0;
    for (size_t i = 0; i < columns; i++)
        peak = fabsf(row[i]) > peak ? fabsf(row[i]) : peak;
    return peak / BE_VECTOR_LEVELS > TOO_BLURRED * sqrtf(3 * distance);
}

be_status be_find_neighbours(const be_scaling *scaling, const be_samples *samples, size_t count,
                             be_neighbours *found) {
    const be_kernels *kernels = be_kernels_active();
    count = be_min(count, samples->count);
    *found = (be_neighbours){.count = count};
    size_t columns = scaling->columns, stride = be_tile_stride(count);
    float *values;
    BE_TRY(BE_NEW(values, count * (columns + stride)));
    const float *rows[BE_MOST_NEIGHBOURS];
    uint32_t labels[BE_MOST_NEIGHBOURS];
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
        found->agrees[i] = labels[nearest] == labels[i];
        found->too_close_for_products +=
            distances[nearest] < TOO_CLOSE * kernels->dot(rows[i], rows[i], columns);
        found->too_close_for_bytes += is_blurred(rows[i], columns, distances[nearest]);
    }
    free(values);
    return BE_OK;
}
