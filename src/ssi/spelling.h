/* Corrects the spelling of typed words, by the corpus's own. */
#ifndef BE_SSI_SPELLING_H
#define BE_SSI_SPELLING_H

#include "ssi/count_lists.h"

enum { BE_MOST_LETTERS = 96, BE_LONGEST_RESPELT = 32, BE_GRAM_BITS = 20 };

/* How the vocabulary's words are spelt. */
typedef struct be_speller {
    int32_t letters[BE_MOST_LETTERS];      /* The most common ones. */
    int32_t bare_letters[BE_MOST_LETTERS]; /* Each of those without its accent. */
    size_t letter_count;
    unsigned char
        grams[1 << BE_GRAM_BITS >> 3]; /* A bit for the hash of any four letters in a row. */
} be_speller;

/* Free it. */
be_status be_speller_create(const be_corpus *corpus, be_speller **speller);

typedef struct be_correction {
    uint32_t term; /* The word's own, if it stays as it is. */
    char spelling[4 * (BE_LONGEST_RESPELT + 1) + 1];
} be_correction;

/* A word of five letters or more that at most two documents have becomes its most common neighbour
 * at one edit, if that is five times as common. Swapping two letters is one edit. A word that some
 * document has is taken for a slip only if one of those has the neighbour too. Before all that, a
 * rare word is tried with accents. */
be_status be_correct_word(const be_corpus *corpus, const be_speller *speller,
                          const be_count_lists *lists, const be_typed_word *word,
                          be_analyzer *analyzer, be_correction *correction);

#endif
