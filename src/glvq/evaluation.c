/* Accuracy, the confusion matrix and the areas under ROC curves.
 *
 * A first pass over the samples keeps each one's score for its own class. A second counts where its
 * scores for the other classes fall among those, which is all that an area depends on. */
#include "glvq/evaluation.h"

#include "base/sort.h"
#include "glvq/calibration.h"

#include <math.h>

/* Scores are kept if they take no more room than the samples, or than this many for each. */
enum { FEW_CLASSES = 32, BLOCK_SCORES = 1 << 18, FEWEST_ROWS = 192, MOST_EXPONENTIALS = 1 << 22 };

static be_samples some_samples(const be_assessment *self, const float *values, size_t count) {
    return (be_samples){.size = sizeof(be_samples),
                        .count = count,
                        .features = be_glvq_model_prototypes(self->model)->features,
                        .values = values};
}

be_status be_visit_scores(const be_assessment *self, be_team *team, be_scores_fn *visit,
                          void *user) {
    size_t total = self->shown.samples, classes = self->shown.classes;
    if (self->scores) {
        visit(0, total, self->scores, user);
        return BE_OK;
    }
    size_t rows = be_max(BLOCK_SCORES / be_max(classes, 1), FEWEST_ROWS);
    size_t features = be_glvq_model_prototypes(self->model)->features;
    float *scores;
    BE_TRY(BE_NEW(scores, rows * classes));
    be_status status = BE_OK;
    for (size_t first = 0; status == BE_OK && first < total; first += rows) {
        be_samples some =
            some_samples(self, self->values + first * features, be_min(rows, total - first));
        status = be_glvq_predict(self->model, team, &some, self->predictions + first, scores);
        if (status == BE_OK)
            visit(first, some.count, scores, user);
    }
    free(scores);
    return status;
}

typedef struct first_pass {
    const be_assessment *self;
    uint64_t *keys;
} first_pass;

static void keep_own_scores(size_t first, size_t count, const float *scores, void *user) {
    const first_pass *job = user;
    const be_assessment *self = job->self;
    size_t classes = self->shown.classes;
    size_t step = be_divide_up(self->shown.samples * classes, MOST_EXPONENTIALS);
    for (size_t i = first; i < first + count; i++, scores += classes) {
        job->keys[i] = (uint64_t)self->labels[i] << 32 | be_float_order(scores[self->labels[i]]);
        self->confidences[i] = i % step == 0 ? be_glvq_confidence(self->model, scores, NULL) : NAN;
    }
}

static be_rivals *rivals_of(const be_assessment *self, size_t label) {
    return self->rivals + self->class_starts[label] + label;
}

typedef struct second_pass {
    const be_assessment *self;
    uint32_t *least; /* Each class's lowest own score, which most others do not reach. */
} second_pass;

static void count_rivals(size_t first, size_t count, const float *scores, void *user) {
    const second_pass *job = user;
    const be_assessment *self = job->self;
    size_t classes = self->shown.classes;
    for (size_t i = first; i < first + count; i++, scores += classes) {
        for (size_t c = 0; c < classes; c++) {
            uint32_t score = be_float_order(scores[c]);
            if (score < job->least[c] || c == self->labels[i])
                continue;
            const uint32_t *own = self->own_scores + self->class_starts[c];
            size_t size = be_class_size(self, c), place = be_lower_bound(own, size, score);
            be_rivals *rivals = rivals_of(self, c) + place;
            *(place < size && own[place] == score ? &rivals->tied : &rivals->below) += 1;
        }
    }
}

/* Walks from the highest score down; samples that tie make one straight step. */
double be_trace_roc(const be_assessment *self, size_t label, be_corner_fn *visit, void *user) {
    size_t size = be_class_size(self, label);
    const uint32_t *own = self->own_scores + self->class_starts[label];
    const be_rivals *rivals = rivals_of(self, label);
    double positives = (double)size, negatives = (double)(self->shown.samples - size);
    if (positives == 0 || negatives == 0)
        return NAN;
    double lost = 0, alarms = rivals[size].below;
    for (size_t end = size, first; end > 0; end = first) {
        for (first = end - 1; first > 0 && own[first - 1] == own[first];)
            first--;
        if (visit) {
            visit(alarms / negatives, (double)(size - end) / positives, user);
            visit((alarms + rivals[first].tied) / negatives, (double)(size - first) / positives,
                  user);
        }
        lost += (double)(end - first) * (alarms + rivals[first].tied / 2.0);
        alarms += (double)rivals[first].tied + rivals[first].below;
    }
    return (positives * negatives - lost) / (positives * negatives);
}

static be_status measure_areas(be_assessment *self, be_team *team, uint64_t *keys) {
    be_evaluation *shown = &self->shown;
    BE_TRY(be_visit_scores(self, team, keep_own_scores, &(first_pass){self, keys}));
    be_sort_keys(keys, keys + shown->samples, shown->samples);
    for (size_t i = 0; i < shown->samples; i++) {
        self->own_scores[i] = (uint32_t)keys[i];
        self->class_starts[(keys[i] >> 32) + 1]++;
    }
    second_pass job = {self, NULL};
    BE_TRY(BE_NEW(job.least, shown->classes));
    for (size_t c = 0; c < shown->classes; c++) {
        job.least[c] =
            self->class_starts[c + 1] ? self->own_scores[self->class_starts[c]] : UINT32_MAX;
        self->class_starts[c + 1] += self->class_starts[c];
    }
    be_status status = be_visit_scores(self, team, count_rivals, &job);
    free(job.least);
    double sum = 0, curves = 0;
    for (size_t c = 0; c < shown->classes; c++) {
        self->class_auc[c] = be_trace_roc(self, c, NULL, NULL);
        curves += isnan(self->class_auc[c]) ? 0 : 1;
        sum += isnan(self->class_auc[c]) ? 0 : self->class_auc[c];
    }
    shown->auc = curves > 0 ? sum / curves : NAN;
    return status;
}

static be_status count_confusions(be_assessment *self, uint64_t *keys) {
    be_evaluation *shown = &self->shown;
    size_t right = 0, cells = 0;
    for (size_t i = 0; i < shown->samples; i++) {
        keys[i] = (uint64_t)self->labels[i] << 32 | self->predictions[i];
        right += self->labels[i] == self->predictions[i];
    }
    shown->accuracy = 100 * (double)right / (double)shown->samples;
    be_sort_keys(keys, keys + shown->samples, shown->samples);
    BE_TRY(BE_NEW(self->cells, be_min(shown->samples, shown->classes * shown->classes)));
    for (size_t i = 0; i < shown->samples; i++) {
        if (i == 0 || keys[i] != keys[i - 1])
            self->cells[cells++] =
                (be_confusion_cell){(uint32_t)(keys[i] >> 32), (uint32_t)keys[i], 0};
        self->cells[cells - 1].count++;
    }
    shown->cells = self->cells;
    shown->cell_count = cells;
    return BE_OK;
}

static be_status take_samples(be_assessment *self, be_team *team, const be_samples *samples) {
    size_t count = samples->count;
    BE_TRY(BE_NEW(self->labels, count));
    BE_TRY(BE_NEW(self->predictions, count));
    BE_TRY(BE_NEW(self->confidences, count));
    BE_TRY(BE_NEW(self->own_scores, count));
    BE_TRY(BE_NEW(self->rivals, count + samples->classes));
    BE_TRY(BE_NEW(self->class_starts, samples->classes + 1));
    BE_TRY(BE_NEW(self->class_auc, samples->classes));
    memcpy(self->labels, samples->labels, count * sizeof *self->labels);
    self->shown = (be_evaluation){.samples = count,
                                  .classes = samples->classes,
                                  .class_names = be_glvq_model_prototypes(self->model)->class_names,
                                  .class_auc = self->class_auc};
    if (samples->classes <= be_max(samples->features, FEW_CLASSES)) {
        BE_TRY(BE_NEW(self->scores, count * samples->classes));
        return be_glvq_predict(self->model, team, samples, self->predictions, self->scores);
    }
    BE_TRY(BE_NEW(self->values, count * samples->features));
    memcpy(self->values, samples->values, count * samples->features * sizeof *self->values);
    return BE_OK;
}

static be_status assess(be_assessment *self, be_team *team, const be_samples *given) {
    be_samples samples;
    BE_TRY(be_glvq_adopt_samples(self->model, given, true, &samples));
    if (samples.count > UINT32_MAX)
        return BE_FAIL(BE_ERROR_INPUT, "at most 4 billion samples can be evaluated");
    BE_TRY(take_samples(self, team, &samples));
    uint64_t *keys;
    BE_TRY(BE_NEW(keys, 2 * samples.count));
    be_status status = measure_areas(self, team, keys);
    if (status == BE_OK)
        status = count_confusions(self, keys);
    free(keys);
    return status;
}

static be_status fill_matrix(be_assessment *self) {
    size_t classes = self->shown.classes;
    BE_TRY(BE_NEW(self->confusion, classes * classes));
    for (const be_confusion_cell *one = self->cells; one < self->cells + self->shown.cell_count;
         one++)
        self->confusion[one->actual * classes + one->predicted] = one->count;
    self->shown.confusion = self->confusion;
    return BE_OK;
}

static be_status evaluate(const be_glvq_model *model, be_team *team, const be_samples *samples,
                          bool wants_matrix, be_evaluation **result) {
    be_assessment *self;
    BE_TRY(BE_NEW(self, 1));
    self->model = model;
    be_status status = assess(self, team, samples);
    if (status == BE_OK && wants_matrix)
        status = fill_matrix(self);
    if (status == BE_OK)
        *result = &self->shown;
    else
        be_evaluation_destroy(&self->shown);
    return status;
}

be_status be_glvq_evaluate(const be_glvq_model *model, be_team *team, const be_samples *samples,
                           be_evaluation **result) {
    BE_REQUIRE(result);
    *result = NULL;
    BE_REQUIRE(model, samples);
    return evaluate(model, team, samples, true, result);
}

be_status be_glvq_evaluate_sparse(const be_glvq_model *model, be_team *team,
                                  const be_samples *samples, be_evaluation **result) {
    BE_REQUIRE(result);
    *result = NULL;
    BE_REQUIRE(model, samples);
    return evaluate(model, team, samples, false, result);
}

void be_evaluation_destroy(be_evaluation *shown) {
    be_assessment *self = (be_assessment *)shown;
    if (!self)
        return;
    void *blocks[] = {self->labels,     self->predictions, self->confidences, self->class_starts,
                      self->own_scores, self->rivals,      self->scores,      self->values,
                      self->confusion,  self->cells,       self->class_auc};
    for (size_t i = 0; i < BE_COUNT(blocks); i++)
        free(blocks[i]);
    free(self);
}

void be_wilson_interval(double share, double count, double *low, double *high) {
    static const double Z = 1.959964;
    double weight = Z * Z / count, middle = (share + weight / 2) / (1 + weight);
    double margin = sqrt(weight * share * (1 - share) + weight * weight / 4) / (1 + weight);
    *low = 100 * fmax(fmin(middle - margin, share), 0);
    *high = 100 * fmin(fmax(middle + margin, share), 1);
}
