/* The obvious loops, which define what the SIMD kernels must compute. */
#include "kernels/kernels.h"

#include <besteffort/view.h>

static void add(float *row, float scale, const float *other, size_t length) {
    for (size_t i = 0; i < length; i++)
        be_store(&row[i], be_load(&row[i]) + scale * other[i]);
}

static void gather(float *sum, const float *table, size_t stride, size_t columns,
                   const be_weighted_rows *rows) {
    for (size_t i = 0; i < rows->count; i++)
        for (size_t column = 0; column < columns; column++)
            sum[column] += rows->weights[i] * be_load(&table[rows->rows[i] * stride + column]);
}

static void scatter(float *table, size_t stride, size_t columns, const be_weighted_rows *rows,
                    float scale, const float *step) {
    for (size_t i = 0; i < rows->count; i++)
        add(table + rows->rows[i] * stride, scale * rows->weights[i], step, columns);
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
