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
    float *squares, *class_weights, *centres;
    double prototype_factor; /* On the usual number for a class. 0 where no class needed one. */
    size_t saved_precision;
    char settings[640];
} be_glvq_trainer;

#define BE_FACTOR_SETTING "the factor on the default --prototypes"
#define BE_OFFSET_SETTING "the sigmoid's offset"

/* What was chosen before for these samples and options. What is NULL or 0 is chosen anew. */
typedef struct be_glvq_choices {
    const be_scaling *scaling;
    double prototype_factor;
    size_t precision;
    bool has_no_offset;
} be_glvq_choices;

/* What the arguments point to must outlive the trainer. Call be_glvq_trainer_destroy even if this
 * fails. */
be_status be_glvq_trainer_create(be_glvq_trainer *trainer, const be_samples *samples,
                                 const be_glvq_options *options, be_glvq_choices chosen);
void be_glvq_trainer_destroy(be_glvq_trainer *trainer);

static inline size_t be_glvq_class_size(const be_glvq_trainer *trainer, size_t label) {
    return trainer->member_starts[label + 1] - trainer->member_starts[label];
}

/* Gives the model its shape, for a start from the scaled samples. `factor` is as in the choices. */
be_status be_glvq_count_prototypes(be_glvq_trainer *self, double factor);

be_algorithm be_glvq_trainer_algorithm(be_glvq_trainer *trainer, const be_options *options);
/* Copies a run's weights and metric into a model of the trainer's shape. */
be_status be_glvq_read_run(be_run *run, be_glvq_model *model);

#endif
