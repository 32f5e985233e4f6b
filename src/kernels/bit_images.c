#include "kernels/bit_images.h"

static void threshold(const float *values, size_t stride, size_t count, float cutoff,
                      uint32_t *rows) {
    for (size_t x = 0; x < count; x++) {
        rows[x] = 0;
        for (size_t y = 0; y < BE_BIT_IMAGE_SIDE; y++)
            rows[x] |= (uint32_t)(values[x * stride + y] >= cutoff) << y;
    }
}

static void weigh(const uint32_t *rows, const uint32_t *weights, size_t side, uint32_t *row_sums,
                  uint32_t *column_sums) {
    for (size_t i = 0; i < BE_BIT_IMAGE_SIDE; i++)
        row_sums[i] = column_sums[i] = 0;
    for (size_t x = 0; x < side; x++) {
        for (size_t y = 0; y < side; y++) {
            uint32_t weight = (rows[x] >> y & 1) * weights[x * BE_BIT_IMAGE_SIDE + y];
            row_sums[x] += weight;
            column_sums[y] += weight;
        }
    }
}

const be_bit_image_kernels be_bit_image_kernels_reference = {threshold, weigh};

const be_bit_image_kernels *be_bit_image_kernels_for(size_t isa) {
    static const be_bit_image_kernels *const ALL[] = {BE_FOR_EACH_ISA(&be_bit_image_kernels)};
    return ALL[isa];
}
