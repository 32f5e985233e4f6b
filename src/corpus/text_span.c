/* The last byte of each number in a sequence is the only one below 128, so numbers can be counted
 * and skipped many at a time. */
#include "corpus/text_span.h"

#include <string.h>

enum { MORE = 0x80, BYTES_AT_ONCE = 64 };

typedef struct cursor {
    const unsigned char *next, *end;
} cursor;

/* Returns how many it skipped, which is fewer at the end. */
static size_t skip_numbers(cursor *at, size_t wanted) {
    size_t skipped = 0;
    while (at->end - at->next >= BYTES_AT_ONCE && wanted - skipped >= BYTES_AT_ONCE) {
        unsigned char ends = 0;
        for (size_t i = 0; i < BYTES_AT_ONCE; i++)
            ends = (unsigned char)(ends + (at->next[i] < MORE));
        skipped += ends;
        at->next += BYTES_AT_ONCE;
    }
    while (at->next < at->end && skipped < wanted)
        skipped += *at->next++ < MORE;
    return skipped;
}

static uint32_t take_number(cursor *at) {
    uint32_t value = 0;
    for (uint32_t shift = 0; at->next < at->end; shift = (shift + 7) & 31) {
        value |= (uint32_t)(*at->next & (MORE - 1)) << shift;
        if (*at->next++ < MORE)
            break;
    }
    return value;
}

static size_t span_start(size_t count, size_t length, double place) {
    return (size_t)(place * (double)(count - length + 1));
}

/* Returns false for a record that is damaged. `terms` has room for `*length`. */
static bool decode_span(const be_corpus *corpus, size_t document, double place, uint32_t *terms,
                        size_t *length) {
    const be_sequences *all = &corpus->sequences;
    if (all->starts[document] >= all->starts[document + 1] || all->starts[document + 1] > all->size)
        return false;
    cursor at = {all->bytes + all->starts[document], all->bytes + all->starts[document + 1]};
    size_t title = take_number(&at);
    bool is_whole = skip_numbers(&at, title) == title;
    size_t stops = 2 * (size_t)take_number(&at);
    is_whole &= skip_numbers(&at, stops) == stops;
    size_t count = skip_numbers(&(cursor){at.next, at.end}, SIZE_MAX);
    *length = be_min(*length, count);
    skip_numbers(&at, span_start(count, *length, place));
    for (size_t i = 0; i < *length; i++)
        is_whole &= (terms[i] = take_number(&at)) < be_corpus_term_count(corpus);
    return is_whole;
}

be_status be_corpus_text_span(const be_corpus *corpus, size_t document, size_t length, double place,
                              be_buffer *terms) {
    terms->size = 0;
    BE_TRY(be_buffer_reserve(terms, length * sizeof(uint32_t)));
    if (corpus->sequences.starts) {
        if (!decode_span(corpus, document, place, terms->data, &length))
            return be_container_damaged(corpus->file, "a sequence of terms is out of range");
    } else {
        BE_TRY(be_corpus_text_terms(corpus, document, terms));
        size_t count = terms->size / sizeof(uint32_t);
        length = be_min(length, count);
        memmove(terms->data, (uint32_t *)terms->data + span_start(count, length, place),
                length * sizeof(uint32_t));
    }
    terms->size = length * sizeof(uint32_t);
    return BE_OK;
}
