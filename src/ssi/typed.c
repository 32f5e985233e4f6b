#include "ssi/typed.h"

#include "ssi/hits.h"

#include <float.h>
#include <wchar.h>

enum { CANDIDATES = 24, FEEDBACK_DOCUMENTS = 5, SIMILAR_TERMS = 32 };
static const float POPULARITY_WEIGHT = 0.06F, LEAD_WEIGHT = 0.6F, FEEDBACK_SHARPNESS = 4;
/* A title earns nothing below this cosine with the query, and TITLE_WEIGHT at 1. */
static const float LEAST_TITLE_COSINE = 0.85F, TITLE_WEIGHT = 0.5F;
/* Stands for the cosine of a title that is the whole query, which then earns 10. */
static const float WHOLE_TITLE = 3.85F;

void be_text_reader_free(be_text_reader *reader) {
    be_analyzer_free(&reader->analyzer);
    be_bagger_free(&reader->bagger);
    be_buffer_free(&reader->terms);
    be_buffer_free(&reader->buffers[0]);
    be_buffer_free(&reader->buffers[1]);
}

void be_text_query_free(be_text_query *query) {
    free(query->vector);
    be_buffer_free(&query->corrected);
}

static be_status fail_damaged(const be_ssi_index *index) {
    return be_container_damaged(index->file, "a list of counts is spoilt");
}

static bool is_in_a_title(const be_ssi_index *index, uint32_t term) {
    const be_count_lists *titles = &index->counts[BE_FIELD_TITLE];
    return term != BE_NOT_FOUND && be_list_start(titles, term) < be_list_start(titles, term + 1);
}

/* Copies the text up to the word, and then the word's new spelling. */
static be_status respell(const char *text, size_t *copied, const be_typed_word *word,
                         const char *spelling, be_buffer *corrected) {
    if (word->start >= *copied)
        BE_TRY(be_buffer_append(corrected, text + *copied, word->start - *copied));
    *copied = be_max(*copied, word->start + word->length);
    return be_buffer_append(corrected, spelling, strlen(spelling));
}

/* Counts a text's known terms. Stop words count only where there is nothing else. With `corrected`
 * it corrects the spelling, but trusts a word that is in a title. */
static be_status read_terms(const be_ssi_index *index, const char *text, be_text_reader *reader,
                            be_buffer *corrected, be_term_counts *counts) {
    const be_corpus *corpus = index->corpus;
    be_analyzer *analyzer = &reader->analyzer;
    BE_TRY(be_analyze(be_corpus_dictionary(corpus), be_text_of(text), analyzer));
    reader->terms.size = 0;
    BE_TRY(be_buffer_reserve(&reader->terms, 2 * analyzer->count * sizeof(uint32_t)));
    uint32_t *words = reader->terms.data, *stops = words + analyzer->count;
    size_t word_count = 0, stop_count = 0, copied = 0;
    bool has_only_stops = true;
    for (size_t i = 0; i < analyzer->count; i++) {
        const be_typed_word *word = &analyzer->words[i];
        be_correction better = {.term = word->term};
        if (corrected && !is_in_a_title(index, word->term))
            BE_TRY(be_correct_word(corpus, index->speller, &index->counts[BE_FIELD_WHOLE], word,
                                   analyzer, &better));
        uint32_t term = better.term;
        if (term != word->term)
            BE_TRY(respell(text, &copied, word, better.spelling, corrected));
        bool is_stop = term == BE_NOT_FOUND ? word->is_stop : be_corpus_is_stop(corpus, term);
        has_only_stops &= is_stop;
        if (term != BE_NOT_FOUND)
            *(is_stop ? &stops[stop_count++] : &words[word_count++]) = term;
    }
    if (copied > 0)
        BE_TRY(be_buffer_append(corrected, text + copied, strlen(text + copied) + 1));
    return be_count_terms(&reader->bagger, has_only_stops ? stops : words,
                          has_only_stops ? stop_count : word_count, counts);
}

static be_status add_bm25(const be_ssi_index *index, be_term_counts counts, float *scores) {
    for (size_t i = 0; i < counts.count; i++) {
        float weight = (float)counts.counts[i] * be_bm25_idf(index->corpus, counts.terms[i]);
        if (!be_add_bm25(&index->counts[BE_FIELD_WHOLE], counts.terms[i], weight,
                         index->corpus->documents, scores))
            return fail_damaged(index);
    }
    return BE_OK;
}

be_status be_score_bm25(const be_ssi_index *index, const char *text, be_text_reader *reader,
                        float *scores) {
    be_term_counts counts;
    BE_TRY(read_terms(index, text, reader, NULL, &counts));
    memset(scores, 0, index->corpus->documents * sizeof *scores);
    return add_bm25(index, counts, scores);
}

/* Both weigh the query's terms by IDF, however often they come. */
static be_status match_titles_and_leads(const be_ssi_index *index, be_term_counts counts,
                                        be_text_query *query) {
    size_t documents = index->corpus->documents;
    float sum = 0, squares = 0;
    for (size_t i = 0; i < counts.count; i++) {
        float idf = be_bm25_idf(index->corpus, counts.terms[i]);
        sum += idf;
        squares += idf * idf;
    }
    for (const uint32_t *term = counts.terms; term < counts.terms + counts.count; term++) {
        float idf = be_bm25_idf(index->corpus, *term);
        if (!be_add_matches(&index->counts[BE_FIELD_TITLE], *term, idf * idf / sqrtf(squares),
                            documents, query->titles) ||
            !be_add_matches(&index->counts[BE_FIELD_LEAD], *term, idf / sum, documents,
                            query->leads))
            return fail_damaged(index);
    }
    return BE_OK;
}

static be_status mark_whole_titles(const be_ssi_index *index, const char *text,
                                   be_text_reader *reader, be_text_query *query) {
    uint64_t hash;
    BE_TRY(be_hash_query(index->corpus, text, reader->buffers, &hash));
    /* The C library looks for half of a hash many times as fast as a loop would. */
    const wchar_t *first = (const void *)index->title_hashes;
    const wchar_t *end = (const void *)(index->title_hashes + index->corpus->documents);
    for (const wchar_t *at = first; (at = wmemchr(at, (wchar_t)hash, (size_t)(end - at))); at++) {
        size_t document = (size_t)(at - first) * sizeof *at / sizeof hash;
        if (index->title_hashes[document] == hash) {
            query->titles[document] = WHOLE_TITLE;
            query->is_answerable = true;
        }
    }
    return BE_OK;
}

static const float *vector_of(const be_ssi_index *index, size_t document) {
    return index->text_vectors + document * index->model->dimensions;
}

static inline float title_part(float cosine) {
    float excess = cosine - LEAST_TITLE_COSINE;
    return TITLE_WEIGHT / (1 - LEAST_TITLE_COSINE) * 0.5F * (excess + fabsf(excess));
}

static inline float lead_part(float share) {
    return LEAD_WEIGHT * share * share;
}

be_ssi_parts be_text_score_parts(const be_ssi_index *index, const be_text_query *query,
                                 size_t document) {
    static const char *const NAMES[] = {"bm25", "cosine", "title", "lead", "popularity", NULL};
    return (be_ssi_parts){NAMES,
                          {query->bm25_scale * query->bm25[document],
                           be_kernels_active()->dot(vector_of(index, document), query->vector,
                                                    index->model->dimensions),
                           title_part(query->titles[document]), lead_part(query->leads[document]),
                           query->popularity_weight * index->popularity[document]}};
}

static void weigh_vector(const be_ssi_model *model, float *vector) {
    be_normalize(vector, model->dimensions);
    for (size_t i = 0; i < model->dimensions; i++)
        vector[i] *= model->cosine_weight;
}

/* Adds the centroid of the best few documents, weighted by a softmax of their scores. They are
 * sought among BM25's candidates, which saves a pass over all the vectors. */
static void feed_back(const be_ssi_index *index, const be_ssi_hit *candidates,
                      be_text_query *query) {
    const be_kernels *kernels = be_kernels_active();
    size_t dimensions = index->model->dimensions;
    be_ssi_hit best[FEEDBACK_DOCUMENTS];
    be_hits_clear(best, FEEDBACK_DOCUMENTS);
    for (size_t i = 0; i < CANDIDATES && candidates[i].document != BE_NO_DOCUMENT; i++) {
        be_ssi_parts parts = be_text_score_parts(index, query, candidates[i].document);
        float score = 0;
        for (size_t part = 0; parts.names[part]; part++)
            score += parts.values[part];
        be_hits_offer(best, FEEDBACK_DOCUMENTS, (be_ssi_hit){candidates[i].document, score});
    }
    float centroid[BE_SSI_MAX_DIMENSIONS];
    memset(centroid, 0, dimensions * sizeof *centroid);
    be_hits_sort(best, FEEDBACK_DOCUMENTS);
    for (size_t i = 0; i < FEEDBACK_DOCUMENTS && best[i].document != BE_NO_DOCUMENT; i++)
        kernels->add(centroid, expf(FEEDBACK_SHARPNESS * (best[i].score - best[0].score)),
                     vector_of(index, best[i].document), dimensions);
    be_normalize(centroid, dimensions);
    kernels->add(query->vector, index->model->cosine_weight, centroid, dimensions);
    weigh_vector(index->model, query->vector);
}

/* Finds BM25's best documents, and its scale. */
static void find_candidates(const be_ssi_index *index, size_t excluded, be_text_query *query,
                            be_ssi_hit *candidates, size_t count) {
    be_hits_clear(candidates, count);
    be_hits_offer_all(candidates, count, (be_hit_filter){NULL, excluded, FLT_MIN}, 0, query->bm25,
                      index->corpus->documents);
    be_hits_sort(candidates, count);
    query->bm25_scale = candidates[0].document == BE_NO_DOCUMENT ? 0 : 1 / candidates[0].score;
}

static be_status prepare_text(const be_ssi_index *index, const char *text, bool keeps_spelling,
                              be_text_reader *reader, be_text_query *query) {
    be_term_counts counts;
    BE_TRY(read_terms(index, text, reader, keeps_spelling ? NULL : &query->corrected, &counts));
    query->is_answerable = counts.count > 0;
    query->popularity_weight = POPULARITY_WEIGHT;
    BE_TRY(add_bm25(index, counts, query->bm25));
    BE_TRY(match_titles_and_leads(index, counts, query));
    BE_TRY(mark_whole_titles(index, text, reader, query));
    if (query->corrected.size > 0)
        BE_TRY(mark_whole_titles(index, query->corrected.data, reader, query));
    uint32_t words[BE_DOCUMENT_WORDS];
    float weights[BE_DOCUMENT_WORDS];
    be_bag bag = {words, weights, BE_DOCUMENT_WORDS, 0, 0};
    BE_TRY(be_bag_of_counts(index->corpus, counts, false, &reader->bagger, &bag));
    be_ssi_embed_bag(index->model, &bag, query->vector);
    weigh_vector(index->model, query->vector);
    be_ssi_hit candidates[CANDIDATES];
    find_candidates(index, BE_NO_DOCUMENT, query, candidates, CANDIDATES);
    /* Stop words say nothing of a subject. */
    if (counts.count > 0 && !be_corpus_is_stop(index->corpus, counts.terms[0]))
        feed_back(index, candidates, query);
    return BE_OK;
}

static be_status prepare_document(const be_ssi_index *index, size_t document,
                                  be_text_reader *reader, be_text_query *query) {
    uint32_t terms[SIMILAR_TERMS];
    float weights[SIMILAR_TERMS];
    be_bag bag = {terms, weights, SIMILAR_TERMS, 0, 0};
    be_term_counts counts;
    BE_TRY(be_corpus_count_terms(index->corpus, document, &reader->terms, &counts));
    BE_TRY(be_bag_of_counts(index->corpus, counts, true, &reader->bagger, &bag));
    for (size_t i = 0; i < bag.length; i++)
        if (!be_add_bm25(&index->counts[BE_FIELD_WHOLE], terms[i], weights[i],
                         index->corpus->documents, query->bm25))
            return fail_damaged(index);
    query->is_answerable = bag.length > 0;
    query->popularity_weight = 0;
    memcpy(query->vector, vector_of(index, document), index->model->dimensions * sizeof(float));
    weigh_vector(index->model, query->vector);
    be_ssi_hit best;
    find_candidates(index, document, query, &best, 1);
    return BE_OK;
}

be_status be_prepare_text_query(const be_ssi_index *index, be_ssi_query given, bool keeps_spelling,
                                be_text_reader *reader, be_text_query *query) {
    size_t documents = index->corpus->documents;
    size_t columns = be_round_up(index->model->dimensions, BE_DENSE_UNIT);
    if (!query->vector &&
        !(query->vector = be_allocate_untouched(columns + 3 * documents, sizeof(float))))
        return BE_ERROR_MEMORY;
    memset(query->vector, 0, (columns + 3 * documents) * sizeof(float));
    query->bm25 = query->vector + columns;
    query->titles = query->bm25 + documents;
    query->leads = query->titles + documents;
    query->corrected.size = 0;
    return given.text ? prepare_text(index, given.text, keeps_spelling, reader, query)
                      : prepare_document(index, given.document, reader, query);
}

void be_score_text_queries(const be_ssi_index *index, const be_text_query *const *queries,
                           size_t query_count, size_t first, size_t count, float *scores) {
    /* The kernel reads a little into each next row, which meets the query's zeros. */
    size_t dimensions = index->model->dimensions;
    be_matrix documents = {(float *)vector_of(index, first), count,
                           be_round_up(dimensions, BE_DENSE_UNIT), dimensions};
    const float *vectors[BE_VECTORS_IN_CACHE] = {0};
    for (size_t q = 0; q < query_count; q++)
        vectors[q] = queries[q]->vector;
    be_kernels_active()->products(&documents, vectors, query_count, scores, NULL);
    const float *popularity = index->popularity + first;
    for (size_t q = 0; q < query_count; q++) {
        const be_text_query query = *queries[q];
        float *restrict sums = scores + q * be_tile_stride(count);
        for (size_t i = 0; i < count; i++)
            sums[i] += query.bm25_scale * query.bm25[first + i] +
                       title_part(query.titles[first + i]) + lead_part(query.leads[first + i]) +
                       query.popularity_weight * popularity[i];
    }
}
