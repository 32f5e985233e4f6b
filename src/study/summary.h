/* The summary is what follows from a record: the speed-ups, the tolerance, the Pareto front and a
 * conclusion. A number that cannot be given is NAN. */
#ifndef BE_STUDY_SUMMARY_H
#define BE_STUDY_SUMMARY_H

#include "study/record.h"

enum { BE_OPTIONS_SIZE = 1024 }; /* The most bytes that a spelt setting takes. */

typedef enum be_speedup_basis {
    BE_AT_EQUAL_WORK,
    BE_AT_EQUAL_QUALITY,
    BE_TO_CONVERGENCE
} be_speedup_basis;

/* A mean, and its 95% confidence interval. */
typedef struct be_estimate {
    double mean, low, high;
} be_estimate;

/* How one configuration did over all its runs. */
typedef struct be_standing {
    const be_configuration *configuration;
    be_verdict verdict; /* The worst of its runs'. */
    size_t runs, diverged, missed, saturated;
    be_estimate speedup, quality, second_quality, speedup_to_level;
    be_estimate quality_change; /* From the baseline's run in the same round. */
    bool is_within_tolerance, is_pareto, did_equal_work, is_deterministic;
    bool is_recommended;
    bool is_tied; /* The repeats cannot tell its speed from the recommended setting's. */
    /* The rest are means for a run. */
    double work_share; /* Its iterations over the baseline's. */
    double train_seconds, epochs, conflicts, rescheduled;
    be_worker_profiles workers;
    be_event_counts events;
} be_standing;

typedef struct be_summary {
    const char *conclusion;
    be_speedup_basis comparison;
    double tolerance;
    double level;                   /* The worst quality that is within the tolerance. */
    BE_LIST(be_standing) standings; /* One for each of the record's configurations. */
    be_missing_events missing_events;
    be_event_counts events; /* Every event that a standing has, with the sum of their means. */
} be_summary;

/* What tuning ends with. */
typedef struct be_tuning {
    const char *options, *conclusion, *quality_name;
    const char *second_name; /* Or NULL. */
    bool was_found;          /* If not, the options are the exact ones. */
    double speedup, quality, second_quality, exact_quality, max_loss;
    size_t fresh_seeds, exact_seeds, runs;
} be_tuning;

/* The summary points into the record. */
be_status be_summarize(be_arena *arena, const be_record *record, be_summary *summary);

/* For be_summarize: marks the setting to recommend and those tied with it, and concludes. */
be_status be_recommend(be_arena *arena, const be_record *record, be_summary *summary);

static inline bool be_reaches_level(const be_record *record, const be_summary *summary,
                                    double quality) {
    return record->work.lower_is_better ? quality <= summary->level : quality >= summary->level;
}

/* A measure's name as prose has it, such as "MAP" for "map". */
const char *be_measure_title(const char *quality_name);

/* These make the JSON that be_study_result gives. */
be_status be_summary_to_json(const be_record *record, const be_summary *summary, be_buffer *text);
be_status be_tuning_to_json(const be_tuning *tuning, be_buffer *text);

/* These write report.html with its plots, and runs.csv. */
be_status be_write_report(const be_record *record, const be_summary *summary, const char *folder,
                          bool wants_pdf);
be_status be_write_runs_csv(be_arena *arena, const be_record *record, const char *folder);

#endif
