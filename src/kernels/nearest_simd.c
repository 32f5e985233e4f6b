/* The kernels of nearest.h, compiled once for each instruction set. */
#include "kernels/byte_lanes.h"
#include "kernels/nearest.h"

#include <math.h>

enum { LINE_VECTORS = BE_DENSE_UNIT / LANES, TILE_VECTORS = LANES == 16 ? 4 : 2, BAND_ROWS = 32 };

INLINE float highest_of(const lanes peaks[LINE_VECTORS]) {
    lanes peak = peaks[0];
    for (size_t v = 1; v < LINE_VECTORS; v++)
        peak = raise_peak(peak, peaks[v]);
    /* Floats that are not negative have the order of their bits, and integers reduce in halves. */
    int32_t bits[LANES], highest = 0;
    memcpy(bits, &peak, sizeof bits);
#pragma GCC unroll 1
    for (size_t lane = 0; lane < LANES; lane++)
        highest = bits[lane] > highest ? bits[lane] : highest;
    float value;
    memcpy(&value, &highest, sizeof value);
    return value > BE_LEAST_PEAK ? value : BE_LEAST_PEAK;
}

INLINE void round_to_peak(const float *row, size_t length, float peak, int levels, int bias,
                          be_rounded *copy) {
    float step = peak / (float)levels;
    lanes scale = splat((float)levels / peak);
    words sums = {0}, biased_squares = {0};
    const bytes ones = (bytes){0} + 1;
    for (size_t first = 0; first < be_rounded_size(length) - sizeof *copy; first += VECTOR_BYTES) {
        lanes values[4] = {{0}};
#pragma GCC unroll 4
        for (size_t v = 0; v < 4; v++)
            if (first + v * LANES < length)
                values[v] = load(row + first + v * LANES) * scale;
        bytes multiples = round_to_bytes(values), biased = multiples + BE_ROW_BIAS;
        sums = add_products(sums, &ones, &multiples, 1);
        biased_squares = add_products(biased_squares, &biased, &multiples, 1);
        store((float *)(void *)(copy->multiples + first), (lanes)(multiples + (uint8_t)bias));
    }
    four_words totals = sum_four_words(sums, biased_squares, sums, biased_squares);
    be_store(&copy->step, step);
    be_store(&copy->square, step * step * (float)(totals[1] - BE_ROW_BIAS * totals[0]));
    __atomic_store_n(&copy->sum, (int32_t)totals[0], __ATOMIC_RELAXED);
}

static void round_row(const float *row, size_t length, int levels, int bias, be_rounded *copy) {
    lanes peaks[LINE_VECTORS] = {{0}};
    for (size_t line = 0; line < length; line += BE_DENSE_UNIT)
#pragma GCC unroll 4
        for (size_t v = 0; v < LINE_VECTORS; v++)
            peaks[v] = raise_peak(peaks[v], load(row + line + v * LANES));
    round_to_peak(row, length, highest_of(peaks), levels, bias, copy);
}

static void approach(float *row, float step, const float *target, size_t length, be_rounded *copy) {
    lanes peaks[LINE_VECTORS] = {{0}};
    for (size_t line = 0; line < length; line += BE_DENSE_UNIT) {
#pragma GCC unroll 4
        for (size_t v = 0; v < LINE_VECTORS; v++) {
            lanes value = load(row + line + v * LANES);
            value += splat(step) * (load(target + line + v * LANES) - value);
            store(row + line + v * LANES, value);
            peaks[v] = raise_peak(peaks[v], value);
        }
    }
    round_to_peak(row, length, highest_of(peaks), BE_ROW_LEVELS, BE_ROW_BIAS, copy);
}

static float squared_distance(const float *row, const float *other, size_t length) {
    lanes sums[LINE_VECTORS] = {{0}};
    for (size_t line = 0; line < length; line += BE_DENSE_UNIT) {
#pragma GCC unroll 4
        for (size_t v = 0; v < LINE_VECTORS; v++) {
            lanes difference = load(row + line + v * LANES) - load(other + line + v * LANES);
            sums[v] += difference * difference;
        }
    }
    for (size_t half = LINE_VECTORS / 2; half > 0; half /= 2)
        for (size_t v = 0; v < half; v++)
            sums[v] += sums[v + half];
    return sum_lanes(sums[0]);
}

typedef struct tile {
    const int8_t *rows[BE_TILE_ROWS], *vectors[TILE_VECTORS];
    words sums[TILE_VECTORS][BE_TILE_ROWS];
} tile;

/* `count` and `depth` are constants wherever this is inlined. */
INLINE void add_to_tile(tile *self, size_t at, size_t count, size_t depth) {
    const bytes *vectors[TILE_VECTORS];
#pragma GCC unroll 4
    for (size_t v = 0; v < count; v++)
        vectors[v] = (const bytes *)(self->vectors[v] + at);
#pragma GCC unroll 4
    for (size_t r = 0; r < BE_TILE_ROWS; r++) {
        bytes row[DEPTH];
#pragma GCC unroll 4
        for (size_t i = 0; i < depth; i++)
            row[i] = (bytes)load((const float *)(const void *)(self->rows[r] + at) + i * LANES);
#pragma GCC unroll 4
        for (size_t v = 0; v < count; v++) {
            /* So many do not fit the registers, and the compiler would copy them to the stack. */
            if (depth > 1)
                __asm__ volatile("" : "+r"(vectors[v]));
            self->sums[v][r] = add_products(self->sums[v][r], row, vectors[v], depth);
            if (DEPTH > 1)
                self->sums[v][r] = (words)pin((lanes)self->sums[v][r]);
        }
    }
}

/* Some rows that stay in the first-level cache while all the vectors pass. */
typedef struct band {
    size_t rows, length;
    const int8_t *multiples[BAND_ROWS];
    float steps[BAND_ROWS], squares[BAND_ROWS];
} band;

INLINE void fetch_rounded(const be_rounded *vector, size_t length) {
    for (size_t at = 0; at < sizeof *vector + length; at += BE_CACHE_LINE)
        __builtin_prefetch((const char *)vector + at);
}

/* `upcoming` vectors after these are fetched meanwhile, one with each tile. */
INLINE void measure_band(const band *self, const be_rounded *const *vectors, size_t upcoming,
                         size_t count, float *results, size_t stride) {
    alignas(BE_CACHE_LINE) uint32_t products[TILE_VECTORS][BAND_ROWS];
    for (size_t first = 0; first < self->rows; first += BE_TILE_ROWS) {
        if (first / BE_TILE_ROWS < upcoming)
            fetch_rounded(vectors[count + first / BE_TILE_ROWS], self->length);
        tile job = {0};
#pragma GCC unroll 4
        for (size_t r = 0; r < BE_TILE_ROWS; r++)
            /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): a band is whole tiles. */
            job.rows[r] = self->multiples[first + r];
#pragma GCC unroll 4
        for (size_t v = 0; v < count; v++)
            job.vectors[v] = vectors[v]->multiples;
        size_t at = 0, deep = (size_t)DEPTH * VECTOR_BYTES;
        for (; at + deep <= self->length; at += deep)
            add_to_tile(&job, at, count, DEPTH);
        for (; DEPTH > 1 && at < self->length; at += VECTOR_BYTES)
            add_to_tile(&job, at, count, 1);
#pragma GCC unroll 4
        for (size_t v = 0; v < count; v++)
            *(four_words *)&products[v][first] =
                sum_four_words(job.sums[v][0], job.sums[v][1], job.sums[v][2], job.sums[v][3]);
    }
    for (size_t v = 0; v < count; v++) {
        float *restrict out = results + v * stride;
        float square = vectors[v]->square, twice = 2 * vectors[v]->step;
        uint32_t bias = BE_ROW_BIAS * (uint32_t)vectors[v]->sum;
        for (size_t r = 0; r < self->rows; r++) {
            float distance = (self->squares[r] + square) -
                             twice * self->steps[r] * (float)(int32_t)(products[v][r] - bias);
            out[r] = distance < 0 ? 0 : distance;
        }
    }
}

static void distances(const be_rounded_rows *rows, const be_rounded *const *vectors, size_t count,
                      float *results) {
    size_t stride = be_tile_stride(rows->rows);
    band some;
    some.length = be_round_up(rows->columns, VECTOR_BYTES);
    for (size_t v = 0; v < be_min(count, TILE_VECTORS); v++)
        fetch_rounded(vectors[v], some.length);
    for (size_t first = 0; first < stride; first += BAND_ROWS) {
        some.rows = be_min(BAND_ROWS, stride - first);
        for (size_t r = 0; r < some.rows; r++) {
            const be_rounded *row = be_rounded_at(rows, be_min(first + r, rows->rows - 1));
            some.multiples[r] = row->multiples;
            some.steps[r] = be_load(&row->step);
            some.squares[r] = be_load(&row->square);
        }
        size_t v = 0;
        for (; v + TILE_VECTORS <= count; v += TILE_VECTORS) {
            size_t upcoming = first == 0 ? be_min(count - v - TILE_VECTORS, TILE_VECTORS) : 0;
            measure_band(&some, vectors + v, upcoming, TILE_VECTORS, results + v * stride + first,
                         stride);
        }
        for (; v < count; v++)
            measure_band(&some, vectors + v, 0, 1, results + v * stride + first, stride);
    }
}

/* With a vector in each lane, no sum or comparison crosses lanes, however short the points are. */
static void nearest_points(const be_matrix *points, const float *vectors, float *least,
                           uint32_t *places) {
    enum { ACROSS = 2, POINTS = 4 };
    for (size_t side = 0; side < BE_SIDE_BY_SIDE; side += (size_t)ACROSS * LANES) {
        lanes best[ACROSS] = {splat(INFINITY), splat(INFINITY)};
        words found[ACROSS] = {{0}};
        for (size_t first = 0; first < points->rows; first += POINTS) {
            const float *rows[POINTS];
            for (size_t p = 0; p < POINTS; p++)
                rows[p] = points->values + be_min(first + p, points->rows - 1) * points->stride;
            lanes sums[POINTS][ACROSS] = {{{0}}};
            for (size_t i = 0; i < points->columns; i++) {
#pragma GCC unroll 2
                for (size_t v = 0; v < ACROSS; v++) {
                    lanes values = load(vectors + i * BE_SIDE_BY_SIDE + side + v * LANES);
#pragma GCC unroll 4
                    for (size_t p = 0; p < POINTS; p++)
                        sums[p][v] = add_term(true, values, splat(rows[p][i]), sums[p][v]);
                }
            }
#pragma GCC unroll 4
            for (size_t p = 0; p < POINTS; p++) {
#pragma GCC unroll 2
                for (size_t v = 0; v < ACROSS; v++) {
                    words wins = (words)(sums[p][v] < best[v]);
                    best[v] = (lanes)(((words)sums[p][v] & wins) | ((words)best[v] & ~wins));
                    found[v] = ((uint32_t)(first + p) & wins) | (found[v] & ~wins);
                }
            }
        }
        memcpy(least + side, best, sizeof best);
        memcpy(places + side, found, sizeof found);
    }
}

static void add_outer_product(const be_matrix *matrix, const float *weights, const float *vector) {
    float *row = matrix->values;
    for (size_t r = 0, rows = matrix->rows, columns = matrix->columns, stride = matrix->stride;
         r < rows; r++, row += stride) {
        lanes weight = splat(weights[r]);
        for (size_t i = 0; i < columns; i += LANES)
            store(row + i, multiply_add(weight, load(vector + i), load(row + i)));
    }
}

const be_nearest_kernels BE_FOR_THIS_ISA(be_nearest) = {
    round_row, approach, squared_distance, distances, nearest_points, add_outer_product};
