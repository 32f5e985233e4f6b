#include "print.h"
#include "tables.h"

#include <string.h>

enum { MOST_INPUTS = 64, MOST_QUERIES = 100 };

static const option_spec OPTIONS[] = {
    {"method", "NAME", "rlsim (default), lhrr, reciprocal, contextual, spaces or none", SETTING},
    {"input", "KIND", "distances, similarities, lists or features (default: told by content)",
     SETTING},
    {"metric", "NAME", "For features: euclidean (default) or cosine", SETTING},
    {"names", "FILE", "The items' names, one on each line", INPUT_FILE},
    {"classes", "FILE", "name:class lines, or a label for each item; gives the measures",
     INPUT_FILE},
    {"probes", "FILE",
     "New items, as feature rows or distances to the collection; each gets a list of its items",
     INPUT_FILE},
    {"probe-classes", "FILE", "The probes' classes, by name or in their order; gives the measures",
     INPUT_FILE},
    {"top", "L", "Keep only each item's L nearest, in memory that grows as N x L", SETTING},
    {"iterations", "T",
     "Default: 3 for rlsim, 2 for lhrr, 1 for reciprocal, 5 for contextual, 10 for spaces",
     SETTING},
    {"neighbors", "K",
     "At the start. Default: 15 for rlsim, 18 for lhrr, 20 for reciprocal, 7 for contextual, 1 for "
     "spaces",
     SETTING},
    {"lambda", "X",
     "rlsim: the last position that is compared (default: 700). reciprocal: the weight of the "
     "original distance (default: 0.3)",
     SETTING},
    {"expansion", "K", "reciprocal: how many items' vectors are averaged (default: 6)", SETTING},
    {"measure", "NAME",
     "rlsim: intersection (default), jaccard, jaccard-k, rbo, spearman, kendall, weighted-kendall "
     "or goodman",
     SETTING},
    {"context", "L", "contextual: the side of a context image (default: 25)", SETTING},
    {"votes", "HOW", "contextual: exact (default), or racy, which may lose some", SETTING},
    DEVICE_OPTION,
    {"cpu-steps", "LIST", "Keep these off the device: initialize, update, normalize, sort",
     SETTING},
    {"length", "N", "Write only the first N of each list", SETTING},
    {"distances", "FILE", "Write the new distances: .npy, .csv or text", OUTPUT_FILE},
    {"html", "FILE", "Write a page of some queries' lists, before and after", OUTPUT_FILE},
    {"images", "DIR", "Where the page finds each name's image (default: beside --names)", SETTING},
    {"queries", "LIST", "The page's queries, by name or number (default: those that change most)",
     SETTING},
    {0},
};

static const char *const METHODS[] = {"rlsim",      "lhrr",   "reciprocal",
                                      "contextual", "spaces", "none"};
static const be_rerank_method METHOD_OF[] = {BE_RERANK_RLSIM,      BE_RERANK_LHRR,
                                             BE_RERANK_RECIPROCAL, BE_RERANK_CONTEXTUAL,
                                             BE_RERANK_SPACES,     BE_RERANK_NONE};
static const char *const STEPS[] = {"initialize", "update", "normalize", "sort"};

typedef struct job {
    be_rerank_options options;
    size_t method, kind, length, queries[MOST_QUERIES], query_count;
    be_collection *collection;
    be_rerank_input *inputs[MOST_INPUTS];
    be_reranking *result;

    be_rerank_input *probes;
    be_collection *probe_classes;
    be_gallery *gallery;
    be_probe_lists *probe_lists;
} job;

static be_status refuse_strays(const invocation *call, const job *self) {
    be_rerank_method method = self->options.method;
    static const char *const NEEDS[][2] = {{"images", "html"},
                                           {"queries", "html"},
                                           {"cpu-steps", "device"},
                                           {"probe-classes", "probes"},
                                           {"probe-classes", "classes"}};
    const struct {
        const char *option;
        bool applies;
    } uses[] = {{"lambda", method == BE_RERANK_RLSIM || method == BE_RERANK_RECIPROCAL},
                {"expansion", method == BE_RERANK_RECIPROCAL},
                {"measure", method == BE_RERANK_RLSIM},
                {"context", method == BE_RERANK_CONTEXTUAL},
                {"votes", method == BE_RERANK_CONTEXTUAL},
                {"iterations", method != BE_RERANK_NONE},
                {"neighbors", method != BE_RERANK_NONE}};
    for (size_t i = 0; i < LENGTH(uses); i++)
        if (get_text(call, uses[i].option) && !uses[i].applies)
            return FAIL(BE_ERROR_ARGUMENT, "--%s does not apply to --method %s", uses[i].option,
                        METHODS[self->method]);
    for (size_t i = 0; i < LENGTH(NEEDS); i++)
        if (get_text(call, NEEDS[i][0]) && !get_text(call, NEEDS[i][1]))
            return FAIL(BE_ERROR_ARGUMENT, "--%s applies to --%s", NEEDS[i][0], NEEDS[i][1]);
    bool has_probes = get_text(call, "probes");
    if (has_probes && (call->operand_count > 1 || get_text(call, "html")))
        return FAIL(BE_ERROR_ARGUMENT, "--probes takes one input, and no --html");
    if (!call->output && !get_text(call, has_probes ? "probe-classes" : "classes") &&
        !get_text(call, "distances") && !get_text(call, "html"))
        return FAIL(BE_ERROR_ARGUMENT, "-o is required, unless %s is given",
                    has_probes ? "--probe-classes or --distances"
                               : "--classes, --distances or --html");
    return BE_OK;
}

static be_status read_options(const invocation *call, job *self) {
    static const char *const KINDS[] = {"auto", "distances", "similarities", "lists", "features"};
    static const char *const MEASURES[] = {
        "intersection", "jaccard", "jaccard-k",        "rbo",
        "spearman",     "kendall", "weighted-kendall", "goodman"};
    static const char *const METRICS[] = {"euclidean", "cosine"}, *const VOTES[] = {"exact",
                                                                                    "racy"};
    size_t measure = 0, metric = 0, votes = 0;
    BE_TRY(get_choice(call, "method", METHODS, LENGTH(METHODS), &self->method));
    BE_TRY(get_choice(call, "input", KINDS, LENGTH(KINDS), &self->kind));
    BE_TRY(get_choice(call, "measure", MEASURES, LENGTH(MEASURES), &measure));
    BE_TRY(get_choice(call, "metric", METRICS, LENGTH(METRICS), &metric));
    BE_TRY(get_choice(call, "votes", VOTES, LENGTH(VOTES), &votes));
    be_rerank_options *options = &self->options;
    *options = (be_rerank_options){sizeof *options, METHOD_OF[self->method],
                                   .measure = (be_list_measure)measure, .metric = (be_metric)metric,
                                   .racy_votes = votes};
    const struct {
        const char *name;
        size_t *value;
    } counts[] = {{"top", &options->top},
                  {"iterations", &options->iterations},
                  {"neighbors", &options->neighbors},
                  {"expansion", &options->expansion},
                  {"context", &options->context},
                  {"length", &self->length}};
    for (size_t i = 0; i < LENGTH(counts); i++)
        BE_TRY(get_count(call, counts[i].name, 1, UINT32_MAX, counts[i].value));
    double original_weight = 0;
    BE_TRY(options->method == BE_RERANK_RECIPROCAL
               ? get_real(call, "lambda", BE_RANGE_SHARE, &original_weight)
               : get_count(call, "lambda", 1, UINT32_MAX, &options->lambda));
    options->jaccard_weight = get_text(call, "lambda") ? 1 - original_weight : 0;
    char word[PATH_MAX];
    for (const char *list = get_text(call, "cpu-steps"); take_from_list(&list, word);) {
        size_t step;
        BE_TRY(be_option_choice("cpu-steps", word, STEPS, LENGTH(STEPS), &step));
        options->cpu_steps |= 1U << step;
    }
    return refuse_strays(call, self);
}

/* A name wins over a number. */
static bool find_item(const job *self, const char *word, size_t *item) {
    const be_collection *collection = self->collection;
    size_t items = self->inputs[0]->items;
    for (*item = 0; collection->names && *item < collection->items; ++*item)
        if (strcmp(collection->names[*item], word) == 0)
            return *item < items;
    return be_option_count("queries", word, 0, items - 1, item) == BE_OK;
}

static be_status find_queries(const invocation *call, job *self) {
    char word[PATH_MAX];
    for (const char *list = get_text(call, "queries"); take_from_list(&list, word);) {
        size_t item;
        if (!find_item(self, word, &item) || self->query_count == MOST_QUERIES)
            return FAIL(BE_ERROR_ARGUMENT,
                        "--queries takes up to %d names or numbers of items, not '%s'",
                        MOST_QUERIES, word);
        self->queries[self->query_count++] = item;
    }
    return BE_OK;
}

static be_status read_inputs(invocation *call, job *self) {
    be_samples_recipe table = {0};
    bool has_features = false;
    BE_TRY(get_table_options(call, &table));
    BE_TRY(
        be_collection_read(get_text(call, "names"), get_text(call, "classes"), &self->collection));
    for (size_t i = 0; i < call->operand_count; i++) {
        table.path = call->operands[i];
        BE_TRY(be_rerank_input_read(&table, (be_input_kind)self->kind, self->collection, call->team,
                                    &self->inputs[i]));
        has_features |= self->inputs[i]->kind == BE_INPUT_FEATURES;
    }
    if (get_text(call, "metric") && !has_features)
        return FAIL(BE_ERROR_ARGUMENT, "--metric applies to features");
    if ((table.path = get_text(call, "probes")))
        BE_TRY(be_probes_read(&table, self->inputs[0], self->collection, &self->probes));
    const char *classes = get_text(call, "probe-classes");
    if (classes)
        BE_TRY(
            be_probe_classes_read(classes, self->probes, self->collection, &self->probe_classes));
    return find_queries(call, self);
}

static json_t *describe_quality(be_retrieval_quality quality) {
    return isnan(quality.map) ? NULL
                              : json_pack("{sfsfsf}", "map", quality.map, "p20", quality.p20,
                                          "bullseye", quality.bullseye);
}

static json_t *describe(const invocation *call, const job *self) {
    const be_reranking *result = self->result;
    json_t *steps = call->json ? json_object() : NULL;
    double compute = 0, transfer = 0;
    for (size_t step = 0; step < BE_STEP_COUNT; step++) {
        const be_step_time *time = &result->steps[step];
        compute += time->compute_seconds;
        transfer += time->transfer_seconds;
        json_object_set_new(
            steps, STEPS[step],
            json_pack("{sosfsf}", "device",
                      json_text(time->is_on_device ? be_device_name(call->device) : "cpu"),
                      "compute_seconds", time->compute_seconds, "transfer_seconds",
                      time->transfer_seconds));
    }
    return json_pack("{sssIsIsIso*so*sosfsfsfso*}", "method", METHODS[self->method], "items",
                     (json_int_t)be_ranking_items(result->ranking), "length",
                     (json_int_t)be_ranking_length(result->ranking), "iterations",
                     (json_int_t)result->iterations, "before", describe_quality(result->before),
                     "after", describe_quality(result->after), "device",
                     json_text(be_device_name(call->device)), "compute_seconds", compute,
                     "transfer_seconds", transfer, "startup_seconds", result->startup_seconds,
                     "steps", steps);
}

static be_status write_results(const invocation *call, const job *self) {
    const be_ranking *ranking = self->result->ranking;
    if (call->output)
        BE_TRY(be_ranking_write_lists(ranking, call->team, self->length, call->output));
    if (get_text(call, "distances"))
        BE_TRY(be_ranking_write_distances(ranking, get_text(call, "distances")));
    char beside_names[PATH_MAX] = ".";
    if (get_text(call, "names"))
        find_folder(get_text(call, "names"), beside_names);
    if (get_text(call, "html"))
        BE_TRY(be_reranking_write_page(self->result, self->collection,
                                       get_text(call, "images") ? get_text(call, "images")
                                                                : beside_names,
                                       self->queries, self->query_count, get_text(call, "html")));
    return print_facts(call, add_device_costs(call, describe(call, self)));
}

static be_status rank_for_probes(const invocation *call, job *self) {
    BE_TRY(be_gallery_create(self->inputs[0], &self->options, call->team, &self->gallery));
    BE_TRY(be_gallery_rank(self->gallery, self->probes,
                           self->probe_classes ? self->probe_classes->classes : NULL, call->team,
                           &self->probe_lists));
    const be_probe_lists *result = self->probe_lists;
    if (call->output)
        BE_TRY(be_probe_lists_write(result, call->team, self->length, call->output));
    if (get_text(call, "distances"))
        BE_TRY(be_probe_lists_write_distances(result, get_text(call, "distances")));
    return print_facts(
        call, json_pack("{sssIsIsIso*so*so}", "method", METHODS[self->method], "items",
                        (json_int_t)result->items, "probes", (json_int_t)result->probes, "length",
                        (json_int_t)result->length, "before", describe_quality(result->before),
                        "after", describe_quality(result->after), "device",
                        json_text(be_device_name(call->device))));
}

static be_status rerank(invocation *call, job *self) {
    BE_TRY(read_options(call, self));
    BE_TRY(need_team(call));
    BE_TRY(need_device(call));
    BE_TRY(read_inputs(call, self));
    self->options.classes = self->collection->classes;
    self->options.device = call->device;
    if (self->probes)
        return rank_for_probes(call, self);
    BE_TRY(be_rerank((const be_rerank_input *const *)self->inputs, call->operand_count,
                     &self->options, call->team, &self->result));
    return write_results(call, self);
}

static be_status run(invocation *call) {
    job self = {0};
    be_status status = rerank(call, &self);
    be_reranking_destroy(self.result);
    be_probe_lists_destroy(self.probe_lists);
    be_gallery_destroy(self.gallery);
    be_collection_destroy(self.probe_classes);
    be_rerank_input_destroy(self.probes);
    for (size_t i = 0; i < MOST_INPUTS; i++)
        be_rerank_input_destroy(self.inputs[i]);
    be_collection_destroy(self.collection);
    return status;
}

const command rerank_command = {
    .name = "rerank",
    .operands = "INPUT...",
    .summary = "Improve ranked lists by what they say of each other",
    .details = "An input is a square matrix, ranked lists or feature vectors, in UDLF's text, CSV, "
               ".npy or "
               "IDX. Several are fused. The lists have item numbers from 0, a line for each query.",
    .example = "besteffort rerank distances.txt --method rlsim --names list.txt --classes "
               "classes.txt -o lists.txt",
    .fewest_operands = 1,
    .most_operands = MOST_INPUTS,
    .file_operands = MOST_INPUTS,
    .output = OPTIONAL_FILE,
    .output_help = "The lists to write: text, .csv or .npy",
    .options = {OPTIONS, MATRIX_OPTIONS},
    .run = run,
};
