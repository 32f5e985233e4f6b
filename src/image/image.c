#include "image/image.h"

#include <math.h>
#include <string.h>

be_status be_check_image_shape(size_t width, size_t height) {
    if (width == 0 || height == 0 || be_max(width, height) > BE_MAX_IMAGE_SIDE ||
        width * height > BE_MAX_IMAGE_PIXELS)
        return BE_FAIL(BE_ERROR_INPUT, "is %zu x %zu pixels; the limits are 1 and %d million",
                       width, height, BE_MAX_IMAGE_PIXELS / 1000000);
    return BE_OK;
}

be_status be_image_allocate(be_image *image, size_t width, size_t height, size_t channels,
                            be_depth depth) {
    BE_TRY(be_check_image_shape(width, height));
    *image = (be_image){sizeof *image, width, height, channels, depth, NULL};
    image->pixels = be_allocate_untouched(width * height, be_pixel_size(image));
    return image->pixels ? BE_OK : BE_ERROR_MEMORY;
}

be_status be_image_adopt(be_image *ours, const be_image *theirs) {
    *ours = (be_image){0};
    BE_TRY(be_adopt_struct(ours, sizeof *ours, theirs, "be_image"));
    if (!ours->pixels || ours->channels < 1 || ours->channels > 4 || ours->depth > BE_DEPTH_FLOAT ||
        be_check_image_shape(ours->width, ours->height) != BE_OK)
        return BE_FAIL(BE_ERROR_ARGUMENT,
                       "the image has no pixels, or a shape that is out of range");
    return BE_OK;
}

be_status be_image_orient(be_image *image, unsigned orientation) {
    if (orientation < 2 || orientation > 8)
        return BE_OK;
    bool swaps = orientation >= 5;
    bool flips_x = orientation == 2 || orientation == 3 || orientation >= 7;
    bool flips_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    be_image upright;
    BE_TRY(be_image_allocate(&upright, swaps ? image->height : image->width,
                             swaps ? image->width : image->height, image->channels, image->depth));
    size_t size = be_pixel_size(image);
    for (size_t y = 0; y < upright.height; y++) {
        for (size_t x = 0; x < upright.width; x++) {
            size_t across = swaps ? y : x, down = swaps ? x : y;
            memcpy(be_image_row(&upright, y) + x * size,
                   be_image_row(image, flips_y ? image->height - 1 - down : down) +
                       (flips_x ? image->width - 1 - across : across) * size,
                   size);
        }
    }
    free(image->pixels);
    *image = upright;
    return BE_OK;
}

static void copy_as_rgb(const be_image *from, unsigned char *rgb) {
    size_t pixels = from->width * from->height;
    double low = 0, high = from->depth == BE_DEPTH_8 ? 255 : from->depth == BE_DEPTH_16 ? 65535 : 0;
    for (size_t i = 0; from->depth == BE_DEPTH_FLOAT && i < pixels * from->channels; i++) {
        double value = be_image_sample(from, i);
        low = isfinite(value) ? fmin(low, value) : low;
        high = isfinite(value) ? fmax(high, value) : high;
    }
    double scale = high > low ? 255 / (high - low) : 0;
    for (size_t i = 0; i < 3 * pixels; i++) {
        double value =
            be_image_sample(from, i / 3 * from->channels + (from->channels >= 3 ? i % 3 : 0));
        rgb[i] = isfinite(value) ? (unsigned char)lrint((value - low) * scale) : 0;
    }
}

be_status be_image_to_rgb(const be_image *image, be_image **copy) {
    be_image own;
    *copy = NULL;
    BE_TRY(be_image_adopt(&own, image));
    BE_TRY(BE_NEW(*copy, 1));
    be_status status = be_image_allocate(*copy, own.width, own.height, 3, BE_DEPTH_8);
    if (status == BE_OK) {
        copy_as_rgb(&own, (*copy)->pixels);
    } else {
        be_image_destroy(*copy);
        *copy = NULL;
    }
    return status;
}

void be_note_no_data(const char *name, uint64_t missing, uint64_t pixels) {
    if (missing > 0)
        be_note("%s: %zu pixel%s no data, of %zu", name, (size_t)missing,
                missing == 1 ? " is" : "s are", (size_t)pixels);
}

bool be_is_tiff(be_bytes head) {
    return be_bytes_start_with(head, "II*\0", 4) || be_bytes_start_with(head, "MM\0*", 4) ||
           be_bytes_start_with(head, "II+\0", 4) || be_bytes_start_with(head, "MM\0+", 4);
}

typedef be_status decoder(be_bytes file, be_image *image);

static decoder *find_decoder(be_bytes head) {
    static const struct {
        const char *magic;
        size_t length;
        decoder *decode;
    } FORMATS[] = {
        {"\x89PNG", 4, be_decode_png},
        {"\xff\xd8\xff", 3, be_decode_jpeg},
        {"GIF8", 4, be_decode_gif},
    };
    for (size_t i = 0; i < BE_COUNT(FORMATS); i++)
        if (be_bytes_start_with(head, FORMATS[i].magic, FORMATS[i].length))
            return FORMATS[i].decode;
    bool is_pnm = head.size > 2 && head.data[0] == 'P' && head.data[1] >= '1' &&
                  head.data[1] <= '6' && (head.data[2] <= ' ' || head.data[2] == '#');
    return is_pnm ? be_decode_pnm : NULL;
}

be_status be_file_is_image(const char *path, bool *is_image) {
    be_stream *stream = NULL;
    be_bytes head;
    be_status status = be_stream_open(path, &stream);
    if (status == BE_OK)
        status = be_stream_peek(stream, 4, &head);
    *is_image = status == BE_OK && (find_decoder(head) || be_is_tiff(head));
    be_stream_close(stream);
    return status;
}

static be_status decode_stream(be_stream *stream, be_buffer *file, be_image *image) {
    be_bytes head;
    BE_TRY(be_stream_peek(stream, 4, &head));
    decoder *decode = find_decoder(head);
    if (!decode && !be_is_tiff(head))
        return BE_FAIL(BE_ERROR_INPUT, "%s: is not a PNG, JPEG, GIF, TIFF or PNM image",
                       stream->name);
    BE_TRY(be_stream_read_all(stream, BE_MAX_IMAGE_FILE, file));
    be_bytes bytes = {file->data, file->size};
    be_status status = decode ? decode(bytes, image) : be_decode_tiff(stream->name, bytes, image);
    return status == BE_OK ? BE_OK : be_fail(status, "%s: %s", stream->name, be_last_error());
}

be_status be_image_decode(be_stream *stream, be_image **image) {
    BE_TRY(BE_NEW(*image, 1));
    be_buffer file = {0};
    be_status status = decode_stream(stream, &file, *image);
    be_buffer_free(&file);
    if (status != BE_OK) {
        be_image_destroy(*image);
        *image = NULL;
    }
    return status;
}

be_status be_image_read(const char *path, be_image **image) {
    BE_REQUIRE(image);
    *image = NULL;
    BE_REQUIRE(path);
    be_stream *stream = NULL;
    be_status status = be_stream_open(path, &stream);
    if (status == BE_OK)
        status = be_image_decode(stream, image);
    be_stream_close(stream);
    return status;
}

void be_image_destroy(be_image *image) {
    if (image)
        free(image->pixels);
    free(image);
}
