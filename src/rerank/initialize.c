/* The first lists and distances. Only a block of any input's rows is in memory at a time. */
#include "base/sort.h"
#include "device/device.h"
#include "rerank/source.h"

#include <math.h>
#include <string.h>

/* Above this many items, features are ranked by products, and only those kept are measured exactly.
 */
enum { ROUGH_ITEMS = 4096, ROWS_A_WORKER = 96, SMALL_BLOCK_VALUES = 1 << 19 };

typedef struct builder {
    be_ranking *ranking;
    be_source *sources;
    size_t count;
    be_rerank_method method;
    bool is_fusion;
} builder;

/* Items from `keys`, nearest first; with their distances in `values`, by position. */
static void store_row(const be_ranking *ranking, size_t query, uint64_t *keys,
                      const float *values) {
    size_t length = ranking->length, row = query * length;
    float largest = 0;
    for (size_t position = 0; position < length; position++) {
        ranking->lists[row + position] = (uint32_t)keys[position];
        largest = values[position] > largest ? values[position] : largest;
    }
    for (size_t position = 0; ranking->members && position < length; position++)
        keys[position] = keys[position] << 32 | position;
    if (ranking->members)
        be_sort_list(keys, keys + length, length);
    for (uint32_t slot = 0; ranking->members && slot < length; slot++) {
        ranking->members[row + slot] = (uint32_t)(keys[slot] >> 32);
        ranking->slots[row + (uint32_t)keys[slot]] = slot;
    }
    for (size_t position = 0; position < length; position++)
        ranking->distances[row + ranking->slots[row + position]] = values[position];
    ranking->largest[query] = largest;
}

void be_select_nearest(const float *row, float sign, size_t items, size_t length, uint64_t *keys) {
    enum { STRIDE = 32 };
    size_t count = 0, room = be_min(2 * length, items);
    float bar = INFINITY;
    for (; count < room; count++)
        keys[count] = (uint64_t)be_float_order(sign * row[count]) << 32 | count;
    for (size_t first = room; first < items; first += STRIDE) {
        size_t end = be_min(first + STRIDE, items);
        int passing = 0;
        for (size_t item = first; item < end; item++)
            passing |= sign * row[item] < bar;
        for (size_t item = first; passing && item < end; item++) {
            if (count == room) {
                be_sort_list(keys, keys + room, count);
                count = length;
                bar = sign * row[(uint32_t)keys[length - 1]];
            }
            keys[count] = (uint64_t)be_float_order(sign * row[item]) << 32 | item;
            count += sign * row[item] < bar;
        }
    }
    be_sort_list(keys, keys + room, count);
}

static void put_query_first(uint64_t *keys, size_t length, size_t query) {
    for (size_t position = 1; (uint32_t)keys[0] != query && position < length; position++)
        if ((uint32_t)keys[position] == query)
            keys[position] = keys[0];
    keys[0] = query;
}

/* Into the first source's row. */
static be_status fuse(const builder *job, size_t query) {
    size_t items = job->ranking->items;
    float *fused = be_source_row(job->sources, query);
    for (const be_source *source = job->sources; source < job->sources + job->count; source++) {
        float *row = be_source_row(source, query);
        for (size_t i = 0; source->input->kind == BE_INPUT_SIMILARITIES && i < items; i++)
            BE_TRY(be_distance_from_similarity(source, query, i, &row[i]));
        for (size_t i = 0; i < items; i++)
            fused[i] = (row == fused ? 1 : fused[i]) * (1 + row[i]);
    }
    bool subtracts = job->method == BE_RERANK_SPACES;
    for (size_t i = 0; i < items; i++) {
        if (!(fused[i] <= (subtracts ? BE_LARGEST_DISTANCE : 1e36F)))
            return BE_FAIL(BE_ERROR_INPUT,
                           "row %zu, column %zu: the inputs' product is too large; scale them down",
                           query + 1, i + 1);
        fused[i] = subtracts         ? fused[i] - 1
                   : job->count == 2 ? sqrtf(fused[i])
                                     : powf(fused[i], 1 / (float)job->count);
    }
    return BE_OK;
}

static be_status build_row(const builder *job, size_t query, uint64_t *keys, float *values) {
    const be_source *source = job->sources;
    size_t length = job->ranking->length;
    bool has_similarities = job->count == 1 && source->input->kind == BE_INPUT_SIMILARITIES;
    float *row = be_source_row(source, query);
    if (job->count > 1)
        BE_TRY(fuse(job, query));
    if (source->squares)
        row[query] = -1; /* Rounding must not push the query out of its own list. */
    be_select_nearest(row, has_similarities ? -1 : 1, job->ranking->items, length, keys);
    if (source->squares) {
        for (size_t position = 0; position < length; position++) {
            uint32_t item = (uint32_t)keys[position];
            row[item] = be_source_distance(source, query, item);
            keys[position] = (uint64_t)be_float_order(row[item]) << 32 | item;
        }
        be_sort_list(keys, keys + length, length);
    }
    put_query_first(keys, length, query);
    bool takes_positions =
        job->method == BE_RERANK_NONE || (job->method == BE_RERANK_CONTEXTUAL && !job->is_fusion);
    for (size_t position = 0; position < length; position++) {
        values[position] =
            has_similarities && takes_positions ? (float)position : row[(uint32_t)keys[position]];
        if (has_similarities && !takes_positions)
            BE_TRY(be_distance_from_similarity(source, query, (uint32_t)keys[position],
                                               &values[position]));
    }
    store_row(job->ranking, query, keys, values);
    return BE_OK;
}

static be_status build_rows(size_t first, size_t end, void *scratch, void *user) {
    const builder *job = user;
    uint64_t *keys = scratch;
    for (size_t row = first; row < end; row++)
        BE_TRY(build_row(job, job->sources->first + row, keys,
                         (float *)(keys + 4 * job->ranking->length)));
    return BE_OK;
}

static be_status copy_lists(size_t first, size_t end, void *scratch, void *user) {
    const builder *job = user;
    const be_rerank_input *input = job->sources->input;
    uint64_t *keys = scratch;
    float *values = (float *)(keys + 4 * job->ranking->length);
    for (size_t query = first; query < end; query++) {
        for (size_t position = 0; position < job->ranking->length; position++) {
            keys[position] = input->lists[query * input->columns + position];
            values[position] = (float)position;
        }
        store_row(job->ranking, query, keys, values);
    }
    return BE_OK;
}

static bool is_rough(const be_ranking *ranking) {
    return ranking->length < ranking->items && ranking->items > ROUGH_ITEMS;
}

static be_status build(builder *job, const be_rerank_input *inputs, be_metric metric,
                       be_team *team) {
    size_t items = job->ranking->items, length = job->ranking->length;
    size_t scratch = length * (4 * sizeof(uint64_t) + sizeof(float));
    if (job->count == 1 && inputs->kind == BE_INPUT_LISTS) {
        job->sources->input = inputs;
        return be_for_rows(team, items, scratch, copy_lists, job);
    }
    size_t unit = ROWS_A_WORKER * be_team_size(team);
    size_t rows = be_min(be_round_up(be_divide_up(SMALL_BLOCK_VALUES, items), unit), items);
    for (size_t i = 0; i < job->count; i++)
        BE_TRY(be_source_create(&job->sources[i], &inputs[i], metric, rows,
                                job->count == 1 && is_rough(job->ranking)));
    for (size_t first = 0; first < items; first += rows) {
        for (size_t i = 0; i < job->count; i++)
            BE_TRY(be_source_read(&job->sources[i], team, first, be_min(rows, items - first)));
        BE_TRY(be_for_rows(team, be_min(rows, items - first), scratch, build_rows, job));
    }
    return BE_OK;
}

be_status be_ranking_initialize(be_ranking *ranking, const be_rerank_input *inputs, size_t count,
                                const be_rerank_options *options, bool is_fusion, be_team *team) {
    builder job = {ranking, NULL, count, options->method, is_fusion};
    BE_TRY(BE_NEW(job.sources, count));
    be_status status = build(&job, inputs, options->metric, team);
    for (size_t i = 0; i < count; i++)
        be_source_free(&job.sources[i]);
    free(job.sources);
    return status;
}

/* Sending a matrix would take longer than choosing from it here. The device pads the features. */
bool be_device_can_initialize(const be_device *device, const be_rerank_input *inputs,
                              size_t count) {
    return device && device->site.has_exact_floats && count == 1 &&
           inputs->kind == BE_INPUT_FEATURES &&
           (inputs->items + 96) * (inputs->columns + BE_DENSE_UNIT) * sizeof(float) <=
               device->site.largest_buffer;
}

be_status be_ranking_initialize_on(be_device *device, be_ranking *ranking,
                                   const be_rerank_input *input, be_metric metric) {
    be_source source;
    be_status status = be_source_create(&source, input, metric, 1, is_rough(ranking));
    be_feature_job job = {
        source.features.values,     source.features.columns,    source.squares,
        metric == BE_METRIC_COSINE, be_kernels_active()->lanes, be_kernels_active()->fuses};
    if (status == BE_OK)
        status = be_device_outcome(device,
                                   device->operations->find_nearest(&device->site, ranking, &job));
    be_source_free(&source);
    return status;
}
