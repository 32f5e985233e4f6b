#include "corpus/wiki/entities.h"

#include "stream/encoding.h"

#include <libxml/HTMLparser.h>
#include <utf8proc.h>

enum { LONGEST_ENTITY = 16, NO_BREAK_SPACE = 0xa0 };

static bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static int32_t numbered_character(const char *digits) {
    bool is_hex = (digits[0] | 0x20) == 'x';
    char *end;
    unsigned long value = strtoul(digits + is_hex, &end, is_hex ? 16 : 10);
    return *end == '\0' && value >= ' ' && value <= 0x10ffff &&
                   utf8proc_codepoint_valid((int32_t)value)
               ? (int32_t)value
               : ' ';
}

/* libxml2 knows HTML 4's names. Of those that HTML 5 adds, most that are letters spell out their
 * accent. Any other is a sign, and parts words. */
static char *put_later_entity(char *out, const char *name) {
    static const struct {
        const char *name;
        int32_t character;
    } ACCENTS[] = {{"acute", 0x301}, {"circ", 0x302},  {"tilde", 0x303}, {"macr", 0x304},
                   {"breve", 0x306}, {"dot", 0x307},   {"ring", 0x30a},  {"dblac", 0x30b},
                   {"caron", 0x30c}, {"cedil", 0x327}, {"ogon", 0x328}},
      OTHERS[] = {{"AMP", '&'},      {"QUOT", '"'},     {"Dstrok", 0x110}, {"dstrok", 0x111},
                  {"Hstrok", 0x126}, {"hstrok", 0x127}, {"imath", 0x131},  {"inodot", 0x131},
                  {"Lstrok", 0x141}, {"lstrok", 0x142}, {"ENG", 0x14a},    {"eng", 0x14b},
                  {"sdot", ' '},     {"tdot", ' '}};
    for (size_t i = 0; i < BE_COUNT(OTHERS); i++)
        if (strcmp(name, OTHERS[i].name) == 0)
            return out + utf8proc_encode_char(OTHERS[i].character, (uint8_t *)out);
    for (size_t i = 0; i < BE_COUNT(ACCENTS); i++) {
        if (strcmp(name + 1, ACCENTS[i].name) == 0) {
            *out++ = name[0];
            return out + utf8proc_encode_char(ACCENTS[i].character, (uint8_t *)out);
        }
    }
    *out = ' ';
    return out + 1;
}

/* Browsers read a reference to a control code from 128 to 159 as that byte of Windows-1252. Gives 0
 * for any other. */
static int32_t windows_character(const char *name) {
    int32_t number = name[0] == '#' ? numbered_character(name + 1) : 0, character = 0;
    char byte = (char)number;
    if (number >= 0x80 && number < NO_BREAK_SPACE)
        be_decode_character(&byte, &byte + 1, &character);
    return character;
}

static char *put_entity(char *out, const char *name) {
    const htmlEntityDesc *known = name[0] == '#' ? NULL : htmlEntityLookup((const xmlChar *)name);
    if (!known && name[0] != '#')
        return put_later_entity(out, name);
    int32_t character = known ? (int32_t)known->value : numbered_character(name + 1);
    return out +
           utf8proc_encode_char(character == NO_BREAK_SPACE ? ' ' : character, (uint8_t *)out);
}

/* Gives the end of the entity at `at`, or NULL if there is none. */
static const char *read_name(const char *at, const char *end, char name[LONGEST_ENTITY + 1]) {
    const char *first = at + 1, *next = first;
    for (; next < end && next - first < LONGEST_ENTITY; next++) {
        if (!is_letter(*next) && (next == first ? *next != '#' : *next < '0' || *next > '9'))
            break;
        name[next - first] = *next;
    }
    name[next - first] = '\0';
    return next - first < 2 || next == end || *next != ';' ? NULL : next + 1;
}

void be_copy_entity(const char **at, const char *end, char **out) {
    char name[LONGEST_ENTITY + 1];
    const char *after = read_name(*at, end, name);
    if (!after) {
        *(*out)++ = *(*at)++;
        return;
    }
    *out = put_entity(*out, name);
    *at = after;
}

be_status be_decode_entities(be_text text, be_buffer *plain) {
    plain->size = 0;
    BE_TRY(be_buffer_reserve(plain, text.length + 1));
    char *out = plain->data;
    for (const char *at = text.data, *end = at + text.length; at < end;) {
        if (*at == '&')
            be_copy_entity(&at, end, &out);
        else
            *out++ = *at++;
    }
    plain->size = (size_t)(out - (char *)plain->data);
    return be_buffer_terminate(plain);
}

void be_decode_later_entities(be_buffer *page) {
    char *out = page->data;
    for (const char *at = out, *end = be_buffer_end(page); at < end;) {
        const char *sign = memchr(at, '&', (size_t)(end - at));
        size_t plain = (size_t)((sign ? sign : end) - at);
        out = (char *)memmove(out, at, plain) + plain;
        if (!(at = sign))
            break;
        char name[LONGEST_ENTITY + 1];
        const char *after = read_name(at, end, name);
        if (after && name[0] != '#' && !htmlEntityLookup((const xmlChar *)name)) {
            out = put_later_entity(out, name);
            at = after;
        } else if (after && windows_character(name) != 0) {
            out += utf8proc_encode_char(windows_character(name), (uint8_t *)out);
            at = after;
        } else {
            *out++ = *at++;
        }
    }
    page->size = (size_t)(out - (char *)page->data);
}
