/* MAP, P@20 and the bull's-eye score. Every item is a query, and counts as relevant to itself. */
#include "rerank/steps.h"

#include <math.h>

enum { MAP, P20, BULLSEYE, MEASURES };

typedef struct judging {
    const be_ranking *ranking;
    const uint32_t *classes;
    uint32_t *sizes;
} judging;

static be_status add_queries(size_t first, size_t end, double *sums, void *user) {
    const judging *job = user;
    size_t length = job->ranking->length;
    for (size_t query = first; query < end; query++) {
        const uint32_t *list = be_list_of(job->ranking, query);
        size_t size = job->sizes[job->classes[query]], hits = 0;
        for (size_t position = 0; position < length && hits < size; position++) {
            if (job->classes[list[position]] != job->classes[query])
                continue;
            sums[MAP] += (double)++hits / (double)((position + 1) * be_min(length, size));
            sums[P20] += position < 20 ? 1 / (double)be_min(length, 20) : 0;
            sums[BULLSEYE] += position < 2 * size ? 1 / (double)size : 0;
        }
    }
    return BE_OK;
}

be_status be_measure_retrieval(const be_ranking *ranking, const uint32_t *classes, be_team *team,
                               be_retrieval_quality *quality) {
    *quality = (be_retrieval_quality){NAN, NAN, NAN};
    if (!classes)
        return BE_OK;
    judging job = {ranking, classes, NULL};
    BE_TRY(BE_NEW(job.sizes, ranking->items));
    for (size_t i = 0; i < ranking->items; i++)
        job.sizes[classes[i]]++;
    double sums[MEASURES], items = (double)ranking->items;
    be_status status = be_parallel_reduce(team, ranking->items, MEASURES, add_queries, &job, sums);
    if (status == BE_OK)
        *quality =
            (be_retrieval_quality){sums[MAP] / items, sums[P20] / items, sums[BULLSEYE] / items};
    free(job.sizes);
    return status;
}
