/* The lists that name a matrix's rows. */
#ifndef BE_CORPUS_NAME_LIST_H
#define BE_CORPUS_NAME_LIST_H

#include "base/string_list.h"

typedef enum be_names { BE_TITLES, BE_TITLES_OR_BLANKS, BE_IDS } be_names;

/* Reads a name on each line, or a table's column of them; there must be `rows`. */
be_status be_read_name_list(const char *path, be_names kind, size_t rows, be_strings *names);

#endif
