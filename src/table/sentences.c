/* Reads running text as sentences of numbered words. */
#include "base/hash.h"
#include "base/lexicon.h"
#include "base/number.h"
#include "stream/lines.h"

#include <besteffort/training_data.h>

#include <inttypes.h>

typedef struct owned_sentences {
    be_sentences shown;
    be_lexicon lexicon;
    be_buffer starts, tokens;
    const char **spellings;
    size_t *frequencies;
    char digest[64];
} owned_sentences;

typedef struct word_count {
    size_t count;
    uint32_t word;
} word_count;

static be_status end_sentence(owned_sentences *self) {
    size_t end = self->tokens.size / sizeof(uint32_t);
    return be_buffer_append(&self->starts, &end, sizeof end);
}

static be_status read_tokens(owned_sentences *self, be_lines *lines) {
    BE_TRY(end_sentence(self));
    for (;;) {
        BE_TRY(be_lines_next(lines));
        if (!lines->line.data)
            return BE_OK;
        be_text rest = lines->line, word;
        for (size_t length = 1; (word = be_text_take_word(&rest)).length > 0; length++) {
            uint32_t token;
            BE_TRY(be_lexicon_intern(&self->lexicon, word.data, word.length, &token));
            BE_TRY(be_buffer_append(&self->tokens, &token, sizeof token));
            if (length % BE_MAX_SENTENCE == 0)
                BE_TRY(end_sentence(self));
        }
        BE_TRY(end_sentence(self));
    }
}

static int commoner_first(const void *first, const void *second) {
    const word_count *a = first, *b = second;
    return a->count != b->count ? (a->count < b->count ? 1 : -1)
                                : (a->word > b->word) - (a->word < b->word);
}

/* Fills in each word's new number plus one, and leaves 0 for a rare word. */
static be_status rank_words(owned_sentences *self, size_t min_count, word_count *counts,
                            uint32_t *ranks) {
    size_t distinct = self->lexicon.strings.count, kept = 0;
    const uint32_t *tokens = self->tokens.data;
    for (size_t i = 0; i < self->tokens.size / sizeof *tokens; i++)
        counts[tokens[i]].count++;
    for (uint32_t word = 0; word < distinct; word++)
        if (counts[word].count >= min_count)
            counts[kept++] = (word_count){counts[word].count, word};
    qsort(counts, kept, sizeof *counts, commoner_first);
    BE_TRY(BE_NEW(self->spellings, kept));
    BE_TRY(BE_NEW(self->frequencies, kept));
    for (uint32_t rank = 0; rank < kept; rank++) {
        ranks[counts[rank].word] = rank + 1;
        self->spellings[rank] = be_strings_get(&self->lexicon.strings, counts[rank].word);
        self->frequencies[rank] = counts[rank].count;
    }
    self->shown.words = kept;
    return BE_OK;
}

/* Also leaves out the sentences that have no word left. */
static void renumber(owned_sentences *self, const uint32_t *ranks) {
    uint32_t *tokens = self->tokens.data;
    size_t *starts = self->starts.data, kept = 0, sentences = 0;
    for (size_t s = 1, i = 0; s < self->starts.size / sizeof *starts; s++) {
        for (; i < starts[s]; i++)
            if (ranks[tokens[i]] > 0)
                tokens[kept++] = ranks[tokens[i]] - 1;
        if (kept > starts[sentences])
            starts[++sentences] = kept;
    }
    be_format(self->digest, sizeof self->digest, "the data's digest=%016" PRIx64,
              XXH3_64bits_withSeed(tokens, kept * sizeof *tokens,
                                   XXH3_64bits(starts, (sentences + 1) * sizeof *starts)));
    self->shown =
        (be_sentences){sentences,         starts,      tokens, self->shown.words, self->spellings,
                       self->frequencies, self->digest};
}

static be_status load(owned_sentences *self, be_lines *lines, const char *path, size_t min_count) {
    BE_TRY(be_lines_open(lines, path));
    BE_TRY(read_tokens(self, lines));
    size_t distinct = self->lexicon.strings.count;
    word_count *counts = be_allocate(distinct, sizeof *counts);
    uint32_t *ranks = be_allocate(distinct, sizeof *ranks);
    be_status status =
        counts && ranks ? rank_words(self, min_count, counts, ranks) : BE_ERROR_MEMORY;
    if (status == BE_OK && self->shown.words == 0)
        status = BE_FAIL(BE_ERROR_INPUT, "%s: has no word that occurs %zu time%s or more",
                         lines->stream->name, min_count, be_plural(min_count));
    if (status == BE_OK)
        renumber(self, ranks);
    free(counts);
    free(ranks);
    return status;
}

be_status be_sentences_read(const char *path, size_t min_count, be_sentences **sentences) {
    BE_REQUIRE(sentences);
    *sentences = NULL;
    BE_REQUIRE(path);
    owned_sentences *self;
    BE_TRY(BE_NEW(self, 1));
    be_lines lines = {0};
    be_status status = load(self, &lines, path, be_max(min_count, 1));
    be_lines_close(&lines);
    if (status == BE_OK)
        *sentences = &self->shown;
    else
        be_sentences_destroy(&self->shown);
    return status;
}

void be_sentences_destroy(be_sentences *sentences) {
    owned_sentences *self = (owned_sentences *)sentences;
    if (!self)
        return;
    be_lexicon_free(&self->lexicon);
    be_buffer_free(&self->starts);
    be_buffer_free(&self->tokens);
    free(self->spellings);
    free(self->frequencies);
    free(self);
}
