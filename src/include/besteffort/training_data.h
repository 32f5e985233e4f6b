/* Ratings and running text, for algorithms of the user's own. dataset.h has labelled samples. */
#ifndef BESTEFFORT_TRAINING_DATA_H
#define BESTEFFORT_TRAINING_DATA_H

#include <besteffort/loop.h>

/* Owned by the library; later versions may add fields. */
typedef struct be_ratings {
    size_t count;
    const be_cell *cells;
    size_t rows[2];     /* One past the highest user, and item. */
    const char *digest; /* A line for be_algorithm.settings that identifies this data. */
} be_ratings;

/* Reads rows of user, item and rating, compressed or not. Users and items are whole numbers from 0.
 * A header's names say which column is which, and a note says what was understood. */
BE_API be_status be_ratings_read(const char *path, be_ratings **ratings);
BE_API void be_ratings_destroy(be_ratings *ratings);

/* A longer line is cut into several sentences. */
#define BE_MAX_SENTENCE 1000

/* Owned by the library; later versions may add fields. */
typedef struct be_sentences {
    size_t count;
    /* Sentence i has the tokens from starts[i] up to starts[i + 1]. A token is a word's number. */
    const size_t *starts;
    const uint32_t *tokens;
    size_t words; /* Numbered from the commonest. */
    const char *const *spellings;
    const size_t *frequencies;
    const char *digest;
} be_sentences;

/* Reads a sentence a line, compressed or not. As in word2vec, a word is whatever lies between
 * blanks. Words that occur fewer than `min_count` times are left out. */
BE_API be_status be_sentences_read(const char *path, size_t min_count, be_sentences **sentences);
BE_API void be_sentences_destroy(be_sentences *sentences);

#endif
