/* study glvq, and tune glvq. */
#include "glvq/trainer.h"
#include "glvq_setup.h"
#include "studying.h"

#include <math.h>

static const double HELD_OUT_SHARE = 0.2;

typedef struct job {
    glvq_setup setup;
    be_samples *kept;
    be_glvq_trainer trainer;
    double prototypes, steepness;
    bool is_ready;
    be_study *study;
} job;

static be_status describe(void *user, const be_options *options, be_algorithm *algorithm) {
    job *self = user;
    be_glvq_options *own = &self->setup.options;
    if (!(self->prototypes >= 0 && self->prototypes <= BE_GLVQ_MAX_PROTOTYPES) ||
        self->prototypes != floor(self->prototypes))
        return BE_FAIL(BE_ERROR_ARGUMENT, "--prototypes takes whole numbers from 1 to %d",
                       BE_GLVQ_MAX_PROTOTYPES);
    if (!self->is_ready || own->prototypes != (size_t)self->prototypes ||
        own->steepness != self->steepness) {
        own->prototypes = (size_t)self->prototypes;
        own->steepness = self->steepness;
        be_glvq_trainer_destroy(&self->trainer);
        BE_TRY(be_glvq_trainer_create(&self->trainer, self->kept ? self->kept : self->setup.samples,
                                      own));
        own->standardize = self->trainer.model->scaling.is_standardized ? BE_YES : BE_NO;
        self->is_ready = true;
    }
    *algorithm = be_glvq_trainer_algorithm(&self->trainer, options);
    return BE_OK;
}

static be_status study(invocation *call, job *self) {
    glvq_setup *setup = &self->setup;
    BE_TRY(create_study(call, GLVQ_KNOBS, &self->study));
    BE_TRY(load_glvq(call, setup));
    if (!setup->validation) {
        BE_TRY(be_samples_split(setup->samples, HELD_OUT_SHARE, BE_DEFAULT_SEED, &self->kept,
                                &setup->validation));
        setup->options.validation = setup->validation;
        be_note("holding out %zu of the %zu samples to measure on; --valid FILE names others",
                setup->validation->count, setup->samples->count);
    }
    be_subject subject = {
        .size = sizeof subject,
        .describe = describe,
        .user = self,
        .knobs = {{"prototypes", &self->prototypes, NULL}, {"steepness", &self->steepness, NULL}},
    };
    return run_study(call, self->study, &subject);
}

static be_status run(invocation *call) {
    job self = {0};
    be_status status = study(call, &self);
    be_study_destroy(self.study);
    be_glvq_trainer_destroy(&self.trainer);
    be_samples_destroy(self.kept);
    release_glvq(&self.setup);
    return status;
}

const command study_glvq_command = {
    .name = "study glvq",
    .operands = "DATA",
    .summary = "Measure what each relaxation buys and costs in GLVQ",
    .details = STUDY_DETAILS,
    .example = "besteffort study glvq eyes.csv --prototypes 64 --characterize -o study",
    .fewest_operands = 1,
    .most_operands = 1,
    .file_operands = 1,
    .output = PRODUCT_FOLDER,
    .output_help = "The folder for report.html and runs.csv",
    .options = {STUDY_OPTIONS, GLVQ_KNOBS, GLVQ_OPTIONS, TABLE_OPTIONS, RUNTIME_OPTIONS},
    .takes_lists = true,
    .run = run,
};

const command tune_glvq_command = {
    .name = "tune glvq",
    .operands = "DATA",
    .summary = "Find the fastest options for 'glvq train' within a loss",
    .details = TUNE_DETAILS,
    .example = "besteffort tune glvq eyes.csv --max-loss 0.3",
    .fewest_operands = 1,
    .most_operands = 1,
    .file_operands = 1,
    .options = {TUNE_OPTIONS, GLVQ_KNOBS, GLVQ_OPTIONS, TABLE_OPTIONS, RUNTIME_OPTIONS},
    .takes_lists = true,
    .run = run,
};
