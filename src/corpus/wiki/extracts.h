/* What wikiextractor makes of a dump: <doc> elements that are not quite XML, or JSON Lines. */
#ifndef BE_CORPUS_WIKI_EXTRACTS_H
#define BE_CORPUS_WIKI_EXTRACTS_H

#include "corpus/fields.h"

bool be_is_extract(be_text head);

/* Reads the next element. At the end, the lines have no data. */
be_status be_extract_read(be_lines *lines, bool allows_truncation, be_buffer *storage,
                          be_raw_document *document);

/* Undoes the escapes and the markup that are left in a text, and records any links that --links
 * kept. The text may be in `prose`, which this replaces. */
be_status be_extract_clean(be_page_reader *links, be_text title, be_text text, be_buffer *scratch,
                           be_buffer *prose);

#endif
