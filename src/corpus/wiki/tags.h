/* The tags of HTML and of MediaWiki's extensions, and what each does to the text around it. */
#ifndef BE_CORPUS_WIKI_TAGS_H
#define BE_CORPUS_WIKI_TAGS_H

#include "stream/lines.h"

typedef enum be_tag_kind {
    BE_NO_TAG,       /* The < is a sign. */
    BE_INLINE_TAG,   /* It may stand within a word. */
    BE_SCRIPT_TAG,   /* The same, for a subscript or a superscript. */
    BE_PARTING_TAG,  /* It parts words. */
    BE_VERBATIM_TAG, /* Its contents are no markup. */
    BE_OPAQUE_TAG    /* Its contents are no prose. */
} be_tag_kind;

typedef struct be_tag {
    be_tag_kind kind;
    be_text name;
    const char *end;
    bool opens;
    size_t number; /* Among the known tags. */
} be_tag;

/* Which closing tags the rest of a text lacks, so that it is searched only once. Start from zero.
 */
typedef struct be_missing_closers {
    bool of[128];
} be_missing_closers;

/* BE_NO_TAG for a name that is unknown. */
be_tag_kind be_tag_kind_of(be_text name);

/* Reads what starts with the < at `at`. */
be_tag be_read_tag(const char *at, const char *end);

/* Where the tag that closes a known one starts, or NULL. */
const char *be_find_closer(be_tag opener, const char *end, be_missing_closers *missing);

#endif
