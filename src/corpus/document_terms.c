/* A document's terms and their counts: from its sequence, or else worked back from its weights. */
#include "base/hash.h"
#include "corpus/corpus.h"

#include <math.h>
#include <string.h>

/* A matrix's weights may span any range, which would make one term all of a document. */
enum { MOST_ESTIMATED = 1000 };

static be_status decode(const be_corpus *corpus, size_t document, be_buffer *storage,
                        be_sequence *sequence) {
    be_status status = be_sequence_decode(&corpus->sequences, document,
                                          be_corpus_term_count(corpus), storage, sequence);
    return status == BE_ERROR_INPUT
               ? be_container_damaged(corpus->file, "a sequence of terms is out of range")
               : status;
}

/* A tally is a term above its count, so that tallies sort by term. */
static uint64_t tally(uint32_t term, uint32_t count) {
    return (uint64_t)term << 32 | count;
}

static double idf_of(const be_corpus *corpus, uint32_t term) {
    return term < be_vocabulary_size(&corpus->vocabulary)
               ? be_vocabulary_idf(&corpus->vocabulary, term)
               : be_idf(corpus->vocabulary.population, be_corpus_frequency(corpus, term));
}

/* A weight over its IDF is the count times a factor that the whole document shares. Nearly every
 * document has a term that comes once, so the least such ratio is that factor. Replaces the
 * buffer's contents with the text's tallies. */
static be_status estimate_tallies(const be_corpus *corpus, size_t document, be_buffer *tallies) {
    be_terms vector = be_corpus_terms(corpus, document);
    size_t words = vector.words.length, count = words + vector.extras.length;
    tallies->size = 0;
    BE_TRY(be_buffer_reserve(tallies, count * (sizeof(uint64_t) + sizeof(double))));
    uint64_t *out = tallies->data;
    double *ratios = (void *)(out + count), least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        uint32_t term = i < words ? vector.words.words[i] : vector.extras.words[i - words];
        double weight = i < words ? (double)vector.words.weights[i] * vector.scale
                                  : vector.extras.weights[i - words];
        double idf = idf_of(corpus, term);
        out[i] = tally(term, 0);
        ratios[i] = idf > 0 ? weight / idf : 0;
        least = ratios[i] > 0 && ratios[i] < least ? ratios[i] : least;
    }
    for (size_t i = 0; i < count; i++)
        out[i] |= ratios[i] > 0 ? (uint32_t)fmin(ratios[i] / least + 0.5, MOST_ESTIMATED) : 1;
    tallies->size = count * sizeof *out;
    return BE_OK;
}

static be_status list_estimated(const be_corpus *corpus, size_t document, be_buffer *tallies) {
    BE_TRY(estimate_tallies(corpus, document, tallies));
    be_document title = be_vectors_get(&corpus->headings, document);
    for (size_t i = 0; i < title.length; i++)
        BE_TRY(be_buffer_append(tallies, &(uint64_t){tally(title.words[i], 1)}, sizeof(uint64_t)));
    return BE_OK;
}

static be_status list_sequence(be_sequence sequence, be_buffer *tallies) {
    size_t count = sequence.title.count + sequence.text.count + sequence.stops.count / 2;
    tallies->size = 0;
    BE_TRY(be_buffer_reserve(tallies, count * sizeof(uint64_t)));
    uint64_t *out = tallies->data;
    for (size_t i = 0; i < sequence.title.count; i++)
        *out++ = tally(sequence.title.values[i], 1);
    for (size_t i = 0; i < sequence.text.count; i++)
        *out++ = tally(sequence.text.values[i], 1);
    for (size_t i = 0; i < sequence.stops.count; i += 2)
        *out++ = tally(sequence.stops.values[i], sequence.stops.values[i + 1]);
    tallies->size = count * sizeof *out;
    return BE_OK;
}

static be_status list_exact(const be_corpus *corpus, size_t document, be_buffer *tallies) {
    be_buffer numbers = {0};
    be_sequence sequence;
    be_status status = decode(corpus, document, &numbers, &sequence);
    if (status == BE_OK)
        status = list_sequence(sequence, tallies);
    be_buffer_free(&numbers);
    return status;
}

/* Sorting is most of the cost of counting. This radix sort looks at the terms alone, in two wide
 * digits where they fit, and so takes half as many passes as be_sort_keys. */
static void sort_by_term(uint64_t *tallies, uint64_t *spare, size_t count, size_t term_count) {
    enum { WIDEST = 11 };
    unsigned bits = 64 - (unsigned)__builtin_clzll(term_count);
    unsigned passes = bits <= 2 * WIDEST ? 2 : 4, width = (bits + passes - 1) / passes;
    uint32_t places[1 << WIDEST], mask = (1U << width) - 1;
    for (unsigned shift = 32; shift < 32 + passes * width; shift += width) {
        memset(places, 0, (mask + 1) * sizeof *places);
        for (size_t i = 0; i < count; i++)
            places[tallies[i] >> shift & mask]++;
        for (uint32_t digit = 0, place = 0; digit <= mask; digit++) {
            place += places[digit];
            places[digit] = place - places[digit];
        }
        for (size_t i = 0; i < count; i++)
            spare[places[tallies[i] >> shift & mask]++] = tallies[i];
        uint64_t *sorted = spare;
        spare = tallies;
        tallies = sorted;
    }
}

be_status be_corpus_count_terms(const be_corpus *corpus, size_t document, be_buffer *storage,
                                be_term_counts *counts) {
    BE_TRY(be_corpus_need_vectors(corpus));
    BE_TRY((corpus->sequences.starts ? list_exact : list_estimated)(corpus, document, storage));
    size_t listed = storage->size / sizeof(uint64_t), count = 0, length = 0;
    BE_TRY(be_buffer_reserve(storage, storage->size));
    uint64_t *tallies = storage->data;
    sort_by_term(tallies, tallies + listed, listed, be_corpus_term_count(corpus));
    uint32_t *terms = (void *)(tallies + listed), *sums = terms + listed, sum = 0;
    for (size_t i = 0; i < listed; i++) {
        /* No branch: where a term's tallies end cannot be predicted. */
        uint32_t is_last = i + 1 == listed || tallies[i + 1] >> 32 != tallies[i] >> 32;
        terms[count] = (uint32_t)(tallies[i] >> 32);
        sums[count] = sum += (uint32_t)tallies[i];
        sum &= is_last - 1;
        count += is_last;
    }
    for (size_t i = 0; i < count; i++)
        length += (size_t)sums[i] * !be_corpus_is_stop(corpus, terms[i]);
    *counts = (be_term_counts){terms, sums, count, length};
    return BE_OK;
}

static be_status shuffle_tallies(const be_corpus *corpus, size_t document, const be_buffer *tallies,
                                 be_buffer *terms) {
    const uint64_t *all = tallies->data;
    terms->size = 0;
    for (size_t i = 0; i < tallies->size / sizeof *all; i++) {
        uint32_t term = (uint32_t)(all[i] >> 32);
        for (uint32_t n = be_corpus_is_stop(corpus, term) ? 0 : (uint32_t)all[i]; n > 0; n--)
            BE_TRY(be_buffer_append(terms, &term, sizeof term));
    }
    uint32_t *out = terms->data;
    for (size_t left = terms->size / sizeof *out; left > 1; left--) {
        size_t other = XXH3_64bits_withSeed(&left, sizeof left, document) % left;
        uint32_t term = out[other];
        out[other] = out[left - 1];
        out[left - 1] = term;
    }
    return BE_OK;
}

/* The numbers lie in the buffer already. */
static void keep_only(be_numbers numbers, be_buffer *terms) {
    terms->size = numbers.count * sizeof *numbers.values;
    memmove(terms->data, numbers.values, terms->size);
}

be_status be_corpus_text_terms(const be_corpus *corpus, size_t document, be_buffer *terms) {
    BE_TRY(be_corpus_need_vectors(corpus));
    if (corpus->sequences.starts) {
        be_sequence sequence;
        BE_TRY(decode(corpus, document, terms, &sequence));
        keep_only(sequence.text, terms);
        return BE_OK;
    }
    be_buffer tallies = {0};
    be_status status = estimate_tallies(corpus, document, &tallies);
    if (status == BE_OK)
        status = shuffle_tallies(corpus, document, &tallies, terms);
    be_buffer_free(&tallies);
    return status;
}

be_status be_corpus_title_terms(const be_corpus *corpus, size_t document, be_buffer *terms) {
    BE_TRY(be_corpus_need_vectors(corpus));
    if (corpus->sequences.starts) {
        be_sequence sequence;
        BE_TRY(decode(corpus, document, terms, &sequence));
        keep_only(sequence.title, terms);
        return BE_OK;
    }
    be_document title = be_vectors_get(&corpus->headings, document);
    terms->size = 0;
    return be_buffer_append(terms, title.words, title.length * sizeof *title.words);
}

const char *be_corpus_searched_title(const be_corpus *corpus, size_t document) {
    bool stands_in = corpus->are_untitled && corpus->are_untitled[document];
    return stands_in ? "" : be_corpus_title(corpus, document);
}
