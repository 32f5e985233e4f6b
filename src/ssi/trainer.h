/* All that a run on the links needs, set up once so that any number of runs can use it in turn. */
#ifndef BE_SSI_TRAINER_H
#define BE_SSI_TRAINER_H

#include "ssi/ranking.h"
#include "ssi/validate.h"

/* A checkpoint of `full` from version 0.1.0 lacks this setting. */
#define BE_RUN_SETTING "the links in a run"

/* The validation MAP of a run so far. It starts the run's global state, which is checkpointed. */
typedef struct be_map_history {
    double first, best;
    double gain, largest_gain; /* Over the best before it: of the latest epoch, and of any. */
} be_map_history;

typedef struct be_ssi_trainer {
    be_full full; /* First, since the algorithm's user is both. `basic` uses only its task. */
    const be_corpus *corpus;
    be_ssi_options options;
    be_links *own_validation, *links;
    be_validator validator;
    be_ranking ranking;
    char settings[512];

    /* These may be set before be_ssi_trainer_algorithm. */
    bool measures_map;     /* The quality is MAP, and not accuracy. */
    size_t ranked_queries; /* 0: BE_RANKED_QUERIES. */
    bool is_plain;         /* See be_grouping_create. */
    /* If this is set before a run's first epoch, MAP chooses the best model, whatever the quality.
     */
    be_map_history *history;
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
/* Whether MAP chooses the model of a run with these options, which then needs a history. Given no
 * rule for stopping, the algorithm is also made to end as soon as the MAP levels off. */
bool be_ssi_trainer_follow_map(const be_ssi_trainer *trainer, const be_options *options,
                               be_algorithm *algorithm);
/* Frees the memory that only a run needs. */
void be_ssi_trainer_free_run(be_ssi_trainer *trainer);

#endif
