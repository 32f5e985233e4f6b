/* The keywords that MediaWiki 1.39 and Wikimedia's wikis accept beside those that a dump lists.
 * Each list has a bar before and after every entry. */
#ifndef BE_CORPUS_WIKI_KEYWORDS_H
#define BE_CORPUS_WIKI_KEYWORDS_H

/* The first list is English, which every wiki accepts. The rest are all other languages', in byte
 * order, cut at the length that C promises for a string. An entry has # for a number, and ends in =
 * if any value may follow. */
extern const char *const BE_IMAGE_OPTIONS[8];

/* A language's code, a colon, and a name of the category namespace in lower case. */
extern const char BE_CATEGORY_ALIASES[];

#endif
