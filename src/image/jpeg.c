#include "image/image.h"

#include <setjmp.h>
#include <stdio.h>

/* These two need what is above, and in this order. */
#include <jpeglib.h>

#include <jerror.h>

enum { EXIF_MARKER = JPEG_APP0 + 1, EXIF_PREFIX = 6, ORIENTATION_TAG = 0x112, ENTRY_SIZE = 12 };

typedef struct decoder {
    struct jpeg_decompress_struct jpeg; /* First, since the callbacks are given it. */
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    unsigned orientation;
} decoder;

static void on_error(j_common_ptr jpeg) {
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    be_fail(BE_ERROR_INPUT, "is a JPEG that cannot be read: %s", message);
    longjmp(((decoder *)jpeg)->escape, 1);
}

/* After these warnings libjpeg would make up the missing pixels. */
static void on_message(j_common_ptr jpeg, int level) {
    int code = jpeg->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER ||
                      code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        on_error(jpeg);
}

/* Zero past the end. */
static size_t exif_number(be_bytes tiff, size_t offset, size_t size) {
    size_t value = 0;
    for (size_t i = 0; offset + size <= tiff.size && i < size; i++)
        value = value << 8 | tiff.data[offset + (tiff.data[0] == 'M' ? i : size - 1 - i)];
    return value;
}

static unsigned find_orientation(jpeg_saved_marker_ptr marker) {
    for (; marker; marker = marker->next) {
        if (!be_bytes_start_with((be_bytes){marker->data, marker->data_length}, "Exif\0",
                                 EXIF_PREFIX))
            continue;
        be_bytes tiff = {marker->data + EXIF_PREFIX, marker->data_length - EXIF_PREFIX};
        size_t directory = exif_number(tiff, 4, 4);
        for (size_t i = 0; i < exif_number(tiff, directory, 2); i++) {
            size_t entry = directory + 2 + i * ENTRY_SIZE;
            size_t size = exif_number(tiff, entry + 2, 2) == 4 ? 4 : 2; /* Some write a long. */
            if (exif_number(tiff, entry, 2) == ORIENTATION_TAG)
                return (unsigned)exif_number(tiff, entry + 8, size);
        }
    }
    return 1;
}

/* Adobe stores the inks inverted. No colour profile is applied. */
static void from_inks(const unsigned char *inks, bool are_inverted, size_t width,
                      unsigned char *rgb) {
    unsigned flip = are_inverted ? 0 : 255;
    for (size_t x = 0; x < width; x++)
        for (size_t c = 0; c < 3; c++)
            rgb[3 * x + c] =
                (unsigned char)(((inks[4 * x + c] ^ flip) * (inks[4 * x + 3] ^ flip) + 127) / 255);
}

static be_status read_pixels(decoder *self, be_bytes file, be_image *image) {
    j_decompress_ptr jpeg = &self->jpeg;
    if (setjmp(self->escape))
        return BE_ERROR_INPUT;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, file.data, file.size);
    jpeg_save_markers(jpeg, EXIF_MARKER, UINT16_MAX);
    jpeg_read_header(jpeg, TRUE);
    self->orientation = find_orientation(jpeg->marker_list);
    bool has_inks = jpeg->out_color_space == JCS_CMYK;
    if (!has_inks && jpeg->out_color_space != JCS_GRAYSCALE)
        jpeg->out_color_space = JCS_RGB;
    BE_TRY(be_image_allocate(image, jpeg->image_width, jpeg->image_height,
                             jpeg->out_color_space == JCS_GRAYSCALE ? 1 : 3, BE_DEPTH_8));
    jpeg_start_decompress(jpeg);
    JSAMPARRAY inks =
        jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, 4 * jpeg->image_width, 1);
    for (size_t y = 0; y < image->height; y++) {
        JSAMPROW row = be_image_row(image, y);
        jpeg_read_scanlines(jpeg, has_inks ? inks : &row, 1);
        if (has_inks)
            from_inks(inks[0], jpeg->saw_Adobe_marker, image->width, row);
    }
    return BE_OK;
}

be_status be_decode_jpeg(be_bytes file, be_image *image) {
    decoder self = {0};
    self.jpeg.err = jpeg_std_error(&self.errors);
    self.errors.error_exit = on_error;
    self.errors.emit_message = on_message;
    be_status status = read_pixels(&self, file, image);
    jpeg_destroy_decompress(&self.jpeg);
    return status == BE_OK ? be_image_orient(image, self.orientation) : status;
}
