/* Dot products with rows of four-bit codes. */
#ifndef BE_KERNELS_NIBBLES_H
#define BE_KERNELS_NIBBLES_H

#include "kernels/isa.h"

#include <stdint.h>

/* Rows lie in blocks. A block has a word from each of its rows, then the next word from each, and
 * so on, so that a lane keeps to one row. A word's first code is in its lowest bits. */
enum { BE_NIBBLE_ROWS = 32, BE_NIBBLES_A_WORD = 4 };

typedef struct be_nibble_kernels {
    /* sums[row] = the sum of codes[row][i] * factors[i], modulo 2^16, for rows of `words` words. */
    void (*weigh)(const uint16_t *codes, size_t words, const uint16_t *factors, size_t blocks,
                  uint16_t *sums);
} be_nibble_kernels;

extern const be_nibble_kernels BE_FOR_EACH_ISA(be_nibble_kernels);

/* The table for a place in the order of be_kernels_available. */
const be_nibble_kernels *be_nibble_kernels_for(size_t isa);

#endif
