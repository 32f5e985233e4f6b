/* Numbers to and from text, whatever the locale. */
#ifndef BE_BASE_NUMBER_H
#define BE_BASE_NUMBER_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Both need the whole text to be the number. */
bool be_parse_count(const char *text, size_t length, uint64_t *value);
/* Finite and decimal, with a point or a comma. */
bool be_parse_real(const char *text, size_t length, double *value);

/* snprintf in the C locale. Returns the length that the whole text has. */
size_t be_format(char *text, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
size_t be_vformat(char *text, size_t size, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

#endif
