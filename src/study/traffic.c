/* Section VI of Meng et al.: how much of the relaxed mode's lost scaling is memory traffic, and how
 * much is coherence traffic.
 *
 * Repeating a few iterations keeps what they touch in cache. Giving each thread a model of its own
 * then ends the sharing too. The rate is all but zero, so the share of iterations that write stays
 * the same throughout. */
#include "base/clock.h"
#include "study/experiment.h"
#include "study/statistics.h"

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

/* Gives the iterations a second of `copies` runs at once, each on `threads` threads. */
static be_status measure_throughput(experiment *self, size_t threads, size_t copies, size_t cycle,
                                    double *throughput) {
    be_status status = BE_OK;
    self->options.threads = threads;
    self->cycle = cycle;
    for (size_t i = 0; status == BE_OK && i < copies; i++)
        status = be_run_create(&self->algorithm, &self->options, &self->runs[i]);
    double start = be_now();
    if (status == BE_OK)
        status = be_parallel_for(copies > 1 ? self->team : NULL, copies, iterate_for_a_while, self);
    double seconds = be_now() - start;
    *throughput = 0;
    for (size_t i = 0; i < copies; i++) {
        *throughput +=
            self->runs[i] ? (double)be_run_progress(self->runs[i])->iterations / seconds : 0;
        be_run_destroy(self->runs[i]);
        self->runs[i] = NULL;
    }
    return status;
}

static be_status measure(const be_study *study, experiment *self, size_t threads,
                         be_findings *findings) {
    double as_is[ROUNDS], cached[ROUNDS], unshared[ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++) {
        double alone, alone_cached;
        BE_TRY(be_study_check_interrupt(study));
        BE_TRY(measure_throughput(self, 1, 1, 0, &alone));
        BE_TRY(measure_throughput(self, threads, 1, 0, &as_is[round]));
        BE_TRY(measure_throughput(self, 1, 1, CYCLE, &alone_cached));
        BE_TRY(measure_throughput(self, threads, 1, CYCLE, &cached[round]));
        BE_TRY(measure_throughput(self, 1, threads, CYCLE, &unshared[round]));
        as_is[round] /= alone;
        cached[round] /= alone_cached;
        unshared[round] /= alone_cached;
    }
    findings->traffic = (be_traffic_findings){
        threads, be_median(as_is, ROUNDS), be_median(cached, ROUNDS), be_median(unshared, ROUNDS)};
    return BE_OK;
}

be_status be_split_traffic(be_study *study, be_findings *findings) {
    experiment self = {0};
    be_setting setting = be_baseline_setting(study);
    be_setting_put(&setting, "mode", "relaxed");
    BE_TRY(be_setting_apply(study, &setting, study->seed, &self.options, &self.algorithm));
    self.options.rate *= 1e-6;
    self.options.time_limit = SECONDS;
    self.options.patience = self.algorithm.default_patience = 0;
    size_t copy_bytes = be_plus(be_model_bytes(&self.algorithm),
                                be_times(self.options.batch, be_iteration_bytes(&self.algorithm)));
    size_t affordable = be_max(be_memory_limit() / 2 / be_max(copy_bytes, 1), 2);
    size_t threads = be_min(be_min(be_available_cpus(), MOST_COPIES), affordable);
    BE_TRY(be_team_create(self.options.backend, threads, &self.team));
    be_status status = measure(study, &self, threads, findings);
    be_team_destroy(self.team);
    return status;
}
