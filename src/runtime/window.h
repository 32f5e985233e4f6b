/* Hands out a stretch's iterations to racing workers, in runs, within the batch's bound.
 *
 * Runs are taken in order, and one is taken only when it lies within the batch of the oldest that
 * is unfinished. So a waiting worker holds no work, as the gate requires. */
#ifndef BE_RUNTIME_WINDOW_H
#define BE_RUNTIME_WINDOW_H

#include "runtime/crew.h"
#include "runtime/state.h"

/* Runs the iterations numbered from `first` up to `end`. */
typedef be_status be_race_fn(uint64_t first, uint64_t end, const be_member *member, void *user);

/* Takes the schedule through its next stretch, in runs of at most `longest_run`. */
be_status be_race(be_run *run, size_t longest_run, be_race_fn *body, void *user);

#endif
