/* Accuracy, the confusion matrix and ROC curves. */
#include "base/sort.h"
#include "glvq/model.h"
#include "stream/encoding.h"
#include "table/array_write.h"

#include <math.h>
#include <string.h>

typedef struct evaluation {
    be_evaluation shown;
    uint32_t *labels, *predictions;
    float *scores;
    size_t *confusion;
    double *class_auc;
} evaluation;

static size_t count_positives(const evaluation *self, size_t label) {
    size_t count = 0;
    for (size_t c = 0; c < self->shown.classes; c++)
        count += self->confusion[label * self->shown.classes + c];
    return count;
}

/* Walks a class's curve from the highest score down; samples that tie make one straight step.
 * `keys` has room for two for each sample. Writes the points too, unless `output` is NULL. */
static double trace_curve(const evaluation *self, size_t label, uint64_t *keys, be_output *output) {
    size_t count = self->shown.samples, positives = count_positives(self, label);
    if (positives == 0 || positives == count)
        return NAN;
    const float *scores = self->scores + label;
    for (size_t i = 0; i < count; i++)
        keys[i] = (uint64_t)~be_float_order(scores[i * self->shown.classes]) << 32 | i;
    be_sort_keys(keys, keys + count, count);
    double area = 0, hits = 0, alarms = 0, threshold = INFINITY;
    for (size_t i = 0;;) {
        if (output) {
            be_output_print(output, "%.9g,%.9g,%.9g,", alarms / (double)(count - positives),
                            hits / (double)positives, threshold);
            be_csv_write_text(output, self->shown.class_names[label]);
            be_output_print(output, "\n");
        }
        if (i == count)
            return area / ((double)positives * (double)(count - positives));
        double more_hits = 0, more_alarms = 0;
        threshold = scores[(uint32_t)keys[i] * self->shown.classes];
        for (uint64_t level = keys[i] >> 32; i < count && keys[i] >> 32 == level; i++)
            *(self->labels[(uint32_t)keys[i]] == label ? &more_hits : &more_alarms) += 1;
        area += more_alarms * (hits + more_hits / 2);
        hits += more_hits;
        alarms += more_alarms;
    }
}

static be_status summarize(evaluation *self) {
    be_evaluation *shown = &self->shown;
    size_t right = 0, curves = 0;
    for (size_t i = 0; i < shown->samples; i++) {
        self->confusion[self->labels[i] * shown->classes + self->predictions[i]]++;
        right += self->labels[i] == self->predictions[i];
    }
    shown->accuracy = 100 * (double)right / (double)shown->samples;
    uint64_t *keys;
    BE_TRY(BE_NEW(keys, 2 * shown->samples));
    for (size_t c = 0; c < shown->classes; c++) {
        self->class_auc[c] = trace_curve(self, c, keys, NULL);
        curves += isnan(self->class_auc[c]) ? 0U : 1U;
        shown->auc += isnan(self->class_auc[c]) ? 0 : self->class_auc[c];
    }
    shown->auc = curves > 0 ? shown->auc / (double)curves : NAN;
    free(keys);
    return BE_OK;
}

static be_status evaluate(evaluation *self, const be_glvq_model *model, be_team *team,
                          const be_samples *given) {
    be_samples samples;
    BE_TRY(be_glvq_adopt_samples(model, given, true, &samples));
    if (samples.count > UINT32_MAX)
        return BE_FAIL(BE_ERROR_INPUT, "at most 4 billion samples can be evaluated");
    BE_TRY(BE_NEW(self->labels, samples.count));
    BE_TRY(BE_NEW(self->predictions, samples.count));
    BE_TRY(BE_NEW(self->scores, samples.count * samples.classes));
    BE_TRY(BE_NEW(self->confusion, samples.classes * samples.classes));
    BE_TRY(BE_NEW(self->class_auc, samples.classes));
    memcpy(self->labels, samples.labels, samples.count * sizeof *self->labels);
    self->shown = (be_evaluation){.samples = samples.count,
                                  .classes = samples.classes,
                                  .class_names = be_glvq_model_prototypes(model)->class_names,
                                  .confusion = self->confusion,
                                  .class_auc = self->class_auc};
    BE_TRY(be_glvq_predict(model, team, &samples, self->predictions, self->scores));
    return summarize(self);
}

be_status be_glvq_evaluate(const be_glvq_model *model, be_team *team, const be_samples *samples,
                           be_evaluation **result) {
    evaluation *self;
    BE_REQUIRE(result);
    *result = NULL;
    BE_REQUIRE(model, samples);
    BE_TRY(BE_NEW(self, 1));
    be_status status = evaluate(self, model, team, samples);
    if (status == BE_OK)
        *result = &self->shown;
    else
        be_evaluation_destroy(&self->shown);
    return status;
}

void be_evaluation_destroy(be_evaluation *shown) {
    evaluation *self = (evaluation *)shown;
    if (!self)
        return;
    free(self->labels);
    free(self->predictions);
    free(self->scores);
    free(self->confusion);
    free(self->class_auc);
    free(self);
}

be_status be_evaluation_write_roc(const be_evaluation *shown, const char *class_name,
                                  const char *path) {
    BE_REQUIRE(shown, path);
    size_t first = shown->classes == 2, end = shown->classes;
    if (class_name) {
        for (first = 0; first < end && !be_same_characters(shown->class_names[first], class_name);)
            first++;
        if (first == end)
            return BE_FAIL(BE_ERROR_ARGUMENT, "the model has no class '%s'", class_name);
        end = first + 1;
    }
    if (isnan(class_name ? shown->class_auc[first] : shown->auc))
        return BE_FAIL(BE_ERROR_INPUT, "a ROC curve needs samples of its class and of another");
    uint64_t *keys;
    BE_TRY(BE_NEW(keys, 2 * shown->samples));
    be_output *output;
    be_status status = be_output_open(path, &output);
    if (status == BE_OK)
        be_output_print(output, "fpr,tpr,threshold,class\n");
    for (size_t c = first; status == BE_OK && c < end; c++)
        trace_curve((const evaluation *)shown, c, keys, output);
    free(keys);
    return be_output_finish(output, status);
}
