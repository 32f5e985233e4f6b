/* One band of an image, read row by row from the top as often as need be. A TIFF stays in its file.
 */
#ifndef BE_IMAGE_RASTER_H
#define BE_IMAGE_RASTER_H

#include "image/image.h"
#include "store/output.h"

#include <float.h>
#include <math.h>

enum { BE_GEO_TAGS = 6 };

static inline float be_nearest_float(double value) {
    return (float)(value < -FLT_MAX ? -FLT_MAX : value > FLT_MAX ? FLT_MAX : value);
}

/* GDAL's test, which allows for a value that was printed with too few digits. Near the ends of the
 * range the sum overflows, so that -3.4e38 stands for -FLT_MAX too. */
static inline bool be_is_no_data(float value, float no_data) {
    return (value == no_data) | (fabsf(value - no_data) < 2 * FLT_EPSILON * fabsf(value + no_data));
}

typedef struct be_raster {
    const char *name;
    size_t width, height;
    size_t bands;
    size_t alpha; /* Its band, or 0 if there is none. */
    bool is_colour, is_integer, is_bytes;
    double no_data;                  /* What the caller says, or NAN. */
    be_buffer geo_tags[BE_GEO_TAGS]; /* The values of GeoTIFF's tags. */

    size_t band; /* From 0; `bands` for the luma. */
    float *spare;
    be_image image, *own_image;
    struct be_tiff_bands *tiff;
    be_buffer file; /* A TIFF that was packed, or came through a pipe. */
} be_raster;

/* From an image, or if that is NULL from a file. `band` and `no_data` are as in
 * be_texture_options. Close it whatever the status. */
be_status be_raster_open(be_raster *raster, const be_image *image, const char *path, size_t band,
                         double no_data);
void be_raster_close(be_raster *raster);

/* NaN for no data. */
be_status be_raster_read(be_raster *raster, size_t row, float *values);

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
