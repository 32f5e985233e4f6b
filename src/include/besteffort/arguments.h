/* For a program that has options of its own beside those of be_options_parse. */
#ifndef BESTEFFORT_ARGUMENTS_H
#define BESTEFFORT_ARGUMENTS_H

#include <besteffort/status.h>

#include <stddef.h>

typedef enum be_range {
    BE_RANGE_ANY,
    BE_RANGE_POSITIVE,
    BE_RANGE_SHARE,  /* At least 0 and below 1. */
    BE_RANGE_PERCENT /* Above 1, which catches a share given by mistake, and at most 100. */
} be_range;

/* Each reads `text` as the value of the option `--name`, or fails with a message that says what the
 * option takes. A choice is given as its index. */
BE_API be_status be_option_count(const char *name, const char *text, size_t low, size_t high,
                                 size_t *value);
BE_API be_status be_option_real(const char *name, const char *text, be_range range, double *value);
BE_API be_status be_option_choice(const char *name, const char *text, const char *const *choices,
                                  size_t count, size_t *choice);

/* Writes a program's arguments as a shell would need them, cut to fit `size` bytes, for a study's
 * `command`. It stops at an argument that is NULL. */
BE_API void be_spell_command(char *text, size_t size, int argc, char *const *argv);

#endif
