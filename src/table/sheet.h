/* The one reader of delimited text: rows of cells, whatever separates and quotes them. */
#ifndef BE_TABLE_SHEET_H
#define BE_TABLE_SHEET_H

#include "base/string_list.h"
#include "stream/lines.h"

#define BE_NO_COLUMN SIZE_MAX

typedef struct be_quoted_row be_quoted_row;

typedef struct be_sheet {
    be_lines lines; /* Its line is the whole of the current row, and its number the row's first. */
    /* Set by the caller, unless the file may be a plain list, where one line can open with a
     * quotation mark and a later one end in another. */
    bool cells_span_lines;
    char separator;     /* A space stands for any run of blanks. */
    bool is_recognized; /* The separator was chosen by what the cells hold. */
    size_t usual_count; /* The commonest count of cells in the first rows. */
    /* The current row, trimmed and without empty cells at its end. No cells: the file has ended. */
    const be_text *cells;
    size_t count;
    size_t width; /* The count with those empty cells. */
    /* It starts as a comment does. The caller judges, since a title may start that way too. */
    bool looks_like_comment;
    bool is_remark; /* It does so beyond doubt, unlike #red or #1000. */

    be_strings header;         /* A name for each column, once a header is taken. */
    size_t columns, first_row; /* Set by the header, or else by the first row that is checked. */

    be_buffer cell_storage;
    be_quoted_row *quoted;
    size_t further_lines;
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

/* Starts `ahead`, from zero, on a copy of those of the first rows that are yet to be read. */
be_status be_sheet_look_ahead(const be_sheet *sheet, be_sheet *ahead);

/* Moves to the next row that is not empty. */
be_status be_sheet_next(be_sheet *sheet);

/* Empty past the row's end. */
static inline be_text be_sheet_cell(const be_sheet *sheet, size_t column) {
    return column < sheet->count ? sheet->cells[column] : (be_text){"", 0};
}

/* Takes the current row for the header. If it is one cell short, as R writes it, the first column
 * gets an empty name. */
be_status be_sheet_take_header(be_sheet *sheet);

static inline be_text be_sheet_name(const be_sheet *sheet, size_t column) {
    return be_text_of(column < sheet->header.count ? be_strings_get(&sheet->header, column) : "");
}

/* The column with the earliest of these names, in any case, or BE_NO_COLUMN. */
size_t be_sheet_find_column(const be_sheet *sheet, const char *const *lower_case, size_t count);
/* What R and pandas put above row names: nothing, or `Unnamed: 0` or `...1` once saved again. */
bool be_is_row_names_heading(be_text name);
/* `id`, `user_id`, `PassengerId` and the like. */
bool be_is_id_name(be_text name);

/* Fails if the current row is ragged. */
be_status be_sheet_check_row(be_sheet *sheet);
be_status be_fail_in_cell(const char *file, size_t row, size_t column, be_text name,
                          const char *cause);
/* Returns BE_ERROR_INPUT, with "FILE: row R, column C ('NAME'): message". */
be_status be_sheet_fail(const be_sheet *sheet, size_t column, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* A whole number from 0, which NumPy and pandas may write as 7.0 or 7.0e+00. */
bool be_parse_whole(be_text cell, uint64_t *value);

/* Follows a column, to tell whether it numbers the rows from 0 or 1, but in another order than
 * theirs. Start from zero. */
typedef struct be_row_numbers {
    uint64_t count, last, least, most, sum;
    bool has_others, has_falls;
} be_row_numbers;

void be_row_numbers_add(be_row_numbers *numbers, be_text cell);
/* Says so if it does, since the order of the file is what counts. */
void be_note_if_shuffled(const be_row_numbers *numbers, const char *file, size_t column);

#endif
