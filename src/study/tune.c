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
/* A loss must be this many standard errors below the bound, which gives about 90% confidence. */
static const double Z_SCORE = 1.3;
/* The user will make one run, which strays from the mean, so the mean may use only this share. */
static const double SHARE_OF_BOUND = 0.6;
static const double CLEARLY_FASTER = 0.85;

static bool is_out_of_time(const be_progress *progress, void *user) {
    (void)progress;
    return be_now() > ((const be_tuner *)user)->deadline;
}

static be_status run_in_time(be_tuner *self, const be_setting *setting, uint64_t seed,
                             be_measurement *run) {
    be_trial trial = {setting, seed, .should_prune = is_out_of_time, .user = self};
    self->runs++;
    return be_trial_run(self->study, &trial, run);
}

static be_status choose_exact(be_tuner *self) {
    self->exact = be_baseline_setting(self->study);
    self->exact_speedup = 1;
    if (!self->study->has_steps)
        return BE_OK;
    be_setting conventional = be_parallel_setting(self->study);
    const be_option_list *threads = be_find_list(&self->study->lists, "threads");
    be_setting_put(&conventional, "mode", "conventional");
    if (threads)
        be_setting_put(&conventional, "threads", threads->values.items[threads->values.count - 1]);
    double speedups[3];
    for (size_t i = 0; i < BE_COUNT(speedups); i++) {
        double alone, shared;
        BE_TRY(be_tuner_estimate_seconds(self, &self->exact, &alone));
        BE_TRY(be_tuner_estimate_seconds(self, &conventional, &shared));
        speedups[i] = alone / shared;
    }
    double speedup = be_median(speedups, BE_COUNT(speedups));
    if (speedup > 1.1) {
        self->exact = conventional;
        self->exact_speedup = speedup;
    }
    return BE_OK;
}

static be_status run_exact(be_tuner *self) {
    size_t count = self->exact_quality.count;
    be_measurement run;
    be_study_tell(self->study, "exact run %zu", count + 1);
    BE_TRY(run_in_time(self, &self->exact, self->study->seed + (count ? EXACT_SEEDS + count : 0),
                       &run));
    bool has_failed = run.verdict == BE_VERDICT_DIVERGED || run.verdict == BE_VERDICT_MISSED;
    const char *how = run.verdict == BE_VERDICT_MISSED ? "misses the target" : "diverges";
    if (run.verdict == BE_VERDICT_OK) {
        be_sample_add(&self->exact_quality, be_tuner_quality(self, &run));
        be_sample_add(&self->exact_final, run.quality);
        be_sample_add(&self->exact_second_quality, run.second_quality);
        be_sample_add(&self->exact_seconds, run.train_seconds);
    }
    if (count == 0)
        self->first_exact_run = run;
    return has_failed && count == 0
               ? BE_FAIL(BE_ERROR_INPUT, "even the exact run %s, so there is nothing to tune", how)
               : BE_OK;
}

/* Each further exact run sharpens every comparison, so they get up to 40% of the time. */
static be_status run_exact_seeds(be_tuner *self, double limit) {
    BE_TRY(run_exact(self));
    double each = self->first_exact_run.wall_seconds;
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
    be_sample quality, final, second_quality, seconds;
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
    be_setting_spell(self->study, &candidate->setting, NULL, options);
    *found = (confirmation){0};
    for (size_t seeds = 1; seeds <= MOST_SEEDS; seeds++) {
        be_measurement run;
        be_study_tell(self->study, "confirming %s, seed %zu", options, seeds);
        BE_TRY(
            run_in_time(self, &candidate->setting, self->study->seed + FRESH_SEEDS + seeds, &run));
        bool is_ok = run.verdict == BE_VERDICT_OK, was_stopped = run.verdict == BE_VERDICT_STOPPED;
        if (is_ok) {
            be_sample_add(&found->quality, be_tuner_quality(self, &run));
            be_sample_add(&found->final, run.quality);
            be_sample_add(&found->second_quality, run.second_quality);
            be_sample_add(&found->seconds, run.train_seconds);
        }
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
        found->holds = leaves_room && loss + Z_SCORE * error <= self->bound;
        /* More seeds cannot shrink the exact runs' share of the error. */
        bool is_futile =
            loss - Z_SCORE * error > SHARE_OF_BOUND * self->bound ||
            loss + Z_SCORE * best_error > self->bound + (seeds < ENOUGH_SEEDS ? error / 2 : 0);
        if (found->holds ? seeds >= ENOUGH_SEEDS : is_futile)
            break;
    }
    found->holds &= found->seconds.mean < self->exact_seconds.mean;
    return BE_OK;
}

/* Whether `failed` drops something and `setting` drops all of that too, so that it will also fail.
 */
static bool drops_as_much(const be_study *study, const be_setting *setting,
                          const be_setting *failed) {
    bool drops = false;
    for (size_t i = 0; i < failed->count; i++) {
        const be_option_value *option = &failed->options[i];
        if (!be_option_drops(study, option->name) || strcmp(option->value, "0") == 0)
            continue;
        if (!be_setting_is(setting, option->name, option->value))
            return false;
        drops = true;
    }
    return drops;
}

static int compare_candidates(const void *left, const void *right) {
    const be_candidate *a = left, *b = right;
    return (a->seconds > b->seconds) - (a->seconds < b->seconds);
}

/* `why_not` is NULL if a faster setting was found, and otherwise `found` is. */
static be_status conclude(const be_tuner *self, const be_setting *setting,
                          const confirmation *found, const char *why_not, be_tuning *tuning) {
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
            options, speedup, be_measure_title(self->quality_name), quality, found->quality.count,
            exact);
    *tuning = (be_tuning){.quality_name = self->quality_name,
                          .second_name = self->study->extras.second_name,
                          .second_quality = be_sample_mean(why_not ? &self->exact_second_quality
                                                                   : &found->second_quality),
                          .was_found = !why_not,
                          .speedup = speedup,
                          .quality = quality,
                          .exact_quality = exact,
                          .max_loss = self->bound,
                          .fresh_seeds = why_not ? 0 : found->quality.count,
                          .exact_seeds = self->exact_quality.count,
                          .runs = self->runs};
    BE_TRY(be_arena_text(&self->study->arena, options, &tuning->options));
    return be_arena_text(&self->study->arena, conclusion, &tuning->conclusion);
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
            !found.holds && drops_as_much(self->study, &other->setting, &one->setting);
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

static be_status tune(be_tuner *self, double limit, be_tuning *tuning) {
    BE_TRY(choose_exact(self));
    be_options options;
    be_algorithm algorithm;
    BE_TRY(be_setting_apply(self->study, &self->exact, 0, &options, &algorithm));
    self->sign = algorithm.lower_is_better ? -1 : 1;
    BE_TRY(be_arena_text(&self->study->arena, algorithm.quality_name, &self->quality_name));
    BE_TRY(run_exact_seeds(self, limit));
    if (self->exact_quality.count > 0)
        BE_TRY(be_tuner_search(self, be_now() + 0.4 * (self->deadline - be_now())));
    choice best = {0};
    BE_TRY(choose(self, &best));
    if (best.candidate)
        return conclude(self, &best.candidate->setting, &best.found, NULL, tuning);
    return conclude(self, &self->exact, NULL,
                    self->exact_quality.count == 0
                        ? "Not even one exact run fits in the --time-limit"
                        : "No faster setting was confirmed to be within the bound",
                    tuning);
}

/* A loss is in points unless the user names the measure, so that a bound which was written for
 * accuracy stays as strict under a measure that runs from 0 to 1. */
static double find_bound(const be_study *study) {
    double point = study->extras.is_share ? 0.01 : 1;
    if (isnan(study->max_loss))
        return DEFAULT_BOUND * point;
    if (study->measure[0] || !study->extras.is_share)
        return study->max_loss;
    be_note("--max-loss %g is in points, and so %g of the measure; with --measure it is in that "
            "measure's units",
            study->max_loss, study->max_loss * point);
    return study->max_loss * point;
}

be_status be_tune(be_study *study, be_tuning *tuning) {
    for (size_t i = 0; i < study->lists.count; i++) {
        const be_option_list *list = &study->lists.items[i];
        if (list->values.count > 1 && !be_option_relaxes(study, list->name))
            return BE_FAIL(BE_ERROR_ARGUMENT,
                           "--%s takes one value in tuning, since it changes the exact result",
                           list->name);
    }
    double limit = DEFAULT_SECONDS;
    const be_option_list *given = be_find_list(&study->lists, "time-limit");
    if (given)
        BE_TRY(be_option_real(given->name, given->values.items[0], BE_RANGE_POSITIVE, &limit));
    be_tuner *self; /* Its candidates would fill a small thread's stack. */
    BE_TRY(BE_NEW(self, 1));
    self->study = study;
    self->bound = find_bound(study);
    self->deadline = be_now() + limit;
    be_status status = tune(self, limit, tuning);
    free(self);
    return status;
}
