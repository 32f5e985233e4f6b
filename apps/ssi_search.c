#include "print.h"
#include "ssi_use.h"

#include <string.h>
#include <unistd.h>

enum { MOST_QUERIES_AT_ONCE = 1024, MOST_HITS_AT_ONCE = 1 << 20 };

static const option_spec OPTIONS[] = {
    {"queries", "FILE", "Search for each line of this file", INPUT_FILE},
    {"like", "TITLE", "Find the documents most like this one", SETTING},
    {"like-all", NULL, "Do that for every document", SETTING},
    {"top", "K", "Results for each query (default: 10)", SETTING},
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
    text_list labels;
    be_ssi_hit *hits;
    size_t printed, answered, unanswered;
    char complaint[256]; /* About the latest query with no answer. */
    char file[PATH_MAX]; /* That the queries come from, or "". */
} searcher;

static be_status print_hit(searcher *self, const char *query, size_t rank, be_ssi_hit hit) {
    const invocation *call = self->call;
    const char *title = be_corpus_title(self->files->corpus, hit.document);
    bool is_first = self->printed++ == 0;
    if (call->json) {
        fprintf(call->results, "%s", is_first ? "" : ", ");
        return print_json(call, json_pack("{sssIsssf}", "query", query, "rank", (json_int_t)rank,
                                          "title", title, "score", (double)hit.score));
    }
    if (is_first && results_are_on_a_terminal(call))
        fprintf(call->results, "query\trank\ttitle\tscore\n");
    fprintf(call->results, "%s\t%zu\t%s\t%.7g\n", query, rank, title, (double)hit.score);
    return BE_OK;
}

static void report_unanswered(searcher *self, size_t q) {
    self->unanswered++;
    format_text(self->complaint, sizeof self->complaint,
                "'%.200s' has no word that the model knows", self->labels.items[q]);
    if (self->file[0])
        note("%s:%zu: %s", self->file, self->line_numbers[q], self->complaint);
}

static be_status answer_queries(searcher *self) {
    size_t count = self->labels.count;
    for (size_t q = 0; q < count; q++)
        if (self->queries[q].document == BE_NO_DOCUMENT)
            self->queries[q].text = self->labels.items[q];
    BE_TRY(be_ssi_search(self->files->index, self->call->team, self->queries, count, self->top,
                         self->hits));
    for (size_t q = 0; q < count; q++) {
        const be_ssi_hit *hits = self->hits + q * self->top;
        if (hits[0].document == BE_NO_DOCUMENT)
            report_unanswered(self, q);
        else
            self->answered++;
        for (size_t i = 0; i < self->top && hits[i].document != BE_NO_DOCUMENT; i++)
            BE_TRY(print_hit(self, self->labels.items[q], i + 1, hits[i]));
    }
    clear_list(&self->labels);
    return self->answered > 0 ? be_outfile_flush(self->call->results_file) : BE_OK;
}

/* The label is the text, unless the query is a document. */
static be_status add_query(searcher *self, const char *label, size_t document) {
    self->queries[self->labels.count] = (be_ssi_query){.document = document};
    BE_TRY(add_to_list(&self->labels, label));
    return self->labels.count == self->capacity ? answer_queries(self) : BE_OK;
}

static be_status add_document(searcher *self, size_t document) {
    return add_query(self, be_corpus_title(self->files->corpus, document), document);
}

static be_status take_line(const be_query_line *line, void *user) {
    searcher *self = user;
    if (!self->file[0])
        format_text(self->file, sizeof self->file, "%s", line->file);
    if (!line->text)
        return answer_queries(self);
    self->line_numbers[self->labels.count] = line->number;
    return add_query(self, line->text, BE_NO_DOCUMENT);
}

static be_status answer_lines(searcher *self, const char *path) {
    if (strcmp(path, "-") == 0 && isatty(STDIN_FILENO))
        note("type a query on each line, and Ctrl-D to end");
    BE_TRY(be_queries_read(path, take_line, self));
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
        status = add_query(self, clean, BE_NO_DOCUMENT);
    be_free(clean);
    free(joined);
    return status;
}

static be_status answer_all(searcher *self) {
    const invocation *call = self->call;
    const be_corpus *corpus = self->files->corpus;
    size_t document;
    if (get_text(call, "like-all")) {
        for (document = 0; document < be_corpus_documents(corpus); document++)
            BE_TRY(add_document(self, document));
        BE_TRY(answer_queries(self));
        if (self->unanswered > 0)
            note("skipped %zu document%s with no word that the model knows", self->unanswered,
                 PLURAL(self->unanswered));
        return BE_OK;
    }
    if (get_text(call, "like")) {
        BE_TRY(be_corpus_find_title(corpus, get_text(call, "like"), &document));
        BE_TRY(add_document(self, document));
    } else if (call->operand_count > 2) {
        BE_TRY(add_operands(self));
    } else {
        return answer_lines(self, get_text(call, "queries") ? get_text(call, "queries") : "-");
    }
    BE_TRY(answer_queries(self));
    return self->answered > 0 ? BE_OK : be_fail(BE_ERROR_INPUT, "%s", self->complaint);
}

static be_status search(invocation *call, const ssi_files *files, void *user) {
    searcher *self = user;
    self->files = files;
    self->top = MIN(self->top, be_corpus_documents(files->corpus));
    self->capacity = MIN(MOST_QUERIES_AT_ONCE, (MOST_HITS_AT_ONCE + self->top - 1) / self->top);
    BE_TRY(NEW(self->hits, self->capacity * self->top));
    if (call->json)
        fprintf(call->results, "{\"results\": [");
    BE_TRY(answer_all(self));
    if (call->json)
        fprintf(call->results, "]}\n");
    return BE_OK;
}

static be_status run(invocation *call) {
    bool likes = get_text(call, "like") || get_text(call, "like-all");
    if ((call->operand_count > 2) + !!get_text(call, "queries") + !!get_text(call, "like") +
            !!get_text(call, "like-all") >
        1)
        return FAIL(BE_ERROR_ARGUMENT, "give only one of TEXT, --queries, --like and --like-all");
    searcher self = {.call = call, .top = 10};
    BE_TRY(get_count(call, "top", 1, UINT32_MAX, &self.top));
    be_status status = use_ssi_model(call, likes, search, &self);
    clear_list(&self.labels);
    free(self.hits);
    return status;
}

const command ssi_search_command = {
    .name = "ssi search",
    .operands = "MODEL CORPUS [TEXT]",
    .summary = "Find the documents that best suit a text or another document",
    .details = "Each result is a line of query, rank, title and score. With no query, it answers "
               "each line of standard input as that comes.",
    .example = "besteffort ssi search wiki.model wiki.corpus \"volcanic islands\"",
    .fewest_operands = 2,
    .most_operands = SIZE_MAX,
    .file_operands = 2,
    .options = {OPTIONS},
    .run = run,
};
