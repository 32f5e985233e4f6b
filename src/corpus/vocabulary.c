#include "corpus/vocabulary.h"

#include "base/hash.h"
#include "base/sort.h"

#include <math.h>
#include <string.h>

/* A vector this close to length 1 is left alone, so that an exported corpus comes back the same. */
static const double UNIT_TOLERANCE = 2e-7;

be_status be_vocabulary_add(be_vocabulary *vocabulary, const char *word, uint32_t frequency) {
    double idf = frequency > 0 && frequency < vocabulary->population
                     ? log((double)vocabulary->population / frequency)
                     : 0;
    BE_TRY(be_buffer_append(&vocabulary->frequencies, &frequency, sizeof frequency));
    BE_TRY(be_buffer_append(&vocabulary->idfs, &idf, sizeof idf));
    return be_lexicon_append(&vocabulary->lexicon, word, strlen(word));
}

void be_vocabulary_free(be_vocabulary *vocabulary) {
    be_lexicon_free(&vocabulary->lexicon);
    be_buffer_free(&vocabulary->frequencies);
    be_buffer_free(&vocabulary->idfs);
}

uint64_t be_vocabulary_digest(const be_vocabulary *vocabulary) {
    const be_buffer *words = &vocabulary->lexicon.strings.text, *counts = &vocabulary->frequencies;
    uint64_t digest = XXH3_64bits_withSeed(words->data, words->size, vocabulary->population);
    return XXH3_64bits_withSeed(counts->data, counts->size, digest);
}

be_status be_weigher_create(be_weigher *weigher, size_t vocabulary_size) {
    BE_TRY(BE_NEW(weigher->sums, vocabulary_size));
    weigher->words = be_allocate_untouched(2 * vocabulary_size, sizeof *weigher->words);
    return weigher->words ? BE_OK : BE_ERROR_MEMORY;
}

void be_weigher_destroy(be_weigher *weigher) {
    free(weigher->sums);
    free(weigher->words);
}

be_document be_weigher_finish(be_weigher *weigher, void *entries) {
    size_t length = weigher->length;
    be_sort_keys(weigher->words, weigher->words + length, length);
    double squares = 0;
    for (size_t i = 0; i < length; i++)
        squares += weigher->sums[weigher->words[i]] * weigher->sums[weigher->words[i]];
    double scale = length == 0 || fabs(sqrt(squares) - 1) < UNIT_TOLERANCE ? 1 : 1 / sqrt(squares);
    uint32_t *words = entries;
    float *weights = (float *)(words + length);
    for (size_t i = 0; i < length; i++) {
        words[i] = (uint32_t)weigher->words[i];
        weights[i] = (float)(weigher->sums[words[i]] * scale);
        weigher->sums[words[i]] = 0;
    }
    weigher->length = 0;
    return (be_document){words, weights, length};
}
