/* Stratified cross-validation. A fold is scaled and filled from its training samples alone. */
#include "glvq/evaluation.h"
#include "glvq/subsets.h"

#include <math.h>

typedef struct validation {
    be_samples samples;
    be_glvq_options glvq;
    be_options options;
    size_t folds;
    be_strata strata;
    bool *is_held_out;
    uint32_t *rows; /* Those that the fold trains on, and then the others. */
    be_samples *kept, *held_out;
    uint32_t *predictions;
    be_team *team;
    double right;
    double squares; /* The sum of each fold's accuracy squared, times its samples. */
} validation;

/* A class's only sample is always trained on, and counts as a mistake. */
static bool is_alone(const validation *self, size_t sample) {
    const size_t *start = self->strata.starts + self->samples.labels[sample];
    return start[1] - start[0] == 1;
}

static be_status divide_samples(validation *self, size_t fold) {
    size_t count = self->samples.count, kept = 0;
    for (size_t place = 0; place < count; place++) {
        size_t sample = self->strata.members[place];
        self->is_held_out[sample] = place % self->folds == fold && !is_alone(self, sample);
    }
    for (size_t sample = 0, last = count; sample < count; sample++)
        self->rows[self->is_held_out[sample] ? --last : kept++] = (uint32_t)sample;
    be_samples_destroy(self->kept);
    be_samples_destroy(self->held_out);
    self->held_out = NULL;
    BE_TRY(be_samples_take(&self->samples, self->rows, kept, &self->kept));
    BE_TRY(be_samples_take(&self->samples, self->rows + kept, count - kept, &self->held_out));
    return be_samples_refill(self->kept, self->held_out);
}

static be_status run_fold(validation *self, size_t fold) {
    be_glvq_model *model;
    BE_TRY(divide_samples(self, fold));
    const be_samples *held_out = self->held_out;
    if (!held_out || held_out->count == 0)
        return BE_OK;
    BE_TRY(be_glvq_train_aside(self->kept, &self->glvq, NULL, &self->options, &model));
    be_status status = be_glvq_predict(model, self->team, held_out, self->predictions, NULL);
    be_glvq_model_destroy(model);
    double right = 0, size = (double)be_divide_up(self->samples.count - fold, self->folds);
    for (size_t i = 0; i < held_out->count; i++)
        right += self->predictions[i] == held_out->labels[i];
    self->right += right;
    self->squares += right * right / size;
    return status;
}

static be_status check(validation *self) {
    if (!self->samples.labels || self->samples.count > UINT32_MAX)
        return BE_FAIL(BE_ERROR_INPUT, "cross-validation needs labelled samples, up to 4 billion");
    if (self->folds < 2 || self->folds > self->samples.count)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--folds is from 2 to the number of samples, %zu",
                       self->samples.count);
    if (self->glvq.initial)
        return BE_FAIL(
            BE_ERROR_ARGUMENT,
            "--folds does not go with --init, whose model may have seen the held-out samples");
    self->options.checkpoint = self->options.log = NULL;
    self->options.checkpoint_seconds = -1;
    self->options.profile = NULL;
    self->options.on_progress = NULL;
    self->options.resume = false;
    self->options.quiet = true;
    return BE_OK;
}

static be_status run_folds(validation *self) {
    size_t count = self->samples.count, largest = be_divide_up(count, self->folds), alone = 0;
    BE_TRY(be_strata_create(&self->strata, &self->samples, self->options.seed));
    BE_TRY(BE_NEW(self->rows, count));
    BE_TRY(BE_NEW(self->is_held_out, count));
    BE_TRY(BE_NEW(self->predictions, largest));
    if (self->options.backend != BE_BACKEND_MPI)
        BE_TRY(be_team_create(self->options.backend, self->options.threads, &self->team));
    for (size_t sample = 0; sample < count; sample++)
        alone += is_alone(self, sample);
    if (alone > 0)
        be_note("%zu class%s only one sample, which cross-validation counts as a mistake", alone,
                alone == 1 ? " has" : "es have");
    for (size_t fold = 0; fold < self->folds; fold++)
        BE_TRY(run_fold(self, fold));
    return BE_OK;
}

/* The folds share most of their training samples, so their mistakes are not independent. Nadeau and
 * Bengio's correction allows for that, as if there were fewer samples. */
static void summarize(const validation *self, be_cross_validation *result) {
    double count = (double)self->samples.count, folds = (double)self->folds;
    double share = self->right / count, worth = count / (1 + folds / (folds - 1));
    double variance_by_folds = (self->squares / count - share * share) / (folds - 1);
    if (variance_by_folds * worth > share * (1 - share) && share > 0 && share < 1)
        worth = share * (1 - share) / variance_by_folds;
    result->accuracy = 100 * share;
    be_wilson_interval(share, worth, &result->low, &result->high);
}

be_status be_glvq_cross_validate(const be_samples *samples, const be_glvq_options *glvq_options,
                                 const be_options *options, size_t folds,
                                 be_cross_validation *result) {
    BE_REQUIRE(samples, glvq_options, options, result);
    if (result->size < sizeof *result)
        return BE_FAIL(BE_ERROR_ARGUMENT, "the size of a be_cross_validation is not set");
    validation self = {.folds = folds};
    be_options_init(&self.options, sizeof self.options);
    BE_TRY(be_adopt_struct(&self.options, sizeof self.options, options, "be_options"));
    BE_TRY(be_adopt_struct(&self.glvq, sizeof self.glvq, glvq_options, "be_glvq_options"));
    BE_TRY(be_samples_adopt(&self.samples, samples));
    self.options.size = sizeof self.options;
    self.glvq.size = sizeof self.glvq;
    BE_TRY(check(&self));
    be_status status = run_folds(&self);
    if (status == BE_OK)
        summarize(&self, result);
    be_strata_free(&self.strata);
    be_samples_destroy(self.kept);
    be_samples_destroy(self.held_out);
    be_team_destroy(self.team);
    free(self.rows);
    free(self.is_held_out);
    free(self.predictions);
    return status;
}
