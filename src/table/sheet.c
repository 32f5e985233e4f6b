#include "table/sheet.h"

#include "base/number.h"
#include "table/cells.h"
#include "table/foreign.h"

#include <math.h>

enum { SNIFFED_ROWS = 200, FEWEST_SNIFFED = 4 };
static const char SEPARATORS[] = "\t;,| ";

typedef struct evidence {
    size_t rows, split_rows, recognized_rows, uneven_rows;
    size_t first_width, ragged_rows; /* These count the empty cells at the end too. */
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

static be_status gather(be_sheet *sheet, be_recognize_fn *recognize, void *user, evidence *found) {
    while (found->rows < SNIFFED_ROWS) {
        BE_TRY(be_cells_read(sheet));
        if (!sheet->lines.line.data)
            break;
        if (sheet->count == 0 || sheet->is_remark)
            continue;
        /* Blanks also cut titles into words, some of which are titles themselves. */
        size_t needed = sheet->separator == ' ' ? be_max(sheet->count, 2) : 2;
        bool is_recognized = recognize && recognize(sheet->cells, sheet->count, user) >= needed;
        if (sheet->looks_like_comment && !is_recognized)
            continue;
        if (found->rows == 0)
            found->first_width = sheet->width;
        found->ragged_rows += sheet->width != found->first_width &&
                              sheet->count != found->counts[0] && found->rows > 0;
        found->counts[found->rows++] = sheet->count;
        found->split_rows += sheet->count > 1;
        found->recognized_rows += is_recognized;
        found->uneven_rows += sheet->count < 2 || sheet->count != found->counts[0];
    }
    return BE_OK;
}

be_status be_sheet_look_ahead(const be_sheet *sheet, be_sheet *ahead) {
    ahead->separator = sheet->separator;
    ahead->cells_span_lines = sheet->cells_span_lines;
    BE_TRY(be_lines_copy_ahead(&sheet->lines, &ahead->lines));
    ahead->further_lines = sheet->further_lines;
    return BE_OK;
}

static be_status try_separator(const be_sheet *sheet, be_recognize_fn *recognize, void *user,
                               evidence *found) {
    *found = (evidence){0};
    be_sheet ahead = {0};
    be_status status = be_sheet_look_ahead(sheet, &ahead);
    if (status == BE_OK)
        status = gather(&ahead, recognize, user, found);
    be_sheet_close(&ahead);
    return status;
}

static be_status choose_separator(be_sheet *sheet, be_recognize_fn *recognize, void *user) {
    char by_content = 0, by_shape = 0;
    size_t most_recognized = 0;
    bool is_even = false, are_tabs_ragged = false;
    for (const char *candidate = SEPARATORS; *candidate; candidate++) {
        evidence found;
        sheet->separator = *candidate;
        BE_TRY(try_separator(sheet, recognize, user, &found));
        /* A few rows of free text do not outweigh a separator that cuts every row alike. */
        if (found.recognized_rows > most_recognized &&
            !(is_even && 2 * found.recognized_rows < found.rows)) {
            most_recognized = found.recognized_rows;
            by_content = *candidate;
        }
        /* Tabs that line columns up are doubled here and there, and so are blanks like any other.
         */
        are_tabs_ragged |= *candidate == '\t' && found.ragged_rows > 0;
        if (*candidate == ' ' && by_content == '\t' && are_tabs_ragged && found.uneven_rows == 0 &&
            found.recognized_rows == most_recognized)
            by_content = ' ';
        if (!by_shape && 2 * found.split_rows >= found.rows) {
            by_shape = *candidate;
            is_even = found.rows >= FEWEST_SNIFFED && found.uneven_rows == 0;
        }
    }
    sheet->is_recognized = by_content;
    sheet->separator = (char)(by_content ? by_content : by_shape ? by_shape : '\t');
    return BE_OK;
}

/* Looks at a window's worth of lines, and at a few however long they are. */
static be_status look_at_first_lines(be_lines *lines) {
    for (size_t offset = 0, rows = 0, size = 0;
         size < BE_STREAM_WINDOW || (rows < FEWEST_SNIFFED && offset < BE_MAX_LINE);) {
        be_text line;
        if (offset > 0 && be_stream_would_wait(lines->stream))
            break;
        BE_TRY(be_lines_look_ahead(lines, &offset, &line));
        if (!line.data)
            break;
        rows += line.length > 0 && !strchr("#%", line.data[0]);
        size += rows > 0 || offset > BE_STREAM_WINDOW << 4 ? line.length + 1 : 0;
    }
    return BE_OK;
}

be_status be_sheet_begin(be_sheet *sheet, be_recognize_fn *recognize, void *user) {
    be_text first;
    BE_TRY(look_at_first_lines(&sheet->lines));
    BE_TRY(be_lines_look_ahead(&sheet->lines, &(size_t){0}, &first));
    if (first.length == 5 && memcmp(first.data, "sep=", 4) == 0) { /* As Excel declares it. */
        sheet->separator = first.data[4];
        sheet->is_recognized = true;
        BE_TRY(be_lines_next(&sheet->lines));
    } else {
        BE_TRY(choose_separator(sheet, recognize, user));
    }
    evidence found;
    BE_TRY(try_separator(sheet, recognize, user, &found));
    sheet->usual_count = commonest_count(&found);
    return BE_OK;
}

be_status be_sheet_open(be_sheet *sheet, const char *path, be_recognize_fn *recognize, void *user) {
    BE_TRY(be_stream_open(path, &sheet->lines.stream));
    BE_TRY(be_refuse_foreign_list(sheet->lines.stream));
    BE_TRY(be_stream_decode(&sheet->lines.stream));
    return be_sheet_begin(sheet, recognize, user);
}

be_status be_sheet_next(be_sheet *sheet) {
    do
        BE_TRY(be_cells_read(sheet));
    while (sheet->count == 0 && sheet->lines.line.data);
    return BE_OK;
}

void be_sheet_close(be_sheet *sheet) {
    be_lines_close(&sheet->lines);
    be_cells_free(sheet);
    be_strings_free(&sheet->header);
}

be_status be_sheet_take_header(be_sheet *sheet) {
    if (sheet->count + 1 == sheet->usual_count)
        BE_TRY(be_strings_add(&sheet->header, "", 0));
    for (size_t i = 0; i < sheet->count; i++)
        BE_TRY(be_strings_add(&sheet->header, sheet->cells[i].data, sheet->cells[i].length));
    sheet->columns = sheet->header.count;
    sheet->first_row = sheet->lines.number;
    return BE_OK;
}

size_t be_sheet_find_column(const be_sheet *sheet, const char *const *lower_case, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (size_t column = 0; column < sheet->header.count; column++)
            if (be_text_is(be_sheet_name(sheet, column), lower_case[i]))
                return column;
    return BE_NO_COLUMN;
}

bool be_is_row_names_heading(be_text name) {
    static const char *const STARTS[] = {"unnamed: ", "..."};
    for (size_t i = 0; i < BE_COUNT(STARTS); i++) {
        size_t length = strlen(STARTS[i]);
        if (name.length > length && be_text_is((be_text){name.data, length}, STARTS[i]))
            return name.data[length] == "01"[i] &&
                   (name.length == length + 1 || name.data[length + 1] == '.');
    }
    return name.length == 0;
}

bool be_is_id_name(be_text name) {
    static const char *const NAMES[] = {"id", "index", "idx",   "#",        "no",     "no.",
                                        "nr", "row",   "rowid", "rownames", "level_0"};
    if (name.length > 2) {
        char before = name.data[name.length - 3];
        be_text end = {name.data + name.length - 2, 2};
        if (be_text_is(end, "id") &&
            (strchr("_ .-", before) || (end.data[0] == 'I' && before >= 'a' && before <= 'z')))
            return true;
    }
    return be_text_is_one_of(name, NAMES, BE_COUNT(NAMES));
}

be_status be_fail_in_cell(const char *file, size_t row, size_t column, be_text name,
                          const char *cause) {
    return be_fail(BE_ERROR_INPUT, "%s: row %zu, column %zu%s%.*s%s: %s", file, row, column + 1,
                   name.length > 0 ? " ('" : "", BE_QUOTE(name), name.length > 0 ? "')" : "",
                   cause);
}

be_status be_sheet_fail(const be_sheet *sheet, size_t column, const char *format, ...) {
    char cause[BE_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    be_vformat(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return be_fail_in_cell(sheet->lines.stream->name, sheet->lines.number, column,
                           be_sheet_name(sheet, column), cause);
}

be_status be_sheet_check_row(be_sheet *sheet) {
    if (sheet->columns == 0) {
        sheet->columns = be_max(sheet->count, be_min(sheet->width, sheet->usual_count));
        sheet->first_row = sheet->lines.number;
    }
    if (sheet->count <= sheet->columns && sheet->width >= sheet->columns)
        return BE_OK;
    size_t width = sheet->count > sheet->columns ? sheet->count : sheet->width;
    if (sheet->first_row == sheet->lines.number)
        return be_sheet_fail(sheet, be_min(width, sheet->columns),
                             "the row has %zu column%s, but the rows below have %zu", width,
                             be_plural(width), sheet->columns);
    return be_sheet_fail(sheet, be_min(width, sheet->columns),
                         "the row has %zu column%s, but row %zu has %zu", width, be_plural(width),
                         sheet->first_row, sheet->columns);
}

bool be_parse_whole(be_text cell, uint64_t *value) {
    if (be_parse_count(cell.data, cell.length, value))
        return true;
    double real;
    bool is_whole = !memchr(cell.data, ',', cell.length) &&
                    be_parse_real(cell.data, cell.length, &real) && real >= 0 && real <= 0x1p53 &&
                    real == floor(real);
    *value = is_whole ? (uint64_t)real : 0;
    return is_whole;
}

void be_row_numbers_add(be_row_numbers *numbers, be_text cell) {
    uint64_t number = 0;
    numbers->has_others |= !be_parse_whole(cell, &number);
    numbers->has_falls |= number < numbers->last;
    numbers->least = numbers->count++ == 0 ? number : be_min(numbers->least, number);
    numbers->most = be_max(numbers->most, number);
    numbers->sum += numbers->last = number;
}

void be_note_if_shuffled(const be_row_numbers *numbers, const char *file, size_t column) {
    if (!numbers->has_others && numbers->has_falls && numbers->least <= 1 &&
        numbers->most - numbers->least + 1 == numbers->count &&
        2 * numbers->sum == numbers->count * (numbers->least + numbers->most))
        be_note("%s: its rows are taken in the file's order, although column %zu numbers them in "
                "another; if that is the right one, sort the file by it",
                file, column + 1);
}
