/* The record is all that a study has measured, as study.json holds it. Its lists and texts lie in
 * an arena, and its texts are valid UTF-8. A number that was not measured is NAN. */
#ifndef BE_STUDY_RECORD_H
#define BE_STUDY_RECORD_H

#include "study/findings.h"
#include "study/setting.h"

#include <besteffort/run.h>

#include <math.h>

enum { BE_RECORD_FORMAT = 1 };

/* What must be the same for runs to be compared: the data, and all of the baseline's settings. */
typedef struct be_work {
    const char *algorithm, *quality_name;
    bool lower_is_better;
    const char *digest;   /* Of be_algorithm.settings. */
    const char *baseline; /* Its options. */
    bool has_own_code;
    size_t epochs;
    double target;
    /* These two only describe the work, and may be "". */
    const char *data_name;
    const char *second_name; /* Of a second measure, which is taken at the end of each run. */
} be_work;

/* A quality that takes no training to reach. */
typedef struct be_reference {
    const char *name;
    double quality;
} be_reference;

typedef struct be_machine {
    const char *processor, *instruction_set, *system, *version;
    size_t cpus;
} be_machine;

/* A setting that the study runs once in each round. */
typedef struct be_configuration {
    const char *name;    /* Its preset's, or "". */
    const char *options; /* The setting, spelt for `train`. */
    const char *series;  /* The same without the threads, which names its line in a plot. */
    be_setting setting;
    size_t threads;
    bool is_oversubscribed, is_own_code;
} be_configuration;

typedef enum be_verdict {
    BE_VERDICT_OK,
    BE_VERDICT_MISSED, /* It did not reach the target. */
    BE_VERDICT_DIVERGED,
    BE_VERDICT_STOPPED, /* It was interrupted, or pruned in tuning. */
    BE_VERDICT_NOT_RUN,
    BE_VERDICT_COUNT
} be_verdict;

/* Their names in study.json. */
extern const char *const BE_VERDICT_NAMES[BE_VERDICT_COUNT];
extern const char *const BE_ACTIVITY_NAMES[BE_ACTIVITY_COUNT];

typedef struct be_event_count {
    const char *name;
    double count;
} be_event_count;

typedef BE_LIST(be_event_count) be_event_counts;

typedef struct be_missing_event {
    const char *name, *reason;
} be_missing_event;

typedef BE_LIST(be_missing_event) be_missing_events;

typedef struct be_worker_profile {
    double seconds[BE_ACTIVITY_COUNT];
    be_event_counts events;
} be_worker_profile;

typedef BE_LIST(be_worker_profile) be_worker_profiles;

/* A point of the learning curve, at the end of an epoch. */
typedef struct be_curve_point {
    size_t epoch;
    double train_seconds, quality;
} be_curve_point;

/* What is kept of one run. */
typedef struct be_measurement {
    be_verdict verdict;
    be_stop stop;
    double quality, second_quality, train_seconds, wall_seconds;
    uint64_t epochs, iterations, planned_iterations;

    /* The user's own serial code tells nothing of what follows. */
    bool is_own_code;
    double eval_seconds;
    uint64_t batch, dropped, settled, rescheduled;
    bool saturated;
    double conflicts; /* NAN if they were not counted. */
    BE_LIST(be_curve_point) curve;

    /* These are empty unless the run was profiled. */
    be_worker_profiles workers;
    be_event_counts events;
    be_missing_events missing_events;
} be_measurement;

typedef struct be_recorded_run {
    size_t configuration;
    const char *study_id; /* With the round, this pairs runs even after a merge. */
    size_t round;         /* Counts from 1. */
    uint64_t seed;
    be_measurement measured;
} be_recorded_run;

typedef struct be_record {
    be_work work;
    const char *id;
    uint64_t seed;
    bool is_complete, is_merged;
    BE_LIST(be_machine) machines;
    be_texts commands;
    BE_LIST(be_configuration) configurations; /* The baseline is the first. */
    BE_LIST(be_recorded_run) runs;
    BE_LIST(be_reference) untrained;
    be_findings findings;
} be_record;

/* These two read and write study.json in a folder. */
be_status be_record_load(be_arena *arena, const char *folder, be_record *record);
be_status be_record_save(const be_record *record, const char *folder);

be_status be_record_add_this_machine(be_arena *arena, be_record *record);
/* Does nothing if the record has the command already. */
be_status be_record_add_command(be_arena *arena, be_record *record, const char *command);

/* Whether the study that `planned` begins can go on from the runs of `saved`. */
bool be_record_can_resume(const be_record *planned, const be_record *saved);
/* Both records must lie in the arena. */
be_status be_record_merge(be_arena *arena, be_record *record, const be_record *other,
                          const char *other_folder);

bool be_same_round(const be_recorded_run *a, const be_recorded_run *b);

/* Sums the time that the workers spent on one activity. Gives NAN if there are none. */
double be_total_seconds(const be_worker_profiles *workers, be_activity activity);

/* Gives NAN for an event that is not among them. */
double be_event_count_of(const be_event_counts *events, const char *name);
/* Adds counts to the sums of the same names, which it appends if they are new. */
be_status be_add_event_counts(be_arena *arena, be_event_counts *sums, const be_event_counts *more);

/* How many times as long the whole run is as the part of it that was measured. */
static inline double be_whole_over_part(const be_measurement *measured) {
    return (double)measured->planned_iterations /
           fmax((double)(measured->iterations + measured->dropped), 1);
}

#endif
