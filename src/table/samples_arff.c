/* Samples from Weka's ARFF, dense or sparse. Its quoting is not CSV's: either kind of quotation
 * mark encloses a value, and a backslash escapes. */
#include "base/number.h"
#include "table/intake.h"

typedef struct reader {
    be_intake *table;
    be_lines *lines;
    be_buffer roles;     /* A be_role for each attribute. */
    be_strings defaults; /* What each is where a sparse row omits it. */
    be_buffer unquoted;
    be_text rest, *cells;
} reader;

bool be_is_arff(be_bytes head) {
    for (be_text rest = {(const char *)head.data, head.size}; rest.length > 0;) {
        be_text line = be_text_take_line(&rest), word = be_text_take_word(&line);
        if (word.length > 0 && word.data[0] != '%')
            return be_text_is(word, "@relation") || be_text_is(word, "@attribute");
    }
    return false;
}

static be_status next_line(reader *self) {
    BE_TRY(be_lines_next_data(self->lines, "%"));
    self->rest = self->lines->line;
    self->unquoted.size = 0;
    return be_buffer_reserve(&self->unquoted, self->rest.length);
}

static char peek(reader *self) {
    self->rest = be_text_trim(self->rest);
    return (char)(self->rest.length > 0 && self->rest.data[0] != '%' ? self->rest.data[0] : 0);
}

static bool skip(reader *self, char mark) {
    if (peek(self) != mark)
        return false;
    self->rest = (be_text){self->rest.data + 1, self->rest.length - 1};
    return true;
}

/* Takes a value that is quoted, or that ends at one of `ends`. */
static be_text take_value(reader *self, const char *ends) {
    char quote = peek(self);
    const char *at = self->rest.data, *end = at + self->rest.length;
    be_text value = {at, 0};
    if (quote == '\'' || quote == '"') {
        char *out = be_buffer_end(&self->unquoted);
        for (value.data = out, at++; at < end && *at != quote; at++) {
            at += *at == '\\' && at + 1 < end;
            out[value.length++] = *at;
        }
        self->unquoted.size += value.length;
        at += at < end;
    } else {
        at += be_min(strcspn(at, ends), self->rest.length);
        value = be_text_trim((be_text){value.data, (size_t)(at - value.data)});
    }
    self->rest = (be_text){at, (size_t)(end - at)};
    return value;
}

static be_status take_attribute(reader *self) {
    static const char *const NUMERIC[] = {"numeric", "real", "integer"};
    BE_TRY(be_intake_add_name(self->table, take_value(self, " \t{")));
    be_role role = BE_CATEGORIES;
    be_text omitted = be_text_of("0");
    if (skip(self, '{')) {
        omitted = take_value(self, ",}");
    } else {
        be_text type = take_value(self, " \t[%");
        if (be_text_is_one_of(type, NUMERIC, BE_COUNT(NUMERIC)))
            role = BE_NUMBERS;
        else if (be_text_is(type, "string") || be_text_is(type, "date"))
            role = BE_LEFT_OUT;
        else
            return BE_FAIL_AT(self->lines, "ARFF's attributes of type '%.*s' are not read",
                              BE_QUOTE(type));
    }
    BE_TRY(be_strings_add(&self->defaults, omitted.data, omitted.length));
    return be_buffer_append(&self->roles, &role, sizeof role);
}

static be_status read_header(reader *self) {
    for (;;) {
        BE_TRY(next_line(self));
        if (!self->rest.data)
            return BE_FAIL_AT(self->lines, "the ARFF file ends before @data");
        be_text keyword = be_text_take_word(&self->rest);
        if (be_text_is(keyword, "@data") && self->defaults.count > 0)
            return BE_OK;
        if (be_text_is(keyword, "@attribute"))
            BE_TRY(take_attribute(self));
        else if (keyword.data[0] != '@' || be_text_is(keyword, "@data"))
            return BE_FAIL_AT(self->lines, "expected @attribute, not '%.*s'", BE_QUOTE(keyword));
    }
}

static be_status split_sparse(reader *self) {
    for (size_t i = 0; i < self->defaults.count; i++)
        self->cells[i] = be_text_of(be_strings_get(&self->defaults, i));
    while (!skip(self, '}')) {
        uint64_t index;
        be_text word = take_value(self, " \t,}");
        if (!be_parse_count(word.data, word.length, &index) || index >= self->defaults.count)
            return BE_FAIL_AT(self->lines,
                              "expected an attribute's number, from 0 to %zu, not '%.*s'",
                              self->defaults.count - 1, BE_QUOTE(word));
        self->cells[index] = take_value(self, ",}");
        skip(self, ',');
    }
    return BE_OK;
}

static be_status split_dense(reader *self) {
    const char *ends = memchr(self->rest.data, ',', self->rest.length) ? ",%" : " \t%";
    size_t count = 0, width = self->defaults.count;
    for (; peek(self) && peek(self) != '{'; count++) { /* Braces hold the row's weight. */
        be_text value = take_value(self, ends);
        if (count < width)
            self->cells[count] = value;
        skip(self, ',');
    }
    return count == width ? BE_OK
                          : be_intake_fail(self->table, be_min(count, width),
                                           "the row has %zu value%s, but there are %zu attributes",
                                           count, be_plural(count), width);
}

static be_status read_rows(reader *self) {
    be_intake *table = self->table;
    BE_TRY(read_header(self));
    size_t width = self->defaults.count;
    table->has_literal_words = true;
    BE_TRY(be_intake_begin(table, width, self->roles.data));
    table->style = (be_number_style){.has_points = true, .is_given = true};
    BE_TRY(BE_NEW(self->cells, width));
    for (;;) {
        BE_TRY(next_line(self));
        if (!self->rest.data)
            return BE_OK;
        table->line = self->lines->number;
        BE_TRY(skip(self, '{') ? split_sparse(self) : split_dense(self));
        for (size_t i = 0; i < width; i++)
            if (be_text_equals(self->cells[i], "?"))
                self->cells[i].length = 0;
        BE_TRY(be_intake_row(table, self->cells, width, NULL));
    }
}

be_status be_read_arff(be_intake *self, be_lines *lines) {
    reader job = {.table = self, .lines = lines};
    be_status status = read_rows(&job);
    be_buffer_free(&job.roles);
    be_strings_free(&job.defaults);
    be_buffer_free(&job.unquoted);
    free(job.cells);
    return status;
}
