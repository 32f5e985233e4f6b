/* Reads the cells of a matrix of ratings. */
#include "base/hash.h"
#include "base/number.h"
#include "table/huge_pages.h"
#include "table/number_style.h"
#include "table/sheet.h"

#include <besteffort/training_data.h>

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum { COLUMNS = 3 };

typedef struct owned_ratings {
    be_ratings shown;
    be_buffer cells;
    char digest[64];
} owned_ratings;

/* How the file is laid out. */
typedef struct layout {
    size_t width;            /* 0 until the first row. */
    size_t columns[COLUMNS]; /* Of the user, the item and the rating. */
    size_t comments;
} layout;

static const char *const ROLES[] = {"user", "item", "rating"};

static size_t count_numbers(const be_text *cells, size_t count, void *user) {
    (void)user;
    size_t numbers = 0;
    double value;
    for (size_t i = 0; i < count; i++)
        numbers += be_parse_real(cells[i].data, cells[i].length, &value);
    return numbers;
}

static be_status add_row(owned_ratings *self, const be_lines *lines, const be_text *cells,
                         const layout *file) {
    be_cell cell;
    for (size_t side = 0; side < 2; side++) {
        be_text text = cells[file->columns[side]];
        uint64_t row;
        if (!be_parse_whole(text, &row) || row >= UINT32_MAX)
            return BE_FAIL_AT(lines, "the %s must be a whole number from 0 to %u, not '%.*s'",
                              ROLES[side], UINT32_MAX - 1, BE_QUOTE(text));
        cell.rows[side] = (uint32_t)row;
        self->shown.rows[side] = be_max(self->shown.rows[side], row + 1);
    }
    double rating;
    be_text text = cells[file->columns[2]];
    if (!be_parse_real(text.data, text.length, &rating) || fabs(rating) > FLT_MAX)
        return BE_FAIL_AT(lines, "the rating must be a number, not '%.*s'", BE_QUOTE(text));
    cell.value = (float)rating;
    BE_TRY(be_buffer_reserve(&self->cells, sizeof cell));
    *(be_cell *)be_buffer_end(&self->cells) = cell;
    self->cells.size += sizeof cell;
    return BE_OK;
}

/* The role that a column's name starts with, or COLUMNS. */
static size_t role_of(be_text name) {
    static const char *const STARTS[COLUMNS][5] = {{"user", "customer", "uid"},
                                                   {"item", "movie", "product", "book", "iid"},
                                                   {"rating", "score", "stars"}};
    for (size_t role = 0; role < COLUMNS; role++)
        for (size_t i = 0; i < BE_COUNT(STARTS[role]) && STARTS[role][i]; i++)
            if (be_text_is((be_text){name.data, be_min(name.length, strlen(STARTS[role][i]))},
                           STARTS[role][i]))
                return role;
    return COLUMNS;
}

/* Columns with known names take their roles, and the first of the other named ones take what is
 * left. */
static be_status read_header(const be_lines *lines, const be_text *names, layout *file) {
    bool is_found[COLUMNS] = {0};
    for (size_t column = file->width; column-- > 0;) {
        size_t role = role_of(names[column]);
        if (role < COLUMNS) {
            file->columns[role] = column;
            is_found[role] = true;
        }
    }
    for (size_t role = 0, column = 0; role < COLUMNS; role++) {
        if (is_found[role])
            continue;
        while (column < file->width &&
               (names[column].length == 0 || role_of(names[column]) < COLUMNS))
            column++;
        if (column == file->width)
            return BE_FAIL_AT(lines, "the header has no column for the %s", ROLES[role]);
        file->columns[role] = column++;
    }
    be_note("%s: the user is '%.*s', the item '%.*s' and the rating '%.*s'", lines->stream->name,
            BE_QUOTE(names[file->columns[0]]), BE_QUOTE(names[file->columns[1]]),
            BE_QUOTE(names[file->columns[2]]));
    return BE_OK;
}

/* MovieLens separates its cells with two colons. Returns their count. */
static size_t split_at_colons(be_text line, be_text cells[COLUMNS + 1]) {
    size_t count = 0;
    for (const char *end; count < COLUMNS && (end = memmem(line.data, line.length, "::", 2));) {
        cells[count] = (be_text){line.data, (size_t)(end - line.data)};
        line = (be_text){end + 2, line.length - cells[count++].length - 2};
    }
    cells[count] = line;
    return count + 1;
}

static be_status take_row(owned_ratings *self, const be_sheet *sheet, layout *file) {
    const be_lines *lines = &sheet->lines;
    be_text parts[COLUMNS + 1];
    const be_text *cells = sheet->count == 1 ? parts : sheet->cells;
    size_t count = sheet->count == 1 ? split_at_colons(sheet->cells[0], parts) : sheet->count;
    if (sheet->looks_like_comment && strncmp(lines->line.data, "%%MatrixMarket", 14) == 0)
        return BE_FAIL_AT(lines, "is Matrix Market; give rows of user, item and rating, from 0");
    /* A spreadsheet's #N/A is no comment. */
    if (sheet->looks_like_comment &&
        (file->width == 0 || count != file->width || count_numbers(cells, count, NULL) < 2)) {
        file->comments++;
        return BE_OK;
    }
    if (file->width == 0 && count < COLUMNS && sheet->usual_count >= COLUMNS &&
        !be_is_number(cells[0])) {
        be_note("%s: skipped row %zu as a title: '%.*s'", lines->stream->name, lines->number,
                BE_QUOTE(lines->line));
        return BE_OK;
    }
    if (count < COLUMNS)
        return BE_FAIL_AT(lines, "expected a user, an item and a rating, not '%.*s'",
                          BE_QUOTE(lines->line));
    if (file->width == 0) {
        file->width = count;
        if (count_numbers(cells, COLUMNS, NULL) == 0)
            return read_header(lines, cells, file);
        if (count > COLUMNS)
            be_note(
                "%s: took the first three of its %zu columns for the user, the item and the rating",
                lines->stream->name, count);
    }
    if (count != file->width && (count > file->width || sheet->width < file->width))
        return BE_FAIL_AT(lines, "has %zu cells, but the first row has %zu", count, file->width);
    for (size_t role = 0; count < file->width && role < COLUMNS; role++)
        if (file->columns[role] >= count)
            return BE_FAIL_AT(lines, "has no %s", ROLES[role]);
    return add_row(self, lines, cells, file);
}

static be_status read_rows(owned_ratings *self, be_sheet *sheet) {
    enum { FEW_ROWS = 1000000, ROWS_A_RATING = 10 };
    const char *name = sheet->lines.stream->name;
    layout file = {.columns = {0, 1, 2}};
    for (;;) {
        BE_TRY(be_sheet_next(sheet));
        if (sheet->count == 0)
            break;
        BE_TRY(take_row(self, sheet, &file));
    }
    size_t count = self->cells.size / sizeof(be_cell);
    if (file.comments > 0)
        be_note("%s: skipped %zu comment%s", name, file.comments, be_plural(file.comments));
    for (size_t side = 0; side < 2; side++)
        if (self->shown.rows[side] > be_max(FEW_ROWS, ROWS_A_RATING * count))
            be_note("%s: has %s %zu, and every lower number gets a row too; number them from 0",
                    name, ROLES[side], self->shown.rows[side] - 1);
    return count > 0 ? BE_OK : BE_FAIL(BE_ERROR_INPUT, "%s: has no ratings", name);
}

be_status be_ratings_read(const char *path, be_ratings **ratings) {
    BE_REQUIRE(ratings);
    *ratings = NULL;
    BE_REQUIRE(path);
    owned_ratings *self;
    BE_TRY(BE_NEW(self, 1));
    be_sheet sheet = {.cells_span_lines = true};
    be_status status = be_sheet_open(&sheet, path, count_numbers, NULL);
    if (status == BE_OK)
        status = read_rows(self, &sheet);
    be_sheet_close(&sheet);
    if (status != BE_OK) {
        be_ratings_destroy(&self->shown);
        return status;
    }
    be_move_to_huge_pages(&self->cells);
    be_format(self->digest, sizeof self->digest, "the data's digest=%016" PRIx64,
              XXH3_64bits(self->cells.data, self->cells.size));
    self->shown.count = self->cells.size / sizeof(be_cell);
    self->shown.cells = self->cells.data;
    self->shown.digest = self->digest;
    *ratings = &self->shown;
    return BE_OK;
}

void be_ratings_destroy(be_ratings *ratings) {
    owned_ratings *self = (owned_ratings *)ratings;
    if (self)
        be_buffer_free(&self->cells);
    free(self);
}
