#include "corpus/extras.h"

#include "corpus/tokenize.h"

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

typedef struct weighing {
    be_dictionary dictionary;
    be_weigher *weigher;
} weighing;

static be_status weigh_tokens(const be_token *tokens, size_t count, void *user) {
    const weighing *job = user;
    const be_vocabulary *vocabulary = job->dictionary.vocabulary;
    for (size_t i = 0; i < count; i++) {
        uint32_t term = be_lexicon_find(&vocabulary->lexicon, tokens[i].key);
        if (term == BE_NOT_FOUND) {
            term = be_extras_find(job->dictionary.extras, be_token_text(&tokens[i]));
            if (term == BE_NOT_FOUND)
                continue;
            term += (uint32_t)be_vocabulary_size(vocabulary);
        }
        BE_TRY(be_weigh_term(job->dictionary, term, 1, true, job->weigher));
    }
    return BE_OK;
}

be_status be_weigh_text(be_dictionary dictionary, const char *text, be_weigher *weigher,
                        be_buffer *storage, be_terms *terms) {
    BE_TRY(be_tokenize(text, strlen(text), weigh_tokens, &(weighing){dictionary, weigher}));
    storage->size = 0;
    BE_TRY(be_buffer_reserve(storage, be_weigher_bytes(weigher)));
    *terms = be_weigher_finish(weigher, storage->data);
    return BE_OK;
}
