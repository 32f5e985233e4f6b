/* What the engines do around an algorithm's steps. */
#ifndef BE_RUNTIME_STEPS_H
#define BE_RUNTIME_STEPS_H

#include "runtime/state.h"

/* Iterations with their buffers, for one shard or worker. */
typedef struct be_workspace {
    be_iteration *storage;
    be_iteration **iterations; /* Each points into `storage`. */
    unsigned char *buffers;
} be_workspace;

be_status be_workspace_create(be_workspace *workspace, const be_run *run, size_t count);
void be_workspace_destroy(be_workspace *workspace);

/* Counts kept by one thread, and added to the run's after a stretch. */
typedef struct be_tally {
    uint64_t iterations, dropped, settled, writes, conflicts, rescheduled,
        counters[BE_MAX_COUNTERS];
} be_tally;

void be_tally_iteration(be_tally *tally, const be_iteration *iteration);
/* Both leave `tally` at zero. */
void be_tally_move(be_tally *tally, be_tally *total);
void be_tally_hand_in(be_tally *tally, be_run *run);

be_status be_step_draw(const be_run *run, const be_view *view, be_turn turn,
                       be_iteration *iteration);
be_status be_step_read(const be_run *run, const be_view *view, be_iteration *const *iterations,
                       size_t count);
be_status be_step_decide(const be_run *run, const be_view *view, be_iteration *iteration);

/* Conflicts are found by a clock that ticks once for each iteration that writes, and a stamp on
 * each row of when it was last written. This stamps an iteration's rows with `now`, and counts
 * those that another wrote after `began`. It takes the rows from `first_row` up to `end_row`, which
 * are 0 and SIZE_MAX unless each list rises. */
typedef struct be_stamping {
    uint32_t *stamps;
    uint32_t began, now;
    size_t first_row, end_row;
} be_stamping;
be_status be_stamp_rows(const be_run *run, be_stamping job, const be_iteration *iteration,
                        be_tally *tally);

be_status be_fail_bad_row(uint32_t row);

#endif
