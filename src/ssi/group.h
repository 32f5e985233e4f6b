/* A group: some links, and the random documents that all their targets compete with. */
#ifndef BE_SSI_GROUP_H
#define BE_SSI_GROUP_H

#include "ssi/task.h"

enum { BE_MOST_LINKS = 512, BE_MOST_RIVALS = 256 };

/* What all of a run's groups share. */
typedef struct be_grouping {
    const be_ssi_task *task;
    size_t groups;   /* In a pass over the links. */
    size_t links;    /* The most that one has. */
    size_t rivals;   /* Each has this many. */
    size_t postings; /* That an index of overlaps holds at once. */
    float *popularity;
} be_grouping;

/* Free `popularity` whatever the status. */
be_status be_grouping_create(be_grouping *grouping, const be_ssi_task *task);

typedef struct be_group {
    size_t links, turn;
    uint32_t queries[BE_MOST_LINKS], targets[BE_MOST_LINKS], rivals[BE_MOST_RIVALS];
} be_group;

/* Each pass deals the links out anew. */
void be_group_draw(const be_grouping *grouping, uint64_t seed, uint64_t pass, size_t index,
                   be_random *random, be_group *group);

/* What be_group_meet needs for itself. */
size_t be_group_scratch_size(const be_grouping *grouping);

/* One link's candidates: its target, and then the rivals. */
typedef struct be_contest {
    be_overlap overlaps[1 + BE_MOST_RIVALS];
    float popularity[1 + BE_MOST_RIVALS];
    bool is_barred[1 + BE_MOST_RIVALS]; /* It is the query, or the query links to it. */
} be_contest;

typedef void be_contest_fn(size_t link, const be_contest *contest, void *user);

/* Calls `take` for each of the group's links from `first` up to `end`. */
void be_group_meet(const be_grouping *grouping, const be_group *group, size_t first, size_t end,
                   void *scratch, be_contest_fn *take, void *user);

/* Fits the signals' weights to a sample of groups, as if there were no embedding. */
be_status be_fit_signals(const be_grouping *grouping, float weights[BE_SIGNALS]);

#endif
