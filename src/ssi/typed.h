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
    float *leads; /* For a stretch. */
} be_text_reader;

void be_text_reader_free(be_text_reader *reader);

enum { BE_MOST_PHRASES = 8 };

/* Start from zero, and use it any number of times. It is ready to be scored once it has been read,
 * matched with every stretch of the documents, and settled. */
typedef struct be_text_query {
    be_buffer terms;
    uint64_t title_hashes[3];                /* Of the ways in which it may be a title, or 0. */
    uint64_t phrase_hashes[BE_MOST_PHRASES]; /* Of its runs of words that end in a stop word. */
    size_t phrase_count;
    size_t document; /* BE_NO_DOCUMENT for a text. */
    struct be_stretch_match *stretches;
    float *bm25, *bonuses; /* For each document. The bonus is for title, lead and popularity. */
    float *vector;         /* With its weight in the score, and padded with zeros. */
    be_sketch_probe probe;
    float bm25_scale;
    bool is_answerable, takes_feedback;
    be_buffer corrected; /* The text that was searched for, or empty if it is the one given. */
} be_text_query;

void be_text_query_free(be_text_query *query);

/* A document as the query finds those on its subject. */
be_status be_read_text_query(const be_ssi_index *index, be_ssi_query given, bool keeps_spelling,
                             be_text_reader *reader, be_text_query *query);

be_status be_match_text_query(const be_ssi_index *index, size_t stretch, be_text_reader *reader,
                              be_text_query *query);
be_status be_settle_text_query(const be_ssi_index *index, be_text_query *query);

/* Gives each document's plain BM25. It needs only the index's corpus and `counts`. */
be_status be_score_bm25(const be_ssi_index *index, const char *text, be_text_reader *reader,
                        float *scores);

/* Scores `count` documents from `first` for some queries, at most BE_VECTORS_IN_CACHE. One query's
 * scores are be_tile_stride(count) from the next's. */
void be_score_text_queries(const be_ssi_index *index, const be_text_query *const *queries,
                           size_t query_count, size_t first, size_t count, float *scores);

/* The score of one document, and all of it but the cosine. */
float be_text_score(const be_ssi_index *index, const be_text_query *query, size_t document);

static inline float be_text_match(const be_text_query *query, size_t document) {
    return query->bm25_scale * query->bm25[document] + query->bonuses[document];
}

be_ssi_parts be_text_score_parts(const be_ssi_index *index, const be_text_query *query,
                                 size_t document);

#endif
