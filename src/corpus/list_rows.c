#include "corpus/list_rows.h"

#include "table/cells.h"

be_status be_list_rows_read(be_list_rows *list, const char *path, be_recognize_fn *recognize) {
    be_sheet *sheet = &list->sheet;
    BE_TRY(be_sheet_open(sheet, path, recognize, NULL));
    for (;; list->count++) {
        BE_TRY(be_cells_read(sheet));
        if (!sheet->lines.line.data)
            return BE_OK;
        be_list_row row = {sheet->lines.number, list->texts.count, sheet->count,
                           sheet->looks_like_comment};
        be_text line = be_text_trim(sheet->lines.line);
        BE_TRY(be_buffer_append(&list->rows, &row, sizeof row));
        BE_TRY(be_strings_add(&list->texts, line.data, line.length));
        for (size_t i = 0; i < sheet->count; i++)
            BE_TRY(be_strings_add(&list->texts, sheet->cells[i].data, sheet->cells[i].length));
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
