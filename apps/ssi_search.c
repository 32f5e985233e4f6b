#include "print.h"
#include "ssi_results.h"
#include "ssi_use.h"

#include <string.h>
#include <unistd.h>

enum { MOST_QUERIES_AT_ONCE = 1008, MOST_HITS_AT_ONCE = 1 << 20 };
/* On a large corpus, --like-all takes fewer, so that progress shows every few seconds. */
enum { FEWEST_QUERIES_AT_ONCE = 36, SCORES_A_REPORT = 1 << 27 };

static const option_spec OPTIONS[] = {
    {"queries", "FILE", "Search for each line of this file, or of BEIR's queries.jsonl",
     INPUT_FILE},
    {"query-ids", NULL, "Each line is an id, a tab and a text", SETTING},
    {"similar", "TITLE", "Find the documents on the same subject as this one", SETTING},
    {"like", "TITLE", "Find the documents that this one is likely to link to", SETTING},
    {"like-all", NULL, "Do that for every document", SETTING},
    {"top", "K", "Results for each query (default: 10)", SETTING},
    {"only", "FILE", "Give only the documents whose ids or titles this lists", INPUT_FILE},
    {"exclude", "FILE", "Give none of the documents that this lists", INPUT_FILE},
    NO_SPELLING_OPTION,
    {"snippets", NULL, "Add the opening of each document", SETTING},
    {"explain", NULL, "Add the parts of each score", SETTING},
    {"trec", NULL, "Write a TREC run", SETTING},
    INDEX_OPTION,
    {0},
};

/* Queries wait here, so that many share each pass over the documents. */
typedef struct searcher {
    invocation *call;
    const ssi_files *files;
    size_t top, capacity;
    be_ssi_query queries[MOST_QUERIES_AT_ONCE];
    size_t line_numbers[MOST_QUERIES_AT_ONCE];
    text_list labels, ids;
    be_ssi_search_options options;
    bool *allowed;
    be_ssi_hit *hits;
    result_printer printer;
    size_t answered, unanswered;
    char complaint[256]; /* About the latest query with no answer. */
    char file[PATH_MAX]; /* That the queries come from, or "". */
} searcher;

static void report_unanswered(searcher *self, size_t q) {
    self->unanswered++;
    format_text(self->complaint, sizeof self->complaint,
                "'%.200s' has no word that the model knows", self->labels.items[q]);
    if (self->file[0])
        note("%s:%zu: %s", self->file, self->line_numbers[q], self->complaint);
}

static be_status answer_queries(searcher *self) {
    size_t count = self->labels.count;
    const be_ssi_parts *parts = self->options.parts;
    for (size_t q = 0; q < count; q++)
        if (self->queries[q].document == BE_NO_DOCUMENT)
            self->queries[q].text = self->labels.items[q];
    BE_TRY(be_ssi_search_with(self->files->index, self->call->team, &self->options, self->queries,
                              count, self->top, self->hits));
    for (size_t q = 0; q < count; q++) {
        const be_ssi_hit *hits = self->hits + q * self->top;
        if (hits[0].document == BE_NO_DOCUMENT)
            report_unanswered(self, q);
        else
            self->answered++;
        for (size_t i = 0; i < self->top && hits[i].document != BE_NO_DOCUMENT; i++)
            BE_TRY(
                print_result(&self->printer,
                             (search_result){self->labels.items[q], self->ids.items[q], i + 1,
                                             hits[i], parts ? parts + q * self->top + i : NULL}));
    }
    clear_list(&self->ids);
    clear_list(&self->labels);
    return self->answered > 0 ? be_outfile_flush(self->call->results_file) : BE_OK;
}

/* The label is the text, unless the query is a document. */
static be_status add_query(searcher *self, const char *label, const char *id, size_t document) {
    self->queries[self->labels.count] = (be_ssi_query){.document = document};
    BE_TRY(add_to_list(&self->ids, id));
    BE_TRY(add_to_list(&self->labels, label));
    return self->labels.count == self->capacity ? answer_queries(self) : BE_OK;
}

static be_status add_document(searcher *self, size_t document) {
    const be_corpus *corpus = self->files->corpus;
    return add_query(self, title_or_id(corpus, document), be_corpus_id(corpus, document), document);
}

static be_status take_line(const be_topic *line, void *user) {
    searcher *self = user;
    if (!self->file[0])
        format_text(self->file, sizeof self->file, "%s", line->file);
    if (!line->text)
        return answer_queries(self);
    self->line_numbers[self->labels.count] = line->number;
    char number[24];
    format_text(number, sizeof number, "%zu", line->number);
    return add_query(self, line->text, line->id ? line->id : number, BE_NO_DOCUMENT);
}

static be_status answer_lines(searcher *self, const char *path) {
    if (strcmp(path, "-") == 0 && isatty(STDIN_FILENO))
        note("type a query on each line, and Ctrl-D to end");
    BE_TRY(be_topics_read(path, get_text(self->call, "query-ids") != NULL, take_line, self));
    return self->answered > 0
               ? BE_OK
               : FAIL(BE_ERROR_INPUT, "%s: has no query that can be answered", self->file);
}

/* Several operands are one query whose quotation marks were forgotten. */
static be_status add_operands(searcher *self) {
    const invocation *call = self->call;
    size_t size = 1;
    for (size_t i = 2; i < call->operand_count; i++)
        size += strlen(call->operands[i]) + 1;
    char *joined, *clean;
    BE_TRY(NEW(joined, size));
    char *end = joined;
    for (size_t i = 2; i < call->operand_count; i++)
        end = stpcpy(stpcpy(end, call->operands[i]), " ");
    be_status status = be_query_clean(joined, &clean);
    if (status == BE_OK)
        status = add_query(self, clean, "1", BE_NO_DOCUMENT);
    be_free(clean);
    free(joined);
    return status;
}

static void note_namesakes(const be_corpus *corpus, const char *name, size_t document) {
    const char *id = be_corpus_id(corpus, document), *title = be_corpus_title(corpus, document);
    bool is_title = strcmp(name, id) != 0;
    size_t others = 0;
    for (size_t other = 0; other < be_corpus_documents(corpus); other++)
        others +=
            other != document && (strcmp(be_corpus_id(corpus, other), name) == 0 ||
                                  (is_title && strcmp(be_corpus_title(corpus, other), title) == 0));
    if (others > 0)
        note("'%.200s' names %zu documents; taking the first with that title, whose id is '%.200s'",
             name, others + 1, id);
}

static be_status answer_all(searcher *self) {
    const invocation *call = self->call;
    const be_corpus *corpus = self->files->corpus;
    size_t document;
    if (get_text(call, "like-all")) {
        double start = seconds_now();
        size_t documents = be_corpus_documents(corpus);
        self->capacity =
            MIN(self->capacity, MAX(FEWEST_QUERIES_AT_ONCE, SCORES_A_REPORT / documents));
        for (document = 0; document < documents; document++) {
            BE_TRY(add_document(self, document));
            if (self->labels.count == 0 && !call->quiet && !results_are_on_a_terminal(call))
                show_share((double)(document + 1) / (double)documents, &start);
        }
        BE_TRY(answer_queries(self));
        print_status("");
        if (self->unanswered > 0)
            note("skipped %zu document%s with no word that the model knows", self->unanswered,
                 PLURAL(self->unanswered));
        return BE_OK;
    }
    const char *title = get_text(call, self->options.finds_similar ? "similar" : "like");
    if (title) {
        BE_TRY(be_corpus_find_title(corpus, title, &document));
        note_namesakes(corpus, title, document);
        BE_TRY(add_document(self, document));
    } else if (call->operand_count > 2) {
        BE_TRY(add_operands(self));
    } else {
        return answer_lines(self, get_text(call, "queries") ? get_text(call, "queries") : "-");
    }
    BE_TRY(answer_queries(self));
    return self->answered > 0 ? BE_OK : be_fail(BE_ERROR_INPUT, "%s", self->complaint);
}

static be_status choose_documents(searcher *self) {
    const be_corpus *corpus = self->files->corpus;
    const char *only = get_text(self->call, "only"), *exclude = get_text(self->call, "exclude");
    size_t documents = be_corpus_documents(corpus), listed;
    if (!only && !exclude)
        return BE_OK;
    BE_TRY(NEW(self->allowed, documents));
    self->options.allowed = self->allowed;
    if (only)
        BE_TRY(be_documents_mark(corpus, only, true, self->allowed, &listed));
    else
        memset(self->allowed, true, documents);
    if (only && listed == 0)
        return FAIL(BE_ERROR_INPUT, "%s: names none of the corpus's documents", only);
    if (exclude)
        BE_TRY(be_documents_mark(corpus, exclude, false, self->allowed, &listed));
    return memchr(self->allowed, true, documents)
               ? BE_OK
               : FAIL(BE_ERROR_INPUT, "%s: leaves no document to search", exclude);
}

static be_status note_missing_leads(const be_corpus *corpus) {
    const char *lead = "";
    for (size_t document = 0; !lead[0] && document < be_corpus_documents(corpus); document++)
        BE_TRY(be_corpus_lead(corpus, document, &lead));
    if (!lead[0])
        note("the corpus holds no text for snippets; build it again from the documents");
    return BE_OK;
}

static be_status search(invocation *call, const ssi_files *files, void *user) {
    searcher *self = user;
    self->files = files;
    self->printer.corpus = files->corpus;
    BE_TRY(choose_documents(self));
    if (self->printer.has_snippets)
        BE_TRY(note_missing_leads(files->corpus));
    self->top = MIN(self->top, be_corpus_documents(files->corpus));
    self->capacity = MIN(MOST_QUERIES_AT_ONCE, (MOST_HITS_AT_ONCE + self->top - 1) / self->top);
    BE_TRY(NEW(self->hits, self->capacity * self->top));
    if (get_text(call, "explain"))
        BE_TRY(NEW(self->options.parts, self->capacity * self->top));
    if (call->json)
        fprintf(call->results, "{\"results\": [");
    BE_TRY(answer_all(self));
    if (call->json)
        fprintf(call->results, "]}\n");
    return BE_OK;
}

static be_status check_usage(const invocation *call) {
    int others = (call->operand_count > 2) + !!get_text(call, "similar") +
                 !!get_text(call, "like") + !!get_text(call, "like-all");
    if (others + !!get_text(call, "queries") > 1)
        return FAIL(BE_ERROR_ARGUMENT,
                    "give only one of TEXT, --queries, --similar, --like and --like-all");
    if (others > 0 && get_text(call, "query-ids"))
        return FAIL(BE_ERROR_ARGUMENT, "--query-ids applies to --queries or standard input");
    if (get_text(call, "trec") &&
        (call->json || get_text(call, "snippets") || get_text(call, "explain")))
        return FAIL(BE_ERROR_ARGUMENT, "--trec has no room for --json, --snippets or --explain");
    return BE_OK;
}

static be_status run(invocation *call) {
    BE_TRY(check_usage(call));
    searcher self = {.call = call,
                     .top = 10,
                     .options = {.size = sizeof self.options,
                                 .keeps_spelling = get_text(call, "no-spelling") != NULL,
                                 .finds_similar = get_text(call, "similar") != NULL},
                     .printer = {.call = call,
                                 .is_trec = get_text(call, "trec") != NULL,
                                 .has_snippets = get_text(call, "snippets") != NULL}};
    BE_TRY(get_count(call, "top", 1, UINT32_MAX, &self.top));
    ssi_needs needs = get_text(call, "like") || get_text(call, "like-all")
                          ? NEEDS_LINK_MODEL
                          : (ssi_needs){self.options.finds_similar, BE_SSI_SEARCH};
    be_status status = use_ssi_model(call, needs, search, &self);
    clear_list(&self.labels);
    clear_list(&self.ids);
    free(self.options.parts);
    free(self.allowed);
    free(self.hits);
    return status;
}

const command ssi_search_command = {
    .name = "ssi search",
    .operands = "MODEL CORPUS [TEXT]",
    .summary = "Find the documents that best suit a text or another document",
    .details = "Each result is a line of query, rank, title and score; CSV if -o ends in .csv. "
               "With no query, it answers "
               "each line of standard input as that comes. Rare words are corrected, with a note.",
    .example = "besteffort ssi search wiki.model wiki.corpus \"volcanic islands\"",
    .fewest_operands = 2,
    .most_operands = SIZE_MAX,
    .file_operands = 2,
    .options = {OPTIONS},
    .run = run,
};
