/* Reads queries: plain lines, lines with ids, or BEIR's JSON Lines. */
#include "base/json.h"
#include "base/number.h"
#include "ssi/judgements.h"

typedef enum layout { UNDECIDED, PLAIN, WITH_IDS, JSON_LINES } layout;

typedef struct topic_reader {
    be_lines lines;
    layout layout;
    bool has_ids;
    be_buffer id, text;
    be_topic_fn *take;
    void *user;
} topic_reader;

static const json_t *first_of(const json_t *object, const char *const *keys) {
    while (*keys && !json_object_get(object, *keys))
        keys++;
    return *keys ? json_object_get(object, *keys) : NULL;
}

static be_text text_of_json(const json_t *string) {
    return (be_text){json_string_value(string), json_string_length(string)};
}

static be_status take_fields(topic_reader *self, const json_t *object) {
    static const char *const ID_KEYS[] = {"_id", "id", "query_id", "qid", NULL};
    static const char *const TEXT_KEYS[] = {"text", "query", "title", NULL};
    const json_t *id = first_of(object, ID_KEYS), *text = first_of(object, TEXT_KEYS);
    if (!json_is_string(text) || !(json_is_string(id) || json_is_integer(id)))
        return BE_FAIL_AT(&self->lines, "a query needs an \"_id\" and a \"text\"");
    char digits[24];
    be_format(digits, sizeof digits, "%" JSON_INTEGER_FORMAT, json_integer_value(id));
    BE_TRY(be_title_clean(json_is_string(id) ? text_of_json(id) : be_text_of(digits), &self->id));
    return be_title_clean(text_of_json(text), &self->text);
}

static be_status parse_json(topic_reader *self, be_text line) {
    json_error_t error;
    json_t *object = json_loadb(line.data, line.length, JSON_ALLOW_NUL, &error);
    if (!object && (json_error_code(&error) == json_error_out_of_memory || !error.text[0]))
        return be_fail_memory();
    if (!object)
        return BE_FAIL_AT(&self->lines, "is not a line of JSON: %s", error.text);
    be_status status = take_fields(self, object);
    json_decref(object);
    return status;
}

static be_status parse_id_and_text(topic_reader *self, be_text line) {
    const char *tab = memchr(line.data, '\t', line.length);
    if (!tab)
        return BE_FAIL_AT(&self->lines, "expected a query's id, a tab and its text, not '%.*s'",
                          BE_QUOTE(line));
    size_t length = (size_t)(tab - line.data);
    BE_TRY(be_title_clean(be_unquoted((be_text){line.data, length}), &self->id));
    return be_title_clean(be_unquoted((be_text){tab + 1, line.length - length - 1}), &self->text);
}

/* A plain query may start with a brace, but not with a quoted key after it. */
static bool starts_an_object(be_text line) {
    be_text rest = be_text_trim((be_text){line.data + 1, line.length - 1});
    return line.data[0] == '{' && rest.length > 0 && rest.data[0] == '"';
}

static bool is_header(const topic_reader *self) {
    static const char *const IDS[] = {"id", "_id", "qid", "query-id", "query_id"};
    return self->layout == WITH_IDS &&
           be_text_is_one_of(be_text_of(self->id.data), IDS, BE_COUNT(IDS));
}

static be_status offer(const topic_reader *self, const char *id, const char *text) {
    return self->take(&(be_topic){text, id, self->lines.stream->name, self->lines.number},
                      self->user);
}

static be_status read_line(topic_reader *self) {
    be_text line = self->lines.line, trimmed = be_text_trim(line);
    if (trimmed.length == 0 || strncmp(line.data, "# ", 2) == 0)
        return BE_OK;
    bool is_first = self->layout == UNDECIDED;
    if (is_first)
        self->layout = starts_an_object(trimmed) ? JSON_LINES : self->has_ids ? WITH_IDS : PLAIN;
    if (self->layout == PLAIN) {
        if (is_first && memchr(trimmed.data, '\t', trimmed.length))
            be_note("%s: searching for whole lines; if the first column is an id, add --query-ids",
                    self->lines.stream->name);
        BE_TRY(be_title_clean(line, &self->text));
        return offer(self, NULL, self->text.data);
    }
    BE_TRY(self->layout == JSON_LINES ? parse_json(self, trimmed) : parse_id_and_text(self, line));
    if (self->id.size == 0)
        return BE_FAIL_AT(&self->lines, "the query's id is empty");
    return is_first && is_header(self) ? BE_OK : offer(self, self->id.data, self->text.data);
}

static be_status read_topics(topic_reader *self, const char *path) {
    BE_TRY(be_stream_open_dialogue(path, &self->lines.stream));
    for (;;) {
        if (be_stream_would_wait(self->lines.stream))
            BE_TRY(offer(self, NULL, NULL));
        BE_TRY(be_lines_next(&self->lines));
        if (!self->lines.line.data)
            return offer(self, NULL, NULL);
        BE_TRY(read_line(self));
    }
}

be_status be_topics_read(const char *path, bool has_ids, be_topic_fn *take, void *user) {
    BE_REQUIRE(path, take);
    topic_reader self = {.has_ids = has_ids, .take = take, .user = user};
    be_status status = read_topics(&self, path);
    be_lines_close(&self.lines);
    be_buffer_free(&self.id);
    be_buffer_free(&self.text);
    return status;
}
