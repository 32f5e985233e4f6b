/* An open corpus, for the library's own use. */
#ifndef BE_CORPUS_CORPUS_H
#define BE_CORPUS_CORPUS_H

#include "corpus/extras.h"
#include "corpus/links.h"
#include "corpus/vectors.h"
#include "corpus/vocabulary.h"
#include "store/container.h"

struct be_corpus {
    be_container *file;
    size_t documents, articles;
    bool is_outline; /* It has only its titles and terms, and no vectors or links. */
    bool has_words;  /* A matrix may come without them; its columns are then named #1, #2... */
    be_vectors vectors, extra_vectors;
    const float *scales;
    be_vectors headings; /* The titles' vectors, over all terms. */
    const char *titles;
    const uint64_t *title_starts;
    be_vocabulary vocabulary;
    be_extras extras;
    be_links *links;
};

/* Makes a corpus of a container, which it takes over. */
be_status be_corpus_load(be_container *file, bool is_outline, be_corpus **corpus);

static inline be_dictionary be_corpus_dictionary(const be_corpus *corpus) {
    return (be_dictionary){&corpus->vocabulary, &corpus->extras};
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

be_status be_corpus_index_titles(const be_corpus *corpus, be_title_index *index);

/* Writes the description and the links: the sections in which a split differs from its source. */
be_status be_corpus_write_links(be_writer *writer, json_t *meta, const be_links *links);

/* Writes a title on each line. A title is escaped only where it would not be read back. */
void be_corpus_print_titles(const be_corpus *corpus, be_output *output);

#endif
