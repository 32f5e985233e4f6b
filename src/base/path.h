/* File names. Results go into buffers of PATH_MAX bytes. */
#ifndef BE_BASE_PATH_H
#define BE_BASE_PATH_H

#include "base/error.h"

#include <besteffort/files.h>

#include <limits.h>
#include <stdbool.h>

void be_path_folder(const char *path, char *folder);
const char *be_path_base(const char *path);
be_status be_path_join(const char *folder, const char *name, char *path);
/* In any case. `extension` has its dot. */
bool be_path_has_extension(const char *path, const char *extension);
bool be_path_is_standard_output(const char *path);
/* Whether writing it again replaces it, as is not so for a device or a pipe. */
bool be_path_is_replaceable(const char *path);

#endif
