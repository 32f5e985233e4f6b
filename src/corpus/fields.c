#include "corpus/fields.h"

#include "base/number.h"
#include "base/path.h"
#include "corpus/titles.h"
#include "corpus/wiki/extracts.h"
#include "corpus/wiki/markup.h"
#include "stream/encoding.h"

const char *const BE_ID_KEYS[] = {"_id", "id"};
const char *const BE_TITLE_KEYS[] = {"title", "name"};
const char *const BE_TEXT_KEYS[] = {"text", "contents", "content", "body"};

be_status be_store_text(be_buffer *storage, be_text text, size_t *place) {
    *place = storage->size;
    BE_TRY(be_buffer_append(storage, text.data, text.length));
    return be_buffer_append(storage, "", 1);
}

void be_describe_layout(const char *text, const char *title, const char *id,
                        char layout[BE_LAYOUT_SIZE]) {
    const char *const FIELDS[][2] = {{"id", id}, {"title", title}, {"text", text}};
    for (size_t i = 0, length = 0; i < BE_COUNT(FIELDS); i++)
        if (FIELDS[i][1])
            length +=
                be_format(layout + length, BE_LAYOUT_SIZE - length, "%s%s from '%.*s'",
                          length > 0 ? ", " : "", FIELDS[i][0], BE_QUOTE(be_text_of(FIELDS[i][1])));
}

static be_status parse_page(be_fields *fields, be_page page) {
    BE_TRY(be_record_page_links(&fields->links, &page));
    fields->is_document = !page.is_redirect;
    if (page.is_redirect)
        return BE_OK;
    const be_buffer *markup = &fields->links.uncommented;
    BE_TRY(be_markup_strip((be_text){markup->data, markup->size}, page.site, &fields->prose));
    return be_title_clean(page.title, &fields->title);
}

static be_status parse(be_fields *fields, const be_corpus_recipe *recipe, const char *storage,
                       const be_raw_document *raw) {
    const char *name = storage + raw->name;
    be_text text = fields->text;
    if (raw->form == BE_FILE || raw->form == BE_HTML) {
        fields->is_repaired = !be_is_utf8(text.data, text.length);
        BE_TRY(be_title_from_path(be_path_base(name), &fields->title));
        return raw->form == BE_HTML ? be_parse_html(fields, text) : BE_OK;
    }
    if (raw->form == BE_ROW || raw->form == BE_EXTRACT) {
        BE_TRY(be_title_clean(be_text_of(name), &fields->title));
        BE_TRY(be_title_clean(be_text_of(storage + raw->id), &fields->id));
        return raw->form == BE_ROW ? BE_OK
                                   : be_extract_clean(&fields->links, be_text_of(name), text,
                                                      &fields->scratch, &fields->prose);
    }
    if (raw->form == BE_ARTICLE || raw->form == BE_REDIRECT)
        return parse_page(fields, (be_page){be_text_of(name), text, raw->form == BE_REDIRECT,
                                            raw->revision, fields->links.site});
    be_status status = be_parse_record(fields, recipe, text, raw);
    return status == BE_OK ? BE_OK
                           : be_fail(status, "%s:%zu: %s", name, raw->line, be_last_error());
}

be_status be_fields_parse(be_fields *fields, const be_corpus_recipe *recipe, const char *storage,
                          const be_raw_document *raw) {
    static const be_wiki_site UNKNOWN;
    fields->links.site = raw->site > 0 ? (const be_wiki_site *)(storage + raw->site) : &UNKNOWN;
    fields->text = (be_text){storage + raw->text, raw->length};
    fields->is_untitled = raw->is_untitled;
    fields->is_document = true;
    fields->is_repaired = false;
    fields->id.size = fields->prose.size = 0;
    BE_TRY(be_buffer_terminate(&fields->id));
    BE_TRY(parse(fields, recipe, storage, raw));
    BE_TRY(be_buffer_terminate(&fields->prose));
    if (raw->form != BE_FILE && raw->form != BE_ROW)
        fields->text = (be_text){fields->prose.data, fields->prose.size};
    return BE_OK;
}

void be_fields_free(be_fields *fields) {
    be_buffer_free(&fields->title);
    be_buffer_free(&fields->id);
    be_page_reader_free(&fields->links);
    be_json_line_free(&fields->record);
    be_buffer_free(&fields->prose);
    be_buffer_free(&fields->scratch);
}
