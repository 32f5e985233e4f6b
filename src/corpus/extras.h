/* The terms outside a corpus's vocabulary: rarer words, numbers and single letters. They have no
 * embedding, and are only matched exactly. Term numbers go on from the vocabulary's. */
#ifndef BE_CORPUS_EXTRAS_H
#define BE_CORPUS_EXTRAS_H

#include "corpus/term_rules.h"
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
    const be_term_rules *rules;
} be_dictionary;

/* The number of a term that is written as be_corpus_term gives it, or BE_NOT_FOUND. */
uint32_t be_dictionary_find(be_dictionary dictionary, const char *term);

typedef struct be_typed_word {
    uint32_t term; /* BE_NOT_FOUND if the corpus lacks it. */
    bool is_stop;
    /* Its bytes in the text. In scripts that give pairs of characters, words overlap. */
    size_t start, length;
    const char *folded; /* In the form that be_corpus_spelling has. */
} be_typed_word;

/* Turns typed text into terms. It serves one thread and one corpus. Start from zero. */
typedef struct be_analyzer {
    const be_typed_word *words; /* Those of the latest text, in its order. */
    size_t count;
    be_stemmer stemmer;
    be_buffer storage;
    be_strings folded;
} be_analyzer;

/* Sets the analyzer's words, by the rules that made the corpus's terms. */
be_status be_analyze(be_dictionary dictionary, be_text text, be_analyzer *analyzer);

/* The term of one folded word, such as a candidate spelling, or BE_NOT_FOUND. It costs a stemming,
 * about half a microsecond, and leaves the analyzer's words as they are. */
be_status be_find_word(be_dictionary dictionary, const char *folded, be_analyzer *analyzer,
                       uint32_t *term);
void be_analyzer_free(be_analyzer *analyzer);

/* Adds an amount of a term to a weigher that was made for the dictionary's vocabulary. */
be_status be_weigh_term(be_dictionary dictionary, uint32_t term, float amount, bool is_count,
                        be_weigher *weigher);

/* Gives a text's vector, which lies in `storage`. Unknown terms are left out. */
be_status be_weigh_text(be_dictionary dictionary, const char *text, be_weigher *weigher,
                        be_buffer *storage, be_terms *terms);

#endif
