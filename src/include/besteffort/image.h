/* Images in memory, and reading them. */
#ifndef BESTEFFORT_IMAGE_H
#define BESTEFFORT_IMAGE_H

#include <besteffort/status.h>

#include <stdbool.h>
#include <stddef.h>

typedef enum be_depth { BE_DEPTH_8, BE_DEPTH_16, BE_DEPTH_FLOAT } be_depth;

/* To describe pixels of your own, set `size` to sizeof(be_image). */
typedef struct be_image {
    size_t size;
    size_t width, height;
    size_t channels; /* 1: grey. 2: grey and alpha. 3: red, green and blue. 4: those and alpha. */
    be_depth depth;
    void *pixels; /* Rows from the top, with no gaps, and a pixel's channels together. */
} be_image;

/* Reads PNG, JPEG, GIF, TIFF or PNM, told by content: the first picture, if there are several. It
 * is turned upright as its orientation tag says. Palettes are applied, and depths under 8 bits are
 * stretched to 8; gamma and colour profiles are not applied. Where a TIFF's mask or no-data value
 * marks a pixel, its alpha is 0, or in an image of floats its samples are NaN. */
BE_API be_status be_image_read(const char *path, be_image **image);

/* Writes an image of 8 or 16 bits. */
BE_API be_status be_image_write_png(const be_image *image, const char *path);

/* Only for an image that the library made. */
BE_API void be_image_destroy(be_image *image);

#endif
