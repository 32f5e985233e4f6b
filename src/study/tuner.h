/* Tuning: the fastest setting whose quality is within a bound of the exact result's.
 *
 * A search changes one option at a time, on one seed, and gives up a run as soon as it cannot win.
 * One run says little about quality, so what it finds is then tried on fresh seeds: first a setting
 * that looks safe, so that there is an answer when time runs out, and then the bolder ones. */
#ifndef BE_STUDY_TUNER_H
#define BE_STUDY_TUNER_H

#include "study/statistics.h"
#include "study/study.h"

enum { BE_MOST_CANDIDATES = 256 };

typedef struct be_candidate {
    json_t *setting;
    double seconds;      /* Of training; estimated if the run was given up. */
    double wall_seconds; /* With setting up and measuring. */
    bool is_rejected, looks_safe;
} be_candidate;

typedef struct be_tuner {
    const be_study *study;
    double bound, sign, deadline;
    const char *quality_name;
    size_t runs;

    /* The faster of the sequential and conventional modes, which give the same model. */
    json_t *exact;
    double exact_speedup;
    json_t *first_exact_run;
    be_sample exact_quality, exact_final, exact_seconds;

    be_candidate candidates[BE_MOST_CANDIDATES];
    size_t count;
} be_tuner;

/* A run's quality, for comparing: the mean over its last eighth, which is less noisy than its end.
 */
double be_tuner_quality(const be_tuner *self, const json_t *result);

/* How much worse than the exact result a quality is; 0 or less for a run that reaches a target. */
double be_tuner_loss(const be_tuner *self, double quality);

/* Gives the time that the whole run would take, from its first moments. */
be_status be_tuner_probe(be_tuner *self, const json_t *setting, double *seconds);
be_status be_tuner_search(be_tuner *tuner, double until);

#endif
