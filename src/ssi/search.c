/* The best documents for each query. A block of queries shares one pass over the documents, and the
 * team shares that pass, so one query is as parallel as many. */
#include "ssi/search.h"

#include "ssi/hits.h"
#include "ssi/typed.h"

#include <stdalign.h>

enum { QUERIES_AT_ONCE = 2 * BE_VECTORS_IN_CACHE, LONGEST_QUOTED_QUERY = 100 };
/* A typed query holds two scores for each document, which bounds a block on a large corpus. */
enum { MOST_DOCUMENT_SCORES = 1 << 24 };

typedef struct searcher {
    alignas(BE_APART) be_weigher weigher;
    be_text_reader reader;
    be_ssi_hit *heaps; /* For each query of the block. */
    /* For a stretch that is screened. */
    float *ceilings;
    be_overlap *overlaps;
} searcher;

typedef struct search {
    const be_ssi_index *index;
    be_ssi_search_options options;
    const be_ssi_query *queries; /* The block's. */
    size_t count, top;
    be_prepared_query prepared[QUERIES_AT_ONCE];
    be_text_query texts[QUERIES_AT_ONCE];
    searcher *workers;
    size_t *corrections;
} search;

/* Whether the variant `search` answers it. */
static bool is_typed(const search *job, size_t q) {
    return job->index->model->search_weights &&
           (job->queries[q].text || job->options.finds_similar);
}

static be_status prepare_query(size_t q, size_t worker, void *user) {
    search *job = user;
    searcher *self = &job->workers[worker];
    if (is_typed(job, q))
        return be_read_text_query(job->index, job->queries[q], job->options.keeps_spelling,
                                  &self->reader, &job->texts[q]);
    if (job->queries[q].text && !self->weigher.sums)
        BE_TRY(be_weigher_create(&self->weigher, job->index->model->words));
    return be_prepare_query(job->index, job->queries[q], &self->weigher, &job->prepared[q]);
}

static size_t count_stretches(const search *job) {
    return be_divide_up(job->index->corpus->documents, BE_STRETCH);
}

static be_status match_stretch(size_t task, size_t worker, void *user) {
    search *job = user;
    size_t q = task / count_stretches(job);
    return is_typed(job, q) ? be_match_text_query(job->index, task % count_stretches(job),
                                                  &job->workers[worker].reader, &job->texts[q])
                            : BE_OK;
}

static be_status settle_query(size_t q, size_t worker, void *user) {
    (void)worker;
    search *job = user;
    return is_typed(job, q) ? be_settle_text_query(job->index, &job->texts[q]) : BE_OK;
}

static be_hit_filter filter_of(const search *job, size_t q) {
    return (be_hit_filter){job->options.allowed,
                           job->queries[q].text ? BE_NO_DOCUMENT : job->queries[q].document,
                           -INFINITY};
}

static void offer_scores(const search *job, size_t worker, size_t q, size_t first,
                         const float *scores, size_t count) {
    be_hits_offer_all(job->workers[worker].heaps + q * job->top, job->top, filter_of(job, q), first,
                      scores, count);
}

static void find_ceilings(const search *job, searcher *self, size_t q, be_score_range range) {
    const be_ssi_index *index = job->index;
    if (!is_typed(job, q)) {
        be_sketch_ceilings(&index->sketch, &job->prepared[q].probe, range.first, range.count,
                           range.scores);
        be_add_signal_ceilings(index, &job->prepared[q], range, self->overlaps);
        return;
    }
    const be_text_query query = job->texts[q];
    be_sketch_ceilings(&index->text_sketch, &query.probe, range.first, range.count, range.scores);
    for (size_t i = 0; i < range.count; i++)
        range.scores[i] += be_text_match(&query, range.first + i);
}

static be_status screen(const search *job, searcher *self, size_t q, size_t first, size_t count) {
    const be_ssi_index *index = job->index;
    const float *ceilings = self->ceilings;
    be_ssi_hit *heap = self->heaps + q * job->top;
    bool is_text = is_typed(job, q);
    find_ceilings(job, self, q, (be_score_range){self->ceilings, first, count});
    for (size_t start = 0; start < count; start += BE_SCORES_A_GLANCE) {
        if (!be_any_reaches(ceilings + start, heap->score))
            continue;
        for (size_t i = start; i < be_min(start + BE_SCORES_A_GLANCE, count); i++) {
            size_t document = first + i;
            if (ceilings[i] < heap->score || !be_filter_admits(filter_of(job, q), document))
                continue;
            BE_TRY(be_index_verify(index, is_text ? index->text_vectors : index->vectors, document,
                                   1));
            float score = is_text ? be_text_score(index, &job->texts[q], document)
                                  : be_score_overlapping(index, &job->prepared[q], document,
                                                         &self->overlaps[i]);
            /* A score above its ceiling would count only when other documents came later, which
             * depends on the threads. */
            be_hits_offer(heap, job->top, (be_ssi_hit){document, fminf(score, ceilings[i])});
        }
    }
    return BE_OK;
}

static be_status screen_stretch(size_t stretch, size_t worker, void *user) {
    const search *job = user;
    searcher *self = &job->workers[worker];
    if (!self->ceilings)
        BE_TRY(BE_NEW(self->ceilings, BE_STRETCH));
    if (!self->overlaps)
        BE_TRY(BE_NEW(self->overlaps, BE_STRETCH));
    size_t first = stretch * BE_STRETCH;
    for (size_t q = 0; q < job->count; q++)
        if (is_typed(job, q) ? job->texts[q].is_answerable : job->prepared[q].is_answerable)
            BE_TRY(screen(job, self, q, first,
                          be_min(BE_STRETCH, job->index->corpus->documents - first)));
    return BE_OK;
}

static be_status search_range(size_t range, size_t worker, void *user) {
    const search *job = user;
    size_t first = range * BE_SCORED_AT_ONCE, waiting = 0;
    size_t count = be_min(BE_SCORED_AT_ONCE, job->index->corpus->documents - first);
    float scores[BE_VECTORS_IN_CACHE * BE_SCORED_AT_ONCE];
    const be_text_query *texts[BE_VECTORS_IN_CACHE];
    for (size_t q = 0; q < job->count; q++) {
        if (is_typed(job, q) && job->texts[q].is_answerable)
            texts[waiting++] = &job->texts[q];
        if (!is_typed(job, q) && job->prepared[q].is_answerable) {
            be_score_documents(job->index, &job->prepared[q], first, count, scores);
            offer_scores(job, worker, q, first, scores, count);
        }
        if (waiting == BE_VECTORS_IN_CACHE || (waiting > 0 && q + 1 == job->count)) {
            be_score_text_queries(job->index, texts, waiting, first, count, scores);
            for (size_t i = 0; i < waiting; i++)
                offer_scores(job, worker, (size_t)(texts[i] - job->texts), first,
                             scores + i * be_tile_stride(count), count);
            waiting = 0;
        }
    }
    return BE_OK;
}

/* A correction keeps the blanks, so a long query's changes can be given word by word. */
static void note_correction(const char *corrected, const char *typed) {
    if (strlen(typed) <= LONGEST_QUOTED_QUERY) {
        be_note("searching for '%s' in place of '%s'", corrected, typed);
        return;
    }
    while (*corrected && *typed) {
        size_t new_length = strcspn(corrected, " "), old_length = strcspn(typed, " ");
        if (new_length != old_length || memcmp(corrected, typed, old_length) != 0)
            be_note("searching for '%.*s' in place of '%.*s'",
                    BE_QUOTE(((be_text){corrected, new_length})),
                    BE_QUOTE(((be_text){typed, old_length})));
        corrected += new_length + (corrected[new_length] == ' ');
        typed += old_length + (typed[old_length] == ' ');
    }
}

static void report(const search *job, size_t q, const be_ssi_hit *hits) {
    const be_buffer *corrected = &job->texts[q].corrected;
    if (is_typed(job, q) && corrected->size > 0 && job->corrections)
        ++*job->corrections;
    else if (is_typed(job, q) && corrected->size > 0)
        note_correction(corrected->data, job->queries[q].text);
    for (size_t i = 0; job->options.parts && i < job->top; i++) {
        be_ssi_parts *parts = &job->options.parts[q * job->top + i];
        if (hits[i].document == BE_NO_DOCUMENT)
            *parts = (be_ssi_parts){0};
        else if (is_typed(job, q))
            *parts = be_text_score_parts(job->index, &job->texts[q], hits[i].document);
        else
            *parts = be_score_parts(job->index, &job->prepared[q], hits[i].document);
    }
}

static be_status prepare_block(search *job, be_team *team) {
    BE_TRY(be_parallel_for(team, job->count, prepare_query, job));
    BE_TRY(be_parallel_for(team, job->count * count_stretches(job), match_stretch, job));
    return be_parallel_for(team, job->count, settle_query, job);
}

static be_status search_block(search *job, be_team *team, be_ssi_hit *hits) {
    size_t places = job->count * job->top, workers = be_team_size(team);
    for (searcher *one = job->workers; one < job->workers + workers; one++) {
        if (!one->heaps)
            BE_TRY(BE_NEW(one->heaps, places));
        be_hits_clear(one->heaps, places);
    }
    BE_TRY(prepare_block(job, team));
    const be_ssi_index *index = job->index;
    if (index->sketch.axes)
        BE_TRY(be_parallel_for(team, count_stretches(job), screen_stretch, job));
    else
        BE_TRY(be_parallel_for(team, be_divide_up(index->corpus->documents, BE_SCORED_AT_ONCE),
                               search_range, job));
    memcpy(hits, job->workers->heaps, places * sizeof *hits);
    for (size_t q = 0; q < job->count; q++, hits += job->top) {
        for (const searcher *one = job->workers + 1; one < job->workers + workers; one++)
            for (size_t i = 0; i < job->top; i++)
                be_hits_offer(hits, job->top, one->heaps[q * job->top + i]);
        be_hits_sort(hits, job->top);
        report(job, q, hits);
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

static void release(search *job, size_t workers) {
    for (searcher *one = job->workers; one < job->workers + workers; one++) {
        be_weigher_destroy(&one->weigher);
        be_text_reader_free(&one->reader);
        free(one->heaps);
        free(one->ceilings);
        free(one->overlaps);
    }
    for (size_t q = 0; q < QUERIES_AT_ONCE; q++) {
        be_prepared_query_free(&job->prepared[q]);
        be_text_query_free(&job->texts[q]);
    }
    free(job->workers);
}

be_status be_ssi_query_vectors(const be_ssi_index *index, const be_ssi_query *queries, size_t count,
                               float *vectors) {
    BE_REQUIRE(index);
    if (count == 0)
        return BE_OK;
    BE_REQUIRE(queries, vectors);
    BE_TRY(check_queries(index->corpus, queries, count));
    /* In a model with both variants, the vectors are those of `full`. */
    be_ssi_model model = *index->model;
    be_ssi_index narrowed = *index;
    if (model.variant != BE_SSI_SEARCH)
        model.search_weights = NULL;
    narrowed.model = &model;
    search job = {.index = &narrowed, .count = 1};
    BE_TRY(BE_NEW(job.workers, 1));
    be_status status = BE_OK;
    for (size_t q = 0; status == BE_OK && q < count; q++) {
        job.queries = queries + q;
        status = prepare_block(&job, NULL);
        if (status == BE_OK)
            memcpy(vectors + q * model.dimensions,
                   is_typed(&job, 0) ? job.texts->vector : job.prepared->vector,
                   model.dimensions * sizeof *vectors);
    }
    release(&job, 1);
    return status;
}

be_status be_search(const be_ssi_index *index, be_team *team, be_search_request request,
                    be_ssi_hit *hits) {
    BE_TRY(check_queries(index->corpus, request.queries, request.count));
    if (request.options.finds_similar && !index->model->search_weights)
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: has only the variant %s, which predicts links; to find similar "
                       "documents, train with the default variant or --variant search",
                       be_ssi_model_name(index->model), be_ssi_variant_name(index->model->variant));
    size_t top = request.top, block = QUERIES_AT_ONCE;
    search job = {
        .index = index, .options = request.options, .top = top, .corrections = request.corrections};
    if (request.count > 0 && index->model->search_weights &&
        (request.queries->text || request.options.finds_similar))
        block = be_min(block, be_divide_up(MOST_DOCUMENT_SCORES, index->corpus->documents));
    BE_TRY(BE_NEW(job.workers, be_team_size(team)));
    be_status status = BE_OK;
    for (size_t first = 0; status == BE_OK && top > 0 && first < request.count; first += block) {
        job.queries = request.queries + first;
        job.count = be_min(block, request.count - first);
        job.options.parts = request.options.parts ? request.options.parts + first * top : NULL;
        status = search_block(&job, team, hits + first * top);
    }
    release(&job, be_team_size(team));
    return status;
}

be_status be_ssi_search_with(const be_ssi_index *index, be_team *team,
                             const be_ssi_search_options *options, const be_ssi_query *queries,
                             size_t count, size_t top, be_ssi_hit *hits) {
    BE_REQUIRE(index, options);
    if (count > 0)
        BE_REQUIRE(queries);
    if (count > 0 && top > 0)
        BE_REQUIRE(hits);
    be_search_request request = {.queries = queries, .count = count, .top = top};
    BE_TRY(be_adopt_struct(&request.options, sizeof request.options, options,
                           "be_ssi_search_options"));
    return be_search(index, team, request, hits);
}

be_status be_ssi_search(const be_ssi_index *index, be_team *team, const be_ssi_query *queries,
                        size_t count, size_t top, be_ssi_hit *hits) {
    be_ssi_search_options options = {.size = sizeof options};
    return be_ssi_search_with(index, team, &options, queries, count, top, hits);
}
