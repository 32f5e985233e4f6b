#include "corpus/titles.h"

#include "stream/encoding.h"

#include <string.h>
#include <utf8proc.h>

static be_text contents(const be_buffer *buffer) {
    return (be_text){buffer->data, buffer->size};
}

static be_status replace(be_buffer *buffer, be_text text) {
    buffer->size = 0;
    return be_buffer_append(buffer, text.data, text.length);
}

static be_status repair_encoding(be_buffer *title) {
    if (be_is_utf8(title->data, title->size))
        return BE_OK;
    be_buffer raw = *title;
    *title = (be_buffer){0};
    be_status status = be_append_utf8(title, raw.data, raw.size);
    be_buffer_free(&raw);
    return status;
}

/* Turns controls into spaces and trims. Loosely, underscores and no-break spaces are spaces too,
 * and a run of spaces is one. */
static be_status tidy(be_buffer *title, bool loosely) {
    BE_TRY(repair_encoding(title));
    BE_TRY(be_buffer_terminate(title));
    unsigned char *text = title->data;
    size_t kept = 0;
    for (size_t i = 0; i < title->size; i++) {
        unsigned char c = text[i];
        if (c == 0xc2 && (text[i + 1] < 0xa0 || (loosely && text[i + 1] == 0xa0))) {
            c = ' ';
            i++;
        }
        if (c < ' ' || c == 0x7f || (loosely && c == '_'))
            c = ' ';
        if (c != ' ' || (kept > 0 && !(loosely && text[kept - 1] == ' ')))
            text[kept++] = c;
    }
    while (kept > 0 && text[kept - 1] == ' ')
        kept--;
    title->size = kept;
    return be_buffer_terminate(title);
}

be_status be_title_clean(be_text text, be_buffer *title) {
    BE_TRY(replace(title, text));
    return tidy(title, false);
}

int be_hex_digit(char c) {
    if (c >= '0' && c <= '9')
        return c - '0';
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

/* With `fully`, also what decoding uncovers, so that a title holding %41 matches its encoded form.
 */
static void decode_percents(be_buffer *title, bool fully) {
    char *text = title->data;
    size_t kept = 0, final = 0;
    for (size_t i = 0; i < title->size; i++) {
        text[kept++] = text[i];
        while (kept >= final + 3 && text[kept - 3] == '%' && be_hex_digit(text[kept - 2]) >= 0 &&
               be_hex_digit(text[kept - 1]) >= 0) {
            text[kept - 3] =
                (char)(be_hex_digit(text[kept - 2]) * 16 + be_hex_digit(text[kept - 1]));
            kept -= 2;
            final = fully ? 0 : kept;
        }
    }
    title->size = kept;
}

/* True of the commonest scripts' letters, which NFC never changes. */
static bool is_composed(be_text text) {
    for (const char *at = text.data, *end = at + text.length; at < end;) {
        int32_t c;
        at += be_decode_character(at, end, &c);
        if (c >= 0x300 && (c < 0x388 || c > 0x482) && (c < 0x4e00 || c > 0x9fff))
            return false;
    }
    return true;
}

/* macOS takes the accents in file names apart. */
static be_status compose(be_buffer *title) {
    if (is_composed(contents(title)))
        return BE_OK;
    char *composed = (char *)utf8proc_NFC(title->data);
    if (!composed)
        return be_fail_memory();
    be_status status = replace(title, (be_text){composed, strlen(composed)});
    free(composed);
    return status == BE_OK ? be_buffer_terminate(title) : status;
}

static be_text without_extension(be_text name, const char *const *extensions, size_t count) {
    const char *dot = memrchr(name.data, '.', name.length);
    size_t stem = dot ? (size_t)(dot - name.data) : 0;
    if (stem > 0 &&
        be_text_is_one_of((be_text){dot + 1, name.length - stem - 1}, extensions, count))
        name.length = stem;
    return name;
}

be_status be_title_from_path(const char *path, be_buffer *title) {
    /* Only these count, since "St._Louis" and "Node.js" have no extension. */
    static const char *const PACKED[] = {"gz", "bz2", "xz", "zst"};
    static const char *const TEXT[] = {"txt", "text", "md", "rst", "wiki", "htm", "html"};
    be_text name = without_extension((be_text){path, strlen(path)}, PACKED, BE_COUNT(PACKED));
    BE_TRY(replace(title, without_extension(name, TEXT, BE_COUNT(TEXT))));
    decode_percents(title, false);
    BE_TRY(tidy(title, true));
    if (title->size == 0)
        BE_TRY(be_title_clean(name, title));
    return compose(title);
}

int32_t be_title_character(int32_t c) {
    if (c == 0x200e || c == 0x200f || (c >= 0x202a && c <= 0x202e))
        return 0;
    bool is_space = c == '_' || c == 0xa0 || c == 0x1680 || c == 0x180e ||
                    (c >= 0x2000 && c <= 0x200a) || c == 0x2028 || c == 0x2029 || c == 0x202f ||
                    c == 0x205f || c == 0x3000;
    return is_space ? ' ' : c;
}

static void normalize_signs(be_buffer *title) {
    char *out = title->data;
    for (const char *at = out, *end = be_buffer_end(title); at < end;) {
        int32_t c;
        size_t length = be_decode_character(at, end, &c);
        if (be_title_character(c) == c)
            out = (char *)memmove(out, at, length) + length;
        else if (be_title_character(c) == ' ')
            *out++ = ' ';
        at += length;
    }
    title->size = (size_t)(out - (char *)title->data);
}

/* Most titles are their own keys: printable ASCII, with single spaces between words. */
static bool is_plain(be_text text) {
    unsigned char before = ' ';
    bool is_odd = false;
    for (size_t i = 0; i < text.length; i++) {
        unsigned char c = (unsigned char)text.data[i];
        is_odd |= (c < ' ') | (c > '~') | (c == '%') | (c == '_') | ((c == ' ') & (before == ' '));
        before = c;
    }
    return !is_odd && before != ' ';
}

be_status be_title_key(be_text text, be_buffer *key) {
    BE_TRY(replace(key, text));
    BE_TRY(be_buffer_terminate(key));
    if (is_plain(text))
        return BE_OK;
    decode_percents(key, true);
    normalize_signs(key);
    BE_TRY(tidy(key, true));
    return compose(key);
}

be_status be_title_index_add(be_title_index *index, const char *title) {
    be_text text = {title, strlen(title)};
    if (text.length > 0 &&
        be_lexicon_find(&index->exact, be_key_of(text.data, text.length)) != BE_NOT_FOUND &&
        index->repeats++ == 0)
        index->first_repeat = index->exact.strings.count;
    BE_TRY(be_lexicon_append(&index->exact, text.data, text.length));
    BE_TRY(be_title_key(text, &index->key));
    return be_lexicon_append(&index->by_key, index->key.data, index->key.size);
}

be_status be_title_index_find(be_title_index *index, be_text title, uint32_t *document) {
    *document = title.length > 0
                    ? be_lexicon_find(&index->exact, be_key_of(title.data, title.length))
                    : BE_NOT_FOUND;
    if (*document != BE_NOT_FOUND || title.length == 0)
        return BE_OK;
    BE_TRY(be_title_key(title, &index->key));
    be_text key = contents(&index->key);
    if (key.length > 0 || index->ids.strings.count == 0)
        *document = be_lexicon_find(&index->by_key, be_key_of(key.data, key.length));
    return BE_OK;
}

uint32_t be_title_index_find_id(const be_title_index *index, be_text id) {
    return index->ids.slots ? be_lexicon_find(&index->ids, be_key_of(id.data, id.length))
                            : BE_NOT_FOUND;
}

be_status be_title_index_find_either(be_title_index *index, be_text name, bool prefers_id,
                                     uint32_t *document) {
    uint32_t by_id = be_title_index_find_id(index, name);
    *document = BE_NOT_FOUND;
    if (!prefers_id || by_id == BE_NOT_FOUND)
        BE_TRY(be_title_index_find(index, name, document));
    if (*document == BE_NOT_FOUND)
        *document = by_id;
    return BE_OK;
}

void be_title_index_free(be_title_index *index) {
    be_lexicon_free(&index->exact);
    be_lexicon_free(&index->by_key);
    be_lexicon_free(&index->ids);
    be_buffer_free(&index->key);
}
