/* The walks of gather and scatter, for the sources that are built for each instruction set.
 *
 * Both wait on memory, not arithmetic. They hold a tile of an operation's dense vector in
 * registers, and walk the matrix in one of two ways, which give the same bits:
 *  - Rows that are used once or twice are fetched ahead, across the ends of the operations.
 *  - When each row is used many times, all operations go through one band of rows, which stays in
 * the second-level cache, while the next band streams in.
 */
#ifndef BE_KERNELS_SPARSE_SIMD_H
#define BE_KERNELS_SPARSE_SIMD_H

#include "base/memory.h"
#include "kernels/fixed_lanes.h"
#include "kernels/integer_rows.h"
#include "kernels/short_lanes.h"

enum {
    MAX_TILE = 13, /* Vectors: with a weight and a row's value, they fit 16 registers. */
    LINE_FLOATS = 16,
    ROWS_AHEAD = 40,
    OPS_AHEAD = 4,
    LIST_FLOATS_AHEAD = 8 * LINE_FLOATS,
    BAND_FLOATS = 56 << 10,
    DENSE_BAND_FLOATS = 5376, /* Two thirds of a first-level cache. */
    USES_WORTH_BANDS = 4,
    FEWEST_OPS_FOR_BANDS = 64
};

/* One walk, for one tile of columns. The first five are constants wherever it is inlined, which is
 * what puts the tile in registers. */
typedef struct walk {
    bool scatters, is_fixed, is_integer, ends_in_half;
    size_t vectors;
    bool in_bands;
    /* From the tile's first column. In fixed point, which is only gathered from, two values of
     * `unit` take the place of each float. */
    be_matrix matrix;
    float unit;
    size_t first_column;
    be_sparse_op *ops, *end;
    /* For a walk wholly in integers; see integer_rows.h. */
    float rounder;
    be_rounding rounding;
    shorts *extremes;
} walk;

INLINE lanes load_vector(walk job, const float *values, size_t v) {
    return job.ends_in_half && v == job.vectors - 1 ? load_half(values + v * LANES)
                                                    : load(values + v * LANES);
}

INLINE void store_vector(walk job, float *values, size_t v, lanes value) {
    if (job.ends_in_half && v == job.vectors - 1)
        store_half(values + v * LANES, value);
    else
        store(values + v * LANES, value);
}

INLINE size_t floats_of(walk job, size_t columns) {
    return job.is_fixed ? columns / 2 : columns;
}

INLINE lanes load_row_vector(walk job, const float *row, size_t v) {
    if (!job.is_fixed)
        return load_vector(job, row, v);
    return load_fixed((const int16_t *)row + v * LANES,
                      job.ends_in_half && v == job.vectors - 1 ? LANES / 2 : LANES);
}

/* Only to the second level, which can have many more misses outstanding than the first. */
INLINE void prefetch_row(walk job, size_t row) {
#pragma GCC unroll 16
    for (size_t i = 0; i < floats_of(job, job.vectors * LANES); i += LINE_FLOATS)
        __builtin_prefetch(job.matrix.values + row * job.matrix.stride + i, 0, 2);
}

INLINE void prefetch_next_ops(walk job, const be_sparse_op *op) {
    const be_sparse_op *later = op + OPS_AHEAD;
    size_t further = be_min(later->done + LINE_FLOATS, later->count);
    __builtin_prefetch(later->rows + later->done);
    __builtin_prefetch(later->rows + further);
    __builtin_prefetch(later->weights + later->done);
    __builtin_prefetch(later->weights + further);
#pragma GCC unroll 16
    for (size_t i = 0; i < job.vectors * LANES; i += LINE_FLOATS)
        __builtin_prefetch(op[1].dense + job.first_column + i);
}

INLINE void prefetch_lists(const be_sparse_op *op) {
    size_t end = be_min(LIST_FLOATS_AHEAD, op->count);
    for (size_t i = 0; i < end + LINE_FLOATS; i += LINE_FLOATS) {
        __builtin_prefetch(op->rows + be_min(i, end));
        __builtin_prefetch(op->weights + be_min(i, end));
    }
}

INLINE void open_tile(walk job, const be_sparse_op *op, lanes *tile) {
#pragma GCC unroll 16
    for (size_t v = 0; v < job.vectors; v++)
        tile[v] = load_vector(job, op->dense + job.first_column, v);
}

INLINE void close_tile(walk job, const be_sparse_op *op, const lanes *tile) {
#pragma GCC unroll 16
    for (size_t v = 0; v < job.vectors; v++)
        if (!job.scatters)
            store_vector(job, op->dense + job.first_column, v, tile[v]);
}

INLINE void visit_integers(walk job, const be_sparse_op *op, size_t i, float *row, lanes *tile) {
    shorts weight =
        splat_low_bits((job.scatters ? op->scale * op->weights[i] : op->weights[i]) + job.rounder);
    shorts dither = be_row_dither(job.rounding, op->rows[i]) + (shorts){0};
#pragma GCC unroll 16
    for (size_t v = 0; v < job.vectors; v++) {
        shorts values = (shorts)load(row + v * LANES), dense = (shorts)tile[v];
        if (job.scatters) {
            shorts step = add_saturating(multiply_rounding(weight, dense), dither);
            values = add_saturating(values, step >> job.rounding.guard_bits);
            *job.extremes = watch_extremes(*job.extremes, values);
            store(row + v * LANES, (lanes)values);
        } else {
            tile[v] = (lanes)add_saturating(dense, multiply_rounding(weight, values));
        }
    }
}

INLINE void visit_row(walk job, const be_sparse_op *op, size_t i, lanes *tile) {
    float *row = job.matrix.values + op->rows[i] * job.matrix.stride;
    if (job.is_integer) {
        visit_integers(job, op, i, row, tile);
        return;
    }
    lanes weight = splat(job.scatters   ? op->scale * op->weights[i]
                         : job.is_fixed ? job.unit * op->weights[i]
                                        : op->weights[i]);
#pragma GCC unroll 16
    for (size_t v = 0; v < job.vectors; v++) {
        if (job.scatters)
            store_vector(job, row, v, multiply_add(weight, tile[v], load_vector(job, row, v)));
        else
            tile[v] = multiply_add(weight, load_row_vector(job, row, v), tile[v]);
    }
}

typedef struct scout {
    const be_sparse_op *op;
    const uint32_t *next, *end;
} scout;

INLINE void advance_scout(walk job, scout *ahead) {
    if (__builtin_expect(ahead->next == ahead->end, 0)) {
        do {
            if (ahead->op + 1 == job.end)
                return;
        } while ((++ahead->op)->count == 0);
        ahead->next = ahead->op->rows;
        ahead->end = ahead->next + ahead->op->count;
    }
    prefetch_row(job, *ahead->next++);
}

INLINE void walk_in_order(walk job) {
    scout ahead = {job.ops, job.ops->rows, job.ops->rows + job.ops->count};
    for (size_t i = 1; i < OPS_AHEAD && job.ops + i < job.end; i++)
        prefetch_lists(job.ops + i);
    for (size_t i = 0; i < ROWS_AHEAD; i++)
        advance_scout(job, &ahead);
    for (const be_sparse_op *at = job.ops; at < job.end; at++) {
        if (job.end - at > OPS_AHEAD)
            prefetch_lists(at + OPS_AHEAD);
        const be_sparse_op op = *at; /* A copy, which no store to a row can change. */
        lanes tile[MAX_TILE];
        open_tile(job, &op, tile);
        for (size_t i = 0; i < op.count; i++) {
            advance_scout(job, &ahead);
            visit_row(job, &op, i, tile);
        }
        close_tile(job, &op, tile);
    }
}

/* Returns how many rows it used. */
INLINE size_t walk_band(walk job, size_t band_end, size_t band_rows) {
    size_t streamed = band_end, stream_end = be_min(band_end + band_rows, job.matrix.rows);
    size_t share = be_divide_up(band_rows, (size_t)(job.end - job.ops)), uses = 0;
    for (be_sparse_op *at = job.ops; at < job.end; at++) {
        for (size_t end = be_min(streamed + share, stream_end); streamed < end; streamed++)
            prefetch_row(job, streamed);
        if (job.end - at > OPS_AHEAD)
            prefetch_next_ops(job, at);
        const be_sparse_op op = *at;
        size_t i = op.done;
        if (i == op.count || op.rows[i] >= band_end)
            continue;
        lanes tile[MAX_TILE];
        open_tile(job, &op, tile);
        do
            visit_row(job, &op, i, tile);
        while (++i < op.count && op.rows[i] < band_end);
        close_tile(job, &op, tile);
        uses += i - op.done;
        at->done = i;
    }
    return uses;
}

INLINE void walk_tile(walk job, size_t vectors) {
    job.vectors = vectors;
    for (be_sparse_op *op = job.ops; op < job.end; op++)
        op->done = 0;
    if (!job.in_bands) {
        walk_in_order(job);
        return;
    }
    /* A vocabulary starts with words that most documents have. While that lasts, a band is worth
     * making small enough for the first level. */
    size_t floats = be_round_up(floats_of(job, vectors * LANES), LINE_FLOATS),
           band_rows = DENSE_BAND_FLOATS / floats;
    for (size_t end = 0; end < job.matrix.rows;) {
        end += band_rows;
        if (3 * walk_band(job, end, band_rows) < band_rows * (size_t)(job.end - job.ops))
            band_rows = BAND_FLOATS / floats;
    }
}

INLINE void walk_tile_of_size(walk job, size_t vectors, bool ends_in_half) {
    job.ends_in_half = ends_in_half;
    /* A sanitizer takes a minute to instrument a copy for each size, and they are all one source.
     */
    if (BE_ADDRESS_SANITIZER || BE_THREAD_SANITIZER) {
        walk_tile(job, vectors);
        return;
    }
    /* clang-format off */
    switch (vectors) {
    case 1: walk_tile(job, 1); break;
    case 2: walk_tile(job, 2); break;
    case 3: walk_tile(job, 3); break;
    case 4: walk_tile(job, 4); break;
    case 5: walk_tile(job, 5); break;
    case 6: walk_tile(job, 6); break;
    case 7: walk_tile(job, 7); break;
    case 8: walk_tile(job, 8); break;
    case 9: walk_tile(job, 9); break;
    case 10: walk_tile(job, 10); break;
    case 11: walk_tile(job, 11); break;
    case 12: walk_tile(job, 12); break;
    default: walk_tile(job, MAX_TILE); break;
    }
    /* clang-format on */
}

INLINE void walk_remainder(walk job) {
    for (const be_sparse_op *op = job.ops; job.matrix.columns > 0 && op < job.end; op++) {
        float *dense = op->dense + job.first_column;
        for (size_t i = 0; i < op->count; i++) {
            float *row = job.matrix.values + op->rows[i] * job.matrix.stride;
            for (size_t c = 0; c < job.matrix.columns; c++) {
                if (job.scatters)
                    be_store(&row[c], multiply_add_one(op->scale * op->weights[i], dense[c],
                                                       be_load(&row[c])));
                else if (job.is_fixed)
                    dense[c] = multiply_add_one(
                        job.unit * op->weights[i],
                        __atomic_load_n((int16_t *)row + c, __ATOMIC_RELAXED), dense[c]);
                else
                    dense[c] = multiply_add_one(op->weights[i], be_load(&row[c]), dense[c]);
            }
        }
    }
}

/* `job` says what kind of walk it is. */
INLINE void walk_all(walk job, const be_matrix *matrix, be_sparse_op *ops, size_t count) {
    enum { LINE_VECTORS = LINE_FLOATS / LANES };
    size_t uses = 0;
    for (size_t i = 0; i < count; i++)
        uses += ops[i].count;
    if (uses == 0)
        return;
    job.in_bands = count >= FEWEST_OPS_FOR_BANDS && uses >= USES_WORTH_BANDS * matrix->rows &&
                   matrix->rows * matrix->columns > BAND_FLOATS;
    job.matrix = *matrix;
    job.ops = ops;
    job.end = ops + count;
    bool has_half = HAS_HALVES && !job.is_integer && matrix->columns % LANES >= LANES / 2;
    for (size_t left = matrix->columns / LANES + has_half; left > 0;) {
        /* Tiles of about equal width, which end on cache lines. */
        size_t vectors = left;
        if (left > MAX_TILE)
            vectors = be_round_up(left / be_divide_up(left, MAX_TILE - 1), LINE_VECTORS);
        left -= vectors;
        size_t floats = vectors * LANES;
        if (has_half && left == 0) {
            walk_tile_of_size(job, vectors, true);
            floats -= LANES / 2;
        } else {
            walk_tile_of_size(job, vectors, false);
        }
        job.matrix.values += floats_of(job, floats);
        job.matrix.columns -= floats;
        job.first_column += floats;
    }
    if (!job.is_integer)
        walk_remainder(job);
}

#endif
