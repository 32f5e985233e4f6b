/* A weighted graph on the items: a sparse square matrix, stored by rows. */
#ifndef BE_RERANK_GRAPH_H
#define BE_RERANK_GRAPH_H

#include "rerank/steps.h"

typedef struct be_edge {
    uint32_t item;
    float weight;
} be_edge;

typedef struct be_graph {
    size_t *starts;
    be_edge *edges;
} be_graph;

static inline const be_edge *be_first_edge(const be_graph *graph, size_t item) {
    return graph->edges + graph->starts[item];
}

static inline const be_edge *be_end_edge(const be_graph *graph, size_t item) {
    return graph->edges + graph->starts[item + 1];
}

/* A sparse row that is being summed: a weight for every item, and a list of those above 0. */
typedef struct be_row_sum {
    float *weights;
    uint32_t *items;
    size_t count;
} be_row_sum;

static inline size_t be_row_sum_size(size_t items) {
    return items * sizeof(float) + (items + 1) * sizeof(uint32_t);
}

/* `memory` is zero, and be_row_sum_clear leaves it fit for the next row. */
static inline be_row_sum be_row_sum_in(void *memory, size_t items) {
    return (be_row_sum){memory, (uint32_t *)((float *)memory + items), 0};
}

/* `weight` is above 0. */
static inline void be_row_sum_add(be_row_sum *sum, uint32_t item, float weight) {
    sum->items[sum->count] = item;
    sum->count += sum->weights[item] == 0;
    sum->weights[item] += weight;
}

static inline void be_row_sum_clear(be_row_sum *sum) {
    for (size_t i = 0; i < sum->count; i++)
        sum->weights[sum->items[i]] = 0;
    sum->count = 0;
}

/* Adds an item's edges to an empty sum. Called from many threads, and twice for each item. */
typedef void be_edges_fn(const void *user, uint32_t item, be_row_sum *sum);

/* Call be_graph_free even if these fail. */
be_status be_graph_create(be_graph *graph, size_t items, be_edges_fn *edges_of, const void *user,
                          be_team *team);
be_status be_graph_transpose(be_graph *transposed, const be_graph *graph, size_t items);
void be_graph_free(be_graph *graph);

#endif
