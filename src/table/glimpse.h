/* The first rows of a table, by which its header and the roles of its columns are judged. */
#ifndef BE_TABLE_GLIMPSE_H
#define BE_TABLE_GLIMPSE_H

#include "base/string_list.h"
#include "stream/lines.h"

enum { BE_GLIMPSED_ROWS = 200 };

/* Zero has no rows. */
typedef struct be_glimpse {
    be_strings cells;
    size_t first, end; /* The rows that count. The caller moves `first` past a header. */
    struct {
        size_t start, count, width, line;
    } rows[BE_GLIMPSED_ROWS];
} be_glimpse;

/* `width` counts the empty cells after the `count` others too. */
be_status be_glimpse_add(be_glimpse *glimpse, const be_text *cells, size_t count, size_t width,
                         size_t line);
be_text be_glimpse_cell(const be_glimpse *glimpse, size_t row, size_t column);

/* What a column holds, apart from missing values. */
typedef struct be_contents {
    size_t numbers, fractions, words;
    bool counts_rows; /* Every row has a whole number, above the one before. */
} be_contents;

be_contents be_glimpse_column(const be_glimpse *glimpse, size_t column);
/* How many rows have this in the column. */
size_t be_glimpse_count(const be_glimpse *glimpse, size_t column, be_text cell);
bool be_glimpse_has_repeats(const be_glimpse *glimpse, size_t column);
/* Whether every row has a word or a whole number of its own. */
bool be_glimpse_has_ids(const be_glimpse *glimpse, size_t column);

#endif
