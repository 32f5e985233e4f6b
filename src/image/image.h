/* What the image decoders share. */
#ifndef BE_IMAGE_IMAGE_H
#define BE_IMAGE_IMAGE_H

#include "stream/stream.h"

#include <besteffort/image.h>

enum { BE_MAX_IMAGE_SIDE = 1 << 20, BE_MAX_IMAGE_PIXELS = 1 << 29 };

#define BE_MAX_IMAGE_FILE ((size_t)4 << 30)

static inline size_t be_depth_size(be_depth depth) {
    return depth == BE_DEPTH_8 ? 1 : depth == BE_DEPTH_16 ? 2 : 4;
}

static inline size_t be_pixel_size(const be_image *image) {
    return image->channels * be_depth_size(image->depth);
}

static inline unsigned char *be_image_row(const be_image *image, size_t y) {
    return (unsigned char *)image->pixels + y * image->width * be_pixel_size(image);
}

be_status be_check_image_shape(size_t width, size_t height);

/* Checks the shape against the limits, and gives the image its pixels, which are not cleared. */
be_status be_image_allocate(be_image *image, size_t width, size_t height, size_t channels,
                            be_depth depth);

/* Copies a caller's struct, and checks it. */
be_status be_image_adopt(be_image *ours, const be_image *theirs);

/* Whether a file starts as an image does. */
be_status be_file_is_image(const char *path, bool *is_image);

bool be_is_tiff(be_bytes head);

/* be_image_read, from a stream that is at its start. */
be_status be_image_decode(be_stream *stream, be_image **image);

/* Says nothing if there are none. */
void be_note_no_data(const char *name, uint64_t missing, uint64_t pixels);

/* A copy of 8-bit colour, without alpha. Floats are stretched over their range. */
be_status be_image_to_rgb(const be_image *image, be_image **copy);

static inline double be_image_sample(const be_image *image, size_t index) {
    if (image->depth == BE_DEPTH_FLOAT)
        return ((const float *)image->pixels)[index];
    return image->depth == BE_DEPTH_8 ? ((const uint8_t *)image->pixels)[index]
                                      : ((const uint16_t *)image->pixels)[index];
}

/* 0 if the block has none. */
unsigned be_exif_orientation(be_bytes exif);

/* Turns an image upright, given its EXIF or TIFF orientation. */
be_status be_image_orient(be_image *image, unsigned orientation);

/* Each fills an empty image from a whole file. A failure's message has the cause alone, and the
 * caller frees the pixels. */
be_status be_decode_png(be_bytes file, be_image *image);
be_status be_decode_jpeg(be_bytes file, be_image *image);
be_status be_decode_gif(be_bytes file, be_image *image);
be_status be_decode_pnm(be_bytes file, be_image *image);
/* A mask may lie beside `path`. */
be_status be_decode_tiff(const char *path, be_bytes file, be_image *image);

be_status be_encode_png(const be_image *image, be_buffer *file);

#endif
