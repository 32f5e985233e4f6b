/* Tuning's exact runs, its confirmation, and its verdict. */
#include "base/clock.h"
#include "base/number.h"
#include "base/option.h"
#include "study/tuner.h"

#include <string.h>

enum {
    FEWEST_SEEDS = 2,
    ENOUGH_SEEDS = 5,
    MOST_SEEDS = 20,
    EXACT_SEEDS = 1000,
    FRESH_SEEDS = 2000
};
static const double DEFAULT_SECONDS = 180, DEFAULT_BOUND = 0.3;
/* Standard errors between a loss and the bound: about 90% confidence. */
static const double CAUTION = 1.3;
/* The user will make one run, which strays from the mean, so the mean may use only this share. */
static const double SHARE_OF_BOUND = 0.6;
static const double CLEARLY_FASTER = 0.85;

static bool is_out_of_time(const be_progress *progress, void *user) {
    (void)progress;
    return be_now() > ((const be_tuner *)user)->deadline;
}

static be_status run_in_time(be_tuner *self, const json_t *setting, uint64_t seed,
                             json_t **result) {
    self->runs++;
    return be_trial_run(self->study,
                        &(be_trial){setting, seed, .is_hopeless = is_out_of_time, .user = self},
                        result);
}

static be_status choose_exact(be_tuner *self) {
    json_t *settings[] = {be_baseline_setting(self->study), be_parallel_setting(self->study)};
    json_t *threads = json_object_get(self->study->lists, "threads");
    be_setting_put(settings[1], "mode", "conventional");
    if (threads)
        json_object_set(settings[1], "threads",
                        json_array_get(threads, json_array_size(threads) - 1));
    double seconds[2], ratios[3];
    be_status status = BE_OK;
    for (size_t i = 0; status == BE_OK && i < 2 * BE_COUNT(ratios); i++) {
        status = be_tuner_probe(self, settings[i % 2], &seconds[i % 2]);
        if (status == BE_OK && i % 2 == 1)
            ratios[i / 2] = seconds[0] / seconds[1];
    }
    double ratio = status == BE_OK ? be_median(ratios, BE_COUNT(ratios)) : 1;
    bool shares = ratio > 1.1;
    self->exact_speedup = shares ? ratio : 1;
    self->exact = settings[shares];
    json_decref(settings[!shares]);
    return status;
}

static be_status run_exact(be_tuner *self) {
    size_t count = self->exact_quality.count;
    json_t *result;
    be_study_tell(self->study, "exact run %zu", count + 1);
    BE_TRY(run_in_time(self, self->exact, self->study->seed + (count ? EXACT_SEEDS + count : 0),
                       &result));
    bool has_failed = be_trial_is(result, "diverged") || be_trial_is(result, "missed");
    const char *how = be_trial_is(result, "missed") ? "misses the target" : "diverges";
    if (be_trial_is(result, "ok")) {
        be_sample_add(&self->exact_quality, be_tuner_quality(self, result));
        be_sample_add(&self->exact_final, be_real_at(result, "quality"));
        be_sample_add(&self->exact_seconds, be_real_at(result, "train_seconds"));
    }
    if (self->first_exact_run)
        json_decref(result);
    else
        self->first_exact_run = result;
    return has_failed && count == 0
               ? BE_FAIL(BE_ERROR_INPUT, "even the exact run %s, so there is nothing to tune", how)
               : BE_OK;
}

/* Each further one sharpens every comparison, so they get up to 40% of the time. */
static be_status run_exact_seeds(be_tuner *self, double limit) {
    BE_TRY(run_exact(self));
    double each = be_real_at(self->first_exact_run, "wall_seconds");
    size_t wanted =
        (size_t)fmin(0.4 * limit / fmax(each, 1e-6), isnan(self->study->target) ? MOST_SEEDS : 3);
    for (size_t i = 1; i < wanted && self->exact_quality.count > 0; i++) {
        BE_TRY(run_exact(self));
        double error =
            sqrt(be_sample_variance(&self->exact_quality) / (double)self->exact_quality.count);
        if (i + 1 >= ENOUGH_SEEDS && error <= fabs(self->bound) / 6)
            break;
    }
    return BE_OK;
}

typedef struct confirmation {
    be_sample quality, final, seconds;
    bool holds;
} confirmation;

static double standard_error(const be_tuner *self, const be_sample *quality) {
    const be_sample *exact = &self->exact_quality;
    double variance =
        (exact->squares + quality->squares) / (double)(exact->count + quality->count - 2);
    return isnan(self->study->target)
               ? sqrt(variance * (1 / (double)exact->count + 1 / (double)quality->count))
               : 0;
}

static be_status confirm(be_tuner *self, const be_candidate *candidate, confirmation *found) {
    char options[BE_OPTIONS_SIZE];
    be_setting_spell(self->study, candidate->setting, NULL, options);
    *found = (confirmation){0};
    for (size_t seeds = 1; seeds <= MOST_SEEDS; seeds++) {
        json_t *result;
        be_study_tell(self->study, "confirming %s, seed %zu", options, seeds);
        BE_TRY(run_in_time(self, candidate->setting, self->study->seed + FRESH_SEEDS + seeds,
                           &result));
        bool is_ok = be_trial_is(result, "ok"), was_stopped = be_trial_is(result, "stopped");
        if (is_ok) {
            be_sample_add(&found->quality, be_tuner_quality(self, result));
            be_sample_add(&found->final, be_real_at(result, "quality"));
            be_sample_add(&found->seconds, be_real_at(result, "train_seconds"));
        }
        json_decref(result);
        found->holds &= is_ok || was_stopped;
        if (!is_ok)
            break;
        if (seeds < FEWEST_SEEDS)
            continue;
        double loss = be_tuner_loss(self, found->quality.mean),
               error = standard_error(self, &found->quality);
        double best_error =
            error * sqrt((double)seeds / (double)(seeds + self->exact_quality.count));
        bool leaves_room = loss <= SHARE_OF_BOUND * self->bound;
        found->holds = leaves_room && loss + CAUTION * error <= self->bound;
        /* More seeds cannot shrink the exact runs' share of the error. */
        bool is_hopeless =
            loss - CAUTION * error > SHARE_OF_BOUND * self->bound ||
            loss + CAUTION * best_error > self->bound + (seeds < ENOUGH_SEEDS ? error / 2 : 0);
        if (found->holds ? seeds >= ENOUGH_SEEDS : is_hopeless)
            break;
    }
    found->holds &= found->seconds.mean < self->exact_seconds.mean;
    return BE_OK;
}

/* If `failed` drops anything: whether `setting` drops all of that too, and so will fail as well. */
static bool drops_as_much(const be_study *study, const json_t *setting, json_t *failed) {
    const char *name;
    json_t *value;
    bool drops = false;
    json_object_foreach(failed, name, value) {
        if (!be_option_drops(study, name) || strcmp(json_string_value(value), "0") == 0)
            continue;
        if (!json_equal(value, json_object_get(setting, name)))
            return false;
        drops = true;
    }
    return drops;
}

static int compare_candidates(const void *left, const void *right) {
    const be_candidate *a = left, *b = right;
    return (a->seconds > b->seconds) - (a->seconds < b->seconds);
}

static json_t *describe(const be_tuner *self, const json_t *setting, const confirmation *found,
                        const char *why_not) {
    char options[BE_OPTIONS_SIZE], conclusion[2 * BE_OPTIONS_SIZE];
    be_setting_spell(self->study, setting, NULL, options);
    double exact = be_sample_mean(&self->exact_final),
           quality = why_not ? exact : found->final.mean;
    double speedup =
        self->exact_speedup * (why_not ? 1 : self->exact_seconds.mean / found->seconds.mean);
    if (why_not)
        be_format(conclusion, sizeof conclusion, "%s, so these are the exact settings: %s", why_not,
                  options);
    else
        be_format(
            conclusion, sizeof conclusion,
            "%s is %.2f times as fast as sequential, with %s %.4g on %zu fresh seeds against %.4g.",
            options, speedup, self->quality_name, quality, found->quality.count, exact);
    return json_pack("{sssosososfsbsIsIsIss}", "options", options, "speedup",
                     be_json_number(speedup), self->quality_name, be_json_number(quality), "exact",
                     be_json_number(exact), "max_loss", self->bound, "found", !why_not,
                     "fresh_seeds", (json_int_t)(why_not ? 0 : found->quality.count), "exact_seeds",
                     (json_int_t)self->exact_quality.count, "runs", (json_int_t)self->runs,
                     "conclusion", conclusion);
}

typedef struct choice {
    const be_candidate *candidate;
    confirmation found;
} choice;

/* Replaces the choice if this candidate holds, and is faster. */
static be_status consider(be_tuner *self, be_candidate *one, choice *best) {
    double seconds_to_beat = best->candidate ? CLEARLY_FASTER * best->found.seconds.mean
                                             : self->exact_seconds.mean / CLEARLY_FASTER;
    if (one->is_rejected || one->seconds > seconds_to_beat ||
        be_now() + FEWEST_SEEDS * one->wall_seconds > self->deadline)
        return BE_OK;
    confirmation found;
    BE_TRY(confirm(self, one, &found));
    if (found.holds && (!best->candidate || found.seconds.mean < best->found.seconds.mean))
        *best = (choice){one, found};
    for (be_candidate *other = self->candidates; other < self->candidates + self->count; other++)
        other->is_rejected |=
            !found.holds && drops_as_much(self->study, other->setting, one->setting);
    return BE_OK;
}

static be_status choose(be_tuner *self, choice *best) {
    qsort(self->candidates, self->count, sizeof *self->candidates, compare_candidates);
    size_t safe = 0;
    while (safe < self->count && !self->candidates[safe].looks_safe)
        safe++;
    safe = safe < self->count ? safe : 0;
    for (size_t i = safe; i < self->count && !best->candidate; i++)
        BE_TRY(consider(self, &self->candidates[i], best));
    for (size_t i = safe; i-- > 0;)
        BE_TRY(consider(self, &self->candidates[i], best));
    return BE_OK;
}

static be_status tune(be_tuner *self, double limit, json_t **summary) {
    BE_TRY(choose_exact(self));
    be_options options;
    be_algorithm algorithm;
    BE_TRY(be_setting_apply(self->study, self->exact, 0, &options, &algorithm));
    self->sign = algorithm.lower_is_better ? -1 : 1;
    self->quality_name = algorithm.quality_name;
    BE_TRY(run_exact_seeds(self, limit));
    if (self->exact_quality.count > 0)
        BE_TRY(be_tuner_search(self, be_now() + 0.4 * (self->deadline - be_now())));
    choice best = {0};
    BE_TRY(choose(self, &best));
    *summary = best.candidate
                   ? describe(self, best.candidate->setting, &best.found, NULL)
                   : describe(self, self->exact, NULL,
                              self->exact_quality.count == 0
                                  ? "Not even one exact run fits in the --time-limit"
                                  : "No faster setting was confirmed to be within the bound");
    return BE_OK;
}

be_status be_tune(be_study *study) {
    double limit = DEFAULT_SECONDS;
    const char *name;
    json_t *list;
    json_object_foreach(study->lists, name, list) {
        if (json_array_size(list) > 1 && !be_option_relaxes(study, name))
            return BE_FAIL(BE_ERROR_ARGUMENT,
                           "--%s takes one value in tuning, since it changes the exact result",
                           name);
    }
    be_study own = *study; /* The time limit is the search's, and no run's. */
    if (!(own.lists = json_copy(study->lists)))
        return be_fail_memory();
    be_status status = BE_OK;
    if ((list = json_object_get(study->lists, "time-limit")))
        status = be_option_real("time-limit", json_string_value(json_array_get(list, 0)),
                                BE_RANGE_POSITIVE, &limit);
    json_object_del(own.lists, "time-limit");
    be_tuner self = {.study = &own,
                     .bound = isnan(study->max_loss) ? DEFAULT_BOUND : study->max_loss,
                     .deadline = be_now() + limit};
    if (status == BE_OK)
        status = tune(&self, limit, &study->summary);
    for (size_t i = 0; i < self.count; i++)
        json_decref(self.candidates[i].setting);
    json_decref(self.exact);
    json_decref(self.first_exact_run);
    json_decref(own.lists);
    return status;
}
