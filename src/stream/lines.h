/* The one reader of text files: any compression, encoding and line ending in, UTF-8 lines out. */
#ifndef BE_STREAM_LINES_H
#define BE_STREAM_LINES_H

#include "stream/stream.h"

#include <string.h>

enum { BE_MAX_LINE = 256 << 20 };

typedef struct be_text {
    const char *data;
    size_t length;
} be_text;

typedef struct be_lines {
    be_stream *stream;
    size_t number; /* Of the current line, from 1. */
    be_text line;  /* Ends in a NUL. Its data is NULL after the last line. */
    bool is_terminated;
    bool ends_within_line; /* The last line has been reached, and has no line ending. */
    bool is_repaired;      /* A line so far was not UTF-8, and a note has said so. */
    be_buffer raw, repaired;
    be_buffer ahead; /* Lines that were looked at before their turn, each with a line feed. */
    size_t ahead_start, ahead_count;
} be_lines;

/* Start from zero, and either open a path or set `stream` to one that is decoded. Call
 * be_lines_close even if opening fails. */
be_status be_lines_open(be_lines *lines, const char *path);
void be_lines_close(be_lines *lines);
be_status be_lines_next(be_lines *lines);
/* Shows a coming line, and leaves it to be read. `offset` starts at 0, and moves past the line. The
 * line's data is NULL at the end. The current line does not outlast this call. */
be_status be_lines_look_ahead(be_lines *lines, size_t *offset, be_text *line);
/* Starts `copy`, from zero, on the lines that have been looked at and not read. It has no stream.
 */
be_status be_lines_copy_ahead(const be_lines *lines, be_lines *copy);
/* Starts `lines`, from zero, on a copy of a text. */
be_status be_lines_open_text(be_lines *lines, be_text text);

/* Moves on to the next line that is not blank and does not start with one of `comment_marks`. */
be_status be_lines_next_data(be_lines *lines, const char *comment_marks);

void be_lines_record(const be_lines *lines, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* "FILE:LINE: message" */
#define BE_FAIL_AT(lines, ...) (be_lines_record(lines, __VA_ARGS__), BE_ERROR_INPUT)

/* For "%.*s" in a message: the start of a text. */
#define BE_QUOTE(text) be_text_quoted_length(text), (text).data
int be_text_quoted_length(be_text text);

static inline be_text be_text_of(const char *string) {
    return (be_text){string, strlen(string)};
}

static inline bool be_text_equals(be_text text, const char *string) {
    return strlen(string) == text.length && memcmp(text.data, string, text.length) == 0;
}

be_text be_text_trim(be_text text);
/* Takes the first run of non-blanks off `rest`; empty if there is none. */
be_text be_text_take_word(be_text *rest);
/* Takes the first line off `rest`, for a look ahead at bytes that are not yet read as lines. */
be_text be_text_take_line(be_text *rest);
/* Compares, ignoring the case of ASCII letters. */
bool be_text_is(be_text text, const char *lower_case);
bool be_text_is_one_of(be_text text, const char *const *lower_case, size_t count);

#endif
