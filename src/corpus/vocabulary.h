/* Words with their document frequencies, and the weighting of vectors by them. */
#ifndef BE_CORPUS_VOCABULARY_H
#define BE_CORPUS_VOCABULARY_H

#include "base/lexicon.h"

#include <besteffort/corpus.h>

/* Zero is an empty vocabulary. */
typedef struct be_vocabulary {
    be_lexicon lexicon;
    be_buffer frequencies; /* Of uint32_t: in how many documents each word is. */
    be_buffer idfs;        /* Of double. */
    size_t population;     /* The documents that were counted. Set it before adding words. */
} be_vocabulary;

double be_idf(size_t population, size_t frequency);

be_status be_vocabulary_add(be_vocabulary *vocabulary, const char *word, uint32_t frequency);
void be_vocabulary_free(be_vocabulary *vocabulary);

static inline size_t be_vocabulary_size(const be_vocabulary *vocabulary) {
    return vocabulary->lexicon.strings.count;
}

static inline uint32_t be_vocabulary_frequency(const be_vocabulary *vocabulary, size_t word) {
    return ((const uint32_t *)vocabulary->frequencies.data)[word];
}

static inline double be_vocabulary_idf(const be_vocabulary *vocabulary, size_t word) {
    return ((const double *)vocabulary->idfs.data)[word];
}

/* Covers the words, spelt as given, and their IDFs: what a model belongs to. */
uint64_t be_vocabulary_digest(const be_vocabulary *vocabulary, const be_buffer *words);

/* A vector over all terms, of length 1: `scale` times `words`, which has length 1 itself, and then
 * the terms outside the vocabulary. */
typedef struct be_terms {
    be_document words, extras;
    float scale;
} be_terms;

/* Sums a document's weights by term, then gives its vector. Start from zero. */
typedef struct be_weigher {
    double *sums;
    /* A bit for each word that has a sum, and one for each 64 of those. They stand for a sort. */
    uint64_t *marks, *block_marks;
    size_t blocks, length;
    be_buffer
        extras; /* Each uint64_t is a term above its weight. There is room to sort these too. */
} be_weigher;

be_status be_weigher_create(be_weigher *weigher, size_t vocabulary_size);
void be_weigher_destroy(be_weigher *weigher);

static inline void be_weigher_add(be_weigher *weigher, uint32_t word, double weight) {
    if (weight <= 0)
        return;
    weigher->length += (~weigher->marks[word / 64] >> word % 64) & 1;
    weigher->marks[word / 64] |= UINT64_C(1) << word % 64;
    weigher->block_marks[word / 64 / 64] |= UINT64_C(1) << word / 64 % 64;
    weigher->sums[word] += weight;
}

be_status be_weigher_add_extra(be_weigher *weigher, uint32_t term, float weight);

static inline size_t be_weigher_bytes(const be_weigher *weigher) {
    return weigher->length * sizeof(uint64_t) + weigher->extras.size;
}

/* Writes the words, their weights, the extras and theirs, in at most be_weigher_bytes. Leaves the
 * weigher empty. */
be_terms be_weigher_finish(be_weigher *weigher, void *entries);

#endif
