/* Raising and passing on errors and notes inside the library. */
#ifndef BE_BASE_ERROR_H
#define BE_BASE_ERROR_H

#include <besteffort/status.h>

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

void be_clear_error(void);
void be_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

static inline const char *be_plural(size_t count) {
    return count == 1 ? "" : "s";
}

#endif
