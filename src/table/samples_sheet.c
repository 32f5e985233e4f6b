/* Samples from delimited text. */
#include "base/number.h"
#include "table/samples.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { ENOUGH_TO_JUDGE = 20 };

typedef struct reader {
    const be_samples_recipe *recipe;
    be_sheet *sheet;
    be_owned_samples *samples;
    be_columns columns;
    be_strings header;
    size_t first_row; /* The line of the header, or else of the first sample. */
} reader;

static bool is_number(be_text cell) {
    double value;
    return be_parse_real(cell.data, cell.length, &value);
}

static size_t count_numbers(const be_text *cells, size_t count) {
    size_t numbers = 0;
    for (size_t i = 0; i < count; i++)
        numbers += is_number(cells[i]);
    return numbers;
}

static size_t recognize_numbers(const be_text *cells, size_t count, void *user) {
    (void)user;
    size_t numbers = count_numbers(cells, count);
    return numbers + (numbers > 0 && numbers < count); /* One may be the label. */
}

static be_status fail_at(const reader *self, size_t column, const char *cause) {
    char name[96] = "";
    if (column < self->header.count)
        be_format(name, sizeof name, " ('%.*s')",
                  BE_QUOTE(be_text_of(be_strings_get(&self->header, column))));
    return BE_FAIL(BE_ERROR_INPUT, "%s: row %zu, column %zu%s: %s", self->sheet->lines.stream->name,
                   self->sheet->lines.number, column + 1, name, cause);
}

static be_text cell_at(const be_sheet *sheet, size_t column) {
    return column < sheet->count ? sheet->cells[column] : (be_text){"", 0};
}

static be_status take_value(const reader *self, size_t column, float *value) {
    be_text cell = cell_at(self->sheet, column);
    double parsed;
    if (be_parse_real(cell.data, cell.length, &parsed) && fabs(parsed) <= FLT_MAX) {
        *value = (float)parsed;
        return BE_OK;
    }
    char cause[256];
    if (be_is_missing_value(cell))
        be_format(cause, sizeof cause, "the value is missing ('%.*s')", BE_QUOTE(cell));
    else
        be_format(cause, sizeof cause, "'%.*s' is not a finite number%s", BE_QUOTE(cell),
                  self->samples->values.size == 0
                      ? "; see --label-column, --ignore-columns and --header"
                      : "");
    return fail_at(self, column, cause);
}

static be_status take_row(reader *self) {
    const be_sheet *sheet = self->sheet;
    const be_columns *columns = &self->columns;
    size_t features = self->samples->shown.features;
    if (sheet->count > columns->width || sheet->width < columns->width) {
        char cause[128];
        size_t width = sheet->count > columns->width ? sheet->count : sheet->width;
        be_format(cause, sizeof cause, "the row has %zu column%s, but row %zu has %zu", width,
                  be_plural(width), self->first_row, columns->width);
        return fail_at(self, be_min(width, columns->width), cause);
    }
    be_buffer *values = &self->samples->values;
    BE_TRY(be_buffer_reserve(values, features * sizeof(float)));
    float *row = (float *)be_buffer_end(values);
    for (size_t i = 0; i < features; i++)
        BE_TRY(take_value(self, columns->features[i], &row[i]));
    values->size += features * sizeof(float);
    if (columns->label == columns->width)
        return BE_OK;
    be_status status = be_labels_add(&self->samples->labels, cell_at(sheet, columns->label));
    return status == BE_ERROR_INPUT ? fail_at(self, columns->label, be_last_error()) : status;
}

static bool counts_from_zero(const be_sheet *sheet) {
    for (size_t i = 0, first = sheet->cells[0].length == 0; i + first + 1 < sheet->count; i++) {
        uint64_t number;
        be_text cell = sheet->cells[i + first];
        if (!be_parse_count(cell.data, cell.length, &number) || number != i)
            return false;
    }
    return sheet->count > 4;
}

static bool is_header(const reader *self) {
    const be_sheet *sheet = self->sheet;
    const be_samples *like = self->recipe->like;
    const char *label = self->recipe->label_column;
    size_t texts = 0, known_names = 0;
    for (size_t i = 0; i < sheet->count; i++) {
        be_text cell = sheet->cells[i];
        bool is_text = !is_number(cell) && !be_is_missing_value(cell);
        if (be_is_label_name(cell) || (is_text && label && be_text_equals(cell, label)))
            return true;
        texts += is_text;
        known_names += like && like->feature_names && i < like->features &&
                       be_text_equals(cell, like->feature_names[i]);
    }
    size_t free_cells = self->recipe->labels ? 0 : 1;
    for (const char *at = self->recipe->ignored_columns; at; at = strchr(at + 1, ','))
        free_cells++;
    return texts == sheet->count || (texts > free_cells && 2 * texts >= sheet->count) ||
           (like && known_names == like->features);
}

static be_status take_first_row(reader *self) {
    const be_sheet *sheet = self->sheet;
    be_choice header = self->recipe->header;
    bool has_header = header == BE_YES || (header == BE_AUTO && is_header(self));
    if (header == BE_AUTO && !has_header && counts_from_zero(sheet))
        return BE_FAIL_AT(&sheet->lines,
                          "0, 1, 2... may be a header or a sample; give --header yes "
                          "or --header no");
    self->first_row = sheet->lines.number;
    for (size_t i = 0; has_header && i < sheet->count; i++)
        BE_TRY(be_strings_add(&self->header, sheet->cells[i].data, sheet->cells[i].length));
    size_t width = has_header ? sheet->count : be_max(sheet->count, sheet->usual_count);
    be_status status = be_columns_assign(self->recipe, has_header ? sheet->cells : NULL, width,
                                         self->samples, &self->columns);
    if (status != BE_OK)
        return be_fail(status, "%s: row %zu: %s", sheet->lines.stream->name, self->first_row,
                       be_last_error());
    return has_header ? BE_OK : take_row(self);
}

/* A header whose features are numbers, such as wavelengths, reads as a class of one sample. */
static be_status check_first_sample(const reader *self) {
    const be_labels *labels = &self->samples->labels;
    size_t count = be_labels_count(labels);
    if (self->header.count > 0 || self->recipe->header != BE_AUTO || labels->is_closed ||
        count < ENOUGH_TO_JUDGE || count < 4 * labels->classes.strings.count)
        return BE_OK;
    for (size_t i = 1; i < count; i++)
        if (((const uint32_t *)labels->numbers.data)[i] == 0)
            return BE_OK;
    be_text label = be_text_of(be_strings_get(&labels->classes.strings, 0));
    return is_number(label)
               ? BE_OK
               : BE_FAIL(BE_ERROR_INPUT,
                         "%s: row %zu: '%.*s' is in no other row, so this may be a header; give "
                         "--header yes or --header no",
                         self->sheet->lines.stream->name, self->first_row, BE_QUOTE(label));
}

/* A title has words, and far fewer cells than the table. */
static bool is_title(const be_sheet *sheet) {
    size_t numbers = count_numbers(sheet->cells, sheet->count);
    if (sheet->separator == ' ')
        return sheet->count != sheet->usual_count && 2 * numbers <= sheet->count;
    return sheet->count < sheet->usual_count && 2 * sheet->count <= sheet->usual_count + 1 &&
           !is_number(sheet->cells[0]);
}

static bool is_comment(const reader *self) {
    const be_sheet *sheet = self->sheet;
    if (!sheet->looks_like_comment || be_is_missing_value(sheet->cells[0]))
        return false;
    /* A label in the first column may start as a comment does. */
    bool could_be_sample = self->first_row && self->columns.label == 0 &&
                           sheet->count == self->columns.width &&
                           count_numbers(sheet->cells, sheet->count) + 1 == sheet->count;
    return !could_be_sample || sheet->cells[0].length == 1;
}

static be_status read_rows(reader *self) {
    be_sheet *sheet = self->sheet;
    const char *name = sheet->lines.stream->name;
    BE_TRY(be_sheet_begin(sheet, recognize_numbers, NULL));
    for (;;) {
        BE_TRY(be_sheet_next(sheet));
        if (sheet->count == 0)
            break;
        if (is_comment(self))
            continue;
        if (self->first_row)
            BE_TRY(take_row(self));
        else if (is_title(sheet))
            be_note("%s: skipped row %zu as a title: '%.*s'", name, sheet->lines.number,
                    BE_QUOTE(sheet->lines.line));
        else
            BE_TRY(take_first_row(self));
    }
    if (self->samples->values.size == 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s: has no samples", name);
    return check_first_sample(self);
}

be_status be_samples_read_sheet(const be_samples_recipe *recipe, be_sheet *sheet,
                                be_owned_samples *samples) {
    reader self = {.recipe = recipe, .sheet = sheet, .samples = samples};
    be_status status = read_rows(&self);
    free(self.columns.features);
    be_strings_free(&self.header);
    return status;
}
