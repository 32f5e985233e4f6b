#include "ssi/task.h"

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

/* A word costs a step for each document that has it. `full` also pays for the row itself, but only
 * once for all of a group's documents. */
static be_status find_word_quantiles(be_ssi_task *task, be_ssi_variant variant) {
    enum { SAMPLED_DOCUMENTS = 640, STEPS_A_ROW = 5 };
    float *costs;
    BE_TRY(BE_NEW(costs, task->words));
    size_t documents = task->corpus->documents;
    for (size_t i = 0; i < SAMPLED_DOCUMENTS; i++) {
        be_document words = be_vectors_get(&task->written, i * documents / SAMPLED_DOCUMENTS);
        for (size_t w = 0; w < words.length; w++)
            costs[words.words[w]] +=
                variant == BE_SSI_FULL && costs[words.words[w]] == 0 ? 1 + STEPS_A_ROW : 1;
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

be_status be_ssi_task_create(be_ssi_task *task, const be_corpus *corpus, const be_links *links,
                             const be_ssi_options *options) {
    *task = (be_ssi_task){
        .corpus = corpus,
        .links = links,
        .initial = options->initial,
        .kernels = be_kernels_active(),
        .dimensions = options->dimensions,
        .columns = be_round_up(options->dimensions, BE_BLOCK),
        .words = (uint32_t)be_corpus_words(corpus),
        .drop_read = (float)options->drop_read,
    };
    be_container_release(corpus->file); /* Opening has read sections that training may not. */
    BE_TRY(drop_words(task, options));
    return find_word_quantiles(task, options->variant);
}

void be_ssi_task_destroy(be_ssi_task *task) {
    free(task->read.owned);
    free(task->written.owned);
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

void be_ssi_task_initialize(const be_view *view, size_t rows, float deviation) {
    const be_ssi_task *self = view->user;
    const be_slice *table = &view->tables[0];
    size_t used = be_min(table->columns, self->dimensions - table->first_column);
    for (size_t row = 0; self->initial && row < table->end_row; row++)
        memcpy(be_row(view, 0, row),
               self->initial->weights + row * self->dimensions + table->first_column,
               used * sizeof(float));
    for (size_t row = 0; !self->initial && row < rows; row++) {
        float *values = be_row(view, 0, row);
        uint64_t word_seed = be_random_stream(view->seed, row % self->words).state;
        for (size_t part = view->first_part; part < view->end_part; part++)
            randomize_block((be_random){word_seed + part}, deviation,
                            values + (part - view->first_part) * BE_BLOCK);
        memset(values + used, 0, (table->columns - used) * sizeof *values);
    }
}

void be_row_queue_flush(be_row_queue *queue) {
    const be_view *view = queue->view;
    const be_ssi_task *task = view->user;
    be_row_range rows = {
        view, 0, queue->first_row,
        be_min((size_t)task->words + 1, view->tables[0].end_row - queue->first_row)};
    (queue->writes ? be_scatter_rows : be_gather_rows)(rows, view->scratch, queue->count);
    queue->count = 0;
}
