#include "corpus/wiki/extracts.h"

#include "corpus/wiki/entities.h"
#include "corpus/wiki/markup.h"

/* A title may hold quotation marks, so a value runs to one that ends the tag or precedes a name. */
static be_text attribute(be_text tag, const char *opening) {
    const char *end = tag.data + tag.length;
    const char *start = memmem(tag.data, tag.length, opening, strlen(opening));
    for (const char *at = start ? start += strlen(opening) : end; end - at > 1; at++) {
        if (*at != '"')
            continue;
        const char *next = at + 1 + (at[1] == ' ');
        while (next < end && *next >= 'a' && *next <= 'z')
            next++;
        if (at + 2 == end || (at[1] == ' ' && next < end && *next == '='))
            return (be_text){start, (size_t)(at - start)};
    }
    return (be_text){"", 0};
}

static bool opens_element(be_text line) {
    return line.length > 5 && memcmp(line.data, "<doc ", 5) == 0 &&
           line.data[line.length - 1] == '>' && attribute(line, " title=\"").length > 0;
}

bool be_is_extract(be_text head) {
    be_text line = {"", 0};
    while (head.length > 0 && line.length == 0)
        line = be_text_trim(be_text_take_line(&head));
    return opens_element(line);
}

static be_status store_title(be_text escaped, be_buffer *storage, size_t *place) {
    be_buffer title = {0};
    be_status status = be_decode_entities(escaped, &title);
    if (status == BE_OK)
        status = be_store_text(storage, (be_text){title.data, title.size}, place);
    be_buffer_free(&title);
    return status;
}

static be_status end_early(const be_lines *lines, bool allows_truncation, const char *title) {
    if (!allows_truncation)
        return BE_FAIL_AT(
            lines, "is truncated within '%.80s'; --allow-truncated keeps what came before", title);
    be_note("%s: is truncated within '%.80s'; keeping what came before", lines->stream->name,
            title);
    return BE_OK;
}

be_status be_extract_read(be_lines *lines, bool allows_truncation, be_buffer *storage,
                          be_raw_document *document) {
    BE_TRY(be_lines_next_data(lines, ""));
    if (!lines->line.data)
        return BE_OK;
    be_text tag = be_text_trim(lines->line), title = attribute(tag, " title=\"");
    if (!opens_element(tag))
        return BE_FAIL_AT(lines, "expected wikiextractor's <doc> with a title, not '%.*s'",
                          BE_QUOTE(tag));
    size_t escaped;
    BE_TRY(store_title(title, storage, &document->name));
    BE_TRY(be_store_text(storage, title, &escaped));
    BE_TRY(be_store_text(storage, attribute(tag, " id=\""), &document->id));
    document->text = storage->size;
    for (bool is_first = true;; is_first = false) {
        BE_TRY(be_lines_next(lines));
        const char *stored = storage->data;
        if (!lines->line.data)
            return end_early(lines, allows_truncation, stored + document->name);
        be_text line = be_text_trim(lines->line);
        if (be_text_equals(line, "</doc>"))
            break;
        if (opens_element(line))
            return BE_FAIL_AT(lines, "'%.80s' has no </doc>", stored + document->name);
        if (storage->size - document->text > BE_MAX_DOCUMENT)
            return BE_FAIL_AT(lines, "the document is larger than the limit of %d MiB",
                              BE_MAX_DOCUMENT >> 20);
        if (is_first && (be_text_equals(line, stored + document->name) ||
                         be_text_equals(line, stored + escaped)))
            continue;
        BE_TRY(be_buffer_append(storage, line.data, line.length));
        BE_TRY(be_buffer_append(storage, "\n", 1));
    }
    document->length = storage->size - document->text;
    return be_buffer_append(storage, "", 1);
}

static be_status record_anchors(be_page_reader *links, be_text title, be_text text) {
    static const char OPENING[] = "<a href=\"";
    const char *end = text.data + text.length;
    bool has_source = false;
    for (const char *at = text.data;
         (at = memmem(at, (size_t)(end - at), OPENING, strlen(OPENING)));) {
        const char *start = at + strlen(OPENING);
        if (!(at = memchr(start, '"', (size_t)(end - start))))
            break;
        if (!has_source)
            BE_TRY(be_record_source(links, title));
        has_source = true;
        BE_TRY(be_record_target(links, (be_text){start, (size_t)(at - start)}));
    }
    return BE_OK;
}

be_status be_extract_clean(be_page_reader *links, be_text title, be_text text, be_buffer *scratch,
                           be_buffer *prose) {
    BE_TRY(be_decode_entities(text, scratch));
    text = (be_text){scratch->data, scratch->size};
    BE_TRY(record_anchors(links, title, text));
    return be_markup_strip(text, links->site, prose);
}
