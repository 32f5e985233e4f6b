#include "runtime/schedule.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

enum { MOST_TURNS_WANTED = 1 << 16, TURNS_A_TASK = 2048 };
static const size_t DROPPED = SIZE_MAX;

static be_status create_memory(be_item_memory *memory, size_t items, size_t size) {
    memory->size = size;
    BE_TRY(BE_NEW(memory->current, be_times(items, size)));
    return BE_NEW(memory->pending, be_times(items, size));
}

be_status be_schedule_create(be_schedule *schedule, const be_algorithm *algorithm,
                             const be_options *options, be_team *team) {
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
    schedule->marks_items = algorithm->loop != NULL;
    schedule->team = team;
    BE_TRY(create_memory(&schedule->states, schedule->items, algorithm->item_state_size));
    BE_TRY(create_memory(&schedule->streaks, schedule->items, options->drop_settled > 0));
    if (algorithm->loop || options->mode == BE_MODE_RELAXED)
        return BE_OK;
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

be_turn be_schedule_turn(const be_schedule *schedule, be_cursor *cursor, uint64_t number) {
    uint64_t counted = cycled(schedule, number);
    if (counted - cursor->pass_start >= cursor->order.count) {
        uint64_t pass = counted / schedule->items;
        cursor->pass_start = pass * schedule->items;
        cursor->order = be_shuffle_make(schedule->items, schedule->order_seed, pass);
    }
    uint64_t place = counted - cursor->pass_start;
    return (be_turn){number, schedule->in_order ? place : be_shuffle_at(&cursor->order, place)};
}

/* Fills in a share of the plan's turns, the dropped ones among them. */
static be_status find_turns(size_t task, size_t worker, void *user) {
    (void)worker;
    const be_schedule *schedule = user;
    const be_plan *plan = &schedule->plan;
    be_cursor cursor = {0};
    for (size_t i = task * TURNS_A_TASK; i < be_min((task + 1) * TURNS_A_TASK, plan->count); i++) {
        plan->turns[i] = be_schedule_turn(schedule, &cursor, schedule->position + i);
        if (be_schedule_is_dropped(schedule, plan->turns[i]))
            plan->turns[i].item = DROPPED;
    }
    return BE_OK;
}

/* A batch spans `batch` numbers from its first turn that is not dropped. Returns how many of the
 * turns the batches span. */
static size_t cut_batches(be_plan *plan, size_t batch, size_t wanted) {
    size_t found = plan->count, batch_end = 0, i = 0;
    for (plan->count = 0; i < found && (i < wanted || i < batch_end); i++) {
        if (plan->turns[i].item == DROPPED)
            continue;
        if (i >= batch_end) {
            plan->batch_starts[plan->batches++] = plan->count;
            batch_end = i + batch;
        }
        plan->turns[plan->count++] = plan->turns[i];
    }
    return i;
}

void be_schedule_plan(be_schedule *schedule, size_t wanted) {
    be_plan *plan = &schedule->plan;
    bool drops = be_schedule_drops(schedule);
    wanted = be_min(be_max(wanted, 1), MOST_TURNS_WANTED);
    size_t most = drops ? wanted + schedule->batch - 1 : be_round_up(wanted, schedule->batch);
    size_t spanned = plan->count = be_schedule_stretch_end(schedule, most) - schedule->position;
    size_t tasks = be_divide_up(plan->count, TURNS_A_TASK);
    /* Finding turns cannot fail, so only the threads can, and this one then does it alone. */
    if (be_parallel_for(schedule->team, tasks, find_turns, schedule) != BE_OK)
        be_parallel_for(NULL, tasks, find_turns, schedule);
    plan->batches = 0;
    if (drops)
        spanned = cut_batches(plan, schedule->batch, wanted);
    for (size_t first = 0; !drops && first < plan->count; first += schedule->batch)
        plan->batch_starts[plan->batches++] = first;
    plan->batch_starts[plan->batches] = plan->count;
    plan->dropped = spanned - plan->count;
    schedule->position += spanned;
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

bool be_schedule_may_have_rested(const be_schedule *schedule) {
    for (size_t item = 0; item < schedule->items * schedule->streaks.size; item++)
        if (schedule->streaks.current[item] >= be_max(schedule->drop_settled, 2))
            return true;
    return false;
}

void be_schedule_wake(be_schedule *schedule) {
    if (schedule->wakes_all)
        memset(schedule->streaks.current, 0, schedule->items * schedule->streaks.size);
    schedule->wakes_all = false;
}

static void turn_marks_into_streaks(const be_item_memory *streaks, size_t items) {
    unsigned char *restrict current = streaks->current, *restrict marks = streaks->pending;
    for (size_t item = 0, end = items * streaks->size; item < end; item++) {
        unsigned char longer = (unsigned char)(current[item] + ((marks[item] == BE_ITEM_VISITED) &
                                                                (current[item] < UINT8_MAX)));
        current[item] = marks[item] == BE_ITEM_WROTE ? 0 : longer;
        marks[item] = BE_ITEM_UNSEEN;
    }
}

void be_schedule_end_epoch(be_schedule *schedule) {
    if (!be_schedule_remembers(schedule))
        return;
    if (schedule->epoch_length >= schedule->items) {
        commit_items(&schedule->states, 0, schedule->items);
        if (schedule->marks_items)
            turn_marks_into_streaks(&schedule->streaks, schedule->items);
        else
            commit_items(&schedule->streaks, 0, schedule->items);
        return;
    }
    /* An epoch may be a tiny share of the items. */
    be_cursor cursor = {0};
    for (uint64_t n = schedule->position - schedule->epoch_length; n < schedule->position; n++) {
        size_t item = be_schedule_turn(schedule, &cursor, n).item;
        commit_items(&schedule->states, item, 1);
        commit_items(&schedule->streaks, item, 1);
    }
}
