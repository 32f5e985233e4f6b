#include "corpus/wiki/templates.h"

#include "stream/lines.h"

#include <string.h>

enum { LONGEST_SHOWN = 512 }; /* Keeps the time linear, however templates are nested. */

static be_text take_until(be_text *rest, const char *separators) {
    size_t start = 0, end = 0;
    while (end < rest->length && !strchr(separators, rest->data[end]))
        end++;
    size_t taken = be_min(end + 1, rest->length);
    while (start < end && (unsigned char)rest->data[start] <= ' ')
        start++;
    while (start < end && (unsigned char)rest->data[end - 1] <= ' ')
        end--;
    be_text part = {rest->data + start, end - start};
    *rest = (be_text){rest->data + taken, rest->length - taken};
    return part;
}

/* The next argument that has no name. It is empty after the last. */
static be_text take_argument(be_text *rest) {
    for (;;) {
        be_text argument = take_until(rest, "|");
        if (!memchr(argument.data, '=', argument.length))
            return argument;
    }
}

/* Units such as "km2" hold digits too, but start with a letter. */
static bool is_number(be_text text) {
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        if ((c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z'))
            return c <= '9';
    }
    return false;
}

static char *put(char *out, be_text text) {
    *out++ = ' ';
    memmove(out, text.data, text.length);
    return out + text.length;
}

/* Numbers and words take turns, as in "5|to|9|km" and "6|ft|2|in". What follows them is the unit to
 * convert to, and the precision. */
static char *put_quantity(char *out, be_text rest) {
    for (bool is_first = true;; is_first = false) {
        be_text number = take_argument(&rest), unit = take_argument(&rest);
        if (!is_number(number) || (unit.length == 0 && !is_first))
            return out;
        out = put(out, number);
        if (unit.length > 0)
            out = put(out, unit);
    }
}

size_t be_template_shown(char *text, size_t length) {
    be_text rest = {text, length <= LONGEST_SHOWN ? length : 0}, name = take_until(&rest, ":|");
    char *out = text;
    if (be_text_is(name, "formatnum"))
        out = put(out, take_argument(&rest));
    else if (be_text_is(name, "convert") || be_text_is(name, "cvt"))
        out = put_quantity(out, rest);
    return (size_t)(out - text);
}
