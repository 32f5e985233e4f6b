#include "corpus/extras.h"

#include <string.h>

uint32_t be_extras_find(const be_extras *extras, const char *term) {
    for (size_t low = 0, high = extras->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = strcmp(extras->text + extras->starts[middle], term);
        if (order == 0)
            return (uint32_t)middle;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return BE_NOT_FOUND;
}

be_status be_weigh_term(be_dictionary dictionary, uint32_t term, float amount, bool is_count,
                        be_weigher *weigher) {
    const be_vocabulary *vocabulary = dictionary.vocabulary;
    size_t words = be_vocabulary_size(vocabulary);
    if (term < words) {
        be_weigher_add(weigher, term,
                       amount * (is_count ? be_vocabulary_idf(vocabulary, term) : 1));
        return BE_OK;
    }
    /* A term that only titles have is as rare as any. */
    size_t frequency = be_max(dictionary.extras->frequencies[term - words], 1);
    return be_weigher_add_extra(
        weigher, term, amount * (is_count ? (float)be_idf(vocabulary->population, frequency) : 1));
}

uint32_t be_dictionary_find(be_dictionary dictionary, const char *term) {
    uint32_t word = be_lexicon_find(&dictionary.vocabulary->lexicon, be_key_of(term, strlen(term)));
    if (word != BE_NOT_FOUND)
        return word;
    uint32_t place = be_extras_find(dictionary.extras, term);
    return place == BE_NOT_FOUND ? place
                                 : place + (uint32_t)be_vocabulary_size(dictionary.vocabulary);
}
