#include "image/image.h"

#include <setjmp.h>
#include <stdio.h>

/* These two need what is above, and in this order. */
#include <jpeglib.h>

#include <jerror.h>

enum { EXIF_MARKER = JPEG_APP0 + 1 };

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
    for (jpeg_saved_marker_ptr at = jpeg->marker_list; at && !self->orientation; at = at->next)
        self->orientation = be_exif_orientation((be_bytes){at->data, at->data_length});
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
