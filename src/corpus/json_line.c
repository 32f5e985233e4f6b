#include "corpus/json_line.h"

#include "corpus/titles.h"

#include <utf8proc.h>

enum { MOST_DEPTH = 2048, REPLACEMENT = 0xfffd };

typedef struct scanner {
    const char *at, *end;
    const char *fault; /* What was expected at `at`. */
} scanner;

static bool fail(scanner *self, const char *expected) {
    self->fault = expected;
    return false;
}

static void skip_blanks(scanner *self) {
    while (self->at < self->end && (unsigned char)*self->at <= ' ')
        self->at++;
}

static bool take(scanner *self, char c) {
    skip_blanks(self);
    bool is_there = self->at < self->end && *self->at == c;
    self->at += is_there;
    return is_there;
}

/* After the opening quotation mark. */
static bool skip_string(scanner *self) {
    for (const char *mark; (mark = memchr(self->at, '"', (size_t)(self->end - self->at)));) {
        const char *escapes = mark;
        while (escapes[-1] == '\\')
            escapes--;
        self->at = mark + 1;
        if ((mark - escapes) % 2 == 0)
            return true;
    }
    self->at = self->end;
    return fail(self, "the end of the string");
}

static bool skip_scalar(scanner *self) {
    static const char *const WORDS[] = {"true", "false", "null", "nan", "infinity", "-infinity"};
    if (take(self, '"'))
        return skip_string(self);
    const char *start = self->at;
    bool is_number = true, has_digit = false;
    for (; self->at < self->end && (unsigned char)*self->at > ' ' && !strchr(",:]}\"", *self->at);
         self->at++) {
        bool is_digit = *self->at >= '0' && *self->at <= '9';
        has_digit |= is_digit;
        is_number &= is_digit || strchr("+-.eE", *self->at) != NULL;
    }
    if ((is_number && has_digit) ||
        be_text_is_one_of((be_text){start, (size_t)(self->at - start)}, WORDS, BE_COUNT(WORDS)))
        return true;
    self->at = start;
    return fail(self, "a value");
}

static bool take_key(scanner *self, be_text *key) {
    if (!take(self, '"'))
        return fail(self, "a key");
    const char *start = self->at - 1;
    if (!skip_string(self))
        return false;
    *key = (be_text){start, (size_t)(self->at - start)};
    return take(self, ':') || fail(self, "a colon");
}

static bool take_value(scanner *self, be_text *value) {
    char closers[MOST_DEPTH];
    size_t depth = 0;
    skip_blanks(self);
    const char *start = self->at;
    do {
        if (depth > 0 && closers[depth - 1] == '}' && !take_key(self, &(be_text){0}))
            return false;
        char closer = (char)(take(self, '{') ? '}' : take(self, '[') ? ']' : '\0');
        if (closer && !take(self, closer)) {
            if (depth == MOST_DEPTH)
                return fail(self, "no deeper nesting than the limit of 2,048");
            closers[depth++] = closer;
            continue;
        }
        if (!closer && !skip_scalar(self))
            return false;
        while (depth > 0 && take(self, closers[depth - 1]))
            depth--;
        if (depth > 0 && !take(self, ','))
            return fail(self, "a comma or a closing bracket");
    } while (depth > 0);
    *value = (be_text){start, (size_t)(self->at - start)};
    return true;
}

static be_status read_members(be_json_line *object, scanner *self) {
    if (take(self, '}'))
        return BE_OK;
    do {
        be_text key, value;
        if (!take_key(self, &key) || !take_value(self, &value))
            return BE_OK;
        object->scratch.size = 0;
        BE_TRY(be_json_append_string(key, &object->scratch));
        BE_TRY(be_strings_add(&object->keys, object->scratch.data, object->scratch.size));
        BE_TRY(be_buffer_append(&object->values, &value, sizeof value));
    } while (take(self, ','));
    if (!take(self, '}'))
        fail(self, "a comma or a closing brace");
    return BE_OK;
}

be_status be_json_line_read(be_json_line *object, be_text line) {
    scanner self = {line.data, line.data + line.length, NULL};
    object->keys.count = object->keys.text.size = object->keys.starts.size = 0;
    object->values.size = 0;
    if (!take(&self, '{'))
        return BE_FAIL(BE_ERROR_INPUT, "is not JSON Lines: expected a JSON object");
    BE_TRY(read_members(object, &self));
    skip_blanks(&self);
    if (!self.fault && self.at == self.end)
        return BE_OK;
    size_t column = 1;
    for (const char *at = line.data; at < self.at; at++)
        column += (*at & 0xc0) != 0x80;
    return BE_FAIL(BE_ERROR_INPUT, "is not JSON, at column %zu: expected %s", column,
                   self.fault ? self.fault : "the end of the line");
}

void be_json_line_free(be_json_line *object) {
    be_strings_free(&object->keys);
    be_buffer_free(&object->values);
    be_buffer_free(&object->scratch);
}

be_json_member be_json_find(const be_json_line *object, const char *given, const char *const *usual,
                            size_t count) {
    for (size_t i = 0; i < (given ? 1 : count); i++) {
        be_json_member found = {0};
        for (size_t member = 0; member < object->keys.count; member++) {
            const char *key = be_strings_get(&object->keys, member);
            /* Of a repeated key, the last counts. */
            if (given || found.key ? strcmp(key, given ? given : found.key) == 0
                                   : be_text_is(be_text_of(key), usual[i]))
                found = (be_json_member){key, ((const be_text *)object->values.data)[member]};
        }
        if (found.key)
            return found;
    }
    return (be_json_member){NULL, {"", 0}};
}

bool be_json_is_missing(be_text value) {
    return be_text_is(value, "null") || be_text_is(value, "nan");
}

bool be_json_next_item(be_text *rest, be_text *item) {
    scanner self = {rest->data, rest->data + rest->length, NULL};
    if (!(take(&self, '[') || take(&self, '{') || take(&self, ',') || take(&self, ':')) ||
        !take_value(&self, item))
        return false;
    *rest = (be_text){self.at, (size_t)(self.end - self.at)};
    return true;
}

/* The code unit of a \uXXXX at `at`, or -1. */
static int32_t code_unit(const char *at, const char *end) {
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return -1;
    int32_t unit = 0;
    for (size_t i = 2; i < 6; i++) {
        if (be_hex_digit(at[i]) < 0)
            return -1;
        unit = unit << 4 | be_hex_digit(at[i]);
    }
    return unit;
}

/* Gives the character of the escape at `*at`, or -1. */
static int32_t take_escape(const char **at, const char *end) {
    static const char SHORT[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                    ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
    char plain = SHORT[(unsigned char)(*at)[1]];
    int32_t unit = plain ? plain : code_unit(*at, end);
    if (unit < 0)
        return -1;
    *at += plain ? 2 : 6;
    if (unit >> 11 != 0xd800 >> 11)
        return unit;
    int32_t low = code_unit(*at, end);
    if (unit >= 0xdc00 || low < 0xdc00 || low > 0xdfff)
        return REPLACEMENT;
    *at += 6;
    return 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
}

be_status be_json_append_string(be_text value, be_buffer *text) {
    BE_TRY(be_buffer_reserve(text, value.length));
    char *out = be_buffer_end(text);
    for (const char *at = value.data + 1, *end = value.data + value.length - 1; at < end;) {
        const char *escape = *at == '\\' ? at : memchr(at, '\\', (size_t)(end - at));
        out = mempcpy(out, at, (size_t)((escape ? escape : end) - at));
        if (!(at = escape))
            break;
        int32_t character = take_escape(&at, end);
        if (character < 0)
            return BE_FAIL(BE_ERROR_INPUT, "is not JSON: a backslash starts no escape in '%.*s'",
                           BE_QUOTE(((be_text){at, be_min((size_t)(end - at), 12)})));
        out += utf8proc_encode_char(character, (uint8_t *)out);
    }
    text->size = (size_t)(out - (char *)text->data);
    return be_buffer_terminate(text);
}

be_status be_json_name(be_json_line *object, be_text value, be_buffer *name) {
    if (be_json_opens(value, '"')) {
        object->scratch.size = 0;
        BE_TRY(be_json_append_string(value, &object->scratch));
        return be_title_clean((be_text){object->scratch.data, object->scratch.size}, name);
    }
    size_t whole = be_json_opens(value, '-');
    while (whole < value.length && value.data[whole] >= '0' && value.data[whole] <= '9')
        whole++;
    /* pandas writes a column of whole numbers as reals if it has a gap. */
    be_text rest = {value.data + whole, value.length - whole};
    bool is_whole = rest.length == 0 || be_text_equals(rest, ".0");
    return be_title_clean((be_text){value.data, is_whole ? whole : 0}, name);
}
