/* k-reciprocal encoding (Zhong, Zheng, Cao and Li): an item is described by the neighbours that
 * count it as their neighbour too, and items are compared by the Jaccard distance of these vectors.
 */
#ifndef BE_RERANK_RECIPROCAL_H
#define BE_RERANK_RECIPROCAL_H

#include "rerank/graph.h"

typedef struct be_reciprocal_code {
    const be_ranking *ranking;
    size_t neighbors, expansion; /* The paper's k1 and k2. */
    float jaccard_weight;
    be_graph close;    /* Each item's reciprocal neighbours at half the depth. */
    be_graph vectors;  /* Before the query expansion. */
    be_graph expanded; /* After it. */
    be_graph inverted; /* For each item, the expanded vectors that hold it. */
} be_reciprocal_code;

/* Borrows the ranking. Call be_reciprocal_code_free even if this fails. */
be_status be_reciprocal_code_create(be_reciprocal_code *code, const be_ranking *ranking,
                                    const be_rerank_options *options, be_team *team);
void be_reciprocal_code_free(be_reciprocal_code *code);

/* Replaces the distances of a probe's list, nearest first, which is as long as the ranking's.
 * `scratch` has be_reciprocal_scratch_size bytes, zero at first. */
void be_reciprocal_update_probe(const be_reciprocal_code *code, const uint32_t *list,
                                float *distances, void *scratch);

static inline size_t be_reciprocal_scratch_size(size_t items) {
    return be_row_sum_size(items) + items * sizeof(float);
}

#endif
