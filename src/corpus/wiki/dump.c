#include "corpus/wiki/dump.h"

#include "base/number.h"
#include "base/string_list.h"

#include <expat.h>

enum { MOST_DEPTH = 32, LONGEST_TAG = 1 << 20, LONGEST_NAME = 4096, MOST_NAMESPACES = 4096 };

/* TEXT is the latest revision's so far, and NEW_TEXT that of the one being read. */
typedef enum field {
    NO_FIELD,
    TITLE,
    SPACE,
    TEXT,
    TARGET,
    NEW_TEXT,
    TIME,
    REVISION_ID,
    CASE,
    DATABASE,
    SPACE_NAME,
    FIELDS
} field;

struct be_dump {
    be_stream *stream;
    be_page_counts *counts;
    bool allows_truncation;

    XML_Parser parser;
    be_status status; /* Of the handlers. */
    size_t depth, bytes_since_event;
    size_t fed; /* What the parser holds of the stream's window. */
    XML_Index fed_before, root_end;
    bool is_suspended, has_ended;

    be_buffer fields[FIELDS];
    field filling;
    bool in_page, has_page, has_space, is_redirect, in_revision;
    be_revision latest;
    be_wiki_site site;
    char *space_key; /* Where the site keeps the namespace being read, or NULL. */
    be_strings spaces;
    char last_title[256];
    size_t pages;
};

int be_revision_compare(be_revision a, be_revision b) {
    return a.time != b.time ? (a.time > b.time) - (a.time < b.time) : (a.id > b.id) - (a.id < b.id);
}

bool be_is_dump(be_bytes head) {
    const char *at = (const char *)head.data, *end = at + head.size;
    for (;;) { /* Past any declaration and comments. */
        while (at < end && (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n'))
            at++;
        be_bytes rest = {(const unsigned char *)at, (size_t)(end - at)};
        if (!be_bytes_start_with(rest, "<?", 2) && !be_bytes_start_with(rest, "<!", 2))
            return be_bytes_start_with(rest, "<mediawiki", 10);
        const char *closer = be_bytes_start_with(rest, "<!--", 4) ? "-->" : ">";
        if (!(at = memmem(at, rest.size, closer, strlen(closer))))
            return false;
        at += strlen(closer);
    }
}

static void settle(be_dump *self, be_status status) {
    if (status != BE_OK && self->status == BE_OK) {
        self->status = status;
        XML_StopParser(self->parser, XML_FALSE);
    }
}

static be_status refuse(const be_dump *self, const char *cause) {
    return BE_FAIL(BE_ERROR_INPUT, "%s:%lu: %s", self->stream->name,
                   (unsigned long)XML_GetCurrentLineNumber(self->parser), cause);
}

static be_text text_of(const be_dump *self, field which) {
    const be_buffer *buffer = &self->fields[which];
    return buffer->size > 0 ? (be_text){buffer->data, buffer->size} : be_text_of("");
}

static const char *attribute(const XML_Char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (strcmp(*attributes, name) == 0)
            return attributes[1];
    return "";
}

/* Old schemas show a page's namespace only in its title. */
static bool is_in_main_space(const be_dump *self) {
    if (self->has_space)
        return be_text_equals(be_text_trim(text_of(self, SPACE)), "0");
    be_text title = text_of(self, TITLE);
    const char *colon = memchr(title.data, ':', title.length);
    for (size_t i = 0; colon && i < self->spaces.count; i++)
        if (be_text_equals((be_text){title.data, (size_t)(colon - title.data)},
                           be_strings_get(&self->spaces, i)))
            return false;
    return true;
}

static field begin_in_page(be_dump *self, const char *name, const XML_Char **attributes) {
    if (self->depth == 4 && self->in_revision)
        return strcmp(name, "timestamp") == 0                        ? TIME
               : strcmp(name, "id") == 0                             ? REVISION_ID
               : strcmp(name, "text") == 0 && is_in_main_space(self) ? NEW_TEXT
                                                                     : NO_FIELD;
    if (self->depth != 3)
        return NO_FIELD;
    self->in_revision = strcmp(name, "revision") == 0;
    self->fields[NEW_TEXT].size = self->fields[TIME].size = self->fields[REVISION_ID].size = 0;
    if (strcmp(name, "redirect") == 0) {
        const char *target = attribute(attributes, "title");
        self->is_redirect = true;
        settle(self, be_buffer_append(&self->fields[TARGET], target, strlen(target)));
    }
    self->has_space |= strcmp(name, "ns") == 0;
    return strcmp(name, "title") == 0 ? TITLE : strcmp(name, "ns") == 0 ? SPACE : NO_FIELD;
}

static field begin_in_site(be_dump *self, const char *name, const XML_Char **attributes) {
    if (strcmp(name, "namespace") != 0)
        return strcmp(name, "case") == 0 ? CASE : strcmp(name, "dbname") == 0 ? DATABASE : NO_FIELD;
    const char *key = attribute(attributes, "key"), *rule = attribute(attributes, "case");
    if (strcmp(key, "0") == 0 && rule[0] != '\0')
        self->site.is_case_sensitive = strcmp(rule, "case-sensitive") == 0;
    self->space_key = strcmp(key, "14") == 0  ? self->site.category
                      : strcmp(key, "6") == 0 ? self->site.file
                                              : NULL;
    return SPACE_NAME;
}

static void on_start(void *user, const XML_Char *name, const XML_Char **attributes) {
    be_dump *self = user;
    self->bytes_since_event = 0;
    self->filling = NO_FIELD;
    if (++self->depth > MOST_DEPTH) {
        settle(self, refuse(self, "elements are nested deeper than the limit of 32"));
    } else if (self->depth == 1 && strcmp(name, "mediawiki") != 0) {
        settle(self, refuse(self, "expected <mediawiki>"));
    } else if (self->depth == 1) {
        self->site = (be_wiki_site){0};
        be_site_set_language(&self->site, be_text_of(attribute(attributes, "xml:lang")));
    } else if (self->in_page) {
        self->filling = begin_in_page(self, name, attributes);
    } else if (self->depth == 2 && strcmp(name, "page") == 0) {
        self->in_page = true;
        self->has_space = self->is_redirect = false;
        self->latest = (be_revision){0};
        self->fields[TITLE].size = self->fields[TEXT].size = self->fields[TARGET].size = 0;
    } else {
        self->filling = begin_in_site(self, name, attributes);
    }
    self->fields[self->filling].size = 0;
}

static void on_text(void *user, const XML_Char *text, int length) {
    be_dump *self = user;
    be_buffer *buffer = &self->fields[self->filling];
    self->bytes_since_event = 0;
    if (self->filling == NO_FIELD)
        return;
    if (buffer->size + (size_t)length <= (self->filling == NEW_TEXT ? BE_MAX_PAGE : LONGEST_NAME))
        settle(self, be_buffer_append(buffer, text, (size_t)length));
    else
        settle(self, refuse(self, self->filling == NEW_TEXT
                                      ? "a page is larger than the limit of 64 MiB"
                                      : "a title is longer than the limit of 4,096 bytes"));
}

static uint64_t leading_digits(be_text text, size_t most) {
    uint64_t value = 0;
    for (size_t i = 0; i < text.length && most > 0; i++) {
        if (text.data[i] >= '0' && text.data[i] <= '9') {
            value = 10 * value + (uint64_t)(text.data[i] - '0');
            most--;
        }
    }
    return value;
}

/* Revisions come in any order: Special:Export can list the newest first. */
static void end_revision(be_dump *self) {
    enum { TIME_DIGITS = 14, ID_DIGITS = 19 };
    be_revision revision = {leading_digits(text_of(self, TIME), TIME_DIGITS),
                            leading_digits(text_of(self, REVISION_ID), ID_DIGITS)};
    self->in_revision = false;
    if (be_revision_compare(revision, self->latest) < 0)
        return;
    be_buffer older = self->fields[TEXT];
    self->fields[TEXT] = self->fields[NEW_TEXT];
    self->fields[NEW_TEXT] = older;
    self->latest = revision;
}

static void end_in_site(be_dump *self) {
    be_text text = text_of(self, self->filling);
    if (self->filling == CASE)
        self->site.is_case_sensitive = be_text_equals(text, "case-sensitive");
    if (self->filling == DATABASE)
        be_format(self->site.database, BE_SITE_NAME, "%.*s", (int)text.length, text.data);
    if (self->filling == SPACE_NAME && text.length > 0 && self->spaces.count < MOST_NAMESPACES)
        settle(self, be_strings_add(&self->spaces, text.data, text.length));
    if (self->filling == SPACE_NAME && self->space_key)
        be_namespace_key(text, self->space_key);
}

static void on_end(void *user, const XML_Char *name) {
    (void)name;
    be_dump *self = user;
    if (!self->in_page)
        end_in_site(self);
    else if (self->in_revision && self->depth == 3)
        end_revision(self);
    self->filling = NO_FIELD;
    if (--self->depth == 0)
        self->root_end =
            XML_GetCurrentByteIndex(self->parser) + XML_GetCurrentByteCount(self->parser);
    self->has_page = self->in_page && self->depth == 1;
    self->in_page &= !self->has_page;
    if (self->has_page || self->depth == 0)
        XML_StopParser(self->parser, XML_TRUE);
}

/* No dump has one, and its entities could expand without end. */
static void on_doctype(void *user, const XML_Char *name, const XML_Char *system,
                       const XML_Char *public, int has_subset) {
    (void)name, (void)system, (void)public, (void)has_subset;
    settle(user, refuse(user, "a dump has no document type declaration"));
}

static be_status start_parser(be_dump *self) {
    XML_ParserFree(self->parser);
    /* The stream has decoded the text, whatever its declaration says. */
    if (!(self->parser = XML_ParserCreate("UTF-8")))
        return be_fail_memory();
    XML_SetUserData(self->parser, self);
    XML_SetElementHandler(self->parser, on_start, on_end);
    XML_SetCharacterDataHandler(self->parser, on_text);
    XML_SetStartDoctypeDeclHandler(self->parser, on_doctype);
    self->fed = 0;
    self->fed_before = self->root_end = 0;
    self->is_suspended = false;
    return BE_OK;
}

/* Parts that were joined end to end each have a root of their own. */
static be_status begin_part(be_dump *self) {
    if (self->root_end > self->fed_before)
        be_stream_skip(self->stream,
                       be_min((size_t)(self->root_end - self->fed_before), self->fed));
    for (;;) {
        be_bytes bytes;
        BE_TRY(be_stream_peek(self->stream, 3, &bytes));
        self->has_ended = bytes.size == 0;
        size_t blank = be_bytes_start_with(bytes, "\xef\xbb\xbf", 3) ? 3 : 0;
        while (blank < bytes.size && bytes.data[blank] <= ' ')
            blank++;
        if (blank == 0)
            return start_parser(self);
        be_stream_skip(self->stream, blank);
    }
}

static be_status end_early(be_dump *self) {
    char place[512] = "before its first whole page";
    if (self->pages > 0)
        be_format(place, sizeof place, "after %zu page%s, the last '%s'", self->pages,
                  be_plural(self->pages), self->last_title);
    self->has_ended = true;
    if (!self->allows_truncation)
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: the dump is truncated %s; --allow-truncated keeps what came before",
                       self->stream->name, place);
    be_note("%s: the dump is truncated %s; keeping what came before", self->stream->name, place);
    return BE_OK;
}

static be_status parse_some(be_dump *self) {
    enum XML_Status result;
    if (self->is_suspended) {
        result = XML_ResumeParser(self->parser);
    } else {
        be_bytes bytes;
        be_stream_skip(self->stream, self->fed);
        self->fed_before += (XML_Index)self->fed;
        self->fed = 0;
        BE_TRY(be_stream_peek(self->stream, 1, &bytes));
        if (self->bytes_since_event > LONGEST_TAG)
            return refuse(self, "a tag or comment is longer than the limit of 1 MiB");
        self->fed = bytes.size;
        self->bytes_since_event += bytes.size;
        result =
            XML_Parse(self->parser, (const char *)bytes.data, (int)bytes.size, bytes.size == 0);
    }
    self->is_suspended = result == XML_STATUS_SUSPENDED;
    BE_TRY(self->status);
    if (result != XML_STATUS_ERROR)
        return BE_OK;
    enum XML_Error error = XML_GetErrorCode(self->parser);
    if (error == XML_ERROR_NO_MEMORY)
        return be_fail_memory();
    if (self->fed == 0)
        return end_early(self);
    char cause[128];
    be_format(cause, sizeof cause, "the XML is damaged: %s", XML_ErrorString(error));
    return refuse(self, cause);
}

/* "#REDIRECT [[Target]]", in any language. Gives the word and the target. */
static bool find_redirect(be_text text, be_text *word, be_text *target) {
    const char *at = text.data + strspn(text.data, " \t\r\n");
    size_t mark = *at == '#' ? 1 : strncmp(at, "＃", strlen("＃")) == 0 ? strlen("＃") : 0;
    if (mark == 0)
        return false;
    at += mark;
    *word = (be_text){at, strcspn(at, " \t\r\n:[")};
    at += word->length + strspn(at + word->length, " \t\r\n:");
    if (word->length == 0 || strncmp(at, "[[", 2) != 0)
        return false;
    *target = (be_text){at + 2, strcspn(at + 2, "|]")};
    return true;
}

static be_status take_page(be_dump *self, be_page *page) {
    for (field one = TITLE; one <= TARGET; one++)
        BE_TRY(be_buffer_terminate(&self->fields[one]));
    be_text title = text_of(self, TITLE), word, target = {"", 0};
    if (be_text_trim(title).length == 0)
        return refuse(self, "a page has no title");
    self->pages++;
    be_format(self->last_title, sizeof self->last_title, "%.*s", BE_QUOTE(title));
    if (!is_in_main_space(self)) {
        self->counts->others++;
        return BE_OK;
    }
    /* A schema that has <ns> marks its redirects, and an article may open with a numbered list. */
    self->is_redirect |= find_redirect(text_of(self, TEXT), &word, &target) &&
                         (!self->has_space || be_text_is(word, "redirect"));
    if (self->is_redirect && self->fields[TARGET].size == 0) {
        BE_TRY(be_buffer_append(&self->fields[TARGET], target.data, target.length));
        BE_TRY(be_buffer_terminate(&self->fields[TARGET]));
    }
    ++*(self->is_redirect ? &self->counts->redirects : &self->counts->articles);
    *page = (be_page){title, text_of(self, self->is_redirect ? TARGET : TEXT), self->is_redirect,
                      self->latest, &self->site};
    return BE_OK;
}

be_status be_dump_next(be_dump *dump, be_page *page) {
    for (*page = (be_page){0}; !page->title.data && !dump->has_ended;) {
        dump->has_page = false;
        be_status status =
            !dump->parser || dump->root_end > 0 ? begin_part(dump) : parse_some(dump);
        BE_TRY(status != BE_OK && be_stream_is_truncated(dump->stream) ? end_early(dump) : status);
        if (dump->has_page)
            BE_TRY(take_page(dump, page));
    }
    return BE_OK;
}

be_status be_dump_open(be_stream *stream, bool allows_truncation, be_page_counts *counts,
                       be_dump **dump) {
    if (BE_NEW(*dump, 1) != BE_OK) {
        be_stream_close(stream);
        return BE_ERROR_MEMORY;
    }
    **dump = (be_dump){.stream = stream, .counts = counts, .allows_truncation = allows_truncation};
    counts->dumps++;
    return BE_OK;
}

void be_dump_close(be_dump *dump) {
    if (!dump)
        return;
    XML_ParserFree(dump->parser);
    be_stream_close(dump->stream);
    for (field one = NO_FIELD; one < FIELDS; one++)
        be_buffer_free(&dump->fields[one]);
    be_strings_free(&dump->spaces);
    free(dump);
}
