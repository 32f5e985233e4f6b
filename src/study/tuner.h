/* Tuning: the fastest setting whose quality is within a bound of the exact result's.
 *
 * A search changes one option at a time, on one seed, and prunes a run as soon as it cannot win.
 * One run says little about quality, so what it finds is then tried on fresh seeds: first a setting
 * that looks safe, so that there is an answer when time runs out, and then the bolder ones. */
#ifndef BE_STUDY_TUNER_H
#define BE_STUDY_TUNER_H

#include "study/statistics.h"
#include "study/study.h"

enum { BE_MOST_CANDIDATES = 256 };

typedef struct be_candidate {
    be_setting setting;
    double seconds;      /* The training time, which is estimated if the run was pruned. */
    double wall_seconds; /* This includes setting up and evaluating. */
    bool is_rejected, looks_safe;
} be_candidate;

typedef struct be_tuner {
    be_study *study;
    double bound; /* The most quality that may be lost. */
    double sign;  /* A quality times this is better when it is higher. */
    double deadline;
    const char *quality_name;
    size_t runs;

    /* The faster of the sequential and conventional modes, which give the same model. */
    be_setting exact;
    double exact_speedup;
    be_measurement first_exact_run;
    be_sample exact_quality, exact_final, exact_second_quality, exact_seconds;

    be_candidate candidates[BE_MOST_CANDIDATES];
    size_t count;
} be_tuner;

/* A run is compared by its mean quality over its last eighth, which is less noisy than its final
 * quality. */
double be_tuner_quality(const be_tuner *self, const be_measurement *run);

/* How much worse than the exact result a quality is; 0 or less for a run that reaches a target. */
double be_tuner_loss(const be_tuner *self, double quality);

/* Gives the time that the whole run would take, from its first moments. */
be_status be_tuner_estimate_seconds(be_tuner *self, const be_setting *setting, double *seconds);
be_status be_tuner_search(be_tuner *tuner, double until);

#endif
