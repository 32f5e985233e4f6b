/* gzip goes through zlib, since libarchive does not check its CRC; xz and zstd through libarchive.
 */
#include "stream/archive.h"
#include "stream/bzip2.h"

#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

enum { MAGIC_SIZE = 10, GZIP_WINDOW_BITS = 15 + 16, MAX_LAYERS = 4 };

typedef struct gzip_state {
    z_stream inflater;
    bool between_members;
} gzip_state;

static void release_gzip(void *state) {
    inflateEnd(&((gzip_state *)state)->inflater);
    free(state);
}

static be_status fill_from_gzip(be_stream *stream, unsigned char *bytes, size_t capacity,
                                size_t *size) {
    gzip_state *gzip = stream->state;
    z_stream *inflater = &gzip->inflater;
    for (*size = 0; *size == 0;) {
        be_bytes input;
        BE_TRY(be_stream_peek(stream->below, 1, &input));
        if (gzip->between_members && input.size == 0)
            break;
        if (gzip->between_members && input.data[0] == 0) { /* Tape-style padding. */
            be_stream_skip(stream->below, 1);
            continue;
        }
        inflater->next_in = input.data;
        inflater->avail_in = (uInt)input.size;
        inflater->next_out = bytes;
        inflater->avail_out = (uInt)capacity;
        int result = inflate(inflater, Z_NO_FLUSH);
        if (result == Z_MEM_ERROR)
            return be_fail_memory();
        if (result == Z_BUF_ERROR)
            return be_stream_fail_truncated(stream);
        if (result != Z_OK && result != Z_STREAM_END)
            return BE_FAIL(BE_ERROR_INPUT, "%s: the gzip data is damaged: %s", stream->name,
                           inflater->msg ? inflater->msg : "it cannot be read");
        be_stream_skip(stream->below, input.size - inflater->avail_in);
        *size = capacity - inflater->avail_out;
        gzip->between_members = result == Z_STREAM_END;
        if (gzip->between_members)
            inflateReset(inflater);
    }
    return be_stream_check_expansion(stream, *size);
}

static be_status push_gzip(be_stream **stream) {
    gzip_state *gzip;
    BE_TRY(BE_NEW(gzip, 1));
    if (inflateInit2(&gzip->inflater, GZIP_WINDOW_BITS) != Z_OK) {
        free(gzip);
        return be_fail_memory();
    }
    return be_stream_push(stream, (*stream)->name, fill_from_gzip, release_gzip, gzip);
}

static bool is_bzip2(be_bytes head) {
    /* "BZh" alone could start a text; a block or the end must follow the level. */
    return head.size >= MAGIC_SIZE && be_bytes_start_with(head, "BZh", 3) &&
           (memcmp(head.data + 4, "1AY&SY", 6) == 0 ||
            memcmp(head.data + 4, "\x17\x72\x45\x38\x50\x90", 6) == 0);
}

static bool is_zstd(be_bytes head) {
    bool is_skippable_frame = head.size >= 4 && (head.data[0] & 0xf0) == 0x50 &&
                              memcmp(head.data + 1, "\x2a\x4d\x18", 3) == 0;
    return is_skippable_frame || be_bytes_start_with(head, "\x28\xb5\x2f\xfd", 4);
}

be_status be_stream_decompress(be_stream **stream) {
    for (int layers = 0; layers <= MAX_LAYERS; layers++) {
        be_bytes head;
        BE_TRY(be_stream_peek(*stream, MAGIC_SIZE, &head));
        if (be_bytes_start_with(head, "\x1f\x8b", 2))
            BE_TRY(push_gzip(stream));
        else if (is_bzip2(head))
            BE_TRY(be_stream_push_bzip2(stream));
        else if (is_zstd(head) || be_bytes_start_with(head, "\3757zXZ\0", 6))
            BE_TRY(be_archive_push_filter(stream));
        else
            return BE_OK;
    }
    return BE_FAIL(BE_ERROR_INPUT, "%s: is compressed more than %d times over", (*stream)->name,
                   MAX_LAYERS);
}
