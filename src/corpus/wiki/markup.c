/* Stripping copies the text as it goes, and remembers where each open bracket's output began. When
 * the bracket closes, that output is taken back. No step writes more than it has read. */
#include "corpus/wiki/markup.h"

#include "corpus/lead.h"
#include "corpus/wiki/entities.h"
#include "corpus/wiki/shown.h"
#include "corpus/wiki/tags.h"
#include "corpus/wiki/templates.h"

enum { MOST_DEPTH = 64, LONGEST_TITLE = 1024, LONGEST_SWITCH = 96 };

static bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool starts_with(const char *at, const char *end, const char *text) {
    return (size_t)(end - at) >= strlen(text) && memcmp(at, text, strlen(text)) == 0;
}

static be_status make_room(be_buffer *buffer, be_text text) {
    buffer->size = 0;
    return be_buffer_reserve(buffer, text.length + 1);
}

static be_status end_at(be_buffer *buffer, const char *end) {
    buffer->size = (size_t)(end - (char *)buffer->data);
    return be_buffer_terminate(buffer);
}

be_status be_markup_uncomment(be_text markup, be_buffer *plain) {
    be_missing_closers missing = {0};
    BE_TRY(make_room(plain, markup));
    char *out = plain->data;
    for (const char *at = markup.data, *end = at + markup.length; at < end;) {
        const char *next = memchr(at, '<', (size_t)(end - at));
        out = mempcpy(out, at, (size_t)((next ? next : end) - at));
        if (!next)
            break;
        if (starts_with(next, end, "<!--")) {
            at = memmem(next + 4, (size_t)(end - next - 4), "-->", 3);
            at = at ? at + 3 : end;
            continue;
        }
        be_tag found = be_read_tag(next, end);
        const char *closer = found.opens && found.kind == BE_VERBATIM_TAG
                                 ? be_find_closer(found, end, &missing)
                                 : NULL;
        if (!closer || be_text_is(found.name, "pre"))
            *out++ = closer ? ' ' : '<';
        for (at = closer ? found.end : next + 1; closer && at < closer; at++)
            *out++ = (char)(strchr("[]{}<>|!", *at) ? ' ' : *at);
    }
    return end_at(plain, out);
}

bool be_markup_next_link(be_text *rest, be_text *target) {
    static const bool ENDS_TARGET[256] = {['|'] = true, ['['] = true, [']'] = true, ['{'] = true,
                                          ['}'] = true, ['<'] = true, ['>'] = true, ['\n'] = true};
    const char *at = rest->data, *end = at + rest->length;
    while ((at = memchr(at, '[', (size_t)(end - at)))) {
        if (++at == end || *at != '[')
            continue;
        while (at < end && *at == '[')
            at++;
        const char *start = at, *anchor = NULL;
        for (; at < end && !ENDS_TARGET[(unsigned char)*at]; at++)
            if (*at == '#' && !anchor && at[-1] != '&')
                anchor = at;
        if (at - start <= LONGEST_TITLE &&
            (starts_with(at, end, "|") || starts_with(at, end, "]]"))) {
            *target = (be_text){start, (size_t)((anchor ? anchor : at) - start)};
            *rest = (be_text){at, (size_t)(end - at)};
            return true;
        }
    }
    return false;
}

/* A row is a line of a table that a template opened, or that is never closed. */
typedef enum bracket { NOTHING, TEMPLATE, LINK, TABLE, ROW, CONVERSION } bracket;

typedef struct frame {
    bracket kind;
    char *start;
} frame;

typedef struct stripper {
    const be_wiki_site *site;
    const char *start, *at, *end;
    char *first, *out;
    frame frames[MOST_DEPTH + 1];
    size_t depth;
    be_missing_closers missing;
    bool in_external_link;
    const char *counted_to; /* The end of the last line whose emphasis was counted. */
    bool has_odd_emphasis;
} stripper;

static void open_bracket(stripper *self, bracket kind, size_t length) {
    if (self->depth < MOST_DEPTH)
        self->frames[++self->depth] = (frame){.kind = kind, .start = self->out};
    self->at += length;
}

/* Also closes what was left open within it. NULL if there is none to close. */
static const frame *close_bracket(stripper *self, bracket kind) {
    self->at += 2;
    for (size_t depth = self->depth; depth > 0; depth--) {
        if (self->frames[depth].kind == kind) {
            self->depth = depth - 1;
            return &self->frames[depth];
        }
        if (self->frames[depth].kind == TEMPLATE) /* Its arguments close nothing outside it. */
            break;
    }
    return NULL;
}

static void drop_bracket(stripper *self, bracket kind) {
    const frame *closed = close_bracket(self, kind);
    if (closed)
        self->out = closed->start +
                    (kind == TEMPLATE
                         ? be_template_shown(closed->start, (size_t)(self->out - closed->start))
                         : 0);
    *self->out++ = ' ';
}

static void show_bracket(stripper *self, bracket kind) {
    const frame *closed = close_bracket(self, kind);
    if (!closed) {
        *self->out++ = ' ';
        return;
    }
    size_t length = (size_t)(self->out - closed->start);
    self->out = closed->start + (kind == LINK ? be_link_shown(self->site, closed->start, length)
                                              : be_conversion_shown(closed->start, length));
}

/* Gives whether any of them was more than a blank. */
static bool skip_marks(stripper *self, const char *marks) {
    bool found = false;
    for (; self->at < self->end && *self->at != '\0' && strchr(marks, *self->at); self->at++)
        found |= *self->at > ' ';
    return found;
}

static void begin_line(stripper *self) {
    bool is_indented = skip_marks(self, " \t:");
    self->in_external_link = false;
    bracket within = self->frames[self->depth].kind;
    if (starts_with(self->at, self->end, "{|"))
        open_bracket(self, TABLE, 2);
    else if (within == TABLE && starts_with(self->at, self->end, "|}") &&
             !starts_with(self->at, self->end, "|}}"))
        drop_bracket(self, TABLE);
    else if ((within == NOTHING || within == TABLE) &&
             (starts_with(self->at, self->end, "|") || starts_with(self->at, self->end, "!")))
        open_bracket(self, ROW, 1);
    else if (skip_marks(self, "*#;:") || is_indented)
        *self->out++ = BE_ITEM_START;
}

static void end_row(stripper *self) {
    bracket within = self->frames[self->depth].kind;
    size_t depth = self->depth - (within == LINK || within == CONVERSION);
    if (self->frames[depth].kind == ROW) {
        self->out = self->frames[depth].start;
        self->depth = depth - 1;
    }
}

static void take_tag(stripper *self) {
    be_tag found = be_read_tag(self->at, self->end);
    if (found.kind == BE_NO_TAG) {
        *self->out++ = *self->at++;
        return;
    }
    const char *closer = found.opens && found.kind == BE_OPAQUE_TAG
                             ? be_find_closer(found, self->end, &self->missing)
                             : NULL;
    self->at = closer ? closer : found.end;
    /* An exponent is no digit of its base. */
    bool follows_digit = self->out > self->first && self->out[-1] >= '0' && self->out[-1] <= '9';
    if (found.kind == BE_SCRIPT_TAG
            ? found.opens && follows_digit
            : found.kind != BE_INLINE_TAG && !be_text_is(found.name, "nowiki"))
        *self->out++ = ' ';
}

/* At the slashes of an address. Its scheme has been copied. */
static void drop_address(stripper *self) {
    const char *floor = self->frames[self->depth].start;
    while (self->out > floor && (self->out[-1] == ':' || is_letter(self->out[-1])))
        self->out--;
    if (self->out > floor && self->out[-1] == '[') {
        self->out[-1] = ' ';
        self->in_external_link = true;
    }
    while (self->at < self->end && !strchr(" \t\n[]{}<>|\"", *self->at))
        self->at++;
}

/* A switch such as __NOTOC__, between two `fence`s. Only a few may be in lower case, so that a name
 * such as __init__ stays. */
static void take_switch(stripper *self, const char *fence) {
    static const char *const ANY_CASE[] = {"notoc",         "toc",  "forcetoc", "nogallery",
                                           "noeditsection", "notc", "nocc"};
    const char *name = self->at + strlen(fence), *next = name;
    bool has_lower_case = false;
    for (; next < self->end && next - name < LONGEST_SWITCH && (unsigned char)*next > ' ' &&
           !strchr("[]{}<>|", *next) && !starts_with(next, self->end, fence);
         next++)
        has_lower_case |= *next >= 'a' && *next <= 'z';
    bool is_switch = starts_with(next, self->end, fence) &&
                     (!has_lower_case || be_text_is_one_of((be_text){name, (size_t)(next - name)},
                                                           ANY_CASE, BE_COUNT(ANY_CASE)));
    self->at = is_switch ? next + strlen(fence) : name;
    *self->out++ = ' ';
}

/* A brace that is not doubled may belong to -{ or }-. */
static void take_brace(stripper *self) {
    const frame *top = &self->frames[self->depth];
    if (*self->at == '{' && self->site->has_variants && self->out > top->start &&
        self->out[-1] == '-' && self->at[-1] == '-') {
        self->out--;
        open_bracket(self, CONVERSION, 1);
    } else if (top->kind == CONVERSION && starts_with(self->at, self->end, "}-")) {
        show_bracket(self, CONVERSION);
    } else {
        *self->out++ = *self->at++;
    }
}

static size_t count_apostrophes(const char *at, const char *end) {
    size_t count = 0;
    while (at + count < end && at[count] == '\'')
        count++;
    return count;
}

/* Whether the current line leaves both italics and bold open. */
static bool has_odd_emphasis(stripper *self) {
    if (self->at < self->counted_to)
        return self->has_odd_emphasis;
    const char *at = memrchr(self->start, '\n', (size_t)(self->at - self->start));
    size_t italics = 0, bold = 0;
    for (at = at ? at + 1 : self->start; at < self->end && *at != '\n';) {
        size_t count = count_apostrophes(at, self->end);
        italics += count == 2 || count > 4;
        bold += count > 2;
        at += be_max(count, 1);
    }
    self->counted_to = at;
    return self->has_odd_emphasis = italics % 2 == 1 && bold % 2 == 1;
}

static bool may_be_in_word(char c) {
    return is_letter(c) || (unsigned char)c >= 0x80;
}

/* Two, three and five apostrophes are emphasis. MediaWiki shows any that is left over, as in
 * L''''eau''', and also one of three if the line does not balance otherwise, as in l'''eau''. */
static void take_emphasis(stripper *self) {
    size_t count = count_apostrophes(self->at, self->end);
    const char *after = self->at + count;
    if (count == 4 || count > 5 ||
        (count == 3 && self->at > self->start && may_be_in_word(self->at[-1]) &&
         after < self->end && may_be_in_word(*after) && has_odd_emphasis(self)))
        *self->out++ = '\'';
    self->at = after;
}

static void take_special(stripper *self) {
    char c = *self->at;
    bool is_doubled = self->end - self->at > 1 && self->at[1] == c;
    if (c == '\n') {
        end_row(self);
        *self->out++ = *self->at++;
        begin_line(self);
    } else if (c == '<') {
        take_tag(self);
    } else if (c == '&') {
        be_copy_entity(&self->at, self->end, &self->out);
    } else if (is_doubled && (c == '{' || c == '[')) {
        open_bracket(self, c == '{' ? TEMPLATE : LINK, 2);
    } else if (is_doubled && c == '}') {
        drop_bracket(self, TEMPLATE);
    } else if (c == '{' || c == '}') {
        take_brace(self);
    } else if (c == ']' && self->in_external_link && !is_doubled) {
        self->in_external_link = false;
        *self->out++ = ' ';
        self->at++;
    } else if (is_doubled && c == ']') {
        show_bracket(self, LINK);
    } else if (starts_with(self->at, self->end, "__") || starts_with(self->at, self->end, "＿＿")) {
        take_switch(self, c == '_' ? "__" : "＿＿");
    } else if (is_doubled && c == '\'') {
        take_emphasis(self);
    } else if (is_doubled && c == '/' && self->out > self->first &&
               (self->out[-1] == ':' || self->out[-1] == '[')) {
        drop_address(self);
    } else {
        *self->out++ = *self->at++;
    }
}

be_status be_markup_strip(be_text markup, const be_wiki_site *site, be_buffer *prose) {
    /* 0xef starts the wide underscore. */
    static const bool IS_SPECIAL[256] = {
        ['\n'] = true, ['<'] = true, ['&'] = true, [0xef] = true, ['{'] = true, ['}'] = true,
        ['['] = true,  [']'] = true, ['_'] = true, ['\''] = true, ['/'] = true};
    BE_TRY(make_room(prose, markup));
    stripper self = {.site = site,
                     .start = markup.data,
                     .counted_to = markup.data,
                     .at = markup.data,
                     .end = markup.data + markup.length,
                     .first = prose->data,
                     .out = prose->data,
                     .frames = {{.start = prose->data}}};
    begin_line(&self);
    while (self.at < self.end) {
        const char *at = self.at;
        char *out = self.out;
        while (at < self.end && !IS_SPECIAL[(unsigned char)*at])
            *out++ = *at++;
        self.at = at;
        self.out = out;
        if (at < self.end)
            take_special(&self);
    }
    end_row(&self);
    return end_at(prose, self.out);
}
