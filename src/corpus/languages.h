/* The languages that a corpus can be built in. */
#ifndef BE_CORPUS_LANGUAGES_H
#define BE_CORPUS_LANGUAGES_H

#include "base/error.h"

#include <stdbool.h>

typedef struct be_language {
    const char *name;  /* Snowball's, where that has a stemmer. */
    const char *codes; /* This and the stop words have spaces between them. */
    bool has_stems, is_turkic;
    const char *stop_words;
} be_language;

/* Takes a name or a code, in any case and with any region: "French", "fr", "fr-CA", "none". Gives
 * NULL for one that is unknown. */
const be_language *be_language_find(const char *name);

/* The same, but an unknown one is an error that lists the known. */
be_status be_language_need(const char *name, const be_language **language);

#endif
