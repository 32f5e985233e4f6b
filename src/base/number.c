#include "base/number.h"

#include "base/decimal.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_NUMBER_LENGTH = 400 };

static locale_t c_locale;
static pthread_once_t c_locale_once = PTHREAD_ONCE_INIT;

static void make_c_locale(void) {
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* Returns the locale to go back to. */
static locale_t enter_c_locale(void) {
    pthread_once(&c_locale_once, make_c_locale);
    return uselocale(c_locale);
}

bool be_parse_count(const char *text, size_t length, uint64_t *value) {
    *value = 0;
    for (size_t i = 0; i < length; i++)
        if (!be_is_digit(text[i]) || __builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, (uint64_t)(text[i] - '0'), value))
            return false;
    return length > 0;
}

/* The C library takes what the scanner leaves, several times more slowly. */
__attribute__((noinline)) static bool parse_rare_form(const char *text, size_t length,
                                                      double *value) {
    char copy[MAX_NUMBER_LENGTH + 1];
    for (size_t i = 0; i < length; i++) {
        char c = text[i];
        if (c == ',')
            c = '.';
        if (!be_is_digit(c) && c != '.' && c != '-' && c != '+' && c != 'e' && c != 'E')
            return false;
        copy[i] = c;
    }
    copy[length] = '\0';
    char *end;
    locale_t previous = enter_c_locale();
    *value = strtod(copy, &end);
    uselocale(previous);
    return end == copy + length && isfinite(*value);
}

bool be_parse_real(const char *text, size_t length, double *value) {
    if (length == 0 || length > MAX_NUMBER_LENGTH)
        return false;
    be_decimal number;
    const char *end = be_scan_decimal(text, text + length, &number);
    if (end != text + length || !be_decimal_is_exact(number))
        return parse_rare_form(text, length, value);
    *value = be_decimal_value(number);
    return true;
}

size_t be_vformat(char *text, size_t size, const char *format, va_list arguments) {
    locale_t previous = enter_c_locale();
    int length = vsnprintf(text, size, format, arguments);
    uselocale(previous);
    return length < 0 ? 0 : (size_t)length;
}

size_t be_format(char *text, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t length = be_vformat(text, size, format, arguments);
    va_end(arguments);
    return length;
}
