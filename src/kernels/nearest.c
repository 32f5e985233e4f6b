/* The plain reference of the kernels in nearest.h. */
#include "kernels/nearest.h"

#include <besteffort/view.h>

#include <math.h>

static void round_row(const float *row, size_t length, int levels, int bias, be_rounded *copy) {
    float peak = BE_LEAST_PEAK;
    for (size_t i = 0; i < length; i++)
        peak = fmaxf(peak, fabsf(be_load(row + i)));
    float step = peak / (float)levels, scale = (float)levels / peak;
    uint32_t sum = 0, squares = 0;
    for (size_t i = 0; i < be_round_up(length, BE_CACHE_LINE); i++) {
        uint32_t multiple = i < length ? (uint32_t)lrintf(be_load(row + i) * scale) : 0;
        sum += multiple;
        squares += multiple * multiple;
        __atomic_store_n(&copy->multiples[i], (int8_t)(multiple + (uint32_t)bias),
                         __ATOMIC_RELAXED);
    }
    be_store(&copy->step, step);
    be_store(&copy->square, step * step * (float)squares);
    __atomic_store_n(&copy->sum, (int32_t)sum, __ATOMIC_RELAXED);
}

static void approach(float *row, float step, const float *target, size_t length, be_rounded *copy) {
    for (size_t i = 0; i < length; i++) {
        float value = be_load(row + i);
        be_store(row + i, value + step * (target[i] - value));
    }
    round_row(row, length, BE_ROW_LEVELS, BE_ROW_BIAS, copy);
}

/* It adds in the order that vectors of any width can follow. */
static float squared_distance(const float *row, const float *other, size_t length) {
    float sums[BE_DENSE_UNIT] = {0};
    for (size_t i = 0; i < length; i++) {
        float difference = be_load(row + i) - other[i];
        sums[i % BE_DENSE_UNIT] += difference * difference;
    }
    for (size_t half = BE_DENSE_UNIT / 2; half > 0; half /= 2)
        for (size_t i = 0; i < half; i++)
            sums[i] += sums[i + half];
    return sums[0];
}

static void distances(const be_rounded_rows *rows, const be_rounded *const *vectors, size_t count,
                      float *results) {
    for (size_t v = 0; v < count; v++) {
        for (size_t r = 0; r < rows->rows; r++) {
            const be_rounded *row = be_rounded_at(rows, r), *vector = vectors[v];
            int64_t product = 0;
            for (size_t i = 0; i < rows->columns; i++)
                product +=
                    (int64_t)(__atomic_load_n(&row->multiples[i], __ATOMIC_RELAXED) - BE_ROW_BIAS) *
                    vector->multiples[i];
            float distance = (be_load(&row->square) + vector->square) -
                             2 * vector->step * be_load(&row->step) * (float)product;
            results[v * be_tile_stride(rows->rows) + r] = distance < 0 ? 0 : distance;
        }
    }
}

static void nearest_points(const be_matrix *points, const float *vectors, float *least,
                           uint32_t *places) {
    for (size_t v = 0; v < BE_SIDE_BY_SIDE; v++) {
        least[v] = INFINITY;
        places[v] = 0;
        for (uint32_t place = 0; place < points->rows; place++) {
            float sum = 0;
            for (size_t i = 0; i < points->columns; i++) {
                float difference =
                    vectors[i * BE_SIDE_BY_SIDE + v] - points->values[place * points->stride + i];
                sum += difference * difference;
            }
            if (sum < least[v]) {
                least[v] = sum;
                places[v] = place;
            }
        }
    }
}

static void add_outer_product(const be_matrix *matrix, const float *weights, const float *vector) {
    for (size_t r = 0; r < matrix->rows; r++)
        for (size_t i = 0; i < matrix->columns; i++)
            matrix->values[r * matrix->stride + i] += weights[r] * vector[i];
}

const be_nearest_kernels be_nearest_reference = {round_row, approach,       squared_distance,
                                                 distances, nearest_points, add_outer_product};

const be_nearest_kernels *be_nearest_kernels_for(size_t isa) {
    static const be_nearest_kernels *const ALL[] = {BE_FOR_EACH_ISA(&be_nearest)};
    return ALL[isa];
}
