/* What the runtime needs of a trainer beside the steps: the measure, and the settings. */
#include "base/hash.h"
#include "base/number.h"
#include "glvq/trainer.h"

#include <inttypes.h>

be_status be_glvq_read_run(be_run *run, be_glvq_model *model) {
    BE_TRY(be_run_read_table(run, 0, model->weights.values));
    if (model->metric.kind == BE_RELEVANCE_NONE)
        return BE_OK;
    BE_TRY(be_run_read_table(run, 1, model->metric.rows.values));
    be_metric_normalize(&model->metric);
    be_metric_project_prototypes(&model->metric, model->class_starts, &model->weights,
                                 model->projected);
    return BE_OK;
}

static be_status measure(be_glvq_trainer *self, be_run *run, be_glvq_model *model,
                         double *accuracy) {
    BE_TRY(be_glvq_read_run(run, model));
    BE_TRY(be_glvq_predict(model, be_run_team(run), &self->validation, self->predictions, NULL));
    size_t right = 0;
    for (size_t i = 0; i < self->validation.count; i++)
        right += self->predictions[i] == self->validation.labels[i];
    *accuracy = 100 * (double)right / (double)self->validation.count;
    return BE_OK;
}

static be_status evaluate(be_run *run, void *user, double *accuracy) {
    be_glvq_trainer *self = user;
    be_glvq_model current = *self->model; /* The trainer's own weights are where runs start. */
    size_t weights = current.weights.rows * current.weights.stride;
    size_t omega = current.metric.rows.rows * current.metric.rows.stride;
    size_t projected = omega > 0 ? current.weights.rows * be_projected_stride(&current.metric) : 0;
    BE_TRY(BE_NEW(current.weights.values, weights + omega + projected));
    current.metric.rows.values = current.weights.values + weights;
    current.projected = current.metric.rows.values + omega;
    be_status status = measure(self, run, &current, accuracy);
    free(current.weights.values);
    return status;
}

static uint64_t digest_of(const be_samples *samples) {
    return XXH3_64bits_withSeed(samples->values, samples->count * samples->features * sizeof(float),
                                XXH3_64bits(samples->labels, samples->count * sizeof(uint32_t)));
}

static void describe_settings(be_glvq_trainer *self, size_t epochs) {
    const be_glvq_model *model = self->model;
    const be_scaling *scaling = &model->scaling;
    size_t length =
        be_format(self->settings, sizeof self->settings,
                  "the data's digest=%016" PRIx64 "\nthe digest of --valid=%016" PRIx64
                  "\nthe digest of --prototypes=%016" PRIx64 "\nthe digest of --init=%016" PRIx64
                  "\nthe digest of --class-weights=%016" PRIx64
                  "\n--standardize=%s\n--steepness=%.15g\n--epochs=%zu",
                  digest_of(&self->samples), digest_of(&self->validation),
                  XXH3_64bits(model->class_starts, (model->classes + 1) * sizeof(uint32_t)),
                  XXH3_64bits(model->weights.values,
                              model->weights.rows * model->weights.stride * sizeof(float)),
                  XXH3_64bits(self->class_weights, model->classes * sizeof(float)),
                  scaling->is_within_classes ? "within classes"
                  : scaling->is_standardized ? "yes"
                                             : "no",
                  self->options.steepness, epochs);
    if (self->prototype_factor != 0 && self->prototype_factor != 1)
        length += be_format(self->settings + length, sizeof self->settings - length,
                            "\n" BE_FACTOR_SETTING "=%g", self->prototype_factor);
    if (self->steps.offset > 0)
        length += be_format(self->settings + length, sizeof self->settings - length,
                            "\n" BE_OFFSET_SETTING "=%g", (double)self->steps.offset);
    const be_metric *metric = &model->metric;
    if (metric->kind != BE_RELEVANCE_NONE)
        be_format(self->settings + length, sizeof self->settings - length,
                  "\n--relevance=%s\n--rank=%zu", be_relevance_name(metric->kind), metric->rank);
}

be_algorithm be_glvq_trainer_algorithm(be_glvq_trainer *trainer, const be_options *options) {
    trainer->steps.settles = options->drop_settled > 0;
    trainer->steps.precision = options->precision ? options->precision : trainer->saved_precision;
    be_algorithm algorithm = be_glvq_algorithm(&trainer->steps);
    algorithm.evaluate = evaluate;
    algorithm.quality_name = "accuracy";
    describe_settings(trainer, options->epochs ? options->epochs : algorithm.default_epochs);
    algorithm.settings = trainer->settings;
    return algorithm;
}
