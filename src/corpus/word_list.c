#include "corpus/word_list.h"

#include "base/number.h"
#include "corpus/titles.h"
#include "corpus/tokenize.h"
#include "table/sheet.h"
#include "table/sparse.h"

#include <string.h>

typedef struct reader {
    be_sheet sheet;
    be_word_list *list;
    be_buffer clean, folded;
    bool is_numbered;
} reader;

static bool is_count(be_text cell, uint64_t *value) {
    return be_parse_count(cell.data, cell.length, value);
}

static size_t recognize_numbered(const be_text *cells, size_t count, void *user) {
    (void)user;
    uint64_t value;
    bool fits =
        (count == 2 || (count == 3 && is_count(cells[2], &value))) && is_count(cells[0], &value);
    return fits ? count : 0;
}

static be_status add_word(reader *self, uint64_t column, be_text word, uint64_t frequency) {
    be_word_list *list = self->list;
    if (column >= BE_MAX_SPARSE_COLUMNS || frequency > UINT32_MAX)
        return BE_FAIL_AT(&self->sheet.lines, "the id or the frequency is too large");
    for (; list->count <= column; list->count++)
        BE_TRY(be_buffer_append(&list->columns, &(be_listed_word){0}, sizeof(be_listed_word)));
    be_listed_word *listed = (be_listed_word *)list->columns.data + column;
    if (listed->text != 0)
        return BE_FAIL_AT(&self->sheet.lines, "id %zu is listed twice", (size_t)column);
    BE_TRY(be_title_clean(word, &self->clean));
    BE_TRY(be_fold(self->clean.data, self->clean.size, &self->folded));
    BE_TRY(be_strings_add(&list->texts, self->folded.data, self->folded.size));
    *listed = (be_listed_word){list->texts.count, (uint32_t)frequency};
    return BE_OK;
}

/* All that came before the first numbered line was a count, a title or a header, not words. */
static void begin_numbered(reader *self) {
    be_word_list *list = self->list;
    size_t population = 0, others = 0;
    for (size_t i = 0; i < list->texts.count; i++) {
        const char *text = be_strings_get(&list->texts, i);
        uint64_t value;
        if (be_parse_count(text, strspn(text, "0123456789"), &value) &&
            text[strspn(text, "0123456789,;| ")] == '\0')
            population = value;
        else
            others++;
    }
    if (others > 0)
        be_note("%s: skipped %zu opening line%s", self->sheet.lines.stream->name, others,
                be_plural(others));
    be_word_list_free(list);
    list->population = population;
    self->is_numbered = true;
}

static be_status take_row(reader *self) {
    enum { MOST_OPENING_LINES = 4 };
    const be_sheet *sheet = &self->sheet;
    bool fits = recognize_numbered(sheet->cells, sheet->count, NULL) > 0;
    /* Without a tab or a frequency, "10 years" is a phrase in a plain list. */
    if (fits && !self->is_numbered && self->list->count <= MOST_OPENING_LINES &&
        (sheet->count == 3 || sheet->separator != ' '))
        begin_numbered(self);
    if (!self->is_numbered) {
        be_text line = be_text_trim(sheet->lines.line);
        if (line.length > 1 && line.data[0] == '#' && line.data[1] == ' ')
            return BE_OK;
        return add_word(self, self->list->count, sheet->count == 1 ? sheet->cells[0] : line, 0);
    }
    if (sheet->looks_like_comment)
        return BE_OK;
    if (!fits)
        return BE_FAIL_AT(&sheet->lines, "expected an id, a word and its frequency, not '%.*s'",
                          BE_QUOTE(sheet->lines.line));
    uint64_t column, frequency = 0;
    is_count(sheet->cells[0], &column);
    if (sheet->count == 3)
        is_count(sheet->cells[2], &frequency);
    if (self->list->population > 0 && frequency > self->list->population)
        return BE_FAIL_AT(&sheet->lines, "the word is in more documents than the %zu of line 1",
                          self->list->population);
    return add_word(self, column, sheet->cells[1], frequency);
}

static be_status read_words(reader *self, const char *path) {
    BE_TRY(be_sheet_open(&self->sheet, path, recognize_numbered, NULL));
    for (;;) {
        BE_TRY(be_sheet_next(&self->sheet));
        if (self->sheet.count == 0)
            break;
        BE_TRY(take_row(self));
    }
    const be_listed_word *columns = self->list->columns.data;
    for (size_t column = 0; column < self->list->count; column++)
        if (columns[column].text == 0)
            return BE_FAIL(BE_ERROR_INPUT, "%s: has no word with id %zu; ids count from 0", path,
                           column);
    return BE_OK;
}

be_status be_read_word_list(const char *path, be_word_list *list) {
    reader self = {.list = list};
    be_status status = read_words(&self, path);
    be_sheet_close(&self.sheet);
    be_buffer_free(&self.folded);
    be_buffer_free(&self.clean);
    return status;
}

be_status be_copy_word_list(const char *const *words, size_t count, be_word_list *list) {
    reader self = {.list = list};
    be_status status = BE_OK;
    for (size_t column = 0; status == BE_OK && column < count; column++)
        status = add_word(&self, column, be_text_of(words[column]), 0);
    be_buffer_free(&self.folded);
    be_buffer_free(&self.clean);
    return status;
}

void be_word_list_free(be_word_list *list) {
    be_strings_free(&list->texts);
    be_buffer_free(&list->columns);
    list->count = 0;
}

static be_status read_names(const char *path, be_lines *lines, be_buffer *name, be_strings *names) {
    BE_TRY(be_lines_open(lines, path));
    for (;;) {
        BE_TRY(be_lines_next(lines));
        if (!lines->line.data)
            return BE_OK;
        BE_TRY(be_title_clean(lines->line, name));
        BE_TRY(be_strings_add(names, name->data, name->size));
    }
}

static size_t count_filled(const be_strings *lines) {
    size_t filled = 0;
    for (size_t i = 0; i < lines->count; i++)
        filled += be_strings_get(lines, i)[0] != '\0';
    return filled;
}

/* Any line could be a name, so comments and a header are dropped only if the count then fits. */
static be_status keep_names(const be_strings *lines, bool keeps_blanks, size_t rows,
                            be_strings *names) {
    static const char *const HEADERS[] = {"title", "titles", "name", "document",
                                          "id",    "ids",    "_id"};
    bool fits = (keeps_blanks ? lines->count : count_filled(lines)) == rows;
    be_strings_free(names);
    for (size_t i = 0; i < lines->count; i++) {
        be_text line = be_text_of(be_strings_get(lines, i));
        bool is_extra = (line.data[0] == '#' && line.data[1] == ' ') ||
                        (names->count == 0 && be_text_is_one_of(line, HEADERS, BE_COUNT(HEADERS)));
        if (line.length > 0 ? fits || !is_extra : keeps_blanks && names->count < rows)
            BE_TRY(be_strings_add(names, line.data, line.length));
    }
    return BE_OK;
}

static be_status choose_names(const char *path, const be_strings *lines, be_names kind, size_t rows,
                              be_strings *names) {
    BE_TRY(keep_names(lines, false, rows, names));
    if (kind == BE_TITLES_OR_BLANKS && (names->count != rows || lines->count == rows))
        BE_TRY(keep_names(lines, true, rows, names));
    if (names->count == rows)
        return BE_OK;
    return BE_FAIL(BE_ERROR_INPUT,
                   "%s: has %zu %s, one on each line, but the matrix has %zu rows%s", path,
                   count_filled(lines), kind == BE_IDS ? "ids" : "titles", rows,
                   kind == BE_TITLES && lines->count == rows ? "; empty titles need --ids" : "");
}

be_status be_read_name_list(const char *path, be_names kind, size_t rows, be_strings *names) {
    be_lines lines = {0};
    be_buffer name = {0};
    be_strings all = {0};
    be_status status = read_names(path, &lines, &name, &all);
    if (status == BE_ERROR_INPUT && lines.number == 1 && kind != BE_IDS)
        be_fail(status, "%s; for gensim's pickle, use datasets/gensim_titles.py", be_last_error());
    if (status == BE_OK)
        status = choose_names(path, &all, kind, rows, names);
    be_lines_close(&lines);
    be_buffer_free(&name);
    be_strings_free(&all);
    return status;
}
