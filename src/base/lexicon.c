#include "base/lexicon.h"

#include "base/hash.h"

#include <string.h>

enum { FIRST_SLOTS = 1024 };

be_key be_key_of(const char *text, size_t length) {
    be_key key = {0, 0};
    if (length <= BE_SHORT_KEY) {
        memcpy(&key, text, length);
        return key;
    }
    XXH128_hash_t hash = XXH3_128bits(text, length);
    return (be_key){hash.low64, hash.high64 | UINT64_C(0xff) << 56};
}

static be_status grow(be_lexicon *lexicon) {
    size_t old_size = lexicon->slots ? lexicon->mask + 1 : 0;
    be_lexicon larger = {.mask = be_max(old_size * 4, FIRST_SLOTS) - 1};
    BE_TRY(BE_NEW(larger.slots, larger.mask + 1));
    for (size_t i = 0; i < old_size; i++)
        if (lexicon->slots[i].number != 0)
            *be_lexicon_slot(&larger, lexicon->slots[i].key) = lexicon->slots[i];
    free(lexicon->slots);
    lexicon->slots = larger.slots;
    lexicon->mask = larger.mask;
    return BE_OK;
}

be_status be_lexicon_append(be_lexicon *lexicon, const char *text, size_t length) {
    if (lexicon->strings.count >= BE_NOT_FOUND - 1)
        return BE_FAIL(BE_ERROR_INPUT, "there are more than 4 billion distinct words or titles");
    if (!lexicon->slots || lexicon->strings.count * 2 > lexicon->mask)
        BE_TRY(grow(lexicon));
    BE_TRY(be_strings_add(&lexicon->strings, text, length));
    be_key key = be_key_of(text, length);
    be_slot *slot = be_lexicon_slot(lexicon, key);
    if (slot->number == 0)
        *slot = (be_slot){key, (uint32_t)lexicon->strings.count, 0};
    return BE_OK;
}

be_status be_lexicon_intern(be_lexicon *lexicon, const char *text, size_t length,
                            uint32_t *number) {
    *number = be_lexicon_find(lexicon, be_key_of(text, length));
    if (*number != BE_NOT_FOUND)
        return BE_OK;
    *number = (uint32_t)lexicon->strings.count;
    return be_lexicon_append(lexicon, text, length);
}

void be_lexicon_free(be_lexicon *lexicon) {
    free(lexicon->slots);
    be_strings_free(&lexicon->strings);
    *lexicon = (be_lexicon){0};
}
