#include "corpus/wiki/tags.h"

#include <assert.h>

enum { LONGEST_NAME = 16, LONGEST_TAG = 1024, FARTHEST_UNKNOWN_CLOSER = 4096 };

/* In byte order. */
static const struct known_tag {
    char name[LONGEST_NAME];
    be_tag_kind kind;
} KNOWN[] = {{"a", BE_INLINE_TAG},
             {"abbr", BE_INLINE_TAG},
             {"b", BE_INLINE_TAG},
             {"bdi", BE_INLINE_TAG},
             {"bdo", BE_INLINE_TAG},
             {"big", BE_INLINE_TAG},
             {"blockquote", BE_PARTING_TAG},
             {"br", BE_PARTING_TAG},
             {"caption", BE_PARTING_TAG},
             {"categorytree", BE_OPAQUE_TAG},
             {"ce", BE_OPAQUE_TAG},
             {"center", BE_PARTING_TAG},
             {"chem", BE_OPAQUE_TAG},
             {"cite", BE_INLINE_TAG},
             {"code", BE_INLINE_TAG},
             {"data", BE_INLINE_TAG},
             {"dd", BE_PARTING_TAG},
             {"del", BE_INLINE_TAG},
             {"dfn", BE_INLINE_TAG},
             {"div", BE_PARTING_TAG},
             {"dl", BE_PARTING_TAG},
             {"dt", BE_PARTING_TAG},
             {"dynamicpagelist", BE_OPAQUE_TAG},
             {"em", BE_INLINE_TAG},
             {"font", BE_INLINE_TAG},
             {"gallery", BE_OPAQUE_TAG},
             {"graph", BE_OPAQUE_TAG},
             {"h1", BE_PARTING_TAG},
             {"h2", BE_PARTING_TAG},
             {"h3", BE_PARTING_TAG},
             {"h4", BE_PARTING_TAG},
             {"h5", BE_PARTING_TAG},
             {"h6", BE_PARTING_TAG},
             {"hiero", BE_OPAQUE_TAG},
             {"hr", BE_PARTING_TAG},
             {"i", BE_INLINE_TAG},
             {"imagemap", BE_OPAQUE_TAG},
             {"includeonly", BE_OPAQUE_TAG},
             {"indicator", BE_OPAQUE_TAG},
             {"inputbox", BE_OPAQUE_TAG},
             {"ins", BE_INLINE_TAG},
             {"kbd", BE_INLINE_TAG},
             {"li", BE_PARTING_TAG},
             {"link", BE_PARTING_TAG},
             {"mapframe", BE_OPAQUE_TAG},
             {"maplink", BE_OPAQUE_TAG},
             {"mark", BE_INLINE_TAG},
             {"math", BE_OPAQUE_TAG},
             {"meta", BE_PARTING_TAG},
             {"noinclude", BE_INLINE_TAG},
             {"nowiki", BE_VERBATIM_TAG},
             {"ol", BE_PARTING_TAG},
             {"onlyinclude", BE_INLINE_TAG},
             {"p", BE_PARTING_TAG},
             {"poem", BE_PARTING_TAG},
             {"pre", BE_VERBATIM_TAG},
             {"q", BE_PARTING_TAG},
             {"rb", BE_INLINE_TAG},
             {"ref", BE_OPAQUE_TAG},
             {"references", BE_OPAQUE_TAG},
             {"rp", BE_OPAQUE_TAG},
             {"rt", BE_PARTING_TAG},
             {"rtc", BE_PARTING_TAG},
             {"ruby", BE_INLINE_TAG},
             {"s", BE_INLINE_TAG},
             {"samp", BE_INLINE_TAG},
             {"score", BE_OPAQUE_TAG},
             {"script", BE_OPAQUE_TAG},
             {"small", BE_INLINE_TAG},
             {"source", BE_OPAQUE_TAG},
             {"span", BE_INLINE_TAG},
             {"strike", BE_INLINE_TAG},
             {"strong", BE_INLINE_TAG},
             {"style", BE_OPAQUE_TAG},
             {"sub", BE_SCRIPT_TAG},
             {"sup", BE_SCRIPT_TAG},
             {"syntaxhighlight", BE_OPAQUE_TAG},
             {"table", BE_OPAQUE_TAG},
             {"tbody", BE_PARTING_TAG},
             {"td", BE_PARTING_TAG},
             {"templatedata", BE_OPAQUE_TAG},
             {"tfoot", BE_PARTING_TAG},
             {"th", BE_PARTING_TAG},
             {"thead", BE_PARTING_TAG},
             {"time", BE_INLINE_TAG},
             {"timeline", BE_OPAQUE_TAG},
             {"tr", BE_PARTING_TAG},
             {"translate", BE_INLINE_TAG},
             {"tt", BE_INLINE_TAG},
             {"tvar", BE_INLINE_TAG},
             {"u", BE_INLINE_TAG},
             {"ul", BE_PARTING_TAG},
             {"var", BE_INLINE_TAG},
             {"wbr", BE_INLINE_TAG}};

static_assert(BE_COUNT(KNOWN) <= sizeof(be_missing_closers), "each known tag needs a flag");

static bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static int by_name(const void *name, const void *tag) {
    return strcmp(name, ((const struct known_tag *)tag)->name);
}

static const struct known_tag *look_up(be_text name) {
    char lower[LONGEST_NAME] = "";
    for (size_t i = 0; name.length < sizeof lower && i < name.length; i++)
        lower[i] = (char)(name.data[i] | 0x20);
    return bsearch(lower, KNOWN, BE_COUNT(KNOWN), sizeof *KNOWN, by_name);
}

be_tag_kind be_tag_kind_of(be_text name) {
    const struct known_tag *known = look_up(name);
    return known ? known->kind : BE_NO_TAG;
}

/* Whatever has a tag's shape. Its `end` is NULL if this has not. */
static be_tag read_shape(const char *at, const char *end) {
    bool closes = end - at > 1 && at[1] == '/';
    const char *name = at + 1 + closes, *next = name;
    while (next < end && (is_letter(*next) || (next > name && *next >= '1' && *next <= '6')))
        next++;
    be_tag found = {.name = {name, (size_t)(next - name)}};
    if (next == name || next == end || !strchr(" \t\n/>", *next))
        return found;
    while (next < end && next - at < LONGEST_TAG && *next != '>' && *next != '<')
        next++;
    if (next < end && *next == '>') {
        found.end = next + 1;
        found.opens = !closes && next[-1] != '/';
    }
    return found;
}

static const char *find_closer(be_tag opener, const char *end) {
    for (const char *at = opener.end; (at = memchr(at, '<', (size_t)(end - at))); at++) {
        if ((size_t)(end - at) < opener.name.length + 2 || at[1] != '/')
            continue;
        size_t same = 0;
        while (same < opener.name.length &&
               (at[2 + same] | 0x20) == (opener.name.data[same] | 0x20))
            same++;
        be_tag found = same == opener.name.length ? read_shape(at, end) : (be_tag){0};
        if (found.end && found.name.length == same)
            return at;
    }
    return NULL;
}

const char *be_find_closer(be_tag opener, const char *end, be_missing_closers *missing) {
    const char *closer = missing->of[opener.number] ? NULL : find_closer(opener, end);
    missing->of[opener.number] = !closer;
    return closer;
}

/* Tells a tag that we do not know, or one of one letter, from "for a<b it holds, but not for a>b".
 */
static bool is_meant(be_tag found, bool is_known, const char *end) {
    const char *attributes = found.name.data + found.name.length;
    be_text rest = be_text_trim((be_text){attributes, (size_t)(found.end - 1 - attributes)});
    be_text first = be_text_take_word(&rest);
    const char *sign = memchr(first.data, '=', first.length);
    if (!found.opens || (is_known && (first.length == 0 || sign)) || (sign && sign[1] == '"'))
        return true;
    return rest.length == 0 && find_closer(found, found.end + be_min((size_t)(end - found.end),
                                                                     FARTHEST_UNKNOWN_CLOSER));
}

be_tag be_read_tag(const char *at, const char *end) {
    be_tag found = read_shape(at, end);
    if (!found.end)
        return found;
    const struct known_tag *known = look_up(found.name);
    if ((known && found.name.length > 1) || is_meant(found, known != NULL, end))
        found.kind = known ? known->kind : BE_PARTING_TAG;
    found.number = known ? (size_t)(known - KNOWN) : 0;
    return found;
}
