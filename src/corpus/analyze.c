/* Turns typed text into a corpus's terms. */
#include "corpus/extras.h"

#include <string.h>

typedef struct analysis {
    be_dictionary dictionary;
    be_analyzer *analyzer;
    const char *text;
    be_text run;
    size_t searched; /* Where in the run its latest word starts. */
} analysis;

be_status be_find_word(be_dictionary dictionary, const char *folded, be_analyzer *analyzer,
                       uint32_t *term) {
    be_text made;
    BE_TRY(be_make_term(dictionary.rules, folded, &analyzer->stemmer, &made));
    *term = be_dictionary_find(dictionary, made.data);
    return BE_OK;
}

/* A run such as "B52" holds several words. One that folding has altered gets the whole run. */
static be_text place_of(analysis *self, const char *folded) {
    enum { FARTHEST = 64 }; /* Keeps the time linear in a run's length. */
    size_t length = strlen(folded), from = self->searched;
    for (size_t at = from; at < from + FARTHEST && at + length <= self->run.length; at++) {
        be_text place = {self->run.data + at, length};
        if (be_text_is(place, folded) || memcmp(place.data, folded, length) == 0) {
            self->searched = at;
            return place;
        }
    }
    return self->run;
}

static be_status take_tokens(const be_token *tokens, size_t count, void *user) {
    analysis *self = user;
    be_analyzer *analyzer = self->analyzer;
    for (size_t i = 0; i < count; i++) {
        const char *folded = be_token_text(&tokens[i]);
        be_text place = place_of(self, folded), term;
        BE_TRY(be_make_term(self->dictionary.rules, folded, &analyzer->stemmer, &term));
        be_typed_word word = {be_dictionary_find(self->dictionary, term.data),
                              term.data[0] == BE_STOP_MARK, (size_t)(place.data - self->text),
                              place.length, NULL};
        BE_TRY(be_buffer_append(&analyzer->storage, &word, sizeof word));
        BE_TRY(be_strings_add(&analyzer->folded, folded, strlen(folded)));
    }
    return BE_OK;
}

be_status be_analyze(be_dictionary dictionary, be_text text, be_analyzer *analyzer) {
    be_strings *folded = &analyzer->folded;
    analyzer->count = analyzer->storage.size = 0;
    folded->count = folded->text.size = folded->starts.size = 0;
    analysis self = {.dictionary = dictionary, .analyzer = analyzer, .text = text.data};
    while ((self.run = be_take_run(&text)).length > 0) {
        self.searched = 0;
        BE_TRY(be_tokenize(dictionary.rules->folding, self.run.data, self.run.length, take_tokens,
                           &self));
    }
    be_typed_word *words = analyzer->storage.data;
    for (size_t i = 0; i < folded->count; i++)
        words[i].folded = be_strings_get(folded, i);
    analyzer->words = words;
    analyzer->count = folded->count;
    return BE_OK;
}

void be_analyzer_free(be_analyzer *analyzer) {
    be_stemmer_free(&analyzer->stemmer);
    be_buffer_free(&analyzer->storage);
    be_strings_free(&analyzer->folded);
    *analyzer = (be_analyzer){0};
}

be_status be_weigh_text(be_dictionary dictionary, const char *text, be_weigher *weigher,
                        be_buffer *storage, be_terms *terms) {
    be_analyzer analyzer = {0};
    be_status status = be_analyze(dictionary, be_text_of(text), &analyzer);
    for (size_t i = 0; status == BE_OK && i < analyzer.count; i++)
        if (analyzer.words[i].term != BE_NOT_FOUND)
            status = be_weigh_term(dictionary, analyzer.words[i].term, 1, true, weigher);
    be_analyzer_free(&analyzer);
    BE_TRY(status);
    storage->size = 0;
    BE_TRY(be_buffer_reserve(storage, be_weigher_bytes(weigher)));
    *terms = be_weigher_finish(weigher, storage->data);
    return BE_OK;
}
