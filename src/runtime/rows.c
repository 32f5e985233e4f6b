/* Whole rows of a table, from whichever shards and ranks hold them. */
#include "runtime/state.h"

#include <string.h>

enum { BLOCK_BYTES = 1 << 20 };

size_t be_rows_in_a_block(const be_table *table) {
    return be_max(1, BLOCK_BYTES / (table->columns * sizeof(float)));
}

static be_slice share_of_block(const be_model *model, size_t table, size_t rank, size_t first,
                               size_t count) {
    be_slice share = be_table_rectangle(&model->tables[table], model->rank_parts[rank],
                                        model->rank_parts[rank + 1]);
    share.first_row = be_max(share.first_row, first);
    share.end_row = be_max(share.first_row, be_min(share.end_row, first + count));
    return share;
}

/* `packed` has each rank's share of the block, one after another. */
static be_status complete_block(const be_run *run, size_t table, size_t first, size_t count,
                                float *block, float *packed, size_t *starts) {
    size_t ranks = be_cluster_size(run->model.cluster), own = be_cluster_rank(run->model.cluster);
    size_t columns = run->model.tables[table].columns;
    for (int unpacks = 0; unpacks < 2; unpacks++) {
        for (size_t rank = 0; rank < ranks; rank++) {
            be_slice share = share_of_block(&run->model, table, rank, first, count);
            size_t rows = share.end_row - share.first_row;
            starts[rank + 1] = starts[rank] + rows * share.columns;
            for (size_t i = 0; (rank != own) == unpacks && i < rows; i++) {
                float *inside = packed + starts[rank] + i * share.columns;
                float *outside =
                    block + (share.first_row + i - first) * columns + share.first_column;
                memcpy(unpacks ? outside : inside, unpacks ? inside : outside,
                       share.columns * sizeof(float));
            }
        }
        if (!unpacks)
            BE_TRY(be_cluster_gather(run->model.cluster, packed, starts, sizeof(float)));
    }
    return BE_OK;
}

be_status be_run_visit_table(const be_run *run, be_copy copy, size_t table, be_rows_fn *visit,
                             void *user) {
    const be_table *shape = &run->model.tables[table];
    size_t step = be_min(be_rows_in_a_block(shape), shape->rows), *starts = NULL;
    float *block;
    BE_TRY(BE_NEW(block, (run->model.cluster ? 2 : 1) * step * shape->columns));
    be_status status = BE_NEW(starts, be_cluster_size(run->model.cluster) + 1);
    for (size_t first = 0; status == BE_OK && first < shape->rows; first += step) {
        size_t count = be_min(step, shape->rows - first);
        be_model_get_rows(&run->model, copy, table, first, count, block);
        if (run->model.cluster)
            status = complete_block(run, table, first, count, block, block + step * shape->columns,
                                    starts);
        if (status == BE_OK && user)
            visit(block, first * shape->columns, count * shape->columns, user);
    }
    free(starts);
    free(block);
    return status;
}

static void copy_block(const float *values, size_t first, size_t count, void *all) {
    memcpy((float *)all + first, values, count * sizeof *values);
}

typedef struct copying {
    const be_model *model;
    size_t table;
    float *values;
} copying;

static be_status copy_rows(size_t index, size_t worker, void *user) {
    (void)worker;
    const copying *job = user;
    const be_table *table = &job->model->tables[job->table];
    size_t count = be_rows_in_a_block(table), first = index * count;
    be_model_get_rows(job->model, BE_COPY_LIVE, job->table, first, count,
                      job->values + first * table->columns);
    return BE_OK;
}

be_status be_run_read_table(be_run *run, size_t table, float *values) {
    BE_REQUIRE(run);
    if (table >= run->model.table_count)
        return BE_FAIL(BE_ERROR_ARGUMENT, "the model has no table %zu", table);
    if (run->model.cluster || !values)
        return be_cluster_share(run->cluster,
                                be_run_visit_table(run, BE_COPY_LIVE, table, copy_block, values));
    const be_table *shape = &run->model.tables[table];
    return be_parallel_for(run->team, be_divide_up(shape->rows, be_rows_in_a_block(shape)),
                           copy_rows, &(copying){&run->model, table, values});
}
