/* A hyphen that ends a line may break a word, or belong to a compound such as "well-known". It is
 * taken for a break unless it touches a digit, a capital follows a small letter, the word has
 * another hyphen, or the text elsewhere has the compound and never the joined word. */
#include "compare/hyphens.h"

#include "corpus/tokenize.h"

#include <utf8proc.h>

#define SOFT_HYPHEN "\u00ad"

typedef struct joiner {
    be_text text;
    be_lexicon spellings; /* The text's words and two-part compounds, folded. */
    be_buffer spelling, folded;
} joiner;

static const char *end_of(be_text text) {
    return text.data + text.length;
}

static size_t measure_hyphen(const char *at, const char *end) {
    static const char *const HYPHENS[] = {"-", "\u2010", SOFT_HYPHEN};
    for (size_t i = 0; i < BE_COUNT(HYPHENS); i++) {
        size_t length = strlen(HYPHENS[i]);
        if ((size_t)(end - at) >= length && memcmp(at, HYPHENS[i], length) == 0)
            return length;
    }
    return 0;
}

static bool is_hyphen(const char *start, const char *end) {
    return start < end && measure_hyphen(start, end) == (size_t)(end - start);
}

/* Whether what lies between two words is a hyphen and the end of a line. */
static bool is_break(const char *at, const char *end) {
    size_t hyphen = measure_hyphen(at, end);
    bool ends_line = false;
    for (at += hyphen; hyphen > 0 && at < end && *at && strchr(" \r\n", *at); at++)
        ends_line |= *at == '\n';
    return ends_line && at == end;
}

/* Takes the next word. The tokenizer would read on through a soft hyphen. */
static be_text take_word(be_text *rest) {
    be_text word = be_take_run(rest);
    size_t soft = strlen(SOFT_HYPHEN);
    if (word.length > soft && memcmp(end_of(word) - soft, SOFT_HYPHEN, soft) == 0)
        word.length -= soft;
    return word;
}

static utf8proc_category_t category_at(const char *at, const char *end) {
    utf8proc_int32_t character;
    utf8proc_iterate((const uint8_t *)at, end - at, &character);
    return utf8proc_category(character);
}

static utf8proc_category_t last_category(be_text word) {
    const char *at = end_of(word) - 1;
    while (at > word.data && (*at & 0xc0) == 0x80)
        at--;
    return category_at(at, end_of(word));
}

/* Leaves the three, joined and folded, in `folded`. */
static be_status spell(joiner *self, be_text first, const char *between, be_text second) {
    self->spelling.size = 0;
    BE_TRY(be_buffer_append(&self->spelling, first.data, first.length));
    BE_TRY(be_buffer_append(&self->spelling, between, strlen(between)));
    BE_TRY(be_buffer_append(&self->spelling, second.data, second.length));
    return be_fold(self->spelling.data, self->spelling.size, &self->folded);
}

static be_status learn(joiner *self, be_text first, const char *between, be_text second) {
    uint32_t number;
    BE_TRY(spell(self, first, between, second));
    return be_lexicon_intern(&self->spellings, self->folded.data, strlen(self->folded.data),
                             &number);
}

static be_status look_up(joiner *self, be_text first, const char *between, be_text second,
                         bool *is_known) {
    BE_TRY(spell(self, first, between, second));
    be_key key = be_key_of(self->folded.data, strlen(self->folded.data));
    *is_known = be_lexicon_find(&self->spellings, key) != BE_NOT_FOUND;
    return BE_OK;
}

static be_status learn_spellings(joiner *self) {
    be_text rest = self->text, word = take_word(&rest);
    for (be_text next; word.length > 0; word = next) {
        next = take_word(&rest);
        BE_TRY(learn(self, word, "", be_text_of("")));
        if (is_hyphen(end_of(word), next.data))
            BE_TRY(learn(self, word, "-", next));
    }
    return BE_OK;
}

static be_status decide(joiner *self, be_text first, be_text second, bool is_in_compound,
                        bool *joins) {
    *joins = be_bytes_start_with((be_bytes){(const uint8_t *)end_of(first), 2}, SOFT_HYPHEN, 2);
    utf8proc_category_t before = last_category(first),
                        after = category_at(second.data, end_of(second));
    if (*joins || before == UTF8PROC_CATEGORY_ND || after == UTF8PROC_CATEGORY_ND)
        return BE_OK;
    if (!self->spellings.slots)
        BE_TRY(learn_spellings(self));
    bool is_word, is_compound;
    BE_TRY(look_up(self, first, "", second, &is_word));
    BE_TRY(look_up(self, first, "-", second, &is_compound));
    bool changes_case = before == UTF8PROC_CATEGORY_LL && after == UTF8PROC_CATEGORY_LU;
    *joins = is_word || !(is_compound || is_in_compound || changes_case);
    return BE_OK;
}

static be_status join(joiner *self, be_buffer *joined) {
    const char *copied = self->text.data, *end = end_of(self->text);
    be_text rest = self->text, word = take_word(&rest);
    bool follows_hyphen = false;
    for (be_text next; (next = take_word(&rest)).length > 0; word = next) {
        bool joins = false;
        if (is_break(end_of(word), next.data)) {
            be_text ahead = rest;
            be_text third = take_word(&ahead);
            BE_TRY(decide(self, word, next, follows_hyphen || is_hyphen(end_of(next), third.data),
                          &joins));
        }
        if (joins) {
            BE_TRY(be_buffer_append(joined, copied, (size_t)(end_of(word) - copied)));
            copied = next.data;
        }
        follows_hyphen = is_hyphen(end_of(word), next.data);
    }
    return be_buffer_append(joined, copied, (size_t)(end - copied));
}

be_status be_join_broken_words(be_text text, be_buffer *joined) {
    joiner self = {.text = text};
    be_status status = text.length > 0 ? join(&self, joined) : BE_OK;
    be_lexicon_free(&self.spellings);
    be_buffer_free(&self.spelling);
    be_buffer_free(&self.folded);
    return status;
}
