/* One band of an image, read row by row from the top as often as need be. A TIFF stays in its file.
 */
#ifndef BE_IMAGE_RASTER_H
#define BE_IMAGE_RASTER_H

#include "image/image.h"
#include "store/output.h"

enum { BE_GEO_TAGS = 6 };

typedef struct be_raster {
    const char *name;
    size_t width, height;
    size_t bands;
    bool is_colour, has_alpha; /* Alpha is the band after the colours, or after the grey. */
    bool is_integer, is_bytes;
    double no_data;                  /* What the file says, or NAN. */
    be_buffer geo_tags[BE_GEO_TAGS]; /* The values of GeoTIFF's tags. */

    size_t band; /* From 0; `bands` for the luma. */
    float *spare;
    be_image image, *own_image;
    struct be_tiff_rows *tiff;
} be_raster;

/* From an image, or if that is NULL from a file. `band` is as in be_texture_options. Start from
 * zero, and close whatever the status. */
be_status be_raster_open(be_raster *raster, const be_image *image, const char *path, size_t band);
void be_raster_close(be_raster *raster);

/* NaN where alpha is 0. */
be_status be_raster_read(be_raster *raster, size_t row, float *values);

/* In raster_tiff.c. Opening keeps the tags, but leaves `tiff` NULL for what must be decoded whole.
 */
be_status be_tiff_rows_open(be_raster *raster, const char *path);
be_status be_tiff_rows_read(be_raster *raster, size_t row, size_t band, float *values);
void be_tiff_rows_close(be_raster *raster);

/* Writes a float TIFF with the size and GeoTIFF tags of a raster, a plane for each name. */
typedef struct be_tiff_writer be_tiff_writer;
enum { BE_TIFF_STRIP_ROWS = 8 };

be_status be_tiff_writer_open(be_output *output, const be_raster *like, const char *const *names,
                              size_t planes, const char *description, be_tiff_writer **writer);
/* Whole strips, in any order. */
be_status be_tiff_write_rows(be_tiff_writer *writer, size_t plane, size_t first, size_t count,
                             float *values);
/* Passes on a failure in `status`. The output stays the caller's to finish. */
be_status be_tiff_writer_close(be_tiff_writer *writer, be_status status);

#endif
