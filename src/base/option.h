/* Takes options out of a program's arguments. besteffort/arguments.h reads their values. */
#ifndef BE_BASE_OPTION_H
#define BE_BASE_OPTION_H

#include "base/error.h"

#include <besteffort/arguments.h>

#include <stdbool.h>

enum { BE_OPTION_NAME_SIZE = 64 };

/* Takes the first `--name` or `--name=value` out of a program's arguments; false if there is none.
 * The next argument is its value too, if it has none and `is_flag` says no. */
bool be_option_take(int *argc, char **argv, bool (*is_flag)(const char *name, void *user),
                    void *user, char name[BE_OPTION_NAME_SIZE], const char **value);

#endif
