#include "corpus/word_list.h"

#include "base/number.h"
#include "corpus/list_rows.h"
#include "corpus/titles.h"
#include "corpus/tokenize.h"
#include "table/sparse.h"

static const char *const WORD_HEADINGS[] = {"word",   "words",   "term",     "terms", "token",
                                            "tokens", "feature", "features", "vocab", "vocabulary"};

typedef struct reader {
    be_list_rows rows;
    be_word_list *list;
    const char *name;
    size_t first_row;
    size_t word, id, frequency; /* Their columns. With none for the word, it is the whole row. */
    size_t width;
    uint64_t first_id;
    be_buffer clean, folded;
} reader;

static bool is_count(be_text cell, uint64_t *value) {
    return be_parse_whole(cell, value);
}

static bool is_word_and_numbers(const be_text *cells, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (!be_parse_real(cells[i].data, cells[i].length, &(double){0}))
            return false;
    return count > 1;
}

static size_t recognize_numbered(const be_text *cells, size_t count, void *user) {
    (void)user;
    uint64_t value;
    bool fits = count == 2 ? is_count(cells[0], &value) || is_count(cells[1], &value)
                           : count == 3 && is_count(cells[0], &value) && is_count(cells[2], &value);
    return fits || is_word_and_numbers(cells, count) ? count : 0;
}

static be_status add_word(reader *self, uint64_t column, be_text word, uint64_t frequency) {
    be_word_list *list = self->list;
    if (column >= BE_MAX_SPARSE_COLUMNS || frequency > UINT32_MAX)
        return BE_FAIL(BE_ERROR_INPUT, "the id or the frequency is too large");
    for (; list->count <= column; list->count++)
        BE_TRY(be_buffer_append(&list->columns, &(be_listed_word){0}, sizeof(be_listed_word)));
    be_listed_word *listed = (be_listed_word *)list->columns.data + column;
    if (listed->text != 0)
        return BE_FAIL(BE_ERROR_INPUT, "id %zu is listed twice", (size_t)(column + self->first_id));
    BE_TRY(be_title_clean(word, &self->clean));
    BE_TRY(be_fold(self->clean.data, self->clean.size, &self->folded));
    BE_TRY(be_strings_add(&list->texts, self->folded.data, self->folded.size));
    *listed = (be_listed_word){list->texts.count, (uint32_t)frequency};
    return BE_OK;
}

/* A word may start as a comment does, unless the rows have numbers. */
static bool is_passed_over(const reader *self, const be_list_row *row) {
    return row->count == 0 || strncmp(be_list_line(&self->rows, row).data, "# ", 2) == 0 ||
           (row->looks_like_comment && (self->id == 0 || row->count < self->width));
}

static bool has_number(const reader *self, const be_list_row *row, size_t column) {
    return is_count(be_list_cell(&self->rows, row, column), &(uint64_t){0});
}

/* Whether a column's numbers are as many as the rows, and run from 0 or from 1. */
static bool numbers_the_rows(reader *self, size_t column) {
    uint64_t least = UINT64_MAX, most = 0, sum = 0, count = 0, number;
    for (size_t i = self->first_row; i < self->rows.count; i++) {
        const be_list_row *row = be_list_row_at(&self->rows, i);
        if (is_passed_over(self, row))
            continue;
        if (!is_count(be_list_cell(&self->rows, row, column), &number))
            return false;
        least = be_min(least, number);
        most = be_max(most, number);
        sum += number;
        count++;
    }
    bool does = least <= 1 && most - least + 1 == count && 2 * sum == count * (least + most);
    self->first_id = does ? least : 0;
    return does;
}

static bool holds_numbers(const reader *self, const be_list_row *header, size_t column) {
    const be_list_row *end = be_list_row_at(&self->rows, self->rows.count);
    for (const be_list_row *row = header + 1; row < end; row++) {
        be_text cell = be_list_cell(&self->rows, row, column);
        if (row->count > 0 && !be_parse_real(cell.data, cell.length, &(double){0}))
            return false;
    }
    return true;
}

/* pandas calls a nameless column 0, and R calls it x, beside row names that have no heading. */
static bool take_header(reader *self, const be_list_row *row) {
    static const char *const IDS[] = {"id", "word_id", "term_id", "token_id", "index", "column"};
    static const char *const FREQUENCIES[] = {"df", "document_frequency", "documents"};
    static const char *const NAMELESS[] = {"0", "x"};
    const be_list_rows *rows = &self->rows;
    if (row->count < 2 || rows->sheet.usual_count < 2 || has_number(self, row, 0))
        return false;
    size_t word = be_list_find_column(rows, row, WORD_HEADINGS, BE_COUNT(WORD_HEADINGS));
    if (word == BE_NO_COLUMN && be_list_cell(rows, row, 0).length == 0)
        word = be_list_find_column(rows, row, NAMELESS, BE_COUNT(NAMELESS));
    /* A dictionary that was saved as a series has its words for row names. */
    if (word == 1 && be_list_cell(rows, row, 0).length == 0 && holds_numbers(self, row, 1) &&
        !holds_numbers(self, row, 0)) {
        self->first_row = (size_t)(row - be_list_row_at(rows, 0)) + 1;
        self->word = 0;
        self->width = row->count;
        self->id = numbers_the_rows(self, 1) ? 1 : BE_NO_COLUMN;
        return true;
    }
    size_t id = be_list_find_column(rows, row, IDS, BE_COUNT(IDS));
    /* "word 7" is a row, and "word list" a phrase. */
    if (word == BE_NO_COLUMN || (word == 0 && has_number(self, row, 1)) ||
        (rows->sheet.separator == ' ' && id == BE_NO_COLUMN))
        return false;
    self->word = word;
    self->id = id;
    self->frequency = be_list_find_column(rows, row, FREQUENCIES, BE_COUNT(FREQUENCIES));
    self->width = row->count;
    /* gensim's form, under any headings. */
    if (word == 1 && id == 0 && row->count == 3)
        self->frequency = 2;
    return true;
}

static bool has_word_first(const reader *self, const be_list_row *row) {
    for (size_t i = 1; i < row->count; i++) {
        be_text cell = be_list_cell(&self->rows, row, i);
        if (!be_parse_real(cell.data, cell.length, &(double){0}))
            return false;
    }
    return row->count > 1 && row->count == self->rows.sheet.usual_count;
}

/* A word and then numbers: its id, or else counts or weights that say nothing of the order. With
 * blanks between them every row must be so, as "apollo 11" is a phrase; otherwise most. */
static be_status take_word_first(reader *self) {
    const be_list_rows *rows = &self->rows;
    const be_list_row *misfit = NULL;
    size_t count = 0, numbers_first = 0, opening = 0, misfits = 0, first_row = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const be_list_row *row = be_list_row_at(rows, i);
        if (has_word_first(self, row)) {
            first_row = count++ == 0 ? i : first_row;
            numbers_first += has_number(self, row, 0);
        } else if (row->count > 0 && !row->looks_like_comment) {
            opening += count == 0;
            misfit = count > 0 && misfits++ == 0 ? row : misfit;
        }
    }
    if (count < 2 || numbers_first == count || opening > BE_MOST_OPENING_LINES ||
        misfits > (rows->sheet.separator == ' ' ? 0 : count / 4))
        return BE_OK;
    if (misfit)
        return BE_FAIL(BE_ERROR_INPUT, "%s:%zu: expected a word and its number, not '%.*s'",
                       self->name, misfit->line, BE_QUOTE(be_list_line(rows, misfit)));
    if (opening > 0)
        be_note("%s: skipped %zu opening line%s", self->name, opening, be_plural(opening));
    self->first_row = first_row;
    self->word = 0;
    self->width = rows->sheet.usual_count;
    self->id = numbers_the_rows(self, 1) ? 1 : BE_NO_COLUMN;
    if (self->id == BE_NO_COLUMN)
        be_note("%s: taking the words in the file's order, as the numbers beside them do not count "
                "from 0 or 1",
                self->name);
    return BE_OK;
}

/* Without a tab or a frequency, "10 years" is a phrase in a plain list. */
static bool take_id_first(reader *self, const be_list_row *row) {
    bool is_quoted = be_list_line(&self->rows, row).data[0] == '"';
    if (!has_number(self, row, 0) ||
        (row->count == 2 ? self->rows.sheet.separator == ' ' && !is_quoted
                         : row->count != 3 || !has_number(self, row, 2)))
        return false;
    self->id = 0;
    self->word = 1;
    self->frequency = 2;
    self->width = 3;
    return true;
}

static void report_header(const reader *self, const be_list_row *row) {
    bool has_ids = self->id != BE_NO_COLUMN;
    be_text heading = be_list_cell(&self->rows, row, self->word);
    bool is_named = heading.length > 0;
    be_note("%s: taking the words from the %s%s%s, in the order of %s%s%s", self->name,
            is_named ? "column '" : "row names", heading.data, is_named ? "'" : "",
            has_ids ? "'" : "the file", be_list_cell(&self->rows, row, self->id).data,
            has_ids ? "'" : "");
}

/* Above a table there may be gensim's count of documents, and a title. */
static be_status find_layout(reader *self) {
    size_t population = 0, others = 0;
    for (size_t i = 0, seen = 0; i < self->rows.count && seen <= BE_MOST_OPENING_LINES; i++) {
        const be_list_row *row = be_list_row_at(&self->rows, i);
        if (is_passed_over(self, row))
            continue;
        bool is_header = take_header(self, row);
        /* A number that starts such a row may be a word. */
        if (!is_header && has_word_first(self, row))
            BE_TRY(take_word_first(self));
        if (!is_header && self->word != BE_NO_COLUMN)
            return BE_OK;
        if (is_header || take_id_first(self, row)) {
            self->first_row = i + is_header;
            self->list->population = population;
            if (self->id != BE_NO_COLUMN)
                numbers_the_rows(self, self->id);
            if (others > 0)
                be_note("%s: skipped %zu opening line%s", self->name, others, be_plural(others));
            if (is_header)
                report_header(self, row);
            return BE_OK;
        }
        uint64_t value;
        if (row->count == 1 && is_count(be_list_cell(&self->rows, row, 0), &value))
            population = value;
        else
            others++;
        seen++;
    }
    return BE_OK;
}

static be_status take_row(reader *self, const be_list_row *row) {
    const be_list_rows *rows = &self->rows;
    uint64_t column = self->list->count + self->first_id, frequency = 0;
    if (self->word == BE_NO_COLUMN)
        return add_word(self, column, be_list_sole_cell(rows, row), 0);
    if (row->count > self->width || row->count <= self->word ||
        (self->id != BE_NO_COLUMN && !is_count(be_list_cell(rows, row, self->id), &column)) ||
        (self->frequency < row->count &&
         !is_count(be_list_cell(rows, row, self->frequency), &frequency)))
        return BE_FAIL(BE_ERROR_INPUT, "expected %s, not '%.*s'",
                       self->id == 0 && self->word == 1 ? "an id, a word and its frequency"
                                                        : "cells like those above",
                       BE_QUOTE(be_list_line(rows, row)));
    if (self->list->population > 0 && frequency > self->list->population)
        return BE_FAIL(BE_ERROR_INPUT, "the word is in more documents than the %zu of line 1",
                       self->list->population);
    return add_word(self, column - self->first_id, be_list_cell(rows, row, self->word), frequency);
}

static be_status read_words(reader *self, const char *path) {
    BE_TRY(be_list_rows_read(&self->rows, path, recognize_numbered, WORD_HEADINGS,
                             BE_COUNT(WORD_HEADINGS)));
    self->name = self->rows.sheet.lines.stream->name;
    BE_TRY(find_layout(self));
    self->list->is_plain = self->word == BE_NO_COLUMN;
    for (size_t i = self->first_row; i < self->rows.count; i++) {
        const be_list_row *row = be_list_row_at(&self->rows, i);
        be_status status = is_passed_over(self, row) ? BE_OK : take_row(self, row);
        if (status != BE_OK)
            return be_fail(status, "%s:%zu: %s", self->name, row->line, be_last_error());
    }
    const be_listed_word *columns = self->list->columns.data;
    for (size_t column = 0; column < self->list->count; column++)
        if (columns[column].text == 0)
            return BE_FAIL(BE_ERROR_INPUT, "%s: has no word with id %zu; ids count from 0", path,
                           column);
    return BE_OK;
}

static be_status finish(reader *self, be_status status) {
    be_list_rows_free(&self->rows);
    be_buffer_free(&self->folded);
    be_buffer_free(&self->clean);
    return status;
}

be_status be_read_word_list(const char *path, be_word_list *list) {
    reader self = {
        .list = list, .word = BE_NO_COLUMN, .id = BE_NO_COLUMN, .frequency = BE_NO_COLUMN};
    return finish(&self, read_words(&self, path));
}

void be_word_list_fit(be_word_list *list, const char *path, size_t columns, bool may_have_more) {
    if (!list->is_plain || list->count <= columns)
        return;
    be_text first = be_text_of(be_strings_get(&list->texts, 0));
    bool is_nameless =
        list->count == columns + 1 && (be_text_is(first, "0") || be_text_is(first, "x"));
    if (be_text_is_one_of(first, WORD_HEADINGS, BE_COUNT(WORD_HEADINGS)) ||
        (is_nameless && !may_have_more)) {
        be_note("%s: taking '%s' for a header", path, first.data);
        be_listed_word *words = list->columns.data;
        memmove(words, words + 1, --list->count * sizeof *words);
    } else if (may_have_more) {
        be_note("%s: has %zu words for the %zu columns in use, and '%.*s' names the first; if that "
                "is a header, remove it, and if the columns count from 0, give --column-base 0",
                path, list->count, columns, BE_QUOTE(first));
    }
}

be_status be_copy_word_list(const char *const *words, size_t count, be_word_list *list) {
    reader self = {.list = list};
    be_status status = BE_OK;
    for (size_t column = 0; status == BE_OK && column < count; column++)
        status = add_word(&self, column, be_text_of(words[column]), 0);
    return finish(&self, status);
}

void be_word_list_free(be_word_list *list) {
    be_strings_free(&list->texts);
    be_buffer_free(&list->columns);
    list->count = 0;
}
