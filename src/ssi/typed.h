/* Scores typed text with the variant `search`.
 *
 * A score adds up BM25, as a share of the query's best; the cosine of the learnt vectors; how well
 * the title and the lead match; and popularity. The query's vector first moves halfway to its best
 * few documents, as in Rocchio's pseudo-relevance feedback. */
#ifndef BE_SSI_TYPED_H
#define BE_SSI_TYPED_H

#include "ssi/index.h"

/* Working memory for one thread. Start from zero. */
typedef struct be_text_reader {
    be_analyzer analyzer;
    be_bagger bagger;
    be_buffer terms, buffers[2];
} be_text_reader;

void be_text_reader_free(be_text_reader *reader);

/* A query that is ready to be scored. Start from zero, and use it any number of times. */
typedef struct be_text_query {
    /* For each document: BM25, the cosine with its title, and the share of the query in its lead.
     */
    float *bm25, *titles, *leads;
    float *vector; /* With its weight in the score, and padded with zeros. */
    float bm25_scale, popularity_weight;
    bool is_answerable;
    be_buffer corrected; /* The text that was searched for, or empty if it is the one given. */
} be_text_query;

void be_text_query_free(be_text_query *query);

/* A document as the query finds those on its subject. */
be_status be_prepare_text_query(const be_ssi_index *index, be_ssi_query given, bool keeps_spelling,
                                be_text_reader *reader, be_text_query *query);

/* Gives each document's plain BM25. It needs only the index's corpus and `counts`. */
be_status be_score_bm25(const be_ssi_index *index, const char *text, be_text_reader *reader,
                        float *scores);

/* Scores `count` documents from `first` for some queries, at most BE_VECTORS_IN_CACHE. One query's
 * scores are be_tile_stride(count) from the next's. */
void be_score_text_queries(const be_ssi_index *index, const be_text_query *const *queries,
                           size_t query_count, size_t first, size_t count, float *scores);

be_ssi_parts be_text_score_parts(const be_ssi_index *index, const be_text_query *query,
                                 size_t document);

#endif
