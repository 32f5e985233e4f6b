#include "rerank/plan.h"

enum { MOST_ITEMS = 1 << 24, MOST_INPUTS = 64, MOST_ITERATIONS = 1000 };

static be_status check_lists(const be_rerank_input *input) {
    uint32_t *seen_in;
    BE_TRY(BE_NEW(seen_in, input->items));
    be_status status = BE_OK;
    for (size_t row = 0; status == BE_OK && row < input->items; row++) {
        for (size_t column = 0; status == BE_OK && column < input->columns; column++) {
            uint32_t item = input->lists[row * input->columns + column];
            const char *fault = item >= input->items         ? "is out of range"
                                : seen_in[item] == row + 1   ? "comes twice in the list"
                                : column == 0 && item != row ? "is first, and not the list's own"
                                                             : NULL;
            if (fault)
                status = BE_FAIL(BE_ERROR_INPUT, "%s: row %zu, column %zu: item %u %s", input->name,
                                 row + 1, column + 1, item, fault);
            else
                seen_in[item] = (uint32_t)row + 1;
        }
    }
    free(seen_in);
    return status;
}

static be_status adopt_input(be_rerank_input *input, const be_rerank_input *given) {
    BE_TRY(be_adopt_struct(input, sizeof *input, given, "be_rerank_input"));
    input->name = input->name ? input->name : "the input";
    bool is_matrix = input->kind == BE_INPUT_DISTANCES || input->kind == BE_INPUT_SIMILARITIES;
    bool is_whole =
        is_matrix ? (input->values || input->read_rows) && input->columns == input->items
        : input->kind == BE_INPUT_LISTS ? input->lists && input->columns <= input->items
                                        : input->kind == BE_INPUT_FEATURES && input->values;
    if (!is_whole || input->columns == 0 || input->items == 0 || input->items > MOST_ITEMS)
        return BE_FAIL(BE_ERROR_INPUT, "%s: needs a kind, values of that shape, and 1 to %d items",
                       input->name, MOST_ITEMS);
    return input->kind == BE_INPUT_LISTS ? check_lists(input) : BE_OK;
}

static size_t length_of(const be_rerank_plan *plan, const be_rerank_input *input) {
    size_t length = input->kind == BE_INPUT_LISTS ? input->columns : input->items;
    return plan->options.top > 0 ? be_min(length, plan->options.top) : length;
}

size_t be_planned_length(const be_rerank_plan *plan, size_t ranking) {
    return plan->rankings > 1 ? length_of(plan, &plan->inputs[ranking]) : plan->length;
}

static be_status fit(const char *option, size_t *value, size_t usual, size_t least, size_t most) {
    if (*value == 0)
        *value = be_min(usual, most);
    else if (*value < least || *value > most)
        return BE_FAIL(BE_ERROR_ARGUMENT,
                       "--%s is %zu, but must be from %zu to %zu with these lists", option, *value,
                       least, most);
    return BE_OK;
}

static be_status fit_parameters(be_rerank_options *options, size_t length) {
    size_t deepest = be_min(length - (options->method != BE_RERANK_RLSIM), BE_MOST_NEIGHBORS);
    size_t first = be_min(be_max(options->neighbors, 1), deepest);
    switch (options->method) {
    case BE_RERANK_RLSIM:
        BE_TRY(fit("iterations", &options->iterations, 3, 1, deepest - first + 1));
        options->lambda = be_min(options->lambda ? options->lambda : 700, length - 1);
        return fit("neighbors", &options->neighbors, 15, 1, deepest - options->iterations + 1);
    case BE_RERANK_SPACES:
        BE_TRY(fit("neighbors", &options->neighbors, 1, 1, deepest));
        return fit("iterations", &options->iterations, 10, 1,
                   deepest > 0 ? deepest - first + 1 : 0);
    case BE_RERANK_CONTEXTUAL:
        BE_TRY(fit("neighbors", &options->neighbors, 7, 1, deepest));
        BE_TRY(fit("context", &options->context, 25, 3, be_min(length, BE_LARGEST_CONTEXT)));
        return fit("iterations", &options->iterations, 5, 1, length >= 3 ? MOST_ITERATIONS : 0);
    case BE_RERANK_LHRR:
        BE_TRY(fit("neighbors", &options->neighbors, 18, 2, be_min(length, BE_MOST_NEIGHBORS)));
        return fit("iterations", &options->iterations, 2, 1, length >= 2 ? MOST_ITERATIONS : 0);
    case BE_RERANK_RECIPROCAL:
        options->jaccard_weight = options->jaccard_weight > 0 ? options->jaccard_weight : 0.7;
        BE_TRY(fit("neighbors", &options->neighbors, 20, 1, deepest));
        BE_TRY(fit("expansion", &options->expansion, 6, 1, be_min(length, BE_MOST_NEIGHBORS)));
        return fit("iterations", &options->iterations, 1, 1, MOST_ITERATIONS);
    case BE_RERANK_OWN:
        return fit("iterations", &options->iterations, 1, 1, MOST_ITERATIONS);
    default:
        options->iterations = 0;
        return BE_OK;
    }
}

static be_status check_memory(const be_rerank_plan *plan) {
    const be_rerank_options *options = &plan->options;
    double items = (double)plan->items, pairs = items * (double)plan->length;
    double arrays = (plan->length < plan->items ? 4 : 2) * (double)plan->rankings +
                    (plan->length < plan->items) + (options->iterations > 0);
    if (options->method == BE_RERANK_RLSIM)
        arrays += options->measure > BE_MEASURE_JACCARD;
    double bytes = 4 * arrays * pairs;
    if (options->method == BE_RERANK_CONTEXTUAL)
        bytes += 8 * pairs * options->racy_votes +
                 (double)plan->rankings * items *
                     (double)(options->context *
                              (8 + options->neighbors * (12 + be_divide_up(options->context, 8))));
    if (options->method == BE_RERANK_LHRR || options->method == BE_RERANK_RECIPROCAL)
        bytes += 16 * items *
                 (double)be_min(plan->items, options->neighbors * (options->method == BE_RERANK_LHRR
                                                                       ? options->neighbors
                                                                       : options->expansion + 1));
    for (size_t i = 0; i < plan->count; i++)
        bytes += plan->inputs[i].kind == BE_INPUT_FEATURES
                     ? 8 * items * (double)plan->inputs[i].columns
                     : 0;
    double limit = (double)be_memory_limit();
    if (bytes <= 0.9 * limit)
        return BE_OK;
    return BE_FAIL(BE_ERROR_MEMORY,
                   "%zu lists of %zu would take %.1f GB, and there are %.1f GB; %s keeps only each "
                   "item's nearest",
                   plan->items, plan->length, bytes / 1e9, limit / 1e9,
                   options->top ? "a lower --top" : "--top 200, say,");
}

static be_status check_options(const be_rerank_options *options, size_t items) {
    if (options->method > BE_RERANK_RECIPROCAL || options->measure > BE_MEASURE_GOODMAN ||
        options->metric > BE_METRIC_COSINE ||
        (options->method == BE_RERANK_OWN) != (options->update != NULL))
        return BE_FAIL(
            BE_ERROR_ARGUMENT,
            "the method, measure or metric is unknown, or an update step lacks BE_RERANK_OWN");
    if (!(options->jaccard_weight >= 0 && options->jaccard_weight <= 1))
        return BE_FAIL(BE_ERROR_ARGUMENT, "jaccard_weight must be from 0 to 1");
    for (size_t i = 0; options->classes && i < items; i++)
        if (options->classes[i] >= items)
            return BE_FAIL(BE_ERROR_ARGUMENT, "item %zu has a class that is out of range", i);
    return BE_OK;
}

be_status be_rerank_plan_create(be_rerank_plan *plan, const be_rerank_input *const *inputs,
                                size_t count, const be_rerank_options *options) {
    *plan = (be_rerank_plan){.count = count};
    be_rerank_options *own = &plan->options;
    BE_TRY(be_adopt_struct(own, sizeof *own, options, "be_rerank_options"));
    if (count == 0 || count > MOST_INPUTS)
        return BE_FAIL(BE_ERROR_ARGUMENT, "re-ranking takes 1 to %d inputs", MOST_INPUTS);
    BE_TRY(BE_NEW(plan->inputs, count));
    plan->rankings = own->method == BE_RERANK_CONTEXTUAL ? count : 1;
    size_t shortest = SIZE_MAX;
    for (be_rerank_input *input = plan->inputs; input < plan->inputs + count; input++) {
        BE_TRY(adopt_input(input, inputs[input - plan->inputs]));
        if (input->items != plan->inputs->items)
            return BE_FAIL(BE_ERROR_INPUT, "%s: has %zu item%s, but %s has %zu%s", input->name,
                           input->items, be_plural(input->items), plan->inputs->name,
                           plan->inputs->items,
                           input->kind == BE_INPUT_FEATURES
                               ? "; to rank a collection for new items, give those as --probes"
                               : "");
        plan->length = be_max(plan->length, length_of(plan, input));
        shortest = be_min(shortest, length_of(plan, input));
    }
    plan->items = plan->inputs->items;
    BE_TRY(check_options(own, plan->items));
    BE_TRY(fit_parameters(own, plan->rankings > 1 ? shortest : plan->length));
    return check_memory(plan);
}
