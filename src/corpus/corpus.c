/* Opens a corpus file, and looks things up in it. */
#include "corpus/corpus.h"

#include "corpus/tokenize.h"

#include <string.h>

static be_status open_strings(const be_container *file, const char *name, const char *starts_name,
                              const char **text, const uint64_t **starts, size_t *count) {
    const void *text_section, *starts_section;
    size_t size;
    BE_TRY(be_container_section(file, name, 1, &text_section, &size));
    BE_TRY(be_container_section(file, starts_name, sizeof **starts, &starts_section, count));
    *text = text_section;
    *starts = starts_section;
    bool is_sound =
        *count > 0 && *count < BE_NOT_FOUND - 1 && size > 0 && (*text)[size - 1] == '\0';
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
    return BE_OK;
}

/* A checksum shows that a file is as it was written; this, that it is safe to index with. */
static bool vectors_are_sound(const be_corpus *self, size_t entries) {
    enum { BITS_OF_TWO = 0x40000000 };
    uint32_t words = (uint32_t)be_vocabulary_size(&self->vocabulary), faults = 0;
    for (size_t document = 0; document < self->documents; document++) {
        if (self->vectors.starts[document] > self->vectors.starts[document + 1] ||
            self->vectors.starts[document + 1] > entries)
            return false;
        be_document vector = be_corpus_vector(self, document);
        faults |= vector.length > 0 && vector.words[vector.length - 1] >= words;
        for (size_t i = 1; i < vector.length; i++)
            faults |= vector.words[i] <= vector.words[i - 1];
        for (size_t i = 0; i < vector.length; i++) /* As bits, a negative weight or NaN is large. */
            faults |= vector.words[vector.length + i] > BITS_OF_TWO;
    }
    return faults == 0;
}

static be_status open_vectors(be_corpus *self) {
    const void *starts, *entries;
    size_t count;
    BE_TRY(
        be_container_array(self->file, "starts", self->documents + 1, sizeof(uint64_t), &starts));
    BE_TRY(be_container_section(self->file, "vectors", 2 * sizeof(uint32_t), &entries, &count));
    self->vectors = (be_vectors){starts, entries, NULL};
    return vectors_are_sound(self, count)
               ? BE_OK
               : be_container_damaged(self->file, "its vectors are out of range");
}

static be_status load(be_corpus *self, const char *path) {
    BE_TRY(be_container_open(path, BE_KIND_CORPUS, &self->file));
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
    BE_TRY(open_vectors(self));
    const void *links;
    size_t count;
    BE_TRY(be_container_section(self->file, "links", sizeof(be_link), &links, &count));
    be_status status = be_links_wrap(links, count, self->documents, &self->links);
    return status == BE_ERROR_INPUT ? be_container_damaged(self->file, "its links are out of order")
                                    : status;
}

be_status be_corpus_open(const char *path, be_corpus **corpus) {
    BE_TRY(BE_NEW(*corpus, 1));
    be_status status = load(*corpus, path);
    if (status != BE_OK) {
        be_corpus_close(*corpus);
        *corpus = NULL;
    }
    return status;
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
    return corpus->documents;
}

size_t be_corpus_words(const be_corpus *corpus) {
    return be_vocabulary_size(&corpus->vocabulary);
}

size_t be_corpus_articles(const be_corpus *corpus) {
    return corpus->articles;
}

be_document be_corpus_document(const be_corpus *corpus, size_t document) {
    return be_corpus_vector(corpus, document);
}

const char *be_corpus_title(const be_corpus *corpus, size_t document) {
    return corpus->titles + corpus->title_starts[document];
}

const char *be_corpus_word(const be_corpus *corpus, size_t word) {
    return be_strings_get(&corpus->vocabulary.lexicon.strings, word);
}

const be_links *be_corpus_links(const be_corpus *corpus) {
    return corpus->links;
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
    for (*document = 0; *document < corpus->documents; ++*document)
        if (strcmp(be_corpus_title(corpus, *document), title) == 0)
            return BE_OK;
    be_buffer wanted = {0}, key = {0};
    be_status status = find_by_key(corpus, title, &wanted, &key, document);
    be_buffer_free(&wanted);
    be_buffer_free(&key);
    return status;
}

typedef struct vectorizer {
    const be_vocabulary *vocabulary;
    be_weigher weigher;
} vectorizer;

static be_status weigh_tokens(const be_token *tokens, size_t count, void *user) {
    vectorizer *self = user;
    for (size_t i = 0; i < count; i++) {
        uint32_t word = be_lexicon_find(&self->vocabulary->lexicon, tokens[i].key);
        if (word != BE_NOT_FOUND)
            be_weigher_add(&self->weigher, word, be_vocabulary_idf(self->vocabulary, word));
    }
    return BE_OK;
}

static be_status vectorize(vectorizer *self, const char *text, be_document **vector) {
    BE_TRY(be_weigher_create(&self->weigher, be_vocabulary_size(self->vocabulary)));
    BE_TRY(be_tokenize(text, strlen(text), weigh_tokens, self));
    *vector = be_allocate(1, sizeof **vector + self->weigher.length * 2 * sizeof(uint32_t));
    if (!*vector)
        return BE_ERROR_MEMORY;
    **vector = be_weigher_finish(&self->weigher, *vector + 1);
    return BE_OK;
}

be_status be_corpus_vectorize(const be_corpus *corpus, const char *text, be_document **vector) {
    *vector = NULL;
    if (!corpus->has_words)
        return BE_FAIL(BE_ERROR_INPUT, "%s: has no words to match text with; build it with --words",
                       corpus->file->path);
    vectorizer self = {.vocabulary = &corpus->vocabulary};
    be_status status = vectorize(&self, text, vector);
    be_weigher_destroy(&self.weigher);
    return status;
}

void be_document_destroy(be_document *vector) {
    free(vector);
}
