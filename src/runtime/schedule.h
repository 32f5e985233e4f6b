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

static inline size_t be_plan_batch_size(const be_plan *plan, size_t batch) {
    return plan->batch_starts[batch + 1] - plan->batch_starts[batch];
}

/* `size` bytes for each item: as the epoch began, and as it will end. */
typedef struct be_item_memory {
    size_t size;
    unsigned char *current, *pending;
} be_item_memory;

typedef struct be_schedule {
    size_t items, epoch_length, batch, drop_settled;
    uint64_t order_seed, drop_seed, draw_seed, drop_below;
    bool in_order;
    bool marks_items;  /* For a loop: a pending streak is a be_item_mark. */
    bool wakes_all;    /* The next epoch starts with every streak at zero. */
    be_team *team;     /* For planning. */
    size_t cycle;      /* For an experiment: if not 0, the first this many turns repeat. */
    uint64_t position; /* The next iteration's number. */
    be_item_memory states, streaks;
    be_plan plan;
} be_schedule;

be_status be_schedule_create(be_schedule *schedule, const be_algorithm *algorithm,
                             const be_options *options, be_team *team);
void be_schedule_destroy(be_schedule *schedule);

/* Where a stretch of `length` iterations from the next one ends: with the epoch, at the latest. */
static inline uint64_t be_schedule_stretch_end(const be_schedule *schedule, size_t length) {
    uint64_t left = schedule->epoch_length - schedule->position % schedule->epoch_length;
    return schedule->position + (length < left ? length : left);
}

/* One thread's place in the order of the items. Start from zero. */
typedef struct be_cursor {
    be_shuffle order;
    uint64_t pass_start; /* Of the pass that `order` belongs to. */
} be_cursor;

be_turn be_schedule_turn(const be_schedule *schedule, be_cursor *cursor, uint64_t number);

static inline bool be_schedule_drops(const be_schedule *schedule) {
    return schedule->drop_settled > 0 || schedule->drop_below > 0;
}

static inline bool be_schedule_is_dropped(const be_schedule *schedule, be_turn turn) {
    enum { RECHECK_ONE_IN = 8 };
    bool rests = schedule->drop_settled > 0 &&
                 schedule->streaks.current[turn.item] >= schedule->drop_settled;
    if (!rests && schedule->drop_below == 0)
        return false;
    be_random random = be_random_stream(schedule->drop_seed, turn.number);
    bool is_skipped = be_random_next(&random) < schedule->drop_below;
    return is_skipped | (rests & (be_random_below(&random, RECHECK_ONE_IN) != 0));
}

/* Plans the whole batches that start within `wanted` iterations, and moves past them. */
void be_schedule_plan(be_schedule *schedule, size_t wanted);

/* An item's cells may run on several threads at once, so a loop only marks what it has seen. */
typedef enum be_item_mark { BE_ITEM_UNSEEN, BE_ITEM_VISITED, BE_ITEM_WROTE } be_item_mark;

static inline void be_schedule_mark(const be_schedule *schedule, size_t item, be_item_mark mark) {
    __atomic_store_n(&schedule->streaks.pending[item], (unsigned char)mark, __ATOMIC_RELAXED);
}

/* Resets an iteration, whose buffers stay, for a turn. */
void be_schedule_begin(const be_schedule *schedule, be_turn turn, be_iteration *iteration);

static inline bool be_schedule_remembers(const be_schedule *schedule) {
    return schedule->states.size > 0 || schedule->streaks.size > 0;
}

/* Notes what a decided iteration learnt of its item. Calls for one item must not overlap. */
void be_schedule_record(const be_schedule *schedule, const be_iteration *iteration);

/* Whether a streak is long enough for its item to have rested in the epoch that has just ended. */
bool be_schedule_may_have_rested(const be_schedule *schedule);
/* Follows `wakes_all`. It comes after any checkpoint, so that a resumed run decides the same. */
void be_schedule_wake(be_schedule *schedule);

void be_schedule_end_epoch(be_schedule *schedule);

static inline bool be_schedule_between_epochs(const be_schedule *schedule) {
    return schedule->position % schedule->epoch_length == 0;
}

#endif
