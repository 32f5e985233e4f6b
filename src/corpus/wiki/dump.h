/* Reads the pages of a MediaWiki XML dump, of schema 0.3 to 0.11, as it streams by. */
#ifndef BE_CORPUS_WIKI_DUMP_H
#define BE_CORPUS_WIKI_DUMP_H

#include "corpus/wiki/site.h"

enum { BE_MAX_PAGE = 64 << 20 };

typedef struct be_dump be_dump;

/* A dump may give neither; they are then 0. */
typedef struct be_revision {
    uint64_t time; /* The digits of its timestamp, down to the second. */
    uint64_t id;
} be_revision;

/* Negative if the first is older, and 0 if neither is. */
int be_revision_compare(be_revision a, be_revision b);

/* An article or a redirect of the main namespace. Texts end in a NUL, and last until the next. */
typedef struct be_page {
    be_text title; /* Its data is NULL after the last page. */
    be_text text;  /* The latest revision's markup, or a redirect's target. */
    bool is_redirect;
    be_revision revision;
    const be_wiki_site *site;
} be_page;

/* Added to by every dump that is read. */
typedef struct be_page_counts {
    size_t dumps, articles, redirects, others;
} be_page_counts;

bool be_is_dump(be_bytes head);

/* Takes over a stream that is decoded, even on failure. */
be_status be_dump_open(be_stream *stream, bool allows_truncation, be_page_counts *counts,
                       be_dump **dump);
void be_dump_close(be_dump *dump);
be_status be_dump_next(be_dump *dump, be_page *page);

#endif
