#include "kernels/nibbles.h"

#if defined(__AVX512F__)
enum { LANES = 32 };
#elif defined(__AVX2__)
enum { LANES = 16 };
#else
enum { LANES = 8 };
#endif

/* Each word's factors are spread over the lanes once for VECTORS vectors of rows. */
enum { VECTORS = 4, VECTORS_A_BLOCK = BE_NIBBLE_ROWS / LANES, BLOCKS = VECTORS / VECTORS_A_BLOCK };

typedef uint16_t lanes
    __attribute__((vector_size(LANES * sizeof(uint16_t)), aligned(2), may_alias));

/* A code is its shifted word less 16 times the next shifted word, so no code needs a mask if each
 * factor gives up 16 times the one before it. */
static inline __attribute__((always_inline)) void weigh_vectors(const uint16_t *codes, size_t words,
                                                                const uint16_t *factors,
                                                                size_t count, uint16_t *sums) {
    lanes totals[VECTORS] = {0};
    for (size_t word = 0; word < words; word++, factors += BE_NIBBLES_A_WORD) {
        lanes f0 = (lanes){0} + factors[0], f1 = (lanes){0} + factors[1];
        lanes f2 = (lanes){0} + factors[2], f3 = (lanes){0} + factors[3];
        f3 -= f2 << 4;
        f2 -= f1 << 4;
        f1 -= f0 << 4;
        for (size_t v = 0; v < count; v++) {
            const uint16_t *at = codes + (v / VECTORS_A_BLOCK * words + word) * BE_NIBBLE_ROWS +
                                 v % VECTORS_A_BLOCK * LANES;
            lanes some = *(const lanes *)at;
            if (v % VECTORS_A_BLOCK == 0)
                __builtin_prefetch(at + BLOCKS * words * BE_NIBBLE_ROWS);
            totals[v] += some * f0 + (some >> 4) * f1 + (some >> 8) * f2 + (some >> 12) * f3;
        }
    }
    for (size_t v = 0; v < count; v++)
        ((lanes *)sums)[v] = totals[v];
}

static void weigh(const uint16_t *codes, size_t words, const uint16_t *factors, size_t blocks,
                  uint16_t *sums) {
    size_t block = 0;
    for (; block + BLOCKS <= blocks; block += BLOCKS)
        weigh_vectors(codes + block * words * BE_NIBBLE_ROWS, words, factors, VECTORS,
                      sums + block * BE_NIBBLE_ROWS);
    for (; block < blocks; block++)
        weigh_vectors(codes + block * words * BE_NIBBLE_ROWS, words, factors, VECTORS_A_BLOCK,
                      sums + block * BE_NIBBLE_ROWS);
}

const be_nibble_kernels BE_FOR_THIS_ISA(be_nibble_kernels) = {weigh};
