#include "rerank/source.h"

#include <math.h>
#include <string.h>

enum { QUERIES_AT_ONCE = 96 };

static void centre(const be_matrix *features, float *means) {
    for (size_t row = 0; row < features->rows; row++)
        for (size_t i = 0; i < features->columns; i++)
            means[i] +=
                (features->values[row * features->stride + i] - means[i]) / (float)(row + 1);
    /* With few digits, subtracting it leaves whole numbers' differences exact. */
    for (size_t i = 0; i < features->columns; i++)
        means[i] =
            fabsf(means[i]) >= 1 ? roundf(means[i]) : ldexpf(roundf(ldexpf(means[i], 8)), -8);
    for (size_t row = 0; row < features->rows; row++)
        for (size_t i = 0; i < features->columns; i++)
            features->values[row * features->stride + i] -= means[i];
}

static be_status prepare_features(be_source *source, bool may_be_rough) {
    const be_rerank_input *input = source->input;
    bool is_cosine = source->metric == BE_METRIC_COSINE;
    size_t columns = be_round_up(input->columns + is_cosine, BE_DENSE_UNIT);
    be_matrix *features = &source->features;
    *features = (be_matrix){NULL, input->items, columns, columns};
    BE_TRY(BE_NEW(features->values, (input->items + 1) * columns));
    for (size_t row = 0; row < input->items; row++) {
        const float *from = input->values + row * input->columns;
        float *to = features->values + row * columns;
        double square = 0;
        for (size_t i = 0; i < input->columns; i++)
            square += (double)from[i] * from[i];
        if (!(square < (is_cosine ? INFINITY : 1e35)))
            return BE_FAIL(BE_ERROR_INPUT, "%s: row %zu: a value is not finite, or too large",
                           input->name, row + 1);
        double scale = is_cosine && square > 0 ? 1 / sqrt(square) : 1;
        for (size_t i = 0; i < input->columns; i++)
            to[i] = (float)(from[i] * scale);
        if (is_cosine && square == 0) /* At right angles to all that have a direction. */
            to[input->columns] = 1;
    }
    if (!may_be_rough)
        return BE_OK;
    centre(features, features->values + input->items * columns);
    BE_TRY(BE_NEW(source->squares, input->items));
    for (size_t row = 0; row < input->items; row++)
        source->squares[row] = be_kernels_active()->dot(features->values + row * columns,
                                                        features->values + row * columns, columns);
    return BE_OK;
}

static be_status prepare(be_source *source, size_t block_rows, bool may_be_rough) {
    bool has_features = source->input->kind == BE_INPUT_FEATURES;
    source->stride = has_features ? be_tile_stride(source->width) : source->width;
    if (!(source->block = be_allocate_untouched(block_rows * source->stride, sizeof(float))))
        return BE_ERROR_MEMORY;
    return has_features ? prepare_features(source, may_be_rough) : BE_OK;
}

be_status be_source_create(be_source *source, const be_rerank_input *input, be_metric metric,
                           size_t block_rows, bool may_be_rough) {
    *source = (be_source){
        .input = input, .metric = metric, .width = input->items, .targets = &source->features};
    return prepare(source, block_rows, may_be_rough);
}

be_status be_source_create_for_probes(be_source *source, const be_rerank_input *probes,
                                      const be_source *collection, size_t block_rows) {
    *source = (be_source){.input = probes,
                          .metric = collection->metric,
                          .width = collection->width,
                          .targets = &collection->features};
    return prepare(source, block_rows, false);
}

void be_source_free(be_source *source) {
    free(source->features.values);
    free(source->squares);
    free(source->block);
}

static float from_square(const be_source *source, float square) {
    return source->metric == BE_METRIC_COSINE ? square / 2 : sqrtf(square);
}

float be_source_distance(const be_source *source, size_t from, size_t to) {
    const be_matrix *features = &source->features;
    return from_square(source, be_kernels_active()->squared_distance(
                                   features->values + from * features->stride,
                                   features->values + to * features->stride, features->columns));
}

be_status be_distance_from_similarity(const be_source *source, size_t query, size_t item,
                                      float *value) {
    if (*value < -1.001F)
        return BE_FAIL(
            BE_ERROR_INPUT,
            "%s: row %zu, column %zu: the similarity %g is below -1, so 1 / (1 + s) is no distance",
            source->input->name, query + 1, item + 1, (double)*value);
    *value = 1 / fmaxf(1 + *value, 1e-6F);
    return BE_OK;
}

typedef struct reading {
    const be_source *source;
    size_t count;
} reading;

static be_status compare_features(size_t index, size_t worker, void *user) {
    (void)worker;
    const reading *job = user;
    const be_source *source = job->source;
    const be_kernels *kernels = be_kernels_active();
    size_t first = source->first + index * QUERIES_AT_ONCE, items = source->width;
    size_t count = be_min(QUERIES_AT_ONCE, source->first + job->count - first);
    const float *queries[QUERIES_AT_ONCE];
    for (size_t i = 0; i < count; i++)
        queries[i] = source->features.values + (first + i) * source->features.stride;
    if (source->squares)
        kernels->products(source->targets, queries, count, be_source_row(source, first), NULL);
    else
        kernels->distances(source->targets, queries, count, be_source_row(source, first));
    for (size_t query = first; query < first + count; query++) {
        float *row = be_source_row(source, query);
        if (source->squares)
            kernels->expand_products(row, source->squares, source->squares[query], items);
        for (size_t i = 0; !source->squares && i < items; i++)
            row[i] = from_square(source, row[i]);
    }
    return BE_OK;
}

/* One less a cosine comes out this far below 0 by rounding alone. */
static const float LEAST_ROUNDED_ZERO = -1e-6F;

static be_status fill_rows(size_t first, size_t end, void *scratch, void *user) {
    (void)scratch;
    const be_source *source = user;
    const be_rerank_input *input = source->input;
    size_t width = source->width;
    float least = input->kind == BE_INPUT_SIMILARITIES ? -BE_LARGEST_DISTANCE : 0;
    for (size_t query = source->first + first; query < source->first + end; query++) {
        float *row = be_source_row(source, query);
        if (input->kind == BE_INPUT_LISTS) {
            for (size_t i = 0; i < width; i++)
                row[i] = (float)input->columns;
            for (size_t position = 0; position < input->columns; position++)
                row[input->lists[query * input->columns + position]] = (float)position;
        } else if (input->values) {
            memcpy(row, input->values + query * width, width * sizeof *row);
        }
        int faults = 0;
        for (size_t i = 0; i < width; i++) {
            row[i] += 0.0F;
            faults |= !(row[i] >= least) | !(row[i] <= BE_LARGEST_DISTANCE);
        }
        for (size_t i = 0; faults && least == 0 && i < width; i++)
            row[i] = row[i] < 0 && row[i] >= LEAST_ROUNDED_ZERO ? 0 : row[i];
        for (size_t i = 0; faults && i < width; i++)
            if (!(row[i] >= least && row[i] <= BE_LARGEST_DISTANCE))
                return BE_FAIL(BE_ERROR_INPUT, "%s: row %zu, column %zu: %g is %s", input->name,
                               query + 1, i + 1, (double)row[i],
                               row[i] < 0 && least == 0
                                   ? "a negative distance; --input names other kinds of values"
                                   : "missing (NaN), infinite or too large");
    }
    return BE_OK;
}

be_status be_source_read(be_source *source, be_team *team, size_t first, size_t count) {
    const be_rerank_input *input = source->input;
    source->first = first;
    if (input->kind == BE_INPUT_FEATURES)
        return be_parallel_for(team, be_divide_up(count, QUERIES_AT_ONCE), compare_features,
                               &(reading){source, count});
    if (input->kind != BE_INPUT_LISTS && !input->values)
        BE_TRY(input->read_rows(input->user, team, first, count, source->block));
    return be_for_rows(team, count, 0, fill_rows, source);
}
