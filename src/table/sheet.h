/* The one reader of delimited text: rows of cells, whatever separates and quotes them. */
#ifndef BE_TABLE_SHEET_H
#define BE_TABLE_SHEET_H

#include "stream/lines.h"

typedef struct be_sheet {
    be_lines lines;
    char separator;     /* A space stands for any run of blanks. */
    bool is_recognized; /* The separator was chosen by what the cells hold. */
    size_t usual_count; /* The commonest count of cells in the first rows. */
    /* The current row, trimmed and without empty cells at its end. No cells: the file has ended. */
    const be_text *cells;
    size_t count;
    size_t width; /* The count with those empty cells. */
    /* It starts as a comment does. The caller judges, since a title may start that way too. */
    bool looks_like_comment;
    be_buffer cell_storage, text_storage;
} be_sheet;

/* How many of a row's cells the caller can make sense of. */
typedef size_t be_recognize_fn(const be_text *cells, size_t count, void *user);

/* Start from zero, and close it even if opening fails. The separator is the one under which most of
 * the first rows have two cells that `recognize` accepts; failing that, the first that most rows
 * hold.
 */
be_status be_sheet_open(be_sheet *sheet, const char *path, be_recognize_fn *recognize, void *user);
/* The same, for a sheet whose lines are open already. */
be_status be_sheet_begin(be_sheet *sheet, be_recognize_fn *recognize, void *user);
void be_sheet_close(be_sheet *sheet);

/* Moves to the next row that is not empty. */
be_status be_sheet_next(be_sheet *sheet);

#endif
