/* Opens a corpus file, of either format. */
#include "corpus/corpus.h"

#include "base/json.h"

#include <string.h>

/* Compared as bits, a negative weight or NaN is larger than 2 as well. */
enum { BITS_OF_TWO = 0x40000000 };

static be_status open_strings(const be_container *file, const char *name, const char *starts_name,
                              be_stored_strings *strings) {
    const void *text, *starts;
    size_t size, count;
    BE_TRY(be_container_section(file, name, 1, &text, &size));
    BE_TRY(be_container_section(file, starts_name, sizeof(uint64_t), &starts, &count));
    *strings = (be_stored_strings){text, starts, count};
    bool is_sound = count < BE_NOT_FOUND / 2 && (size == 0 || strings->text[size - 1] == '\0');
    for (size_t i = 0; is_sound && i < count; i++)
        is_sound = strings->starts[i] < size;
    return is_sound ? BE_OK : be_container_damaged(file, "its words or titles are out of place");
}

static be_status open_vocabulary(be_corpus *self) {
    be_stored_strings words, terms;
    const void *frequencies;
    BE_TRY(open_strings(self->file, "words", "word_starts", &words));
    size_t count = words.count;
    BE_TRY(be_container_array(self->file, "frequencies", count, sizeof(uint32_t), &frequencies));
    for (size_t word = 0; word < count; word++)
        BE_TRY(be_vocabulary_add(&self->vocabulary, be_stored_string(&words, word),
                                 ((const uint32_t *)frequencies)[word]));
    BE_TRY(open_strings(self->file, "terms", "term_starts", &terms));
    BE_TRY(be_container_array(self->file, "term_documents", terms.count, sizeof(uint32_t),
                              &frequencies));
    self->extras = (be_extras){terms.text, terms.starts, frequencies, terms.count};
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

/* What only a corpus of text has. Sequences are checked as they are decoded. */
static be_status open_texts(be_corpus *self) {
    const be_container *file = self->file;
    const void *sums, *frequencies, *starts, *bytes;
    size_t size;
    BE_TRY(open_strings(file, "leads", "lead_starts", &self->leads));
    BE_TRY(be_container_array(file, "lead_sums", self->documents, sizeof(uint32_t), &sums));
    BE_TRY(be_container_array(file, "match_documents", be_corpus_term_count(self), sizeof(uint32_t),
                              &frequencies));
    BE_TRY(be_container_array(file, "sequence_starts", self->documents + 1, sizeof(uint64_t),
                              &starts));
    BE_TRY(be_container_section(file, "sequences", 1, &bytes, &size));
    self->lead_sums = sums;
    self->match_frequencies = frequencies;
    self->sequences = (be_sequences){bytes, starts, size};
    return BE_OK;
}

/* Their mark puts any stop words first among the extras. */
static be_status find_stops(be_corpus *self) {
    uint32_t limit = (uint32_t)be_vocabulary_size(&self->vocabulary);
    while (limit < be_corpus_term_count(self) &&
           (unsigned char)be_corpus_term(self, limit)[0] <= BE_STOP_MARK)
        limit++;
    BE_TRY(BE_NEW(self->are_stops, limit));
    self->stop_limit = limit;
    for (uint32_t term = 0; term < limit; term++)
        self->are_stops[term] = be_corpus_term(self, term)[0] == BE_STOP_MARK;
    return BE_OK;
}

static be_status open_second_format(be_corpus *self) {
    BE_TRY(be_term_rules_read(self->file, &self->rules));
    BE_TRY(find_stops(self));
    BE_TRY(open_strings(self->file, "ids", "id_starts", &self->ids));
    BE_TRY(open_strings(self->file, "spellings", "spelling_starts", &self->spellings));
    const void *are_untitled = NULL;
    if (be_flag_at(self->file->meta, "has_untitled"))
        BE_TRY(be_container_array(self->file, "untitled", self->documents, 1, &are_untitled));
    self->are_untitled = are_untitled;
    return be_flag_at(self->file->meta, "has_texts") ? open_texts(self) : BE_OK;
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
    BE_TRY(open_strings(self->file, "titles", "title_starts", &self->titles));
    self->documents = self->titles.count;
    BE_TRY(open_vocabulary(self));
    if (self->file->version >= 2)
        BE_TRY(open_second_format(self));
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
    static const char *const UNREAD[] = {"vectors",   "extras", "headings", "links",
                                         "sequences", "leads",  NULL};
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
    be_term_rules_free(&corpus->rules);
    free(corpus->are_stops);
    be_container_close(corpus->file);
    free(corpus);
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
