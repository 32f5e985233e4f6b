#ifndef BE_GLVQ_MODEL_H
#define BE_GLVQ_MODEL_H

#include "glvq/metric.h"
#include "glvq/scaling.h"
#include "store/container.h"
#include "table/samples.h"

#include <besteffort/glvq.h>

struct be_glvq_model {
    be_scaling scaling;
    size_t classes;
    uint32_t *class_starts; /* Prototypes are in order of class. One more than there are classes. */
    be_matrix weights;      /* A row for each prototype, scaled. */
    be_metric metric;
    /* Only with a learnt metric: the weights as it projects them, and the variance of each scaled
     * feature among the training samples. */
    float *projected, *variances;
    double sharpness; /* See calibration.h. 0: it was not calibrated. */
    be_owned_samples *prototypes;
    json_t *training; /* What shaped the weights. */
    bool is_trained_here;
    be_progress progress;
};

/* A model with the features and classes of `like`, and no prototypes yet. Call
 * be_glvq_model_destroy even if this fails. */
be_status be_glvq_model_create(const be_samples *like, be_glvq_model **model);
/* Allocates the weights. Call it once `class_starts` is filled in. */
be_status be_glvq_model_allocate(be_glvq_model *model);
/* Allocates a metric other than the Euclidean. Call it once the weights are allocated. */
be_status be_glvq_model_add_metric(be_glvq_model *model, be_relevance kind, size_t rank);
/* Projects the weights, and works out the prototypes that users see. Call it after the weights
 * change. */
be_status be_glvq_model_seal(be_glvq_model *model);

/* Copies a caller's samples, and fails unless they are finite, have the model's features and, where
 * they are labelled, its classes. */
be_status be_glvq_adopt_samples(const be_glvq_model *model, const be_samples *given,
                                bool needs_labels, be_samples *samples);

/* A file may hold several models, whose sections differ by a prefix. Storing gives the model's
 * description, or NULL if memory ran out. */
json_t *be_glvq_model_store(const be_glvq_model *model, be_writer *writer, const char *prefix);
be_status be_glvq_model_load(const be_container *file, const char *prefix, json_t *meta,
                             be_glvq_model **model);

#endif
