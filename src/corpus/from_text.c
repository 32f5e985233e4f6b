/* Drafts a corpus from text.
 *
 * Documents move in batches. While the workers count the words of one batch, one of them first
 * stores the counts of the batch before and reads the next, so reading and decompressing overlap
 * the counting. A worker with nothing left to count helps to decompress. */
#include "corpus/arrivals.h"
#include "corpus/counter.h"
#include "corpus/documents.h"
#include "corpus/lead.h"
#include "stream/encoding.h"
#include "threads/team.h"

#include <stdatomic.h>
#include <string.h>

enum { FEWEST_BATCH_BYTES = 2 << 20, BATCH_BYTES_A_WORKER = 256 << 10 };

typedef struct entry {
    be_raw_document raw;
    /* Once it is counted, these say which worker has its results, and where. */
    size_t worker, names, lead, words, words_size, links, links_size;
    bool is_document, is_repaired;
} entry;

typedef struct worker_results {
    alignas(BE_APART) be_buffer words;
    be_buffer strings; /* Each document's title, id and lead. */
    be_buffer lead;
    be_fields fields;
} worker_results;

typedef struct batch {
    be_buffer storage, entries;
    size_t count;
    worker_results *results; /* One for each worker. */
} batch;

typedef struct pipeline {
    be_draft *draft;
    be_document_source *source; /* NULL for texts in memory. */
    size_t texts_taken;
    be_backlog backlog;
    batch batches[2];
    batch *counting, *refilling;
    atomic_size_t next_task;
    size_t workers;
    be_counter *counters; /* One for each worker. */
    be_arrivals arrivals;
} pipeline;

/* A text is copied into the batch, as a file's would be, so that batches keep their size. */
static be_status next_text(pipeline *self, be_buffer *storage, be_raw_document *raw, bool *found) {
    const be_corpus_arrays *arrays = self->draft->arrays;
    *found = self->texts_taken < arrays->documents;
    if (!*found)
        return BE_OK;
    const char *text = arrays->texts[self->texts_taken];
    *raw = (be_raw_document){.form = BE_IN_MEMORY,
                             .text = storage->size,
                             .length = strlen(text),
                             .line = self->texts_taken++};
    return be_buffer_append(storage, text, raw->length + 1);
}

static be_status fill_batch(pipeline *self, batch *into) {
    into->storage.size = into->entries.size = into->count = 0;
    for (worker_results *one = into->results; one < into->results + self->workers; one++) {
        one->words.size = one->strings.size = one->fields.links.records.size = 0;
        one->fields.layout[0] = '\0';
    }
    size_t wanted = be_max(FEWEST_BATCH_BYTES, self->workers * BATCH_BYTES_A_WORKER);
    for (bool found; into->storage.size < wanted; into->count++) {
        entry next = {0};
        BE_TRY(self->source ? be_documents_next(self->source, &into->storage, &next.raw, &found)
                            : next_text(self, &into->storage, &next.raw, &found));
        if (!found)
            break;
        BE_TRY(be_buffer_append(&into->entries, &next, sizeof next));
    }
    return BE_OK;
}

static be_status parse_entry(const pipeline *self, entry *one, be_fields *fields) {
    const char *storage = self->counting->storage.data;
    if (one->raw.form == BE_IN_MEMORY) {
        const be_corpus_arrays *arrays = self->draft->arrays;
        fields->text = (be_text){storage + one->raw.text, one->raw.length};
        one->raw.is_untitled = !arrays->titles;
        one->is_document = true;
        return be_draft_names_of(arrays, one->raw.line, &fields->title, &fields->id);
    }
    one->links = fields->links.records.size;
    BE_TRY(be_fields_parse(fields, self->draft->recipe, storage, &one->raw));
    one->links_size = fields->links.records.size - one->links;
    one->raw.is_untitled = fields->is_untitled;
    one->is_document = fields->is_document;
    one->is_repaired = fields->is_repaired;
    return BE_OK;
}

static be_status count_entry(pipeline *self, entry *one, size_t worker) {
    worker_results *mine = &self->counting->results[worker];
    be_fields *fields = &mine->fields;
    one->worker = worker;
    BE_TRY(parse_entry(self, one, fields));
    if (!one->is_document)
        return BE_OK;
    be_text text = fields->text;
    one->names = mine->strings.size;
    BE_TRY(be_buffer_append(&mine->strings, fields->title.data, fields->title.size + 1));
    BE_TRY(be_buffer_append(&mine->strings, fields->id.data, fields->id.size + 1));
    one->lead = mine->strings.size;
    BE_TRY(be_make_lead(text, &mine->lead));
    BE_TRY(be_buffer_append(&mine->strings, mine->lead.data, mine->lead.size + 1));
    one->words = mine->words.size;
    BE_TRY(
        be_counter_count(&self->counters[worker], self->draft->rules->folding, text, &mine->words));
    one->words_size = mine->words.size - one->words;
    return BE_OK;
}

static be_status store_document(pipeline *self, const batch *counted, const entry *one) {
    be_draft *draft = self->draft;
    const worker_results *from = &counted->results[one->worker];
    const char *title = (char *)from->strings.data + one->names, *id = title + strlen(title) + 1;
    const char *lead = (char *)from->strings.data + one->lead;
    be_draft_document document = {draft->terms.size, (uint32_t)(one->words_size / sizeof(uint32_t)),
                                  (uint16_t)one->worker, (uint16_t)(strlen(lead) + 1)};
    bool is_file = one->raw.form == BE_FILE || one->raw.form == BE_HTML;
    const char *path = is_file ? (char *)counted->storage.data + one->raw.name : "";
    be_arrivals *arrivals = &self->arrivals;
    if (one->is_repaired && !arrivals->has_repaired)
        be_note_windows_1252(path);
    arrivals->has_repaired |= one->is_repaired;
    if (one->raw.form == BE_RECORD && arrivals->layout[0] == '\0')
        memcpy(arrivals->layout, from->fields.layout, sizeof arrivals->layout);
    if (one->words_size > 0)
        BE_TRY(
            be_spill_append(&draft->terms, (char *)from->words.data + one->words, one->words_size));
    BE_TRY(be_spill_append(&draft->terms, lead, document.lead_size));
    BE_TRY(be_buffer_append(&draft->documents, &document, sizeof document));
    return be_arrivals_add(arrivals, &one->raw, title, id, path);
}

static const be_wiki_site *site_of(const batch *holder, const entry *one) {
    return one->raw.site > 0 ? (const void *)((char *)holder->storage.data + one->raw.site) : NULL;
}

static be_status store_page(pipeline *self, const batch *counted, const entry *one) {
    be_wiki *wiki = &self->draft->wiki;
    be_page page = {.title = be_text_of((char *)counted->storage.data + one->raw.name),
                    .is_redirect = !one->is_document,
                    .revision = one->raw.revision,
                    .site = site_of(counted, one)};
    wiki->site = *page.site;
    if (one->raw.form != BE_CIRRUS)
        return be_wiki_add_page(
            wiki, &page, one->is_document ? (uint32_t)self->arrivals.titles.count : BE_NOT_FOUND);
    ++*(one->is_document ? &wiki->counts.articles : &wiki->counts.others);
    return BE_OK;
}

static be_status store_counts(pipeline *self, const batch *counted) {
    be_draft *draft = self->draft;
    for (size_t i = 0; i < counted->count; i++) {
        const entry *one = (const entry *)counted->entries.data + i;
        const be_buffer *records = &counted->results[one->worker].fields.links.records;
        if (one->raw.site > 0)
            BE_TRY(store_page(self, counted, one));
        if (one->links_size > 0 && !draft->recipe->links)
            BE_TRY(be_buffer_append(&draft->wiki.records, (char *)records->data + one->links,
                                    one->links_size));
        if (one->is_document)
            BE_TRY(store_document(self, counted, one));
    }
    return BE_OK;
}

static be_status store_and_refill(pipeline *self) {
    be_backlog_set_reading(&self->backlog, true);
    be_status status = store_counts(self, self->refilling);
    if (status == BE_OK)
        status = fill_batch(self, self->refilling);
    be_backlog_set_reading(&self->backlog, false);
    return status;
}

static be_status work(be_job *job, size_t worker, void *argument) {
    pipeline *self = argument;
    entry *entries = self->counting->entries.data;
    for (size_t task; !be_job_failed(job) && (task = self->next_task++) <= self->counting->count;)
        BE_TRY(task > 0 ? count_entry(self, &entries[task - 1], worker) : store_and_refill(self));
    be_backlog_help(&self->backlog);
    return BE_OK;
}

/* Only the first document is asked, as how many more the first batch holds depends on the team. */
static be_status settle_rules(pipeline *self) {
    const be_wiki_site *site =
        self->counting->count > 0 ? site_of(self->counting, self->counting->entries.data) : NULL;
    return be_draft_settle_rules(self->draft,
                                 site && site->language[0] ? site->language : "english");
}

/* Where no document has a text, each one's title serves as its text. */
static be_status count_titles(pipeline *self) {
    be_draft *draft = self->draft;
    be_draft_document *documents = draft->documents.data;
    be_buffer *words = &self->batches[0].results[0].words;
    for (size_t i = 0; i < self->arrivals.titles.count; i++)
        if (documents[i].length > 0)
            return BE_OK;
    for (size_t i = 0; i < self->arrivals.titles.count; i++) {
        words->size = 0;
        BE_TRY(be_counter_count(&self->counters[0], draft->rules->folding,
                                be_arrivals_title(&self->arrivals, i), words));
        documents[i] = (be_draft_document){draft->terms.size,
                                           (uint32_t)(words->size / sizeof(uint32_t)), 0, 1};
        BE_TRY(be_buffer_append(words, "", 1));
        BE_TRY(be_spill_append(&draft->terms, words->data, words->size));
    }
    return BE_OK;
}

static be_status finish(pipeline *self, be_team *team) {
    be_draft *draft = self->draft;
    BE_TRY(count_titles(self));
    BE_TRY(be_spill_flush(&draft->terms));
    BE_TRY(be_counters_finish(self->counters, self->workers, draft));
    BE_TRY(be_arrivals_arrange(&self->arrivals, draft));
    draft->articles = draft->own_vocabulary.population = draft->titles.count;
    if (self->source) {
        be_arrivals_report(&self->arrivals, draft, be_documents_layout(self->source));
        draft->articles += be_documents_report(self->source);
    }
    draft->source = draft->wiki.counts.dumps > 0 ? "MediaWiki" : "text";
    if (draft->titles.count == 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s: holds no %s", draft->recipe->inputs[0],
                       draft->wiki.counts.dumps > 0 ? "articles" : "documents");
    be_arrivals_free(&self->arrivals);
    return be_draft_choose_terms(draft, team);
}

static be_status run(pipeline *self, be_team *team) {
    be_draft *draft = self->draft;
    size_t workers = be_team_size(team);
    BE_TRY(BE_NEW(self->counters, workers));
    BE_TRY(BE_NEW(self->batches[0].results, workers));
    BE_TRY(BE_NEW(self->batches[1].results, workers));
    self->workers = workers;
    self->counting = &self->batches[0];
    self->refilling = &self->batches[1];
    do {
        self->next_task = 0;
        BE_TRY(be_team_run(team, workers, work, self));
        batch *counted = self->counting;
        self->counting = self->refilling;
        self->refilling = counted;
        if (!draft->rules)
            BE_TRY(settle_rules(self));
        if (draft->recipe->on_progress)
            draft->recipe->on_progress(self->arrivals.titles.count, draft->recipe->progress_user);
    } while (self->counting->count > 0);
    BE_TRY(store_counts(self, self->refilling));
    return finish(self, team);
}

static void free_batch(batch *self, size_t workers) {
    be_buffer_free(&self->storage);
    be_buffer_free(&self->entries);
    for (size_t worker = 0; worker < workers; worker++) {
        worker_results *one = &self->results[worker];
        be_buffer_free(&one->words);
        be_buffer_free(&one->strings);
        be_buffer_free(&one->lead);
        be_fields_free(&one->fields);
    }
    free(self->results);
}

be_status be_draft_from_text(be_draft *draft, be_stream *first, be_team *team) {
    pipeline self = {.draft = draft, .backlog = BE_BACKLOG_INIT};
    draft->has_texts = draft->has_words = true;
    be_status status = draft->arrays ? BE_OK
                                     : be_documents_open(draft->recipe, first, &self.backlog,
                                                         &draft->wiki.counts, &self.source);
    if (status == BE_OK)
        status = run(&self, team);
    be_documents_close(self.source);
    free_batch(&self.batches[0], self.workers);
    free_batch(&self.batches[1], self.workers);
    for (size_t worker = 0; worker < self.workers; worker++)
        be_counter_free(&self.counters[worker]);
    free(self.counters);
    be_arrivals_free(&self.arrivals);
    return status;
}
