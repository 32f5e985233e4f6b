/* A document's lead: the opening of its prose, from which snippets are cut. */
#ifndef BE_CORPUS_LEAD_H
#define BE_CORPUS_LEAD_H

#include "stream/lines.h"

/* Replaces the buffer's contents with one line of valid UTF-8, and ends them with a NUL. */
be_status be_make_lead(be_text text, be_buffer *lead);

uint32_t be_lead_checksum(const char *lead);

#endif
