/* Models of a part of the samples, which cross-validation and calibration both need. */
#ifndef BE_GLVQ_SUBSETS_H
#define BE_GLVQ_SUBSETS_H

#include "glvq/model.h"

/* The samples in order of class, and at random within each. */
typedef struct be_strata {
    uint32_t *members;
    size_t *starts; /* One more than there are classes. */
} be_strata;

/* Call be_strata_free even if this fails. */
be_status be_strata_create(be_strata *strata, const be_samples *samples, uint64_t seed);
void be_strata_free(be_strata *strata);

/* Trains a model that is only to predict with: it is not calibrated, gives no notes,
 * and is measured only if the options stop on that. `scaling` may be NULL. */
be_status be_glvq_train_aside(const be_samples *samples, const be_glvq_options *glvq_options,
                              const be_scaling *scaling, const be_options *options,
                              be_glvq_model **model);

#endif
