/* What is kept of a wiki's pages until all are read. A page may come more than once: some exports
 * write one for each revision, and a later dump may be given beside an earlier one. */
#ifndef BE_CORPUS_WIKI_REVISIONS_H
#define BE_CORPUS_WIKI_REVISIONS_H

#include "corpus/wiki/dump.h"

/* Start from zero. */
typedef struct be_wiki {
    be_wiki_site site; /* That of the last page. */
    be_page_counts counts;
    be_buffer records; /* Of links, as links.c makes them. */
    be_buffer pages;
    size_t superseded;
} be_wiki;

void be_wiki_free(be_wiki *wiki);

/* Call it before the page's record, if any, is appended. `document` may be BE_NOT_FOUND. */
be_status be_wiki_add_page(be_wiki *wiki, const be_page *page, uint32_t document);

/* Voids the record of each page that has a later revision, and flags its document, unless
 * `are_superseded` is NULL. */
void be_wiki_keep_latest(be_wiki *wiki, bool *are_superseded);

#endif
