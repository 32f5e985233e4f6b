/* Ranks a fixed collection for probes, which never enter it and so cannot affect each other.
 *
 * k-reciprocal encoding encodes a probe as it does an item. For any other method the collection is
 * re-ranked, and a probe takes a weighted mean of its nearest items' new distances. */
#include "base/sort.h"
#include "rerank/plan.h"
#include "rerank/reciprocal.h"
#include "rerank/source.h"

#include <string.h>

enum { PROXIES = 6, ROWS_A_WORKER = 96 };

struct be_gallery {
    be_input_kind kind;
    size_t columns;
    bool is_reranked;
    be_source source; /* Only its features and their metric. */
    uint32_t *classes;
    be_reranking *collection;
    be_reciprocal_code code; /* Without a ranking for the other methods. */
};

static be_status prepare(be_gallery *self, be_rerank_plan *plan, be_team *team) {
    be_rerank_options *options = &plan->options;
    bool encodes = options->method == BE_RERANK_RECIPROCAL && options->iterations == 1;
    self->kind = plan->inputs->kind;
    self->columns = plan->inputs->columns;
    BE_TRY(be_source_create(&self->source, plan->inputs, options->metric, 0, false));
    self->source.input = NULL;
    if (options->classes) {
        BE_TRY(BE_NEW(self->classes, plan->items));
        memcpy(self->classes, options->classes, plan->items * sizeof *self->classes);
    }
    options->classes = NULL;
    options->iterations -= encodes;
    self->is_reranked = options->iterations > 0;
    BE_TRY(be_rerank_as_planned(plan, team, &self->collection));
    return encodes
               ? be_reciprocal_code_create(&self->code, self->collection->ranking, options, team)
               : BE_OK;
}

be_status be_gallery_create(const be_rerank_input *collection, const be_rerank_options *options,
                            be_team *team, be_gallery **gallery) {
    BE_REQUIRE(gallery);
    BE_TRY(BE_NEW(*gallery, 1));
    be_rerank_plan plan;
    be_status status = be_rerank_plan_create(&plan, &collection, 1, options);
    if (status == BE_OK)
        status = prepare(*gallery, &plan, team);
    free(plan.inputs);
    if (status != BE_OK) {
        be_gallery_destroy(*gallery);
        *gallery = NULL;
    }
    return status;
}

void be_gallery_destroy(be_gallery *gallery) {
    if (!gallery)
        return;
    be_source_free(&gallery->source);
    free(gallery->classes);
    be_reciprocal_code_free(&gallery->code);
    be_reranking_destroy(gallery->collection);
    free(gallery);
}

typedef struct search {
    const be_gallery *gallery;
    be_rerank_input probes;
    be_source source;
    size_t length;
    uint32_t *lists;
    float *distances;
} search;

static be_status check_probes(const be_gallery *gallery, const be_rerank_input *probes) {
    bool has_features = probes->kind == BE_INPUT_FEATURES && gallery->kind == BE_INPUT_FEATURES;
    be_input_kind matrix =
        gallery->kind == BE_INPUT_SIMILARITIES ? BE_INPUT_SIMILARITIES : BE_INPUT_DISTANCES;
    if (!has_features && probes->kind != matrix)
        return BE_FAIL(BE_ERROR_INPUT, "%s: probes for this collection must be %s", probes->name,
                       gallery->kind == BE_INPUT_FEATURES ? "features or distances"
                       : matrix == BE_INPUT_DISTANCES     ? "distances"
                                                          : "similarities");
    size_t width = has_features ? gallery->columns : gallery->source.width;
    if (probes->columns != width)
        return BE_FAIL(BE_ERROR_INPUT, "%s: has %zu columns, but the collection has %zu %s",
                       probes->name, probes->columns, width, has_features ? "features" : "items");
    if (!probes->values || probes->items == 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s: needs the values of at least one probe", probes->name);
    return BE_OK;
}

static be_status list_nearest(size_t first, size_t end, void *scratch, void *user) {
    const search *job = user;
    const be_source *source = &job->source;
    bool has_similarities = job->probes.kind == BE_INPUT_SIMILARITIES;
    uint64_t *keys = scratch;
    for (size_t probe = source->first + first; probe < source->first + end; probe++) {
        const float *row = be_source_row(source, probe);
        uint32_t *list = job->lists + probe * job->length;
        float *distances = job->distances + probe * job->length;
        be_select_nearest(row, has_similarities ? -1 : 1, source->width, job->length, keys);
        for (size_t position = 0; position < job->length; position++) {
            list[position] = (uint32_t)keys[position];
            /* A collection of lists has positions for distances. */
            distances[position] =
                job->gallery->kind == BE_INPUT_LISTS ? (float)position + 1 : row[list[position]];
            if (has_similarities)
                BE_TRY(be_distance_from_similarity(source, probe, list[position],
                                                   &distances[position]));
        }
    }
    return BE_OK;
}

/* The weights fall with the square of the rank, so that the nearest outweighs all the others. */
static void borrow_distances(const be_ranking *ranking, const uint32_t *list, float *distances) {
    size_t length = ranking->length, proxies = be_min(PROXIES, length);
    float total = 0;
    for (size_t rank = 1; rank <= proxies; rank++)
        total += 1 / (float)(rank * rank);
    memset(distances, 0, length * sizeof *distances);
    for (size_t rank = 1; rank <= proxies; rank++) {
        size_t proxy = list[rank - 1];
        const float *theirs = ranking->distances + proxy * length;
        float weight = 1 / (float)(rank * rank) / total, largest = ranking->largest[proxy];
        for (size_t position = 0; position < length; position++) {
            uint32_t slot = be_slot_of(ranking, proxy, list[position]);
            distances[position] += weight * (slot == BE_NO_SLOT ? largest : theirs[slot]);
        }
    }
}

static be_status rerank_probes(size_t first, size_t end, void *scratch, void *user) {
    const search *job = user;
    const be_gallery *gallery = job->gallery;
    size_t length = job->length;
    uint64_t *keys = scratch;
    float *updated = (float *)(keys + 2 * length);
    uint32_t *before = (uint32_t *)(updated + length);
    for (size_t probe = first; probe < end; probe++) {
        uint32_t *list = job->lists + probe * length;
        float *distances = job->distances + probe * length;
        memcpy(before, list, length * sizeof *list);
        memcpy(updated, distances, length * sizeof *distances);
        if (gallery->code.ranking)
            be_reciprocal_update_probe(&gallery->code, before, updated, before + length);
        else
            borrow_distances(gallery->collection->ranking, before, updated);
        for (size_t position = 0; position < length; position++)
            keys[position] = (uint64_t)be_float_order(updated[position]) << 32 | position;
        be_sort_list(keys, keys + length, length);
        for (size_t position = 0; position < length; position++) {
            list[position] = before[(uint32_t)keys[position]];
            distances[position] = updated[(uint32_t)keys[position]];
        }
    }
    return BE_OK;
}

static be_status note_strangers(const be_gallery *gallery, const uint32_t *classes, size_t probes) {
    size_t items = gallery->source.width, strangers = 0;
    bool *is_known;
    BE_TRY(BE_NEW(is_known, items));
    for (size_t item = 0; item < items; item++)
        is_known[gallery->classes[item]] = true;
    for (size_t probe = 0; probe < probes; probe++)
        strangers += classes[probe] >= items || !is_known[classes[probe]];
    free(is_known);
    if (strangers > 0)
        be_note("the measures leave out %zu of the %zu probes, whose class no item has", strangers,
                probes);
    return BE_OK;
}

static be_status rank(search *job, const uint32_t *classes, be_team *team, be_probe_lists *result) {
    const be_gallery *gallery = job->gallery;
    size_t probes = job->probes.items, items = gallery->source.width;
    size_t length = job->length = gallery->collection->ranking->length;
    *result = (be_probe_lists){.probes = probes, .items = items, .length = length};
    result->lists = job->lists = be_allocate_untouched(be_times(probes, length), sizeof(uint32_t));
    result->distances = job->distances =
        be_allocate_untouched(be_times(probes, length), sizeof(float));
    if (!job->lists || !job->distances)
        return BE_ERROR_MEMORY;
    size_t block = be_min(ROWS_A_WORKER * be_team_size(team), probes);
    BE_TRY(be_source_create_for_probes(&job->source, &job->probes, &gallery->source, block));
    for (size_t first = 0; first < probes; first += block) {
        size_t count = be_min(block, probes - first);
        BE_TRY(be_source_read(&job->source, team, first, count));
        BE_TRY(be_for_rows(team, count, 4 * length * sizeof(uint64_t), list_nearest, job));
    }
    be_lists lists = {probes, items, length, job->lists};
    BE_TRY(be_measure_retrieval(lists, classes, gallery->classes, team, &result->before));
    size_t scratch = length * (2 * sizeof(uint64_t) + sizeof(float) + sizeof(uint32_t)) +
                     (gallery->code.ranking ? be_reciprocal_scratch_size(items) : 0);
    if (gallery->is_reranked || gallery->code.ranking)
        BE_TRY(be_for_rows(team, probes, scratch, rerank_probes, job));
    BE_TRY(be_measure_retrieval(lists, classes, gallery->classes, team, &result->after));
    be_warn_if_worse(result->before, result->after);
    return classes ? note_strangers(gallery, classes, probes) : BE_OK;
}

be_status be_gallery_rank(const be_gallery *gallery, const be_rerank_input *probes,
                          const uint32_t *classes, be_team *team, be_probe_lists **result) {
    BE_REQUIRE(result);
    *result = NULL;
    BE_REQUIRE(gallery);
    search job = {.gallery = gallery};
    BE_TRY(be_adopt_struct(&job.probes, sizeof job.probes, probes, "be_rerank_input"));
    job.probes.name = job.probes.name ? job.probes.name : "the probes";
    BE_TRY(check_probes(gallery, &job.probes));
    if (classes && !gallery->classes)
        return BE_FAIL(BE_ERROR_ARGUMENT, "the probes have classes, but the collection has none");
    BE_TRY(BE_NEW(*result, 1));
    be_status status = rank(&job, classes, team, *result);
    be_source_free(&job.source);
    if (status != BE_OK) {
        be_probe_lists_destroy(*result);
        *result = NULL;
    }
    return status;
}

void be_probe_lists_destroy(be_probe_lists *result) {
    if (!result)
        return;
    free((void *)result->lists);
    free((void *)result->distances);
    free(result);
}
