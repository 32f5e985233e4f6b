/* Reads text that is nothing but numbers in two passes, so that no number waits for the end of the
 * one before it. */
#ifndef BE_KERNELS_DECIMALS_H
#define BE_KERNELS_DECIMALS_H

#include "kernels/isa.h"

#include <stdbool.h>
#include <stdint.h>

enum { BE_DECIMAL_BLOCK = 64, BE_SHORT_DECIMAL = 16 };

/* Numbers are separated by blanks, new lines and commas. */
static inline bool be_is_gap(unsigned char c) {
    return (c <= ' ') | (c == ',');
}

typedef struct be_decimal_kernels {
    /* Where each word starts and where it ends, in turn, in `blocks` of BE_DECIMAL_BLOCK bytes that
     * follow a gap. Gives how many places there are. `edges` has room for 16 more than the bytes.
     */
    size_t (*find_edges)(const unsigned char *text, size_t blocks, uint32_t *edges);
    /* The values of some words, as be_decimal_value gives them. A word that is left to the
     * caller gets NAN: any but a short one of digits and at most one point. Reads BE_SHORT_DECIMAL
     * bytes before each word's end. */
    void (*convert)(const unsigned char *text, const uint32_t *edges, size_t words, float *values);
} be_decimal_kernels;

extern const be_decimal_kernels BE_FOR_EACH_ISA(be_decimal_kernels);

/* The table for a place in the order of be_kernels_available. */
const be_decimal_kernels *be_decimal_kernels_for(size_t isa);

#endif
