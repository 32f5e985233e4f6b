/* The kernels of embedding.h, compiled once for each instruction set.
 *
 * Adagrad takes a row in tiles of LANES blocks. A tile's gradient is summed in registers, and its
 * blocks' sums fill one vector, so that one root and one division serve them all. */
#include "kernels/embedding.h"
#include "kernels/sparse_simd.h"

enum { TILE_VECTORS = BE_BLOCK, TILE_COLUMNS = TILE_VECTORS * LANES, STEPS_AHEAD = 8 };
static const float LARGEST_FIXED = 32767.5F;

typedef int32_t integer_lanes __attribute__((vector_size(sizeof(lanes))));

static void gather_fixed(const be_embeddings *table, be_sparse_op *ops, size_t count) {
    be_matrix pairs = {table->values, table->rows, table->columns, table->stride / 2};
    walk_all((walk){.is_fixed = true, .unit = 1 / (float)(1 << table->fraction_bits)}, &pairs, ops,
             count);
}

/* The sums of neighbouring lanes: those of `a`, and then those of `b`. */
INLINE lanes add_pairs(lanes a, lanes b) {
#if LANES == 16
    return __builtin_shufflevector(a, b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28,
                                   30) +
           __builtin_shufflevector(a, b, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31);
#elif LANES == 8
    return (lanes)_mm256_permute4x64_pd((__m256d)_mm256_hadd_ps(a, b), 0xd8);
#elif defined(__aarch64__)
    return vpaddq_f32(a, b);
#else
    return _mm_shuffle_ps(a, b, 0x88) + _mm_shuffle_ps(a, b, 0xdd);
#endif
}

INLINE lanes sum_block_squares(const lanes *tile) {
    lanes sums[TILE_VECTORS / 2];
#pragma GCC unroll 4
    for (size_t v = 0; v < TILE_VECTORS; v += 2)
        sums[v / 2] = add_pairs(tile[v] * tile[v], tile[v + 1] * tile[v + 1]);
    return add_pairs(add_pairs(sums[0], sums[1]), add_pairs(sums[2], sums[3]));
}

/* Gives each lane of a tile's vector the value of its block. */
INLINE lanes spread_blocks(lanes values, size_t v) {
#if LANES == 16
    integer_lanes blocks = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
    return _mm512_permutexvar_ps((__m512i)(blocks + 2 * (int32_t)v), values);
#else
    return splat(values[v * LANES / BE_BLOCK]);
#endif
}

INLINE lanes root_of_lanes(lanes value) {
#if LANES == 16
    return _mm512_sqrt_ps(value);
#elif LANES == 8
    return _mm256_sqrt_ps(value);
#else
    return root_of(value);
#endif
}

INLINE lanes magnitude_of(lanes value) {
    return (lanes)((integer_lanes)value & INT32_MAX);
}

/* One row's step. `is_fixed` is a constant wherever it is inlined. */
typedef struct row_step {
    bool is_fixed;
    char *values;
    float *sums;
    const float *gradients;
    size_t stride;
    const be_use *first, *end;
    float rate, floor, dither;
    integer_lanes *within; /* Loses the lanes in which a value is clipped. */
} row_step;

/* `vectors` is a constant wherever this is inlined, which puts the tile in registers. */
INLINE void step_tile(row_step job, size_t column, size_t columns, size_t vectors) {
    lanes tile[TILE_VECTORS] = {{0}};
    for (const be_use *use = job.first; use < job.end; use++) {
        const float *gradient = job.gradients + use->vector * job.stride + column;
#pragma GCC unroll 8
        for (size_t v = 0; v < vectors; v++)
            tile[v] =
                multiply_add(splat(use->weight), ((const unaligned_lanes *)gradient)[v], tile[v]);
    }
    float *place = job.sums + column / BE_BLOCK;
    lanes sums = magnitude_of(load_some(place, columns / BE_BLOCK)) +
                 sum_block_squares(tile) * (1.0F / BE_BLOCK);
    store_some(place, sums, columns / BE_BLOCK);
    lanes rates = job.rate / root_of_lanes(sums + job.floor);
#pragma GCC unroll 8
    for (size_t v = 0; v < vectors; v++) {
        size_t count = LANES > BE_BLOCK && v + 1 == vectors ? columns - v * LANES : LANES;
        lanes rate = spread_blocks(rates, v);
        if (job.is_fixed) {
            int16_t *fixed = (int16_t *)job.values + column + v * LANES;
            lanes moved = load_fixed(fixed, count) + multiply_add(rate, tile[v], splat(job.dither));
            *job.within &= magnitude_of(keep_some(moved, count)) < LARGEST_FIXED;
            store_fixed(fixed, moved, count);
        } else {
            float *values = (float *)job.values + column + v * LANES;
            store_some(values, multiply_add(rate, tile[v], load_some(values, count)), count);
        }
    }
}

INLINE void step_row(row_step job, size_t columns) {
    size_t column = 0;
    for (; column + TILE_COLUMNS <= columns; column += TILE_COLUMNS)
        step_tile(job, column, TILE_COLUMNS, TILE_VECTORS);
    size_t left = columns - column;
    /* clang-format off */
    switch (be_divide_up(left, LANES)) {
    case 0: break;
    case 1: step_tile(job, column, left, 1); break;
    case 2: step_tile(job, column, left, 2); break;
    case 3: step_tile(job, column, left, 3); break;
    case 4: step_tile(job, column, left, 4); break;
    case 5: step_tile(job, column, left, 5); break;
    case 6: step_tile(job, column, left, 6); break;
    case 7: step_tile(job, column, left, 7); break;
    default: step_tile(job, column, left, TILE_VECTORS); break;
    }
    /* clang-format on */
}

INLINE void prefetch_bytes(const void *place, size_t size) {
    for (size_t i = 0; i < size; i += BE_CACHE_LINE)
        __builtin_prefetch((const char *)place + i, 1, 2);
}

INLINE bool step_rows(bool is_fixed, be_adagrad step, const uint32_t *rows, const uint32_t *starts,
                      const be_use *uses, size_t count) {
    size_t size = is_fixed ? sizeof(int16_t) : sizeof(float), stride = step.table.stride * size;
    char *values = step.table.values;
    integer_lanes within = ~(integer_lanes){0};
    row_step job = {.is_fixed = is_fixed,
                    .gradients = step.gradients.values,
                    .stride = step.gradients.stride,
                    .rate = step.rate * (float)(1 << step.table.fraction_bits),
                    .floor = step.floor,
                    .within = &within};
    for (size_t i = 0; i < count; i++) {
        size_t later = rows[be_min(i + STEPS_AHEAD, count - 1)];
        prefetch_bytes(values + later * stride, step.table.columns * size);
        prefetch_bytes(step.sums.values + later * step.sums.stride,
                       step.sums.columns * sizeof(float));
        job.values = values + rows[i] * stride;
        job.sums = step.sums.values + rows[i] * step.sums.stride;
        job.first = uses + starts[i];
        job.end = uses + starts[i + 1];
        job.dither = be_dither(&step, rows[i]);
        step_row(job, step.table.columns);
    }
    bool fits = true;
    for (size_t lane = 0; lane < LANES; lane++)
        fits &= within[lane] != 0;
    return fits;
}

static bool adagrad(const be_adagrad *step, const uint32_t *rows, const uint32_t *starts,
                    const be_use *uses, size_t count) {
    return step->table.fraction_bits > 0 ? step_rows(true, *step, rows, starts, uses, count)
                                         : step_rows(false, *step, rows, starts, uses, count);
}

const be_embedding_kernels BE_FOR_THIS_ISA(be_embedding_kernels) = {gather_fixed, adagrad};
