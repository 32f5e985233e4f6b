/* Supervised Semantic Indexing: learns to rank a corpus's documents for a query, from its links,
 * its own text and judged queries. */
#ifndef BESTEFFORT_SSI_H
#define BESTEFFORT_SSI_H

#include <besteffort/queries.h>
#include <besteffort/study.h>

#define BE_SSI_MAX_DIMENSIONS 4096

typedef struct be_ssi_model be_ssi_model;
typedef struct be_ssi_index be_ssi_index;

typedef enum be_ssi_variant {
    /* That of `initial`. Or else BE_SSI_SEARCH, and if the corpus has links then BE_SSI_FULL too,
     * in one model: texts are answered by the first, and documents by the second. */
    BE_SSI_DEFAULT,
    BE_SSI_BASIC, /* One table of words, trained on triples. */
    BE_SSI_FULL,  /* Tables for queries and documents, with exact matches and popularity. */
    BE_SSI_SEARCH /* One table for typed text, which is scored with BM25. It needs no links. */
} be_ssi_variant;

/* Set up with be_ssi_options_init. */
typedef struct be_ssi_options {
    size_t size;
    be_ssi_variant variant;
    size_t dimensions; /* 0: those of `initial`, or 200. */
    /* Words lighter than this are ignored, in training and whenever the model is used.
     * NAN: that of `initial`, or the default. */
    double drop_read;
    /* The rows of words lighter than this are not written. */
    double drop_write;
    /* Never trained on, in either direction. NULL: a small share of the corpus's links. */
    const be_links *validation;
    /* NULL: start afresh. With another vocabulary, the rows of the shared words are kept. */
    const be_ssi_model *initial;
    /* For BE_SSI_SEARCH, and either may be NULL: to learn from, and to validate on. */
    const be_judgements *judgements, *valid_judgements;
} be_ssi_options;

/* Fills in the defaults. Pass sizeof(be_ssi_options). Does nothing for NULL. */
BE_API void be_ssi_options_init(be_ssi_options *options, size_t size);

/* Trains a model; quality is accuracy in per cent, or nDCG@10 with `valid_judgements`. An
 * interrupted run succeeds with the model as it stands, which be_ssi_model_progress tells. Under
 * MPI only rank 0's model has weights.
 *
 * Of two stages, BE_SSI_SEARCH comes first. The rate, the epochs, the target, the patience,
 * dropping, the log, the profile and be_ssi_model_progress then belong to the second. */
BE_API be_status be_ssi_train(const be_corpus *corpus, const be_ssi_options *ssi_options,
                              const be_options *options, be_ssi_model **model);

/* Runs a study of SSI, or tunes it, as be_study_run does. The knobs are dim, drop-read and
 * drop-write, and `ssi_options` gives their defaults. */
BE_API be_status be_ssi_study(be_study *study, const be_corpus *corpus,
                              const be_ssi_options *ssi_options);

BE_API be_status be_ssi_model_save(const be_ssi_model *model, const char *path);
BE_API be_status be_ssi_model_open(const char *path, be_ssi_model **model);
/* The same with the file's bytes in memory. Release `bytes` with be_free. */
BE_API be_status be_ssi_model_to_bytes(const be_ssi_model *model, void **bytes, size_t *size);
BE_API be_status be_ssi_model_from_bytes(const void *bytes, size_t size, be_ssi_model **model);
BE_API void be_ssi_model_destroy(be_ssi_model *model);

/* Leaves a model that has both BE_SSI_FULL and BE_SSI_SEARCH with only that variant, so that an
 * index takes half the work. Any other model stays as it is. No index of the model may exist. */
BE_API be_status be_ssi_model_narrow(be_ssi_model *model, be_ssi_variant variant);

/* For a NULL model, these give 0 or NULL. */
BE_API size_t be_ssi_model_words(const be_ssi_model *model);
BE_API size_t be_ssi_model_dimensions(const be_ssi_model *model);
/* How the training ended; NULL for a model that was opened from a file. */
BE_API const be_progress *be_ssi_model_progress(const be_ssi_model *model);

typedef enum be_ssi_side { BE_SSI_DOCUMENT_SIDE, BE_SSI_QUERY_SIDE } be_ssi_side;

/* A row of be_ssi_model_dimensions values for each word, as it counts in a document or in a query;
 * `basic` and `search` have one table for both. It stays the model's. NULL if there is no such
 * model or side. */
BE_API const float *be_ssi_word_vectors(const be_ssi_model *model, be_ssi_side side);

/* Computes the vectors of a corpus's documents, and the lists for exact matching. Fails unless the
 * corpus has the vocabulary that the model was trained on. Both must outlive the index. */
BE_API be_status be_ssi_index_create(const be_ssi_model *model, const be_corpus *corpus,
                                     be_team *team, be_ssi_index **index);
BE_API be_status be_ssi_index_save(const be_ssi_index *index, const char *path);
/* Maps a saved index. Fails unless it was made from this model and this corpus. */
BE_API be_status be_ssi_index_open(const char *path, const be_ssi_model *model,
                                   const be_corpus *corpus, be_ssi_index **index);
BE_API void be_ssi_index_destroy(be_ssi_index *index);

/* A row for each document, which stays the index's. NULL for NULL, or if its file is damaged. */
BE_API const float *be_ssi_document_vectors(const be_ssi_index *index);

/* The score of one of the index's documents, for another as the query. NAN if either is out of
 * range, the index is NULL, or its corpus is an outline. */
BE_API float be_ssi_score(const be_ssi_index *index, size_t query, size_t document);

typedef struct be_ssi_query {
    const char *text; /* NULL: the query is `document`, which is left out of its hits. */
    size_t document;
} be_ssi_query;

typedef struct be_ssi_hit {
    size_t document;
    float score;
} be_ssi_hit;

/* Fills `hits` with `top` for each query, best first and ties to the lower number. Places for which
 * there is no document get BE_NO_DOCUMENT, as do all those of a query with no known word. */
BE_API be_status be_ssi_search(const be_ssi_index *index, be_team *team,
                               const be_ssi_query *queries, size_t count, size_t top,
                               be_ssi_hit *hits);

#define BE_SSI_MAX_PARTS 8

/* The terms that add up to a score. The names end at a NULL, and last for good. */
typedef struct be_ssi_parts {
    const char *const *names;
    float values[BE_SSI_MAX_PARTS];
} be_ssi_parts;

/* Set `size` to sizeof(be_ssi_search_options), and leave what is not needed at zero. */
typedef struct be_ssi_search_options {
    size_t size;
    /* Otherwise BE_SSI_SEARCH corrects the spelling of rare words, with a note for each text. */
    bool keeps_spelling;
    /* A document as the query finds others on its subject, and not those that it would link to.
     * This needs a model with BE_SSI_SEARCH. */
    bool finds_similar;
    const bool *allowed; /* For each document, whether it may be a hit. NULL: all may. */
    be_ssi_parts *parts; /* To be filled in, one for each place in `hits`. */
    /* An evaluation takes an even sample of this many queries, with a note. 0: all of them. */
    size_t max_queries;
    /* An evaluation calls this now and then, on the caller's thread. It may be NULL. */
    void (*on_progress)(double share_done, void *user);
    void *progress_user;
} be_ssi_search_options;

/* be_ssi_search, with options. */
BE_API be_status be_ssi_search_with(const be_ssi_index *index, be_team *team,
                                    const be_ssi_search_options *options,
                                    const be_ssi_query *queries, size_t count, size_t top,
                                    be_ssi_hit *hits);

/* Fills in a row for each query. Its dot product with a document's vector is the score, to which
 * `full` and `search` add terms for exact matches and popularity. In a model with both, these
 * vectors, the documents' and the words' are those of `full`. */
BE_API be_status be_ssi_query_vectors(const be_ssi_index *index, const be_ssi_query *queries,
                                      size_t count, float *vectors);

typedef enum be_ssi_ranker {
    BE_RANKER_MODEL,
    BE_RANKER_TFIDF,
    BE_RANKER_TFIDF_POPULARITY, /* ln(q.d + 0.001) + 0.35 ln(1 + training links into d) */
    BE_RANKER_COUNT
} be_ssi_ranker;

typedef struct be_ssi_quality {
    double accuracy; /* In per cent, on 10,000 triples. */
    double map, p10;
} be_ssi_quality;

/* Measures the model and the untrained baselines on held-out links. With BE_DEFAULT_SEED the
 * triples are those that training validates on. MAP and P@10 are over every document that has a
 * held-out link, or an even sample of `max_queries` of them if that is not 0. */
BE_API be_status be_ssi_evaluate(const be_ssi_index *index, be_team *team, const be_links *held_out,
                                 uint64_t seed, size_t max_queries,
                                 be_ssi_quality quality[BE_RANKER_COUNT]);

/* The same, with the options' `max_queries` and `on_progress`. */
BE_API be_status be_ssi_evaluate_with(const be_ssi_index *index, be_team *team,
                                      const be_ssi_search_options *options,
                                      const be_links *held_out, uint64_t seed,
                                      be_ssi_quality quality[BE_RANKER_COUNT]);

/* Means over the judged queries, as trec_eval defines them, on the best 1,000 documents for each.
 * Set `size` to sizeof(be_ssi_relevance). */
typedef struct be_ssi_relevance {
    size_t size;
    double ndcg10, map, mrr, recall100;
} be_ssi_relevance;

/* Measures the model's answers to typed text, and plain BM25's. Either result may be NULL, as may
 * `options`, of which `parts` is not used. A query with no answer counts as 0. */
BE_API be_status be_ssi_evaluate_queries(const be_ssi_index *index, be_team *team,
                                         const be_ssi_search_options *options,
                                         const be_judgements *judgements, be_ssi_relevance *model,
                                         be_ssi_relevance *bm25);

/* Writes words.npy and documents.npy, with words.txt and titles.txt to name their rows, making the
 * folder if need be. `basic` adds bias.npy; `full` adds query_words.npy and queries.npy. */
BE_API be_status be_ssi_export(const be_ssi_index *index, const char *folder);

#endif
