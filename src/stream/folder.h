#ifndef BE_STREAM_FOLDER_H
#define BE_STREAM_FOLDER_H

#include "base/string_list.h"

/* Whether any part of a relative path is hidden, or is bookkeeping that a desktop leaves behind. */
bool be_path_is_hidden(const char *path);

/* Adds the relative path of every ordinary file at any depth of a folder, in byte order within each
 * folder. Follows links to files, but not to folders. Counts what it passes over in `skipped`. */
be_status be_list_folder(const char *folder, be_strings *paths, size_t *skipped);

#endif
