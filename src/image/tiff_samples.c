/* The types of a TIFF's samples. Each loop is written once, and inlined for each size. */
#include "image/tiff_directory.h"

#define FOR_A_SIZE __attribute__((always_inline)) static inline

FOR_A_SIZE uint64_t load(const void *samples, size_t index, size_t size) {
    return size == 1   ? ((const uint8_t *)samples)[index]
           : size == 2 ? ((const uint16_t *)samples)[index]
           : size == 4 ? ((const uint32_t *)samples)[index]
                       : ((const uint64_t *)samples)[index];
}

FOR_A_SIZE void gather(const unsigned char *restrict from, size_t step, size_t size, size_t count,
                       unsigned char *restrict to) {
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, from + i * step * size, size);
}

void be_tiff_gather(const void *from, size_t step, size_t size, size_t count, void *to) {
    if (size == 1 && step == 4) /* The compiler makes vectors of these two. */
        gather(from, 4, 1, count, to);
    else if (size == 1 && step == 0)
        gather(from, 0, 1, count, to);
    else if (size == 1)
        gather(from, step, 1, count, to);
    else if (size == 2)
        gather(from, step, 2, count, to);
    else if (size == 4)
        gather(from, step, 4, count, to);
    else
        gather(from, step, 8, count, to);
}

/* Floats of 16 and 24 bits have 5 and 7 bits of exponent. */
static float widen(uint32_t word, unsigned bits) {
    unsigned fraction_bits = bits == 16 ? 10 : 16, top = bits == 16 ? 31 : 127;
    uint32_t exponent = word >> fraction_bits & top, fraction = word & ((1U << fraction_bits) - 1);
    float value = exponent == top
                      ? NAN
                      : ldexpf((float)(exponent ? fraction | 1U << fraction_bits : 2 * fraction),
                               (int)exponent - (int)(top / 2 + fraction_bits));
    return word >> (bits - 1) ? -value : value;
}

/* The most significant bit comes first, whatever the file's byte order. */
FOR_A_SIZE void unpack_bits(const be_tiff_directory *self, const unsigned char *restrict from,
                            size_t count, size_t size, unsigned char *restrict to) {
    unsigned bits = self->bits, held = 0;
    uint64_t waiting = 0, sign = self->is_signed ? (uint64_t)1 << (bits - 1) : 0;
    for (size_t i = 0; i < count; i++) {
        for (; held < bits; held += 8)
            waiting = waiting << 8 | *from++;
        held -= bits;
        uint64_t sample = ((waiting >> held & (((uint64_t)1 << bits) - 1)) ^ sign) - sign;
        memcpy(to + i * size, &sample, size);
    }
}

/* Masks and scanned pages are large, so this takes a byte at a time. Gives how many it took. */
static size_t unpack_single_bits(const unsigned char *from, size_t count, unsigned char *to) {
    for (size_t i = 0; i < count / 8; i++) {
        uint64_t spread = from[i] * 0x8040201008040201U >> 7 & 0x0101010101010101U;
        memcpy(to + 8 * i, &spread, 8);
    }
    return count - count % 8;
}

void be_tiff_unpack(const be_tiff_directory *self, const unsigned char *from, size_t count,
                    unsigned char *to) {
    if (self->is_complex) {
        be_tiff_gather(from, 2, self->size, count, to);
    } else if (self->is_float) {
        for (size_t i = 0, size = self->bits / 8U; i < count; i++, from += size) {
            uint32_t word = from[0] | (uint32_t)from[1] << 8 | (size > 2 ? from[2] : 0U) << 16;
            memcpy(to + i * sizeof(float), &(float){widen(word, self->bits)}, sizeof(float));
        }
    } else if (self->size == 1) {
        size_t done = self->bits == 1 && !self->is_signed ? unpack_single_bits(from, count, to) : 0;
        unpack_bits(self, from + done / 8, count - done, 1, to + done);
    } else if (self->size == 2) {
        unpack_bits(self, from, count, 2, to);
    } else {
        unpack_bits(self, from, count, 4, to);
    }
}

FOR_A_SIZE void integers_to_floats(const be_tiff_directory *self, const void *samples, size_t size,
                                   float *restrict values) {
    size_t width = self->width;
    for (size_t x = 0; !self->is_signed && x < width; x++)
        values[x] =
            size < 4 ? (float)(int32_t)load(samples, x, size) : (float)load(samples, x, size);
    for (size_t x = 0; self->is_signed && x < width; x++)
        values[x] = size == 1   ? (float)((const int8_t *)samples)[x]
                    : size == 2 ? (float)((const int16_t *)samples)[x]
                    : size == 4 ? (float)((const int32_t *)samples)[x]
                                : (float)((const int64_t *)samples)[x];
}

void be_tiff_to_floats(const be_tiff_directory *self, const void *samples, float *values) {
    const double *wide = samples;
    if (self->is_float && self->size == 4)
        memcpy(values, samples, self->width * sizeof *values);
    else if (self->is_float)
        for (size_t x = 0; x < self->width; x++)
            values[x] = fabs(wide[x]) <= FLT_MAX ? (float)wide[x] : NAN;
    else if (self->size == 1)
        integers_to_floats(self, samples, 1, values);
    else if (self->size == 2)
        integers_to_floats(self, samples, 2, values);
    else if (self->size == 4)
        integers_to_floats(self, samples, 4, values);
    else
        integers_to_floats(self, samples, 8, values);
}

FOR_A_SIZE void match_integers(const void *samples, size_t size, size_t width, uint64_t no_data,
                               uint8_t *restrict matches) {
    uint64_t wanted = no_data & UINT64_MAX >> (64 - 8 * size);
    for (size_t x = 0; x < width; x++)
        matches[x] = load(samples, x, size) == wanted;
}

typedef union float_bits {
    uint64_t bits;
    float narrow;
    double wide;
} float_bits;

void be_tiff_match(const be_tiff_directory *self, const void *samples, uint64_t no_data,
                   uint8_t *restrict matches) {
    const float_bits wanted = {no_data};
    const double *wide = samples;
    size_t width = self->width;
    if (self->is_float && self->size == 4)
        for (size_t x = 0; x < width; x++)
            matches[x] = be_is_no_data(((const float *)samples)[x], wanted.narrow);
    else if (self->is_float)
        for (size_t x = 0; x < width; x++)
            matches[x] =
                wide[x] == wanted.wide ||
                fabs(wide[x] - wanted.wide) < 2 * FLT_EPSILON * fabs(wide[x] + wanted.wide);
    else if (self->size == 1)
        match_integers(samples, 1, width, no_data, matches);
    else if (self->size == 2)
        match_integers(samples, 2, width, no_data, matches);
    else if (self->size == 4)
        match_integers(samples, 4, width, no_data, matches);
    else
        match_integers(samples, 8, width, no_data, matches);
}

bool be_tiff_parse_sample(const be_tiff_directory *self, const char *text, size_t length,
                          uint64_t *sample) {
    double value;
    if (!be_parse_real(text, length, &value))
        value = NAN; /* NaN and the infinities are all no data, and need no match. */
    if (self->is_float) {
        float_bits stored = {0};
        if (self->size == 4)
            stored.narrow = be_nearest_float(value);
        else
            stored.wide = value;
        *sample = stored.bits;
        return !isnan(value);
    }
    /* A double cannot hold every integer of 64 bits, so plain digits are read as they are. */
    bool is_negative = value < 0;
    uint64_t magnitude, most = UINT64_MAX >> (64 - 8 * self->size);
    bool is_exact = be_parse_count(text + is_negative, length - is_negative, &magnitude);
    if (!is_exact) {
        magnitude = isnan(value) ? 0 : fabs(value) < 0x1p64 ? (uint64_t)round(fabs(value)) : most;
        is_exact = value == round(value) && fabs(value) < 0x1p64;
    }
    most = self->is_signed ? most / 2 + is_negative : is_negative ? 0 : most;
    *sample = is_negative ? -be_min(magnitude, most) : be_min(magnitude, most);
    return is_exact && magnitude <= most;
}
