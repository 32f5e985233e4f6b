/* SSI, variant `full`: Bai et al.'s two tables and exact-match term, with titles and popularity.
 *
 * A query q scores a document d (qU).(dV), plus the weighted signals of exact.h. An iteration is a
 * group of links, each with a softmax loss over its target and the group's negatives, and takes one
 * step of Adagrad on their sum.
 *
 * Table 0 is V and then U. Table 1 has Adagrad's sum for each row and part. A part's partial result
 * is its columns of the group's vectors, and the signals' scores for its share of the queries and
 * links. That is all that ranks exchange. Within a process the model is not cut: every step shares
 * its links, its negatives or its rows among the threads.
 */
#ifndef BE_SSI_FULL_H
#define BE_SSI_FULL_H

#include "ssi/group.h"

#include <stdalign.h>

/* Without it, the faintest gradient would move a rare word as far as a strong one. */
#define BE_ADAGRAD_FLOOR 0.01F

typedef struct be_full {
    be_ssi_task task;
    be_grouping grouping;
    float signal_weights[BE_SIGNALS];

    /* A group's vectors lie in slots: the queries', the targets', and the negatives'. */
    size_t slots, stride, padded_negatives;
    size_t links_a_part;
} be_full;

/* `full->task` must be made already. See be_grouping_create for `is_plain`. Call be_full_destroy
 * even if this fails. */
be_status be_full_create(be_full *full, bool is_plain);
void be_full_destroy(be_full *full);

/* Leaves the measure of quality and the settings to the caller. `full` is its user. */
be_algorithm be_full_algorithm(be_full *full, be_mode mode, double rate);

be_embed_fn be_full_embed;

/* What the signals add to the score of a pair that is not a training link. */
static inline float be_full_pair_signals(const be_full *full, be_matcher *matcher, uint32_t query,
                                         uint32_t document) {
    return be_exact_score(full->signal_weights, be_match_pair(matcher, query, document),
                          full->grouping.popularity[document]);
}

/* An iteration's data. */
typedef struct be_minibatch {
    be_group group;
    float *vectors; /* For each slot that has a document. */
    /* The gradient of the log-likelihood by the scores. For each link it is 1 less the target's
     * probability, and for each query and negative it is minus the sum of its probabilities. Until
     * decide, the second holds the word matches. */
    float *target_gradients, *negative_gradients;
    uint32_t *rows;      /* The rows that it will write, if the runtime wants them. */
    uint64_t dropped[2]; /* The words that it does not read, and does not write. */
    alignas(BE_CACHE_LINE) float storage[];
} be_minibatch;

/* The document in a slot, or BE_NOT_FOUND. */
static inline uint32_t be_slot_document(const be_full *full, const be_group *group, size_t slot) {
    size_t links = full->grouping.links;
    if (slot >= 2 * links)
        return group->negatives[slot - 2 * links];
    if (slot < links)
        return slot < group->query_count ? group->queries[slot] : BE_NOT_FOUND;
    return slot - links < group->links ? group->targets[slot - links] : BE_NOT_FOUND;
}

/* One of `shares` equal ranges of some slots, links or negatives. */
typedef struct be_interval {
    size_t first, end;
} be_interval;

static inline be_interval be_interval_of(size_t first, size_t end, size_t share, size_t shares) {
    return (be_interval){first + share * (end - first) / shares,
                         first + (share + 1) * (end - first) / shares};
}

/* Names the rows that a decided iteration will write. */
void be_full_list_rows(const be_view *view, be_iteration *iteration);
be_steps_fn be_full_write;
/* The bytes that those two need of the step's scratch. */
size_t be_full_write_scratch_size(const be_full *full);

#endif
