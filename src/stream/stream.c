#include "stream/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

bool be_bytes_start_with(be_bytes bytes, const char *prefix, size_t length) {
    return bytes.size >= length && memcmp(bytes.data, prefix, length) == 0;
}

be_status be_stream_push(be_stream **stream, const char *name, be_fill_fn *fill,
                         void (*release)(void *), void *state) {
    be_stream *layer = malloc(sizeof *layer);
    char *copy = strdup(name);
    if (!layer || !copy) {
        free(layer);
        free(copy);
        if (release)
            release(state);
        return be_fail_memory();
    }
    layer->name = copy;
    layer->fill = fill;
    layer->release = release;
    layer->state = state;
    layer->below = *stream;
    layer->ended = layer->is_truncated = layer->is_dialogue = false;
    layer->start = layer->end = layer->filled = 0;
    *stream = layer;
    return BE_OK;
}

void be_stream_close(be_stream *stream) {
    while (stream) {
        be_stream *below = stream->below;
        if (stream->release)
            stream->release(stream->state);
        free(stream->name);
        free(stream);
        stream = below;
    }
}

static be_status fill_from_file(be_stream *stream, unsigned char *bytes, size_t capacity,
                                size_t *size) {
    ssize_t got;
    do
        got = read(*(int *)stream->state, bytes, capacity);
    while (got < 0 && errno == EINTR);
    if (got < 0)
        return be_fail_errno(stream->name, "read");
    *size = (size_t)got;
    return BE_OK;
}

static void close_file(void *state) {
    close(*(int *)state);
    free(state);
}

static be_status open_file(const char *path, bool is_dialogue, be_stream **stream) {
    *stream = NULL;
    bool is_standard = strcmp(path, "-") == 0;
    int *descriptor = malloc(sizeof *descriptor);
    if (!descriptor)
        return be_fail_memory();
    *descriptor =
        is_standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (*descriptor < 0) {
        be_record_errno(path, "open");
        free(descriptor);
        return BE_ERROR_SYSTEM;
    }
    be_status status = be_stream_push(stream, is_standard ? "standard input" : path, fill_from_file,
                                      close_file, descriptor);
    if (status == BE_OK) {
        (*stream)->is_dialogue = is_dialogue;
        status = be_stream_decompress(stream);
    }
    if (status != BE_OK) {
        be_stream_close(*stream);
        *stream = NULL;
    }
    return status;
}

be_status be_stream_open(const char *path, be_stream **stream) {
    return open_file(path, false, stream);
}

be_status be_stream_open_dialogue(const char *path, be_stream **stream) {
    BE_TRY(open_file(path, true, stream));
    return be_stream_decode(stream);
}

bool be_stream_would_wait(const be_stream *stream) {
    for (;; stream = stream->below) {
        if (!stream->is_dialogue ||
            memchr(stream->window + stream->start, '\n', stream->end - stream->start))
            return false;
        if (!stream->below)
            break;
    }
    struct pollfd input = {.fd = *(int *)stream->state, .events = POLLIN};
    return poll(&input, 1, 0) == 0;
}

be_status be_stream_open_text(const char *path, be_stream **stream) {
    BE_TRY(be_stream_open(path, stream));
    return be_stream_decode(stream);
}

be_status be_stream_peek(be_stream *stream, size_t wanted, be_bytes *bytes) {
    wanted = be_min(wanted, BE_STREAM_WINDOW);
    while (stream->end - stream->start < wanted && !stream->ended) {
        if (stream->is_dialogue &&
            memchr(stream->window + stream->start, '\n', stream->end - stream->start))
            break;
        memmove(stream->window, stream->window + stream->start, stream->end - stream->start);
        stream->end -= stream->start;
        stream->start = 0;
        size_t got = 0;
        be_status status = stream->is_truncated
                               ? be_stream_fail_truncated(stream)
                               : stream->fill(stream, stream->window + stream->end,
                                              BE_STREAM_WINDOW - stream->end, &got);
        /* What came before the break is shown first. The next read meets it again. */
        if (status != BE_OK && stream->end > 0 && be_stream_is_truncated(stream))
            break;
        BE_TRY(status);
        stream->end += got;
        stream->filled += got;
        stream->ended = got == 0;
    }
    *bytes = (be_bytes){stream->window + stream->start, stream->end - stream->start};
    return BE_OK;
}

be_status be_stream_read_all(be_stream *stream, size_t limit, be_buffer *buffer) {
    for (size_t total = 0;;) {
        be_bytes bytes;
        BE_TRY(be_stream_peek(stream, 1, &bytes));
        if (bytes.size == 0)
            return BE_OK;
        total += bytes.size;
        if (total > limit)
            return BE_FAIL(BE_ERROR_INPUT, "%s: is larger than the limit of %zu MiB", stream->name,
                           limit >> 20);
        BE_TRY(be_buffer_append(buffer, bytes.data, bytes.size));
        be_stream_skip(stream, bytes.size);
    }
}

be_status be_stream_fail_truncated(be_stream *stream) {
    stream->is_truncated = true;
    return BE_FAIL(BE_ERROR_INPUT, "%s: is truncated", stream->name);
}

bool be_stream_is_truncated(const be_stream *stream) {
    while (stream && !stream->is_truncated)
        stream = stream->below;
    return stream != NULL;
}

be_status be_stream_check_expansion(const be_stream *stream, size_t size) {
    enum { ALWAYS_ALLOWED = 64 << 20, MOST_EXPANSION = 500 };
    const be_stream *source = stream;
    while (source->below)
        source = source->below;
    size_t packed = source->filled - (source->end - source->start);
    if (stream->filled + size <= be_max(ALWAYS_ALLOWED, be_times(packed, MOST_EXPANSION)))
        return BE_OK;
    return BE_FAIL(
        BE_ERROR_INPUT,
        "%s: unpacks to over the limit of %d times its size; if that is meant, unpack it "
        "first",
        stream->name, MOST_EXPANSION);
}
