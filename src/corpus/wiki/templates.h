/* The few templates whose arguments are part of a sentence. */
#ifndef BE_CORPUS_WIKI_TEMPLATES_H
#define BE_CORPUS_WIKI_TEMPLATES_H

#include <stddef.h>

/* Takes what stood between a template's braces, and overwrites it with what a reader sees of it:
 * the number of `formatnum`, the quantity of `convert`, or nothing. Returns that length. */
size_t be_template_shown(char *text, size_t length);

#endif
