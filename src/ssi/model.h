#ifndef BE_SSI_MODEL_H
#define BE_SSI_MODEL_H

#include "ssi/bags.h"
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
    /* The table of `search`: `weights` itself, or one beside those of `full`, or NULL. */
    const float *search_weights;
    float cosine_weight; /* In the score of `search`. */
    float signal_weights[BE_SIGNALS];
    /* The term of each word, each ending in a NUL. A model of format 1 has none. */
    be_text terms;
    json_t *meta;

    /* Either trained here, or opened. */
    float *trained_weights, *trained_search_weights;
    be_buffer own_terms;
    be_progress progress;
    be_container *file;
};

static inline size_t be_ssi_model_rows(const be_ssi_model *model) {
    return model->variant == BE_SSI_FULL ? 2 * model->words
                                         : model->words + (model->variant == BE_SSI_BASIC);
}

const char *be_ssi_variant_name(be_ssi_variant variant);

/* Fails unless the model has its weights, and the corpus has its vocabulary. */
be_status be_ssi_model_check(const be_ssi_model *model, const be_corpus *corpus);

/* For a model to start from, which may have another vocabulary if it names its words. */
be_status be_ssi_model_check_start(const be_ssi_model *model, const be_corpus *corpus);
/* Gives the model's row for each of the corpus's words, or BE_NOT_FOUND. Free `rows`. */
be_status be_ssi_model_find_rows(const be_ssi_model *model, const be_corpus *corpus,
                                 uint32_t **rows);
be_status be_ssi_model_name_words(be_ssi_model *model, const be_corpus *corpus);

static inline const char *be_ssi_model_name(const be_ssi_model *model) {
    return model->file ? model->file->path : "the model";
}

uint64_t be_ssi_model_digest(const be_ssi_model *model);

/* By the table of `search`. The vector has a length of 1, or is zero. */
void be_ssi_embed_bag(const be_ssi_model *model, const be_bag *bag, float *vector);

/* For `basic` and `full`. Both drop the model's light words. */
void be_ssi_embed_document(const be_ssi_model *model, be_document document, float *vector);
void be_ssi_embed_query(const be_ssi_model *model, be_terms query, float *vector);

#endif
