/* libpng's classic interface, since the simplified one alters samples. */
#include "image/image.h"
#include "store/output.h"

#include <png.h>
#include <string.h>

static void on_error(png_structp png, png_const_charp message) {
    be_fail(BE_ERROR_INPUT, "is a damaged PNG: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static void read_bytes(png_structp png, png_bytep bytes, size_t size) {
    be_bytes *rest = png_get_io_ptr(png);
    if (size > rest->size)
        png_error(png, "it is truncated");
    memcpy(bytes, rest->data, size);
    *rest = (be_bytes){rest->data + size, rest->size - size};
}

static be_status read_pixels(png_structp png, png_infop info, be_image *image) {
    if (setjmp(png_jmpbuf(png)))
        return BE_ERROR_INPUT;
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);
    png_set_expand(png);
    png_set_swap(png);
    bool has_colour = png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR;
    bool has_alpha = (png_get_color_type(png, info) & PNG_COLOR_MASK_ALPHA) ||
                     png_get_valid(png, info, PNG_INFO_tRNS);
    BE_TRY(be_image_allocate(image, png_get_image_width(png, info), png_get_image_height(png, info),
                             (has_colour ? 3U : 1U) + has_alpha,
                             png_get_bit_depth(png, info) == 16 ? BE_DEPTH_16 : BE_DEPTH_8));
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (png_get_rowbytes(png, info) != image->width * be_pixel_size(image))
        png_error(png, "its chunks disagree about transparency");
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < image->height; y++)
            png_read_row(png, be_image_row(image, y), NULL);
    png_read_end(png, info); /* The EXIF chunk may follow the pixels. */
    png_uint_32 size = 0;
    png_bytep exif = NULL;
    png_get_eXIf_1(png, info, &size, &exif);
    return be_image_orient(image, be_exif_orientation((be_bytes){exif, size}));
}

be_status be_decode_png(be_bytes file, be_image *image) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &file, read_bytes);
    be_status status = info ? read_pixels(png, info, image) : be_fail_memory();
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

static void write_bytes(png_structp png, png_bytep bytes, size_t size) {
    if (be_buffer_append(png_get_io_ptr(png), bytes, size) != BE_OK)
        png_error(png, "out of memory");
}

static void flush_nothing(png_structp png) {
    (void)png;
}

static be_status write_pixels(png_structp png, png_infop info, const be_image *image) {
    static const int TYPES[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGB_ALPHA};
    if (setjmp(png_jmpbuf(png)))
        return be_fail_memory();
    png_set_user_limits(png, BE_MAX_IMAGE_SIDE, BE_MAX_IMAGE_SIDE);
    png_set_IHDR(png, info, (png_uint_32)image->width, (png_uint_32)image->height,
                 image->depth == BE_DEPTH_16 ? 16 : 8, TYPES[image->channels - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_compression_level(png, 3); /* Several times as fast as the default, for a tenth more. */
    png_write_info(png, info);
    png_set_swap(png);
    for (size_t y = 0; y < image->height; y++)
        png_write_row(png, be_image_row(image, y));
    png_write_end(png, NULL);
    return BE_OK;
}

be_status be_encode_png(const be_image *image, be_buffer *file) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, file, write_bytes, flush_nothing);
    be_status status = info ? write_pixels(png, info, image) : be_fail_memory();
    png_destroy_write_struct(&png, &info);
    return status;
}

be_status be_image_write_png(const be_image *image, const char *path) {
    BE_REQUIRE(image, path);
    be_image ours;
    BE_TRY(be_image_adopt(&ours, image));
    if (ours.depth == BE_DEPTH_FLOAT)
        return BE_FAIL(BE_ERROR_ARGUMENT, "%s: PNG cannot hold floating-point pixels", path);
    be_output *output;
    BE_TRY(be_output_open(path, &output));
    be_buffer file = {0};
    be_status status = be_encode_png(&ours, &file);
    if (status == BE_OK)
        be_output_write(output, file.data, file.size);
    be_buffer_free(&file);
    return be_output_finish(output, status);
}
