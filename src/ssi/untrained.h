/* What TF-IDF reaches on a trainer's validation links, measured as its runs are. */
#ifndef BE_SSI_UNTRAINED_H
#define BE_SSI_UNTRAINED_H

#include "ssi/trainer.h"

/* Of 1 + the links into a document, by which its TF-IDF score is multiplied. */
#define BE_POPULARITY_POWER 0.35F

/* `run` is one of the trainer's, and lends its threads. */
be_status be_measure_tfidf(const be_ssi_trainer *trainer, be_run *run, bool adds_popularity,
                           double *quality);

#endif
