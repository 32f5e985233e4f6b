/* Reads queries: plain lines, a table of ids and texts, or BEIR's JSON Lines. */
#include "corpus/json_line.h"
#include "ssi/judgements.h"
#include "table/cells.h"

static const char *const ID_KEYS[] = {"_id", "id", "query_id", "query-id", "qid"};
static const char *const TEXT_KEYS[] = {"text", "query", "title"};

typedef enum layout { PLAIN, TABLE, JSON_LINES } layout;

typedef struct topic_reader {
    be_sheet sheet;
    layout layout;
    size_t id_column, text_column;
    be_json_line object;
    be_buffer id, text;
    be_lexicon ids;
    be_buffer text_keys; /* For each id. */
    bool is_dialogue;
    be_topic_fn *take;
    void *user;
} topic_reader;

static bool is_skipped(be_text line) {
    return be_text_trim(line).length == 0 || (line.length > 1 && memcmp(line.data, "# ", 2) == 0);
}

static be_status parse_json(topic_reader *self) {
    be_json_line *object = &self->object;
    BE_TRY(be_json_line_read(object, self->sheet.lines.line));
    be_json_member id = be_json_find(object, NULL, ID_KEYS, BE_COUNT(ID_KEYS));
    be_json_member text = be_json_find(object, NULL, TEXT_KEYS, BE_COUNT(TEXT_KEYS));
    if (!id.key || !be_json_opens(text.value, '"'))
        return BE_FAIL(BE_ERROR_INPUT, "a query needs an \"_id\" and a \"text\"");
    BE_TRY(be_json_name(object, id.value, &self->id));
    return be_json_name(object, text.value, &self->text);
}

/* With no header, the text is all that follows the id. */
static be_status parse_row(topic_reader *self) {
    be_sheet *sheet = &self->sheet;
    be_text line = sheet->lines.line, text = be_sheet_cell(sheet, self->text_column);
    const char *second = memchr(line.data, sheet->separator, line.length);
    if (sheet->header.count > 0)
        BE_TRY(be_sheet_check_row(sheet));
    else if (!second)
        return BE_FAIL_AT(&sheet->lines, "expected a query's id, a tab and its text, not '%.*s'",
                          BE_QUOTE(line));
    else if (sheet->count > 2)
        text = (be_text){second + 1, line.length - (size_t)(second + 1 - line.data)};
    BE_TRY(be_title_clean(be_sheet_cell(sheet, self->id_column), &self->id));
    return be_title_clean(text, &self->text);
}

static be_status offer(const topic_reader *self, const char *id, const char *text) {
    const be_lines *lines = &self->sheet.lines;
    return self->take(&(be_topic){text, id, lines->stream->name, lines->number}, self->user);
}

/* A run with an id twice would merge two rankings. A query that is merely repeated is offered
 * again only where someone may be waiting for its answer. */
static be_status offer_once(topic_reader *self) {
    uint32_t number;
    be_key key = be_key_of(self->text.data, self->text.size);
    BE_TRY(be_lexicon_intern(&self->ids, self->id.data, self->id.size, &number));
    bool is_new = number == self->text_keys.size / sizeof key;
    if (is_new)
        BE_TRY(be_buffer_append(&self->text_keys, &key, sizeof key));
    if (memcmp((const be_key *)self->text_keys.data + number, &key, sizeof key) != 0)
        return BE_FAIL_AT(&self->sheet.lines, "an earlier query has the id '%.60s' too",
                          (const char *)self->id.data);
    return is_new || self->is_dialogue ? offer(self, self->id.data, self->text.data) : BE_OK;
}

static be_status take_topic(topic_reader *self) {
    const be_lines *lines = &self->sheet.lines;
    if (self->layout == PLAIN) {
        BE_TRY(be_title_clean(lines->line, &self->text));
        return offer(self, NULL, self->text.data);
    }
    if (self->layout == TABLE)
        BE_TRY(parse_row(self));
    be_status status = self->layout == JSON_LINES ? parse_json(self) : BE_OK;
    if (status != BE_OK)
        return be_fail(status, "%s:%zu: %s", lines->stream->name, lines->number, be_last_error());
    if (self->id.size == 0)
        return BE_FAIL_AT(lines, "the query's id is empty");
    return offer_once(self);
}

/* Takes the row for a header if it names the id's column, and the text's unless ids are promised.
 */
static be_status take_if_header(topic_reader *self, bool has_ids) {
    be_sheet *sheet = &self->sheet;
    BE_TRY(be_sheet_take_header(sheet));
    size_t id = be_sheet_find_column(sheet, ID_KEYS, BE_COUNT(ID_KEYS));
    size_t text = be_sheet_find_column(sheet, TEXT_KEYS, BE_COUNT(TEXT_KEYS));
    if (id == BE_NO_COLUMN || (text == BE_NO_COLUMN && !(has_ids && id == 0))) {
        be_strings_free(&sheet->header);
        return BE_OK;
    }
    self->layout = TABLE;
    self->id_column = id;
    self->text_column = text == BE_NO_COLUMN ? 1 : text;
    sheet->cells_span_lines = true;
    return BE_OK;
}

/* A tab, or else a comma or a semicolon after one word. */
static char find_separator(be_text line) {
    size_t word = 0;
    while (word < line.length && !strchr(" ,;", line.data[word]))
        word++;
    bool has_other =
        word < line.length && line.data[word] != ' ' && !memchr(line.data, '\t', line.length);
    return (char)(has_other ? line.data[word] : '\t');
}

/* Each line of these would pass for a query. */
static const char *foreign_layout(be_text line) {
    static const char *const TAGS[] = {"<top>", "<topic ", "<topics", "<?xml "};
    for (size_t i = 0; i < BE_COUNT(TAGS); i++)
        if (line.length >= strlen(TAGS[i]) && memcmp(line.data, TAGS[i], strlen(TAGS[i])) == 0)
            return "topics in SGML or XML";
    be_text rest = be_text_trim((be_text){line.data + 1, line.length - 1});
    bool is_json = rest.length == 0 ? strchr("[{", line.data[0]) != NULL
                                    : line.data[0] == '[' && be_json_opens(rest, '{');
    return is_json ? "one JSON value" : NULL;
}

/* The first line must settle the layout, as someone may be waiting for its answer. */
static be_status read_first(topic_reader *self, bool has_ids) {
    be_sheet *sheet = &self->sheet;
    be_text line = {"", 0};
    for (size_t offset = 0; line.data && is_skipped(line);)
        BE_TRY(be_lines_look_ahead(&sheet->lines, &offset, &line));
    if (!line.data)
        return BE_OK;
    line = be_text_trim(line);
    if (foreign_layout(line))
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: holds %s; give a query on each line, as its text, as an id, a tab and "
                       "its text, or as a JSON object",
                       sheet->lines.stream->name, foreign_layout(line));
    /* A plain query may start with a brace, but not with a quoted key after it. */
    if (line.data[0] == '{' &&
        be_json_opens(be_text_trim((be_text){line.data + 1, line.length - 1}), '"')) {
        self->layout = JSON_LINES;
        return BE_OK;
    }
    self->layout = has_ids ? TABLE : PLAIN;
    sheet->separator = find_separator(line);
    sheet->cells_span_lines = has_ids && sheet->separator != '\t';
    do
        BE_TRY(be_cells_read(sheet));
    while (is_skipped(sheet->lines.line));
    BE_TRY(take_if_header(self, has_ids));
    if (self->layout == PLAIN && sheet->separator == '\t' && sheet->count > 1)
        be_note("%s: searching for whole lines; if the first column is an id, add --query-ids",
                sheet->lines.stream->name);
    return sheet->header.count > 0 ? BE_OK : take_topic(self);
}

static be_status read_topics(topic_reader *self, const char *path, bool has_ids) {
    be_sheet *sheet = &self->sheet;
    BE_TRY(be_stream_open_dialogue(path, &sheet->lines.stream));
    BE_TRY(read_first(self, has_ids));
    for (;;) {
        if (be_stream_would_wait(sheet->lines.stream))
            BE_TRY(offer(self, NULL, NULL));
        BE_TRY(self->layout == TABLE ? be_cells_read(sheet) : be_lines_next(&sheet->lines));
        if (!sheet->lines.line.data)
            return offer(self, NULL, NULL);
        if (!is_skipped(sheet->lines.line) && (self->layout != TABLE || sheet->count > 0))
            BE_TRY(take_topic(self));
    }
}

be_status be_topics_read(const char *path, bool has_ids, be_topic_fn *take, void *user) {
    BE_REQUIRE(path, take);
    topic_reader self = {
        .text_column = 1, .is_dialogue = strcmp(path, "-") == 0, .take = take, .user = user};
    be_status status = read_topics(&self, path, has_ids);
    be_sheet_close(&self.sheet);
    be_json_line_free(&self.object);
    be_lexicon_free(&self.ids);
    be_buffer_free(&self.text_keys);
    be_buffer_free(&self.id);
    be_buffer_free(&self.text);
    return status;
}
