#include "corpus/counter.h"

#include "corpus/tokenize.h"

#include <string.h>

enum { DEFAULT_VOCABULARY = 30000 };

static be_status add_column(be_counter *self, const char *word, uint32_t *column) {
    *column = (uint32_t)self->lexicon.strings.count;
    BE_TRY(be_lexicon_append(&self->lexicon, word, strlen(word)));
    BE_TRY(be_buffer_append(&self->counts, &(uint32_t){0}, sizeof(uint32_t)));
    return be_buffer_append(&self->totals, &(be_candidate){.column = *column},
                            sizeof(be_candidate));
}

static be_status count_tokens(const be_token *tokens, size_t count, void *user) {
    be_counter *self = user;
    for (size_t i = 0; i < count; i++)
        be_lexicon_prefetch(&self->lexicon, tokens[i].key);
    BE_TRY(be_buffer_reserve(&self->seen, count * sizeof(uint32_t)));
    uint32_t *seen = (void *)be_buffer_end(&self->seen);
    size_t fresh = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t column = be_lexicon_find(&self->lexicon, tokens[i].key);
        if (column == BE_NOT_FOUND)
            BE_TRY(add_column(self, be_token_text(&tokens[i]), &column));
        /* No branch: whether a word is new to a document cannot be predicted. */
        seen[fresh] = column;
        fresh += ((uint32_t *)self->counts.data)[column]++ == 0;
    }
    self->seen.size += fresh * sizeof *seen;
    return BE_OK;
}

be_status be_counter_count(be_counter *counter, be_text text, be_buffer *terms) {
    counter->seen.size = 0;
    BE_TRY(be_tokenize(BE_FOLD_PLAIN, text.data, text.length, count_tokens, counter));
    const uint32_t *seen = counter->seen.data;
    size_t length = counter->seen.size / sizeof *seen;
    BE_TRY(be_buffer_reserve(terms, length * sizeof(be_term)));
    be_term *out = (void *)be_buffer_end(terms);
    uint32_t *counts = counter->counts.data;
    be_candidate *totals = counter->totals.data;
    for (size_t i = 0; i < length; i++) {
        uint32_t column = seen[i];
        out[i] = (be_term){column, (float)counts[column]};
        totals[column].frequency++;
        totals[column].total += counts[column];
        counts[column] = 0;
    }
    terms->size += length * sizeof *out;
    return BE_OK;
}

/* Adds another's words to `all`, and writes the column that each has there. */
static be_status merge(be_counter *all, const be_counter *other, uint32_t *columns) {
    for (size_t i = 0; i < other->lexicon.strings.count; i++) {
        const char *word = be_strings_get(&other->lexicon.strings, i);
        columns[i] = be_lexicon_find(&all->lexicon, be_key_of(word, strlen(word)));
        if (columns[i] == BE_NOT_FOUND)
            BE_TRY(add_column(all, word, &columns[i]));
        be_candidate *sum = (be_candidate *)all->totals.data + columns[i];
        sum->frequency += ((const be_candidate *)other->totals.data)[i].frequency;
        sum->total += ((const be_candidate *)other->totals.data)[i].total;
    }
    return BE_OK;
}

/* Moves to the front those that can be among the first `kept`, since most words are too rare to be
 * worth sorting. Returns how many. */
static size_t shortlist(be_candidate *candidates, size_t count, size_t kept) {
    enum { RARE = 256 };
    size_t with_frequency[RARE + 1] = {0}, least = RARE, listed = 0;
    for (size_t i = 0; i < count; i++)
        with_frequency[be_min(candidates[i].frequency, RARE)] += be_is_word(candidates[i].word);
    for (size_t enough = with_frequency[RARE]; least > 0 && enough < kept;)
        enough += with_frequency[--least];
    for (size_t i = 0; i < count; i++) {
        if (candidates[i].frequency >= least && be_is_word(candidates[i].word)) {
            be_candidate other = candidates[listed];
            candidates[listed++] = candidates[i];
            candidates[i] = other;
        }
    }
    return listed;
}

be_status be_counters_finish(be_counter *counters, size_t count, be_draft *draft) {
    be_counter *all = &counters[0];
    uint32_t **words = draft->terms_of_columns;
    for (size_t c = 1; c < count; c++) {
        BE_TRY(BE_NEW(words[c], counters[c].lexicon.strings.count));
        BE_TRY(merge(all, &counters[c], words[c]));
    }
    size_t columns = all->lexicon.strings.count;
    be_candidate *candidates = all->totals.data;
    for (size_t column = 0; column < columns; column++)
        candidates[column].word = be_strings_get(&all->lexicon.strings, column);
    size_t kept =
        draft->recipe->vocabulary_size ? draft->recipe->vocabulary_size : DEFAULT_VOCABULARY;
    size_t listed = shortlist(candidates, columns, kept);
    if (listed == 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s: no document holds a word", draft->recipe->inputs[0]);
    be_rank_candidates(candidates, listed);
    BE_TRY(BE_NEW(words[0], columns));
    BE_TRY(be_draft_number_terms(draft, candidates, columns, be_min(kept, listed), words[0]));
    for (size_t c = 1; c < count; c++)
        for (size_t i = 0; i < counters[c].lexicon.strings.count; i++)
            words[c][i] = words[0][words[c][i]];
    return BE_OK;
}

void be_counter_free(be_counter *counter) {
    be_lexicon_free(&counter->lexicon);
    be_buffer_free(&counter->counts);
    be_buffer_free(&counter->totals);
    be_buffer_free(&counter->seen);
}
