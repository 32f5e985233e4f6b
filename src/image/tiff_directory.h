/* The samples of one directory of a TIFF (its picture, or a mask), a row at a time. */
#ifndef BE_IMAGE_TIFF_DIRECTORY_H
#define BE_IMAGE_TIFF_DIRECTORY_H

#include "image/tiff.h"

/* A whole file in memory or, where `bytes.data` is NULL, the size of an open one. */
typedef struct be_tiff_source {
    be_bytes bytes;
    int descriptor;
} be_tiff_source;

typedef struct be_tiff_handle {
    TIFF *tiff;
    struct be_tiff_directory *directory;
    size_t at;
} be_tiff_handle;

/* It must not move once it is open. */
typedef struct be_tiff_directory {
    be_tiff_source source;
    be_tiff_handle handle;
    char error[BE_TIFF_MESSAGE];
    bool is_cut_short; /* libtiff would do without a tag that it cannot read. */

    uint32_t width, height;
    uint16_t samples, bits, photometric, compression, orientation;
    bool is_signed, is_float, is_complex, is_planar;
    bool is_converted; /* Inks, Lab and the like come as libtiff's 8-bit RGBA. */
    size_t size;       /* The bytes of a sample as it is handed on: 1, 2, 4 or 8. */
    uint64_t fill;     /* The sample that stands wherever a strip or a tile is absent. */

    /* A piece is a tile, a strip, or one scanline of a large strip. */
    uint32_t piece_width, piece_height, strip_rows;
    size_t piece_size, piece_row_size;
    unsigned char *piece, *band;
    struct be_tiff_plane *planes;
} be_tiff_directory;

/* Failures give the cause alone. Start from zero, and close whatever the status. Opening leaves the
 * handle at the first directory; preparing takes on whichever it is at by then. */
be_status be_tiff_directory_open(be_tiff_directory *self, be_tiff_source source);
be_status be_tiff_directory_prepare(be_tiff_directory *self);
void be_tiff_directory_close(be_tiff_directory *self);

/* One band of a row, with no gaps. It lasts until the next call. */
be_status be_tiff_directory_band(be_tiff_directory *self, size_t row, size_t band,
                                 const void **samples);
/* A row of one plane, in which the bands may be interleaved. */
be_status be_tiff_directory_row(be_tiff_directory *self, size_t row, size_t plane,
                                const unsigned char **samples);

/* The rest are in tiff_samples.c. */

/* Whether the stored samples are other than C's own types, so that they need unpacking. */
static inline bool be_tiff_is_packed(const be_tiff_directory *self) {
    return self->is_complex || self->bits != 8 * self->size;
}

void be_tiff_unpack(const be_tiff_directory *self, const unsigned char *from, size_t count,
                    unsigned char *to);
/* Copies `count` samples of `size` bytes that lie `step` samples apart. */
void be_tiff_gather(const void *from, size_t step, size_t size, size_t count, void *to);
/* For one band of a row. What a float cannot hold becomes NaN. */
void be_tiff_to_floats(const be_tiff_directory *self, const void *samples, float *values);
void be_tiff_match(const be_tiff_directory *self, const void *samples, uint64_t no_data,
                   uint8_t *matches);
/* Gives the sample that is nearest to a number, and whether it can stand for that number. */
bool be_tiff_parse_sample(const be_tiff_directory *self, const char *text, size_t length,
                          uint64_t *sample);

#endif
