/* What each relaxation buys and costs, for any algorithm on the runtime: a study of settings that
 * ends in a report, or a search for the fastest settings within a bound. docs/study.md has the
 * methods, and the keys of the result. */
#ifndef BESTEFFORT_STUDY_H
#define BESTEFFORT_STUDY_H

#include <besteffort/run.h>

#define BE_MAX_KNOBS 8

/* A setting of the algorithm's own, which a study can sweep. */
typedef struct be_knob {
    const char *name; /* As an option, without the dashes. */
    double *value;    /* Set before each run. What it holds at the start is its default. */
    /* For a knob that drops work, and drops none at 0: values for tuning to try, with commas
     * between them. It is then 0 in the baseline, and wherever no list names it. */
    const char *dropping;
} be_knob;

/* A named setting, for a study with no lists: {"DR-Atomic", "--mode relaxed --mitigate atomic"}. */
typedef struct be_preset {
    const char *name, *options;
} be_preset;

/* Owned by the library; later versions may add fields. */
typedef struct be_outcome {
    double quality;
    double seconds;      /* Of training. Left at 0: the whole call's. */
    uint64_t iterations; /* Left at 0: those of all the epochs. */
} be_outcome;

/* Set `size` to sizeof(be_subject), and leave what is not needed at zero. */
typedef struct be_subject {
    size_t size;
    /* The algorithm, which needs a measure of quality. If it depends on the knobs or the options,
     * give `describe` instead, which is called before each run. */
    const be_algorithm *algorithm;
    be_status (*describe)(void *user, const be_options *options, be_algorithm *algorithm);
    void *user;

    be_knob knobs[BE_MAX_KNOBS]; /* Up to the first with no name. */
    const be_preset *presets;    /* Likewise. NULL: the paper's modes, and lockstep. */
    const char *fixed_options;   /* Goes before the options of every result. */

    /* Your own serial code, to measure against in place of the sequential mode. It should follow
     * the seed, rate, epochs and target of `options`. */
    be_status (*baseline)(void *user, const be_options *options, be_outcome *outcome);

    /* The numbers that dropping goes by, to show their distribution. NULL: the model's values. */
    const float *weights;
    size_t weight_count;
} be_subject;

typedef struct be_study be_study;

BE_API be_status be_study_create(be_study **study);
BE_API void be_study_destroy(be_study *study);

/* Sets an option by its name without the dashes, copying the value.
 *   With a value:  study (the folder to write to), repeats, seed, target, events, max-loss,
 *                  measure (which must be one that the subject has), and command and data-name
 *                  (to show in the report).
 *   With NULL:     tune, characterize, paper, pdf, no-profile, count-conflicts.
 *   With a list:   a knob, or what be_options_set takes but for the checkpoint and the log. In
 *                  tuning, time-limit bounds the search. */
BE_API be_status be_study_set(be_study *study, const char *name, const char *value);

/* If a program's arguments hold `--study FOLDER` or `--tune`, makes a study of all its options and
 * removes them, as be_options_parse does. Otherwise changes nothing, and gives NULL. */
BE_API be_status be_study_parse(int *argc, char **argv, be_study **study);

/* Once `interrupt` is non-zero, the study stops and fails; the runs that it finished are saved.
 * `on_run` is told of each run before it starts. Either may be NULL. A NULL study is ignored. */
BE_API void be_study_watch(be_study *study, const volatile sig_atomic_t *interrupt,
                           be_note_fn *on_run, void *user);

/* Runs the study, going on from any part of it that its folder holds, or tunes. A study writes
 * report.html, runs.csv and study.json, and runs gnuplot if that is installed. */
BE_API be_status be_study_run(be_study *study, const be_subject *subject);

/* Writes the report again from the saved runs of one or more studies of the same work. */
BE_API be_status be_study_merge(be_study *study, const char *const *folders, size_t count);

/* After either succeeds: a paragraph, and a JSON object. They stay the study's, until it is
 * run or merged again. Otherwise, and for a NULL study, they are "" and "{}". Any byte of the
 * subject's texts that is not UTF-8 is read as Windows-1252. */
BE_API const char *be_study_conclusion(const be_study *study);
BE_API const char *be_study_result(const be_study *study);

#endif
