#include "image/tiff_bands.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

be_status be_tiff_source_open(const char *path, be_tiff_source *source) {
    struct stat facts;
    char cause[128];
    *source = (be_tiff_source){.descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (source->descriptor < 0 || fstat(source->descriptor, &facts) != 0)
        return BE_FAIL(BE_ERROR_SYSTEM, "cannot be opened: %s",
                       strerror_r(errno, cause, sizeof cause));
    source->bytes.size = (size_t)facts.st_size;
    return BE_OK;
}

/* libtiff knows nothing of these tags, unless another library in the program has taught it. */
be_status be_tiff_read_tag(TIFF *tiff, uint32_t tag, TIFFDataType type, be_buffer *value) {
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

static be_status read_palette(be_tiff_bands *self) {
    const be_tiff_directory *picture = &self->picture;
    uint16_t *channels[3];
    if (picture->size > 2 || picture->is_signed || picture->is_complex ||
        !TIFFGetField(picture->handle.tiff, TIFFTAG_COLORMAP, &channels[0], &channels[1],
                      &channels[2]))
        return BE_OK;
    size_t entries = (size_t)1 << picture->bits;
    unsigned shift = 0; /* Some programs write 8 bits where there should be 16. */
    for (size_t i = 0; i < 3 * entries; i++)
        shift = channels[i % 3][i / 3] > UINT8_MAX ? 8 : shift;
    BE_TRY(BE_NEW(self->colours, (size_t)1 << 8 * picture->size));
    for (size_t i = 0; i < entries; i++)
        for (size_t c = 0; c < 4; c++)
            self->colours[i][c] = c < 3 ? (uint8_t)(channels[c][i] >> shift) : UINT8_MAX;
    self->is_palette = true;
    return BE_OK;
}

static be_status find_bands(be_tiff_bands *self) {
    const be_tiff_directory *picture = &self->picture;
    if (picture->photometric == PHOTOMETRIC_PALETTE)
        BE_TRY(read_palette(self));
    self->is_colour = self->is_palette || picture->is_converted ||
                      picture->photometric == PHOTOMETRIC_RGB ||
                      picture->photometric == PHOTOMETRIC_YCBCR;
    self->count = picture->samples + (self->is_palette ? 2U : 0U);
    uint16_t extras = 0, *kinds = NULL;
    TIFFGetField(picture->handle.tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    size_t first_extra = be_max(self->count - be_min(extras, self->count), self->is_colour ? 3 : 1);
    for (size_t i = be_min(extras, self->count - first_extra); i-- > 0;)
        self->alpha = kinds[i] == EXTRASAMPLE_UNSPECIFIED ? self->alpha : first_extra + i;
    self->alpha = picture->is_converted ? 3 : self->alpha;
    return BE_OK;
}

be_status be_tiff_bands_open(const char *path, be_bytes bytes, be_tiff_bands **bands) {
    BE_TRY(BE_NEW(*bands, 1));
    be_tiff_bands *self = *bands;
    self->file = (be_tiff_source){bytes, -1};
    self->mask_file.descriptor = -1;
    if (!bytes.data)
        BE_TRY(be_tiff_source_open(path, &self->file));
    BE_TRY(be_tiff_directory_open(&self->picture, self->file));
    BE_TRY(be_tiff_directory_prepare(&self->picture));
    BE_TRY(find_bands(self));
    if (self->picture.is_complex)
        be_note("%s: using the real part of its complex samples", path);
    return be_tiff_find_no_data(self, path);
}

void be_tiff_bands_close(be_tiff_bands *self) {
    if (!self)
        return;
    be_tiff_directory_close(&self->picture);
    be_tiff_directory_close(&self->mask);
    if (self->file.descriptor >= 0)
        close(self->file.descriptor);
    if (self->mask_file.descriptor >= 0)
        close(self->mask_file.descriptor);
    free(self->colours);
    free(self->no_data);
    free(self->missing);
    free(self);
}

void be_tiff_bands_adjust(const be_tiff_bands *self, size_t band, size_t count, float *values) {
    const be_tiff_directory *picture = &self->picture;
    if (picture->is_signed || picture->size > 2)
        return;
    float top = (float)((1U << picture->bits) - 1), scale = UINT8_MAX / top;
    for (size_t x = 0; picture->photometric == PHOTOMETRIC_MINISWHITE && band == 0 && x < count;
         x++)
        values[x] = top - values[x];
    for (size_t x = 0; picture->bits < 8 && x < count; x++)
        values[x] = (float)(int)(values[x] * scale + 0.5F);
}

be_status be_tiff_bands_read(be_tiff_bands *self, size_t row, size_t band, float *restrict values) {
    be_tiff_directory *picture = &self->picture;
    const void *samples;
    BE_TRY(be_tiff_directory_band(picture, row, be_tiff_stored_band(self, band), &samples));
    if (self->is_palette && band < 3) {
        for (size_t x = 0, width = picture->width; x < width; x++)
            values[x] = self->colours[picture->size == 1 ? ((const uint8_t *)samples)[x]
                                                         : ((const uint16_t *)samples)[x]][band];
    } else {
        be_tiff_to_floats(picture, samples, values);
        be_tiff_bands_adjust(self, band, picture->width, values);
    }
    return BE_OK;
}
