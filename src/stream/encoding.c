#include "stream/encoding.h"

#include "stream/stream.h"

#include <string.h>
#include <utf8proc.h>

enum { LONGEST_CHARACTER = 4, REPLACEMENT = 0xfffd, SNIFFED_BYTES = 1024 };

/* Bytes 0x80 to 0x9f. The rest of Windows-1252 is Latin-1. */
static const uint16_t WINDOWS_1252[32] = {
    0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
    0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
    0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178};

size_t be_decode_character(const char *text, const char *end, int32_t *character) {
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80) {
        *character = bytes[0];
        return 1;
    }
    utf8proc_ssize_t length = utf8proc_iterate(bytes, end - text, character);
    if (length > 0)
        return (size_t)length;
    *character = bytes[0] < 0xa0 ? WINDOWS_1252[bytes[0] - 0x80] : bytes[0];
    return 1;
}

bool be_is_ascii(const char *text, size_t length) {
    unsigned char all = 0;
    for (size_t i = 0; i < length; i++)
        all |= (unsigned char)text[i];
    return all < 0x80;
}

bool be_same_characters(const char *a, const char *b) {
    const char *a_end = a + strlen(a), *b_end = b + strlen(b);
    int32_t first = 0, second = 0;
    while (first == second && a < a_end && b < b_end) {
        a += be_decode_character(a, a_end, &first);
        b += be_decode_character(b, b_end, &second);
    }
    return first == second && a == a_end && b == b_end;
}

be_status be_append_utf8(be_buffer *buffer, const char *text, size_t length) {
    if (be_is_ascii(text, length))
        return be_buffer_append(buffer, text, length);
    for (const char *end = text + length; text < end;) {
        int32_t character;
        text += be_decode_character(text, end, &character);
        BE_TRY(be_buffer_reserve(buffer, LONGEST_CHARACTER));
        buffer->size += (size_t)utf8proc_encode_char(character, (uint8_t *)be_buffer_end(buffer));
    }
    return BE_OK;
}

typedef struct wide_text {
    size_t width; /* Of a code unit. 0: the text is not wide. */
    bool big_endian;
    unsigned char pending[LONGEST_CHARACTER]; /* A character that did not fit the last fill. */
    size_t pending_start, pending_end;
} wide_text;

static uint32_t code_unit(const wide_text *wide, const unsigned char *bytes) {
    uint32_t unit = 0;
    for (size_t i = 0; i < wide->width; i++)
        unit = unit << 8 | bytes[wide->big_endian ? i : wide->width - 1 - i];
    return unit;
}

static be_status decode_wide_character(be_stream *stream, wide_text *wide) {
    be_bytes input;
    wide->pending_start = wide->pending_end = 0;
    BE_TRY(be_stream_peek(stream->below, LONGEST_CHARACTER, &input));
    if (input.size == 0)
        return BE_OK;
    if (input.size < wide->width)
        return be_stream_fail_truncated(stream);
    uint32_t character = code_unit(wide, input.data);
    be_stream_skip(stream->below, wide->width);
    if (wide->width == 2 && character >> 10 == 0xd800 >> 10 && input.size >= 4 &&
        code_unit(wide, input.data + 2) >> 10 == 0xdc00 >> 10) {
        character =
            0x10000 + ((character & 0x3ff) << 10 | (code_unit(wide, input.data + 2) & 0x3ff));
        be_stream_skip(stream->below, 2);
    }
    if (character > 0x10ffff || !utf8proc_codepoint_valid((int32_t)character))
        character = REPLACEMENT;
    wide->pending_end = (size_t)utf8proc_encode_char((int32_t)character, wide->pending);
    return BE_OK;
}

static be_status fill_from_wide(be_stream *stream, unsigned char *bytes, size_t capacity,
                                size_t *size) {
    wide_text *wide = stream->state;
    for (*size = 0; *size < capacity;) {
        be_status status =
            wide->pending_start == wide->pending_end ? decode_wide_character(stream, wide) : BE_OK;
        if (status != BE_OK)
            return *size > 0 && be_stream_is_truncated(stream) ? BE_OK : status;
        if (wide->pending_end == 0)
            break;
        bytes[(*size)++] = wide->pending[wide->pending_start++];
    }
    return BE_OK;
}

/* With no mark, UTF-16 shows in the zero half of its spaces, digits and Latin letters. */
static wide_text guess_utf16(be_bytes head) {
    size_t units = be_min(head.size, SNIFFED_BYTES) / 2, zeros[2] = {0, 0};
    for (size_t i = 0; i < units; i++) {
        unsigned first = head.data[2 * i], second = head.data[2 * i + 1];
        if ((first == 0 || second == 0) && (first | second) < '\t')
            return (wide_text){0};
        zeros[0] += first == 0;
        zeros[1] += second == 0;
    }
    for (size_t side = 0; side < 2; side++)
        if (zeros[side] > units / 16 + 1 && zeros[!side] <= zeros[side] / 16)
            return (wide_text){.width = 2, .big_endian = side == 0};
    return (wide_text){0};
}

be_status be_stream_decode(be_stream **stream) {
    static const struct {
        const char *bytes;
        size_t size;
        wide_text text;
    } MARKS[] = {
        {"\xef\xbb\xbf", 3, {0}},
        {"\xff\xfe\0\0", 4, {.width = 4}},
        {"\0\0\xfe\xff", 4, {.width = 4, .big_endian = true}},
        {"\xff\xfe", 2, {.width = 2}},
        {"\xfe\xff", 2, {.width = 2, .big_endian = true}},
    };
    be_bytes head;
    BE_TRY(be_stream_peek(*stream, SNIFFED_BYTES, &head));
    size_t mark = 0;
    while (mark < BE_COUNT(MARKS) &&
           !be_bytes_start_with(head, MARKS[mark].bytes, MARKS[mark].size))
        mark++;
    wide_text found = mark < BE_COUNT(MARKS) ? MARKS[mark].text : guess_utf16(head);
    be_stream_skip(*stream, mark < BE_COUNT(MARKS) ? MARKS[mark].size : 0);
    if (found.width == 0)
        return BE_OK;
    wide_text *wide;
    BE_TRY(BE_NEW(wide, 1));
    *wide = found;
    return be_stream_push(stream, (*stream)->name, fill_from_wide, free, wide);
}

be_status be_append_printable(be_buffer *buffer, const char *text, size_t length) {
    for (const char *end = text + length; text < end;) {
        int32_t character;
        size_t size = be_decode_character(text, end, &character);
        bool is_control = character < ' ' || (character >= 0x7f && character <= 0xa0);
        BE_TRY(is_control ? be_buffer_append(buffer, " ", 1) : be_append_utf8(buffer, text, size));
        text += size;
    }
    return BE_OK;
}
