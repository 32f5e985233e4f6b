/* The best documents for each query. A block of queries shares one pass over the documents, and the
 * team shares that pass, so one query is as parallel as many. */
#include "ssi/index.h"

#include <stdalign.h>

enum { QUERIES_AT_ONCE = 32 };

typedef struct searcher {
    alignas(BE_APART) be_weigher weigher;
    be_ssi_hit *heaps; /* For each query of the block. */
} searcher;

typedef struct search {
    const be_ssi_index *index;
    const be_ssi_query *queries; /* The block's. */
    size_t count, top;
    be_prepared_query prepared[QUERIES_AT_ONCE];
    searcher *workers;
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

static void offer(be_ssi_hit *heap, size_t size, be_ssi_hit hit) {
    if (is_worse(heap[0], hit))
        replace_worst(heap, size, hit);
}

static be_status prepare_query(size_t q, size_t worker, void *user) {
    search *job = user;
    be_weigher *weigher = &job->workers[worker].weigher;
    if (job->queries[q].text && !weigher->sums)
        BE_TRY(be_weigher_create(weigher, job->index->model->words));
    return be_prepare_query(job->index, job->queries[q], weigher, &job->prepared[q]);
}

static be_status search_range(size_t range, size_t worker, void *user) {
    const search *job = user;
    size_t first = range * BE_SCORED_AT_ONCE;
    size_t count = be_min(BE_SCORED_AT_ONCE, job->index->corpus->documents - first);
    for (size_t q = 0; q < job->count; q++) {
        if (!job->prepared[q].is_answerable)
            continue;
        float scores[BE_SCORED_AT_ONCE];
        size_t excluded = job->queries[q].text ? BE_NO_DOCUMENT : job->queries[q].document;
        be_ssi_hit *heap = job->workers[worker].heaps + q * job->top;
        be_score_documents(job->index, &job->prepared[q], first, count, scores);
        for (size_t i = 0; i < count; i++)
            if (first + i != excluded)
                offer(heap, job->top, (be_ssi_hit){first + i, scores[i]});
    }
    return BE_OK;
}

static be_status search_block(search *job, be_team *team, be_ssi_hit *hits) {
    size_t places = job->count * job->top, workers = be_team_size(team);
    for (size_t i = 0; i < places; i++)
        hits[i] = (be_ssi_hit){BE_NO_DOCUMENT, -INFINITY};
    for (searcher *one = job->workers; one < job->workers + workers; one++) {
        if (!one->heaps)
            BE_TRY(BE_NEW(one->heaps, places));
        memcpy(one->heaps, hits, places * sizeof *hits);
    }
    BE_TRY(be_parallel_for(team, job->count, prepare_query, job));
    BE_TRY(be_parallel_for(team, be_divide_up(job->index->corpus->documents, BE_SCORED_AT_ONCE),
                           search_range, job));
    for (size_t first = 0; first < places; first += job->top) {
        for (const searcher *one = job->workers; one < job->workers + workers; one++)
            for (size_t i = first; i < first + job->top; i++)
                offer(hits + first, job->top, one->heaps[i]);
        sort_heap(hits + first, job->top);
    }
    return BE_OK;
}

static be_status check_queries(const be_corpus *corpus, const be_ssi_query *queries, size_t count) {
    for (size_t q = 0; q < count; q++) {
        if (!queries[q].text && queries[q].document >= corpus->documents)
            return BE_FAIL(BE_ERROR_ARGUMENT, "query %zu is neither a text nor a document", q);
        BE_TRY(queries[q].text ? be_corpus_need_words(corpus) : be_corpus_need_vectors(corpus));
    }
    return BE_OK;
}

be_status be_ssi_query_vectors(const be_ssi_index *index, const be_ssi_query *queries, size_t count,
                               float *vectors) {
    BE_REQUIRE(index);
    if (count == 0)
        return BE_OK;
    BE_REQUIRE(queries, vectors);
    BE_TRY(check_queries(index->corpus, queries, count));
    size_t dimensions = index->model->dimensions;
    be_weigher weigher = {0};
    be_prepared_query prepared = {0};
    be_status status = be_weigher_create(&weigher, index->model->words);
    for (size_t q = 0; status == BE_OK && q < count; q++) {
        status = be_prepare_query(index, queries[q], &weigher, &prepared);
        if (status == BE_OK)
            memcpy(vectors + q * dimensions, prepared.vector, dimensions * sizeof *vectors);
    }
    be_prepared_query_free(&prepared);
    be_weigher_destroy(&weigher);
    return status;
}

be_status be_ssi_search(const be_ssi_index *index, be_team *team, const be_ssi_query *queries,
                        size_t count, size_t top, be_ssi_hit *hits) {
    BE_REQUIRE(index);
    if (count > 0)
        BE_REQUIRE(queries);
    if (count > 0 && top > 0)
        BE_REQUIRE(hits);
    BE_TRY(check_queries(index->corpus, queries, count));
    search job = {.index = index, .top = top};
    BE_TRY(BE_NEW(job.workers, be_team_size(team)));
    be_status status = BE_OK;
    for (size_t first = 0; status == BE_OK && top > 0 && first < count; first += QUERIES_AT_ONCE) {
        job.queries = queries + first;
        job.count = be_min(QUERIES_AT_ONCE, count - first);
        status = search_block(&job, team, hits + first * top);
    }
    for (size_t worker = 0; worker < be_team_size(team); worker++) {
        be_weigher_destroy(&job.workers[worker].weigher);
        free(job.workers[worker].heaps);
    }
    for (size_t q = 0; q < QUERIES_AT_ONCE; q++)
        be_prepared_query_free(&job.prepared[q]);
    free(job.workers);
    return status;
}
