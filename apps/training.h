/* What every training command shares: its options, progress, signals and summary. */
#ifndef BE_APPS_TRAINING_H
#define BE_APPS_TRAINING_H

#include "command.h"
#include "signals.h"

#include <limits.h>

/* A study takes the first as lists. The second are for a single run. */
extern const option_spec RUNTIME_OPTIONS[], TRAINING_OPTIONS[];

#define COUNT_CONFLICTS_OPTION                                                                     \
    {                                                                                              \
        "count-conflicts", NULL,                                                                   \
            "In the relaxed mode, count conflicts even where that slows the run", SETTING          \
    }

#define EVENTS_OPTION                                                                              \
    { "events", "LIST", "Also count these libpfm4 events, for each worker", SETTING }

typedef struct training {
    be_options options;
    char default_checkpoint[PATH_MAX];
    /* Progress. */
    bool is_quiet, on_terminal, has_shown;
    double started, next_line_at, line_interval;
    json_t *quality_facts; /* To follow the quality in report_training, which frees them. */
} training;

/* Reads the options. Ctrl-C and SIGTERM give a checkpoint once the caller has loaded its input and
 * called defer_signals, or at the latest once the run has reported some progress. */
be_status begin_training(invocation *call, training *job);

/* Call it after training, whose status it passes on. An interrupt becomes a failure that says how
 * to resume. `progress` is NULL after a failure. */
be_status end_training(const training *job, be_status status, const be_progress *progress);

/* Call it once the model is saved. It prints the summary, and removes a checkpoint that has served.
 */
be_status report_training(const invocation *call, const training *job, const be_progress *progress);

/* be_options.on_progress, with a training as its user. */
void show_progress(const be_progress *progress, void *user);

#endif
