#include "ssi/ranking.h"

#include "base/sort.h"
#include "kernels/fixed_point.h"

#include <string.h>

enum { SIGNAL_FRACTION_BITS = 8, MASKED = INT16_MIN, AT_ONCE = 1024 };

void be_ranking_destroy(be_ranking *ranking) {
    free(ranking->queries);
    free(ranking->candidates);
    free(ranking->targets);
    free(ranking->starts);
    free(ranking->target_signals);
    free(ranking->candidate_signals);
    *ranking = (be_ranking){0};
}

static be_status choose_documents(be_ranking *self) {
    const be_links *links = self->held_out;
    size_t sources = 0, listed = 0;
    BE_TRY(BE_NEW(self->queries, links->count));
    for (size_t i = 0; i < links->count; i++)
        if (i == 0 || links->array[i].source != links->array[i - 1].source)
            self->queries[sources++] = links->array[i].source;
    self->query_count = be_min(sources, self->most_queries);
    self->candidate_count = be_min(links->documents, BE_RANKED_DOCUMENTS);
    BE_TRY(BE_NEW(self->starts, self->query_count + 1));
    BE_TRY(BE_NEW(self->targets, links->count));
    BE_TRY(BE_NEW(self->candidates, self->candidate_count));
    for (size_t i = 0; i < self->query_count; i++) {
        uint32_t query = self->queries[i] = self->queries[i * sources / self->query_count];
        for (size_t link = links->starts[query]; link < links->starts[query + 1]; link++)
            self->targets[listed++] = links->array[link].target;
        self->starts[i + 1] = listed;
    }
    for (size_t i = 0; i < self->candidate_count; i++)
        self->candidates[i] = (uint32_t)(i * links->documents / self->candidate_count);
    return BE_OK;
}

/* Some queries and some candidates, in the form of a group. */
typedef struct tile {
    const be_ranking *ranking;
    size_t first_query, first_candidate;
    be_grouping grouping;
    be_group group;
    float word_matches[BE_MOST_LINKS * BE_MOST_NEGATIVES];
    alignas(BE_CACHE_LINE) char scratch[];
} tile;

static void keep_signals(size_t query, const be_candidates *candidates, void *user) {
    const tile *job = user;
    const be_ranking *self = job->ranking;
    float scores[BE_MOST_NEGATIVES];
    for (size_t i = 0; i < job->grouping.negatives; i++)
        scores[i] = be_exact_score(self->full->signal_weights, candidates->overlaps[i],
                                   candidates->popularity[i]);
    be_to_fixed(self->candidate_signals + (job->first_query + query) * self->candidate_count +
                    job->first_candidate,
                scores, job->grouping.negatives, SIGNAL_FRACTION_BITS);
}

static be_status score_signals(size_t task, size_t worker, void *user) {
    (void)worker;
    const be_ranking *self = user;
    size_t first = task * BE_MOST_NEGATIVES;
    be_grouping grouping = self->full->grouping;
    grouping.links = BE_MOST_LINKS;
    grouping.negatives = be_min(BE_MOST_NEGATIVES, self->candidate_count - first);
    tile *job = be_allocate_untouched(1, sizeof *job + be_matching_scratch_size(&grouping));
    if (!job)
        return BE_ERROR_MEMORY;
    job->ranking = self;
    job->first_candidate = first;
    job->grouping = grouping;
    be_group *group = memset(&job->group, 0, sizeof *group);
    memcpy(group->negatives, self->candidates + first, grouping.negatives * sizeof(uint32_t));
    for (job->first_query = 0; job->first_query < self->query_count;
         job->first_query += BE_MOST_LINKS) {
        group->query_count = be_min(BE_MOST_LINKS, self->query_count - job->first_query);
        memcpy(group->queries, self->queries + job->first_query,
               group->query_count * sizeof(uint32_t));
        be_matching matching = {&grouping, group, 0, group->query_count, job->word_matches};
        for (size_t block = 0; block < be_negative_blocks(&grouping); block++)
            be_match_words(matching, block, job->scratch);
        be_score_candidates(matching, job->scratch, keep_signals, job);
    }
    free(job);
    return BE_OK;
}

static be_status score_target_signals(const be_ranking *self) {
    float *scratch;
    BE_TRY(BE_NEW(scratch, self->task->words));
    be_matcher matcher = be_matcher_make(self->task, scratch);
    for (size_t query = 0; query < self->query_count; query++)
        for (size_t i = self->starts[query]; i < self->starts[query + 1]; i++)
            self->target_signals[i] =
                be_full_pair_signals(self->full, &matcher, self->queries[query], self->targets[i]);
    free(scratch);
    return BE_OK;
}

static void mask(const be_ranking *self, size_t query, uint32_t document) {
    size_t place = be_divide_up(document * self->candidate_count, self->held_out->documents);
    if (place < self->candidate_count && self->candidates[place] == document)
        self->candidate_signals[query * self->candidate_count + place] = MASKED;
}

static be_status set_up(be_ranking *self, be_team *team) {
    BE_TRY(choose_documents(self));
    BE_TRY(BE_NEW(self->target_signals, self->starts[self->query_count]));
    BE_TRY(BE_NEW(self->candidate_signals, self->query_count * self->candidate_count));
    if (self->full) {
        BE_TRY(score_target_signals(self));
        BE_TRY(be_parallel_for(team, be_divide_up(self->candidate_count, BE_MOST_NEGATIVES),
                               score_signals, self));
    }
    const be_links *training = self->task->links;
    for (size_t i = 0; i < self->query_count; i++) {
        uint32_t query = self->queries[i];
        mask(self, i, query);
        for (size_t link = training->starts[query]; link < training->starts[query + 1]; link++)
            mask(self, i, training->array[link].target);
        for (size_t link = self->starts[i]; link < self->starts[i + 1]; link++)
            mask(self, i, self->targets[link]);
    }
    return BE_OK;
}

/* One measurement. Documents are embedded AT_ONCE at a time. */
typedef struct measurement {
    const be_ranking *ranking;
    be_run *run;
    size_t stride, first, count;
    uint32_t documents[AT_ONCE];
    float *query_vectors, *vectors;
    float *slices, *blocks; /* The vectors by range of parts, and by part. */
    float *target_scores;
    uint64_t *ahead; /* For each target: the candidates that score at least as much. */
} measurement;

static be_status embed_parts(const be_view *view, void *results, void *user) {
    const measurement *job = user;
    size_t columns = view->tables[0].columns;
    float *slice = job->slices + view->tables[0].first_column * job->count, *block = results;
    job->ranking->embed(view, job->documents, job->count, slice);
    for (size_t column = 0; column < columns; column += BE_BLOCK)
        for (size_t i = 0; i < job->count; i++, block += BE_BLOCK)
            memcpy(block, slice + i * columns + column, BE_BLOCK * sizeof *block);
    return BE_OK;
}

/* Embeds the next of `total` documents from job->first, each with `offset` added to its number. */
static be_status embed_next(measurement *job, const uint32_t *documents, size_t total,
                            size_t offset, float *vectors) {
    job->count = be_min(AT_ONCE, total - job->first);
    for (size_t i = 0; i < job->count; i++)
        job->documents[i] = (uint32_t)(documents[job->first + i] + offset);
    BE_TRY(be_parallel_gather(job->run, embed_parts, job, job->blocks,
                              job->count * BE_BLOCK * sizeof(float)));
    for (size_t i = 0; i < job->count; i++)
        for (size_t column = 0; column < job->ranking->task->columns; column += BE_BLOCK)
            memcpy(vectors + i * job->stride + column,
                   job->blocks + column * job->count + i * BE_BLOCK, BE_BLOCK * sizeof(float));
    return BE_OK;
}

static be_status score_targets(measurement *job) {
    const be_ranking *self = job->ranking;
    size_t total = self->starts[self->query_count], query = 0;
    for (job->first = 0; job->first < total; job->first += AT_ONCE) {
        BE_TRY(embed_next(job, self->targets, total, 0, job->vectors));
        for (size_t i = job->first; i < job->first + job->count; i++) {
            query += i == self->starts[query + 1];
            job->target_scores[i] = self->target_signals[i] +
                                    self->task->kernels->dot(
                                        job->query_vectors + query * job->stride,
                                        job->vectors + (i - job->first) * job->stride, job->stride);
        }
    }
    return BE_OK;
}

static void count_ahead(const measurement *job, size_t query, float *scores) {
    const be_ranking *self = job->ranking;
    const int16_t *signals = self->candidate_signals + query * self->candidate_count + job->first;
    for (size_t i = 0; i < job->count; i++)
        scores[i] +=
            signals[i] == MASKED ? -INFINITY : (float)signals[i] / (1 << SIGNAL_FRACTION_BITS);
    for (size_t target = self->starts[query]; target < self->starts[query + 1]; target++) {
        uint32_t ahead = 0;
        for (size_t i = 0; i < job->count; i++)
            ahead += scores[i] < job->target_scores[target] ? 0U : 1U;
        job->ahead[target] += ahead;
    }
}

static be_status rank_queries(size_t task, size_t worker, void *user) {
    (void)worker;
    const measurement *job = user;
    size_t first = task * BE_VECTORS_IN_CACHE;
    size_t count = be_min(BE_VECTORS_IN_CACHE, job->ranking->query_count - first);
    const float *queries[BE_VECTORS_IN_CACHE] = {0};
    float scores[BE_VECTORS_IN_CACHE * AT_ONCE];
    for (size_t i = 0; i < count; i++)
        queries[i] = job->query_vectors + (first + i) * job->stride;
    job->ranking->task->kernels->products(
        &(be_matrix){job->vectors, job->count, job->stride, job->stride}, queries, count, scores,
        NULL);
    for (size_t i = 0; i < count; i++)
        count_ahead(job, first + i, scores + i * be_tile_stride(job->count));
    return BE_OK;
}

static double mean_average_precision(const measurement *job) {
    const be_ranking *self = job->ranking;
    double sum = 0;
    for (size_t query = 0; query < self->query_count; query++) {
        uint64_t *ahead = job->ahead + self->starts[query];
        size_t count = self->starts[query + 1] - self->starts[query];
        be_sort_keys(ahead, job->ahead + self->starts[self->query_count], count);
        for (size_t i = 0; i < count; i++)
            sum += (double)(i + 1) / (double)(i + 1 + ahead[i]) / (double)count;
    }
    return sum / (double)self->query_count;
}

static be_status measure(measurement *job, double *map) {
    const be_ranking *self = job->ranking;
    size_t targets = self->starts[self->query_count], floats = AT_ONCE * job->stride;
    BE_TRY(BE_NEW(job->vectors, 3 * floats + self->query_count * job->stride + targets));
    BE_TRY(BE_NEW(job->ahead, 2 * targets));
    job->slices = job->vectors + floats;
    job->blocks = job->slices + floats;
    job->query_vectors = job->blocks + floats;
    job->target_scores = job->query_vectors + self->query_count * job->stride;
    for (job->first = 0; job->first < self->query_count; job->first += AT_ONCE)
        BE_TRY(embed_next(job, self->queries, self->query_count,
                          self->full ? self->held_out->documents : 0,
                          job->query_vectors + job->first * job->stride));
    BE_TRY(score_targets(job));
    for (job->first = 0; job->first < self->candidate_count; job->first += AT_ONCE) {
        BE_TRY(embed_next(job, self->candidates, self->candidate_count, 0, job->vectors));
        BE_TRY(be_parallel_for(be_run_team(job->run),
                               be_divide_up(self->query_count, BE_VECTORS_IN_CACHE), rank_queries,
                               job));
    }
    *map = mean_average_precision(job);
    return BE_OK;
}

be_status be_measure_map(be_ranking *ranking, be_run *run, double *map) {
    if (!ranking->queries)
        BE_TRY(set_up(ranking, be_run_team(run)));
    measurement job = {.ranking = ranking, .run = run, .stride = be_padded(ranking->task->columns)};
    be_status status = measure(&job, map);
    free(job.vectors);
    free(job.ahead);
    return status;
}
