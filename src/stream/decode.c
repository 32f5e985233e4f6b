/* The layer of a stream that turns another encoding into UTF-8, through iconv. */
#include "stream/stream.h"

#include <besteffort/files.h>

#include <errno.h>
#include <iconv.h>
#include <string.h>

enum { SNIFFED_BYTES = 1024, LONGEST_NAME = 63, DECODED_BYTES = 1 << 14 };

static _Thread_local char chosen_encoding[LONGEST_NAME + 1];

typedef struct decoder {
    iconv_t converter;
    size_t unit; /* A code unit's bytes, if a bad one is replaced; 0 if it is an error. */
    size_t line;
    char name[LONGEST_NAME + 1];
    size_t start, end; /* What is left of `decoded`. */
    char decoded[DECODED_BYTES];
} decoder;

static be_status open_converter(const char *encoding, iconv_t *converter) {
    bool is_name = encoding[0] && strlen(encoding) <= LONGEST_NAME;
    if (is_name && (intptr_t)(*converter = iconv_open("UTF-8", encoding)) != -1)
        return BE_OK;
    if (is_name && errno == ENOMEM)
        return be_fail_memory();
    return BE_FAIL(BE_ERROR_ARGUMENT, "--encoding '%s' is not a name that 'iconv -l' lists",
                   encoding);
}

be_status be_set_encoding(const char *name) {
    if (name) {
        iconv_t converter;
        BE_TRY(open_converter(name, &converter));
        iconv_close(converter);
    }
    memcpy(chosen_encoding, name ? name : "", name ? strlen(name) + 1 : 1);
    return BE_OK;
}

const char *be_encoding(void) {
    return chosen_encoding[0] ? chosen_encoding : NULL;
}

/* Refills `decoded`, which stays empty at the end. */
static be_status decode_more(be_stream *stream, decoder *self) {
    self->start = self->end = 0;
    for (size_t wanted = 1; self->end == 0;) {
        be_bytes input;
        BE_TRY(be_stream_peek(stream->below, wanted, &input));
        char *in = (char *)input.data, *out = self->decoded;
        size_t left = input.size, room = sizeof self->decoded;
        /* With no input, iconv gives up a letter that it held back for a combining mark. */
        bool failed = iconv(self->converter, left ? &in : NULL, &left, &out, &room) == SIZE_MAX;
        self->end = sizeof self->decoded - room;
        be_stream_skip(stream->below, input.size - left);
        if (input.size == 0 || self->end > 0)
            break;
        if (failed && errno == EILSEQ) {
            if (self->unit == 0)
                return BE_FAIL(BE_ERROR_INPUT, "%s:%zu: is not %s text; check --encoding",
                               stream->name, self->line, self->name);
            be_stream_skip(stream->below, be_min(self->unit, left));
            memcpy(self->decoded, "\xef\xbf\xbd", self->end = 3);
        } else if (input.size < wanted) {
            return be_stream_fail_truncated(stream);
        }
        wanted = left + 1;
    }
    for (size_t i = 0; i < self->end; i++)
        self->line += self->decoded[i] == '\n';
    return BE_OK;
}

static be_status fill(be_stream *stream, unsigned char *bytes, size_t capacity, size_t *size) {
    decoder *self = stream->state;
    if (self->start == self->end)
        BE_TRY(decode_more(stream, self));
    *size = be_min(capacity, self->end - self->start);
    memcpy(bytes, self->decoded + self->start, *size);
    self->start += *size;
    return BE_OK;
}

static void release(void *state) {
    iconv_close(((decoder *)state)->converter);
    free(state);
}

static be_status push_decoder(be_stream **stream, const char *encoding, size_t unit) {
    decoder *self;
    BE_TRY(BE_NEW(self, 1));
    be_status status = open_converter(encoding, &self->converter);
    if (status != BE_OK) {
        free(self);
        return status;
    }
    memcpy(self->name, encoding, strlen(encoding));
    self->unit = unit;
    self->line = 1;
    BE_TRY(be_stream_push(stream, (*stream)->name, fill, release, self));
    (*stream)->is_dialogue = (*stream)->below->is_dialogue && unit == 0;
    return BE_OK;
}

/* With no mark, UTF-16 shows in the zero half of its spaces, digits and Latin letters. */
static const char *unmarked_utf16(be_bytes head) {
    size_t units = be_min(head.size, SNIFFED_BYTES) / 2, zeros[2] = {0, 0};
    for (size_t i = 0; i < units; i++) {
        unsigned first = head.data[2 * i], second = head.data[2 * i + 1];
        if ((first == 0 || second == 0) && (first | second) < '\t')
            return NULL;
        zeros[0] += first == 0;
        zeros[1] += second == 0;
    }
    for (size_t side = 0; side < 2; side++)
        if (zeros[side] > units / 16 + 1 && zeros[!side] <= zeros[side] / 16)
            return side == 0 ? "UTF-16BE" : "UTF-16LE";
    return NULL;
}

be_status be_stream_decode_as(be_stream **stream, const char *encoding) {
    static const struct {
        const char *bytes, *encoding;
        size_t size;
    } MARKS[] = {{"\xef\xbb\xbf", NULL, 3},
                 {"\xff\xfe\0\0", "UTF-32LE", 4},
                 {"\0\0\xfe\xff", "UTF-32BE", 4},
                 {"\xff\xfe", "UTF-16LE", 2},
                 {"\xfe\xff", "UTF-16BE", 2}};
    be_bytes head;
    BE_TRY(be_stream_peek(*stream, SNIFFED_BYTES, &head));
    for (size_t i = 0; i < BE_COUNT(MARKS); i++) {
        if (be_bytes_start_with(head, MARKS[i].bytes, MARKS[i].size)) {
            be_stream_skip(*stream, MARKS[i].size);
            return MARKS[i].encoding ? push_decoder(stream, MARKS[i].encoding, MARKS[i].size)
                                     : BE_OK;
        }
    }
    if (encoding)
        return push_decoder(stream, encoding, 0);
    const char *wide = unmarked_utf16(head);
    return wide ? push_decoder(stream, wide, 2) : BE_OK;
}

be_status be_stream_decode(be_stream **stream) {
    return be_stream_decode_as(stream, be_encoding());
}
