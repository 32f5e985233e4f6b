/* The obvious loops, which define what the SIMD kernels must compute. */
#include "kernels/kernels.h"

#include <besteffort/view.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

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
        /* Every instruction set adds in this order, so all measure the same accuracy. */
        float sums[4] = {0};
        for (size_t i = block * BE_BLOCK; i < (block + 1) * BE_BLOCK; i++) {
            difference[i] = near[i] - far[i];
            sums[i % 4] += query[i] * difference[i];
        }
        margins[block] = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    }
}

static float dot(const float *row, const float *other, size_t length) {
    float sum = 0;
    for (size_t i = 0; i < length; i++)
        sum += be_load(&row[i]) * be_load(&other[i]);
    return sum;
}

static float squared_distance(const float *row, const float *other, size_t length) {
    float sum = 0;
    for (size_t i = 0; i < length; i++) {
        float difference = be_load(&row[i]) - be_load(&other[i]);
        sum += difference * difference;
    }
    return sum;
}

static void cross_add(float *row, float *other, float keep, float step, size_t length) {
    for (size_t i = 0; i < length; i++) {
        float a = be_load(&row[i]), b = be_load(&other[i]);
        be_store(&row[i], keep * a + step * b);
        be_store(&other[i], keep * b + step * a);
    }
}

static float step_cell(const be_view *view, const be_cell *cell, float keep, float step) {
    size_t length = view->tables[0].stride;
    cross_add(be_row(view, 0, cell[0].rows[0]), be_row(view, 1, cell[0].rows[1]), keep, step,
              length);
    return dot(be_row(view, 0, cell[1].rows[0]), be_row(view, 1, cell[1].rows[1]), length);
}

static void sigmoids(const float *row, float *const *others, size_t count, size_t length,
                     float *results) {
    for (size_t r = 0; r < count; r++)
        results[r] = 1 / (1 + expf(-dot(row, others[r], length)));
}

static void cross_add_many(float *row, float *const *others, const float *steps, size_t count,
                           size_t length) {
    for (size_t i = 0; i < length; i++) {
        float old = be_load(&row[i]);
        for (size_t r = 0; r < count; r++) {
            add(&row[i], steps[r], &others[r][i], 1);
            add(&others[r][i], steps[r], &old, 1);
        }
    }
}

static void gather_unfused(const float *matrix, const uint32_t *places, const be_sparse_op *op) {
    for (size_t i = 0; i < op->count; i++)
        add(op->dense, op->scale * op->weights[i],
            matrix + (size_t)places[op->rows[i]] * BE_DENSE_UNIT, BE_DENSE_UNIT);
}

static void combine(const be_matrix *matrix, const float *const *weights, size_t count,
                    float *results) {
    for (size_t v = 0; v < count; v++)
        for (size_t r = 0; r < matrix->rows; r++)
            add(results + v * matrix->columns, weights[v][r], matrix->values + r * matrix->stride,
                matrix->columns);
}

static void distances(const be_matrix *matrix, const float *const *vectors, size_t count,
                      float *results) {
    for (size_t v = 0; v < count; v++)
        for (size_t r = 0; r < matrix->rows; r++)
            results[v * be_tile_stride(matrix->rows) + r] =
                squared_distance(matrix->values + r * matrix->stride, vectors[v], matrix->columns);
}

static void products(const be_matrix *matrix, const float *const *vectors, size_t count,
                     float *results, float *squares) {
    for (size_t r = 0; r < matrix->rows; r++) {
        const float *row = matrix->values + r * matrix->stride;
        for (size_t v = 0; v < count; v++)
            results[v * be_tile_stride(matrix->rows) + r] = dot(row, vectors[v], matrix->columns);
        if (squares)
            squares[r] = dot(row, row, matrix->columns);
    }
}

static void expand_products(float *values, const float *squares, float square, size_t count) {
    for (size_t i = 0; i < count; i++) {
        float distance = (squares[i] + square) - 2 * values[i];
        values[i] = distance < 0 ? 0 : distance;
    }
}

static size_t find_least(const float *values, size_t count) {
    size_t least = 0;
    for (size_t i = 1; i < count; i++)
        if (values[i] < values[least])
            least = i;
    return least;
}

static void approach(float *row, float step, const float *target, size_t length) {
    for (size_t i = 0; i < length; i++) {
        float value = be_load(&row[i]);
        be_store(&row[i], value + step * (target[i] - value));
    }
}

/* A gradient is the sum of one vector along an axis and one along the diagonal next to it. */
static void add_gradient(float across, float down, float *histogram) {
    size_t axis = fabsf(across) >= fabsf(down) ? (across >= 0 ? 0 : 4) : (down >= 0 ? 2 : 6);
    size_t diagonal = down >= 0 ? (across >= 0 ? 1 : 3) : (across >= 0 ? 7 : 5);
    histogram[axis] += fabsf(fabsf(across) - fabsf(down));
    histogram[diagonal] += (float)M_SQRT2 * fminf(fabsf(across), fabsf(down));
}

static void sum_gradients(const float *pixels, size_t stride, size_t count, float *sums) {
    memset(sums, 0, count * BE_DIRECTIONS * sizeof *sums);
    for (size_t y = 1; y <= BE_HALF_CELL; y++) {
        for (size_t x = 1; x <= count * BE_HALF_CELL; x++) {
            const float *pixel = pixels + y * stride + x;
            add_gradient(pixel[1] - pixel[-1], pixel[stride] - *(pixel - stride),
                         sums + (x - 1) / BE_HALF_CELL * BE_DIRECTIONS);
        }
    }
}

static void blend_four(float *blend, const float *const rows[4], size_t length, bool takes_root) {
    for (size_t i = 0; i < length; i++) {
        float sum = (rows[0][i] + rows[3][i]) + 3 * (rows[1][i] + rows[2][i]);
        blend[i] = takes_root ? sqrtf(sum) : sum;
    }
}

static int compare(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static void sort_network(float *values, size_t count, float *sorted) {
    qsort(memcpy(sorted, values, count * sizeof *values), count, sizeof *values, compare);
}

static void bin_colors(const uint8_t *pixels, size_t channels, size_t count, size_t bins,
                       uint32_t *found) {
    for (size_t i = 0; i < count; i++) {
        size_t bin = 0;
        for (size_t c = 0; c < 3; c++)
            bin = bin * bins + pixels[i * channels + (channels >= 3 ? c : 0)] * bins / 256;
        found[i] = (uint32_t)bin;
    }
}

const be_kernels be_kernels_reference = {
    .name = "reference",
    .lanes = 1,
    .gather = gather,
    .scatter = scatter,
    .block_margins = block_margins,
    .dot = dot,
    .squared_distance = squared_distance,
    .add = add,
    .cross_add = cross_add,
    .sigmoids = sigmoids,
    .cross_add_many = cross_add_many,
    .argmin = find_least,
    .step_cell = step_cell,
    .gather_unfused = gather_unfused,
    .combine = combine,
    .distances = distances,
    .products = products,
    .expand_products = expand_products,
    .find_least = find_least,
    .approach = approach,
    .sum_gradients = sum_gradients,
    .blend_four = blend_four,
    .sort_network = sort_network,
    .bin_colors = bin_colors,
};
