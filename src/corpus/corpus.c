/* Opens a corpus file, and looks things up in it. */
#include "corpus/corpus.h"

#include "base/json.h"

#include <string.h>

/* Compared as bits, a negative weight or NaN is larger than 2 as well. */
enum { BITS_OF_TWO = 0x40000000 };

static be_status open_strings(const be_container *file, const char *name, const char *starts_name,
                              const char **text, const uint64_t **starts, size_t *count) {
    const void *text_section, *starts_section;
    size_t size;
    BE_TRY(be_container_section(file, name, 1, &text_section, &size));
    BE_TRY(be_container_section(file, starts_name, sizeof **starts, &starts_section, count));
    *text = text_section;
    *starts = starts_section;
    bool is_sound = *count < BE_NOT_FOUND / 2 && (size == 0 || (*text)[size - 1] == '\0');
    for (size_t i = 0; is_sound && i < *count; i++)
        is_sound = (*starts)[i] < size;
    return is_sound ? BE_OK : be_container_damaged(file, "its words or titles are out of place");
}

static be_status open_vocabulary(be_corpus *self) {
    const char *words;
    const uint64_t *starts;
    const void *frequencies;
    size_t count;
    BE_TRY(open_strings(self->file, "words", "word_starts", &words, &starts, &count));
    BE_TRY(be_container_array(self->file, "frequencies", count, sizeof(uint32_t), &frequencies));
    for (size_t word = 0; word < count; word++)
        BE_TRY(be_vocabulary_add(&self->vocabulary, words + starts[word],
                                 ((const uint32_t *)frequencies)[word]));
    be_extras *extras = &self->extras;
    BE_TRY(open_strings(self->file, "terms", "term_starts", &extras->text, &extras->starts,
                        &extras->count));
    BE_TRY(be_container_array(self->file, "term_documents", extras->count, sizeof(uint32_t),
                              &frequencies));
    extras->frequencies = frequencies;
    return count > 0 && self->documents > 0
               ? BE_OK
               : be_container_damaged(self->file, "it has no words or no documents");
}

/* A checksum only shows that a file is as it was written. This shows that it is safe to index with.
 */
static bool vectors_are_sound(const be_vectors *vectors, size_t documents, size_t entries,
                              size_t first_term, size_t end_term) {
    uint32_t faults = vectors->starts[0] != 0;
    for (size_t document = 0; document < documents; document++) {
        if (vectors->starts[document] > vectors->starts[document + 1] ||
            vectors->starts[document + 1] > entries)
            return false;
        be_document vector = be_vectors_get(vectors, document);
        faults |= vector.length > 0 &&
                  (vector.words[0] < first_term || vector.words[vector.length - 1] >= end_term);
        for (size_t i = 1; i < vector.length; i++)
            faults |= vector.words[i] <= vector.words[i - 1];
        for (size_t i = 0; i < vector.length; i++)
            faults |= vector.words[vector.length + i] > BITS_OF_TWO;
    }
    return faults == 0;
}

static be_status open_vectors(const be_corpus *self, const char *name, const char *starts_name,
                              size_t first_term, size_t end_term, be_vectors *vectors) {
    const void *starts, *entries;
    size_t count;
    BE_TRY(be_container_array(self->file, starts_name, self->documents + 1, sizeof(uint64_t),
                              &starts));
    BE_TRY(be_container_section(self->file, name, 2 * sizeof(uint32_t), &entries, &count));
    *vectors = (be_vectors){starts, entries, NULL};
    return vectors_are_sound(vectors, self->documents, count, first_term, end_term)
               ? BE_OK
               : be_container_damaged(self->file, "its vectors are out of range");
}

static be_status open_documents(be_corpus *self) {
    size_t words = be_vocabulary_size(&self->vocabulary), terms = be_corpus_term_count(self), count;
    BE_TRY(open_vectors(self, "vectors", "starts", 0, words, &self->vectors));
    BE_TRY(open_vectors(self, "extras", "extra_starts", words, terms, &self->extra_vectors));
    BE_TRY(open_vectors(self, "headings", "heading_starts", 0, terms, &self->headings));
    const void *scales, *links;
    BE_TRY(be_container_array(self->file, "scales", self->documents, sizeof(float), &scales));
    self->scales = scales;
    for (size_t document = 0; document < self->documents; document++)
        if (((const uint32_t *)scales)[document] > BITS_OF_TWO)
            return be_container_damaged(self->file, "its vectors are out of range");
    BE_TRY(be_container_section(self->file, "links", sizeof(be_link), &links, &count));
    be_status status = be_links_wrap(links, count, self->documents, &self->links);
    return status == BE_ERROR_INPUT ? be_container_damaged(self->file, "its links are out of order")
                                    : status;
}

static be_status load(be_corpus *self) {
    json_int_t articles, population;
    int has_words;
    if (json_unpack(self->file->meta, "{sIsIsb}", "articles", &articles, "idf_documents",
                    &population, "has_words", &has_words) != 0)
        return be_container_damaged(self->file, "its description is incomplete");
    self->articles = (size_t)articles;
    self->vocabulary.population = (size_t)population;
    self->has_words = has_words;
    BE_TRY(open_strings(self->file, "titles", "title_starts", &self->titles, &self->title_starts,
                        &self->documents));
    BE_TRY(open_vocabulary(self));
    return self->is_outline ? BE_OK : open_documents(self);
}

be_status be_corpus_load(be_container *file, bool is_outline, be_corpus **corpus) {
    if (BE_NEW(*corpus, 1) != BE_OK) {
        be_container_close(file);
        return BE_ERROR_MEMORY;
    }
    **corpus = (be_corpus){.file = file, .is_outline = is_outline};
    be_status status = load(*corpus);
    if (status != BE_OK) {
        be_corpus_close(*corpus);
        *corpus = NULL;
    }
    return status;
}

be_status be_corpus_open(const char *path, be_corpus **corpus) {
    BE_REQUIRE(corpus);
    *corpus = NULL;
    BE_REQUIRE(path);
    be_container *file;
    BE_TRY(be_container_open(path, BE_KIND_CORPUS, &file));
    return be_corpus_load(file, false, corpus);
}

be_status be_corpus_open_outline(const char *path, be_corpus **corpus) {
    static const char *const UNREAD[] = {"vectors", "extras", "headings", "links", NULL};
    BE_REQUIRE(corpus);
    *corpus = NULL;
    BE_REQUIRE(path);
    be_container *file;
    BE_TRY(be_container_open_partly(path, BE_KIND_CORPUS, UNREAD, &file));
    return be_corpus_load(file, true, corpus);
}

be_status be_corpus_save(const be_corpus *corpus, const char *path) {
    BE_REQUIRE(corpus, path);
    BE_TRY(be_corpus_need_vectors(corpus));
    be_output *output;
    BE_TRY(be_output_open(path, &output));
    be_output_write(output, corpus->file->bytes, corpus->file->size);
    return be_output_finish(output, BE_OK);
}

void be_corpus_close(be_corpus *corpus) {
    if (!corpus)
        return;
    be_links_destroy(corpus->links);
    be_vocabulary_free(&corpus->vocabulary);
    be_container_close(corpus->file);
    free(corpus);
}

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
    return corpus->titles + corpus->title_starts[document];
}

const char *be_corpus_word(const be_corpus *corpus, size_t word) {
    if (word >= be_corpus_words(corpus))
        return NULL;
    return be_strings_get(&corpus->vocabulary.lexicon.strings, word);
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
    return BE_OK;
}

static be_status find_by_key(const be_corpus *corpus, const char *title, be_buffer *wanted,
                             be_buffer *key, size_t *document) {
    BE_TRY(be_title_key((be_text){title, strlen(title)}, wanted));
    for (*document = 0; *document < corpus->documents; ++*document) {
        const char *other = be_corpus_title(corpus, *document);
        BE_TRY(be_title_key((be_text){other, strlen(other)}, key));
        if (strcmp(key->data, wanted->data) == 0)
            return BE_OK;
    }
    for (size_t other = 0; other < corpus->documents; other++)
        if (strcasecmp(be_corpus_title(corpus, other), wanted->data) == 0)
            return BE_FAIL(BE_ERROR_INPUT, "%s: no document has the title '%s'; there is '%s'",
                           corpus->file->path, title, be_corpus_title(corpus, other));
    return BE_FAIL(BE_ERROR_INPUT, "%s: no document has the title '%s'", corpus->file->path, title);
}

be_status be_corpus_find_title(const be_corpus *corpus, const char *title, size_t *document) {
    BE_REQUIRE(corpus, title, document);
    for (*document = 0; *document < corpus->documents; ++*document)
        if (strcmp(be_corpus_title(corpus, *document), title) == 0)
            return BE_OK;
    be_buffer wanted = {0}, key = {0};
    be_status status = find_by_key(corpus, title, &wanted, &key, document);
    be_buffer_free(&wanted);
    be_buffer_free(&key);
    return status;
}

static be_status find_all(const be_corpus *corpus, be_title_index *index, const char *const *titles,
                          size_t count, size_t *documents) {
    BE_TRY(be_corpus_index_titles(corpus, index));
    for (size_t i = 0; i < count; i++) {
        if (!titles[i])
            return BE_FAIL(BE_ERROR_ARGUMENT, "title %zu is NULL", i);
        uint32_t found;
        BE_TRY(be_title_index_find(index, be_text_of(titles[i]), &found));
        documents[i] = found == BE_NOT_FOUND ? BE_NO_DOCUMENT : found;
    }
    return BE_OK;
}

be_status be_corpus_find_titles(const be_corpus *corpus, const char *const *titles, size_t count,
                                size_t *documents) {
    BE_REQUIRE(corpus);
    if (count == 0)
        return BE_OK;
    BE_REQUIRE(titles, documents);
    be_title_index index = {0};
    be_status status = find_all(corpus, &index, titles, count, documents);
    be_title_index_free(&index);
    return status;
}

be_status be_corpus_need_vectors(const be_corpus *corpus) {
    return corpus->is_outline ? BE_FAIL(BE_ERROR_ARGUMENT,
                                        "%s: is open only as an outline; this needs be_corpus_open",
                                        corpus->file->path)
                              : BE_OK;
}

be_status be_corpus_need_words(const be_corpus *corpus) {
    return corpus->has_words ? BE_OK
                             : BE_FAIL(BE_ERROR_INPUT,
                                       "%s: has no words to match text with; build it with --words",
                                       corpus->file->path);
}
