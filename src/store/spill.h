/* A nameless temporary file, for what may not fit in memory. */
#ifndef BE_STORE_SPILL_H
#define BE_STORE_SPILL_H

#include "base/memory.h"
#include "base/path.h"

/* Start from zero, and close whatever the status. */
typedef struct be_spill {
    bool is_open;
    int descriptor;
    size_t size; /* With what is pending. */
    be_buffer pending;
    char folder[PATH_MAX];
} be_spill;

/* Opens it on the disk that `output` will be on: /tmp is often small, or in memory. */
be_status be_spill_open(be_spill *spill, const char *output);
void be_spill_close(be_spill *spill);
be_status be_spill_append(be_spill *spill, const void *bytes, size_t size);
be_status be_spill_flush(be_spill *spill);

/* Reads flushed bytes; from any number of threads. */
be_status be_spill_read(const be_spill *spill, size_t offset, void *bytes, size_t size);

/* Gives an empty spill a size, and maps it for writing in any order. Release with munmap. */
be_status be_spill_map(be_spill *spill, size_t size, void **bytes);

#endif
