/* Numbers distinct strings in the order that they are added. Zero is an empty lexicon. */
#ifndef BE_BASE_LEXICON_H
#define BE_BASE_LEXICON_H

#include "base/string_list.h"

#define BE_NOT_FOUND UINT32_MAX

enum { BE_SHORT_KEY = 15 };

/* A short string itself, padded with zeros, or 120 bits of a longer one's hash. So a look-up
 * compares two words and follows no pointer. Strings hold no NUL. */
typedef struct be_key {
    uint64_t low, high;
} be_key;

typedef struct be_slot {
    be_key key;
    uint32_t number; /* Plus one; 0 is a free slot. */
    uint32_t tally;  /* The owner may count here, in a line that the look-up has fetched. */
} be_slot;

typedef struct be_lexicon {
    be_slot *slots;
    size_t mask;
    be_strings strings;
} be_lexicon;

be_key be_key_of(const char *text, size_t length);

static inline size_t be_key_hash(be_key key) {
    __uint128_t product = (__uint128_t)(key.low ^ UINT64_C(0x9e3779b97f4a7c15)) *
                          (key.high ^ UINT64_C(0xbf58476d1ce4e5b9));
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

static inline be_slot *be_lexicon_slot(const be_lexicon *lexicon, be_key key) {
    for (size_t place = be_key_hash(key);; place++) {
        be_slot *slot = &lexicon->slots[place & lexicon->mask];
        if (((slot->key.low ^ key.low) | (slot->key.high ^ key.high)) == 0 || slot->number == 0)
            return slot;
    }
}

static inline uint32_t be_lexicon_find(const be_lexicon *lexicon, be_key key) {
    return lexicon->slots ? be_lexicon_slot(lexicon, key)->number - 1 : BE_NOT_FOUND;
}

static inline void be_lexicon_prefetch(const be_lexicon *lexicon, be_key key) {
    if (lexicon->slots)
        __builtin_prefetch(&lexicon->slots[be_key_hash(key) & lexicon->mask]);
}

/* Gives the string the next number. If it is there already, look-ups go on finding the first. */
be_status be_lexicon_append(be_lexicon *lexicon, const char *text, size_t length);

/* Finds the string, adding it if need be. */
be_status be_lexicon_intern(be_lexicon *lexicon, const char *text, size_t length, uint32_t *number);

void be_lexicon_free(be_lexicon *lexicon);

#endif
