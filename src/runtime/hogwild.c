/* The relaxed mode of a loop (Niu et al.'s Hogwild): threads take runs of items, and race on one
 * model. Tables that are only summed stay private until the stretch ends, which is faster and loses
 * nothing.
 *
 * With strata the runtime knows a cell's rows. To mitigate or to count conflicts, it holds both
 * rows itself, and gives the loop one cell at a time. */
#include "runtime/replicas.h"
#include "runtime/spans.h"
#include "runtime/window.h"

/* Enough for the cells of a run to be a fair sample of all, where the loop draws from its block. */
enum { LISTED_CELLS_A_RUN = 1 << 15 };

typedef struct hogwild {
    be_spans spans;
    be_replicas sums;
    unsigned char *locks[2]; /* For each side's rows; NULL if cells run unguarded. */
} hogwild;

static be_status create(be_run *run) {
    hogwild *self;
    BE_TRY(BE_NEW(self, 1));
    run->engine_state = self;
    BE_TRY(be_spans_create(&self->spans, run));
    if (be_has_strata(&run->algorithm)) {
        for (size_t side = 0; run->progress.counts_conflicts && side < 2; side++)
            BE_TRY(BE_NEW(self->locks[side], run->model.tables[side].rows));
        return BE_OK;
    }
    BE_TRY(be_replicas_create(&self->sums, run, run->workers, false));
    for (size_t worker = 0; worker < run->workers; worker++)
        be_replica_show(&self->sums, worker, &self->spans.loopers[worker].view);
    return BE_OK;
}

static void destroy(be_run *run) {
    hogwild *self = run->engine_state;
    be_spans_destroy(&self->spans);
    free(self->sums.values);
    free(self->locks[0]);
    free(self->locks[1]);
    free(self);
}

/* Runs a cell under the locks of its rows, or says that it must start again. The first side is
 * always locked first, so two threads cannot wait for each other. */
static be_status try_cell(const hogwild *self, be_span *cell, const be_member *member,
                          bool may_put_off, bool *has_run) {
    be_looper *looper = &self->spans.loopers[member->worker];
    be_mitigation mitigation = self->spans.run->options.mitigation;
    unsigned char *held[2] = {0};
    *has_run = true;
    for (size_t side = 0; side < 2 && *has_run; side++) {
        unsigned char *lock = &self->locks[side][cell->cells->rows[side]];
        if (!be_row_try_lock(lock)) {
            looper->tally.conflicts++;
            *has_run = !may_put_off;
            if (may_put_off || mitigation == BE_MITIGATE_NONE)
                continue;
            be_row_lock_wait(lock);
        }
        held[side] = lock;
    }
    be_status status = *has_run ? be_span_run(&self->spans, &looper->view, cell, member) : BE_OK;
    for (size_t side = 0; side < 2; side++)
        if (held[side])
            __atomic_store_n(held[side], 0, __ATOMIC_RELEASE);
    return status;
}

static be_status run_cell(const hogwild *self, be_span *span, size_t index, const be_member *member,
                          bool may_put_off, bool *has_run) {
    be_span cell = *span;
    cell.count = 1;
    cell.cells += index;
    cell.items = span->items ? span->items + index : NULL;
    cell.settled += index;
    be_status status = try_cell(self, &cell, member, may_put_off, has_run);
    span->random = cell.random;
    return status;
}

/* Rescheduling puts a cell whose row is held off until the others have run. */
static be_status run_guarded(const hogwild *self, be_span *span, const be_member *member) {
    enum { MOST_PUT_OFF = 256 };
    bool reschedules = self->spans.run->options.mitigation == BE_MITIGATE_RESCHEDULE, has_run;
    size_t put_off[MOST_PUT_OFF], count = 0;
    for (size_t i = 0; i < span->count; i++) {
        BE_TRY(run_cell(self, span, i, member, reschedules && count < MOST_PUT_OFF, &has_run));
        if (!has_run)
            put_off[count++] = i;
    }
    self->spans.loopers[member->worker].tally.rescheduled += count;
    for (size_t i = 0; i < count; i++)
        BE_TRY(run_cell(self, span, put_off[i], member, false, &has_run));
    return BE_OK;
}

static be_status run_items(uint64_t first, uint64_t end, const be_member *member, void *user) {
    const hogwild *self = user;
    be_looper *looper = &self->spans.loopers[member->worker];
    size_t kept;
    be_span span;
    be_meter_next_task(member->meter);
    BE_TRY((be_has_strata(&self->spans.run->algorithm) ? be_list_cells : be_list_items)(
        &self->spans, looper, first, end, &kept));
    BE_TRY(be_span_open(&self->spans, looper, first, 0, &span));
    BE_TRY(self->locks[0] ? run_guarded(self, &span, member)
                          : be_span_run(&self->spans, &looper->view, &span, member));
    looper->tally.iterations += kept;
    looper->tally.dropped += end - first - kept;
    return BE_OK;
}

static be_status merge_sums(size_t share, size_t worker, void *user) {
    (void)worker;
    const be_replicas *sums = user;
    be_replicas_merge(sums, share, sums->count);
    return BE_OK;
}

static be_status clear_sums(size_t index, size_t worker, void *user) {
    (void)worker;
    be_replica_reset(user, index);
    return BE_OK;
}

static be_status execute(be_run *run) {
    hogwild *self = run->engine_state;
    size_t longest = run->algorithm.list_cells
                         ? be_items_with_cells(&run->algorithm, LISTED_CELLS_A_RUN)
                         : BE_LONGEST_SPAN;
    be_spans_begin(&self->spans);
    BE_TRY(be_spans_end(&self->spans, be_race(run, longest, run_items, self), NULL, 0));
    if (self->sums.starts[BE_MAX_TABLES] == 0)
        return BE_OK;
    BE_TRY(be_parallel_for(run->team, self->sums.count, merge_sums, &self->sums));
    return be_parallel_for(run->team, self->sums.count, clear_sums, &self->sums);
}

const be_engine be_engine_hogwild = {.create = create, .execute = execute, .destroy = destroy};
