#ifndef BE_SSI_MODEL_H
#define BE_SSI_MODEL_H

#include "corpus/corpus.h"
#include "kernels/kernels.h"

#include <besteffort/ssi.h>

/* The bias is one more word, of this weight, in every document. At the paper's weight of 1 it moves
 * a hundred times as fast, which costs about a point of accuracy. */
#define BE_BIAS_WEIGHT 0.1F

struct be_ssi_model {
    size_t words, dimensions;
    double drop_read;
    const float *weights; /* A row for each word, then the bias word's. */
    json_t *meta;

    /* Either trained here, or opened. */
    float *trained_weights;
    be_progress progress;
    be_container *file;
};

/* Fails unless the corpus has the model's vocabulary. */
be_status be_ssi_model_check(const be_ssi_model *model, const be_corpus *corpus);

/* A document's vector, with the model's light words dropped. */
void be_ssi_embed(const be_ssi_model *model, be_document document, float *vector);

struct be_ssi_index {
    const be_ssi_model *model;
    const be_corpus *corpus;
    float *vectors; /* A row for each document. */
};

static inline const float *be_ssi_vector(const be_ssi_index *index, size_t document) {
    return index->vectors + document * index->model->dimensions;
}

#endif
