/* A study's state, and its parts.
 *
 * A *setting* is a JSON object of options, name to text. The *record* is all that has been
 * measured, as study.json holds it; the *summary* is what follows from that, as users get it. */
#ifndef BE_STUDY_STUDY_H
#define BE_STUDY_STUDY_H

#include "base/json.h"
#include "base/memory.h"

#include <besteffort/profile.h>
#include <besteffort/study.h>

enum { BE_OPTIONS_SIZE = 1024 };

struct be_study {
    json_t *lists;  /* For each option, an array of its values. */
    json_t *single; /* The folder, the events and the command. */
    size_t repeats;
    uint64_t seed;
    double target, max_loss;
    bool tunes, characterizes, follows_paper, wants_pdf, skips_profile;
    const volatile sig_atomic_t *interrupt;
    be_note_fn *on_run;
    void *watcher;

    be_subject subject;
    double knob_defaults[BE_MAX_KNOBS];
    be_profile *profile;
    json_t *record, *summary;
    char *result;
};

static inline const char *be_study_folder(const be_study *study) {
    return be_text_at(study->single, "study");
}

void be_study_tell(const be_study *study, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
be_status be_study_check_interrupt(const be_study *study);

/* settings.c */
const be_knob *be_find_knob(const be_study *study, const char *name);
bool be_option_drops(const be_study *study, const char *name);
/* Whether the option changes only how work is shared or dropped, so that the baseline lacks it. */
bool be_option_relaxes(const be_study *study, const char *name);
/* Sequential, with nothing dropped, and the first value of every other list. */
json_t *be_baseline_setting(const be_study *study);
/* A copy of the baseline's setting, in the default mode on all CPUs. */
json_t *be_parallel_setting(const be_study *study);
/* Removes the options that do not apply to the setting's mode. */
void be_setting_trim(json_t *setting);
void be_setting_put(json_t *setting, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* As options for `train`, without the one named `omitted`, which may be NULL. */
void be_setting_spell(const be_study *study, const json_t *setting, const char *omitted,
                      char *text);
/* Sets the knobs, and describes the run. */
be_status be_setting_apply(const be_study *study, const json_t *setting, uint64_t seed,
                           be_options *options, be_algorithm *algorithm);

/* plan.c: the configurations, with the baseline first. */
be_status be_plan_configurations(const be_study *study, json_t *configurations);

/* trial.c: a run's result has `status`: "ok", "missed", "diverged" or "stopped". */
typedef struct be_trial {
    const json_t *setting;
    uint64_t seed;
    bool is_own_code, is_profiled, ignores_target;
    /* Only for its speed: one epoch at most, and this many seconds. 0: a whole run. */
    double probe_seconds;
    /* Asked as the run goes whether to give it up. May be NULL. */
    bool (*is_hopeless)(const be_progress *progress, void *user);
    void *user;
} be_trial;

be_status be_trial_run(const be_study *study, const be_trial *trial, json_t **result);
bool be_trial_is(const json_t *result, const char *status);

/* record.c */
json_t *be_describe_machine(void);
be_status be_record_load(const char *folder, json_t **record);
be_status be_record_save(const be_study *study);
/* Takes the value over. */
void be_record_add_once(json_t *list, json_t *value);
be_status be_record_merge(json_t *record, json_t *other, const char *other_folder);

static inline bool be_same_round(const json_t *run, const json_t *other) {
    return be_count_at(run, "round") == be_count_at(other, "round") &&
           json_equal(json_object_get(run, "study"), json_object_get(other, "study"));
}

/* The rest, each in a file of its name. */
be_status be_sweep(be_study *study);
be_status be_tune(be_study *study);
be_status be_characterize(be_study *study);
be_status be_summarize(const json_t *record, json_t **summary);
be_status be_report(const be_study *study);
be_status be_write_runs_csv(const be_study *study);

/* The experiments of be_characterize. Each adds to `findings`. */
typedef be_status be_experiment_fn(const be_study *study, json_t *findings);
be_experiment_fn be_trace_writes, be_perturb, be_split_traffic;

#endif
