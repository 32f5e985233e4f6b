/* One run of one setting, and what is kept of it. */
#include "base/clock.h"
#include "study/study.h"

enum { MOST_CURVE_POINTS = 400 };

/* Follows a run's progress reports. */
typedef struct monitor {
    be_study *study;
    const be_trial *trial;
    volatile sig_atomic_t interrupt;
    be_buffer curve; /* It holds a be_curve_point for every epoch. */
    be_status status;
} monitor;

static void on_progress(const be_progress *progress, void *user) {
    monitor *self = user;
    be_curve_point point = {progress->epochs, progress->train_seconds, progress->quality};
    bool has_ended_an_epoch = progress->epochs > self->curve.size / sizeof point;
    if (self->status == BE_OK && has_ended_an_epoch)
        self->status = be_buffer_append(&self->curve, &point, sizeof point);
    if (self->status != BE_OK || be_study_check_interrupt(self->study) != BE_OK ||
        (self->trial->should_prune && self->trial->should_prune(progress, self->trial->user)))
        self->interrupt = 1;
}

static be_verdict judge(const be_algorithm *algorithm, const be_options *options, double quality) {
    if (algorithm->lower_is_better ? quality > options->target : quality < options->target)
        return BE_VERDICT_MISSED;
    return BE_VERDICT_OK;
}

/* A long curve is thinned out evenly, and keeps its last point. */
static be_status keep_curve(const monitor *self, be_measurement *measured) {
    const be_curve_point *points = self->curve.data;
    size_t count = self->curve.size / sizeof *points;
    size_t step = be_max(be_divide_up(count, MOST_CURVE_POINTS), 1);
    for (size_t i = 0; i < count; i++)
        if ((i + 1) % step == 0 || i + 1 == count)
            BE_TRY(BE_APPEND(&self->study->arena, measured->curve, points[i]));
    return BE_OK;
}

static be_status keep_event(be_arena *arena, const be_profile *profile, size_t event,
                            be_measurement *measured) {
    const char *name, *reason = be_profile_refusal(profile, event);
    double total = 0;
    BE_TRY(be_arena_text(arena, be_profile_event_name(profile, event), &name));
    for (size_t worker = 0; worker < measured->workers.count; worker++) {
        double count = be_profile_count(profile, worker, event);
        total += count;
        BE_TRY(BE_APPEND(arena, measured->workers.items[worker].events,
                         (be_event_count){name, round(count)}));
    }
    if (reason) {
        BE_TRY(be_arena_text(arena, reason, &reason));
        BE_TRY(BE_APPEND(arena, measured->missing_events, (be_missing_event){name, reason}));
    }
    return BE_APPEND(arena, measured->events, (be_event_count){name, round(total)});
}

static be_status keep_profile(be_arena *arena, const be_profile *profile,
                              be_measurement *measured) {
    for (size_t i = 0; i < be_profile_workers(profile); i++) {
        be_worker_profile worker = {0};
        for (be_activity activity = 0; activity < BE_ACTIVITY_COUNT; activity++)
            worker.seconds[activity] = be_profile_seconds(profile, i, activity);
        BE_TRY(BE_APPEND(arena, measured->workers, worker));
    }
    for (size_t event = 0; event < be_profile_events(profile); event++)
        BE_TRY(keep_event(arena, profile, event, measured));
    return BE_OK;
}

static be_measurement measure_run(const be_algorithm *algorithm, const be_run *run, bool diverged) {
    const be_progress *progress = be_run_progress(run);
    const be_options *options = be_run_options(run);
    return (be_measurement){.verdict = diverged ? BE_VERDICT_DIVERGED
                                       : progress->stop == BE_STOP_INTERRUPTED
                                           ? BE_VERDICT_STOPPED
                                           : judge(algorithm, options, progress->quality),
                            .stop = progress->stop,
                            .quality = diverged ? NAN : progress->quality,
                            .second_quality = NAN,
                            .train_seconds = progress->train_seconds,
                            .eval_seconds = progress->eval_seconds,
                            .batch = options->batch,
                            .epochs = progress->epochs,
                            .iterations = progress->iterations,
                            .planned_iterations = progress->planned_iterations,
                            .dropped = progress->dropped,
                            .settled = progress->settled,
                            .saturated = progress->saturated,
                            .conflicts =
                                progress->counts_conflicts ? (double)progress->conflicts : NAN,
                            .rescheduled = progress->rescheduled};
}

static be_status run_on_runtime(monitor *self, const be_algorithm *algorithm,
                                const be_options *options, be_measurement *measured) {
    be_run *run;
    BE_TRY(be_run_create(algorithm, options, &run));
    be_status status =
        self->trial->timing_seconds > 0 ? be_parallel_iterate(run) : be_run_converge(run);
    *measured = measure_run(algorithm, run, status == BE_ERROR_DIVERGED);
    const be_subject_extras *extras = &self->study->extras;
    bool has_ended = self->trial->timing_seconds == 0 && measured->verdict != BE_VERDICT_STOPPED;
    if (status == BE_OK && has_ended && extras->measure_second)
        status = extras->measure_second(run, self->study->subject.user, &measured->second_quality);
    be_run_destroy(run);
    if (status != BE_ERROR_DIVERGED)
        BE_TRY(status);
    if (self->status != BE_OK)
        return be_fail_memory();
    BE_TRY(keep_curve(self, measured));
    return options->profile ? keep_profile(&self->study->arena, options->profile, measured) : BE_OK;
}

static be_status run_own_code(const be_subject *subject, const be_algorithm *algorithm,
                              const be_options *options, be_measurement *measured) {
    be_outcome outcome = {.quality = NAN};
    double start = be_now();
    be_status status = subject->baseline(subject->user, options, &outcome);
    double seconds = outcome.seconds > 0 ? outcome.seconds : be_now() - start;
    if (status != BE_ERROR_DIVERGED)
        BE_TRY(status);
    bool diverged = status != BE_OK || !isfinite(outcome.quality);
    size_t planned = options->epochs * algorithm->epoch_length;
    size_t iterations = outcome.iterations ? outcome.iterations : planned;
    *measured = (be_measurement){.verdict = diverged ? BE_VERDICT_DIVERGED
                                                     : judge(algorithm, options, outcome.quality),
                                 .stop = iterations < planned ? BE_STOP_CONVERGED : BE_STOP_EPOCHS,
                                 .quality = diverged ? NAN : outcome.quality,
                                 .second_quality = NAN,
                                 .train_seconds = seconds,
                                 .epochs = iterations / algorithm->epoch_length,
                                 .iterations = iterations,
                                 .planned_iterations = planned,
                                 .is_own_code = true,
                                 .eval_seconds = NAN};
    return BE_OK;
}

be_status be_trial_run(be_study *study, const be_trial *trial, be_measurement *measured) {
    be_options options;
    be_algorithm algorithm;
    monitor self = {.study = study, .trial = trial};
    BE_TRY(be_study_check_interrupt(study));
    BE_TRY(be_setting_apply(study, trial->setting, trial->seed, &options, &algorithm));
    options.interrupt = &self.interrupt;
    options.on_progress = on_progress;
    options.progress_user = &self;
    options.profile = trial->is_profiled ? study->profile : NULL;
    if (trial->ignores_target)
        options.target = NAN;
    if (trial->timing_seconds > 0)
        options.time_limit = trial->timing_seconds;
    double start = be_now();
    be_status status = trial->is_own_code
                           ? run_own_code(&study->subject, &algorithm, &options, measured)
                           : run_on_runtime(&self, &algorithm, &options, measured);
    measured->wall_seconds = be_now() - start;
    be_buffer_free(&self.curve);
    return status == BE_OK ? be_study_check_interrupt(study) : status;
}

be_status be_add_untrained(be_study *study, const char *name, double quality) {
    return BE_APPEND(&study->arena, study->record.untrained, (be_reference){name, quality});
}

static be_status measure_start(be_study *study, const be_algorithm *algorithm, be_run *run) {
    double quality = NAN;
    be_status status = algorithm->evaluate(run, algorithm->user, &quality);
    if (status == BE_ERROR_MEMORY)
        return status;
    /* A measure may rest on what an epoch leaves behind, and then has no value yet. */
    if (status != BE_OK || !isfinite(quality))
        return BE_OK;
    if (study->extras.measure_untrained)
        BE_TRY(study->extras.measure_untrained(run, study->subject.user));
    return be_add_untrained(study, "the starting model", quality);
}

be_status be_measure_untrained(be_study *study) {
    be_options options;
    be_algorithm algorithm;
    be_run *run;
    be_setting setting = be_parallel_setting(study);
    be_study_tell(study, "measuring the untrained baselines");
    BE_TRY(be_setting_apply(study, &setting, study->seed, &options, &algorithm));
    BE_TRY(be_run_create(&algorithm, &options, &run));
    be_status status = measure_start(study, &algorithm, run);
    be_run_destroy(run);
    return status;
}
