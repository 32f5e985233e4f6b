#include "ssi/task.h"

#include "kernels/fixed_point.h"
#include "runtime/batch.h"

#include <math.h>
#include <string.h>

enum { MOST_USES = 1 << 17 };

/* Adagrad moves a weight by about the rate in each of its first steps. */
static const double HIGHEST_NARROW_RATE = 0.2;

typedef struct word_counts {
    size_t read, written, emptied_documents;
} word_counts;

static word_counts count_words(const be_ssi_task *self) {
    word_counts counts = {0};
    for (size_t document = 0; document < self->corpus->documents; document++) {
        size_t read = be_count_heavy_words(be_vectors_get(&self->read, document), self->least_read);
        counts.read += read;
        counts.written +=
            self->written.entries == self->read.entries && self->least_written == self->least_read
                ? read
                : be_count_heavy_words(be_vectors_get(&self->written, document),
                                       self->least_written);
        counts.emptied_documents +=
            read == 0 && be_corpus_vector(self->corpus, document).length > 0;
    }
    return counts;
}

static be_status copy_heavy_words(be_ssi_task *self) {
    BE_TRY(be_vectors_drop_light(self->corpus, self->least_read, &self->read));
    self->written = (be_vectors){self->read.starts, self->read.entries, NULL};
    if (self->least_written > self->least_read)
        BE_TRY(be_vectors_drop_light(self->corpus, self->least_written, &self->written));
    self->least_read = self->least_written = 0;
    return BE_OK;
}

/* `full` matches whole vectors, so there a copy of the heavy words would add to the corpus in
 * memory, and not take its place. It is made only if it is no larger than one table of words. */
static be_status drop_words(be_ssi_task *self, const be_ssi_options *options) {
    self->read = self->written = self->corpus->vectors;
    self->read.owned = self->written.owned = NULL;
    self->least_read = self->drop_read;
    self->least_written = fmaxf(self->drop_read, (float)options->drop_write);
    bool is_full = options->variant == BE_SSI_FULL;
    if (!is_full)
        BE_TRY(copy_heavy_words(self));
    word_counts counts = count_words(self);
    if (counts.written == 0)
        return BE_FAIL(BE_ERROR_ARGUMENT,
                       "--drop-read %g and --drop-write %g leave no word to train",
                       options->drop_read, options->drop_write);
    if (counts.emptied_documents > 0)
        be_note("--drop-read %g drops every word of %zu document%s", options->drop_read,
                counts.emptied_documents, be_plural(counts.emptied_documents));
    size_t entries = counts.read + (counts.written < counts.read ? counts.written : 0);
    return is_full && 2 * entries <= self->words * self->dimensions ? copy_heavy_words(self)
                                                                    : BE_OK;
}

/* A word costs a step for each document that has it. Adagrad also pays for the row itself, but only
 * once for all of a minibatch's documents. */
static be_status find_word_quantiles(be_ssi_task *task, be_ssi_variant variant) {
    enum { SAMPLED_DOCUMENTS = 640, STEPS_A_ROW = 5 };
    float *costs;
    BE_TRY(BE_NEW(costs, task->words));
    size_t documents = task->corpus->documents;
    for (size_t i = 0; i < SAMPLED_DOCUMENTS; i++) {
        be_document words = be_vectors_get(&task->written, i * documents / SAMPLED_DOCUMENTS);
        for (size_t w = 0; w < words.length; w++)
            costs[words.words[w]] +=
                variant != BE_SSI_BASIC && costs[words.words[w]] == 0 ? 1 + STEPS_A_ROW : 1;
    }
    double total = 0, sum = 0;
    for (size_t word = 0; word < task->words; word++)
        total += costs[word];
    for (uint32_t quantile = 0, word = 0; quantile < BE_WORD_QUANTILES; quantile++) {
        while (word < task->words && sum < total * quantile / BE_WORD_QUANTILES)
            sum += costs[word++];
        task->word_quantiles[quantile] = word;
    }
    task->word_quantiles[BE_WORD_QUANTILES] = task->words;
    free(costs);
    return BE_OK;
}

static be_status begin(be_ssi_task *task, const be_corpus *corpus, const be_links *links,
                       const be_ssi_options *options) {
    *task = (be_ssi_task){
        .corpus = corpus,
        .links = links,
        .kernels = be_kernels_active(),
        .embedding_kernels = be_embedding_kernels_of(be_active_isa()),
        .dimensions = options->dimensions,
        .columns = be_round_up(options->dimensions, BE_BLOCK),
        .words = (uint32_t)be_corpus_words(corpus),
        .drop_read = (float)options->drop_read,
        .most_uses = MOST_USES,
    };
    be_container_release(corpus->file); /* Opening has read sections that training may not. */
    const be_ssi_model *initial = options->initial;
    if (!initial)
        return BE_OK;
    task->initial = options->variant == BE_SSI_SEARCH ? initial->search_weights : initial->weights;
    task->initial_words = initial->words;
    return be_ssi_model_find_rows(initial, corpus, &task->initial_rows);
}

be_status be_ssi_task_create(be_ssi_task *task, const be_corpus *corpus, const be_links *links,
                             const be_ssi_options *options) {
    BE_TRY(begin(task, corpus, links, options));
    BE_TRY(drop_words(task, options));
    return find_word_quantiles(task, options->variant);
}

be_status be_ssi_task_create_of_bags(be_ssi_task *task, const be_corpus *corpus,
                                     const be_ssi_options *options, be_team *team) {
    BE_TRY(begin(task, corpus, NULL, options));
    BE_TRY(be_bags_create(corpus, options->drop_read, team, &task->read));
    if (options->drop_read > 0 && task->read.starts[corpus->documents] == 0)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--drop-read %g leaves no word to train",
                       options->drop_read);
    task->written = (be_vectors){task->read.starts, task->read.entries, NULL};
    return find_word_quantiles(task, options->variant);
}

void be_ssi_task_destroy(be_ssi_task *task) {
    free(task->read.owned);
    free(task->written.owned);
    free(task->initial_rows);
    free(task->start.values);
    task->start = (be_matrix){0};
    task->initial_rows = NULL;
    task->read = task->written = (be_vectors){0};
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

static void initialize_row(const be_view *view, size_t row, bool is_word, float deviation,
                           float *values) {
    const be_ssi_task *self = view->user;
    const be_slice *table = &view->tables[0];
    size_t used = be_min(table->columns, self->dimensions - table->first_column);
    /* The row past the last word's is the bias of `basic`. */
    size_t kept = !self->initial ? BE_NOT_FOUND
                  : is_word      ? self->initial_rows[row % self->words]
                                 : 0;
    if (kept != BE_NOT_FOUND) {
        kept += row / self->words * self->initial_words;
        memcpy(values, self->initial + kept * self->dimensions + table->first_column,
               used * sizeof(float));
    } else if (is_word) {
        uint64_t word_seed = be_random_stream(view->seed, row % self->words).state;
        for (size_t part = view->first_part; part < view->end_part; part++)
            randomize_block((be_random){word_seed + part}, deviation,
                            values + (part - view->first_part) * BE_BLOCK);
    } else {
        used = 0;
    }
    memset(values + used, 0, (table->columns - used) * sizeof *values);
    size_t end = be_min(table->first_column + table->columns, self->start.columns);
    if (row < self->start.rows && end > table->first_column)
        self->kernels->add(values, 1,
                           self->start.values + row * self->start.stride + table->first_column,
                           end - table->first_column);
}

void be_ssi_task_initialize(const be_view *view, size_t rows, float deviation) {
    int bits = view->fraction_bits[0];
    float floats[BE_SSI_MAX_DIMENSIONS];
    for (size_t row = 0; row < view->tables[0].end_row; row++) {
        initialize_row(view, row, row < rows, deviation, bits ? floats : be_row(view, 0, row));
        if (bits && !be_to_fixed(be_fixed_row(view, 0, row), floats, view->tables[0].columns, bits))
            be_report_saturation(view);
    }
}

size_t be_adagrad_precision(const be_ssi_task *task, size_t rows, double rate, int fraction_bits) {
    float most = ldexpf(0.5F, 15 - fraction_bits);
    int too_large = rate > HIGHEST_NARROW_RATE;
    for (size_t i = 0; task->initial && i < rows * task->dimensions; i++)
        too_large |= fabsf(task->initial[i]) > most;
    return too_large ? 32 : 16;
}

be_status be_read_weights(be_run *run, size_t rows, size_t dimensions, float **weights) {
    size_t columns = be_round_up(dimensions, BE_BLOCK);
    if (!*weights && !(*weights = be_allocate_untouched(rows * columns, sizeof **weights)))
        return BE_ERROR_MEMORY;
    BE_TRY(be_run_read_table(run, 0, *weights));
    for (size_t row = 1; dimensions < columns && row < rows; row++)
        memmove(*weights + row * dimensions, *weights + row * columns,
                dimensions * sizeof **weights);
    return BE_OK;
}

be_embeddings be_embeddings_of(const be_view *view, size_t first_row, size_t rows) {
    int bits = view->fraction_bits[0];
    void *values = bits ? (void *)be_fixed_row(view, 0, first_row) : be_row(view, 0, first_row);
    return (be_embeddings){values, rows, view->tables[0].columns, view->tables[0].stride, bits};
}

static void gather_fixed_rows(be_row_range range, be_sparse_op *ops, size_t count) {
    const be_view *view = range.view;
    const be_embedding_kernels *kernels = ((const be_ssi_task *)view->user)->embedding_kernels;
    be_embeddings table = be_embeddings_of(view, range.first_row, range.rows);
    if (!view->locks_reads) {
        kernels->gather_fixed(&table, ops, count);
        return;
    }
    for (const be_sparse_op *op = ops; op < ops + count; op++) {
        for (size_t i = 0; i < op->count; i++) {
            be_row_lock(view, 0, range.first_row + op->rows[i]);
            kernels->gather_fixed(
                &table, &(be_sparse_op){op->rows + i, op->weights + i, 1, op->dense, 1, 0}, 1);
            be_row_unlock(view, 0, range.first_row + op->rows[i]);
        }
    }
}

void be_row_queue_flush(be_row_queue *queue) {
    const be_view *view = queue->view;
    const be_ssi_task *task = view->user;
    be_row_range rows = {
        view, 0, queue->first_row,
        be_min((size_t)task->words + 1, view->tables[0].end_row - queue->first_row)};
    if (queue->in_integers && queue->writes)
        be_scatter_integers(rows, view->scratch, queue->count, queue->dither_seed);
    else if (queue->in_integers)
        be_gather_integers(rows, view->scratch, queue->count);
    else if (queue->writes)
        be_scatter_rows(rows, view->scratch, queue->count);
    else
        (view->fraction_bits[0] ? gather_fixed_rows : be_gather_rows)(rows, view->scratch,
                                                                      queue->count);
    queue->count = 0;
}
