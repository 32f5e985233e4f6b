/* A TIFF's rows, through a cache of one row of scanlines or of tiles for each plane in use. */
#include "image/tiff.h"

enum { MOST_PLANES = 4 };

/* Each has a handle of its own, since a compressed strip can only be read from its start. */
typedef struct plane {
    TIFF *tiff;
    size_t number, first_row, end_row;
    unsigned char *bytes;
} plane;

struct be_tiff_rows {
    const char *path;
    char error[BE_TIFF_MESSAGE];
    be_tiff_layout layout;
    uint32_t piece_width, piece_height, strip_rows;
    size_t piece_size;
    plane planes[MOST_PLANES];
};

static be_status fail(const struct be_tiff_rows *self) {
    return BE_FAIL(BE_ERROR_INPUT, "%s: is a TIFF that cannot be read: %s", self->path,
                   self->error[0] ? self->error : "its layout is not valid");
}

static be_status open_handle(struct be_tiff_rows *self, TIFF **tiff) {
    TIFFOpenOptions *options = be_tiff_options(self->error);
    *tiff = options ? TIFFOpenExt(self->path, "rm", options) : NULL;
    TIFFOpenOptionsFree(options);
    return *tiff ? BE_OK : fail(self);
}

/* libtiff knows nothing of these tags, unless another library in the program has taught it. */
static be_status read_tag(TIFF *tiff, uint32_t tag, TIFFDataType type, be_buffer *value) {
    const TIFFField *field = TIFFFindField(tiff, tag, TIFF_ANY);
    uint32_t count = 0;
    uint16_t short_count = 0;
    void *bytes = NULL;
    if (!field || TIFFFieldDataType(field) != type)
        return BE_OK;
    if (!TIFFFieldPassCount(field) && type == TIFF_ASCII)
        count = TIFFGetField(tiff, tag, &bytes) && bytes ? (uint32_t)strlen(bytes) + 1 : 0;
    else if (TIFFFieldPassCount(field))
        TIFFGetField(tiff, tag,
                     TIFFFieldReadCount(field) == TIFF_VARIABLE2 ? (void *)&count : &short_count,
                     &bytes);
    return bytes
               ? be_buffer_append(value, bytes, (count + short_count) * (size_t)TIFFDataWidth(type))
               : BE_OK;
}

static be_status read_tags(be_raster *raster, TIFF *tiff) {
    for (size_t i = 0; i < BE_GEO_TAGS; i++)
        BE_TRY(read_tag(tiff, BE_GEOTIFF[i].tag, BE_GEOTIFF[i].type, &raster->geo_tags[i]));
    be_buffer text = {0};
    double value;
    be_status status = read_tag(tiff, BE_GDAL_NO_DATA, TIFF_ASCII, &text);
    if (text.size > 0 && be_parse_real(text.data, strnlen(text.data, text.size), &value))
        raster->no_data = value;
    be_buffer_free(&text);
    return status;
}

be_status be_tiff_rows_open(be_raster *raster, const char *path) {
    BE_TRY(BE_NEW(raster->tiff, 1));
    struct be_tiff_rows *self = raster->tiff;
    self->path = path;
    BE_TRY(open_handle(self, &self->planes[0].tiff));
    TIFF *tiff = self->planes[0].tiff;
    be_tiff_layout layout = self->layout = be_tiff_layout_of(tiff);
    BE_TRY(read_tags(raster, tiff));
    if (!layout.is_plain || layout.orientation != ORIENTATION_TOPLEFT) {
        be_tiff_rows_close(raster);
        return BE_OK;
    }
    self->piece_width = layout.width;
    self->piece_height = 1;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &self->strip_rows);
    if (TIFFIsTiled(tiff)) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &self->piece_width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &self->piece_height);
    }
    self->piece_size = (size_t)(TIFFIsTiled(tiff) ? TIFFTileSize(tiff) : TIFFScanlineSize(tiff));
    if (be_max(layout.width, layout.height) > BE_MAX_IMAGE_SIDE || layout.height == 0 ||
        self->piece_width == 0 || self->piece_height == 0 || self->strip_rows == 0 ||
        self->piece_size - 1 >= BE_TIFF_LARGEST_PIECE)
        return fail(self);
    raster->width = layout.width;
    raster->height = layout.height;
    raster->bands = layout.samples;
    raster->is_colour = layout.photometric == PHOTOMETRIC_RGB;
    raster->has_alpha = layout.has_alpha;
    raster->is_integer = layout.format != SAMPLEFORMAT_IEEEFP;
    raster->is_bytes = layout.bits == 8 && layout.format != SAMPLEFORMAT_INT;
    return BE_OK;
}

void be_tiff_rows_close(be_raster *raster) {
    for (size_t i = 0; raster->tiff && i < MOST_PLANES; i++) {
        if (raster->tiff->planes[i].tiff)
            TIFFClose(raster->tiff->planes[i].tiff);
        free(raster->tiff->planes[i].bytes);
    }
    free(raster->tiff);
    raster->tiff = NULL;
}

static be_status load(struct be_tiff_rows *self, plane *cache, size_t row) {
    size_t pieces = be_divide_up(self->layout.width, self->piece_width),
           strip_start = row - row % self->strip_rows;
    uint16_t sample = (uint16_t)cache->number;
    self->error[0] = '\0';
    if (!cache->bytes && !(cache->bytes = be_allocate_untouched(pieces, self->piece_size)))
        return BE_ERROR_MEMORY;
    for (size_t i = 0; TIFFIsTiled(cache->tiff) && i < pieces; i++)
        if (TIFFReadTile(cache->tiff, cache->bytes + i * self->piece_size,
                         (uint32_t)i * self->piece_width, (uint32_t)row, 0, sample) < 0)
            return fail(self);
    size_t next = cache->end_row <= row ? be_max(cache->end_row, strip_start) : strip_start;
    for (; !TIFFIsTiled(cache->tiff) && next <= row; next++)
        if (TIFFReadScanline(cache->tiff, cache->bytes, (uint32_t)next, sample) < 0)
            return fail(self);
    cache->first_row = row - row % self->piece_height;
    cache->end_row = cache->first_row + self->piece_height;
    return BE_OK;
}

be_status be_tiff_rows_read(be_raster *raster, size_t row, size_t band, float *values) {
    struct be_tiff_rows *self = raster->tiff;
    bool is_planar = self->layout.planes == PLANARCONFIG_SEPARATE;
    size_t number = is_planar ? band : 0, size = self->layout.bits / 8U,
           step = is_planar ? size : size * self->layout.samples;
    plane *cache = &self->planes[number < MOST_PLANES ? number : 0];
    if (!cache->tiff)
        BE_TRY(open_handle(self, &cache->tiff));
    if (cache->number != number)
        *cache = (plane){cache->tiff, number, 0, 0, cache->bytes};
    if (row < cache->first_row || row >= cache->end_row)
        BE_TRY(load(self, cache, row));
    for (size_t left = 0; left < raster->width; left += self->piece_width) {
        const unsigned char *from = cache->bytes + left / self->piece_width * self->piece_size +
                                    (row - cache->first_row) * self->piece_width * step +
                                    (is_planar ? 0 : band * size);
        size_t count = be_min(self->piece_width, raster->width - left);
        if (raster->is_bytes)
            for (size_t x = 0; x < count; x++)
                values[left + x] = from[x * step];
        else
            for (size_t x = 0; x < count; x++)
                values[left + x] = be_tiff_sample(&self->layout, from + x * step);
    }
    return BE_OK;
}
