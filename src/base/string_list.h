/* A list of strings in one block. Zero is an empty list. */
#ifndef BE_BASE_STRING_LIST_H
#define BE_BASE_STRING_LIST_H

#include "base/memory.h"

#include <stdbool.h>

typedef struct be_strings {
    be_buffer text;   /* Each ends in a NUL. */
    be_buffer starts; /* Of uint64_t. */
    size_t count;
} be_strings;

static inline be_status be_strings_add(be_strings *strings, const char *text, size_t length) {
    uint64_t start = strings->text.size;
    BE_TRY(be_buffer_append(&strings->text, text, length));
    BE_TRY(be_buffer_append(&strings->text, "", 1));
    BE_TRY(be_buffer_append(&strings->starts, &start, sizeof start));
    strings->count++;
    return BE_OK;
}

/* Valid until the list grows. */
static inline const char *be_strings_get(const be_strings *strings, size_t index) {
    return (const char *)strings->text.data + ((const uint64_t *)strings->starts.data)[index];
}

static inline void be_strings_free(be_strings *strings) {
    be_buffer_free(&strings->text);
    be_buffer_free(&strings->starts);
    strings->count = 0;
}

#endif
