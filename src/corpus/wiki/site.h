/* A wiki's settings, and the keywords that its language adds to the markup. */
#ifndef BE_CORPUS_WIKI_SITE_H
#define BE_CORPUS_WIKI_SITE_H

#include "stream/lines.h"

enum { BE_SITE_NAME = 96 };

/* Zero is a wiki of which nothing is known. It holds only bytes, so it can lie anywhere. */
typedef struct be_wiki_site {
    char database[BE_SITE_NAME], language[32];
    char category[BE_SITE_NAME], file[BE_SITE_NAME]; /* As be_namespace_key gives them. */
    bool is_case_sensitive;  /* It tells titles apart by their first letter's case too. */
    bool has_dotted_capital; /* The capital of i is İ. */
    bool has_variants;       /* Its pages are converted between scripts. */
} be_wiki_site;

void be_site_set_language(be_wiki_site *site, be_text code);

/* Writes what all spellings of a namespace's name have in common; nothing if it is too long. */
void be_namespace_key(be_text name, char key[BE_SITE_NAME]);

typedef enum be_namespace { BE_OTHER_SPACE, BE_FILE_SPACE, BE_CATEGORY_SPACE } be_namespace;

be_namespace be_site_namespace(const be_wiki_site *site, be_text prefix);

/* Whether a part of an image's link, between pipes, is a size or the like, and so no caption. */
bool be_is_image_option(const be_wiki_site *site, be_text part);

#endif
