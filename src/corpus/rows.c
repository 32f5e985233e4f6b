#include "corpus/rows.h"

#include "base/number.h"
#include "table/cells.h"

enum { MOST_OPENING_ROWS = 8, LONGEST_HEADING = 24, MOST_NAMED = 6 };

static size_t find_cell(const be_text *cells, size_t count, const char *given,
                        const char *const *usual, size_t usual_count) {
    for (size_t i = 0; i < (given ? 1 : usual_count); i++)
        for (size_t column = 0; column < count; column++)
            if (given ? be_text_equals(cells[column], given) : be_text_is(cells[column], usual[i]))
                return column;
    return BE_NO_COLUMN;
}

static void find_columns(const be_corpus_recipe *recipe, const be_text *cells, size_t count,
                         be_rows *rows) {
    rows->text = find_cell(cells, count, recipe->text_key, BE_TEXT_KEYS, BE_COUNT(BE_TEXT_KEYS));
    rows->title =
        find_cell(cells, count, recipe->title_key, BE_TITLE_KEYS, BE_COUNT(BE_TITLE_KEYS));
    rows->id = find_cell(cells, count, recipe->id_key, BE_ID_KEYS, BE_COUNT(BE_ID_KEYS));
}

static be_status look_for_header(const be_corpus_recipe *recipe, be_rows *trial, bool is_table,
                                 bool *found) {
    for (size_t row = 0; !*found && row < (is_table ? MOST_OPENING_ROWS : 1); row++) {
        BE_TRY(be_sheet_next(&trial->sheet));
        const be_sheet *sheet = &trial->sheet;
        find_columns(recipe, sheet->cells, sheet->count, trial);
        /* Blanks part the words of any sentence, but R quotes its cells. */
        *found = trial->text != BE_NO_COLUMN &&
                 (sheet->separator != ' ' || sheet->lines.line.data[0] == '"') &&
                 (is_table || trial->title != BE_NO_COLUMN || trial->id != BE_NO_COLUMN);
    }
    return BE_OK;
}

/* Gives 0 if there is no header. */
static be_status find_separator(const be_corpus_recipe *recipe, be_text head, bool is_table,
                                char *separator) {
    bool found = false;
    for (const char *candidate = ",\t;| "; *candidate && !found; candidate++) {
        be_rows trial = {.sheet = {.separator = *candidate, .cells_span_lines = true}};
        be_status status = be_lines_open_text(&trial.sheet.lines, head);
        if (status == BE_OK)
            status = look_for_header(recipe, &trial, is_table, &found);
        be_sheet_close(&trial.sheet);
        BE_TRY(status);
        *separator = (char)(found ? *candidate : '\0');
    }
    return BE_OK;
}

be_status be_rows_detect(const be_corpus_recipe *recipe, be_text head, bool is_table, bool *found) {
    char separator = '\0';
    BE_TRY(find_separator(recipe, head, is_table, &separator));
    *found = separator != '\0';
    return BE_OK;
}

static be_status refuse_column(const be_sheet *sheet, const char *name, const char *option) {
    return BE_FAIL_AT(&sheet->lines, "the header '%.*s' has no column '%s'; %s names another",
                      BE_QUOTE(sheet->lines.line), name, option);
}

static const char *name_of(const be_sheet *sheet, size_t column) {
    return column == BE_NO_COLUMN ? NULL : be_sheet_name(sheet, column).data;
}

static be_status take_header(be_rows *rows, const be_corpus_recipe *recipe) {
    be_sheet *sheet = &rows->sheet;
    if (recipe->title_key && rows->title == BE_NO_COLUMN)
        return refuse_column(sheet, recipe->title_key, "--title-key");
    if (recipe->id_key && rows->id == BE_NO_COLUMN)
        return refuse_column(sheet, recipe->id_key, "--id-key");
    BE_TRY(be_sheet_take_header(sheet));
    size_t *columns[] = {&rows->text, &rows->title, &rows->id};
    for (size_t i = 0; i < BE_COUNT(columns); i++) /* R leaves out the name of its row names. */
        *columns[i] += *columns[i] == BE_NO_COLUMN ? 0 : sheet->columns - sheet->count;
    return BE_OK;
}

static void describe(const be_rows *rows, char layout[BE_LAYOUT_SIZE]) {
    const be_sheet *sheet = &rows->sheet;
    be_describe_layout(name_of(sheet, rows->text), name_of(sheet, rows->title),
                       name_of(sheet, rows->id), layout);
    size_t count = 0, length = strlen(layout);
    for (size_t column = 0; column < sheet->columns; column++) {
        be_text name = be_sheet_name(sheet, column);
        if (column == rows->text || column == rows->title || column == rows->id ||
            count++ >= MOST_NAMED)
            continue;
        be_format(layout + length, BE_LAYOUT_SIZE - length,
                  name.length > 0 ? "%s '%.*s'" : "%s the row names%.*s",
                  count == 1 ? "; left out" : ",", BE_QUOTE(name));
        length = strlen(layout);
    }
    if (count > MOST_NAMED)
        be_format(layout + length, BE_LAYOUT_SIZE - length, " and %zu more", count - MOST_NAMED);
}

/* As MS MARCO and many after it have their documents: an id, a tab and a text, never quoted. */
static bool is_id_and_text(const be_corpus_recipe *recipe, be_text head) {
    be_text line = be_text_take_line(&head);
    const char *tab = memchr(line.data, '\t', line.length);
    if (!tab || recipe->text_key || recipe->title_key || recipe->id_key)
        return false;
    be_text text = {tab + 1, line.length - (size_t)(tab + 1 - line.data)};
    return !memchr(line.data, ' ', (size_t)(tab - line.data)) &&
           !memchr(text.data, '\t', text.length) && text.length > LONGEST_HEADING;
}

be_status be_rows_begin(be_rows *rows, const be_corpus_recipe *recipe, be_stream *stream,
                        char layout[BE_LAYOUT_SIZE]) {
    be_sheet *sheet = &rows->sheet;
    *sheet = (be_sheet){.lines.stream = stream, .cells_span_lines = true};
    be_bytes head;
    char separator = '\0';
    BE_TRY(be_stream_peek(stream, BE_STREAM_WINDOW, &head));
    be_text opening = {(const char *)head.data, head.size};
    BE_TRY(find_separator(recipe, opening, true, &separator));
    if (!separator && is_id_and_text(recipe, opening)) {
        *rows = (be_rows){{.lines.stream = stream, .separator = '\t'},
                          .text = 1,
                          .title = BE_NO_COLUMN,
                          .count = rows->count};
        be_format(layout, BE_LAYOUT_SIZE, "no header; id from column 1, text from column 2");
        return BE_OK;
    }
    BE_TRY(be_sheet_begin(sheet, NULL, NULL));
    if (separator && sheet->separator != separator) {
        sheet->separator = separator;
        sheet->usual_count = 0;
    }
    for (size_t skipped = 0;; skipped++) {
        BE_TRY(be_sheet_next(sheet));
        if (sheet->count == 0)
            return BE_FAIL(BE_ERROR_INPUT, "%s: holds no documents", stream->name);
        if (!separator)
            return refuse_column(sheet, recipe->text_key ? recipe->text_key : "text", "--text-key");
        find_columns(recipe, sheet->cells, sheet->count, rows);
        if (rows->text == BE_NO_COLUMN)
            continue;
        if (skipped > 0)
            be_note("%s: skipped %zu row%s above the header", stream->name, skipped,
                    be_plural(skipped));
        BE_TRY(take_header(rows, recipe));
        describe(rows, layout);
        return BE_OK;
    }
}

be_status be_rows_read(be_rows *rows, const be_corpus_recipe *recipe, be_buffer *storage,
                       be_raw_document *document) {
    be_sheet *sheet = &rows->sheet;
    do
        BE_TRY(be_sheet_next(sheet));
    while (sheet->count == 1 && sheet->width < sheet->columns && sheet->looks_like_comment);
    if (sheet->count == 0)
        return BE_OK;
    BE_TRY(be_sheet_check_row(sheet));
    char number[32];
    be_format(number, sizeof number, "%zu",
              rows->count++ + (recipe->link_numbering != BE_FROM_ZERO));
    be_text id = be_sheet_cell(sheet, rows->id), title = be_sheet_cell(sheet, rows->title);
    if (id.length == 0 && (recipe->id_key || (rows->id != BE_NO_COLUMN && title.length == 0)))
        return be_sheet_fail(sheet, rows->id, "the id is empty");
    document->is_untitled = rows->title == BE_NO_COLUMN || title.length + id.length == 0;
    if (document->is_untitled)
        title = id.length > 0 ? id : be_text_of(number);
    BE_TRY(be_store_text(storage, title, &document->name));
    BE_TRY(be_store_text(storage, id, &document->id));
    document->length = be_sheet_cell(sheet, rows->text).length;
    return be_store_text(storage, be_sheet_cell(sheet, rows->text), &document->text);
}
