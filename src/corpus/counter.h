/* Numbers and counts the words of all the documents that one thread sees. */
#ifndef BE_CORPUS_COUNTER_H
#define BE_CORPUS_COUNTER_H

#include "corpus/draft.h"

#include <stdalign.h>

/* Start from zero. */
typedef struct be_counter {
    alignas(BE_APART) be_lexicon lexicon; /* Numbers the columns. */
    be_buffer totals; /* Of uint64_t, by column; less what the lexicon tallies. */
} be_counter;

/* Appends the uint32_t column of each of a text's words. */
be_status be_counter_count(be_counter *counter, be_folding folding, be_text text,
                           be_buffer *columns);

/* Merges the counters into the draft's columns, and gives each its numbering there. */
be_status be_counters_finish(be_counter *counters, size_t count, be_draft *draft);

void be_counter_free(be_counter *counter);

#endif
