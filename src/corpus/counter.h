/* Counts words: in each document, and over all the documents that one thread sees. */
#ifndef BE_CORPUS_COUNTER_H
#define BE_CORPUS_COUNTER_H

#include "corpus/draft.h"

#include <stdalign.h>

/* Start from zero. */
typedef struct be_counter {
    alignas(BE_APART) be_lexicon lexicon; /* Numbers the columns. */
    be_buffer counts;                     /* Of uint32_t, by column: in the current document. */
    be_buffer totals;                     /* Of be_candidate, by column. */
    be_buffer seen;                       /* Of uint32_t: the current document's columns. */
} be_counter;

/* Appends a document's be_terms. */
be_status be_counter_count(be_counter *counter, be_text text, be_buffer *terms);

/* Chooses the draft's vocabulary from all the counters, and maps their columns to it. */
be_status be_counters_finish(be_counter *counters, size_t count, be_draft *draft);

void be_counter_free(be_counter *counter);

#endif
