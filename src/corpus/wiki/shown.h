/* What a reader sees of a link, or of a rule for converting between scripts. Each function takes
 * what stood between the brackets, overwrites it with that, and returns the length. */
#ifndef BE_CORPUS_WIKI_SHOWN_H
#define BE_CORPUS_WIKI_SHOWN_H

#include "corpus/wiki/site.h"

/* Its label, its target, nothing, or an image's caption as an aside, which may be 2 bytes longer.
 */
size_t be_link_shown(const be_wiki_site *site, char *text, size_t length);

/* The text in each script, without the flags and the scripts' codes. */
size_t be_conversion_shown(char *text, size_t length);

#endif
