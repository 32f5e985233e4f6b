/* The integer kernels on a view's tables. Where rows must be locked, they go one row at a time. */
#include "base/memory.h"
#include "kernels/integer_rows.h"
#include "runtime/batch.h"

#include <math.h>

/* With no guard bit, this is the most that fits 16 bits with be_scatter_weight_bits. */
static const float LARGEST_SCALE = 0.499F;

static be_matrix matrix_of(be_row_range range) {
    const be_slice *slice = &range.view->tables[range.table];
    return (be_matrix){(void *)be_fixed_row(range.view, range.table, range.first_row), range.rows,
                       be_round_up(slice->columns / 2, BE_INTEGER_UNIT), slice->stride / 2};
}

/* Gathers if `rounding` is NULL. */
static void walk(be_row_range range, be_sparse_op *ops, size_t count, const be_rounding *rounding) {
    const be_integer_kernels *kernels = be_integer_kernels_of(be_active_isa());
    be_matrix matrix = matrix_of(range);
    if (!rounding)
        kernels->gather(&matrix, ops, count);
    else if (!kernels->scatter(&matrix, ops, count, *rounding))
        be_report_saturation(range.view);
}

static void walk_locking(be_row_range range, be_sparse_op *ops, size_t count,
                         const be_rounding *rounding) {
    for (const be_sparse_op *op = ops; op < ops + count; op++) {
        for (size_t i = 0; i < op->count; i++) {
            be_sparse_op one = {op->rows + i, op->weights + i, 1, op->dense, op->scale, 0};
            be_row_lock(range.view, range.table, range.first_row + op->rows[i]);
            walk(range, &one, 1, rounding);
            be_row_unlock(range.view, range.table, range.first_row + op->rows[i]);
        }
    }
}

void be_gather_integers(be_row_range range, be_sparse_op *ops, size_t count) {
    (range.view->locks_reads ? walk_locking : walk)(range, ops, count, NULL);
}

void be_scatter_integers(be_row_range range, be_sparse_op *ops, size_t count, uint32_t seed) {
    float rate = (float)range.view->rate;
    be_rounding rounding = {0, seed};
    while (rounding.guard_bits < BE_MOST_GUARD_BITS &&
           rate * (float)(2 << rounding.guard_bits) <= LARGEST_SCALE)
        rounding.guard_bits++;
    for (size_t i = 0; rate > LARGEST_SCALE && i < count; i++) {
        ops[i].scale = copysignf(LARGEST_SCALE, ops[i].scale);
        be_report_saturation(range.view);
    }
    (range.view->locks_writes ? walk_locking : walk)(range, ops, count, &rounding);
}
