/* The hot loops, one table for each instruction set.
 *
 * Within a table, what happens to a column never depends on how many columns a call covers, or on
 * how a list of rows is cut into calls. The modes' bit-for-bit promises rest on that.
 * Arguments named `row` or `matrix` may be raced on; see lanes.h.
 */
#ifndef BE_KERNELS_KERNELS_H
#define BE_KERNELS_KERNELS_H

#include <besteffort/batch.h>
#include <besteffort/loop.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BE_BLOCK = 8 }; /* The columns that block_margins sums. */

typedef struct be_matrix {
    float *values;
    size_t rows, columns, stride;
} be_matrix;

/* Given many operations at once, a kernel can fetch rows ahead and use each while it is in cache.
 */
typedef void be_sparse_fn(const be_matrix *matrix, be_sparse_op *ops, size_t count);

enum {
    BE_TILE_ROWS = 4,
    BE_VECTORS_IN_CACHE = 18 /* So many, of a few hundred floats, stay in the first level. */
};

enum { BE_SHORTEST_NETWORK = 64, BE_COARSE_BINS = 4 };
enum { BE_DIRECTIONS = 8, BE_HALF_CELL = 3 };

/* The floats from one vector's results to the next's, for a matrix of this many rows. */
static inline size_t be_tile_stride(size_t rows) {
    return (rows + BE_TILE_ROWS - 1) / BE_TILE_ROWS * BE_TILE_ROWS;
}

typedef struct be_kernels {
    const char *name;
    /* What a device must copy to round a sum as these do. */
    size_t lanes;
    bool fuses;
    /* dense += weight * matrix[row], for each row of each operation in order */
    be_sparse_fn *gather;
    /* matrix[row] += (scale * weight) * dense, likewise */
    be_sparse_fn *scatter;
    /* margins[b] = query . (near - far) over block b; also keeps near - far in `difference`, which
     * may be `near` */
    void (*block_margins)(float *margins, float *difference, const float *query, const float *near,
                          const float *far, size_t blocks);
    float (*dot)(const float *row, const float *other, size_t length);
    float (*squared_distance)(const float *row, const float *other, size_t length);
    /* row += scale * other */
    void (*add)(float *row, float scale, const float *other, size_t length);
    /* These four are as in vector.h. */
    void (*cross_add)(float *row, float *other, float keep, float step, size_t length);
    void (*sigmoids)(const float *row, float *const *others, size_t count, size_t length,
                     float *results);
    void (*cross_add_many)(float *row, float *const *others, const float *steps, size_t count,
                           size_t length);
    size_t (*argmin)(const float *values, size_t count);
    /* As be_span_step, for two tables whose rows are padded with zeros to BE_DENSE_UNIT */
    float (*step_cell)(const be_view *view, const be_cell *cell, float keep, float step);
    /* dense += (scale * weight) * matrix[places[row]], for each row of `op`, where the matrix has
     * BE_DENSE_UNIT columns. Never fused, so it rounds as a scalar loop does. */
    void (*gather_unfused)(const float *matrix, const uint32_t *places, const be_sparse_op *op);

    /* Dense rows and vectors have a multiple of BE_DENSE_UNIT columns. */
    /* results[v] += weights[v][r] * matrix[r], for each row in order */
    void (*combine)(const be_matrix *matrix, const float *const *weights, size_t count,
                    float *results);
    /* results[v][r] = |matrix[r] - vectors[v]|^2; see be_tile_stride */
    void (*distances)(const be_matrix *matrix, const float *const *vectors, size_t count,
                      float *results);
    /* results[v][r] = matrix[r] . vectors[v], and unless it is NULL squares[r] = |matrix[r]|^2.
     * Faster than distances, but expanding them loses digits where a pair lies close. */
    void (*products)(const be_matrix *matrix, const float *const *vectors, size_t count,
                     float *results, float *squares);
    /* values = max(0, squares + square - 2 values) */
    void (*expand_products)(float *values, const float *squares, float square, size_t count);
    /* The place of the first least of some values, none of them negative */
    size_t (*find_least)(const float *values, size_t count);
    /* row += step * (target - row), for a dense row */
    void (*approach)(float *row, float step, const float *target, size_t length);

    /* Histograms of the gradients in `count` squares of BE_HALF_CELL pixels, side by side. `pixels`
     * starts one above and one to the left of the first. */
    void (*sum_gradients)(const float *pixels, size_t stride, size_t count, float *sums);
    /* blend = rows[0] + 3 rows[1] + 3 rows[2] + rows[3], or its square root */
    void (*blend_four)(float *blend, const float *const rows[4], size_t length, bool takes_root);

    /* Sorts a power of two of values, at least BE_SHORTEST_NETWORK. Spoils `values`, which start on
     * a cache line. */
    void (*sort_network)(float *values, size_t count, float *sorted);
    /* The colour bin of each pixel of 8 bits; see be_color_histograms */
    void (*bin_colors)(const uint8_t *pixels, size_t channels, size_t count, size_t bins,
                       uint32_t *found);
    /* Adds the first of some RGB pixels to a histogram of BE_COARSE_BINS a channel, and returns how
     * many it took. May be NULL. */
    size_t (*count_coarse_colors)(const uint8_t *pixels, size_t count, uint32_t *counts);
} be_kernels;

__attribute__((visibility("hidden"))) extern const be_kernels *_Atomic be_chosen_kernels;
__attribute__((cold)) const be_kernels *be_choose_kernels(void);

/* The table in use; see be_instruction_set. Inline, since a loop asks for it once a row. */
static inline const be_kernels *be_kernels_active(void) {
    const be_kernels *kernels = be_chosen_kernels;
    return kernels ? kernels : be_choose_kernels();
}

/* The tables that this CPU can run, from the reference (0) up; NULL past the last. */
const be_kernels *be_kernels_available(size_t index);

extern const be_kernels be_kernels_reference, be_kernels_sse2, be_kernels_avx2, be_kernels_avx512,
    be_kernels_neon;

#endif
