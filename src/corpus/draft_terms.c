/* Numbers a draft's terms: the vocabulary, and then the extras. */
#include "corpus/corpus.h"
#include "corpus/draft.h"
#include "corpus/tokenize.h"

#include <string.h>

static int by_rank(const void *first, const void *second) {
    const be_candidate *a = first, *b = second;
    if (a->frequency != b->frequency)
        return a->frequency > b->frequency ? -1 : 1;
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    int order = strcmp(a->word, b->word);
    return order != 0 ? order : (a->column > b->column) - (a->column < b->column);
}

void be_rank_candidates(be_candidate *candidates, size_t count) {
    qsort(candidates, count, sizeof *candidates, by_rank);
}

typedef struct outsider {
    uint64_t lead; /* Its first bytes, which settle most comparisons. */
    const char *word;
    uint32_t frequency, column; /* A title's term has no column. */
} outsider;

typedef struct numbering {
    be_draft *draft;
    be_buffer outsiders;
    be_lexicon title_terms;
} numbering;

static be_status add_outsider(numbering *self, const char *word, uint32_t frequency,
                              uint32_t column) {
    uint64_t lead = 0;
    memcpy(&lead, word, strnlen(word, sizeof lead));
    outsider one = {__builtin_bswap64(lead), word, frequency, column};
    return be_buffer_append(&self->outsiders, &one, sizeof one);
}

static int by_bytes(const void *first, const void *second) {
    const outsider *a = first, *b = second;
    return a->lead != b->lead ? (a->lead > b->lead) - (a->lead < b->lead)
                              : strcmp(a->word, b->word);
}

static be_status note_title_terms(const be_token *tokens, size_t count, void *user) {
    numbering *self = user;
    for (size_t i = 0; i < count; i++) {
        const char *word = be_token_text(&tokens[i]);
        uint32_t unused;
        if (be_lexicon_find(&self->draft->vocabulary->lexicon, tokens[i].key) == BE_NOT_FOUND)
            BE_TRY(be_lexicon_intern(&self->title_terms, word, strlen(word), &unused));
    }
    return BE_OK;
}

static be_status add_title_terms(numbering *self) {
    const be_strings *titles = &self->draft->titles, *terms = &self->title_terms.strings;
    for (size_t i = 0; i < titles->count; i++) {
        const char *title = be_strings_get(titles, i);
        BE_TRY(be_tokenize(BE_FOLD_PLAIN, title, strlen(title), note_title_terms, self));
    }
    for (size_t i = 0; i < terms->count; i++)
        BE_TRY(add_outsider(self, be_strings_get(terms, i), 0, BE_NOT_FOUND));
    return BE_OK;
}

/* With a lender, frequencies are out of its documents, as the vocabulary's are. */
static uint32_t frequency_of(const be_corpus *lender, const outsider *one) {
    if (!lender)
        return one->frequency;
    uint32_t place = be_extras_find(&lender->extras, one->word);
    return place == BE_NOT_FOUND ? 0 : lender->extras.frequencies[place];
}

static be_status number_extras(numbering *self, uint32_t *terms) {
    be_draft *draft = self->draft;
    outsider *all = self->outsiders.data;
    size_t count = self->outsiders.size / sizeof *all,
           words = be_vocabulary_size(draft->vocabulary);
    if (words + count >= BE_NOT_FOUND)
        return BE_FAIL(BE_ERROR_INPUT, "there are more than 4 billion distinct words");
    if (count > 0)
        qsort(all, count, sizeof *all, by_bytes);
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint32_t frequency = 0;
        for (; end < count && by_bytes(&all[first], &all[end]) == 0; end++) {
            frequency = (uint32_t)be_max(frequency,
                                         frequency_of(draft->recipe->vocabulary_from, &all[end]));
            if (all[end].column != BE_NOT_FOUND)
                terms[all[end].column] = (uint32_t)(words + draft->extra_terms.count);
        }
        BE_TRY(be_strings_add(&draft->extra_terms, all[first].word, strlen(all[first].word)));
        BE_TRY(be_buffer_append(&draft->extra_frequencies, &frequency, sizeof frequency));
    }
    draft->extras = (be_extras){draft->extra_terms.text.data, draft->extra_terms.starts.data,
                                draft->extra_frequencies.data, draft->extra_terms.count};
    return BE_OK;
}

static be_status number_terms(numbering *self, const be_candidate *candidates, size_t count,
                              size_t kept, uint32_t *terms) {
    be_draft *draft = self->draft;
    const be_corpus *lender = draft->recipe->vocabulary_from;
    draft->vocabulary = lender ? &lender->vocabulary : &draft->own_vocabulary;
    for (size_t i = 0; i < count; i++) {
        be_candidate one = candidates[i];
        uint32_t *number = &terms[one.column];
        *number = BE_NOT_FOUND;
        if (lender) {
            *number =
                be_lexicon_find(&lender->vocabulary.lexicon, be_key_of(one.word, strlen(one.word)));
        } else if (i < kept) {
            *number = (uint32_t)i;
            BE_TRY(be_vocabulary_add(&draft->own_vocabulary, one.word, one.frequency));
        }
        if (*number == BE_NOT_FOUND)
            BE_TRY(add_outsider(self, one.word, one.frequency, one.column));
    }
    BE_TRY(add_title_terms(self));
    return number_extras(self, terms);
}

be_status be_draft_number_terms(be_draft *draft, const be_candidate *candidates, size_t count,
                                size_t kept, uint32_t *terms) {
    numbering self = {.draft = draft};
    be_status status = number_terms(&self, candidates, count, kept, terms);
    be_buffer_free(&self.outsiders);
    be_lexicon_free(&self.title_terms);
    return status;
}
