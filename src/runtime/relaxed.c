/* The relaxed mode of an algorithm of parts: each worker runs whole iterations on the one shared
 * model. */
#include "runtime/steps.h"
#include "runtime/window.h"

enum { ITEM_LOCKS = 4096, MOST_BACKOFF_DOUBLINGS = 10, LONGEST_RUN = 256 };

typedef struct racer {
    alignas(BE_APART) be_view view;
    be_workspace workspace;
    be_tally tally;
    be_cursor cursor;
    uint32_t mark; /* What it leaves on the rows that it claims; never 0. */
    be_random jitter;
    be_meter *meter;
} racer;

typedef struct relaxed {
    be_run *run;
    racer *racers;
    size_t racer_count;
    atomic_uint *claims; /* For each row; only when rescheduling. */
    uint32_t *stamps;    /* Likewise; only when counting conflicts. */
    alignas(BE_APART) atomic_uint clock;
    alignas(BE_APART) unsigned char item_locks[ITEM_LOCKS];
} relaxed;

static be_status create(be_run *run) {
    relaxed *self;
    BE_TRY(BE_NEW(self, 1));
    run->engine_state = self;
    self->run = run;
    if (run->progress.counts_conflicts)
        BE_TRY(BE_NEW(self->stamps, run->model.most_rows));
    if (run->options.mitigation == BE_MITIGATE_RESCHEDULE)
        BE_TRY(BE_NEW(self->claims, run->model.most_rows));
    BE_TRY(BE_NEW(self->racers, run->workers));
    self->racer_count = run->workers;
    for (size_t worker = 0; worker < self->racer_count; worker++) {
        racer *one = &self->racers[worker];
        one->view = run->model.shards[0].view;
        one->view.scratch = be_run_scratch(run, worker);
        one->view.wants_rows = self->stamps || self->claims;
        one->mark = (uint32_t)worker + 1;
        one->jitter = be_random_stream(0, worker);
        BE_TRY(be_workspace_create(&one->workspace, run, 1));
    }
    return BE_OK;
}

static void destroy(be_run *run) {
    relaxed *self = run->engine_state;
    for (size_t worker = 0; worker < self->racer_count; worker++)
        be_workspace_destroy(&self->racers[worker].workspace);
    free(self->racers);
    free(self->claims);
    free(self->stamps);
    free(self);
}

/* Stops at the first row that another holds, and points `contested` at its claim. */
static be_status claim_rows(const relaxed *self, const racer *one, const be_iteration *iteration,
                            atomic_uint **contested) {
    for (size_t l = 0; l < iteration->row_list_count; l++) {
        for (size_t i = 0; i < iteration->row_lists[l].count; i++) {
            uint32_t row = iteration->row_lists[l].rows[i];
            if (row >= self->run->model.most_rows)
                return be_fail_bad_row(row);
            unsigned holder = 0;
            if (!atomic_compare_exchange_strong(&self->claims[row], &holder, one->mark) &&
                holder != one->mark) {
                *contested = &self->claims[row];
                return BE_OK;
            }
        }
    }
    return BE_OK;
}

static void release_rows(const relaxed *self, const racer *one, const be_iteration *iteration) {
    for (size_t l = 0; l < iteration->row_list_count; l++) {
        for (size_t i = 0; i < iteration->row_lists[l].count; i++) {
            uint32_t row = iteration->row_lists[l].rows[i];
            if (row < self->run->model.most_rows &&
                atomic_load_explicit(&self->claims[row], memory_order_relaxed) == one->mark)
                atomic_store_explicit(&self->claims[row], 0, memory_order_release);
        }
    }
}

/* Waits out the holder, then a random while, so that two who stopped each other do not again. */
static void back_off(racer *one, const atomic_uint *contested, size_t attempts) {
    be_wait_begin();
    unsigned holder = *contested;
    for (size_t tries = 0; holder != 0 && *contested == holder; tries++)
        be_back_off(tries);
    uint64_t longest = UINT64_C(1) << be_min(attempts, MOST_BACKOFF_DOUBLINGS);
    for (uint64_t spins = be_random_below(&one->jitter, longest); spins > 0; spins--)
        be_spin_pause();
    be_wait_end();
}

static be_status claim_and_write(relaxed *self, racer *one, uint32_t began,
                                 atomic_uint **contested) {
    be_iteration *const *iteration = one->workspace.iterations;
    if (self->claims)
        BE_TRY(claim_rows(self, one, *iteration, contested));
    if (*contested)
        return BE_OK;
    be_meter_lap(one->meter, BE_ACTIVITY_OVERHEAD);
    BE_TRY(self->run->algorithm.write(&one->view, iteration, 1));
    be_meter_lap(one->meter, BE_ACTIVITY_WORK);
    if (!self->stamps)
        return BE_OK;
    uint32_t now = atomic_fetch_add_explicit(&self->clock, 1, memory_order_relaxed) + 1;
    return be_stamp_rows(self->run, (be_stamping){self->stamps, began, now, 0, SIZE_MAX},
                         *iteration, &one->tally);
}

static be_status attempt(relaxed *self, racer *one, be_turn turn, atomic_uint **contested) {
    be_iteration *iteration = one->workspace.storage;
    uint32_t began = atomic_load_explicit(&self->clock, memory_order_relaxed);
    be_meter_next_task(one->meter);
    BE_TRY(be_step_draw(self->run, &one->view, turn, iteration));
    BE_TRY(be_step_read(self->run, &one->view, one->workspace.iterations, 1));
    BE_TRY(be_step_decide(self->run, &one->view, iteration));
    be_meter_lap(one->meter, BE_ACTIVITY_WORK);
    if (iteration->settled)
        return BE_OK;
    be_status status = claim_and_write(self, one, began, contested);
    if (self->claims)
        release_rows(self, one, iteration);
    return status;
}

static void record_item(relaxed *self, const be_iteration *iteration) {
    const be_schedule *schedule = &self->run->schedule;
    if (!be_schedule_remembers(schedule))
        return;
    /* An item can be in flight twice, where one pass ends and the next begins. */
    unsigned char *lock = &self->item_locks[iteration->item % ITEM_LOCKS];
    be_row_lock_wait(lock);
    be_schedule_record(schedule, iteration);
    __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
}

static be_status run_turn(relaxed *self, racer *one, be_turn turn) {
    for (size_t attempts = 1;; attempts++) {
        atomic_uint *contested = NULL;
        BE_TRY(attempt(self, one, turn, &contested));
        if (!contested)
            break;
        one->tally.conflicts++;
        one->tally.rescheduled++;
        back_off(one, contested, attempts);
    }
    be_tally_iteration(&one->tally, one->workspace.storage);
    record_item(self, one->workspace.storage);
    return BE_OK;
}

static be_status run_turns(uint64_t first, uint64_t end, const be_member *member, void *user) {
    relaxed *self = user;
    const be_schedule *schedule = &self->run->schedule;
    racer *one = &self->racers[member->worker];
    one->meter = member->meter;
    for (uint64_t number = first; number < end; number++) {
        be_turn turn = be_schedule_turn(schedule, &one->cursor, number);
        if (be_schedule_is_dropped(schedule, turn))
            one->tally.dropped++;
        else
            BE_TRY(run_turn(self, one, turn));
    }
    return BE_OK;
}

static be_status execute(be_run *run) {
    relaxed *self = run->engine_state;
    be_status status = be_race(run, LONGEST_RUN, run_turns, self);
    for (size_t worker = 0; worker < self->racer_count; worker++)
        be_tally_hand_in(&self->racers[worker].tally, run);
    return status;
}

const be_engine be_engine_relaxed = {.create = create, .execute = execute, .destroy = destroy};
