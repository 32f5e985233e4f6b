/* The deterministic modes: each shard of the model has an owner, and owners exchange only partials.
 *
 * A plan of n batches runs as n + 1 phases. In phase k, the task of each shard decides and writes
 * batch k - 1, then draws and reads batch k, so a batch costs one join. A worker takes its own
 * shard's task and then any that nobody has started. It only ever waits for a task that is running,
 * which no back end can deadlock, however few threads it really supplies.
 *
 * Under MPI, whoever ends a phase's last task swaps this rank's partials for the others' before the
 * next phase may start. Every rank keeps the same books.
 */
#include "runtime/gate.h"
#include "runtime/meter.h"
#include "runtime/steps.h"
#include "threads/team.h"

#include <stdalign.h>
#include <string.h>

typedef struct owner {
    alignas(BE_APART) atomic_size_t phases_taken;
    atomic_size_t last_worker;
    alignas(BE_APART) be_view view;
    be_workspace workspace;
    be_iteration **writers;
    /* This shard's partials for a batch. Two, since others read one while it fills the next. */
    unsigned char *outboxes[2];
    size_t partials_offset, partials_size;
} owner;

typedef struct lockstep {
    be_run *run;
    owner *owners;
    size_t owner_count;
    /* Under MPI, a batch's partials: rank after rank, and within a rank by iteration. */
    unsigned char *mail[2];
    alignas(BE_APART) atomic_size_t tasks_done;
    atomic_size_t tasks_mailed;
    alignas(BE_APART) be_gate gate;
    /* The books, which the last shard keeps. */
    alignas(BE_APART) be_tally tally;
    uint32_t clock;
    uint32_t *stamps;
} lockstep;

static be_status create_owner(const be_run *run, size_t shard, owner *self) {
    size_t batch = be_min(run->options.batch, run->schedule.epoch_length);
    self->view = run->model.shards[shard].view;
    self->view.scratch = be_run_scratch(run, shard);
    self->last_worker = shard;
    self->partials_offset = self->view.first_part * run->algorithm.partial_size;
    self->partials_size =
        (self->view.end_part - self->view.first_part) * run->algorithm.partial_size;
    BE_TRY(be_workspace_create(&self->workspace, run, batch));
    self->writers = be_allocate(batch, sizeof(be_iteration *));
    if (!self->writers)
        return BE_ERROR_MEMORY;
    BE_TRY(BE_NEW(self->outboxes[0], be_times(batch, self->partials_size)));
    return BE_NEW(self->outboxes[1], be_times(batch, self->partials_size));
}

static be_status create(be_run *run) {
    lockstep *self;
    BE_TRY(BE_NEW(self, 1));
    run->engine_state = self;
    self->run = run;
    BE_TRY(BE_NEW(self->stamps, run->model.most_rows));
    BE_TRY(BE_NEW(self->owners, run->model.shard_count));
    self->owner_count = run->model.shard_count;
    for (size_t shard = 0; shard < self->owner_count; shard++)
        BE_TRY(create_owner(run, shard, &self->owners[shard]));
    size_t batch = be_min(run->options.batch, run->schedule.epoch_length);
    for (size_t i = 0; run->cluster && i < BE_COUNT(self->mail); i++)
        BE_TRY(
            BE_NEW(self->mail[i], be_times(batch, run->model.parts * run->algorithm.partial_size)));
    return BE_OK;
}

static void destroy(be_run *run) {
    lockstep *self = run->engine_state;
    for (size_t shard = 0; shard < self->owner_count; shard++) {
        be_workspace_destroy(&self->owners[shard].workspace);
        free(self->owners[shard].writers);
        free(self->owners[shard].outboxes[0]);
        free(self->owners[shard].outboxes[1]);
    }
    free(self->owners);
    free(self->stamps);
    free(self->mail[0]);
    free(self->mail[1]);
    free(self);
}

static size_t batch_size(const be_plan *plan, size_t batch) {
    return plan->batch_starts[batch + 1] - plan->batch_starts[batch];
}

/* Where iteration i's partial for a part of some rank lies. */
static unsigned char *in_mail(const lockstep *self, size_t batch, size_t rank, size_t i,
                              size_t part) {
    const size_t *parts = &self->run->model.rank_parts[rank];
    size_t place = parts[0] * batch_size(&self->run->schedule.plan, batch) +
                   i * (parts[1] - parts[0]) + (part - parts[0]);
    return self->mail[batch % 2] + place * self->run->algorithm.partial_size;
}

static be_status swap_mail(const lockstep *self, size_t batch, be_meter *meter) {
    be_run *run = self->run;
    size_t part_bytes = batch_size(&run->schedule.plan, batch) * run->algorithm.partial_size;
    be_meter_lap(meter, BE_ACTIVITY_OVERHEAD);
    be_wait_begin();
    be_status status =
        be_cluster_gather(run->cluster, self->mail[batch % 2], run->model.rank_parts, part_bytes);
    be_wait_end();
    run->progress.exchanges++;
    run->progress.exchanged_bytes += part_bytes * run->model.parts;
    return status;
}

static void collect_mail(const lockstep *self, const owner *shard, size_t batch, size_t count) {
    const be_run *run = self->run;
    size_t size = run->algorithm.partial_size;
    for (size_t rank = 0; rank < be_cluster_size(run->cluster); rank++) {
        const size_t *parts = &run->model.rank_parts[rank];
        for (size_t i = 0; rank != be_cluster_rank(run->cluster) && i < count; i++)
            memcpy((char *)shard->workspace.iterations[i]->partials + parts[0] * size,
                   in_mail(self, batch, rank, i, parts[0]), (parts[1] - parts[0]) * size);
    }
}

static be_status start_batch(const lockstep *self, const owner *shard, size_t batch,
                             be_meter *meter) {
    const be_plan *plan = &self->run->schedule.plan;
    be_iteration *const *iterations = shard->workspace.iterations;
    size_t count = batch_size(plan, batch);
    for (size_t i = 0; i < count; i++)
        BE_TRY(be_step_draw(self->run, &shard->view, plan->turns[plan->batch_starts[batch] + i],
                            iterations[i]));
    BE_TRY(be_step_read(self->run, &shard->view, iterations, count));
    be_meter_lap(meter, BE_ACTIVITY_WORK);
    for (size_t i = 0; self->owner_count > 1 && i < count; i++)
        memcpy(shard->outboxes[batch % 2] + i * shard->partials_size,
               (char *)iterations[i]->partials + shard->partials_offset, shard->partials_size);
    for (size_t i = 0; self->run->cluster && i < count; i++)
        memcpy(in_mail(self, batch, be_cluster_rank(self->run->cluster), i, shard->view.first_part),
               (char *)iterations[i]->partials + shard->partials_offset, shard->partials_size);
    return BE_OK;
}

static void collect_partials(const lockstep *self, const owner *shard, size_t batch, size_t count) {
    for (const owner *other = self->owners; other < self->owners + self->owner_count; other++)
        for (size_t i = 0; other != shard && i < count; i++)
            memcpy((char *)shard->workspace.iterations[i]->partials + other->partials_offset,
                   other->outboxes[batch % 2] + i * other->partials_size, other->partials_size);
}

static be_status keep_books(lockstep *self, be_iteration *const *iterations, size_t count) {
    uint32_t began = self->clock;
    for (size_t i = 0; i < count; i++) {
        be_tally_iteration(&self->tally, iterations[i]);
        be_schedule_record(&self->run->schedule, iterations[i]);
        if (count > 1 && !iterations[i]->settled)
            BE_TRY(be_stamp_rows(self->run, self->stamps, iterations[i], began, ++self->clock,
                                 &self->tally));
    }
    return BE_OK;
}

static be_status finish_batch(lockstep *self, const owner *shard, size_t batch, be_meter *meter) {
    be_iteration *const *iterations = shard->workspace.iterations;
    size_t count = batch_size(&self->run->schedule.plan, batch), writers = 0;
    collect_partials(self, shard, batch, count);
    if (self->run->cluster)
        collect_mail(self, shard, batch, count);
    be_meter_lap(meter, BE_ACTIVITY_OVERHEAD);
    for (size_t i = 0; i < count; i++) {
        BE_TRY(be_step_decide(self->run, &shard->view, iterations[i]));
        if (!iterations[i]->settled)
            shard->writers[writers++] = iterations[i];
    }
    be_meter_lap(meter, BE_ACTIVITY_WORK);
    if (shard == &self->owners[self->owner_count - 1])
        BE_TRY(keep_books(self, iterations, count));
    be_meter_lap(meter, BE_ACTIVITY_OVERHEAD);
    return writers > 0 ? self->run->algorithm.write(&shard->view, shard->writers, writers) : BE_OK;
}

static be_status run_task(lockstep *self, const owner *shard, size_t phase, be_meter *meter) {
    be_meter_next_task(meter);
    if (phase > 0)
        BE_TRY(finish_batch(self, shard, phase - 1, meter));
    if (phase == self->run->schedule.plan.batches) {
        be_meter_lap(meter, BE_ACTIVITY_WORK);
        return BE_OK;
    }
    BE_TRY(start_batch(self, shard, phase, meter));
    bool is_last = self->run->cluster && ++self->tasks_mailed % self->owner_count == 0;
    return is_last ? swap_mail(self, phase, meter) : BE_OK;
}

/* Runs a shard's task of this phase, unless another worker has taken it. */
static be_status offer_task(lockstep *self, owner *shard, size_t phase, size_t worker,
                            be_meter *meter) {
    size_t expected = phase;
    if (atomic_load_explicit(&shard->phases_taken, memory_order_relaxed) != phase ||
        !atomic_compare_exchange_strong(&shard->phases_taken, &expected, phase + 1))
        return BE_OK;
    atomic_store_explicit(&shard->last_worker, worker, memory_order_relaxed);
    BE_TRY(run_task(self, shard, phase, meter));
    if (++self->tasks_done % self->owner_count == 0)
        be_gate_signal(&self->gate);
    return BE_OK;
}

/* Its own shard first, then those whose rows its cache holds, then what others would reach last. */
static be_status work_on_phase(lockstep *self, size_t phase, size_t worker, be_meter *meter) {
    BE_TRY(offer_task(self, &self->owners[worker], phase, worker, meter));
    for (size_t s = 0; s < self->owner_count; s++)
        if (atomic_load_explicit(&self->owners[s].last_worker, memory_order_relaxed) == worker)
            BE_TRY(offer_task(self, &self->owners[s], phase, worker, meter));
    for (size_t s = self->owner_count; s-- > 0;)
        BE_TRY(offer_task(self, &self->owners[s], phase, worker, meter));
    return BE_OK;
}

static be_status work(be_job *job, size_t worker, void *argument) {
    (void)job;
    lockstep *self = argument;
    be_status status = BE_OK;
    be_meter *meter = be_meter_enter(self->run->options.profile, worker);
    be_gate_enter(&self->gate);
    while (status == BE_OK && !be_gate_ended(&self->gate)) {
        size_t phase = self->tasks_done / self->owner_count;
        if (phase > self->run->schedule.plan.batches)
            break;
        status = work_on_phase(self, phase, worker, meter);
        if (status == BE_OK)
            be_gate_wait(&self->gate, &self->tasks_done, (phase + 1) * self->owner_count);
    }
    be_gate_end(&self->gate);
    be_meter_leave(self->run->options.profile, meter);
    return status;
}

static be_status work_alone(be_job *job, size_t worker, void *argument) {
    (void)job;
    lockstep *self = argument;
    be_status status = BE_OK;
    be_meter *meter = be_meter_enter(self->run->options.profile, worker);
    for (size_t phase = 0; status == BE_OK && phase <= self->run->schedule.plan.batches; phase++)
        status = run_task(self, &self->owners[worker], phase, meter);
    be_meter_leave(self->run->options.profile, meter);
    return status;
}

static be_status execute(be_run *run) {
    lockstep *self = run->engine_state;
    self->tasks_done = 0;
    for (size_t shard = 0; shard < self->owner_count; shard++)
        self->owners[shard].phases_taken = 0;
    be_gate_init(&self->gate, be_team_cpus(run->team));
    be_status status =
        be_team_run(run->team, self->owner_count, self->owner_count > 1 ? work : work_alone, self);
    be_gate_destroy(&self->gate);
    be_tally_hand_in(&self->tally, run);
    return status;
}

const be_engine be_engine_lockstep = {create, execute, destroy};
