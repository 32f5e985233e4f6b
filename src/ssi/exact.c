#include "ssi/exact.h"

const char *const BE_SIGNAL_NAMES[BE_SIGNALS] = {"match", "popularity", "mention", "coverage",
                                                 "whole_title"};

/* The same as be_first_at_least, for a word that lies a little past `place`. */
static size_t skip_to(be_document document, size_t place, uint32_t word) {
    enum { STEP = 8 };
    while (place + STEP <= document.length && document.words[place + STEP - 1] < word)
        place += STEP;
    if (place + STEP > document.length)
        return place +
               be_first_at_least(
                   (be_document){document.words + place, NULL, document.length - place}, word);
    uint32_t before = 0;
    for (size_t i = 0; i < STEP; i++)
        before += document.words[place + i] < word;
    return place + before;
}

static float match_terms(be_document query, float query_scale, float drop_read,
                         be_document document, float scale, float match) {
    for (size_t i = 0, place = 0; i < query.length; i++) {
        if (query.weights[i] < drop_read)
            continue;
        place = skip_to(document, place, query.words[i]);
        if (place < document.length && document.words[place] == query.words[i])
            match += (query_scale * query.weights[i]) * (scale * document.weights[place]);
    }
    return match;
}

be_overlap be_overlap_of(const be_corpus *corpus, be_terms query, float drop_read,
                         size_t document) {
    be_terms body = be_corpus_terms(corpus, document);
    return be_overlap_complete(
        corpus, query, drop_read, document,
        match_terms(query.words, query.scale, drop_read, body.words, body.scale, 0));
}

be_overlap be_overlap_complete(const be_corpus *corpus, be_terms query, float drop_read,
                               size_t document, float match) {
    be_document extras = be_vectors_get(&corpus->extra_vectors, document);
    be_document title = be_vectors_get(&corpus->headings, document);
    be_overlap overlap = {.match = match_terms(query.extras, 1, drop_read, extras, 1, match)};
    for (size_t i = 0; i < title.length; i++) {
        bool is_word = title.words[i] < be_vocabulary_size(&corpus->vocabulary);
        be_document terms = is_word ? query.words : query.extras;
        size_t place = be_first_at_least(terms, title.words[i]);
        if (place < terms.length && terms.words[place] == title.words[i])
            be_overlap_add_title(&overlap, (is_word ? query.scale : 1) * terms.weights[place],
                                 title.weights[i]);
    }
    return overlap;
}

be_status be_find_popularity(const be_links *links, float **popularity) {
    BE_TRY(BE_NEW(*popularity, links->documents));
    float *counts = *popularity;
    for (size_t i = 0; i < links->count; i++)
        counts[links->array[i].target]++;
    for (size_t document = 0; document < links->documents; document++)
        counts[document] = logf(1 + counts[document]);
    return BE_OK;
}
