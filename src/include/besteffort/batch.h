/* Kernels that take a table and many operations at once, so that they can fetch rows ahead and use
 * each while it is in cache. SSI and GLVQ are made of these.
 *
 * They work on the view's slice of a table, and lock rows as its mitigation asks. Vectors have the
 * slice's columns. A result never depends on how the operations or the parts are cut into calls. */
#ifndef BESTEFFORT_BATCH_H
#define BESTEFFORT_BATCH_H

#include <besteffort/dataset.h>
#include <besteffort/view.h>

/* The dense kernels need a slice whose columns are a multiple of this. Pad with zeros. */
#define BE_DENSE_UNIT 16

/* Some rows of a table, each with a weight, and the dense vector that goes with them. */
typedef struct be_sparse_op {
    const uint32_t *rows; /* Rising. */
    const float *weights;
    size_t count;
    float *dense;
    float scale; /* For be_batch_scatter. */
    size_t done; /* The kernel's own. */
} be_sparse_op;

/* dense += weight * row, for each row of each operation. Both need a view with all the rows. */
BE_API be_status be_batch_gather(const be_view *view, size_t table, be_sparse_op *ops,
                                 size_t count);
/* row += scale * weight * dense, likewise. */
BE_API be_status be_batch_scatter(const be_view *view, size_t table, be_sparse_op *ops,
                                  size_t count);

/* Gives, for each vector, its dot product with each of the slice's rows. */
BE_API be_status be_batch_products(const be_view *view, size_t table, const float *const *vectors,
                                   size_t count, float *results);

/* The dense form of be_batch_gather. Each of `weights` has a value for each of the slice's first
 * `rows` rows, and their weighted sum is added to its row of `results`. */
BE_API be_status be_batch_combine(const be_view *view, size_t table, size_t rows,
                                  const float *const *weights, size_t count, float *results);

/* Scores samples by a linear model of many outputs, with whichever of those two suits the data. The
 * table has a row for each feature and then one of biases, and the view has all of them. */
BE_API be_status be_batch_scores(const be_view *view, size_t table, const be_dataset *dataset,
                                 const uint32_t *samples, size_t count, float *results);

/* For a table of one column, such as a linear model. The view must have the rows that are named. */
BE_API float be_sparse_dot(const be_view *view, size_t table, const uint32_t *rows,
                           const float *values, size_t count);
/* row = keep * row + scale * value, for each of the rows. */
BE_API void be_sparse_add(const be_view *view, size_t table, const uint32_t *rows,
                          const float *values, size_t count, float keep, float scale);

#endif
