/* What every training command shares: its options, progress, signals and summary. */
#ifndef BE_APPS_TRAINING_H
#define BE_APPS_TRAINING_H

#include "command.h"

#include <limits.h>

/* A study takes the first as lists. The second are for a single run. */
extern const option_spec RUNTIME_OPTIONS[], TRAINING_OPTIONS[];

#define EVENTS_OPTION                                                                              \
    { "events", "LIST", "Also count these libpfm4 events, for each worker", SETTING }

/* From now on Ctrl-C, SIGTERM and SIGHUP only set this flag. */
const volatile sig_atomic_t *catch_signals(void);

typedef struct training {
    be_options options;
    char default_checkpoint[PATH_MAX];
    /* Progress. */
    bool on_terminal, has_shown;
    double started, next_line_at, line_interval;
} training;

/* Reads the options, and from then on turns Ctrl-C and SIGTERM into a checkpoint. */
be_status begin_training(invocation *call, training *job);

/* Follows the training, whose status it passes on. An interrupt becomes a failure that says how to
 * resume. `progress` is NULL after a failure. */
be_status end_training(const training *job, be_status status, const be_progress *progress);

/* Follows the saving of the model: prints the summary, and removes a checkpoint that has served. */
be_status report_training(const invocation *call, const training *job, const be_progress *progress);

/* be_options.on_progress, with a training as its user. */
void show_progress(const be_progress *progress, void *user);

#endif
