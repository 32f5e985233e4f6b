/* Safe file replacement: the old file stays whole until the new one is complete and on disk.
 *
 * It is then renamed into place or, where the system forbids that, copied over the old contents. If
 * both fail, it is kept beside the old file, under a name that the error gives. */
#ifndef BE_STORE_OUTPUT_H
#define BE_STORE_OUTPUT_H

#include "base/error.h"

#include <stdbool.h>

typedef struct be_output be_output;

/* "-" is standard output. That, a device or a pipe is written directly. */
be_status be_output_open(const char *path, be_output **output);
/* Opens several in a folder, which is made if need be. Finish them all, whatever the status. */
be_status be_output_open_folder(const char *folder, const char *const *names, size_t count,
                                be_output **outputs);

/* A failed write is remembered, and reported by be_output_status and be_output_finish. */
void be_output_write(be_output *output, const void *bytes, size_t size);
/* For a file that is not written from start to end. A pipe cannot take it. */
void be_output_write_at(be_output *output, size_t offset, const void *bytes, size_t size);
void be_output_print(be_output *output, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Spoils the output, for a caller who could not allocate what it meant to write. */
void be_output_fail_memory(be_output *output);
/* Hands on what is buffered, for a reader who is waiting. */
void be_output_flush(be_output *output);
be_status be_output_status(const be_output *output);

/* Puts the file in place if `status` is BE_OK, or else discards it. Always releases `output`, which
 * may be NULL. Returns the first failure. */
be_status be_output_finish(be_output *output, be_status status);
/* The same for files that belong together: none is replaced unless all are on disk. */
be_status be_output_finish_all(be_output **outputs, size_t count, be_status status);

/* Fails now if be_output_open would fail later. */
be_status be_output_check(const char *path);

#endif
