/* Stripping copies the text as it goes, and remembers where each open bracket's output began. When
 * the bracket closes, that output is taken back. No step writes more than it has read. */
#include "corpus/wiki/markup.h"

#include "corpus/wiki/templates.h"

#include <utf8proc.h>

enum { MOST_DEPTH = 64, LONGEST_TAG = 1024, LONGEST_TITLE = 1024, LONGEST_ENTITY = 12 };

/* Tags whose contents are no prose. */
static const char *const OPAQUE_TAGS[] = {
    "ref",    "references", "math",   "chem",     "ce",          "gallery",         "imagemap",
    "score",  "timeline",   "hiero",  "graph",    "mapframe",    "maplink",         "table",
    "source", "style",      "script", "inputbox", "includeonly", "syntaxhighlight", "templatedata"};

static bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static bool starts_with(const char *at, const char *end, const char *lower_case) {
    size_t length = strlen(lower_case);
    return (size_t)(end - at) >= length && be_text_is((be_text){at, length}, lower_case);
}

static be_status make_room(be_buffer *buffer, be_text text) {
    buffer->size = 0;
    return be_buffer_reserve(buffer, text.length + 1);
}

static be_status end_at(be_buffer *buffer, const char *end) {
    buffer->size = (size_t)(end - (char *)buffer->data);
    return be_buffer_terminate(buffer);
}

typedef struct tag {
    be_text name;
    const char *end; /* NULL: this is no tag. */
    bool opens;
} tag;

static tag read_tag(const char *at, const char *end) {
    bool closes = end - at > 1 && at[1] == '/';
    const char *name = at + 1 + closes, *next = name;
    while (next < end && (is_letter(*next) || (next > name && *next >= '1' && *next <= '6')))
        next++;
    tag found = {{name, (size_t)(next - name)}, NULL, false};
    if (next == name || next == end || !strchr(" \t\n/>", *next))
        return found;
    while (next < end && next - at < LONGEST_TAG && *next != '>' && *next != '<')
        next++;
    if (next < end && *next == '>')
        return (tag){found.name, next + 1, !closes && next[-1] != '/'};
    return found;
}

/* `is_missing` remembers a search in vain, so that the rest of the text is searched only once. */
static const char *find_closer(const char *at, const char *end, const char *name,
                               bool *is_missing) {
    for (; !*is_missing && (at = memmem(at, (size_t)(end - at), "</", 2)); at += 2) {
        tag found = read_tag(at, end);
        if (found.end && be_text_is(found.name, name))
            return at;
    }
    *is_missing = true;
    return NULL;
}

be_status be_markup_uncomment(be_text markup, be_buffer *plain) {
    static const char *const VERBATIM[] = {"nowiki", "pre"};
    bool is_missing[BE_COUNT(VERBATIM)] = {false};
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
        tag found = read_tag(next, end);
        const char *closer = NULL;
        for (size_t i = 0; found.opens && i < BE_COUNT(VERBATIM); i++)
            if (be_text_is(found.name, VERBATIM[i]))
                closer = find_closer(found.end, end, VERBATIM[i], &is_missing[i]);
        *out++ = closer ? ' ' : '<';
        for (at = closer ? found.end : next + 1; closer && at < closer; at++)
            *out++ = (char)(strchr("[]{}<>|!", *at) ? ' ' : *at);
    }
    return end_at(plain, out);
}

bool be_markup_next_link(be_text *rest, be_text *target) {
    const char *at = rest->data, *end = at + rest->length;
    while ((at = memmem(at, (size_t)(end - at), "[[", 2))) {
        while (at < end && *at == '[')
            at++;
        const char *start = at, *anchor = NULL;
        for (; at < end && !strchr("|[]{}<>\n", *at); at++)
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

static int32_t numbered_character(be_text digits) {
    bool is_hex = digits.length > 0 && (digits.data[0] | 0x20) == 'x';
    char *end;
    unsigned long value = strtoul(digits.data + is_hex, &end, is_hex ? 16 : 10);
    return end == digits.data + digits.length && value >= ' ' && value <= 0x10ffff &&
                   utf8proc_codepoint_valid((int32_t)value)
               ? (int32_t)value
               : ' ';
}

/* Most names that are letters spell out their accent. Any other is a sign, and parts words. */
static char *put_entity(char *out, be_text name) {
    static const struct {
        const char *name;
        int32_t character;
    } ACCENTS[] = {{"acute", 0x301}, {"grave", 0x300}, {"uml", 0x308},  {"circ", 0x302},
                   {"tilde", 0x303}, {"cedil", 0x327}, {"ring", 0x30a}, {"caron", 0x30c}},
      OTHERS[] = {{"amp", '&'},    {"quot", '"'},     {"apos", '\''},
                  {"shy", 0xad},   {"szlig", 0xdf},   {"ndash", 0x2013},
                  {"aelig", 0xe6}, {"mdash", 0x2014}, {"oslash", 0xf8}};
    int32_t character =
        name.data[0] == '#' ? numbered_character((be_text){name.data + 1, name.length - 1}) : ' ';
    for (size_t i = 0; i < BE_COUNT(OTHERS); i++)
        if (be_text_is(name, OTHERS[i].name))
            character = OTHERS[i].character;
    for (size_t i = 0; is_letter(name.data[0]) && i < BE_COUNT(ACCENTS); i++) {
        if (be_text_equals((be_text){name.data + 1, name.length - 1}, ACCENTS[i].name)) {
            *out++ = name.data[0];
            character = ACCENTS[i].character;
        }
    }
    return out + utf8proc_encode_char(character, (uint8_t *)out);
}

/* At an ampersand: copies an entity's character, or else the ampersand. */
static void copy_entity(const char **at, const char *end, char **out) {
    const char *name = *at + 1, *next = name;
    while (next < end && next - name < LONGEST_ENTITY &&
           (is_letter(*next) || (*next >= '0' && *next <= '9') || (next == name && *next == '#')))
        next++;
    if (next - name < 2 || next == end || *next != ';') {
        *(*out)++ = *(*at)++;
        return;
    }
    *out = put_entity(*out, (be_text){name, (size_t)(next - name)});
    *at = next + 1;
}

be_status be_markup_unescape(be_text markup, be_buffer *plain) {
    BE_TRY(make_room(plain, markup));
    char *out = plain->data;
    for (const char *at = markup.data, *end = at + markup.length; at < end;) {
        if (*at == '&')
            copy_entity(&at, end, &out);
        else
            *out++ = *at++;
    }
    return end_at(plain, out);
}

/* A row is a line of a table that a template opened, or that is never closed. */
typedef enum bracket { NOTHING, TEMPLATE, LINK, TABLE, ROW } bracket;

typedef struct frame {
    bracket kind;
    char *start, *first_pipe, *last_pipe;
} frame;

typedef struct stripper {
    const char *at, *end, *category;
    char *first, *out;
    frame frames[MOST_DEPTH + 1];
    size_t depth;
    bool is_missing[BE_COUNT(OPAQUE_TAGS)];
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

static bool names_a_file(be_text target) {
    static const char *const TYPES[] = {"jpg", "jpeg", "png", "svg", "gif",  "tif", "tiff", "webp",
                                        "ogg", "ogv",  "oga", "pdf", "webm", "mid", "wav",  "mp3"};
    const char *dot = memrchr(target.data, '.', target.length);
    return dot &&
           be_text_is_one_of((be_text){dot + 1, target.length - (size_t)(dot + 1 - target.data)},
                             TYPES, BE_COUNT(TYPES));
}

static bool is_image_option(be_text text) {
    static const char *const OPTIONS[] = {"thumb", "thumbnail", "frame",  "framed", "frameless",
                                          "left",  "right",     "center", "none",   "border"};
    const char *end = text.data + text.length;
    return be_text_is_one_of(text, OPTIONS, BE_COUNT(OPTIONS)) ||
           starts_with(text.data, end, "upright") || starts_with(text.data, end, "alt=") ||
           starts_with(text.data, end, "link=") ||
           (text.length > 2 && text.length < 12 && starts_with(end - 2, end, "px"));
}

static bool is_language(be_text prefix) {
    size_t letters = 0;
    while (letters < prefix.length && prefix.data[letters] >= 'a' && prefix.data[letters] <= 'z')
        letters++;
    return be_text_equals(prefix, "simple") ||
           ((letters == 2 || letters == 3) &&
            (letters == prefix.length || prefix.data[letters] == '-'));
}

/* What a reader sees of a link: its label, its target, an image's caption, or nothing. */
static be_text shown_part(const stripper *self, const frame *link) {
    const char *target_end = link->first_pipe ? link->first_pipe : self->out;
    be_text target = be_text_trim((be_text){link->start, (size_t)(target_end - link->start)});
    be_text label = {self->out, 0}, nothing = label;
    if (link->last_pipe)
        label = (be_text){link->last_pipe + 1, (size_t)(self->out - link->last_pipe - 1)};
    const char *colon = memchr(target.data, ':', target.length);
    if (colon && colon > target.data) {
        be_text prefix = be_text_trim((be_text){target.data, (size_t)(colon - target.data)});
        if (be_text_is(prefix, "category") || be_text_equals(prefix, self->category))
            return nothing;
        if (names_a_file(target))
            return is_image_option(be_text_trim(label)) ? nothing : label;
        if (is_language(prefix))
            return label;
    }
    return label.length > 0 ? label : target;
}

static void close_link(stripper *self) {
    const frame *link = close_bracket(self, LINK);
    if (!link) {
        *self->out++ = ' ';
        return;
    }
    be_text shown = shown_part(self, link);
    memmove(link->start, shown.data, shown.length);
    self->out = link->start + shown.length;
}

static void begin_line(stripper *self) {
    while (self->at < self->end && (*self->at == ' ' || *self->at == '\t' || *self->at == ':'))
        self->at++;
    bracket within = self->frames[self->depth].kind;
    if (starts_with(self->at, self->end, "{|"))
        open_bracket(self, TABLE, 2);
    else if (within == TABLE && starts_with(self->at, self->end, "|}") &&
             !starts_with(self->at, self->end, "|}}"))
        drop_bracket(self, TABLE);
    else if ((within == NOTHING || within == TABLE) &&
             (starts_with(self->at, self->end, "|") || starts_with(self->at, self->end, "!")))
        open_bracket(self, ROW, 1);
}

static void end_row(stripper *self) {
    size_t depth = self->depth - (self->frames[self->depth].kind == LINK);
    if (self->frames[depth].kind == ROW) {
        self->out = self->frames[depth].start;
        self->depth = depth - 1;
    }
}

static void take_tag(stripper *self) {
    tag found = read_tag(self->at, self->end);
    self->at = found.end ? found.end : self->at + 1;
    for (size_t i = 0; found.opens && i < BE_COUNT(OPAQUE_TAGS); i++) {
        const char *closer =
            be_text_is(found.name, OPAQUE_TAGS[i])
                ? find_closer(self->at, self->end, OPAQUE_TAGS[i], &self->is_missing[i])
                : NULL;
        self->at = closer ? closer : self->at;
    }
    *self->out++ = ' ';
}

/* At the slashes of an address. Its scheme has been copied. */
static void drop_address(stripper *self) {
    const frame *top = &self->frames[self->depth];
    const char *floor = top->last_pipe ? top->last_pipe + 1 : top->start;
    while (self->out > floor && (self->out[-1] == ':' || is_letter(self->out[-1])))
        self->out--;
    while (self->at < self->end && !strchr(" \t\n[]{}<>|\"", *self->at))
        self->at++;
}

/* A switch such as __NOTOC__. */
static void take_underscores(stripper *self) {
    const char *next = self->at + 2;
    while (next < self->end && next - self->at < 64 && (unsigned char)*next > ' ' && *next != '_' &&
           (*next < 'a' || *next > 'z') && !strchr("[]{}<>|", *next))
        next++;
    self->at = starts_with(next, self->end, "__") ? next + 2 : self->at + 2;
    *self->out++ = ' ';
}

static void take_special(stripper *self) {
    char c = *self->at;
    bool is_doubled = self->end - self->at > 1 && self->at[1] == c;
    frame *top = &self->frames[self->depth];
    if (c == '\n') {
        end_row(self);
        *self->out++ = *self->at++;
        begin_line(self);
    } else if (c == '<') {
        take_tag(self);
    } else if (c == '&') {
        copy_entity(&self->at, self->end, &self->out);
    } else if (c == '|' && top->kind == LINK) {
        top->first_pipe = top->first_pipe ? top->first_pipe : self->out;
        top->last_pipe = self->out;
        *self->out++ = *self->at++;
    } else if (is_doubled && (c == '{' || c == '[')) {
        open_bracket(self, c == '{' ? TEMPLATE : LINK, 2);
    } else if (is_doubled && c == '}') {
        drop_bracket(self, TEMPLATE);
    } else if (is_doubled && c == ']') {
        close_link(self);
    } else if (is_doubled && c == '_') {
        take_underscores(self);
    } else if (is_doubled && c == '\'') {
        while (self->at < self->end && *self->at == '\'')
            self->at++;
    } else if (is_doubled && c == '/' && self->out > self->first &&
               (self->out[-1] == ':' || self->out[-1] == '[')) {
        drop_address(self);
    } else {
        *self->out++ = *self->at++;
    }
}

be_status be_markup_strip(be_text markup, const char *category, be_buffer *prose) {
    static const bool IS_SPECIAL[256] = {
        ['\n'] = true, ['<'] = true, ['&'] = true, ['|'] = true,  ['{'] = true, ['}'] = true,
        ['['] = true,  [']'] = true, ['_'] = true, ['\''] = true, ['/'] = true};
    BE_TRY(make_room(prose, markup));
    stripper self = {.at = markup.data,
                     .end = markup.data + markup.length,
                     .category = category,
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
