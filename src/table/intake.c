/* Takes a table's cells, row by row. */
#include "table/intake.h"

#include "base/decimal.h"
#include "base/number.h"
#include "stream/encoding.h"

#include <float.h>
#include <math.h>

enum { NUMBER_SIZE = 32 };

be_status be_intake_fail(const be_intake *self, size_t column, const char *format, ...) {
    char cause[BE_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    be_vformat(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return be_fail_in_cell(self->name, self->line, column, be_intake_name(self, column), cause);
}

be_status be_intake_add_name(be_intake *self, be_text name) {
    self->spelling.size = 0;
    BE_TRY(be_append_printable(&self->spelling, name.data, name.length));
    return be_strings_add(&self->names, self->spelling.data, self->spelling.size);
}

be_status be_intake_need_words(be_column *column) {
    return column->words ? BE_OK : BE_NEW(column->words, 1);
}

static be_status add_missing_mark(be_intake *self, be_text mark) {
    uint32_t number;
    double value;
    if (be_parse_real(mark.data, mark.length, &value))
        BE_TRY(be_buffer_append(&self->missing_numbers, &value, sizeof value));
    self->has_literal_words = true;
    return be_lexicon_intern(&self->missing, mark.data, mark.length, &number);
}

static be_status list_missing_marks(be_intake *self) {
    const be_samples *like = self->recipe->like;
    const be_strings *known = like && like->schema ? &like->schema->missing : NULL;
    for (size_t i = 0; known && i < known->count; i++)
        BE_TRY(add_missing_mark(self, be_text_of(be_strings_get(known, i))));
    for (const char *list = self->recipe->missing; list;) {
        size_t length = strcspn(list, ",");
        BE_TRY(add_missing_mark(self, be_text_trim((be_text){list, length})));
        list = list[length] ? list + length + 1 : NULL;
    }
    return BE_OK;
}

static be_status list_known_categories(be_intake *self) {
    for (size_t i = 0, next = 0; self->expected && i < self->used_count; i++) {
        be_column *column = &self->columns[self->used[i]];
        for (size_t left = column->plan.categories; left > 0; left--) {
            const char *category = be_strings_get(&self->expected->categories, next++);
            BE_TRY(be_intake_need_words(column));
            BE_TRY(be_lexicon_append(&column->words->texts, category, strlen(category)));
        }
    }
    return BE_OK;
}

static void settle_number_style(be_intake *self) {
    be_number_style *style = &self->style;
    *style = (be_number_style){.has_points = self->recipe->decimal_mark == '.',
                               .has_commas = self->recipe->decimal_mark == ',',
                               .is_given = self->recipe->decimal_mark != 0,
                               .commas_separate_cells = self->separator == ','};
    for (size_t i = 0; i < self->used_count; i++) {
        be_contents contents = be_glimpse_column(&self->glimpse, self->used[i]);
        double value;
        for (size_t row = self->glimpse.first;
             contents.numbers > contents.words && row < self->glimpse.end; row++)
            be_parse_styled(style, be_glimpse_cell(&self->glimpse, row, self->used[i]), &value);
    }
    style->assumed = 0;
}

be_status be_intake_begin(be_intake *self, size_t width, const be_role *declared) {
    self->width = width;
    BE_TRY(BE_NEW(self->columns, width + 1));
    for (size_t i = 0; declared && i < width; i++)
        self->columns[i] =
            (be_column){.plan.role = declared[i], .is_declared = declared[i] != BE_LEFT_OUT};
    BE_TRY(list_missing_marks(self));
    be_status status = be_intake_assign(self);
    if (status != BE_OK)
        return self->line > 0
                   ? be_fail(status, "%s: row %zu: %s", self->name, self->line, be_last_error())
                   : be_fail(status, "%s: %s", self->name, be_last_error());
    settle_number_style(self);
    return list_known_categories(self);
}

static bool is_marked_missing(const be_intake *self, be_text cell) {
    return cell.length == 0 ||
           (self->missing.slots &&
            be_lexicon_find(&self->missing, be_key_of(cell.data, cell.length)) != BE_NOT_FOUND);
}

static bool is_missing_number(const be_intake *self, double value) {
    for (size_t i = 0; i < self->missing_numbers.size / sizeof value; i++)
        if (value == ((const double *)self->missing_numbers.data)[i])
            return true;
    return false;
}

static be_status take_missing(be_intake *self, size_t at, be_text cell, float *value) {
    be_column *column = &self->columns[at];
    if (self->needs_numbers || (self->expected && isnan(column->plan.fill)))
        return be_intake_fail(self, at, "the value is missing ('%.*s')%s", BE_QUOTE(cell),
                              self->expected ? ", and the model has none to fill it with" : "");
    BE_TRY(be_intake_need_words(column));
    column->words->missing++;
    *value = be_coded(BE_MISSING);
    return BE_OK;
}

static be_status code_word(be_words *words, be_text word, float *value) {
    uint32_t number = be_lexicon_find(&words->texts, be_key_of(word.data, word.length));
    if (number == BE_NOT_FOUND && words->texts.strings.count < BE_MOST_WORDS &&
        word.length <= BE_MAX_LABEL)
        BE_TRY(be_lexicon_intern(&words->texts, word.data, word.length, &number));
    *value = be_coded(number == BE_NOT_FOUND ? BE_UNCOUNTED_WORD : BE_FIRST_WORD + number);
    return BE_OK;
}

be_status be_intake_spell_number(be_column *column, float *cell) {
    char text[NUMBER_SIZE];
    size_t length =
        be_format(text, sizeof text, *cell == floorf(*cell) ? "%.9g" : "%.7g", (double)*cell + 0.0);
    return code_word(column->words, (be_text){text, length}, cell);
}

static be_status take_word(be_intake *self, be_column *column, be_text cell, float *value) {
    BE_TRY(be_intake_need_words(column));
    be_words *words = column->words;
    if (words->count++ == 0)
        words->first_line = self->line;
    uint32_t number = be_lexicon_find(&words->texts, be_key_of(cell.data, cell.length));
    if (number != BE_NOT_FOUND) {
        *value = be_coded(BE_FIRST_WORD + number);
        return BE_OK;
    }
    BE_TRY(be_spell_label(&self->spelling, cell));
    return code_word(words, (be_text){self->spelling.data, self->spelling.size}, value);
}

static be_status take_category(be_intake *self, size_t at, be_text cell, float *value) {
    be_column *column = &self->columns[at];
    double number;
    BE_TRY(be_intake_need_words(column));
    if (be_lexicon_find(&column->words->texts, be_key_of(cell.data, cell.length)) <
        column->plan.categories)
        return take_word(self, column, cell, value);
    bool is_number =
        be_parse_styled(&(be_number_style){0}, cell, &number) && fabs(number) <= FLT_MAX;
    if (is_marked_missing(self, cell) || (is_number && is_missing_number(self, number)) ||
        ((self->expected || !self->has_literal_words) && be_is_missing_value(cell)))
        return take_missing(self, at, cell, value);
    BE_TRY(take_word(self, column, cell, value));
    if (!self->expected || !is_number ||
        be_code_of(*value) - BE_FIRST_WORD < column->plan.categories)
        return BE_OK;
    /* Training may have read it as a number, before it met the column's words. */
    *value = (float)number;
    return be_intake_spell_number(column, value);
}

static be_status take_number(be_intake *self, size_t at, be_text cell, double number,
                             float *value) {
    if (isnan(number) || is_missing_number(self, number))
        return take_missing(self, at, cell, value);
    if (fabs(number) > FLT_MAX)
        return be_intake_fail(self, at, "%g is not a finite number of 32 bits", number);
    *value = (float)number;
    return BE_OK;
}

__attribute__((noinline)) static be_status take_cell(be_intake *self, size_t at, be_text cell,
                                                     float *value) {
    be_column *column = &self->columns[at];
    double number;
    if (column->plan.role == BE_CATEGORIES)
        return take_category(self, at, cell, value);
    if (is_marked_missing(self, cell))
        return take_missing(self, at, cell, value);
    if (be_parse_styled(&self->style, cell, &number))
        return take_number(self, at, cell, number, value);
    if (be_is_missing_value(cell))
        return take_missing(self, at, cell, value);
    if (!self->needs_numbers && !self->expected && !column->is_declared)
        return take_word(self, column, cell, value);
    return be_intake_fail(self, at, "'%.*s' is not a finite number%s", BE_QUOTE(cell),
                          self->rows == 0 ? "; see --label-column, --ignore-columns and --header"
                                          : "");
}

static be_text text_at(const be_text *cells, size_t count, const double *numbers, size_t at,
                       char spelling[NUMBER_SIZE]) {
    if (at < count && cells[at].data)
        return cells[at];
    if (at >= count || isnan(numbers[at]))
        return be_text_of("");
    /* What came from 32 bits shows the digits that it was meant to have. */
    bool is_float = fabs(numbers[at]) < 1e7 && numbers[at] == (double)(float)numbers[at];
    return (be_text){spelling,
                     be_format(spelling, NUMBER_SIZE, is_float ? "%.8g" : "%.16g", numbers[at])};
}

static be_status take_label(be_intake *self, be_text label, bool *has_label) {
    be_labels *labels = &self->samples->labels;
    double number;
    *has_label =
        self->missing.strings.count == 0 ||
        !(is_marked_missing(self, label) ||
          (be_parse_real(label.data, label.length, &number) && is_missing_number(self, number)));
    labels->are_literal = self->has_literal_words;
    be_status status = *has_label ? be_labels_add(labels, label) : BE_OK;
    if (status != BE_ERROR_INPUT)
        return status;
    if (!be_is_missing_value(label) || (label.length > 0 && labels->are_literal))
        return be_intake_fail(self, self->label, "%s", be_last_error());
    return be_intake_fail(self, self->label, "%s; --missing '%.*s' leaves such rows out%s",
                          be_last_error(), BE_QUOTE(label),
                          label.length > 0 ? ", and --missing '' makes it a class" : "");
}

static be_status take_key(be_intake *self, be_text key) {
    uint32_t row = be_lexicon_find(&self->keys, be_key_of(key.data, key.length));
    if (row == BE_NOT_FOUND)
        return be_intake_fail(self, self->key, "'%.*s' has no label in %s", BE_QUOTE(key),
                              self->label_file->sheet.lines.stream->name);
    return be_buffer_append(&self->label_rows, &row, sizeof row);
}

/* Nearly every cell of a large table is a plain number, and takes this path. */
static inline bool scan_plain(const be_intake *self, be_text cell, float *value) {
    be_decimal decimal;
    const char *end = cell.data + cell.length;
    if (cell.length == 0 || be_scan_decimal(cell.data, end, &decimal) != end ||
        (decimal.places > 0 && (!self->style.has_points || self->style.has_commas)))
        return false;
    *value = (float)be_decimal_value(decimal);
    return true;
}

be_status be_intake_row(be_intake *self, const be_text *cells, size_t count,
                        const double *numbers) {
    be_owned_samples *samples = self->samples;
    char spelling[NUMBER_SIZE];
    bool has_label = true, has_marks = self->missing_numbers.size > 0;
    if (self->label < self->width && !self->recipe->labels && !self->recipe->unlabelled)
        BE_TRY(take_label(self, text_at(cells, count, numbers, self->label, spelling), &has_label));
    if (self->key < self->width)
        BE_TRY(take_key(self, text_at(cells, count, numbers, self->key, spelling)));
    self->unlabelled_rows += !has_label;
    if (!has_label)
        return BE_OK;
    BE_TRY(be_buffer_reserve(&samples->values, self->used_count * sizeof(float)));
    float *row = (float *)be_buffer_end(&samples->values);
    for (size_t i = 0; i < self->used_count; i++) {
        size_t at = self->used[i];
        bool has_numbers = at < count && self->columns[at].plan.role == BE_NUMBERS;
        if (has_numbers && !cells[at].data)
            BE_TRY(take_number(self, at, be_text_of("NaN"), numbers[at], &row[i]));
        else if (!has_numbers || has_marks || !scan_plain(self, cells[at], &row[i]))
            BE_TRY(take_cell(self, at, text_at(cells, count, numbers, at, spelling), &row[i]));
    }
    samples->values.size += self->used_count * sizeof(float);
    for (size_t i = 0; i < self->kept_count; i++) {
        be_text cell = text_at(cells, count, numbers, self->kept[i], spelling);
        BE_TRY(be_strings_add(&samples->kept, cell.data, cell.length));
    }
    self->rows++;
    return BE_OK;
}

be_status be_intake_finish(be_intake *self) {
    if (self->rows == 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s: has no samples%s", self->name,
                       self->comments > 1 ? ", as its rows start as comments do" : "");
    BE_TRY(be_number_style_check(&self->style, self->name, self->separator));
    if (!self->expected && !self->needs_numbers)
        BE_TRY(be_intake_settle_kinds(self));
    BE_TRY(be_intake_encode(self));
    return be_intake_report(self);
}

void be_intake_free(be_intake *self) {
    for (size_t i = 0; self->columns && i < self->width; i++) {
        be_words *words = self->columns[i].words;
        if (words) {
            be_lexicon_free(&words->texts);
            free(words->places);
        }
        free(words);
    }
    free(self->columns);
    free(self->used);
    free(self->kept);
    be_schema_release(self->expected);
    be_strings_free(&self->names);
    be_strings_free(&self->glimpse.cells);
    be_lexicon_free(&self->missing);
    be_lexicon_free(&self->keys);
    be_buffer_free(&self->label_rows);
    be_buffer_free(&self->missing_numbers);
    be_buffer_free(&self->spelling);
}
