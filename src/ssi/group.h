/* A group is a minibatch of links, with the random documents that serve as negatives for all of
 * them. This draws groups, and finds the exact matches between their queries and their candidates.
 *
 * Links are dealt out in runs of neighbours, which mostly share their query. A query is embedded,
 * matched with the negatives and written once for all of its links in the run.
 *
 * Popular documents hold most of a softmax's weight, so some negatives are the targets of random
 * links. Each negative's score is corrected for its chance of being drawn, as in Bengio and
 * Senecal's importance sampling. */
#ifndef BE_SSI_GROUP_H
#define BE_SSI_GROUP_H

#include "ssi/task.h"

enum { BE_MOST_LINKS = 512, BE_MOST_NEGATIVES = 256 };

/* The shape of a run's groups. */
typedef struct be_grouping {
    const be_ssi_task *task;
    size_t groups;      /* How many make a pass over the links. */
    size_t links;       /* The most links that a group has. */
    size_t run;         /* How many neighbouring links are dealt out together. */
    size_t negatives;   /* Every group has this many. */
    size_t popular;     /* How many of them are drawn by popularity. */
    size_t postings;    /* The most that an inverted index holds at a time. */
    size_t block_words; /* The most distinct words that a block of negatives can have. */
    float *popularity;
} be_grouping;

/* If `is_plain`, as in version 0.1.0, links come singly and all negatives are uniform. Free
 * `popularity` even if this fails. */
be_status be_grouping_create(be_grouping *grouping, const be_ssi_task *task, bool is_plain);

typedef struct be_group {
    size_t links, query_count;
    uint32_t queries[BE_MOST_LINKS], targets[BE_MOST_LINKS];
    uint32_t negatives[BE_MOST_NEGATIVES]; /* In order, and perhaps with repeats. */
    uint32_t starts[BE_MOST_LINKS + 1];    /* Of each query's links. */
} be_group;

/* Draws a pass's group number `index`. Each pass deals the links out anew. */
void be_group_draw(const be_grouping *grouping, uint64_t seed, uint64_t pass, size_t index,
                   be_random *random, be_group *group);

/* Some queries of a group, whose exact matches with the negatives are being found. */
typedef struct be_matching {
    const be_grouping *grouping;
    const be_group *group;
    size_t first, end;
    /* For each block of BE_DENSE_UNIT negatives, for each of the group's queries: the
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

/* How the negatives meet one query. */
typedef struct be_candidates {
    const be_overlap *overlaps;
    float popularity[BE_MOST_NEGATIVES];
    float corrections[BE_MOST_NEGATIVES]; /* To be added to the scores in a softmax. */
    bool is_masked[BE_MOST_NEGATIVES];    /* It is the query, or the query links to it. */
} be_candidates;

typedef void be_candidates_fn(size_t query, const be_candidates *candidates, void *user);

/* Once every block is matched: completes each query's overlaps, and gives them to `take`. */
void be_score_candidates(be_matching job, void *scratch, be_candidates_fn *take, void *user);

/* Finds the overlaps of single pairs, and is fastest when those of a query come together. */
typedef struct be_matcher {
    const be_ssi_task *task;
    float *weights; /* The query's, for each word. */
    uint32_t query;
} be_matcher;

/* Starts to fetch all that matching reads of a document. */
void be_prefetch_terms(const be_corpus *corpus, size_t document);

/* `scratch` has room for a float for each word. */
be_matcher be_matcher_make(const be_ssi_task *task, void *scratch);
be_overlap be_match_pair(be_matcher *matcher, uint32_t query, uint32_t document);

/* The link itself is left out, since a link that is yet to be found does not count either. */
static inline float be_target_popularity(const be_grouping *grouping, uint32_t target) {
    return logf(fmaxf(roundf(expf(grouping->popularity[target])) - 1, 1));
}

/* Fits the signals' weights to a sample of groups, as if there were no embedding. */
be_status be_fit_signals(const be_grouping *grouping, float weights[BE_SIGNALS]);

#endif
