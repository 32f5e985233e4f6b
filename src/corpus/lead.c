#include "corpus/lead.h"

#include "base/hash.h"
#include "corpus/titles.h"

#include <string.h>

/* All are in bytes. */
enum {
    LONGEST_LEAD = 300,
    LONGEST_WORD = 40,
    SHORTEST_PROSE = 20,
    UNWRAPPED = 160,
    SEARCHED = 8192
};

static bool is_blank(char c) {
    return (unsigned char)c <= ' ';
}

static bool ends_a_sentence(be_text line) {
    static const char *const STOPS[] = {".", "!", "?", ".\"", ".)", ".”", "。", "।", "؟", "։"};
    for (size_t i = 0; i < BE_COUNT(STOPS); i++) {
        size_t length = strlen(STOPS[i]);
        if (line.length >= length &&
            memcmp(line.data + line.length - length, STOPS[i], length) == 0)
            return true;
    }
    return false;
}

/* Takes a line off `rest`, and gives it without the blanks at its end. */
static be_text take_line(be_text *rest) {
    const char *end = memchr(rest->data, '\n', rest->length);
    be_text line = {rest->data, end ? (size_t)(end + 1 - rest->data) : rest->length};
    *rest = (be_text){rest->data + line.length, rest->length - line.length};
    while (line.length > 0 && is_blank(line.data[line.length - 1]))
        line.length--;
    return line;
}

/* Headings, notices and captions often come first. Prose is the first paragraph that ends as a
 * sentence does, or has a long line that does; a text with none starts at its start. */
static const char *find_prose(be_text text) {
    be_text rest = {text.data, be_min(text.length, SEARCHED)};
    while (rest.length > 0) {
        be_text first = take_line(&rest), last = first;
        for (be_text line = first; line.length > 0; line = take_line(&rest)) {
            last = line;
            if (line.length >= UNWRAPPED && (ends_a_sentence(line) || rest.length == 0))
                return first.data;
        }
        if (last.data + last.length - first.data >= SHORTEST_PROSE && ends_a_sentence(last))
            return first.data;
    }
    return text.data;
}

/* Where to cut a line that goes on: between words, or else between characters. */
static size_t find_cut(const char *line) {
    const char *space = memrchr(line + LONGEST_LEAD - LONGEST_WORD, ' ', LONGEST_WORD + 1);
    size_t cut = space ? (size_t)(space - line) : LONGEST_LEAD;
    while (cut > LONGEST_LEAD - LONGEST_WORD && (line[cut] & 0xc0) == 0x80)
        cut--;
    return cut;
}

be_status be_make_lead(be_text text, be_buffer *lead) {
    char line[LONGEST_LEAD + 1];
    size_t length = 0;
    const char *start = find_prose(text), *end = text.data + text.length;
    for (const char *at = start; at < end && length < sizeof line; at++) {
        if (*at == '\n' && length >= SHORTEST_PROSE && end - at > 2 && at[1] == '=' && at[2] == '=')
            break; /* A wiki's first heading ends its lead. */
        if (!is_blank(*at) || (length > 0 && line[length - 1] != ' '))
            line[length++] = (char)(is_blank(*at) ? ' ' : *at);
    }
    bool is_cut = length == sizeof line;
    BE_TRY(be_title_clean((be_text){line, is_cut ? find_cut(line) : length}, lead));
    if (is_cut)
        BE_TRY(be_buffer_append(lead, "…", strlen("…")));
    return be_buffer_terminate(lead);
}

uint32_t be_lead_checksum(const char *lead) {
    return (uint32_t)XXH3_64bits(lead, strlen(lead));
}
