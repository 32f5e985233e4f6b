/* Arithmetic on one row, or a few. Only simd.c includes this. */
#ifndef BE_KERNELS_ROW_SIMD_H
#define BE_KERNELS_ROW_SIMD_H

#include "base/memory.h"
#include "base/sort.h"
#include "kernels/lanes.h"

enum { SUMS = 4 }; /* Independent chains, to hide the latency of an addition. */
enum { ROWS_AT_ONCE = 8 };

/* A loop calls these once a row, so the usual lengths get code that has no remainders to look for.
 */
INLINE bool is_whole_tiles(size_t length) {
    return length % ((size_t)SUMS * LANES) == 0;
}

INLINE float sum_terms(bool distance, bool has_remainder, const float *row, const float *other,
                       size_t length) {
    lanes sums[SUMS] = {{0}};
    size_t i = 0;
    while (i + (size_t)SUMS * LANES <= length) {
#pragma GCC unroll 4
        for (size_t s = 0; s < SUMS; s++, i += LANES)
            sums[s] = add_term(distance, load(row + i), load(other + i), sums[s]);
    }
    if (!has_remainder)
        return sum_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (; i + LANES <= length; i += LANES)
        sums[0] = add_term(distance, load(row + i), load(other + i), sums[0]);
    if (HAS_HALVES && i + LANES / 2 <= length) {
        sums[1] = add_term(distance, load_half(row + i), load_half(other + i), sums[1]);
        i += LANES / 2;
    }
    float sum = sum_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (; i < length; i++) {
        float a = be_load(&row[i]), b = be_load(&other[i]);
        sum = distance ? multiply_add_one(a - b, a - b, sum) : multiply_add_one(a, b, sum);
    }
    return sum;
}

__attribute__((noinline)) static float dot_of_any_length(const float *row, const float *other,
                                                         size_t length) {
    return sum_terms(false, true, row, other, length);
}

static float dot(const float *row, const float *other, size_t length) {
    return is_whole_tiles(length) ? sum_terms(false, false, row, other, length)
                                  : dot_of_any_length(row, other, length);
}

static float squared_distance(const float *row, const float *other, size_t length) {
    return sum_terms(true, true, row, other, length);
}

static void add(float *row, float scale, const float *other, size_t length) {
    size_t i = 0;
    for (; i + LANES <= length; i += LANES)
        store(row + i, multiply_add(splat(scale), load(other + i), load(row + i)));
    for (; i < length; i++)
        be_store(&row[i], multiply_add_one(scale, be_load(&other[i]), be_load(&row[i])));
}

INLINE void cross_add_lanes(float *row, float *other, float keep, float step) {
    lanes a = load(row), b = load(other);
    store(row, multiply_add(splat(step), b, splat(keep) * a));
    store(other, multiply_add(splat(step), a, splat(keep) * b));
}

__attribute__((noinline)) static void cross_add_any_length(float *row, float *other, float keep,
                                                           float step, size_t length) {
    size_t i = 0;
    for (; i + LANES <= length; i += LANES)
        cross_add_lanes(row + i, other + i, keep, step);
    for (; i < length; i++) {
        float a = be_load(&row[i]), b = be_load(&other[i]);
        be_store(&row[i], multiply_add_one(step, b, keep * a));
        be_store(&other[i], multiply_add_one(step, a, keep * b));
    }
}

static void cross_add(float *row, float *other, float keep, float step, size_t length) {
    if (!is_whole_tiles(length)) {
        cross_add_any_length(row, other, keep, step, length);
        return;
    }
    for (const float *end = row + length; row < end;) {
#pragma GCC unroll 4
        for (size_t s = 0; s < SUMS; s++, row += LANES, other += LANES)
            cross_add_lanes(row, other, keep, step);
    }
}

/* Wherever `length` is a constant, the loops unroll into straight code. */
INLINE float step_cell_of_length(const be_view *view, const be_cell *cell, float keep, float step,
                                 size_t length) {
    float *first = view->tables[0].values, *second = view->tables[1].values;
    const float *later_row = first + cell[BE_LOOKAHEAD].rows[0] * length;
    const float *later_other = second + cell[BE_LOOKAHEAD].rows[1] * length;
    float *row = first + cell[0].rows[0] * length, *other = second + cell[0].rows[1] * length;
    const float *next_row = first + cell[1].rows[0] * length;
    const float *next_other = second + cell[1].rows[1] * length;
#pragma GCC unroll 8
    for (size_t i = 0; i < length; i += BE_DENSE_UNIT) {
        be_prefetch_to_write(later_row + i);
        be_prefetch_to_write(later_other + i);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < length; i += LANES)
        cross_add_lanes(row + i, other + i, keep, step);
    return sum_terms(false, !is_whole_tiles(length), next_row, next_other, length);
}

__attribute__((noinline)) static float
step_cell_of_any_length(const be_view *view, const be_cell *cell, float keep, float step) {
    return step_cell_of_length(view, cell, keep, step,
                               view->tables[0].stride / BE_DENSE_UNIT * BE_DENSE_UNIT);
}

static float step_cell(const be_view *view, const be_cell *cell, float keep, float step) {
    size_t length = view->tables[0].stride;
    if (length == 64)
        return step_cell_of_length(view, cell, keep, step, 64);
    if (length == 32)
        return step_cell_of_length(view, cell, keep, step, 32);
    if (length == 128)
        return step_cell_of_length(view, cell, keep, step, 128);
    return step_cell_of_any_length(view, cell, keep, step);
}

typedef int32_t integer_quad __attribute__((vector_size(sizeof(quad))));

/* exp(-x) is 2^whole times a series in what is left, which is good to three parts in a million. */
INLINE quad sigmoid_of(quad x) {
    const quad limit = 60 - (quad){0}, rounder = 12582912 - (quad){0};
    integer_quad high = x > limit, low = x < -limit;
    x = (quad)(((integer_quad)x & ~(high | low)) | ((integer_quad)limit & high) |
               ((integer_quad)(-limit) & low));
    quad shifted = x * -1.44269504F + rounder, rest = -x - (shifted - rounder) * 0.693147181F;
    quad series =
        1 + rest * (1 + rest * (0.5F + rest * (1.F / 6 + rest * (1.F / 24 + rest * (1.F / 120)))));
    integer_quad whole = ((integer_quad)shifted - (integer_quad)rounder) & 0xff;
    return 1 / (1 + series * (quad)(((whole + 127) & 0xff) << 23));
}

/* `count` is a constant wherever this is inlined, which puts the sums in registers. */
INLINE void sigmoids_of(const float *row, float *const *others, size_t count, size_t length,
                        float *results) {
    lanes sums[ROWS_AT_ONCE] = {{0}};
    size_t end = length / LANES * LANES;
    for (size_t i = 0; i < end; i += LANES) {
        lanes value = load(row + i);
#pragma GCC unroll 8
        for (size_t r = 0; r < count; r++)
            sums[r] = multiply_add(value, load(others[r] + i), sums[r]);
    }
#pragma GCC unroll 2
    for (size_t first = 0; first < count; first += 4) {
        quad dots = sum_quads(fold_lanes(sums[first]), fold_lanes(sums[first + 1]),
                              fold_lanes(sums[first + 2]), fold_lanes(sums[first + 3]));
        size_t some = be_min(4, count - first);
        for (size_t i = end; i < length; i++) {
            quad values = {0};
            for (size_t r = 0; r < some; r++)
                values[r] = be_load(&others[first + r][i]);
            dots += be_load(&row[i]) * values;
        }
        dots = sigmoid_of(dots);
        memcpy(results + first, &dots, some * sizeof(float));
    }
}

static void sigmoids(const float *row, float *const *others, size_t count, size_t length,
                     float *results) {
    for (size_t first = 0; first < count; first += ROWS_AT_ONCE) {
        /* clang-format off */
        switch (count - first) {
        case 1: sigmoids_of(row, others + first, 1, length, results + first); break;
        case 2: sigmoids_of(row, others + first, 2, length, results + first); break;
        case 3: sigmoids_of(row, others + first, 3, length, results + first); break;
        case 4: sigmoids_of(row, others + first, 4, length, results + first); break;
        case 5: sigmoids_of(row, others + first, 5, length, results + first); break;
        case 6: sigmoids_of(row, others + first, 6, length, results + first); break;
        case 7: sigmoids_of(row, others + first, 7, length, results + first); break;
        default: sigmoids_of(row, others + first, ROWS_AT_ONCE, length, results + first); break;
        }
        /* clang-format on */
    }
}

INLINE void cross_add_tile(float *row, float *const *others, const float *steps, size_t count,
                           size_t column, size_t vectors) {
    lanes old[SUMS], sums[SUMS];
#pragma GCC unroll 4
    for (size_t v = 0; v < vectors; v++)
        old[v] = sums[v] = load(row + column + v * LANES);
    for (size_t r = 0; r < count; r++) {
        lanes step = splat(steps[r]);
        float *other = others[r] + column;
#pragma GCC unroll 4
        for (size_t v = 0; v < vectors; v++) {
            lanes value = load(other + v * LANES);
            sums[v] = multiply_add(step, value, sums[v]);
            store(other + v * LANES, multiply_add(step, old[v], value));
        }
    }
#pragma GCC unroll 4
    for (size_t v = 0; v < vectors; v++)
        store(row + column + v * LANES, sums[v]);
}

static void cross_add_many(float *row, float *const *others, const float *steps, size_t count,
                           size_t length) {
    size_t i = 0;
    for (; i + (size_t)SUMS * LANES <= length; i += (size_t)SUMS * LANES)
        cross_add_tile(row, others, steps, count, i, SUMS);
    for (; i + LANES <= length; i += LANES)
        cross_add_tile(row, others, steps, count, i, 1);
    for (; i < length; i++) {
        float old = be_load(&row[i]), sum = old;
        for (size_t r = 0; r < count; r++) {
            float value = be_load(&others[r][i]);
            sum = multiply_add_one(steps[r], value, sum);
            be_store(&others[r][i], multiply_add_one(steps[r], old, value));
        }
        be_store(&row[i], sum);
    }
}

/* Two passes with no branch, which the compiler turns into vectors. */
static size_t argmin(const float *values, size_t count) {
    uint32_t least = UINT32_MAX, place = UINT32_MAX;
    for (size_t i = 0; i < count; i++) {
        uint32_t key = be_float_order(values[i]);
        least = key < least ? key : least;
    }
    for (uint32_t i = 0; i < (uint32_t)count; i++) {
        uint32_t found = i | -(uint32_t)(be_float_order(values[i]) != least);
        place = found < place ? found : place;
    }
    return place;
}

static void gather_unfused(const float *matrix, const uint32_t *places, const be_sparse_op *op) {
    enum { VECTORS = BE_DENSE_UNIT / LANES };
    lanes sums[VECTORS];
    for (size_t v = 0; v < VECTORS; v++)
        sums[v] = ((const unaligned_lanes *)op->dense)[v];
    for (size_t i = 0; i < op->count; i++) {
        const float *row = matrix + (size_t)places[op->rows[i]] * BE_DENSE_UNIT;
        lanes weight = splat(op->scale * op->weights[i]);
#pragma GCC unroll 4
        for (size_t v = 0; v < VECTORS; v++)
            sums[v] += weight * ((const unaligned_lanes *)row)[v];
    }
    for (size_t v = 0; v < VECTORS; v++)
        ((unaligned_lanes *)op->dense)[v] = sums[v];
}

#endif
