/* Sets of links. */
#ifndef BE_CORPUS_LINKS_H
#define BE_CORPUS_LINKS_H

#include "corpus/titles.h"

#include <besteffort/corpus.h>

struct be_links {
    const be_link *array; /* By source, then target; no repeats, no self-links. */
    size_t count, documents;
    size_t *starts; /* Where each document's links begin; one more than there are documents. */
    be_link *owned; /* `array`, unless that is borrowed. */
};

/* Borrows an array. BE_ERROR_INPUT, with no message, if it breaks the rules above. */
be_status be_links_wrap(const be_link *array, size_t count, size_t documents, be_links **links);

/* Takes over a buffer of be_link, in any order, and drops repeats and links to their own source. */
be_status be_links_from_pairs(be_buffer *pairs, size_t documents, size_t *loops, be_links **links);

/* Copies a caller's pairs, as be_links_create does. */
be_status be_links_copy(const be_link *pairs, size_t count, size_t documents, be_links **links);

/* Reads the recipe's link list or dump. */
be_status be_links_read_by(be_title_index *titles, const be_corpus_recipe *recipe, be_team *team,
                           be_links **links);

bool be_links_contain(const be_links *links, uint32_t source, uint32_t target);

/* Draws about `share` of the links, each with its reverse. Fails if either side would be empty. */
be_status be_links_sample(const be_links *links, double share, uint64_t seed, be_links **sample);

/* The links that are not in `removed`, in either direction. May borrow from `links`. */
be_status be_links_subtract(const be_links *links, const be_links *removed, be_links **rest);

uint64_t be_links_digest(const be_links *links);

#endif
