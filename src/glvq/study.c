/* GLVQ as the subject of a study, or of tuning. */
#include "glvq/trainer.h"

#include <math.h>

static const double HELD_OUT_SHARE = 0.2;

typedef struct job {
    be_glvq_options options;
    const be_samples *samples;
    be_samples *kept, *held_out;
    be_glvq_trainer trainer;
    be_scaling scaling;           /* Chosen once, since that is costly and gives a note. */
    double prototypes, steepness; /* The knobs. */
    bool is_ready;
} job;

static be_status describe(void *user, const be_options *options, be_algorithm *algorithm) {
    job *self = user;
    be_glvq_options *own = &self->options;
    if (!(self->prototypes >= 0 && self->prototypes <= BE_GLVQ_MAX_PROTOTYPES) ||
        self->prototypes != floor(self->prototypes))
        return BE_FAIL(BE_ERROR_ARGUMENT, "--prototypes takes whole numbers from 1 to %d",
                       BE_GLVQ_MAX_PROTOTYPES);
    if (!self->is_ready || own->prototypes != (size_t)self->prototypes ||
        own->steepness != self->steepness) {
        own->prototypes = (size_t)self->prototypes;
        own->steepness = self->steepness;
        be_glvq_trainer_destroy(&self->trainer);
        BE_TRY(be_glvq_trainer_create(
            &self->trainer, self->samples, own,
            (be_glvq_choices){.scaling = self->is_ready ? &self->scaling : NULL}));
        if (!self->is_ready)
            BE_TRY(be_scaling_create(&self->scaling, self->trainer.samples.features));
        be_scaling_copy(&self->scaling, &self->trainer.model->scaling);
        self->is_ready = true;
    }
    *algorithm = be_glvq_trainer_algorithm(&self->trainer, options);
    return BE_OK;
}

static be_status run(job *self, be_study *study) {
    if (!self->options.validation) {
        BE_TRY(be_samples_split(self->samples, HELD_OUT_SHARE, BE_DEFAULT_SEED, &self->kept,
                                &self->held_out));
        be_note("holding out %zu of the %zu samples to measure on; --valid FILE names others",
                self->held_out->count, self->samples->count);
        self->samples = self->kept;
        self->options.validation = self->held_out;
    }
    self->prototypes = (double)self->options.prototypes;
    self->steepness = self->options.steepness;
    be_subject subject = {
        .size = sizeof subject,
        .describe = describe,
        .user = self,
        .knobs = {{"prototypes", &self->prototypes, NULL}, {"steepness", &self->steepness, NULL}},
    };
    return be_study_run(study, &subject);
}

be_status be_glvq_study(be_study *study, const be_samples *samples,
                        const be_glvq_options *glvq_options) {
    BE_REQUIRE(study, samples, glvq_options);
    job self = {.samples = samples};
    BE_TRY(be_adopt_struct(&self.options, sizeof self.options, glvq_options, "be_glvq_options"));
    be_status status = run(&self, study);
    be_glvq_trainer_destroy(&self.trainer);
    be_scaling_free(&self.scaling);
    be_samples_destroy(self.kept);
    be_samples_destroy(self.held_out);
    return status;
}
