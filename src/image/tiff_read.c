/* Grey and RGB samples are read as they are stored. Anything else goes through libtiff's RGBA. */
#include "image/tiff.h"

typedef struct decoder {
    be_bytes file;
    size_t at;
    bool is_cut_short; /* libtiff would do without a palette that it cannot read. */
    TIFF *tiff;
    char error[BE_TIFF_MESSAGE];
    be_tiff_layout layout;
    uint32_t piece_width, piece_height; /* A piece is a strip or a tile. */
    unsigned char *piece;
} decoder;

static tmsize_t read_bytes(thandle_t handle, void *bytes, tmsize_t wanted) {
    decoder *self = handle;
    size_t start = be_min(self->at, self->file.size);
    size_t size = be_min((size_t)wanted, self->file.size - start);
    memcpy(bytes, self->file.data + start, size);
    self->at += size;
    self->is_cut_short |= size < (size_t)wanted;
    return (tmsize_t)size;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    decoder *self = handle;
    return self->at = offset + (whence == SEEK_CUR   ? self->at
                                : whence == SEEK_END ? self->file.size
                                                     : 0);
}

static toff_t get_size(thandle_t handle) {
    return ((decoder *)handle)->file.size;
}

static be_status fail(const decoder *self) {
    if (self->is_cut_short)
        return BE_FAIL(BE_ERROR_INPUT, "is a truncated TIFF");
    return BE_FAIL(BE_ERROR_INPUT, "is a TIFF that cannot be read: %s",
                   self->error[0] ? self->error : "its layout is not valid");
}

static bool is_unsigned(const decoder *self) {
    return self->layout.format != SAMPLEFORMAT_INT && self->layout.format != SAMPLEFORMAT_IEEEFP;
}

static void copy_piece(const decoder *self, size_t left, size_t top, size_t plane,
                       be_image *image) {
    bool is_planar = self->layout.planes == PLANARCONFIG_SEPARATE;
    size_t size = self->layout.bits / 8U, step = is_planar ? size : size * self->layout.samples;
    size_t channels = is_planar ? 1 : image->channels, our_size = be_depth_size(image->depth);
    size_t width = be_min(self->piece_width, image->width - left);
    for (size_t y = 0; y < be_min(self->piece_height, image->height - top); y++) {
        const unsigned char *from = self->piece + y * self->piece_width * step;
        unsigned char *to =
            be_image_row(image, top + y) + left * be_pixel_size(image) + plane * our_size;
        if (image->depth != BE_DEPTH_FLOAT && step == be_pixel_size(image)) {
            memcpy(to, from, width * step);
            continue;
        }
        for (size_t x = 0; x < width; x++, from += step, to += be_pixel_size(image)) {
            for (size_t c = 0; image->depth == BE_DEPTH_FLOAT && c < channels; c++)
                ((float *)to)[c] = be_tiff_sample(&self->layout, from + c * size);
            if (image->depth != BE_DEPTH_FLOAT)
                memcpy(to, from, channels * size);
        }
    }
}

static be_status read_piece(decoder *self, uint32_t left, uint32_t top, uint16_t plane,
                            tmsize_t size) {
    TIFF *tiff = self->tiff;
    tmsize_t read =
        TIFFIsTiled(tiff)
            ? TIFFReadTile(tiff, self->piece, left, top, 0, plane)
            : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), self->piece, size);
    return read < 0 ? fail(self) : BE_OK;
}

/* Bands past the colours are dropped, unless the first of them is alpha. */
static size_t count_channels(const decoder *self) {
    return (self->layout.photometric == PHOTOMETRIC_RGB ? 3U : 1U) + self->layout.has_alpha;
}

static be_status read_plain(decoder *self, be_image *image) {
    TIFF *tiff = self->tiff;
    be_depth depth = !is_unsigned(self) || self->layout.bits > 16 ? BE_DEPTH_FLOAT
                     : self->layout.bits == 16                    ? BE_DEPTH_16
                                                                  : BE_DEPTH_8;
    BE_TRY(be_image_allocate(image, self->layout.width, self->layout.height, count_channels(self),
                             depth));
    self->piece_width = self->layout.width;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &self->piece_height);
    if (TIFFIsTiled(tiff)) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &self->piece_width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &self->piece_height);
    }
    tmsize_t size = TIFFIsTiled(tiff) ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
    if (size <= 0 || size > BE_TIFF_LARGEST_PIECE || self->piece_width == 0 ||
        self->piece_height == 0)
        return fail(self);
    if (!(self->piece = be_allocate_untouched((size_t)size, 1)))
        return BE_ERROR_MEMORY;
    size_t planes = self->layout.planes == PLANARCONFIG_SEPARATE ? image->channels : 1;
    for (size_t plane = 0; plane < planes; plane++) {
        for (size_t top = 0; top < self->layout.height; top += self->piece_height) {
            for (size_t left = 0; left < self->layout.width; left += self->piece_width) {
                BE_TRY(read_piece(self, (uint32_t)left, (uint32_t)top, (uint16_t)plane, size));
                copy_piece(self, left, top, plane, image);
            }
        }
    }
    return BE_OK;
}

static be_status read_converted(decoder *self, uint16_t orientation, be_image *image) {
    BE_TRY(be_image_allocate(image, self->layout.width, self->layout.height, 4, BE_DEPTH_8));
    /* Asking for the file's own orientation leaves the rows as they are stored. */
    if (!TIFFReadRGBAImageOriented(self->tiff, self->layout.width, self->layout.height,
                                   image->pixels, orientation, 1))
        return fail(self);
    return BE_OK;
}

static be_status read_picture(decoder *self, be_image *image) {
    self->layout = be_tiff_layout_of(self->tiff);
    uint16_t orientation = self->layout.orientation;
    self->error[0] = '\0';
    BE_TRY(self->layout.is_plain ? read_plain(self, image)
                                 : read_converted(self, orientation, image));
    return be_image_orient(image, orientation);
}

be_status be_decode_tiff(be_bytes file, be_image *image) {
    decoder self = {.file = file};
    TIFFOpenOptions *options = be_tiff_options(self.error);
    if (!options)
        return be_fail_memory();
    self.tiff = TIFFClientOpenExt("TIFF", "rm", &self, read_bytes, read_bytes, seek,
                                  be_tiff_close_nothing, get_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    if (!self.tiff)
        return fail(&self);
    be_status status = self.is_cut_short ? fail(&self) : read_picture(&self, image);
    TIFFClose(self.tiff);
    free(self.piece);
    return status;
}
