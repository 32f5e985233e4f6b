/* Norvig's method: make every word at one edit, and look each up. A look-up costs a stemming, so a
 * new letter is tried only where the vocabulary has it among the same neighbours. */
#include "ssi/spelling.h"

#include "base/number.h"
#include "base/sort.h"

#include <utf8proc.h>

enum { FEWEST_LETTERS = 5, MOST_DOCUMENTS = 2, TIMES_AS_COMMON = 5 };
/* One replaced letter turns many a short word into another, as "horse" into "house", and a small
 * vocabulary lacks most right words. */
enum { LONGEST_SHORT_WORD = 6, SMALL_VOCABULARY = 2000 };
enum { FEWEST_ACCENTED_LETTERS = 3, MOST_VARIANTS = 128 };
enum { GRAM = 4, LONGEST_ENDING = 2, LONG_STEM = 6 };
/* Scripts from here on are written in syllables or ideographs, which no one mistypes by an edit. */
enum { LETTERS_END = 0x2000 };

/* letters[0] is 0, and marks the start. */
typedef struct spelt {
    int32_t letters[BE_LONGEST_RESPELT + 2];
    size_t length;
} spelt;

/* A word that cannot be corrected gets no letters. */
static void decode(const char *text, spelt *word) {
    word->letters[0] = 0;
    word->length = 0;
    for (const utf8proc_uint8_t *at = (const void *)text; *at;) {
        int32_t *letter = &word->letters[++word->length];
        utf8proc_ssize_t size = *at < 0x80 ? (*letter = *at, 1) : utf8proc_iterate(at, -1, letter);
        if (size <= 0 || *letter >= LETTERS_END || word->length > BE_LONGEST_RESPELT) {
            word->length = 0;
            return;
        }
        at += size;
    }
}

static size_t hash_gram(const int32_t *letters) {
    uint64_t packed = 0;
    for (size_t i = 0; i < GRAM; i++)
        packed = packed << 16 | (uint32_t)letters[i];
    return packed * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BE_GRAM_BITS);
}

/* The letter without its marks. Unicode takes no stroke apart, nor the Turkish dotless i. */
static int32_t bare_letter(int32_t letter) {
    static const int32_t PAIRS[][2] = {{0xf8, 'o'}, {0x111, 'd'}, {0x131, 'i'}, {0x142, 'l'}};
    for (size_t i = 0; i < BE_COUNT(PAIRS); i++)
        if (letter == PAIRS[i][0])
            return PAIRS[i][1];
    int32_t parts[4];
    utf8proc_ssize_t count =
        utf8proc_decompose_char(letter, parts, BE_COUNT(parts), UTF8PROC_DECOMPOSE, &(int){0});
    return count > 1 && count <= (utf8proc_ssize_t)BE_COUNT(parts) ? parts[0] : letter;
}

static void learn(const be_corpus *corpus, uint64_t *keys, be_speller *self) {
    for (uint32_t term = 0; term < be_corpus_words(corpus); term++) {
        spelt word;
        decode(be_corpus_spelling(corpus, term), &word);
        for (size_t i = 1; i <= word.length; i++)
            keys[word.letters[i]] += UINT64_C(1) << 32;
        for (size_t i = 0; i + GRAM <= word.length + 1; i++) {
            size_t bit = hash_gram(word.letters + i);
            self->grams[bit / 8] |= (unsigned char)(1 << bit % 8);
        }
    }
    for (size_t letter = 0; letter < LETTERS_END; letter++)
        keys[letter] |= letter;
    be_sort_keys(keys, keys + LETTERS_END, LETTERS_END);
    for (size_t i = LETTERS_END - 1; self->letter_count < BE_MOST_LETTERS && keys[i] >> 32 > 0; i--)
        self->letters[self->letter_count++] = (int32_t)(uint32_t)keys[i];
    for (size_t i = 0; i < self->letter_count; i++)
        self->bare_letters[i] = bare_letter(self->letters[i]);
}

be_status be_speller_create(const be_corpus *corpus, be_speller **speller) {
    uint64_t *keys; /* Each letter's count, above the letter. */
    BE_TRY(BE_NEW(*speller, 1));
    BE_TRY(BE_NEW(keys, 2 * (size_t)LETTERS_END));
    learn(corpus, keys, *speller);
    free(keys);
    return BE_OK;
}

typedef struct corrector {
    const be_corpus *corpus;
    const be_speller *speller;
    be_analyzer *analyzer;
    const spelt *typed;
    be_correction best;
    uint32_t frequency; /* The best one's. */
} corrector;

/* How far a candidate must agree with its term's usual spelling. */
typedef enum agreement { ANY_FORM, LONG_STEM_FORM, USUAL_FORM } agreement;

/* A corpus keeps only each term's usual spelling, and a stemmer also finds "worry" in "worris". So
 * most candidates must be that spelling, perhaps with the typed ending, or else share a long stem
 * with it. */
static be_status try_word(corrector *self, const spelt *word, agreement needed) {
    be_correction found = {0};
    utf8proc_uint8_t *end = (void *)found.spelling;
    for (size_t i = 1; i <= word->length; i++)
        end += utf8proc_encode_char(word->letters[i], end);
    *end = '\0';
    BE_TRY(be_find_word(be_corpus_dictionary(self->corpus), found.spelling, self->analyzer,
                        &found.term));
    /* A stop word is common enough to win, and would leave nothing to search for. */
    if (found.term == BE_NOT_FOUND || be_corpus_is_stop(self->corpus, found.term))
        return BE_OK;
    spelt usual = {0};
    decode(be_corpus_spelling(self->corpus, found.term), &usual);
    size_t shared = 0;
    while (shared < be_min(usual.length, word->length) &&
           usual.letters[shared + 1] == word->letters[shared + 1])
        shared++;
    size_t ending = word->length - shared;
    bool is_usual = shared == usual.length && ending == 0;
    bool has_ending =
        shared == usual.length && ending <= LONGEST_ENDING &&
        memcmp(word->letters + 1 + shared, self->typed->letters + 1 + self->typed->length - ending,
               ending * sizeof *word->letters) == 0;
    uint32_t frequency = be_corpus_frequency(self->corpus, found.term);
    bool agrees =
        has_ending || needed == ANY_FORM || (needed == LONG_STEM_FORM && shared >= LONG_STEM);
    if (!agrees || !(frequency > self->frequency || (found.term == self->best.term && is_usual)))
        return BE_OK;
    if (!has_ending && needed != ANY_FORM)
        be_format(found.spelling, sizeof found.spelling, "%s",
                  be_corpus_spelling(self->corpus, found.term));
    self->best = found;
    self->frequency = frequency;
    return BE_OK;
}

static bool has_gram(const be_speller *speller, const int32_t *letters) {
    size_t bit = hash_gram(letters);
    return speller->grams[bit / 8] >> bit % 8 & 1;
}

static bool fits(const be_speller *speller, const spelt *word, size_t place) {
    for (size_t i = place - be_min(place, GRAM - 1); i <= place && i + GRAM <= word->length + 1;
         i++)
        if (!has_gram(speller, word->letters + i))
            return false;
    return true;
}

/* Puts accents on the letters from left to right. Short of its ending, a variant is kept only
 * while the vocabulary has its last four letters in a row. */
static be_status try_accents(corrector *self, const spelt *word) {
    const be_speller *speller = self->speller;
    spelt variants[MOST_VARIANTS];
    variants[0] = *word;
    for (size_t place = 1, count = 1; place <= word->length && count > 0; place++) {
        int32_t typed = word->letters[place];
        size_t earlier = count, kept = 0;
        for (size_t i = 0; i < speller->letter_count; i++) {
            if (speller->bare_letters[i] != typed || speller->letters[i] == typed)
                continue;
            for (size_t v = 0; v < earlier && count < MOST_VARIANTS; v++, count++) {
                variants[count] = variants[v];
                variants[count].letters[place] = speller->letters[i];
                BE_TRY(try_word(self, &variants[count], ANY_FORM));
            }
        }
        if (place + 1 < GRAM || place + LONGEST_ENDING >= word->length)
            continue;
        for (size_t v = 0; v < count; v++)
            if (has_gram(speller, variants[v].letters + place + 1 - GRAM))
                variants[kept++] = variants[v];
        count = kept;
    }
    return BE_OK;
}

static be_status try_letters(corrector *self, spelt word, size_t place, agreement needed) {
    for (size_t i = 0; i < self->speller->letter_count; i++) {
        word.letters[place] = self->speller->letters[i];
        if (fits(self->speller, &word, place))
            BE_TRY(try_word(self, &word, needed));
    }
    return BE_OK;
}

static be_status try_edits(corrector *self, const spelt *word) {
    bool is_short = word->length <= LONGEST_SHORT_WORD;
    bool replaces = !is_short || be_corpus_term_count(self->corpus) >= SMALL_VOCABULARY;
    for (size_t place = 1; place <= word->length + 1; place++) {
        spelt longer = *word, shorter = *word, swapped = *word;
        size_t rest = (word->length + 1 - place) * sizeof *word->letters;
        memcpy(longer.letters + place + 1, word->letters + place, rest);
        longer.length++;
        BE_TRY(try_letters(self, longer, place, LONG_STEM_FORM));
        if (place > word->length)
            break;
        if (replaces)
            BE_TRY(try_letters(self, *word, place, is_short ? USUAL_FORM : LONG_STEM_FORM));
        memcpy(shorter.letters + place, word->letters + place + 1, rest - sizeof *word->letters);
        shorter.length--;
        BE_TRY(try_word(self, &shorter, LONG_STEM_FORM));
        if (place == word->length)
            continue;
        swapped.letters[place] = word->letters[place + 1];
        swapped.letters[place + 1] = word->letters[place];
        BE_TRY(try_word(self, &swapped, LONG_STEM_FORM));
    }
    return BE_OK;
}

be_status be_correct_word(const be_corpus *corpus, const be_speller *speller,
                          const be_count_lists *lists, const be_typed_word *word,
                          be_analyzer *analyzer, be_correction *correction) {
    correction->term = word->term;
    uint32_t frequency = word->term == BE_NOT_FOUND ? 0 : be_corpus_frequency(corpus, word->term);
    if (frequency > MOST_DOCUMENTS || word->is_stop || !be_is_word(word->folded))
        return BE_OK;
    spelt typed = {0};
    decode(word->folded, &typed);
    corrector self = {.corpus = corpus, .speller = speller, .analyzer = analyzer, .typed = &typed};
    self.best.term = BE_NOT_FOUND;
    self.frequency = frequency;
    if (typed.length >= FEWEST_ACCENTED_LETTERS)
        BE_TRY(try_accents(&self, &typed));
    bool lacks_accents = self.best.term != BE_NOT_FOUND;
    if (!lacks_accents && typed.length >= FEWEST_LETTERS)
        BE_TRY(try_edits(&self, &typed));
    if (self.best.term != BE_NOT_FOUND && self.frequency >= TIMES_AS_COMMON * frequency &&
        (frequency == 0 || lacks_accents || be_terms_meet(lists, word->term, self.best.term)))
        *correction = self.best;
    return BE_OK;
}
