/* Writes a draft's corpus file, encoding a round of documents at a time. */
#include "base/number.h"
#include "corpus/corpus.h"
#include "corpus/encoder.h"
#include "corpus/lead.h"

#include <inttypes.h>
#include <string.h>

enum { TERMS_A_ROUND = 1 << 18, TERMS_A_LEAD = 64 };

typedef struct result {
    be_encoded encoded;
    size_t worker, place;
} result;

typedef struct worker_bytes {
    alignas(BE_APART) be_buffer bytes;
} worker_bytes;

typedef struct round_of_documents {
    size_t first, end;
    be_buffer results;     /* One for each document. */
    worker_bytes *outputs; /* One for each worker. */
} round_of_documents;

typedef struct finisher {
    const be_draft *draft;
    be_writer *writer;
    size_t workers;
    be_encoder *encoders;
    round_of_documents rounds[2];
    round_of_documents *encoding, *writing;
    uint64_t *starts[BE_PIECES];
    be_spill waiting[BE_PIECES]; /* The other pieces wait for the section of vectors to end. */
    float *scales;
    uint32_t *lead_sums;
    be_buffer scratch;
    size_t empty, first_empty;
} finisher;

static be_status encode(const finisher *self, size_t index, size_t worker) {
    const round_of_documents *round = self->encoding;
    result *one = (result *)round->results.data + index;
    be_buffer *bytes = &round->outputs[worker].bytes;
    *one = (result){.worker = worker, .place = bytes->size};
    return be_encode_document(&self->encoders[worker], self->draft, round->first + index, bytes,
                              &one->encoded);
}

static be_status write_document(finisher *self, size_t document, const char *bytes,
                                const be_encoded *encoded) {
    self->scales[document] = encoded->scale;
    if (encoded->sizes[BE_VECTOR] == 0 && self->empty++ == 0)
        self->first_empty = document;
    for (be_piece piece = BE_VECTOR; piece < BE_PIECES; piece++) {
        size_t size = encoded->sizes[piece], unit = piece <= BE_EXTRAS ? sizeof(be_term) : 1;
        self->starts[piece][document + 1] = self->starts[piece][document] + size / unit;
        if (piece == BE_VECTOR)
            be_writer_append(self->writer, bytes, size);
        else if (size > 0)
            BE_TRY(be_spill_append(&self->waiting[piece], bytes, size));
        if (piece == BE_LEAD && size > 0)
            self->lead_sums[document] = be_lead_checksum(bytes);
        bytes += size;
    }
    return BE_OK;
}

static be_status write_round(finisher *self, const round_of_documents *round) {
    const result *one = round->results.data;
    for (size_t document = round->first; document < round->end; document++, one++)
        BE_TRY(write_document(self, document,
                              (const char *)round->outputs[one->worker].bytes.data + one->place,
                              &one->encoded));
    return be_writer_status(self->writer);
}

/* The first task writes the round before, while the rest encode this one. */
static be_status run_task(size_t task, size_t worker, void *user) {
    finisher *self = user;
    return task == 0 ? write_round(self, self->writing) : encode(self, task - 1, worker);
}

static be_status plan_round(const finisher *self, size_t first, round_of_documents *round) {
    const be_draft_document *documents = self->draft->documents.data;
    round->first = round->end = first;
    for (size_t terms = 0; round->end < self->draft->titles.count && terms < TERMS_A_ROUND;)
        terms += documents[round->end++].length + TERMS_A_LEAD;
    for (size_t worker = 0; worker < self->workers; worker++)
        round->outputs[worker].bytes.size = 0;
    return be_buffer_reserve(&round->results, (round->end - first) * sizeof(result));
}

static be_status prepare(finisher *self, size_t workers) {
    const be_draft *draft = self->draft;
    BE_TRY(BE_NEW(self->encoders, workers));
    BE_TRY(BE_NEW(self->rounds[0].outputs, workers));
    BE_TRY(BE_NEW(self->rounds[1].outputs, workers));
    self->workers = workers;
    for (size_t worker = 0; worker < workers; worker++)
        BE_TRY(be_encoder_create(&self->encoders[worker], draft));
    for (be_piece piece = BE_VECTOR; piece < BE_PIECES; piece++) {
        BE_TRY(BE_NEW(self->starts[piece], draft->titles.count + 1));
        if (piece == BE_EXTRAS || (piece > BE_EXTRAS && draft->has_texts))
            BE_TRY(be_spill_open(&self->waiting[piece], draft->path));
    }
    BE_TRY(BE_NEW(self->scales, draft->titles.count));
    return BE_NEW(self->lead_sums, draft->titles.count);
}

static be_status report_empty(const finisher *self) {
    const be_draft *draft = self->draft;
    /* A lone text is probably many documents that were not told apart; a lone article is not. */
    bool is_lone_article = draft->titles.count == 1 && draft->wiki.counts.articles == 1;
    if (self->empty == draft->titles.count && !is_lone_article)
        return BE_FAIL(BE_ERROR_INPUT, "%s: %s", draft->recipe->inputs[0],
                       draft->recipe->vocabulary_from
                           ? "no document has a word of that vocabulary"
                           : "no word tells one document from another; a corpus needs several "
                             "documents, each a file, a line of JSON Lines, or a row of a table "
                             "with a column 'text'");
    const char *title = be_strings_get(&draft->titles, self->first_empty);
    if (self->empty > 0)
        be_note("%zu document%s no word of the vocabulary (the first is '%s')", self->empty,
                self->empty == 1 ? " has" : "s have",
                title[0] != '\0' ? title : be_strings_get(&draft->ids, self->first_empty));
    return BE_OK;
}

static be_status write_vectors(finisher *self, be_team *team) {
    be_writer_begin(self->writer, "vectors");
    size_t turn = 0;
    do {
        self->writing = &self->rounds[turn++ % 2];
        self->encoding = &self->rounds[turn % 2];
        BE_TRY(plan_round(self, self->writing->end, self->encoding));
        BE_TRY(
            be_parallel_for(team, 1 + self->encoding->end - self->encoding->first, run_task, self));
    } while (self->encoding->first < self->draft->titles.count);
    return report_empty(self);
}

static be_status write_waiting(finisher *self, const char *name, be_piece piece) {
    enum { COPIED_AT_ONCE = 1 << 18 };
    be_spill *spill = &self->waiting[piece];
    BE_TRY(be_spill_flush(spill));
    BE_TRY(be_buffer_reserve(&self->scratch, COPIED_AT_ONCE));
    be_writer_begin(self->writer, name);
    for (size_t done = 0; done < spill->size; done += COPIED_AT_ONCE) {
        size_t size = be_min(COPIED_AT_ONCE, spill->size - done);
        BE_TRY(be_spill_read(spill, done, self->scratch.data, size));
        be_writer_append(self->writer, self->scratch.data, size);
    }
    return BE_OK;
}

static void write_starts(const finisher *self, const char *name, be_piece piece) {
    /* A list of strings has no start beyond its last. */
    size_t count = self->draft->titles.count + (piece != BE_LEAD);
    be_writer_section(self->writer, name, self->starts[piece], count * sizeof(uint64_t));
}

static void write_buffer(be_writer *writer, const char *name, const be_buffer *buffer) {
    be_writer_section(writer, name, buffer->data, buffer->size);
}

static void write_strings(be_writer *writer, const char *name, const char *starts_name,
                          const be_strings *strings) {
    write_buffer(writer, name, &strings->text);
    write_buffer(writer, starts_name, &strings->starts);
}

/* A heading is a title's vector over all terms, in one list. Uses up the extras' starts. */
static be_status write_headings(finisher *self) {
    uint64_t *starts = self->starts[BE_EXTRAS];
    be_writer_begin(self->writer, "headings");
    for (size_t document = 0; document < self->draft->titles.count; document++) {
        be_terms title;
        BE_TRY(be_encode_title(&self->encoders[0], self->draft, document, &title));
        be_writer_append(self->writer, title.words.words, title.words.length * sizeof(uint32_t));
        be_writer_append(self->writer, title.extras.words, title.extras.length * sizeof(uint32_t));
        for (size_t i = 0; i < title.words.length; i++)
            be_writer_append(self->writer, &(float){title.scale * title.words.weights[i]},
                             sizeof(float));
        be_writer_append(self->writer, title.extras.weights, title.extras.length * sizeof(float));
        starts[document + 1] = starts[document] + title.words.length + title.extras.length;
    }
    write_starts(self, "heading_starts", BE_EXTRAS);
    return BE_OK;
}

static bool has_untitled(const be_draft *draft) {
    return memchr(draft->are_untitled.data, true, draft->are_untitled.size) != NULL;
}

static void write_names(const be_draft *draft, be_writer *writer) {
    static const be_strings NONE;
    bool has_spellings = draft->spellings.text.size > draft->spellings.count;
    write_strings(writer, "titles", "title_starts", &draft->titles);
    write_strings(writer, "ids", "id_starts", draft->has_ids ? &draft->ids : &NONE);
    if (has_untitled(draft))
        write_buffer(writer, "untitled", &draft->are_untitled);
    write_strings(writer, "words", "word_starts", &draft->vocabulary->lexicon.strings);
    write_buffer(writer, "frequencies", &draft->vocabulary->frequencies);
    write_strings(writer, "terms", "term_starts", &draft->extra_terms);
    write_buffer(writer, "term_documents", &draft->extra_frequencies);
    write_strings(writer, "spellings", "spelling_starts",
                  has_spellings ? &draft->spellings : &NONE);
}

static be_status write_texts(finisher *self) {
    const be_draft *draft = self->draft;
    BE_TRY(write_waiting(self, "sequences", BE_SEQUENCE));
    write_starts(self, "sequence_starts", BE_SEQUENCE);
    be_writer_section(self->writer, "match_documents", draft->match_frequencies,
                      draft->spellings.count * sizeof(uint32_t));
    BE_TRY(write_waiting(self, "leads", BE_LEAD));
    write_starts(self, "lead_starts", BE_LEAD);
    be_writer_section(self->writer, "lead_sums", self->lead_sums,
                      draft->titles.count * sizeof(uint32_t));
    return BE_OK;
}

/* The digest covers the words as they are exported, so a model fits a corpus made from those. */
static be_status digest_vocabulary(finisher *self, uint64_t *digest) {
    const be_draft *draft = self->draft;
    self->scratch.size = 0;
    for (size_t word = 0; word < be_vocabulary_size(draft->vocabulary); word++) {
        const char *text = be_strings_get(&draft->spellings, word);
        text = text[0] != '\0' ? text : be_strings_get(&draft->vocabulary->lexicon.strings, word);
        BE_TRY(be_buffer_append(&self->scratch, text, strlen(text) + 1));
    }
    *digest = be_vocabulary_digest(draft->vocabulary, &self->scratch);
    return BE_OK;
}

static be_status write_description(finisher *self, const be_links *links) {
    const be_draft *draft = self->draft;
    const be_vocabulary *vocabulary = draft->vocabulary;
    size_t documents = draft->titles.count;
    uint64_t digest;
    BE_TRY(digest_vocabulary(self, &digest));
    char hex[17];
    be_format(hex, sizeof hex, "%016" PRIx64, digest);
    json_t *meta = json_pack(
        "{sssIsIsIsIsIsIsbsbsbsbsssI}", "source", draft->source, "articles",
        (json_int_t)draft->articles, "documents", (json_int_t)documents, "empty_documents",
        (json_int_t)self->empty, "entries", (json_int_t)self->starts[BE_VECTOR][documents], "words",
        (json_int_t)be_vocabulary_size(vocabulary), "extra_terms", (json_int_t)draft->extras.count,
        "has_words", draft->has_words, "has_texts", draft->has_texts, "has_ids", draft->has_ids,
        "has_untitled", has_untitled(draft), "vocabulary", hex, "idf_documents",
        (json_int_t)vocabulary->population);
    be_status status = be_term_rules_write(draft->rules, self->writer, meta);
    if (status == BE_OK)
        return be_corpus_write_links(self->writer, meta, links);
    json_decref(meta);
    return status;
}

static be_status write_sections(finisher *self, const be_links *links, be_team *team) {
    const be_draft *draft = self->draft;
    BE_TRY(prepare(self, be_team_size(team)));
    BE_TRY(write_vectors(self, team));
    write_starts(self, "starts", BE_VECTOR);
    write_names(draft, self->writer);
    BE_TRY(write_waiting(self, "extras", BE_EXTRAS));
    write_starts(self, "extra_starts", BE_EXTRAS);
    be_writer_section(self->writer, "scales", self->scales, draft->titles.count * sizeof(float));
    BE_TRY(write_headings(self));
    if (draft->has_texts)
        BE_TRY(write_texts(self));
    return write_description(self, links);
}

be_status be_draft_write(const be_draft *draft, const be_links *links, be_team *team,
                         be_writer *writer) {
    finisher self = {.draft = draft, .writer = writer};
    be_status status = write_sections(&self, links, team);
    for (size_t worker = 0; worker < self.workers; worker++) {
        be_encoder_destroy(&self.encoders[worker]);
        be_buffer_free(&self.rounds[0].outputs[worker].bytes);
        be_buffer_free(&self.rounds[1].outputs[worker].bytes);
    }
    for (size_t i = 0; i < BE_COUNT(self.rounds); i++) {
        be_buffer_free(&self.rounds[i].results);
        free(self.rounds[i].outputs);
    }
    for (be_piece piece = BE_VECTOR; piece < BE_PIECES; piece++) {
        free(self.starts[piece]);
        be_spill_close(&self.waiting[piece]);
    }
    free(self.encoders);
    free(self.scales);
    free(self.lead_sums);
    be_buffer_free(&self.scratch);
    return status;
}
