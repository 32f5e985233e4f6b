/* trec_eval's measures of the answers to judged queries, for a model and for plain BM25. */
#include "ssi/relevance.h"

#include "ssi/hits.h"
#include "ssi/judgements.h"
#include "ssi/search.h"
#include "ssi/typed.h"

#include <float.h>
#include <stdalign.h>

enum { NDCG_AT = 10, RECALL_AT = 100, DEPTH = 1000, SHALLOW_DEPTH = 32, BLOCK = 252 };

typedef struct bm25_worker {
    alignas(BE_APART) be_text_reader reader;
    float *scores;
} bm25_worker;

typedef struct assessor {
    be_ssi_index index; /* A copy, which gets lists of counts if it has none. */
    const be_judgements *judgements;
    be_search_request request;
    be_ssi_query queries[BLOCK];
    be_ssi_hit *hits;
    bm25_worker *workers;
    size_t corrections, unanswered;
    size_t done, planned; /* Queries, over the model and BM25. */
} assessor;

static size_t count_queries(const assessor *self) {
    size_t all = be_judgements_queries(self->judgements), most = self->request.options.max_queries;
    return most > 0 ? be_min(most, all) : all;
}

static size_t sampled_query(const assessor *self, size_t place) {
    return place * be_judgements_queries(self->judgements) / count_queries(self);
}

static int compare_ids(const void *first, const void *second, void *corpus) {
    return strcmp(be_corpus_id(corpus, ((const be_ssi_hit *)second)->document),
                  be_corpus_id(corpus, ((const be_ssi_hit *)first)->document));
}

/* trec_eval gives a tie to the later id. */
static void order_ties(const be_corpus *corpus, be_ssi_hit *hits, size_t count) {
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (end = first + 1; end < count && hits[end].score == hits[first].score;)
            end++;
        if (end - first > 1)
            qsort_r(hits + first, end - first, sizeof *hits, compare_ids, (void *)corpus);
    }
}

static double ideal_dcg(const be_judgement *relevant, size_t count) {
    be_ssi_hit best[NDCG_AT];
    be_hits_clear(best, NDCG_AT);
    for (size_t i = 0; i < count; i++)
        be_hits_offer(best, NDCG_AT, (be_ssi_hit){i, relevant[i].gain});
    be_hits_sort(best, NDCG_AT);
    double sum = 0;
    for (size_t i = 0; i < be_min(count, NDCG_AT); i++)
        sum += best[i].score / log2((double)i + 2);
    return sum;
}

static void add_measures(assessor *self, size_t query, be_ssi_hit *hits, be_ssi_relevance *sums) {
    const be_judgements *all = self->judgements;
    size_t relevant = all->starts[query + 1] - all->starts[query], count = 0, found = 0;
    while (count < self->request.top && hits[count].document != BE_NO_DOCUMENT)
        count++;
    self->unanswered += count == 0;
    order_ties(self->index.corpus, hits, count);
    double ideal = ideal_dcg(all->array + all->starts[query], relevant);
    for (size_t rank = 1; rank <= count; rank++) {
        double gain = be_judgements_gain(all, query, hits[rank - 1].document);
        if (gain <= 0)
            continue;
        found++;
        sums->ndcg10 += rank <= NDCG_AT ? gain / log2((double)rank + 1) / ideal : 0;
        sums->map += (double)found / (double)rank / (double)relevant;
        sums->mrr += found == 1 ? 1 / (double)rank : 0;
        sums->recall100 += rank <= RECALL_AT ? 1 / (double)relevant : 0;
    }
}

static be_status rank_by_bm25(size_t q, size_t worker, void *user) {
    const assessor *self = user;
    bm25_worker *own = &self->workers[worker];
    size_t documents = self->index.corpus->documents, top = self->request.top;
    be_ssi_hit *hits = self->hits + q * top;
    if (!own->scores)
        BE_TRY(BE_NEW(own->scores, documents));
    BE_TRY(be_score_bm25(&self->index, self->queries[q].text, &own->reader, own->scores));
    be_hits_clear(hits, top);
    be_hit_filter filter = {self->request.options.allowed, BE_NO_DOCUMENT, FLT_MIN};
    be_hits_offer_all(hits, top, filter, 0, own->scores, documents);
    be_hits_sort(hits, top);
    return BE_OK;
}

/* With workers it measures BM25, and otherwise the model. */
static be_status measure(assessor *self, be_team *team, be_ssi_relevance *result) {
    size_t count = count_queries(self);
    be_ssi_relevance sums = {0};
    self->request.queries = self->queries;
    self->request.corrections = &self->corrections;
    if (!self->hits)
        BE_TRY(BE_NEW(self->hits, be_min(BLOCK, count) * self->request.top));
    for (size_t first = 0; first < count; first += BLOCK) {
        size_t some = self->request.count = be_min(BLOCK, count - first);
        for (size_t q = 0; q < some; q++)
            self->queries[q].text =
                be_strings_get(&self->judgements->texts, sampled_query(self, first + q));
        BE_TRY(self->workers ? be_parallel_for(team, some, rank_by_bm25, self)
                             : be_search(&self->index, team, self->request, self->hits));
        for (size_t q = 0; q < some; q++)
            add_measures(self, sampled_query(self, first + q), self->hits + q * self->request.top,
                         &sums);
        self->done += some;
        if (self->request.options.on_progress)
            self->request.options.on_progress((double)self->done / (double)self->planned,
                                              self->request.options.progress_user);
    }
    *result =
        (be_ssi_relevance){result->size, sums.ndcg10 / (double)count, sums.map / (double)count,
                           sums.mrr / (double)count, sums.recall100 / (double)count};
    return BE_OK;
}

static be_status measure_model(assessor *self, be_team *team, be_ssi_relevance *result) {
    BE_TRY(measure(self, team, result));
    size_t count = count_queries(self);
    if (self->corrections > 0)
        be_note("corrected the spelling of %zu of the %zu queries", self->corrections, count);
    if (self->unanswered > 0)
        be_note("found nothing for %zu of the %zu queries, which count as 0", self->unanswered,
                count);
    return BE_OK;
}

static be_status measure_bm25(assessor *self, be_team *team, be_ssi_relevance *result) {
    const be_corpus *corpus = self->index.corpus;
    BE_TRY(be_corpus_need_words(corpus));
    BE_TRY(BE_NEW(self->workers, be_team_size(team)));
    be_count_lists *lists = &self->index.counts[BE_FIELD_WHOLE];
    bool builds_lists = !lists->bases;
    be_status status = builds_lists ? be_corpus_need_vectors(corpus) : BE_OK;
    if (status == BE_OK && builds_lists)
        status = be_count_lists_create(corpus, BE_FIELD_WHOLE, team, lists);
    if (status == BE_OK)
        status = measure(self, team, result);
    if (builds_lists)
        be_count_lists_free(lists);
    for (size_t worker = 0; worker < be_team_size(team); worker++) {
        be_text_reader_free(&self->workers[worker].reader);
        free(self->workers[worker].scores);
    }
    free(self->workers);
    return status;
}

be_status be_ssi_evaluate_queries(const be_ssi_index *index, be_team *team,
                                  const be_ssi_search_options *options,
                                  const be_judgements *judgements, be_ssi_relevance *model,
                                  be_ssi_relevance *bm25) {
    BE_REQUIRE(index, judgements);
    BE_TRY(be_judgements_check(judgements, index->corpus));
    if ((model && model->size < sizeof *model) || (bm25 && bm25->size < sizeof *bm25))
        return BE_FAIL(BE_ERROR_ARGUMENT, "the size of a be_ssi_relevance is not set");
    assessor self = {.index = *index,
                     .judgements = judgements,
                     .request.top = be_min(DEPTH, index->corpus->documents)};
    if (options)
        BE_TRY(be_adopt_struct(&self.request.options, sizeof self.request.options, options,
                               "be_ssi_search_options"));
    self.request.options.parts = NULL;
    self.planned = count_queries(&self) * (model && bm25 ? 2 : 1);
    if (count_queries(&self) < be_judgements_queries(judgements))
        be_note("the measures are over a sample of %zu of the %zu queries", count_queries(&self),
                be_judgements_queries(judgements));
    be_status status = model ? measure_model(&self, team, model) : BE_OK;
    if (status == BE_OK && bm25)
        status = measure_bm25(&self, team, bm25);
    free(self.hits);
    return status;
}

be_status be_measure_ndcg(const be_ssi_index *index, be_team *team, const be_judgements *judgements,
                          double *ndcg10) {
    assessor self = {.index = *index, .judgements = judgements, .request.top = SHALLOW_DEPTH};
    be_ssi_relevance result = {0};
    be_status status = measure(&self, team, &result);
    free(self.hits);
    *ndcg10 = result.ndcg10;
    return status;
}
