/* A model in memory. */
#include "glvq/model.h"

#include "stream/encoding.h"

#include <float.h>
#include <math.h>

be_status be_glvq_model_create(const be_samples *like, be_glvq_model **model) {
    BE_TRY(BE_NEW(*model, 1));
    be_glvq_model *self = *model;
    self->classes = like->classes;
    self->metric = (be_metric){.features = like->features, .rank = like->features};
    BE_TRY(be_scaling_create(&self->scaling, like->features));
    BE_TRY(BE_NEW(self->class_starts, like->classes + 1));
    BE_TRY(be_samples_create(like, &self->prototypes));
    return be_samples_seal(self->prototypes);
}

be_status be_glvq_model_allocate(be_glvq_model *model) {
    size_t rows = model->class_starts[model->classes], columns = model->scaling.columns;
    model->weights = (be_matrix){NULL, rows, columns, columns};
    return BE_NEW(model->weights.values, rows * columns);
}

be_status be_glvq_model_add_metric(be_glvq_model *model, be_relevance kind, size_t rank) {
    BE_TRY(be_metric_create(&model->metric, kind, model->scaling.features, model->classes, rank));
    BE_TRY(BE_NEW(model->variances, model->scaling.features));
    return BE_NEW(model->projected, model->weights.rows * be_projected_stride(&model->metric));
}

be_status be_glvq_model_seal(be_glvq_model *model) {
    be_metric_project_prototypes(&model->metric, model->class_starts, &model->weights,
                                 model->projected);
    be_buffer *values = &model->prototypes->values, *labels = &model->prototypes->labels.numbers;
    size_t row_size = model->scaling.features * sizeof(float);
    values->size = labels->size = 0;
    BE_TRY(be_buffer_reserve(values, model->weights.rows * row_size));
    for (uint32_t label = 0; label < model->classes; label++) {
        for (size_t row = model->class_starts[label]; row < model->class_starts[label + 1]; row++) {
            be_scaling_undo(&model->scaling, model->weights.values + row * model->weights.stride,
                            (float *)be_buffer_end(values));
            values->size += row_size;
            BE_TRY(be_buffer_append(labels, &label, sizeof label));
        }
    }
    return be_samples_seal(model->prototypes);
}

void be_glvq_model_destroy(be_glvq_model *model) {
    if (!model)
        return;
    be_scaling_free(&model->scaling);
    free(model->class_starts);
    free(model->weights.values);
    free(model->metric.rows.values);
    free(model->projected);
    free(model->variances);
    be_samples_destroy((be_samples *)model->prototypes);
    json_decref(model->training);
    free(model);
}

const be_samples *be_glvq_model_prototypes(const be_glvq_model *model) {
    return model ? &model->prototypes->shown : NULL;
}

const be_progress *be_glvq_model_progress(const be_glvq_model *model) {
    return model && model->is_trained_here ? &model->progress : NULL;
}

/* No comparison with NaN is true, so such a sample would silently get the first class. */
static be_status check_finite(const be_samples *samples) {
    size_t count = samples->count * samples->features;
    int faults = 0;
    for (size_t i = 0; i < count; i++)
        faults |= !(fabsf(samples->values[i]) <= FLT_MAX);
    for (size_t i = 0; faults && i < count; i++)
        if (!isfinite(samples->values[i]))
            return BE_FAIL(BE_ERROR_INPUT, "sample %zu: feature %zu has a value that is not finite",
                           i / samples->features + 1, i % samples->features + 1);
    return BE_OK;
}

be_status be_glvq_adopt_samples(const be_glvq_model *model, const be_samples *given,
                                bool needs_labels, be_samples *samples) {
    const be_samples *own = be_glvq_model_prototypes(model);
    BE_TRY(be_samples_adopt(samples, given));
    if (samples->features != own->features)
        return BE_FAIL(BE_ERROR_INPUT, "the samples have %zu features, but the model has %zu",
                       samples->features, own->features);
    BE_TRY(check_finite(samples));
    if (!needs_labels)
        return BE_OK;
    if (!samples->labels || samples->count == 0)
        return BE_FAIL(BE_ERROR_INPUT, "there are no labelled samples");
    bool agree = samples->classes == own->classes;
    for (size_t c = 0; agree && c < own->classes; c++)
        agree = be_same_characters(samples->class_names[c], own->class_names[c]);
    return agree ? BE_OK : BE_FAIL(BE_ERROR_INPUT, "the samples' classes are not the model's");
}
