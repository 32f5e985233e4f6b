/* MAP on held-out links while training, read from the parts where they lie.
 *
 * It is the measure of be_ssi_evaluate, on an even sample of the queries. In a large corpus a
 * query's held-out links are ranked among an even sample of the documents, which gives a higher
 * figure at a cost that does not grow. */
#ifndef BE_SSI_RANKING_H
#define BE_SSI_RANKING_H

#include "ssi/full.h"

enum { BE_RANKED_QUERIES = 1024, BE_RANKED_DOCUMENTS = 5120 };

/* Fill in the first five, and leave the rest at zero. It is set up at its first use. */
typedef struct be_ranking {
    const be_ssi_task *task;
    const be_full *full; /* NULL for the basic variant. */
    be_embed_fn *embed;
    const be_links *held_out;
    size_t most_queries;

    size_t query_count, candidate_count;
    uint32_t *queries, *candidates, *targets;
    size_t *starts; /* Of each query's targets. */
    /* What the signals add: for each target, and in fixed point for each query and candidate. */
    float *target_signals;
    int16_t *candidate_signals;
} be_ranking;

void be_ranking_destroy(be_ranking *ranking);

be_status be_measure_map(be_ranking *ranking, be_run *run, double *map);

#endif
