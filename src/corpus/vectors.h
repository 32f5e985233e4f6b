/* The documents' sparse vectors: as a corpus stores them, or without their light words. */
#ifndef BE_CORPUS_VECTORS_H
#define BE_CORPUS_VECTORS_H

#include <besteffort/corpus.h>

typedef struct be_vectors {
    const uint64_t *starts;  /* Of each document, in entries; one more than there are documents. */
    const uint32_t *entries; /* A document's words, then its weights. */
    void *owned;             /* NULL if both are borrowed. */
} be_vectors;

static inline be_document be_vectors_get(const be_vectors *vectors, size_t document) {
    size_t length = vectors->starts[document + 1] - vectors->starts[document];
    const uint32_t *words = vectors->entries + 2 * vectors->starts[document];
    return (be_document){words, (const float *)(words + length), length};
}

/* The place of the first word that is at least `word`, or the length. */
static inline size_t be_first_at_least(be_document vector, size_t word) {
    size_t place = 0, left = vector.length;
    for (; left > 1; left -= left / 2)
        place += vector.words[place + left / 2 - 1] < word ? left / 2 : 0;
    return place + (left == 1 && vector.words[place] < word);
}

size_t be_count_heavy_words(be_document document, double threshold);

/* Copies the entries that weigh at least `threshold`, and returns their count. Each array needs
 * room for one more than that. */
size_t be_keep_heavy_words(be_document document, double threshold, uint32_t *words, float *weights);

/* The same for a whole corpus, which it borrows from if nothing is dropped. Free `owned`. */
be_status be_vectors_drop_light(const be_corpus *corpus, double threshold, be_vectors *heavy);

#endif
