/* The deterministic modes of an algorithm of parts. Each shard of the model has an owner, or a crew
 * of them, and shards exchange only partials.
 *
 * A plan of n batches runs as n + 1 phases. In phase k, the task of each shard decides and writes
 * batch k - 1, then draws and reads batch k, so a batch costs one join. A worker takes its own
 * shard's task and then any that nobody has started. It only ever waits for a task that is running,
 * which no back end can deadlock, however few threads it really supplies.
 *
 * Whoever runs a shard's task leads its crew, which shares the batch's iterations for draw, read
 * and decide, and its rows for the books and for write.
 *
 * Under MPI, whoever ends a phase's last task swaps this rank's partials for the others' before the
 * next phase may start. Every rank keeps the same books.
 */
#include "runtime/crew.h"
#include "runtime/partials.h"
#include "runtime/steps.h"
#include "threads/team.h"

#include <string.h>

/* What one of a crew's shares found in a batch. */
typedef struct share_result {
    alignas(BE_APART) be_tally tally;
    size_t writers;
} share_result;

typedef struct shard_state {
    alignas(BE_APART) atomic_size_t phases_taken;
    atomic_size_t last_worker;
    alignas(BE_APART) be_view view;
    be_workspace workspace;
    be_iteration **writers;
    share_result *results;
    be_crew crew;
} shard_state;

typedef struct lockstep {
    be_run *run;
    shard_state *shards;
    size_t shard_count, crew_size;
    be_partials partials;
    atomic_size_t arrivals;
    alignas(BE_APART) atomic_size_t tasks_done;
    atomic_size_t tasks_mailed;
    alignas(BE_APART) be_gate gate;
    /* The books, which the last shard keeps. */
    alignas(BE_APART) uint32_t clock;
    uint32_t *stamps;
} lockstep;

static be_status create_shard(lockstep *self, size_t index, size_t batch) {
    shard_state *shard = &self->shards[index];
    shard->view = self->run->model.shards[index].view;
    shard->view.scratch = be_run_scratch(self->run, index);
    shard->view.wants_rows = batch > 1;
    shard->view.threads = self->crew_size;
    shard->view.crew = self->crew_size > 1 ? &shard->crew : NULL;
    shard->last_worker = index;
    BE_TRY(be_workspace_create(&shard->workspace, self->run, batch));
    BE_TRY(BE_NEW(shard->results, self->crew_size));
    shard->writers = be_allocate(batch, sizeof(be_iteration *));
    return shard->writers ? BE_OK : BE_ERROR_MEMORY;
}

static be_status create(be_run *run) {
    lockstep *self;
    BE_TRY(BE_NEW(self, 1));
    run->engine_state = self;
    self->run = run;
    BE_TRY(BE_NEW(self->stamps, run->model.most_rows));
    BE_TRY(BE_NEW(self->shards, run->model.shard_count));
    self->shard_count = run->model.shard_count;
    self->crew_size = run->owners / self->shard_count;
    for (size_t index = 0; index < self->shard_count; index++)
        BE_TRY(create_shard(self, index, be_min(run->options.batch, run->schedule.epoch_length)));
    return be_partials_create(&self->partials, run);
}

static void destroy(be_run *run) {
    lockstep *self = run->engine_state;
    for (size_t index = 0; index < self->shard_count; index++) {
        be_workspace_destroy(&self->shards[index].workspace);
        free(self->shards[index].writers);
        free(self->shards[index].results);
    }
    be_partials_destroy(&self->partials);
    free(self->shards);
    free(self->stamps);
    free(self);
}

/* A shard's work on one batch. */
typedef struct batch_job {
    lockstep *engine;
    shard_state *shard;
    size_t batch, count, shares;
    size_t writers;
} batch_job;

static batch_job job_for(lockstep *self, shard_state *shard, size_t batch) {
    size_t count = be_plan_batch_size(&self->run->schedule.plan, batch);
    bool divides = self->run->algorithm.sharing == BE_SHARE_ITERATIONS;
    return (batch_job){self, shard, batch, count, divides ? be_min(self->crew_size, count) : 1, 0};
}

static be_batch_share share_of(const batch_job *job, size_t share) {
    be_batch_share all = {(size_t)(job->shard - job->engine->shards), job->batch,
                          job->shard->workspace.iterations, 0, job->count};
    if (job->shares > 1) {
        all.first = share * job->count / job->shares;
        all.end = (share + 1) * job->count / job->shares;
    }
    return all;
}

/* Where a step has the whole batch, it may use the crew itself. A share must not. */
static const be_view *view_for(const batch_job *job, const be_member *member, be_view *spare) {
    if (job->shares == 1)
        return &job->shard->view;
    *spare = job->shard->view;
    spare->scratch = member->scratch;
    spare->crew = NULL;
    spare->threads = 1;
    return spare;
}

static bool keeps_books(const batch_job *job) {
    return job->shard == &job->engine->shards[job->engine->shard_count - 1];
}

static void begin_share(const batch_job *job, const be_member *member) {
    if (member != &job->shard->crew.leader)
        be_meter_next_task(member->meter);
}

static be_status draw_and_read(size_t index, const be_member *member, void *user) {
    const batch_job *job = user;
    const be_run *run = job->engine->run;
    const be_turn *turns = run->schedule.plan.turns + run->schedule.plan.batch_starts[job->batch];
    be_batch_share share = share_of(job, index);
    be_view spare;
    const be_view *view = view_for(job, member, &spare);
    begin_share(job, member);
    for (size_t i = share.first; i < share.end; i++)
        BE_TRY(be_step_draw(run, view, turns[i], share.iterations[i]));
    BE_TRY(be_step_read(run, view, share.iterations + share.first, share.end - share.first));
    be_meter_lap(member->meter, BE_ACTIVITY_WORK);
    be_partials_publish(&job->engine->partials, share);
    return BE_OK;
}

static be_status decide(size_t index, const be_member *member, void *user) {
    const batch_job *job = user;
    be_batch_share share = share_of(job, index);
    share_result *result = &job->shard->results[index];
    be_view spare;
    const be_view *view = view_for(job, member, &spare);
    begin_share(job, member);
    be_partials_collect(&job->engine->partials, share);
    be_meter_lap(member->meter, BE_ACTIVITY_OVERHEAD);
    result->writers = 0;
    for (size_t i = share.first; i < share.end; i++) {
        BE_TRY(be_step_decide(job->engine->run, view, share.iterations[i]));
        if (!share.iterations[i]->settled)
            job->shard->writers[share.first + result->writers++] = share.iterations[i];
    }
    be_meter_lap(member->meter, BE_ACTIVITY_WORK);
    for (size_t i = share.first; keeps_books(job) && i < share.end; i++)
        be_tally_iteration(&result->tally, share.iterations[i]);
    return BE_OK;
}

/* A share takes its own items and its own rows, so each is still seen in the batch's order. */
static be_status keep_books(size_t index, const be_member *member, void *user) {
    const batch_job *job = user;
    const lockstep *self = job->engine;
    const be_schedule *schedule = &self->run->schedule;
    const be_turn *turns = schedule->plan.turns + schedule->plan.batch_starts[job->batch];
    begin_share(job, member);
    for (size_t i = 0; be_schedule_remembers(schedule) && i < job->count; i++)
        if (job->shares == 1 || (turns[i].item / BE_CACHE_LINE) % job->shares == index)
            be_schedule_record(schedule, job->shard->workspace.iterations[i]);
    size_t rows = self->run->model.most_rows;
    be_stamping stamping = {self->stamps, self->clock, self->clock, index * rows / job->shares,
                            (index + 1) * rows / job->shares};
    for (size_t i = 0; job->count > 1 && i < job->writers; i++) {
        stamping.now++;
        BE_TRY(be_stamp_rows(self->run, stamping, job->shard->writers[i],
                             &job->shard->results[index].tally));
    }
    return BE_OK;
}

/* Every share looks at every list of rows, so it takes long lists to repay several. */
static size_t bookkeepers(const batch_job *job) {
    enum { FEWEST_ROWS_A_SHARE = 16 };
    if (job->count == 1 || job->writers == 0 || job->shard->writers[0]->row_list_count == 0)
        return 1;
    size_t rows = job->shard->writers[0]->row_lists[0].count;
    return be_max(1, be_min(rows / FEWEST_ROWS_A_SHARE, job->engine->crew_size));
}

static be_status finish_batch(batch_job job) {
    shard_state *shard = job.shard;
    BE_TRY(be_crew_for(&shard->crew, job.shares, decide, &job));
    job.writers = shard->results[0].writers;
    for (size_t share = 1; share < job.shares; job.writers += shard->results[share++].writers)
        memmove(shard->writers + job.writers, shard->writers + share_of(&job, share).first,
                shard->results[share].writers * sizeof(be_iteration *));
    if (keeps_books(&job)) {
        job.shares = bookkeepers(&job);
        BE_TRY(be_crew_for(&shard->crew, job.shares, keep_books, &job));
        job.engine->clock += (uint32_t)job.writers;
    }
    be_meter_lap(shard->crew.leader.meter, BE_ACTIVITY_OVERHEAD);
    return job.writers > 0
               ? job.engine->run->algorithm.write(&shard->view, shard->writers, job.writers)
               : BE_OK;
}

static be_status run_task(lockstep *self, shard_state *shard, size_t phase, be_meter *meter) {
    shard->crew.leader = (be_member){(size_t)(shard - self->shards), shard->view.scratch, meter};
    be_meter_next_task(meter);
    if (phase > 0)
        BE_TRY(finish_batch(job_for(self, shard, phase - 1)));
    if (phase == self->run->schedule.plan.batches) {
        be_meter_lap(meter, BE_ACTIVITY_WORK);
        return BE_OK;
    }
    batch_job job = job_for(self, shard, phase);
    BE_TRY(be_crew_for(&shard->crew, job.shares, draw_and_read, &job));
    bool is_last = self->run->cluster && ++self->tasks_mailed % self->shard_count == 0;
    return is_last ? be_partials_swap(&self->partials, phase) : BE_OK;
}

/* Runs a shard's task of this phase, unless another worker has taken it. */
static be_status offer_task(lockstep *self, shard_state *shard, size_t phase, size_t worker,
                            be_meter *meter) {
    size_t expected = phase;
    if (atomic_load_explicit(&shard->phases_taken, memory_order_relaxed) != phase ||
        !atomic_compare_exchange_strong(&shard->phases_taken, &expected, phase + 1))
        return BE_OK;
    atomic_store_explicit(&shard->last_worker, worker, memory_order_relaxed);
    BE_TRY(run_task(self, shard, phase, meter));
    if (++self->tasks_done % self->shard_count == 0)
        be_gate_signal(&self->gate);
    return BE_OK;
}

/* Its own shard first, then those whose rows its cache holds, then what others would reach last. */
static be_status work_on_phase(lockstep *self, size_t phase, size_t worker, be_meter *meter) {
    BE_TRY(offer_task(self, &self->shards[worker], phase, worker, meter));
    for (size_t s = 0; s < self->shard_count; s++)
        if (atomic_load_explicit(&self->shards[s].last_worker, memory_order_relaxed) == worker)
            BE_TRY(offer_task(self, &self->shards[s], phase, worker, meter));
    for (size_t s = self->shard_count; s-- > 0;)
        BE_TRY(offer_task(self, &self->shards[s], phase, worker, meter));
    return BE_OK;
}

static be_status lead(lockstep *self, size_t worker, be_meter *meter) {
    size_t batches = self->run->schedule.plan.batches;
    if (self->shard_count == 1) {
        for (size_t phase = 0; phase <= batches; phase++)
            BE_TRY(run_task(self, self->shards, phase, meter));
        return BE_OK;
    }
    be_gate_enter(&self->gate);
    while (!be_gate_ended(&self->gate)) {
        size_t phase = self->tasks_done / self->shard_count;
        if (phase > batches)
            break;
        BE_TRY(work_on_phase(self, phase, worker, meter));
        be_gate_wait(&self->gate, &self->tasks_done, (phase + 1) * self->shard_count);
    }
    return BE_OK;
}

/* Where there are helpers, the first to arrive lead, since a back end may run its workers one after
 * another. Otherwise each keeps its number, and with it the shard that its cache holds. */
static be_status work(be_job *job, size_t worker, void *argument) {
    (void)job;
    lockstep *self = argument;
    be_run *run = self->run;
    if (run->workers > self->shard_count)
        worker = self->arrivals++;
    be_member member = {worker, be_run_scratch(run, worker),
                        be_meter_enter(run->options.profile, worker)};
    be_status status = BE_OK;
    if (worker < self->shard_count) {
        status = lead(self, worker, member.meter);
        be_gate_end(&self->gate);
        for (size_t s = 0; s < self->shard_count; s++)
            be_crew_dismiss(&self->shards[s].crew);
    } else {
        be_crew_help(&self->shards[worker % self->shard_count].crew, &member);
    }
    be_meter_leave(run->options.profile, member.meter);
    return status;
}

static void plan(be_run *run) {
    be_schedule_plan(&run->schedule, run->stretch);
    run->progress.dropped += run->schedule.plan.dropped;
}

static be_status execute(be_run *run) {
    lockstep *self = run->engine_state;
    if (run->schedule.plan.count == 0)
        return BE_OK;
    self->tasks_done = self->arrivals = 0;
    for (size_t s = 0; s < self->shard_count; s++) {
        self->shards[s].phases_taken = 0;
        be_crew_init(&self->shards[s].crew, (run->workers - s - 1) / self->shard_count);
    }
    be_gate_init(&self->gate, be_team_cpus(run->team));
    be_status status = be_team_run(run->team, run->workers, work, self);
    be_gate_destroy(&self->gate);
    for (size_t s = 0; s < self->shard_count; s++)
        be_crew_destroy(&self->shards[s].crew);
    for (size_t share = 0; share < self->crew_size; share++)
        be_tally_hand_in(&self->shards[self->shard_count - 1].results[share].tally, run);
    return status;
}

const be_engine be_engine_lockstep = {create, plan, execute, destroy};
