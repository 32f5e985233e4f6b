/* Text that is nothing but numbers, between blanks or commas, read in parallel and in any order. */
#ifndef BE_TABLE_NUMBER_TEXT_H
#define BE_TABLE_NUMBER_TEXT_H

#include "stream/whole_file.h"

#include <besteffort/team.h>

typedef struct be_number_text {
    const be_whole_file *file;
    bool has_commas;
    size_t chunks;
    size_t *firsts; /* How many numbers come before each chunk; one more than there are chunks. */
    size_t count, on_first_line;
    bool has_row_on_each_line; /* For the caller to set: reading then refuses a ragged row. */
} be_number_text;

/* Counts the numbers. Leaves `count` at 0 if the text holds anything else, such as a header, a
 * comment or decimal commas, which take the reader of tables. Free `firsts` even if this fails. */
be_status be_number_text_index(be_number_text *text, const be_whole_file *file, be_team *team);

/* Reads `count` numbers from the one numbered `first`. Errors name a row and a column, given
 * `width`. */
be_status be_number_text_read(const be_number_text *text, be_team *team, size_t first, size_t count,
                              size_t width, float *values);

#endif
