/* Finds a table's columns by name, or by number from 1. */
#ifndef BE_TABLE_COLUMN_NAMES_H
#define BE_TABLE_COLUMN_NAMES_H

#include "base/lexicon.h"
#include "stream/lines.h"

/* Start from zero. */
typedef struct be_column_names {
    size_t width;
    bool passes_over_unknown; /* An option may name columns that are not there. */
    be_lexicon exact, folded;
    be_buffer spelling;
} be_column_names;

/* `names` has one for each column, or none. Free the index even if this fails. */
be_status be_column_names_index(be_column_names *index, const be_strings *names, size_t width);
void be_column_names_free(be_column_names *index);

/* Gives the width if no column has the name. A name that is not there as it stands is compared
 * without case, control codes, and any mark of a comment or guard against a formula before it. */
be_status be_find_column(be_column_names *index, be_text name, size_t *column);

/* The value of `--option`: a name or a number. */
be_status be_find_option_column(be_column_names *index, const char *option, be_text value,
                                size_t *column);
/* Appends a size_t for each column of a list, which may be NULL. It has names, numbers and ranges
 * such as 2-5 or 7-, with commas between them. */
be_status be_list_columns(be_column_names *index, const char *option, const char *list,
                          be_buffer *columns);

#endif
