#include "texture/preview.h"

#include "base/sort.h"
#include "image/image.h"

#include <math.h>

enum { LONGEST_SIDE = 768, MOST_CHANNELS = 25, GAP = 4 };

be_status be_preview_create(be_preview *preview, size_t width, size_t height, size_t channels) {
    size_t step = be_divide_up(be_max(width, height), LONGEST_SIDE);
    *preview = (be_preview){step, be_divide_up(width, step), be_divide_up(height, step),
                            be_min(channels, MOST_CHANNELS), NULL};
    return BE_NEW(preview->samples, preview->width * preview->height * preview->channels);
}

void be_preview_add(const be_preview *preview, size_t channel, size_t row, const float *values) {
    for (size_t x = 0;
         channel < preview->channels && row % preview->step == 0 && x < preview->width; x++)
        preview->samples[(channel * preview->height + row / preview->step) * preview->width + x] =
            values[x * preview->step];
}

/* Each map is stretched between its 2nd and 98th percentiles. NaN stays transparent. */
static void draw_map(const be_preview *preview, const float *map, uint64_t *keys,
                     const be_image *image, size_t left, size_t top) {
    size_t count = 0;
    for (size_t i = 0; i < preview->width * preview->height; i++)
        if (!isnan(map[i]))
            keys[count++] = (uint64_t)be_float_order(map[i]) << 32 | i;
    if (count == 0)
        return;
    be_sort_keys(keys, keys + count, count);
    float low = map[(uint32_t)keys[count / 50]],
          range = map[(uint32_t)keys[count - 1 - count / 50]] - low;
    for (size_t i = 0; i < count; i++) {
        size_t at = (uint32_t)keys[i];
        unsigned char *pixel =
            be_image_row(image, top + at / preview->width) + 2 * (left + at % preview->width);
        pixel[0] =
            range > 0 ? (unsigned char)(255 * fminf(fmaxf((map[at] - low) / range, 0), 1)) : 128;
        pixel[1] = 255;
    }
}

be_status be_preview_write(const be_preview *preview, const char *path) {
    size_t across = (size_t)ceil(sqrt((double)preview->channels)),
           size = preview->width * preview->height;
    be_image image = {sizeof image,
                      across * (preview->width + GAP) - GAP,
                      be_divide_up(preview->channels, across) * (preview->height + GAP) - GAP,
                      2,
                      BE_DEPTH_8,
                      NULL};
    image.pixels = be_allocate(image.width * image.height, 2);
    uint64_t *keys = be_allocate(2 * size, sizeof *keys);
    for (size_t c = 0; keys && image.pixels && c < preview->channels; c++)
        draw_map(preview, preview->samples + c * size, keys, &image,
                 c % across * (preview->width + GAP), c / across * (preview->height + GAP));
    be_status status = keys && image.pixels ? be_image_write_png(&image, path) : BE_ERROR_MEMORY;
    free(keys);
    free(image.pixels);
    return status;
}
