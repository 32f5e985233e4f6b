/* Builds an inverted index of a corpus's vectors. Each worker fills the lists of a range of terms.
 */
#include "base/hash.h"
#include "ssi/index.h"

typedef struct inversion {
    const be_corpus *corpus;
    bool of_titles;
    size_t terms, ranges;
    uint64_t *starts;
    uint32_t *entries, *filled;
} inversion;

static be_terms terms_of(const inversion *self, size_t document) {
    return self->of_titles
               ? (be_terms){.words = be_vectors_get(&self->corpus->headings, document), .scale = 1}
               : be_corpus_terms(self->corpus, document);
}

static void file_terms(const inversion *self, be_document terms, float scale, uint32_t document,
                       size_t first, size_t end) {
    for (size_t i = be_first_at_least(terms, first); i < terms.length && terms.words[i] < end;
         i++) {
        const uint64_t *start = &self->starts[terms.words[i]];
        uint32_t *place = self->entries + 2 * start[0] + self->filled[terms.words[i]]++;
        place[0] = document;
        *(float *)(place + (start[1] - start[0])) = scale * terms.weights[i];
    }
}

/* Ranges have about as many entries each. */
static size_t first_term_of(const inversion *self, size_t range) {
    size_t term = 0;
    while (term < self->terms &&
           self->starts[term] * self->ranges < range * self->starts[self->terms])
        term++;
    return term;
}

static be_status fill_range(size_t range, size_t worker, void *user) {
    (void)worker;
    const inversion *self = user;
    size_t first = first_term_of(self, range), end = first_term_of(self, range + 1);
    for (uint32_t document = 0; document < self->corpus->documents; document++) {
        be_terms terms = terms_of(self, document);
        file_terms(self, terms.words, terms.scale, document, first, end);
        file_terms(self, terms.extras, 1, document, first, end);
    }
    return BE_OK;
}

static be_status invert(inversion *self, be_team *team, be_postings *postings) {
    size_t total = 0;
    for (size_t document = 0; document < self->corpus->documents; document++) {
        be_terms terms = terms_of(self, document);
        for (size_t i = 0; i < terms.words.length; i++)
            self->filled[terms.words.words[i]]++;
        for (size_t i = 0; i < terms.extras.length; i++)
            self->filled[terms.extras.words[i]]++;
        total += terms.words.length + terms.extras.length;
    }
    if (!(self->starts = be_allocate_untouched(self->terms + 1 + total, sizeof *self->starts)))
        return BE_ERROR_MEMORY;
    self->entries = (uint32_t *)(self->starts + self->terms + 1);
    *postings = (be_postings){.lists = {self->starts, self->entries, self->starts}};
    self->starts[0] = 0;
    for (size_t term = 0; term < self->terms; term++) {
        self->starts[term + 1] = self->starts[term] + self->filled[term];
        self->filled[term] = 0;
    }
    return be_parallel_for(team, self->ranges, fill_range, self);
}

be_status be_postings_create(const be_corpus *corpus, bool of_titles, be_team *team,
                             be_postings *postings) {
    inversion self = {.corpus = corpus,
                      .of_titles = of_titles,
                      .terms = be_corpus_term_count(corpus),
                      .ranges = be_team_size(team)};
    BE_TRY(BE_NEW(self.filled, self.terms));
    be_status status = invert(&self, team, postings);
    free(self.filled);
    return status;
}

uint32_t be_postings_checksum(const be_postings *postings, size_t term) {
    be_document list = be_vectors_get(&postings->lists, term);
    return (uint32_t)XXH3_64bits(list.words, 2 * list.length * sizeof *list.words);
}
