/* One document of JSON Lines: anyone's, CirrusSearch's, wikiextractor's or segment_wiki's. */
#include "base/number.h"
#include "corpus/fields.h"
#include "corpus/titles.h"
#include "corpus/wiki/extracts.h"

static const char SECTION_TEXTS[] = "section_texts";

static be_text contents(const be_buffer *buffer) {
    return (be_text){buffer->data, buffer->size};
}

static be_status take_names(be_fields *fields, const be_corpus_recipe *recipe, const char *text,
                            size_t number) {
    static const char *const STAND_INS[] = {"id", "_id"};
    be_json_line *record = &fields->record;
    be_json_member id = be_json_find(record, recipe->id_key, BE_ID_KEYS, BE_COUNT(BE_ID_KEYS));
    be_json_member title =
        be_json_find(record, recipe->title_key, BE_TITLE_KEYS, BE_COUNT(BE_TITLE_KEYS));
    if (fields->layout[0] == '\0')
        be_describe_layout(text, title.key, id.key, fields->layout);
    BE_TRY(be_json_name(record, id.value, &fields->id));
    if (recipe->id_key && fields->id.size == 0)
        return BE_FAIL(BE_ERROR_INPUT, "has no id under \"%s\"; --id-key names another key",
                       recipe->id_key);
    fields->is_untitled = !title.key && !recipe->title_key;
    if (fields->is_untitled && !id.key) {
        char digits[32];
        return be_title_clean((be_text){digits, be_format(digits, sizeof digits, "%zu", number)},
                              &fields->title);
    }
    if (fields->is_untitled)
        title = be_json_find(record, NULL, STAND_INS, BE_COUNT(STAND_INS));
    BE_TRY(be_json_name(record, fields->is_untitled && !title.key ? id.value : title.value,
                        &fields->title));
    bool may_be_empty =
        fields->id.size > 0 && (be_json_opens(title.value, '"') || be_json_is_missing(title.value));
    if (fields->title.size == 0 && !may_be_empty)
        return BE_FAIL(BE_ERROR_INPUT, "has no title under \"%s\"; --title-key names another key%s",
                       recipe->title_key ? recipe->title_key : "title",
                       fields->id.size > 0 ? "" : ", and --id-key an id to stand for it");
    return BE_OK;
}

static be_status refuse_text(const char *key) {
    return BE_FAIL(BE_ERROR_INPUT, "has no string under \"%s\"; --text-key names another key",
                   key ? key : "text");
}

/* A list holds paragraphs, sentences or words. segment_wiki's has sections, whose first heading is
 * one that it makes up. */
static be_status take_text(be_fields *fields, be_json_member body, be_text headings) {
    be_buffer *prose = &fields->prose;
    if (be_json_opens(body.value, '"'))
        return be_json_append_string(body.value, prose);
    if (!be_json_opens(body.value, '['))
        return be_json_is_missing(body.value) ? BE_OK : refuse_text(body.key);
    be_text item, heading;
    for (bool is_first = true; be_json_next_item(&body.value, &item); is_first = false) {
        if (be_json_next_item(&headings, &heading) && !is_first && be_json_opens(heading, '"')) {
            BE_TRY(be_buffer_append(prose, "== ", 3));
            BE_TRY(be_json_append_string(heading, prose));
            BE_TRY(be_buffer_append(prose, " ==\n", 4));
        }
        if (!be_json_opens(item, '"'))
            return refuse_text(body.key);
        BE_TRY(be_json_append_string(item, prose));
        BE_TRY(be_buffer_append(prose, "\n", 1));
    }
    return BE_OK;
}

/* A target is a string, the first of a pair with its label, or a key with its label as value. */
static be_status take_links(be_fields *fields, be_text list) {
    bool has_labels = be_json_opens(list, '{');
    if (!has_labels && !be_json_opens(list, '['))
        return BE_OK;
    BE_TRY(be_record_source(&fields->links, contents(&fields->title)));
    for (be_text item, label; be_json_next_item(&list, &item);) {
        be_text pair = item;
        be_json_next_item(has_labels ? &list : &pair, has_labels ? &label : &item);
        BE_TRY(be_json_name(&fields->record, item, &fields->scratch));
        BE_TRY(be_record_target(&fields->links, contents(&fields->scratch)));
    }
    return BE_OK;
}

/* CirrusSearch lists with each page the redirects that lead to it. */
static be_status take_redirects(be_fields *fields, be_text list) {
    for (be_text item, key, value; be_json_next_item(&list, &item);) {
        be_text title = {"", 0};
        bool is_article = true;
        while (be_json_next_item(&item, &key) && be_json_next_item(&item, &value)) {
            title = be_text_equals(key, "\"title\"") ? value : title;
            is_article &= !be_text_equals(key, "\"namespace\"") || be_text_equals(value, "0");
        }
        BE_TRY(be_json_name(&fields->record, title, &fields->scratch));
        if (is_article && fields->scratch.size > 0)
            BE_TRY(be_record_redirect(&fields->links, contents(&fields->scratch),
                                      contents(&fields->title)));
    }
    return BE_OK;
}

be_status be_parse_record(be_fields *fields, const be_corpus_recipe *recipe, be_text line,
                          const be_raw_document *raw) {
    bool is_cirrus = raw->form == BE_CIRRUS;
    be_json_line *record = &fields->record;
    BE_TRY(be_json_line_read(record, line));
    be_text space = be_json_get(record, "namespace");
    fields->is_document = !is_cirrus || space.length == 0 || be_text_equals(space, "0");
    if (!fields->is_document)
        return BE_OK;
    be_json_member body =
        be_json_find(record, recipe->text_key, BE_TEXT_KEYS, BE_COUNT(BE_TEXT_KEYS));
    if (!body.key && !recipe->text_key)
        body = be_json_find(record, SECTION_TEXTS, NULL, 0);
    if (!body.key)
        return refuse_text(recipe->text_key);
    bool has_sections = strcmp(body.key, SECTION_TEXTS) == 0;
    BE_TRY(take_text(fields, body,
                     has_sections && !recipe->text_key ? be_json_get(record, "section_titles")
                                                       : be_text_of("")));
    BE_TRY(take_names(fields, recipe, body.key, raw->number));
    if (is_cirrus) {
        BE_TRY(take_links(fields, be_json_get(record, "outgoing_link")));
        return take_redirects(fields, be_json_get(record, "redirect"));
    }
    if (has_sections)
        BE_TRY(take_links(fields, be_json_get(record, "interlinks")));
    bool is_extract =
        be_json_get(record, "revid").length > 0 && be_json_get(record, "url").length > 0;
    if (fields->prose.size == 0 || !(has_sections || is_extract))
        return BE_OK;
    return be_extract_clean(&fields->links, contents(&fields->title), contents(&fields->prose),
                            &fields->scratch, &fields->prose);
}
