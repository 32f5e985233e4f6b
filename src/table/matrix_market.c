/* Matrix Market, in both of its forms. SciPy writes a dense matrix as an array, and half of any
 * matrix that happens to be symmetric. */
#include "table/sparse.h"

#include <inttypes.h>

typedef struct banner {
    bool is_array, has_values, is_symmetric, is_skew;
} banner;

bool be_is_matrix_market(be_bytes head) {
    be_text rest = {(const char *)head.data, head.size}, line = {"", 0};
    while (rest.length > 0 && line.length == 0)
        line = be_text_trim(be_text_take_line(&rest));
    return be_text_is(be_text_take_word(&line), "%%matrixmarket");
}

static be_status read_banner(be_lines *lines, banner *form) {
    static const char *const FIELDS[] = {"real", "double", "integer", "unsigned-integer"};
    static const char *const MIRRORED[] = {"symmetric", "hermitian", "skew-symmetric"};
    BE_TRY(be_lines_next_data(lines, ""));
    be_text rest = lines->line, words[5];
    for (size_t i = 0; i < BE_COUNT(words); i++)
        words[i] = be_text_take_word(&rest);
    *form = (banner){be_text_is(words[2], "array"),
                     be_text_is_one_of(words[3], FIELDS, BE_COUNT(FIELDS)),
                     be_text_is_one_of(words[4], MIRRORED, BE_COUNT(MIRRORED)),
                     be_text_is(words[4], "skew-symmetric")};
    if (be_text_is(words[1], "matrix") && (form->is_array || be_text_is(words[2], "coordinate")) &&
        (form->has_values || (be_text_is(words[3], "pattern") && !form->is_array)) &&
        (form->is_symmetric || be_text_is(words[4], "general")))
        return BE_OK;
    return BE_FAIL_AT(lines,
                      "only a matrix of reals, integers or a pattern can be read, not '%.*s'",
                      BE_QUOTE(lines->line));
}

static be_status read_size_line(be_lines *lines, banner form, be_sparse_shape *shape,
                                uint64_t *entries) {
    BE_TRY(be_lines_next_data(lines, "%#"));
    be_text rest = lines->line;
    *shape = (be_sparse_shape){0};
    if (!rest.data || !be_take_count(&rest, &shape->rows) ||
        !be_take_count(&rest, &shape->columns) ||
        !(form.is_array || be_take_count(&rest, entries)) || be_text_take_word(&rest).length > 0)
        return BE_FAIL_AT(lines, "expected the numbers of rows%s",
                          form.is_array ? " and columns" : ", columns and entries");
    if (shape->rows > BE_MAX_SPARSE_ROWS || shape->columns > BE_MAX_SPARSE_COLUMNS)
        return BE_FAIL_AT(lines, "%zu x %zu is over the limit of %d rows and %d columns",
                          shape->rows, shape->columns, BE_MAX_SPARSE_ROWS, BE_MAX_SPARSE_COLUMNS);
    if (form.is_symmetric && shape->rows != shape->columns)
        return BE_FAIL_AT(lines, "a symmetric matrix cannot be %zu x %zu", shape->rows,
                          shape->columns);
    if (form.is_array)
        *entries = !form.is_symmetric ? shape->rows * shape->columns
                   : form.is_skew     ? shape->rows * (shape->rows - 1) / 2
                                      : shape->rows * (shape->rows + 1) / 2;
    return BE_OK;
}

static be_status parse_coordinate(const be_lines *lines, const be_sparse_shape *shape,
                                  bool has_values, be_sparse_entry *entry) {
    be_text rest = lines->line;
    uint64_t row = 0, column = 0;
    bool placed = be_take_count(&rest, &row) && be_take_count(&rest, &column);
    be_text value = be_text_take_word(&rest);
    if (!placed || (value.length > 0) != has_values || be_text_take_word(&rest).length > 0)
        return BE_FAIL_AT(lines, "expected 'row column%s', not '%.*s'", has_values ? " value" : "",
                          BE_QUOTE(lines->line));
    if (row - 1 >= shape->rows || column - 1 >= shape->columns)
        return BE_FAIL_AT(lines,
                          "(%" PRIu64 ", %" PRIu64 ") is outside the %zu x %zu matrix, "
                          "whose rows and columns count from 1",
                          row, column, shape->rows, shape->columns);
    *entry = (be_sparse_entry){(uint32_t)row - 1, (uint32_t)column - 1, 1};
    return has_values ? be_parse_entry_value(lines, value, &entry->value) : BE_OK;
}

/* An array goes down each column in turn; if it is symmetric, only from the diagonal. */
static be_sparse_entry next_in_array(banner form, size_t rows, be_sparse_entry entry) {
    if (++entry.row == rows) {
        entry.column++;
        entry.row = form.is_symmetric ? entry.column + form.is_skew : 0;
    }
    return entry;
}

be_status be_read_matrix_market(be_lines *lines, const be_sparse_sink *sink,
                                be_sparse_shape *shape) {
    banner form;
    uint64_t promised = 0, found = 0;
    BE_TRY(read_banner(lines, &form));
    BE_TRY(read_size_line(lines, form, shape, &promised));
    for (be_sparse_entry entry = {.row = form.is_skew};; found++) {
        BE_TRY(be_lines_next_data(lines, "%#"));
        if (!lines->line.data)
            break;
        if (found == promised)
            return BE_FAIL_AT(lines, "there are more entries than the %" PRIu64 " declared",
                              promised);
        BE_TRY(form.is_array ? be_parse_entry_value(lines, be_text_trim(lines->line), &entry.value)
                             : parse_coordinate(lines, shape, form.has_values, &entry));
        BE_TRY(sink->entry(sink->user, lines, entry));
        be_sparse_entry mirrored = {entry.column, entry.row,
                                    form.is_skew ? -entry.value : entry.value};
        if (form.is_symmetric && entry.row != entry.column)
            BE_TRY(sink->entry(sink->user, lines, mirrored));
        entry = next_in_array(form, shape->rows, entry);
    }
    if (found < promised)
        return BE_FAIL_AT(lines,
                          "the file is truncated: it has %" PRIu64 " of its %" PRIu64 " entries",
                          found, promised);
    return BE_OK;
}
