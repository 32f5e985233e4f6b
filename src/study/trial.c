/* One run of one setting, and what is kept of it. */
#include "base/clock.h"
#include "runtime/meter.h"
#include "study/study.h"

#include <string.h>

enum { MOST_CURVE_POINTS = 400 };

typedef struct point {
    uint64_t epoch;
    double train_seconds, quality;
} point;

typedef struct watch {
    const be_study *study;
    const be_trial *trial;
    volatile sig_atomic_t stops;
    be_buffer curve;
    be_status status;
} watch;

static void on_progress(const be_progress *progress, void *user) {
    watch *self = user;
    point latest = {progress->epochs, progress->train_seconds, progress->quality};
    if (self->status == BE_OK && progress->epochs > self->curve.size / sizeof latest)
        self->status = be_buffer_append(&self->curve, &latest, sizeof latest);
    if (self->status != BE_OK || be_study_check_interrupt(self->study) != BE_OK ||
        (self->trial->is_hopeless && self->trial->is_hopeless(progress, self->trial->user)))
        self->stops = 1;
}

bool be_trial_is(const json_t *result, const char *status) {
    return strcmp(be_text_at(result, "status"), status) == 0;
}

static const char *judge(const be_algorithm *algorithm, const be_options *options, double quality) {
    if (algorithm->lower_is_better ? quality > options->target : quality < options->target)
        return "missed";
    return "ok";
}

/* [epoch, seconds, quality] */
static json_t *describe_curve(const be_buffer *points) {
    const point *records = points->data;
    size_t count = points->size / sizeof *records;
    size_t step = be_divide_up(count, MOST_CURVE_POINTS);
    json_t *curve = json_array();
    for (size_t i = 0; i < count; i++)
        if ((i + 1) % step == 0 || i + 1 == count)
            json_array_append_new(curve, json_pack("[Ifo]", (json_int_t)records[i].epoch,
                                                   records[i].train_seconds,
                                                   be_json_number(records[i].quality)));
    return curve;
}

static json_t *describe_run(const be_algorithm *algorithm, const be_run *run, be_status status) {
    const be_options *options = be_run_options(run);
    const watch *watching = options->progress_user;
    const be_progress *now = be_run_progress(run);
    const char *verdict = status != BE_OK ? "diverged"
                          : now->stop == BE_STOP_INTERRUPTED
                              ? "stopped"
                              : judge(algorithm, options, now->quality);
    json_t *result = json_pack(
        "{sssssosfsfsIsIsIsIsIsIsIsIso}", "status", verdict, "stop", be_stop_name(now->stop),
        "quality", be_json_number(status == BE_OK ? now->quality : NAN), "train_seconds",
        now->train_seconds, "eval_seconds", now->eval_seconds, "batch", (json_int_t)options->batch,
        "epochs", (json_int_t)now->epochs, "iterations", (json_int_t)now->iterations, "planned",
        (json_int_t)now->planned_iterations, "dropped", (json_int_t)now->dropped, "settled",
        (json_int_t)now->settled, "conflicts", (json_int_t)now->conflicts, "rescheduled",
        (json_int_t)now->rescheduled, "curve", describe_curve(&watching->curve));
    if (options->profile)
        json_object_update_new(result, be_profile_describe(options->profile));
    return result;
}

static be_status run_own_code(const be_subject *subject, const be_algorithm *algorithm,
                              const be_options *options, json_t **result) {
    be_outcome outcome = {.quality = NAN};
    double start = be_now();
    be_status status = subject->baseline(subject->user, options, &outcome);
    double seconds = outcome.seconds > 0 ? outcome.seconds : be_now() - start;
    if (status != BE_ERROR_DIVERGED)
        BE_TRY(status);
    bool diverged = status != BE_OK || !isfinite(outcome.quality);
    size_t planned = options->epochs * algorithm->epoch_length;
    size_t iterations = outcome.iterations ? outcome.iterations : planned;
    *result = json_pack("{sssssososIsIsI}", "status",
                        diverged ? "diverged" : judge(algorithm, options, outcome.quality), "stop",
                        be_stop_name(iterations < planned ? BE_STOP_CONVERGED : BE_STOP_EPOCHS),
                        "quality", be_json_number(diverged ? NAN : outcome.quality),
                        "train_seconds", be_json_number(seconds), "epochs",
                        (json_int_t)(iterations / algorithm->epoch_length), "iterations",
                        (json_int_t)iterations, "planned", (json_int_t)planned);
    return BE_OK;
}

static be_status run_on_runtime(const be_trial *trial, const be_algorithm *algorithm,
                                const be_options *options, json_t **result) {
    be_run *run;
    BE_TRY(be_run_create(algorithm, options, &run));
    be_status status = trial->probe_seconds > 0 ? be_parallel_iterate(run) : be_run_converge(run);
    if (status == BE_OK || status == BE_ERROR_DIVERGED) {
        *result = describe_run(algorithm, run, status);
        status = BE_OK;
    }
    be_run_destroy(run);
    return status;
}

be_status be_trial_run(const be_study *study, const be_trial *trial, json_t **result) {
    be_options options;
    be_algorithm algorithm;
    watch watching = {.study = study, .trial = trial};
    *result = NULL;
    BE_TRY(be_study_check_interrupt(study));
    BE_TRY(be_setting_apply(study, trial->setting, trial->seed, &options, &algorithm));
    options.interrupt = &watching.stops;
    options.on_progress = on_progress;
    options.progress_user = &watching;
    options.profile = trial->is_profiled ? study->profile : NULL;
    if (trial->ignores_target)
        options.target = NAN;
    if (trial->probe_seconds > 0)
        options.time_limit = trial->probe_seconds;
    double start = be_now();
    be_status status = trial->is_own_code
                           ? run_own_code(&study->subject, &algorithm, &options, result)
                           : run_on_runtime(trial, &algorithm, &options, result);
    be_buffer_free(&watching.curve);
    BE_TRY(status);
    status = watching.status == BE_OK &&
                     json_object_set_new(*result, "wall_seconds", json_real(be_now() - start)) == 0
                 ? be_study_check_interrupt(study)
                 : be_fail_memory();
    if (status != BE_OK) {
        json_decref(*result);
        *result = NULL;
    }
    return status;
}
