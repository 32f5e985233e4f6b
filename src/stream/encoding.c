#include "stream/encoding.h"

#include <iconv.h>
#include <pthread.h>
#include <string.h>
#include <utf8proc.h>

enum { LONGEST_CHARACTER = 4, REPLACEMENT = 0xfffd, FIRST_HIGH_BYTE = 0x80 };

/* Stray bytes come one at a time, in the midst of UTF-8, so iconv is asked once for all of them. */
static int32_t windows_1252[256 - FIRST_HIGH_BYTE];
static pthread_once_t windows_1252_once = PTHREAD_ONCE_INIT;

static void decode_high_bytes(void) {
    iconv_t converter = iconv_open("WCHAR_T", "WINDOWS-1252");
    bool is_open = (intptr_t)converter != -1;
    for (size_t i = 0; i < BE_COUNT(windows_1252); i++) {
        char byte = (char)(FIRST_HIGH_BYTE + i), *in = &byte, *out = (char *)&windows_1252[i];
        size_t left = 1, room = sizeof *windows_1252;
        if (!is_open || iconv(converter, &in, &left, &out, &room) == SIZE_MAX)
            windows_1252[i] = REPLACEMENT;
    }
    if (is_open)
        iconv_close(converter);
}

size_t be_decode_character(const char *text, const char *end, int32_t *character) {
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80) {
        *character = bytes[0];
        return 1;
    }
    utf8proc_ssize_t length = utf8proc_iterate(bytes, end - text, character);
    if (length > 0)
        return (size_t)length;
    pthread_once(&windows_1252_once, decode_high_bytes);
    *character = windows_1252[bytes[0] - FIRST_HIGH_BYTE];
    return 1;
}

bool be_is_ascii(const char *text, size_t length) {
    unsigned char all = 0;
    for (size_t i = 0; i < length; i++)
        all |= (unsigned char)text[i];
    return all < 0x80;
}

bool be_is_utf8(const char *text, size_t length) {
    for (const char *end = text + length; text < end;) {
        /* Most text has long runs of ASCII between its other characters. */
        uint64_t words[4] = {UINT64_MAX};
        if ((size_t)(end - text) >= sizeof words)
            memcpy(words, text, sizeof words);
        if (((words[0] | words[1] | words[2] | words[3]) & UINT64_C(0x8080808080808080)) == 0) {
            text += sizeof words;
            continue;
        }
        for (const char *stop = text + be_min(sizeof words, (size_t)(end - text)); text < stop;) {
            unsigned char first = (unsigned char)*text;
            if (first < FIRST_HIGH_BYTE) {
                text++;
            } else if (first >= 0xc2 && first < 0xe0 && end - text > 1 &&
                       (text[1] & 0xc0) == 0x80) {
                text += 2;
            } else {
                size_t size = be_decode_character(text, end, &(int32_t){0});
                if (size == 1)
                    return false;
                text += size;
            }
        }
    }
    return true;
}

void be_note_windows_1252(const char *name) {
    be_note("%s: is not UTF-8, so Windows-1252 is assumed; if that is wrong, give --encoding NAME",
            name);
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

be_status be_map_unicode(be_buffer *text, unsigned options) {
    uint8_t *mapped;
    utf8proc_ssize_t length =
        utf8proc_map(text->data, (utf8proc_ssize_t)text->size, &mapped, (utf8proc_option_t)options);
    if (length < 0)
        return be_fail_memory();
    be_buffer_free(text);
    *text = (be_buffer){mapped, (size_t)length, (size_t)length + 1};
    return BE_OK;
}
