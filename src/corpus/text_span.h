/* A few consecutive terms of a document's text, found without decoding the rest. */
#ifndef BE_CORPUS_TEXT_SPAN_H
#define BE_CORPUS_TEXT_SPAN_H

#include "corpus/corpus.h"

/* Fills a buffer with `length` of the terms that be_corpus_text_terms gives, or with all if there
 * are fewer. `place`, from 0 to below 1, says how far along its possible starts the span begins. */
be_status be_corpus_text_span(const be_corpus *corpus, size_t document, size_t length, double place,
                              be_buffer *terms);

#endif
