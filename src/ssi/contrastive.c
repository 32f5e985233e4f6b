/* The draw, read and decide steps of `search`. */
#include "ssi/contrastive.h"

#include "ssi/adagrad.h"

#include <string.h>

enum { RACING_BATCH = 4, FRACTION_BITS = 13 };
static const double DEFAULT_RATE = 0.01;
static const float TEMPERATURE = 0.2F, JUDGED_TEMPERATURE = 0.1F;
static const float NOISE = 0.001F, RUNAWAY_LENGTH = 1e6F, NEGLIGIBLE_GRADIENT = 1e-4F;

/* The noise gives a direction to the words and columns that the analysis left at zero. */
static be_status initialize(const be_view *view) {
    const be_contrastive *self = view->user;
    be_ssi_task_initialize(view, self->task.words, NOISE);
    return BE_OK;
}

static be_status draw_pairs(const be_view *view, size_t task, void *user) {
    const be_contrastive *self = view->user;
    const be_iteration *iteration = user;
    be_pair_batch *batch = iteration->data;
    return be_examples_draw(&self->examples, view->seed, iteration->number, batch->is_judged,
                            task * BE_PAIRS_A_TASK, be_pairs_end(self, task), batch->pairs);
}

static be_status draw(const be_view *view, be_iteration *iteration) {
    const be_contrastive *self = view->user;
    be_pair_batch *batch = iteration->data;
    batch->is_judged = be_examples_are_judged(&self->examples, iteration->number);
    return be_share_out(view, be_pair_tasks(self), draw_pairs, iteration);
}

void be_embed_slots(const be_view *view, const be_pair *pairs, size_t first, size_t end,
                    float *vectors, size_t stride) {
    be_row_queue sums = {.view = view};
    for (size_t slot = first; slot < end; slot++) {
        memset(vectors + slot * stride, 0, view->tables[0].columns * sizeof *vectors);
        be_row_queue_add(&sums, be_slot_words(pairs, slot), 1, vectors + slot * stride);
    }
    be_row_queue_flush(&sums);
}

/* The tasks of a read are as long as the threads allow, so that each fetches a row fewer times. */
typedef struct reading {
    be_pair_batch *batch;
    size_t slots, shares;
} reading;

static be_status embed_share(const be_view *view, size_t share, void *user) {
    const be_contrastive *self = view->user;
    const reading *job = user;
    be_embed_slots(view, job->batch->pairs, share * job->slots / job->shares,
                   (share + 1) * job->slots / job->shares,
                   job->batch->vectors + view->tables[0].first_column, self->stride);
    return BE_OK;
}

/* Copies this view's parts of the vectors into the partials, or the other parts out of them. */
static void exchange(const be_view *view, be_iteration *iteration, bool sends) {
    const be_contrastive *self = view->user;
    be_pair_batch *batch = iteration->data;
    size_t slots = 2 * self->examples.pairs;
    for (size_t part = 0; view->end_part - view->first_part < view->parts && part < view->parts;
         part++) {
        bool is_ours = part >= view->first_part && part < view->end_part;
        for (size_t slot = 0; is_ours == sends && slot < slots; slot++) {
            float *block = batch->vectors + slot * self->stride + part * BE_BLOCK;
            float *partial = (float *)iteration->partials + (part * slots + slot) * BE_BLOCK;
            memcpy(sends ? partial : block, sends ? block : partial, BE_BLOCK * sizeof *block);
        }
    }
}

static be_status read_batches(const be_view *view, be_iteration *const *iterations, size_t count) {
    const be_contrastive *self = view->user;
    for (size_t i = 0; i < count; i++) {
        reading job = {iterations[i]->data, 2 * self->examples.pairs, view->threads};
        BE_TRY(be_share_out(view, job.shares, embed_share, &job));
        exchange(view, iterations[i], true);
    }
    return BE_OK;
}

static be_status normalize(const be_view *view, size_t task, void *user) {
    const be_contrastive *self = view->user;
    be_pair_batch *batch = user;
    size_t columns = self->task.columns;
    for (size_t slot = 2 * task * BE_PAIRS_A_TASK; slot < 2 * be_pairs_end(self, task); slot++) {
        float *vector = batch->vectors + slot * self->stride;
        memset(vector + columns, 0, (self->stride - columns) * sizeof *vector);
        float length = be_normalize(vector, self->stride);
        if (!(length < RUNAWAY_LENGTH))
            return BE_FAIL(BE_ERROR_DIVERGED, "the vectors are running away");
        batch->inverse_lengths[slot] = length > 0 ? 1 / length : 0;
    }
    return BE_OK;
}

/* Turns a query's cosines into their gradients. */
static void softmax(const be_contrastive *self, be_pair_batch *batch, size_t query,
                    const float *cosines) {
    size_t pairs = self->examples.pairs;
    float sharpness = 1 / (batch->is_judged ? JUDGED_TEMPERATURE : TEMPERATURE), total = 0;
    float *gradients = batch->score_gradients[query];
    for (size_t i = 0; i < pairs; i++)
        gradients[i] = expf(sharpness * (cosines[i] - 1));
    for (size_t i = 0; batch->is_judged && i < pairs; i++)
        if (i != query && be_judgements_gain(self->examples.judgements, batch->pairs[query].query,
                                             batch->pairs[i].document) > 0)
            gradients[i] = 0;
    for (size_t i = 0; i < pairs; i++)
        total += gradients[i];
    float scale = batch->pairs[query].query_length > 0 ? sharpness : 0;
    for (size_t i = 0; i < pairs; i++)
        gradients[i] *= -scale / total;
    gradients[query] += scale;
}

static be_status score_queries(const be_view *view, size_t task, void *user) {
    const be_contrastive *self = view->user;
    be_pair_batch *batch = user;
    size_t first = task * BE_PAIRS_A_TASK, count = be_pairs_end(self, task) - first;
    be_matrix documents = be_side_of(self, batch, 1);
    const float *queries[BE_PAIRS_A_TASK] = {0};
    float cosines[BE_PAIRS_A_TASK * BE_MOST_PAIRS];
    for (size_t i = 0; i < count; i++)
        queries[i] = batch->vectors + (first + i) * documents.stride;
    self->task.kernels->products(&documents, queries, count, cosines, NULL);
    for (size_t i = 0; i < count; i++)
        softmax(self, batch, first + i, cosines + i * be_tile_stride(documents.rows));
    return BE_OK;
}

static void count_dropped(const be_contrastive *self, be_iteration *iteration) {
    const be_pair_batch *batch = iteration->data;
    for (const be_pair *pair = batch->pairs; pair < batch->pairs + self->examples.pairs; pair++) {
        size_t whole = be_corpus_vector(self->task.corpus, pair->document).length;
        iteration->counters[BE_READS_DROPPED] +=
            whole - be_min(whole, be_vectors_get(&self->task.read, pair->document).length);
        for (size_t i = 0; self->drop_write > 0 && i < pair->length; i++)
            iteration->counters[BE_WRITES_DROPPED] += pair->weights[i] < self->drop_write;
    }
}

static be_status decide(const be_view *view, be_iteration *iteration) {
    const be_contrastive *self = view->user;
    be_pair_batch *batch = iteration->data;
    exchange(view, iteration, false);
    BE_TRY(be_share_out(view, be_pair_tasks(self), normalize, batch));
    BE_TRY(be_share_out(view, be_pair_tasks(self), score_queries, batch));
    iteration->settled = true;
    for (size_t i = 0; i < self->examples.pairs; i++)
        iteration->settled &= batch->score_gradients[i][i] < NEGLIGIBLE_GRADIENT;
    count_dropped(self, iteration);
    if (!iteration->settled && view->wants_rows)
        be_contrastive_list_rows(view, iteration);
    return BE_OK;
}

be_algorithm be_contrastive_algorithm(be_contrastive *self, be_mode mode, double rate) {
    size_t words = self->task.words, columns = self->task.columns;
    size_t slots = 2 * self->examples.pairs, vectors = slots * self->stride * sizeof(float);
    return (be_algorithm){
        .size = sizeof(be_algorithm),
        .name = BE_SEARCH_ALGORITHM,
        .user = self,
        .items = be_divide_up(self->examples.steps, BE_SEARCH_EPOCHS),
        .in_order = true,
        .tables = {{words, columns, BE_SPLIT_COLUMNS, BE_BLOCK},
                   {words, columns / BE_BLOCK, BE_SPLIT_COLUMNS, 1}},
        .data_size = sizeof(be_pair_batch) + vectors,
        .partial_size = slots * BE_BLOCK * sizeof(float),
        /* A rank whose columns start within a cache line reads a block past the last gradient. */
        .scratch_size = be_max(be_max(BE_QUEUE_BYTES, vectors + BE_BLOCK * sizeof(float)),
                               words * sizeof(bool)),
        .task_scratch_size = be_max(BE_QUEUE_BYTES, be_adagrad_scratch_size(&self->task)),
        .sharing = BE_SHARE_STEPS,
        .initialize = initialize,
        .draw = draw,
        .read = read_batches,
        .decide = decide,
        .write = be_contrastive_write,
        .default_batch = mode == BE_MODE_RELAXED ? RACING_BATCH : 1,
        .default_epochs = BE_SEARCH_EPOCHS,
        .default_rate = DEFAULT_RATE,
        .precisions = 16,
        .default_precision =
            be_adagrad_precision(&self->task, self->task.initial_words, rate, FRACTION_BITS),
        .fraction_bits = {FRACTION_BITS},
        .counter_names =
            {[BE_READS_DROPPED] = "dropped_reads", [BE_WRITES_DROPPED] = "dropped_writes"},
    };
}
