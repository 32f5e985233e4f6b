/* A document's lead: the opening of its prose, from which snippets are cut. */
#ifndef BE_CORPUS_LEAD_H
#define BE_CORPUS_LEAD_H

#include "stream/lines.h"

/* Control characters with which a reader of markup sets off what is text but no prose: a caption or
 * a menu, and a line that is an item of a list or is indented. */
enum { BE_ASIDE_START = 0x0e, BE_ASIDE_END = 0x0f, BE_ITEM_START = 0x10 };

/* Replaces the buffer's contents with one line of valid UTF-8, and ends them with a NUL. */
be_status be_make_lead(be_text text, be_buffer *lead);

uint32_t be_lead_checksum(const char *lead);

#endif
