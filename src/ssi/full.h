/* SSI, variant `full`: Bai et al.'s two tables and exact-match term, with titles and popularity.
 *
 * A query q scores a document d (qU).(dV), plus the weighted signals of exact.h. An iteration is a
 * group of links, each with a softmax loss over its target and the group's rivals, and takes one
 * step of Adagrad on their sum.
 *
 * Table 0 is V and then U. Table 1 has Adagrad's sum for each row and part. A part's partial result
 * is its columns of the group's vectors, and the signals' scores for its share of the links. So the
 * gathering, the matching and the gradients are all shared out, and only the softmax is repeated.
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

    /* A group's vectors lie in slots: the queries', the targets', and the rivals'. */
    size_t slots, stride, padded_rivals;
    size_t links_a_part;
    size_t most_uses; /* Of words by slots, that a write sorts at once. */
} be_full;

/* `full->task` must be made. Destroy whatever the status. */
be_status be_full_create(be_full *full);
void be_full_destroy(be_full *full);

/* All but the measure of quality and the settings. `full` is its user. */
be_algorithm be_full_algorithm(be_full *full, be_mode mode);

be_embed_fn be_full_embed;

/* An iteration's data. */
typedef struct be_lesson {
    be_group group;
    float *vectors; /* For each slot; those of missing links and rivals are zero. */
    float *pulls;   /* For each link: 1 less its target's probability. */
    float *pushes;  /* For each link, for each rival: the negative of its probability. */
    uint32_t *rows; /* That it writes. */
    alignas(BE_CACHE_LINE) float storage[];
} be_lesson;

/* The document in a slot, or BE_NOT_FOUND. */
static inline uint32_t be_slot_document(const be_full *full, const be_group *group, size_t slot) {
    size_t links = full->grouping.links;
    if (slot >= 2 * links)
        return slot - 2 * links < full->grouping.rivals ? group->rivals[slot - 2 * links]
                                                        : BE_NOT_FOUND;
    size_t link = slot < links ? slot : slot - links;
    return link >= group->links ? BE_NOT_FOUND
                                : (slot < links ? group->queries : group->targets)[link];
}

static inline size_t be_slot_first_row(const be_full *full, size_t slot) {
    return slot < full->grouping.links ? full->task.words : 0;
}

be_steps_fn be_full_write;
size_t be_full_write_scratch_size(const be_full *full);

#endif
