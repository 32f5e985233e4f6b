/* GLVQ's options and inputs, as train, study and tune take them. */
#ifndef BE_APPS_GLVQ_SETUP_H
#define BE_APPS_GLVQ_SETUP_H

#include "tables.h"

/* The knobs are those that a study takes as lists. */
extern const option_spec GLVQ_OPTIONS[], GLVQ_KNOBS[];

typedef struct glvq_setup {
    be_glvq_options options;
    be_samples *samples, *validation, *start;
    be_glvq_model *initial;
    size_t *class_prototypes;
    double *class_weights;
} glvq_setup;

/* Reads the first operand, and all that GLVQ_OPTIONS name. Start from zero, and call release_glvq
 * even if this fails. */
be_status load_glvq(const invocation *call, glvq_setup *setup);
void release_glvq(glvq_setup *setup);

#endif
