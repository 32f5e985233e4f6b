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
    be_buffer places; /* Of size_t: where each document's begin. */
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
    uint64_t *starts; /* Holds a document's length, one place on, until it is written. */
    size_t empty, first_empty;
} finisher;

static be_status weigh(const finisher *self, size_t index, be_weigher *weigher) {
    const be_draft *draft = self->draft;
    const round_of_documents *round = self->weighing;
    be_draft_document document = ((be_draft_document *)draft->documents.data)[round->first + index];
    be_term *terms = (be_term *)round->terms.data + ((size_t *)round->places.data)[index];
    BE_TRY(be_spill_read(&draft->terms, document.offset, terms, document.length * sizeof *terms));
    const uint32_t *words = draft->words_of_columns[document.numbering];
    for (size_t i = 0; i < document.length; i++) {
        uint32_t word = words[terms[i].column];
        if (word != BE_NOT_FOUND)
            be_weigher_add(weigher, word,
                           terms[i].amount * (draft->amounts_are_counts
                                                  ? be_vocabulary_idf(draft->vocabulary, word)
                                                  : 1));
    }
    self->starts[round->first + index + 1] = be_weigher_finish(weigher, terms).length;
    return BE_OK;
}

static be_status write_round(finisher *self, const round_of_documents *round) {
    for (size_t document = round->first; document < round->end; document++) {
        size_t length = self->starts[document + 1];
        size_t place = ((size_t *)round->places.data)[document - round->first];
        be_writer_append(self->writer, (be_term *)round->terms.data + place,
                         length * sizeof(be_term));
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
    if (self->empty == draft->titles.count)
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

static be_status write_sections(finisher *self, const be_links *links, be_team *team) {
    const be_draft *draft = self->draft;
    const be_vocabulary *vocabulary = draft->vocabulary;
    size_t documents = draft->titles.count;
    BE_TRY(be_writer_open(draft->path, BE_KIND_CORPUS, &self->writer));
    BE_TRY(write_vectors(self, team));
    be_writer_section(self->writer, "starts", self->starts, (documents + 1) * sizeof *self->starts);
    write_buffer(self->writer, "titles", &draft->titles.text);
    write_buffer(self->writer, "title_starts", &draft->titles.starts);
    write_buffer(self->writer, "words", &vocabulary->lexicon.strings.text);
    write_buffer(self->writer, "word_starts", &vocabulary->lexicon.strings.starts);
    write_buffer(self->writer, "frequencies", &vocabulary->frequencies);
    char digest[17];
    be_format(digest, sizeof digest, "%016" PRIx64, be_vocabulary_digest(vocabulary));
    json_t *meta = json_pack(
        "{sssIsIsIsIsIsbsssI}", "source", draft->source, "articles", (json_int_t)draft->articles,
        "documents", (json_int_t)documents, "empty_documents", (json_int_t)self->empty, "entries",
        (json_int_t)self->starts[documents], "words", (json_int_t)be_vocabulary_size(vocabulary),
        "has_words", draft->has_words, "vocabulary", digest, "idf_documents",
        (json_int_t)vocabulary->population);
    return be_corpus_write_links(self->writer, meta, links);
}

be_status be_draft_write(const be_draft *draft, const be_links *links, be_team *team) {
    finisher self = {.draft = draft};
    BE_TRY(BE_NEW(self.workers, be_team_size(team)));
    be_status status = write_sections(&self, links, team);
    status = be_writer_finish(self.writer, status);
    for (size_t worker = 0; worker < be_team_size(team); worker++)
        be_weigher_destroy(&self.workers[worker].weigher);
    for (size_t i = 0; i < BE_COUNT(self.rounds); i++) {
        be_buffer_free(&self.rounds[i].terms);
        be_buffer_free(&self.rounds[i].places);
    }
    free(self.workers);
    free(self.starts);
    return status;
}
