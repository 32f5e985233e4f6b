/* What the unit tests share. Each file defines add_tests, and is a program of its own. */
#ifndef BE_TESTS_SUPPORT_H
#define BE_TESTS_SUPPORT_H

#include "base/memory.h"

#include <besteffort/besteffort.h>

#include <check.h>
#include <stdatomic.h>
#include <string.h>

void add_tests(TCase *tests);

#define ASSERT_OK(call)                                                                            \
    do {                                                                                           \
        be_status outcome_ = (call);                                                               \
        ck_assert_msg(outcome_ == BE_OK, "%s: %s", #call, be_last_error());                        \
    } while (0)

#define ASSERT_FAILS(call, status, text)                                                           \
    do {                                                                                           \
        be_status outcome_ = (call);                                                               \
        ck_assert_int_eq(outcome_, status);                                                        \
        ck_assert_msg(strstr(be_last_error(), text), "the message is: %s", be_last_error());       \
    } while (0)

#define ASSERT_SAME_BYTES(a, b, size) ck_assert(memcmp(a, b, size) == 0)

/* Tests run in a folder of their own, so these take plain names. */
void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);
be_buffer read_bytes(const char *path);

/* Options as on a command line, split at spaces. Paths in them last until the next call. */
be_options options_from(const char *format, ...) __attribute__((format(printf, 1, 2)));

void pause_microseconds(long microseconds);

/* Waits, for ten seconds at most, until another thread has raised the counter to `value`. */
void await(const atomic_size_t *counter, size_t value);

#endif
