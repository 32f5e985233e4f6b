/* What every training command shares: its options, progress, signals and summary. */
#ifndef BE_APPS_TRAINING_H
#define BE_APPS_TRAINING_H

#include "command.h"

#include <limits.h>

extern const option_spec TRAINING_OPTIONS[];

typedef struct training {
    be_options options;
    char default_checkpoint[PATH_MAX];
    /* Progress. */
    bool on_terminal, has_shown;
    double started, next_line_at, line_interval;
} training;

/* Reads the options, and from then on turns Ctrl-C and SIGTERM into a checkpoint. */
be_status begin_training(const invocation *call, training *job);

/* Follows the training, whose status it passes on. An interrupt becomes a failure that says how to
 * resume. `progress` is NULL after a failure. */
be_status end_training(const training *job, be_status status, const be_progress *progress);

/* Follows the saving of the model: prints the summary, and removes a checkpoint that has served. */
be_status report_training(const invocation *call, const training *job, const be_progress *progress);

/* be_options.on_progress, with a training as its user. */
void show_progress(const be_progress *progress, void *user);

#endif
