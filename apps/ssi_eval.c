#include "print.h"
#include "ssi_setup.h"
#include "ssi_use.h"

static const option_spec OPTIONS[] = {
    {"links", "FILE", "The held-out links to test on", INPUT_FILE},
    LINK_BASE_OPTION,
    QUERIES_OPTION,
    QUERY_IDS_OPTION,
    {"qrels", "FILE", "BEIR's or TREC's judgements of those queries, to test on", INPUT_FILE},
    NO_SPELLING_OPTION,
    INDEX_OPTION,
    {"max-queries", "N",
     "Rank for a sample of this many queries; 0 is all (default: 20000, or fewer with --links on a "
     "large corpus)",
     SETTING},
    {0},
};

/* Link prediction ranks every document three times for each query, so its sample shrinks as the
 * corpus grows. */
enum { MOST_QUERIES = 20000, FEWEST_QUERIES = 500, MOST_SCORES = 1000000000 };

typedef struct request {
    const char *links;
    be_numbering numbering;
    be_ssi_search_options options;
    double start;
} request;

static json_t *describe(be_ssi_quality quality) {
    return json_pack("{sfsfsf}", "accuracy", quality.accuracy, "map", quality.map, "p10",
                     quality.p10);
}

static be_status evaluate(invocation *call, const ssi_files *files, void *user) {
    static const char *const RANKERS[BE_RANKER_COUNT] = {"model", "tfidf", "tfidf_popularity"};
    request *asked = user;
    be_links *links;
    be_ssi_quality quality[BE_RANKER_COUNT];
    BE_TRY(be_links_read(files->corpus, asked->links, asked->numbering, &links));
    if (!get_text(call, "max-queries"))
        asked->options.max_queries = MIN(
            MOST_QUERIES, MAX(FEWEST_QUERIES, MOST_SCORES / be_corpus_documents(files->corpus)));
    asked->start = seconds_now();
    be_status status = be_ssi_evaluate_with(files->index, call->team, &asked->options, links,
                                            call->runtime.seed, quality);
    print_status("");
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

static json_t *describe_relevance(be_ssi_relevance one) {
    return json_pack("{sfsfsfsf}", "ndcg10", one.ndcg10, "map", one.map, "mrr", one.mrr,
                     "recall100", one.recall100);
}

static be_status evaluate_queries(invocation *call, const ssi_files *files, void *user) {
    request *asked = user;
    be_judgements *judgements;
    be_ssi_relevance results[] = {{.size = sizeof *results}, {.size = sizeof *results}};
    BE_TRY(be_judgements_read(files->corpus, get_text(call, "queries"), get_text(call, "qrels"),
                              &judgements));
    size_t queries = be_judgements_queries(judgements);
    if (asked->options.max_queries > 0)
        queries = MIN(queries, asked->options.max_queries);
    asked->start = seconds_now();
    be_status status = be_ssi_evaluate_queries(files->index, call->team, &asked->options,
                                               judgements, &results[0], &results[1]);
    print_status("");
    be_judgements_destroy(judgements);
    BE_TRY(status);
    if (call->json) {
        json_t *facts = describe_relevance(results[0]);
        if (json_object_update_new(facts, json_pack("{sIso}", "queries", (json_int_t)queries,
                                                    "bm25", describe_relevance(results[1]))) != 0)
            exit_for_memory();
        return print_facts(call, facts);
    }
    char heading[32];
    format_text(heading, sizeof heading, "%zu %s", queries, queries == 1 ? "query" : "queries");
    fprintf(call->results, "%-16s  %7s  %6s  %6s  %10s\n", heading, "nDCG@10", "MAP", "MRR",
            "recall@100");
    for (size_t i = 0; i < LENGTH(results); i++)
        fprintf(call->results, "%-16s  %7.4f  %6.4f  %6.4f  %10.4f\n", i == 0 ? "model" : "bm25",
                results[i].ndcg10, results[i].map, results[i].mrr, results[i].recall100);
    return BE_OK;
}

static be_status run_on_queries(invocation *call, request *asked) {
    const char *path;
    BE_TRY(need_text(call, "queries", &path));
    BE_TRY(need_text(call, "qrels", &path));
    if (get_text(call, "links") || get_text(call, "link-base"))
        return FAIL(BE_ERROR_ARGUMENT, "--links and --link-base do not go with --queries");
    return use_ssi_model(call, (ssi_needs){true, BE_SSI_SEARCH}, evaluate_queries, asked);
}

static be_status run(invocation *call) {
    request asked = {.links = get_text(call, "links"),
                     .options = {.size = sizeof asked.options,
                                 .keeps_spelling = get_text(call, "no-spelling") != NULL,
                                 .max_queries = MOST_QUERIES,
                                 .on_progress = call->quiet ? NULL : show_share,
                                 .progress_user = &asked.start}};
    BE_TRY(get_count(call, "max-queries", 0, UINT32_MAX, &asked.options.max_queries));
    if (get_text(call, "queries") || get_text(call, "qrels"))
        return run_on_queries(call, &asked);
    if (!get_text(call, "links"))
        return FAIL(BE_ERROR_ARGUMENT, "--links is required, or else --queries with --qrels");
    if (get_text(call, "no-spelling") || get_text(call, "query-ids"))
        return FAIL(BE_ERROR_ARGUMENT, "--no-spelling and --query-ids apply to --queries");
    BE_TRY(get_numbering(call, "link-base", &asked.numbering));
    return use_ssi_model(call, NEEDS_LINK_MODEL, evaluate, &asked);
}

const command ssi_eval_command = {
    .name = "ssi eval",
    .operands = "MODEL CORPUS",
    .summary = "Measure a model on judged queries or held-out links, beside baselines",
    .details = "On queries, it gives the measures of trec_eval, beside those of BM25. On links, "
               "the baselines are TF-IDF alone, and TF-IDF with a term for how many links "
               "lead to a document.",
    .example =
        "besteffort ssi eval wiki.model wiki.corpus --queries queries.jsonl --qrels test.tsv",
    .fewest_operands = 2,
    .most_operands = 2,
    .file_operands = 2,
    .options = {OPTIONS},
    .run = run,
};
