#include "runtime/schedule.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

enum { MOST_TURNS_WANTED = 1 << 16, RECHECK_ONE_IN = 8 };

static be_status create_memory(be_item_memory *memory, size_t items, size_t size) {
    memory->size = size;
    BE_TRY(BE_NEW(memory->current, be_times(items, size)));
    return BE_NEW(memory->pending, be_times(items, size));
}

be_status be_schedule_create(be_schedule *schedule, const be_algorithm *algorithm,
                             const be_options *options) {
    /* Seeds of its own leave every stream of the user's seed to the algorithm. */
    be_random seeds = {~options->seed};
    schedule->order_seed = be_random_next(&seeds);
    schedule->drop_seed = be_random_next(&seeds);
    schedule->draw_seed = be_random_next(&seeds);
    schedule->items = algorithm->items;
    schedule->epoch_length = algorithm->epoch_length;
    schedule->in_order = algorithm->in_order;
    schedule->batch = options->batch;
    schedule->drop_settled = options->drop_settled;
    schedule->drop_below = (uint64_t)ldexp(options->drop_share, 64);
    schedule->order = be_shuffle_make(schedule->items, schedule->order_seed, 0);
    BE_TRY(create_memory(&schedule->states, schedule->items, algorithm->item_state_size));
    BE_TRY(create_memory(&schedule->streaks, schedule->items, options->drop_settled > 0));
    be_plan *plan = &schedule->plan;
    plan->capacity = be_min(schedule->epoch_length, MOST_TURNS_WANTED + schedule->batch);
    BE_TRY(BE_NEW(plan->turns, plan->capacity));
    return BE_NEW(plan->batch_starts, plan->capacity + 1);
}

void be_schedule_destroy(be_schedule *schedule) {
    free(schedule->states.current);
    free(schedule->states.pending);
    free(schedule->streaks.current);
    free(schedule->streaks.pending);
    free(schedule->plan.turns);
    free(schedule->plan.batch_starts);
}

static uint64_t cycled(const be_schedule *schedule, uint64_t number) {
    return schedule->cycle > 0 ? number % schedule->cycle : number;
}

static size_t item_of(be_schedule *schedule, uint64_t number) {
    number = cycled(schedule, number);
    if (number - schedule->pass_start >= schedule->items) {
        uint64_t pass = number / schedule->items;
        schedule->pass_start = pass * schedule->items;
        schedule->order = be_shuffle_make(schedule->items, schedule->order_seed, pass);
    }
    uint64_t place = number - schedule->pass_start;
    return schedule->in_order ? place : be_shuffle_at(&schedule->order, place);
}

static bool is_dropped(const be_schedule *schedule, be_turn turn) {
    bool rests = schedule->drop_settled > 0 &&
                 schedule->streaks.current[turn.item] >= schedule->drop_settled;
    if (!rests && schedule->drop_below == 0)
        return false;
    be_random random = be_random_stream(schedule->drop_seed, turn.number);
    return be_random_next(&random) < schedule->drop_below ||
           (rests && be_random_below(&random, RECHECK_ONE_IN) != 0);
}

void be_schedule_plan(be_schedule *schedule, size_t wanted) {
    be_plan *plan = &schedule->plan;
    uint64_t epoch_end = (schedule->position / schedule->epoch_length + 1) * schedule->epoch_length;
    uint64_t batch_end = 0; /* A batch spans `batch` numbers from its first turn. */
    wanted = be_min(be_max(wanted, 1), MOST_TURNS_WANTED);
    plan->count = plan->batches = plan->dropped = 0;
    for (; schedule->position < epoch_end; schedule->position++) {
        bool between_batches = schedule->position >= batch_end;
        if (between_batches && plan->count >= wanted)
            break;
        be_turn turn = {schedule->position, item_of(schedule, schedule->position)};
        if (is_dropped(schedule, turn)) {
            plan->dropped++;
            continue;
        }
        if (between_batches) {
            plan->batch_starts[plan->batches++] = plan->count;
            batch_end = turn.number + schedule->batch;
        }
        plan->turns[plan->count++] = turn;
    }
    plan->batch_starts[plan->batches] = plan->count;
}

void be_schedule_begin(const be_schedule *schedule, be_turn turn, be_iteration *iteration) {
    iteration->number = turn.number;
    iteration->item = turn.item;
    iteration->random = be_random_stream(schedule->draw_seed, cycled(schedule, turn.number));
    iteration->settled = false;
    iteration->row_list_count = 0;
    memset(iteration->counters, 0, sizeof iteration->counters);
    size_t size = schedule->states.size;
    if (size > 0)
        memcpy(iteration->item_state, schedule->states.current + turn.item * size, size);
}

void be_schedule_record(const be_schedule *schedule, const be_iteration *iteration) {
    size_t size = schedule->states.size;
    if (size > 0)
        memcpy(schedule->states.pending + iteration->item * size, iteration->item_state, size);
    if (schedule->drop_settled > 0) {
        unsigned char *streak = &schedule->streaks.pending[iteration->item];
        *streak = iteration->settled ? (unsigned char)be_min(*streak + 1U, UINT8_MAX) : 0;
    }
}

static void commit_items(const be_item_memory *memory, size_t first, size_t count) {
    memcpy(memory->current + first * memory->size, memory->pending + first * memory->size,
           count * memory->size);
}

void be_schedule_end_epoch(be_schedule *schedule) {
    if (schedule->states.size == 0 && schedule->streaks.size == 0)
        return;
    if (schedule->epoch_length >= schedule->items) {
        commit_items(&schedule->states, 0, schedule->items);
        commit_items(&schedule->streaks, 0, schedule->items);
        return;
    }
    /* An epoch may be a tiny share of the items. */
    for (uint64_t n = schedule->position - schedule->epoch_length; n < schedule->position; n++) {
        size_t item = item_of(schedule, n);
        commit_items(&schedule->states, item, 1);
        commit_items(&schedule->streaks, item, 1);
    }
}
