/* Section VI of Meng et al.: how much of the relaxed mode's lost scaling is memory traffic, and how
 * much is coherence traffic.
 *
 * Repeating a few iterations keeps what they touch in cache. Giving each thread a model of its own
 * then ends the sharing too. The rate is all but zero, so the share of iterations that write stays
 * the same throughout. */
#include "base/clock.h"
#include "runtime/probe.h"
#include "study/statistics.h"
#include "study/study.h"

enum { ROUNDS = 5, CYCLE = 16, MOST_COPIES = 16 };
static const double SECONDS = 0.2;

typedef struct experiment {
    be_algorithm algorithm;
    be_options options;
    be_team *team;
    size_t cycle;
    be_run *runs[MOST_COPIES];
} experiment;

static be_status iterate_for_a_while(size_t copy, size_t worker, void *user) {
    (void)worker;
    const experiment *self = user;
    return be_iterate_in_cycle(self->runs[copy], self->cycle);
}

static be_status measure_rate(experiment *self, size_t threads, size_t copies, size_t cycle,
                              double *rate) {
    be_status status = BE_OK;
    self->options.threads = threads;
    self->cycle = cycle;
    for (size_t i = 0; status == BE_OK && i < copies; i++)
        status = be_run_create(&self->algorithm, &self->options, &self->runs[i]);
    double start = be_now();
    if (status == BE_OK)
        status = be_parallel_for(copies > 1 ? self->team : NULL, copies, iterate_for_a_while, self);
    double seconds = be_now() - start;
    *rate = 0;
    for (size_t i = 0; i < copies; i++) {
        *rate += self->runs[i] ? (double)be_run_progress(self->runs[i])->iterations / seconds : 0;
        be_run_destroy(self->runs[i]);
        self->runs[i] = NULL;
    }
    return status;
}

static be_status measure(const be_study *study, experiment *self, size_t threads,
                         json_t *findings) {
    double usual[ROUNDS], cached[ROUNDS], unshared[ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++) {
        double alone, alone_cached;
        BE_TRY(be_study_check_interrupt(study));
        BE_TRY(measure_rate(self, 1, 1, 0, &alone));
        BE_TRY(measure_rate(self, threads, 1, 0, &usual[round]));
        BE_TRY(measure_rate(self, 1, 1, CYCLE, &alone_cached));
        BE_TRY(measure_rate(self, threads, 1, CYCLE, &cached[round]));
        BE_TRY(measure_rate(self, 1, threads, CYCLE, &unshared[round]));
        usual[round] /= alone;
        cached[round] /= alone_cached;
        unshared[round] /= alone_cached;
    }
    json_t *found = json_pack("{sIsososo}", "threads", (json_int_t)threads, "as_is",
                              be_json_number(be_median(usual, ROUNDS)), "without_memory",
                              be_json_number(be_median(cached, ROUNDS)), "without_coherence",
                              be_json_number(be_median(unshared, ROUNDS)));
    return json_object_set_new(findings, "traffic", found) == 0 ? BE_OK : be_fail_memory();
}

be_status be_split_traffic(const be_study *study, json_t *findings) {
    size_t threads = be_min(be_available_cpus(), MOST_COPIES);
    if (threads == 1) {
        be_note("with one CPU there is no traffic between cores to measure");
        return BE_OK;
    }
    experiment self = {0};
    json_t *setting = be_baseline_setting(study);
    be_setting_put(setting, "mode", "relaxed");
    be_status status =
        be_setting_apply(study, setting, study->seed, &self.options, &self.algorithm);
    json_decref(setting);
    BE_TRY(status);
    self.options.rate *= 1e-6;
    self.options.time_limit = SECONDS;
    self.options.patience = 0;
    BE_TRY(be_team_create(self.options.backend, threads, &self.team));
    status = measure(study, &self, threads, findings);
    be_team_destroy(self.team);
    return status;
}
