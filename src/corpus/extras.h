/* The terms outside a corpus's vocabulary: rarer words, numbers and single letters. They have no
 * embedding, and are only matched exactly. Term numbers go on from the vocabulary's. */
#ifndef BE_CORPUS_EXTRAS_H
#define BE_CORPUS_EXTRAS_H

#include "corpus/vocabulary.h"

/* In byte order, so that millions of them can be searched where a file is mapped. */
typedef struct be_extras {
    const char *text;
    const uint64_t *starts;
    const uint32_t *frequencies;
    size_t count;
} be_extras;

/* Its place among the extras, or BE_NOT_FOUND. */
uint32_t be_extras_find(const be_extras *extras, const char *term);

/* Every term that a corpus knows. */
typedef struct be_dictionary {
    const be_vocabulary *vocabulary;
    const be_extras *extras;
} be_dictionary;

/* Adds an amount of a term to a weigher that was made for the dictionary's vocabulary. */
be_status be_weigh_term(be_dictionary dictionary, uint32_t term, float amount, bool is_count,
                        be_weigher *weigher);

/* Gives a text's vector, which lies in `storage`. Unknown terms are left out. */
be_status be_weigh_text(be_dictionary dictionary, const char *text, be_weigher *weigher,
                        be_buffer *storage, be_terms *terms);

#endif
