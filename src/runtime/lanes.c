/* Lanes (local SGD): a batch is cut into a fixed number of lanes, each lane trains a replica of the
 * model, and the replicas are merged in order. Any thread or rank may run any lane.
 *
 * One lane is plain SGD, which needs no replica, and which every rank runs for itself. */
#include "runtime/replicas.h"
#include "runtime/spans.h"

typedef struct lanes {
    be_spans spans;
    be_replicas replicas;
    be_cluster *cluster;
    size_t count;
    size_t *rank_lanes; /* Where each rank's lanes start, and the last one's end. */
    float rate_scale;
    uint64_t first, end; /* The batch. */
} lanes;

static be_status create(be_run *run) {
    lanes *self;
    BE_TRY(BE_NEW(self, 1));
    run->engine_state = self;
    self->count = run->options.lanes;
    self->cluster = self->count > 1 ? run->cluster : NULL;
    self->rate_scale = 1;
    for (size_t t = 0; t < run->model.table_count; t++)
        if (run->algorithm.merges[t] == BE_MERGE_MEAN)
            self->rate_scale = (float)self->count;
    size_t ranks = be_cluster_size(self->cluster);
    BE_TRY(BE_NEW(self->rank_lanes, ranks + 1));
    for (size_t rank = 0; rank <= ranks; rank++)
        self->rank_lanes[rank] = be_divide_up(rank * self->count, ranks);
    BE_TRY(be_spans_create(&self->spans, run));
    return self->count > 1 ? be_replicas_create(&self->replicas, run, self->count, true) : BE_OK;
}

static void destroy(be_run *run) {
    lanes *self = run->engine_state;
    be_spans_destroy(&self->spans);
    free(self->replicas.values);
    free(self->rank_lanes);
    free(self);
}

static be_status run_lane(size_t task, const be_member *member, void *user) {
    const lanes *self = user;
    be_looper *looper = &self->spans.loopers[member->worker];
    size_t lane = self->rank_lanes[be_cluster_rank(self->cluster)] + task;
    size_t length = self->end - self->first;
    be_meter_next_task(member->meter);
    if (self->count > 1) {
        be_replica_reset(&self->replicas, lane);
        be_replica_show(&self->replicas, lane, &looper->view);
    }
    uint64_t end = self->first + (lane + 1) * length / self->count;
    for (uint64_t first = self->first + lane * length / self->count; first < end;
         first += BE_LONGEST_SPAN) {
        size_t wanted = be_min(BE_LONGEST_SPAN, end - first), kept;
        be_span span;
        BE_TRY(be_list_items(&self->spans, looper, first, first + wanted, &kept));
        BE_TRY(be_span_open(&self->spans, looper, first, 0, &span));
        span.rate *= self->rate_scale;
        BE_TRY(be_span_run(&self->spans, &looper->view, &span, member));
        looper->tally.iterations += kept;
        looper->tally.dropped += wanted - kept;
    }
    return BE_OK;
}

static be_status merge_share(size_t share, const be_member *member, void *user) {
    const lanes *self = user;
    be_meter_next_task(member->meter);
    be_replicas_merge(&self->replicas, share, self->spans.run->owners);
    return BE_OK;
}

static be_status lead(be_crew *crew, void *user) {
    lanes *self = user;
    be_run *run = self->spans.run;
    const size_t *own = &self->rank_lanes[be_cluster_rank(self->cluster)];
    uint64_t end = be_schedule_stretch_end(&run->schedule, run->stretch);
    while (run->schedule.position < end) {
        self->first = run->schedule.position;
        self->end = be_schedule_stretch_end(&run->schedule, run->options.batch);
        BE_TRY(be_crew_for(crew, own[1] - own[0], run_lane, self));
        if (self->cluster) {
            BE_TRY(be_run_exchange(run, self->replicas.values, self->rank_lanes,
                                   self->replicas.starts[BE_MAX_TABLES] * sizeof(float)));
            run->progress.exchanges++;
        }
        if (self->count > 1)
            BE_TRY(be_crew_for(crew, run->owners, merge_share, self));
        run->schedule.position = self->end;
    }
    return BE_OK;
}

static be_status execute(be_run *run) {
    lanes *self = run->engine_state;
    uint64_t first = run->schedule.position;
    be_spans_begin(&self->spans);
    return be_spans_end(&self->spans, be_run_with_crew(run, run->workers, lead, self),
                        self->cluster, first);
}

const be_engine be_engine_lanes = {.create = create, .execute = execute, .destroy = destroy};
