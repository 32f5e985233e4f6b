/* All that a training run needs, set up once so that any number of runs can use it in turn. */
#ifndef BE_GLVQ_TRAINER_H
#define BE_GLVQ_TRAINER_H

#include "glvq/steps.h"

typedef struct be_glvq_trainer {
    be_glvq_steps steps; /* First, since the algorithm's user is both. */
    be_glvq_options options;
    be_samples samples, validation;
    be_glvq_model *model;
    be_samples *validation_copy;
    uint32_t *members, *predictions;
    size_t *member_starts;
    float *squares, *class_weights;
    char settings[512];
} be_glvq_trainer;

/* What the arguments point to must outlive the trainer. Call be_glvq_trainer_destroy even if this
 * fails. `scaling` is one that was chosen before for these samples and options, or NULL. */
be_status be_glvq_trainer_create(be_glvq_trainer *trainer, const be_samples *samples,
                                 const be_glvq_options *options, const be_scaling *scaling);
void be_glvq_trainer_destroy(be_glvq_trainer *trainer);

be_algorithm be_glvq_trainer_algorithm(be_glvq_trainer *trainer, const be_options *options);
/* Copies a run's weights and metric into a model of the trainer's shape. */
be_status be_glvq_read_run(be_run *run, be_glvq_model *model);

#endif
