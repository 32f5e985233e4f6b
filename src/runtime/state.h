/* Everything that a run holds, shared by the files of the runtime. */
#ifndef BE_RUNTIME_STATE_H
#define BE_RUNTIME_STATE_H

#include "base/memory.h"
#include "runtime/model.h"
#include "runtime/schedule.h"
#include "threads/cluster.h"

#include <besteffort/run.h>

enum { BE_FULL_PRECISION = 32 };

/* A row of the log. Checkpoints store it as it is. */
typedef struct be_epoch_record {
    uint64_t epoch, iterations, dropped, conflicts, rescheduled;
    double quality, train_seconds, eval_seconds;
} be_epoch_record;

/* A way to run a stretch: about `stretch` iterations, in whole batches and within one epoch. */
typedef struct be_engine {
    be_status (*create)(be_run *run);
    void (*plan)(be_run *run); /* May be NULL. */
    /* By its end, the schedule has moved on and the counts are in the run's progress. */
    be_status (*execute)(be_run *run);
    void (*destroy)(be_run *run);
} be_engine;

/* For parts. Lockstep also serves the sequential and conventional modes, which are its batch 1. */
extern const be_engine be_engine_lockstep, be_engine_relaxed;
/* For a loop. */
extern const be_engine be_engine_strata, be_engine_lanes, be_engine_hogwild;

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
    size_t owners;  /* The shares that the work is cut into. */
    size_t workers; /* The threads that take them. */
    const be_engine *engine;
    void *engine_state;

    be_progress progress;
    uint64_t writes_this_epoch;
    be_buffer history;       /* Of be_epoch_record. */
    bool is_judged, is_best; /* See be_run_judge. */
    bool is_over;            /* Converged or failed. */
    bool saturated;          /* On this rank. The progress has what all ranks have agreed on. */

    size_t stretch; /* The iterations to run between two looks at the clock. */
    double started, checkpoint_due, log_due;
    bool has_checkpointed;
    char summary[512];
};

static inline void *be_run_scratch(const be_run *run, size_t worker) {
    return run->scratch + worker * run->scratch_stride;
}

/* Fills in what both leave to a default, but for the threads. */
void be_fill_defaults(be_algorithm *algorithm, be_options *options);

/* be_options_check, for any algorithm or for one with a loop. */
be_status be_check_options(const be_options *options, bool has_loop);

/* Fails unless the algorithm offers the run's precision. */
be_status be_check_precision(const be_algorithm *algorithm, const be_options *options);
/* Brings be_progress.saturated up to date, with a note when it turns true. All ranks call it. */
be_status be_run_poll_saturation(be_run *run);

/* be_cluster_gather from an engine, which counts its bytes and its time as a wait. */
be_status be_run_exchange(be_run *run, void *bytes, const size_t *starts, size_t unit);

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

/* Puts the settings of the checkpoint to be resumed in place of the algorithm's defaults. A fault
 * in the file is left for be_checkpoint_load to report, by when the ranks can fail together. */
void be_checkpoint_adopt_defaults(const char *path, be_algorithm *algorithm);
be_status be_checkpoint_save(be_run *run);
be_status be_checkpoint_load(be_run *run);
/* Notes a save that the system refused, since stopping then would be sure to lose the work. */
be_status be_checkpoint_try(be_run *run);

#endif
