/* Text to tokens, which term_rules.h turns into terms.
 *
 * A token is a run of letters with their marks, or a run of digits, in NFKC and case-folded.
 * Scripts that are written without spaces give each pair of neighbouring characters instead. A
 * token of two or more letters is a word, and only words enter a vocabulary. */
#ifndef BE_CORPUS_TOKENIZE_H
#define BE_CORPUS_TOKENIZE_H

#include "base/lexicon.h"
#include "stream/lines.h"

/* Corpora record which of these made their terms, so none may ever change. */
typedef enum be_folding {
    BE_FOLD_PLAIN, /* No more than the above. */
    /* Also drops the marks that people do not type. Korean gives pairs and each word's first
     * syllable, which parts it from its particles; a Han character is a token beside its pairs. */
    BE_FOLD_TYPED,
    BE_FOLD_TURKIC /* The same, with I as the capital of the dotless i. */
} be_folding;

/* A word of up to BE_SHORT_KEY bytes is its key; only a longer one has `text`. */
typedef struct be_token {
    be_key key;
    const char *text;
} be_token;

static inline const char *be_token_text(const be_token *token) {
    return token->text ? token->text : (const char *)&token->key;
}

/* Tokens come in runs, so that their look-ups can overlap. They last only for the call. */
typedef be_status be_tokens_fn(const be_token *tokens, size_t count, void *user);

be_status be_tokenize(be_folding folding, const char *text, size_t length, be_tokens_fn *take,
                      void *user);

/* Takes `rest` past its next run of letters, marks and digits, which is empty at the end. No token
 * reaches over two runs. */
be_text be_take_run(be_text *rest);

bool be_is_word(const char *term);

/* Replaces `folded` with valid UTF-8 text in the form that words have, ending in a NUL. */
be_status be_fold(const char *text, size_t length, be_buffer *folded);
/* The same, and then drops the marks that the folding does. */
be_status be_fold_by(be_folding folding, const char *text, size_t length, be_buffer *folded);

#endif
