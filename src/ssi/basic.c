#include "ssi/basic.h"

#include <math.h>
#include <stdalign.h>
#include <string.h>

enum { EPOCH_LENGTH = 10000, DEFAULT_EPOCHS = 40, MOST_OPS = 2048 };
enum { SMALL_BATCH = 16, SPARSE_BATCH = 32, LARGE_BATCH = 512, LONG_DOCUMENT = 400 };
enum { QUERY, RELEVANT, RANDOM, ROLES };
enum { READS_DROPPED, WRITES_DROPPED };
static const double DEFAULT_RATE = 0.07;
/* Sound margins stay under a hundred; past this, overflow is only a few steps away. */
static const float RUNAWAY_MARGIN = 1e6F;

/* An iteration's data. Vectors hold the view's columns only. */
typedef struct triple {
    size_t documents[ROLES];
    alignas(BE_CACHE_LINE) float vectors[]; /* s(q); s(d), which becomes s(d) - s(r); and s(r). */
} triple;

static size_t padded(size_t columns) {
    return be_round_up(columns, BE_CACHE_LINE / sizeof(float));
}

static float *vector_of(const be_view *view, triple *one, size_t role) {
    return one->vectors + role * padded(view->tables[0].columns);
}

/* Sums or updates of rows, which wait in the view's scratch so that a kernel gets many at once. */
typedef struct queue {
    const be_view *view;
    bool writes;
    size_t count;
} queue;

static void run_under_locks(const be_view *view, bool writes, const be_sparse_op *op) {
    const be_kernels *kernels = ((const be_basic *)view->user)->kernels;
    size_t columns = view->tables[0].columns;
    for (size_t i = 0; i < op->count; i++) {
        uint32_t row = op->rows[i];
        if (writes) {
            kernels->add(be_write_begin(view, 0, row), op->scale * op->weights[i], op->dense,
                         columns);
            be_write_end(view, 0, row);
        } else {
            kernels->add(op->dense, op->weights[i], be_read_begin(view, 0, row), columns);
            be_read_end(view, 0, row);
        }
    }
}

static void flush(queue *waiting) {
    const be_view *view = waiting->view;
    const be_kernels *kernels = ((const be_basic *)view->user)->kernels;
    const be_slice *table = &view->tables[0];
    be_matrix matrix = {table->values, table->end_row, table->columns, table->stride};
    be_sparse_op *ops = view->scratch;
    if (waiting->writes ? view->locks_writes : view->locks_reads) {
        for (size_t i = 0; i < waiting->count; i++)
            run_under_locks(view, waiting->writes, &ops[i]);
    } else {
        (waiting->writes ? kernels->scatter : kernels->gather)(&matrix, ops, waiting->count);
    }
    waiting->count = 0;
}

static void enqueue(queue *waiting, be_document words, float scale, float *dense) {
    be_sparse_op *ops = waiting->view->scratch;
    ops[waiting->count++] =
        (be_sparse_op){words.words, words.weights, words.length, dense, scale, 0};
    if (waiting->count == MOST_OPS)
        flush(waiting);
}

static be_document bias_word(const be_basic *self) {
    static const float WEIGHT = BE_BIAS_WEIGHT;
    return (be_document){&self->bias_row, &WEIGHT, 1};
}

/* Into the scratch, past the queue. */
static const float *read_bias(const be_view *view) {
    const be_basic *self = view->user;
    float *bias = (float *)((be_sparse_op *)view->scratch + MOST_OPS);
    const float *row = be_read_begin(view, 0, self->bias_row);
    memset(bias, 0, view->tables[0].columns * sizeof *bias);
    self->kernels->add(bias, BE_BIAS_WEIGHT, row, view->tables[0].columns);
    be_read_end(view, 0, self->bias_row);
    return bias;
}

static void enqueue_embedding(queue *sums, const float *bias, size_t document, float *vector) {
    const be_basic *self = sums->view->user;
    memcpy(vector, bias, sums->view->tables[0].columns * sizeof *vector);
    enqueue(sums, be_vectors_get(&self->read, document), 1, vector);
}

void be_basic_embed(const be_view *view, const uint32_t *documents, size_t count, float *vectors) {
    const float *bias = read_bias(view);
    queue sums = {.view = view};
    for (size_t i = 0; i < count; i++)
        enqueue_embedding(&sums, bias, documents[i], vectors + i * view->tables[0].columns);
    flush(&sums);
}

/* Uniform values, four from each random number, from a stream that belongs to the block. */
static void randomize_block(be_random random, float deviation, float *block) {
    const float step = deviation * sqrtf(12) / 65536;
    uint64_t bits[] = {be_random_next(&random), be_random_next(&random)};
    int16_t draws[BE_BLOCK];
    memcpy(draws, bits, sizeof draws);
    for (size_t i = 0; i < BE_BLOCK; i++)
        block[i] = ((float)draws[i] + 0.5F) * step;
}

static be_status initialize(const be_view *view) {
    const be_basic *self = view->user;
    const be_slice *table = &view->tables[0];
    /* Rows of length about 1 make the untrained model a random projection of TF-IDF, which already
     * ranks well. From smaller ones, the first epochs go to learning just that. */
    float deviation = 1 / sqrtf((float)self->dimensions);
    size_t used = be_min(table->columns, self->dimensions - table->first_column);
    for (size_t word = 0; self->initial && word <= self->bias_row; word++)
        memcpy(be_row(view, 0, word),
               self->initial->weights + word * self->dimensions + table->first_column,
               used * sizeof(float));
    for (size_t word = 0; !self->initial && word < self->bias_row; word++) {
        float *row = be_row(view, 0, word);
        uint64_t word_seed = be_random_stream(view->seed, word).state;
        for (size_t part = view->first_part; part < view->end_part; part++)
            randomize_block((be_random){word_seed + part}, deviation,
                            row + (part - view->first_part) * BE_BLOCK);
        memset(row + used, 0, (table->columns - used) * sizeof *row);
    }
    return BE_OK;
}

static be_status draw(const be_view *view, be_iteration *iteration) {
    const be_basic *self = view->user;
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
    uint16_t recent[8 * MOST_OPS], repeats[MOST_OPS][2];
    memset(recent, 0xff, (mask + 1) * sizeof *recent);
    queue sums = {.view = view};
    for (size_t slot = 0; slot < slots; slot++) {
        triple *one = iterations[slot / ROLES]->data;
        size_t document = one->documents[slot % ROLES], first = recent[document & mask];
        if (first < slot &&
            ((triple *)iterations[first / ROLES]->data)->documents[first % ROLES] == document) {
            repeats[repeat_count][0] = (uint16_t)slot;
            repeats[repeat_count++][1] = (uint16_t)first;
        } else {
            recent[document & mask] = (uint16_t)slot;
            enqueue_embedding(&sums, bias, document, vector_of(view, one, slot % ROLES));
        }
    }
    flush(&sums);
    for (size_t i = 0; i < repeat_count; i++) {
        size_t slot = repeats[i][0], first = repeats[i][1];
        memcpy(vector_of(view, iterations[slot / ROLES]->data, slot % ROLES),
               vector_of(view, iterations[first / ROLES]->data, first % ROLES),
               view->tables[0].columns * sizeof(float));
    }
}

static be_status read_triples(const be_view *view, be_iteration *const *iterations, size_t count) {
    const be_basic *self = view->user;
    for (size_t first = 0; first < count; first += MOST_OPS / ROLES)
        embed_triples(view, iterations + first, be_min(MOST_OPS / ROLES, count - first));
    for (size_t i = 0; i < count; i++) {
        triple *one = iterations[i]->data;
        float *relevant = vector_of(view, one, RELEVANT);
        self->kernels->block_margins((float *)iterations[i]->partials + view->first_part, relevant,
                                     vector_of(view, one, QUERY), relevant,
                                     vector_of(view, one, RANDOM),
                                     view->end_part - view->first_part);
    }
    return BE_OK;
}

static be_status decide(const be_view *view, be_iteration *iteration) {
    const be_basic *self = view->user;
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
        iteration->counters[READS_DROPPED] += length - be_vectors_get(&self->read, document).length;
        if (iteration->settled)
            continue;
        be_document written = be_vectors_get(&self->written, document);
        iteration->counters[WRITES_DROPPED] += length - written.length;
        be_will_write(iteration, written.words, written.length);
    }
    return BE_OK;
}

static be_status write_triples(const be_view *view, be_iteration *const *iterations, size_t count) {
    const be_basic *self = view->user;
    float rate = (float)view->rate;
    queue updates = {.view = view, .writes = true};
    for (size_t i = 0; i < count; i++) {
        triple *one = iterations[i]->data;
        float *query = vector_of(view, one, QUERY), *difference = vector_of(view, one, RELEVANT);
        for (size_t role = 0; role < ROLES; role++)
            enqueue(&updates, be_vectors_get(&self->written, one->documents[role]),
                    role == RANDOM ? -rate : rate, role == QUERY ? difference : query);
        /* The bias word's steps for d and r cancel. */
        enqueue(&updates, bias_word(self), rate, difference);
    }
    flush(&updates);
    return BE_OK;
}

static be_status drop_words(be_basic *self, const be_ssi_options *options) {
    const be_corpus *corpus = self->corpus;
    BE_TRY(be_vectors_drop_light(corpus, options->drop_read, &self->read));
    self->written = (be_vectors){self->read.starts, self->read.entries, NULL};
    if (options->drop_write > options->drop_read)
        BE_TRY(be_vectors_drop_light(corpus, options->drop_write, &self->written));
    if (self->written.starts[corpus->documents] == 0)
        return BE_FAIL(BE_ERROR_ARGUMENT,
                       "--drop-read %g and --drop-write %g leave no word to train",
                       options->drop_read, options->drop_write);
    size_t emptied = 0;
    for (size_t document = 0; document < corpus->documents; document++)
        emptied += be_vectors_get(&self->read, document).length == 0 &&
                   be_corpus_vector(corpus, document).length > 0;
    if (emptied > 0)
        be_note("--drop-read %g drops every word of %zu document%s", options->drop_read, emptied,
                be_plural(emptied));
    return BE_OK;
}

be_status be_basic_create(be_basic *basic, const be_corpus *corpus, const be_links *links,
                          const be_ssi_options *options) {
    *basic = (be_basic){
        .corpus = corpus,
        .links = links,
        .initial = options->initial,
        .kernels = be_kernels_active(),
        .dimensions = options->dimensions,
        .columns = be_round_up(options->dimensions, BE_BLOCK),
        .bias_row = (uint32_t)be_corpus_words(corpus),
    };
    return drop_words(basic, options);
}

void be_basic_destroy(be_basic *basic) {
    free(basic->read.owned);
    free(basic->written.owned);
    basic->read = basic->written = (be_vectors){0};
}

/* Long documents share many rows, which a large batch fetches once for all of them; and as long as
 * they are sparse, each moves the others so little that the staleness does no harm. */
static size_t default_batch(const be_basic *self) {
    size_t mean_length = self->read.starts[self->corpus->documents] / self->corpus->documents;
    if (mean_length > self->bias_row / 16)
        return SMALL_BATCH;
    return mean_length >= LONG_DOCUMENT ? LARGE_BATCH : SPARSE_BATCH;
}

be_algorithm be_basic_algorithm(be_basic *basic) {
    size_t vector_size = padded(basic->columns) * sizeof(float);
    return (be_algorithm){
        .size = sizeof(be_algorithm),
        .name = "ssi basic",
        .user = basic,
        .items = basic->links->count,
        .epoch_length = EPOCH_LENGTH,
        .tables = {{(size_t)basic->bias_row + 1, basic->columns, BE_SPLIT_COLUMNS, BE_BLOCK}},
        .data_size = sizeof(triple) + ROLES * vector_size,
        .partial_size = sizeof(float),
        .scratch_size = MOST_OPS * sizeof(be_sparse_op) + vector_size,
        .initialize = initialize,
        .draw = draw,
        .read = read_triples,
        .decide = decide,
        .write = write_triples,
        .default_batch = default_batch(basic),
        .default_epochs = DEFAULT_EPOCHS,
        .default_rate = DEFAULT_RATE,
        .counter_names = {[READS_DROPPED] = "dropped_reads", [WRITES_DROPPED] = "dropped_writes"},
    };
}
