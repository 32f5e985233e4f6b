/* Numbers a draft's terms: the vocabulary, and then the extras. */
#include "base/sort.h"
#include "corpus/candidates.h"
#include "corpus/corpus.h"

#include <string.h>

enum { DEFAULT_VOCABULARY = 30000 };

/* Most documents first, then most occurrences, then byte order. */
static int by_rank(const void *first, const void *second) {
    const be_candidate *a = first, *b = second;
    if (a->frequency != b->frequency)
        return a->frequency > b->frequency ? -1 : 1;
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    int order = strcmp(a->term, b->term);
    return order != 0 ? order : (a->number > b->number) - (a->number < b->number);
}

/* Moves to the front those that can be among the first `kept`, since most words are too rare to be
 * worth sorting. Returns how many. */
static size_t shortlist(be_candidate *candidates, size_t count, size_t kept) {
    enum { RARE = 256 };
    size_t with_frequency[RARE + 1] = {0}, least = RARE, listed = 0;
    for (size_t i = 0; i < count; i++)
        with_frequency[be_min(candidates[i].frequency, RARE)] += be_is_word(candidates[i].spelling);
    for (size_t enough = with_frequency[RARE]; least > 0 && enough < kept;)
        enough += with_frequency[--least];
    for (size_t i = 0; i < count; i++) {
        if (candidates[i].frequency >= least && be_is_word(candidates[i].spelling)) {
            be_candidate other = candidates[listed];
            candidates[listed++] = candidates[i];
            candidates[i] = other;
        }
    }
    return listed;
}

/* Puts the vocabulary first. A matrix that keeps all its columns keeps their order too. */
static be_status rank(const be_draft *draft, const be_candidates *all, size_t *kept) {
    size_t wanted = draft->recipe->vocabulary_size, listed = all->from_bodies;
    if (wanted == 0)
        wanted = draft->has_texts ? DEFAULT_VOCABULARY : listed;
    if (draft->has_texts)
        listed = shortlist(all->array, listed, wanted);
    if (listed == 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s: no document holds a word", draft->recipe->inputs[0]);
    if (draft->has_texts || wanted < listed)
        qsort(all->array, listed, sizeof *all->array, by_rank);
    *kept = be_min(wanted, listed);
    return BE_OK;
}

typedef struct outsider {
    uint64_t lead; /* Its first bytes, which settle most comparisons. */
    const be_candidate *candidate;
} outsider;

typedef struct numbering {
    be_draft *draft;
    be_candidates all;
    be_buffer outsiders;
    uint32_t *terms; /* By candidate's number. */
} numbering;

static be_status add_outsider(numbering *self, const be_candidate *candidate) {
    uint64_t lead = 0;
    memcpy(&lead, candidate->term, strnlen(candidate->term, sizeof lead));
    outsider one = {__builtin_bswap64(lead), candidate};
    return be_buffer_append(&self->outsiders, &one, sizeof one);
}

static int by_bytes(const void *first, const void *second) {
    const outsider *a = first, *b = second;
    return a->lead != b->lead ? (a->lead > b->lead) - (a->lead < b->lead)
                              : strcmp(a->candidate->term, b->candidate->term);
}

/* A radix sort by the first four bytes leaves only short runs to compare. */
static be_status sort_outsiders(be_buffer *outsiders) {
    outsider *all = outsiders->data, *sorted;
    size_t count = outsiders->size / sizeof *all;
    uint64_t *keys = be_allocate_untouched(2 * count, sizeof *keys);
    if (!keys || !(sorted = be_allocate_untouched(count, sizeof *sorted))) {
        free(keys);
        return BE_ERROR_MEMORY;
    }
    for (size_t i = 0; i < count; i++)
        keys[i] = all[i].lead >> 32 << 32 | i;
    be_sort_keys_from(32, keys, keys + count, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = all[(uint32_t)keys[i]];
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && keys[end] >> 32 == keys[first] >> 32)
            end++;
        qsort(sorted + first, end - first, sizeof *sorted, by_bytes);
    }
    free(keys);
    free(all);
    *outsiders = (be_buffer){sorted, outsiders->size, outsiders->size};
    return BE_OK;
}

/* With a lender, frequencies are out of its documents, as the vocabulary's are. */
static uint32_t frequency_of(const be_corpus *lender, const be_candidate *one) {
    if (!lender)
        return one->frequency;
    uint32_t place = be_extras_find(&lender->extras, one->term);
    return place == BE_NOT_FOUND ? 0 : lender->extras.frequencies[place];
}

static be_status add_spelling(be_draft *draft, const char *term, const char *spelling) {
    return be_strings_add(&draft->spellings, spelling,
                          strcmp(spelling, term) == 0 ? 0 : strlen(spelling));
}

static be_status number_words(numbering *self, size_t kept) {
    be_draft *draft = self->draft;
    const be_corpus *lender = draft->recipe->vocabulary_from;
    draft->vocabulary = lender ? &lender->vocabulary : &draft->own_vocabulary;
    for (uint32_t word = 0; word < be_corpus_words(lender); word++)
        BE_TRY(add_spelling(draft, be_corpus_term(lender, word), be_corpus_spelling(lender, word)));
    for (size_t i = 0; i < self->all.count; i++) {
        const be_candidate *one = &self->all.array[i];
        uint32_t *term = &self->terms[one->number];
        *term = BE_NOT_FOUND;
        if (lender) {
            *term = be_lexicon_find(&lender->vocabulary.lexicon,
                                    be_key_of(one->term, strlen(one->term)));
        } else if (i < kept) {
            *term = (uint32_t)i;
            BE_TRY(be_vocabulary_add(&draft->own_vocabulary, one->term, one->frequency));
            BE_TRY(add_spelling(draft, one->term, one->spelling));
        }
        if (*term == BE_NOT_FOUND)
            BE_TRY(add_outsider(self, one));
    }
    return BE_OK;
}

static be_status number_extras(numbering *self) {
    enum { AHEAD = 16 };
    be_draft *draft = self->draft;
    size_t count = self->outsiders.size / sizeof(outsider),
           words = be_vocabulary_size(draft->vocabulary);
    if (words + count >= BE_NOT_FOUND)
        return BE_FAIL(BE_ERROR_INPUT, "there are more than 4 billion distinct words");
    BE_TRY(sort_outsiders(&self->outsiders));
    const outsider *all = self->outsiders.data;
    for (size_t first = 0, end = 0; first < count; first = end) {
        __builtin_prefetch(all[be_min(first + 2 * (size_t)AHEAD, count - 1)].candidate);
        __builtin_prefetch(all[be_min(first + AHEAD, count - 1)].candidate->term);
        uint32_t frequency = 0;
        for (; end < count && by_bytes(&all[first], &all[end]) == 0; end++) {
            frequency = (uint32_t)be_max(
                frequency, frequency_of(draft->recipe->vocabulary_from, all[end].candidate));
            self->terms[all[end].candidate->number] = (uint32_t)(words + draft->extra_terms.count);
        }
        const be_candidate *one = all[first].candidate;
        BE_TRY(be_strings_add(&draft->extra_terms, one->term, strlen(one->term)));
        BE_TRY(be_buffer_append(&draft->extra_frequencies, &frequency, sizeof frequency));
        BE_TRY(add_spelling(draft, one->term, one->spelling));
    }
    draft->extras = (be_extras){draft->extra_terms.text.data, draft->extra_terms.starts.data,
                                draft->extra_frequencies.data, draft->extra_terms.count};
    return BE_OK;
}

static be_status choose_terms(numbering *self, be_team *team) {
    be_draft *draft = self->draft;
    size_t kept;
    BE_TRY(be_candidates_find(draft, team, &self->all));
    BE_TRY(rank(draft, &self->all, &kept));
    BE_TRY(BE_NEW(self->terms, self->all.count));
    BE_TRY(number_words(self, kept));
    BE_TRY(number_extras(self));
    BE_TRY(BE_NEW(draft->match_frequencies, draft->spellings.count));
    BE_TRY(BE_NEW(draft->are_stops, draft->spellings.count));
    for (size_t i = 0; i < self->all.count; i++) {
        const be_candidate *one = &self->all.array[i];
        draft->match_frequencies[self->terms[one->number]] = one->match_frequency;
        draft->are_stops[self->terms[one->number]] = one->term[0] == BE_STOP_MARK;
    }
    be_draft_remap(draft, self->terms);
    return BE_OK;
}

be_status be_draft_choose_terms(be_draft *draft, be_team *team) {
    numbering self = {.draft = draft};
    be_status status = choose_terms(&self, team);
    free(self.all.array);
    free(self.terms);
    be_buffer_free(&self.outsiders);
    be_lexicon_free(&draft->columns);
    be_buffer_free(&draft->amounts);
    return status;
}
