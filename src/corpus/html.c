/* The text of a page of HTML, from libxml2's events. */
#include "base/number.h"
#include "corpus/fields.h"
#include "corpus/lead.h"
#include "corpus/wiki/entities.h"
#include "corpus/wiki/tags.h"
#include "stream/encoding.h"

#include <libxml/HTMLparser.h>
#include <pthread.h>

enum { DECLARED_WITHIN = 4096, LONGEST_CHARSET = 40, MOST_DEPTH = 4096 };

typedef struct page_reader {
    htmlParserCtxt *parser;
    be_buffer *prose;
    be_status status;
    size_t depth;
    /* The depth of the outermost open element of each kind, or 0. */
    size_t hidden_from, aside_from;
} page_reader;

static void put(page_reader *self, const char *text, size_t length) {
    if (self->status == BE_OK)
        self->status = be_buffer_append(self->prose, text, length);
}

static void part_words(page_reader *self, be_text name, bool opens) {
    static const char *const WITHIN_A_LINE[] = {"br", "img", "q", "rt", "label", "input", "button"};
    be_tag_kind kind = be_tag_kind_of(name);
    char last = (char)(self->prose->size > 0 ? be_buffer_end(self->prose)[-1] : ' ');
    if (kind == BE_SCRIPT_TAG ? opens && last >= '0' && last <= '9'
                              : be_text_is_one_of(name, WITHIN_A_LINE, BE_COUNT(WITHIN_A_LINE)))
        put(self, " ", 1);
    else if (kind != BE_INLINE_TAG && kind != BE_SCRIPT_TAG)
        put(self, "\n\n", 2);
}

static void on_start(void *user, const xmlChar *element, const xmlChar **attributes) {
    static const char *const HIDDEN[] = {"script", "style", "template", "svg", "rp", "annotation"};
    static const char *const ASIDES[] = {"title", "nav", "aside", "footer", "figure", "caption",
                                         "h1",    "h2",  "h3",    "h4",     "h5",     "h6"};
    (void)attributes;
    page_reader *self = user;
    be_text name = be_text_of((const char *)element);
    /* libxml2 looks through all open elements for each end tag. */
    if (++self->depth > MOST_DEPTH && self->status == BE_OK) {
        self->status =
            BE_FAIL(BE_ERROR_INPUT, "elements are nested deeper than the limit of 4,096");
        xmlStopParser(self->parser);
    }
    part_words(self, name, true);
    if (self->hidden_from == 0 && be_text_is_one_of(name, HIDDEN, BE_COUNT(HIDDEN)))
        self->hidden_from = self->depth;
    if (self->aside_from == 0 && be_text_is_one_of(name, ASIDES, BE_COUNT(ASIDES))) {
        self->aside_from = self->depth;
        put(self, &(char){BE_ASIDE_START}, 1);
    }
    if (be_text_is(name, "li"))
        put(self, &(char){BE_ITEM_START}, 1);
}

static void on_end(void *user, const xmlChar *element) {
    page_reader *self = user;
    if (self->hidden_from == self->depth)
        self->hidden_from = 0;
    if (self->aside_from == self->depth && self->depth > 0) {
        self->aside_from = 0;
        put(self, &(char){BE_ASIDE_END}, 1);
    }
    self->depth -= self->depth > 0;
    part_words(self, be_text_of((const char *)element), false);
}

/* Any run of blanks is one space. */
static void on_text(void *user, const xmlChar *text, int length) {
    page_reader *self = user;
    size_t kept = self->prose->size;
    if (self->hidden_from == 0)
        put(self, (const char *)text, (size_t)length);
    unsigned char *prose = self->prose->data;
    for (size_t i = kept; i < self->prose->size; i++)
        if (prose[i] > ' ' || (kept > 0 && prose[kept - 1] > ' '))
            prose[kept++] = prose[i] > ' ' ? prose[i] : ' ';
    self->prose->size = kept;
}

static be_status fill_from_text(be_stream *stream, unsigned char *bytes, size_t capacity,
                                size_t *size) {
    be_text *rest = stream->state;
    memcpy(bytes, rest->data, *size = be_min(capacity, rest->length));
    *rest = (be_text){rest->data + *size, rest->length - *size};
    return BE_OK;
}

/* Browsers read some names as the wider encodings that pages under them really use. */
static const char *declared_encoding(be_text page, char name[LONGEST_CHARSET + 1]) {
    static const char *const WIDER[][2] = {{"iso-8859-1", "WINDOWS-1252"},
                                           {"latin1", "WINDOWS-1252"},
                                           {"iso-8859-9", "WINDOWS-1254"},
                                           {"iso-8859-8-i", "ISO-8859-8"},
                                           {"tis-620", "CP874"},
                                           {"gb2312", "GB18030"},
                                           {"shift_jis", "CP932"},
                                           {"shift-jis", "CP932"},
                                           {"x-sjis", "CP932"},
                                           {"euc-kr", "CP949"},
                                           {"ks_c_5601-1987", "CP949"}};
    char head[DECLARED_WITHIN];
    be_format(head, sizeof head, "%.*s", (int)be_min(page.length, sizeof head), page.data);
    const char *at = strcasestr(head, "charset=");
    if (!at && !(at = strstr(head, "encoding=")))
        return NULL;
    at = strchr(at, '=');
    at += strspn(at, "=\"' ");
    be_format(name, LONGEST_CHARSET + 1, "%.*s", (int)strcspn(at, "\"'; />\r\n"), at);
    for (size_t i = 0; i < BE_COUNT(WIDER); i++)
        if (be_text_is(be_text_of(name), WIDER[i][0]))
            return WIDER[i][1];
    return name;
}

/* A page that is not UTF-8 is what it declares, or else like any other text. */
static be_status decode(be_fields *fields, be_text page) {
    char name[LONGEST_CHARSET + 1];
    const char *encoding = declared_encoding(page, name);
    be_text rest = page;
    be_stream *stream = NULL;
    fields->scratch.size = 0;
    fields->is_repaired = !encoding ||
                          be_stream_push(&stream, "", fill_from_text, NULL, &rest) != BE_OK ||
                          be_stream_decode_as(&stream, encoding) != BE_OK ||
                          be_stream_read_all(stream, BE_MAX_DOCUMENT, &fields->scratch) != BE_OK ||
                          !be_is_utf8(fields->scratch.data, fields->scratch.size);
    be_stream_close(stream);
    if (!fields->is_repaired)
        return BE_OK;
    fields->scratch.size = 0;
    return be_append_utf8(&fields->scratch, page.data, page.length);
}

/* Browsers skip from `<![` to the next `>`, as in Word's <![endif]>, where libxml2 sees text. It
 * does skip a processing instruction so. */
static void hide_marked_sections(be_buffer *page) {
    char *end = be_buffer_end(page);
    for (char *at = page->data; at < end && (at = memmem(at, (size_t)(end - at), "<![", 3));) {
        at[1] = '?';
        at[2] = 'x';
    }
}

be_status be_parse_html(be_fields *fields, be_text page) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, xmlInitParser);
    fields->scratch.size = 0;
    /* ISO-2022-JP has seven bits, and so passes for UTF-8. */
    BE_TRY(fields->is_repaired || memmem(page.data, page.length, "\x1b$B", 3)
               ? decode(fields, page)
               : be_buffer_append(&fields->scratch, page.data, page.length));
    be_decode_later_entities(&fields->scratch);
    hide_marked_sections(&fields->scratch);
    page = (be_text){fields->scratch.data, fields->scratch.size};
    page_reader self = {.parser = htmlNewParserCtxt(), .prose = &fields->prose};
    if (!self.parser)
        return be_fail_memory();
    *self.parser->sax = (htmlSAXHandler){.startElement = on_start,
                                         .endElement = on_end,
                                         .characters = on_text,
                                         .ignorableWhitespace = on_text};
    self.parser->userData = &self;
    htmlCtxtReadMemory(self.parser, page.data, (int)page.length, NULL, "UTF-8",
                       HTML_PARSE_RECOVER | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING |
                           HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC | XML_PARSE_HUGE);
    bool lacked_memory = self.parser->errNo == XML_ERR_NO_MEMORY;
    htmlFreeParserCtxt(self.parser);
    if (self.status == BE_ERROR_INPUT)
        return be_fail(self.status, "%s: %s", (const char *)fields->title.data, be_last_error());
    return lacked_memory ? be_fail_memory() : self.status;
}
