/* The convergence loop: evaluation, the best model, the log, and when to stop. */
#include "runtime/converge.h"

#include "base/clock.h"
#include "base/number.h"
#include "base/path.h"
#include "runtime/state.h"
#include "store/output.h"

#include <inttypes.h>
#include <math.h>

/* A model of up to this many values for each iteration of an epoch is cheap to check every epoch.
 */
enum { CHEAP_CHECK_RATIO = 64 };
static const double LOG_SECONDS = 1;

const char *be_stop_name(be_stop stop) {
    static const char *const NAMES[] = {"none",      "epochs", "target",     "patience",
                                        "converged", "time",   "interrupted"};
    return (size_t)stop < BE_COUNT(NAMES) ? NAMES[stop] : NULL;
}

const char *be_run_summary(be_run *run) {
    if (!run)
        return NULL;
    const be_progress *now = &run->progress;
    char quality[96] = "", conflicts[48] = "not counted";
    if (now->counts_conflicts)
        be_format(conflicts, sizeof conflicts, "%" PRIu64, now->conflicts);
    if (!isnan(now->quality))
        be_format(quality, sizeof quality, "%s %.6g, ", now->quality_name, now->quality);
    be_format(run->summary, sizeof run->summary,
              "%sepochs %" PRIu64 ", iterations %" PRIu64 ", dropped %" PRIu64
              ", conflicts %s, rescheduled %" PRIu64 ", seconds %.3f, %sstop: %s",
              quality, now->epochs, now->iterations, now->dropped, conflicts, now->rescheduled,
              now->train_seconds, now->saturated ? "saturated, " : "", be_stop_name(now->stop));
    return run->summary;
}

static bool is_better(const be_run *run, double quality, double than) {
    return run->algorithm.lower_is_better ? quality < than : quality > than;
}

void be_run_judge(be_run *run, bool is_best) {
    run->is_judged = true;
    run->is_best = is_best;
}

static be_status evaluate(be_run *run) {
    be_progress *progress = &run->progress;
    if (!run->algorithm.evaluate)
        return BE_OK;
    double start = be_now();
    be_clear_error();
    be_status status = run->algorithm.evaluate(run, run->algorithm.user, &progress->quality);
    if (status != BE_OK)
        return be_last_error()[0] ? status : be_fail(status, "a callback failed");
    const void *qualities; /* Ranks that disagreed would stop at different epochs. */
    BE_TRY(be_cluster_poll(run->cluster, &progress->quality, sizeof progress->quality, &qualities));
    progress->quality = *(const double *)qualities;
    if (!isfinite(progress->quality))
        return BE_FAIL(BE_ERROR_DIVERGED, "the %s is not finite", progress->quality_name);
    if (isnan(progress->best_quality) ||
        (run->is_judged ? run->is_best
                        : is_better(run, progress->quality, progress->best_quality))) {
        progress->best_quality = progress->quality;
        progress->best_epoch = progress->epochs;
        if (run->options.patience > 0) {
            BE_TRY(be_run_check_finite(run));
            BE_TRY(be_run_copy_model(run, BE_COPY_LIVE));
        }
    }
    progress->eval_seconds += be_now() - start;
    return be_run_poll_saturation(run);
}

static void print_log(const be_run *run, be_output *log) {
    be_output_print(log, "epoch,iterations,train_seconds,eval_seconds,");
    if (run->algorithm.evaluate)
        be_output_print(log, "%s,", run->progress.quality_name);
    be_output_print(log, "conflicts,rescheduled,dropped\n");
    const be_epoch_record *records = run->history.data;
    for (size_t i = 0; i < run->history.size / sizeof *records; i++) {
        be_epoch_record row = records[i];
        be_output_print(log, "%" PRIu64 ",%" PRIu64 ",%.6f,%.6f,", row.epoch, row.iterations,
                        row.train_seconds, row.eval_seconds);
        if (run->algorithm.evaluate)
            be_output_print(log, "%.9g,", row.quality);
        be_output_print(log, "%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n", row.conflicts,
                        row.rescheduled, row.dropped);
    }
}

/* A log that cannot be written is no reason to lose the model. */
static void write_log(be_run *run) {
    if (!run->options.log || !be_run_writes_files(run))
        return;
    be_output *log;
    be_status status = be_output_open(run->options.log, &log);
    if (status == BE_OK)
        print_log(run, log);
    if (be_output_finish(log, status) != BE_OK)
        be_note("%s", be_last_error());
    run->log_due = be_now() + LOG_SECONDS;
}

static be_status record_epoch(be_run *run) {
    const be_progress *now = &run->progress;
    be_epoch_record record = {now->epochs,        now->iterations,  now->dropped,
                              now->conflicts,     now->rescheduled, now->quality,
                              now->train_seconds, now->eval_seconds};
    BE_TRY(be_buffer_append(&run->history, &record, sizeof record));
    if (run->options.log && be_now() >= run->log_due && be_path_is_replaceable(run->options.log))
        write_log(run);
    return BE_OK;
}

static bool is_cheap_to_check(const be_run *run) {
    size_t values = 0;
    for (size_t t = 0; t < run->model.table_count; t++)
        values += run->model.tables[t].rows * run->model.tables[t].columns;
    return values / CHEAP_CHECK_RATIO <= run->schedule.epoch_length;
}

/* Depends only on what a checkpoint holds, so a resumed run stops where an unbroken one does. */
static be_stop stop_reason(be_run *run) {
    const be_progress *progress = &run->progress;
    const be_options *options = &run->options;
    if (progress->epochs == 0 || !be_schedule_between_epochs(&run->schedule))
        return BE_STOP_NONE;
    if (progress->quality == options->target || is_better(run, progress->quality, options->target))
        return BE_STOP_TARGET;
    if (run->algorithm.converged && run->algorithm.converged(progress, run->algorithm.user)) {
        /* A loop has converged only if it still says so after an epoch in which no item rests. */
        run->schedule.wakes_all =
            run->algorithm.loop && be_schedule_may_have_rested(&run->schedule);
        if (!run->schedule.wakes_all)
            return BE_STOP_CONVERGED;
    }
    if (options->patience > 0 && progress->epochs - progress->best_epoch >= options->patience)
        return BE_STOP_PATIENCE;
    return progress->epochs >= options->epochs ? BE_STOP_EPOCHS : BE_STOP_NONE;
}

static be_status run_epochs(be_run *run) {
    be_progress *progress = &run->progress;
    /* The starting model may be the best that there will be. */
    if (run->options.patience > 0 && isnan(progress->best_quality))
        BE_TRY(evaluate(run));
    while ((progress->stop = stop_reason(run)) == BE_STOP_NONE) {
        BE_TRY(be_run_epoch(run));
        if (progress->stop != BE_STOP_NONE)
            break;
        if (is_cheap_to_check(run))
            BE_TRY(be_run_check_finite(run));
        BE_TRY(evaluate(run));
        BE_TRY(record_epoch(run));
        be_run_report(run);
    }
    return BE_OK;
}

static be_status finish(be_run *run) {
    be_progress *progress = &run->progress;
    BE_TRY(be_run_check_finite(run));
    if (run->options.checkpoint_seconds >= 0 && progress->stop != BE_STOP_INTERRUPTED)
        BE_TRY(be_checkpoint_try(run));
    if (!be_schedule_between_epochs(&run->schedule) || isnan(progress->quality))
        BE_TRY(evaluate(run));
    if (run->options.patience > 0) {
        BE_TRY(be_run_copy_model(run, BE_COPY_BEST));
        BE_TRY(be_run_on_shards(run, run->algorithm.refresh));
        progress->quality = progress->best_quality;
        be_model_forget_best(&run->model);
    }
    return BE_OK;
}

be_status be_run_converge(be_run *run) {
    BE_REQUIRE(run);
    if (run->is_over)
        return BE_FAIL(BE_ERROR_ARGUMENT, "the run is over");
    be_status status = run_epochs(run);
    if (status == BE_OK) {
        write_log(run);
        status = finish(run);
    }
    run->is_over = true;
    return be_run_note_outcome(run, status);
}
