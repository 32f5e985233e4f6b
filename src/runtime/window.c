#include "runtime/window.h"

#include "threads/team.h"

/* With two runs for each worker, one that is late does not hold up the others at once. */
enum { RUNS_A_WORKER = 2, MOST_OPEN_RUNS = 2 * BE_MAX_THREADS };

typedef struct window {
    be_run *run;
    be_race_fn *body;
    void *user;
    uint64_t first, end;
    size_t run_length, runs, open_runs;
    alignas(BE_APART) atomic_size_t next;
    alignas(BE_APART) atomic_bool has_failed;
    alignas(BE_APART) be_gate gate;
    /* A run that finishes leaves its number, plus one, at that number modulo `open_runs`. */
    alignas(BE_APART) atomic_size_t finished[MOST_OPEN_RUNS];
} window;

static be_status take_runs(window *self, const be_member *member) {
    while (!be_gate_ended(&self->gate)) {
        size_t index = self->next;
        if (index >= self->runs)
            break;
        atomic_size_t *slot = &self->finished[index % self->open_runs];
        size_t awaited = index < self->open_runs ? 0 : index - self->open_runs + 1;
        if (*slot < awaited) {
            be_gate_wait(&self->gate, slot, awaited);
        } else if (atomic_compare_exchange_weak(&self->next, &index, index + 1)) {
            uint64_t first = self->first + index * self->run_length;
            BE_TRY(
                self->body(first, be_min(first + self->run_length, self->end), member, self->user));
            *slot = index + 1;
            be_gate_signal(&self->gate);
        }
    }
    return BE_OK;
}

static be_status work(be_job *job, size_t worker, void *argument) {
    (void)job;
    window *self = argument;
    be_profile *profile = self->run->options.profile;
    be_member member = {worker, be_run_scratch(self->run, worker), be_meter_enter(profile, worker)};
    be_gate_enter(&self->gate);
    const atomic_bool *outer = be_give_up_locks_on(&self->has_failed);
    be_status status = take_runs(self, &member);
    be_give_up_locks_on(outer);
    if (status != BE_OK)
        self->has_failed = true;
    be_gate_end(&self->gate);
    be_meter_leave(profile, member.meter);
    return status;
}

be_status be_race(be_run *run, size_t longest_run, be_race_fn *body, void *user) {
    size_t batch = run->options.batch, workers = run->workers;
    size_t length = be_max(1, be_min(batch / (RUNS_A_WORKER * workers), longest_run));
    window self = {.run = run,
                   .body = body,
                   .user = user,
                   .first = run->schedule.position,
                   .end = be_schedule_stretch_end(&run->schedule, run->stretch),
                   .run_length = length,
                   .open_runs = be_min(batch / length, MOST_OPEN_RUNS)};
    self.runs = be_divide_up(self.end - self.first, length);
    be_gate_init(&self.gate, be_team_cpus(run->team));
    be_status status = be_team_run(run->team, workers, work, &self);
    be_gate_destroy(&self.gate);
    run->schedule.position = self.end;
    return status;
}
