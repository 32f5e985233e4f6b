#include "table/sparse.h"

#include "base/number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

be_status be_parse_entry_value(const be_lines *lines, be_text text, float *value) {
    double parsed;
    if (!be_parse_real(text.data, text.length, &parsed) || fabs(parsed) > FLT_MAX)
        return BE_FAIL_AT(lines, "'%.*s' is not a finite number", BE_QUOTE(text));
    *value = (float)parsed;
    return BE_OK;
}

bool be_take_count(be_text *rest, uint64_t *value) {
    be_text word = be_text_take_word(rest);
    return be_parse_count(word.data, word.length, value);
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

/* SVMlight's ids of queries and of slack variables, and its costs. */
static bool is_annotation(be_text word) {
    static const char *const KEYS[] = {"qid", "sid", "cost"};
    if (word.length == 0 || word.data[0] <= '9')
        return false;
    const char *colon = memchr(word.data, ':', word.length - 1);
    return colon && be_text_is_one_of((be_text){word.data, (size_t)(colon - word.data)}, KEYS,
                                      BE_COUNT(KEYS));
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
    /* Some writers put a blank after each comma of a list of labels. */
    for (be_text ahead = after; word.length > 0 && word.data[word.length - 1] == ',';
         after = ahead) {
        be_text next = be_text_take_word(&ahead);
        if (next.length == 0 || memchr(next.data, ':', next.length))
            break;
        word.length = (size_t)(next.data + next.length - word.data);
    }
    *rest = after;
    return word;
}

/* The extreme classification repository's files open with the numbers of rows, columns and perhaps
 * labels. */
static bool is_size_line(be_text line, uint64_t sizes[2]) {
    uint64_t labels;
    return be_take_count(&line, &sizes[0]) && be_take_count(&line, &sizes[1]) &&
           (be_text_trim(line).length == 0 ||
            (be_take_count(&line, &labels) && be_text_trim(line).length == 0));
}

bool be_is_svmlight(be_bytes head) {
    bool has_size_line = false;
    for (be_text rest = {(const char *)head.data, head.size}; rest.length > 0;) {
        be_text line = without_comment(be_text_take_line(&rest)), value;
        if (is_size_line(line, (uint64_t[2]){0}) && !has_size_line) {
            has_size_line = true;
            continue;
        }
        be_text label = take_label(&line), word = be_text_take_word(&line);
        if (label.length > 0 && !strchr("+-.0123456789", label.data[0]))
            return false;
        if (is_annotation(word))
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
        if (is_annotation(word))
            continue;
        if (!split_pair(word, &index, &value))
            return BE_FAIL_AT(lines, "expected index:value, not '%.*s'", BE_QUOTE(word));
        if (index >= BE_MAX_SPARSE_COLUMNS)
            return BE_FAIL_AT(lines, "index %" PRIu64 " is over the limit of %d", index,
                              BE_MAX_SPARSE_COLUMNS - 1);
        be_sparse_entry entry = {(uint32_t)shape->rows, (uint32_t)index, 0};
        BE_TRY(be_parse_entry_value(lines, value, &entry.value));
        BE_TRY(sink->entry(sink->user, lines, entry));
        shape->columns = be_max(shape->columns, index + 1);
        shape->first_column = be_min(shape->first_column, index);
    }
    shape->rows++;
    return BE_OK;
}

static be_status apply_size_line(const be_lines *lines, const uint64_t sizes[2],
                                 be_sparse_shape *shape) {
    if (sizes[0] != shape->rows || sizes[1] + shape->first_column < shape->columns ||
        sizes[1] >= BE_MAX_SPARSE_COLUMNS)
        return BE_FAIL_AT(lines,
                          "the first line declares %" PRIu64 " rows and %" PRIu64
                          " columns, but the file has %zu rows and indices up to %zu",
                          sizes[0], sizes[1], shape->rows, shape->columns - (shape->columns > 0));
    /* That form counts from 0, unless an index shows otherwise. */
    shape->first_column = shape->columns > sizes[1];
    shape->columns = sizes[1] + shape->first_column;
    return BE_OK;
}

be_status be_read_svmlight(be_lines *lines, const be_sparse_sink *sink, be_sparse_shape *shape) {
    *shape = (be_sparse_shape){.first_column = 1};
    uint64_t sizes[2] = {0};
    for (bool has_size_line = false;;) {
        BE_TRY(be_lines_next(lines));
        if (!lines->line.data)
            return has_size_line ? apply_size_line(lines, sizes, shape) : BE_OK;
        be_text line = be_text_trim(lines->line);
        if (line.length > 0 && line.data[0] == '#') {
            if (strstr(line.data, "Column indices are zero-based")) /* From scikit-learn. */
                shape->first_column = 0;
        } else if (shape->rows == 0 && !has_size_line && is_size_line(line, sizes)) {
            has_size_line = true;
        } else if (line.length > 0 || (has_size_line && shape->rows < sizes[0])) {
            BE_TRY(read_svmlight_row(lines, sink, shape));
        }
    }
}
