/* Says what was understood of a table, what was filled in, and what looks like a mistake. */
#include "table/intake.h"

#include "base/number.h"

#include <math.h>

enum { MOST_LISTED = 6, LONGEST_NAME = 30, LINE_SIZE = 400, ENOUGH_TO_JUDGE = 10, ENOUGH_IDS = 50 };

typedef struct line {
    char text[LINE_SIZE];
    size_t length, listed;
} line;

__attribute__((format(printf, 2, 3))) static void say(line *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    self->length +=
        be_vformat(self->text + self->length, LINE_SIZE - self->length, format, arguments);
    va_end(arguments);
    self->length = be_min(self->length, LINE_SIZE - 1);
}

static void say_column(line *self, const be_intake *table, size_t at) {
    be_text name = be_intake_name(table, at);
    size_t length = be_min(name.length, LONGEST_NAME);
    while (length < name.length && (name.data[length] & 0xc0) == 0x80)
        length++;
    if (length > 0)
        say(self, "'%.*s'", (int)length, name.data);
    else
        say(self, "column %zu", at + 1);
}

/* False once the list is full. */
static bool list_column(line *self, const be_intake *table, size_t at) {
    if (++self->listed > MOST_LISTED) {
        say(self, "%s", self->listed == MOST_LISTED + 1 ? " and more" : "");
        return false;
    }
    say(self, "%s", self->listed > 1 ? ", " : "");
    say_column(self, table, at);
    return true;
}

static void say_label(line *text, const be_intake *self) {
    if (self->label == self->width)
        return;
    be_text name = be_intake_name(self, self->label);
    say(text, "; the label is column %zu", self->label + 1);
    if (name.length > 0)
        say(text, " ('%.*s')", BE_QUOTE(name));
    if (self->recipe->labels || self->recipe->unlabelled)
        say(text, ", which is passed over");
}

static void report_layout(const be_intake *self) {
    line start = {0}, numbers = {0}, categories = {0}, left_out = {0};
    bool has_news = false;
    for (size_t at = 0; at < self->width; at++) {
        const be_column *column = &self->columns[at];
        has_news |= column->reason || (column->plan.categories > 0 && !self->expected);
        if (column->plan.role == BE_NUMBERS)
            list_column(&numbers, self, at);
        else if (column->plan.role == BE_CATEGORIES)
            list_column(&categories, self, at);
        else if (column->plan.role == BE_LEFT_OUT && list_column(&left_out, self, at) &&
                 column->reason)
            say(&left_out, " (%s)", column->reason);
    }
    /* The reader of matrices has its own words for a file that is nothing but numbers. */
    if ((self->recipe->quiet && !has_news) ||
        (self->needs_numbers && self->names.count == 0 && numbers.listed == self->width))
        return;
    say(&start, "%zu row%s%s", self->rows, be_plural(self->rows),
        self->has_no_header_row ? ""
        : self->names.count > 0 ? " under a header"
                                : ", no header");
    say_label(&start, self);
    say(&start, "; %zu column%s of numbers", numbers.listed, be_plural(numbers.listed));
    if (self->names.count > 0 && numbers.listed > 0 && numbers.listed <= MOST_LISTED)
        say(&start, " (%s)", numbers.text);
    if (categories.listed > 0)
        say(&start, " and %zu of categories (", categories.listed);
    be_note("%s: %s%s%s%s%s", self->name, start.text, categories.text, categories.listed ? ")" : "",
            left_out.listed ? "; left out: " : "", left_out.text);
}

static void report_counts(const be_intake *self) {
    line missing = {0}, unseen = {0};
    size_t missing_count = 0, unseen_count = 0;
    for (size_t at = 0; at < self->width; at++) {
        const be_words *words = self->columns[at].words;
        if (!words || !be_is_used(self->columns[at].plan.role))
            continue;
        missing_count += words->missing;
        unseen_count += words->unseen;
        if (words->missing > 0 && list_column(&missing, self, at))
            say(&missing, " (%zu)", words->missing);
        if (words->unseen > 0 && list_column(&unseen, self, at))
            say(&unseen, " (%zu)", words->unseen);
    }
    if (missing_count > 0)
        be_note("%s: filled %zu missing value%s with the training rows' mean or commonest "
                "category, in %s",
                self->name, missing_count, be_plural(missing_count), missing.text);
    if (unseen_count > 0)
        be_note("%s: %zu cell%s with a category %s, in %s", self->name, unseen_count,
                be_plural(unseen_count),
                self->expected ? "that the model has never seen" : "too rare to get a feature",
                unseen.text);
    if (self->comments > 0)
        be_note("%s: skipped %zu comment%s, from row %zu on", self->name, self->comments,
                be_plural(self->comments), self->first_comment_line);
    if (self->repeated_headers > 0)
        be_note("%s: skipped %zu row%s like the header", self->name, self->repeated_headers,
                be_plural(self->repeated_headers));
    if (self->unlabelled_rows > 0)
        be_note("%s: left out %zu row%s whose label is missing", self->name, self->unlabelled_rows,
                be_plural(self->unlabelled_rows));
}

static bool counts_rows(const be_intake *self, size_t feature) {
    const float *values = (const float *)self->samples->values.data + feature;
    size_t stride = self->samples->shown.features;
    for (size_t row = 0; row < self->rows; row++)
        if (values[row * stride] != floorf(values[row * stride]) ||
            (row > 0 && values[row * stride] <= values[(row - 1) * stride]))
            return false;
    return self->rows >= ENOUGH_TO_JUDGE;
}

/* Once a table is shuffled, its ids show only by coming first and never twice. */
static bool starts_with_ids(const be_intake *self) {
    const be_glimpse *glimpse = &self->glimpse;
    return glimpse->end - glimpse->first >= ENOUGH_IDS && be_glimpse_has_ids(glimpse, 0);
}

static void warn_of_row_numbers(const be_intake *self) {
    for (size_t at = 0, feature = 0; at < self->width; at++) {
        be_schema_column plan = self->columns[at].plan;
        /* Ranked lists start with their own numbers, under pandas' 0. */
        bool may_be_ids = plan.role == BE_NUMBERS &&
                          (!self->needs_numbers ||
                           (self->names.count > 0 && !be_is_number(be_intake_name(self, at))));
        bool counts = may_be_ids && counts_rows(self, feature);
        if (counts || (may_be_ids && at == 0 && starts_with_ids(self))) {
            line name = {0};
            say_column(&name, self, at);
            be_note("%s: %s %s, yet is a feature; if it is an id, give --ignore-columns %zu",
                    self->name, name.text,
                    counts ? "counts the rows"
                           : "has a whole number of its own in each of the first rows",
                    at + 1);
            return;
        }
        feature += (plan.role == BE_NUMBERS) + plan.categories;
    }
}

/* UCI's tables often have their label first, as their only text. */
static void warn_of_guessed_label(const be_intake *self) {
    if (!self->is_label_guessed || be_glimpse_column(&self->glimpse, self->label).words > 0)
        return;
    size_t found = 0, count = 0;
    for (size_t at = 0; at < self->width; at++) {
        found = self->columns[at].plan.role == BE_CATEGORIES ? at : found;
        count += self->columns[at].plan.role == BE_CATEGORIES;
    }
    if (count == 1 && self->samples->labels.classes.strings.count > 2)
        be_note("%s: the last column is taken for the label; if the text in column %zu is, give "
                "--label-column %zu",
                self->name, found + 1, found + 1);
}

be_status be_intake_report(const be_intake *self) {
    report_layout(self);
    report_counts(self);
    if (self->expected)
        return BE_OK;
    warn_of_row_numbers(self);
    warn_of_guessed_label(self);
    for (size_t at = 0; at < self->width; at++)
        if (self->columns[at].plan.role == BE_CATEGORIES)
            BE_TRY(be_warn_of_misspellings(self->name, "categories",
                                           &self->columns[at].words->texts.strings));
    return BE_OK;
}
