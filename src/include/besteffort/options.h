/* How a run is executed, how much it may relax, and when it stops. */
#ifndef BESTEFFORT_OPTIONS_H
#define BESTEFFORT_OPTIONS_H

#include <besteffort/profile.h>
#include <besteffort/team.h>

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#define BE_DEFAULT_SEED 1
#define BE_MAX_BATCH 65536
#define BE_MAX_LOOP_BATCH 16777216 /* For strata and lanes. */
#define BE_MAX_LANES 1024
#define BE_MAX_GRID 128

typedef enum be_mode {
    BE_MODE_LOCKSTEP,     /* A batch reads one state of the model, then writes in order. */
    BE_MODE_SEQUENTIAL,   /* One thread, in order. */
    BE_MODE_CONVENTIONAL, /* In order, with the parts shared among threads. */
    BE_MODE_RELAXED       /* Threads run whole iterations on the shared model, racing. */
} be_mode;

/* For the relaxed mode only. */
typedef enum be_mitigation {
    BE_MITIGATE_NONE,         /* Writes may be lost. */
    BE_MITIGATE_ATOMIC_WRITE, /* A row is locked while it is written. */
    BE_MITIGATE_ATOMIC,       /* And while it is read. */
    BE_MITIGATE_RESCHEDULE    /* An iteration that cannot claim all its rows starts again. */
} be_mitigation;

struct be_progress;

/* Set up with be_options_init. Strings and pointers must outlive the run. */
typedef struct be_options {
    size_t size;

    be_mode mode;
    be_mitigation mitigation;
    be_backend backend;
    size_t threads; /* 0: be_available_cpus(). */
    /* How many of them share the parts, in the lockstep and conventional modes. 0: no more than
     * there are CPUs, since further owners could not run at once and would only cut the rows finer.
     */
    size_t owners;
    uint64_t seed;
    double rate; /* 0: the algorithm's default. */

    /* Iteration i starts only after all up to i - batch have finished or been dropped.
     * 0: the algorithm's default, or for parts 1 in the sequential and conventional modes. */
    size_t batch;
    /* The share of iterations to skip, at random. */
    double drop_share;
    /* An item that has settled this many times running is skipped from the next epoch on, but for
     * one turn in eight, which checks that it is still settled. 0: never. */
    size_t drop_settled;

    size_t epochs;     /* At most this many. 0: the algorithm's default. */
    double target;     /* Stop at this quality. NAN: none. */
    size_t patience;   /* Stop after this many epochs with no new best, and end on the best. 0: the
                        * algorithm's default. */
    double time_limit; /* In seconds. 0: none. */

    const char *checkpoint; /* Where an interrupted run is saved. NULL: nowhere. */
    /* Also save as the run goes, this many seconds apart, and at its end. 0: as often as costs
     * about 5% of the time. Negative: only when interrupted. */
    double checkpoint_seconds;
    bool resume;     /* Start from `checkpoint`. */
    const char *log; /* A CSV file that gets a row for each epoch. */

    /* The run stops between two batches once this is non-zero. A signal handler may set it. */
    const volatile sig_atomic_t *interrupt;
    /* Called on the run's thread after each epoch, and several times a second within one. */
    void (*on_progress)(const struct be_progress *progress, void *user);
    void *progress_user;
    be_profile *profile; /* To be filled in by the run. NULL: nothing is measured. */

    /* These two shape the result, and bound how many threads can work. */
    size_t lanes; /* 0: the algorithm's default, or fewer in a small batch. */
    size_t grid;  /* The groups of rows on each side of the strata. 0: as suits the batch. */
    /* Racing threads count their conflicts only where that costs little, unless this is set. */
    bool count_conflicts;
    bool quiet; /* Give no note that threads are left idle. */

    /* The bits of the hot loop: 32, or 16 or 8 if the algorithm offers them. 0: those of the
     * checkpoint that is resumed, or else the algorithm's default. */
    size_t precision;
} be_options;

/* Fills in the defaults. Pass sizeof(be_options). */
BE_API void be_options_init(be_options *options, size_t size);

/* Sets an option from text, by its command-line name without the dashes: mode, mitigate, backend,
 * threads, owners, seed, rate, batch, lanes, grid, precision, drop-share, drop-settled, epochs,
 * target, patience, time-limit, checkpoint, checkpoint-every or log; or resume or count-conflicts,
 * whose value is NULL. Keeps a path's pointer. */
BE_API be_status be_options_set(be_options *options, const char *name, const char *value);

/* Applies every `--name value` or `--name=value` in a program's arguments and removes it, leaving
 * the program's name and its operands. An unknown option is an error. */
BE_API be_status be_options_parse(be_options *options, int *argc, char **argv);

/* An option of a program's own. One of the two pointers is set, to what holds its default. */
typedef struct be_parameter {
    const char *name; /* Without the dashes. A list ends with one that has none. */
    size_t *count;
    double *real;
    double least, most;
} be_parameter;

/* Applies and removes these options only, so call it before be_study_parse and be_options_parse. */
BE_API be_status be_parameters_parse(const be_parameter *parameters, int *argc, char **argv);

/* Fails if a value is out of range or two options contradict each other, for an algorithm of parts.
 * A loop also takes a batch in the modes that run in order, and a larger one. */
BE_API be_status be_options_check(const be_options *options);

/* The names that be_options_set reads; NULL for a value that has none. */
BE_API const char *be_mode_name(be_mode mode);
BE_API const char *be_mitigation_name(be_mitigation mitigation);
BE_API const char *be_backend_name(be_backend backend);

#endif
