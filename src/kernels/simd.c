/* The SIMD kernels, compiled once for each instruction set. */
#include "kernels/color_simd.h"
#include "kernels/dense_simd.h"
#include "kernels/gradient_simd.h"
#include "kernels/lanes.h"
#include "kernels/row_simd.h"
#include "kernels/sort_simd.h"
#include "kernels/sparse_simd.h"

static void gather(const be_matrix *matrix, be_sparse_op *ops, size_t count) {
    walk_all((walk){.scatters = false}, matrix, ops, count);
}

static void scatter(const be_matrix *matrix, be_sparse_op *ops, size_t count) {
    walk_all((walk){.scatters = true}, matrix, ops, count);
}

static void block_margins(float *margins, float *difference, const float *query, const float *near,
                          const float *far, size_t blocks) {
    for (size_t block = 0; block < blocks; block++) {
        size_t low = block * BE_BLOCK, high = low + 4;
        quad low_half = *(const quad *)(near + low) - *(const quad *)(far + low);
        quad high_half = *(const quad *)(near + high) - *(const quad *)(far + high);
        *(quad *)(difference + low) = low_half;
        *(quad *)(difference + high) = high_half;
        quad sum =
            *(const quad *)(query + low) * low_half + *(const quad *)(query + high) * high_half;
        margins[block] = (sum[0] + sum[2]) + (sum[1] + sum[3]);
    }
}

const be_kernels KERNELS_TABLE = {
    .name = KERNELS_NAME,
    .lanes = LANES,
    .fuses = FUSES,
    .gather = gather,
    .scatter = scatter,
    .block_margins = block_margins,
    .dot = dot,
    .squared_distance = squared_distance,
    .add = add,
    .cross_add = cross_add,
    .sigmoids = sigmoids,
    .cross_add_many = cross_add_many,
    .argmin = argmin,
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
    .count_coarse_colors = COUNT_COARSE_COLORS,
};
