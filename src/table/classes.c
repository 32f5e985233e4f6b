#include "table/classes.h"

#include "base/number.h"
#include "stream/array.h"
#include "stream/encoding.h"
#include "table/sheet.h"

#include <string.h>

bool be_is_missing_value(be_text cell) {
    static const char *const MARKS[] = {"",        "?",     "na",    "n/a",    "#n/a",
                                        "nan",     "-nan",  "null",  "<na>",   "#div/0!",
                                        "#value!", "#ref!", "#num!", "#name?", "#null!"};
    return be_text_is_one_of(cell, MARKS, BE_COUNT(MARKS));
}

bool be_is_label_name(be_text cell) {
    return be_text_is(cell, "label") || be_text_is(cell, "class");
}

be_status be_labels_close(be_labels *labels, const char *const *names, size_t count) {
    labels->is_closed = true;
    be_buffer *name = &labels->spelling;
    for (size_t i = 0; i < count; i++) {
        name->size = 0;
        BE_TRY(be_append_utf8(name, names[i], strlen(names[i])));
        BE_TRY(be_lexicon_append(&labels->classes, name->data, name->size));
    }
    return BE_OK;
}

static bool is_all_digits(be_text text) {
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] < '0' || text.data[i] > '9')
            return false;
    return true;
}

/* Plain digits are kept as they are, since 007 or a long number is more a name than a quantity. */
static be_status spell(be_buffer *spelling, be_text label) {
    double number;
    char canonical[32];
    if (!is_all_digits(label) && be_parse_real(label.data, label.length, &number))
        label = (be_text){canonical, be_format(canonical, sizeof canonical, "%.15g", number + 0.0)};
    spelling->size = 0;
    BE_TRY(be_append_printable(spelling, label.data, label.length));
    return be_buffer_terminate(spelling);
}

be_status be_labels_add(be_labels *labels, be_text label) {
    label = be_text_trim(label);
    if (be_is_missing_value(label))
        return BE_FAIL(BE_ERROR_INPUT, "the label is missing ('%.*s')", BE_QUOTE(label));
    if (label.length > BE_MAX_LABEL)
        return BE_FAIL(BE_ERROR_INPUT, "the label is longer than %d bytes", BE_MAX_LABEL);
    uint32_t number = be_lexicon_find(&labels->classes, be_key_of(label.data, label.length));
    if (number == BE_NOT_FOUND) {
        BE_TRY(spell(&labels->spelling, label));
        be_text name = {labels->spelling.data, labels->spelling.size};
        number = be_lexicon_find(&labels->classes, be_key_of(name.data, name.length));
        if (number == BE_NOT_FOUND && labels->is_closed)
            return BE_FAIL(BE_ERROR_INPUT,
                           "the class '%.*s' is unknown: training had no such class",
                           BE_QUOTE(label));
        BE_TRY(be_lexicon_intern(&labels->classes, name.data, name.length, &number));
    }
    if (number >= BE_MAX_CLASSES)
        return BE_FAIL(BE_ERROR_INPUT, "there are over %d classes; are these the labels?",
                       BE_MAX_CLASSES);
    return be_buffer_append(&labels->numbers, &number, sizeof number);
}

typedef struct ranked_class {
    const char *name;
    double value;
    uint32_t number;
} ranked_class;

static int compare_classes(const void *left, const void *right) {
    const ranked_class *a = left, *b = right;
    return a->value != b->value ? (a->value > b->value) - (a->value < b->value)
                                : strcmp(a->name, b->name);
}

static be_status renumber(be_labels *labels, ranked_class *ranked, uint32_t *places,
                          be_lexicon *sorted) {
    size_t count = labels->classes.strings.count;
    bool are_numbers = true;
    for (uint32_t i = 0; i < count; i++) {
        ranked[i] = (ranked_class){be_strings_get(&labels->classes.strings, i), 0, i};
        are_numbers &= be_parse_real(ranked[i].name, strlen(ranked[i].name), &ranked[i].value);
    }
    for (size_t i = 0; !are_numbers && i < count; i++)
        ranked[i].value = 0;
    qsort(ranked, count, sizeof *ranked, compare_classes);
    for (uint32_t i = 0; i < count; i++) {
        places[ranked[i].number] = i;
        BE_TRY(be_lexicon_append(sorted, ranked[i].name, strlen(ranked[i].name)));
    }
    uint32_t *numbers = labels->numbers.data;
    for (size_t i = 0; i < be_labels_count(labels); i++)
        numbers[i] = places[numbers[i]];
    be_lexicon unsorted = labels->classes;
    labels->classes = *sorted;
    *sorted = unsorted;
    return BE_OK;
}

be_status be_labels_sort(be_labels *labels) {
    size_t count = labels->classes.strings.count;
    ranked_class *ranked = be_allocate(count, sizeof *ranked);
    uint32_t *places = be_allocate(count, sizeof *places);
    be_lexicon spare = {0};
    be_status status =
        ranked && places ? renumber(labels, ranked, places, &spare) : BE_ERROR_MEMORY;
    be_lexicon_free(&spare);
    free(ranked);
    free(places);
    return status;
}

typedef struct label_file {
    be_sheet sheet;
    be_strings texts;
    be_buffer lines; /* A size_t for each text; empty for an array. */
    size_t column;
} label_file;

static size_t find_label_name(const be_text *cells, size_t count) {
    size_t column = 0;
    while (column < count && !be_is_label_name(cells[column]))
        column++;
    return column;
}

static size_t recognize_header(const be_text *cells, size_t count, void *user) {
    (void)user;
    return count > 1 && find_label_name(cells, count) < count ? 2 : 0;
}

/* A whole line is a label, whatever it holds, unless a header shows that the file is a table. */
static be_status read_text(label_file *self) {
    be_sheet *sheet = &self->sheet;
    BE_TRY(be_stream_decode(&sheet->lines.stream));
    BE_TRY(be_sheet_begin(sheet, recognize_header, NULL));
    if (!sheet->is_recognized || sheet->separator == ' ')
        sheet->separator = '\n';
    for (bool has_header = false;;) {
        BE_TRY(be_sheet_next(sheet));
        if (sheet->count == 0)
            return BE_OK;
        if (sheet->looks_like_comment && !be_is_missing_value(sheet->cells[0]))
            continue;
        size_t named = find_label_name(sheet->cells, sheet->count);
        if (!has_header && named < sheet->count && self->texts.count <= 1) {
            has_header = true;
            self->column = named;
            self->texts.count = self->texts.starts.size = self->lines.size = 0;
            continue;
        }
        be_text label = self->column < sheet->count ? sheet->cells[self->column] : (be_text){"", 0};
        BE_TRY(be_strings_add(&self->texts, label.data, label.length));
        BE_TRY(be_buffer_append(&self->lines, &sheet->lines.number, sizeof(size_t)));
    }
}

static be_status read_array(label_file *self) {
    be_array array;
    BE_TRY(be_array_open(self->sheet.lines.stream, &array));
    if (array.rows > 1 && array.columns > 1)
        return BE_FAIL(BE_ERROR_INPUT, "%s: has %zu columns; give one label for each sample",
                       array.stream->name, array.columns);
    return be_array_read_texts(&array, &self->texts);
}

/* One line too many is a header if it is text that does not come again. */
static bool starts_with_header(const label_file *self, size_t count) {
    if (self->lines.size == 0 || self->texts.count != count + 1)
        return false;
    const char *first = be_strings_get(&self->texts, 0);
    double number;
    for (size_t i = 1; i <= count; i++)
        if (strcmp(first, be_strings_get(&self->texts, i)) == 0)
            return false;
    return !be_parse_real(first, strlen(first), &number);
}

static be_status read_labels(label_file *self, be_labels *labels, const char *path, size_t count) {
    be_bytes head;
    BE_TRY(be_stream_open(path, &self->sheet.lines.stream));
    BE_TRY(be_stream_peek(self->sheet.lines.stream, BE_STREAM_WINDOW, &head));
    BE_TRY(be_is_array(head) ? read_array(self) : read_text(self));
    const char *name = self->sheet.lines.stream->name;
    count = count > 0 ? count : be_max(self->texts.count, 1);
    size_t first = starts_with_header(self, count);
    if (self->texts.count - first != count)
        return BE_FAIL(BE_ERROR_INPUT, "%s: has %zu label%s, but there are %zu samples", name,
                       self->texts.count, be_plural(self->texts.count), count);
    for (size_t i = first; i < self->texts.count; i++) {
        be_status status = be_labels_add(labels, be_text_of(be_strings_get(&self->texts, i)));
        if (status != BE_OK)
            return be_fail(status, "%s: row %zu, column %zu: %s", name,
                           self->lines.size ? ((const size_t *)self->lines.data)[i] : i + 1,
                           self->column + 1, be_last_error());
    }
    return BE_OK;
}

be_status be_labels_read(be_labels *labels, const char *path, size_t count) {
    label_file self = {0};
    be_status status = read_labels(&self, labels, path, count);
    be_sheet_close(&self.sheet);
    be_strings_free(&self.texts);
    be_buffer_free(&self.lines);
    return status;
}

void be_labels_free(be_labels *labels) {
    be_lexicon_free(&labels->classes);
    be_buffer_free(&labels->numbers);
    be_buffer_free(&labels->spelling);
}
