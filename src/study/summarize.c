/* From runs to speed-ups, intervals, the tolerance and the Pareto front. */
#include "study/statistics.h"
#include "study/summary.h"

#include <string.h>

typedef struct analysis {
    be_arena *arena;
    const be_record *record;
    be_summary *summary;
    BE_LIST(be_recorded_run) baselines;
    double sign; /* A quality times this is better when it is higher. */
} analysis;

static double finite_or_nan(double value) {
    return isfinite(value) ? value : NAN;
}

static double quality_after(const be_measurement *run, size_t epochs) {
    double quality = run->quality;
    for (size_t i = 0; i < run->curve.count; i++)
        if (run->curve.items[i].epoch <= epochs)
            quality = run->curve.items[i].quality;
    return quality;
}

/* Runs that stop at a target all end near it, so their spread is taken after equal work. */
static void measure_baseline(analysis *self) {
    be_summary *summary = self->summary;
    double target = self->record->work.target;
    bool has_target = !isnan(target);
    size_t fewest_epochs = SIZE_MAX;
    summary->comparison = has_target ? BE_AT_EQUAL_QUALITY : BE_AT_EQUAL_WORK;
    for (size_t i = 0; i < self->baselines.count; i++) {
        const be_measurement *run = &self->baselines.items[i].measured;
        fewest_epochs = be_min(fewest_epochs, run->epochs);
        if (!has_target && (run->stop == BE_STOP_CONVERGED || run->stop == BE_STOP_PATIENCE))
            summary->comparison = BE_TO_CONVERGENCE;
    }
    be_sample ends = {0}, spread = {0};
    for (size_t i = 0; i < self->baselines.count; i++) {
        const be_measurement *run = &self->baselines.items[i].measured;
        be_sample_add(&ends, run->quality);
        be_sample_add(&spread, has_target ? quality_after(run, fewest_epochs) : run->quality);
    }
    summary->tolerance = spread.count > 1 && !isnan(ends.mean) ? spread.most - spread.least : NAN;
    summary->level = has_target ? target : be_sample_mean(&ends) - self->sign * summary->tolerance;
}

static bool reaches_level(const analysis *self, double quality) {
    return be_reaches_level(self->record, self->summary, quality);
}

static double seconds_to_level(const analysis *self, const be_measurement *run) {
    for (size_t i = 0; i < run->curve.count; i++)
        if (reaches_level(self, run->curve.items[i].quality))
            return run->curve.items[i].train_seconds;
    return reaches_level(self, run->quality) ? run->train_seconds : NAN;
}

/* The samples from one configuration's runs. */
typedef struct tally {
    be_sample quality, second_quality, quality_change, seconds, epochs, work_share, conflicts,
        rescheduled;
    be_sample log_speedups, log_speedups_to_level;
    size_t profiled_runs;
    bool has_unequal_work;
} tally;

static be_status add_profile(be_arena *arena, be_standing *sums, const be_measurement *run) {
    for (size_t i = 0; i < run->workers.count; i++) {
        if (i == sums->workers.count)
            BE_TRY(BE_APPEND(arena, sums->workers, (be_worker_profile){0}));
        be_worker_profile *sum = &sums->workers.items[i];
        for (size_t a = 0; a < BE_ACTIVITY_COUNT; a++)
            sum->seconds[a] += run->workers.items[i].seconds[a];
        BE_TRY(be_add_event_counts(arena, &sum->events, &run->workers.items[i].events));
    }
    return be_add_event_counts(arena, &sums->events, &run->events);
}

static void divide_events(be_event_counts *sums, double runs) {
    for (size_t i = 0; i < sums->count; i++)
        sums->items[i].count /= runs;
}

static void divide_profile(be_standing *sums, double runs) {
    divide_events(&sums->events, runs);
    for (size_t i = 0; i < sums->workers.count; i++) {
        for (size_t a = 0; a < BE_ACTIVITY_COUNT; a++)
            sums->workers.items[i].seconds[a] /= runs;
        divide_events(&sums->workers.items[i].events, runs);
    }
}

static void compare_with_baseline(const analysis *self, tally *samples, const be_measurement *run,
                                  const be_measurement *baseline) {
    double share = (double)run->iterations / (double)baseline->iterations;
    double speedup = baseline->train_seconds / run->train_seconds;
    if (self->summary->comparison == BE_AT_EQUAL_WORK)
        speedup *= share;
    bool both_ended = run->verdict == BE_VERDICT_OK && baseline->verdict == BE_VERDICT_OK;
    samples->has_unequal_work |= share != 1;
    be_sample_add(&samples->quality_change, run->quality - baseline->quality);
    be_sample_add(&samples->work_share, share);
    be_sample_add(&samples->log_speedups, both_ended ? log(speedup) : NAN);
    be_sample_add(&samples->log_speedups_to_level,
                  log(seconds_to_level(self, baseline) / seconds_to_level(self, run)));
}

static void add_samples(const analysis *self, tally *samples, const be_recorded_run *recorded) {
    const be_measurement *run = &recorded->measured;
    be_sample_add(&samples->quality, run->quality);
    be_sample_add(&samples->second_quality, run->second_quality);
    be_sample_add(&samples->seconds, run->train_seconds);
    be_sample_add(&samples->epochs, (double)run->epochs);
    be_sample_add(&samples->conflicts, run->is_own_code ? NAN : run->conflicts);
    be_sample_add(&samples->rescheduled, run->is_own_code ? NAN : (double)run->rescheduled);
    samples->profiled_runs += run->workers.count > 0;
    for (size_t i = 0; i < self->baselines.count; i++)
        if (be_same_round(recorded, &self->baselines.items[i]))
            compare_with_baseline(self, samples, run, &self->baselines.items[i].measured);
}

static double mean_of(const be_sample *sample) {
    return finite_or_nan(be_sample_mean(sample));
}

static be_estimate arithmetic_mean(const be_sample *sample) {
    double mean = mean_of(sample), margin = be_sample_margin(sample);
    return (be_estimate){mean, finite_or_nan(mean - margin), finite_or_nan(mean + margin)};
}

static be_estimate geometric_mean(const be_sample *logarithms) {
    double mean = be_sample_mean(logarithms), margin = be_sample_margin(logarithms);
    return (be_estimate){finite_or_nan(exp(mean)), finite_or_nan(exp(mean - margin)),
                         finite_or_nan(exp(mean + margin))};
}

static be_status add_standing(const analysis *self, size_t index) {
    be_standing one = {.configuration = &self->record->configurations.items[index]};
    tally samples = {0};
    for (size_t i = 0; i < self->record->runs.count; i++) {
        const be_recorded_run *run = &self->record->runs.items[i];
        if (run->configuration != index)
            continue;
        one.runs++;
        one.diverged += run->measured.verdict == BE_VERDICT_DIVERGED;
        one.missed += run->measured.verdict == BE_VERDICT_MISSED;
        one.saturated += run->measured.saturated;
        add_samples(self, &samples, run);
        BE_TRY(add_profile(self->arena, &one, &run->measured));
    }
    divide_profile(&one, (double)samples.profiled_runs);
    one.verdict = one.diverged > 0 ? BE_VERDICT_DIVERGED
                  : one.missed > 0 ? BE_VERDICT_MISSED
                  : one.runs == 0  ? BE_VERDICT_NOT_RUN
                                   : BE_VERDICT_OK;
    one.speedup = geometric_mean(&samples.log_speedups);
    one.quality = arithmetic_mean(&samples.quality);
    one.second_quality = arithmetic_mean(&samples.second_quality);
    one.quality_change = arithmetic_mean(&samples.quality_change);
    one.is_deterministic = one.configuration->threads == 1 ||
                           !be_setting_is(&one.configuration->setting, "mode", "relaxed");
    one.speedup_to_level = geometric_mean(&samples.log_speedups_to_level);
    one.is_within_tolerance = one.verdict == BE_VERDICT_OK && reaches_level(self, one.quality.mean);
    one.did_equal_work = !samples.has_unequal_work;
    one.work_share = mean_of(&samples.work_share);
    one.train_seconds = mean_of(&samples.seconds);
    one.epochs = mean_of(&samples.epochs);
    one.conflicts = mean_of(&samples.conflicts);
    one.rescheduled = mean_of(&samples.rescheduled);
    BE_TRY(be_add_event_counts(self->arena, &self->summary->events, &one.events));
    return BE_APPEND(self->arena, self->summary->standings, one);
}

static bool dominates(const analysis *self, const be_standing *one, const be_standing *other) {
    double faster = one->speedup.mean - other->speedup.mean;
    double better = self->sign * (one->quality.mean - other->quality.mean);
    return faster >= 0 && better >= 0 && (faster > 0 || better > 0);
}

static void mark_pareto_front(const analysis *self) {
    be_standing *all = self->summary->standings.items;
    size_t count = self->summary->standings.count;
    for (size_t i = 0; i < count; i++) {
        all[i].is_pareto = isfinite(all[i].speedup.mean);
        for (size_t other = 0; other < count; other++)
            all[i].is_pareto &= !dominates(self, &all[other], &all[i]);
    }
}

/* The latest run's reason is the one that is kept. */
static be_status note_missing_event(const analysis *self, be_missing_event event) {
    be_missing_events *known = &self->summary->missing_events;
    for (size_t i = 0; i < known->count; i++) {
        if (strcmp(known->items[i].name, event.name) == 0) {
            known->items[i] = event;
            return BE_OK;
        }
    }
    return BE_APPEND(self->arena, *known, event);
}

be_status be_summarize(be_arena *arena, const be_record *record, be_summary *summary) {
    analysis self = {arena, record, summary, .sign = record->work.lower_is_better ? -1 : 1};
    *summary = (be_summary){0};
    for (size_t i = 0; i < record->runs.count; i++) {
        const be_recorded_run *run = &record->runs.items[i];
        if (run->configuration == 0)
            BE_TRY(BE_APPEND(arena, self.baselines, *run));
        for (size_t e = 0; e < run->measured.missing_events.count; e++)
            BE_TRY(note_missing_event(&self, run->measured.missing_events.items[e]));
    }
    measure_baseline(&self);
    BE_TRY(add_standing(&self, 0));
    for (size_t i = 1; i < record->configurations.count; i++)
        BE_TRY(add_standing(&self, i));
    mark_pareto_front(&self);
    return be_recommend(arena, record, summary);
}
