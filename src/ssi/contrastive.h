/* SSI, variant `search`: one table of words for both sides, trained by contrastive learning.
 *
 * An iteration is a minibatch of pairs of a query and a document; see examples.h. Each query has a
 * softmax loss on its cosines with all of the minibatch's documents, and the iteration takes one
 * step of Adagrad on their sum.
 *
 * Table 0 has the words' rows, and table 1 Adagrad's sum for each row and part. A part's partial
 * result is its columns of the minibatch's vectors. Within a process the model is not cut: every
 * step shares its pairs or its rows among the threads.
 */
#ifndef BE_SSI_CONTRASTIVE_H
#define BE_SSI_CONTRASTIVE_H

#include "ssi/examples.h"

#include <stdalign.h>

typedef struct be_contrastive {
    be_ssi_task task;
    be_examples examples;
    float drop_write;
    size_t stride; /* From one vector to the next. */
} be_contrastive;

/* Leaves the measure of quality and the settings to the caller. `self` is its user. */
be_algorithm be_contrastive_algorithm(be_contrastive *self, be_mode mode, double rate);

/* An iteration's data. A pair's query is in slot 2i, and its document in slot 2i + 1. */
typedef struct be_pair_batch {
    be_pair pairs[BE_MOST_PAIRS];
    bool is_judged;
    float inverse_lengths[2 * BE_MOST_PAIRS];
    /* The gradient of each query's log-likelihood by its cosine with each document. */
    float score_gradients[BE_MOST_PAIRS][BE_MOST_PAIRS];
    /* That it will write. */
    uint32_t rows[BE_MOST_PAIRS * (BE_QUERY_WORDS + BE_DOCUMENT_WORDS) + 1];
    alignas(BE_CACHE_LINE) float vectors[]; /* For each slot; of length 1 once decided. */
} be_pair_batch;

static inline be_document be_slot_words(const be_pair *pairs, size_t slot) {
    const be_pair *pair = &pairs[slot / 2];
    return slot % 2 ? (be_document){pair->words, pair->weights, pair->length}
                    : (be_document){pair->query_words, pair->query_weights, pair->query_length};
}

/* The queries' vectors (side 0) or the documents' (side 1). */
static inline be_matrix be_side_of(const be_contrastive *self, be_pair_batch *batch, size_t side) {
    return (be_matrix){batch->vectors + side * self->stride, self->examples.pairs, self->stride,
                       2 * self->stride};
}

/* Tasks take this many pairs each. */
enum { BE_PAIRS_A_TASK = BE_VECTORS_IN_CACHE };

static inline size_t be_pair_tasks(const be_contrastive *self) {
    return be_divide_up(self->examples.pairs, BE_PAIRS_A_TASK);
}

static inline size_t be_pairs_end(const be_contrastive *self, size_t task) {
    return be_min((task + 1) * BE_PAIRS_A_TASK, self->examples.pairs);
}

/* Sets the view's columns of some slots' vectors, which are `stride` apart. Uses its scratch. */
void be_embed_slots(const be_view *view, const be_pair *pairs, size_t first, size_t end,
                    float *vectors, size_t stride);

be_steps_fn be_contrastive_write;
/* Names the rows that a decided iteration will write. */
void be_contrastive_list_rows(const be_view *view, be_iteration *iteration);

#endif
