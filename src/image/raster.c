#include "image/raster.h"

#include "image/tiff_bands.h"
#include "stream/array.h"

#include <sys/stat.h>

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

/* The reader of TIFFs gives causes alone. */
static be_status name_failure(const be_raster *raster, be_status status) {
    return status == BE_OK ? BE_OK : be_fail(status, "%s: %s", raster->name, be_last_error());
}

static be_status open_tiff(be_raster *raster, be_stream *stream) {
    struct stat facts;
    if (stream->below || strcmp(raster->name, "-") == 0 || stat(raster->name, &facts) != 0 ||
        !S_ISREG(facts.st_mode))
        BE_TRY(be_stream_read_all(stream, BE_MAX_IMAGE_FILE, &raster->file));
    be_bytes bytes = {raster->file.data, raster->file.size};
    BE_TRY(name_failure(raster, be_tiff_bands_open(raster->name, bytes, &raster->tiff)));
    be_tiff_bands *tiff = raster->tiff;
    for (size_t i = 0; i < BE_GEO_TAGS; i++)
        BE_TRY(be_tiff_read_tag(tiff->picture.handle.tiff, BE_GEOTIFF[i].tag, BE_GEOTIFF[i].type,
                                &raster->geo_tags[i]));
    if (!isnan(raster->no_data))
        be_tiff_forget_values(tiff);
    raster->width = tiff->picture.width;
    raster->height = tiff->picture.height;
    raster->bands = tiff->count;
    raster->alpha = tiff->alpha;
    raster->is_colour = tiff->is_colour;
    raster->is_integer = !tiff->picture.is_float;
    raster->is_bytes = tiff->is_palette || (tiff->picture.size == 1 && !tiff->picture.is_signed);
    return BE_OK;
}

static be_status read_stream(be_raster *raster, be_stream *stream) {
    be_bytes head;
    BE_TRY(be_stream_peek(stream, BE_STREAM_WINDOW, &head));
    return be_is_tiff(head)    ? open_tiff(raster, stream)
           : be_is_array(head) ? read_array(raster, stream)
                               : be_image_decode(stream, &raster->own_image);
}

static be_status open_file(be_raster *raster, const char *path) {
    be_stream *stream = NULL;
    be_status status = be_stream_open(path, &stream);
    if (status == BE_OK)
        status = read_stream(raster, stream);
    be_stream_close(stream);
    return status;
}

static be_status take_image(be_raster *raster, const be_image *image) {
    be_image *own = &raster->image;
    BE_TRY(be_image_adopt(own, image));
    raster->width = own->width;
    raster->height = own->height;
    raster->bands = own->channels;
    raster->is_colour = own->channels >= 3;
    raster->alpha = own->channels % 2 == 0 && own->depth != BE_DEPTH_FLOAT ? own->channels - 1 : 0;
    raster->is_integer |= own->depth != BE_DEPTH_FLOAT;
    raster->is_bytes |= own->depth == BE_DEPTH_8;
    return BE_OK;
}

/* A TIFF that is not stored upright cannot be read by rows, so its one band is kept in memory. */
static be_status turn_upright(be_raster *raster) {
    BE_TRY(BE_NEW(raster->own_image, 1));
    be_image *band = raster->own_image;
    BE_TRY(name_failure(raster,
                        be_image_allocate(band, raster->width, raster->height, 1, BE_DEPTH_FLOAT)));
    for (size_t y = 0; y < band->height; y++)
        BE_TRY(be_raster_read(raster, y, (float *)band->pixels + y * band->width));
    BE_TRY(be_image_orient(band, raster->tiff->picture.orientation));
    be_tiff_bands_close(raster->tiff);
    raster->tiff = NULL;
    raster->band = 0;
    return take_image(raster, band);
}

be_status be_raster_open(be_raster *raster, const be_image *image, const char *path, size_t band,
                         double no_data) {
    *raster = (be_raster){.name = path ? path : "the image", .no_data = no_data};
    if (!image && !path)
        return BE_FAIL(BE_ERROR_ARGUMENT, "a source needs an image or a path");
    if (!image)
        BE_TRY(open_file(raster, path));
    if (!raster->tiff)
        BE_TRY(take_image(raster, image ? image : raster->own_image));
    if (band > raster->bands)
        return BE_FAIL(BE_ERROR_INPUT, "%s: has no band %zu, only %zu", raster->name, band,
                       raster->bands);
    if (band == 0 && !raster->is_colour && raster->bands > 1U + (raster->alpha > 0))
        be_note("%s: using the first of its %zu bands; --band chooses", raster->name,
                raster->bands);
    raster->band = band > 0 ? band - 1 : raster->is_colour ? raster->bands : 0;
    BE_TRY(BE_NEW(raster->spare, raster->width));
    return raster->tiff && raster->tiff->picture.orientation != ORIENTATION_TOPLEFT
               ? turn_upright(raster)
               : BE_OK;
}

void be_raster_close(be_raster *raster) {
    be_tiff_bands_close(raster->tiff);
    be_buffer_free(&raster->file);
    be_image_destroy(raster->own_image);
    free(raster->spare);
    for (size_t i = 0; i < BE_GEO_TAGS; i++)
        be_buffer_free(&raster->geo_tags[i]);
}

static be_status read_band(be_raster *raster, size_t row, size_t band, float *restrict values) {
    if (raster->tiff)
        return name_failure(raster, be_tiff_bands_read(raster->tiff, row, band, values));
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

static void clear_callers_value(const be_raster *raster, float *values) {
    float no_data = be_nearest_float(raster->no_data);
    size_t width = isnan(no_data) ? 0 : raster->width;
    for (size_t x = 0; raster->is_integer && x < width; x++)
        values[x] = values[x] == no_data ? NAN : values[x];
    for (size_t x = 0; !raster->is_integer && x < width; x++)
        values[x] = be_is_no_data(values[x], no_data) ? NAN : values[x];
}

static be_status read_luma(be_raster *raster, size_t row, float *values) {
    static const float LUMA[] = {0.299F, 0.587F, 0.114F};
    for (size_t band = 0; band < 3; band++) {
        float *read = band == 0 ? values : raster->spare;
        BE_TRY(read_band(raster, row, band, read));
        if (!raster->is_bytes) /* In 8 bits, one band at the value is a saturated colour. */
            clear_callers_value(raster, read);
        for (size_t x = 0; band > 0 && x < raster->width; x++)
            values[x] = (band == 1 ? LUMA[0] : 1) * values[x] + LUMA[band] * read[x];
    }
    size_t width = raster->width;
    if (raster->is_bytes) /* Unlike floorf, a cast becomes a vector instruction on any CPU. */
        for (size_t x = 0; x < width; x++)
            values[x] = (float)(int)(values[x] + 0.5F);
    else if (raster->is_integer)
        for (size_t x = 0; x < width; x++)
            values[x] = floorf(values[x] + 0.5F);
    return BE_OK;
}

be_status be_raster_read(be_raster *raster, size_t row, float *restrict values) {
    size_t width = raster->width;
    BE_TRY(raster->band == raster->bands ? read_luma(raster, row, values)
                                         : read_band(raster, row, raster->band, values));
    clear_callers_value(raster, values);
    for (size_t x = 0; !raster->is_integer && x < width; x++)
        values[x] = fabsf(values[x]) <= FLT_MAX ? values[x] : NAN;
    const uint8_t *missing = NULL;
    if (raster->tiff)
        BE_TRY(
            name_failure(raster, be_tiff_find_missing(raster->tiff, row, raster->band, &missing)));
    for (size_t x = 0; missing && x < width; x++)
        values[x] = missing[x] ? NAN : values[x];
    if (!raster->alpha || raster->band == raster->alpha)
        return BE_OK;
    BE_TRY(read_band(raster, row, raster->alpha, raster->spare));
    for (size_t x = 0; x < width; x++)
        values[x] = raster->spare[x] == 0 ? NAN : values[x];
    return BE_OK;
}
