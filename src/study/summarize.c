/* From runs to speed-ups, intervals, the tolerance, the Pareto front and a conclusion. */
#include "base/number.h"
#include "study/statistics.h"
#include "study/study.h"

#include <string.h>

typedef enum comparison { EQUAL_WORK, EQUAL_QUALITY, TO_CONVERGENCE } comparison;

typedef struct analysis {
    const json_t *work, *runs;
    json_t *baselines; /* Its runs. */
    const char *quality;
    double sign; /* Times a quality, the higher the better. */
    comparison kind;
    double tolerance, baseline_quality, level;
} analysis;

static double quality_after(const json_t *run, size_t epochs) {
    json_t *point;
    double quality = be_real_at(run, "quality");
    BE_EACH(point, json_object_get(run, "curve")) {
        if (be_json_real(json_array_get(point, 0)) <= (double)epochs)
            quality = be_json_real(json_array_get(point, 2));
    }
    return quality;
}

/* Runs that stop at a target all end near it, so their spread is taken after equal work. */
static void measure_baseline(analysis *self) {
    size_t fewest_epochs = SIZE_MAX;
    json_t *run;
    self->kind = isnan(be_real_at(self->work, "target")) ? EQUAL_WORK : EQUAL_QUALITY;
    BE_EACH(run, self->baselines) {
        const char *stop = be_text_at(run, "stop");
        fewest_epochs = be_min(fewest_epochs, be_count_at(run, "epochs"));
        if (self->kind == EQUAL_WORK &&
            (strcmp(stop, "converged") == 0 || strcmp(stop, "patience") == 0))
            self->kind = TO_CONVERGENCE;
    }
    be_sample ends = {0}, spread = {0};
    BE_EACH(run, self->baselines) {
        be_sample_add(&ends, be_real_at(run, "quality"));
        be_sample_add(&spread, self->kind == EQUAL_QUALITY ? quality_after(run, fewest_epochs)
                                                           : be_real_at(run, "quality"));
    }
    self->baseline_quality = be_sample_mean(&ends);
    self->tolerance = spread.count > 1 && !isnan(ends.mean) ? spread.most - spread.least : NAN;
    self->level = self->kind == EQUAL_QUALITY
                      ? be_real_at(self->work, "target")
                      : self->baseline_quality - self->sign * self->tolerance;
}

static double seconds_to_level(const analysis *self, const json_t *run) {
    json_t *point;
    BE_EACH(point, json_object_get(run, "curve")) {
        if (self->sign * (be_json_real(json_array_get(point, 2)) - self->level) >= 0)
            return be_json_real(json_array_get(point, 1));
    }
    return self->sign * (be_real_at(run, "quality") - self->level) >= 0
               ? be_real_at(run, "train_seconds")
               : NAN;
}

typedef struct tally {
    be_sample quality, seconds, epochs, work_share, conflicts, rescheduled;
    be_sample speedups, level_speedups; /* Logarithms. */
    size_t diverged, missed;
    bool skips;
    json_t *workers, *events; /* Sums, and last their count. */
    size_t profiles;
} tally;

static void add_sums(json_t *sums, json_t *values) {
    const char *key;
    json_t *value;
    json_object_foreach(values, key, value) {
        if (!json_is_object(value))
            json_object_set_new(
                sums, key,
                be_json_number(be_json_real(value) +
                               (json_object_get(sums, key) ? be_real_at(sums, key) : 0)));
    }
}

static void add_profile(tally *sum, const json_t *run) {
    json_t *worker;
    sum->profiles += json_object_get(run, "workers") != NULL;
    add_sums(sum->events, json_object_get(run, "events"));
    BE_EACH(worker, json_object_get(run, "workers")) {
        if (worker_index == json_array_size(sum->workers))
            json_array_append_new(sum->workers, json_pack("{s{}}", "events"));
        json_t *own = json_array_get(sum->workers, worker_index);
        add_sums(own, worker);
        add_sums(json_object_get(own, "events"), json_object_get(worker, "events"));
    }
}

static void divide_sums(json_t *sums, size_t count) {
    const char *key;
    json_t *value;
    json_object_foreach(sums, key, value) {
        json_real_set(value, json_real_value(value) / (double)count);
    }
}

static void add_run(const analysis *self, tally *sum, const json_t *run) {
    sum->diverged += be_trial_is(run, "diverged");
    sum->missed += be_trial_is(run, "missed");
    be_sample_add(&sum->quality, be_real_at(run, "quality"));
    be_sample_add(&sum->seconds, be_real_at(run, "train_seconds"));
    be_sample_add(&sum->epochs, be_real_at(run, "epochs"));
    be_sample_add(&sum->conflicts, be_real_at(run, "conflicts"));
    be_sample_add(&sum->rescheduled, be_real_at(run, "rescheduled"));
    add_profile(sum, run);
    json_t *baseline;
    BE_EACH(baseline, self->baselines) {
        if (!be_same_round(run, baseline))
            continue;
        double share = be_real_at(run, "iterations") / be_real_at(baseline, "iterations");
        double ratio = be_real_at(baseline, "train_seconds") / be_real_at(run, "train_seconds");
        bool both_ended = be_trial_is(run, "ok") && be_trial_is(baseline, "ok");
        sum->skips |= share != 1;
        be_sample_add(&sum->work_share, share);
        be_sample_add(&sum->speedups,
                      !both_ended ? NAN : log(self->kind == EQUAL_WORK ? ratio * share : ratio));
        be_sample_add(&sum->level_speedups,
                      log(seconds_to_level(self, baseline) / seconds_to_level(self, run)));
    }
}

static void put_interval(json_t *facts, const char *name, const be_sample *sample,
                         bool is_logarithm) {
    static const char *const SUFFIXES[] = {"", "_low", "_high"};
    double mean = be_sample_mean(sample), margin = be_sample_margin(sample);
    const double values[] = {mean, mean - margin, mean + margin};
    for (size_t i = 0; i < BE_COUNT(values); i++) {
        char key[128];
        be_format(key, sizeof key, "%s%s", name, SUFFIXES[i]);
        json_object_set_new(facts, key, be_json_number(is_logarithm ? exp(values[i]) : values[i]));
    }
}

static json_t *describe_configuration(const analysis *self, const json_t *planned, size_t index) {
    tally sum = {.workers = json_array(), .events = json_object()};
    json_t *value;
    BE_EACH(value, self->runs) {
        if (be_count_at(value, "configuration") == index)
            add_run(self, &sum, value);
    }
    divide_sums(sum.events, sum.profiles);
    BE_EACH(value, sum.workers) {
        divide_sums(value, sum.profiles);
        divide_sums(json_object_get(value, "events"), sum.profiles);
    }
    const char *status = sum.diverged > 0         ? "diverged"
                         : sum.missed > 0         ? "missed"
                         : sum.seconds.count == 0 ? "not run"
                                                  : "ok";
    json_t *facts =
        json_pack("{sssssssbsIsbsssIsIsI}", "name", be_text_at(planned, "name"), "options",
                  be_text_at(planned, "options"), "series", be_text_at(planned, "series"),
                  "baseline", index == 0, "threads", (json_int_t)be_count_at(planned, "threads"),
                  "oversubscribed", be_flag_at(planned, "oversubscribed"), "status", status, "runs",
                  (json_int_t)sum.seconds.count, "diverged", (json_int_t)sum.diverged, "missed",
                  (json_int_t)sum.missed);
    put_interval(facts, "speedup", &sum.speedups, true);
    put_interval(facts, self->quality, &sum.quality, false);
    put_interval(facts, "speedup_to_level", &sum.level_speedups, true);
    bool is_within =
        strcmp(status, "ok") == 0 && self->sign * (sum.quality.mean - self->level) >= 0;
    json_object_update_new(
        facts, json_pack("{sbsbsbsososososososo}", "within_tolerance", is_within, "pareto", false,
                         "equal_work", !sum.skips, "work_share",
                         be_json_number(be_sample_mean(&sum.work_share)), "train_seconds",
                         be_json_number(be_sample_mean(&sum.seconds)), "epochs",
                         be_json_number(be_sample_mean(&sum.epochs)), "conflicts",
                         be_json_number(be_sample_mean(&sum.conflicts)), "rescheduled",
                         be_json_number(be_sample_mean(&sum.rescheduled)), "workers", sum.workers,
                         "events", sum.events));
    return facts;
}

static void mark_front(const analysis *self, json_t *configurations) {
    json_t *one, *other;
    BE_EACH(one, configurations) {
        bool is_on_front = isfinite(be_real_at(one, "speedup"));
        BE_EACH(other, configurations) {
            double faster = be_real_at(other, "speedup") - be_real_at(one, "speedup");
            double better =
                self->sign * (be_real_at(other, self->quality) - be_real_at(one, self->quality));
            is_on_front &= !(faster >= 0 && better >= 0 && (faster > 0 || better > 0));
        }
        json_object_set_new(one, "pareto", json_boolean(is_on_front));
    }
}

static json_t *conclude(const analysis *self, const json_t *configurations) {
    static const char *const MEASURES[] = {"at equal work", "to the target", "to convergence"};
    json_t *baseline = json_array_get(configurations, 0), *best = baseline, *one;
    const char *against = be_flag_at(self->work, "own_code") ? "the serial code" : "sequential";
    char text[2 * BE_OPTIONS_SIZE], interval[64] = "from one round";
    BE_EACH(one, configurations) {
        if (be_flag_at(one, "within_tolerance") &&
            be_real_at(one, "speedup") > be_real_at(best, "speedup"))
            best = one;
    }
    if (isfinite(be_real_at(best, "speedup_low")))
        be_format(interval, sizeof interval, "95%% interval %.2f to %.2f",
                  be_real_at(best, "speedup_low"), be_real_at(best, "speedup_high"));
    if (!be_trial_is(baseline, "ok"))
        be_format(text, sizeof text, "No speed-up can be given, since the baseline itself %s.",
                  be_trial_is(baseline, "missed")     ? "missed the target"
                  : be_trial_is(baseline, "diverged") ? "diverged"
                                                      : "has not run");
    else if (best == baseline)
        be_format(text, sizeof text,
                  "No setting that stays within the tolerance is faster than %s.", against);
    else
        be_format(
            text, sizeof text,
            "The fastest setting %s, %s, is %.2f times as fast as %s %s (%s%s), with %s %.4g "
            "against %.4g.",
            self->kind == EQUAL_QUALITY ? "that always reaches the target" : "within the tolerance",
            be_text_at(best, "options"), be_real_at(best, "speedup"), against, MEASURES[self->kind],
            interval, be_real_at(best, "speedup_low") <= 1 ? ", so perhaps no faster" : "",
            self->quality, be_real_at(best, self->quality), self->baseline_quality);
    return json_string(text);
}

be_status be_summarize(const json_t *record, json_t **summary) {
    static const char *const COMPARISONS[] = {"equal work", "equal quality", "to convergence"};
    analysis self = {.work = json_object_get(record, "work"),
                     .runs = json_object_get(record, "runs"),
                     .baselines = json_array()};
    self.quality = be_text_at(self.work, "quality");
    self.sign = be_flag_at(self.work, "lower_is_better") ? -1 : 1;
    json_t *value, *configurations = json_array(), *missing = json_object();
    int failed = 0;
    BE_EACH(value, self.runs) {
        if (be_count_at(value, "configuration") == 0)
            failed |= json_array_append(self.baselines, value);
        json_object_update(missing, json_object_get(value, "missing_events"));
    }
    measure_baseline(&self);
    BE_EACH(value, json_object_get(record, "configurations")) {
        failed |= json_array_append_new(configurations,
                                        describe_configuration(&self, value, value_index));
    }
    mark_front(&self, configurations);
    *summary = json_pack(
        "{sosssssososbsososOsOsO}", "conclusion", conclude(&self, configurations), "comparison",
        COMPARISONS[self.kind], "quality", self.quality, "tolerance",
        be_json_number(self.tolerance), "level", be_json_number(self.level), "complete",
        be_flag_at(record, "complete"), "configurations", configurations, "missing_events", missing,
        "character", json_object_get(record, "character"), "machines",
        json_object_get(record, "machines"), "commands", json_object_get(record, "commands"));
    json_decref(self.baselines);
    return *summary && !failed ? BE_OK : be_fail_memory();
}
