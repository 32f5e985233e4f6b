/* What a search needs of a corpus, under one model. */
#ifndef BE_SSI_INDEX_H
#define BE_SSI_INDEX_H

#include "ssi/model.h"

/* For each term, the documents that have it and its weight there. */
typedef struct be_postings {
    be_vectors lists;
    const uint32_t *checksums; /* Of each list, where they come from a file. */
} be_postings;

/* Builds the inverted index of the documents' texts, or of their titles. Free `lists.owned`. */
be_status be_postings_create(const be_corpus *corpus, bool of_titles, be_team *team,
                             be_postings *postings);
uint32_t be_postings_checksum(const be_postings *postings, size_t term);

struct be_ssi_index {
    const be_ssi_model *model;
    const be_corpus *corpus;
    const float *vectors; /* A row for each document. */

    /* Only for the variant `full`. */
    be_postings bodies, titles;
    const float *popularity;
    const uint64_t *title_hashes;

    be_container *file; /* All of them lie in this, unless it is NULL. */
};

static inline const float *be_ssi_vector(const be_ssi_index *index, size_t document) {
    return index->vectors + document * index->model->dimensions;
}

/* Gives the same hash for all spellings of a title, in any case. The buffers are scratch space. */
be_status be_hash_title(const char *title, be_buffer buffers[2], uint64_t *hash);

/* A query that is ready to be scored. Start from zero, and use it any number of times. */
typedef struct be_prepared_query {
    be_terms terms;
    float *vector;
    uint64_t title_hash; /* 0 unless the query is a text. */
    bool is_answerable;
    be_buffer storage, buffers[2];
} be_prepared_query;

/* The weigher is for the corpus's vocabulary, and needed only for a text. */
be_status be_prepare_query(const be_ssi_index *index, be_ssi_query query, be_weigher *weigher,
                           be_prepared_query *prepared);
void be_prepared_query_free(be_prepared_query *prepared);

enum { BE_SCORED_AT_ONCE = 1024 };

/* Scores up to BE_SCORED_AT_ONCE documents, from `first`. */
void be_score_documents(const be_ssi_index *index, const be_prepared_query *prepared, size_t first,
                        size_t count, float *scores);

#endif
