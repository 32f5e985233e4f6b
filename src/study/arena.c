#include "study/arena.h"

#include "stream/encoding.h"

#include <stddef.h>
#include <string.h>

typedef struct be_arena_block {
    struct be_arena_block *earlier;
    max_align_t data[];
} block;

static void *allocate(be_arena *arena, size_t size) {
    block *added = be_allocate(1, be_plus(sizeof *added, size));
    if (!added)
        return NULL;
    added->earlier = arena->latest;
    arena->latest = added;
    return added->data;
}

void be_arena_free(be_arena *arena) {
    while (arena->latest) {
        block *earlier = arena->latest->earlier;
        free(arena->latest);
        arena->latest = earlier;
    }
}

be_status be_arena_copy(be_arena *arena, const char *text, size_t length, const char **copy) {
    char *bytes = allocate(arena, be_plus(length, 1));
    if (!bytes)
        return BE_ERROR_MEMORY;
    *copy = length > 0 ? memcpy(bytes, text, length) : bytes;
    return BE_OK;
}

be_status be_arena_text(be_arena *arena, const char *text, const char **copy) {
    be_buffer valid = {0};
    be_status status = be_append_utf8(&valid, text, strlen(text));
    if (status == BE_OK)
        status = be_arena_copy(arena, valid.data, valid.size, copy);
    be_buffer_free(&valid);
    return status;
}

/* A list's capacity need not be stored, since it is the first power of two that holds the items. */
be_status be_arena_make_room(be_arena *arena, void *items, size_t count, size_t size) {
    enum { FIRST_CAPACITY = 4 };
    bool is_full = count == 0 || (count >= FIRST_CAPACITY && (count & (count - 1)) == 0);
    if (!is_full)
        return BE_OK;
    void *old, *larger = allocate(arena, be_times(be_max(2 * count, FIRST_CAPACITY), size));
    if (!larger)
        return BE_ERROR_MEMORY;
    memcpy(&old, items, sizeof old);
    if (count > 0)
        memcpy(larger, old, count * size);
    memcpy(items, &larger, sizeof larger);
    return BE_OK;
}
