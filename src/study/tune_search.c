/* Tuning's search for candidates. */
#include "base/clock.h"
#include "base/number.h"
#include "study/tuner.h"

#include <string.h>

static const double PROBE_SECONDS = 0.15;
/* A run this much slower than the best so far cannot win; a gain this small is noise. */
static const double TOO_SLOW = 1.1, WORTHWHILE = 0.97;
/* Further changes build only on a setting that has used no more than this of the bound. */
static const double SAFE_SHARE = 0.5;

typedef struct search {
    be_tuner *tuner;
    double until;
    json_t *best; /* The fastest that looks safe, or the start. */
    double best_seconds;
    bool lags;
} search;

double be_tuner_quality(const be_tuner *self, const json_t *result) {
    const json_t *curve = json_object_get(result, "curve");
    size_t count = json_array_size(curve);
    if (count < 16 || !isnan(self->study->target) ||
        json_object_get(self->study->lists, "patience") ||
        strcmp(be_text_at(result, "stop"), "epochs") != 0)
        return be_real_at(result, "quality");
    be_sample last = {0};
    for (size_t i = count - count / 8; i < count; i++)
        be_sample_add(&last, be_json_real(json_array_get(json_array_get(curve, i), 2)));
    return last.mean;
}

double be_tuner_loss(const be_tuner *self, double quality) {
    if (isnan(self->study->target))
        return self->sign * (self->exact_quality.mean - quality);
    return self->sign * (quality - self->study->target) >= 0 ? fmin(self->bound, 0) : INFINITY;
}

static double whole_run_over_part(const json_t *result) {
    return be_real_at(result, "planned") /
           fmax(be_real_at(result, "iterations") + be_real_at(result, "dropped"), 1);
}

be_status be_tuner_probe(be_tuner *self, const json_t *setting, double *seconds) {
    json_t *result;
    BE_TRY(be_trial_run(self->study,
                        &(be_trial){setting, self->study->seed, .probe_seconds = PROBE_SECONDS},
                        &result));
    *seconds = be_trial_is(result, "diverged")
                   ? INFINITY
                   : be_real_at(result, "train_seconds") * whole_run_over_part(result);
    json_decref(result);
    return BE_OK;
}

/* Whether it has not reached, less the bound, what the exact run had after a quarter of the work.
 */
static bool lags_far_behind(const be_tuner *tuner, const be_progress *progress) {
    json_t *point;
    double earlier = NAN;
    if (4 * (progress->iterations + progress->dropped) < progress->planned_iterations)
        return false;
    BE_EACH(point, json_object_get(tuner->first_exact_run, "curve")) {
        if (4 * be_json_real(json_array_get(point, 0)) <= (double)progress->epochs)
            earlier = be_json_real(json_array_get(point, 2));
    }
    return tuner->sign * (earlier - progress->best_quality) > 3 * fabs(tuner->bound);
}

static bool is_hopeless(const be_progress *progress, void *user) {
    search *self = user;
    self->lags = lags_far_behind(self->tuner, progress);
    return self->lags || progress->train_seconds > TOO_SLOW * self->best_seconds ||
           be_now() > self->until;
}

static bool is_known(const be_tuner *tuner, const json_t *setting) {
    for (size_t i = 0; i < tuner->count; i++)
        if (json_equal(tuner->candidates[i].setting, setting))
            return true;
    return json_equal(tuner->exact, setting);
}

static be_status run_candidate(search *self, be_candidate *candidate) {
    be_tuner *tuner = self->tuner;
    char options[BE_OPTIONS_SIZE];
    json_t *result;
    be_setting_spell(tuner->study, candidate->setting, NULL, options);
    be_study_tell(tuner->study, "trying %s", options);
    self->lags = false;
    be_trial trial = {candidate->setting, tuner->study->seed, .is_hopeless = is_hopeless,
                      .user = self};
    BE_TRY(be_trial_run(tuner->study, &trial, &result));
    tuner->runs++;
    bool is_slow = be_trial_is(result, "stopped") && !self->lags;
    double scale = be_trial_is(result, "stopped") && isnan(tuner->study->target)
                       ? whole_run_over_part(result)
                       : 1;
    double loss = be_tuner_loss(tuner, be_tuner_quality(tuner, result));
    candidate->seconds = scale * be_real_at(result, "train_seconds");
    candidate->wall_seconds = scale * be_real_at(result, "wall_seconds");
    /* One seed may be unlucky, so a near miss stays a candidate. */
    candidate->is_rejected =
        !is_slow && !(be_trial_is(result, "ok") && loss <= tuner->bound + fabs(tuner->bound) / 2);
    candidate->looks_safe =
        be_trial_is(result, "ok") && loss <= fmin(tuner->bound, SAFE_SHARE * tuner->bound);
    if (candidate->looks_safe && candidate->seconds < WORTHWHILE * self->best_seconds) {
        self->best = candidate->setting;
        self->best_seconds = candidate->seconds;
    }
    json_decref(result);
    return BE_OK;
}

/* Takes the setting over. */
static be_status try_setting(search *self, json_t *setting) {
    be_tuner *tuner = self->tuner;
    be_setting_trim(setting);
    if (is_known(tuner, setting) || tuner->count == BE_MOST_CANDIDATES) {
        json_decref(setting);
        return BE_OK;
    }
    be_candidate *candidate = &tuner->candidates[tuner->count++];
    *candidate = (be_candidate){setting, INFINITY, INFINITY, true, false};
    if (be_now() > self->until)
        return BE_OK;
    BE_TRY(be_tuner_probe(tuner, setting, &candidate->seconds));
    /* Dropping settled items pays only later, and a target ends a run early. */
    bool is_predictable = !json_object_get(setting, "drop-settled") && isnan(tuner->study->target);
    if (is_predictable && candidate->seconds > 2 * self->best_seconds) {
        candidate->wall_seconds = candidate->seconds;
        candidate->is_rejected = false;
        return BE_OK;
    }
    return run_candidate(self, candidate);
}

/* The user's list if there is one, or else ours; the last first, since that should be fastest. */
static be_status vary(search *self, const char *name, const char *values) {
    const json_t *from = self->best;
    json_t *list = json_copy(json_object_get(self->tuner->study->lists, name));
    if (!list) {
        list = json_array();
        for (size_t length; *values; values += length + (values[length] == ','))
            json_array_append_new(list, json_stringn(values, length = strcspn(values, ",")));
    }
    be_status status = BE_OK;
    for (size_t i = json_array_size(list); status == BE_OK && i-- > 0;) {
        json_t *setting = json_copy((json_t *)from);
        json_object_set(setting, name, json_array_get(list, i));
        status = try_setting(self, setting);
    }
    json_decref(list);
    return status;
}

static be_status vary_sharing(search *self) {
    be_options options;
    be_algorithm algorithm;
    char values[128];
    size_t cpus = be_min(be_available_cpus(), BE_MAX_THREADS);
    BE_TRY(be_setting_apply(self->tuner->study, self->best, 0, &options, &algorithm));
    be_format(values, sizeof values, "%zu,%zu,%zu", be_divide_up(options.batch, 4),
              be_min(16 * options.batch, BE_MAX_BATCH), be_min(4 * options.batch, BE_MAX_BATCH));
    BE_TRY(vary(self, "batch", values));
    be_format(values, sizeof values, "1,%zu,%zu,%zu", be_divide_up(cpus, 4), be_divide_up(cpus, 2),
              cpus);
    BE_TRY(vary(self, "threads", values));
    BE_TRY(vary(self, "mode", "sequential,conventional,relaxed"));
    BE_TRY(vary(self, "mitigate", ""));
    BE_TRY(vary(self, "owners", ""));
    return vary(self, "backend", "");
}

static be_status vary_all(search *self) {
    const json_t *start = self->best;
    const be_knob *knobs = self->tuner->study->subject.knobs;
    for (size_t i = 0; i < BE_MAX_KNOBS && knobs[i].name; i++)
        if (knobs[i].dropping)
            BE_TRY(vary(self, knobs[i].name, knobs[i].dropping));
    BE_TRY(try_setting(self, json_copy((json_t *)start)));
    BE_TRY(vary_sharing(self));
    BE_TRY(vary(self, "drop-settled", "3,1"));
    return vary(self, "drop-share", "0.25,0.5,0.75");
}

be_status be_tuner_search(be_tuner *tuner, double until) {
    search self = {.tuner = tuner, .until = until, .best_seconds = tuner->exact_seconds.mean};
    json_t *start = be_parallel_setting(tuner->study), *list;
    const char *name;
    json_object_foreach(tuner->study->lists, name, list) {
        json_object_set(start, name, json_array_get(list, 0));
    }
    self.best = start;
    be_status status = vary_all(&self);
    json_decref(start);
    return status;
}
