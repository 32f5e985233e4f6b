#include "table/huge_pages.h"

#include <string.h>
#include <sys/mman.h>

enum { STEP = 4 << 20 };

void be_move_to_huge_pages(be_buffer *buffer) {
    char *from = buffer->data;
    char *to = buffer->size >= STEP ? be_allocate_untouched(buffer->size, 1) : NULL;
    if (!to)
        return;
    size_t done = STEP - (uintptr_t)from % STEP;
    memcpy(to, from, done);
    for (; done + STEP <= buffer->size; done += STEP) {
        memcpy(to + done, from + done, STEP);
        madvise(from + done, STEP, MADV_DONTNEED);
    }
    memcpy(to + done, from + done, buffer->size - done);
    free(from);
    *buffer = (be_buffer){to, buffer->size, buffer->size};
}
