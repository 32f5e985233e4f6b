/* Turns one of a draft's documents into the bytes that a corpus stores for it. */
#ifndef BE_CORPUS_ENCODER_H
#define BE_CORPUS_ENCODER_H

#include "corpus/draft.h"

#include <stdalign.h>

typedef enum be_piece { BE_VECTOR, BE_EXTRAS, BE_SEQUENCE, BE_LEAD, BE_PIECES } be_piece;

/* A matrix's rows have no sequence and no lead. */
typedef struct be_encoded {
    size_t sizes[BE_PIECES]; /* In bytes. The pieces follow one another. */
    float scale;
} be_encoded;

/* It serves one thread. Start from zero, and destroy it even if creating fails. */
typedef struct be_encoder {
    alignas(BE_APART) be_weigher weigher;
    uint32_t *counts; /* By term. Zero between documents. */
    be_buffer record, seen, stops;
} be_encoder;

be_status be_encoder_create(be_encoder *encoder, const be_draft *draft);
void be_encoder_destroy(be_encoder *encoder);

/* Appends to `bytes`, whose size must be a multiple of 8, and is left as one. */
be_status be_encode_document(be_encoder *encoder, const be_draft *draft, size_t document,
                             be_buffer *bytes, be_encoded *encoded);

/* Gives a title's vector, which lasts until the encoder's next use. */
be_status be_encode_title(be_encoder *encoder, const be_draft *draft, size_t document,
                          be_terms *title);

#endif
