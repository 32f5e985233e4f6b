#include "rerank/graph.h"

typedef struct builder {
    be_graph *graph;
    size_t items;
    be_edges_fn *edges_of;
    const void *user;
} builder;

/* Only counts them while the graph has no room for its edges. */
static be_status find_edges(size_t first, size_t end, void *scratch, void *user) {
    const builder *job = user;
    const be_graph *graph = job->graph;
    be_row_sum sum = be_row_sum_in(scratch, job->items);
    for (size_t item = first; item < end; item++) {
        job->edges_of(job->user, (uint32_t)item, &sum);
        if (!graph->edges)
            graph->starts[item + 1] = sum.count;
        for (size_t i = 0; graph->edges && i < sum.count; i++)
            graph->edges[graph->starts[item] + i] =
                (be_edge){sum.items[i], sum.weights[sum.items[i]]};
        be_row_sum_clear(&sum);
    }
    return BE_OK;
}

be_status be_graph_create(be_graph *graph, size_t items, be_edges_fn *edges_of, const void *user,
                          be_team *team) {
    builder job = {graph, items, edges_of, user};
    *graph = (be_graph){0};
    BE_TRY(BE_NEW(graph->starts, items + 1));
    BE_TRY(be_for_rows(team, items, be_row_sum_size(items), find_edges, &job));
    for (size_t item = 0; item < items; item++)
        graph->starts[item + 1] += graph->starts[item];
    if (!(graph->edges = be_allocate_untouched(graph->starts[items], sizeof(be_edge))))
        return BE_ERROR_MEMORY;
    return be_for_rows(team, items, be_row_sum_size(items), find_edges, &job);
}

be_status be_graph_transpose(be_graph *transposed, const be_graph *graph, size_t items) {
    *transposed = (be_graph){0};
    BE_TRY(BE_NEW(transposed->starts, items + 2));
    if (!(transposed->edges = be_allocate_untouched(graph->starts[items], sizeof(be_edge))))
        return BE_ERROR_MEMORY;
    size_t *next = transposed->starts + 1;
    for (size_t i = 0; i < graph->starts[items]; i++)
        next[graph->edges[i].item + 1]++;
    for (size_t item = 0; item < items; item++)
        next[item + 1] += next[item];
    for (uint32_t item = 0; item < items; item++)
        for (const be_edge *edge = be_first_edge(graph, item); edge < be_end_edge(graph, item);
             edge++)
            transposed->edges[next[edge->item]++] = (be_edge){item, edge->weight};
    return BE_OK;
}

void be_graph_free(be_graph *graph) {
    free(graph->starts);
    free(graph->edges);
    *graph = (be_graph){0};
}
