/* Runs SSI's training, in one stage or two, and makes a model of the result.
 *
 * Of two stages, `search` comes first. Its result then rides in the second run's global state, so
 * that one checkpoint holds everything, and a finished run of `full` can still be extended. */
#include "base/clock.h"
#include "base/json.h"
#include "runtime/describe.h"
#include "ssi/options.h"
#include "ssi/search_trainer.h"
#include "ssi/trainer.h"

enum { DESCRIPTION_SIZE = 1024, MOST_FIRST_STAGE_BATCH = 4, FEW_LINKS = 100 };
static const double FIRST_STAGE_TIME_SHARE = 0.25, LEAST_SECONDS = 1e-6;

/* A run of `full` alone has only the history as its global state, and one of 0.1.0 has none. */
typedef struct first_stage {
    be_map_history history;
    char training[DESCRIPTION_SIZE]; /* JSON. */
    float weights[];
} first_stage;

typedef struct training {
    const be_corpus *corpus;
    be_ssi_options ssi;
    be_options options;
    bool adds_search;
    be_ssi_model *model;
} training;

static json_t *describe_signals(const be_ssi_model *model) {
    json_t *signals = json_object();
    for (size_t i = 0; i < BE_SIGNALS; i++) {
        if (json_object_set_new(signals, BE_SIGNAL_NAMES[i], json_real(model->signal_weights[i]))) {
            json_decref(signals);
            return NULL;
        }
    }
    return signals;
}

static bool keeps_weights(const be_run *run) {
    return be_run_options(run)->backend != BE_BACKEND_MPI || be_rank() == 0;
}

/* Takes `facts` over: what the variant has to say of its data. */
static be_status take_model(const training *self, const be_ssi_options *ssi, be_run *run,
                            json_t *facts) {
    be_ssi_model *model = self->model;
    model->variant = ssi->variant;
    model->words = be_corpus_words(self->corpus);
    model->dimensions = ssi->dimensions;
    model->drop_read = ssi->drop_read;
    model->progress = *be_run_progress(run);
    json_decref(model->meta);
    model->meta = json_pack(
        "{sssIsIss?sfso}", "variant", be_ssi_variant_name(model->variant), "words",
        (json_int_t)model->words, "dimensions", (json_int_t)model->dimensions, "vocabulary",
        json_string_value(json_object_get(self->corpus->file->meta, "vocabulary")), "drop_read",
        model->drop_read, "training", be_describe_run(run, facts));
    if (!model->meta)
        return be_fail_memory();
    if (!keeps_weights(run))
        return be_run_read_table(run, 0, NULL);
    BE_TRY(
        be_read_weights(run, be_ssi_model_rows(model), model->dimensions, &model->trained_weights));
    model->weights = model->trained_weights;
    model->search_weights = model->variant == BE_SSI_SEARCH ? model->weights : NULL;
    return BE_OK;
}

static be_status start_run(const training *self, const be_algorithm *algorithm,
                           const be_options *options, be_run **run) {
    BE_TRY(be_run_create(algorithm, options, run));
    if (self->ssi.initial && self->ssi.initial->file)
        be_container_release(self->ssi.initial->file);
    return BE_OK;
}

static be_status train_search(const training *self, const be_ssi_options *ssi,
                              const be_options *options) {
    be_search_trainer trainer;
    be_algorithm algorithm;
    be_run *run = NULL;
    be_status status = be_search_trainer_create(&trainer, self->corpus, ssi);
    if (status == BE_OK)
        status = be_search_trainer_algorithm(&trainer, options, &algorithm);
    if (status == BE_OK)
        status = start_run(self, &algorithm, options, &run);
    if (status == BE_OK)
        status = be_run_converge(run);
    size_t queries = be_examples_queries(&trainer.contrastive.examples);
    self->model->cosine_weight = trainer.cosine_weight;
    be_search_trainer_destroy(&trainer);
    if (status == BE_OK)
        status = take_model(self, ssi, run,
                            json_pack("{sfsfsbsIsI}", "cosine_weight",
                                      (double)trainer.cosine_weight, "drop_write", ssi->drop_write,
                                      "from_another_model", ssi->initial != NULL, "queries",
                                      (json_int_t)queries, "validation_queries",
                                      (json_int_t)be_judgements_queries(ssi->valid_judgements)));
    be_run_destroy(run);
    return status;
}

/* The options that tune the links' stage would only harm this one, which keeps its defaults. */
static be_status run_first_stage(training *self) {
    be_ssi_options ssi = self->ssi;
    ssi.variant = BE_SSI_SEARCH;
    ssi.drop_read = ssi.drop_write = 0;
    ssi.validation = NULL;
    be_options options = self->options;
    options.rate = options.drop_share = 0;
    options.epochs = options.patience = options.drop_settled = 0;
    options.target = NAN;
    options.log = NULL;
    options.profile = NULL;
    options.quiet = true;
    options.batch = be_min(options.batch, MOST_FIRST_STAGE_BATCH);
    options.time_limit *= FIRST_STAGE_TIME_SHARE;
    double start = be_now();
    BE_TRY(train_search(self, &ssi, &options));
    self->options.resume = false;
    if (self->model->progress.precision == 32) /* Its checkpoint may be all that says so. */
        self->options.precision = 32;
    if (self->options.time_limit > 0)
        self->options.time_limit =
            fmax(self->options.time_limit - (be_now() - start), LEAST_SECONDS);
    return BE_OK;
}

static size_t table_bytes(const training *self) {
    return be_corpus_words(self->corpus) * self->ssi.dimensions * sizeof(float);
}

static be_status store_first_stage(const training *self, first_stage *stage) {
    be_ssi_model *model = self->model;
    size_t size = json_dumpb(json_object_get(model->meta, "training"), stage->training,
                             DESCRIPTION_SIZE - 1, 0);
    if (model->weights)
        memcpy(stage->weights, model->weights, table_bytes(self));
    free(model->trained_weights);
    model->weights = model->search_weights = model->trained_weights = NULL;
    return size > 0 && size < DESCRIPTION_SIZE ? BE_OK : be_fail_memory();
}

static be_status restore_first_stage(const training *self, be_run *run) {
    be_ssi_model *model = self->model;
    const first_stage *stage = be_run_global(run);
    json_t *facts =
        json_loadb(stage->training, strnlen(stage->training, DESCRIPTION_SIZE), 0, NULL);
    if (json_object_set_new(model->meta, "search", facts) != 0)
        return be_fail_memory();
    model->cosine_weight = (float)be_real_at(facts, "cosine_weight");
    if (!keeps_weights(run))
        return BE_OK;
    if (!(model->trained_search_weights = be_allocate_untouched(1, table_bytes(self))))
        return BE_ERROR_MEMORY;
    model->search_weights =
        memcpy(model->trained_search_weights, stage->weights, table_bytes(self));
    return BE_OK;
}

/* Finds which stage a checkpoint was saved in. One of `full` alone goes on as that. */
static be_status find_saved_stage(training *self, be_ssi_trainer *trainer, bool *is_past_first) {
    be_container *file;
    const char *const tables[] = {"table.0", "table.1", "best.0", "best.1", "global", NULL};
    BE_TRY(be_container_open_partly(self->options.checkpoint, BE_KIND_CHECKPOINT, tables, &file));
    const json_t *settings = json_object_get(file->meta, "settings");
    *is_past_first = strcmp(be_text_at(settings, "the algorithm"), BE_SEARCH_ALGORITHM) != 0;
    trainer->is_plain = *is_past_first && !json_object_get(settings, BE_RUN_SETTING);
    const void *global;
    size_t size;
    be_status status = be_container_section(file, "global", 1, &global, &size);
    if (status == BE_OK && *is_past_first && size <= sizeof(be_map_history))
        self->adds_search = false;
    else if (status == BE_OK && !self->adds_search)
        status = BE_FAIL(BE_ERROR_INPUT, "%s: cannot resume: it was saved with another --variant",
                         self->options.checkpoint);
    be_container_close(file);
    return status;
}

/* Accuracy stays near 99%, so MAP chooses the model, unless there is an accuracy to reach. Given no
 * rule for stopping, the run also ends as soon as the MAP levels off. */
static be_status converge_on_links(training *self, be_ssi_trainer *trainer, bool is_fresh,
                                   be_run **run) {
    const be_options *options = &self->options;
    be_algorithm algorithm;
    BE_TRY(be_ssi_trainer_algorithm(trainer, options, &algorithm));
    bool has_history = self->ssi.variant == BE_SSI_FULL && !trainer->is_plain;
    bool follows_map = be_ssi_trainer_follow_map(trainer, options, &algorithm);
    algorithm.global_size = self->adds_search ? sizeof(first_stage) + table_bytes(self)
                            : has_history     ? sizeof(be_map_history)
                                              : 0;
    BE_TRY(start_run(self, &algorithm, options, run));
    trainer->history = follows_map ? be_run_global(*run) : NULL;
    if (self->adds_search && is_fresh)
        BE_TRY(store_first_stage(self, be_run_global(*run)));
    BE_TRY(be_run_converge(*run));
    if (follows_map && !options->quiet && be_run_progress(*run)->stop != BE_STOP_INTERRUPTED)
        be_note(
            "the model was chosen by its MAP on the validation links: %.4f, from %.4f at the start",
            trainer->history->best, trainer->history->first);
    return BE_OK;
}

static be_status run_links(training *self, be_ssi_trainer *trainer, be_run **run) {
    bool is_past_first = false, is_full = self->ssi.variant == BE_SSI_FULL;
    if (is_full && self->options.resume)
        BE_TRY(find_saved_stage(self, trainer, &is_past_first));
    if (!trainer->is_plain) /* Now, and not after the first stage. */
        BE_TRY(be_ssi_check_dropping(&self->ssi, &self->options));
    if (self->adds_search && !is_past_first) {
        if (!self->options.quiet)
            be_note("training for typed text, and then on the links");
        BE_TRY(run_first_stage(self));
        if (self->model->progress.stop == BE_STOP_INTERRUPTED)
            return BE_OK;
    }
    return converge_on_links(self, trainer, !is_past_first, run);
}

static be_status take_links_model(const training *self, const be_ssi_trainer *trainer,
                                  be_run *run) {
    be_ssi_model *model = self->model;
    bool has_saturated = self->adds_search && model->progress.saturated;
    BE_TRY(
        take_model(self, &self->ssi, run,
                   json_pack("{sfsbsIsI}", "drop_write", self->ssi.drop_write, "from_another_model",
                             self->ssi.initial != NULL, "links", (json_int_t)trainer->links->count,
                             "validation_links", (json_int_t)trainer->options.validation->count)));
    model->progress.saturated |= has_saturated;
    memcpy(model->signal_weights, trainer->full.signal_weights, sizeof model->signal_weights);
    if (trainer->history &&
        json_object_set_new(json_object_get(model->meta, "training"), "validation_map",
                            json_real(trainer->history->best)) != 0)
        return be_fail_memory();
    if (model->variant == BE_SSI_FULL &&
        json_object_set_new(model->meta, "signals", describe_signals(model)) != 0)
        return be_fail_memory();
    return self->adds_search ? restore_first_stage(self, run) : BE_OK;
}

static be_status train_links(training *self) {
    be_ssi_trainer trainer;
    be_run *run = NULL;
    be_status status = be_ssi_trainer_create(&trainer, self->corpus, &self->ssi);
    if (status == BE_OK)
        status = run_links(self, &trainer, &run);
    be_ssi_trainer_free_run(&trainer); /* Before the model is copied, to keep the peak low. */
    if (status == BE_OK && run)
        status = take_links_model(self, &trainer, run);
    be_run_destroy(run);
    be_ssi_trainer_destroy(&trainer);
    return status;
}

/* A corpus would train with no links, so it should with too few. */
static be_status train_without_links(training *self, const be_ssi_options *given) {
    be_note("%s; training for typed text alone", be_last_error());
    free(self->model->trained_weights);
    self->model->trained_weights = NULL;
    be_ssi_options ssi;
    be_ssi_options_init(&ssi, sizeof ssi);
    BE_TRY(be_adopt_struct(&ssi, sizeof ssi, given, "be_ssi_options"));
    ssi.variant = BE_SSI_SEARCH;
    BE_TRY(be_ssi_options_resolve(&ssi, self->corpus, &self->ssi, &self->adds_search));
    return train_search(self, &self->ssi, &self->options);
}

static be_status train(training *self, const be_ssi_options *ssi, const be_options *options) {
    be_options_init(&self->options, sizeof self->options);
    BE_TRY(be_adopt_struct(&self->options, sizeof self->options, options, "be_options"));
    self->options.size = sizeof self->options;
    BE_TRY(be_options_check(&self->options));
    BE_TRY(be_ssi_options_resolve(ssi, self->corpus, &self->ssi, &self->adds_search));
    bool may_leave_links = self->adds_search && !self->ssi.validation && !self->options.resume &&
                           self->corpus->links->count < FEW_LINKS;
    be_status status = self->ssi.variant == BE_SSI_SEARCH
                           ? train_search(self, &self->ssi, &self->options)
                           : train_links(self);
    if (status == BE_ERROR_INPUT && may_leave_links)
        status = train_without_links(self, ssi);
    BE_TRY(status);
    return be_ssi_model_name_words(self->model, self->corpus);
}

be_status be_ssi_train(const be_corpus *corpus, const be_ssi_options *ssi_options,
                       const be_options *options, be_ssi_model **model) {
    BE_REQUIRE(model);
    *model = NULL;
    BE_REQUIRE(corpus, ssi_options, options);
    BE_TRY(BE_NEW(*model, 1));
    be_status status = train(&(training){.corpus = corpus, .model = *model}, ssi_options, options);
    if (status != BE_OK) {
        be_ssi_model_destroy(*model);
        *model = NULL;
    }
    return status;
}
