/* Small things that the command needs and the C library lacks. */
#ifndef BE_APPS_SUPPORT_H
#define BE_APPS_SUPPORT_H

#include <besteffort/besteffort.h>

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* The compiler and the analyser can see what these give, as they cannot for be_fail. */
#define FAIL(status, ...) (be_fail(status, __VA_ARGS__), status)
#define FAIL_MEMORY() FAIL(BE_ERROR_MEMORY, "out of memory")
#define NEW(pointer, count)                                                                        \
    (((pointer) = calloc(MAX(count, 1), sizeof *(pointer))) ? BE_OK : FAIL_MEMORY())

#define PLURAL(count) ((count) == 1 ? "" : "s")

/* Seconds on a clock that never goes back. */
double seconds_now(void);

/* Like snprintf, for text that may be cut short. */
void format_text(char *text, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Ignores case. `ending` has its dot. */
bool has_ending(const char *path, const char *ending);
/* Writes the folder that holds `path` into PATH_MAX bytes. */
void find_folder(const char *path, char *folder);

/* Copies of strings. Zero is an empty list, and so is one that has been cleared. */
typedef struct text_list {
    char **items;
    size_t count, room;
} text_list;

be_status add_to_list(text_list *list, const char *text);
void clear_list(text_list *list);

#endif
