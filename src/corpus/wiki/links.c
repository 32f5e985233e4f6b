/* A record is 64-bit words: the page's hash, its count of targets, and their hashes. The first
 * is 0 once a later revision has replaced the page. With 20 million titles and 300 million links,
 * the chance of one false link is 1 in 3,000. */
#include "corpus/wiki/links.h"

#include "base/hash.h"
#include "corpus/links.h"
#include "corpus/wiki/entities.h"
#include "corpus/wiki/markup.h"
#include "stream/bzip2.h"
#include "stream/encoding.h"

#include <utf8proc.h>

enum { MOST_HOPS = 8, MOST_HELPERS = 8, DOTTED_CAPITAL = 0x130 };
static const uint64_t REDIRECT = UINT64_MAX; /* In place of the count; one target follows. */

void be_page_reader_free(be_page_reader *reader) {
    be_buffer_free(&reader->uncommented);
    be_buffer_free(&reader->unescaped);
    be_buffer_free(&reader->key);
    be_buffer_free(&reader->records);
}

/* Never 0. */
static be_status hash_title(be_text title, const be_wiki_site *site, be_buffer *key,
                            uint64_t *hash) {
    BE_TRY(be_title_key(title, key));
    const char *text = key->data, *end = be_buffer_end(key);
    text += strspn(text, ": ");
    int32_t first = 0;
    if (text < end)
        text += be_decode_character(text, end, &first);
    if (!site->is_case_sensitive)
        first = first == 'i' && site->has_dotted_capital ? DOTTED_CAPITAL : utf8proc_toupper(first);
    *hash = be_max(XXH3_64bits_withSeed(text, (size_t)(end - text), (uint64_t)first), 1);
    return BE_OK;
}

static be_status append_hash(be_page_reader *reader, be_text title) {
    uint64_t hash;
    BE_TRY(hash_title(title, reader->site, &reader->key, &hash));
    return be_buffer_append(&reader->records, &hash, sizeof hash);
}

be_status be_record_source(be_page_reader *reader, be_text title) {
    reader->source = reader->records.size / sizeof(uint64_t);
    BE_TRY(append_hash(reader, title));
    return be_buffer_append(&reader->records, &(uint64_t){0}, sizeof(uint64_t));
}

be_status be_record_target(be_page_reader *reader, be_text title) {
    if (memchr(title.data, '&', title.length)) {
        BE_TRY(be_decode_entities(title, &reader->unescaped));
        title = (be_text){reader->unescaped.data, reader->unescaped.size};
    }
    const char *anchor = memchr(title.data, '#', title.length);
    title.length = anchor ? (size_t)(anchor - title.data) : title.length;
    uint64_t *record = (uint64_t *)reader->records.data + reader->source, own = record[0];
    record[1]++;
    return title.length > 0 ? append_hash(reader, title)
                            : be_buffer_append(&reader->records, &own, sizeof own);
}

be_status be_record_redirect(be_page_reader *reader, be_text title, be_text target) {
    BE_TRY(be_record_source(reader, title));
    BE_TRY(be_record_target(reader, target));
    ((uint64_t *)reader->records.data)[reader->source + 1] = REDIRECT;
    return BE_OK;
}

be_status be_record_page_links(be_page_reader *reader, const be_page *page) {
    reader->site = page->site;
    if (page->is_redirect)
        return be_record_redirect(reader, page->title, page->text);
    BE_TRY(be_record_source(reader, page->title));
    BE_TRY(be_markup_uncomment(page->text, &reader->uncommented));
    be_text rest = {reader->uncommented.data, reader->uncommented.size}, target;
    while (be_markup_next_link(&rest, &target))
        BE_TRY(be_record_target(reader, target));
    return BE_OK;
}

typedef struct link_reading {
    be_wiki *wiki;
    be_dump *dump;
    be_page_reader reader;
    be_backlog backlog;
} link_reading;

static be_status read_pages(link_reading *self) {
    for (;;) {
        be_page page;
        BE_TRY(be_dump_next(self->dump, &page));
        if (!page.title.data)
            return BE_OK;
        be_buffer *records = &self->reader.records;
        records->size = 0;
        self->wiki->site = *page.site;
        BE_TRY(be_wiki_add_page(self->wiki, &page, BE_NOT_FOUND));
        BE_TRY(be_record_page_links(&self->reader, &page));
        BE_TRY(be_buffer_append(&self->wiki->records, records->data, records->size));
    }
}

static be_status read_or_help(size_t task, size_t worker, void *user) {
    (void)worker;
    link_reading *self = user;
    if (task > 0) {
        be_backlog_help(&self->backlog);
        return BE_OK;
    }
    be_status status = read_pages(self);
    be_backlog_set_reading(&self->backlog, false);
    return status;
}

be_status be_wiki_links_read(be_wiki *wiki, be_stream *stream, bool allows_truncation,
                             be_team *team) {
    link_reading self = {.wiki = wiki, .backlog = BE_BACKLOG_INIT};
    be_backlog_serve(&self.backlog, stream);
    BE_TRY(be_dump_open(stream, allows_truncation, &wiki->counts, &self.dump));
    be_backlog_set_reading(&self.backlog, true); /* The first task is always taken first. */
    be_status status =
        be_parallel_for(team, be_min(be_team_size(team), MOST_HELPERS), read_or_help, &self);
    be_dump_close(self.dump);
    be_page_reader_free(&self.reader);
    return status;
}

/* A document, or a redirect to another name. */
typedef struct name {
    uint64_t hash, target;
    bool is_redirect;
} name;

typedef struct resolver {
    name *names;
    size_t mask;
    be_buffer key;
    size_t found, unknown, redirected;
} resolver;

static name *slot_of(const resolver *self, uint64_t hash) {
    for (size_t place = hash;; place++)
        if (self->names[place & self->mask].hash == hash ||
            self->names[place & self->mask].hash == 0)
            return &self->names[place & self->mask];
}

static void add_name(const resolver *self, name one) {
    name *slot = slot_of(self, one.hash);
    if (slot->hash == 0)
        *slot = one;
}

static const uint64_t *next_record(const uint64_t *record) {
    return record + 2 + (record[1] == REDIRECT ? 1 : record[1]);
}

static be_status list_names(resolver *self, const be_wiki *wiki, const be_strings *titles) {
    const uint64_t *end = (const void *)be_buffer_end(&wiki->records);
    size_t count = titles->count;
    for (const uint64_t *record = wiki->records.data; record < end; record = next_record(record))
        count += record[1] == REDIRECT;
    while (self->mask < count * 3 / 2 + 1)
        self->mask = 2 * self->mask + 1;
    BE_TRY(BE_NEW(self->names, self->mask + 1));
    for (size_t document = 0; document < titles->count; document++) {
        uint64_t hash;
        BE_TRY(hash_title(be_text_of(be_strings_get(titles, document)), &wiki->site, &self->key,
                          &hash));
        if (be_strings_get(titles, document)[0] != '\0')
            add_name(self, (name){hash, document, false});
    }
    for (const uint64_t *record = wiki->records.data; record < end; record = next_record(record))
        if (record[1] == REDIRECT && record[0] != 0)
            add_name(self, (name){record[0], record[2], true});
    return BE_OK;
}

/* Each link takes the place of a hash that has been read. */
static void replace_hashes(resolver *self, be_buffer *records) {
    const uint64_t *end = (const void *)be_buffer_end(records);
    for (const uint64_t *record = records->data, *next; record < end; record = next) {
        const name *source = slot_of(self, record[0]);
        bool is_known = source->hash != 0 && !source->is_redirect,
             has_links = record[1] != REDIRECT && record[0] != 0;
        next = next_record(record);
        for (const uint64_t *hash = record + 2; has_links && hash < next; hash++) {
            const name *target = slot_of(self, *hash);
            size_t hops = 0;
            for (; target->is_redirect && hops < MOST_HOPS; hops++)
                target = slot_of(self, target->target);
            if (!is_known || target->hash == 0 || target->is_redirect) {
                self->unknown++;
                continue;
            }
            be_link link = {(uint32_t)source->target, (uint32_t)target->target};
            memcpy((be_link *)records->data + self->found++, &link, sizeof link);
            self->redirected += hops > 0;
        }
    }
    records->size = self->found * sizeof(be_link);
}

be_status be_wiki_links_resolve(be_wiki *wiki, const be_strings *titles, be_links **links) {
    resolver self = {0};
    be_wiki_keep_latest(wiki, NULL);
    *links = NULL;
    be_status status = be_buffer_reserve(&wiki->records, 0);
    if (status == BE_OK)
        status = list_names(&self, wiki, titles);
    if (status == BE_OK)
        replace_hashes(&self, &wiki->records);
    free(self.names);
    be_buffer_free(&self.key);
    BE_TRY(status);
    size_t loops;
    BE_TRY(be_links_from_pairs(&wiki->records, titles->count, &loops, links));
    size_t kept = (*links)->count;
    be_note("links: kept %zu; dropped %zu to pages that are not among the documents, %zu to their "
            "own page and %zu repeats; followed %zu through redirects",
            kept, self.unknown, loops, self.found - loops - kept, self.redirected);
    if (kept == 0)
        be_note("warning: no link leads from one document to another, so only typed search can "
                "be trained; --links FILE supplies others");
    return BE_OK;
}
