#include "image/raster.h"

#include "stream/array.h"

#include <math.h>
#include <string.h>

static be_status read_array(be_raster *raster, be_stream *stream) {
    be_array array;
    BE_TRY(be_array_open(stream, &array));
    bool has_bands = array.axes == 3 && array.shape[2] <= 4;
    if ((array.axes != 2 && !has_bands) ||
        be_max(array.shape[0], array.shape[1]) > BE_MAX_IMAGE_SIDE)
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: is not an image's shape: rows x columns, and perhaps up to 4 bands",
                       raster->name);
    BE_TRY(BE_NEW(raster->own_image, 1));
    be_buffer values = {0};
    array.allows_nan = true;
    be_status status = be_array_read_floats(&array, &values);
    *raster->own_image =
        (be_image){sizeof(be_image), array.shape[1], array.shape[0], has_bands ? array.shape[2] : 1,
                   BE_DEPTH_FLOAT,   values.data};
    raster->is_integer = array.kind != 'f';
    raster->is_bytes = array.kind == 'u' && array.item_size == 1;
    return status;
}

static be_status open_file(be_raster *raster, const char *path) {
    be_stream *stream = NULL;
    be_bytes head = {0};
    be_status status = be_stream_open(path, &stream);
    if (status == BE_OK)
        status = be_stream_peek(stream, BE_STREAM_WINDOW, &head);
    bool is_tiff = status == BE_OK && !stream->below &&
                   (be_bytes_start_with(head, "II", 2) || be_bytes_start_with(head, "MM", 2));
    if (status == BE_OK && be_is_array(head))
        status = read_array(raster, stream);
    be_stream_close(stream);
    BE_TRY(status);
    if (is_tiff)
        BE_TRY(be_tiff_rows_open(raster, path));
    return raster->tiff || raster->own_image ? BE_OK : be_image_read(path, &raster->own_image);
}

be_status be_raster_open(be_raster *raster, const be_image *image, const char *path, size_t band) {
    *raster = (be_raster){.name = path ? path : "the image", .no_data = NAN};
    if (!image && !path)
        return BE_FAIL(BE_ERROR_ARGUMENT, "a source needs an image or a path");
    if (!image)
        BE_TRY(open_file(raster, path));
    if (!raster->tiff) {
        be_image *own = &raster->image;
        BE_TRY(be_image_adopt(own, image ? image : raster->own_image));
        raster->width = own->width;
        raster->height = own->height;
        raster->bands = own->channels;
        raster->is_colour = own->channels >= 3;
        raster->has_alpha = own->channels % 2 == 0 && own->depth != BE_DEPTH_FLOAT;
        raster->is_integer |= own->depth != BE_DEPTH_FLOAT;
        raster->is_bytes |= own->depth == BE_DEPTH_8;
    }
    if (band > raster->bands)
        return BE_FAIL(BE_ERROR_INPUT, "%s: has no band %zu, only %zu", raster->name, band,
                       raster->bands);
    if (band == 0 && !raster->is_colour && raster->bands > 1U + raster->has_alpha)
        be_note("%s: using the first of its %zu bands; --band chooses", raster->name,
                raster->bands);
    raster->band = band > 0 ? band - 1 : raster->is_colour ? raster->bands : 0;
    return BE_NEW(raster->spare, raster->width);
}

void be_raster_close(be_raster *raster) {
    be_tiff_rows_close(raster);
    be_image_destroy(raster->own_image);
    free(raster->spare);
    for (size_t i = 0; i < BE_GEO_TAGS; i++)
        be_buffer_free(&raster->geo_tags[i]);
}

static be_status read_band(be_raster *raster, size_t row, size_t band, float *restrict values) {
    if (raster->tiff)
        return be_tiff_rows_read(raster, row, band, values);
    const be_image image = raster->image;
    const uint8_t *bytes = be_image_row(&image, row);
    if (be_pixel_size(&image) == 1)
        for (size_t x = 0; x < image.width; x++)
            values[x] = bytes[x];
    else
        for (size_t x = 0; x < image.width; x++)
            values[x] =
                (float)be_image_sample(&image, (row * image.width + x) * image.channels + band);
    return BE_OK;
}

be_status be_raster_read(be_raster *raster, size_t row, float *values) {
    static const float LUMA[] = {0.299F, 0.587F, 0.114F};
    bool takes_luma = raster->band == raster->bands;
    BE_TRY(read_band(raster, row, takes_luma ? 0 : raster->band, values));
    for (size_t band = 1; takes_luma && band < 3; band++) {
        BE_TRY(read_band(raster, row, band, raster->spare));
        for (size_t x = 0; x < raster->width; x++)
            values[x] = (band == 1 ? LUMA[0] : 1) * values[x] + LUMA[band] * raster->spare[x];
    }
    for (size_t x = 0; takes_luma && raster->is_integer && x < raster->width; x++)
        values[x] = floorf(values[x] + 0.5F);
    size_t alpha = raster->is_colour ? 3 : 1;
    if (!raster->has_alpha || raster->band == alpha)
        return BE_OK;
    BE_TRY(read_band(raster, row, alpha, raster->spare));
    for (size_t x = 0; x < raster->width; x++)
        values[x] = raster->spare[x] == 0 ? NAN : values[x];
    return BE_OK;
}
