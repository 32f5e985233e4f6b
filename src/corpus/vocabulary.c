#include "corpus/vocabulary.h"

#include "base/hash.h"
#include "base/sort.h"

#include <math.h>
#include <string.h>

/* A vector this close to length 1 is left alone, so that an exported corpus comes back the same. */
static const double UNIT_TOLERANCE = 2e-7;

double be_idf(size_t population, size_t frequency) {
    return frequency > 0 && frequency < population ? log((double)population / (double)frequency)
                                                   : 0;
}

be_status be_vocabulary_add(be_vocabulary *vocabulary, const char *word, uint32_t frequency) {
    double idf = be_idf(vocabulary->population, frequency);
    BE_TRY(be_buffer_append(&vocabulary->frequencies, &frequency, sizeof frequency));
    BE_TRY(be_buffer_append(&vocabulary->idfs, &idf, sizeof idf));
    return be_lexicon_append(&vocabulary->lexicon, word, strlen(word));
}

void be_vocabulary_free(be_vocabulary *vocabulary) {
    be_lexicon_free(&vocabulary->lexicon);
    be_buffer_free(&vocabulary->frequencies);
    be_buffer_free(&vocabulary->idfs);
}

uint64_t be_vocabulary_digest(const be_vocabulary *vocabulary, const be_buffer *words) {
    const be_buffer *counts = &vocabulary->frequencies;
    uint64_t digest = XXH3_64bits_withSeed(words->data, words->size, vocabulary->population);
    return XXH3_64bits_withSeed(counts->data, counts->size, digest);
}

be_status be_weigher_create(be_weigher *weigher, size_t vocabulary_size) {
    BE_TRY(BE_NEW(weigher->sums, vocabulary_size));
    weigher->blocks = be_divide_up(vocabulary_size, (size_t)64 * 64);
    BE_TRY(BE_NEW(weigher->block_marks, weigher->blocks));
    return BE_NEW(weigher->marks, 64 * weigher->blocks);
}

void be_weigher_destroy(be_weigher *weigher) {
    free(weigher->sums);
    free(weigher->marks);
    free(weigher->block_marks);
    be_buffer_free(&weigher->extras);
}

be_status be_weigher_add_extra(be_weigher *weigher, uint32_t term, float weight) {
    if (weight <= 0)
        return BE_OK;
    uint32_t bits;
    memcpy(&bits, &weight, sizeof bits);
    uint64_t key = (uint64_t)term << 32 | bits;
    BE_TRY(be_buffer_reserve(&weigher->extras, weigher->extras.size + 2 * sizeof key));
    return be_buffer_append(&weigher->extras, &key, sizeof key);
}

/* Returns the length of the whole vector, given the squared length of its words. */
static double finish_extras(be_buffer *extras, double squares, uint32_t *terms,
                            be_document *vector) {
    uint64_t *keys = extras->data;
    size_t count = extras->size / sizeof *keys, length = 0;
    *vector = (be_document){terms, (float *)terms, 0};
    if (count == 0)
        return sqrt(squares);
    be_sort_keys_from(32, keys, keys + count, count);
    double *sums = (void *)(keys + count);
    for (size_t i = 0; i < count; i++) {
        float weight;
        memcpy(&weight, &(uint32_t){(uint32_t)keys[i]}, sizeof weight);
        if (length == 0 || terms[length - 1] != keys[i] >> 32) {
            sums[length] = 0;
            terms[length++] = (uint32_t)(keys[i] >> 32);
        }
        sums[length - 1] += weight;
    }
    for (size_t i = 0; i < length; i++)
        squares += sums[i] * sums[i];
    float *weights = (float *)(terms + length);
    for (size_t i = 0; i < length; i++)
        weights[i] = (float)(sums[i] / sqrt(squares));
    extras->size = 0;
    *vector = (be_document){terms, weights, length};
    return sqrt(squares);
}

/* Lists the marked words in their order, and clears the marks. */
static void take_marked(be_weigher *weigher, uint32_t *words) {
    for (size_t block = 0; block < weigher->blocks; block++) {
        for (uint64_t used = weigher->block_marks[block]; used; used &= used - 1) {
            size_t place = 64 * block + (size_t)__builtin_ctzll(used);
            for (uint64_t marks = weigher->marks[place]; marks; marks &= marks - 1)
                *words++ = (uint32_t)(64 * place + (size_t)__builtin_ctzll(marks));
            weigher->marks[place] = 0;
        }
        weigher->block_marks[block] = 0;
    }
}

be_terms be_weigher_finish(be_weigher *weigher, void *entries) {
    size_t length = weigher->length;
    uint32_t *words = entries;
    take_marked(weigher, words);
    double squares = 0;
    for (size_t i = 0; i < length; i++)
        squares += weigher->sums[words[i]] * weigher->sums[words[i]];
    double scale = length == 0 || fabs(sqrt(squares) - 1) < UNIT_TOLERANCE ? 1 : 1 / sqrt(squares);
    float *weights = (float *)(words + length);
    for (size_t i = 0; i < length; i++) {
        weights[i] = (float)(weigher->sums[words[i]] * scale);
        weigher->sums[words[i]] = 0;
    }
    weigher->length = 0;
    be_terms terms = {.words = {words, weights, length}};
    double whole = finish_extras(&weigher->extras, squares, words + 2 * length, &terms.extras);
    terms.scale = whole > 0 ? (float)(sqrt(squares) / whole) : 0;
    return terms;
}
