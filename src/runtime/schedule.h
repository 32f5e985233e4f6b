/* Which iterations run, on which items, and what is remembered of each item.
 *
 * What an iteration learns of its item takes effect at the end of the epoch. So the schedule
 * depends on the seed and on earlier epochs alone, never on the mode, the batch or timing. */
#ifndef BE_RUNTIME_SCHEDULE_H
#define BE_RUNTIME_SCHEDULE_H

#include "base/error.h"
#include "base/shuffle.h"

#include <besteffort/algorithm.h>
#include <besteffort/options.h>

typedef struct be_turn {
    uint64_t number;
    size_t item;
} be_turn;

/* A stretch of an epoch, without its dropped iterations. */
typedef struct be_plan {
    be_turn *turns;
    size_t count, capacity;
    size_t *batch_starts; /* One more than there are batches. */
    size_t batches;
    size_t dropped;
} be_plan;

/* `size` bytes for each item: as the epoch began, and as it will end. */
typedef struct be_item_memory {
    size_t size;
    unsigned char *current, *pending;
} be_item_memory;

typedef struct be_schedule {
    size_t items, epoch_length, batch, drop_settled;
    uint64_t order_seed, drop_seed, draw_seed, drop_below;
    bool in_order;
    size_t cycle;      /* For an experiment: if not 0, the first this many turns repeat. */
    uint64_t position; /* The next iteration's number. */
    be_shuffle order;
    uint64_t pass_start; /* Of the pass that `order` belongs to. */
    be_item_memory states, streaks;
    be_plan plan;
} be_schedule;

be_status be_schedule_create(be_schedule *schedule, const be_algorithm *algorithm,
                             const be_options *options);
void be_schedule_destroy(be_schedule *schedule);

/* Plans whole batches, until there are `wanted` turns or the epoch ends, and moves past them. */
void be_schedule_plan(be_schedule *schedule, size_t wanted);

/* Resets an iteration, whose buffers stay, for a turn. */
void be_schedule_begin(const be_schedule *schedule, be_turn turn, be_iteration *iteration);

/* Notes what a decided iteration learnt of its item. Calls for one item must not overlap. */
void be_schedule_record(const be_schedule *schedule, const be_iteration *iteration);

void be_schedule_end_epoch(be_schedule *schedule);

static inline bool be_schedule_between_epochs(const be_schedule *schedule) {
    return schedule->position % schedule->epoch_length == 0;
}

#endif
