/* Input as a stream of bytes. Layers that undo compression and encodings stack on a source. */
#ifndef BE_STREAM_STREAM_H
#define BE_STREAM_STREAM_H

#include "base/memory.h"

#include <stdbool.h>

enum { BE_STREAM_WINDOW = 1 << 16 };

typedef struct be_stream be_stream;

/* Reads up to `capacity` bytes; none means the end. */
typedef be_status be_fill_fn(be_stream *stream, unsigned char *bytes, size_t capacity,
                             size_t *size);

struct be_stream {
    char *name; /* For messages. */
    be_fill_fn *fill;
    void (*release)(void *state);
    void *state;
    be_stream *below;
    bool ended, is_truncated, is_dialogue;
    size_t filled;     /* The bytes that it has given so far. */
    size_t start, end; /* What is left in the window. */
    unsigned char window[BE_STREAM_WINDOW];
};

typedef struct be_bytes {
    const unsigned char *data;
    size_t size;
} be_bytes;

/* Opens a file, or "-" for standard input, and undoes gzip, bzip2, xz or zstd, told by content. */
be_status be_stream_open(const char *path, be_stream **stream);
/* The same, and decodes it. Close the stream even if this fails. */
be_status be_stream_open_text(const char *path, be_stream **stream);
/* The same, for input that may come a line at a time: formats are told by what has arrived. */
be_status be_stream_open_dialogue(const char *path, be_stream **stream);
/* Whether the next read of such a stream would block. */
bool be_stream_would_wait(const be_stream *stream);
void be_stream_close(be_stream *stream);

/* Puts a layer on `*stream`, or starts a stream if that is NULL. Takes `state` over, even on
 * failure. After any of these three, the caller closes `*stream`, even if they fail. */
be_status be_stream_push(be_stream **stream, const char *name, be_fill_fn *fill,
                         void (*release)(void *), void *state);
be_status be_stream_decompress(be_stream **stream);
/* Turns text into UTF-8: from what its byte-order mark says, or else from the encoding that this
 * thread has set. With neither, the bytes pass as they are, unless they are plainly UTF-16. */
be_status be_stream_decode(be_stream **stream);
/* The same on a worker, given what be_encoding() returned on the caller's thread. */
be_status be_stream_decode_as(be_stream **stream, const char *encoding);
/* What be_set_encoding has set for this thread, or NULL. */
const char *be_encoding(void);

/* Shows the coming bytes: at least `wanted`, up to a window's worth, unless the stream ends. */
be_status be_stream_peek(be_stream *stream, size_t wanted, be_bytes *bytes);

static inline void be_stream_skip(be_stream *stream, size_t size) {
    stream->start += size;
}

/* Appends all that is left; an error if that is over `limit`. */
be_status be_stream_read_all(be_stream *stream, size_t limit, be_buffer *buffer);

/* For a layer that unpacks. The first records that its input broke off; the second refuses a bomb,
 * given the bytes that it is about to hand on. */
be_status be_stream_fail_truncated(be_stream *stream);
be_status be_stream_check_expansion(const be_stream *stream, size_t size);

/* After a failure: whether the cause was that the input broke off. */
bool be_stream_is_truncated(const be_stream *stream);

bool be_bytes_start_with(be_bytes bytes, const char *prefix, size_t length);

#endif
