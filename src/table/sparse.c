#include "table/sparse.h"

#include "base/number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static be_status parse_value(const be_lines *lines, be_text text, float *value) {
    double parsed;
    if (!be_parse_real(text.data, text.length, &parsed) || fabs(parsed) > FLT_MAX)
        return BE_FAIL_AT(lines, "'%.*s' is not a finite number", BE_QUOTE(text));
    *value = (float)parsed;
    return BE_OK;
}

static bool take_count(be_text *rest, uint64_t *value) {
    be_text word = be_text_take_word(rest);
    return be_parse_count(word.data, word.length, value);
}

bool be_is_matrix_market(be_bytes head) {
    be_text rest = {(const char *)head.data, head.size}, line = {"", 0};
    while (rest.length > 0 && line.length == 0)
        line = be_text_trim(be_text_take_line(&rest));
    return be_text_is(be_text_take_word(&line), "%%matrixmarket");
}

static be_status read_banner(be_lines *lines, bool *has_values) {
    BE_TRY(be_lines_next_data(lines, ""));
    be_text rest = lines->line, words[5];
    for (size_t i = 0; i < BE_COUNT(words); i++)
        words[i] = be_text_take_word(&rest);
    static const char *const FIELDS[] = {"real", "double", "integer", "pattern"};
    if (!be_text_is(words[1], "matrix") || !be_text_is(words[2], "coordinate") ||
        !be_text_is_one_of(words[3], FIELDS, BE_COUNT(FIELDS)) || !be_text_is(words[4], "general"))
        return BE_FAIL_AT(lines,
                          "only 'matrix coordinate real general' can be read (or integer, "
                          "or pattern), not '%.*s'",
                          BE_QUOTE(lines->line));
    *has_values = !be_text_is(words[3], "pattern");
    return BE_OK;
}

static be_status read_size_line(be_lines *lines, be_sparse_shape *shape, uint64_t *entries) {
    BE_TRY(be_lines_next_data(lines, "%#"));
    be_text rest = lines->line;
    *shape = (be_sparse_shape){0};
    if (!rest.data || !take_count(&rest, &shape->rows) || !take_count(&rest, &shape->columns) ||
        !take_count(&rest, entries) || be_text_take_word(&rest).length > 0)
        return BE_FAIL_AT(lines, "expected the numbers of rows, columns and entries");
    if (shape->rows > BE_MAX_SPARSE_ROWS || shape->columns > BE_MAX_SPARSE_COLUMNS)
        return BE_FAIL_AT(lines, "%zu x %zu is over the limit of %d rows and %d columns",
                          shape->rows, shape->columns, BE_MAX_SPARSE_ROWS, BE_MAX_SPARSE_COLUMNS);
    return BE_OK;
}

static be_status parse_coordinate(const be_lines *lines, const be_sparse_shape *shape,
                                  bool has_values, be_sparse_entry *entry) {
    be_text rest = lines->line;
    uint64_t row = 0, column = 0;
    bool placed = take_count(&rest, &row) && take_count(&rest, &column);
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
    return has_values ? parse_value(lines, value, &entry->value) : BE_OK;
}

be_status be_read_matrix_market(be_lines *lines, const be_sparse_sink *sink,
                                be_sparse_shape *shape) {
    bool has_values;
    uint64_t promised, found = 0;
    BE_TRY(read_banner(lines, &has_values));
    BE_TRY(read_size_line(lines, shape, &promised));
    for (;; found++) {
        BE_TRY(be_lines_next_data(lines, "%#"));
        if (!lines->line.data)
            break;
        if (found == promised)
            return BE_FAIL_AT(lines, "there are more entries than the %" PRIu64 " declared",
                              promised);
        be_sparse_entry entry;
        BE_TRY(parse_coordinate(lines, shape, has_values, &entry));
        BE_TRY(sink->entry(sink->user, lines, entry));
    }
    if (found < promised)
        return BE_FAIL_AT(lines,
                          "the file is truncated: it has %" PRIu64 " of its %" PRIu64 " entries",
                          found, promised);
    return BE_OK;
}

/* Splits index:value. */
static bool split_pair(be_text word, uint64_t *index, be_text *value) {
    const char *colon = memchr(word.data, ':', word.length);
    if (!colon)
        return false;
    size_t length = (size_t)(colon - word.data);
    *value = (be_text){colon + 1, word.length - length - 1};
    return be_parse_count(word.data, length, index);
}

static bool is_query_id(be_text word) {
    return word.length > 4 && be_text_is((be_text){word.data, 4}, "qid:");
}

static be_text without_comment(be_text line) {
    const char *mark = memchr(line.data, '#', line.length);
    return (be_text){line.data, mark ? (size_t)(mark - line.data) : line.length};
}

/* Empty for a row that starts with its first entry, as one of several labels may. */
static be_text take_label(be_text *rest) {
    be_text after = *rest, word = be_text_take_word(&after);
    if (memchr(word.data, ':', word.length))
        return (be_text){word.data, 0};
    *rest = after;
    return word;
}

bool be_is_svmlight(be_bytes head) {
    for (be_text rest = {(const char *)head.data, head.size}; rest.length > 0;) {
        be_text line = without_comment(be_text_take_line(&rest)), value;
        be_text label = take_label(&line), word = be_text_take_word(&line);
        if (label.length > 0 && !strchr("+-.0123456789", label.data[0]))
            return false;
        if (is_query_id(word))
            word = be_text_take_word(&line);
        uint64_t index;
        if (word.length == 0)
            continue;
        /* A text may start with a time of day or a verse, so look at two words. */
        be_text next = be_text_take_word(&line);
        return split_pair(word, &index, &value) &&
               (next.length == 0 || split_pair(next, &index, &value));
    }
    return false;
}

static be_status read_svmlight_row(const be_lines *lines, const be_sparse_sink *sink,
                                   be_sparse_shape *shape) {
    if (shape->rows == BE_MAX_SPARSE_ROWS)
        return BE_FAIL_AT(lines, "there are more rows than the limit of %d", BE_MAX_SPARSE_ROWS);
    be_text rest = without_comment(lines->line), label = take_label(&rest);
    if (sink->label)
        BE_TRY(sink->label(sink->user, lines, label));
    for (be_text word; (word = be_text_take_word(&rest)).length > 0;) {
        uint64_t index;
        be_text value;
        if (is_query_id(word))
            continue;
        if (!split_pair(word, &index, &value))
            return BE_FAIL_AT(lines, "expected index:value, not '%.*s'", BE_QUOTE(word));
        if (index >= BE_MAX_SPARSE_COLUMNS)
            return BE_FAIL_AT(lines, "index %" PRIu64 " is over the limit of %d", index,
                              BE_MAX_SPARSE_COLUMNS - 1);
        be_sparse_entry entry = {(uint32_t)shape->rows, (uint32_t)index, 0};
        BE_TRY(parse_value(lines, value, &entry.value));
        BE_TRY(sink->entry(sink->user, lines, entry));
        shape->columns = be_max(shape->columns, index + 1);
        shape->first_column = be_min(shape->first_column, index);
    }
    shape->rows++;
    return BE_OK;
}

be_status be_read_svmlight(be_lines *lines, const be_sparse_sink *sink, be_sparse_shape *shape) {
    *shape = (be_sparse_shape){.first_column = 1};
    for (;;) {
        BE_TRY(be_lines_next_data(lines, ""));
        if (!lines->line.data)
            return BE_OK;
        if (be_text_trim(lines->line).data[0] != '#')
            BE_TRY(read_svmlight_row(lines, sink, shape));
        else if (strstr(lines->line.data, "Column indices are zero-based")) /* From scikit-learn. */
            shape->first_column = 0;
    }
}
