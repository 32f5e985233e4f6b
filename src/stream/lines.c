#include "stream/lines.h"

#include "base/number.h"
#include "stream/encoding.h"

#include <string.h>

enum { MOST_QUOTED = 80, END_OF_FILE_MARK = 0x1a };

be_status be_lines_open(be_lines *lines, const char *path) {
    return be_stream_open_text(path, &lines->stream);
}

void be_lines_close(be_lines *lines) {
    be_stream_close(lines->stream);
    be_buffer_free(&lines->raw);
    be_buffer_free(&lines->repaired);
    be_buffer_free(&lines->ahead);
    *lines = (be_lines){0};
}

void be_lines_record(const be_lines *lines, const char *format, ...) {
    char cause[BE_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    be_vformat(cause, sizeof cause, format, arguments);
    va_end(arguments);
    be_fail(BE_ERROR_INPUT, "%s:%zu: %s", lines->stream->name, lines->number, cause);
}

static size_t line_length(const void *bytes, size_t size) {
    const char *text = bytes, *feed = memchr(text, '\n', size);
    size_t length = feed ? (size_t)(feed - text) : size;
    const char *carriage_return = memchr(text, '\r', length);
    return carriage_return ? (size_t)(carriage_return - text) : length;
}

static be_status read_raw_line(be_lines *lines) {
    lines->raw.size = 0;
    for (lines->is_terminated = false; !lines->is_terminated;) {
        be_bytes bytes;
        BE_TRY(be_stream_peek(lines->stream, 1, &bytes));
        if (bytes.size == 0)
            return BE_OK;
        size_t length = line_length(bytes.data, bytes.size);
        if (memchr(bytes.data, '\0', length))
            return BE_FAIL_AT(lines, "holds binary data, where text should be");
        if (lines->raw.size + length > BE_MAX_LINE)
            return BE_FAIL_AT(lines, "the line is longer than the limit of %d MiB",
                              BE_MAX_LINE >> 20);
        BE_TRY(be_buffer_append(&lines->raw, bytes.data, length));
        lines->is_terminated = length < bytes.size;
        be_stream_skip(lines->stream, length + lines->is_terminated);
        if (lines->is_terminated && bytes.data[length] == '\r') {
            BE_TRY(be_stream_peek(lines->stream, 1, &bytes));
            be_stream_skip(lines->stream, be_bytes_start_with(bytes, "\n", 1));
        }
    }
    return BE_OK;
}

static be_status repair(be_lines *lines, be_text *line) {
    /* Files that were joined keep their byte-order marks. */
    if (line->length >= 3 && memcmp(line->data, "\xef\xbb\xbf", 3) == 0)
        *line = (be_text){line->data + 3, line->length - 3};
    if (be_is_utf8(line->data, line->length))
        return BE_OK;
    if (!lines->is_repaired)
        be_note_windows_1252(lines->stream->name);
    lines->is_repaired = true;
    lines->repaired.size = 0;
    BE_TRY(be_append_utf8(&lines->repaired, line->data, line->length));
    BE_TRY(be_buffer_terminate(&lines->repaired));
    *line = (be_text){lines->repaired.data, lines->repaired.size};
    return BE_OK;
}

static be_status read_line(be_lines *lines, be_text *line) {
    *line = (be_text){0};
    if (!lines->stream)
        return BE_OK;
    BE_TRY(read_raw_line(lines));
    be_buffer *text = &lines->raw;
    if (!lines->is_terminated && text->size > 0 && be_buffer_end(text)[-1] == END_OF_FILE_MARK)
        text->size--;
    if (!lines->is_terminated && text->size == 0)
        return BE_OK;
    lines->ends_within_line = !lines->is_terminated;
    BE_TRY(be_buffer_terminate(text));
    *line = (be_text){text->data, text->size};
    return be_is_ascii(line->data, line->length) ? BE_OK : repair(lines, line);
}

static be_text line_ahead(const be_lines *lines, size_t offset) {
    const char *start = (const char *)lines->ahead.data + lines->ahead_start + offset;
    return (be_text){start, (size_t)((const char *)rawmemchr(start, '\n') - start)};
}

be_status be_lines_next(be_lines *lines) {
    lines->number++;
    if (lines->ahead_start < lines->ahead.size) {
        lines->line = line_ahead(lines, 0);
        lines->ahead_start += lines->line.length + 1;
        lines->ahead_count--;
        ((char *)lines->ahead.data)[lines->ahead_start - 1] = '\0';
        return BE_OK;
    }
    BE_TRY(read_line(lines, &lines->line));
    lines->number -= !lines->line.data && lines->number > 1;
    return BE_OK;
}

static be_status put_ahead(be_lines *lines, be_text line) {
    lines->ahead_count++;
    BE_TRY(be_buffer_append(&lines->ahead, line.data, line.length));
    return be_buffer_append(&lines->ahead, "\n", 1);
}

be_status be_lines_look_ahead(be_lines *lines, size_t *offset, be_text *line) {
    if (lines->ahead_start == lines->ahead.size)
        lines->ahead_start = lines->ahead.size = 0;
    if (lines->ahead_start + *offset == lines->ahead.size) {
        lines->number += lines->ahead_count + 1; /* For a message. */
        be_status status = read_line(lines, line);
        lines->number -= lines->ahead_count + 1;
        BE_TRY(status);
        if (!line->data)
            return BE_OK;
        BE_TRY(put_ahead(lines, *line));
    }
    *line = line_ahead(lines, *offset);
    *offset += line->length + 1;
    return BE_OK;
}

be_status be_lines_open_text(be_lines *lines, be_text text) {
    while (text.length > 0)
        BE_TRY(put_ahead(lines, be_text_take_line(&text)));
    return BE_OK;
}

be_status be_lines_copy_ahead(const be_lines *lines, be_lines *copy) {
    copy->number = lines->number;
    copy->ahead_count = lines->ahead_count;
    return lines->ahead_count == 0
               ? BE_OK
               : be_buffer_append(&copy->ahead, (char *)lines->ahead.data + lines->ahead_start,
                                  lines->ahead.size - lines->ahead_start);
}

be_status be_lines_next_data(be_lines *lines, const char *comment_marks) {
    for (;;) {
        BE_TRY(be_lines_next(lines));
        if (!lines->line.data)
            return BE_OK;
        be_text text = be_text_trim(lines->line);
        if (text.length > 0 && !strchr(comment_marks, text.data[0]))
            return BE_OK;
    }
}

int be_text_quoted_length(be_text text) {
    size_t length = be_min(text.length, MOST_QUOTED);
    while (length > 0 && length < text.length && (text.data[length] & 0xc0) == 0x80)
        length--;
    return (int)length;
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static bool is_no_break_space(const char *text) {
    return text[0] == '\xc2' && text[1] == '\xa0';
}

be_text be_text_trim(be_text text) {
    const char *start = text.data, *end = text.data + text.length;
    while (start < end && (is_blank(*start) || (end - start > 1 && is_no_break_space(start))))
        start += is_blank(*start) ? 1 : 2;
    while (start < end && (is_blank(end[-1]) || (end - start > 1 && is_no_break_space(end - 2))))
        end -= is_blank(end[-1]) ? 1 : 2;
    return (be_text){start, (size_t)(end - start)};
}

be_text be_text_take_word(be_text *rest) {
    size_t start = 0;
    while (start < rest->length && is_blank(rest->data[start]))
        start++;
    size_t end = start;
    while (end < rest->length && !is_blank(rest->data[end]))
        end++;
    be_text word = {rest->data + start, end - start};
    *rest = (be_text){rest->data + end, rest->length - end};
    return word;
}

be_text be_text_take_line(be_text *rest) {
    be_text line = {rest->data, line_length(rest->data, rest->length)};
    size_t taken = be_min(line.length + 1, rest->length);
    *rest = (be_text){rest->data + taken, rest->length - taken};
    return line;
}

bool be_text_is(be_text text, const char *lower_case) {
    if (strlen(lower_case) != text.length)
        return false;
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        if ((c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c) != lower_case[i])
            return false;
    }
    return true;
}

bool be_text_is_one_of(be_text text, const char *const *lower_case, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (be_text_is(text, lower_case[i]))
            return true;
    return false;
}
