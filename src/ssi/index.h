/* What a search needs of a corpus, under one model. */
#ifndef BE_SSI_INDEX_H
#define BE_SSI_INDEX_H

#include "ssi/count_lists.h"
#include "ssi/model.h"
#include "ssi/spelling.h"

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
    /* For `full` and `search`. */
    const float *popularity;
    const uint64_t *title_hashes;
    /* Only for `search`. Its vectors end in BE_DENSE_UNIT zeros; alone, it has them as `vectors`.
     */
    const float *text_vectors;
    be_count_lists counts[BE_FIELDS];
    be_speller *speller;
    /* Of `vectors` and `text_vectors`. They are one if those are. */
    be_sketch sketch, text_sketch;

    be_container *file; /* All but the speller lie in this, unless it is NULL. */
};

static inline const float *be_ssi_vector(const be_ssi_index *index, size_t document) {
    return index->vectors + document * index->model->dimensions;
}

static inline size_t be_text_vector_floats(const be_ssi_index *index) {
    return index->corpus->documents * index->model->dimensions + BE_DENSE_UNIT;
}

/* Opening a file does not verify the vectors that have a sketch, since a search reads few of them.
 */
be_status be_index_verify(const be_ssi_index *index, const float *vectors, size_t first,
                          size_t count);

/* The first document from `first` whose title has this hash, or else `end`. */
size_t be_index_find_title(const be_ssi_index *index, uint64_t hash, size_t first, size_t end);

/* Computes `text_vectors` again, for a model that has changed. */
be_status be_index_embed_texts(be_ssi_index *index, be_team *team);

/* Gives the hash of the titles that the text spells, in any case, or 0 for an empty text. The
 * buffers are scratch space. */
be_status be_hash_query(const be_corpus *corpus, const char *text, be_buffer buffers[2],
                        uint64_t *hash);

/* A query that is ready to be scored by `basic` or `full`, or a document by the cosine of `search`.
 * Start from zero, and use it any number of times. */
typedef struct be_prepared_query {
    be_terms terms;
    float *vector;
    uint64_t title_hash; /* 0 unless the query is a text. */
    bool is_answerable;
    be_sketch_probe probe;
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

/* For a stretch of documents, adds to each ceiling one for the terms of the score that need no
 * vector. It fills in `overlaps` for be_score_overlapping. */
void be_add_signal_ceilings(const be_ssi_index *index, const be_prepared_query *prepared,
                            be_score_range ceilings, be_overlap *overlaps);
float be_score_overlapping(const be_ssi_index *index, const be_prepared_query *prepared,
                           size_t document, const be_overlap *overlap);

be_ssi_parts be_score_parts(const be_ssi_index *index, const be_prepared_query *prepared,
                            size_t document);

#endif
