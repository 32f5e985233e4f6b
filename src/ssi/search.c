/* The best documents for each query. A block of queries shares one pass over the vectors. */
#include "ssi/model.h"

#include <math.h>

enum { QUERIES_A_TASK = 16 };

typedef struct search {
    const be_ssi_index *index;
    const be_ssi_query *queries;
    size_t count, top;
    be_ssi_hit *hits;
    float *vectors; /* A block's worth for each worker. */
} search;

static bool is_worse(be_ssi_hit a, be_ssi_hit b) {
    return a.score < b.score || (a.score == b.score && a.document > b.document);
}

/* The hits so far are a heap with the worst on top. This puts `hit` in that one's place. */
static void replace_worst(be_ssi_hit *heap, size_t size, be_ssi_hit hit) {
    size_t place = 0;
    for (size_t child = 1; child < size; child = 2 * place + 1) {
        child += child + 1 < size && is_worse(heap[child + 1], heap[child]);
        if (!is_worse(heap[child], hit))
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = hit;
}

static void sort_heap(be_ssi_hit *heap, size_t size) {
    while (size-- > 1) {
        be_ssi_hit worst = heap[0];
        replace_worst(heap, size, heap[size]);
        heap[size] = worst;
    }
}

static be_status search_block(size_t task, size_t worker, void *user) {
    const search *job = user;
    const be_ssi_index *index = job->index;
    const be_kernels *kernels = be_kernels_active();
    size_t dimensions = index->model->dimensions, first = task * QUERIES_A_TASK;
    size_t count = be_min(QUERIES_A_TASK, job->count - first);
    const be_ssi_query *queries = job->queries + first;
    float *vectors = job->vectors + worker * QUERIES_A_TASK * dimensions;
    be_ssi_hit *hits = job->hits + first * job->top;
    for (size_t q = 0; q < count; q++)
        be_ssi_embed(index->model, queries[q].vector, vectors + q * dimensions);
    for (size_t i = 0; i < count * job->top; i++)
        hits[i] = (be_ssi_hit){BE_NO_DOCUMENT, -INFINITY};
    for (size_t document = 0; document < index->corpus->documents; document++) {
        for (size_t q = 0; q < count; q++) {
            be_ssi_hit hit = {document, kernels->dot(be_ssi_vector(index, document),
                                                     vectors + q * dimensions, dimensions)};
            if (is_worse(hits[q * job->top], hit) && document != queries[q].excluded)
                replace_worst(hits + q * job->top, job->top, hit);
        }
    }
    for (size_t q = 0; q < count; q++)
        sort_heap(hits + q * job->top, job->top);
    return BE_OK;
}

be_status be_ssi_search(const be_ssi_index *index, be_team *team, const be_ssi_query *queries,
                        size_t count, size_t top, be_ssi_hit *hits) {
    for (size_t q = 0; q < count; q++)
        for (size_t i = 0; i < queries[q].vector.length; i++)
            if (queries[q].vector.words[i] >= index->model->words)
                return BE_FAIL(BE_ERROR_ARGUMENT, "query %zu has a word outside the vocabulary", q);
    if (top == 0)
        return BE_OK;
    search job = {index, queries, count, top, hits, NULL};
    BE_TRY(BE_NEW(job.vectors, be_team_size(team) * QUERIES_A_TASK * index->model->dimensions));
    be_status status =
        be_parallel_for(team, be_divide_up(count, QUERIES_A_TASK), search_block, &job);
    free(job.vectors);
    return status;
}
