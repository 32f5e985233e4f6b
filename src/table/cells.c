/* libcsv reads quoted cells. Those with nothing to undo need no parser, and are used where they
 * lie. So is a cell that libcsv rejects, such as `"Heroes" (song)`: files that were never quoted
 * hold such marks as text. */
#include "table/cells.h"

#include "stream/encoding.h"

#include <csv.h>
#include <string.h>

struct be_quoted_row {
    struct csv_parser parser;
    be_buffer text;     /* The row, over all its lines. */
    be_buffer unquoted; /* Its cells, one after another. */
    bool has_cell;
    be_status status;
};

static bool separates(char separator, char c) {
    return c == separator || (separator == ' ' && c == '\t');
}

static const char *cell_end(const char *at, const char *end, char separator) {
    while (at < end && !separates(separator, *at))
        at++;
    return at;
}

static inline be_status add_cell(be_sheet *sheet, be_text cell) {
    BE_TRY(be_buffer_reserve(&sheet->cell_storage, sizeof cell));
    ((be_text *)sheet->cell_storage.data)[sheet->width++] = cell;
    sheet->cell_storage.size += sizeof cell;
    return BE_OK;
}

static be_status cut_unquoted(be_sheet *sheet, be_text line) {
    const char separator = sheet->separator, *end = line.data + line.length;
    for (const char *at = line.data, *stop; at <= end; at = stop + 1) {
        stop = cell_end(at, end, separator);
        if (stop > at || separator != ' ')
            BE_TRY(add_cell(sheet, (be_text){at, (size_t)(stop - at)}));
    }
    return BE_OK;
}

static void keep_cell(void *text, size_t length, void *user) {
    be_quoted_row *row = user;
    row->has_cell = true;
    if (length > 0)
        row->status = be_buffer_append(&row->unquoted, text, length);
}

/* libcsv would grow its buffer by a fixed step, in quadratic time. */
static bool feed(be_quoted_row *row, const char *text, size_t length) {
    csv_set_blk_size(&row->parser, be_max(csv_get_buffer_size(&row->parser), 256));
    if (csv_parse(&row->parser, text, length, keep_cell, NULL, row) == length)
        return true;
    if (csv_error(&row->parser) != CSV_EPARSE)
        row->status = be_fail_memory();
    return false;
}

/* Feeds libcsv up to each separator in turn, until it gives the cell. Moves `at` to that separator.
 * False if the cell is malformed. */
static bool feed_line(be_quoted_row *row, char separator, be_text line, size_t *at) {
    for (const char *end = line.data + line.length;; ++*at) {
        const char *start = line.data + *at, *stop = cell_end(start, end, separator);
        *at = (size_t)(stop - line.data);
        if (!feed(row, start, (size_t)(stop - start)) ||
            !feed(row, stop < end ? &separator : "\n", 1))
            return false;
        if (row->has_cell || stop == end)
            return true;
    }
}

/* Files with tabs are seldom quoted, so a mark that opens one line's text may find a mate at the
 * end of a later one's. Such lines show by each being a whole row. */
static bool is_whole_row(const be_sheet *sheet, be_text line) {
    size_t cells = 1;
    for (size_t i = 0; sheet->separator == '\t' && i < line.length; i++)
        cells += line.data[i] == '\t';
    return cells > 1 && cells == sheet->columns && line.data[0] != '\t';
}

/* Reads the quoted cell at `*at` of the row's text, and moves to its end, unless it is malformed.
 */
static be_status take_quoted(be_sheet *sheet, size_t *at, bool *is_taken) {
    be_quoted_row *row = sheet->quoted;
    be_text line = {row->text.data, row->text.size};
    size_t end = *at, ahead = 0, lines = 0, before = row->unquoted.size;
    bool are_rows = true;
    row->has_cell = false;
    while (feed_line(row, sheet->separator, line, &end) && !row->has_cell &&
           sheet->cells_span_lines && ahead <= BE_MAX_LINE) {
        are_rows = are_rows && is_whole_row(sheet, line);
        BE_TRY(be_lines_look_ahead(&sheet->lines, &ahead, &line));
        if (!line.data)
            break;
        lines++;
        end = 0;
    }
    csv_fini(&row->parser, NULL, NULL, NULL);
    BE_TRY(row->status);
    if (!line.data && lines == 0 && sheet->lines.ends_within_line && strchr(",;", sheet->separator))
        return BE_FAIL_AT(&sheet->lines, "the file is truncated: it ends within a quoted cell");
    *is_taken = row->has_cell && !(lines > 0 && are_rows && is_whole_row(sheet, line));
    if (!*is_taken) {
        row->unquoted.size = before;
        return BE_OK;
    }
    for (*at = end; lines > 0; lines--) {
        BE_TRY(be_lines_next(&sheet->lines));
        BE_TRY(be_buffer_append(&row->text, "\n", 1));
        *at = row->text.size + end;
        BE_TRY(be_buffer_append(&row->text, sheet->lines.line.data, sheet->lines.line.length));
    }
    return BE_OK;
}

/* R's write.table and Spark put a backslash before a quotation mark that CSV would double. Doubles
 * those in the cell that opens at `at`, if it then ends as a cell should. */
static bool double_escaped_quotes(char *at, const char *end, char separator) {
    char *close = at + 1;
    bool has_escapes = false;
    for (; close < end && *close != '"'; close++) {
        if (*close == '\\' && close + 1 < end && close[1] == '"') {
            has_escapes = true;
            close++;
        }
    }
    if (!has_escapes || close == end || (close + 1 < end && !separates(separator, close[1])))
        return false;
    for (; at < close; at++)
        if (at[0] == '\\' && at[1] == '"')
            *at = '"';
    return true;
}

static be_status take_cell(be_sheet *sheet, size_t *at) {
    be_quoted_row *row = sheet->quoted;
    const char *start = (const char *)row->text.data + *at;
    be_text bare = {start,
                    (size_t)(cell_end(start, be_buffer_end(&row->text), sheet->separator) - start)};
    if (bare.length == 0 && sheet->separator == ' ')
        return BE_OK;
    be_text trimmed = be_text_trim(bare);
    size_t before = row->unquoted.size;
    bool is_taken = false;
    if (trimmed.length > 0 && trimmed.data[0] == '"') {
        BE_TRY(take_quoted(sheet, at, &is_taken));
        if (!is_taken && sheet->cells_span_lines &&
            double_escaped_quotes((char *)trimmed.data, be_buffer_end(&row->text),
                                  sheet->separator))
            BE_TRY(take_quoted(sheet, at, &is_taken));
    }
    if (!is_taken) {
        BE_TRY(be_buffer_append(&row->unquoted, bare.data, bare.length));
        *at += bare.length;
    }
    return add_cell(sheet, (be_text){NULL, row->unquoted.size - before});
}

static be_status cut_quoted(be_sheet *sheet) {
    if (!sheet->quoted) {
        BE_TRY(BE_NEW(sheet->quoted, 1));
        csv_init(&sheet->quoted->parser, CSV_STRICT);
    }
    be_quoted_row *row = sheet->quoted;
    be_lines *lines = &sheet->lines;
    csv_set_delim(&row->parser, (unsigned char)sheet->separator);
    row->text.size = row->unquoted.size = 0;
    BE_TRY(be_buffer_append(&row->text, lines->line.data, lines->line.length));
    size_t first_line = lines->number;
    for (size_t at = 0; at <= row->text.size; at++)
        BE_TRY(take_cell(sheet, &at));
    BE_TRY(be_buffer_terminate(&row->text));
    BE_TRY(be_buffer_terminate(&row->unquoted));
    sheet->further_lines = lines->number - first_line;
    lines->number = first_line;
    lines->line = (be_text){row->text.data, row->text.size};
    be_text *cells = sheet->cell_storage.data;
    for (size_t i = 0, start = 0; i < sheet->width; start += cells[i++].length)
        cells[i].data = (const char *)row->unquoted.data + start;
    return BE_OK;
}

static void look_for_comment(be_sheet *sheet) {
    be_text first = sheet->count > 0 ? sheet->cells[0] : be_text_of("");
    sheet->looks_like_comment = sheet->is_remark = false;
    if (first.length == 0 || (first.data[0] != '#' && first.data[0] != '%' && first.data[0] != '/'))
        return;
    char mark = first.data[0], next = (char)(first.length > 1 ? first.data[1] : ' ');
    sheet->is_remark = next == mark || (mark != '/' && (next == ' ' || next == '\t'));
    sheet->looks_like_comment = sheet->is_remark || mark == '#';
}

/* The closing mark of a quoted cell that holds no other mark and no control code, or NULL. */
static char *find_plain_close(char *open, const char *end, char separator) {
    char *close = open + 1;
    while (close < end && (unsigned char)*close >= ' ' && *close != '"')
        close++;
    return close + 1 < end && *close == '"' &&
                   (separates(separator, close[1]) || close[1] == '\n' || close[1] == '\r')
               ? close
               : NULL;
}

static bool needs_repair(const char *line, size_t length) {
    return !be_is_ascii(line, length) && (line[0] == '\xef' || !be_is_utf8(line, length));
}

/* Cuts the usual row, whose quotation marks only enclose plain text, in one pass over the stream's
 * window. Leaves the stream as it was if the row is any other, or is not there in full. An unusual
 * row has more than bare ASCII cells, so they need trimming. */
static be_status cut_in_window(be_sheet *sheet, bool *is_cut, bool *is_unusual) {
    be_stream *stream = sheet->lines.stream;
    const char separator = sheet->separator;
    char *line = (char *)stream->window + stream->start, *start = line;
    const char *end = (const char *)stream->window + stream->end;
    for (char *at = line; at < end; at++) {
        if ((signed char)*at > '"' && *at != separator)
            continue;
        bool is_last = *at == '\n' || (*at == '\r' && at + 1 < end && at[1] == '\n');
        if (!is_last && !separates(separator, *at)) {
            bool is_quote = *at == '"';
            if (is_quote ? at != start || !(at = find_plain_close(at, end, separator))
                         : *at != ' ' && *at != '\t' && (signed char)*at >= 0)
                break;
            *is_unusual = true;
            continue;
        }
        if (at > start || separator != ' ')
            BE_TRY(add_cell(sheet, at > start && *start == '"'
                                       ? (be_text){start + 1, (size_t)(at - start) - 2}
                                       : (be_text){start, (size_t)(at - start)}));
        start = at + 1;
        if (is_last) {
            if (*is_unusual && needs_repair(line, (size_t)(at - line)))
                break;
            be_stream_skip(stream, (size_t)(start - line) + (*at == '\r'));
            *at = '\0';
            sheet->lines.line = (be_text){line, (size_t)(at - line)};
            sheet->lines.number++;
            *is_cut = true;
            break;
        }
    }
    return BE_OK;
}

be_status be_cells_read(be_sheet *sheet) {
    be_lines *lines = &sheet->lines;
    bool is_cut = false, is_unusual = false;
    lines->number += sheet->further_lines;
    sheet->cell_storage.size = sheet->count = sheet->width = sheet->further_lines = 0;
    if (lines->ahead_count == 0 && lines->stream)
        BE_TRY(cut_in_window(sheet, &is_cut, &is_unusual));
    if (!is_cut) {
        sheet->cell_storage.size = sheet->width = 0;
        BE_TRY(be_lines_next(lines));
        if (lines->line.data)
            BE_TRY(memchr(lines->line.data, '"', lines->line.length)
                       ? cut_quoted(sheet)
                       : cut_unquoted(sheet, lines->line));
    }
    be_text *cells = sheet->cell_storage.data;
    for (size_t i = 0; (is_unusual || !is_cut) && i < sheet->width; i++)
        cells[i] = be_text_trim(cells[i]);
    for (sheet->count = sheet->width; sheet->count > 0 && cells[sheet->count - 1].length == 0;)
        sheet->count--;
    sheet->cells = cells;
    look_for_comment(sheet);
    return BE_OK;
}

void be_cells_free(be_sheet *sheet) {
    be_buffer_free(&sheet->cell_storage);
    if (!sheet->quoted)
        return;
    csv_free(&sheet->quoted->parser);
    be_buffer_free(&sheet->quoted->text);
    be_buffer_free(&sheet->quoted->unquoted);
    free(sheet->quoted);
    sheet->quoted = NULL;
}
