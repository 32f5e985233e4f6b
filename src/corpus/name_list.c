/* Any line could be a name, so comments and a header are dropped only if the count then fits. */
#include "corpus/name_list.h"

#include "base/number.h"
#include "corpus/list_rows.h"
#include "corpus/titles.h"

/* How the names are cut from the rows. */
typedef struct layout {
    enum { WHOLE_LINES, SOLE_CELLS, ONE_COLUMN } form;
    size_t first_row, column;
    const char *heading; /* NULL without a header. */
} layout;

typedef struct reader {
    be_list_rows list;
    be_names kind;
    size_t rows;
    be_buffer name;
    size_t filled; /* Lines that are not blank. */
    layout cut;
} reader;

/* pandas calls a nameless column 0, and R calls it x. */
static const char *const TITLES[] = {"title", "titles", "name", "document", "0", "x"};
static const char *const IDS[] = {"id", "ids", "_id", "doc_id", "0", "x"};

static bool is_header(const reader *self, size_t first, layout *found) {
    const be_list_rows *list = &self->list;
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
                      column + is_short, be_list_cell(list, header, column).data};
    return column != BE_NO_COLUMN && (header->count == 1 || has_columns);
}

/* Below a title, a header counts only if as many lines follow it as the matrix has rows. */
static bool find_header(const reader *self, layout *found) {
    const be_list_rows *list = &self->list;
    for (size_t i = 0, opening = 0, left = self->filled;
         i < list->count && opening <= BE_MOST_OPENING_LINES; i++) {
        be_text line = be_list_line(list, be_list_row_at(list, i));
        left -= line.length > 0;
        if (be_list_row_at(list, i)->count == 0 || strncmp(line.data, "# ", 2) == 0)
            continue;
        if ((opening++ == 0 || left == self->rows) && is_header(self, i, found))
            return true;
    }
    return false;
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
        return (layout){ONE_COLUMN, 0, 1, NULL};
    bool is_table = quoted == self->filled || (commas > 0 && quoted_commas == commas);
    return (layout){is_table ? SOLE_CELLS : WHOLE_LINES, 0, 0, NULL};
}

static be_status keep_names(reader *self, bool keeps_blanks, be_strings *names) {
    const be_list_rows *list = &self->list;
    bool fits = (keeps_blanks ? list->count : self->filled) == self->rows;
    layout cut;
    if (fits || !find_header(self, &cut))
        cut = find_layout(self);
    self->cut = cut;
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

static void report(const reader *self, const char *path) {
    const be_list_rows *list = &self->list;
    const char *names = self->kind == BE_IDS ? "ids" : "titles";
    size_t split = 0;
    for (size_t i = 0; i < list->count; i++)
        split += be_list_row_at(list, i)->count > 1;
    be_row_numbers numbers = {0};
    for (size_t i = self->cut.first_row; self->cut.column > 0 && i < list->count; i++)
        if (be_list_row_at(list, i)->count > 0)
            be_row_numbers_add(&numbers, be_list_cell(list, be_list_row_at(list, i), 0));
    be_note_if_shuffled(&numbers, path, 0);
    if (self->cut.heading)
        be_note("%s: read %zu %s from the column '%s', under the header on line %zu", path,
                self->rows, names, self->cut.heading,
                be_list_row_at(list, self->cut.first_row - 1)->line);
    else if (self->cut.form == ONE_COLUMN)
        be_note("%s: read %zu %s from column 2, as column 1 counts the rows", path, self->rows,
                names);
    else if (split == self->filled && split > 1 && list->sheet.separator != ' ')
        be_note("%s: taking whole lines for %s; if it is a table, head their column '%s'", path,
                names, self->kind == BE_IDS ? "id" : "title");
}

static be_status choose_names(reader *self, const char *path, be_strings *names) {
    const be_list_rows *list = &self->list;
    for (size_t i = 0; i < list->count; i++)
        self->filled += be_list_line(list, be_list_row_at(list, i)).length > 0;
    BE_TRY(keep_names(self, false, names));
    if (self->kind == BE_TITLES_OR_BLANKS &&
        (names->count != self->rows || list->count == self->rows))
        BE_TRY(keep_names(self, true, names));
    if (names->count == self->rows) {
        report(self, path);
        return BE_OK;
    }
    const char *name = self->kind == BE_IDS ? "id" : "title", *hint = "";
    size_t count = self->cut.heading ? names->count : self->filled;
    if (self->kind == BE_TITLES && list->count - self->cut.first_row == self->rows)
        hint = "; empty titles need --ids";
    else if (!self->cut.heading && count == self->rows + 1)
        hint = self->kind == BE_IDS ? "; a header must call their column 'id'"
                                    : "; a header must call their column 'title'";
    return BE_FAIL(BE_ERROR_INPUT,
                   "%s: has %zu %s%s, one on each line, but the matrix has %zu rows%s", path, count,
                   name, be_plural(count), self->rows, hint);
}

be_status be_read_name_list(const char *path, be_names kind, size_t rows, be_strings *names) {
    reader self = {.kind = kind, .rows = rows};
    be_status status =
        be_list_rows_read(&self.list, path, NULL, kind == BE_IDS ? IDS : TITLES, BE_COUNT(IDS));
    if (status == BE_ERROR_INPUT && kind != BE_IDS && strstr(be_last_error(), "Python pickle"))
        be_fail(status, "%s; for gensim's pickle, use datasets/gensim_titles.py", be_last_error());
    if (status == BE_OK)
        status = choose_names(&self, path, names);
    be_list_rows_free(&self.list);
    be_buffer_free(&self.name);
    return status;
}
