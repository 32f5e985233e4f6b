/* One object of JSON Lines, as Python writes it. That may hold NaN, Infinity, whole numbers of any
 * size and halves of surrogate pairs, none of which Jansson takes. Values stay as they are written
 * until they are asked for. */
#ifndef BE_CORPUS_JSON_LINE_H
#define BE_CORPUS_JSON_LINE_H

#include "base/string_list.h"
#include "stream/lines.h"

/* Start from zero. */
typedef struct be_json_line {
    be_strings keys;
    be_buffer values; /* Of be_text, within the line. */
    be_buffer scratch;
} be_json_line;

/* The message of a failure names no file. */
be_status be_json_line_read(be_json_line *object, be_text line);
void be_json_line_free(be_json_line *object);

typedef struct be_json_member {
    const char *key; /* NULL, with an empty value, if there is no such member. */
    be_text value;
} be_json_member;

/* The member named `given`, or else by the first of the usual keys, in any case. */
be_json_member be_json_find(const be_json_line *object, const char *given, const char *const *usual,
                            size_t count);

static inline be_text be_json_get(const be_json_line *object, const char *key) {
    return be_json_find(object, key, NULL, 0).value;
}

/* Tells a value's type by its first character: a quotation mark, a bracket or a brace. */
static inline bool be_json_opens(be_text value, char first) {
    return value.length > 0 && value.data[0] == first;
}

/* null, or the NaN that pandas leaves in an empty cell. */
bool be_json_is_missing(be_text value);

/* Takes an array's next item off `rest`, which starts as the whole value. An object gives its keys
 * and values in turn, and any other value gives nothing. */
bool be_json_next_item(be_text *rest, be_text *item);

be_status be_json_append_string(be_text value, be_buffer *text);
/* Replaces `name` with a string or a whole number, as be_title_clean leaves it; or with nothing. */
be_status be_json_name(be_json_line *object, be_text value, be_buffer *name);

#endif
