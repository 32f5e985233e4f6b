/* Each plane in use keeps one row of pieces, unpacked and joined into rows of the whole width. */
#include "image/tiff_directory.h"

#include <unistd.h>

enum { LARGEST_WHOLE_STRIP = 1 << 22 };

typedef struct be_tiff_plane {
    be_tiff_handle handle; /* For scanlines, since a compressed strip is read from its start. */
    size_t first_row, end_row;
    unsigned char *rows;
} be_tiff_plane;

static tmsize_t read_bytes(thandle_t user, void *bytes, tmsize_t wanted) {
    be_tiff_handle *handle = user;
    const be_tiff_source *source = &handle->directory->source;
    size_t start = be_min(handle->at, source->bytes.size);
    tmsize_t size = (tmsize_t)be_min((size_t)wanted, source->bytes.size - start);
    handle->directory->is_cut_short |= size < wanted;
    if (source->bytes.data)
        memcpy(bytes, source->bytes.data + start, (size_t)size);
    else if ((size = pread(source->descriptor, bytes, (size_t)size, (off_t)start)) < 0)
        return size;
    handle->at += (size_t)size;
    return size;
}

static toff_t get_size(thandle_t user) {
    return ((be_tiff_handle *)user)->directory->source.bytes.size;
}

static toff_t seek(thandle_t user, toff_t offset, int whence) {
    be_tiff_handle *handle = user;
    return handle->at = offset + (whence == SEEK_CUR   ? handle->at
                                  : whence == SEEK_END ? get_size(user)
                                                       : 0);
}

static be_status fail(const be_tiff_directory *self) {
    if (self->is_cut_short)
        return BE_FAIL(BE_ERROR_INPUT, "is a truncated TIFF");
    return BE_FAIL(BE_ERROR_INPUT, "is a TIFF that cannot be read: %s",
                   self->error[0] ? self->error : "its layout is not valid");
}

static be_status open_handle(be_tiff_directory *self, be_tiff_handle *handle) {
    TIFFOpenOptions *options = be_tiff_options(self->error);
    if (!options)
        return be_fail_memory();
    *handle = (be_tiff_handle){.directory = self};
    handle->tiff = TIFFClientOpenExt("TIFF", "rm", handle, read_bytes, read_bytes, seek,
                                     be_tiff_close_nothing, get_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    return handle->tiff && !self->is_cut_short ? BE_OK : fail(self);
}

be_status be_tiff_directory_open(be_tiff_directory *self, be_tiff_source source) {
    self->source = source;
    return open_handle(self, &self->handle);
}

static size_t count_planes(const be_tiff_directory *self) {
    return self->is_planar ? self->samples : 1;
}

/* The bands that share a plane. */
static size_t count_interleaved(const be_tiff_directory *self) {
    return self->is_planar ? 1 : self->samples;
}

static size_t row_size(const be_tiff_directory *self) {
    return self->width * count_interleaved(self) * self->size;
}

static be_status find_sample_type(be_tiff_directory *self, uint16_t format) {
    self->is_complex = format == SAMPLEFORMAT_COMPLEXINT || format == SAMPLEFORMAT_COMPLEXIEEEFP;
    self->is_float = format == SAMPLEFORMAT_IEEEFP || format == SAMPLEFORMAT_COMPLEXIEEEFP;
    self->is_signed = format == SAMPLEFORMAT_INT || format == SAMPLEFORMAT_COMPLEXINT;
    unsigned bits = self->is_complex ? self->bits / 2U : self->bits;
    self->size = bits > 32 ? 8 : bits > 16 || self->is_float ? 4 : bits > 8 ? 2 : 1;
    bool is_known = self->is_complex ? self->bits == 16 * self->size
                    : self->is_float ? bits == 16 || bits == 24 || bits == 32 || bits == 64
                                     : (bits >= 1 && bits <= 32) || bits == 64;
    return is_known ? BE_OK
                    : BE_FAIL(BE_ERROR_INPUT, "is a TIFF with samples of an unknown type, %u bits",
                              self->bits);
}

static be_status read_layout(be_tiff_directory *self) {
    TIFF *tiff = self->handle.tiff;
    uint16_t format = SAMPLEFORMAT_UINT, planes = PLANARCONFIG_CONTIG;
    self->photometric = PHOTOMETRIC_MINISBLACK;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &self->width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &self->height);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &self->photometric);
    TIFFGetField(tiff, TIFFTAG_SAMPLEFORMAT, &format);
    TIFFGetField(tiff, TIFFTAG_PLANARCONFIG, &planes);
    TIFFGetField(tiff, TIFFTAG_COMPRESSION, &self->compression);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ORIENTATION, &self->orientation);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &self->samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &self->bits);
    self->is_planar = planes == PLANARCONFIG_SEPARATE && self->samples > 1;
    bool has_colours =
        self->samples >= 3 &&
        (self->photometric == PHOTOMETRIC_RGB ||
         (self->photometric == PHOTOMETRIC_YCBCR && self->compression == COMPRESSION_JPEG &&
          !self->is_planar && TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB)));
    self->is_converted = !has_colours && self->photometric != PHOTOMETRIC_MINISBLACK &&
                         self->photometric != PHOTOMETRIC_MINISWHITE &&
                         self->photometric != PHOTOMETRIC_PALETTE &&
                         self->photometric != PHOTOMETRIC_MASK;
    if (self->is_converted) {
        self->samples = 4;
        self->bits = 8;
        self->is_planar = false;
    }
    return find_sample_type(self, self->is_converted ? SAMPLEFORMAT_UINT : format);
}

static be_status choose_pieces(be_tiff_directory *self) {
    TIFF *tiff = self->handle.tiff;
    bool is_tiled = TIFFIsTiled(tiff);
    self->piece_width = self->width;
    self->piece_height = self->height;
    if (self->is_converted)
        return be_check_image_shape(self->width, self->height);
    if (is_tiled) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &self->piece_width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &self->piece_height);
    } else {
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &self->strip_rows);
        self->piece_height = self->strip_rows = (uint32_t)be_min(self->strip_rows, self->height);
        if (!self->source.bytes.data && TIFFStripSize64(tiff) > LARGEST_WHOLE_STRIP &&
            self->compression != COMPRESSION_JBIG) /* JBIG has no scanlines. */
            self->piece_height = 1;
    }
    self->piece_row_size =
        be_divide_up(be_times(self->piece_width, count_interleaved(self) * self->bits), 8);
    self->piece_size = be_times(self->piece_row_size, self->piece_height);
    if (self->piece_size == 0 || (!is_tiled && self->strip_rows == 0) ||
        self->piece_row_size != (is_tiled ? TIFFTileRowSize64(tiff) : TIFFScanlineSize64(tiff)))
        return fail(self);
    size_t kept = be_times(row_size(self), be_min(self->piece_height, self->height));
    if (be_max(self->piece_size, kept) > BE_TIFF_LARGEST_PIECE)
        return BE_FAIL(BE_ERROR_INPUT, "is a TIFF with a strip or a row of tiles of over 2 GiB");
    return BE_OK;
}

be_status be_tiff_directory_prepare(be_tiff_directory *self) {
    BE_TRY(read_layout(self));
    if (self->width == 0 || self->height == 0 ||
        be_max(self->width, self->height) > BE_MAX_IMAGE_SIDE)
        return be_check_image_shape(self->width, self->height);
    BE_TRY(choose_pieces(self));
    BE_TRY(BE_NEW(self->band, self->width * self->size));
    return BE_NEW(self->planes, count_planes(self));
}

void be_tiff_directory_close(be_tiff_directory *self) {
    for (size_t i = 0; self->planes && i < count_planes(self); i++) {
        if (self->planes[i].handle.tiff)
            TIFFClose(self->planes[i].handle.tiff);
        free(self->planes[i].rows);
    }
    if (self->handle.tiff)
        TIFFClose(self->handle.tiff);
    free(self->planes);
    free(self->piece);
    free(self->band);
    *self = (be_tiff_directory){0};
}

static be_status read_scanline(be_tiff_directory *self, uint32_t row, uint16_t number, void *to) {
    be_tiff_plane *plane = &self->planes[number];
    be_tiff_handle *handle = number == 0 ? &self->handle : &plane->handle;
    if (!handle->tiff) {
        BE_TRY(open_handle(self, handle));
        if (!TIFFSetSubDirectory(handle->tiff, TIFFCurrentDirOffset(self->handle.tiff)))
            return fail(self);
    }
    size_t strip_start = row - row % self->strip_rows;
    size_t next = plane->end_row <= row ? be_max(plane->end_row, strip_start) : strip_start;
    for (; next <= row; next++)
        if (TIFFReadScanline(handle->tiff, to, (uint32_t)next, number) < 0)
            return fail(self);
    return BE_OK;
}

static be_status load_piece(be_tiff_directory *self, uint32_t left, uint32_t top, uint16_t plane) {
    TIFF *tiff = self->handle.tiff;
    bool is_tiled = TIFFIsTiled(tiff), is_packed = be_tiff_is_packed(self);
    uint32_t index =
        is_tiled ? TIFFComputeTile(tiff, left, top, 0, plane) : TIFFComputeStrip(tiff, top, plane);
    size_t rows = be_min(self->piece_height, self->height - top),
           count = be_min(self->piece_width, self->width - left) * count_interleaved(self);
    unsigned char *to = self->planes[plane].rows + left * count_interleaved(self) * self->size;
    if (TIFFGetStrileByteCount(tiff, index) == 0) {
        for (size_t y = 0; y < rows; y++)
            be_tiff_gather(&self->fill, 0, self->size, count, to + y * row_size(self));
        return BE_OK;
    }
    bool is_direct = !is_tiled && !is_packed;
    if (!is_direct && !self->piece && !(self->piece = be_allocate_untouched(self->piece_size, 1)))
        return BE_ERROR_MEMORY;
    unsigned char *piece = is_direct ? to : self->piece;
    if (self->piece_height < self->strip_rows)
        BE_TRY(read_scanline(self, top, plane, piece));
    else if ((is_tiled ? TIFFReadEncodedTile
                       : TIFFReadEncodedStrip)(tiff, index, piece, (tmsize_t)self->piece_size) < 0)
        return fail(self);
    for (size_t y = 0; !is_direct && y < rows; y++) {
        if (is_packed)
            be_tiff_unpack(self, piece + y * self->piece_row_size, count, to + y * row_size(self));
        else
            memcpy(to + y * row_size(self), piece + y * self->piece_row_size, count * self->size);
    }
    return BE_OK;
}

static be_status load_rows(be_tiff_directory *self, size_t top, size_t number) {
    be_tiff_plane *plane = &self->planes[number];
    size_t rows = be_min(self->piece_height, self->height);
    self->error[0] = '\0';
    if (!plane->rows && !(plane->rows = be_allocate_untouched(rows, row_size(self))))
        return BE_ERROR_MEMORY;
    /* Asking for the file's own orientation leaves the rows as they are stored. */
    if (self->is_converted &&
        !TIFFReadRGBAImageOriented(self->handle.tiff, self->width, self->height,
                                   (void *)plane->rows, self->orientation, 1))
        return fail(self);
    for (size_t left = 0; !self->is_converted && left < self->width; left += self->piece_width)
        BE_TRY(load_piece(self, (uint32_t)left, (uint32_t)top, (uint16_t)number));
    plane->first_row = top;
    plane->end_row = top + rows;
    return BE_OK;
}

be_status be_tiff_directory_row(be_tiff_directory *self, size_t row, size_t plane,
                                const unsigned char **samples) {
    const be_tiff_plane *kept = &self->planes[plane];
    if (row < kept->first_row || row >= kept->end_row)
        BE_TRY(load_rows(self, row - row % self->piece_height, plane));
    *samples = kept->rows + (row - kept->first_row) * row_size(self);
    return BE_OK;
}

be_status be_tiff_directory_band(be_tiff_directory *self, size_t row, size_t band,
                                 const void **samples) {
    const unsigned char *stored;
    size_t step = count_interleaved(self);
    BE_TRY(be_tiff_directory_row(self, row, self->is_planar ? band : 0, &stored));
    if (step > 1)
        be_tiff_gather(stored + band * self->size, step, self->size, self->width, self->band);
    *samples = step > 1 ? self->band : stored;
    return BE_OK;
}
