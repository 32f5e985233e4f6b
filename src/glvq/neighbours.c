#include "glvq/neighbours.h"

#include "base/shuffle.h"
#include "kernels/nearest.h"

#include <math.h>
#include <string.h>

enum { VOTERS = 9, MOST_CANDIDATES = 4096, QUERIES_AT_ONCE = 32 };
/* Added to both counts of mistakes, so that a handful decide nothing. */
static const double PRIOR_MISTAKES = 3;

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

/* Fills in the labels of the nearest, in order, and uses up the distances. */
static void list_voters(float *distances, const uint32_t *labels, size_t count, uint32_t *voters) {
    for (size_t v = 0; v < VOTERS; v++) {
        size_t nearest = be_kernels_active()->find_least(distances, count);
        voters[v] = labels[nearest];
        distances[nearest] = INFINITY;
    }
}

/* A tie goes to the class of the nearer voter. */
static uint32_t elect(const uint32_t *voters) {
    size_t winner = 0, most = 0;
    for (size_t v = 0; v < VOTERS; v++) {
        size_t votes = 0;
        for (size_t other = 0; other < VOTERS; other++)
            votes += voters[other] == voters[v];
        winner = votes > most ? v : winner;
        most = be_max(votes, most);
    }
    return voters[winner];
}

static double compare_mistakes(const be_matrix *candidates, const uint32_t *labels,
                               float *distances) {
    size_t queries = be_min(candidates->rows, BE_MOST_NEIGHBOURS);
    double alone = PRIOR_MISTAKES, together = PRIOR_MISTAKES;
    for (size_t first = 0; first < queries; first += QUERIES_AT_ONCE) {
        const float *rows[QUERIES_AT_ONCE];
        size_t count = be_min(QUERIES_AT_ONCE, queries - first);
        for (size_t i = 0; i < count; i++)
            rows[i] = candidates->values + (first + i) * candidates->stride;
        be_kernels_active()->distances(candidates, rows, count, distances);
        for (size_t i = 0; i < count; i++) {
            float *own = distances + i * be_tile_stride(candidates->rows);
            uint32_t voters[VOTERS];
            own[first + i] = INFINITY;
            list_voters(own, labels, candidates->rows, voters);
            alone += voters[0] != labels[first + i];
            together += elect(voters) != labels[first + i];
        }
    }
    return alone / together;
}

be_status be_measure_label_noise(const be_matrix *samples, const uint32_t *labels, double *ratio) {
    *ratio = 1;
    if (samples->rows <= 2 * (size_t)VOTERS)
        return BE_OK;
    size_t count = be_min(samples->rows, MOST_CANDIDATES), columns = samples->columns;
    be_matrix candidates = {NULL, count, columns, columns};
    BE_TRY(BE_NEW(candidates.values, count * columns + QUERIES_AT_ONCE * be_tile_stride(count)));
    uint32_t own_labels[MOST_CANDIDATES];
    be_shuffle order = be_shuffle_make(samples->rows, 0, 0);
    for (size_t i = 0; i < count; i++) {
        size_t sample = be_shuffle_at(&order, i);
        memcpy(candidates.values + i * columns, samples->values + sample * samples->stride,
               columns * sizeof(float));
        own_labels[i] = labels[sample];
    }
    *ratio = compare_mistakes(&candidates, own_labels, candidates.values + count * columns);
    free(candidates.values);
    return BE_OK;
}
