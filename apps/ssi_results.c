#include "ssi_results.h"

#include "print.h"
#include "ssi_use.h"

/* A run's columns are parted by blanks. An id is found again with underscores for them. */
static void print_trec_id(FILE *output, const char *id) {
    for (; *id; id++)
        putc(*id == ' ' ? '_' : *id, output);
}

static void print_trec(const result_printer *self, search_result result) {
    FILE *output = self->call->results;
    print_trec_id(output, result.query_id);
    fputs(" Q0 ", output);
    print_trec_id(output, be_corpus_id(self->corpus, result.hit.document));
    /* With fewer digits, trec_eval would see ties where there are none. */
    fprintf(output, " %zu %.9g besteffort\n", result.rank, (double)result.hit.score);
}

static json_t *describe_parts(const be_ssi_parts *parts) {
    json_t *object = json_object();
    for (size_t i = 0; parts->names[i]; i++)
        if (json_object_set_new(object, parts->names[i], json_finite(parts->values[i])) != 0)
            exit_for_memory();
    return object;
}

static be_status print_object(const result_printer *self, search_result result, const char *lead) {
    size_t document = result.hit.document;
    fputs(self->printed > 0 ? ", " : "", self->call->results);
    return print_json(self->call, json_pack("{ss sI ss sf ss ss so* ss*}", "query", result.query,
                                            "rank", (json_int_t)result.rank, "title",
                                            be_corpus_title(self->corpus, document), "score",
                                            (double)result.hit.score, "query_id", result.query_id,
                                            "id", be_corpus_id(self->corpus, document), "parts",
                                            result.parts ? describe_parts(result.parts) : NULL,
                                            "snippet", lead));
}

static void print_header(const result_printer *self, const be_ssi_parts *parts) {
    FILE *output = self->call->results;
    if (results_are_csv(self->call)) {
        fputs("query,rank,title,score", output);
        for (size_t i = 0; parts && parts->names[i]; i++)
            fprintf(output, ",%s", parts->names[i]);
        fputs(self->has_snippets ? ",snippet\n" : "\n", output);
    } else if (results_are_on_a_terminal(self->call)) {
        fprintf(output, "query\trank\ttitle\tscore%s%s\n", parts ? "\tparts" : "",
                self->has_snippets ? "\tsnippet" : "");
    }
}

static void print_columns(const result_printer *self, search_result result, const char *lead) {
    FILE *output = self->call->results;
    bool is_csv = results_are_csv(self->call);
    char separator = is_csv ? ',' : '\t';
    if (self->printed == 0)
        print_header(self, result.parts);
    print_cell(self->call, result.query, '\t');
    fprintf(output, "%zu%c", result.rank, separator);
    print_cell(self->call, title_or_id(self->corpus, result.hit.document), '\t');
    fprintf(output, "%.7g", (double)result.hit.score);
    for (size_t i = 0; result.parts && result.parts->names[i]; i++)
        if (is_csv)
            fprintf(output, ",%.4f", (double)result.parts->values[i]);
        else
            fprintf(output, "%c%s=%.4f", i == 0 ? '\t' : ' ', result.parts->names[i],
                    (double)result.parts->values[i]);
    putc(lead ? separator : '\n', output);
    if (lead)
        print_cell(self->call, lead, '\n');
}

be_status print_result(result_printer *printer, search_result result) {
    const char *lead = NULL;
    if (printer->has_snippets)
        BE_TRY(be_corpus_lead(printer->corpus, result.hit.document, &lead));
    if (printer->call->json)
        BE_TRY(print_object(printer, result, lead));
    else if (printer->is_trec)
        print_trec(printer, result);
    else
        print_columns(printer, result, lead);
    printer->printed++;
    return BE_OK;
}
