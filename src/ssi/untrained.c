/* TF-IDF is `full` with no embedding and with fixed weights for two of its signals, so the same
 * code measures both, on the same queries, candidates and triples. */
#include "ssi/untrained.h"

/* Weights this large use all the bits in which be_ranking keeps a score, so that few tie. */
static const float MATCH_WEIGHT = 8;

static void embed_as_zeros(const be_view *view, const uint32_t *documents, size_t count,
                           float *vectors) {
    (void)documents;
    memset(vectors, 0, count * view->tables[0].columns * sizeof *vectors);
}

static be_status measure_accuracy(const be_ssi_trainer *trainer, const be_full *tfidf, be_run *run,
                                  double *accuracy) {
    be_validator validator = {0};
    be_status status =
        be_validator_create(&validator, &tfidf->task, tfidf, trainer->options.validation);
    validator.embed = embed_as_zeros;
    if (status == BE_OK)
        status = be_validate(&validator, run, accuracy);
    be_validator_destroy(&validator);
    return status;
}

static be_status measure_map(const be_ssi_trainer *trainer, const be_full *tfidf, be_run *run,
                             double *map) {
    be_ranking ranking = {.task = &tfidf->task,
                          .full = tfidf,
                          .embed = embed_as_zeros,
                          .held_out = trainer->ranking.held_out,
                          .most_queries = trainer->ranking.most_queries};
    be_status status = be_measure_map(&ranking, run, map);
    be_ranking_destroy(&ranking);
    return status;
}

be_status be_measure_tfidf(const be_ssi_trainer *trainer, be_run *run, bool adds_popularity,
                           double *quality) {
    be_full tfidf = {.task = trainer->full.task};
    tfidf.signal_weights[BE_SIGNAL_MATCH] = MATCH_WEIGHT;
    tfidf.signal_weights[BE_SIGNAL_POPULARITY] =
        adds_popularity ? BE_POPULARITY_POWER * MATCH_WEIGHT : 0;
    be_status status = be_grouping_create(&tfidf.grouping, &tfidf.task, false);
    if (status == BE_OK)
        status =
            (trainer->measures_map ? measure_map : measure_accuracy)(trainer, &tfidf, run, quality);
    be_full_destroy(&tfidf);
    return status;
}
