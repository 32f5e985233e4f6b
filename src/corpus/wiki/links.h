/* A wiki's links, kept as hashes of titles until every title is known. */
#ifndef BE_CORPUS_WIKI_LINKS_H
#define BE_CORPUS_WIKI_LINKS_H

#include "base/string_list.h"
#include "corpus/wiki/revisions.h"

#include <besteffort/corpus.h>

/* One thread's buffers. Start from zero, and set `site` before a source or a redirect. */
typedef struct be_page_reader {
    const be_wiki_site *site;
    be_buffer records; /* Each function appends to these. */
    size_t source;
    be_buffer uncommented, unescaped, key;
} be_page_reader;

void be_page_reader_free(be_page_reader *reader);

/* Begins a page's record. The targets of its links follow. */
be_status be_record_source(be_page_reader *reader, be_text title);
be_status be_record_target(be_page_reader *reader, be_text title);
be_status be_record_redirect(be_page_reader *reader, be_text title, be_text target);
/* Records a dump's page. Leaves an article's text in the reader, without its comments. */
be_status be_record_page_links(be_page_reader *reader, const be_page *page);

/* Takes over a dump's decoded stream, and keeps only its links. */
be_status be_wiki_links_read(be_wiki *wiki, be_stream *stream, bool allows_truncation,
                             be_team *team);

/* Turns the records, which it uses up, into links between these titles. There may be none. */
be_status be_wiki_links_resolve(be_wiki *wiki, const be_strings *titles, be_links **links);

#endif
