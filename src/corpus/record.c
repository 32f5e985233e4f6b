/* One document of JSON Lines. */
#include "base/number.h"
#include "corpus/documents.h"
#include "corpus/titles.h"

#include <jansson.h>
#include <string.h>

/* The value under `given`, or else under the first of the usual keys, in any case. */
static const json_t *find_field(json_t *record, const char *given, const char *const *usual,
                                size_t count) {
    if (given)
        return json_object_get(record, given);
    for (size_t i = 0; i < count; i++)
        for (void *at = json_object_iter(record); at; at = json_object_iter_next(record, at))
            if (be_text_is((be_text){json_object_iter_key(at), json_object_iter_key_len(at)},
                           usual[i]))
                return json_object_iter_value(at);
    return NULL;
}

/* A name is a string or a whole number. Anything else gives an empty one. */
static be_status take_name(const json_t *value, be_buffer *name) {
    if (json_is_string(value))
        return be_title_clean((be_text){json_string_value(value), json_string_length(value)}, name);
    char number[32] = "";
    if (json_is_integer(value))
        be_format(number, sizeof number, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    return be_title_clean(be_text_of(number), name);
}

static be_status take_names(const be_corpus_recipe *recipe, json_t *record, be_fields *fields) {
    static const char *const IDS[] = {"_id", "id"};
    static const char *const TITLES[] = {"title", "name", "id", "_id"};
    const json_t *id = find_field(record, recipe->id_key, IDS, BE_COUNT(IDS));
    const json_t *title = find_field(record, recipe->title_key, TITLES, BE_COUNT(TITLES));
    BE_TRY(take_name(id, &fields->id));
    if (recipe->id_key && fields->id.size == 0)
        return BE_FAIL(BE_ERROR_INPUT, "has no id under \"%s\"; --id-key names another key",
                       recipe->id_key);
    BE_TRY(take_name(title || recipe->title_key ? title : id, &fields->title));
    bool may_be_empty = fields->id.size > 0 && (json_is_string(title) || json_is_null(title));
    if (fields->title.size == 0 && !may_be_empty)
        return BE_FAIL(BE_ERROR_INPUT, "has no title under \"%s\"; --title-key names another key%s",
                       recipe->title_key ? recipe->title_key : "title",
                       fields->id.size > 0 ? "" : ", and --id-key an id to stand for it");
    return BE_OK;
}

static be_status take_fields(const be_corpus_recipe *recipe, json_t *record, be_fields *fields) {
    static const char *const TEXTS[] = {"text", "contents", "content", "body"};
    if (!json_is_object(record))
        return BE_FAIL(BE_ERROR_INPUT, "expected a JSON object");
    const json_t *body = find_field(record, recipe->text_key, TEXTS, BE_COUNT(TEXTS));
    if (!json_is_string(body))
        return BE_FAIL(BE_ERROR_INPUT, "has no string under \"%s\"; --text-key names another key",
                       recipe->text_key ? recipe->text_key : "text");
    BE_TRY(take_names(recipe, record, fields));
    fields->text.size = 0;
    BE_TRY(be_buffer_append(&fields->text, json_string_value(body), json_string_length(body)));
    return be_buffer_terminate(&fields->text);
}

be_status be_parse_record(const be_corpus_recipe *recipe, const char *name, size_t line,
                          be_text json, be_fields *fields) {
    json_error_t error;
    json_t *record = json_loadb(json.data, json.length, JSON_ALLOW_NUL, &error);
    if (!record)
        return BE_FAIL(BE_ERROR_INPUT, "%s:%zu: is not JSON, at column %d: %s", name, line,
                       error.column, error.text);
    be_status status = take_fields(recipe, record, fields);
    json_decref(record);
    return status == BE_OK ? BE_OK : be_fail(status, "%s:%zu: %s", name, line, be_last_error());
}
