#include "corpus/wiki/site.h"

#include "base/number.h"
#include "corpus/titles.h"
#include "corpus/wiki/keywords.h"
#include "stream/encoding.h"

#include <utf8proc.h>

enum { LONGEST_CHARACTER = 4, LONGEST_OPTION = 64 };

/* Without its region or script. */
static int language_length(const be_wiki_site *site) {
    return (int)strcspn(site->language, "-");
}

static bool speaks_one_of(const be_wiki_site *site, const char *languages) {
    char entry[sizeof site->language + 2];
    be_format(entry, sizeof entry, "|%.*s|", language_length(site), site->language);
    return strstr(languages, entry) != NULL;
}

void be_site_set_language(be_wiki_site *site, be_text code) {
    size_t length = 0;
    for (; length < be_min(code.length, sizeof site->language - 1); length++) {
        char c = (char)(code.data[length] | 0x20);
        if (c != '-' && (c < 'a' || c > 'z'))
            break;
        site->language[length] = c;
    }
    site->language[length] = '\0';
    site->has_dotted_capital = speaks_one_of(site, "|az|crh|gag|kaa|tr|");
    site->has_variants =
        speaks_one_of(site, "|ban|crh|gan|iu|kk|ku|lzh|mni|sh|shi|sr|tg|tly|uz|wuu|yue|zgh|zh|");
}

void be_namespace_key(be_text name, char key[BE_SITE_NAME]) {
    char *out = key;
    for (const char *at = name.data, *end = at + name.length; at < end;) {
        int32_t c;
        at += be_decode_character(at, end, &c);
        c = be_title_character(c);
        if (out + LONGEST_CHARACTER >= key + BE_SITE_NAME) {
            out = key;
            break;
        }
        if (c != 0 && (c != ' ' || (out > key && out[-1] != ' ')))
            out += utf8proc_encode_char(utf8proc_tolower(c), (uint8_t *)out);
    }
    out[out > key && out[-1] == ' ' ? -1 : 0] = '\0';
}

be_namespace be_site_namespace(const be_wiki_site *site, be_text prefix) {
    char key[BE_SITE_NAME], entry[sizeof key + sizeof site->language + 3];
    be_namespace_key(prefix, key);
    if (key[0] == '\0')
        return BE_OTHER_SPACE;
    if (strcmp(key, "category") == 0 || strcmp(key, site->category) == 0)
        return BE_CATEGORY_SPACE;
    if (strcmp(key, "file") == 0 || strcmp(key, "image") == 0 || strcmp(key, site->file) == 0)
        return BE_FILE_SPACE;
    be_format(entry, sizeof entry, "|%.*s:%s|", language_length(site), site->language, key);
    return strstr(BE_CATEGORY_ALIASES, entry) ? BE_CATEGORY_SPACE : BE_OTHER_SPACE;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Where a number or a size, such as 1.5 or x80, ends with the blanks after it; `at` if none. */
static const char *skip_number(const char *at, const char *end) {
    const char *next = at;
    while (next < end && (*next == ' ' || *next == '_'))
        next++;
    next += next < end && (*next == 'x' || *next == '.');
    if (next == end || !is_digit(*next))
        return at;
    while (next < end && (is_digit(*next) || *next == 'x' || *next == '.' || *next == ' '))
        next++;
    return next;
}

/* Writes a part as the lists have it. False if it is too long to be there. */
static bool make_option_entry(be_text part, char entry[LONGEST_OPTION + 3]) {
    char *out = entry;
    *out++ = '|';
    for (const char *at = part.data, *end = at + part.length; at < end && out[-1] != '=';) {
        if (out > entry + LONGEST_OPTION)
            return false;
        const char *after = skip_number(at, end);
        out -= *at == '=' && out[-1] == ' ';
        *out++ = (char)(after > at ? '#' : *at);
        at = after > at ? after : at + 1;
    }
    memcpy(out, "|", 2);
    return true;
}

bool be_is_image_option(const be_wiki_site *site, be_text part) {
    char entry[LONGEST_OPTION + 3];
    if (!make_option_entry(part, entry))
        return false;
    size_t lists = strcmp(site->language, "en") == 0 ? 1 : BE_COUNT(BE_IMAGE_OPTIONS);
    for (size_t i = 0; i < lists; i++)
        if (strstr(BE_IMAGE_OPTIONS[i], entry))
            return true;
    return false;
}
