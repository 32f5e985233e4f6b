/* The value of option --name, or an error that says what it takes. */
#ifndef BE_BASE_OPTION_H
#define BE_BASE_OPTION_H

#include "base/error.h"

#include <stdbool.h>

typedef enum be_range {
    BE_RANGE_ANY,
    BE_RANGE_POSITIVE,
    BE_RANGE_SHARE,  /* At least 0 and below 1. */
    BE_RANGE_PERCENT /* Above 1, which catches a share given by mistake, and at most 100. */
} be_range;

be_status be_option_count(const char *name, const char *text, size_t low, size_t high,
                          size_t *value);
be_status be_option_real(const char *name, const char *text, be_range range, double *value);
be_status be_option_choice(const char *name, const char *text, const char *const *choices,
                           size_t count, size_t *choice);

enum { BE_OPTION_NAME_SIZE = 64 };

/* Takes the first `--name` or `--name=value` out of a program's arguments; false if there is none.
 * The next argument is its value too, if it has none and `is_flag` says no. */
bool be_option_take(int *argc, char **argv, bool (*is_flag)(const char *name, void *user),
                    void *user, char name[BE_OPTION_NAME_SIZE], const char **value);

/* A program's arguments as a shell would need them. */
void be_spell_command(char *text, size_t size, int argc, char *const *argv);

#endif
