/* A list of names, which may turn out to be a table, held in memory until that is settled. */
#ifndef BE_CORPUS_LIST_ROWS_H
#define BE_CORPUS_LIST_ROWS_H

#include "table/sheet.h"

enum { BE_MOST_OPENING_LINES = 4 }; /* Above a header. */

typedef struct be_list_row {
    size_t line;         /* Its number in the file. */
    size_t first, count; /* In `texts`: the whole line, and then that many cells. */
    bool looks_like_comment;
} be_list_row;

/* Start from zero, and free it even if reading fails. */
typedef struct be_list_rows {
    be_sheet sheet;
    be_strings texts;
    be_buffer rows;
    size_t count;
} be_list_rows;

/* Keeps blank rows too. `recognize` is as for be_sheet_open. Under one of these headings, which are
 * in lower case, a quoted cell may span lines. */
be_status be_list_rows_read(be_list_rows *list, const char *path, be_recognize_fn *recognize,
                            const char *const *headings, size_t heading_count);
void be_list_rows_free(be_list_rows *list);

static inline const be_list_row *be_list_row_at(const be_list_rows *list, size_t row) {
    return (const be_list_row *)list->rows.data + row;
}

static inline be_text be_list_line(const be_list_rows *list, const be_list_row *row) {
    return be_text_of(be_strings_get(&list->texts, row->first));
}

/* Empty past the row's end. */
static inline be_text be_list_cell(const be_list_rows *list, const be_list_row *row,
                                   size_t column) {
    return be_text_of(column < row->count ? be_strings_get(&list->texts, row->first + 1 + column)
                                          : "");
}

/* The row as a table of one column has it: its line, without any quotation marks around it. */
static inline be_text be_list_sole_cell(const be_list_rows *list, const be_list_row *row) {
    return row->count == 1 ? be_list_cell(list, row, 0) : be_list_line(list, row);
}

/* The column in which a row has the earliest of these names, in any case, or BE_NO_COLUMN. */
size_t be_list_find_column(const be_list_rows *list, const be_list_row *row,
                           const char *const *lower_case, size_t count);

#endif
