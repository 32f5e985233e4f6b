/* Bags of words, as the variant `search` embeds them: (1 + ln tf) idf, with a length of 1. */
#ifndef BE_SSI_BAGS_H
#define BE_SSI_BAGS_H

#include "corpus/corpus.h"
#include "kernels/kernels.h"

/* Only so many of the heaviest words are kept. */
enum { BE_DOCUMENT_WORDS = 250, BE_QUERY_WORDS = 64 };

/* Where a bag is written: at most `most` rising words, none lighter than `least_weight`. */
typedef struct be_bag {
    uint32_t *words;
    float *weights;
    size_t most;
    float least_weight;
    size_t length;
} be_bag;

/* Working memory for one thread. Start from zero. */
typedef struct be_bagger {
    be_buffer terms, counts, keys;
} be_bagger;

void be_bagger_free(be_bagger *bagger);

/* Counts some terms, which come in any order. The result lies in the bagger. */
be_status be_count_terms(be_bagger *bagger, const uint32_t *terms, size_t count,
                         be_term_counts *counts);

/* Stop words are left out. So are the terms outside the vocabulary, unless `takes_extras`. */
be_status be_bag_of_counts(const be_corpus *corpus, be_term_counts counts, bool takes_extras,
                           be_bagger *bagger, be_bag *bag);
be_status be_bag_of_terms(const be_corpus *corpus, const uint32_t *terms, size_t count,
                          be_bagger *bagger, be_bag *bag);
be_status be_bag_of_document(const be_corpus *corpus, size_t document, be_bagger *bagger,
                             be_bag *bag);

/* The bag of every document. Free `owned`. */
be_status be_bags_create(const be_corpus *corpus, double least_weight, be_team *team,
                         be_vectors *bags);

/* Scales a vector to a length of 1, unless it is zero, and returns the length that it had. */
float be_normalize(float *vector, size_t length);

#endif
