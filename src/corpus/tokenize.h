/* Text to terms.
 *
 * A term is a run of letters with their marks, or a run of digits, in NFKC and case-folded. Scripts
 * that are written without spaces give each pair of neighbouring characters instead. A term of two
 * or more letters is a word, and only words enter a vocabulary. */
#ifndef BE_CORPUS_TOKENIZE_H
#define BE_CORPUS_TOKENIZE_H

#include "base/lexicon.h"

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

be_status be_tokenize(const char *text, size_t length, be_tokens_fn *take, void *user);

bool be_is_word(const char *term);

/* Replaces `folded` with valid UTF-8 text in the form that words have, ending in a NUL. */
be_status be_fold(const char *text, size_t length, be_buffer *folded);

#endif
