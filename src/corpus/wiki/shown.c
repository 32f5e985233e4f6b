#include "corpus/wiki/shown.h"

#include "corpus/lead.h"

static be_text between(const char *start, const char *end) {
    while (start < end && (unsigned char)*start <= ' ')
        start++;
    while (start < end && (unsigned char)end[-1] <= ' ')
        end--;
    return (be_text){start, (size_t)(end - start)};
}

static size_t show(char *text, be_text shown) {
    memmove(text, shown.data, shown.length);
    return shown.length;
}

/* A wiki has more names for that namespace than its dump lists. */
static bool names_a_file(be_text target) {
    static const char *const TYPES[] = {
        "jpg",  "jpeg", "png", "svg", "gif", "tif",  "tiff", "webp", "ogg", "ogv", "oga", "pdf",
        "webm", "mid",  "wav", "mp3", "xcf", "djvu", "flac", "opus", "mpg", "stl", "bmp", "mp4"};
    const char *dot = memrchr(target.data, '.', target.length);
    return dot &&
           be_text_is_one_of((be_text){dot + 1, target.length - (size_t)(dot + 1 - target.data)},
                             TYPES, BE_COUNT(TYPES));
}

static bool is_language(be_text prefix) {
    size_t letters = 0;
    while (letters < prefix.length && prefix.data[letters] >= 'a' && prefix.data[letters] <= 'z')
        letters++;
    return be_text_equals(prefix, "simple") ||
           ((letters == 2 || letters == 3) &&
            (letters == prefix.length || prefix.data[letters] == '-'));
}

/* The caption is the last part that is no option. */
static size_t show_caption(const be_wiki_site *site, char *text, size_t length) {
    for (const char *end = text + length, *pipe; (pipe = memrchr(text, '|', (size_t)(end - text)));
         end = pipe) {
        be_text part = between(pipe + 1, end);
        if (part.length > 0 && !be_is_image_option(site, part)) {
            text[0] = BE_ASIDE_START;
            text[1 + show(text + 1, part)] = BE_ASIDE_END;
            return part.length + 2;
        }
    }
    text[0] = ' ';
    return 1;
}

size_t be_link_shown(const be_wiki_site *site, char *text, size_t length) {
    const char *end = text + length, *pipe = memchr(text, '|', length);
    be_text target = between(text, pipe ? pipe : end), label = {end, 0};
    if (pipe)
        label = (be_text){pipe + 1, (size_t)(end - pipe - 1)};
    const char *colon = memchr(target.data, ':', target.length);
    if (colon == target.data) {
        target = (be_text){colon + 1, target.length - 1};
    } else if (colon) {
        be_text prefix = between(target.data, colon);
        be_namespace space = be_site_namespace(site, prefix);
        if (space == BE_CATEGORY_SPACE)
            return 0;
        if (space == BE_FILE_SPACE || (names_a_file(target) && !be_text_is(prefix, "media")))
            return show_caption(site, text, length);
        if (is_language(prefix) || names_a_file(target))
            return show(text, label);
    }
    return show(text, label.length > 0 ? label : target);
}

/* Gives the text of a rule such as "zh-hant:text" or "from=>zh-tw:text". Any other is all text. */
static be_text text_of_rule(be_text rule) {
    const char *end = rule.data + rule.length, *arrow = memmem(rule.data, rule.length, "=>", 2);
    const char *code = arrow ? arrow + 2 : rule.data;
    const char *colon = memchr(code, ':', (size_t)(end - code));
    return colon && is_language(between(code, colon)) ? between(colon + 1, end) : rule;
}

size_t be_conversion_shown(char *text, size_t length) {
    const char *end = text + length, *pipe = memchr(text, '|', length);
    be_text flags = between(text, pipe ? pipe : text);
    /* These change the rules or the title, and show nothing. */
    for (const char *flag = "HTN"; *flag; flag++)
        if ((memchr(flags.data, *flag, flags.length) && !memchr(flags.data, 'A', flags.length)) ||
            be_text_equals(flags, "-"))
            return 0;
    const char *at = pipe ? pipe + 1 : text;
    if (be_text_equals(flags, "R"))
        return show(text, (be_text){at, (size_t)(end - at)});
    size_t shown = 0;
    while (at < end) {
        const char *next = memchr(at, ';', (size_t)(end - at));
        be_text part = text_of_rule((be_text){at, (size_t)((next ? next : end) - at)});
        if (shown > 0 && between(part.data, part.data + part.length).length > 0)
            text[shown++] = ' ';
        shown += show(text + shown, part);
        at = next ? next + 1 : end;
    }
    return shown;
}
