#include "ssi/task.h"

#include "kernels/fixed_point.h"
#include "runtime/batch.h"

#include <math.h>
#include <string.h>

static be_status drop_words(be_ssi_task *self, const be_ssi_options *options) {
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
        .dimensions = options->dimensions,
        .columns = be_round_up(options->dimensions, BE_BLOCK),
        .words = (uint32_t)be_corpus_words(corpus),
        .drop_read = (float)options->drop_read,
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

void be_adagrad_step(const be_view *view, size_t row, float *gradient, float rate, float floor) {
    const be_kernels *kernels = ((const be_ssi_task *)view->user)->kernels;
    size_t parts = view->end_part - view->first_part;
    float *values = be_write_begin(view, 0, row), *shared = be_row(view, 1, row);
    float sums[BE_SSI_MAX_DIMENSIONS / BE_BLOCK];
    /* A study's perturbation may have made a sum negative. */
    for (size_t part = 0; part < parts; part++)
        sums[part] = fabsf(be_load(&shared[part]));
    kernels->adapt_blocks(gradient, sums, floor, parts);
    for (size_t part = 0; part < parts; part++)
        be_store(&shared[part], sums[part]);
    kernels->add(values, rate, gradient, view->tables[0].columns);
    be_write_end(view, 0, row);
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
    else
        (queue->writes ? be_scatter_rows : be_gather_rows)(rows, view->scratch, queue->count);
    queue->count = 0;
}
