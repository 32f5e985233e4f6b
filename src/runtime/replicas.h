/* Private copies of a model's tables, and their merging in order. */
#ifndef BE_RUNTIME_REPLICAS_H
#define BE_RUNTIME_REPLICAS_H

#include "runtime/state.h"

typedef struct be_replicas {
    const be_run *run;
    size_t count;
    bool is_copied[BE_MAX_TABLES];
    size_t starts[BE_MAX_TABLES + 1]; /* Of each table in a replica; and the replica's size. */
    float *values;                    /* One replica after another. */
} be_replicas;

/* Copies the tables that are summed, and if `averages` those that are averaged. Free `values`. */
be_status be_replicas_create(be_replicas *replicas, const be_run *run, size_t count, bool averages);

/* Points a view of the model at a replica. */
void be_replica_show(const be_replicas *replicas, size_t index, be_view *view);
/* Starts a replica from the model, with its sums at zero. */
void be_replica_reset(const be_replicas *replicas, size_t index);

/* Merges one of `shares` shares of every table into the model. */
void be_replicas_merge(const be_replicas *replicas, size_t share, size_t shares);

#endif
