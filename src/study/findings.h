/* What the experiments of --characterize find. A number that could not be measured is NAN. */
#ifndef BE_STUDY_FINDINGS_H
#define BE_STUDY_FINDINGS_H

#include "study/arena.h"

/* In the order in which they run. */
typedef enum be_experiment {
    BE_EXPERIMENT_WRITES,
    BE_EXPERIMENT_PERTURBATIONS,
    BE_EXPERIMENT_TRAFFIC,
    BE_EXPERIMENT_BATCHES,
    BE_EXPERIMENT_COUNT
} be_experiment;

/* Their keys in study.json. */
extern const char *const BE_EXPERIMENT_NAMES[BE_EXPERIMENT_COUNT];

typedef struct be_bin {
    double from, to; /* A last bin that takes all the larger values ends at NAN. */
    double share;
} be_bin;

typedef BE_LIST(be_bin) be_distribution;

typedef struct be_collisions {
    size_t batch;
    double writes_colliding; /* The share of writes to a row that the batch has already written. */
    double rows_shared;      /* The share of written rows that have several writers. */
} be_collisions;

typedef struct be_write_findings {
    size_t iterations;
    double share_that_write;
    /* The share of the rows that an iteration writes, if it writes: its mean, and its spread. */
    double share_of_model;
    be_distribution distribution;
    BE_LIST(be_collisions) collisions;
    const char *weights_of; /* "data" or "model". */
    be_distribution weights;
} be_write_findings;

typedef struct be_recovery_point {
    size_t iterations; /* Since the perturbation. */
    double quality;    /* NAN once the run has diverged. */
} be_recovery_point;

typedef struct be_perturbation {
    size_t magnitude;     /* As a multiple of the usual update. */
    double wrong_choices; /* The share of iterations that would then write other rows. */
    BE_LIST(be_recovery_point) recovery;
} be_perturbation;

typedef struct be_perturbation_findings {
    double usual_update; /* The mean distance that a write moves a row. */
    BE_LIST(be_perturbation) magnitudes;
} be_perturbation_findings;

/* Speed-ups of the relaxed mode on `threads` over one thread. */
typedef struct be_traffic_findings {
    size_t threads;
    double as_is, without_memory, without_coherence;
} be_traffic_findings;

/* The mean and the range of the quality over several seeds. */
typedef struct be_batch_quality {
    size_t batch;
    double quality, least, most;
    size_t diverged;
} be_batch_quality;

typedef struct be_findings {
    /* The experiments that have finished, in that order. Only their members below are valid. */
    be_experiment finished[BE_EXPERIMENT_COUNT];
    size_t finished_count;
    be_write_findings writes;
    be_perturbation_findings perturbations;
    be_traffic_findings traffic;
    BE_LIST(be_batch_quality) batches;
} be_findings;

bool be_findings_have(const be_findings *findings, be_experiment experiment);
/* Takes what `from` holds of one experiment, unless that has finished already. */
void be_findings_add(be_findings *findings, const be_findings *from, be_experiment experiment);

#endif
