/* Scores: of one pair, and of a query with a range of documents. The two give the same bits. */
#include "ssi/index.h"

#include <string.h>

/* This is added when the query is a document's whole title, which no link can teach. It outweighs
 * the other terms. */
static const float TITLE_BONUS = 20;

float be_ssi_score(const be_ssi_index *index, size_t query, size_t document) {
    if (!index || index->corpus->is_outline || query >= index->corpus->documents ||
        document >= index->corpus->documents ||
        be_index_verify(index, index->vectors, query, 1) != BE_OK ||
        be_index_verify(index, index->vectors, document, 1) != BE_OK)
        return NAN;
    const be_ssi_model *model = index->model;
    const be_kernels *kernels = be_kernels_active();
    if (model->variant != BE_SSI_FULL)
        return kernels->dot(be_ssi_vector(index, document), be_ssi_vector(index, query),
                            model->dimensions);
    float vector[BE_SSI_MAX_DIMENSIONS];
    be_terms terms = be_corpus_terms(index->corpus, query);
    be_ssi_embed_query(model, terms, vector);
    return kernels->dot(be_ssi_vector(index, document), vector, model->dimensions) +
           be_exact_score(model->signal_weights,
                          be_overlap_of(index->corpus, terms, (float)model->drop_read, document),
                          index->popularity[document]);
}

static be_status verify_postings(const be_ssi_index *index, be_document terms) {
    const be_postings *bodies = &index->bodies;
    for (size_t i = 0; bodies->checksums && i < terms.length; i++)
        if (terms.weights[i] >= (float)index->model->drop_read &&
            be_postings_checksum(bodies, terms.words[i]) != bodies->checksums[terms.words[i]])
            return be_container_damaged(index->file, "a list of postings fails its checksum");
    return BE_OK;
}

be_status be_prepare_query(const be_ssi_index *index, be_ssi_query query, be_weigher *weigher,
                           be_prepared_query *prepared) {
    const be_corpus *corpus = index->corpus;
    bool is_full = index->model->variant == BE_SSI_FULL;
    be_terms *terms = &prepared->terms;
    if (!prepared->vector)
        BE_TRY(BE_NEW(prepared->vector, index->model->dimensions));
    prepared->title_hash = 0;
    if (query.text)
        BE_TRY(be_weigh_text(be_corpus_dictionary(corpus), query.text, weigher, &prepared->storage,
                             terms));
    else
        *terms = be_corpus_terms(corpus, query.document);
    if (query.text && is_full)
        BE_TRY(be_hash_query(corpus, query.text, prepared->buffers, &prepared->title_hash));
    prepared->is_answerable = terms->words.length > 0 || (is_full && terms->extras.length > 0);
    prepared->is_answerable =
        prepared->is_answerable ||
        (is_full && be_index_find_title(index, prepared->title_hash, 0, corpus->documents) <
                        corpus->documents);
    if (!query.text)
        BE_TRY(be_index_verify(index, index->vectors, query.document, 1));
    if (index->model->variant == BE_SSI_SEARCH)
        memcpy(prepared->vector, be_ssi_vector(index, query.document),
               index->model->dimensions * sizeof *prepared->vector);
    else
        be_ssi_embed_query(index->model, *terms, prepared->vector);
    if (index->sketch.axes)
        BE_TRY(be_sketch_aim(&index->sketch, prepared->vector, &prepared->probe));
    BE_TRY(verify_postings(index, terms->words));
    return verify_postings(index, terms->extras);
}

void be_prepared_query_free(be_prepared_query *prepared) {
    free(prepared->vector);
    free(prepared->probe.factors);
    be_buffer_free(&prepared->storage);
    be_buffer_free(&prepared->buffers[0]);
    be_buffer_free(&prepared->buffers[1]);
}

static void add_overlaps(const be_ssi_index *index, be_document terms, float scale, size_t first,
                         size_t count, be_overlap *overlaps) {
    for (size_t t = 0; t < terms.length; t++) {
        float weight = scale * terms.weights[t];
        be_document list = be_vectors_get(&index->titles.lists, terms.words[t]);
        for (size_t i = be_first_at_least(list, first);
             i < list.length && list.words[i] - first < count; i++)
            be_overlap_add_title(&overlaps[list.words[i] - first], weight, list.weights[i]);
        if (terms.weights[t] < (float)index->model->drop_read)
            continue;
        list = be_vectors_get(&index->bodies.lists, terms.words[t]);
        for (size_t i = be_first_at_least(list, first);
             i < list.length && list.words[i] - first < count; i++)
            overlaps[list.words[i] - first].match += weight * list.weights[i];
    }
}

static void find_overlaps(const be_ssi_index *index, const be_prepared_query *prepared,
                          size_t first, size_t count, be_overlap *overlaps) {
    memset(overlaps, 0, count * sizeof *overlaps);
    add_overlaps(index, prepared->terms.words, prepared->terms.scale, first, count, overlaps);
    add_overlaps(index, prepared->terms.extras, 1, first, count, overlaps);
}

float be_score_overlapping(const be_ssi_index *index, const be_prepared_query *prepared,
                           size_t document, const be_overlap *overlap) {
    const be_ssi_model *model = index->model;
    float score = be_kernels_active()->dot(be_ssi_vector(index, document), prepared->vector,
                                           model->dimensions);
    if (model->variant != BE_SSI_FULL)
        return score;
    score += be_exact_score(model->signal_weights, *overlap, index->popularity[document]);
    return index->title_hashes[document] == prepared->title_hash ? score + TITLE_BONUS : score;
}

void be_score_documents(const be_ssi_index *index, const be_prepared_query *prepared, size_t first,
                        size_t count, float *scores) {
    be_overlap overlaps[BE_SCORED_AT_ONCE];
    if (index->model->variant == BE_SSI_FULL)
        find_overlaps(index, prepared, first, count, overlaps);
    for (size_t i = 0; i < count; i++)
        scores[i] = be_score_overlapping(index, prepared, first + i, &overlaps[i]);
}

void be_add_signal_ceilings(const be_ssi_index *index, const be_prepared_query *prepared,
                            be_score_range ceilings, be_overlap *overlaps) {
    if (index->model->variant != BE_SSI_FULL)
        return;
    size_t first = ceilings.first, end = first + ceilings.count;
    find_overlaps(index, prepared, first, ceilings.count, overlaps);
    float weights[BE_SIGNALS];
    memcpy(weights, index->model->signal_weights, sizeof weights);
    const float *popularity = index->popularity + first;
    for (size_t i = 0; i < ceilings.count; i++)
        ceilings.scores[i] += be_exact_ceiling(weights, overlaps[i], popularity[i]);
    for (size_t at = first; (at = be_index_find_title(index, prepared->title_hash, at, end)) < end;
         at++)
        ceilings.scores[at - first] += TITLE_BONUS;
}

be_ssi_parts be_score_parts(const be_ssi_index *index, const be_prepared_query *prepared,
                            size_t document) {
    static const char *const ALONE[] = {"vectors", NULL};
    static const char *const OF_FULL[] = {"vectors",  "match",       "popularity", "mention",
                                          "coverage", "whole_title", "title",      NULL};
    const be_ssi_model *model = index->model;
    be_ssi_parts parts = {model->variant == BE_SSI_FULL ? OF_FULL : ALONE,
                          {be_kernels_active()->dot(be_ssi_vector(index, document),
                                                    prepared->vector, model->dimensions)}};
    if (model->variant != BE_SSI_FULL)
        return parts;
    be_overlap overlap;
    find_overlaps(index, prepared, document, 1, &overlap);
    be_signals_of(overlap, index->popularity[document], parts.values + 1);
    for (size_t i = 0; i < BE_SIGNALS; i++)
        parts.values[1 + i] *= model->signal_weights[i];
    parts.values[1 + BE_SIGNALS] =
        index->title_hashes[document] == prepared->title_hash ? TITLE_BONUS : 0;
    return parts;
}
