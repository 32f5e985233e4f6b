/* Is this workload forgiving? This runs the experiments that are not yet in the record. */
#include "study/experiment.h"
#include "study/statistics.h"

enum { BATCH_STEP = 4, LARGEST_BATCH = 4096, MOST_SEEDS = 3 };
/* A batch may take as many bytes as the model, or else this many. */
enum { LEAST_BATCH_ROOM = 64 << 20 };
/* A plain loop is tried from this many times below its default batch to this many above. */
enum { BELOW_DEFAULT = 64, ABOVE_DEFAULT = 16 };

static be_status try_batch(be_study *study, be_setting setting, size_t batch,
                           be_findings *findings) {
    be_sample quality = {0};
    size_t diverged = 0;
    be_setting_put_count(&setting, "batch", batch);
    for (size_t i = 0; i < be_min(study->repeats, MOST_SEEDS); i++) {
        be_measurement run;
        be_trial trial = {&setting, study->seed + i, .ignores_target = true};
        be_study_tell(study, "characterising: lockstep at batch %zu", batch);
        BE_TRY(be_trial_run(study, &trial, &run));
        be_sample_add(&quality, run.quality);
        diverged += run.verdict == BE_VERDICT_DIVERGED;
    }
    be_batch_quality found = {batch, quality.mean, quality.least, quality.most, diverged};
    return BE_APPEND(&study->arena, findings->batches, found);
}

static be_status try_batches(be_study *study, be_findings *findings) {
    be_options options;
    be_algorithm algorithm;
    be_setting setting = be_parallel_setting(study);
    BE_TRY(be_setting_apply(study, &setting, study->seed, &options, &algorithm));
    size_t smallest = 1, largest = LARGEST_BATCH;
    if (!be_can_probe(&algorithm)) {
        smallest = be_divide_up(options.batch, BELOW_DEFAULT);
        largest = be_min(options.batch * ABOVE_DEFAULT, BE_MAX_LOOP_BATCH);
    }
    size_t room = be_max(be_model_bytes(&algorithm), LEAST_BATCH_ROOM);
    for (size_t batch = smallest; batch <= largest; batch *= BATCH_STEP) {
        if (batch > smallest && be_times(batch, be_iteration_bytes(&algorithm)) > room) {
            be_note("batches of %zu and more are not tried, since they would take more memory than "
                    "the model",
                    batch);
            break;
        }
        BE_TRY(try_batch(study, setting, batch, findings));
    }
    return BE_OK;
}

static be_status run_experiment(be_study *study, be_experiment experiment) {
    static be_experiment_fn *const RUN[BE_EXPERIMENT_COUNT] = {be_trace_writes, be_perturb,
                                                               be_split_traffic, try_batches};
    const char *name = BE_EXPERIMENT_NAMES[experiment];
    if (experiment == BE_EXPERIMENT_TRAFFIC && be_available_cpus() == 1) {
        be_note("with one CPU there is no traffic between cores to measure");
        return BE_OK;
    }
    be_findings found = {0};
    be_study_tell(study, "characterising: %s", name);
    be_status status = RUN[experiment](study, &found);
    if (status == BE_ERROR_DIVERGED) {
        be_note("cannot measure the %s, since training diverges", name);
        return BE_OK;
    }
    BE_TRY(status);
    be_findings_add(&study->record.findings, &found, experiment);
    return be_record_save(&study->record, study->folder);
}

be_status be_characterize(be_study *study) {
    if (!study->has_steps)
        be_note("the writes, perturbations and traffic are not measured, since this algorithm runs "
                "its iterations in a loop of its own");
    for (be_experiment experiment = 0; experiment < BE_EXPERIMENT_COUNT; experiment++)
        if ((study->has_steps || experiment == BE_EXPERIMENT_BATCHES) &&
            !be_findings_have(&study->record.findings, experiment))
            BE_TRY(run_experiment(study, experiment));
    return BE_OK;
}
