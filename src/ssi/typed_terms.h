/* What the reading of a typed query hands to its scoring. */
#ifndef BE_SSI_TYPED_TERMS_H
#define BE_SSI_TYPED_TERMS_H

#include "ssi/hits.h"
#include "ssi/typed.h"

/* A term's weight in each field. */
typedef struct be_query_term {
    uint32_t term;
    float bm25, title, lead;
} be_query_term;

enum { BE_CANDIDATES = 24 };

typedef struct be_stretch_match {
    be_ssi_hit candidates[BE_CANDIDATES]; /* BM25's best. */
    bool has_whole_title;
} be_stretch_match;

static inline const float *be_text_vector(const be_ssi_index *index, size_t document) {
    return index->text_vectors + document * index->model->dimensions;
}

#endif
