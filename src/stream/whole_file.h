/* A whole input in memory: mapped if it is a plain file, or else decompressed and decoded. */
#ifndef BE_STREAM_WHOLE_FILE_H
#define BE_STREAM_WHOLE_FILE_H

#include "stream/stream.h"

/* Start from zero, and close it even if opening fails. */
typedef struct be_whole_file {
    char *name;
    be_bytes bytes;
    bool is_mapped;
    be_buffer copy;
} be_whole_file;

be_status be_whole_file_open(be_whole_file *file, const char *path);
void be_whole_file_close(be_whole_file *file);

/* Gives back the memory of a part that has been read. It returns if it is read again. */
void be_whole_file_release(const be_whole_file *file, size_t start, size_t end);

/* Opens a stream of its bytes. Close the stream even if this fails. */
be_status be_whole_file_stream(const be_whole_file *file, be_stream **stream);

#endif
