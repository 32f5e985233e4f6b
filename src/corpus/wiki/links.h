/* A wiki's links, kept as hashes of titles until every title is known. */
#ifndef BE_CORPUS_WIKI_LINKS_H
#define BE_CORPUS_WIKI_LINKS_H

#include "base/string_list.h"
#include "corpus/wiki/dump.h"

#include <besteffort/corpus.h>

/* One thread's buffers. Start from zero. */
typedef struct be_page_reader {
    be_buffer uncommented, unescaped, key;
} be_page_reader;

void be_page_reader_free(be_page_reader *reader);

/* Appends a record of the page's links, or of its redirect, to `records`. Leaves an article's text
 * in the reader, without its comments. */
be_status be_record_page_links(be_page_reader *reader, const be_page *page, be_buffer *records);

/* Start from zero. */
typedef struct be_wiki_links {
    be_buffer records;
    be_page_counts counts;
    bool is_case_sensitive;
} be_wiki_links;

/* Takes over a dump's decoded stream, and keeps only its links. */
be_status be_wiki_links_read(be_wiki_links *wiki, be_stream *stream, bool allows_truncation,
                             be_team *team);

/* Turns the records, which it uses up, into links between these titles. There may be none. */
be_status be_wiki_links_resolve(be_wiki_links *wiki, const be_strings *titles, be_links **links);

#endif
