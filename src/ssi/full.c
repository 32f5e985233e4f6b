/* The draw, read and decide steps of `full`. */
#include "ssi/full.h"

#include "ssi/adagrad.h"

#include <string.h>

enum { DEFAULT_EPOCHS = 30, DEFAULT_PATIENCE = 2, RACING_BATCH = 8, FRACTION_BITS = 12 };
enum { WAITING_WORDS = 1 << 15 };
static const double DEFAULT_RATE = 0.025;
static const float STARTING_LENGTH = 0.6F; /* Of a row. */
static const float RUNAWAY_SCORE = 1e6F, NEGLIGIBLE_GRADIENT = 1e-4F, NEGLIGIBLE_SCORE = -30;

static be_status initialize(const be_view *view) {
    const be_ssi_task *task = view->user;
    be_ssi_task_initialize(view, 2 * (size_t)task->words,
                           STARTING_LENGTH / sqrtf((float)task->dimensions));
    return BE_OK;
}

static void scale_vector(float *vector, float scale, size_t length) {
    for (size_t i = 0; i < length; i++)
        vector[i] *= scale;
}

/* After the queue of rows, the scratch has room for the words that wait in it. */
static size_t room_for_words(const be_ssi_task *task) {
    return 2 * ((size_t)task->words + 1 + WAITING_WORDS);
}

/* Side 0 takes the documents, and side 1 the queries. */
static void embed_side(const be_view *view, size_t side, const uint32_t *documents, size_t count,
                       float *vectors, size_t stride) {
    const be_ssi_task *task = view->user;
    size_t columns = view->tables[0].columns, total = task->corpus->documents;
    be_row_queue sums = {.view = view, .first_row = side * task->words};
    uint32_t *room = (uint32_t *)((char *)view->scratch + BE_QUEUE_BYTES);
    for (size_t i = 0, used = 0; i < count; i++) {
        size_t document = documents[i] - side * total;
        if (document >= total)
            continue;
        size_t needed =
            task->least_read > 0 ? 2 * (be_vectors_get(&task->read, document).length + 1) : 0;
        if (used + needed > room_for_words(task)) {
            be_row_queue_flush(&sums);
            used = 0;
        }
        memset(vectors + i * stride, 0, columns * sizeof *vectors);
        be_row_queue_add(&sums, be_read_words(task, document, room + used), 1,
                         vectors + i * stride);
        used += needed;
    }
    be_row_queue_flush(&sums);
    for (size_t i = 0; side == 1 && i < count; i++)
        if (documents[i] - total < total)
            scale_vector(vectors + i * stride, task->corpus->scales[documents[i] - total], columns);
}

void be_full_embed(const be_view *view, const uint32_t *documents, size_t count, float *vectors) {
    for (size_t side = 0; side < 2; side++)
        embed_side(view, side, documents, count, vectors, view->tables[0].columns);
}

/* What the tasks of one step share. */
typedef struct step {
    const be_full *full;
    be_iteration *iteration;
    be_minibatch *minibatch;
    size_t shares;
} step;

static step step_of(const be_view *view, be_iteration *iteration) {
    return (step){view->user, iteration, iteration->data, view->threads};
}

static be_status draw(const be_view *view, be_iteration *iteration) {
    const be_full *self = view->user;
    be_minibatch *minibatch = iteration->data;
    minibatch->vectors = minibatch->storage;
    minibatch->negative_gradients = minibatch->vectors + self->slots * self->stride;
    minibatch->target_gradients =
        minibatch->negative_gradients + self->grouping.links * self->padded_negatives;
    minibatch->rows = (uint32_t *)(minibatch->target_gradients + self->grouping.links);
    memset(minibatch->dropped, 0, sizeof minibatch->dropped);
    be_group_draw(&self->grouping, view->seed, iteration->number / self->grouping.groups,
                  iteration->item, &iteration->random, &minibatch->group);
    return BE_OK;
}

static size_t partial_floats(const be_full *self) {
    return self->slots * BE_BLOCK + self->links_a_part * (1 + self->grouping.negatives);
}

/* After its blocks, a part's partial has the signals' scores for some targets, and then for some
 * queries' negatives. */
static float *exact_scores(const step *job, size_t part) {
    return (float *)job->iteration->partials + part * partial_floats(job->full) +
           job->full->slots * BE_BLOCK;
}

static float *target_score(const step *job, size_t link) {
    return exact_scores(job, link / job->full->links_a_part) + link % job->full->links_a_part;
}

static size_t queries_a_part(const step *job) {
    return be_divide_up(job->minibatch->group.query_count, job->full->task.columns / BE_BLOCK);
}

static float *negative_scores(const step *job, size_t query) {
    size_t each = queries_a_part(job);
    return exact_scores(job, query / each) + job->full->links_a_part +
           query % each * job->full->grouping.negatives;
}

static void score_signals(size_t query, const be_candidates *candidates, void *user) {
    const step *job = user;
    float *scores = negative_scores(job, query);
    for (size_t i = 0; i < job->full->grouping.negatives; i++)
        scores[i] = candidates->is_masked[i]
                        ? -INFINITY
                        : be_exact_score(job->full->signal_weights, candidates->overlaps[i],
                                         candidates->popularity[i]) +
                              candidates->corrections[i];
}

static bool has_all_parts(const be_view *view) {
    return view->end_part - view->first_part == view->parts;
}

/* Copies some parts' columns of some slots into the partials, or out of them. */
static void exchange_blocks(const step *job, be_interval slots, be_interval parts, bool sends) {
    size_t part_floats = partial_floats(job->full);
    for (size_t slot = slots.first; slot < slots.end; slot++) {
        if (be_slot_document(job->full, &job->minibatch->group, slot) == BE_NOT_FOUND)
            continue;
        for (size_t part = parts.first; part < parts.end; part++) {
            float *inside = job->minibatch->vectors + slot * job->full->stride + part * BE_BLOCK;
            float *outside =
                (float *)job->iteration->partials + part * part_floats + slot * BE_BLOCK;
            memcpy(sends ? outside : inside, sends ? inside : outside, BE_BLOCK * sizeof(float));
        }
    }
}

static void embed_slots(const be_view *view, const step *job, size_t side, be_interval slots) {
    const be_full *self = job->full;
    const be_ssi_task *task = &self->task;
    uint32_t documents[BE_MOST_LINKS + BE_MOST_NEGATIVES] = {0};
    uint64_t dropped[2] = {0};
    for (size_t slot = slots.first; slot < slots.end; slot++) {
        uint32_t document = be_slot_document(self, &job->minibatch->group, slot);
        documents[slot - slots.first] = document;
        if (document == BE_NOT_FOUND)
            continue;
        memset(job->minibatch->vectors + slot * self->stride + task->columns, 0,
               (self->stride - task->columns) * sizeof(float));
        documents[slot - slots.first] += (uint32_t)(side * task->corpus->documents);
        size_t length = be_corpus_vector(task->corpus, document).length;
        dropped[BE_READS_DROPPED] +=
            length - be_count_heavy_words(be_vectors_get(&task->read, document), task->least_read);
        dropped[BE_WRITES_DROPPED] +=
            length -
            be_count_heavy_words(be_vectors_get(&task->written, document), task->least_written);
    }
    for (size_t i = 0; i < BE_COUNT(dropped); i++)
        __atomic_fetch_add(&job->minibatch->dropped[i], dropped[i], __ATOMIC_RELAXED);
    embed_side(view, side, documents, slots.end - slots.first,
               job->minibatch->vectors + slots.first * self->stride + view->tables[0].first_column,
               self->stride);
    if (!has_all_parts(view))
        exchange_blocks(job, slots, (be_interval){view->first_part, view->end_part}, true);
}

/* A view finds the exact matches of the queries and the links that go with its parts. */
static be_interval share_of_view(const be_view *view, size_t count, size_t a_part, size_t share,
                                 size_t shares) {
    return be_interval_of(be_min(view->first_part * a_part, count),
                          be_min(view->end_part * a_part, count), share, shares);
}

static be_matching matching_of(const be_view *view, const step *job, size_t share, size_t shares) {
    const be_group *group = &job->minibatch->group;
    be_interval some = share_of_view(view, group->query_count, queries_a_part(job), share, shares);
    return (be_matching){&job->full->grouping, group, some.first, some.end,
                         job->minibatch->negative_gradients};
}

static void score_targets(const be_view *view, const step *job, size_t share) {
    const be_full *self = job->full;
    const be_group *group = &job->minibatch->group;
    be_interval links = share_of_view(view, group->links, self->links_a_part, share, job->shares);
    be_matcher matcher = be_matcher_make(&self->task, view->scratch);
    for (size_t link = links.first, query = 0; link < links.end; link++) {
        while (group->starts[query + 1] <= link)
            query++;
        uint32_t target = group->targets[link];
        be_prefetch_terms(self->task.corpus, group->targets[be_min(link + 1, links.end - 1)]);
        *target_score(job, link) = be_exact_score(
            self->signal_weights, be_match_pair(&matcher, group->queries[query], target),
            be_target_popularity(&self->grouping, target));
    }
}

/* The long tasks, which embed, come first, and the short ones even out the threads' ends. */
static be_status embed_or_match(const be_view *view, size_t task, void *user) {
    const step *job = user;
    size_t links = job->full->grouping.links;
    if (task < job->shares) {
        embed_slots(view, job, 0, be_interval_of(links, job->full->slots, task, job->shares));
        embed_slots(view, job, 1,
                    be_interval_of(0, job->minibatch->group.query_count, task, job->shares));
    } else if (task < 2 * job->shares) {
        score_targets(view, job, task - job->shares);
    } else {
        be_match_words(matching_of(view, job, 0, 1), task - 2 * job->shares, view->scratch);
    }
    return BE_OK;
}

static be_status score_candidates(const be_view *view, size_t share, void *user) {
    const step *job = user;
    be_matching queries = matching_of(view, job, share, job->shares);
    if (queries.first < queries.end)
        be_score_candidates(queries, view->scratch, score_signals, user);
    return BE_OK;
}

static be_status read_groups(const be_view *view, be_iteration *const *iterations, size_t count) {
    for (size_t i = 0; i < count; i++) {
        step job = step_of(view, iterations[i]);
        BE_TRY(be_share_out(view, 2 * job.shares + be_negative_blocks(&job.full->grouping),
                            embed_or_match, &job));
        BE_TRY(be_share_out(view, job.shares, score_candidates, &job));
    }
    return BE_OK;
}

static be_status receive_vectors(const be_view *view, size_t share, void *user) {
    const step *job = user;
    be_interval slots = be_interval_of(0, job->full->slots, share, job->shares);
    exchange_blocks(job, slots, (be_interval){0, view->first_part}, false);
    exchange_blocks(job, slots, (be_interval){view->end_part, view->parts}, false);
    return BE_OK;
}

/* Turns a query's products with the negatives into the gradients of its scores. Its links have a
 * softmax each, but all share the negatives' part of the denominator. */
static be_status softmax(const step *job, size_t query) {
    const be_full *self = job->full;
    const be_minibatch *minibatch = job->minibatch;
    const float *exact = negative_scores(job, query);
    const float *vector = minibatch->vectors + query * self->stride;
    const float *targets = minibatch->vectors + self->grouping.links * self->stride;
    float *scores =
        minibatch->negative_gradients + query * be_tile_stride(self->grouping.negatives);
    float best = -RUNAWAY_SCORE, total = 0, pull = 0;
    size_t negatives = self->grouping.negatives;
    for (size_t i = 0; i < negatives; i++) {
        scores[i] += exact[i];
        best = scores[i] > best ? scores[i] : best;
    }
    for (size_t i = 0; i < negatives; i++)
        total += scores[i] = scores[i] - best < NEGLIGIBLE_SCORE ? 0 : expf(scores[i] - best);
    for (size_t link = minibatch->group.starts[query]; link < minibatch->group.starts[query + 1];
         link++) {
        float target = *target_score(job, link) +
                       self->task.kernels->dot(targets + link * self->stride, vector, self->stride);
        if (!(fabsf(target) + fmaxf(best, 0) + total < RUNAWAY_SCORE))
            return BE_FAIL(BE_ERROR_DIVERGED, "the scores are running away");
        bool is_certain = best - target < NEGLIGIBLE_SCORE;
        pull += minibatch->target_gradients[link] =
            is_certain ? 0 : total / (total + expf(target - best));
    }
    scale_vector(scores, total > 0 ? -pull / total : 0, negatives);
    return BE_OK;
}

static be_status score_queries(const be_view *view, size_t share, void *user) {
    (void)view;
    const step *job = user;
    const be_full *self = job->full;
    be_minibatch *minibatch = job->minibatch;
    be_interval some = be_interval_of(0, minibatch->group.query_count, share, job->shares);
    be_matrix negatives = {minibatch->vectors + 2 * self->grouping.links * self->stride,
                           self->grouping.negatives, self->stride, self->stride};
    for (size_t first = some.first; first < some.end; first += BE_VECTORS_IN_CACHE) {
        const float *queries[BE_VECTORS_IN_CACHE];
        size_t count = be_min(BE_VECTORS_IN_CACHE, some.end - first);
        for (size_t i = 0; i < count; i++)
            queries[i] = minibatch->vectors + (first + i) * self->stride;
        self->task.kernels->products(
            &negatives, queries, count,
            minibatch->negative_gradients + first * be_tile_stride(negatives.rows), NULL);
        for (size_t i = 0; i < count; i++)
            BE_TRY(softmax(job, first + i));
    }
    return BE_OK;
}

static be_status decide(const be_view *view, be_iteration *iteration) {
    step job = step_of(view, iteration);
    const be_minibatch *minibatch = job.minibatch;
    if (!has_all_parts(view))
        BE_TRY(be_share_out(view, job.shares, receive_vectors, &job));
    BE_TRY(be_share_out(view, job.shares, score_queries, &job));
    iteration->settled = true;
    for (size_t link = 0; link < minibatch->group.links && iteration->settled; link++)
        iteration->settled = minibatch->target_gradients[link] < NEGLIGIBLE_GRADIENT;
    iteration->counters[BE_READS_DROPPED] = minibatch->dropped[BE_READS_DROPPED];
    if (iteration->settled)
        return BE_OK;
    iteration->counters[BE_WRITES_DROPPED] = minibatch->dropped[BE_WRITES_DROPPED];
    if (view->wants_rows)
        be_full_list_rows(view, iteration);
    return BE_OK;
}

be_status be_full_create(be_full *full, bool is_plain) {
    BE_TRY(be_grouping_create(&full->grouping, &full->task, is_plain));
    full->padded_negatives = be_round_up(full->grouping.negatives, BE_DENSE_UNIT);
    full->slots = 2 * full->grouping.links + full->grouping.negatives;
    full->stride = be_padded(full->task.columns);
    full->links_a_part = be_divide_up(full->grouping.links, full->task.columns / BE_BLOCK);
    return be_fit_signals(&full->grouping, full->signal_weights);
}

void be_full_destroy(be_full *full) {
    free(full->grouping.popularity);
    full->grouping.popularity = NULL;
}

be_algorithm be_full_algorithm(be_full *full, be_mode mode, double rate) {
    size_t rows = 2 * (size_t)full->task.words, columns = full->task.columns;
    size_t floats =
        full->slots * full->stride + full->grouping.links * (full->padded_negatives + 1);
    size_t to_embed = BE_QUEUE_BYTES + room_for_words(&full->task) * sizeof(uint32_t);
    return (be_algorithm){
        .size = sizeof(be_algorithm),
        .name = "ssi full",
        .user = full,
        .items = full->grouping.groups,
        .in_order = true,
        .tables = {{rows, columns, BE_SPLIT_COLUMNS, BE_BLOCK},
                   {rows, columns / BE_BLOCK, BE_SPLIT_COLUMNS, 1}},
        .data_size = sizeof(be_minibatch) + floats * sizeof(float) + (rows + 1) * sizeof(uint32_t),
        .partial_size = partial_floats(full) * sizeof(float),
        .scratch_size = be_max(to_embed, be_full_write_scratch_size(full)),
        .task_scratch_size = be_max(be_max(to_embed, be_matching_scratch_size(&full->grouping)),
                                    be_adagrad_scratch_size(&full->task)),
        .sharing = BE_SHARE_STEPS,
        .initialize = initialize,
        .draw = draw,
        .read = read_groups,
        .decide = decide,
        .write = be_full_write,
        /* At batch 1 the relaxed mode would leave all threads but one idle. */
        .default_batch = mode == BE_MODE_RELAXED ? RACING_BATCH : 1,
        .default_epochs = DEFAULT_EPOCHS,
        .default_patience = DEFAULT_PATIENCE,
        .default_rate = DEFAULT_RATE,
        .precisions = 16,
        .default_precision =
            be_adagrad_precision(&full->task, 2 * full->task.initial_words, rate, FRACTION_BITS),
        .fraction_bits = {FRACTION_BITS},
        .counter_names =
            {[BE_READS_DROPPED] = "dropped_reads", [BE_WRITES_DROPPED] = "dropped_writes"},
    };
}
