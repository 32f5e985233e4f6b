/* study ssi, and tune ssi. */
#include "ssi/trainer.h"
#include "ssi_setup.h"
#include "studying.h"

#include <math.h>
#include <string.h>

enum { MOST_WEIGHTS = 2000000 };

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
    ssi_setup setup;
    be_ssi_trainer trainer;
    double dimensions;
    be_buffer weights;
    be_study *study;
} job;

static be_status describe(void *user, const be_options *options, be_algorithm *algorithm) {
    job *self = user;
    if (!(self->dimensions >= 1 && self->dimensions <= BE_SSI_MAX_DIMENSIONS) ||
        self->dimensions != floor(self->dimensions))
        return BE_FAIL(BE_ERROR_ARGUMENT, "--dim takes whole numbers from 1 to %d",
                       BE_SSI_MAX_DIMENSIONS);
    self->trainer.options.dimensions = (size_t)self->dimensions;
    return be_ssi_trainer_algorithm(&self->trainer, options->mode, algorithm);
}

/* Those of documents spread evenly over the corpus. */
static be_status sample_weights(job *self) {
    const be_corpus *corpus = self->setup.corpus;
    size_t documents = be_corpus_documents(corpus), total = 0;
    for (size_t i = 0; i < documents; i++)
        total += be_corpus_document(corpus, i).length;
    for (size_t i = 0; i < documents; i += 1 + total / MOST_WEIGHTS) {
        be_document document = be_corpus_document(corpus, i);
        BE_TRY(be_buffer_append(&self->weights, document.weights, document.length * sizeof(float)));
    }
    return BE_OK;
}

static be_status study(invocation *call, job *self) {
    BE_TRY(create_study(call, SSI_KNOBS, &self->study));
    BE_TRY(load_ssi(call, &self->setup));
    BE_TRY(be_ssi_trainer_create(&self->trainer, self->setup.corpus, &self->setup.options));
    if (get_text(call, "characterize"))
        BE_TRY(sample_weights(self));
    be_ssi_options *options = &self->trainer.options;
    self->dimensions = (double)options->dimensions;
    be_subject subject = {
        .size = sizeof subject,
        .describe = describe,
        .user = self,
        .knobs = {{"dim", &self->dimensions, NULL},
                  {"drop-read", &options->drop_read, "0.01,0.015,0.02,0.03,0.05"},
                  {"drop-write", &options->drop_write, "0.06"}},
        .presets = PRESETS,
        .fixed_options = options->variant == BE_SSI_BASIC ? "--variant basic" : "--variant full",
        .weights = self->weights.data,
        .weight_count = self->weights.size / sizeof(float),
    };
    return run_study(call, self->study, &subject);
}

static be_status run(invocation *call) {
    job self = {0};
    be_status status = study(call, &self);
    be_study_destroy(self.study);
    be_buffer_free(&self.weights);
    be_ssi_trainer_destroy(&self.trainer);
    release_ssi(&self.setup);
    return status;
}

const command study_ssi_command = {
    .name = "study ssi",
    .operands = "CORPUS",
    .summary = "Measure what each relaxation buys and costs in SSI",
    .details = STUDY_DETAILS,
    .example =
        "besteffort study ssi wiki.corpus --mode relaxed,lockstep --drop-read 0,0.02 -o study",
    .fewest_operands = 1,
    .most_operands = 1,
    .file_operands = 1,
    .output = PRODUCT_FOLDER,
    .output_help = "The folder for report.html and runs.csv",
    .options = {STUDY_OPTIONS, SSI_OPTIONS, SSI_KNOBS, RUNTIME_OPTIONS},
    .takes_lists = true,
    .run = run,
};

const command tune_ssi_command = {
    .name = "tune ssi",
    .operands = "CORPUS",
    .summary = "Find the fastest options for 'ssi train' within a loss",
    .details = TUNE_DETAILS,
    .example = "besteffort tune ssi wiki.corpus --max-loss 0.3",
    .fewest_operands = 1,
    .most_operands = 1,
    .file_operands = 1,
    .options = {TUNE_OPTIONS, SSI_OPTIONS, SSI_KNOBS, RUNTIME_OPTIONS},
    .takes_lists = true,
    .run = run,
};
