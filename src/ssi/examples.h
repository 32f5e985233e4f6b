/* The pairs of a query and a document that `search` learns from.
 *
 * A document makes its own queries, in turn: a span of its text; a span whose words are mostly
 * hidden from the document, as in the inverse cloze task of Lee et al.; and its title, hidden
 * likewise. Steps on judged queries, if there are any, are spread evenly among those. */
#ifndef BE_SSI_EXAMPLES_H
#define BE_SSI_EXAMPLES_H

#include "ssi/judgements.h"
#include "ssi/task.h"

#define BE_SEARCH_ALGORITHM "ssi search"

enum { BE_MOST_PAIRS = 256, BE_SEARCH_EPOCHS = 10 };

typedef struct be_pair {
    uint32_t document, query; /* The second is the number of a judged one. */
    size_t length, query_length;
    uint32_t words[BE_DOCUMENT_WORDS], query_words[BE_QUERY_WORDS];
    float weights[BE_DOCUMENT_WORDS], query_weights[BE_QUERY_WORDS];
} be_pair;

typedef struct be_examples {
    const be_ssi_task *task;
    const be_judgements *judgements;
    /* The judged queries that can be learnt from: their numbers, and where their terms end. */
    be_buffer queries, term_ends, terms;
    size_t pairs;               /* In a step. */
    size_t steps, judged_steps; /* In BE_SEARCH_EPOCHS epochs. */
} be_examples;

/* Queries that `held_out` has too are left out; either set may be NULL. Start from zero, and call
 * be_examples_destroy even if this fails. */
be_status be_examples_create(be_examples *examples, const be_corpus *corpus,
                             const be_ssi_task *task, const be_judgements *judgements,
                             const be_judgements *held_out);
void be_examples_destroy(be_examples *examples);

static inline size_t be_examples_queries(const be_examples *examples) {
    return examples->queries.size / sizeof(uint32_t);
}

bool be_examples_are_judged(const be_examples *examples, uint64_t step);

/* Fills in some of a step's pairs. Each depends only on the seed, the step and its place. */
be_status be_examples_draw(const be_examples *examples, uint64_t seed, uint64_t step,
                           bool is_judged, size_t first, size_t end, be_pair *pairs);

#endif
