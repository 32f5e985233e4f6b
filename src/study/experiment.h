/* The experiments of --characterize, and what those that use a probe share. */
#ifndef BE_STUDY_EXPERIMENT_H
#define BE_STUDY_EXPERIMENT_H

#include "runtime/probe.h"
#include "study/study.h"

/* Each fills in its own member of the findings. */
typedef be_status be_experiment_fn(be_study *study, be_findings *findings);
be_experiment_fn be_trace_writes, be_perturb, be_split_traffic;

static inline size_t be_model_bytes(const be_algorithm *algorithm) {
    size_t values = 0;
    for (size_t t = 0; t < BE_MAX_TABLES; t++)
        values = be_plus(values, be_times(algorithm->tables[t].rows, algorithm->tables[t].columns));
    return be_times(values, sizeof(float));
}

/* The working memory of each iteration of a batch. */
static inline size_t be_iteration_bytes(const be_algorithm *algorithm) {
    const be_table *table = &algorithm->tables[0];
    size_t extent = table->split == BE_SPLIT_ROWS ? table->rows : table->columns;
    size_t parts = table->part_size ? be_divide_up(extent, table->part_size) : 1;
    return be_plus(algorithm->data_size, be_times(parts, algorithm->partial_size));
}

/* Starts the baseline, and runs it to where experiments begin: its 10,000th iteration, as in Meng
 * et al., or the end of its first epoch or first third. Destroy the probe even if this fails. */
static inline be_status be_experiment_begin(const be_study *study, be_algorithm *algorithm,
                                            be_probe **probe) {
    be_options options;
    be_setting baseline = be_baseline_setting(study);
    *probe = NULL;
    BE_TRY(be_setting_apply(study, &baseline, study->seed, &options, algorithm));
    BE_TRY(be_study_check_interrupt(study));
    algorithm->default_patience = 0; /* It would keep a second copy of the model. */
    BE_TRY(be_probe_create(algorithm, &options, probe));
    size_t third = be_probe_iterations_left(*probe) / 3;
    return be_probe_advance(*probe, be_min(be_min(10000, algorithm->epoch_length), third));
}

/* How many iterations an experiment may then follow. One that carries much data stands for many
 * samples, and takes as long. */
static inline size_t be_experiment_length(const be_algorithm *algorithm, const be_probe *probe) {
    enum { MOST = 10000, FEWEST = 256, MOST_BYTES = 256 << 20 };
    size_t affordable = be_max(FEWEST, MOST_BYTES / be_max(algorithm->data_size, 1));
    return be_min(be_min(MOST, affordable), be_probe_iterations_left(probe));
}

#endif
