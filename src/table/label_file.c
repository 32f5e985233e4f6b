/* A label may hold any separator, so a whole line is one unless the file shows that it is a table:
 * by a header, or by a first column that tells its rows apart while the last one repeats. */
#include "table/label_file.h"

#include "base/number.h"
#include "stream/array.h"
#include "table/foreign.h"

static const char *const LABELS[] = {"label", "class", "target", "category", "y"};
static const char *const NAMES[] = {"name", "names", "file", "filename", "image", "path"};

static bool is_name(const be_label_file *self, be_text cell) {
    return self->names &&
           be_lexicon_find(self->names, be_key_of(cell.data, cell.length)) != BE_NOT_FOUND;
}

static bool is_heading(const be_label_file *self, be_text cell) {
    return self->wants_names ? be_text_is_one_of(cell, NAMES, BE_COUNT(NAMES))
                             : be_is_label_name(cell);
}

static size_t recognize(const be_text *cells, size_t count, void *user) {
    for (size_t i = 0; count > 1 && i < count; i++)
        if (is_heading(user, cells[i]) || is_name(user, cells[i]))
            return 2;
    return 0;
}

static size_t find_name(const be_label_file *self, const be_sheet *sheet) {
    for (size_t column = 0; column < sheet->count; column++)
        if (is_name(self, sheet->cells[column]))
            return column;
    return BE_NO_COLUMN;
}

static bool is_header(const be_label_file *self, const be_sheet *next) {
    const be_sheet *sheet = &self->sheet;
    bool is_quoted = sheet->lines.line.data[0] == '"', has_heading = false;
    for (size_t i = 0; i < sheet->count; i++)
        has_heading |= is_heading(self, sheet->cells[i]);
    /* R calls a bare vector "x". */
    if (is_quoted && sheet->count == 1 && be_text_equals(sheet->cells[0], "x") &&
        !be_text_equals(be_sheet_cell(next, 0), "x"))
        return self->wants_names || next->count == 2;
    if (sheet->separator == ' ' && sheet->count > 1)
        return sheet->count == 2 && next->count == 2 && !self->wants_names &&
               be_is_label_name(sheet->cells[1]) && !be_is_label_name(next->cells[1]) &&
               (self->names || be_text_is_one_of(sheet->cells[0], NAMES, BE_COUNT(NAMES)));
    return has_heading ||
           (sheet->count > 1 && sheet->count == next->count &&
            (be_is_row_names_heading(sheet->cells[0]) ||
             (be_text_is_one_of(sheet->cells[0], NAMES, BE_COUNT(NAMES)) &&
              !be_text_is_one_of(next->cells[0], NAMES, BE_COUNT(NAMES))) ||
             be_text_is(sheet->cells[0], "id") ||
             (find_name(self, sheet) == BE_NO_COLUMN && find_name(self, next) != BE_NO_COLUMN)));
}

static void forget_rows(be_label_file *self) {
    be_strings_free(&self->texts);
    be_strings_free(&self->keys);
    be_strings_free(&self->rows);
    self->lines.size = 0;
}

static be_status take_header(be_label_file *self, const be_sheet *next) {
    be_sheet *sheet = &self->sheet;
    forget_rows(self); /* A title may have come before. */
    self->has_header = true;
    if (sheet->lines.line.data[0] != '"')
        sheet->usual_count = sheet->count;
    BE_TRY(be_sheet_take_header(sheet));
    if (sheet->columns == 1)
        return BE_OK;
    sheet->cells_span_lines = true;
    self->column = self->wants_names ? be_sheet_find_column(sheet, NAMES, BE_COUNT(NAMES))
                                     : be_sheet_find_column(sheet, LABELS, BE_COUNT(LABELS));
    size_t first = sheet->columns > 2 && be_is_row_names_heading(be_sheet_name(sheet, 0));
    for (size_t column = first; self->key_column == BE_NO_COLUMN && column < next->count; column++)
        if (column != self->column && is_name(self, next->cells[column]))
            self->key_column = column;
    if (self->column == BE_NO_COLUMN)
        self->column = sheet->columns - (self->key_column + 1 == sheet->columns ? 2 : 1);
    if (!self->names && !self->wants_names)
        self->key_column = be_sheet_find_column(sheet, NAMES, BE_COUNT(NAMES));
    be_note("%s: has a header, and the %s are in column %zu", sheet->lines.stream->name,
            self->wants_names ? "names" : "labels", self->column + 1);
    return BE_OK;
}

static be_status look_for_header(be_label_file *self, be_sheet *next) {
    BE_TRY(be_sheet_look_ahead(&self->sheet, next));
    BE_TRY(be_sheet_next(next));
    return is_header(self, next) ? take_header(self, next) : BE_OK;
}

static be_status add(be_strings *strings, be_text text) {
    return be_strings_add(strings, text.data, text.length);
}

static be_status take_row(be_label_file *self) {
    be_sheet *sheet = &self->sheet;
    BE_TRY(be_buffer_append(&self->lines, &sheet->lines.number, sizeof(size_t)));
    if (self->column != BE_NO_COLUMN) {
        BE_TRY(be_sheet_check_row(sheet));
        if (self->key_column != BE_NO_COLUMN)
            BE_TRY(add(&self->keys, be_sheet_cell(sheet, self->key_column)));
        return add(&self->texts, be_sheet_cell(sheet, self->column));
    }
    /* Both readings are kept until the last row has shown which holds. */
    if (sheet->usual_count > 1 && sheet->count == sheet->usual_count) {
        BE_TRY(add(&self->keys, sheet->cells[0]));
        BE_TRY(add(&self->texts, sheet->cells[sheet->count - 1]));
    }
    return add(&self->rows, sheet->width == 1 ? sheet->cells[0] : be_text_trim(sheet->lines.line));
}

static be_status count_distinct(const be_strings *strings, size_t *count) {
    be_lexicon seen = {0};
    be_status status = BE_OK;
    for (size_t i = 0; status == BE_OK && i < strings->count; i++) {
        uint32_t number;
        status = be_lexicon_intern(&seen, be_strings_get(strings, i),
                                   strlen(be_strings_get(strings, i)), &number);
    }
    *count = seen.strings.count;
    be_lexicon_free(&seen);
    return status;
}

static be_status choose_reading(be_label_file *self) {
    size_t keys = 0, labels = 0, rows = self->rows.count;
    if (self->texts.count == rows && !self->wants_names) {
        BE_TRY(count_distinct(&self->keys, &keys));
        BE_TRY(count_distinct(&self->texts, &labels));
    }
    if (rows > 3 && keys == rows && labels + 1 < rows) {
        self->key_column = 0;
        self->column = self->sheet.usual_count - 1;
        return BE_OK;
    }
    be_strings_free(&self->texts);
    be_strings_free(&self->keys);
    self->texts = self->rows;
    self->rows = (be_strings){0};
    return BE_OK;
}

static be_status read_text(be_label_file *self) {
    be_sheet *sheet = &self->sheet;
    BE_TRY(be_stream_decode(&sheet->lines.stream));
    BE_TRY(be_sheet_begin(sheet, recognize, self));
    for (;;) {
        BE_TRY(be_sheet_next(sheet));
        if (sheet->count == 0)
            return self->column == BE_NO_COLUMN ? choose_reading(self) : BE_OK;
        if (sheet->is_remark && !is_name(self, be_text_trim(sheet->lines.line)))
            continue;
        if (!self->has_header && self->rows.count <= !self->wants_names) {
            be_sheet next = {0};
            be_status status = look_for_header(self, &next);
            be_sheet_close(&next);
            BE_TRY(status);
            if (self->has_header)
                continue;
        }
        BE_TRY(take_row(self));
    }
}

be_status be_label_file_read(be_label_file *file, const char *path) {
    be_bytes head;
    file->column = file->key_column = BE_NO_COLUMN;
    BE_TRY(be_stream_open(path, &file->sheet.lines.stream));
    BE_TRY(be_stream_peek(file->sheet.lines.stream, BE_STREAM_WINDOW, &head));
    if (!(file->is_array = be_is_array(head))) {
        BE_TRY(be_refuse_foreign_table(file->sheet.lines.stream->name, head));
        return read_text(file);
    }
    be_array array;
    BE_TRY(be_array_open(file->sheet.lines.stream, &array));
    if (array.rows > 1 && array.columns > 1)
        return BE_FAIL(BE_ERROR_INPUT, "%s: has %zu columns; give one label for each sample",
                       array.stream->name, array.columns);
    return be_array_read_texts(&array, &file->texts);
}

void be_label_file_close(be_label_file *file) {
    be_sheet_close(&file->sheet);
    forget_rows(file);
    be_buffer_free(&file->lines);
}

static bool may_be_comment(const be_label_file *file, size_t index) {
    const char *text = be_strings_get(&file->texts, index);
    return !file->is_array && file->column == BE_NO_COLUMN && text[0] == '#' &&
           !be_is_missing_value(be_text_of(text));
}

/* One line too many is a header if it is text that does not come again, or pandas' 0. */
static bool is_spare_header(const be_label_file *file, size_t first) {
    const char *text = be_strings_get(&file->texts, first);
    double number;
    if (file->is_array || file->has_header || strcmp(text, "0") == 0)
        return !file->is_array && !file->has_header;
    for (size_t i = first + 1; i < file->texts.count; i++)
        if (strcmp(text, be_strings_get(&file->texts, i)) == 0)
            return false;
    return !be_parse_real(text, strlen(text), &number);
}

be_status be_labels_add_file(be_labels *labels, const be_label_file *file) {
    const char *name = file->sheet.lines.stream->name;
    size_t count = file->texts.count, expected = file->expected_count, marked = 0, first = 0;
    for (size_t i = 0; i < count; i++)
        marked += may_be_comment(file, i);
    /* Lines such as #red are comments only if there are labels enough without them. */
    bool has_comments =
        marked > 0 && (expected > 0 ? count - marked >= expected : 10 * marked < count);
    while (has_comments && may_be_comment(file, first))
        first++;
    count -= has_comments ? marked : 0;
    if (has_comments)
        be_note("%s: skipped %zu comment%s", name, marked, be_plural(marked));
    if (expected > 0 && count == expected + 1 && is_spare_header(file, first)) {
        be_note("%s: has one line too many, so '%.*s' is taken for a header", name,
                BE_QUOTE(be_text_of(be_strings_get(&file->texts, first))));
        first++;
        count--;
    }
    if (count == 0 || (expected > 0 && count != expected))
        return BE_FAIL(BE_ERROR_INPUT, "%s: has %zu label%s, but there are %zu samples", name,
                       count, be_plural(count), be_max(expected, 1));
    if (file->column != BE_NO_COLUMN && !file->has_header)
        be_note("%s: is taken for a table, whose labels are in column %zu", name, file->column + 1);
    for (size_t i = first; i < file->texts.count; i++) {
        be_status status = has_comments && may_be_comment(file, i)
                               ? BE_OK
                               : be_labels_add(labels, be_text_of(be_strings_get(&file->texts, i)));
        if (status == BE_ERROR_INPUT)
            return be_fail_in_cell(name, be_label_file_line(file, i),
                                   file->column == BE_NO_COLUMN ? 0 : file->column, be_text_of(""),
                                   be_last_error());
        BE_TRY(status);
    }
    return BE_OK;
}

be_status be_labels_read(be_labels *labels, const char *path, size_t count) {
    be_label_file file = {.expected_count = count};
    be_status status = be_label_file_read(&file, path);
    if (status == BE_OK)
        status = be_labels_add_file(labels, &file);
    be_label_file_close(&file);
    return status;
}
