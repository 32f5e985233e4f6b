#include "corpus/list_rows.h"

#include "table/cells.h"

/* A spreadsheet may end every line with its separator, though there is only one column. */
static be_status find_trailer(be_sheet *sheet, char *trailer) {
    enum { LINES = 50 };
    char last = '\0';
    size_t seen = 0;
    for (size_t offset = 0; seen < LINES;) {
        be_text line;
        BE_TRY(be_lines_look_ahead(&sheet->lines, &offset, &line));
        if (!line.data)
            break;
        if (line.length == 0)
            continue;
        if (seen++ > 0 && line.data[line.length - 1] != last)
            return BE_OK;
        last = line.data[line.length - 1];
    }
    if (seen > 1 && (last == ',' || last == ';'))
        sheet->separator = *trailer = last;
    return BE_OK;
}

be_status be_list_rows_read(be_list_rows *list, const char *path, be_recognize_fn *recognize,
                            const char *const *headings, size_t heading_count) {
    be_sheet *sheet = &list->sheet;
    char trailer = '\0';
    BE_TRY(be_sheet_open(sheet, path, recognize, NULL));
    BE_TRY(find_trailer(sheet, &trailer));
    for (;; list->count++) {
        BE_TRY(be_cells_read(sheet));
        if (!sheet->lines.line.data)
            return BE_OK;
        be_list_row row = {sheet->lines.number, list->texts.count, sheet->count,
                           sheet->looks_like_comment};
        be_text line = be_text_trim(sheet->lines.line);
        while (line.length > 0 && line.data[line.length - 1] == trailer)
            line.length--;
        BE_TRY(be_buffer_append(&list->rows, &row, sizeof row));
        BE_TRY(be_strings_add(&list->texts, line.data, line.length));
        for (size_t i = 0; i < sheet->count; i++)
            BE_TRY(be_strings_add(&list->texts, sheet->cells[i].data, sheet->cells[i].length));
        sheet->cells_span_lines |=
            list->count <= BE_MOST_OPENING_LINES && (row.count == 1 || sheet->separator != ' ') &&
            be_list_find_column(list, &row, headings, heading_count) != BE_NO_COLUMN;
    }
}

void be_list_rows_free(be_list_rows *list) {
    be_sheet_close(&list->sheet);
    be_strings_free(&list->texts);
    be_buffer_free(&list->rows);
}

size_t be_list_find_column(const be_list_rows *list, const be_list_row *row,
                           const char *const *lower_case, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (size_t column = 0; column < row->count; column++)
            if (be_text_is(be_list_cell(list, row, column), lower_case[i]))
                return column;
    return BE_NO_COLUMN;
}
