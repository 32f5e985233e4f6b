/* Any line could be a name, so comments and a header are dropped only if the count then fits. */
#include "corpus/name_list.h"

#include "corpus/list_rows.h"
#include "corpus/titles.h"

typedef struct reader {
    be_list_rows list;
    be_names kind;
    size_t rows;
    be_buffer name;
    size_t filled; /* Lines that are not blank. */
} reader;

/* How the names are cut from the rows. */
typedef struct layout {
    enum { WHOLE_LINES, SOLE_CELLS, ONE_COLUMN } form;
    size_t first_row, column;
} layout;

/* pandas calls a nameless column 0, and R calls it x. */
static bool find_header(const reader *self, layout *found) {
    static const char *const TITLES[] = {"title", "titles", "name", "document", "0", "x"};
    static const char *const IDS[] = {"id", "ids", "_id", "doc_id", "0", "x"};
    const be_list_rows *list = &self->list;
    size_t first = 0;
    while (first < list->count &&
           (be_list_row_at(list, first)->count == 0 ||
            strncmp(be_list_line(list, be_list_row_at(list, first)).data, "# ", 2) == 0))
        first++;
    if (first == list->count)
        return false;
    const be_list_row *header = be_list_row_at(list, first);
    size_t column = BE_NO_COLUMN;
    for (size_t turn = 0; turn < 2 && column == BE_NO_COLUMN; turn++)
        column = be_list_find_column(
            list, header, (self->kind == BE_IDS) == (turn == 0) ? IDS : TITLES, BE_COUNT(IDS));
    /* Blanks part the words of any title, but R quotes its cells, and leaves out its first name. */
    bool has_columns = list->sheet.separator != ' ' || be_list_line(list, header).data[0] == '"';
    bool is_short = header->count + 1 == list->sheet.usual_count && first + 1 < list->count &&
                    be_list_line(list, header).data[0] == '"' &&
                    be_list_line(list, header + 1).data[0] == '"' &&
                    header[1].count > header->count;
    *found = (layout){header->count > 1 || is_short ? ONE_COLUMN : SOLE_CELLS, first + 1,
                      column + is_short};
    return column != BE_NO_COLUMN && (header->count == 1 || has_columns);
}

/* With no header, a table shows in rows that count up beside the names, or in quotation marks
 * around every name, or around every one that holds a comma. */
static layout find_layout(const reader *self) {
    const be_list_rows *list = &self->list;
    size_t numbered = 0, quoted = 0, quoted_commas = 0, commas = 0;
    uint64_t base = 0, number;
    for (size_t i = 0; i < list->count; i++) {
        const be_list_row *row = be_list_row_at(list, i);
        be_text line = be_list_line(list, row);
        if (row->count == 2 && be_parse_whole(be_list_cell(list, row, 0), &number)) {
            base = numbered == 0 ? number : base;
            numbered += base <= 1 && number == base + numbered;
        }
        bool is_quoted = line.data[0] == '"' && be_list_sole_cell(list, row).length < line.length;
        quoted += is_quoted;
        commas += strchr(line.data, ',') != NULL;
        quoted_commas += is_quoted && strchr(line.data, ',');
    }
    if (numbered == self->filled && numbered > 1 && list->sheet.separator != ' ')
        return (layout){ONE_COLUMN, 0, 1};
    bool is_table = quoted == self->filled || (commas > 0 && quoted_commas == commas);
    return (layout){is_table ? SOLE_CELLS : WHOLE_LINES, 0, 0};
}

static be_status keep_names(reader *self, bool keeps_blanks, be_strings *names) {
    const be_list_rows *list = &self->list;
    bool fits = (keeps_blanks ? list->count : self->filled) == self->rows;
    layout cut;
    if (fits || !find_header(self, &cut))
        cut = find_layout(self);
    be_strings_free(names);
    for (size_t i = cut.first_row; i < list->count; i++) {
        const be_list_row *row = be_list_row_at(list, i);
        be_text line = be_list_line(list, row);
        if (!fits && strncmp(line.data, "# ", 2) == 0)
            continue;
        if (cut.form == ONE_COLUMN && cut.first_row > 0 && row->count > list->sheet.usual_count &&
            row->count > be_list_row_at(list, cut.first_row - 1)->count)
            return BE_FAIL(
                BE_ERROR_INPUT,
                "%s:%zu: has more cells than the header; quote a name that holds the separator",
                list->sheet.lines.stream->name, row->line);
        BE_TRY(be_title_clean(cut.form == ONE_COLUMN ? be_list_cell(list, row, cut.column)
                              : cut.form == SOLE_CELLS && line.data[0] == '"'
                                  ? be_list_sole_cell(list, row)
                                  : line,
                              &self->name));
        if (self->name.size > 0 || (keeps_blanks && names->count < self->rows))
            BE_TRY(be_strings_add(names, self->name.data, self->name.size));
    }
    return BE_OK;
}

static be_status choose_names(reader *self, const char *path, be_strings *names) {
    const be_list_rows *list = &self->list;
    for (size_t i = 0; i < list->count; i++)
        self->filled += be_list_line(list, be_list_row_at(list, i)).length > 0;
    BE_TRY(keep_names(self, false, names));
    if (self->kind == BE_TITLES_OR_BLANKS &&
        (names->count != self->rows || list->count == self->rows))
        BE_TRY(keep_names(self, true, names));
    if (names->count == self->rows)
        return BE_OK;
    return BE_FAIL(
        BE_ERROR_INPUT, "%s: has %zu %s, one on each line, but the matrix has %zu rows%s", path,
        self->filled, self->kind == BE_IDS ? "ids" : "titles", self->rows,
        self->kind == BE_TITLES && list->count == self->rows ? "; empty titles need --ids" : "");
}

be_status be_read_name_list(const char *path, be_names kind, size_t rows, be_strings *names) {
    reader self = {.kind = kind, .rows = rows};
    be_status status = be_list_rows_read(&self.list, path, NULL);
    if (status == BE_ERROR_INPUT && self.list.count == 0 && kind != BE_IDS)
        be_fail(status, "%s; for gensim's pickle, use datasets/gensim_titles.py", be_last_error());
    if (status == BE_OK)
        status = choose_names(&self, path, names);
    be_list_rows_free(&self.list);
    be_buffer_free(&self.name);
    return status;
}
