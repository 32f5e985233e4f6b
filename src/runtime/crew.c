#include "runtime/crew.h"

#include "base/number.h"
#include "runtime/state.h"
#include "threads/team.h"

void be_crew_init(be_crew *crew, size_t helpers) {
    crew->helpers = helpers;
    crew->posts = crew->unclaimed = crew->done = 0;
    crew->status = BE_OK;
    be_gate_init(&crew->gate, helpers);
}

void be_crew_destroy(be_crew *crew) {
    be_gate_destroy(&crew->gate);
}

static void record_failure(be_crew *crew, be_status status) {
    int none = BE_OK;
    if (atomic_compare_exchange_strong(&crew->status, &none, (int)status))
        be_format(crew->message, sizeof crew->message, "%s",
                  be_last_error()[0] ? be_last_error() : "a callback failed");
}

static void take_tasks(be_crew *crew, const be_member *member) {
    for (size_t left = crew->unclaimed; left > 0;) {
        if (!atomic_compare_exchange_weak(&crew->unclaimed, &left, left - 1))
            continue;
        be_status status =
            crew->status == BE_OK ? crew->body(crew->count - left, member, crew->user) : BE_OK;
        if (status != BE_OK)
            record_failure(crew, status);
        crew->done++;
        left = crew->unclaimed;
    }
}

void be_crew_help(be_crew *crew, const be_member *member) {
    be_gate_enter(&crew->gate);
    while (!be_gate_ended(&crew->gate)) {
        size_t seen = crew->posts;
        take_tasks(crew, member);
        be_gate_wait(&crew->gate, &crew->posts, seen + 1);
    }
}

void be_crew_dismiss(be_crew *crew) {
    be_gate_end(&crew->gate);
}

be_status be_crew_for(be_crew *crew, size_t count, be_crew_fn *body, void *user) {
    if (crew->helpers == 0 || count == 1) {
        for (size_t task = 0; task < count; task++)
            BE_TRY(body(task, &crew->leader, user));
        return BE_OK;
    }
    crew->body = body;
    crew->user = user;
    crew->count = count;
    atomic_store_explicit(&crew->done, 0, memory_order_relaxed);
    atomic_store_explicit(&crew->unclaimed, count, memory_order_release);
    crew->posts++;
    be_gate_signal(&crew->gate);
    take_tasks(crew, &crew->leader);
    if (crew->done < count) {
        be_wait_begin();
        for (size_t tries = 0; crew->done < count; tries++)
            be_back_off(tries);
        be_wait_end();
    }
    be_status status = (be_status)crew->status;
    if (status == BE_OK)
        return BE_OK;
    crew->status = BE_OK;
    return be_fail(status, "%s", crew->message);
}

typedef struct expedition {
    be_crew crew;
    be_run *run;
    be_lead_fn *lead;
    void *user;
    atomic_size_t arrivals;
} expedition;

/* The first to arrive leads, since a back end may run its workers one after another. */
static be_status arrive(be_job *job, size_t unused, void *argument) {
    (void)job, (void)unused;
    expedition *self = argument;
    be_profile *profile = self->run->options.profile;
    size_t worker = self->arrivals++;
    be_member member = {worker, be_run_scratch(self->run, worker), be_meter_enter(profile, worker)};
    be_status status = BE_OK;
    if (worker == 0) {
        self->crew.leader = member;
        status = self->lead(&self->crew, self->user);
        be_crew_dismiss(&self->crew);
    } else {
        be_crew_help(&self->crew, &member);
    }
    be_meter_leave(profile, member.meter);
    return status;
}

be_status be_run_with_crew(be_run *run, size_t workers, be_lead_fn *lead, void *user) {
    expedition self = {.run = run, .lead = lead, .user = user};
    be_crew_init(&self.crew, workers - 1);
    be_status status = be_team_run(run->team, workers, arrive, &self);
    be_crew_destroy(&self.crew);
    return status;
}

typedef struct sharing {
    const be_view *view;
    be_task_fn *task;
    void *user;
} sharing;

static be_view view_for_task(const be_view *view, void *scratch) {
    be_view own = *view;
    own.scratch = scratch ? (char *)scratch + view->task_scratch_offset : NULL;
    own.task_scratch_offset = 0;
    own.crew = NULL;
    own.threads = 1;
    return own;
}

/* The leader's time is measured by the step that it is in. */
static be_status run_shared_task(size_t task, const be_member *member, void *user) {
    const sharing *job = user;
    be_meter *meter = member == &job->view->crew->leader ? NULL : member->meter;
    be_view own = view_for_task(job->view, member->scratch);
    be_meter_next_task(meter);
    be_status status = job->task(&own, task, job->user);
    be_meter_lap(meter, BE_ACTIVITY_WORK);
    return status;
}

be_status be_share_out(const be_view *view, size_t count, be_task_fn *task, void *user) {
    if (!view || !task)
        return BE_FAIL(BE_ERROR_ARGUMENT, "be_share_out: the view and the task may not be NULL");
    if (view->crew)
        return be_crew_for(view->crew, count, run_shared_task, &(sharing){view, task, user});
    be_view own = view_for_task(view, view->scratch);
    for (size_t index = 0; index < count; index++)
        BE_TRY(task(&own, index, user));
    return BE_OK;
}
