/* Shares of the documents are inverted side by side, in two passes: one measures each share's piece
 * of each list, and the other writes it. */
#include "ssi/count_lists.h"

#include <math.h>

enum { MOST_SHARES = 8, LONGEST_ENTRY = 10 };
static const float K1 = 1.5F, B = 0.75F;

/* A share's piece of a list. Until the passes meet, `place` is its size without its first entry. */
typedef struct piece {
    uint64_t place;
    uint32_t first_code, next_document;
} piece;

typedef struct inverter {
    const be_corpus *corpus;
    be_field field;
    size_t terms, shares;
    piece *pieces;        /* For each share, for each term. */
    unsigned char *bytes; /* NULL in the first pass. */
    float *norms;
} inverter;

static size_t put_number(uint32_t number, unsigned char *bytes) {
    size_t size = 0;
    for (; number >= 0x80; number >>= 7)
        bytes[size++] = (unsigned char)(number | 0x80);
    bytes[size] = (unsigned char)number;
    return size + 1;
}

float be_bm25_idf(const be_corpus *corpus, uint32_t term) {
    double population = (double)be_corpus_population(corpus);
    return (float)log((population + 1) /
                      (fmin(be_corpus_frequency(corpus, term), population) + 0.5));
}

static be_status count_lead(const be_corpus *corpus, size_t document, be_analyzer *analyzer,
                            be_bagger *bagger, be_term_counts *counts) {
    const char *lead;
    be_buffer *terms = &bagger->terms;
    BE_TRY(be_corpus_lead(corpus, document, &lead));
    BE_TRY(be_corpus_title_terms(corpus, document, terms));
    BE_TRY(be_analyze(be_corpus_dictionary(corpus), be_text_of(lead), analyzer));
    for (size_t i = 0; i < analyzer->count; i++)
        if (analyzer->words[i].term != BE_NOT_FOUND && !analyzer->words[i].is_stop)
            BE_TRY(be_buffer_append(terms, &analyzer->words[i].term, sizeof(uint32_t)));
    return be_count_terms(bagger, terms->data, terms->size / sizeof(uint32_t), counts);
}

static be_status count_terms(const inverter *self, size_t document, be_analyzer *analyzer,
                             be_bagger *bagger, be_term_counts *counts) {
    if (self->field == BE_FIELD_WHOLE) {
        BE_TRY(be_corpus_count_terms(self->corpus, document, &bagger->terms, counts));
        self->norms[document] = (float)counts->length;
        return BE_OK;
    }
    if (self->field == BE_FIELD_LEAD) {
        self->norms[document] = 1;
        return count_lead(self->corpus, document, analyzer, bagger, counts);
    }
    BE_TRY(be_corpus_title_terms(self->corpus, document, &bagger->terms));
    BE_TRY(
        be_count_terms(bagger, bagger->terms.data, bagger->terms.size / sizeof(uint32_t), counts));
    float squares = 0;
    for (size_t i = 0; i < counts->count; i++)
        squares += powf(be_bm25_idf(self->corpus, counts->terms[i]), 2);
    self->norms[document] = squares > 0 ? 1 / sqrtf(squares) : 0;
    return BE_OK;
}

static void add_entries(const inverter *self, piece *pieces, uint32_t document,
                        be_term_counts counts) {
    for (size_t i = 0; i < counts.count; i++) {
        piece *one = &pieces[counts.terms[i]];
        unsigned char spare[LONGEST_ENTRY], *at = self->bytes ? self->bytes + one->place : spare;
        uint32_t code = 2 * (document - one->next_document) + (counts.counts[i] > 1);
        size_t size = 0;
        if (self->bytes || one->next_document > 0)
            size = put_number(code, at);
        else
            one->first_code = code;
        if (counts.counts[i] > 1)
            size += put_number(counts.counts[i], at + size);
        one->place += size;
        one->next_document = document + 1;
    }
}

static be_status invert_share(size_t share, size_t worker, void *user) {
    (void)worker;
    const inverter *self = user;
    size_t documents = self->corpus->documents, end = (share + 1) * documents / self->shares;
    be_analyzer analyzer = {0};
    be_bagger bagger = {0};
    be_status status = BE_OK;
    for (size_t document = share * documents / self->shares; status == BE_OK && document < end;
         document++) {
        be_term_counts counts;
        status = count_terms(self, document, &analyzer, &bagger, &counts);
        if (status == BE_OK)
            add_entries(self, self->pieces + share * self->terms, (uint32_t)document, counts);
    }
    be_analyzer_free(&analyzer);
    be_bagger_free(&bagger);
    return status;
}

/* Gives each piece its place, and the document that the piece before it ended on. */
static be_status lay_out(const inverter *self, uint64_t *bases, uint32_t *offsets) {
    piece end = {0};
    for (size_t term = 0; term <= self->terms; term++) {
        if (term % BE_TERMS_A_BASE == 0)
            bases[term / BE_TERMS_A_BASE] = end.place;
        if (__builtin_sub_overflow(end.place, bases[term / BE_TERMS_A_BASE], &offsets[term]))
            return BE_FAIL(BE_ERROR_INPUT, "%s: has too many documents to index",
                           self->corpus->file->path);
        end.next_document = 0;
        for (size_t share = 0; term < self->terms && share < self->shares; share++) {
            piece *one = &self->pieces[share * self->terms + term], measured = *one;
            unsigned char spare[LONGEST_ENTRY];
            *one = end;
            if (measured.next_document == 0)
                continue;
            end.place +=
                measured.place + put_number(measured.first_code - 2 * end.next_document, spare);
            end.next_document = measured.next_document;
        }
    }
    return BE_OK;
}

static void turn_lengths_into_norms(float *norms, size_t documents) {
    double total = 0;
    for (size_t document = 0; document < documents; document++)
        total += norms[document];
    float mean = total > 0 ? (float)(total / (double)documents) : 1;
    for (size_t document = 0; document < documents; document++)
        norms[document] = K1 * (1 - B + B * norms[document] / mean);
}

static be_status invert(inverter *self, be_team *team, be_count_lists *lists) {
    uint64_t *bases;
    uint32_t *offsets;
    BE_TRY(BE_NEW(bases, self->terms / BE_TERMS_A_BASE + 1));
    lists->bases = bases;
    BE_TRY(BE_NEW(offsets, self->terms + 1));
    lists->offsets = offsets;
    BE_TRY(BE_NEW(self->norms, self->corpus->documents));
    lists->norms = self->norms;
    BE_TRY(be_parallel_for(team, self->shares, invert_share, self));
    BE_TRY(lay_out(self, bases, offsets));
    if (!(lists->bytes = self->bytes = be_allocate_untouched(be_list_start(lists, self->terms), 1)))
        return BE_ERROR_MEMORY;
    BE_TRY(be_parallel_for(team, self->shares, invert_share, self));
    if (self->field == BE_FIELD_WHOLE)
        turn_lengths_into_norms(self->norms, self->corpus->documents);
    return BE_OK;
}

be_status be_count_lists_create(const be_corpus *corpus, be_field field, be_team *team,
                                be_count_lists *lists) {
    inverter self = {.corpus = corpus,
                     .field = field,
                     .terms = be_corpus_term_count(corpus),
                     .shares =
                         field == BE_FIELD_TITLE ? 1 : be_min(be_team_size(team), MOST_SHARES)};
    BE_TRY(BE_NEW(self.pieces, self.shares * self.terms));
    be_status status = invert(&self, team, lists);
    free(self.pieces);
    BE_TRY(status);
    return corpus->documents > BE_STRETCH ? be_count_lists_add_skips(lists, self.terms, team)
                                          : BE_OK;
}

void be_count_lists_free(be_count_lists *lists) {
    free((void *)lists->bytes);
    free((void *)lists->bases);
    free((void *)lists->offsets);
    free((void *)lists->norms);
    free((void *)lists->skips);
}
