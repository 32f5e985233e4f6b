#include "table/sheet.h"

#include <string.h>

enum { SNIFFED_ROWS = 200 };
static const char SEPARATORS[] = "\t;,| ";

static bool separates(char separator, char c) {
    return c == separator || (separator == ' ' && c == '\t');
}

static const char *skip_blanks(const char *at, const char *end, char separator) {
    while (at < end && (*at == ' ' || *at == '\t') && !separates(separator, *at))
        at++;
    return at;
}

/* If a well-formed quoted cell starts at `at`, unquotes it into `out` and returns where it ends.
 * Any other quotation mark is just a character. */
static const char *take_quoted(const char *at, const char *end, char separator, char *out,
                               size_t *length) {
    at = skip_blanks(at, end, separator);
    if (at == end || *at != '"')
        return NULL;
    for (*length = 0, at++; at < end; at++) {
        if (*at == '"' && (++at == end || *at != '"')) {
            at = skip_blanks(at, end, separator);
            return at == end || separates(separator, *at) ? at : NULL;
        }
        out[(*length)++] = *at;
    }
    return NULL;
}

static be_status split(be_sheet *sheet, be_text line) {
    sheet->cell_storage.size = sheet->text_storage.size = sheet->count = 0;
    BE_TRY(be_buffer_reserve(&sheet->text_storage, line.length));
    char *unquoted = sheet->text_storage.data;
    const char *at = line.data, *end = line.data + line.length;
    for (size_t taken = 0; at < end; at += at < end) {
        be_text cell = {unquoted, 0};
        const char *after = take_quoted(at, end, sheet->separator, unquoted, &cell.length);
        if (after) {
            unquoted += cell.length;
        } else {
            for (after = at; after < end && !separates(sheet->separator, *after);)
                after++;
            cell = (be_text){at, (size_t)(after - at)};
        }
        bool is_gap = sheet->separator == ' ' && after == at;
        at = after;
        if (is_gap)
            continue;
        cell = be_text_trim(cell);
        BE_TRY(be_buffer_append(&sheet->cell_storage, &cell, sizeof cell));
        taken++;
        if (cell.length > 0)
            sheet->count = taken;
    }
    sheet->cells = sheet->cell_storage.data;
    sheet->width = sheet->cell_storage.size / sizeof(be_text) +
                   (sheet->separator != ' ' && line.length > 0 && end[-1] == sheet->separator);
    be_text first = sheet->count > 0 ? sheet->cells[0] : (be_text){"", 0};
    be_bytes start = {(const unsigned char *)first.data, first.length};
    sheet->looks_like_comment = be_bytes_start_with(start, "#", 1) || be_text_is(first, "%") ||
                                be_bytes_start_with(start, "% ", 2) ||
                                be_bytes_start_with(start, "%%", 2) ||
                                be_bytes_start_with(start, "//", 2);
    return BE_OK;
}

typedef struct evidence {
    size_t rows, split_rows, recognized_rows;
    size_t counts[SNIFFED_ROWS];
} evidence;

/* Ties go to the wider, since a title is narrow and so is a row that the sample cuts short. */
static size_t commonest_count(const evidence *found) {
    size_t commonest = 0, most = 0;
    for (size_t i = 0; i < found->rows; i++) {
        size_t same = 0;
        for (size_t other = 0; other < found->rows; other++)
            same += found->counts[other] == found->counts[i];
        if (same > most || (same == most && found->counts[i] > commonest)) {
            most = same;
            commonest = found->counts[i];
        }
    }
    return commonest;
}

static be_status try_separator(be_sheet *sheet, be_text sample, be_recognize_fn *recognize,
                               void *user, evidence *found) {
    *found = (evidence){0};
    while (sample.length > 0 && found->rows < SNIFFED_ROWS) {
        BE_TRY(split(sheet, be_text_take_line(&sample)));
        if (sheet->count == 0 || sheet->looks_like_comment)
            continue;
        found->counts[found->rows++] = sheet->count;
        found->split_rows += sheet->count > 1;
        /* Blanks also cut titles into words, some of which are titles themselves. */
        size_t needed = sheet->separator == ' ' ? be_max(sheet->count, 2) : 2;
        found->recognized_rows +=
            recognize && recognize(sheet->cells, sheet->count, user) >= needed;
    }
    return BE_OK;
}

static be_status choose_separator(be_sheet *sheet, be_text sample, be_recognize_fn *recognize,
                                  void *user) {
    char by_content = 0, by_shape = 0;
    size_t most_recognized = 0;
    for (const char *candidate = SEPARATORS; *candidate; candidate++) {
        evidence found;
        sheet->separator = *candidate;
        BE_TRY(try_separator(sheet, sample, recognize, user, &found));
        if (found.recognized_rows > most_recognized) {
            most_recognized = found.recognized_rows;
            by_content = *candidate;
        }
        if (!by_shape && 2 * found.split_rows >= found.rows)
            by_shape = *candidate;
    }
    sheet->is_recognized = by_content;
    sheet->separator = (char)(by_content ? by_content : by_shape ? by_shape : '\t');
    return BE_OK;
}

be_status be_sheet_begin(be_sheet *sheet, be_recognize_fn *recognize, void *user) {
    be_bytes head;
    BE_TRY(be_stream_peek(sheet->lines.stream, BE_STREAM_WINDOW, &head));
    be_text sample = {(const char *)head.data, head.size}, rest = sample;
    bool is_declared = /* As Excel does it. */
        be_bytes_start_with(head, "sep=", 4) && be_text_take_line(&rest).length == 5;
    if (is_declared) {
        sheet->separator = sample.data[4];
        sheet->is_recognized = true;
    } else {
        BE_TRY(choose_separator(sheet, sample, recognize, user));
    }
    evidence found;
    BE_TRY(try_separator(sheet, sample, NULL, NULL, &found));
    sheet->usual_count = commonest_count(&found);
    return is_declared ? be_lines_next(&sheet->lines) : BE_OK;
}

be_status be_sheet_open(be_sheet *sheet, const char *path, be_recognize_fn *recognize, void *user) {
    BE_TRY(be_lines_open(&sheet->lines, path));
    return be_sheet_begin(sheet, recognize, user);
}

be_status be_sheet_next(be_sheet *sheet) {
    do {
        sheet->count = 0;
        BE_TRY(be_lines_next(&sheet->lines));
        if (!sheet->lines.line.data)
            return BE_OK;
        BE_TRY(split(sheet, sheet->lines.line));
    } while (sheet->count == 0);
    return BE_OK;
}

void be_sheet_close(be_sheet *sheet) {
    be_lines_close(&sheet->lines);
    be_buffer_free(&sheet->cell_storage);
    be_buffer_free(&sheet->text_storage);
}
