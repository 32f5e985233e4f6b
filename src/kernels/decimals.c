#include "kernels/decimals.h"

#include <math.h>

static size_t find_edges(const unsigned char *text, size_t blocks, uint32_t *edges) {
    size_t count = 0;
    for (uint32_t i = 0; i < blocks * BE_DECIMAL_BLOCK; i++)
        if (be_is_gap(text[i]) != (count % 2 == 0))
            edges[count++] = i;
    return count;
}

static float convert_word(const unsigned char *word, size_t length) {
    uint64_t digits = 0;
    size_t points = 0;
    double divisor = 1;
    if (length > BE_SHORT_DECIMAL)
        return NAN;
    for (const unsigned char *at = word; at < word + length; at++) {
        if (*at == '.') {
            points++;
            continue;
        }
        if (*at < '0' || *at > '9')
            return NAN;
        digits = 10 * digits + (uint64_t)(*at - '0');
        divisor *= points > 0 ? 10 : 1;
    }
    return points > 1 || points == length ? NAN : (float)((double)digits / divisor);
}

static void convert(const unsigned char *text, const uint32_t *edges, size_t words, float *values) {
    for (size_t i = 0; i < words; i++)
        values[i] = convert_word(text + edges[2 * i], edges[2 * i + 1] - edges[2 * i]);
}

const be_decimal_kernels be_decimal_kernels_reference = {find_edges, convert};

const be_decimal_kernels *be_decimal_kernels_for(size_t isa) {
    static const be_decimal_kernels *const ALL[] = {BE_FOR_EACH_ISA(&be_decimal_kernels)};
    return ALL[isa];
}
