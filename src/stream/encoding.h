/* Text is UTF-8, in which any byte that does not belong is read as Windows-1252. */
#ifndef BE_STREAM_ENCODING_H
#define BE_STREAM_ENCODING_H

#include "base/memory.h"

#include <stdbool.h>

/* Decodes the character at `text`, which is before `end`. Returns its length in bytes. */
size_t be_decode_character(const char *text, const char *end, int32_t *character);

bool be_is_ascii(const char *text, size_t length);
bool be_is_utf8(const char *text, size_t length);
/* Says that Windows-1252 is assumed for an input, and names the option that settles it. */
void be_note_windows_1252(const char *name);
/* Whether two strings have the same characters, although one may be UTF-8 and the other not. */
bool be_same_characters(const char *a, const char *b);

/* Appends text as valid UTF-8. */
be_status be_append_utf8(be_buffer *buffer, const char *text, size_t length);
/* The same, with a space for each control character and no-break space. */
be_status be_append_printable(be_buffer *buffer, const char *text, size_t length);
/* Maps valid UTF-8, which ends in a NUL, under utf8proc's options. */
be_status be_map_unicode(be_buffer *text, unsigned options);

#endif
