/* Square images of one bit a cell, with at most BE_BIT_IMAGE_SIDE rows of a word each. */
#ifndef BE_KERNELS_BIT_IMAGES_H
#define BE_KERNELS_BIT_IMAGES_H

#include "kernels/isa.h"

#include <stdint.h>

enum { BE_BIT_IMAGE_SIDE = 32 };

typedef struct be_bit_image_kernels {
    /* Bit y of rows[x] = values[x * stride + y] >= cutoff, for every y of a word. */
    void (*threshold)(const float *values, size_t stride, size_t count, float cutoff,
                      uint32_t *rows);
    /* Sums the weights of the cells that are set, for each row and for each column. The weights
     * are symmetric. Every array is as wide as a word, and rows past `side` are zero. */
    void (*weigh)(const uint32_t *rows, const uint32_t *weights, size_t side, uint32_t *row_sums,
                  uint32_t *column_sums);
} be_bit_image_kernels;

extern const be_bit_image_kernels BE_FOR_EACH_ISA(be_bit_image_kernels);

/* The table for a place in the order of be_kernels_available. */
const be_bit_image_kernels *be_bit_image_kernels_for(size_t isa);

#endif
