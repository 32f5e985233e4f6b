#include "kernels/bit_images.h"
#include "kernels/lanes.h"

enum { VECTORS = BE_BIT_IMAGE_SIDE / LANES };

typedef uint32_t words __attribute__((vector_size(sizeof(lanes)), aligned(4), may_alias));

INLINE uint32_t at_least(lanes values, lanes cutoff) {
#if LANES == 16
    return _mm512_cmp_ps_mask(values, cutoff, _CMP_GE_OQ);
#elif LANES == 8
    return (uint32_t)_mm256_movemask_ps((lanes)(values >= cutoff));
#elif defined(__aarch64__)
    return vaddvq_u32((uint32x4_t)(values >= cutoff) & (uint32x4_t){1, 2, 4, 8});
#else
    return (uint32_t)_mm_movemask_ps((lanes)(values >= cutoff));
#endif
}

static void threshold(const float *values, size_t stride, size_t count, float cutoff,
                      uint32_t *rows) {
    for (size_t x = 0; x < count; x++, values += stride) {
        uint32_t bits = 0;
        for (size_t y = 0; y < BE_BIT_IMAGE_SIDE; y += LANES)
            bits |= at_least(*(const unaligned_lanes *)(values + y), splat(cutoff)) << y;
        rows[x] = bits;
    }
}

/* Since the weights are symmetric, a row of them serves as a column, and no sum crosses lanes. */
static void weigh(const uint32_t *rows, const uint32_t *weights, size_t side, uint32_t *row_sums,
                  uint32_t *column_sums) {
    for (size_t v = 0; v < VECTORS; v++) {
        words own = ((const words *)rows)[v], by_row = {0}, by_column = {0}, bits = {0};
        for (size_t lane = 0; lane < LANES; lane++)
            bits[lane] = 1U << lane;
        bits <<= v * LANES;
        for (size_t i = 0; i < side; i++, own >>= 1) {
            words weight = ((const words *)weights)[i * VECTORS + v];
            by_row += weight & -(own & 1);
            by_column += weight & (words)((bits & rows[i]) != 0);
        }
        ((words *)row_sums)[v] = by_row;
        ((words *)column_sums)[v] = by_column;
    }
}

const be_bit_image_kernels BE_FOR_THIS_ISA(be_bit_image_kernels) = {threshold, weigh};
