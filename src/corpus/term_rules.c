#include "corpus/term_rules.h"

#include "base/json.h"
#include "base/number.h"

#include <libstemmer.h>
#include <string.h>

enum { LONGEST_STEMMED = 256 }; /* In bytes. No language has longer words. */

static const char *const FOLDINGS[] = {
    [BE_FOLD_PLAIN] = "plain", [BE_FOLD_TYPED] = "typed", [BE_FOLD_TURKIC] = "turkic"};

static be_status add_stop_words(const be_token *tokens, size_t count, void *user) {
    for (size_t i = 0; i < count; i++) {
        const char *word = be_token_text(&tokens[i]);
        uint32_t unused;
        BE_TRY(be_lexicon_intern(user, word, strlen(word), &unused));
    }
    return BE_OK;
}

be_status be_term_rules_create(const be_language *language, be_term_rules *rules) {
    rules->folding = language->is_turkic ? BE_FOLD_TURKIC : BE_FOLD_TYPED;
    rules->has_stems = language->has_stems;
    be_format(rules->language, sizeof rules->language, "%s", language->name);
    return be_tokenize(rules->folding, language->stop_words, strlen(language->stop_words),
                       add_stop_words, &rules->stop_words);
}

be_status be_term_rules_read(const be_container *file, be_term_rules *rules) {
    const char *folding = be_text_at(file->meta, "folding");
    size_t known = 0;
    while (known < BE_COUNT(FOLDINGS) && strcmp(folding, FOLDINGS[known]) != 0)
        known++;
    if (known == BE_COUNT(FOLDINGS))
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: its terms have the folding '%s', from a newer besteffort", file->path,
                       folding);
    rules->folding = (be_folding)known;
    rules->has_stems = be_flag_at(file->meta, "has_stems");
    be_format(rules->language, sizeof rules->language, "%s", be_text_at(file->meta, "language"));
    const void *section;
    size_t size;
    BE_TRY(be_container_section(file, "stop_words", 1, &section, &size));
    const char *words = section;
    for (size_t at = 0, length; at < size; at += length + 1) {
        length = strnlen(words + at, size - at);
        BE_TRY(be_lexicon_append(&rules->stop_words, words + at, length));
    }
    return BE_OK;
}

be_status be_term_rules_write(const be_term_rules *rules, be_writer *writer, json_t *meta) {
    const be_strings *words = &rules->stop_words.strings;
    be_writer_section(writer, "stop_words", words->text.data, words->text.size);
    json_t *facts = json_pack("{sssssbsI}", "language", be_term_rules_language(rules), "folding",
                              FOLDINGS[rules->folding], "has_stems", rules->has_stems, "stop_words",
                              (json_int_t)words->count);
    return json_object_update_new(meta, facts) == 0 ? BE_OK : be_fail_memory();
}

void be_term_rules_free(be_term_rules *rules) {
    be_lexicon_free(&rules->stop_words);
}

static be_status stem(const be_term_rules *rules, be_stemmer *stemmer, be_text *word) {
    if (!stemmer->snowball && !(stemmer->snowball = sb_stemmer_new(rules->language, "UTF_8")))
        return BE_FAIL(BE_ERROR_SYSTEM, "libstemmer cannot make a stemmer for %s", rules->language);
    const sb_symbol *stemmed =
        sb_stemmer_stem(stemmer->snowball, (const sb_symbol *)word->data, (int)word->length);
    if (!stemmed)
        return be_fail_memory();
    /* Some algorithms take all of a word that looks like an ending. */
    if (sb_stemmer_length(stemmer->snowball) > 0)
        *word = (be_text){(const char *)stemmed, (size_t)sb_stemmer_length(stemmer->snowball)};
    return BE_OK;
}

/* A capital I may stand for either i, so the two become one once the stemmer has told them apart.
 */
static void add_dots(be_buffer *term) {
    char *text = term->data;
    size_t kept = 0;
    for (size_t i = 0; i < term->size; i++) {
        bool is_dotless = text[i] == '\xc4' && i + 1 < term->size && text[i + 1] == '\xb1';
        text[kept++] = (char)(is_dotless ? 'i' : text[i]);
        i += is_dotless;
    }
    term->size = kept;
}

be_status be_make_term(const be_term_rules *rules, const char *word, be_stemmer *stemmer,
                       be_text *term) {
    be_text text = be_text_of(word);
    stemmer->term.size = 0;
    if (be_lexicon_find(&rules->stop_words, be_key_of(text.data, text.length)) != BE_NOT_FOUND)
        BE_TRY(be_buffer_append(&stemmer->term, &(char){BE_STOP_MARK}, 1));
    else if (rules->has_stems && text.length <= LONGEST_STEMMED)
        BE_TRY(stem(rules, stemmer, &text));
    BE_TRY(be_buffer_append(&stemmer->term, text.data, text.length));
    if (rules->folding != BE_FOLD_PLAIN)
        add_dots(&stemmer->term);
    BE_TRY(be_buffer_terminate(&stemmer->term));
    *term = (be_text){stemmer->term.data, stemmer->term.size};
    return BE_OK;
}

void be_stemmer_free(be_stemmer *stemmer) {
    if (stemmer->snowball)
        sb_stemmer_delete(stemmer->snowball);
    stemmer->snowball = NULL;
    be_buffer_free(&stemmer->term);
}
