/* What lies behind a be_evaluation. It takes memory for each sample, and none for each pair of a
 * sample and a class unless the classes are few. */
#ifndef BE_GLVQ_EVALUATION_H
#define BE_GLVQ_EVALUATION_H

#include "glvq/model.h"

/* The samples of other classes that score just below one of a class's own, or the same. */
typedef struct be_rivals {
    uint32_t below, tied;
} be_rivals;

typedef struct be_assessment {
    be_evaluation shown;
    const be_glvq_model *model;
    uint32_t *labels, *predictions;
    float
        *confidences; /* The probability of the predicted class. NAN where it was not worked out. */

    /* Each class's own samples' scores for it, rising, as be_float_order gives them. */
    size_t *class_starts;
    uint32_t *own_scores;
    be_rivals *rivals; /* For each of those, and one more for each class, above all of them. */

    /* All the scores if they are few, and otherwise the samples' values to work them out from. */
    float *scores, *values;
    size_t *confusion;
    be_confusion_cell *cells;
    double *class_auc;
} be_assessment;

static inline size_t be_class_size(const be_assessment *self, size_t label) {
    return self->class_starts[label + 1] - self->class_starts[label];
}

/* Hands on the scores of all the samples, for some of them at a time. */
typedef void be_scores_fn(size_t first, size_t count, const float *scores, void *user);
be_status be_visit_scores(const be_assessment *self, be_team *team, be_scores_fn *visit,
                          void *user);

/* Gives the area under a class's ROC curve, or NAN if it has none. Unless `visit` is NULL, it is
 * told the false and true positive rates at each corner. */
typedef void be_corner_fn(double alarms, double hits, void *user);
double be_trace_roc(const be_assessment *self, size_t label, be_corner_fn *visit, void *user);

/* Wilson's 95% interval for a share of `count` trials, in per cent. */
void be_wilson_interval(double share, double count, double *low, double *high);

#endif
