#ifndef BE_RUNTIME_BATCH_H
#define BE_RUNTIME_BATCH_H

#include "kernels/kernels.h"

/* Where a gather or a scatter works: `rows` rows of a table, of which `first_row` counts as 0. */
typedef struct be_row_range {
    const be_view *view;
    size_t table, first_row, rows;
} be_row_range;

/* be_batch_gather and be_batch_scatter, with no checks. */
void be_gather_rows(be_row_range range, be_sparse_op *ops, size_t count);
void be_scatter_rows(be_row_range range, be_sparse_op *ops, size_t count);

/* The same for a table in fixed point, with dense vectors as integer_rows.h has them, in whole
 * cache lines. A scatter needs a view that is not narrowed, and scales no larger than the view's
 * rate. It reports any saturation, and `seed` picks its dither. */
void be_gather_integers(be_row_range range, be_sparse_op *ops, size_t count);
void be_scatter_integers(be_row_range range, be_sparse_op *ops, size_t count, uint32_t seed);

#endif
