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
    be_matrix features; /* Padded; centred or of length 1. */
    float *squares;     /* Set if rows only rank the items, and be_source_distance is exact. */
    float *block;
    size_t stride, first;
} be_source;

/* Free whatever the status. */
be_status be_source_create(be_source *source, const be_rerank_input *input, be_metric metric,
                           size_t block_rows, bool may_be_rough);
void be_source_free(be_source *source);

/* Reads and checks a block. */
be_status be_source_read(be_source *source, be_team *team, size_t first, size_t count);

static inline float *be_source_row(const be_source *source, size_t row) {
    return source->block + (row - source->first) * source->stride;
}

float be_source_distance(const be_source *source, size_t from, size_t to);

#endif
