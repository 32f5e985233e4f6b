/* How words become terms. A corpus stores its rules, so that a query is treated as its text was. */
#ifndef BE_CORPUS_TERM_RULES_H
#define BE_CORPUS_TERM_RULES_H

#include "corpus/languages.h"
#include "corpus/tokenize.h"
#include "store/container.h"

/* This opens a stop word's term, and keeps "will" apart from the stem of "willing". No word has it.
 */
enum { BE_STOP_MARK = 1, BE_LANGUAGE_SIZE = 32 };

/* Zero is the rules of format 1: plain folding, and neither stems nor stop words. */
typedef struct be_term_rules {
    be_folding folding;
    char language[BE_LANGUAGE_SIZE]; /* Empty for none. */
    bool has_stems;                  /* By the Snowball algorithm of that name. */
    be_lexicon stop_words;           /* Folded. */
} be_term_rules;

/* Each of these two fills in rules that are zero. Free them even if it fails. */
be_status be_term_rules_create(const be_language *language, be_term_rules *rules);
be_status be_term_rules_read(const be_container *file, be_term_rules *rules);
/* Writes a section, and adds to the description. */
be_status be_term_rules_write(const be_term_rules *rules, be_writer *writer, json_t *meta);
void be_term_rules_free(be_term_rules *rules);

static inline const char *be_term_rules_language(const be_term_rules *rules) {
    return rules->language[0] != '\0' ? rules->language : "none";
}

/* It serves one thread and one set of rules. Start from zero. */
typedef struct be_stemmer {
    struct sb_stemmer *snowball;
    be_buffer term;
} be_stemmer;

/* Gives a folded word's term, which ends in a NUL and lasts until the stemmer's next use. */
be_status be_make_term(const be_term_rules *rules, const char *word, be_stemmer *stemmer,
                       be_text *term);
void be_stemmer_free(be_stemmer *stemmer);

#endif
