/* Everything that a run holds, shared by the files of the runtime. */
#ifndef BE_RUNTIME_STATE_H
#define BE_RUNTIME_STATE_H

#include "base/memory.h"
#include "runtime/model.h"
#include "runtime/schedule.h"
#include "threads/cluster.h"

#include <besteffort/run.h>

/* A row of the log. Checkpoints store it as it is. */
typedef struct be_epoch_record {
    uint64_t epoch, iterations, dropped, conflicts, rescheduled;
    double quality, train_seconds, eval_seconds;
} be_epoch_record;

/* A way to execute a plan. */
typedef struct be_engine {
    be_status (*create)(be_run *run);
    be_status (*execute)(be_run *run); /* Adds its counts to the run's progress. */
    void (*destroy)(be_run *run);
} be_engine;

/* Lockstep also serves the sequential and conventional modes, which are its batch 1. */
extern const be_engine be_engine_lockstep, be_engine_relaxed;

struct be_run {
    be_algorithm algorithm;
    be_options options;
    be_team *team;
    be_cluster *cluster; /* NULL but under MPI. */
    be_model model;
    be_schedule schedule;
    void *global;
    unsigned char *scratch;
    size_t scratch_stride;
    const be_engine *engine;
    void *engine_state;

    be_progress progress;
    uint64_t writes_this_epoch;
    be_buffer history; /* Of be_epoch_record. */
    bool is_over;      /* Converged or failed. */

    size_t stretch; /* The turns to plan at once. */
    double started, checkpoint_due, log_due;
    bool has_checkpointed;
    char summary[512];
};

static inline void *be_run_scratch(const be_run *run, size_t worker) {
    return run->scratch + worker * run->scratch_stride;
}

/* Fills in what both leave to a default, but for the threads. */
void be_fill_defaults(be_algorithm *algorithm, be_options *options);

/* Calls an algorithm's hook on every shard, in parallel. */
be_status be_run_on_shards(be_run *run, be_parts_fn *hook);
be_status be_run_copy_model(be_run *run, be_copy from);

/* BE_ERROR_DIVERGED unless every value of the model is finite. */
be_status be_run_check_finite(be_run *run);

/* Hands a table to `visit`, a block of rows at a time; `first` and `count` are in floats. All ranks
 * must call it, and those with no use for the values give a `user` of NULL. */
typedef void be_rows_fn(const float *values, size_t first, size_t count, void *user);
be_status be_run_visit_table(const be_run *run, be_copy copy, size_t table, be_rows_fn *visit,
                             void *user);
size_t be_rows_in_a_block(const be_table *table);

/* Only one rank writes the log and the checkpoint. */
static inline bool be_run_writes_files(const be_run *run) {
    return be_cluster_rank(run->cluster) == 0;
}

/* Ends the run on a failure, on every rank, adding advice to a divergence. Returns the status. */
be_status be_run_note_outcome(be_run *run, be_status status);

/* be_parallel_iterate, without the two checks around it. */
be_status be_run_epoch(be_run *run);
be_status be_run_end_epoch(be_run *run);
void be_run_report(const be_run *run);

be_status be_checkpoint_save(be_run *run);
be_status be_checkpoint_load(be_run *run);
/* Notes a save that the system refused, since stopping then would be sure to lose the work. */
be_status be_checkpoint_try(be_run *run);

#endif
