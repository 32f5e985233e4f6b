/* LHRR (Pedronette, Valem, Almeida and Torres): each item's neighbours, and theirs, form a
 * hyperedge, and items come close that share hyperedges. docs/reranking.md has the formulas.
 *
 * The incidence matrix H is sparse, so a row of each product is a walk of two steps through H and
 * its transpose. */
#include "base/sort.h"
#include "rerank/graph.h"

#include <math.h>

typedef struct step {
    const be_ranking *ranking;
    size_t depth;
    float relevance[BE_MOST_NEIGHBORS]; /* Of each position. */
    be_graph incidence, transposed;
    float *confidence; /* The weight of each hyperedge. */
} step;

/* The last position of the head has no relevance. */
static void find_hyperedge(const void *user, uint32_t item, be_row_sum *sum) {
    const step *job = user;
    const uint32_t *head = be_list_of(job->ranking, item);
    for (size_t x = 0; x + 1 < job->depth; x++) {
        const uint32_t *theirs = be_list_of(job->ranking, head[x]);
        for (size_t y = 0; y + 1 < job->depth; y++)
            be_row_sum_add(sum, theirs[y], job->relevance[x] * job->relevance[y]);
    }
}

static be_status weigh_hyperedges(size_t first, size_t end, void *scratch, void *user) {
    const step *job = user;
    uint64_t *keys = scratch;
    for (size_t item = first; item < end; item++) {
        const be_edge *edges = be_first_edge(&job->incidence, item);
        size_t count = (size_t)(be_end_edge(&job->incidence, item) - edges);
        for (size_t i = 0; i < count; i++)
            keys[i] = (uint64_t)be_float_order(edges[i].weight) << 32 | i;
        be_sort_list(keys, keys + count, count);
        for (size_t i = count - be_min(job->depth, count); i < count; i++)
            job->confidence[item] += edges[(uint32_t)keys[i]].weight;
    }
    return BE_OK;
}

/* The three factors of an item's affinity to the query. */
typedef struct factors {
    float *shared;    /* Between their hyperedges: a row of H times its transpose. */
    float *reaching;  /* From the item to the query, through two hyperedges: a column of H H. */
    float *cartesian; /* Over the hyperedges that hold both, by their confidence. */
} factors;

static inline void add_row(float *sums, float scale, const be_graph *graph, uint32_t row) {
    for (const be_edge *edge = be_first_edge(graph, row), *end = be_end_edge(graph, row);
         edge < end; edge++)
        sums[edge->item] += scale * edge->weight;
}

/* Only the factors of a list's members are ever cleared or read, so that a short list costs little.
 */
static void sum_factors(const step *job, size_t query, factors sums) {
    const be_graph *incidence = &job->incidence, *transposed = &job->transposed;
    const uint32_t *members = job->ranking->members;
    size_t length = job->ranking->length;
    for (size_t slot = 0; slot < length; slot++) {
        size_t item = members ? members[query * length + slot] : slot;
        sums.shared[item] = sums.reaching[item] = sums.cartesian[item] = 0;
    }
    for (const be_edge *edge = be_first_edge(incidence, query);
         edge < be_end_edge(incidence, query); edge++)
        add_row(sums.shared, edge->weight, transposed, edge->item);
    for (const be_edge *edge = be_first_edge(transposed, query);
         edge < be_end_edge(transposed, query); edge++) {
        add_row(sums.reaching, edge->weight, transposed, edge->item);
        add_row(sums.cartesian, edge->weight * job->confidence[edge->item], incidence, edge->item);
    }
}

static be_status update_rows(size_t first, size_t end, void *scratch, void *user) {
    const step *job = user;
    const be_ranking *ranking = job->ranking;
    size_t items = ranking->items, length = ranking->length;
    factors sums = {scratch, (float *)scratch + items, (float *)scratch + 2 * items};
    int32_t *related = (int32_t *)(sums.cartesian + items);
    float spacing = 1 / (float)length;
    for (size_t query = first; query < end; query++) {
        const uint32_t *list = be_list_of(ranking, query), *slots = ranking->slots + query * length;
        float *updated = ranking->updated + query * length;
        sum_factors(job, query, sums);
        size_t count = 0;
        for (int32_t position = 1; position < (int32_t)length; position++) {
            updated[slots[position]] = 1 + (float)position * spacing;
            related[count] = position;
            count += sums.cartesian[list[position]] > 0;
        }
        for (const int32_t *position = related; position < related + count; position++) {
            uint32_t item = list[*position];
            float affinity = sums.shared[item] * sums.reaching[item] * sums.cartesian[item];
            /* Affinities span some twenty powers of ten, which the root fits into a float. */
            if (affinity > 0)
                updated[slots[*position]] = 1 / (1 + sqrtf(sqrtf(affinity)));
        }
        updated[slots[0]] = 0;
    }
    return BE_OK;
}

static be_status run(step *job, be_team *team) {
    size_t items = job->ranking->items;
    for (size_t position = 0; position + 1 < job->depth; position++)
        job->relevance[position] = (float)(1 - log((double)position + 1) / log((double)job->depth));
    BE_TRY(be_graph_create(&job->incidence, items, find_hyperedge, job, team));
    BE_TRY(be_graph_transpose(&job->transposed, &job->incidence, items));
    BE_TRY(BE_NEW(job->confidence, items));
    BE_TRY(be_for_rows(team, items, 2 * be_min(items, job->depth * job->depth) * sizeof(uint64_t),
                       weigh_hyperedges, job));
    return be_for_rows(team, items,
                       3 * items * sizeof(float) + job->ranking->length * sizeof(int32_t),
                       update_rows, job);
}

be_status be_update_lhrr(be_team *team, be_ranking *ranking, const be_update *update) {
    step job = {.ranking = ranking, .depth = update->neighbors};
    be_status status = run(&job, team);
    be_graph_free(&job.incidence);
    be_graph_free(&job.transposed);
    free(job.confidence);
    return status;
}
