#include "print.h"
#include "ssi_use.h"

static const option_spec OPTIONS[] = {
    {"links", "FILE", "The held-out links to test on", INPUT_FILE},
    LINK_BASE_OPTION,
    INDEX_OPTION,
    {"max-queries", "N", "Rank for at most this many queries; 0 is all (default: 20000)", SETTING},
    {0},
};

typedef struct request {
    const char *links;
    be_numbering numbering;
    size_t max_queries;
} request;

static json_t *describe(be_ssi_quality quality) {
    return json_pack("{sfsfsf}", "accuracy", quality.accuracy, "map", quality.map, "p10",
                     quality.p10);
}

static be_status evaluate(invocation *call, const ssi_files *files, void *user) {
    static const char *const RANKERS[BE_RANKER_COUNT] = {"model", "tfidf", "tfidf_popularity"};
    const request *asked = user;
    be_links *links;
    be_ssi_quality quality[BE_RANKER_COUNT];
    BE_TRY(be_links_read(files->corpus, asked->links, asked->numbering, &links));
    be_status status = be_ssi_evaluate(files->index, call->team, links, call->runtime.seed,
                                       asked->max_queries, quality);
    be_links_destroy(links);
    BE_TRY(status);
    if (call->json) {
        json_t *facts = describe(quality[BE_RANKER_MODEL]);
        for (size_t ranker = BE_RANKER_TFIDF; ranker < BE_RANKER_COUNT; ranker++)
            json_object_set_new(facts, RANKERS[ranker], describe(quality[ranker]));
        return print_facts(call, facts);
    }
    fprintf(call->results, "%-16s  %8s  %6s  %6s\n", "", "accuracy", "MAP", "P@10");
    for (size_t ranker = 0; ranker < BE_RANKER_COUNT; ranker++)
        fprintf(call->results, "%-16s  %7.2f%%  %6.4f  %6.4f\n", RANKERS[ranker],
                quality[ranker].accuracy, quality[ranker].map, quality[ranker].p10);
    return BE_OK;
}

static be_status run(invocation *call) {
    request asked = {.max_queries = 20000};
    BE_TRY(need_text(call, "links", &asked.links));
    BE_TRY(get_numbering(call, "link-base", &asked.numbering));
    BE_TRY(get_count(call, "max-queries", 0, UINT32_MAX, &asked.max_queries));
    return use_ssi_model(call, true, evaluate, &asked);
}

const command ssi_eval_command = {
    .name = "ssi eval",
    .operands = "MODEL CORPUS",
    .summary = "Measure a model on held-out links, beside two baselines",
    .details =
        "The baselines are untrained: TF-IDF alone, and TF-IDF with a term for how many links "
        "lead to a document.",
    .example = "besteffort ssi eval wiki.model wiki.corpus --links test.tsv",
    .fewest_operands = 2,
    .most_operands = 2,
    .file_operands = 2,
    .options = {OPTIONS},
    .run = run,
};
