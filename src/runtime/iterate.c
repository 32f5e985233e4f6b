/* An epoch, run as stretches of whole batches. Between two stretches no worker is busy, so that is
 * where the clock and the interrupt are looked at, and where checkpoints fall. How an epoch is cut
 * into stretches never changes the result. */
#include "base/clock.h"
#include "runtime/meter.h"
#include "runtime/state.h"

#include <math.h>

/* Short enough to answer Ctrl-C at once, long enough to hide the cost of starting the workers. */
static const double STRETCH_SECONDS = 0.1;
static const double MIN_CHECKPOINT_SECONDS = 1, CHECKPOINT_COST_SHARE = 0.05;
enum { MOST_STRETCH_GROWTH = 16 };

void be_run_report(const be_run *run) {
    if (run->options.on_progress)
        run->options.on_progress(&run->progress, run->options.progress_user);
}

be_status be_run_note_outcome(be_run *run, be_status status) {
    status = be_cluster_share(run->cluster, status);
    if (status != BE_OK)
        run->is_over = true;
    if (status == BE_ERROR_DIVERGED && run->engine == &be_engine_lanes && run->options.lanes > 1 &&
        run->algorithm.merges[0] == BE_MERGE_MEAN)
        return BE_FAIL(status,
                       "training diverged (%s) in %zu lanes, which multiply the rate; try a lower "
                       "--rate than %g, or fewer --lanes",
                       be_last_error(), run->options.lanes, run->options.rate);
    if (status == BE_ERROR_DIVERGED && run->options.rate > 0)
        return BE_FAIL(status, "training diverged (%s); try a lower --rate than %g, such as %g",
                       be_last_error(), run->options.rate,
                       run->algorithm.default_rate > 0 &&
                               run->algorithm.default_rate < run->options.rate
                           ? run->algorithm.default_rate
                           : run->options.rate / 4);
    if (status == BE_ERROR_DIVERGED)
        return BE_FAIL(status, "training diverged (%s)", be_last_error());
    return status;
}

static bool checkpoint_is_due(const be_run *run, double now) {
    double interval = run->options.checkpoint_seconds;
    if (interval < 0)
        return false;
    if (run->has_checkpointed)
        return now >= run->checkpoint_due;
    if (interval > 0)
        return now >= run->started + interval;
    /* The first comes early, to show that saving works while little is at stake. */
    bool after_an_epoch = run->progress.epochs > 0 && !run->options.resume;
    return after_an_epoch || now >= run->started + MIN_CHECKPOINT_SECONDS;
}

static be_status take_checkpoint(be_run *run) {
    double start = be_now();
    BE_TRY(be_checkpoint_try(run));
    double end = be_now(), interval = run->options.checkpoint_seconds;
    if (interval == 0)
        interval = fmax(MIN_CHECKPOINT_SECONDS, (end - start) / CHECKPOINT_COST_SHARE);
    run->checkpoint_due = end + interval;
    run->has_checkpointed = true;
    return BE_OK;
}

static be_stop outside_stop(const be_run *run) {
    const be_options *options = &run->options;
    if (options->interrupt && __atomic_load_n(options->interrupt, __ATOMIC_RELAXED))
        return BE_STOP_INTERRUPTED;
    if (options->time_limit > 0 && be_now() - run->started >= options->time_limit)
        return BE_STOP_TIME;
    return BE_STOP_NONE;
}

static void adapt_stretch(be_run *run, double done, double seconds) {
    double aim = STRETCH_SECONDS;
    if (run->options.time_limit > 0)
        aim = fmin(aim, fmax(run->started + run->options.time_limit - be_now(), 0));
    double largest = fmin((double)run->stretch * MOST_STRETCH_GROWTH, 1e9);
    run->stretch = 1 + (size_t)fmin(done * aim / fmax(seconds, 1e-9), largest);
}

be_status be_run_exchange(be_run *run, void *bytes, const size_t *starts, size_t unit) {
    size_t ranks = be_cluster_size(run->cluster);
    be_wait_begin();
    be_status status = be_cluster_gather(run->cluster, bytes, starts, unit);
    be_wait_end();
    run->progress.exchanged_bytes += (starts ? starts[ranks] : ranks) * unit;
    return status;
}

be_status be_run_end_epoch(be_run *run) {
    be_schedule_end_epoch(&run->schedule);
    BE_TRY(be_run_on_shards(run, run->algorithm.end_epoch));
    run->progress.epochs++;
    run->progress.epoch_writes = run->writes_this_epoch;
    run->writes_this_epoch = 0;
    return BE_OK;
}

static be_status run_stretch(be_run *run) {
    double start = be_now();
    uint64_t first = run->schedule.position;
    be_schedule_wake(&run->schedule);
    if (run->engine->plan)
        run->engine->plan(run);
    double planned = be_now();
    BE_TRY(run->engine->execute(run));
    double executed = be_now();
    adapt_stretch(run, (double)(run->schedule.position - first), executed - start);
    if (be_schedule_between_epochs(&run->schedule))
        BE_TRY(be_run_end_epoch(run));
    double end = be_now();
    run->progress.train_seconds += end - start;
    be_profile_add_stretch(run->options.profile, planned - start, executed - planned,
                           end - executed);
    return BE_OK;
}

/* What depends on a clock or a signal, and so must be settled among the ranks. */
typedef struct rank_vote {
    uint64_t stop, stretch, saves;
} rank_vote;

static be_status poll_ranks(be_run *run, bool *saves) {
    rank_vote own = {outside_stop(run), run->stretch, checkpoint_is_due(run, be_now())};
    const void *votes;
    BE_TRY(be_cluster_poll(run->cluster, &own, sizeof own, &votes));
    const rank_vote *all = votes;
    run->stretch = all->stretch;
    *saves = all->saves;
    run->progress.stop = BE_STOP_NONE;
    for (size_t rank = 0; rank < be_cluster_size(run->cluster); rank++)
        run->progress.stop = (be_stop)be_max(run->progress.stop, all[rank].stop);
    return BE_OK;
}

be_status be_run_epoch(be_run *run) {
    for (;;) {
        bool saves;
        BE_TRY(poll_ranks(run, &saves));
        if (run->progress.stop == BE_STOP_INTERRUPTED && run->options.checkpoint)
            return be_checkpoint_save(run);
        if (run->progress.stop != BE_STOP_NONE)
            return BE_OK;
        if (saves)
            BE_TRY(take_checkpoint(run));
        BE_TRY(run_stretch(run));
        BE_TRY(be_run_poll_saturation(run));
        if (be_schedule_between_epochs(&run->schedule))
            return BE_OK;
        be_run_report(run);
    }
}

be_status be_parallel_iterate(be_run *run) {
    BE_REQUIRE(run);
    if (run->is_over)
        return BE_FAIL(BE_ERROR_ARGUMENT, "the run is over");
    return be_run_note_outcome(run, be_run_epoch(run));
}
