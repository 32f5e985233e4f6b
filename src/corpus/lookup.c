/* Looks things up in an open corpus. */
#include "base/json.h"
#include "corpus/corpus.h"
#include "corpus/lead.h"

#include <string.h>

size_t be_corpus_documents(const be_corpus *corpus) {
    return corpus ? corpus->documents : 0;
}

size_t be_corpus_words(const be_corpus *corpus) {
    return corpus ? be_vocabulary_size(&corpus->vocabulary) : 0;
}

size_t be_corpus_articles(const be_corpus *corpus) {
    return corpus ? corpus->articles : 0;
}

be_document be_corpus_document(const be_corpus *corpus, size_t document) {
    if (!corpus || corpus->is_outline || document >= corpus->documents)
        return (be_document){0};
    return be_corpus_vector(corpus, document);
}

const char *be_corpus_title(const be_corpus *corpus, size_t document) {
    if (!corpus || document >= corpus->documents)
        return NULL;
    return be_stored_string(&corpus->titles, document);
}

const char *be_corpus_id(const be_corpus *corpus, size_t document) {
    if (!corpus || document >= corpus->documents)
        return NULL;
    const char *id = be_stored_string(&corpus->ids, document);
    return id[0] != '\0' ? id : be_corpus_title(corpus, document);
}

be_status be_corpus_lead(const be_corpus *corpus, size_t document, const char **lead) {
    BE_REQUIRE(lead);
    *lead = NULL;
    BE_REQUIRE(corpus);
    if (document >= corpus->documents)
        return BE_FAIL(BE_ERROR_ARGUMENT, "document %zu is not below %zu", document,
                       corpus->documents);
    const char *text = be_stored_string(&corpus->leads, document);
    /* An outline has not verified a large section of leads. */
    if (corpus->lead_sums && be_lead_checksum(text) != corpus->lead_sums[document])
        return be_container_damaged(corpus->file, "a lead fails its checksum");
    *lead = text;
    return BE_OK;
}

const char *be_corpus_language(const be_corpus *corpus) {
    return corpus ? be_term_rules_language(&corpus->rules) : NULL;
}

const char *be_corpus_term(const be_corpus *corpus, uint32_t term) {
    size_t words = be_vocabulary_size(&corpus->vocabulary);
    return term < words ? be_strings_get(&corpus->vocabulary.lexicon.strings, term)
                        : corpus->extras.text + corpus->extras.starts[term - words];
}

const char *be_corpus_spelling(const be_corpus *corpus, uint32_t term) {
    const char *spelling = be_stored_string(&corpus->spellings, term);
    return spelling[0] != '\0' ? spelling : be_corpus_term(corpus, term);
}

uint32_t be_corpus_frequency(const be_corpus *corpus, uint32_t term) {
    if (corpus->match_frequencies)
        return corpus->match_frequencies[term];
    size_t words = be_vocabulary_size(&corpus->vocabulary);
    /* Only a title can have brought in an extra that no text has. */
    return term < words ? be_vocabulary_frequency(&corpus->vocabulary, term)
                        : (uint32_t)be_max(corpus->extras.frequencies[term - words], 1);
}

size_t be_corpus_population(const be_corpus *corpus) {
    return corpus->match_frequencies ? corpus->documents : corpus->vocabulary.population;
}

const char *be_corpus_word(const be_corpus *corpus, size_t word) {
    if (word >= be_corpus_words(corpus))
        return NULL;
    return be_corpus_spelling(corpus, (uint32_t)word);
}

const be_links *be_corpus_links(const be_corpus *corpus) {
    return corpus ? corpus->links : NULL;
}

size_t be_corpus_link_count(const be_corpus *corpus) {
    if (corpus && corpus->is_outline)
        return be_count_at(corpus->file->meta, "links");
    return be_links_count(be_corpus_links(corpus));
}

be_status be_corpus_index_titles(const be_corpus *corpus, be_title_index *index) {
    for (size_t document = 0; document < corpus->documents; document++)
        BE_TRY(be_title_index_add(index, be_corpus_title(corpus, document)));
    for (size_t document = 0; corpus->ids.count > 0 && document < corpus->documents; document++) {
        const char *id = be_corpus_id(corpus, document);
        BE_TRY(be_lexicon_append(&index->ids, id, strlen(id)));
    }
    return BE_OK;
}

static be_status find_by_key(const be_corpus *corpus, const char *title, be_buffer *wanted,
                             be_buffer *key, size_t *document) {
    BE_TRY(be_title_key((be_text){title, strlen(title)}, wanted));
    for (*document = 0; *document < corpus->documents; ++*document) {
        const char *other = be_corpus_title(corpus, *document);
        BE_TRY(be_title_key((be_text){other, strlen(other)}, key));
        if (other[0] != '\0' && strcmp(key->data, wanted->data) == 0)
            return BE_OK;
    }
    for (*document = 0; *document < corpus->documents; ++*document)
        if (strcmp(be_corpus_id(corpus, *document), title) == 0)
            return BE_OK;
    for (size_t other = 0; wanted->size > 0 && other < corpus->documents; other++)
        if (strcasecmp(be_corpus_title(corpus, other), wanted->data) == 0)
            return BE_FAIL(BE_ERROR_INPUT, "%s: no document has the title '%s'; there is '%s'",
                           corpus->file->path, title, be_corpus_title(corpus, other));
    return BE_FAIL(BE_ERROR_INPUT, "%s: no document has the title%s '%s'", corpus->file->path,
                   corpus->ids.count > 0 ? " or id" : "", title);
}

be_status be_corpus_find_title(const be_corpus *corpus, const char *title, size_t *document) {
    BE_REQUIRE(corpus, title, document);
    for (*document = 0; title[0] != '\0' && *document < corpus->documents; ++*document)
        if (strcmp(be_corpus_title(corpus, *document), title) == 0)
            return BE_OK;
    be_buffer wanted = {0}, key = {0};
    be_status status = find_by_key(corpus, title, &wanted, &key, document);
    be_buffer_free(&wanted);
    be_buffer_free(&key);
    return status;
}

static be_status find_each(be_title_index *index, const char *const *names, size_t count,
                           bool are_ids, size_t *documents) {
    for (size_t i = 0; i < count; i++) {
        if (!names[i])
            return BE_FAIL(BE_ERROR_ARGUMENT, "%s %zu is NULL", are_ids ? "id" : "title", i);
        uint32_t found;
        BE_TRY(be_title_index_find_either(index, be_text_of(names[i]), are_ids, &found));
        documents[i] = found == BE_NOT_FOUND ? BE_NO_DOCUMENT : found;
    }
    return BE_OK;
}

static be_status find_all(const be_corpus *corpus, const char *const *names, size_t count,
                          bool are_ids, size_t *documents) {
    be_title_index index = {0};
    be_status status = be_corpus_index_titles(corpus, &index);
    if (status == BE_OK)
        status = find_each(&index, names, count, are_ids, documents);
    be_title_index_free(&index);
    return status;
}

be_status be_corpus_find_titles(const be_corpus *corpus, const char *const *titles, size_t count,
                                size_t *documents) {
    BE_REQUIRE(corpus);
    if (count == 0)
        return BE_OK;
    BE_REQUIRE(titles, documents);
    return find_all(corpus, titles, count, false, documents);
}

be_status be_corpus_find_ids(const be_corpus *corpus, const char *const *ids, size_t count,
                             size_t *documents) {
    BE_REQUIRE(corpus);
    if (count == 0)
        return BE_OK;
    BE_REQUIRE(ids, documents);
    return find_all(corpus, ids, count, true, documents);
}
