/* Images and stencils as rows of red, green, blue and alpha. */
#include "plugins/pdf/drawing.h"

#include <string.h>
#include <zlib.h>

enum { STRIP_PIXELS = 1 << 20 };

/* Base 85 has five digits for four bytes, or `z` for four zeros. A last group may be short. */
static GByteArray *decode_base85(const char *text) {
    GByteArray *bytes = g_byte_array_new();
    while (*text && *text != '~') {
        uint32_t group = 0;
        guint digits = 0;
        if (*text == 'z') {
            digits = 5;
            text++;
        } else {
            for (int i = 0; i < 5; i++) {
                bool has_digit = *text && *text != '~';
                group = 85 * group + (has_digit ? (uint32_t)(*text++ - '!') : 84);
                digits += has_digit;
            }
        }
        group = GUINT32_TO_BE(group);
        g_byte_array_append(bytes, (const guint8 *)&group, digits - 1);
    }
    return bytes;
}

static size_t row_size(const be_pdf_mask *mask) {
    return (mask->width * mask->bits + 7) / 8;
}

static const char *entry(const char *dictionary, const char *key) {
    const char *found = strstr(dictionary, key);
    return found ? found + strlen(key) : "";
}

bool be_pdf_decode_mask(const char *dictionary, be_pdf_mask *mask) {
    mask->width = strtoul(entry(dictionary, "/width "), NULL, 10);
    mask->height = strtoul(entry(dictionary, "/height "), NULL, 10);
    mask->bits = strtoul(entry(dictionary, "/format //A"), NULL, 10);
    const char *source = entry(dictionary, "/source <");
    uLongf expected = row_size(mask) * mask->height, size = expected;
    if (!*source || !(mask->rows = g_try_malloc(size)))
        return false;
    GByteArray *bytes = decode_base85(source + 1);
    /* After a bar come four bytes of length, and then zlib's stream. */
    bool is_whole = *source == '|'
                        ? bytes->len > 4 &&
                              uncompress(mask->rows, &size, bytes->data + 4, bytes->len - 4) == Z_OK
                        : bytes->len == size;
    if (is_whole && *source != '|')
        memcpy(mask->rows, bytes->data, size);
    g_byte_array_unref(bytes);
    return is_whole && size == expected;
}

/* Which pixel of a mask lies under the centre of an image's. */
static size_t under(size_t pixel, size_t image_side, size_t mask_side) {
    return image_side == mask_side ? pixel : (2 * pixel + 1) * mask_side / (2 * image_side);
}

typedef struct picture {
    size_t width, height;
    const uint8_t *words; /* cairo's ARGB, where alpha is 0 or 255; or NULL for `color` alone. */
    uint32_t color, opaque;
    const be_pdf_mask *mask;
} picture;

static void convert_row(const picture *from, size_t y, uint8_t *rgba) {
    size_t width = from->width;
    for (size_t x = 0; x < width; x++) {
        uint32_t word = from->color;
        if (from->words)
            memcpy(&word, from->words + 4 * (y * width + x), sizeof word);
        word = GUINT32_TO_BE(word << 8 | (word | from->opaque) >> 24);
        memcpy(rgba + 4 * x, &word, sizeof word);
    }
    const be_pdf_mask *mask = from->mask;
    if (!mask)
        return;
    const uint8_t *row = mask->rows + under(y, from->height, mask->height) * row_size(mask);
    for (size_t x = 0; x < width; x++) {
        size_t at = under(x, width, mask->width);
        rgba[4 * x + 3] = mask->bits == 8 ? row[at] : (row[at / 8] >> (7 - at % 8) & 1) * UINT8_MAX;
    }
}

static be_status pass_picture(const picture *from, be_document_sink *sink) {
    size_t strip_rows = MIN(from->height, STRIP_PIXELS / from->width);
    uint8_t *rgba = g_malloc(4 * from->width * strip_rows);
    be_status status = BE_OK;
    for (size_t top = 0; status == BE_OK && top < from->height; top += strip_rows) {
        size_t rows = MIN(strip_rows, from->height - top);
        for (size_t y = 0; y < rows; y++)
            convert_row(from, top + y, rgba + 4 * from->width * y);
        status = sink->pixels(&(be_image){sizeof(be_image), from->width, rows, 4, BE_DEPTH_8, rgba},
                              sink->user);
    }
    g_free(rgba);
    sink->images++;
    return status;
}

be_status be_pdf_pass_image(cairo_surface_t *image, const be_pdf_mask *mask,
                            be_document_sink *sink) {
    bool has_alpha = cairo_image_surface_get_format(image) == CAIRO_FORMAT_ARGB32;
    return pass_picture(&(picture){(size_t)cairo_image_surface_get_width(image),
                                   (size_t)cairo_image_surface_get_height(image),
                                   cairo_image_surface_get_data(image),
                                   .opaque = has_alpha ? 0 : UINT32_MAX, .mask = mask},
                        sink);
}

be_status be_pdf_pass_stencil(const uint8_t *color, const be_pdf_mask *mask,
                              be_document_sink *sink) {
    uint32_t word = (uint32_t)(color[0] << 16 | color[1] << 8 | color[2]);
    return pass_picture(&(picture){mask->width, mask->height, .color = word, .mask = mask}, sink);
}
