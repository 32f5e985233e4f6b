#include "ssi/basic.h"

#include "kernels/fixed_point.h"
#include "ssi/basic_fixed.h"

#include <math.h>
#include <stdalign.h>
#include <string.h>

enum { EPOCH_LENGTH = 10000, DEFAULT_EPOCHS = 40 };
enum {
    SMALL_BATCH = 16,
    SPARSE_BATCH = 32,
    WIDE_BATCH = 128,
    LARGE_BATCH = 512,
    LONG_DOCUMENT = 400
};
enum { MANY_DOCUMENTS = 16 * WIDE_BATCH };
enum { EMBEDDED_FLOATS = 1 << 15 };
enum { QUERY, RELEVANT, RANDOM, ROLES };
static const double DEFAULT_RATE = 0.07;
/* Sound margins stay under a hundred; past this, overflow is only a few steps away. */
static const float RUNAWAY_MARGIN = 1e6F;

/* An iteration's data. Vectors hold the view's columns only. At 16 bits they have two integers in
 * the place of each float. */
typedef struct triple {
    size_t documents[ROLES];
    alignas(BE_CACHE_LINE) float vectors[]; /* s(q); s(d), which becomes s(d) - s(r); and s(r). */
} triple;

static bool is_fixed(const be_view *view) {
    return view->fraction_bits[0] > 0;
}

static size_t vector_floats(const be_view *view) {
    return be_padded(view->tables[0].columns / (is_fixed(view) ? 2 : 1));
}

static float *vector_of(const be_view *view, triple *one, size_t role) {
    return one->vectors + role * vector_floats(view);
}

static be_row_queue queue_for(const be_view *view) {
    return (be_row_queue){.view = view, .in_integers = is_fixed(view)};
}

static be_document bias_word(const be_ssi_task *self) {
    static const float WEIGHT = BE_BIAS_WEIGHT;
    return (be_document){&self->words, &WEIGHT, 1};
}

/* Copies the bias word's row into the scratch, past the queue. */
static float *read_bias(const be_view *view) {
    float *bias = (float *)((be_sparse_op *)view->scratch + BE_MOST_OPS);
    memset(bias, 0, vector_floats(view) * sizeof *bias);
    be_row_queue sums = queue_for(view);
    be_row_queue_add(&sums, bias_word(view->user), 1, bias);
    be_row_queue_flush(&sums);
    return bias;
}

static void enqueue_embedding(be_row_queue *sums, const float *bias, size_t document, float *vector,
                              size_t floats) {
    const be_ssi_task *self = sums->view->user;
    memcpy(vector, bias, floats * sizeof *vector);
    be_row_queue_add(sums, be_vectors_get(&self->read, document), 1, vector);
}

static void embed_documents(const be_view *view, const float *bias, const uint32_t *documents,
                            size_t count, float *vectors, size_t floats) {
    be_row_queue sums = queue_for(view);
    for (size_t i = 0; i < count; i++)
        enqueue_embedding(&sums, bias, documents[i], vectors + i * floats, floats);
    be_row_queue_flush(&sums);
}

void be_basic_embed(const be_view *view, const uint32_t *documents, size_t count, float *vectors) {
    float *bias = read_bias(view);
    size_t columns = view->tables[0].columns, floats = vector_floats(view);
    if (!is_fixed(view)) {
        embed_documents(view, bias, documents, count, vectors, columns);
        return;
    }
    /* Sums in integers pass through the scratch, past the bias. */
    float *sums = bias + floats;
    for (size_t first = 0, some; first < count; first += some) {
        some = be_min(count - first, EMBEDDED_FLOATS / floats);
        embed_documents(view, bias, documents + first, some, sums, floats);
        for (size_t i = 0; i < some; i++) {
            void *sum = sums + i * floats;
            be_clip_sums(view, sum);
            be_from_fixed(vectors + (first + i) * columns, sum, columns,
                          be_sum_fraction_bits(view));
        }
    }
}

static be_status initialize(const be_view *view) {
    const be_ssi_task *self = view->user;
    /* Rows of length about 1 make the untrained model a random projection of TF-IDF, which already
     * ranks well. From smaller ones, the first epochs go to learning just that. */
    be_ssi_task_initialize(view, self->words, 1 / sqrtf((float)self->dimensions));
    return BE_OK;
}

static be_status draw(const be_view *view, be_iteration *iteration) {
    const be_ssi_task *self = view->user;
    size_t *documents = ((triple *)iteration->data)->documents;
    be_link link = self->links->array[iteration->item];
    documents[QUERY] = link.source;
    documents[RELEVANT] = link.target;
    do
        documents[RANDOM] = be_random_below(&iteration->random, self->corpus->documents);
    while (documents[RANDOM] == link.source || documents[RANDOM] == link.target);
    return BE_OK;
}

/* A run of iterations reads one state of the model, so a document that comes twice, as popular ones
 * do, is embedded once. `recent` is a cache by document number, of where each was first met. */
static void embed_triples(const be_view *view, be_iteration *const *iterations, size_t count) {
    const float *bias = read_bias(view);
    size_t slots = count * ROLES, mask = 0, repeat_count = 0;
    while (mask < 4 * slots)
        mask = 2 * mask + 1;
    uint16_t recent[8 * BE_MOST_OPS], repeats[BE_MOST_OPS][2];
    memset(recent, 0xff, (mask + 1) * sizeof *recent);
    be_row_queue sums = queue_for(view);
    for (size_t slot = 0; slot < slots; slot++) {
        triple *one = iterations[slot / ROLES]->data;
        size_t document = one->documents[slot % ROLES], first = recent[document & mask];
        if (first < slot &&
            ((triple *)iterations[first / ROLES]->data)->documents[first % ROLES] == document) {
            repeats[repeat_count][0] = (uint16_t)slot;
            repeats[repeat_count++][1] = (uint16_t)first;
        } else {
            recent[document & mask] = (uint16_t)slot;
            enqueue_embedding(&sums, bias, document, vector_of(view, one, slot % ROLES),
                              vector_floats(view));
        }
    }
    be_row_queue_flush(&sums);
    for (size_t i = 0; i < repeat_count; i++) {
        size_t slot = repeats[i][0], first = repeats[i][1];
        memcpy(vector_of(view, iterations[slot / ROLES]->data, slot % ROLES),
               vector_of(view, iterations[first / ROLES]->data, first % ROLES),
               vector_floats(view) * sizeof(float));
    }
}

static be_status read_triples(const be_view *view, be_iteration *const *iterations, size_t count) {
    const be_ssi_task *self = view->user;
    for (size_t first = 0; first < count; first += BE_MOST_OPS / ROLES)
        embed_triples(view, iterations + first, be_min(BE_MOST_OPS / ROLES, count - first));
    for (size_t i = 0; i < count; i++) {
        triple *one = iterations[i]->data;
        float *margins = (float *)iterations[i]->partials + view->first_part;
        float *query = vector_of(view, one, QUERY), *relevant = vector_of(view, one, RELEVANT);
        float *random = vector_of(view, one, RANDOM);
        if (is_fixed(view))
            be_fixed_margins(view, margins, query, relevant, random);
        else
            self->kernels->block_margins(margins, relevant, query, relevant, random,
                                         view->end_part - view->first_part);
    }
    return BE_OK;
}

static be_status decide(const be_view *view, be_iteration *iteration) {
    const be_ssi_task *self = view->user;
    const triple *one = iteration->data;
    const float *partials = iteration->partials;
    float margin = 0;
    for (size_t part = 0; part < view->parts; part++)
        margin += partials[part];
    if (!(fabsf(margin) < RUNAWAY_MARGIN))
        return BE_FAIL(BE_ERROR_DIVERGED, "the scores are running away");
    iteration->settled = margin >= 1;
    for (size_t role = 0; role < ROLES; role++) {
        size_t document = one->documents[role];
        size_t length = be_corpus_vector(self->corpus, document).length;
        iteration->counters[BE_READS_DROPPED] +=
            length - be_vectors_get(&self->read, document).length;
        if (iteration->settled)
            continue;
        be_document written = be_vectors_get(&self->written, document);
        iteration->counters[BE_WRITES_DROPPED] += length - written.length;
        be_will_write(iteration, written.words, written.length);
    }
    return BE_OK;
}

typedef struct writers {
    be_iteration *const *iterations;
    size_t count, bands;
} writers;

static be_status write_band(const be_view *view, size_t index, void *user) {
    const be_ssi_task *self = view->user;
    const writers *batch = user;
    be_word_band band = be_word_band_of(self, index, batch->bands);
    float rate = (float)view->rate;
    be_row_queue updates = queue_for(view);
    updates.writes = true;
    updates.dither_seed =
        (uint32_t)be_random_next(&(be_random){batch->iterations[0]->random.state});
    for (size_t i = 0; i < batch->count; i++) {
        triple *one = batch->iterations[i]->data;
        float *query = vector_of(view, one, QUERY), *difference = vector_of(view, one, RELEVANT);
        for (size_t role = 0; role < ROLES; role++)
            be_row_queue_add(&updates, be_written_words(self, one->documents[role], band),
                             role == RANDOM ? -rate : rate, role == QUERY ? difference : query);
        /* The bias word's steps for d and r cancel. */
        if (index == 0)
            be_row_queue_add(&updates, bias_word(self), rate, difference);
    }
    be_row_queue_flush(&updates);
    return BE_OK;
}

static be_status write_triples(const be_view *view, be_iteration *const *iterations, size_t count) {
    writers batch = {iterations, count, view->threads};
    return be_share_out(view, batch.bands, write_band, &batch);
}

/* Long documents share many rows, which a large batch fetches once for all of them; and as long as
 * they are sparse, each moves the others so little that the staleness does no harm. */
static size_t default_batch(const be_ssi_task *self) {
    size_t mean_length = self->read.starts[self->corpus->documents] / self->corpus->documents;
    if (mean_length > self->words / 16)
        return SMALL_BATCH;
    if (mean_length >= LONG_DOCUMENT)
        return LARGE_BATCH;
    /* Among many documents a batch rarely meets one twice, so it can grow to save joins. */
    return self->corpus->documents >= MANY_DOCUMENTS ? WIDE_BATCH : SPARSE_BATCH;
}

/* docs/benchmarks.md says how this was chosen. A higher rate needs the range of floats. */
static size_t default_precision(const be_ssi_task *self, double rate) {
    return rate <= DEFAULT_RATE && be_basic_start_fits(self) ? 16 : 32;
}

be_algorithm be_basic_algorithm(be_ssi_task *task, double rate) {
    size_t vector_size = be_padded(task->columns) * sizeof(float);
    return (be_algorithm){
        .size = sizeof(be_algorithm),
        .name = "ssi basic",
        .user = task,
        .items = task->links->count,
        .epoch_length = EPOCH_LENGTH,
        .tables = {{(size_t)task->words + 1, task->columns, BE_SPLIT_COLUMNS, BE_BLOCK}},
        .data_size = sizeof(triple) + ROLES * vector_size,
        .partial_size = sizeof(float),
        .scratch_size = BE_QUEUE_BYTES + vector_size + EMBEDDED_FLOATS * sizeof(float),
        .task_scratch_size = BE_QUEUE_BYTES,
        .sharing = BE_SHARE_ITERATIONS,
        .initialize = initialize,
        .draw = draw,
        .read = read_triples,
        .decide = decide,
        .write = write_triples,
        .default_batch = default_batch(task),
        .default_epochs = DEFAULT_EPOCHS,
        .default_rate = DEFAULT_RATE,
        .precisions = 16,
        .default_precision = default_precision(task, rate),
        .fraction_bits = {be_basic_fraction_bits(task->dimensions)},
        .counter_names =
            {[BE_READS_DROPPED] = "dropped_reads", [BE_WRITES_DROPPED] = "dropped_writes"},
    };
}
