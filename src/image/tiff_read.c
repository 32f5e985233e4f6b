/* A TIFF as an image in memory. Bands past the colours are dropped, except for alpha. */
#include "image/tiff_bands.h"

typedef struct decoder {
    be_tiff_bands *bands;
    be_image *image;
    size_t colours;
    bool is_adjusted; /* Whether the stored samples are other than the image's. */
    uint8_t (*table)[4], greys[UINT8_MAX + 1][4]; /* From a pixel of one byte to RGBA. */
    float *values;
    size_t missing;
} decoder;

static be_status choose_shape(decoder *self) {
    const be_tiff_bands *bands = self->bands;
    const be_tiff_directory *picture = &bands->picture;
    be_depth depth = picture->is_signed || picture->size > 2   ? BE_DEPTH_FLOAT
                     : picture->size == 1 || bands->is_palette ? BE_DEPTH_8
                                                               : BE_DEPTH_16;
    self->is_adjusted = depth == BE_DEPTH_FLOAT || bands->is_palette || picture->bits < 8 ||
                        picture->photometric == PHOTOMETRIC_MINISWHITE;
    bool is_rgba =
        depth == BE_DEPTH_8 && (self->is_adjusted || picture->photometric == PHOTOMETRIC_YCBCR);
    bool may_miss = depth != BE_DEPTH_FLOAT && (bands->mask.planes || bands->no_data);
    self->colours = is_rgba || bands->is_colour ? 3 : 1;
    if (is_rgba && picture->samples == 1 && picture->size == 1)
        self->table = bands->is_palette ? bands->colours : self->greys;
    for (size_t i = 0; self->table == self->greys && i >> picture->bits == 0; i++) {
        float grey = (float)i;
        be_tiff_bands_adjust(bands, 0, 1, &grey);
        memset(self->greys[i], (int)grey, 3);
        self->greys[i][3] = UINT8_MAX;
    }
    return be_image_allocate(self->image, picture->width, picture->height,
                             self->colours + (is_rgba || bands->alpha || may_miss), depth);
}

static void put_channel(const be_image *image, size_t y, size_t channel, const float *values) {
    size_t width = image->width, step = image->channels;
    void *row = be_image_row(image, y) + channel * be_depth_size(image->depth);
    for (size_t x = 0; image->depth == BE_DEPTH_8 && x < width; x++)
        ((uint8_t *)row)[x * step] = (uint8_t)values[x];
    for (size_t x = 0; image->depth == BE_DEPTH_16 && x < width; x++)
        ((uint16_t *)row)[x * step] = (uint16_t)values[x];
    for (size_t x = 0; image->depth == BE_DEPTH_FLOAT && x < width; x++)
        ((float *)row)[x * step] = values[x];
}

static be_status copy_channels(decoder *self, size_t y) {
    be_tiff_bands *bands = self->bands;
    const be_image *image = self->image;
    for (size_t channel = 0; channel < image->channels; channel++) {
        size_t band = channel == self->colours ? bands->alpha : bands->is_colour ? channel : 0;
        bool is_opaque = channel == self->colours && !bands->alpha;
        for (size_t x = 0; is_opaque && x < image->width; x++)
            self->values[x] = image->depth == BE_DEPTH_8 ? UINT8_MAX : UINT16_MAX;
        if (!is_opaque)
            BE_TRY(be_tiff_bands_read(bands, y, band, self->values));
        put_channel(image, y, channel, self->values);
    }
    return BE_OK;
}

static be_status copy_row(decoder *self, size_t y) {
    be_tiff_directory *picture = &self->bands->picture;
    size_t width = picture->width, channels = self->image->channels;
    bool is_alike = !self->is_adjusted && !picture->is_planar &&
                    picture->samples == self->colours + (self->bands->alpha > 0);
    bool gains_alpha = picture->samples == 3 && picture->size == 1 && channels == 4;
    if (!self->table && !(is_alike && (picture->samples == channels || gains_alpha)))
        return copy_channels(self, y);
    const unsigned char *from;
    unsigned char *to = be_image_row(self->image, y);
    BE_TRY(be_tiff_directory_row(picture, y, 0, &from));
    if (self->table) {
        for (size_t x = 0; x < width; x++)
            memcpy(to + 4 * x, self->table[from[x]], 4);
    } else if (picture->samples == channels) {
        memcpy(to, from, width * be_pixel_size(self->image));
    } else {
        for (size_t x = 0; x < width; x++) {
            memcpy(to + 4 * x, from + 3 * x, 3);
            to[4 * x + 3] = UINT8_MAX;
        }
    }
    return BE_OK;
}

/* An integer pixel becomes transparent, and a float NaN. */
static be_status clear_missing(decoder *self, size_t y) {
    const be_image *image = self->image;
    const uint8_t *missing;
    BE_TRY(be_tiff_find_missing(self->bands, y, self->bands->is_colour ? self->bands->count : 0,
                                &missing));
    size_t size = be_depth_size(image->depth), step = be_pixel_size(image);
    unsigned char *row = be_image_row(image, y);
    for (size_t x = 0; missing && x < image->width; x++) {
        if (!missing[x])
            continue;
        self->missing++;
        if (image->depth == BE_DEPTH_FLOAT)
            memcpy(row + x * step, (float[]){NAN, NAN, NAN}, self->colours * size);
        else /* Its first and last bytes are all of an alpha. */
            row[(x + 1) * step - size] = row[(x + 1) * step - 1] = 0;
    }
    return BE_OK;
}

static be_status read_picture(decoder *self, const char *path) {
    be_image *image = self->image;
    BE_TRY(choose_shape(self));
    BE_TRY(BE_NEW(self->values, image->width));
    for (size_t y = 0; y < image->height; y++) {
        BE_TRY(copy_row(self, y));
        BE_TRY(clear_missing(self, y));
    }
    be_note_no_data(path, self->missing, image->width * image->height);
    return be_image_orient(image, self->bands->picture.orientation);
}

be_status be_decode_tiff(const char *path, be_bytes file, be_image *image) {
    decoder self = {.image = image};
    be_status status = be_tiff_bands_open(path, file, &self.bands);
    if (status == BE_OK)
        status = read_picture(&self, path);
    be_tiff_bands_close(self.bands);
    free(self.values);
    return status;
}
