/* Accuracy, MAP and P@10 of a model and of the two untrained baselines.
 *
 * Queries go in blocks. A block's TF-IDF vectors, written out in full as the columns of a table,
 * turn its TF-IDF scores into the same gather that embeds a document: no inverted index is needed.
 */
#include "base/sort.h"
#include "ssi/index.h"
#include "ssi/triples.h"
#include "ssi/untrained.h"

#include <math.h>
#include <string.h>

enum { BLOCK = 32, PRECISION_AT = 10 };
/* Each worker passes over about this many between two reports of progress. */
enum { DOCUMENTS_A_WAVE = 200000 };

typedef struct workspace {
    float *table;  /* words x BLOCK; zero between uses. */
    float *scores; /* BLOCK x documents. */
    uint64_t *keys;
    be_prepared_query prepared[BLOCK];
} workspace;

typedef struct evaluation {
    be_ssi_index index; /* A copy, whose popularity counts no held-out link. */
    float *popularity;
    const be_corpus *corpus;
    const be_links *held_out;
    be_links *training;
    float *boosts; /* For each document: (1 + training links into it) ^ BE_POPULARITY_POWER. */
    be_triple *triples;
    size_t triple_count;
    uint32_t *queries;
    be_ssi_search_options options;
    size_t query_count, most_relevant, first_task;
    workspace *workspaces;
    be_ssi_quality (*results)[BE_RANKER_COUNT]; /* Sums, for each task. */
} evaluation;

/* Ranks as ln(match + BE_MATCH_FLOOR) + BE_POPULARITY_POWER ln(1 + links) does. */
static float with_popularity(const evaluation *self, float match, size_t document) {
    return (match + BE_MATCH_FLOOR) * self->boosts[document];
}

static void set_column(const evaluation *self, float *table, size_t column, size_t document,
                       bool present) {
    be_document vector = be_corpus_vector(self->corpus, document);
    for (size_t i = 0; i < vector.length; i++)
        table[(size_t)vector.words[i] * BLOCK + column] = present ? vector.weights[i] : 0;
}

static void match_block(const evaluation *self, const float *table, size_t document,
                        float *matches) {
    be_document vector = be_corpus_vector(self->corpus, document);
    memset(matches, 0, BLOCK * sizeof *matches);
    be_matrix queries = {(float *)table, be_corpus_words(self->corpus), BLOCK, BLOCK};
    be_sparse_op sum = {
        .rows = vector.words, .weights = vector.weights, .count = vector.length, .dense = matches};
    be_kernels_active()->gather(&queries, &sum, 1);
}

static be_status measure_accuracy(size_t task, size_t worker, void *user) {
    const evaluation *self = user;
    const be_triple *triples = self->triples + task * BLOCK;
    size_t count = be_min(BLOCK, self->triple_count - task * BLOCK);
    float *table = self->workspaces[worker].table;
    be_ssi_quality *sums = self->results[task];
    for (size_t i = 0; i < count; i++) {
        be_triple one = triples[i];
        float relevant[BLOCK], random[BLOCK];
        if (i == 0 || one.query != triples[i - 1].query)
            set_column(self, table, 0, one.query, true);
        match_block(self, table, one.relevant, relevant);
        match_block(self, table, one.random, random);
        if (i + 1 == count || one.query != triples[i + 1].query)
            set_column(self, table, 0, one.query, false);
        sums[BE_RANKER_MODEL].accuracy += be_ssi_score(&self->index, one.query, one.relevant) >
                                          be_ssi_score(&self->index, one.query, one.random);
        sums[BE_RANKER_TFIDF].accuracy += relevant[0] > random[0];
        sums[BE_RANKER_TFIDF_POPULARITY].accuracy +=
            with_popularity(self, relevant[0], one.relevant) >
            with_popularity(self, random[0], one.random);
    }
    return BE_OK;
}

/* Ranks count from 1, and a tie goes to the lower document number. */
static size_t rank_of(const float *scores, size_t documents, size_t document) {
    uint32_t ahead = 0;
    for (size_t other = 0; other < document; other++)
        ahead += scores[other] >= scores[document];
    for (size_t other = document + 1; other < documents; other++)
        ahead += scores[other] > scores[document];
    return (size_t)ahead + 1;
}

static void measure_ranking(const evaluation *self, uint32_t query, float *scores, uint64_t *ranks,
                            be_ssi_quality *sums) {
    const be_links *training = self->training, *held_out = self->held_out;
    scores[query] = -INFINITY;
    for (size_t i = training->starts[query]; i < training->starts[query + 1]; i++)
        scores[training->array[i].target] = -INFINITY;
    const be_link *relevant = held_out->array + held_out->starts[query];
    size_t count = held_out->starts[query + 1] - held_out->starts[query];
    for (size_t i = 0; i < count; i++)
        ranks[i] = rank_of(scores, self->corpus->documents, relevant[i].target);
    be_sort_keys(ranks, ranks + count, count);
    for (size_t i = 0; i < count; i++) {
        sums->map += (double)(i + 1) / (double)ranks[i] / (double)count;
        sums->p10 += ranks[i] <= PRECISION_AT ? 1.0 / PRECISION_AT : 0;
    }
}

static be_status measure_queries(size_t task, size_t worker, void *user) {
    const evaluation *self = user;
    task += self->first_task;
    const uint32_t *queries = self->queries + task * BLOCK;
    size_t count = be_min(BLOCK, self->query_count - task * BLOCK),
           documents = self->corpus->documents;
    workspace *space = &self->workspaces[worker];
    be_ssi_quality *sums = self->results[task];

    for (size_t q = 0; q < count; q++)
        BE_TRY(be_prepare_query(&self->index, (be_ssi_query){.document = queries[q]}, NULL,
                                &space->prepared[q]));
    for (size_t first = 0; first < documents; first += BE_SCORED_AT_ONCE)
        for (size_t q = 0; q < count; q++)
            be_score_documents(&self->index, &space->prepared[q], first,
                               be_min(BE_SCORED_AT_ONCE, documents - first),
                               space->scores + q * documents + first);
    for (size_t q = 0; q < count; q++) {
        measure_ranking(self, queries[q], space->scores + q * documents, space->keys,
                        &sums[BE_RANKER_MODEL]);
        set_column(self, space->table, q, queries[q], true);
    }
    for (size_t document = 0; document < documents; document++) {
        float matches[BLOCK];
        match_block(self, space->table, document, matches);
        for (size_t q = 0; q < count; q++)
            space->scores[q * documents + document] = matches[q];
    }
    for (size_t q = 0; q < count; q++) {
        float *scores = space->scores + q * documents;
        set_column(self, space->table, q, queries[q], false);
        measure_ranking(self, queries[q], scores, space->keys, &sums[BE_RANKER_TFIDF]);
        for (size_t document = 0; document < documents; document++)
            scores[document] = with_popularity(self, scores[document], document);
        measure_ranking(self, queries[q], scores, space->keys, &sums[BE_RANKER_TFIDF_POPULARITY]);
    }
    return BE_OK;
}

static be_status find_popularity(evaluation *self) {
    BE_TRY(be_links_subtract(self->corpus->links, self->held_out, &self->training));
    size_t seen = self->corpus->links->count - self->training->count;
    if (seen > 0)
        be_note(
            "%s: %zu of its links repeat or reverse test links; a model that was trained on them "
            "looks better than it is",
            self->corpus->file->path, seen);
    BE_TRY(BE_NEW(self->boosts, self->corpus->documents));
    BE_TRY(be_find_popularity(self->training, &self->popularity));
    self->index.popularity = self->popularity;
    for (size_t document = 0; document < self->corpus->documents; document++)
        self->boosts[document] = expf(BE_POPULARITY_POWER * self->popularity[document]);
    return BE_OK;
}

static be_status choose_queries(evaluation *self, size_t max_queries) {
    const be_links *held_out = self->held_out;
    size_t count = 0;
    BE_TRY(BE_NEW(self->queries, be_min(held_out->count, held_out->documents)));
    for (uint32_t query = 0; query < held_out->documents; query++) {
        size_t relevant = held_out->starts[query + 1] - held_out->starts[query];
        self->most_relevant = be_max(self->most_relevant, relevant);
        if (relevant > 0)
            self->queries[count++] = query;
    }
    self->query_count = max_queries > 0 ? be_min(count, max_queries) : count;
    for (size_t i = 0; i < self->query_count; i++)
        self->queries[i] = self->queries[i * count / self->query_count];
    if (self->query_count < count)
        be_note("MAP and P@10 are over a sample of %zu of the %zu queries", self->query_count,
                count);
    return BE_OK;
}

static be_status measure(evaluation *self, be_team *team, be_ssi_quality *quality) {
    for (workspace *space = self->workspaces; space < self->workspaces + be_team_size(team);
         space++) {
        BE_TRY(BE_NEW(space->table, be_corpus_words(self->corpus) * BLOCK));
        BE_TRY(BE_NEW(space->scores, self->corpus->documents * BLOCK));
        BE_TRY(BE_NEW(space->keys, 2 * self->most_relevant));
    }
    size_t triple_tasks = be_divide_up(self->triple_count, BLOCK);
    size_t query_tasks = be_divide_up(self->query_count, BLOCK);
    BE_TRY(BE_NEW(self->results, be_max(triple_tasks, query_tasks)));
    BE_TRY(be_parallel_for(team, triple_tasks, measure_accuracy, self));
    size_t wave = be_team_size(team) * be_divide_up(DOCUMENTS_A_WAVE, self->corpus->documents);
    for (; self->first_task < query_tasks; self->first_task += wave) {
        size_t some = be_min(wave, query_tasks - self->first_task);
        BE_TRY(be_parallel_for(team, some, measure_queries, self));
        if (self->options.on_progress)
            self->options.on_progress((double)(self->first_task + some) / (double)query_tasks,
                                      self->options.progress_user);
    }
    for (size_t ranker = 0; ranker < BE_RANKER_COUNT; ranker++) {
        be_ssi_quality sum = {0};
        for (size_t task = 0; task < be_max(triple_tasks, query_tasks); task++) {
            sum.accuracy += self->results[task][ranker].accuracy;
            sum.map += self->results[task][ranker].map;
            sum.p10 += self->results[task][ranker].p10;
        }
        quality[ranker] = (be_ssi_quality){100 * sum.accuracy / (double)self->triple_count,
                                           sum.map / (double)self->query_count,
                                           sum.p10 / (double)self->query_count};
    }
    return BE_OK;
}

static be_status prepare(evaluation *self, uint64_t seed) {
    BE_TRY(be_index_verify(&self->index, self->index.vectors, 0, self->corpus->documents));
    BE_TRY(BE_NEW(self->triples, BE_TEST_TRIPLES));
    BE_TRY(be_draw_test_triples(self->corpus, self->held_out, seed, self->triples,
                                &self->triple_count));
    BE_TRY(find_popularity(self));
    return choose_queries(self, self->options.max_queries);
}

be_status be_ssi_evaluate(const be_ssi_index *index, be_team *team, const be_links *held_out,
                          uint64_t seed, size_t max_queries,
                          be_ssi_quality quality[BE_RANKER_COUNT]) {
    be_ssi_search_options options = {.size = sizeof options, .max_queries = max_queries};
    return be_ssi_evaluate_with(index, team, &options, held_out, seed, quality);
}

be_status be_ssi_evaluate_with(const be_ssi_index *index, be_team *team,
                               const be_ssi_search_options *options, const be_links *held_out,
                               uint64_t seed, be_ssi_quality quality[BE_RANKER_COUNT]) {
    BE_REQUIRE(index, options, held_out, quality);
    BE_TRY(be_corpus_need_vectors(index->corpus));
    evaluation self = {.index = *index, .corpus = index->corpus, .held_out = held_out};
    BE_TRY(be_adopt_struct(&self.options, sizeof self.options, options, "be_ssi_search_options"));
    BE_TRY(BE_NEW(self.workspaces, be_team_size(team)));
    be_status status = prepare(&self, seed);
    if (status == BE_OK)
        status = measure(&self, team, quality);
    for (size_t worker = 0; worker < be_team_size(team); worker++) {
        free(self.workspaces[worker].table);
        free(self.workspaces[worker].scores);
        free(self.workspaces[worker].keys);
        for (size_t q = 0; q < BLOCK; q++)
            be_prepared_query_free(&self.workspaces[worker].prepared[q]);
    }
    be_links_destroy(self.training);
    free(self.workspaces);
    free(self.boosts);
    free(self.popularity);
    free(self.triples);
    free(self.queries);
    free(self.results);
    return status;
}
