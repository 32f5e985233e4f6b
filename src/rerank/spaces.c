/* Contextual Spaces, as reconstructed in docs/reranking.md: an item is a point whose axes are its
 * distance to the query and its weighted distance to the query's neighbours. */
#include "kernels/kernels.h"
#include "rerank/steps.h"

#include <math.h>
#include <string.h>

typedef struct step {
    const be_ranking *ranking;
    size_t neighbors;
} step;

/* `places` has, for each item, one more than its slot in the query's row, or else 0. */
static void sum_kept_rows(const step *job, size_t query, uint32_t *places, float *sums) {
    const be_ranking *ranking = job->ranking;
    size_t length = ranking->length;
    float *aligned = (float *)(places + ranking->items);
    for (uint32_t slot = 0; slot < length; slot++)
        places[ranking->members[query * length + slot]] = slot + 1;
    for (size_t rank = 1; rank <= job->neighbors; rank++) {
        size_t neighbor = be_list_of(ranking, query)[rank];
        for (size_t slot = 1; slot <= length; slot++)
            aligned[slot] = ranking->largest[neighbor];
        for (size_t at = neighbor * length; at < (neighbor + 1) * length; at++)
            aligned[places[ranking->members[at]]] = ranking->distances[at];
        be_kernels_active()->add(sums, (float)(job->neighbors - rank + 1), aligned + 1, length);
    }
    for (size_t slot = 0; slot < length; slot++)
        places[ranking->members[query * length + slot]] = 0;
}

static be_status update_rows(size_t first, size_t end, void *scratch, void *user) {
    const step *job = user;
    const be_ranking *ranking = job->ranking;
    size_t length = ranking->length, weights = job->neighbors * (job->neighbors + 1) / 2;
    float neighbors = (float)job->neighbors, total = (float)weights;
    for (size_t query = first; query < end; query++) {
        float *restrict sums = ranking->updated + query * length;
        const float *distances = ranking->distances + query * length;
        memset(sums, 0, length * sizeof *sums);
        if (ranking->members)
            sum_kept_rows(job, query, scratch, sums);
        for (size_t rank = 1; !ranking->members && rank <= job->neighbors; rank++)
            be_kernels_active()->add(sums, (float)(job->neighbors - rank + 1),
                                     ranking->distances + be_list_of(ranking, query)[rank] * length,
                                     length);
        for (size_t slot = 0; slot < length; slot++) {
            float own = distances[slot] / neighbors, near = sums[slot] / total;
            sums[slot] = sqrtf(own * own + near * near);
        }
    }
    return BE_OK;
}

be_status be_update_spaces(be_team *team, be_ranking *ranking, const be_update *update) {
    size_t scratch = ranking->members ? (ranking->items + ranking->length + 1) * sizeof(float) : 0;
    return be_for_rows(team, ranking->items, scratch, update_rows,
                       &(step){ranking, update->neighbors});
}
