/* The draw, read and decide steps of `full`. */
#include "ssi/full.h"

#include <string.h>

enum { DEFAULT_EPOCHS = 30, DEFAULT_PATIENCE = 2, RACING_BATCH = 8, FEWEST_USES = 1 << 17 };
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

/* `sides` 0 takes the documents, and 1 the queries. */
static void embed_side(const be_view *view, size_t side, const uint32_t *documents, size_t count,
                       float *vectors, size_t stride) {
    const be_ssi_task *task = view->user;
    size_t columns = view->tables[0].columns, total = task->corpus->documents;
    be_row_queue sums = {.view = view, .first_row = side * task->words};
    for (size_t i = 0; i < count; i++) {
        if (documents[i] - side * total < total) {
            memset(vectors + i * stride, 0, columns * sizeof *vectors);
            be_row_queue_add(&sums, be_vectors_get(&task->read, documents[i] - side * total), 1,
                             vectors + i * stride);
        }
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

static be_status draw_links(const be_view *view, size_t share, void *user) {
    const step *job = user;
    const be_grouping *grouping = &job->full->grouping;
    be_interval links = be_interval_of(0, job->minibatch->group.links, share, job->shares);
    be_group_draw_links(grouping, view->seed, job->iteration->number / grouping->groups,
                        job->iteration->item, &job->minibatch->group, links.first, links.end);
    return BE_OK;
}

static be_status draw(const be_view *view, be_iteration *iteration) {
    step job = step_of(view, iteration);
    const be_full *self = job.full;
    be_minibatch *minibatch = job.minibatch;
    minibatch->vectors = minibatch->storage;
    minibatch->negative_gradients = minibatch->vectors + self->slots * self->stride;
    minibatch->target_gradients =
        minibatch->negative_gradients + self->grouping.links * self->padded_negatives;
    minibatch->rows = (uint32_t *)(minibatch->target_gradients + self->grouping.links);
    memset(minibatch->dropped, 0, sizeof minibatch->dropped);
    be_group_begin(&self->grouping, iteration->item, &iteration->random, &minibatch->group);
    return be_share_out(view, job.shares, draw_links, &job);
}

static size_t partial_floats(const be_full *self) {
    return self->slots * BE_BLOCK + self->links_a_part * (1 + self->grouping.negatives);
}

static float *exact_scores(const be_full *self, void *partials, size_t link) {
    return (float *)partials + link / self->links_a_part * partial_floats(self) +
           self->slots * BE_BLOCK + link % self->links_a_part * (1 + self->grouping.negatives);
}

static void score_signals(size_t link, const be_candidates *candidates, void *user) {
    const step *job = user;
    float *scores = exact_scores(job->full, job->iteration->partials, link);
    for (size_t i = 0; i <= job->full->grouping.negatives; i++)
        scores[i] = candidates->is_masked[i]
                        ? -INFINITY
                        : be_exact_score(job->full->signal_weights, candidates->overlaps[i],
                                         candidates->popularity[i]);
}

static bool has_all_parts(const be_view *view) {
    return view->end_part - view->first_part == view->parts;
}

/* Copies some parts' columns of some slots into the partials, or out of them. */
static void exchange_blocks(const step *job, be_interval slots, be_interval parts, bool sends) {
    size_t part_floats = partial_floats(job->full);
    for (size_t slot = slots.first; slot < slots.end; slot++) {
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
        size_t used = document == BE_NOT_FOUND ? 0 : task->columns;
        memset(job->minibatch->vectors + slot * self->stride + used, 0,
               (self->stride - used) * sizeof(float));
        documents[slot - slots.first] = document;
        if (document == BE_NOT_FOUND)
            continue;
        documents[slot - slots.first] += (uint32_t)(side * task->corpus->documents);
        size_t length = be_corpus_vector(task->corpus, document).length;
        dropped[BE_READS_DROPPED] += length - be_vectors_get(&task->read, document).length;
        dropped[BE_WRITES_DROPPED] += length - be_vectors_get(&task->written, document).length;
    }
    for (size_t i = 0; i < BE_COUNT(dropped); i++)
        __atomic_fetch_add(&job->minibatch->dropped[i], dropped[i], __ATOMIC_RELAXED);
    embed_side(view, side, documents, slots.end - slots.first,
               job->minibatch->vectors + slots.first * self->stride + view->tables[0].first_column,
               self->stride);
    if (!has_all_parts(view))
        exchange_blocks(job, slots, (be_interval){view->first_part, view->end_part}, true);
}

/* A view finds the exact matches of the links that go with its parts. */
static be_matching matching_of(const be_view *view, const step *job, size_t share, size_t shares) {
    size_t links = job->minibatch->group.links, each = job->full->links_a_part;
    be_interval some = be_interval_of(be_min(view->first_part * each, links),
                                      be_min(view->end_part * each, links), share, shares);
    return (be_matching){&job->full->grouping, &job->minibatch->group, some.first, some.end,
                         job->minibatch->negative_gradients};
}

/* The long tasks, which embed, come first, and the short ones even out the threads' ends. */
static be_status embed_or_match(const be_view *view, size_t task, void *user) {
    const step *job = user;
    size_t links = job->full->grouping.links;
    if (task < job->shares) {
        embed_slots(view, job, 0, be_interval_of(links, job->full->slots, task, job->shares));
        embed_slots(view, job, 1, be_interval_of(0, links, task, job->shares));
    } else {
        be_match_words(matching_of(view, job, 0, 1), task - job->shares, view->scratch);
    }
    return BE_OK;
}

static be_status score_candidates(const be_view *view, size_t share, void *user) {
    const step *job = user;
    be_matching links = matching_of(view, job, share, job->shares);
    if (links.first < links.end)
        be_score_candidates(links, view->scratch, score_signals, user);
    return BE_OK;
}

static be_status read_groups(const be_view *view, be_iteration *const *iterations, size_t count) {
    for (size_t i = 0; i < count; i++) {
        step job = step_of(view, iterations[i]);
        BE_TRY(be_share_out(view, job.shares + be_negative_blocks(&job.full->grouping),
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

/* Turns a link's products with the negatives into the gradients of its scores. */
static be_status softmax(const be_full *self, be_iteration *iteration, size_t link) {
    const be_minibatch *minibatch = iteration->data;
    const float *exact = exact_scores(self, iteration->partials, link);
    const float *query = minibatch->vectors + link * self->stride;
    float *scores = minibatch->negative_gradients + link * self->padded_negatives;
    float target = exact[0] + self->task.kernels->dot(query + self->grouping.links * self->stride,
                                                      query, self->stride);
    float best = target, total = 0;
    size_t negatives = self->grouping.negatives;
    for (size_t i = 0; i < negatives; i++) {
        scores[i] += exact[1 + i];
        best = scores[i] > best ? scores[i] : best;
    }
    for (size_t i = 0; i < negatives; i++)
        total += scores[i] = scores[i] - best < NEGLIGIBLE_SCORE ? 0 : expf(scores[i] - best);
    float share = 1 / (total + expf(target - best));
    if (!(fabsf(target) + fabsf(best) + share < RUNAWAY_SCORE))
        return BE_FAIL(BE_ERROR_DIVERGED, "the scores are running away");
    scale_vector(scores, -share, negatives);
    minibatch->target_gradients[link] = total * share;
    return BE_OK;
}

static be_status score_links(const be_view *view, size_t share, void *user) {
    (void)view;
    const step *job = user;
    const be_full *self = job->full;
    be_minibatch *minibatch = job->minibatch;
    be_interval links = be_interval_of(0, minibatch->group.links, share, job->shares);
    be_matrix negatives = {minibatch->vectors + 2 * self->grouping.links * self->stride,
                           self->padded_negatives, self->stride, self->stride};
    for (size_t first = links.first; first < links.end; first += BE_VECTORS_IN_CACHE) {
        const float *queries[BE_VECTORS_IN_CACHE];
        size_t count = be_min(BE_VECTORS_IN_CACHE, links.end - first);
        for (size_t i = 0; i < count; i++)
            queries[i] = minibatch->vectors + (first + i) * self->stride;
        self->task.kernels->products(&negatives, queries, count,
                                     minibatch->negative_gradients + first * self->padded_negatives,
                                     NULL);
        for (size_t i = 0; i < count; i++)
            BE_TRY(softmax(self, job->iteration, first + i));
    }
    return BE_OK;
}

static be_status decide(const be_view *view, be_iteration *iteration) {
    step job = step_of(view, iteration);
    const be_minibatch *minibatch = job.minibatch;
    if (!has_all_parts(view))
        BE_TRY(be_share_out(view, job.shares, receive_vectors, &job));
    BE_TRY(be_share_out(view, job.shares, score_links, &job));
    iteration->settled = true;
    for (size_t link = 0; link < minibatch->group.links && iteration->settled; link++)
        iteration->settled = minibatch->target_gradients[link] < NEGLIGIBLE_GRADIENT;
    iteration->counters[BE_READS_DROPPED] = minibatch->dropped[BE_READS_DROPPED];
    if (iteration->settled)
        return BE_OK;
    iteration->counters[BE_WRITES_DROPPED] = minibatch->dropped[BE_WRITES_DROPPED];
    return view->wants_rows ? be_full_list_rows(view, iteration) : BE_OK;
}

be_status be_full_create(be_full *full) {
    BE_TRY(be_grouping_create(&full->grouping, &full->task));
    full->padded_negatives = be_round_up(full->grouping.negatives, BE_DENSE_UNIT);
    full->slots = 2 * full->grouping.links + full->padded_negatives;
    full->stride = be_padded(full->task.columns);
    full->links_a_part = be_divide_up(full->grouping.links, full->task.columns / BE_BLOCK);
    full->most_uses = FEWEST_USES;
    return be_fit_signals(&full->grouping, full->signal_weights);
}

void be_full_destroy(be_full *full) {
    free(full->grouping.popularity);
    full->grouping.popularity = NULL;
}

be_algorithm be_full_algorithm(be_full *full, be_mode mode) {
    size_t rows = 2 * (size_t)full->task.words, columns = full->task.columns;
    size_t floats =
        full->slots * full->stride + full->grouping.links * (full->padded_negatives + 1);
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
        .scratch_size = be_max(BE_QUEUE_BYTES, be_full_write_scratch_size(full)),
        .task_scratch_size =
            be_max(be_max(BE_QUEUE_BYTES, be_matching_scratch_size(&full->grouping)),
                   be_full_write_task_scratch_size(full)),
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
        .counter_names =
            {[BE_READS_DROPPED] = "dropped_reads", [BE_WRITES_DROPPED] = "dropped_writes"},
    };
}
