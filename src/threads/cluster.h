/* The ranks of an MPI job, of which a process joins one for good.
 *
 * All traffic is rounds, in which every rank sends to every other. A rank that has failed, or is
 * exiting, says that in its next round. So all ranks learn of it together, and none waits for ever.
 * Wherever a cluster is asked for, NULL means this process alone. */
#ifndef BE_THREADS_CLUSTER_H
#define BE_THREADS_CLUSTER_H

#include "base/error.h"

typedef struct be_cluster be_cluster;

/* Fails unless the module can be loaded. It starts nothing. */
be_status be_cluster_probe(void);
/* Fails in a forked child of a rank, and under a launcher that this MPI does not understand. */
be_status be_cluster_join(be_cluster **cluster);

size_t be_cluster_rank(const be_cluster *cluster);
size_t be_cluster_size(const be_cluster *cluster);
/* This rank's share of the CPUs, which other ranks on its machine may also be allowed. */
size_t be_cluster_cpus(const be_cluster *cluster);

/* Rank r has the units from starts[r] up to starts[r + 1] of `bytes`; afterwards all have all.
 * `starts` NULL gives each one unit. */
be_status be_cluster_gather(be_cluster *cluster, void *bytes, const size_t *starts, size_t unit);

enum { BE_MOST_VOTE_BYTES = 64 };

/* Gathers a small value from each rank. `votes` lasts until the next call. */
be_status be_cluster_poll(be_cluster *cluster, const void *vote, size_t size, const void **votes);

/* Tells the other ranks of a failure, unless they know. Success passes with no round. */
be_status be_cluster_share(be_cluster *cluster, be_status status);
/* Waits for all ranks, and fails if one of them has. */
be_status be_cluster_agree(be_cluster *cluster, be_status status);
/* The ranks go on after a failure that they all know of. */
void be_cluster_recover(be_cluster *cluster);

#endif
