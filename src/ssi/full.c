/* All of `full` but its write. */
#include "ssi/full.h"

#include <string.h>

enum { DEFAULT_EPOCHS = 30, DEFAULT_PATIENCE = 2, RACING_BATCH = 8, FEWEST_USES = 1 << 18 };
static const double DEFAULT_RATE = 0.025;
static const float STARTING_LENGTH = 0.6F; /* Of a row. */
static const float RUNAWAY_SCORE = 1e6F, NEGLIGIBLE_PULL = 1e-4F, NEGLIGIBLE_SCORE = -30;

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

static be_status draw(const be_view *view, be_iteration *iteration) {
    const be_full *self = view->user;
    be_lesson *lesson = iteration->data;
    lesson->vectors = lesson->storage;
    lesson->pushes = lesson->vectors + self->slots * self->stride;
    lesson->pulls = lesson->pushes + self->grouping.links * self->padded_rivals;
    lesson->rows = (uint32_t *)(lesson->pulls + self->grouping.links);
    be_group_draw(&self->grouping, view->seed, iteration->number / self->grouping.groups,
                  iteration->item, &iteration->random, &lesson->group);
    return BE_OK;
}

static size_t partial_floats(const be_full *self) {
    return self->slots * BE_BLOCK + self->links_a_part * (1 + self->grouping.rivals);
}

static float *exact_scores(const be_full *self, void *partials, size_t link) {
    return (float *)partials + link / self->links_a_part * partial_floats(self) +
           self->slots * BE_BLOCK + link % self->links_a_part * (1 + self->grouping.rivals);
}

typedef struct scoring {
    const be_full *full;
    void *partials;
} scoring;

static void score_signals(size_t link, const be_contest *contest, void *user) {
    const scoring *job = user;
    float *scores = exact_scores(job->full, job->partials, link);
    for (size_t i = 0; i <= job->full->grouping.rivals; i++)
        scores[i] = contest->is_barred[i]
                        ? -INFINITY
                        : be_exact_score(job->full->signal_weights, contest->overlaps[i],
                                         contest->popularity[i]);
}

static void exchange_blocks(const be_full *self, be_iteration *iteration, size_t first_part,
                            size_t end_part, bool sends) {
    float *vectors = ((be_lesson *)iteration->data)->vectors;
    size_t part_floats = partial_floats(self);
    for (size_t slot = 0; slot < self->slots; slot++) {
        for (size_t part = first_part; part < end_part; part++) {
            float *inside = vectors + slot * self->stride + part * BE_BLOCK;
            float *outside = (float *)iteration->partials + part * part_floats + slot * BE_BLOCK;
            memcpy(sends ? outside : inside, sends ? inside : outside, BE_BLOCK * sizeof(float));
        }
    }
}

static void read_group(const be_view *view, be_iteration *iteration) {
    const be_full *self = view->user;
    be_lesson *lesson = iteration->data;
    const be_group *group = &lesson->group;
    uint32_t documents[2 * BE_MOST_LINKS + BE_MOST_RIVALS];
    for (size_t slot = 0; slot < self->slots; slot++) {
        float *vector = lesson->vectors + slot * self->stride;
        documents[slot] = be_slot_document(self, group, slot);
        size_t used = documents[slot] == BE_NOT_FOUND ? 0 : self->task.columns;
        memset(vector + used, 0, (self->stride - used) * sizeof *vector);
        if (slot < group->links)
            documents[slot] += (uint32_t)self->task.corpus->documents;
    }
    for (size_t side = 0; side < 2; side++)
        embed_side(view, side, documents, self->slots,
                   lesson->vectors + view->tables[0].first_column, self->stride);
    exchange_blocks(self, iteration, view->first_part, view->end_part, true);
    size_t first = view->first_part * self->links_a_part;
    if (first < group->links)
        be_group_meet(&self->grouping, group, first,
                      be_min(view->end_part * self->links_a_part, group->links), view->scratch,
                      score_signals, &(scoring){self, iteration->partials});
}

static be_status read_groups(const be_view *view, be_iteration *const *iterations, size_t count) {
    for (size_t i = 0; i < count; i++)
        read_group(view, iterations[i]);
    return BE_OK;
}

/* Turns a link's products with the rivals into its pushes and its pull. */
static be_status soften(const be_full *self, be_iteration *iteration, size_t link) {
    const be_lesson *lesson = iteration->data;
    const float *exact = exact_scores(self, iteration->partials, link);
    const float *query = lesson->vectors + link * self->stride;
    float *scores = lesson->pushes + link * self->padded_rivals;
    float target = exact[0] + self->task.kernels->dot(query + self->grouping.links * self->stride,
                                                      query, self->stride);
    float best = target, total = 0;
    size_t rivals = self->grouping.rivals;
    for (size_t i = 0; i < rivals; i++) {
        scores[i] += exact[1 + i];
        best = scores[i] > best ? scores[i] : best;
    }
    for (size_t i = 0; i < rivals; i++)
        total += scores[i] = scores[i] - best < NEGLIGIBLE_SCORE ? 0 : expf(scores[i] - best);
    float share = 1 / (total + expf(target - best));
    if (!(fabsf(target) + fabsf(best) + share < RUNAWAY_SCORE))
        return BE_FAIL(BE_ERROR_DIVERGED, "the scores are running away");
    scale_vector(scores, -share, rivals);
    lesson->pulls[link] = total * share;
    iteration->settled &= lesson->pulls[link] < NEGLIGIBLE_PULL;
    return BE_OK;
}

static void list_rows(const be_view *view, be_iteration *iteration) {
    const be_full *self = view->user;
    const be_ssi_task *task = &self->task;
    be_lesson *lesson = iteration->data;
    size_t rows = 2 * (size_t)task->words, count = 0;
    unsigned char *is_written = memset(view->scratch, 0, rows);
    for (size_t slot = 0; slot < self->slots; slot++) {
        uint32_t document = be_slot_document(self, &lesson->group, slot);
        if (document == BE_NOT_FOUND)
            continue;
        size_t length = be_corpus_vector(task->corpus, document).length;
        be_document written = be_vectors_get(&task->written, document);
        iteration->counters[BE_READS_DROPPED] +=
            length - be_vectors_get(&task->read, document).length;
        iteration->counters[BE_WRITES_DROPPED] += iteration->settled ? 0 : length - written.length;
        unsigned char *side = is_written + be_slot_first_row(self, slot);
        for (size_t i = 0; i < written.length; i++)
            side[written.words[i]] = 1;
    }
    for (uint32_t row = 0; row < rows; row++) {
        lesson->rows[count] = row;
        count += is_written[row];
    }
    be_will_write(iteration, lesson->rows, count);
}

static be_status decide(const be_view *view, be_iteration *iteration) {
    const be_full *self = view->user;
    be_lesson *lesson = iteration->data;
    size_t links = lesson->group.links;
    exchange_blocks(self, iteration, 0, view->first_part, false);
    exchange_blocks(self, iteration, view->end_part, view->parts, false);
    const float *queries[BE_MOST_LINKS];
    for (size_t link = 0; link < links; link++)
        queries[link] = lesson->vectors + link * self->stride;
    be_matrix rivals = {lesson->vectors + 2 * self->grouping.links * self->stride,
                        self->padded_rivals, self->stride, self->stride};
    for (size_t first = 0; first < links; first += BE_VECTORS_IN_CACHE)
        self->task.kernels->products(&rivals, queries + first,
                                     be_min(BE_VECTORS_IN_CACHE, links - first),
                                     lesson->pushes + first * self->padded_rivals, NULL);
    iteration->settled = true;
    for (size_t link = 0; link < links; link++)
        BE_TRY(soften(self, iteration, link));
    list_rows(view, iteration);
    return BE_OK;
}

be_status be_full_create(be_full *full) {
    BE_TRY(be_grouping_create(&full->grouping, &full->task));
    full->padded_rivals = be_round_up(full->grouping.rivals, BE_DENSE_UNIT);
    full->slots = 2 * full->grouping.links + full->padded_rivals;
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
    size_t floats = full->slots * full->stride + full->grouping.links * (full->padded_rivals + 1);
    return (be_algorithm){
        .size = sizeof(be_algorithm),
        .name = "ssi full",
        .user = full,
        .items = full->grouping.groups,
        .in_order = true,
        .tables = {{rows, columns, BE_SPLIT_COLUMNS, BE_BLOCK},
                   {rows, columns / BE_BLOCK, BE_SPLIT_COLUMNS, 1}},
        .data_size = sizeof(be_lesson) + floats * sizeof(float) + (rows + 1) * sizeof(uint32_t),
        .partial_size = partial_floats(full) * sizeof(float),
        .scratch_size = be_max(be_max(BE_QUEUE_BYTES, be_group_scratch_size(&full->grouping)),
                               be_full_write_scratch_size(full)),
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
