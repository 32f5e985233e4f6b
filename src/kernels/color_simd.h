/* The bins of colours, in loops that the compiler spreads over the instruction set's vectors. Only
 * simd.c includes this. */
#ifndef BE_KERNELS_COLOR_SIMD_H
#define BE_KERNELS_COLOR_SIMD_H

#include "base/memory.h"
#include "kernels/lanes.h"

/* Two channels fit 16 bits at any number of bins, which doubles the lanes for most of the work. */
INLINE void bin_channels(const uint8_t *restrict pixels, size_t channels, size_t count,
                         uint16_t bins, uint32_t *restrict found) {
    for (size_t i = 0; i < count; i++) {
        const uint8_t *pixel = pixels + i * channels;
        uint16_t red = (uint16_t)(pixel[0] * bins) >> 8,
                 green = (uint16_t)(pixel[channels >= 3] * bins) >> 8;
        uint16_t blue = (uint16_t)(pixel[channels >= 3 ? 2 : 0] * bins) >> 8;
        found[i] = (uint32_t)(uint16_t)(red * bins + green) * bins + blue;
    }
}

static void bin_colors(const uint8_t *pixels, size_t channels, size_t count, size_t bins,
                       uint32_t *found) {
    if (channels == 3)
        bin_channels(pixels, 3, count, (uint16_t)bins, found);
    else if (channels == 4)
        bin_channels(pixels, 4, count, (uint16_t)bins, found);
    else if (channels == 2)
        bin_channels(pixels, 2, count, (uint16_t)bins, found);
    else
        bin_channels(pixels, 1, count, (uint16_t)bins, found);
}

/* With 64 colours, no counter need be touched for each pixel. A mask for each level of each channel
 * has a bit for each pixel, and a colour's count is that of the bits which three masks share. A
 * byte holds four pixels' bits, so that one table look-up counts them. */
#if defined(__AVX2__) || defined(__aarch64__)
#if defined(__AVX2__)
typedef uint8_t octets __attribute__((vector_size(32), may_alias));

INLINE octets count_low_bits(octets values) {
    const __m128i counts = _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
    return (octets)_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(counts), (__m256i)values);
}

INLINE uint32_t sum_octets(octets values) {
    __m256i sums = _mm256_sad_epu8((__m256i)values, _mm256_setzero_si256());
    return (uint32_t)((sums[0] + sums[2]) + (sums[1] + sums[3]));
}
#else
typedef uint8_t octets __attribute__((vector_size(16), may_alias));

INLINE octets count_low_bits(octets values) {
    return vcntq_u8(values);
}

INLINE uint32_t sum_octets(octets values) {
    return vaddlvq_u8(values);
}
#endif

/* A lane's count, of at most four for each vector, must fit a byte. */
enum {
    MASK_VECTORS = 32,
    MASK_BYTES = MASK_VECTORS * sizeof(octets),
    MASK_PIXELS = 4 * MASK_BYTES
};

typedef octets level_masks[3][BE_COARSE_BINS][MASK_VECTORS];

INLINE void find_masks(const uint8_t *restrict pixels, level_masks masks) {
    enum { QUARTER = 3 * MASK_BYTES };
    uint8_t levels[QUARTER]; /* The upper bits of four samples' levels, and then the lower. */
    for (size_t i = 0; i < QUARTER; i++) {
        uint8_t bits = 0;
#pragma GCC unroll 4
        for (size_t k = 0; k < 4; k++) {
            uint8_t sample = pixels[k * QUARTER + i];
            bits |= (uint8_t)((sample & 0x80 ? 0x10 << k : 0) | (sample & 0x40 ? 1 << k : 0));
        }
        levels[i] = bits;
    }
    for (size_t i = 0; i < MASK_BYTES; i++)
#pragma GCC unroll 3
        for (size_t channel = 0; channel < 3; channel++)
            ((uint8_t *)masks[channel][0])[i] = levels[3 * i + channel];
    for (size_t channel = 0; channel < 3; channel++) {
        for (size_t i = 0; i < MASK_VECTORS; i++) {
            octets upper = masks[channel][0][i] >> 4, lower = masks[channel][0][i] & 15;
            masks[channel][0][i] = (upper | lower) ^ 15;
            masks[channel][1][i] = ~upper & lower;
            masks[channel][2][i] = upper & ~lower;
            masks[channel][3][i] = upper & lower;
        }
    }
}

static size_t count_coarse_colors(const uint8_t *pixels, size_t count, uint32_t *counts) {
    enum { PAIRS = BE_COARSE_BINS * BE_COARSE_BINS, BYTES_A_PAIR = 3 * MASK_PIXELS / PAIRS };
    size_t done = 0;
    for (; done + MASK_PIXELS <= count; done += MASK_PIXELS) {
        level_masks masks;
        find_masks(pixels + 3 * done, masks);
        const uint8_t *next = pixels + 3 * be_min(done + MASK_PIXELS, count - MASK_PIXELS);
        for (size_t pair = 0; pair < PAIRS; pair++) {
            const octets *red = masks[0][pair / BE_COARSE_BINS],
                         *green = masks[1][pair % BE_COARSE_BINS];
            octets sums[BE_COARSE_BINS] = {{0}};
            for (size_t i = 0; i < MASK_VECTORS; i++) {
                __builtin_prefetch(next + pair * BYTES_A_PAIR + i * (BYTES_A_PAIR / MASK_VECTORS),
                                   0, 2);
#pragma GCC unroll 4
                for (size_t blue = 0; blue < BE_COARSE_BINS; blue++)
                    sums[blue] += count_low_bits(red[i] & green[i] & masks[2][blue][i]);
            }
#pragma GCC unroll 4
            for (size_t blue = 0; blue < BE_COARSE_BINS; blue++)
                counts[pair * BE_COARSE_BINS + blue] += sum_octets(sums[blue]);
        }
    }
    return done;
}
#define COUNT_COARSE_COLORS count_coarse_colors
#else
#define COUNT_COARSE_COLORS NULL /* Without a look-up of bytes, counters are faster. */
#endif

#endif
