/* Distances and products between many rows and many vectors. Only simd.c includes this.
 *
 * A register tile holds the sums of BE_TILE_ROWS rows with a few vectors. Each sum has one
 * accumulator and one order of reduction, whatever the tile's shape, so a pair's result does not
 * depend on what shares its call. */
#ifndef BE_KERNELS_DENSE_SIMD_H
#define BE_KERNELS_DENSE_SIMD_H

#include "base/memory.h"
#include "kernels/lanes.h"

#if defined(__AVX512F__) || defined(__aarch64__)
enum { PRODUCT_VECTORS = 6, DISTANCE_VECTORS = 4, COMBINED_VECTORS = 4 }; /* For 32 registers. */
#else
enum { PRODUCT_VECTORS = 3, DISTANCE_VECTORS = 2, COMBINED_VECTORS = 2 };
#endif
enum { MOST_COMBINED = 8 };

/* The first two are constants wherever it is inlined. */
typedef struct tiling {
    bool is_distance, sums_squares;
    const float *rows[BE_TILE_ROWS];
    const float *ahead; /* A row of the next block, to fetch meanwhile. */
    size_t length;
    const float *const *vectors;
    float *results, *squares;
    size_t stride;
} tiling;

INLINE quad sum_four(const lanes sums[BE_TILE_ROWS]) {
    return sum_quads(fold_lanes(sums[0]), fold_lanes(sums[1]), fold_lanes(sums[2]),
                     fold_lanes(sums[3]));
}

INLINE void sum_tile(tiling job, size_t count) {
    lanes sums[PRODUCT_VECTORS][BE_TILE_ROWS] = {{{0}}}, squares[BE_TILE_ROWS] = {{0}};
    for (size_t line = 0; line < job.length; line += BE_DENSE_UNIT) {
        __builtin_prefetch(job.ahead + line, 0, 2);
#pragma GCC unroll 4
        for (size_t i = line; i < line + BE_DENSE_UNIT; i += LANES) {
            lanes values[PRODUCT_VECTORS];
#pragma GCC unroll 6
            for (size_t v = 0; v < count; v++)
                values[v] = load(job.vectors[v] + i);
#pragma GCC unroll 4
            for (size_t r = 0; r < BE_TILE_ROWS; r++) {
                lanes row = load(job.rows[r] + i);
                if (job.sums_squares)
                    squares[r] = multiply_add(row, row, squares[r]);
#pragma GCC unroll 6
                for (size_t v = 0; v < count; v++)
                    sums[v][r] = pin(add_term(job.is_distance, row, values[v], sums[v][r]));
            }
        }
    }
#pragma GCC unroll 6
    for (size_t v = 0; v < count; v++)
        *(quad *)(job.results + v * job.stride) = sum_four(sums[v]);
    if (job.sums_squares)
        *(quad *)job.squares = sum_four(squares);
}

/* Takes as many of `left` vectors as fit a tile, and says how many that was. */
INLINE size_t sum_next_tile(tiling job, size_t left) {
    size_t most = job.is_distance ? DISTANCE_VECTORS : PRODUCT_VECTORS;
    size_t count = left >= most ? most : left >= 2 ? 2 : 1;
    if (count == most)
        sum_tile(job, most);
    else if (count == 2)
        sum_tile(job, 2);
    else
        sum_tile(job, 1);
    return count;
}

/* The squares cost as much as one more vector, so they ride with a tile that is not full. */
INLINE size_t sum_tile_with_squares(tiling job, size_t left) {
    job.sums_squares = true;
    if (left % 3 == 2) {
        sum_tile(job, 2);
        return 2;
    }
    sum_tile(job, 1);
    return 1;
}

INLINE void sum_pairs(bool is_distance, const be_matrix *matrix, const float *const *vectors,
                      size_t count, float *results, float *squares) {
    tiling job = {.is_distance = is_distance,
                  .length = matrix->columns,
                  .stride = be_tile_stride(matrix->rows)};
    size_t last = matrix->rows - 1;
    for (size_t first = 0; first < matrix->rows; first += BE_TILE_ROWS) {
        for (size_t r = 0; r < BE_TILE_ROWS; r++)
            job.rows[r] = matrix->values + be_min(first + r, last) * matrix->stride;
        for (size_t done = 0, tile = 0; done < count; tile++) {
            size_t ahead = first + BE_TILE_ROWS + tile % BE_TILE_ROWS;
            job.ahead = matrix->values + be_min(ahead, last) * matrix->stride;
            job.vectors = vectors + done;
            job.results = results + done * job.stride + first;
            if (!is_distance && squares && done == 0) {
                job.squares = squares + first;
                done += sum_tile_with_squares(job, count);
            } else {
                done += sum_next_tile(job, count - done);
            }
        }
    }
}

static void distances(const be_matrix *matrix, const float *const *vectors, size_t count,
                      float *results) {
    sum_pairs(true, matrix, vectors, count, results, NULL);
}

static void products(const be_matrix *matrix, const float *const *vectors, size_t count,
                     float *results, float *squares) {
    sum_pairs(false, matrix, vectors, count, results, squares);
}

/* A tile of `combine` holds `vectors` of columns for each of `count` results. Both are constants
 * wherever this is inlined. `ahead` has as many weights again, to fetch meanwhile. */
INLINE void combine_tile(const be_matrix *matrix, const float *const *weights,
                         const float *const *ahead, size_t count, size_t column, size_t vectors,
                         float *results) {
    lanes sums[MOST_COMBINED][COMBINED_VECTORS];
#pragma GCC unroll 8
    for (size_t w = 0; w < count; w++)
#pragma GCC unroll 4
        for (size_t v = 0; v < vectors; v++)
            sums[w][v] = load(results + w * matrix->columns + column + v * LANES);
    const float *row = matrix->values + column;
    size_t rows = matrix->rows, stride = matrix->stride;
    for (size_t first = 0; first < rows; first += BE_DENSE_UNIT) {
#pragma GCC unroll 8
        for (size_t w = 0; w < count; w++)
            __builtin_prefetch(ahead[w] + first, 0, 2);
        for (size_t r = first; r < be_min(first + BE_DENSE_UNIT, rows); r++, row += stride) {
            lanes values[COMBINED_VECTORS];
#pragma GCC unroll 4
            for (size_t v = 0; v < vectors; v++)
                values[v] = load(row + v * LANES);
#pragma GCC unroll 8
            for (size_t w = 0; w < count; w++)
#pragma GCC unroll 4
                for (size_t v = 0; v < vectors; v++)
                    sums[w][v] = multiply_add(splat(weights[w][r]), values[v], sums[w][v]);
        }
    }
#pragma GCC unroll 8
    for (size_t w = 0; w < count; w++)
#pragma GCC unroll 4
        for (size_t v = 0; v < vectors; v++)
            store(results + w * matrix->columns + column + v * LANES, sums[w][v]);
}

INLINE void combine_columns(const be_matrix *matrix, const float *const *weights, size_t count,
                            size_t column, size_t vectors, float *results) {
    size_t most = vectors == 1 ? MOST_COMBINED : 6, done = 0;
    for (; done + most <= count; done += most)
        combine_tile(matrix, weights + done, weights + be_min(done + most, count - most), most,
                     column, vectors, results + done * matrix->columns);
    for (; done < count; done++)
        combine_tile(matrix, weights + done, weights + done, 1, column, vectors,
                     results + done * matrix->columns);
}

static void combine(const be_matrix *matrix, const float *const *weights, size_t count,
                    float *results) {
    size_t column = 0, widest = (size_t)COMBINED_VECTORS * LANES;
    for (; column + widest <= matrix->columns; column += widest)
        combine_columns(matrix, weights, count, column, COMBINED_VECTORS, results);
    if (LANES < BE_DENSE_UNIT)
        return;
    size_t left = (matrix->columns - column) / LANES;
    if (left == 3)
        combine_columns(matrix, weights, count, column, 3, results);
    else if (left == 2)
        combine_columns(matrix, weights, count, column, 2, results);
    else if (left == 1)
        combine_columns(matrix, weights, count, column, 1, results);
}

static void expand_products(float *restrict values, const float *restrict squares, float square,
                            size_t count) {
    for (size_t i = 0; i < count; i++) {
        float distance = (squares[i] + square) - 2 * values[i];
        values[i] = distance < 0 ? 0 : distance;
    }
}

/* Floats that are not negative have the order of their bits, and NaN then comes last. */
static size_t find_least(const float *values, size_t count) {
    typedef uint32_t bits __attribute__((may_alias));
    const bits *keys = (const bits *)values;
    uint32_t least = UINT32_MAX, place = UINT32_MAX;
    for (size_t i = 0; i < count; i++)
        least = keys[i] < least ? keys[i] : least;
    for (uint32_t i = 0; i < (uint32_t)count; i++) {
        uint32_t found = i | -(uint32_t)(keys[i] != least);
        place = found < place ? found : place;
    }
    return place;
}

static void approach(float *row, float step, const float *target, size_t length) {
    for (size_t i = 0; i < length; i += LANES) {
        lanes value = load(row + i);
        store(row + i, multiply_add(splat(step), load(target + i) - value, value));
    }
}

#endif
