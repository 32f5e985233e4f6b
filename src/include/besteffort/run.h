/* Runs an algorithm: repeat { be_parallel_iterate; evaluate } until converged. */
#ifndef BESTEFFORT_RUN_H
#define BESTEFFORT_RUN_H

#include <besteffort/algorithm.h>
#include <besteffort/options.h>

typedef enum be_stop {
    BE_STOP_NONE, /* Still going. */
    BE_STOP_EPOCHS,
    BE_STOP_TARGET,
    BE_STOP_PATIENCE,
    BE_STOP_CONVERGED, /* The algorithm's own test. */
    BE_STOP_TIME,
    BE_STOP_INTERRUPTED
} be_stop;

/* Owned by the library; later versions may add fields. Totals go on across a resume. */
typedef struct be_progress {
    be_stop stop;
    uint64_t epochs;     /* Completed. */
    uint64_t iterations; /* Executed; dropped ones are not among them. */
    uint64_t planned_iterations;
    uint64_t dropped;
    uint64_t settled;      /* Executed, with nothing to write. */
    uint64_t epoch_writes; /* Iterations of the latest epoch that did not settle. */
    /* Writes to a row that another iteration wrote after this one began, and failed claims. */
    uint64_t conflicts;
    uint64_t rescheduled;
    uint64_t counters[BE_MAX_COUNTERS];
    const char *counter_names[BE_MAX_COUNTERS];

    const char *quality_name;
    double quality; /* The latest measure, or NAN. Once stopped, that of the model as it is. */
    double best_quality;
    uint64_t best_epoch;
    bool keeps_best; /* The run has patience, and so ends on its best model. */
    double train_seconds, eval_seconds;

    /* Under MPI, since the run was created: the batches whose partials were exchanged, and their
     * bytes. Each rank sends its share of those to every other. */
    uint64_t ranks, exchanges, exchanged_bytes;

    uint64_t workers;      /* The threads that the batch and the model can keep busy. */
    bool counts_conflicts; /* If not, `conflicts` stays 0. See be_options.count_conflicts. */

    uint64_t precision; /* The bits of the hot loop. */
    bool saturated;     /* Some value did not fit them, and was clipped. */
} be_progress;

/* Allocates the state, and initialises it or loads the checkpoint. Copies both structs. */
BE_API be_status be_run_create(const be_algorithm *algorithm, const be_options *options,
                               be_run **run);
BE_API void be_run_destroy(be_run *run);

/* The convergence loop, with its progress reports, log and checkpoints. Reaching any limit or being
 * interrupted is success: see be_progress.stop. The model is then finite, and with patience the
 * best one seen. After a failure the run can only be inspected and destroyed. */
BE_API be_status be_run_converge(be_run *run);

/* Runs an epoch, or the rest of one, for a caller who writes the loop. It returns early, with
 * be_progress.stop set, at the time limit or an interrupt. */
BE_API be_status be_parallel_iterate(be_run *run);

/* Calls `body` in parallel on ranges of parts that cover the model, where those parts lie in
 * memory. It fills in `results`, which starts at the range's first part and has `result_size` bytes
 * for each. The view's scratch is available. For use between epochs, and in `evaluate`. */
typedef be_status be_gather_fn(const be_view *view, void *results, void *user);
BE_API be_status be_parallel_gather(be_run *run, be_gather_fn *body, void *user, void *results,
                                    size_t result_size);

/* Copies a whole table into `values`, row after row. A rank that needs no copy may give NULL. */
BE_API be_status be_run_read_table(be_run *run, size_t table, float *values);

/* These stay the run's, and last as long as it does. Given NULL, they give NULL. */
BE_API const be_progress *be_run_progress(const be_run *run);
BE_API const be_options *be_run_options(const be_run *run); /* With the defaults filled in. */
BE_API be_team *be_run_team(be_run *run);                   /* For be_parallel_reduce. */
BE_API const void *be_run_item_states(const be_run *run);   /* As of the latest epoch's end. */
/* The whole model of an algorithm with a loop, to read between epochs or in `evaluate`. It has no
 * scratch. NULL for an algorithm of parts. */
BE_API const be_view *be_run_view(const be_run *run);
/* global_size bytes, zero at first. Change them only between epochs or in `evaluate`. */
BE_API void *be_run_global(be_run *run);

/* The progress as one line for a person to read; valid until the next call. */
BE_API const char *be_run_summary(be_run *run);

/* "epochs", "target", "patience" and so on. */
BE_API const char *be_stop_name(be_stop stop);

#endif
