/* Samples from delimited text: tells titles, comments and the header from the rows. */
#include "base/number.h"
#include "table/cells.h"
#include "table/intake.h"

enum { ENOUGH_TO_JUDGE = 20, FEW_COLUMNS = 4, ROWS_A_SHORT_ONE = 500, MOST_HEADER_ROWS = 3 };

typedef struct reader {
    be_intake *table;
    be_sheet *sheet;
    be_glimpse *glimpse;
    be_strings comment; /* The cells of the latest one before the rows, which may be the header. */
    size_t comment_line, header_rows;
    bool starts_by_counting; /* The first sample is 0, 1, 2... */
    size_t short_rows, first_short_line, first_short_width, last_short_line;
    size_t empty_rows; /* Those since the last sample that would be samples if another followed. */
    size_t first_numbers; /* The first column that holds mostly numbers, or BE_NO_COLUMN. */
} reader;

static size_t count_numbers(const be_text *cells, size_t count) {
    size_t numbers = 0;
    for (size_t i = 0; i < count; i++)
        numbers += be_is_number(cells[i]);
    return numbers;
}

static size_t recognize_numbers(const be_text *cells, size_t count, void *user) {
    (void)user;
    size_t numbers = count_numbers(cells, count);
    return numbers + (numbers > 0 && numbers < count); /* One may be the label. */
}

static be_status fill_glimpse(reader *self, be_sheet *ahead) {
    BE_TRY(be_sheet_look_ahead(self->sheet, ahead));
    while (self->glimpse->end < BE_GLIMPSED_ROWS) {
        BE_TRY(be_sheet_next(ahead));
        if (ahead->count == 0)
            break;
        if (!ahead->looks_like_comment ||
            (!ahead->is_remark && count_numbers(ahead->cells, ahead->count) > 0))
            BE_TRY(be_glimpse_add(self->glimpse, ahead->cells, ahead->count, ahead->width,
                                  ahead->lines.number));
    }
    for (size_t column = 0; column < self->sheet->usual_count; column++) {
        be_contents contents = be_glimpse_column(self->glimpse, column);
        if (contents.numbers > 0 && contents.numbers >= contents.words) {
            self->first_numbers = column;
            break;
        }
    }
    return BE_OK;
}

/* Leaves in the glimpse only the rows from this line on. */
static void glimpse_from(reader *self, size_t line) {
    be_glimpse *glimpse = self->glimpse;
    for (glimpse->first = 0;
         glimpse->first < glimpse->end && glimpse->rows[glimpse->first].line < line;)
        glimpse->first++;
}

/* An id or a label may start as a comment does. It is none if its row fits the table. */
static bool is_comment(const reader *self) {
    const be_sheet *sheet = self->sheet;
    if (!sheet->looks_like_comment || be_is_missing_value(sheet->cells[0]))
        return false;
    size_t columns = sheet->columns ? sheet->columns : sheet->usual_count;
    if (sheet->is_remark || sheet->count > columns || sheet->width < columns)
        return true;
    if (self->first_numbers == BE_NO_COLUMN)
        return false;
    be_text cell = be_sheet_cell(sheet, self->first_numbers);
    return !be_is_number(cell) && !be_is_missing_value(cell);
}

static bool is_listed(be_text cell, const char *list) {
    for (size_t length; list && *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == cell.length && memcmp(list, cell.data, length) == 0)
            return true;
    }
    return false;
}

/* Whether a word is what the options or the training table call a column. */
static bool is_known_name(const reader *self, be_text word, size_t column) {
    const be_samples_recipe *recipe = self->table->recipe;
    const be_samples *like = recipe->like;
    const be_strings *names = like && like->schema ? &like->schema->names : NULL;
    return be_is_label_name(word) || is_listed(word, recipe->label_column) ||
           is_listed(word, recipe->ignored_columns) || is_listed(word, recipe->kept_columns) ||
           is_listed(word, recipe->categorical_columns) ||
           (names && column < names->count &&
            be_text_equals(word, be_strings_get(names, column))) ||
           (like && like->feature_names && column < like->features &&
            be_text_equals(word, like->feature_names[column]));
}

static bool is_known_category(const reader *self, be_text word) {
    const be_samples *like = self->table->recipe->like;
    for (size_t i = 0; like && like->schema && i < like->schema->categories.count; i++)
        if (be_text_equals(word, be_strings_get(&like->schema->categories, i)))
            return true;
    return false;
}

/* How a row compares with those below it. */
typedef struct signs {
    size_t numbers, words_over_numbers, known_names, recurring_words, new_words;
    bool has_fractions_below;
} signs;

static signs compare(const reader *self, const be_text *cells, size_t count, size_t shift) {
    signs seen = {0};
    for (size_t i = 0; i < count; i++) {
        be_contents below = be_glimpse_column(self->glimpse, i + shift);
        seen.has_fractions_below |= below.fractions > 0;
        if (be_is_number(cells[i]))
            seen.numbers++;
        else if (be_is_missing_value(cells[i]) || is_listed(cells[i], self->table->recipe->missing))
            continue;
        else if (below.numbers > below.words)
            seen.words_over_numbers++;
        else if (be_glimpse_count(self->glimpse, i + shift, cells[i]) > 0 ||
                 (i < BE_GLIMPSED_ROWS && is_known_category(self, cells[i])))
            seen.recurring_words++;
        else
            seen.new_words++;
        seen.known_names += !be_is_number(cells[i]) && is_known_name(self, cells[i], i + shift) &&
                            be_glimpse_count(self->glimpse, i + shift, cells[i]) == 0;
    }
    return seen;
}

static bool could_be_row_names(const reader *self) {
    be_contents first = be_glimpse_column(self->glimpse, 0);
    /* A shuffled frame keeps its rows' numbers, and R calls a row that it draws again "7.1". */
    return first.words > first.numbers || be_glimpse_has_ids(self->glimpse, 0) ||
           (self->sheet->lines.line.data[0] == '"' && !be_glimpse_has_repeats(self->glimpse, 0));
}

/* How many of the first cells count up from `start`, as pandas and R name columns. */
static size_t count_rising(const be_text *cells, size_t count, size_t start) {
    size_t length = 0;
    for (uint64_t number; length < count &&
                          be_parse_count(cells[length].data, cells[length].length, &number) &&
                          number == start + length;)
        length++;
    return length;
}

static bool has_training_names(const reader *self) {
    const be_samples *like = self->table->recipe->like;
    const be_sheet *sheet = self->sheet;
    bool has = like && like->feature_names && sheet->count >= like->features;
    for (size_t i = 0; has && i < like->features; i++)
        has = be_text_equals(sheet->cells[i], like->feature_names[i]);
    return has;
}

static be_status judge_header(reader *self, bool *is_header) {
    const be_sheet *sheet = self->sheet;
    signs seen = compare(self, sheet->cells, sheet->count, 0);
    bool has_corner = sheet->cells[0].length == 0;
    size_t count = sheet->count - has_corner,
           from_zero = count_rising(sheet->cells + has_corner, count, 0);
    size_t words = seen.words_over_numbers + seen.new_words;
    bool is_counted = from_zero + words >= count && from_zero > 2;
    bool is_counted_by_r = count > 1 &&
                           count_rising(sheet->cells + has_corner, count, 1) == count &&
                           memchr(sheet->lines.line.data, '"', sheet->lines.line.length);
    *is_header = seen.known_names > 0 || has_training_names(self) ||
                 (seen.words_over_numbers > 0 && words >= seen.numbers &&
                  (words > 1 || seen.numbers == 0)) ||
                 (seen.numbers == 0 && seen.new_words > 2 * seen.recurring_words) ||
                 (has_corner && seen.recurring_words == 0 && could_be_row_names(self) &&
                  !be_glimpse_has_repeats(self->glimpse, 0)) ||
                 ((is_counted || is_counted_by_r) && seen.has_fractions_below);
    self->starts_by_counting = !*is_header && from_zero == count && count > 2;
    if (!*is_header && sheet->count > FEW_COLUMNS && from_zero + 1 >= count)
        return BE_FAIL_AT(
            &sheet->lines,
            "0, 1, 2... may be a header or a sample; give --header yes or --header no");
    return BE_OK;
}

/* R writes no name above its row names. */
static bool is_short_header(const reader *self) {
    const be_sheet *sheet = self->sheet;
    if (sheet->count + 1 != sheet->usual_count || self->table->recipe->header == BE_NO ||
        self->glimpse->first == self->glimpse->end || !could_be_row_names(self))
        return false;
    size_t numbers_below = 0;
    for (size_t i = 0; i < sheet->usual_count; i++)
        numbers_below += be_is_number(be_glimpse_cell(self->glimpse, self->glimpse->first, i));
    bool is_title_above_header = numbers_below == 0 && self->first_numbers != BE_NO_COLUMN;
    signs seen = compare(self, sheet->cells, sheet->count, 1);
    return !is_title_above_header && seen.recurring_words == 0 &&
           (seen.numbers == 0 ||
            (sheet->lines.line.data[0] == '"' && be_is_number(sheet->cells[0]) &&
             count_rising(sheet->cells, sheet->count, 1) == sheet->count));
}

/* A title has words, and far fewer cells than the table. */
static bool is_title(const be_sheet *sheet) {
    size_t numbers = count_numbers(sheet->cells, sheet->count);
    if (sheet->separator == ' ')
        return sheet->count != sheet->usual_count && 2 * numbers <= sheet->count;
    return sheet->count < sheet->usual_count && 2 * sheet->count <= sheet->usual_count + 1 &&
           !be_is_number(sheet->cells[0]);
}

static be_status keep_comment(reader *self) {
    const be_sheet *sheet = self->sheet;
    if (self->table->comments++ == 0)
        self->table->first_comment_line = sheet->lines.number;
    if (sheet->columns > 0)
        return BE_OK;
    be_strings_free(&self->comment);
    self->comment_line = sheet->lines.number;
    be_text first = sheet->cells[0];
    bool is_mark =
        sheet->separator == ' ' && first.length <= 2 && strchr("#%/", first.data[first.length - 1]);
    if (first.length > 1 && first.data[0] == '#')
        first = be_text_trim((be_text){first.data + 1, first.length - 1});
    for (size_t i = is_mark; i < sheet->count; i++) {
        be_text cell = i == 0 ? first : sheet->cells[i];
        /* NumPy's header is free text, and often has commas above rows that have blanks. */
        for (const char *comma;
             sheet->separator == ' ' && (comma = memchr(cell.data, ',', cell.length));) {
            BE_TRY(be_strings_add(&self->comment, cell.data, (size_t)(comma - cell.data)));
            cell = (be_text){comma + 1, cell.length - (size_t)(comma + 1 - cell.data)};
        }
        if (cell.length > 0 || sheet->separator != ' ')
            BE_TRY(be_strings_add(&self->comment, cell.data, cell.length));
    }
    return BE_OK;
}

/* NumPy writes its header as a comment. Between blanks, any sentence might have a word for each
 * column, so there one of them must be a known name. */
static bool has_header_in_comment(const reader *self, size_t width) {
    size_t known = 0, numbers = 0;
    for (size_t i = 0; i < self->comment.count; i++) {
        be_text cell = be_text_of(be_strings_get(&self->comment, i));
        numbers += be_is_number(cell);
        known +=
            !be_is_number(cell) && (is_known_name(self, cell, i) || be_text_is(cell, "target"));
    }
    return self->comment.count == width && self->table->recipe->header != BE_NO &&
           (known > 0 ||
            (numbers == 0 &&
             (self->sheet->separator != ' ' || self->table->recipe->header == BE_YES) &&
             width > 1));
}

/* A model can still classify a row that was cut short: its last cell and those it lacks are
 * missing. check_short_rows refuses the file unless such rows are rare. */
static be_status take_short_row(reader *self) {
    const be_sheet *sheet = self->sheet;
    if (self->short_rows++ == 0) {
        self->first_short_line = sheet->lines.number;
        self->first_short_width = sheet->width;
    }
    self->last_short_line = sheet->lines.number;
    return be_intake_row(self->table, sheet->cells, be_min(sheet->count, sheet->width - 1), NULL);
}

static bool has_fillings(const be_intake *table) {
    return table->expected && table->expected == table->recipe->like->schema;
}

static be_status check_short_rows(reader *self) {
    be_intake *table = self->table;
    if (self->short_rows == 0)
        return BE_OK;
    if (self->short_rows * ROWS_A_SHORT_ONE <= table->rows && self->last_short_line < table->line) {
        be_note("%s: %zu row%s cut short, the first at row %zu; the rest of each counts as missing",
                table->name, self->short_rows, self->short_rows == 1 ? " is" : "s are",
                self->first_short_line);
        return BE_OK;
    }
    table->line = self->first_short_line;
    return be_intake_fail(table, self->first_short_width,
                          "the row has %zu columns, but row %zu has %zu", self->first_short_width,
                          self->sheet->first_row, table->width);
}

/* Units, a second level of names, or Markdown's rule, between the header and the rows. */
static bool continues_header(reader *self) {
    const be_sheet *sheet = self->sheet;
    if (self->table->rows > 0 || self->header_rows == 0 || self->header_rows == MOST_HEADER_ROWS)
        return false;
    glimpse_from(self, sheet->lines.number + 1);
    signs seen = compare(self, sheet->cells, sheet->count, 0);
    return seen.numbers == 0 && seen.recurring_words == 0 && self->first_numbers != BE_NO_COLUMN &&
           (seen.words_over_numbers > 1 || seen.known_names > 0);
}

/* Files that were joined have their header more than once. */
static bool repeats_header(const be_sheet *sheet) {
    size_t shift = sheet->header.count - sheet->count;
    if (sheet->header.count == 0 || shift > 1)
        return false;
    for (size_t i = sheet->count; i-- > 0;)
        if (!be_text_equals(sheet->cells[i], be_strings_get(&sheet->header, i + shift)))
            return false;
    /* Under a header of numbers, a sample may be the same by chance. */
    return count_numbers(sheet->cells, sheet->count) == 0;
}

/* A row whose every value is missing gets a prediction too, or all later ones would be out of line.
 * At the end of a file, such rows are more likely what a spreadsheet left. */
static be_status next_row(reader *self) {
    be_sheet *sheet = self->sheet;
    const be_intake *table = self->table;
    for (;;) {
        BE_TRY(be_cells_read(sheet));
        if (sheet->count > 0 || !sheet->lines.line.data)
            return BE_OK;
        self->empty_rows += table->recipe->unlabelled && has_fillings(table) &&
                            sheet->width == sheet->columns && sheet->lines.line.length > 0;
    }
}

static be_status take_row(reader *self) {
    const be_sheet *sheet = self->sheet;
    be_intake *table = self->table;
    table->line = sheet->lines.number;
    if (repeats_header(sheet)) {
        table->repeated_headers++;
        return BE_OK;
    }
    if (continues_header(self)) {
        self->header_rows++;
        be_note("%s: skipped row %zu as more of the header: '%.*s'", table->name, table->line,
                BE_QUOTE(sheet->lines.line));
        return BE_OK;
    }
    for (; self->empty_rows > 0; self->empty_rows--)
        BE_TRY(be_intake_row(table, sheet->cells, 0, NULL));
    if (sheet->width < sheet->columns && sheet->width > 1 && has_fillings(table) &&
        (table->label == table->width || table->label + 1 < sheet->width))
        return take_short_row(self);
    BE_TRY(be_sheet_check_row(self->sheet));
    return be_intake_row(table, sheet->cells, sheet->count, NULL);
}

static be_status begin_under_header(reader *self, const be_strings *names) {
    for (size_t i = 0; i < names->count; i++)
        BE_TRY(be_intake_add_name(self->table, be_text_of(be_strings_get(names, i))));
    return be_intake_begin(self->table, names->count, NULL);
}

static be_status begin_with_row(reader *self, size_t width, bool is_named) {
    be_sheet *sheet = self->sheet;
    glimpse_from(self, sheet->lines.number);
    sheet->columns = width;
    self->table->line = sheet->first_row = is_named ? self->comment_line : sheet->lines.number;
    self->table->comments -= is_named;
    BE_TRY(is_named ? begin_under_header(self, &self->comment)
                    : be_intake_begin(self->table, width, NULL));
    return take_row(self);
}

/* Empty cells at the end of every row are no columns, unless the model has features for them. */
static size_t find_width(const reader *self) {
    const be_sheet *sheet = self->sheet;
    const be_samples *like = self->table->recipe->like;
    size_t width = be_max(sheet->count, sheet->usual_count);
    for (size_t row = self->glimpse->first; row < self->glimpse->end; row++)
        if (self->glimpse->rows[row].width == sheet->width)
            width = be_max(width, self->glimpse->rows[row].count);
    size_t needed = 0;
    for (size_t i = 0; like && like->schema && i < like->schema->width; i++)
        needed += like->schema->columns[i].role != BE_LABELS;
    return sheet->width == needed ? be_max(width, needed) : width;
}

static be_status take_first_row(reader *self) {
    be_sheet *sheet = self->sheet;
    be_choice choice = self->table->recipe->header;
    self->table->line = sheet->lines.number;
    glimpse_from(self, sheet->lines.number + 1);
    bool is_header = is_short_header(self);
    if (!is_header && is_title(sheet)) {
        be_note("%s: skipped row %zu as a title: '%.*s'", self->table->name, sheet->lines.number,
                BE_QUOTE(sheet->lines.line));
        return BE_OK;
    }
    size_t width = find_width(self);
    bool is_named = has_header_in_comment(self, width);
    if (!is_header) {
        sheet->usual_count = sheet->count;
        is_header = choice == BE_YES && !is_named;
        if (!is_header && choice != BE_NO)
            BE_TRY(judge_header(self, &is_header));
    }
    if (!is_header)
        return begin_with_row(self, width, is_named);
    self->header_rows = 1;
    BE_TRY(be_sheet_take_header(sheet));
    return begin_under_header(self, &sheet->header);
}

/* A header whose features are numbers, such as wavelengths, reads as a class of one sample. */
static be_status check_first_sample(const reader *self) {
    const be_labels *labels = &self->table->samples->labels;
    size_t count = be_labels_count(labels);
    if (self->table->names.count > 0 || self->table->recipe->header != BE_AUTO ||
        labels->is_closed || count < ENOUGH_TO_JUDGE || count < 4 * labels->classes.strings.count)
        return BE_OK;
    for (size_t i = 1; i < count; i++)
        if (((const uint32_t *)labels->numbers.data)[i] == 0)
            return BE_OK;
    be_text label = be_text_of(be_strings_get(&labels->classes.strings, 0));
    if (be_is_number(label) && !self->starts_by_counting)
        return BE_OK;
    return BE_FAIL(BE_ERROR_INPUT,
                   "%s: row %zu: '%.*s' is in no other row, so this may be a header; give "
                   "--header yes or --header no",
                   self->table->name, self->sheet->first_row, BE_QUOTE(label));
}

static be_status read_rows(reader *self, be_sheet *ahead) {
    be_sheet *sheet = self->sheet;
    sheet->cells_span_lines = true;
    BE_TRY(be_sheet_begin(sheet, recognize_numbers, NULL));
    self->table->separator = sheet->separator;
    BE_TRY(fill_glimpse(self, ahead));
    for (;;) {
        BE_TRY(next_row(self));
        if (sheet->count == 0)
            break;
        BE_TRY(is_comment(self) ? keep_comment(self)
               : sheet->columns ? take_row(self)
                                : take_first_row(self));
    }
    if (self->empty_rows > 0)
        be_note("%s: skipped %zu row%s of empty cells at the end", self->table->name,
                self->empty_rows, be_plural(self->empty_rows));
    BE_TRY(check_short_rows(self));
    BE_TRY(check_first_sample(self));
    if (self->starts_by_counting && !self->table->needs_numbers &&
        self->table->rows >= ENOUGH_TO_JUDGE)
        be_note("%s: row %zu is 0, 1, 2..., and is taken for a sample; if it is a header, give "
                "--header yes",
                self->table->name, sheet->first_row);
    return BE_OK;
}

be_status be_read_delimited(be_intake *self, be_sheet *sheet) {
    reader job = {self, sheet, &self->glimpse, .first_numbers = BE_NO_COLUMN};
    be_sheet ahead = {0};
    be_status status = read_rows(&job, &ahead);
    be_sheet_close(&ahead);
    be_strings_free(&job.comment);
    return status;
}
