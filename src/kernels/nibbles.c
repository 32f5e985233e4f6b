#include "kernels/nibbles.h"

static void weigh(const uint16_t *codes, size_t words, const uint16_t *factors, size_t blocks,
                  uint16_t *sums) {
    for (size_t row = 0; row < blocks * BE_NIBBLE_ROWS; row++) {
        const uint16_t *first = codes + row / BE_NIBBLE_ROWS * BE_NIBBLE_ROWS * words;
        unsigned sum = 0;
        for (size_t i = 0; i < words * BE_NIBBLES_A_WORD; i++) {
            unsigned word = first[i / BE_NIBBLES_A_WORD * BE_NIBBLE_ROWS + row % BE_NIBBLE_ROWS];
            sum += (word >> 4 * (i % BE_NIBBLES_A_WORD) & 15) * factors[i];
        }
        sums[row] = (uint16_t)sum;
    }
}

const be_nibble_kernels be_nibble_kernels_reference = {weigh};

const be_nibble_kernels *be_nibble_kernels_for(size_t isa) {
    static const be_nibble_kernels *const ALL[] = {BE_FOR_EACH_ISA(&be_nibble_kernels)};
    return ALL[isa];
}
