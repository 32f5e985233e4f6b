/* Raising and passing on errors and notes inside the library. */
#ifndef BE_BASE_ERROR_H
#define BE_BASE_ERROR_H

#include <besteffort/status.h>

#include <stdbool.h>
#include <stddef.h>

enum { BE_MESSAGE_SIZE = 1024 };

/* be_fail, in a form whose result the compiler and the analyser can see. */
#define BE_FAIL(status, ...) (be_fail(status, __VA_ARGS__), status)

void be_record_errno(const char *path, const char *action);

/* "PATH: cannot ACTION: " and the text of errno. */
static inline be_status be_fail_errno(const char *path, const char *action) {
    be_record_errno(path, action);
    return BE_ERROR_SYSTEM;
}

static inline be_status be_fail_memory(void) {
    return BE_FAIL(BE_ERROR_MEMORY, "out of memory");
}

static inline bool be_any_null(const void *const *pointers, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!pointers[i])
            return true;
    return false;
}

/* Opens a public function: returns an error if any of these arguments is NULL. */
#define BE_REQUIRE(...)                                                                            \
    do {                                                                                           \
        const void *const required_[] = {__VA_ARGS__};                                             \
        if (be_any_null(required_, sizeof required_ / sizeof *required_))                          \
            return BE_FAIL(BE_ERROR_ARGUMENT, "%s: none of these may be NULL: %s", __func__,       \
                           #__VA_ARGS__);                                                          \
    } while (0)

void be_clear_error(void);
void be_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

static inline const char *be_plural(size_t count) {
    return count == 1 ? "" : "s";
}

#endif
