/* Drafts a corpus from text.
 *
 * Documents move in batches. While the workers count the words of one batch, one of them first
 * stores the counts of the batch before and reads the next, so reading and decompressing overlap
 * the counting. A worker with nothing left to count helps to decompress. */
#include "base/path.h"
#include "corpus/counter.h"
#include "corpus/documents.h"
#include "corpus/lead.h"
#include "corpus/wiki/markup.h"
#include "threads/team.h"

#include <stdatomic.h>
#include <string.h>

enum { FEWEST_BATCH_BYTES = 2 << 20, BATCH_BYTES_A_WORKER = 256 << 10 };

typedef struct entry {
    be_raw_document raw;
    /* Once it is counted, these say which worker has its results, and where. */
    size_t worker, names, lead, words, words_size, links, links_size;
} entry;

typedef struct worker_results {
    alignas(BE_APART) be_buffer words;
    be_buffer strings; /* Each document's title, id and lead. */
    be_buffer links, lead;
    be_fields fields;
    be_page_reader page_reader;
} worker_results;

typedef struct batch {
    be_buffer storage, entries;
    size_t count;
    worker_results *results; /* One for each worker. */
} batch;

/* The keys by which documents are sorted. */
typedef struct origin {
    size_t input, arrival;
    bool is_file;
    const char *title, *path;
} origin;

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
    be_buffer origins;
    be_strings titles, ids, paths; /* In order of arrival. */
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
    for (size_t worker = 0; worker < self->workers; worker++)
        into->results[worker].words.size = into->results[worker].strings.size =
            into->results[worker].links.size = 0;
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

/* Records a page's links, and leaves an article's title and prose in the worker's results. */
static be_status read_page(const char *storage, entry *one, worker_results *mine) {
    const be_raw_document *raw = &one->raw;
    be_page page = {be_text_of(storage + raw->name),
                    {storage + raw->text, raw->length},
                    raw->form == BE_REDIRECT,
                    raw->is_case_sensitive,
                    storage + raw->category};
    one->links = mine->links.size;
    BE_TRY(be_record_page_links(&mine->page_reader, &page, &mine->links));
    one->links_size = mine->links.size - one->links;
    if (page.is_redirect)
        return BE_OK;
    const be_buffer *markup = &mine->page_reader.uncommented;
    BE_TRY(
        be_markup_strip((be_text){markup->data, markup->size}, page.category, &mine->fields.text));
    return be_title_clean(page.title, &mine->fields.title);
}

static be_status count_entry(pipeline *self, entry *one, size_t worker) {
    worker_results *mine = &self->counting->results[worker];
    const char *storage = self->counting->storage.data, *name = storage + one->raw.name;
    be_text text = {storage + one->raw.text, one->raw.length};
    be_fields *fields = &mine->fields;
    one->worker = worker;
    BE_TRY(be_title_clean(be_text_of(""), &fields->id));
    if (one->raw.form == BE_FILE)
        BE_TRY(be_title_from_path(be_path_base(name), &fields->title));
    else if (one->raw.form == BE_IN_MEMORY)
        BE_TRY(be_draft_names_of(self->draft->arrays, one->raw.line, &fields->title, &fields->id));
    else if (one->raw.form == BE_RECORD)
        BE_TRY(be_parse_record(self->draft->recipe, name, one->raw.line, text, fields));
    else
        BE_TRY(read_page(storage, one, mine));
    if (one->raw.form == BE_REDIRECT)
        return BE_OK;
    if (one->raw.form == BE_RECORD || one->raw.form == BE_ARTICLE)
        text = (be_text){fields->text.data, fields->text.size};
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
    origin place = {one->raw.input, self->titles.count, one->raw.form == BE_FILE, NULL, NULL};
    const char *path = place.is_file ? (char *)counted->storage.data + one->raw.name : "";
    if (one->words_size > 0)
        BE_TRY(
            be_spill_append(&draft->terms, (char *)from->words.data + one->words, one->words_size));
    BE_TRY(be_spill_append(&draft->terms, lead, document.lead_size));
    BE_TRY(be_buffer_append(&draft->documents, &document, sizeof document));
    BE_TRY(be_buffer_append(&self->origins, &place, sizeof place));
    BE_TRY(be_strings_add(&self->titles, title, strlen(title)));
    BE_TRY(be_strings_add(&self->ids, id, strlen(id)));
    return be_strings_add(&self->paths, path, strlen(path));
}

static be_status store_counts(pipeline *self, const batch *counted) {
    be_draft *draft = self->draft;
    const entry *entries = counted->entries.data;
    for (size_t i = 0; i < counted->count; i++) {
        const entry *one = &entries[i];
        const worker_results *from = &counted->results[one->worker];
        if (one->links_size > 0 && !draft->recipe->links) {
            draft->wiki.is_case_sensitive = one->raw.is_case_sensitive;
            BE_TRY(be_buffer_append(&draft->wiki.records, (char *)from->links.data + one->links,
                                    one->links_size));
        }
        if (one->raw.form != BE_REDIRECT)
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

/* Within an input, files go by title, so that a folder and any archive of it give one corpus. */
static int by_place(const void *first, const void *second) {
    const origin *a = first, *b = second;
    if (a->input != b->input)
        return a->input < b->input ? -1 : 1;
    if (a->is_file != b->is_file)
        return a->is_file ? -1 : 1;
    int order = a->is_file ? strcmp(a->title, b->title) : 0;
    if (order == 0)
        order = strcmp(a->path, b->path);
    return order != 0 ? order : (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

static bool share_a_title(const origin *a, const origin *b) {
    return a->is_file && b->is_file && a->input == b->input && strcmp(a->title, b->title) == 0;
}

/* Files of one name get their paths as titles, less the folders that they all lie in. */
static be_status add_names(pipeline *self, const origin *group, size_t count) {
    be_buffer *title = &self->batches[0].results[0].fields.title;
    if (count == 1)
        return be_draft_add_names(self->draft, group->title,
                                  be_strings_get(&self->ids, group->arrival));
    const char *first = group[0].path, *last = group[count - 1].path;
    size_t common = 0;
    for (size_t i = 0; first[i] != '\0' && first[i] == last[i]; i++)
        if (first[i] == '/')
            common = i + 1;
    for (size_t i = 0; i < count; i++) {
        BE_TRY(be_title_from_path(group[i].path + common, title));
        BE_TRY(be_draft_add_names(self->draft, title->data, ""));
    }
    return BE_OK;
}

static be_status arrange(pipeline *self) {
    be_draft *draft = self->draft;
    origin *origins = self->origins.data;
    size_t count = self->titles.count;
    for (size_t i = 0; i < count; i++) {
        origins[i].title = be_strings_get(&self->titles, i);
        origins[i].path = be_strings_get(&self->paths, i);
    }
    qsort(origins, count, sizeof *origins, by_place);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && share_a_title(&origins[first], &origins[end]))
            end++;
        BE_TRY(add_names(self, &origins[first], end - first));
    }
    be_draft_document *arranged;
    BE_TRY(BE_NEW(arranged, count));
    for (size_t i = 0; i < count; i++)
        arranged[i] = ((be_draft_document *)draft->documents.data)[origins[i].arrival];
    memcpy(draft->documents.data, arranged, count * sizeof *arranged);
    free(arranged);
    return BE_OK;
}

/* Only the first document is asked, as how many more the first batch holds depends on the team. */
static be_status settle_rules(pipeline *self) {
    const entry *first = self->counting->count > 0 ? self->counting->entries.data : NULL;
    const char *language = self->draft->wiki.counts.language;
    bool is_page = first && (first->raw.form == BE_ARTICLE || first->raw.form == BE_REDIRECT);
    return be_draft_settle_rules(self->draft,
                                 is_page && language[0] != '\0' ? language : "english");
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
            draft->recipe->on_progress(self->titles.count, draft->recipe->progress_user);
    } while (self->counting->count > 0);
    BE_TRY(store_counts(self, self->refilling));
    BE_TRY(be_spill_flush(&draft->terms));
    draft->articles = self->titles.count + (self->source ? be_documents_report(self->source) : 0);
    draft->source = draft->wiki.counts.dumps > 0 ? "MediaWiki" : "text";
    if (self->titles.count == 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s: holds no %s", draft->recipe->inputs[0],
                       draft->wiki.counts.dumps > 0 ? "articles" : "documents");
    BE_TRY(arrange(self));
    draft->own_vocabulary.population = self->titles.count;
    BE_TRY(be_counters_finish(self->counters, workers, draft));
    return be_draft_choose_terms(draft, team);
}

static void free_batch(batch *self, size_t workers) {
    be_buffer_free(&self->storage);
    be_buffer_free(&self->entries);
    for (size_t worker = 0; worker < workers; worker++) {
        worker_results *one = &self->results[worker];
        be_buffer_free(&one->words);
        be_buffer_free(&one->strings);
        be_buffer_free(&one->lead);
        be_buffer_free(&one->links);
        be_page_reader_free(&one->page_reader);
        be_buffer_free(&one->fields.title);
        be_buffer_free(&one->fields.id);
        be_buffer_free(&one->fields.text);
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
    be_buffer_free(&self.origins);
    be_strings_free(&self.titles);
    be_strings_free(&self.ids);
    be_strings_free(&self.paths);
    return status;
}
