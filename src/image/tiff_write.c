#include "image/tiff.h"

struct be_tiff_writer {
    be_output *output;
    TIFF *tiff;
    size_t at, size, width;
    char error[BE_TIFF_MESSAGE];
};

static tmsize_t read_nothing(thandle_t handle, void *bytes, tmsize_t size) {
    (void)handle;
    (void)bytes;
    (void)size;
    return 0;
}

static tmsize_t write_bytes(thandle_t handle, void *bytes, tmsize_t size) {
    be_tiff_writer *self = handle;
    be_output_write_at(self->output, self->at, bytes, (size_t)size);
    self->size = be_max(self->size, self->at += (size_t)size);
    return size;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    be_tiff_writer *self = handle;
    return self->at = offset + (whence == SEEK_CUR   ? self->at
                                : whence == SEEK_END ? self->size
                                                     : 0);
}

static toff_t get_size(thandle_t handle) {
    return ((be_tiff_writer *)handle)->size;
}

static be_status outcome(const be_tiff_writer *self, bool is_fine) {
    BE_TRY(be_output_status(self->output));
    if (!is_fine && !self->error[0]) /* libtiff has a message for every other failure. */
        return be_fail_memory();
    return is_fine ? BE_OK : BE_FAIL(BE_ERROR_SYSTEM, "cannot write the TIFF: %s", self->error);
}

static bool set_own_tag(TIFF *tiff, uint32_t tag, TIFFDataType type, const void *value,
                        size_t size) {
    TIFFFieldInfo field = {tag, TIFF_VARIABLE2, TIFF_VARIABLE2, type, FIELD_CUSTOM, 1,
                           1,   (char *)"tag"};
    return size == 0 ||
           (TIFFMergeFieldInfo(tiff, &field, 1) == 0 &&
            TIFFSetField(tiff, tag, (uint32_t)(size / (size_t)TIFFDataWidth(type)), value));
}

/* As GDAL reads them. The names are ours, and need no escaping. */
static bool name_planes(TIFF *tiff, const char *const *names, size_t planes) {
    be_buffer text = {0};
    be_status status = be_buffer_append(&text, "<GDALMetadata>", 14);
    for (size_t i = 0; status == BE_OK && i < planes; i++) {
        char item[256];
        status = be_buffer_append(
            &text, item,
            be_format(
                item, sizeof item,
                "<Item name=\"DESCRIPTION\" sample=\"%zu\" role=\"description\">%.100s</Item>", i,
                names[i]));
    }
    bool is_fine = status == BE_OK && be_buffer_append(&text, "</GDALMetadata>", 16) == BE_OK &&
                   set_own_tag(tiff, BE_GDAL_METADATA, TIFF_ASCII, text.data, text.size);
    be_buffer_free(&text);
    return is_fine;
}

be_status be_tiff_writer_open(be_output *output, const be_raster *like, const char *const *names,
                              size_t planes, const char *description, be_tiff_writer **writer) {
    static const uint16_t UNSPECIFIED[UINT16_MAX] = {0};
    BE_TRY(BE_NEW(*writer, 1));
    be_tiff_writer *self = *writer;
    *self = (be_tiff_writer){.output = output, .width = like->width};
    TIFFOpenOptions *options = be_tiff_options(self->error);
    const char *mode =
        like->width * like->height * planes > 950000000 ? "w8" : "w"; /* Near 4 GB. */
    TIFF *tiff = self->tiff =
        options ? TIFFClientOpenExt("TIFF", mode, self, read_nothing, write_bytes, seek,
                                    be_tiff_close_nothing, get_size, NULL, NULL, options)
                : NULL;
    TIFFOpenOptionsFree(options);
    const uint32_t fields[][2] = {
        {TIFFTAG_IMAGEWIDTH, (uint32_t)like->width},
        {TIFFTAG_IMAGELENGTH, (uint32_t)like->height},
        {TIFFTAG_SAMPLESPERPIXEL, (uint32_t)planes},
        {TIFFTAG_BITSPERSAMPLE, 32},
        {TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP},
        {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK},
        {TIFFTAG_PLANARCONFIG, planes > 1 ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG},
        {TIFFTAG_ROWSPERSTRIP, BE_TIFF_STRIP_ROWS}};
    bool is_fine = tiff;
    for (size_t i = 0; is_fine && i < BE_COUNT(fields); i++)
        is_fine = TIFFSetField(tiff, fields[i][0], fields[i][1]);
    for (size_t i = 0; is_fine && i < BE_GEO_TAGS; i++)
        is_fine = set_own_tag(tiff, BE_GEOTIFF[i].tag, BE_GEOTIFF[i].type, like->geo_tags[i].data,
                              like->geo_tags[i].size);
    return outcome(self, is_fine &&
                             (planes == 1 || TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES,
                                                          (int)planes - 1, UNSPECIFIED)) &&
                             TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description) &&
                             set_own_tag(tiff, BE_GDAL_NO_DATA, TIFF_ASCII, "nan", 4) &&
                             name_planes(tiff, names, planes));
}

be_status be_tiff_write_rows(be_tiff_writer *writer, size_t plane, size_t first, size_t count,
                             float *values) {
    for (size_t row = 0; row < count; row += BE_TIFF_STRIP_ROWS) {
        size_t size = be_min(BE_TIFF_STRIP_ROWS, count - row) * writer->width * sizeof *values;
        uint32_t strip = TIFFComputeStrip(writer->tiff, (uint32_t)(first + row), (uint16_t)plane);
        BE_TRY(outcome(writer, TIFFWriteRawStrip(writer->tiff, strip, values + row * writer->width,
                                                 (tmsize_t)size) >= 0));
    }
    return BE_OK;
}

be_status be_tiff_writer_close(be_tiff_writer *writer, be_status status) {
    if (writer && status == BE_OK)
        status = outcome(writer, TIFFWriteDirectory(writer->tiff));
    if (writer && writer->tiff)
        TIFFClose(writer->tiff);
    free(writer);
    return status;
}
