/* The model's tables in memory.
 *
 * The parts are dealt out to ranks, and a rank's to shards, one for each owner. A shard keeps its
 * slice of every table in memory of its own, so that owners never share a cache line. */
#ifndef BE_RUNTIME_MODEL_H
#define BE_RUNTIME_MODEL_H

#include "threads/cluster.h"

#include <besteffort/algorithm.h>

/* The live weights, or the copy that patience keeps. */
typedef enum be_copy { BE_COPY_LIVE, BE_COPY_BEST } be_copy;

typedef struct be_shard {
    be_view view;
    float *best[BE_MAX_TABLES];
} be_shard;

typedef struct be_model {
    be_table tables[BE_MAX_TABLES];
    size_t table_count, parts, most_rows;
    be_cluster *cluster; /* That shares the parts. NULL: this process holds them all. */
    size_t *rank_parts;  /* Where each rank's parts start, and the last one's end. */
    be_shard *shards;    /* This rank's. */
    size_t shard_count;
    unsigned char *locks;
} be_model;

/* Makes at most `owners` shards, whose views start as `common`. Their values are not yet cleared.
 */
be_status be_model_create(be_model *model, const be_table *tables, be_cluster *cluster,
                          size_t owners, const be_view *common, bool keeps_best);
void be_model_destroy(be_model *model);

/* What some parts cover of a table, with no memory. */
be_slice be_table_rectangle(const be_table *table, size_t first_part, size_t end_part);

/* Narrows a view to some of its parts. */
be_view be_model_narrow(const be_model *model, const be_view *view, size_t first, size_t end);

void be_shard_clear(const be_model *model, const be_shard *shard);
void be_shard_copy(const be_model *model, const be_shard *shard, be_copy from);
void be_model_forget_best(be_model *model);
bool be_view_is_finite(const be_model *model, const be_view *view);

/* Whole rows, out of or into whichever shards hold them. */
void be_model_get_rows(const be_model *model, be_copy copy, size_t table, size_t first,
                       size_t count, float *values);
void be_model_set_rows(const be_model *model, be_copy copy, size_t table, size_t first,
                       size_t count, const float *values);

#endif
