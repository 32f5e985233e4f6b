#include "ssi/search_trainer.h"

#include "base/number.h"
#include "ssi/index.h"
#include "ssi/lsa.h"
#include "ssi/options.h"
#include "ssi/relevance.h"

enum { VALIDATION_STEPS = 3, JUDGED_PATIENCE = 3 };
/* The more judged queries the table has learnt from, the more it is trusted beside BM25. */
static const float LEAST_COSINE_WEIGHT = 1.5F, MOST_COSINE_WEIGHT = 4, HALFWAY_QUERIES = 500;
/* A run draws other spans than these, unless it is given this seed. */
static const uint64_t VALIDATION_SEED = UINT64_MAX;

be_status be_search_trainer_create(be_search_trainer *trainer, const be_corpus *corpus,
                                   const be_ssi_options *options) {
    *trainer = (be_search_trainer){.corpus = corpus, .options = *options};
    be_contrastive *self = &trainer->contrastive;
    BE_TRY(be_corpus_need_words(corpus));
    BE_TRY(be_examples_create(&self->examples, corpus, &self->task, options->judgements,
                              options->valid_judgements));
    float queries = (float)be_examples_queries(&self->examples);
    trainer->cosine_weight = LEAST_COSINE_WEIGHT + (MOST_COSINE_WEIGHT - LEAST_COSINE_WEIGHT) *
                                                       queries / (queries + HALFWAY_QUERIES);
    return BE_OK;
}

static void free_run(be_search_trainer *self) {
    be_ssi_task_destroy(&self->contrastive.task);
    be_ssi_index_destroy(self->index);
    free(self->model.trained_weights);
    free(self->pairs);
    free(self->vectors);
    self->contrastive.task.dimensions = 0;
    self->model.trained_weights = self->vectors = NULL;
    self->index = NULL;
    self->pairs = NULL;
}

void be_search_trainer_destroy(be_search_trainer *trainer) {
    free_run(trainer);
    be_examples_destroy(&trainer->contrastive.examples);
}

typedef struct validation {
    const be_search_trainer *trainer;
    const be_pair *pairs;
    size_t slots;
} validation;

static be_status embed_parts(const be_view *view, void *results, void *user) {
    const validation *job = user;
    size_t stride = job->trainer->contrastive.stride;
    float *vectors = job->trainer->vectors + view->tables[0].first_column, *block = results;
    be_embed_slots(view, job->pairs, 0, job->slots, vectors, stride);
    for (size_t column = 0; column < view->tables[0].columns; column += BE_BLOCK)
        for (size_t slot = 0; slot < job->slots; slot++, block += BE_BLOCK)
            memcpy(block, vectors + slot * stride + column, BE_BLOCK * sizeof *block);
    return BE_OK;
}

/* Counts the triples of a query, its document and another, and those in which its own wins. */
static void count_wins(const validation *job, double *wins, double *triples) {
    const be_search_trainer *self = job->trainer;
    size_t stride = self->contrastive.stride, pairs = job->slots / 2;
    for (size_t slot = 0; slot < job->slots; slot++) {
        float *vector = self->vectors + slot * stride;
        for (size_t part = 0; part < self->contrastive.task.columns / BE_BLOCK; part++)
            memcpy(vector + part * BE_BLOCK, self->blocks + (part * job->slots + slot) * BE_BLOCK,
                   BE_BLOCK * sizeof *vector);
        be_normalize(vector, stride);
    }
    be_matrix documents = {self->vectors + stride, pairs, stride, 2 * stride};
    for (size_t query = 0; query < pairs; query++) {
        const float *vector = self->vectors + 2 * query * stride;
        float cosines[BE_MOST_PAIRS];
        if (job->pairs[query].query_length == 0)
            continue;
        self->contrastive.task.kernels->products(&documents, &vector, 1, cosines, NULL);
        for (size_t other = 0; other < pairs; other++)
            *wins += cosines[query] > cosines[other];
        *triples += (double)pairs - 1;
    }
}

static be_status measure_accuracy(be_run *run, void *user, double *accuracy) {
    const be_search_trainer *self = user;
    size_t pairs = self->contrastive.examples.pairs;
    double wins = 0, triples = 0;
    for (size_t step = 0; step < VALIDATION_STEPS; step++) {
        validation job = {self, self->pairs + step * pairs, 2 * pairs};
        BE_TRY(be_parallel_gather(run, embed_parts, &job, self->blocks,
                                  job.slots * BE_BLOCK * sizeof(float)));
        count_wins(&job, &wins, &triples);
    }
    *accuracy = triples > 0 ? 100 * wins / triples : 0;
    return BE_OK;
}

static be_status measure_ndcg(be_run *run, void *user, double *ndcg10) {
    be_search_trainer *self = user;
    be_ssi_model *model = &self->model;
    BE_TRY(be_read_weights(run, model->words, model->dimensions, &model->trained_weights));
    model->weights = model->search_weights = model->trained_weights;
    BE_TRY(self->index ? be_index_embed_texts(self->index, be_run_team(run))
                       : be_ssi_index_create(model, self->corpus, be_run_team(run), &self->index));
    return be_measure_ndcg(self->index, be_run_team(run), self->options.valid_judgements, ndcg10);
}

static be_status prepare_validation(be_search_trainer *self) {
    const be_contrastive *own = &self->contrastive;
    size_t pairs = own->examples.pairs;
    self->model = (be_ssi_model){.variant = BE_SSI_SEARCH,
                                 .words = own->task.words,
                                 .dimensions = own->task.dimensions,
                                 .drop_read = self->options.drop_read,
                                 .cosine_weight = self->cosine_weight,
                                 .meta = self->corpus->file->meta};
    if (self->options.valid_judgements)
        return BE_OK;
    BE_TRY(BE_NEW(self->pairs, VALIDATION_STEPS * pairs));
    BE_TRY(BE_NEW(self->vectors, 4 * pairs * own->stride));
    self->blocks = self->vectors + 2 * pairs * own->stride;
    for (size_t step = 0; step < VALIDATION_STEPS; step++)
        BE_TRY(be_examples_draw(&own->examples, VALIDATION_SEED, step, false, 0, pairs,
                                self->pairs + step * pairs));
    return BE_OK;
}

static be_status prepare(be_search_trainer *self, const be_options *options) {
    be_contrastive *own = &self->contrastive;
    free_run(self);
    be_team *team;
    BE_TRY(be_team_create(options->backend,
                          options->mode == BE_MODE_SEQUENTIAL ? 1 : options->threads, &team));
    be_status status = be_ssi_task_create_of_bags(&own->task, self->corpus, &self->options, team);
    be_team_destroy(team);
    BE_TRY(status);
    own->stride = be_padded(own->task.columns);
    if (!self->options.initial && !options->resume)
        BE_TRY(be_lsa_basis(&own->task, &own->task.start));
    return prepare_validation(self);
}

be_status be_search_trainer_algorithm(be_search_trainer *trainer, const be_options *options,
                                      be_algorithm *algorithm) {
    const be_ssi_options *own = &trainer->options;
    const be_ssi_task *task = &trainer->contrastive.task;
    BE_TRY(be_ssi_options_check(own));
    BE_TRY(be_ssi_check_dropping(own, options));
    if (task->dimensions != own->dimensions || task->drop_read != (float)own->drop_read)
        BE_TRY(prepare(trainer, options));
    trainer->contrastive.drop_write = (float)own->drop_write;
    be_ssi_describe_settings(trainer->corpus, own, trainer->settings, sizeof trainer->settings);
    *algorithm = be_contrastive_algorithm(&trainer->contrastive, options->mode, options->rate);
    algorithm->evaluate = own->valid_judgements ? measure_ndcg : measure_accuracy;
    algorithm->quality_name = own->valid_judgements ? "ndcg10" : "accuracy";
    algorithm->default_patience = own->valid_judgements ? JUDGED_PATIENCE : 0;
    algorithm->settings = trainer->settings;
    return BE_OK;
}
