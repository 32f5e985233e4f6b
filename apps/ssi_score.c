#include "print.h"
#include "ssi_use.h"

static const option_spec OPTIONS[] = {LINK_BASE_OPTION, INDEX_OPTION, {0}};

static be_status print_scores(const invocation *call, const ssi_files *files, const be_link *pairs,
                              size_t count) {
    if (call->json)
        fprintf(call->results, "{\"scores\": [");
    else if (results_are_csv(call))
        fprintf(call->results, "query,document,score\n");
    else if (results_are_on_a_terminal(call))
        fprintf(call->results, "query\tdocument\tscore\n");
    for (size_t i = 0; i < count; i++) {
        const char *query = title_or_id(files->corpus, pairs[i].source);
        const char *document = title_or_id(files->corpus, pairs[i].target);
        double score = be_ssi_score(files->index, pairs[i].source, pairs[i].target);
        if (isnan(score))
            return BE_ERROR_INPUT; /* The library has said that the index is damaged. */
        if (call->json) {
            fprintf(call->results, "%s", i > 0 ? ", " : "");
            BE_TRY(print_json(
                call, json_pack("{sssssf}", "query", query, "document", document, "score", score)));
        } else {
            print_cell(call, query, '\t');
            print_cell(call, document, '\t');
            fprintf(call->results, "%.7g\n", score);
        }
    }
    if (call->json)
        fprintf(call->results, "]}\n");
    return BE_OK;
}

static be_status score(invocation *call, const ssi_files *files, void *numbering) {
    be_link *pairs;
    size_t count;
    BE_TRY(be_pairs_read(files->corpus, call->operands[2], *(be_numbering *)numbering, &pairs,
                         &count));
    be_status status = print_scores(call, files, pairs, count);
    be_free(pairs);
    return status;
}

static be_status run(invocation *call) {
    be_numbering numbering = BE_UNNUMBERED;
    BE_TRY(get_numbering(call, "link-base", &numbering));
    return use_ssi_model(call, NEEDS_LINK_MODEL, score, &numbering);
}

const command ssi_score_command = {
    .name = "ssi score",
    .operands = "MODEL CORPUS PAIRS",
    .summary = "Score pairs of documents",
    .details = "PAIRS has two titles or ids on each line, as a link list does. Each gives a line "
               "of query, document and score, in the same order.",
    .example = "besteffort ssi score wiki.model wiki.corpus pairs.tsv",
    .fewest_operands = 3,
    .most_operands = 3,
    .file_operands = 3,
    .options = {OPTIONS},
    .run = run,
};
