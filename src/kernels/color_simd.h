/* The bins of colours, in loops that the compiler spreads over the instruction set's vectors. Only
 * simd.c includes this. */
#ifndef BE_KERNELS_COLOR_SIMD_H
#define BE_KERNELS_COLOR_SIMD_H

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

#endif
