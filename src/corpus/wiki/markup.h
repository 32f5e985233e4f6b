/* MediaWiki's markup: its links, and its prose. Time is linear in the text, whatever it holds.
 * Each function replaces its buffer's contents, and ends them with a NUL. */
#ifndef BE_CORPUS_WIKI_MARKUP_H
#define BE_CORPUS_WIKI_MARKUP_H

#include "corpus/wiki/site.h"

/* Drops comments, and blanks out the markup within <nowiki> and <pre>. The rest take its result. */
be_status be_markup_uncomment(be_text markup, be_buffer *plain);

/* Takes the next link off `rest`, wherever it stands, and gives its target without any anchor. */
bool be_markup_next_link(be_text *rest, be_text *target);

/* Leaves what a reader sees as prose, with the marks of corpus/lead.h. */
be_status be_markup_strip(be_text markup, const be_wiki_site *site, be_buffer *prose);

#endif
