/* Three speeds: ASCII words are found 64 bytes at a time; Latin, Greek and Cyrillic letters are
 * folded through a table; anything else goes through utf8proc. */
#include "corpus/tokenize.h"

#include "stream/encoding.h"

#include <pthread.h>
#include <string.h>
#include <utf8proc.h>

enum { RUN = 64, SPAN = 64, KEY_BYTES = 16, SIMPLE_END = 0x530, LONGEST_CHARACTER = 4 };

static const utf8proc_option_t FOLDING =
    UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;
static const uint64_t EACH_BYTE = 0x0101010101010101;

typedef struct tokenizer {
    be_folding folding;
    be_token tokens[RUN];
    size_t count;
    be_tokens_fn *take;
    void *user;
    be_buffer letters, folded, word;
} tokenizer;

typedef enum letter_kind { OTHER, LETTER, UNSPACED_LETTER, DIGIT, MARK, INVISIBLE } letter_kind;

static bool is_unspaced(int32_t c) {
    static const int32_t RANGES[][2] = {
        {0x0e00, 0x0eff},   /* Thai, Lao */
        {0x1000, 0x109f},   /* Myanmar */
        {0x1780, 0x17ff},   /* Khmer */
        {0x3005, 0x30ff},   /* Kana, and repetition marks */
        {0x31f0, 0x31ff},   /* Small katakana */
        {0x3400, 0x9fff},   /* Han */
        {0xf900, 0xfaff},   /* Han, compatibility forms */
        {0xff66, 0xff9f},   /* Half-width katakana */
        {0x20000, 0x3ffff}, /* Han, supplements */
    };
    for (size_t i = 0; i < BE_COUNT(RANGES) && c >= RANGES[i][0]; i++)
        if (c <= RANGES[i][1])
            return true;
    return false;
}

static bool is_han(int32_t c) {
    return (c >= 0x3400 && c <= 0x9fff) || (c >= 0xf900 && c <= 0xfaff) || c >= 0x20000;
}

static bool is_hangul(int32_t c) {
    return c >= 0xac00 && c <= 0xd7a3;
}

static letter_kind classify(int32_t c) {
    utf8proc_category_t category = utf8proc_category(c);
    if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO)
        return is_unspaced(c) ? UNSPACED_LETTER : LETTER;
    if (category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME)
        return MARK;
    if (category == UTF8PROC_CATEGORY_ND)
        return DIGIT;
    /* A soft hyphen or a joiner sits inside a word. */
    return c == 0xad || c == 0x200c || c == 0x200d || c == 0x2060 ? INVISIBLE : OTHER;
}

/* For a letter that folds to one letter whatever stands beside it, that letter; otherwise 0. */
static uint16_t simple_folds[SIMPLE_END];
static pthread_once_t simple_folds_once = PTHREAD_ONCE_INIT;

static void make_simple_folds(void) {
    for (int32_t c = 0; c < SIMPLE_END; c++) {
        int32_t folded[8];
        int boundary = 0;
        utf8proc_ssize_t count = utf8proc_decompose_char(c, folded, 8, FOLDING, &boundary);
        if (classify(c) == LETTER && count > 0 && count <= 8 &&
            utf8proc_normalize_utf32(folded, count, FOLDING) == 1 && folded[0] <= UINT16_MAX &&
            classify(folded[0]) == LETTER)
            simple_folds[c] = (uint16_t)folded[0];
    }
}

be_status be_fold(const char *text, size_t length, be_buffer *folded) {
    for (size_t room = length + 1;;) {
        folded->size = 0;
        BE_TRY(be_buffer_reserve(folded, (room + 1) * sizeof(int32_t)));
        utf8proc_ssize_t count = utf8proc_decompose((const uint8_t *)text, (utf8proc_ssize_t)length,
                                                    folded->data, (utf8proc_ssize_t)room, FOLDING);
        if (count > (utf8proc_ssize_t)room) {
            room = (size_t)count;
            continue;
        }
        if (count >= 0)
            count = utf8proc_reencode(folded->data, count, FOLDING);
        if (count < 0)
            return BE_FAIL(BE_ERROR_INPUT, "cannot fold a word: %s", utf8proc_errmsg(count));
        folded->size = (size_t)count;
        return BE_OK;
    }
}

static bool is_cyrillic(int32_t c) {
    return c >= 0x400 && c < 0x530;
}

/* Whether a character of composed text is one that writers may leave out. */
static bool is_optional(int32_t before, int32_t c) {
    if (c == 0x300 || c == 0x301) /* Stress. */
        return is_cyrillic(before);
    if (c == 0x307) /* What folding leaves of the Turkish capital's dot. */
        return before == 'i';
    /* Tatweel, and the vowels and accents of Hebrew, Arabic and Syriac. */
    return c == 0x640 || (c >= 0x591 && c <= 0x74a && classify(c) == MARK);
}

/* Composition has joined these two to their stress marks. */
static int32_t unstressed(int32_t c) {
    return c == 0x450 ? 0x435 : c == 0x45d ? 0x438 : c;
}

be_status be_fold_by(be_folding folding, const char *text, size_t length, be_buffer *folded) {
    BE_TRY(be_fold(text, length, folded));
    if (folding == BE_FOLD_PLAIN)
        return BE_OK;
    char *out = folded->data;
    int32_t before = 0, c;
    for (const char *at = out, *end = at + folded->size; at < end;) {
        at += be_decode_character(at, end, &c);
        if (is_optional(before, c))
            continue;
        before = unstressed(c);
        out += utf8proc_encode_char(before, (uint8_t *)out);
    }
    folded->size = (size_t)(out - (char *)folded->data);
    return be_buffer_terminate(folded);
}

static be_status flush(tokenizer *self) {
    size_t count = self->count;
    self->count = 0;
    return count > 0 ? self->take(self->tokens, count, self->user) : BE_OK;
}

static inline be_status emit_key(tokenizer *self, be_key key) {
    self->tokens[self->count++] = (be_token){key, NULL};
    return self->count == RUN ? flush(self) : BE_OK;
}

static be_status emit(tokenizer *self, const char *text, size_t length) {
    be_key key = be_key_of(text, length);
    if (length <= BE_SHORT_KEY)
        return emit_key(self, key);
    self->word.size = 0;
    BE_TRY(be_buffer_append(&self->word, text, length));
    BE_TRY(be_buffer_terminate(&self->word));
    self->tokens[self->count++] = (be_token){key, self->word.data};
    return flush(self);
}

/* Where the letter at `at` ends, with its marks. */
static const char *skip_letter(const char *at, const char *end, letter_kind *kind) {
    int32_t c;
    at += be_decode_character(at, end, &c);
    *kind = classify(c);
    while (at < end) {
        size_t length = be_decode_character(at, end, &c);
        if (classify(c) != MARK)
            break;
        at += length;
    }
    return at;
}

bool be_is_word(const char *term) {
    const char *end = term + strlen(term);
    letter_kind kind;
    return term < end && skip_letter(term, end, &kind) < end && kind != DIGIT;
}

/* As skip_letter, but by the tokenizer's folding. Tells if the letter is a token by itself too. */
static const char *take_letter(const tokenizer *self, const char *at, const char *end,
                               bool is_first, letter_kind *kind, bool *stands_alone) {
    const char *next = skip_letter(at, end, kind);
    int32_t c = 0;
    if (self->folding != BE_FOLD_PLAIN && next - at > 2)
        be_decode_character(at, end, &c);
    if (is_hangul(c))
        *kind = UNSPACED_LETTER;
    *stands_alone = *kind == UNSPACED_LETTER && (is_han(c) || (is_first && is_hangul(c)));
    return next;
}

/* Folding may have brought in spaces, or changed the count of letters, so this looks again. */
static be_status emit_folded(tokenizer *self, const char *at, const char *end) {
    while (at < end) {
        letter_kind kind, next_kind;
        bool stands_alone, next_stands_alone;
        const char *start = at, *last = at;
        at = take_letter(self, at, end, true, &kind, &stands_alone);
        if (stands_alone)
            BE_TRY(emit(self, start, (size_t)(at - start)));
        for (const char *next; at < end; last = at, at = next) {
            next = take_letter(self, at, end, false, &next_kind, &next_stands_alone);
            if (next_kind != kind)
                break;
            if (kind == UNSPACED_LETTER)
                BE_TRY(emit(self, last, (size_t)(next - last)));
            if (next_stands_alone)
                BE_TRY(emit(self, at, (size_t)(next - at)));
        }
        if (kind == LETTER || kind == DIGIT ||
            (kind == UNSPACED_LETTER && last == start && !stands_alone))
            BE_TRY(emit(self, start, (size_t)(at - start)));
    }
    return BE_OK;
}

be_text be_take_run(be_text *rest) {
    const char *start = rest->data, *at = start, *end = at + rest->length;
    while (at < end) {
        int32_t c;
        size_t length = be_decode_character(at, end, &c);
        bool parts = classify(c) == OTHER;
        if (parts && at > start)
            break;
        at += length;
        start = parts ? at : start;
    }
    *rest = (be_text){at, (size_t)(end - at)};
    return (be_text){start, (size_t)(at - start)};
}

static be_status append_character(be_buffer *buffer, int32_t c) {
    BE_TRY(be_buffer_reserve(buffer, LONGEST_CHARACTER));
    buffer->size += (size_t)utf8proc_encode_char(c, (uint8_t *)be_buffer_end(buffer));
    return BE_OK;
}

static bool starts_with_dot(const char *at, const char *end) {
    return end - at >= 2 && memcmp(at, "\u0307", 2) == 0;
}

/* Takes and folds the letters of one or two bytes that need no more than the table. */
static be_status take_simple_letters(tokenizer *self, const char **at, const char *end) {
    enum { AT_ONCE = 64 };
    BE_TRY(be_buffer_reserve(&self->letters, (size_t)2 * AT_ONCE));
    const unsigned char *in = (const unsigned char *)*at;
    const unsigned char *stop = in + be_min(AT_ONCE, (size_t)(end - *at) - 1);
    unsigned char *out = (unsigned char *)be_buffer_end(&self->letters);
    while (in < stop) {
        bool is_pair = in[0] >= 0xc2 && in[0] < 0xe0 && (in[1] & 0xc0) == 0x80;
        int32_t c = is_pair ? (in[0] & 0x1f) << 6 | (in[1] & 0x3f) : in[0] < 0x80 ? in[0] : 0;
        int32_t folded = c < SIMPLE_END && c != 'I' ? simple_folds[c] : 0;
        if (folded == 0 || folded >= 0x800 || folded != unstressed(folded))
            break;
        if (folded >= 0x80)
            *out++ = (unsigned char)(0xc0 | folded >> 6);
        *out++ = (unsigned char)(folded >= 0x80 ? 0x80 | (folded & 0x3f) : folded);
        in += 1 + is_pair;
    }
    self->letters.size = (size_t)(out - (unsigned char *)self->letters.data);
    *at = (const char *)in;
    return BE_OK;
}

/* Takes one run of letters, marks and digits of any script, or one other character. */
static be_status take_general(tokenizer *self, const char **at, const char *end) {
    bool is_simple = true;
    self->letters.size = 0;
    BE_TRY(take_simple_letters(self, at, end));
    while (*at < end) {
        int32_t c;
        *at += be_decode_character(*at, end, &c);
        if (c == 'I' && self->folding == BE_FOLD_TURKIC && !starts_with_dot(*at, end))
            c = 0x131;
        else if (c < SIMPLE_END && simple_folds[c])
            c = self->folding == BE_FOLD_PLAIN ? simple_folds[c] : unstressed(simple_folds[c]);
        else if (c < 0x80 ? c < '0' || c > '9' : classify(c) == OTHER)
            break;
        else
            is_simple = false;
        BE_TRY(append_character(&self->letters, c));
    }
    if (is_simple)
        return self->letters.size > 0 ? emit(self, self->letters.data, self->letters.size) : BE_OK;
    BE_TRY(be_fold_by(self->folding, self->letters.data, self->letters.size, &self->folded));
    return emit_folded(self, self->folded.data, be_buffer_end(&self->folded));
}

static inline uint64_t load_eight(const char *at) {
    uint64_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* A bit for each of SPAN bytes that is an ASCII letter or digit, or is not ASCII. */
static inline uint64_t find_word_bytes(const char *at) {
    typedef unsigned char sixteen __attribute__((vector_size(16)));
    uint64_t mask = 0;
    for (size_t i = 0; i < SPAN; i += sizeof(sixteen)) {
        sixteen bytes;
        memcpy(&bytes, at + i, sizeof bytes);
        sixteen found = (sixteen)((sixteen)((bytes | 0x20) - 'a') < 26) |
                        (sixteen)((sixteen)(bytes - '0') < 10) | bytes;
        uint64_t halves[2];
        memcpy(halves, &found, sizeof halves);
        for (size_t half = 0; half < 2; half++) /* The product gathers each byte's top bit. */
            mask |= ((halves[half] & EACH_BYTE * 0x80) * 0x0002040810204081 >> 56)
                    << (i + 8 * half);
    }
    return mask;
}

/* Takes the short ASCII words in a span. Leaves `at` on the first word that it cannot finish. */
static be_status take_span(tokenizer *self, const char **at, bool *needs_general) {
    static const unsigned char KEPT[2 * KEY_BYTES] = {255, 255, 255, 255, 255, 255, 255, 255,
                                                      255, 255, 255, 255, 255, 255, 255, 255};
    const char *span = *at;
    uint64_t bytes = find_word_bytes(span);
    uint64_t starts = bytes & ~(bytes << 1), ends = ~bytes & bytes << 1;
    for (; ends; starts &= starts - 1, ends &= ends - 1) {
        const char *word = span + __builtin_ctzll(starts);
        size_t length = (size_t)(span + __builtin_ctzll(ends) - word);
        const char *kept = (const char *)KEPT + KEY_BYTES - be_min(length, KEY_BYTES);
        be_key key = {(load_eight(word) | EACH_BYTE * 0x20) & load_eight(kept),
                      (load_eight(word + 8) | EACH_BYTE * 0x20) & load_eight(kept + 8)};
        /* Of these bytes, only letters have the bit 0x40. */
        uint64_t has = key.low | key.high;
        uint64_t lacks = (~key.low & load_eight(kept)) | (~key.high & load_eight(kept + 8));
        bool is_mixed = (has & EACH_BYTE * 0x40) && (lacks & EACH_BYTE * 0x40);
        if (length > BE_SHORT_KEY || (has & EACH_BYTE * 0x80) || is_mixed)
            break;
        self->tokens[self->count++] = (be_token){key, NULL};
        if (self->count == RUN)
            BE_TRY(flush(self));
    }
    *at = starts ? span + __builtin_ctzll(starts) : span + SPAN;
    *needs_general = ends != 0 || *at == span;
    return BE_OK;
}

static be_status take_all(tokenizer *self, const char *at, const char *end) {
    while (at < end) {
        bool needs_general = true;
        if (end - at >= SPAN + KEY_BYTES && (unsigned char)*at < 0x80 &&
            self->folding != BE_FOLD_TURKIC)
            BE_TRY(take_span(self, &at, &needs_general));
        if (needs_general)
            BE_TRY(take_general(self, &at, end));
    }
    return flush(self);
}

be_status be_tokenize(be_folding folding, const char *text, size_t length, be_tokens_fn *take,
                      void *user) {
    pthread_once(&simple_folds_once, make_simple_folds);
    tokenizer self = {.folding = folding, .take = take, .user = user};
    be_status status = take_all(&self, text, text + length);
    be_buffer_free(&self.letters);
    be_buffer_free(&self.folded);
    be_buffer_free(&self.word);
    return status;
}
