/* Each document's terms in their order, as numbers of seven bits a byte (LEB128).
 *
 * A record holds the count of the title's terms, and those; the count of the text's distinct stop
 * words, and each with how often it comes; and then the text's other terms. Stop words are nearly
 * half of a text, and nothing needs their places. */
#ifndef BE_CORPUS_SEQUENCES_H
#define BE_CORPUS_SEQUENCES_H

#include "base/memory.h"

#include <stdbool.h>

typedef struct be_sequences {
    const unsigned char *bytes;
    const uint64_t *starts; /* One more than there are documents. NULL: there are no sequences. */
    size_t size;
} be_sequences;

typedef struct be_numbers {
    const uint32_t *values;
    size_t count;
} be_numbers;

typedef struct be_sequence {
    be_numbers title, text;
    be_numbers stops; /* A term, its count, the next term, and so on. */
} be_sequence;

/* Appends a record. */
be_status be_sequence_encode(be_sequence sequence, be_buffer *bytes);

/* Replaces the contents of `storage`, where the arrays then lie. BE_ERROR_INPUT, with no message,
 * for a record that is malformed or has a term of `term_count` or more. */
be_status be_sequence_decode(const be_sequences *sequences, size_t document, size_t term_count,
                             be_buffer *storage, be_sequence *sequence);

#endif
