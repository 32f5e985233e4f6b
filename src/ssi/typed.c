#include "ssi/typed_terms.h"

#include <float.h>

enum { FEEDBACK_DOCUMENTS = 5 };
static const float POPULARITY_WEIGHT = 0.06F, LEAD_WEIGHT = 0.6F, FEEDBACK_SHARPNESS = 4;
/* A title earns nothing below this cosine with the query, and TITLE_WEIGHT at 1. */
static const float LEAST_TITLE_COSINE = 0.85F, TITLE_WEIGHT = 0.5F;
/* Stands for the cosine of a title that is the whole query, which then earns 10. */
static const float WHOLE_TITLE = 3.85F;
/* The same for a title that is one of the query's phrases, which earns 1. */
static const float PHRASE_TITLE = 1.15F;

static inline float title_part(float cosine) {
    float excess = cosine - LEAST_TITLE_COSINE;
    return TITLE_WEIGHT / (1 - LEAST_TITLE_COSINE) * 0.5F * (excess + fabsf(excess));
}

static inline float lead_part(float share) {
    return LEAD_WEIGHT * share * share;
}

static size_t count_terms(const be_text_query *query) {
    return query->terms.size / sizeof(be_query_term);
}

/* Gives each document's cosine with its title, and the share of the query in its lead. Returns
 * whether the query is one of their titles. */
static bool match_titles_and_leads(const be_ssi_index *index, const be_text_query *query,
                                   be_score_range titles, float *leads) {
    size_t first = titles.first, end = first + titles.count;
    memset(titles.scores, 0, titles.count * sizeof *titles.scores);
    memset(leads, 0, titles.count * sizeof *leads);
    const be_query_term *terms = query->terms.data;
    for (size_t i = 0; i < count_terms(query); i++) {
        be_add_matches(&index->counts[BE_FIELD_TITLE], terms[i].term, terms[i].title, titles);
        be_add_matches(&index->counts[BE_FIELD_LEAD], terms[i].term, terms[i].lead,
                       (be_score_range){leads, first, titles.count});
    }
    for (size_t i = 0; i < query->phrase_count; i++)
        for (size_t at = first;
             (at = be_index_find_title(index, query->phrase_hashes[i], at, end)) < end; at++)
            titles.scores[at - first] = PHRASE_TITLE;
    bool is_a_title = false;
    for (size_t i = 0; i < BE_COUNT(query->title_hashes); i++)
        for (size_t at = first;
             (at = be_index_find_title(index, query->title_hashes[i], at, end)) < end; at++) {
            titles.scores[at - first] = WHOLE_TITLE;
            is_a_title = true;
        }
    return is_a_title;
}

be_status be_match_text_query(const be_ssi_index *index, size_t stretch, be_text_reader *reader,
                              be_text_query *query) {
    size_t first = stretch * BE_STRETCH;
    size_t count = be_min(BE_STRETCH, index->corpus->documents - first);
    be_stretch_match *match = &query->stretches[stretch];
    float *bm25 = query->bm25 + first, *bonuses = query->bonuses + first;
    memset(bm25, 0, count * sizeof *bm25);
    const be_query_term *terms = query->terms.data;
    for (size_t i = 0; i < count_terms(query); i++)
        be_add_bm25(&index->counts[BE_FIELD_WHOLE], terms[i].term, terms[i].bm25,
                    (be_score_range){bm25, first, count});
    be_hits_clear(match->candidates, BE_CANDIDATES);
    be_hits_offer_all(match->candidates, BE_CANDIDATES,
                      (be_hit_filter){NULL, query->document, FLT_MIN}, first, bm25, count);
    if (query->document != BE_NO_DOCUMENT) {
        match->has_whole_title = false;
        memset(bonuses, 0, count * sizeof *bonuses);
        return BE_OK;
    }
    if (!reader->leads)
        BE_TRY(BE_NEW(reader->leads, be_min(BE_STRETCH, index->corpus->documents)));
    const float *leads = reader->leads, *popularity = index->popularity + first;
    match->has_whole_title = match_titles_and_leads(
        index, query, (be_score_range){bonuses, first, count}, reader->leads);
    for (size_t i = 0; i < count; i++)
        bonuses[i] =
            title_part(bonuses[i]) + lead_part(leads[i]) + POPULARITY_WEIGHT * popularity[i];
    return BE_OK;
}

static float cosine_part(const be_ssi_index *index, const be_text_query *query, size_t document) {
    return be_kernels_active()->dot(be_text_vector(index, document), query->vector,
                                    index->model->dimensions);
}

float be_text_score(const be_ssi_index *index, const be_text_query *query, size_t document) {
    return cosine_part(index, query, document) + be_text_match(query, document);
}

be_ssi_parts be_text_score_parts(const be_ssi_index *index, const be_text_query *query,
                                 size_t document) {
    static const char *const NAMES[] = {"bm25", "cosine", "title", "lead", "popularity", NULL};
    float title = 0, lead = 0, popularity = 0;
    if (query->document == BE_NO_DOCUMENT) {
        match_titles_and_leads(index, query, (be_score_range){&title, document, 1}, &lead);
        popularity = index->popularity[document];
    }
    return (be_ssi_parts){NAMES,
                          {query->bm25_scale * query->bm25[document],
                           cosine_part(index, query, document), title_part(title), lead_part(lead),
                           POPULARITY_WEIGHT * popularity}};
}

static void weigh_vector(const be_ssi_model *model, float *vector) {
    be_normalize(vector, model->dimensions);
    for (size_t i = 0; i < model->dimensions; i++)
        vector[i] *= model->cosine_weight;
}

/* Adds the centroid of the best few documents, weighted by a softmax of their scores. They are
 * sought among BM25's candidates, which saves a pass over all the vectors. */
static be_status feed_back(const be_ssi_index *index, const be_ssi_hit *candidates,
                           be_text_query *query) {
    const be_kernels *kernels = be_kernels_active();
    size_t dimensions = index->model->dimensions;
    be_ssi_hit best[FEEDBACK_DOCUMENTS];
    be_hits_clear(best, FEEDBACK_DOCUMENTS);
    for (size_t i = 0; i < BE_CANDIDATES && candidates[i].document != BE_NO_DOCUMENT; i++) {
        size_t document = candidates[i].document;
        BE_TRY(be_index_verify(index, index->text_vectors, document, 1));
        be_hits_offer(best, FEEDBACK_DOCUMENTS,
                      (be_ssi_hit){document, be_text_score(index, query, document)});
    }
    float centroid[BE_SSI_MAX_DIMENSIONS];
    memset(centroid, 0, dimensions * sizeof *centroid);
    be_hits_sort(best, FEEDBACK_DOCUMENTS);
    for (size_t i = 0; i < FEEDBACK_DOCUMENTS && best[i].document != BE_NO_DOCUMENT; i++)
        kernels->add(centroid, expf(FEEDBACK_SHARPNESS * (best[i].score - best[0].score)),
                     be_text_vector(index, best[i].document), dimensions);
    be_normalize(centroid, dimensions);
    kernels->add(query->vector, index->model->cosine_weight, centroid, dimensions);
    weigh_vector(index->model, query->vector);
    return BE_OK;
}

be_status be_settle_text_query(const be_ssi_index *index, be_text_query *query) {
    be_ssi_hit *candidates = query->stretches->candidates;
    query->is_answerable = count_terms(query) > 0;
    for (size_t i = 0; i < be_divide_up(index->corpus->documents, BE_STRETCH); i++) {
        query->is_answerable |= query->stretches[i].has_whole_title;
        for (size_t place = 0; i > 0 && place < BE_CANDIDATES; place++)
            be_hits_offer(candidates, BE_CANDIDATES, query->stretches[i].candidates[place]);
    }
    be_hits_sort(candidates, BE_CANDIDATES);
    query->bm25_scale = candidates[0].document == BE_NO_DOCUMENT ? 0 : 1 / candidates[0].score;
    weigh_vector(index->model, query->vector);
    if (query->takes_feedback)
        BE_TRY(feed_back(index, candidates, query));
    return index->text_sketch.axes
               ? be_sketch_aim(&index->text_sketch, query->vector, &query->probe)
               : BE_OK;
}

void be_score_text_queries(const be_ssi_index *index, const be_text_query *const *queries,
                           size_t query_count, size_t first, size_t count, float *scores) {
    /* The kernel reads a little into each next row, which meets the query's zeros. */
    size_t dimensions = index->model->dimensions;
    be_matrix documents = {(float *)be_text_vector(index, first), count,
                           be_round_up(dimensions, BE_DENSE_UNIT), dimensions};
    const float *vectors[BE_VECTORS_IN_CACHE] = {0};
    for (size_t q = 0; q < query_count; q++)
        vectors[q] = queries[q]->vector;
    be_kernels_active()->products(&documents, vectors, query_count, scores, NULL);
    for (size_t q = 0; q < query_count; q++) {
        const be_text_query query = *queries[q];
        float *restrict sums = scores + q * be_tile_stride(count);
        for (size_t i = 0; i < count; i++)
            sums[i] += be_text_match(&query, first + i);
    }
}
