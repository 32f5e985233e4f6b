#include "corpus/counter.h"

#include <string.h>

enum { AHEAD = 12 };

typedef struct counting {
    be_counter *counter;
    be_buffer *columns;
} counting;

static be_status add_column(be_counter *self, const char *word, uint32_t *column) {
    *column = (uint32_t)self->lexicon.strings.count;
    BE_TRY(be_lexicon_append(&self->lexicon, word, strlen(word)));
    return be_buffer_append(&self->totals, &(uint64_t){0}, sizeof(uint64_t));
}

static be_status count_tokens(const be_token *tokens, size_t count, void *user) {
    const counting *job = user;
    be_counter *self = job->counter;
    for (size_t i = 0; i < count; i++)
        be_lexicon_prefetch(&self->lexicon, tokens[i].key);
    BE_TRY(be_buffer_reserve(job->columns, count * sizeof(uint32_t)));
    uint32_t *columns = (void *)be_buffer_end(job->columns);
    for (size_t i = 0; i < count; i++) {
        be_slot *slot = self->lexicon.slots ? be_lexicon_slot(&self->lexicon, tokens[i].key) : NULL;
        if (!slot || slot->number == 0) {
            BE_TRY(add_column(self, be_token_text(&tokens[i]), &columns[i]));
            slot = be_lexicon_slot(&self->lexicon, tokens[i].key);
        }
        columns[i] = slot->number - 1;
        if (++slot->tally == 0)
            ((uint64_t *)self->totals.data)[columns[i]] += UINT64_C(1) << 32;
    }
    job->columns->size += count * sizeof *columns;
    return BE_OK;
}

be_status be_counter_count(be_counter *counter, be_folding folding, be_text text,
                           be_buffer *columns) {
    return be_tokenize(folding, text.data, text.length, count_tokens,
                       &(counting){counter, columns});
}

static void add_tallies(be_counter *self) {
    uint64_t *totals = self->totals.data;
    for (size_t i = 0; self->lexicon.slots && i <= self->lexicon.mask; i++) {
        /* No branch: which slots are free cannot be predicted, and theirs are 0. */
        const be_slot *slot = &self->lexicon.slots[i];
        totals[slot->number - (slot->number > 0)] += slot->tally;
    }
}

/* Adds another's words to `all`, and writes the column that each has there. */
static be_status merge(be_counter *all, const be_counter *other, uint32_t *columns) {
    const be_strings *words = &other->lexicon.strings;
    for (size_t i = 0; i < words->count; i++) {
        const char *ahead = be_strings_get(words, be_min(i + AHEAD, words->count - 1));
        be_lexicon_prefetch(&all->lexicon, be_key_of(ahead, strlen(ahead)));
        const char *word = be_strings_get(words, i);
        columns[i] = be_lexicon_find(&all->lexicon, be_key_of(word, strlen(word)));
        if (columns[i] == BE_NOT_FOUND)
            BE_TRY(add_column(all, word, &columns[i]));
        ((uint64_t *)all->totals.data)[columns[i]] += ((const uint64_t *)other->totals.data)[i];
    }
    return BE_OK;
}

be_status be_counters_finish(be_counter *counters, size_t count, be_draft *draft) {
    be_counter *all = &counters[0];
    for (size_t c = 0; c < count; c++) {
        add_tallies(&counters[c]);
        draft->numberings[c].count = counters[c].lexicon.strings.count;
        BE_TRY(BE_NEW(draft->numberings[c].map, draft->numberings[c].count));
    }
    for (uint32_t column = 0; column < draft->numberings[0].count; column++)
        draft->numberings[0].map[column] = column;
    for (size_t c = 1; c < count; c++) {
        BE_TRY(merge(all, &counters[c], draft->numberings[c].map));
        be_counter_free(&counters[c]);
    }
    draft->columns = all->lexicon;
    draft->amounts = all->totals;
    *all = (be_counter){0};
    return BE_OK;
}

void be_counter_free(be_counter *counter) {
    be_lexicon_free(&counter->lexicon);
    be_buffer_free(&counter->totals);
}
