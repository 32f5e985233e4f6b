/* PBM, PGM and PPM, plain and raw. */
#include "image/image.h"

typedef struct decoder {
    be_bytes file;
    size_t at;
    bool is_plain, is_bitmap;
    size_t maximum;
} decoder;

static be_status fail_with(const char *cause) {
    return BE_FAIL(BE_ERROR_INPUT, "is a damaged PNM image: %s", cause);
}

static void skip_gap(decoder *self) {
    for (bool in_comment = false; self->at < self->file.size; self->at++) {
        unsigned char c = self->file.data[self->at];
        in_comment = c == '#' || (in_comment && c != '\n' && c != '\r');
        if (!in_comment && c > ' ')
            break;
    }
}

static be_status take_number(decoder *self, size_t most_digits, size_t *value) {
    skip_gap(self);
    size_t start = self->at;
    for (*value = 0; self->at < self->file.size && self->at - start < most_digits; self->at++) {
        unsigned digit = self->file.data[self->at] - (unsigned)'0';
        if (digit > 9)
            break;
        *value = *value * 10 + digit;
    }
    return self->at > start
               ? BE_OK
               : fail_with(start == self->file.size ? "it is truncated" : "a number is expected");
}

static be_status take_sample(decoder *self, size_t x, size_t *value) {
    const unsigned char *next = self->file.data + self->at;
    if (self->is_plain)
        return take_number(self, self->is_bitmap ? 1 : 18, value);
    if (self->is_bitmap) {
        *value = next[x / 8] >> (7 - x % 8) & 1;
    } else {
        *value = self->maximum > UINT8_MAX ? (size_t)next[0] << 8 | next[1] : next[0];
        self->at += self->maximum > UINT8_MAX ? 2 : 1;
    }
    return BE_OK;
}

static be_status read_row(decoder *self, const be_image *image, unsigned char *row) {
    size_t top = image->depth == BE_DEPTH_16 ? UINT16_MAX : UINT8_MAX, value;
    for (size_t x = 0; x < image->width * image->channels; x++) {
        BE_TRY(take_sample(self, x, &value));
        if (value > self->maximum)
            return fail_with("a sample is above the stated maximum");
        if (self->maximum != top)
            value = ((self->is_bitmap ? !value : value) * top + self->maximum / 2) / self->maximum;
        if (image->depth == BE_DEPTH_16)
            ((uint16_t *)row)[x] = (uint16_t)value;
        else
            row[x] = (unsigned char)value;
    }
    if (self->is_bitmap && !self->is_plain)
        self->at += be_divide_up(image->width, 8);
    return BE_OK;
}

be_status be_decode_pnm(be_bytes file, be_image *image) {
    unsigned kind = file.data[1] - (unsigned)'1';
    decoder self = {file, 2, kind < 3, kind % 3 == 0, 1};
    size_t width, height, channels = kind % 3 == 2 ? 3 : 1;
    BE_TRY(take_number(&self, 18, &width));
    BE_TRY(take_number(&self, 18, &height));
    if (!self.is_bitmap)
        BE_TRY(take_number(&self, 18, &self.maximum));
    if (self.maximum == 0 || self.maximum > UINT16_MAX)
        return fail_with("its maximum is not from 1 to 65535");
    be_depth depth = self.maximum > UINT8_MAX ? BE_DEPTH_16 : BE_DEPTH_8;
    size_t row_size = self.is_plain    ? width
                      : self.is_bitmap ? be_divide_up(width, 8)
                                       : be_times(width, channels * be_depth_size(depth));
    if (be_plus(++self.at, be_times(row_size, height)) > file.size)
        return fail_with("it is truncated");
    BE_TRY(be_image_allocate(image, width, height, channels, depth));
    for (size_t y = 0; y < height; y++)
        BE_TRY(read_row(&self, image, be_image_row(image, y)));
    return BE_OK;
}
