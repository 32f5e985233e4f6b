/* A study's state, and the calls between its parts.
 *
 * The user's lists of values give settings (setting.h), and each setting is run in trials. A sweep
 * keeps their measurements in a record (record.h), from which the summary follows (summary.h). */
#ifndef BE_STUDY_STUDY_H
#define BE_STUDY_STUDY_H

#include "study/summary.h"

#include <besteffort/study.h>

/* An option, and the values to try. */
typedef struct be_option_list {
    const char *name;
    be_texts values;
} be_option_list;

typedef BE_LIST(be_option_list) be_option_lists;

/* What the library's own subjects add to a be_subject, whose `user` these functions get. */
typedef struct be_subject_extras {
    const char *second_name; /* Of a second measure, which is taken at the end of each run. */
    be_status (*measure_second)(be_run *run, void *user, double *quality);
    /* Calls be_add_untrained for each rival that needs no training. The run has been evaluated. */
    be_status (*measure_untrained)(be_run *run, void *user);
    bool is_share; /* The quality runs from 0 to 1, so that a point of it is 0.01. */
} be_subject_extras;

struct be_study {
    /* What the user has set. A text that is not set is "". */
    be_arena option_arena;
    be_option_lists lists;
    const char *folder, *events, *command, *measure, *data_name;
    size_t repeats;
    uint64_t seed;
    double target, max_loss;
    bool tunes, characterizes, follows_paper, wants_pdf, skips_profile, counts_conflicts;
    const volatile sig_atomic_t *interrupt;
    be_note_fn *on_run;
    void *on_run_user;

    /* These last for one call of be_study_run or be_study_merge. */
    be_subject subject;
    be_subject_extras extras;
    double knob_defaults[BE_MAX_KNOBS];
    bool has_steps; /* Not a plain loop, which has no parts to share, no rows to lock and no probe.
                     */
    bool can_converge; /* The algorithm has a test of its own for stopping. */
    size_t precisions; /* As in be_algorithm. */
    be_profile *profile;
    be_arena arena;
    be_record record;

    /* These last until the next such call, and are empty unless the latest succeeded. */
    const char *conclusion;
    be_buffer result;
};

be_status be_study_run_with(be_study *study, const be_subject *subject, be_subject_extras extras);
be_status be_add_untrained(be_study *study, const char *name, double quality);

/* Tells the user's `on_run` what is about to run. */
void be_study_tell(const be_study *study, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
be_status be_study_check_interrupt(const be_study *study);

/* From subject.c. The two that find something give NULL if there is none. */
const be_knob *be_find_knob(const be_study *study, const char *name);
be_option_list *be_find_list(const be_option_lists *lists, const char *name);
bool be_option_drops(const be_study *study, const char *name);
/* Whether the option changes only how work is shared, dropped or rounded, so that the baseline
 * lacks it. */
bool be_option_relaxes(const be_study *study, const char *name);
/* Sequential, at 32 bits with nothing dropped, and the first value of every other list. */
be_setting be_baseline_setting(const be_study *study);
/* The baseline's setting, but in the default mode on all CPUs. */
be_setting be_parallel_setting(const be_study *study);
/* Spells options for `train`, without the one named `omitted`, which may be NULL. */
void be_setting_spell(const be_study *study, const be_setting *setting, const char *omitted,
                      char text[BE_OPTIONS_SIZE]);
/* Sets the knobs, and describes the run with its defaults filled in. */
be_status be_setting_apply(const be_study *study, const be_setting *setting, uint64_t seed,
                           be_options *options, be_algorithm *algorithm);
/* Fills in `has_steps` and `precisions`, and checks the options that depend on the algorithm. */
be_status be_inspect_subject(be_study *study);

/* A trial is one run of one setting. */
typedef struct be_trial {
    const be_setting *setting;
    uint64_t seed;
    bool is_own_code, is_profiled, ignores_target;
    /* If not 0, only the speed is measured, for this many seconds and one epoch at most. */
    double timing_seconds;
    /* If not NULL, this is asked as the run goes whether to stop it early. */
    bool (*should_prune)(const be_progress *progress, void *user);
    void *user;
} be_trial;

/* A run that diverges is no failure: its verdict says so. */
be_status be_trial_run(be_study *study, const be_trial *trial, be_measurement *measured);

/* Fills in the record's untrained references. */
be_status be_measure_untrained(be_study *study);

/* Fills in the record's configurations. */
be_status be_plan_configurations(be_study *study);
be_status be_sweep(be_study *study);
be_status be_characterize(be_study *study);
be_status be_tune(be_study *study, be_tuning *tuning);

#endif
