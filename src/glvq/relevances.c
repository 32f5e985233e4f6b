/* What a learnt metric says about the features. */
#include "glvq/model.h"

#include <string.h>

be_relevance be_glvq_model_relevance(const be_glvq_model *model) {
    return model ? model->metric.kind : BE_RELEVANCE_NONE;
}

size_t be_glvq_model_rank(const be_glvq_model *model) {
    return model ? model->metric.rank : 0;
}

static be_status check_request(const be_glvq_model *model, size_t label, bool allows_all) {
    if (model->metric.kind == BE_RELEVANCE_NONE)
        return BE_FAIL(BE_ERROR_ARGUMENT, "the model was trained without --relevance");
    return label < model->classes || (allows_all && label == BE_ALL_CLASSES)
               ? BE_OK
               : BE_FAIL(BE_ERROR_ARGUMENT, "the model has no class %zu", label);
}

static double weight_of(const be_glvq_model *model, const be_matrix *omega, size_t feature) {
    double square = 0;
    for (size_t r = 0; r < omega->rows; r++) {
        double value = omega->values[r * omega->stride + feature];
        square += value * value;
    }
    return square * model->variances[feature];
}

be_status be_glvq_model_relevances(const be_glvq_model *model, size_t label, float *relevances) {
    BE_REQUIRE(model, relevances);
    BE_TRY(check_request(model, label, true));
    const be_metric *metric = &model->metric;
    size_t first = label == BE_ALL_CLASSES ? 0 : be_metric_index(metric, label);
    size_t count = label == BE_ALL_CLASSES ? metric->matrices : 1;
    memset(relevances, 0, metric->features * sizeof *relevances);
    for (size_t index = first; index < first + count; index++) {
        be_matrix omega = be_metric_matrix(metric, index);
        double total = 0;
        for (size_t i = 0; i < metric->features; i++)
            total += weight_of(model, &omega, i);
        for (size_t i = 0; total > 0 && i < metric->features; i++)
            relevances[i] += (float)(weight_of(model, &omega, i) / total / (double)count);
    }
    return BE_OK;
}

be_status be_glvq_model_matrix(const be_glvq_model *model, size_t label, float *matrix) {
    BE_REQUIRE(model, matrix);
    BE_TRY(check_request(model, label, false));
    const be_metric *metric = &model->metric;
    be_matrix omega = be_metric_matrix(metric, be_metric_index(metric, label));
    bool is_diagonal = metric->kind == BE_RELEVANCE_DIAGONAL;
    for (size_t r = 0; r < metric->rank; r++)
        for (size_t i = 0; i < metric->features; i++)
            *matrix++ = !is_diagonal ? omega.values[r * omega.stride + i]
                        : r == i     ? omega.values[i]
                                     : 0;
    return BE_OK;
}
