#include "rerank/reciprocal.h"

#include <math.h>

/* The items that have `item` among their first `depth` neighbours, and are among its own. It is one
 * of them. */
static size_t find_reciprocal(const be_ranking *ranking, uint32_t item, size_t depth,
                              uint32_t *found) {
    size_t count = 0;
    for (size_t position = 0; position <= depth; position++) {
        uint32_t other = found[count] = be_list_of(ranking, item)[position], is_mutual = 0;
        const uint32_t *theirs = be_list_of(ranking, other);
        for (size_t i = 0; i <= depth; i++)
            is_mutual |= theirs[i] == item;
        count += is_mutual;
    }
    return count;
}

static void find_close(const void *user, uint32_t item, be_row_sum *sum) {
    const be_reciprocal_code *code = user;
    uint32_t found[BE_MOST_NEIGHBORS + 1];
    /* The authors' program rounds a half to the even number. */
    size_t half = code->neighbors / 2 + (code->neighbors % 4 == 3);
    for (size_t i = 0, count = find_reciprocal(code->ranking, item, half, found); i < count; i++)
        be_row_sum_add(sum, found[i], 1);
}

/* Lists the reciprocal neighbours in an empty sum, and with them the close ones of any of whose
 * close ones they hold more than two thirds. The weights are left to the caller. */
static void enlarge(const be_reciprocal_code *code, const uint32_t *reciprocal, size_t count,
                    be_row_sum *sum) {
    const be_graph *close = &code->close;
    bool joins[BE_MOST_NEIGHBORS + 1];
    for (size_t i = 0; i < count; i++)
        be_row_sum_add(sum, reciprocal[i], 1);
    for (size_t i = 0; i < count; i++) {
        const be_edge *first = be_first_edge(close, reciprocal[i]),
                      *end = be_end_edge(close, reciprocal[i]);
        ptrdiff_t shared = 0;
        for (const be_edge *edge = first; edge < end; edge++)
            shared += sum->weights[edge->item] > 0;
        joins[i] = 3 * shared > 2 * (end - first);
    }
    for (size_t i = 0; i < count; i++)
        for (const be_edge *edge = be_first_edge(close, reciprocal[i]);
             joins[i] && edge < be_end_edge(close, reciprocal[i]); edge++)
            be_row_sum_add(sum, edge->item, 1);
}

static inline float relative_square(float distance, float largest) {
    float share = distance / (largest > 0 ? largest : 1);
    return share * share;
}

/* Turns the relative squares that the sum holds into the vector, whose total is 1 with `others`. */
static void weigh(be_row_sum *sum, float others) {
    float total = others;
    for (size_t i = 0; i < sum->count; i++)
        total += sum->weights[sum->items[i]] = expf(-sum->weights[sum->items[i]]);
    for (size_t i = 0; i < sum->count; i++)
        sum->weights[sum->items[i]] /= total;
}

static void encode(const void *user, uint32_t item, be_row_sum *sum) {
    const be_reciprocal_code *code = user;
    const be_ranking *ranking = code->ranking;
    uint32_t found[BE_MOST_NEIGHBORS + 1];
    enlarge(code, found, find_reciprocal(ranking, item, code->neighbors, found), sum);
    for (size_t i = 0; i < sum->count; i++)
        sum->weights[sum->items[i]] = relative_square(
            be_ranking_distance(ranking, item, sum->items[i]), ranking->largest[item]);
    weigh(sum, 0);
}

/* The local query expansion: adds the vectors of some items, and takes the mean. */
static void add_vectors(const be_reciprocal_code *code, const uint32_t *items, size_t count,
                        be_row_sum *sum) {
    for (const uint32_t *item = items; item < items + count; item++)
        for (const be_edge *edge = be_first_edge(&code->vectors, *item);
             edge < be_end_edge(&code->vectors, *item); edge++)
            be_row_sum_add(sum, edge->item, edge->weight);
    for (size_t i = 0; i < sum->count; i++)
        sum->weights[sum->items[i]] /= (float)code->expansion;
}

static void expand(const void *user, uint32_t item, be_row_sum *sum) {
    const be_reciprocal_code *code = user;
    add_vectors(code, be_list_of(code->ranking, item), code->expansion, sum);
}

be_status be_reciprocal_code_create(be_reciprocal_code *code, const be_ranking *ranking,
                                    const be_rerank_options *options, be_team *team) {
    *code = (be_reciprocal_code){.ranking = ranking,
                                 .neighbors = options->neighbors,
                                 .expansion = options->expansion,
                                 .jaccard_weight = (float)options->jaccard_weight};
    BE_TRY(be_graph_create(&code->close, ranking->items, find_close, code, team));
    BE_TRY(be_graph_create(&code->vectors, ranking->items, encode, code, team));
    BE_TRY(be_graph_create(&code->expanded, ranking->items, expand, code, team));
    return be_graph_transpose(&code->inverted, &code->expanded, ranking->items);
}

void be_reciprocal_code_free(be_reciprocal_code *code) {
    be_graph_free(&code->close);
    be_graph_free(&code->vectors);
    be_graph_free(&code->expanded);
    be_graph_free(&code->inverted);
}

/* For each vector, adds the lesser of its weight of an item and `weight`. Only the overlaps of a
 * list's members are ever cleared or read, so that a short list costs little. */
static inline void add_overlaps(const be_reciprocal_code *code, uint32_t item, float weight,
                                float *overlaps) {
    for (const be_edge *edge = be_first_edge(&code->inverted, item),
                       *end = be_end_edge(&code->inverted, item);
         edge < end; edge++)
        overlaps[edge->item] += edge->weight < weight ? edge->weight : weight;
}

static inline float blend(float overlap, float distance, float largest, float jaccard_weight) {
    float jaccard = 1 - overlap / (2 - overlap);
    return jaccard_weight * (jaccard > 0 ? jaccard : 0) +
           (1 - jaccard_weight) * relative_square(distance, largest);
}

static be_status update_rows(size_t first, size_t end, void *scratch, void *user) {
    const be_reciprocal_code *code = user;
    const be_ranking *ranking = code->ranking;
    size_t length = ranking->length;
    float *overlaps = scratch, jaccard_weight = code->jaccard_weight;
    for (size_t query = first; query < end; query++) {
        const uint32_t *members = ranking->members ? ranking->members + query * length : NULL;
        const float *distances = ranking->distances + query * length;
        float *updated = ranking->updated + query * length, largest = ranking->largest[query];
        for (size_t slot = 0; slot < length; slot++)
            overlaps[members ? members[slot] : slot] = 0;
        for (const be_edge *edge = be_first_edge(&code->expanded, query);
             edge < be_end_edge(&code->expanded, query); edge++)
            add_overlaps(code, edge->item, edge->weight, overlaps);
        for (size_t slot = 0; slot < length; slot++)
            updated[slot] = blend(overlaps[members ? members[slot] : slot], distances[slot],
                                  largest, jaccard_weight);
    }
    return BE_OK;
}

be_status be_update_reciprocal(be_team *team, be_ranking *ranking, const be_update *update) {
    be_reciprocal_code code;
    be_status status = be_reciprocal_code_create(&code, ranking, &update->options, team);
    if (status == BE_OK)
        status =
            be_for_rows(team, ranking->items, ranking->items * sizeof(float), update_rows, &code);
    be_reciprocal_code_free(&code);
    return status;
}

/* A probe is an item's neighbour if it would displace the last of them. */
static size_t find_reciprocal_of_probe(const be_reciprocal_code *code, const uint32_t *list,
                                       const float *distances, uint32_t *found) {
    size_t count = 0;
    for (size_t position = 0; position < code->neighbors; position++) {
        uint32_t item = found[count] = list[position];
        count += distances[position] <=
                 be_ranking_distance(code->ranking, item,
                                     be_list_of(code->ranking, item)[code->neighbors]);
    }
    return count;
}

void be_reciprocal_update_probe(const be_reciprocal_code *code, const uint32_t *list,
                                float *distances, void *scratch) {
    size_t items = code->ranking->items, length = code->ranking->length;
    float *by_item = scratch, largest = distances[length - 1];
    be_row_sum sum = be_row_sum_in(by_item + items, items);
    uint32_t found[BE_MOST_NEIGHBORS] = {0};
    enlarge(code, found, find_reciprocal_of_probe(code, list, distances, found), &sum);
    for (size_t i = 0; i < sum.count; i++)
        by_item[sum.items[i]] = largest;
    for (size_t position = 0; position < length; position++)
        by_item[list[position]] = distances[position];
    for (size_t i = 0; i < sum.count; i++)
        sum.weights[sum.items[i]] = relative_square(by_item[sum.items[i]], largest);
    weigh(&sum, 1); /* The probe's weight of itself, which no item's vector shares. */
    add_vectors(code, list, code->expansion - 1, &sum);

    float *overlaps = by_item;
    for (size_t position = 0; position < length; position++)
        overlaps[list[position]] = 0;
    for (size_t i = 0; i < sum.count; i++)
        add_overlaps(code, sum.items[i], sum.weights[sum.items[i]], overlaps);
    for (size_t position = 0; position < length; position++)
        distances[position] =
            blend(overlaps[list[position]], distances[position], largest, code->jaccard_weight);
    be_row_sum_clear(&sum);
}
