/* Reads the cells of a matrix of ratings. */
#include "base/hash.h"
#include "base/number.h"
#include "table/huge_pages.h"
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

static size_t count_numbers(const be_text *cells, size_t count, void *user) {
    (void)user;
    size_t numbers = 0;
    double value;
    for (size_t i = 0; i < count; i++)
        numbers += be_parse_real(cells[i].data, cells[i].length, &value);
    return numbers;
}

static be_status add_row(owned_ratings *self, const be_sheet *sheet) {
    static const char *const SIDES[] = {"user", "item"};
    be_cell cell;
    for (size_t side = 0; side < 2; side++) {
        be_text text = sheet->cells[side];
        uint64_t row;
        if (!be_parse_count(text.data, text.length, &row) || row >= UINT32_MAX)
            return BE_FAIL_AT(&sheet->lines,
                              "the %s must be a whole number from 0 to %u, not '%.*s'", SIDES[side],
                              UINT32_MAX - 1, BE_QUOTE(text));
        cell.rows[side] = (uint32_t)row;
        self->shown.rows[side] = be_max(self->shown.rows[side], row + 1);
    }
    double rating;
    be_text text = sheet->cells[2];
    if (!be_parse_real(text.data, text.length, &rating) || fabs(rating) > FLT_MAX)
        return BE_FAIL_AT(&sheet->lines, "the rating must be a number, not '%.*s'", BE_QUOTE(text));
    cell.value = (float)rating;
    return be_buffer_append(&self->cells, &cell, sizeof cell);
}

static be_status read_rows(owned_ratings *self, be_sheet *sheet) {
    const char *name = sheet->lines.stream->name;
    for (size_t width = 0;;) {
        BE_TRY(be_sheet_next(sheet));
        if (sheet->count == 0)
            return self->cells.size > 0 ? BE_OK
                                        : BE_FAIL(BE_ERROR_INPUT, "%s: has no ratings", name);
        if (sheet->looks_like_comment)
            continue;
        if (sheet->count < COLUMNS)
            return BE_FAIL_AT(&sheet->lines, "expected a user, an item and a rating, not '%.*s'",
                              BE_QUOTE(sheet->lines.line));
        if (width == 0) {
            width = sheet->count;
            if (sheet->cells[0].length == 0)
                return BE_FAIL_AT(&sheet->lines, "the first column has no name, so it may number "
                                                 "the rows; the user must come first");
            if (width > COLUMNS)
                be_note("%s: took the first three of its %zu columns for the user, the item and "
                        "the rating",
                        name, width);
            if (count_numbers(sheet->cells, COLUMNS, NULL) == 0) {
                be_note("%s: took line %zu for a header", name, sheet->lines.number);
                continue;
            }
        }
        if (sheet->count > width || sheet->width < width)
            return BE_FAIL_AT(&sheet->lines, "has %zu cells, but the first row has %zu",
                              sheet->count, width);
        BE_TRY(add_row(self, sheet));
    }
}

be_status be_ratings_read(const char *path, be_ratings **ratings) {
    BE_REQUIRE(ratings);
    *ratings = NULL;
    BE_REQUIRE(path);
    owned_ratings *self;
    BE_TRY(BE_NEW(self, 1));
    be_sheet sheet = {0};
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
