/* A TIFF's first picture as GDAL sees it: bands of numbers, and the pixels that are no data. */
#ifndef BE_IMAGE_TIFF_BANDS_H
#define BE_IMAGE_TIFF_BANDS_H

#include "image/tiff_directory.h"

typedef struct be_no_data {
    bool is_set;
    uint64_t sample;
} be_no_data;

typedef struct be_tiff_bands {
    be_tiff_source file, mask_file;
    be_tiff_directory picture, mask; /* The mask is open if it has planes. */
    size_t count;                    /* A palette's index counts as three. */
    size_t alpha;                    /* Its band, or 0 if there is none. */
    bool is_colour, is_palette;
    uint8_t (*colours)[4]; /* The RGBA of each index of a palette. */

    be_no_data *no_data;   /* For each stored band, or NULL. */
    bool no_data_is_joint; /* A pixel is no data only if all its bands match. */
    uint8_t *missing;
} be_tiff_bands;

static inline size_t be_tiff_stored_band(const be_tiff_bands *self, size_t band) {
    return self->is_palette ? be_max(band, 2) - 2 : band;
}

/* Reads from `bytes` or, if it has none, from `path`. Files beside `path` are looked for in either
 * case. Failures give the cause alone. Close whatever the status. */
be_status be_tiff_bands_open(const char *path, be_bytes bytes, be_tiff_bands **bands);
void be_tiff_bands_close(be_tiff_bands *self);

/* Palettes are applied, white is the greatest value, and under 8 bits are stretched to 8. */
be_status be_tiff_bands_read(be_tiff_bands *self, size_t row, size_t band, float *values);
/* Does the last two of those to stored values. */
void be_tiff_bands_adjust(const be_tiff_bands *self, size_t band, size_t count, float *values);

/* The caller closes the descriptor unless it is negative, whatever the status. */
be_status be_tiff_source_open(const char *path, be_tiff_source *source);
/* Appends nothing unless the file has the tag, with this type. */
be_status be_tiff_read_tag(TIFF *tiff, uint32_t tag, TIFFDataType type, be_buffer *value);

/* The rest are in tiff_no_data.c. */

be_status be_tiff_find_no_data(be_tiff_bands *self, const char *path);
/* Leaves only the mask, if there is one. */
void be_tiff_forget_values(be_tiff_bands *self);
/* Gives 1 for each pixel that is masked or no data in a band, which is `count` for the colours
 * together. Gives NULL if the file marks none. Alpha is not looked at. */
be_status be_tiff_find_missing(be_tiff_bands *self, size_t row, size_t band,
                               const uint8_t **missing);

#endif
