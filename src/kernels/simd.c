/* The SIMD kernels, compiled once for each instruction set.
 *
 * gather and scatter wait on memory, not arithmetic. They hold a tile of columns in registers for a
 * whole list of rows, so that each row is touched once, and fetch rows ahead of their use.
 */
#include "kernels/lanes.h"

enum {
    MAX_TILE = 13, /* Vectors: with a weight and a row's value, they fit 16 registers. */
    LINE_FLOATS = 16,
    LINES_AHEAD = 64,
    SUMS = 4 /* Independent chains, to hide the latency of an addition. */
};

/* One pass over a list of rows, for one tile of columns. */
typedef struct pass {
    bool scatters;
    float *table;
    size_t stride;
    const be_weighted_rows *rows;
    float scale;
    float *dense; /* gather's sum, or scatter's step. */
} pass;

INLINE void prefetch_row(const float *row, size_t floats) {
#pragma GCC unroll 16
    for (size_t i = 0; i < floats; i += LINE_FLOATS)
        __builtin_prefetch(row + i);
}

INLINE void visit_row(pass job, float *row, float weight, lanes *tile, size_t vectors, bool half) {
    lanes weights = splat(job.scatters ? job.scale * weight : weight);
#pragma GCC unroll 16
    for (size_t v = 0; v < vectors; v++) {
        bool is_half = half && v == vectors - 1;
        float *place = row + v * LANES;
        lanes value = is_half ? load_half(place) : load(place);
        if (!job.scatters)
            tile[v] = multiply_add(weights, value, tile[v]);
        else if (is_half)
            store_half(place, multiply_add(weights, tile[v], value));
        else
            store(place, multiply_add(weights, tile[v], value));
    }
}

/* `vectors` and `half` are constants wherever this is inlined, which puts the tile in registers. */
INLINE void run_tile(pass job, size_t vectors, bool half) {
    const uint32_t *rows = job.rows->rows;
    const float *weights = job.rows->weights;
    size_t count = job.rows->count, floats = vectors * LANES;
    size_t ahead = LINES_AHEAD * LINE_FLOATS / (floats < 32 ? 32 : floats);
    for (size_t i = 0; i < ahead && i < count; i++)
        prefetch_row(job.table + rows[i] * job.stride, floats);

    lanes tile[MAX_TILE];
#pragma GCC unroll 16
    for (size_t v = 0; v < vectors; v++)
        tile[v] = half && v == vectors - 1 ? load_half(job.dense + v * LANES)
                                           : load(job.dense + v * LANES);
    for (size_t i = 0; i < count; i++) {
        if (i + ahead < count)
            prefetch_row(job.table + rows[i + ahead] * job.stride, floats);
        visit_row(job, job.table + rows[i] * job.stride, weights[i], tile, vectors, half);
    }
    if (job.scatters)
        return;
#pragma GCC unroll 16
    for (size_t v = 0; v < vectors; v++) {
        if (half && v == vectors - 1)
            store_half(job.dense + v * LANES, tile[v]);
        else
            store(job.dense + v * LANES, tile[v]);
    }
}

INLINE void run_tile_of_size(pass job, size_t vectors, bool half) {
    /* clang-format off */
    switch (vectors) {
    case 1: run_tile(job, 1, half); break;
    case 2: run_tile(job, 2, half); break;
    case 3: run_tile(job, 3, half); break;
    case 4: run_tile(job, 4, half); break;
    case 5: run_tile(job, 5, half); break;
    case 6: run_tile(job, 6, half); break;
    case 7: run_tile(job, 7, half); break;
    case 8: run_tile(job, 8, half); break;
    case 9: run_tile(job, 9, half); break;
    case 10: run_tile(job, 10, half); break;
    case 11: run_tile(job, 11, half); break;
    case 12: run_tile(job, 12, half); break;
    default: run_tile(job, MAX_TILE, half); break;
    }
    /* clang-format on */
}

INLINE void run_remainder(pass job, size_t columns) {
    for (size_t i = 0; columns > 0 && i < job.rows->count; i++) {
        float *row = job.table + job.rows->rows[i] * job.stride;
        float weight = job.rows->weights[i];
        for (size_t c = 0; c < columns; c++) {
            if (job.scatters)
                be_store(&row[c],
                         multiply_add_one(job.scale * weight, job.dense[c], be_load(&row[c])));
            else
                job.dense[c] = multiply_add_one(weight, be_load(&row[c]), job.dense[c]);
        }
    }
}

INLINE void run_pass(pass job, size_t columns) {
    bool ends_in_half = HAS_HALVES && columns % LANES >= LANES / 2;
    for (size_t left = columns / LANES + ends_in_half; left > 0;) {
        /* Twelve vectors are whole cache lines at any width; thirteen save a pass at the end. */
        size_t vectors = left <= MAX_TILE ? left : MAX_TILE - 1;
        size_t floats = vectors * LANES;
        left -= vectors;
        if (ends_in_half && left == 0) {
            run_tile_of_size(job, vectors, true);
            floats -= LANES / 2;
        } else {
            run_tile_of_size(job, vectors, false);
        }
        job.table += floats;
        job.dense += floats;
        columns -= floats;
    }
    run_remainder(job, columns);
}

static void gather(float *sum, const float *table, size_t stride, size_t columns,
                   const be_weighted_rows *rows) {
    run_pass((pass){false, (float *)table, stride, rows, 1, sum}, columns);
}

static void scatter(float *table, size_t stride, size_t columns, const be_weighted_rows *rows,
                    float scale, const float *step) {
    run_pass((pass){true, table, stride, rows, scale, (float *)step}, columns);
}

static void block_margins(float *margins, float *difference, const float *query, const float *near,
                          const float *far, size_t blocks) {
    for (size_t block = 0; block < blocks; block++) {
        size_t low = block * BE_BLOCK, high = low + 4;
        quad low_half = *(const quad *)(near + low) - *(const quad *)(far + low);
        quad high_half = *(const quad *)(near + high) - *(const quad *)(far + high);
        *(quad *)(difference + low) = low_half;
        *(quad *)(difference + high) = high_half;
        quad sum =
            *(const quad *)(query + low) * low_half + *(const quad *)(query + high) * high_half;
        margins[block] = (sum[0] + sum[2]) + (sum[1] + sum[3]);
    }
}

INLINE lanes add_term(bool distance, lanes a, lanes b, lanes sum) {
    return distance ? multiply_add(a - b, a - b, sum) : multiply_add(a, b, sum);
}

INLINE float sum_terms(bool distance, const float *row, const float *other, size_t length) {
    lanes sums[SUMS] = {{0}};
    size_t i = 0;
    while (i + (size_t)SUMS * LANES <= length) {
#pragma GCC unroll 4
        for (size_t s = 0; s < SUMS; s++, i += LANES)
            sums[s] = add_term(distance, load(row + i), load(other + i), sums[s]);
    }
    for (; i + LANES <= length; i += LANES)
        sums[0] = add_term(distance, load(row + i), load(other + i), sums[0]);
    if (HAS_HALVES && i + LANES / 2 <= length) {
        sums[1] = add_term(distance, load_half(row + i), load_half(other + i), sums[1]);
        i += LANES / 2;
    }
    float sum = sum_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (; i < length; i++) {
        float a = be_load(&row[i]), b = other[i];
        sum = distance ? multiply_add_one(a - b, a - b, sum) : multiply_add_one(a, b, sum);
    }
    return sum;
}

static float dot(const float *row, const float *other, size_t length) {
    return sum_terms(false, row, other, length);
}

static float squared_distance(const float *row, const float *other, size_t length) {
    return sum_terms(true, row, other, length);
}

static void add(float *row, float scale, const float *other, size_t length) {
    size_t i = 0;
    for (; i + LANES <= length; i += LANES)
        store(row + i, multiply_add(splat(scale), load(other + i), load(row + i)));
    for (; i < length; i++)
        be_store(&row[i], multiply_add_one(scale, other[i], be_load(&row[i])));
}

const be_kernels KERNELS_TABLE = {
    .name = KERNELS_NAME,
    .gather = gather,
    .scatter = scatter,
    .block_margins = block_margins,
    .dot = dot,
    .squared_distance = squared_distance,
    .add = add,
};
