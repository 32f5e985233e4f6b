/* Gather and scatter wholly in 16-bit integers, with the same results on every instruction set.
 *
 * A matrix or a dense vector holds two integers in the place of each float, and has a multiple of
 * BE_INTEGER_UNIT such columns. Weights are floats of at most 1 in size. A sum has one fraction bit
 * fewer than the rows, and so has the dense vector of a scatter. All additions saturate. */
#ifndef BE_KERNELS_INTEGER_ROWS_H
#define BE_KERNELS_INTEGER_ROWS_H

#include "kernels/isa.h"
#include "kernels/kernels.h"

enum { BE_INTEGER_UNIT = 16, BE_GATHER_WEIGHT_BITS = 14, BE_MOST_GUARD_BITS = 14 };

/* Stochastic rounding. A step is worked out to `guard_bits` below the row's last, and a dither is
 * added before those are cut off, so that a step of less than one unit still counts on average. */
typedef struct be_rounding {
    int guard_bits;
    uint32_t seed;
} be_rounding;

static inline int be_scatter_weight_bits(be_rounding rounding) {
    return 16 + rounding.guard_bits;
}

static inline int16_t be_row_dither(be_rounding rounding, uint32_t row) {
    return (int16_t)((rounding.seed + row * 0x9e3779b9U) >> 16 >> (16 - rounding.guard_bits));
}

/* A weight plus this has the weight in its low 16 bits, rounded to so many fraction bits. */
static inline float be_weight_rounder(int fraction_bits) {
    return 0x1.8p23F / (float)(1 << fraction_bits);
}

typedef struct be_integer_kernels {
    /* dense += weight * matrix[row], for each row of each operation in order */
    be_sparse_fn *gather;
    /* matrix[row] += (scale * weight) * dense, likewise. Each scale must fit 16 bits with
     * be_scatter_weight_bits. Returns false if a value reached either end of the range. */
    bool (*scatter)(const be_matrix *matrix, be_sparse_op *ops, size_t count, be_rounding rounding);
} be_integer_kernels;

extern const be_integer_kernels BE_FOR_EACH_ISA(be_integer_kernels);

/* Those of an instruction set that be_kernels_available has. */
const be_integer_kernels *be_integer_kernels_of(size_t isa);

#endif
