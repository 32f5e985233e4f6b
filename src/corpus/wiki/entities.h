/* HTML's character references, as in &eacute; and &#233;. */
#ifndef BE_CORPUS_WIKI_ENTITIES_H
#define BE_CORPUS_WIKI_ENTITIES_H

#include "stream/lines.h"

/* At an ampersand: copies an entity's character, or else the ampersand, and moves both pointers on.
 * It writes no more than it reads. */
void be_copy_entity(const char **at, const char *end, char **out);

/* Replaces the buffer's contents, and ends them with a NUL. */
be_status be_decode_entities(be_text text, be_buffer *plain);

/* Decodes in place only what libxml2 would not: HTML 5's names, and the numbers 128 to 159. */
void be_decode_later_entities(be_buffer *page);

#endif
