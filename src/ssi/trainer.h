/* All that a run on the links needs, set up once so that any number of runs can use it in turn. */
#ifndef BE_SSI_TRAINER_H
#define BE_SSI_TRAINER_H

#include "ssi/validate.h"

typedef struct be_ssi_trainer {
    be_full full; /* First, since the algorithm's user is both. `basic` uses only its task. */
    const be_corpus *corpus;
    be_ssi_options options;
    be_links *own_validation, *links;
    be_validator validator;
    char settings[512];
} be_ssi_trainer;

/* Divides the links. Every option must be filled in. What the arguments point to must outlive the
 * trainer. Call be_ssi_trainer_destroy even if this fails. */
be_status be_ssi_trainer_create(be_ssi_trainer *trainer, const be_corpus *corpus,
                                const be_ssi_options *options);
void be_ssi_trainer_destroy(be_ssi_trainer *trainer);

/* Gets ready for a run with the trainer's options, whose dimensions and thresholds may have
 * changed.
 */
be_status be_ssi_trainer_algorithm(be_ssi_trainer *trainer, const be_options *options,
                                   be_algorithm *algorithm);
/* Frees the memory that only a run needs. */
void be_ssi_trainer_free_run(be_ssi_trainer *trainer);

#endif
