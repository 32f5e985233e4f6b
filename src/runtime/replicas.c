#include "runtime/replicas.h"

#include "kernels/kernels.h"

#include <string.h>

enum { APART_FLOATS = BE_APART / sizeof(float), TILE_FLOATS = 2048 };

static const be_slice *slice_of(const be_replicas *replicas, size_t table) {
    return &replicas->run->model.shards[0].view.tables[table];
}

static size_t floats_of(const be_replicas *replicas, size_t table) {
    const be_slice *slice = slice_of(replicas, table);
    return replicas->is_copied[table] ? slice->end_row * slice->stride : 0;
}

static float *copy_of(const be_replicas *replicas, size_t index, size_t table) {
    return replicas->values + index * replicas->starts[BE_MAX_TABLES] + replicas->starts[table];
}

be_status be_replicas_create(be_replicas *replicas, const be_run *run, size_t count,
                             bool averages) {
    *replicas = (be_replicas){.run = run, .count = count};
    for (size_t t = 0; t < BE_MAX_TABLES; t++) {
        be_merge merge = run->algorithm.merges[t];
        replicas->is_copied[t] = t < run->model.table_count &&
                                 (merge == BE_MERGE_SUM || (averages && merge != BE_MERGE_NONE));
        replicas->starts[t + 1] =
            replicas->starts[t] + be_round_up(floats_of(replicas, t), APART_FLOATS);
    }
    return BE_NEW(replicas->values, be_times(count, replicas->starts[BE_MAX_TABLES]));
}

void be_replica_show(const be_replicas *replicas, size_t index, be_view *view) {
    for (size_t t = 0; t < BE_MAX_TABLES; t++)
        if (replicas->is_copied[t])
            view->tables[t].values = copy_of(replicas, index, t);
}

void be_replica_reset(const be_replicas *replicas, size_t index) {
    for (size_t t = 0; t < replicas->run->model.table_count; t++) {
        size_t bytes = floats_of(replicas, t) * sizeof(float);
        if (replicas->run->algorithm.merges[t] == BE_MERGE_SUM)
            memset(copy_of(replicas, index, t), 0, bytes);
        else
            memcpy(copy_of(replicas, index, t), slice_of(replicas, t)->values, bytes);
    }
}

static void merge_tile(const be_replicas *replicas, size_t table, size_t first, size_t length) {
    const be_kernels *kernels = be_kernels_active();
    float sums[TILE_FLOATS], *model = slice_of(replicas, table)->values + first;
    memcpy(sums, copy_of(replicas, 0, table) + first, length * sizeof *sums);
    for (size_t index = 1; index < replicas->count; index++)
        kernels->add(sums, 1, copy_of(replicas, index, table) + first, length);
    bool averages = replicas->run->algorithm.merges[table] != BE_MERGE_SUM;
    if (averages)
        memset(model, 0, length * sizeof *model);
    kernels->add(model, averages ? 1 / (float)replicas->count : 1, sums, length);
}

void be_replicas_merge(const be_replicas *replicas, size_t share, size_t shares) {
    for (size_t t = 0; t < replicas->run->model.table_count; t++) {
        size_t floats = floats_of(replicas, t);
        size_t each = be_round_up(be_divide_up(floats, shares), APART_FLOATS);
        size_t end = be_min((share + 1) * each, floats);
        for (size_t first = share * each; first < end; first += TILE_FLOATS)
            merge_tile(replicas, t, first, be_min(TILE_FLOATS, end - first));
    }
}
