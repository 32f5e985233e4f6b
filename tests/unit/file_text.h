/* An assertion on what a file holds. */
#ifndef BE_TESTS_FILE_TEXT_H
#define BE_TESTS_FILE_TEXT_H

#include "support.h"

static inline void expect_in_file(const char *path, const char *text) {
    be_buffer got = read_bytes(path);
    ck_assert_msg(memmem(got.data, got.size, text, strlen(text)), "no '%s' in %s: %.900s", text,
                  path, (const char *)got.data);
    be_buffer_free(&got);
}

#endif
