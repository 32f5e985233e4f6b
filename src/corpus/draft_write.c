/* Weighs a draft's documents and writes the corpus file, a round of them at a time. */
#include "base/number.h"
#include "corpus/corpus.h"
#include "corpus/draft.h"

#include <inttypes.h>
#include <stdalign.h>

enum { TERMS_A_ROUND = 1 << 18 };

typedef struct round_of_documents {
    size_t first, end;
    be_buffer terms;  /* Each document's be_terms, replaced in place by its vector. */
    be_buffer places; /* A size_t for each document says where its terms begin. */
} round_of_documents;

typedef struct worker_state {
    alignas(BE_APART) be_weigher weigher;
} worker_state;

typedef struct finisher {
    const be_draft *draft;
    be_writer *writer;
    worker_state *workers;
    round_of_documents rounds[2];
    round_of_documents *weighing, *writing;
    /* These hold a document's length, one place on, until it is written. */
    uint64_t *starts, *extra_starts;
    float *scales;
    be_spill extras; /* They wait here for the section of words to end. */
    be_buffer piece;
    size_t empty, first_empty;
} finisher;

static be_dictionary dictionary_of(const be_draft *draft) {
    static const be_term_rules PLAIN;
    return (be_dictionary){draft->vocabulary, &draft->extras, &PLAIN};
}

static be_status weigh(const finisher *self, size_t index, be_weigher *weigher) {
    const be_draft *draft = self->draft;
    const round_of_documents *round = self->weighing;
    be_draft_document document = ((be_draft_document *)draft->documents.data)[round->first + index];
    be_term *terms = (be_term *)round->terms.data + ((size_t *)round->places.data)[index];
    BE_TRY(be_spill_read(&draft->terms, document.offset, terms, document.length * sizeof *terms));
    const uint32_t *numbers = draft->terms_of_columns[document.numbering];
    for (size_t i = 0; i < document.length; i++)
        BE_TRY(be_weigh_term(dictionary_of(draft), numbers[terms[i].column], terms[i].amount,
                             draft->amounts_are_counts, weigher));
    be_terms vector = be_weigher_finish(weigher, terms);
    self->starts[round->first + index + 1] = vector.words.length;
    self->extra_starts[round->first + index + 1] = vector.extras.length;
    self->scales[round->first + index] = vector.scale;
    return BE_OK;
}

static be_status write_round(finisher *self, const round_of_documents *round) {
    for (size_t document = round->first; document < round->end; document++) {
        size_t length = self->starts[document + 1];
        size_t place = ((size_t *)round->places.data)[document - round->first];
        const be_term *terms = (be_term *)round->terms.data + place;
        be_writer_append(self->writer, terms, length * sizeof *terms);
        BE_TRY(be_spill_append(&self->extras, terms + length,
                               self->extra_starts[document + 1] * sizeof *terms));
        self->extra_starts[document + 1] += self->extra_starts[document];
        self->starts[document + 1] += self->starts[document];
        if (length == 0 && self->empty++ == 0)
            self->first_empty = document;
    }
    return be_writer_status(self->writer);
}

/* The first task writes the round before, while the rest weigh this one. */
static be_status run_task(size_t task, size_t worker, void *user) {
    finisher *self = user;
    return task == 0 ? write_round(self, self->writing)
                     : weigh(self, task - 1, &self->workers[worker].weigher);
}

static be_status plan_round(const be_draft *draft, size_t first, round_of_documents *round) {
    const be_draft_document *documents = draft->documents.data;
    size_t terms = 0;
    round->places.size = 0;
    for (round->first = round->end = first;
         round->end < draft->titles.count && terms < TERMS_A_ROUND; round->end++) {
        BE_TRY(be_buffer_append(&round->places, &terms, sizeof terms));
        terms += documents[round->end].length;
    }
    return be_buffer_reserve(&round->terms, terms * sizeof(be_term));
}

static be_status write_vectors(finisher *self, be_team *team) {
    const be_draft *draft = self->draft;
    BE_TRY(BE_NEW(self->starts, draft->titles.count + 1));
    BE_TRY(BE_NEW(self->extra_starts, draft->titles.count + 1));
    BE_TRY(BE_NEW(self->scales, draft->titles.count));
    BE_TRY(be_spill_open(&self->extras, draft->path));
    for (size_t worker = 0; worker < be_team_size(team); worker++)
        BE_TRY(be_weigher_create(&self->workers[worker].weigher,
                                 be_vocabulary_size(draft->vocabulary)));
    be_writer_begin(self->writer, "vectors");
    size_t turn = 0;
    do {
        self->writing = &self->rounds[turn++ % 2];
        self->weighing = &self->rounds[turn % 2];
        BE_TRY(plan_round(draft, self->writing->end, self->weighing));
        BE_TRY(
            be_parallel_for(team, 1 + self->weighing->end - self->weighing->first, run_task, self));
    } while (self->weighing->first < draft->titles.count);
    /* A lone text is probably many documents that were not told apart; a lone article is not. */
    bool is_lone_article = draft->titles.count == 1 && draft->wiki.counts.articles == 1;
    if (self->empty == draft->titles.count && !is_lone_article)
        return BE_FAIL(BE_ERROR_INPUT, "%s: %s", draft->recipe->inputs[0],
                       draft->recipe->vocabulary_from
                           ? "no document has a word of that vocabulary"
                           : "no word tells one document from another; a corpus needs several "
                             "documents, each a file or a line of JSON Lines");
    if (self->empty > 0)
        be_note("%zu document%s no word of the vocabulary (the first is '%s')", self->empty,
                self->empty == 1 ? " has" : "s have",
                be_strings_get(&draft->titles, self->first_empty));
    return BE_OK;
}

static void write_buffer(be_writer *writer, const char *name, const be_buffer *buffer) {
    be_writer_section(writer, name, buffer->data, buffer->size);
}

static be_status write_extras(finisher *self) {
    enum { PIECE_SIZE = 1 << 18 };
    const be_draft *draft = self->draft;
    size_t documents = draft->titles.count;
    BE_TRY(be_spill_flush(&self->extras));
    BE_TRY(be_buffer_reserve(&self->piece, PIECE_SIZE));
    be_writer_begin(self->writer, "extras");
    for (size_t done = 0; done < self->extras.size; done += PIECE_SIZE) {
        size_t size = be_min(PIECE_SIZE, self->extras.size - done);
        BE_TRY(be_spill_read(&self->extras, done, self->piece.data, size));
        be_writer_append(self->writer, self->piece.data, size);
    }
    be_writer_section(self->writer, "extra_starts", self->extra_starts,
                      (documents + 1) * sizeof *self->extra_starts);
    be_writer_section(self->writer, "scales", self->scales, documents * sizeof *self->scales);
    write_buffer(self->writer, "terms", &draft->extra_terms.text);
    write_buffer(self->writer, "term_starts", &draft->extra_terms.starts);
    write_buffer(self->writer, "term_documents", &draft->extra_frequencies);
    return BE_OK;
}

/* A heading is a title's vector over all terms, in one list. Uses up `extra_starts`. */
static be_status write_headings(finisher *self) {
    const be_draft *draft = self->draft;
    uint64_t *starts = self->extra_starts;
    be_writer_begin(self->writer, "headings");
    for (size_t document = 0; document < draft->titles.count; document++) {
        be_terms title;
        BE_TRY(be_weigh_text(dictionary_of(draft), be_strings_get(&draft->titles, document),
                             &self->workers[0].weigher, &self->piece, &title));
        be_writer_append(self->writer, title.words.words, title.words.length * sizeof(uint32_t));
        be_writer_append(self->writer, title.extras.words, title.extras.length * sizeof(uint32_t));
        for (size_t i = 0; i < title.words.length; i++)
            be_writer_append(self->writer, &(float){title.scale * title.words.weights[i]},
                             sizeof(float));
        be_writer_append(self->writer, title.extras.weights, title.extras.length * sizeof(float));
        starts[document + 1] = starts[document] + title.words.length + title.extras.length;
    }
    be_writer_section(self->writer, "heading_starts", starts,
                      (draft->titles.count + 1) * sizeof *starts);
    return BE_OK;
}

static be_status write_sections(finisher *self, const be_links *links, be_team *team) {
    const be_draft *draft = self->draft;
    const be_vocabulary *vocabulary = draft->vocabulary;
    size_t documents = draft->titles.count;
    BE_TRY(write_vectors(self, team));
    be_writer_section(self->writer, "starts", self->starts, (documents + 1) * sizeof *self->starts);
    write_buffer(self->writer, "titles", &draft->titles.text);
    write_buffer(self->writer, "title_starts", &draft->titles.starts);
    write_buffer(self->writer, "words", &vocabulary->lexicon.strings.text);
    write_buffer(self->writer, "word_starts", &vocabulary->lexicon.strings.starts);
    write_buffer(self->writer, "frequencies", &vocabulary->frequencies);
    BE_TRY(write_extras(self));
    BE_TRY(write_headings(self));
    char digest[17];
    be_format(digest, sizeof digest, "%016" PRIx64, be_vocabulary_digest(vocabulary));
    json_t *meta = json_pack(
        "{sssIsIsIsIsIsIsbsssI}", "source", draft->source, "articles", (json_int_t)draft->articles,
        "documents", (json_int_t)documents, "empty_documents", (json_int_t)self->empty, "entries",
        (json_int_t)self->starts[documents], "words", (json_int_t)be_vocabulary_size(vocabulary),
        "extra_terms", (json_int_t)draft->extras.count, "has_words", draft->has_words, "vocabulary",
        digest, "idf_documents", (json_int_t)vocabulary->population);
    return be_corpus_write_links(self->writer, meta, links);
}

be_status be_draft_write(const be_draft *draft, const be_links *links, be_team *team,
                         be_writer *writer) {
    finisher self = {.draft = draft, .writer = writer};
    BE_TRY(BE_NEW(self.workers, be_team_size(team)));
    be_status status = write_sections(&self, links, team);
    for (size_t worker = 0; worker < be_team_size(team); worker++)
        be_weigher_destroy(&self.workers[worker].weigher);
    for (size_t i = 0; i < BE_COUNT(self.rounds); i++) {
        be_buffer_free(&self.rounds[i].terms);
        be_buffer_free(&self.rounds[i].places);
    }
    free(self.workers);
    free(self.starts);
    free(self.extra_starts);
    free(self.scales);
    be_spill_close(&self.extras);
    be_buffer_free(&self.piece);
    return status;
}
