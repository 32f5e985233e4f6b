#ifndef BE_SSI_MODEL_H
#define BE_SSI_MODEL_H

#include "kernels/kernels.h"
#include "ssi/exact.h"

#include <besteffort/ssi.h>

/* The bias is one more word, of this weight, in every document. At the paper's weight of 1 it moves
 * a hundred times as fast, which costs about a point of accuracy. */
#define BE_BIAS_WEIGHT 0.1F

struct be_ssi_model {
    be_ssi_variant variant;
    size_t words, dimensions;
    double drop_read;
    /* A row for each word. Then `basic` has the bias's row, and `full` the queries' table. */
    const float *weights;
    float signal_weights[BE_SIGNALS];
    json_t *meta;

    /* Either trained here, or opened. */
    float *trained_weights;
    be_progress progress;
    be_container *file;
};

static inline size_t be_ssi_model_rows(const be_ssi_model *model) {
    return model->variant == BE_SSI_FULL ? 2 * model->words : model->words + 1;
}

const char *be_ssi_variant_name(be_ssi_variant variant);

/* Fails unless the model has its weights, and the corpus has its vocabulary. */
be_status be_ssi_model_check(const be_ssi_model *model, const be_corpus *corpus);

uint64_t be_ssi_model_digest(const be_ssi_model *model);

/* Both drop the model's light words. */
void be_ssi_embed_document(const be_ssi_model *model, be_document document, float *vector);
void be_ssi_embed_query(const be_ssi_model *model, be_terms query, float *vector);

#endif
