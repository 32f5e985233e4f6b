/* SSI as the subject of a study, or of tuning. */
#include "study/study.h"
#include "base/number.h"
#include "ssi/options.h"
#include "ssi/search_trainer.h"
#include "ssi/untrained.h"

#include <math.h>
#include <string.h>

enum { MOST_WEIGHTS = 2000000 };

/* The settings that Meng et al. compare, under their names, and then lockstep. */
static const be_preset PRESETS[] = {
    {"Conventional", "--mode conventional"},
    {"DR", "--mode relaxed"},
    {"DR-Atomic", "--mode relaxed --mitigate atomic"},
    {"DR-DropWrd", "--mode relaxed --drop-read 0.01"},
    {"DR-DropCoh", "--mode relaxed --drop-read 0.01 --drop-write 0.06"},
    {"Lockstep", "--mode lockstep"},
    {"Lockstep-DropWrd", "--mode lockstep --drop-read 0.02"},
    {0},
};

typedef struct job {
    be_study *study;
    const be_corpus *corpus;
    be_ssi_trainer trainer;
    be_search_trainer search;
    be_ssi_options *options; /* Those of the trainer that is in use. */
    be_map_history history;
    double dimensions;
    be_buffer weights;
} job;

static be_status describe(void *user, const be_options *options, be_algorithm *algorithm) {
    job *self = user;
    if (!(self->dimensions >= 1 && self->dimensions <= BE_SSI_MAX_DIMENSIONS) ||
        self->dimensions != floor(self->dimensions))
        return BE_FAIL(BE_ERROR_ARGUMENT, "--dim takes whole numbers from 1 to %d",
                       BE_SSI_MAX_DIMENSIONS);
    self->options->dimensions = (size_t)self->dimensions;
    if (self->options->variant == BE_SSI_SEARCH)
        return be_search_trainer_algorithm(&self->search, options, algorithm);
    BE_TRY(be_ssi_trainer_algorithm(&self->trainer, options, algorithm));
    self->history = (be_map_history){0};
    self->trainer.history =
        be_ssi_trainer_follow_map(&self->trainer, options, algorithm) ? &self->history : NULL;
    return BE_OK;
}

/* Collects the TF-IDF weights of documents that are spread evenly over the corpus. */
static be_status sample_weights(job *self) {
    const be_corpus *corpus = self->corpus;
    size_t documents = be_corpus_documents(corpus), total = be_corpus_entries(corpus);
    for (size_t i = 0; i < documents; i += 1 + total / MOST_WEIGHTS) {
        be_document document = be_corpus_document(corpus, i);
        BE_TRY(be_buffer_append(&self->weights, document.weights, document.length * sizeof(float)));
    }
    return BE_OK;
}

static be_status measure_bm25(be_run *run, void *user) {
    const job *self = user;
    be_ssi_relevance bm25 = {.size = sizeof bm25};
    BE_TRY(be_ssi_evaluate_queries(self->search.index, be_run_team(run), NULL,
                                   self->options->valid_judgements, NULL, &bm25));
    return be_add_untrained(self->study, "BM25", bm25.ndcg10);
}

static be_status measure_tfidf(be_run *run, void *user) {
    static const char *const NAMES[] = {"TF-IDF", "TF-IDF with popularity"};
    const job *self = user;
    for (size_t i = 0; i < BE_COUNT(NAMES); i++) {
        double quality;
        BE_TRY(be_measure_tfidf(&self->trainer, run, i > 0, &quality));
        BE_TRY(be_add_untrained(self->study, NAMES[i], quality));
    }
    return BE_OK;
}

static be_status measure_accuracy(be_run *run, void *user, double *accuracy) {
    return be_validate(&((job *)user)->trainer.validator, run, accuracy);
}

static be_subject_extras choose_extras(const job *self) {
    if (self->options->variant == BE_SSI_SEARCH)
        return self->options->valid_judgements
                   ? (be_subject_extras){.measure_untrained = measure_bm25, .is_share = true}
                   : (be_subject_extras){0};
    return self->trainer.measures_map
               ? (be_subject_extras){"accuracy", measure_accuracy, measure_tfidf, .is_share = true}
               : (be_subject_extras){.measure_untrained = measure_tfidf};
}

static be_status run(job *self) {
    BE_TRY(sample_weights(self));
    be_ssi_options *options = self->options;
    char variant[32];
    be_format(variant, sizeof variant, "--variant %s", be_ssi_variant_name(options->variant));
    self->dimensions = (double)options->dimensions;
    be_subject subject = {
        .size = sizeof subject,
        .describe = describe,
        .user = self,
        .knobs = {{"dim", &self->dimensions, NULL},
                  {"drop-read", &options->drop_read, "0.01,0.015,0.02,0.03,0.05"},
                  {"drop-write", &options->drop_write, "0.06"}},
        .presets = PRESETS,
        .fixed_options = variant,
        .weights = self->weights.data,
        .weight_count = self->weights.size / sizeof(float),
    };
    return be_study_run_with(self->study, &subject, choose_extras(self));
}

static bool is_measured_by(const be_study *study, const char *name) {
    return strcmp(study->measure, name) == 0;
}

/* A target with no measure named is an accuracy. */
static bool wants_accuracy(const be_study *study) {
    return study->measure[0] ? is_measured_by(study, "accuracy") : !isnan(study->target);
}

/* A study takes one variant, and only `search` has a use for judgements. */
static be_status choose_options(const be_study *study, const be_corpus *corpus,
                                const be_ssi_options *given, be_ssi_options *options) {
    be_ssi_options own;
    bool adds_search;
    be_ssi_options_init(&own, sizeof own);
    BE_TRY(be_adopt_struct(&own, sizeof own, given, "be_ssi_options"));
    own.size = sizeof own;
    if (own.variant == BE_SSI_DEFAULT && (own.judgements || own.valid_judgements))
        own.variant = BE_SSI_SEARCH;
    BE_TRY(be_ssi_options_resolve(&own, corpus, options, &adds_search));
    if (options->judgements && !options->valid_judgements && !wants_accuracy(study)) {
        be_note("measuring on the judgements of --qrels, and so not learning from them; with "
                "--valid-qrels for others they are learnt from");
        options->valid_judgements = options->judgements;
        options->judgements = NULL;
    }
    if (is_measured_by(study, "ndcg10") && !options->valid_judgements)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--measure ndcg10 is for typed queries, and needs "
                                          "--queries with --qrels or --valid-qrels");
    if (is_measured_by(study, "map") && options->variant == BE_SSI_SEARCH)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--measure map is for links, in the variants full and "
                                          "basic; typed queries have ndcg10");
    return BE_OK;
}

be_status be_ssi_study(be_study *study, const be_corpus *corpus,
                       const be_ssi_options *ssi_options) {
    BE_REQUIRE(study, corpus, ssi_options);
    be_ssi_options options;
    BE_TRY(choose_options(study, corpus, ssi_options, &options));
    job self = {.study = study, .corpus = corpus};
    bool is_search = options.variant == BE_SSI_SEARCH;
    self.options = is_search ? &self.search.options : &self.trainer.options;
    be_status status = is_search ? be_search_trainer_create(&self.search, corpus, &options)
                                 : be_ssi_trainer_create(&self.trainer, corpus, &options);
    self.trainer.measures_map =
        is_measured_by(study, "map") || (options.variant == BE_SSI_FULL && !wants_accuracy(study));
    if (status == BE_OK)
        status = run(&self);
    be_buffer_free(&self.weights);
    be_ssi_trainer_destroy(&self.trainer);
    be_search_trainer_destroy(&self.search);
    return status;
}
