/* MediaWiki's markup: its links, and its prose. All of it takes linear time, whatever the text. */
#ifndef BE_CORPUS_WIKI_MARKUP_H
#define BE_CORPUS_WIKI_MARKUP_H

#include "stream/lines.h"

/* Each function that has a buffer replaces its contents, and ends them with a NUL. */

/* Removes comments, and defuses the markup within <nowiki> and <pre>. The others need this first.
 */
be_status be_markup_uncomment(be_text markup, be_buffer *plain);

/* Takes `rest` up to the next link, wherever that stands, and gives its target without the anchor
 * and the label. False if there is none. */
bool be_markup_next_link(be_text *rest, be_text *target);

/* Strips templates, tables, references, tags, addresses and the links' own markup. What is opened
 * and never closed stays text, as it does on the wiki. `category` is that namespace's local name.
 */
be_status be_markup_strip(be_text markup, const char *category, be_buffer *prose);

/* Replaces character entities. */
be_status be_markup_unescape(be_text markup, be_buffer *plain);

#endif
