/* Any input, as a matrix that is read a block of rows at a time. */
#ifndef BE_RERANK_SOURCE_H
#define BE_RERANK_SOURCE_H

#include "kernels/kernels.h"
#include "rerank/steps.h"

/* Squares and sums of distances up to this stay finite. */
#define BE_LARGEST_DISTANCE 1e18F

typedef struct be_source {
    const be_rerank_input *input;
    be_metric metric;
    size_t width;             /* The items of the collection. */
    const be_matrix *targets; /* Their features: this source's own, unless its rows are probes. */
    be_matrix features;       /* Padded; centred or of length 1. */
    float *squares; /* Set if rows only rank the items, and be_source_distance is exact. */
    float *block;
    size_t stride, first;
} be_source;

/* Free whatever the status. */
be_status be_source_create(be_source *source, const be_rerank_input *input, be_metric metric,
                           size_t block_rows, bool may_be_rough);
/* The same for probes, whose features, if they have any, are compared with the collection's. */
be_status be_source_create_for_probes(be_source *source, const be_rerank_input *probes,
                                      const be_source *collection, size_t block_rows);
void be_source_free(be_source *source);

/* Reads and checks a block. */
be_status be_source_read(be_source *source, be_team *team, size_t first, size_t count);

static inline float *be_source_row(const be_source *source, size_t row) {
    return source->block + (row - source->first) * source->stride;
}

float be_source_distance(const be_source *source, size_t from, size_t to);

/* Replaces the value at this row and column. */
be_status be_distance_from_similarity(const be_source *source, size_t query, size_t item,
                                      float *value);

#endif
