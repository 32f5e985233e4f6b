/* Turns a typed text, or a document, into weighted terms and a vector. */
#include "ssi/typed_terms.h"

enum { SIMILAR_TERMS = 32, LONGEST_PHRASE = 3, LONGEST_QUERY_WITH_PHRASES = 8 };

void be_text_reader_free(be_text_reader *reader) {
    be_analyzer_free(&reader->analyzer);
    be_bagger_free(&reader->bagger);
    be_buffer_free(&reader->terms);
    free(reader->leads);
    be_buffer_free(&reader->buffers[0]);
    be_buffer_free(&reader->buffers[1]);
}

void be_text_query_free(be_text_query *query) {
    free(query->vector);
    free(query->stretches);
    free(query->probe.factors);
    be_buffer_free(&query->terms);
    be_buffer_free(&query->corrected);
}

static bool is_in_a_title(const be_ssi_index *index, uint32_t term) {
    const be_count_lists *titles = &index->counts[BE_FIELD_TITLE];
    return term != BE_NOT_FOUND && be_list_start(titles, term) < be_list_start(titles, term + 1);
}

/* Capitals mark an abbreviation, unless the whole text is in them. */
static bool is_abbreviation(const char *text, const be_typed_word *word) {
    return strspn(text + word->start, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") >= word->length &&
           strpbrk(text, "abcdefghijklmnopqrstuvwxyz");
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
 * it corrects the spelling, but trusts an abbreviation or a word that is in a title. */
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
        if (corrected && !is_in_a_title(index, word->term) && !is_abbreviation(text, word))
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

static be_status verify_list(const be_ssi_index *index, uint32_t term) {
    const be_count_lists *lists = &index->counts[BE_FIELD_WHOLE];
    return !lists->checksums || lists->checksums[term] == be_count_list_checksum(lists, term)
               ? BE_OK
               : be_container_damaged(index->file, "a list of counts is spoilt");
}

be_status be_score_bm25(const be_ssi_index *index, const char *text, be_text_reader *reader,
                        float *scores) {
    be_term_counts counts;
    BE_TRY(read_terms(index, text, reader, NULL, &counts));
    memset(scores, 0, index->corpus->documents * sizeof *scores);
    for (size_t i = 0; i < counts.count; i++) {
        BE_TRY(verify_list(index, counts.terms[i]));
        be_add_bm25(&index->counts[BE_FIELD_WHOLE], counts.terms[i],
                    (float)counts.counts[i] * be_bm25_idf(index->corpus, counts.terms[i]),
                    (be_score_range){scores, 0, index->corpus->documents});
    }
    return BE_OK;
}

static be_status add_term(const be_ssi_index *index, be_query_term term, be_text_query *query) {
    BE_TRY(verify_list(index, term.term));
    return be_buffer_append(&query->terms, &term, sizeof term);
}

/* Titles and leads weigh the query's terms by IDF, however often they come. */
static be_status weigh_terms(const be_ssi_index *index, be_term_counts counts,
                             be_text_query *query) {
    float sum = 0, squares = 0;
    for (size_t i = 0; i < counts.count; i++) {
        float idf = be_bm25_idf(index->corpus, counts.terms[i]);
        sum += idf;
        squares += idf * idf;
    }
    for (size_t i = 0; i < counts.count; i++) {
        float idf = be_bm25_idf(index->corpus, counts.terms[i]);
        be_query_term term = {counts.terms[i], (float)counts.counts[i] * idf,
                              idf * idf / sqrtf(squares), idf / sum};
        BE_TRY(add_term(index, term, query));
    }
    return BE_OK;
}

static be_status hash_part(const be_ssi_index *index, const char *text, size_t length,
                           be_text_reader *reader, uint64_t *hash) {
    reader->terms.size = 0;
    BE_TRY(be_buffer_append(&reader->terms, text, length));
    BE_TRY(be_buffer_terminate(&reader->terms));
    return be_hash_query(index->corpus, reader->terms.data, reader->buffers, hash);
}

/* A stop word that ends a title tells it from others, as in "Vitamin A" and "The Who", so a short
 * query is searched for such titles. One that starts a title, as in "The Sun", is met by chance. */
static be_status hash_phrases(const be_ssi_index *index, const char *text, be_text_reader *reader,
                              be_text_query *query) {
    const be_typed_word *words = reader->analyzer.words;
    size_t count = reader->analyzer.count;
    for (size_t last = 1; count <= LONGEST_QUERY_WITH_PHRASES && last < count; last++) {
        if (!words[last].is_stop || !is_in_a_title(index, words[last].term))
            continue;
        size_t end = words[last].start + words[last].length;
        for (size_t first = last; first-- > 0 && last - first < LONGEST_PHRASE;) {
            if (query->phrase_count == BE_MOST_PHRASES || !is_in_a_title(index, words[first].term))
                break;
            BE_TRY(hash_part(index, text + words[first].start, end - words[first].start, reader,
                             &query->phrase_hashes[query->phrase_count++]));
        }
    }
    return BE_OK;
}

/* A title is also found with the marks that people end a query with. */
static be_status hash_titles(const be_ssi_index *index, const char *text, be_text_reader *reader,
                             be_text_query *query) {
    BE_TRY(be_hash_query(index->corpus, text, reader->buffers, &query->title_hashes[0]));
    if (query->corrected.size > 0) {
        text = query->corrected.data;
        BE_TRY(be_hash_query(index->corpus, text, reader->buffers, &query->title_hashes[1]));
    }
    size_t length = strlen(text);
    while (length > 0 && strchr("?!. ", text[length - 1]))
        length--;
    if (length == 0 || !text[length])
        return BE_OK;
    return hash_part(index, text, length, reader, &query->title_hashes[2]);
}

static be_status read_text(const be_ssi_index *index, const char *text, bool keeps_spelling,
                           be_text_reader *reader, be_text_query *query) {
    be_term_counts counts;
    BE_TRY(read_terms(index, text, reader, keeps_spelling ? NULL : &query->corrected, &counts));
    BE_TRY(weigh_terms(index, counts, query));
    /* Stop words say nothing of a subject. */
    query->takes_feedback = counts.count > 0 && !be_corpus_is_stop(index->corpus, counts.terms[0]);
    uint32_t words[BE_DOCUMENT_WORDS];
    float weights[BE_DOCUMENT_WORDS];
    be_bag bag = {words, weights, BE_DOCUMENT_WORDS, 0, 0};
    BE_TRY(be_bag_of_counts(index->corpus, counts, false, &reader->bagger, &bag));
    be_ssi_embed_bag(index->model, &bag, query->vector);
    BE_TRY(hash_phrases(index, text, reader, query));
    return hash_titles(index, text, reader, query);
}

static be_status read_document(const be_ssi_index *index, size_t document, be_text_reader *reader,
                               be_text_query *query) {
    uint32_t terms[SIMILAR_TERMS];
    float weights[SIMILAR_TERMS];
    be_bag bag = {terms, weights, SIMILAR_TERMS, 0, 0};
    be_term_counts counts;
    BE_TRY(be_corpus_count_terms(index->corpus, document, &reader->terms, &counts));
    BE_TRY(be_bag_of_counts(index->corpus, counts, true, &reader->bagger, &bag));
    for (size_t i = 0; i < bag.length; i++)
        BE_TRY(add_term(index, (be_query_term){.term = terms[i], .bm25 = weights[i]}, query));
    query->takes_feedback = false;
    memcpy(query->vector, be_text_vector(index, document),
           index->model->dimensions * sizeof(float));
    return be_index_verify(index, index->text_vectors, document, 1);
}

be_status be_read_text_query(const be_ssi_index *index, be_ssi_query given, bool keeps_spelling,
                             be_text_reader *reader, be_text_query *query) {
    size_t documents = index->corpus->documents;
    size_t columns = be_round_up(index->model->dimensions, BE_DENSE_UNIT);
    if (!query->vector &&
        !(query->vector = be_allocate_untouched(columns + 2 * documents, sizeof(float))))
        return BE_ERROR_MEMORY;
    if (!query->stretches)
        BE_TRY(BE_NEW(query->stretches, be_divide_up(documents, BE_STRETCH)));
    memset(query->vector, 0, columns * sizeof(float));
    memset(query->title_hashes, 0, sizeof query->title_hashes);
    query->bm25 = query->vector + columns;
    query->bonuses = query->bm25 + documents;
    query->terms.size = query->corrected.size = query->phrase_count = 0;
    query->document = given.text ? BE_NO_DOCUMENT : given.document;
    return given.text ? read_text(index, given.text, keeps_spelling, reader, query)
                      : read_document(index, given.document, reader, query);
}
