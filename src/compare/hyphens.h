#ifndef BE_COMPARE_HYPHENS_H
#define BE_COMPARE_HYPHENS_H

#include "stream/lines.h"

/* Appends typeset text to `joined`, with the words that were broken at the ends of lines made
 * whole. */
be_status be_join_broken_words(be_text text, be_buffer *joined);

#endif
