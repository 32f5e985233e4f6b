/* Which pixels are no data. As in GDAL, the first of these that a file has decides: a mask inside
 * it, a mask beside it, a value for all bands together, and a value for each band. */
#include "image/tiff_bands.h"

#include <expat.h>
#include <limits.h>
#include <unistd.h>

#define BLANKS " \t\r\n"

enum { LARGEST_SIDECAR = 1 << 26, NO_BAND = -1, ALL_BANDS = -2 };

static bool find_beside(const char *path, const char *suffix, char found[PATH_MAX]) {
    return be_format(found, PATH_MAX, "%s%s", path, suffix) < PATH_MAX && access(found, F_OK) == 0;
}

/* Overviews may lie between a picture and its mask. Whatever follows another page is that page's.
 */
static be_status find_inner_mask(be_tiff_bands *self, const char *path) {
    if (TIFFLastDirectory(self->picture.handle.tiff))
        return BE_OK;
    BE_TRY(be_tiff_directory_open(&self->mask, self->file));
    TIFF *tiff = self->mask.handle.tiff;
    for (uint32_t kind = FILETYPE_MASK;
         (kind & (FILETYPE_MASK | FILETYPE_REDUCEDIMAGE)) && !TIFFLastDirectory(tiff);) {
        uint32_t width = 0, height = 0;
        if (!TIFFReadDirectory(tiff)) {
            be_note("%s: is damaged after its first picture, so it may have lost a mask", path);
            break;
        }
        TIFFGetFieldDefaulted(tiff, TIFFTAG_SUBFILETYPE, &kind);
        TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
        TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
        if ((kind & FILETYPE_MASK) && width == self->picture.width &&
            height == self->picture.height)
            return be_tiff_directory_prepare(&self->mask);
    }
    be_tiff_directory_close(&self->mask);
    return BE_OK;
}

static be_status open_outer_mask(be_tiff_bands *self, const char *path) {
    BE_TRY(be_tiff_source_open(path, &self->mask_file));
    BE_TRY(be_tiff_directory_open(&self->mask, self->mask_file));
    BE_TRY(be_tiff_directory_prepare(&self->mask));
    if (self->mask.width != self->picture.width || self->mask.height != self->picture.height)
        return BE_FAIL(BE_ERROR_INPUT, "is %u x %u pixels, and not %u x %u", self->mask.width,
                       self->mask.height, self->picture.width, self->picture.height);
    return BE_OK;
}

/* GDAL's metadata, in its tag or in an .aux.xml file. */
typedef struct metadata {
    be_tiff_bands *bands;
    long band, target; /* The band that is being described, and whose value the text is. */
    char text[4096];
    size_t length;
    be_no_data *joint;
} metadata;

/* Takes a number off the text. */
static bool take_value(const be_tiff_directory *picture, const char **text, be_no_data *value) {
    *text += strspn(*text, BLANKS);
    size_t length = strcspn(*text, BLANKS);
    if (length > 0)
        value->is_set = be_tiff_parse_sample(picture, *text, length, &value->sample);
    *text += length;
    return length > 0;
}

static void on_start(void *user, const char *name, const char **attributes) {
    metadata *self = user;
    self->length = 0;
    self->target = strcmp(name, "NoDataValue") == 0 ? self->band : NO_BAND;
    for (; *attributes; attributes += 2) {
        uint64_t band;
        if (strcmp(attributes[1], "NODATA_VALUES") == 0)
            self->target = ALL_BANDS;
        if (strcmp(name, "PAMRasterBand") == 0 && strcmp(attributes[0], "band") == 0)
            self->band = be_parse_count(attributes[1], strlen(attributes[1]), &band) &&
                                 band <= self->bands->picture.samples
                             ? (long)band - 1
                             : NO_BAND;
    }
}

static void on_text(void *user, const char *text, int length) {
    metadata *self = user;
    size_t taken = be_min((size_t)length, sizeof self->text - 1 - self->length);
    memcpy(self->text + self->length, text, taken);
    self->length += taken;
}

static void on_end(void *user, const char *name) {
    metadata *self = user;
    const be_tiff_directory *picture = &self->bands->picture;
    const char *text = self->text;
    (void)name;
    self->text[self->length] = '\0';
    if (self->target >= 0)
        take_value(picture, &text, &self->bands->no_data[self->target]);
    if (self->target == ALL_BANDS) {
        size_t count = 0;
        while (count < picture->samples && take_value(picture, &text, &self->joint[count]))
            count++;
        self->bands->no_data_is_joint = count == picture->samples;
    }
    self->target = NO_BAND;
}

/* As in GDAL, what is not XML holds no metadata. */
static be_status parse_metadata(be_tiff_bands *bands, const be_buffer *xml, be_no_data *joint) {
    if (xml->size == 0 || !memmem(xml->data, xml->size, "<", 1))
        return BE_OK;
    metadata self = {bands, NO_BAND, NO_BAND, .joint = joint};
    XML_Parser parser = XML_ParserCreate("ISO-8859-1"); /* Only ASCII matters here. */
    if (!parser)
        return be_fail_memory();
    XML_SetUserData(parser, &self);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    XML_Parse(parser, xml->data, (int)be_min(xml->size, LARGEST_SIDECAR), true);
    XML_ParserFree(parser);
    return BE_OK;
}

static be_status read_values(be_tiff_bands *self, const char *path, be_buffer *text) {
    be_tiff_directory *picture = &self->picture;
    BE_TRY(BE_NEW(self->no_data, 2 * (size_t)picture->samples));
    be_no_data *joint = self->no_data + picture->samples, tagged = {0};
    BE_TRY(be_tiff_read_tag(picture->handle.tiff, BE_GDAL_NO_DATA, TIFF_ASCII, text));
    BE_TRY(be_buffer_terminate(text));
    take_value(picture, &(const char *){text->data}, &tagged);
    picture->fill = tagged.sample;
    for (size_t band = 0; band < picture->samples; band++)
        self->no_data[band] = tagged;
    text->size = 0;
    BE_TRY(be_tiff_read_tag(picture->handle.tiff, BE_GDAL_METADATA, TIFF_ASCII, text));
    BE_TRY(parse_metadata(self, text, joint));
    char beside[PATH_MAX];
    if (find_beside(path, ".aux.xml", beside)) {
        be_stream *stream = NULL;
        text->size = 0;
        be_status status = be_stream_open(beside, &stream);
        if (status == BE_OK)
            status = be_stream_read_all(stream, LARGEST_SIDECAR, text);
        be_stream_close(stream);
        BE_TRY(status);
        BE_TRY(parse_metadata(self, text, joint));
    }
    if (self->no_data_is_joint)
        memcpy(self->no_data, joint, picture->samples * sizeof *joint);
    return BE_OK;
}

void be_tiff_forget_values(be_tiff_bands *self) {
    free(self->no_data);
    self->no_data = NULL;
}

be_status be_tiff_find_no_data(be_tiff_bands *self, const char *path) {
    be_buffer text = {0};
    be_status status = read_values(self, path, &text);
    be_buffer_free(&text);
    BE_TRY(status);
    BE_TRY(find_inner_mask(self, path));
    char beside[PATH_MAX];
    if (!self->mask.planes &&
        (find_beside(path, ".msk", beside) || find_beside(path, ".MSK", beside)) &&
        (status = open_outer_mask(self, beside)) != BE_OK)
        return be_fail(status, "its mask %s %s", beside, be_last_error());
    bool has_values = false;
    for (size_t band = 0; band < self->picture.samples; band++)
        has_values |= self->no_data[band].is_set;
    if (self->mask.planes || !has_values)
        be_tiff_forget_values(self);
    return BE_NEW(self->missing, 2 * (size_t)self->picture.width);
}

static be_status match_band(be_tiff_bands *self, size_t row, size_t band, uint8_t *matches) {
    const void *samples;
    if (self->mask.planes) {
        be_status status = be_tiff_directory_band(&self->mask, row,
                                                  band < self->mask.samples ? band : 0, &samples);
        if (status != BE_OK)
            return be_fail(status, "its mask %s", be_last_error());
        be_tiff_match(&self->mask, samples, 0, matches);
    } else if (self->no_data[band].is_set) {
        BE_TRY(be_tiff_directory_band(&self->picture, row, band, &samples));
        be_tiff_match(&self->picture, samples, self->no_data[band].sample, matches);
    } else {
        memset(matches, 0, self->picture.width);
    }
    return BE_OK;
}

be_status be_tiff_find_missing(be_tiff_bands *self, size_t row, size_t band,
                               const uint8_t **missing) {
    *missing = self->mask.planes || self->no_data ? self->missing : NULL;
    if (!*missing)
        return BE_OK;
    bool takes_colours = band == self->count, is_joint = self->no_data && self->no_data_is_joint;
    size_t first = takes_colours || is_joint ? 0 : be_tiff_stored_band(self, band);
    size_t count = is_joint ? self->picture.samples
                   : takes_colours && !self->is_palette && self->mask.samples != 1 ? 3
                                                                                   : 1;
    /* In 8 bits, one band at the value is a saturated colour, such as pure red where it is 0. */
    bool needs_all = is_joint || (self->no_data && self->picture.size == 1);
    size_t width = self->picture.width;
    uint8_t *found = self->missing, *matches = found + width;
    BE_TRY(match_band(self, row, first, found));
    for (size_t other = 1; other < count; other++) {
        BE_TRY(match_band(self, row, other, matches));
        for (size_t x = 0; x < width; x++)
            found[x] = needs_all ? found[x] & matches[x] : found[x] | matches[x];
    }
    return BE_OK;
}
