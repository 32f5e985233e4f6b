/* An open corpus, for the library's own use.
 *
 * Terms are numbered from 0: first the vocabulary's words, which have embeddings, then the extras.
 * A stop word is a term like any other, in the vocabulary if it is common enough, and
 * be_corpus_is_stop tells it apart. The TF-IDF vectors cover a document's text, without its title.
 *
 * What typed search can have of a corpus depends on how that was made. Every call works on all:
 *
 *                    format 2, of text    format 1, of text          of a matrix
 *   counts           exact                recovered from weights     estimated from weights
 *   order of terms   the text's           shuffled                   shuffled
 *   frequencies      of title and text    of the text                of the columns
 *   stems, stops     by its language      none                       only with --language
 *   ids              given, or titles     the titles                 given, or titles
 *   leads            yes                  empty                      empty
 *
 * Counts that come from weights lack the terms that every document has, as these weigh nothing. A
 * matrix without words (`has_words`) matches no typed text but that of its titles. */
#ifndef BE_CORPUS_CORPUS_H
#define BE_CORPUS_CORPUS_H

#include "corpus/extras.h"
#include "corpus/links.h"
#include "corpus/sequences.h"
#include "corpus/vectors.h"
#include "corpus/vocabulary.h"
#include "store/container.h"

typedef struct be_stored_strings {
    const char *text;
    const uint64_t *starts;
    size_t count;
} be_stored_strings;

/* Empty for one that is not stored. */
static inline const char *be_stored_string(const be_stored_strings *strings, size_t index) {
    return index < strings->count ? strings->text + strings->starts[index] : "";
}

struct be_corpus {
    be_container *file;
    size_t documents, articles;
    bool is_outline; /* It has only its titles and terms, and no vectors or links. */
    bool has_words;  /* A matrix may come without them; its columns are then named #1, #2... */
    be_vectors vectors, extra_vectors;
    const float *scales;
    be_vectors headings;                             /* The titles' vectors, over all terms. */
    be_stored_strings titles, ids, leads, spellings; /* All but the titles may have none. */
    const uint8_t *are_untitled; /* By document. NULL if every title is a real one. */
    const uint32_t *lead_sums;
    be_sequences sequences;
    const uint32_t *match_frequencies; /* By term. NULL without sequences. */
    be_term_rules rules;
    bool *are_stops; /* By term, up to the limit, past which there are none. */
    size_t stop_limit;
    be_vocabulary vocabulary;
    be_extras extras;
    be_links *links;
};

/* Makes a corpus of a container, which it takes over. */
be_status be_corpus_load(be_container *file, bool is_outline, be_corpus **corpus);

static inline be_dictionary be_corpus_dictionary(const be_corpus *corpus) {
    return (be_dictionary){&corpus->vocabulary, &corpus->extras, &corpus->rules};
}

static inline size_t be_corpus_term_count(const be_corpus *corpus) {
    return be_vocabulary_size(&corpus->vocabulary) + corpus->extras.count;
}

static inline be_terms be_corpus_terms(const be_corpus *corpus, size_t document) {
    return (be_terms){be_vectors_get(&corpus->vectors, document),
                      be_vectors_get(&corpus->extra_vectors, document), corpus->scales[document]};
}

/* These fail for an outline, and for a matrix whose columns have no words. */
be_status be_corpus_need_vectors(const be_corpus *corpus);
be_status be_corpus_need_words(const be_corpus *corpus);

static inline be_document be_corpus_vector(const be_corpus *corpus, size_t document) {
    return be_vectors_get(&corpus->vectors, document);
}

static inline size_t be_corpus_entries(const be_corpus *corpus) {
    return corpus->vectors.starts[corpus->documents];
}

/* Terms. An outline has all of these. */

/* What identifies a term among corpora of one language: its stem, or a stop word behind
 * BE_STOP_MARK. It is not for people to read. be_dictionary_find is its inverse. */
const char *be_corpus_term(const be_corpus *corpus, uint32_t term);
/* The folded word that most often gave the term: "volcanic" for "volcan". */
const char *be_corpus_spelling(const be_corpus *corpus, uint32_t term);

static inline bool be_corpus_is_stop(const be_corpus *corpus, uint32_t term) {
    return term < corpus->stop_limit && corpus->are_stops[term];
}

/* How many of be_corpus_population documents have the term. It can be 0 for a borrowed word. */
uint32_t be_corpus_frequency(const be_corpus *corpus, uint32_t term);
size_t be_corpus_population(const be_corpus *corpus);

/* A document's terms. These fail for an outline. Threads may call them at once, each with its own
 * buffer, whose contents are replaced. */

/* What BM25 needs: the title and the text together, with the extras and the stop words. */
typedef struct be_term_counts {
    const uint32_t *terms, *counts; /* By rising term. */
    size_t count;
    size_t length; /* The sum of the counts, without those of stop words. */
} be_term_counts;

/* The arrays lie in `storage`. A call takes some 20 ns for each word of the document. */
be_status be_corpus_count_terms(const be_corpus *corpus, size_t document, be_buffer *storage,
                                be_term_counts *counts);

/* Fills a buffer with uint32_t: the text's terms in their order, with extras but no stop words. A
 * span for training is any slice of it. Where the order is unknown, the terms come as often as they
 * are counted, in a fixed shuffle, so that a slice is a draw from the counts. */
be_status be_corpus_text_terms(const be_corpus *corpus, size_t document, be_buffer *terms);

/* Likewise the title's terms, with its stop words. Where the order is unknown, each comes once. */
be_status be_corpus_title_terms(const be_corpus *corpus, size_t document, be_buffer *terms);
/* Empty where an id or a number only stands in for a title. */
const char *be_corpus_searched_title(const be_corpus *corpus, size_t document);

/* Typed text: be_analyze and be_find_word, in extras.h, take be_corpus_dictionary(corpus). To
 * compare whole titles as typed text is compared, fold both with be_fold_by(corpus->rules.folding).
 */

/* Adds the titles and the ids. */
be_status be_corpus_index_titles(const be_corpus *corpus, be_title_index *index);

/* Writes the description and the links: the sections in which a split differs from its source. */
be_status be_corpus_write_links(be_writer *writer, json_t *meta, const be_links *links);

/* Writes a title on each line, or the id where that is empty. */
void be_corpus_print_titles(const be_corpus *corpus, be_output *output);

#endif
