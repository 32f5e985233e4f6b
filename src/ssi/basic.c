#include "ssi/basic.h"

#include <math.h>
#include <stdalign.h>
#include <string.h>

enum { EPOCH_LENGTH = 10000, DEFAULT_BATCH = 8, DEFAULT_EPOCHS = 40 };
enum { QUERY, RELEVANT, RANDOM, ROLES };
enum { READS_DROPPED, WRITES_DROPPED };
static const double DEFAULT_RATE = 0.1;
static const float INITIAL_DEVIATION = 0.02F;
/* Sound margins stay under a hundred; past this, overflow is only a few steps away. */
static const float RUNAWAY_MARGIN = 1e6F;

/* An iteration's data. Vectors hold the view's columns only. */
typedef struct triple {
    size_t documents[ROLES];
    alignas(BE_CACHE_LINE) float vectors[]; /* s(q), then s(d) - s(r). */
} triple;

static size_t vector_stride(const be_basic *self) {
    return be_round_up(self->columns, BE_CACHE_LINE / sizeof(float));
}

static be_weighted_rows prefix_of(const be_basic *self, size_t document, uint32_t length) {
    be_document vector = be_corpus_vector(self->corpus, document);
    return (be_weighted_rows){vector.words, vector.weights, length};
}

static be_weighted_rows bias_word(const be_basic *self) {
    static const float WEIGHT = BE_BIAS_WEIGHT;
    return (be_weighted_rows){&self->bias_row, &WEIGHT, 1};
}

static void add_rows(const be_view *view, be_weighted_rows words, float *sum) {
    const be_basic *self = view->user;
    const be_slice *table = &view->tables[0];
    if (!view->locks_reads) {
        self->kernels->gather(sum, table->values, table->stride, table->columns, &words);
        return;
    }
    for (size_t i = 0; i < words.count; i++) {
        const float *row = be_read_begin(view, 0, words.rows[i]);
        self->kernels->add(sum, words.weights[i], row, table->columns);
        be_read_end(view, 0, words.rows[i]);
    }
}

static void move_rows(const be_view *view, be_weighted_rows words, float scale, const float *step) {
    const be_basic *self = view->user;
    const be_slice *table = &view->tables[0];
    if (!view->locks_writes) {
        self->kernels->scatter(table->values, table->stride, table->columns, &words, scale, step);
        return;
    }
    for (size_t i = 0; i < words.count; i++) {
        float *row = be_write_begin(view, 0, words.rows[i]);
        self->kernels->add(row, scale * words.weights[i], step, table->columns);
        be_write_end(view, 0, words.rows[i]);
    }
}

static void start_from_bias(const be_view *view, float *vector) {
    memset(vector, 0, view->tables[0].columns * sizeof *vector);
    add_rows(view, bias_word(view->user), vector);
}

static void add_document(const be_view *view, size_t document, float *vector) {
    const be_basic *self = view->user;
    add_rows(view, prefix_of(self, document, self->prefixes[document].read), vector);
}

void be_basic_embed(const be_view *view, size_t document, float *vector) {
    start_from_bias(view, vector);
    add_document(view, document, vector);
}

/* Uniform values, four from each random number, from a stream that belongs to the block. */
static void randomize_block(be_random random, float *block) {
    const float step = INITIAL_DEVIATION * sqrtf(12) / 65536;
    uint64_t bits[] = {be_random_next(&random), be_random_next(&random)};
    int16_t draws[BE_BLOCK];
    memcpy(draws, bits, sizeof draws);
    for (size_t i = 0; i < BE_BLOCK; i++)
        block[i] = ((float)draws[i] + 0.5F) * step;
}

static be_status initialize(const be_view *view) {
    const be_basic *self = view->user;
    const be_slice *table = &view->tables[0];
    size_t used = be_min(table->columns, self->dimensions - table->first_column);
    for (size_t word = 0; self->initial && word <= self->bias_row; word++)
        memcpy(be_row(view, 0, word),
               self->initial->weights + word * self->dimensions + table->first_column,
               used * sizeof(float));
    for (size_t word = 0; !self->initial && word < self->bias_row; word++) {
        float *row = be_row(view, 0, word);
        uint64_t word_seed = be_random_stream(view->seed, word).state;
        for (size_t part = view->first_part; part < view->end_part; part++)
            randomize_block((be_random){word_seed + part},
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

/* A kernel can only fetch rows ahead once it has their numbers, so those are fetched earlier still.
 */
static void prefetch_document(const be_basic *self, size_t document) {
    enum { LINE_ENTRIES = BE_CACHE_LINE / sizeof(float), MOST_ENTRIES = 8 * LINE_ENTRIES };
    be_document vector = be_corpus_vector(self->corpus, document);
    size_t count = be_min(self->prefixes[document].read, MOST_ENTRIES);
    for (size_t i = 0; i < count + LINE_ENTRIES; i += LINE_ENTRIES) {
        __builtin_prefetch(vector.words + be_min(i, count));
        __builtin_prefetch(vector.weights + be_min(i, count));
    }
}

static be_status read_triples(const be_view *view, be_iteration *const *iterations, size_t count) {
    const be_basic *self = view->user;
    size_t stride = vector_stride(self), bytes = view->tables[0].columns * sizeof(float);
    float *bias = view->scratch, *relevant = bias + stride, *random = relevant + stride;
    start_from_bias(view, bias);
    for (size_t i = 0; i < count; i++) {
        triple *one = iterations[i]->data;
        float *sums[ROLES] = {one->vectors, relevant, random};
        for (size_t role = 0; role < ROLES; role++) {
            if (role + 1 < ROLES)
                prefetch_document(self, one->documents[role + 1]);
            else if (i + 1 < count)
                prefetch_document(self, ((triple *)iterations[i + 1]->data)->documents[QUERY]);
            memcpy(sums[role], bias, bytes);
            add_document(view, one->documents[role], sums[role]);
        }
        self->kernels->block_margins((float *)iterations[i]->partials + view->first_part,
                                     one->vectors + stride, one->vectors, relevant, random,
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
        be_document vector = be_corpus_vector(self->corpus, one->documents[role]);
        be_prefixes prefixes = self->prefixes[one->documents[role]];
        iteration->counters[READS_DROPPED] += vector.length - prefixes.read;
        if (iteration->settled)
            continue;
        iteration->counters[WRITES_DROPPED] += vector.length - prefixes.write;
        be_will_write(iteration, vector.words, prefixes.write);
    }
    return BE_OK;
}

static be_status write_triples(const be_view *view, be_iteration *const *iterations, size_t count) {
    const be_basic *self = view->user;
    float rate = (float)view->rate;
    for (size_t i = 0; i < count; i++) {
        const triple *one = iterations[i]->data;
        const float *query = one->vectors, *difference = query + vector_stride(self);
        for (size_t role = 0; role < ROLES; role++) {
            size_t document = one->documents[role];
            move_rows(view, prefix_of(self, document, self->prefixes[document].write),
                      role == RANDOM ? -rate : rate, role == QUERY ? difference : query);
        }
        /* The bias word's steps for d and r cancel. */
        move_rows(view, bias_word(self), rate, difference);
    }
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
    BE_TRY(BE_NEW(basic->prefixes, corpus->documents));
    size_t emptied = 0, written = 0;
    for (size_t document = 0; document < corpus->documents; document++) {
        be_document vector = be_corpus_vector(corpus, document);
        size_t read = be_document_prefix(vector, options->drop_read);
        size_t write = be_min(read, be_document_prefix(vector, options->drop_write));
        basic->prefixes[document] = (be_prefixes){(uint32_t)read, (uint32_t)write};
        emptied += read == 0 && vector.length > 0;
        written += write;
    }
    if (written == 0)
        return BE_FAIL(BE_ERROR_ARGUMENT,
                       "--drop-read %g and --drop-write %g leave no word to train",
                       options->drop_read, options->drop_write);
    if (emptied > 0)
        be_note("--drop-read %g drops every word of %zu document%s", options->drop_read, emptied,
                be_plural(emptied));
    return BE_OK;
}

void be_basic_destroy(be_basic *basic) {
    free(basic->prefixes);
}

be_algorithm be_basic_algorithm(be_basic *basic) {
    size_t vector_size = vector_stride(basic) * sizeof(float);
    return (be_algorithm){
        .size = sizeof(be_algorithm),
        .name = "ssi basic",
        .user = basic,
        .items = basic->links->count,
        .epoch_length = EPOCH_LENGTH,
        .tables = {{(size_t)basic->bias_row + 1, basic->columns, BE_SPLIT_COLUMNS, BE_BLOCK}},
        .data_size = sizeof(triple) + 2 * vector_size,
        .partial_size = sizeof(float),
        .scratch_size = 3 * vector_size,
        .initialize = initialize,
        .draw = draw,
        .read = read_triples,
        .decide = decide,
        .write = write_triples,
        .default_batch = DEFAULT_BATCH,
        .default_epochs = DEFAULT_EPOCHS,
        .default_rate = DEFAULT_RATE,
        .counter_names = {[READS_DROPPED] = "dropped_reads", [WRITES_DROPPED] = "dropped_writes"},
    };
}
