/* Tuning's search for candidates. */
#include "base/clock.h"
#include "base/number.h"
#include "study/tuner.h"

#include <string.h>

static const double TIMING_SECONDS = 0.15;
/* A run this much slower than the best so far cannot win; a gain this small is noise. */
static const double TOO_SLOW = 1.1, WORTHWHILE = 0.97;
/* Further changes build only on a setting that has used no more than this of the bound. */
static const double SAFE_SHARE = 0.5;

typedef struct search {
    be_tuner *tuner;
    double until;
    be_setting best; /* The fastest setting that looks safe, or else the first one. */
    double best_seconds;
    bool lags; /* Whether the latest run was pruned for its quality. */
} search;

double be_tuner_quality(const be_tuner *self, const be_measurement *run) {
    size_t count = run->curve.count;
    if (count < 16 || !isnan(self->study->target) ||
        be_find_list(&self->study->lists, "patience") || run->stop != BE_STOP_EPOCHS)
        return run->quality;
    be_sample last = {0};
    for (size_t i = count - count / 8; i < count; i++)
        be_sample_add(&last, run->curve.items[i].quality);
    return last.mean;
}

double be_tuner_loss(const be_tuner *self, double quality) {
    if (isnan(self->study->target))
        return self->sign * (self->exact_quality.mean - quality);
    return self->sign * (quality - self->study->target) >= 0 ? fmin(self->bound, 0) : INFINITY;
}

be_status be_tuner_estimate_seconds(be_tuner *self, const be_setting *setting, double *seconds) {
    be_trial trial = {setting, self->study->seed, .timing_seconds = TIMING_SECONDS};
    be_measurement run;
    BE_TRY(be_trial_run(self->study, &trial, &run));
    *seconds = run.verdict == BE_VERDICT_DIVERGED ? INFINITY
                                                  : run.train_seconds * be_whole_over_part(&run);
    return BE_OK;
}

/* Whether a run is still far from the quality that the exact run had after a quarter as many
 * epochs. No run is judged before a quarter of its own. */
static bool lags_far_behind(const be_tuner *tuner, const be_progress *progress) {
    const be_measurement *exact = &tuner->first_exact_run;
    double earlier = NAN;
    if (4 * (progress->iterations + progress->dropped) < progress->planned_iterations)
        return false;
    for (size_t i = 0; i < exact->curve.count; i++)
        if (4 * exact->curve.items[i].epoch <= progress->epochs)
            earlier = exact->curve.items[i].quality;
    return tuner->sign * (earlier - progress->best_quality) > 3 * fabs(tuner->bound);
}

static bool should_prune(const be_progress *progress, void *user) {
    search *self = user;
    self->lags = lags_far_behind(self->tuner, progress);
    return self->lags || progress->train_seconds > TOO_SLOW * self->best_seconds ||
           be_now() > self->until;
}

static bool is_known(const be_tuner *tuner, const be_setting *setting) {
    for (size_t i = 0; i < tuner->count; i++)
        if (be_settings_equal(&tuner->candidates[i].setting, setting))
            return true;
    return be_settings_equal(&tuner->exact, setting);
}

static be_status run_candidate(search *self, be_candidate *candidate) {
    be_tuner *tuner = self->tuner;
    char options[BE_OPTIONS_SIZE];
    be_measurement run;
    be_setting_spell(tuner->study, &candidate->setting, NULL, options);
    be_study_tell(tuner->study, "trying %s", options);
    self->lags = false;
    be_trial trial = {&candidate->setting, tuner->study->seed, .should_prune = should_prune,
                      .user = self};
    BE_TRY(be_trial_run(tuner->study, &trial, &run));
    tuner->runs++;
    bool is_ok = run.verdict == BE_VERDICT_OK, was_pruned = run.verdict == BE_VERDICT_STOPPED;
    bool is_slow = was_pruned && !self->lags;
    double scale = was_pruned && isnan(tuner->study->target) ? be_whole_over_part(&run) : 1;
    double loss = be_tuner_loss(tuner, be_tuner_quality(tuner, &run));
    candidate->seconds = scale * run.train_seconds;
    candidate->wall_seconds = scale * run.wall_seconds;
    /* One seed may be unlucky, so a near miss stays a candidate. */
    candidate->is_rejected = !is_slow && !(is_ok && loss <= tuner->bound + fabs(tuner->bound) / 2);
    candidate->looks_safe = is_ok && loss <= fmin(tuner->bound, SAFE_SHARE * tuner->bound);
    if (candidate->looks_safe && candidate->seconds < WORTHWHILE * self->best_seconds) {
        self->best = candidate->setting;
        self->best_seconds = candidate->seconds;
    }
    return BE_OK;
}

static be_status try_setting(search *self, be_setting setting) {
    be_tuner *tuner = self->tuner;
    be_setting_trim(&setting);
    if (is_known(tuner, &setting) || tuner->count == BE_MOST_CANDIDATES)
        return BE_OK;
    be_candidate *candidate = &tuner->candidates[tuner->count++];
    *candidate = (be_candidate){setting, INFINITY, INFINITY, true, false};
    if (be_now() > self->until)
        return BE_OK;
    BE_TRY(be_tuner_estimate_seconds(tuner, &setting, &candidate->seconds));
    /* Dropping settled items pays only later, and a target ends a run early. */
    bool is_predictable = !be_setting_has(&setting, "drop-settled") && isnan(tuner->study->target);
    if (is_predictable && candidate->seconds > 2 * self->best_seconds) {
        candidate->wall_seconds = candidate->seconds;
        candidate->is_rejected = false;
        return BE_OK;
    }
    return run_candidate(self, candidate);
}

/* Tries the best setting with each value of one option: those of the user's list if there is one,
 * or else `defaults`. The last value goes first, since it should be the fastest. */
static be_status vary(search *self, const char *name, const char *defaults) {
    be_study *study = self->tuner->study;
    const be_option_list *given = be_find_list(&study->lists, name);
    be_texts values = given ? given->values : (be_texts){0};
    for (size_t length; !given && *defaults; defaults += length + (defaults[length] == ',')) {
        const char *value;
        length = strcspn(defaults, ",");
        BE_TRY(be_arena_copy(&study->arena, defaults, length, &value));
        BE_TRY(BE_APPEND(&study->arena, values, value));
    }
    be_setting setting = self->best;
    for (size_t i = values.count; i-- > 0;) {
        be_setting_put(&setting, name, values.items[i]);
        BE_TRY(try_setting(self, setting));
    }
    return BE_OK;
}

static be_status vary_sharing(search *self) {
    be_options options;
    be_algorithm algorithm;
    char values[128];
    size_t cpus = be_min(be_available_cpus(), BE_MAX_THREADS);
    BE_TRY(be_setting_apply(self->tuner->study, &self->best, 0, &options, &algorithm));
    size_t most = algorithm.loop ? BE_MAX_LOOP_BATCH : BE_MAX_BATCH;
    be_format(values, sizeof values, "%zu,%zu,%zu", be_divide_up(options.batch, 4),
              be_min(16 * options.batch, most), be_min(4 * options.batch, most));
    BE_TRY(vary(self, "batch", values));
    be_format(values, sizeof values, "1,%zu,%zu,%zu", be_divide_up(cpus, 4), be_divide_up(cpus, 2),
              cpus);
    BE_TRY(vary(self, "threads", values));
    BE_TRY(vary(self, "mode",
                self->tuner->study->has_steps ? "sequential,conventional,relaxed"
                                              : "sequential,relaxed"));
    BE_TRY(vary(self, "mitigate", ""));
    BE_TRY(vary(self, "owners", ""));
    return vary(self, "backend", "");
}

static bool can_drop_settled(const search *self) {
    be_options options;
    be_algorithm algorithm;
    be_setting setting = self->best;
    be_setting_put(&setting, "drop-settled", "1");
    return be_setting_apply(self->tuner->study, &setting, 0, &options, &algorithm) == BE_OK;
}

static be_status vary_all(search *self) {
    be_setting start = self->best;
    const be_study *study = self->tuner->study;
    const be_knob *knobs = study->subject.knobs;
    char widths[16];
    be_format(widths, sizeof widths, "%s%s", study->precisions & 16 ? "16," : "",
              study->precisions & 8 ? "8" : "");
    if (study->precisions)
        BE_TRY(vary(self, "precision", widths));
    for (size_t i = 0; i < BE_MAX_KNOBS && knobs[i].name; i++)
        if (knobs[i].dropping)
            BE_TRY(vary(self, knobs[i].name, knobs[i].dropping));
    BE_TRY(try_setting(self, start));
    BE_TRY(vary_sharing(self));
    BE_TRY(vary(self, "drop-settled", can_drop_settled(self) ? "3,1" : ""));
    return vary(self, "drop-share", "0.25,0.5,0.75");
}

be_status be_tuner_search(be_tuner *tuner, double until) {
    const be_study *study = tuner->study;
    search self = {.tuner = tuner,
                   .until = until,
                   .best = be_parallel_setting(study),
                   .best_seconds = tuner->exact_seconds.mean};
    for (size_t i = 0; i < study->lists.count; i++) {
        const be_option_list *list = &study->lists.items[i];
        if (be_option_relaxes(study, list->name))
            be_setting_put(&self.best, list->name, list->values.items[0]);
    }
    return vary_all(&self);
}
