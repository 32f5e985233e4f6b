#include "ssi/examples.h"

#include "base/shuffle.h"
#include "corpus/text_span.h"

enum { SHORTEST_SPAN = 4, LONGEST_SPAN = 24, LEAST_PASSES = 2 };
enum { PLAIN_SPAN, HIDDEN_SPAN, HIDDEN_TITLE, KINDS };
static const double HIDDEN_SHARE = 0.8, STEPS_A_ROOT = 4, JUDGED_STEPS_A_ROOT = 3;
/* Keeps these streams apart from the runtime's. */
static const uint64_t STREAM_SALT = UINT64_C(0x7061697273);

/* A small collection needs many passes, and a large one few, as its words recur within each. */
static size_t steps_for(size_t pairs, double steps_a_root) {
    return be_max((size_t)ceil(steps_a_root * sqrt((double)pairs)),
                  LEAST_PASSES * pairs / BE_MOST_PAIRS);
}

/* The documents that the corpus lacks come last. */
static size_t known_documents(const be_judgements *judgements, size_t query) {
    size_t first = judgements->starts[query], end = judgements->starts[query + 1];
    while (end > first && judgements->array[end - 1].document >= judgements->documents)
        end--;
    return end - first;
}

static be_status add_query(be_examples *self, const be_corpus *corpus, uint32_t query,
                           be_analyzer *analyzer) {
    const char *text = be_strings_get(&self->judgements->texts, query);
    BE_TRY(be_analyze(be_corpus_dictionary(corpus), be_text_of(text), analyzer));
    size_t start = self->terms.size;
    for (const be_typed_word *word = analyzer->words; word < analyzer->words + analyzer->count;
         word++)
        if (word->term < be_corpus_words(corpus) && !word->is_stop)
            BE_TRY(be_buffer_append(&self->terms, &word->term, sizeof word->term));
    if (self->terms.size == start)
        return BE_OK;
    size_t end = self->terms.size / sizeof(uint32_t);
    BE_TRY(be_buffer_append(&self->queries, &query, sizeof query));
    return be_buffer_append(&self->term_ends, &end, sizeof end);
}

static be_status choose_queries(be_examples *self, const be_corpus *corpus,
                                const be_judgements *held_out, be_lexicon *held,
                                be_analyzer *analyzer) {
    for (size_t query = 0; query < be_judgements_queries(held_out); query++) {
        const char *text = be_strings_get(&held_out->texts, query);
        BE_TRY(be_lexicon_append(held, text, strlen(text)));
    }
    size_t repeats = 0, pairs = 0;
    for (uint32_t query = 0; query < be_judgements_queries(self->judgements); query++) {
        const char *text = be_strings_get(&self->judgements->texts, query);
        size_t relevant = known_documents(self->judgements, query), before = self->queries.size;
        if (be_lexicon_find(held, be_key_of(text, strlen(text))) != BE_NOT_FOUND)
            repeats++;
        else if (relevant > 0)
            BE_TRY(add_query(self, corpus, query, analyzer));
        pairs += self->queries.size > before ? relevant : 0;
    }
    if (pairs == 0)
        return BE_FAIL(BE_ERROR_INPUT, "no judged query is left to train on: each %s",
                       repeats > 0 ? "is a validation query too, or has no known word"
                                   : "lacks a word of the vocabulary");
    if (repeats > 0)
        be_note("not training on %zu quer%s that the validation judgements have too", repeats,
                repeats == 1 ? "y" : "ies");
    self->judged_steps = steps_for(pairs, JUDGED_STEPS_A_ROOT);
    self->steps += self->judged_steps;
    return BE_OK;
}

be_status be_examples_create(be_examples *examples, const be_corpus *corpus,
                             const be_ssi_task *task, const be_judgements *judgements,
                             const be_judgements *held_out) {
    examples->task = task;
    examples->judgements = judgements;
    examples->pairs = be_min(corpus->documents, BE_MOST_PAIRS);
    examples->steps = steps_for(corpus->documents, STEPS_A_ROOT);
    if (!judgements)
        return BE_OK;
    be_lexicon held = {0};
    be_analyzer analyzer = {0};
    be_status status = choose_queries(examples, corpus, held_out, &held, &analyzer);
    be_lexicon_free(&held);
    be_analyzer_free(&analyzer);
    return status;
}

void be_examples_destroy(be_examples *examples) {
    be_buffer_free(&examples->queries);
    be_buffer_free(&examples->term_ends);
    be_buffer_free(&examples->terms);
}

bool be_examples_are_judged(const be_examples *examples, uint64_t step) {
    return step % examples->steps * examples->judged_steps % examples->steps +
               examples->judged_steps >=
           examples->steps;
}

typedef struct drawer {
    const be_examples *examples;
    const be_corpus *corpus;
    be_random random;
    be_bagger bagger;
} drawer;

static be_status set_query(drawer *self, const uint32_t *terms, size_t count, be_pair *pair) {
    be_bag bag = {pair->query_words, pair->query_weights, BE_QUERY_WORDS, 0, 0};
    BE_TRY(be_bag_of_terms(self->corpus, terms, count, &self->bagger, &bag));
    pair->query_length = bag.length;
    return BE_OK;
}

static void set_document(drawer *self, double hidden_share, be_pair *pair) {
    be_document all = be_vectors_get(&self->examples->task->read, pair->document);
    pair->length = 0;
    for (size_t i = 0, place = 0; i < all.length; i++) {
        while (place < pair->query_length && pair->query_words[place] < all.words[i])
            place++;
        bool is_shared = place < pair->query_length && pair->query_words[place] == all.words[i];
        pair->words[pair->length] = all.words[i];
        pair->weights[pair->length] = all.weights[i];
        pair->length += !(is_shared && be_random_unit(&self->random) < hidden_share);
    }
}

static be_status draw_span(drawer *self, be_pair *pair) {
    be_buffer *text = &self->bagger.terms;
    size_t length =
        SHORTEST_SPAN + be_random_below(&self->random, LONGEST_SPAN - SHORTEST_SPAN + 1);
    /* Spans lean towards the opening, which says what the document is about. */
    double place = be_random_unit(&self->random);
    BE_TRY(be_corpus_text_span(self->corpus, pair->document, length, place * place * place, text));
    return set_query(self, text->data, text->size / sizeof(uint32_t), pair);
}

static be_status draw_own(drawer *self, size_t kind, be_pair *pair) {
    be_buffer *title = &self->bagger.terms;
    if (kind == HIDDEN_TITLE) {
        BE_TRY(be_corpus_title_terms(self->corpus, pair->document, title));
        BE_TRY(set_query(self, title->data, title->size / sizeof(uint32_t), pair));
    }
    if (pair->query_length == 0)
        BE_TRY(draw_span(self, pair));
    set_document(self, kind == PLAIN_SPAN ? 0 : HIDDEN_SHARE, pair);
    return BE_OK;
}

/* Every query is as likely as any other, however many documents it has. */
static be_status draw_judged(drawer *self, be_pair *pair) {
    const be_examples *all = self->examples;
    const size_t *ends = all->term_ends.data;
    size_t chosen = be_random_below(&self->random, be_examples_queries(all));
    size_t start = chosen > 0 ? ends[chosen - 1] : 0;
    pair->query = ((const uint32_t *)all->queries.data)[chosen];
    size_t place = be_random_below(&self->random, known_documents(all->judgements, pair->query));
    pair->document = all->judgements->array[all->judgements->starts[pair->query] + place].document;
    BE_TRY(set_query(self, (const uint32_t *)all->terms.data + start, ends[chosen] - start, pair));
    set_document(self, 0, pair);
    return BE_OK;
}

be_status be_examples_draw(const be_examples *examples, uint64_t seed, uint64_t step,
                           bool is_judged, size_t first, size_t end, be_pair *pairs) {
    drawer self = {.examples = examples, .corpus = examples->task->corpus};
    size_t steps_a_pass = self.corpus->documents / examples->pairs;
    be_shuffle order = be_shuffle_make(self.corpus->documents, seed, step / steps_a_pass);
    be_status status = BE_OK;
    for (size_t i = first; status == BE_OK && i < end; i++) {
        self.random = be_random_stream(seed ^ STREAM_SALT, step * BE_MOST_PAIRS + i);
        pairs[i].query_length = 0;
        pairs[i].document =
            (uint32_t)be_shuffle_at(&order, step % steps_a_pass * examples->pairs + i);
        status =
            is_judged ? draw_judged(&self, &pairs[i]) : draw_own(&self, step % KINDS, &pairs[i]);
    }
    be_bagger_free(&self.bagger);
    return status;
}
