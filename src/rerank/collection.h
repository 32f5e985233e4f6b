#ifndef BE_RERANK_COLLECTION_H
#define BE_RERANK_COLLECTION_H

#include "table/classes.h"

#include <besteffort/rerank.h>

typedef struct be_owned_collection {
    be_collection shown;
    be_lexicon names;
    const char **pointers;
    be_labels labels;
    char *path; /* Of the file that says how many items there are. */
} be_owned_collection;

/* Reads the classes of items whose names are in the file `owner`. Names that repeat say nothing. */
be_status be_collection_read_classes(const char *classes, const char *owner,
                                     const char *const *names, size_t count,
                                     be_collection **collection);

/* BE_NOT_FOUND if no item has the name. */
static inline uint32_t be_find_item(const be_collection *collection, be_text name) {
    return collection ? be_lexicon_find(&((const be_owned_collection *)collection)->names,
                                        be_key_of(name.data, name.length))
                      : BE_NOT_FOUND;
}

#endif
