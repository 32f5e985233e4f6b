/* The triples on which accuracy is measured. */
#ifndef BE_SSI_TRIPLES_H
#define BE_SSI_TRIPLES_H

#include "corpus/corpus.h"

enum { BE_TEST_TRIPLES = 10000 };

typedef struct be_triple {
    uint32_t query, relevant, random;
} be_triple;

/* Spreads up to BE_TEST_TRIPLES evenly over the held-out links, in their order. The random document
 * is any but the query and those that it links to, in the corpus or among the held-out links. */
be_status be_draw_test_triples(const be_corpus *corpus, const be_links *held_out, uint64_t seed,
                               be_triple *triples, size_t *count);

#endif
