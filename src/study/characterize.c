/* Is this workload forgiving? Runs the experiments that are not yet in the record. */
#include "study/statistics.h"
#include "study/study.h"

enum { LARGEST_BATCH = 4096, MOST_SEEDS = 3 };

static be_status try_batch(const be_study *study, json_t *setting, size_t batch, json_t *rows) {
    be_sample quality = {0};
    size_t diverged = 0;
    be_setting_put(setting, "batch", "%zu", batch);
    for (size_t i = 0; i < be_min(study->repeats, MOST_SEEDS); i++) {
        json_t *result;
        be_study_tell(study, "characterising: lockstep at batch %zu", batch);
        BE_TRY(be_trial_run(study, &(be_trial){setting, study->seed + i, .ignores_target = true},
                            &result));
        be_sample_add(&quality, be_real_at(result, "quality"));
        diverged += be_trial_is(result, "diverged");
        json_decref(result);
    }
    json_t *row = json_pack("{sIsosososI}", "batch", (json_int_t)batch, "quality",
                            be_json_number(quality.mean), "least", be_json_number(quality.least),
                            "most", be_json_number(quality.most), "diverged", (json_int_t)diverged);
    return json_array_append_new(rows, row) == 0 ? BE_OK : be_fail_memory();
}

static be_status try_batches(const be_study *study, json_t *findings) {
    json_t *setting = be_parallel_setting(study), *rows = json_array();
    be_status status =
        json_object_set_new(findings, "batches", rows) == 0 ? BE_OK : be_fail_memory();
    for (size_t batch = 1; status == BE_OK && batch <= LARGEST_BATCH; batch *= 4)
        status = try_batch(study, setting, batch, rows);
    json_decref(setting);
    return status;
}

be_status be_characterize(be_study *study) {
    static const struct {
        const char *key;
        be_experiment_fn *run;
    } EXPERIMENTS[] = {{"writes", be_trace_writes},
                       {"perturbations", be_perturb},
                       {"traffic", be_split_traffic},
                       {"batches", try_batches}};
    json_t *character = json_object_get(study->record, "character");
    for (size_t i = 0; i < BE_COUNT(EXPERIMENTS); i++) {
        if (json_object_get(character, EXPERIMENTS[i].key))
            continue;
        be_study_tell(study, "characterising: %s", EXPERIMENTS[i].key);
        json_t *findings = json_object();
        be_status status = EXPERIMENTS[i].run(study, findings);
        if (status == BE_OK && json_object_update(character, findings) != 0)
            status = be_fail_memory();
        json_decref(findings);
        if (status == BE_ERROR_DIVERGED)
            be_note("cannot measure the %s, since training diverges", EXPERIMENTS[i].key);
        else
            BE_TRY(status);
        BE_TRY(be_record_save(study));
    }
    return BE_OK;
}
