/* How the shards and ranks of a lockstep run pass each other their partial results. Each shard has
 * its own copy of a batch's iterations. Functions take the iterations from `first` up to `end`. */
#ifndef BE_RUNTIME_PARTIALS_H
#define BE_RUNTIME_PARTIALS_H

#include "runtime/state.h"

/* There are two of each buffer, since one batch is read while the next is filled in. */
typedef struct be_partials {
    be_run *run;
    unsigned char *(*outboxes)[2]; /* For each shard, by iteration. */
    unsigned char *mail[2];        /* Under MPI: rank after rank, and within a rank by iteration. */
} be_partials;

be_status be_partials_create(be_partials *partials, be_run *run);
void be_partials_destroy(be_partials *partials);

typedef struct be_batch_share {
    size_t shard, batch; /* The batch's place in the plan. */
    be_iteration *const *iterations;
    size_t first, end;
} be_batch_share;

void be_partials_publish(const be_partials *partials, be_batch_share share);
/* Once all of this rank's shards have published a batch. */
be_status be_partials_swap(const be_partials *partials, size_t batch);
void be_partials_collect(const be_partials *partials, be_batch_share share);

#endif
