/* Memory that is freed all at once, for the many small lists and texts of a study. */
#ifndef BE_STUDY_ARENA_H
#define BE_STUDY_ARENA_H

#include "base/memory.h"

/* Zero is an empty arena. */
typedef struct be_arena {
    struct be_arena_block *latest;
} be_arena;

void be_arena_free(be_arena *arena);

/* Copies `length` bytes, and ends them with a NUL. */
be_status be_arena_copy(be_arena *arena, const char *text, size_t length, const char **copy);
/* Copies a text as valid UTF-8, which is how study.json will hold it. */
be_status be_arena_text(be_arena *arena, const char *text, const char **copy);

/* A list that only BE_APPEND makes longer, which may move its items. Zero is an empty list. */
#define BE_LIST(type)                                                                              \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count;                                                                              \
    }

/* For BE_APPEND. `items` is the address of the list's pointer. */
be_status be_arena_make_room(be_arena *arena, void *items, size_t count, size_t size);

/* Adds an item to a list, and gives a status. */
#define BE_APPEND(arena, list, ...)                                                                \
    (be_arena_make_room(arena, &(list).items, (list).count, sizeof *(list).items) == BE_OK         \
         ? ((list).items[(list).count] = (__VA_ARGS__), (list).count++, BE_OK)                     \
         : BE_ERROR_MEMORY)

typedef BE_LIST(const char *) be_texts;

#endif
