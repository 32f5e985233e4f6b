/* A label may hold any separator, so a whole line is one unless the file shows that it is a table:
 * by a header, or by a first column that tells its rows apart while the last one repeats. */
#include "table/label_file.h"

#include "base/number.h"
#include "stream/array.h"
#include "table/foreign.h"
#include "table/number_style.h"

static const char *const LABELS[] = {"label", "class", "target", "category", "y"};
static const char *const NAMES[] = {"name",  "names", "file",      "filename",
                                    "image", "path",  "file_name", "image_name"};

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
            return count;
    return 0;
}

static size_t find_name(const be_label_file *self, const be_sheet *sheet) {
    for (size_t column = 0; column < sheet->count; column++)
        if (is_name(self, sheet->cells[column]))
            return column;
    return BE_NO_COLUMN;
}

static bool is_key_heading(be_text cell) {
    return be_text_is_one_of(cell, NAMES, BE_COUNT(NAMES)) || be_is_id_name(cell);
}

/* R writes no name above its row names, and calls a bare vector "x". */
static bool is_header_from_r(const be_label_file *self, const be_sheet *next) {
    const be_sheet *sheet = &self->sheet;
    bool is_x = sheet->count == 1 && be_text_equals(sheet->cells[0], "x");
    if (next->count == 0 || find_name(self, sheet) != BE_NO_COLUMN)
        return false;
    if (sheet->lines.line.data[0] != '"')
        return is_x && next->count == 2 && be_text_equals(next->cells[0], "1");
    return ((next->lines.line.data[0] == '"' || find_name(self, next) == 1) &&
            next->count == sheet->count + 1) ||
           (is_x && self->wants_names && !be_text_equals(next->cells[0], "x"));
}

static bool is_header(const be_label_file *self, const be_sheet *next) {
    const be_sheet *sheet = &self->sheet;
    bool has_heading = false, has_key_heading = false;
    for (size_t i = 0; i < sheet->count; i++) {
        has_heading |= is_heading(self, sheet->cells[i]);
        has_key_heading |= is_key_heading(sheet->cells[i]) &&
                           !is_key_heading(be_sheet_cell(next, i)) &&
                           !be_text_is(sheet->cells[i], "no");
    }
    if (is_header_from_r(self, next))
        return true;
    if (sheet->separator == ' ' && sheet->count > 1 && sheet->lines.line.data[0] != '"')
        return sheet->count == 2 && next->count == 2 && !self->wants_names &&
               be_is_label_name(sheet->cells[1]) && !be_is_label_name(next->cells[1]) &&
               (self->names || is_key_heading(sheet->cells[0]));
    if (sheet->count == 1) /* pandas calls a series 0, which is no name among files' names. */
        return has_heading ||
               (self->wants_names && be_text_equals(sheet->cells[0], "0") && next->count > 0 &&
                strchr(next->lines.line.data, '.') && !be_is_number(next->lines.line));
    return has_heading ||
           (sheet->count == next->width &&
            (be_is_row_names_heading(sheet->cells[0]) || has_key_heading ||
             (find_name(self, sheet) == BE_NO_COLUMN && find_name(self, next) != BE_NO_COLUMN)));
}

static void forget_rows(be_label_file *self) {
    be_strings_free(&self->texts);
    be_strings_free(&self->keys);
    be_strings_free(&self->rows);
    self->lines.size = 0;
}

static bool only_names_rows(const be_label_file *self, size_t column) {
    be_text name = be_sheet_name(&self->sheet, column);
    return column == self->key_column || be_is_row_names_heading(name) || be_is_id_name(name);
}

/* A column with a name for such things comes before bare row numbers. */
static size_t find_key_column(const be_label_file *self, const be_sheet *next) {
    const be_sheet *sheet = &self->sheet;
    bool is_indexed = be_is_row_names_heading(be_sheet_name(sheet, 0));
    for (size_t column = is_indexed && sheet->columns > 2; column < sheet->columns; column++)
        if (column != self->column && is_name(self, be_sheet_cell(next, column)))
            return column;
    for (size_t column = 0; column < sheet->columns; column++)
        if (column != self->column && is_key_heading(be_sheet_name(sheet, column)))
            return column;
    return self->column != 0 && (is_indexed || sheet->columns == 2) ? 0 : BE_NO_COLUMN;
}

static size_t count_candidates(const be_label_file *self) {
    size_t count = 0;
    for (size_t column = 0; column < self->sheet.columns; column++)
        count += !only_names_rows(self, column);
    return count;
}

/* Of two such columns, the first alone tells the classes apart. */
static bool is_one_hot(const be_label_file *self, const be_sheet *row) {
    size_t ones = 0;
    for (size_t column = 0; column < self->sheet.columns; column++) {
        double value;
        if (only_names_rows(self, column))
            continue;
        if (!be_parse_styled(&(be_number_style){0}, be_sheet_cell(row, column), &value) ||
            (value != 0 && value != 1))
            return false;
        ones += value == 1;
    }
    return ones == 1 && count_candidates(self) > 2;
}

static be_status take_header(be_label_file *self, const be_sheet *next) {
    be_sheet *sheet = &self->sheet;
    forget_rows(self); /* A title may have come before. */
    self->has_header = true;
    sheet->usual_count = is_header_from_r(self, next) ? next->count : sheet->count;
    BE_TRY(be_sheet_take_header(sheet));
    if (sheet->columns == 1)
        return BE_OK;
    sheet->cells_span_lines = true;
    self->column = self->wants_names ? be_sheet_find_column(sheet, NAMES, BE_COUNT(NAMES))
                                     : be_sheet_find_column(sheet, LABELS, BE_COUNT(LABELS));
    if (!self->wants_names)
        self->key_column = find_key_column(self, next);
    bool is_doubtful = self->column == BE_NO_COLUMN && count_candidates(self) > 1;
    if (is_doubtful && is_one_hot(self, next))
        return BE_FAIL_AT(&sheet->lines,
                          "seems to have a column for each class; give one label for each row, in "
                          "a column headed 'label'");
    for (size_t column = 0; self->column == BE_NO_COLUMN; column++)
        if (column + 1 == sheet->columns || !only_names_rows(self, column))
            self->column = column == self->key_column ? column - 1 : column;
    be_note("%s: has a header, and the %s are in column %zu ('%.*s')%s", sheet->lines.stream->name,
            self->wants_names ? "names" : "labels", self->column + 1,
            BE_QUOTE(be_sheet_name(sheet, self->column)),
            !is_doubtful        ? ""
            : self->wants_names ? "; if they are in another, head that one 'name'"
                                : "; if they are in another, head that one 'label'");
    return BE_OK;
}

/* Without a header, the items' names show a table too. If they come first, the rest of the line is
 * the label, separators and all. */
static void look_for_names(be_label_file *self, const be_sheet *next) {
    const be_sheet *sheet = &self->sheet;
    size_t key = find_name(self, sheet);
    if (key == BE_NO_COLUMN || key == 0 || self->rows.count > 0 || next->count != sheet->count ||
        find_name(self, next) != key || be_is_number(sheet->cells[key]))
        return;
    self->key_column = key;
    self->column = key + 1 < sheet->count ? key + 1 : key - 1;
}

static be_status look_for_header(be_label_file *self, be_sheet *next) {
    BE_TRY(be_sheet_look_ahead(&self->sheet, next));
    BE_TRY(be_sheet_next(next));
    if (is_header(self, next))
        return take_header(self, next);
    look_for_names(self, next);
    return BE_OK;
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

bool be_label_file_counts_rows(const be_label_file *file) {
    const be_strings *keys = &file->keys;
    uint64_t first = 0, number;
    for (size_t i = 0; i < keys->count; i++) {
        be_text key = be_text_of(be_strings_get(keys, i));
        if (!be_parse_count(key.data, key.length, i > 0 ? &number : &first) || first > 1 ||
            (i > 0 && number != first + i))
            return false;
    }
    return true;
}

static be_status choose_reading(be_label_file *self) {
    size_t keys = 0, labels = 0, rows = self->rows.count;
    if (self->texts.count == rows && !self->wants_names) {
        BE_TRY(count_distinct(&self->keys, &keys));
        BE_TRY(count_distinct(&self->texts, &labels));
    }
    bool has_numbered_names = self->wants_names && self->texts.count == rows &&
                              self->sheet.usual_count == 2 && self->sheet.separator != ' ' &&
                              be_label_file_counts_rows(self);
    if (rows > 3 && ((keys == rows && labels + 1 < rows) || has_numbered_names)) {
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
        if (!self->has_header && self->column == BE_NO_COLUMN &&
            self->rows.count <= !self->wants_names) {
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

be_status be_label_file_arrange(be_label_file *file, const uint32_t *rows, size_t count) {
    be_label_file old = {.texts = file->texts, .lines = file->lines};
    file->texts = (be_strings){0};
    file->lines = (be_buffer){0};
    be_status status = BE_OK;
    for (size_t i = 0; status == BE_OK && i < count; i++) {
        status = add(&file->texts, be_text_of(be_strings_get(&old.texts, rows[i])));
        if (status == BE_OK)
            status =
                be_buffer_append(&file->lines, (size_t *)old.lines.data + rows[i], sizeof(size_t));
    }
    be_strings_free(&file->keys);
    be_strings_free(&old.texts);
    be_buffer_free(&old.lines);
    return status;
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
        return BE_FAIL(BE_ERROR_INPUT, "%s: has %zu label%s, but there are %zu samples%s", name,
                       count, be_plural(count), be_max(expected, 1),
                       count == 1 ? "; put one on each line" : "");
    if (file->column != BE_NO_COLUMN && !file->has_header)
        be_note("%s: is taken for a table, whose labels are in column %zu", name, file->column + 1);
    be_row_numbers numbers = {0};
    for (size_t i = first; i < file->keys.count; i++)
        be_row_numbers_add(&numbers, be_text_of(be_strings_get(&file->keys, i)));
    be_note_if_shuffled(&numbers, name, file->key_column);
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
