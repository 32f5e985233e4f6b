/* The kernels of integer_rows.h, compiled once for each instruction set. */
#include "kernels/sparse_simd.h"

static void gather(const be_matrix *matrix, be_sparse_op *ops, size_t count) {
    walk_all((walk){.is_integer = true, .rounder = be_weight_rounder(BE_GATHER_WEIGHT_BITS)},
             matrix, ops, count);
}

static bool scatter(const be_matrix *matrix, be_sparse_op *ops, size_t count,
                    be_rounding rounding) {
    shorts extremes = {0};
    walk_all((walk){.scatters = true,
                    .is_integer = true,
                    .rounder = be_weight_rounder(be_scatter_weight_bits(rounding)),
                    .rounding = rounding,
                    .extremes = &extremes},
             matrix, ops, count);
    return !has_extreme(extremes);
}

const be_integer_kernels BE_FOR_THIS_ISA(be_integer_kernels) = {gather, scatter};
