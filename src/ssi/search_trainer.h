/* All that a run of the variant `search` needs, set up so that any number of runs can use it. */
#ifndef BE_SSI_SEARCH_TRAINER_H
#define BE_SSI_SEARCH_TRAINER_H

#include "ssi/contrastive.h"

typedef struct be_search_trainer {
    be_contrastive contrastive; /* First, since the algorithm's user is both. */
    const be_corpus *corpus;
    be_ssi_options options;
    float cosine_weight;
    char settings[512];

    /* To validate on the documents' own queries, or else on judgements. */
    be_pair *pairs;
    float *vectors, *blocks;
    be_ssi_model model;
    be_ssi_index *index;
} be_search_trainer;

/* Every option must be filled in. What the arguments point to must outlive the trainer. Call
 * be_search_trainer_destroy even if this fails. */
be_status be_search_trainer_create(be_search_trainer *trainer, const be_corpus *corpus,
                                   const be_ssi_options *options);
void be_search_trainer_destroy(be_search_trainer *trainer);

/* Gets ready for a run with the trainer's options, whose dimensions and thresholds may have
 * changed. */
be_status be_search_trainer_algorithm(be_search_trainer *trainer, const be_options *options,
                                      be_algorithm *algorithm);

#endif
