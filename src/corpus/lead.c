#include "corpus/lead.h"

#include "base/hash.h"
#include "corpus/titles.h"

#include <string.h>

/* All are in bytes. */
enum {
    LONGEST_LEAD = 300,
    LONGEST_WORD = 40,
    SHORTEST_PROSE = 20,
    SHORTEST_WRAPPED = 32,
    UNWRAPPED = 160,
    SEARCHED = 8192
};

static bool is_blank(char c) {
    return (unsigned char)c <= ' ';
}

static bool ends_a_sentence(be_text line) {
    static const char *const STOPS[] = {".",  "!",  "?",  ".\"", ".)", ".”", ".»",
                                        "。", "！", "？", "۔",   "।",  "؟",  "։"};
    for (size_t i = 0; i < BE_COUNT(STOPS); i++) {
        size_t length = strlen(STOPS[i]);
        if (line.length >= length &&
            memcmp(line.data + line.length - length, STOPS[i], length) == 0)
            return true;
    }
    return false;
}

/* Takes a line off `rest`, and gives it without the blanks at its ends, but for an item's mark. */
static be_text take_line(be_text *rest) {
    if (rest->length == 0)
        return *rest;
    const char *end = memchr(rest->data, '\n', rest->length);
    be_text line = {rest->data, end ? (size_t)(end + 1 - rest->data) : rest->length};
    *rest = (be_text){rest->data + line.length, rest->length - line.length};
    while (line.length > 0 && is_blank(line.data[line.length - 1]))
        line.length--;
    while (line.length > 0 && is_blank(line.data[0]) && line.data[0] != BE_ITEM_START)
        line = (be_text){line.data + 1, line.length - 1};
    return line;
}

static bool starts_with(be_text line, const char *start) {
    return line.length >= strlen(start) && memcmp(line.data, start, strlen(start)) == 0;
}

/* As wikis and Markdown write one. */
static bool is_heading(be_text line) {
    return starts_with(line, "==") || starts_with(line, "# ") || starts_with(line, "##") ||
           (starts_with(line, "=") && line.data[line.length - 1] == '=');
}

static size_t bullet_length(be_text line) {
    static const char *const BULLETS[] = {"* ", "** ", "- ", "+ ", "• "};
    for (size_t i = 0; i < BE_COUNT(BULLETS); i++)
        if (starts_with(line, BULLETS[i]))
            return strlen(BULLETS[i]);
    return line.length > 0 && line.data[0] == BE_ITEM_START;
}

/* Of a table, perhaps laid out with blanks. */
static bool is_row(be_text line) {
    return starts_with(line, "|") || starts_with(line, "{") ||
           (line.length < UNWRAPPED && !ends_a_sentence(line) &&
            (memmem(line.data, line.length, "   ", 3) || memchr(line.data, '\t', line.length)));
}

static bool is_set_apart(be_text line) {
    return is_heading(line) || bullet_length(line) > 0 || is_row(line);
}

/* A short sentence is an infobox's footnote if several labels precede it in its paragraph, and its
 * caption if one does and rows follow. */
static bool is_of_an_infobox(size_t labels, be_text sentence, be_text next, be_text rest) {
    while (next.length == 0 && rest.length > 0)
        next = take_line(&rest);
    return sentence.length < UNWRAPPED && (labels > 2 || (labels > 0 && is_row(next)));
}

/* Whether the lines from `start` to `last` are prose. A page that was saved as text has each
 * caption twice, once in place of its picture. */
static bool is_prose(const char *paragraph, const char *start, be_text last) {
    return start && last.data + last.length - start >= SHORTEST_PROSE && ends_a_sentence(last) &&
           !memmem(paragraph, (size_t)(start - paragraph), last.data, last.length);
}

/* Headings, notices, tables and captions often come first. Prose is the first run of full lines
 * that ends as a sentence does, or a long line with a sentence in it. NULL if there is none. */
static const char *find_prose(be_text rest) {
    const char *paragraph = rest.data, *start = NULL, *doubtful = NULL;
    be_text last = {rest.data, 0};
    size_t labels = 0;
    for (bool is_over = false; !is_over;) {
        is_over = rest.length == 0;
        be_text line = take_line(&rest);
        if (line.length == 0 || is_set_apart(line)) {
            if (is_prose(paragraph, start, last)) {
                be_text prose = {start, (size_t)(last.data + last.length - start)};
                if (!is_of_an_infobox(labels, prose, line, rest))
                    return start;
                doubtful = doubtful ? doubtful : start;
            }
            start = NULL;
            labels = 0;
            paragraph = rest.data;
            continue;
        }
        if (!start || (last.length < SHORTEST_WRAPPED && !ends_a_sentence(last) &&
                       !(line.data[0] >= 'a' && line.data[0] <= 'z'))) {
            labels += start != NULL;
            start = line.data;
        }
        last = line;
        if (line.length >= UNWRAPPED &&
            (ends_a_sentence(line) || rest.length == 0 || memmem(line.data, line.length, ". ", 2)))
            return start;
    }
    return doubtful;
}

/* The text's opening. If it has asides, this is a copy without them. */
static be_text without_asides(be_text text, char copy[SEARCHED]) {
    const char *at = text.data, *end = at + text.length;
    size_t length = 0;
    while (at < end && length < SEARCHED) {
        size_t room = be_min((size_t)(end - at), SEARCHED - length);
        const char *aside = memchr(at, BE_ASIDE_START, room);
        if (!aside && at == text.data)
            return (be_text){at, room};
        size_t size = aside ? (size_t)(aside - at) : room;
        memcpy(copy + length, at, size);
        length += size;
        at = aside ? memchr(aside, BE_ASIDE_END, (size_t)(end - aside)) : NULL;
        at = at ? at + 1 : end;
    }
    return (be_text){copy, length};
}

/* Appends a line with single spaces. Where markup was taken out, it closes the gaps that are left
 * beside punctuation, and drops brackets that now hold nothing. */
static size_t append_line(be_text line, char *lead, size_t length, bool *is_cut) {
    for (size_t i = 0; i <= line.length; i++) {
        char c = (char)(i == line.length || is_blank(line.data[i]) ? ' ' : line.data[i]);
        char before = (char)(length > 0 ? lead[length - 1] : ' ');
        bool ends_a_word = i + 1 >= line.length || is_blank(line.data[i + 1]);
        if (c == ' ' ? before == ' ' || before == '(' : before == '(' && strchr(",;", c))
            continue;
        if (c == ')' && before == '(' && (i == 0 || line.data[i - 1] != '(')) {
            length--;
            continue;
        }
        /* A comma or a semicolon whose clause was taken out. */
        size_t mark = length - (before == ' ');
        if (length > 1 && (lead[mark - 1] == ',' || lead[mark - 1] == ';') &&
            (c == ')' ? i == 0 || line.data[i - 1] == ' '
                      : before == ' ' && (c == ',' || c == ';'))) {
            length = mark - 1;
            before = '\0';
        }
        length -=
            length > 0 && before == ' ' && (c == ')' || ((c == ',' || c == '.') && ends_a_word));
        if ((*is_cut = length > LONGEST_LEAD))
            break;
        lead[length++] = c;
    }
    return length;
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
    char line[LONGEST_LEAD + 1], copy[SEARCHED];
    size_t length = 0;
    be_text rest = without_asides(text, copy);
    const char *start = find_prose(rest);
    if (start)
        rest = (be_text){start, rest.length - (size_t)(start - rest.data)};
    bool is_cut = false;
    while (rest.length > 0 && !is_cut) {
        be_text next = take_line(&rest);
        size_t bullet = bullet_length(next);
        if (is_heading(next) && length >= SHORTEST_PROSE)
            break;
        if (!is_heading(next))
            length = append_line((be_text){next.data + bullet, next.length - bullet}, line, length,
                                 &is_cut);
    }
    BE_TRY(be_title_clean((be_text){line, is_cut ? find_cut(line) : length}, lead));
    if (is_cut)
        BE_TRY(be_buffer_append(lead, "…", strlen("…")));
    return be_buffer_terminate(lead);
}

uint32_t be_lead_checksum(const char *lead) {
    return (uint32_t)XXH3_64bits(lead, strlen(lead));
}
