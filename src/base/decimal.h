/* The one scanner of decimal numbers. It is inline because reading a large matrix is little else.
 * Other code calls be_parse_real, which also takes the rarer forms. */
#ifndef BE_BASE_DECIMAL_H
#define BE_BASE_DECIMAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { BE_MOST_DECIMAL_DIGITS = 19, BE_MOST_DECIMAL_PLACES = 30 };

/* The number is digits / 10^places. */
typedef struct be_decimal {
    uint64_t digits;
    ptrdiff_t places;
    bool is_negative;
} be_decimal;

static inline bool be_is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Appends a run of digits to `digits`, eight at a time as the bytes of one word where it can. */
static inline const char *be_scan_digits(const char *at, const char *end, uint64_t *digits) {
    static const uint64_t POWERS[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    for (uint64_t word; end - at >= (ptrdiff_t)sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        word ^= UINT64_C(0x3030303030303030);
        uint64_t others =
            ((word + UINT64_C(0x7676767676767676)) | word) & UINT64_C(0x8080808080808080);
        size_t count = others ? (size_t)__builtin_ctzll(others) / 8 : 8;
        if (count == 0)
            return at;
        word <<= 64 - 8 * count;
        word = (word * 2561 >> 8) & UINT64_C(0x00ff00ff00ff00ff);
        word = (word * 6553601 >> 16) & UINT64_C(0x0000ffff0000ffff);
        *digits = *digits * POWERS[count] + (word * UINT64_C(42949672960001) >> 32);
        if (count < 8)
            return at + count;
    }
    for (; at < end && be_is_digit(*at); at++)
        *digits = *digits * 10 + (uint64_t)(*at - '0');
    return at;
}

/* Scans the usual forms, such as 12, -0.5 and 1.5e-03, from `at`, which is before `end`. Returns
 * where the number ends, or NULL if there is none or it does not fit a be_decimal. */
__attribute__((always_inline)) static inline const char *
be_scan_decimal(const char *at, const char *end, be_decimal *number) {
    *number = (be_decimal){.is_negative = *at == '-'};
    const char *start = at += number->is_negative;
    if (end - at > 1 && at[1] == '.' && be_is_digit(*at))
        number->digits = (uint64_t)(*at++ - '0');
    else
        at = be_scan_digits(at, end, &number->digits);
    ptrdiff_t count = at - start;
    bool has_leading_zero = count > 0 && *start == '0';
    if (at < end && *at == '.') {
        const char *fraction = at + 1;
        at = be_scan_digits(fraction, end, &number->digits);
        count += number->places = at - fraction;
    }
    if (end - at > 3 && (*at | 0x20) == 'e' && (at[1] == '-' || at[1] == '+') &&
        be_is_digit(at[2]) && be_is_digit(at[3])) {
        number->places += (at[1] == '-' ? 1 : -1) * (ptrdiff_t)((at[2] - '0') * 10 + (at[3] - '0'));
        at += 4;
    }
    bool fits = count > 0 && count - has_leading_zero <= BE_MOST_DECIMAL_DIGITS &&
                number->places >= 0 && number->places <= BE_MOST_DECIMAL_PLACES;
    return fits ? at : NULL;
}

/* Whether both the digits and the power of ten are doubles, so that the quotient is rounded once.
 */
static inline bool be_decimal_is_exact(be_decimal number) {
    return number.digits <= UINT64_C(1) << 53 && number.places <= 22;
}

/* The nearest double if be_decimal_is_exact, and otherwise near enough to be made a float. */
static inline double be_decimal_value(be_decimal number) {
    static const double POWERS[BE_MOST_DECIMAL_PLACES + 1] = {
        1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10,
        1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21,
        1e22, 1e23, 1e24, 1e25, 1e26, 1e27, 1e28, 1e29, 1e30};
    double size = (double)number.digits / POWERS[number.places];
    return number.is_negative ? -size : size;
}

#endif
