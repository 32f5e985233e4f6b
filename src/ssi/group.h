/* A group is a minibatch of links, with the random documents that serve as negatives for all of
 * them. This draws groups, and finds the exact matches between their queries and their candidates.
 */
#ifndef BE_SSI_GROUP_H
#define BE_SSI_GROUP_H

#include "ssi/task.h"

enum { BE_MOST_LINKS = 512, BE_MOST_NEGATIVES = 256 };

/* The shape of a run's groups. */
typedef struct be_grouping {
    const be_ssi_task *task;
    size_t groups;      /* How many make a pass over the links. */
    size_t links;       /* The most links that a group has. */
    size_t negatives;   /* Every group has this many. */
    size_t postings;    /* The most that an inverted index holds at a time. */
    size_t block_words; /* The most distinct words that a block of negatives can have. */
    float *popularity;
} be_grouping;

/* Free `popularity` even if this fails. */
be_status be_grouping_create(be_grouping *grouping, const be_ssi_task *task);

typedef struct be_group {
    size_t links;
    size_t rotation; /* The document at which the first negative's range starts. */
    uint32_t queries[BE_MOST_LINKS], targets[BE_MOST_LINKS], negatives[BE_MOST_NEGATIVES];
} be_group;

/* Draws the negatives of a pass's group number `index`, and sets how many links it has. */
void be_group_begin(const be_grouping *grouping, size_t index, be_random *random, be_group *group);
/* Draws its links from `first` up to `end`. Each pass deals the links out anew. */
void be_group_draw_links(const be_grouping *grouping, uint64_t seed, uint64_t pass, size_t index,
                         be_group *group, size_t first, size_t end);

/* Some links of a group, whose exact matches are being found. */
typedef struct be_matching {
    const be_grouping *grouping;
    const be_group *group;
    size_t first, end;
    /* For each block of BE_DENSE_UNIT negatives, for each of the most links that a group has: the
     * part of the match that comes from the vocabulary's words. */
    float *word_matches;
} be_matching;

static inline size_t be_negative_blocks(const be_grouping *grouping) {
    return be_divide_up(grouping->negatives, BE_DENSE_UNIT);
}

/* The bytes of scratch that each of the two functions below needs. */
size_t be_matching_scratch_size(const be_grouping *grouping);

/* Fills in one block of `word_matches`. */
void be_match_words(be_matching job, size_t block, void *scratch);

/* One link's candidates: its target, and then the negatives. */
typedef struct be_candidates {
    be_overlap overlaps[1 + BE_MOST_NEGATIVES];
    float popularity[1 + BE_MOST_NEGATIVES];
    bool is_masked[1 + BE_MOST_NEGATIVES]; /* It is the query, or the query links to it. */
} be_candidates;

typedef void be_candidates_fn(size_t link, const be_candidates *candidates, void *user);

/* Once every block is matched: completes each link's overlaps, and gives them to `take`. */
void be_score_candidates(be_matching job, void *scratch, be_candidates_fn *take, void *user);

/* Fits the signals' weights to a sample of groups, as if there were no embedding. */
be_status be_fit_signals(const be_grouping *grouping, float weights[BE_SIGNALS]);

#endif
