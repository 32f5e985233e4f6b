/* The obvious loops, which define what the SIMD kernels must compute. */
#include "kernels/kernels.h"

#include <besteffort/view.h>

static void add(float *row, float scale, const float *other, size_t length) {
    for (size_t i = 0; i < length; i++)
        be_store(&row[i], be_load(&row[i]) + scale * be_load(&other[i]));
}

static void gather(const be_matrix *matrix, be_sparse_op *ops, size_t count) {
    for (const be_sparse_op *op = ops; op < ops + count; op++)
        for (size_t i = 0; i < op->count; i++)
            add(op->dense, op->weights[i], matrix->values + op->rows[i] * matrix->stride,
                matrix->columns);
}

static void scatter(const be_matrix *matrix, be_sparse_op *ops, size_t count) {
    for (const be_sparse_op *op = ops; op < ops + count; op++)
        for (size_t i = 0; i < op->count; i++)
            add(matrix->values + op->rows[i] * matrix->stride, op->scale * op->weights[i],
                op->dense, matrix->columns);
}

static void block_margins(float *margins, float *difference, const float *query, const float *near,
                          const float *far, size_t blocks) {
    for (size_t block = 0; block < blocks; block++) {
        margins[block] = 0;
        for (size_t i = block * BE_BLOCK; i < (block + 1) * BE_BLOCK; i++) {
            difference[i] = near[i] - far[i];
            margins[block] += query[i] * difference[i];
        }
    }
}

static float dot(const float *row, const float *other, size_t length) {
    float sum = 0;
    for (size_t i = 0; i < length; i++)
        sum += be_load(&row[i]) * other[i];
    return sum;
}

static float squared_distance(const float *row, const float *other, size_t length) {
    float sum = 0;
    for (size_t i = 0; i < length; i++) {
        float difference = be_load(&row[i]) - other[i];
        sum += difference * difference;
    }
    return sum;
}

const be_kernels be_kernels_reference = {
    .name = "reference",
    .gather = gather,
    .scatter = scatter,
    .block_margins = block_margins,
    .dot = dot,
    .squared_distance = squared_distance,
    .add = add,
};
