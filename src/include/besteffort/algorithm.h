/* One description of a training algorithm, which runs in every mode.
 *
 * The model is up to BE_MAX_TABLES tables of floats. An algorithm with light iterations gives a
 * plain `loop`; see loop.h. One with heavy iterations cuts the tables into parts, and takes one
 * item of the training data through four steps:
 *
 *   draw    picks its data;
 *   read    reads a range of parts, and leaves a small partial result for each;
 *   decide  combines the partials, and names the rows it will write or says that the item settled;
 *   write   updates a range of parts.
 *
 * When threads share the parts, each runs all four on its own copy of the iteration. So draw and
 * decide must be pure, and a part's result must not depend on the range that it is read in. Only
 * write is required: alone, on a model of one part, it is a plain loop body.
 *
 * A callback that fails (see be_fail) stops the run, and its status and message reach the caller.
 */
#ifndef BESTEFFORT_ALGORITHM_H
#define BESTEFFORT_ALGORITHM_H

#include <besteffort/loop.h>

#define BE_MAX_ROW_LISTS 8

typedef struct be_run be_run;
struct be_parameter;
struct be_progress;

typedef struct be_row_list {
    const uint32_t *rows;
    size_t count;
} be_row_list;

typedef struct be_iteration {
    uint64_t number; /* Counts from 0 over the whole run, dropped iterations included. */
    size_t item;
    be_random random; /* A stream of this iteration's own. */
    /* data_size bytes, 64-byte aligned and not cleared, that carry values from step to step. */
    void *data;
    /* partial_size bytes for each part: read fills those of its range, and decide sees them all. */
    void *partials;
    /* A copy of the item's state as it was when the epoch began. Decide may change it. */
    void *item_state;

    /* Set by decide. */
    bool settled; /* There is nothing to write. */
    uint64_t counters[BE_MAX_COUNTERS];
    size_t row_list_count;
    be_row_list row_lists[BE_MAX_ROW_LISTS];
} be_iteration;

/* For decide: names rows that write will change, in up to BE_MAX_ROW_LISTS calls. The runtime
 * counts conflicts on them, and claims them when rescheduling. A number stands for that row of
 * every table. `rows` must last until the write. Leave out a row that every iteration writes: it is
 * only locked. */
static inline void be_will_write(be_iteration *iteration, const uint32_t *rows, size_t count) {
    size_t list = iteration->row_list_count++;
    if (list < BE_MAX_ROW_LISTS) {
        iteration->row_lists[list].rows = rows;
        iteration->row_lists[list].count = count;
    }
}

typedef enum be_split { BE_SPLIT_ROWS, BE_SPLIT_COLUMNS } be_split;

/* Every table must come to the same number of parts. Values start at zero. */
typedef struct be_table {
    size_t rows, columns;
    be_split split;
    size_t part_size; /* Rows or columns in a part; the last may have fewer. 0: one part. */
} be_table;

typedef be_status be_step_fn(const be_view *view, be_iteration *iteration);
/* Read and write get a run of iterations, in order, so that kernels can block. */
typedef be_status be_steps_fn(const be_view *view, be_iteration *const *iterations, size_t count);
typedef be_status be_parts_fn(const be_view *view);

/* Owners of thin slices repeat much of each other's work. An algorithm that allows it gets fewer,
 * wider slices, each with several threads. The rows of each be_will_write must then rise. */
typedef enum be_sharing {
    BE_SHARE_NOTHING,
    /* The runtime divides a batch's iterations for draw, read and decide. Write divides its rows,
     * with be_share_out. */
    BE_SHARE_ITERATIONS,
    /* An iteration is itself a minibatch, and every step divides its work with be_share_out. */
    BE_SHARE_STEPS
} be_sharing;

/* Set `size` to sizeof(be_algorithm), and leave what is not needed at zero. Strings and `user` must
 * outlive the run. */
typedef struct be_algorithm {
    size_t size;
    const char *name;
    void *user;

    size_t items;
    size_t epoch_length; /* In iterations. 0: one pass over the items. */
    bool in_order;       /* Take the items as they come, not shuffled anew for each pass. */

    /* State, which the runtime allocates and checkpoints. */
    be_table tables[BE_MAX_TABLES]; /* Up to the first with no rows. */
    size_t item_state_size, global_size;
    /* Working memory. */
    size_t data_size, partial_size, scratch_size;

    be_parts_fn *initialize; /* A value may depend on the seed and its place, not on the range. */
    be_step_fn *draw;
    be_steps_fn *read;
    be_step_fn *decide;
    be_steps_fn *write;
    be_parts_fn *end_epoch;

    /* Measures the model after each epoch, on the run's thread. Needed for a target or patience. */
    be_status (*evaluate)(be_run *run, void *user, double *quality);
    const char *quality_name;
    bool lower_is_better;
    /* The algorithm's own test, asked after each epoch. For a loop it must hold after one in which
     * no settled item rested. */
    bool (*converged)(const struct be_progress *progress, void *user);

    size_t default_batch;    /* 0: 16, or for a loop what suits its data and model. */
    size_t default_epochs;   /* 0: 10. */
    size_t default_patience; /* 0: none. */
    double default_rate;

    /* Lines of `name=value` for all else that shapes the result, such as the algorithm's own
     * options and a digest of its data. A checkpoint is refused if one of them has changed. */
    const char *settings;
    const char *counter_names[BE_MAX_COUNTERS]; /* For the totals of be_iteration.counters. */
    /* The program's own options, whose values then count among the settings. */
    const struct be_parameter *parameters;

    be_sharing sharing;
    size_t task_scratch_size;

    /* In place of the four steps. An epoch is then one pass over the items, and every view has the
     * whole model. With `cells` or `list_cells` the schedule is strata, and otherwise lanes. */
    be_loop_fn *loop;
    bool anneals; /* be_span.rate falls evenly to zero over the planned epochs. */

    const be_cell *cells;    /* One for each item. */
    be_cells_fn *list_cells; /* For items of several cells, or of new ones. They have no state. */
    size_t most_cells;       /* That list_cells writes for one item. */
    size_t cells_an_epoch;   /* About how many it writes in all, which sizes the batch. */

    be_merge merges[BE_MAX_TABLES];
    size_t default_lanes; /* 0: 8. */

    /* The widths that it offers beside 32 bits: 16, 8 or 16 | 8. Callbacks find the one that was
     * chosen in be_view.precision, and report an overflow with be_report_saturation. */
    size_t precisions;
    size_t default_precision; /* 0: 32. */
    /* For parts. At precision 16, a table with 1 to 30 fraction bits is held in fixed point; see
     * be_fixed_row. Checkpoints and be_run_read_table still have it as floats. */
    int fraction_bits[BE_MAX_TABLES];
    /* Called once the model is initialised or resumed, and when it returns to its best, so that a
     * narrow copy of the model or the data can be made. */
    be_parts_fn *refresh;
} be_algorithm;

#endif
