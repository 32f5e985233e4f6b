#include "runtime/model.h"

#include "base/memory.h"
#include "kernels/fixed_point.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { LINE_FLOATS = BE_CACHE_LINE / sizeof(float) };

static size_t extent(const be_table *table) {
    return table->split == BE_SPLIT_ROWS ? table->rows : table->columns;
}

static be_status adopt_tables(be_model *model, const be_table *tables) {
    for (size_t t = 0; t < BE_MAX_TABLES && tables[t].rows > 0; t++) {
        be_table *table = &model->tables[model->table_count++];
        *table = tables[t];
        if (table->columns == 0 || table->columns > UINT32_MAX || table->rows > UINT32_MAX)
            return BE_FAIL(BE_ERROR_ARGUMENT, "table %zu has no columns, or is too large", t);
        if (table->part_size == 0 || table->part_size > extent(table))
            table->part_size = extent(table);
        size_t parts = be_divide_up(extent(table), table->part_size);
        if (t > 0 && parts != model->parts)
            return BE_FAIL(BE_ERROR_ARGUMENT, "table %zu has %zu parts, but table 0 has %zu", t,
                           parts, model->parts);
        model->parts = parts;
        model->most_rows = be_max(model->most_rows, table->rows);
    }
    return model->table_count > 0 ? BE_OK : BE_FAIL(BE_ERROR_ARGUMENT, "the model has no table");
}

be_slice be_table_rectangle(const be_table *table, size_t first_part, size_t end_part) {
    size_t first = first_part * table->part_size;
    size_t end = be_min(end_part * table->part_size, extent(table));
    if (table->split == BE_SPLIT_ROWS)
        return (be_slice){.first_row = first, .end_row = end, .columns = table->columns};
    return (be_slice){.end_row = table->rows, .first_column = first, .columns = end - first};
}

static size_t value_size(const be_view *view, size_t table) {
    return view->fraction_bits[table] > 0 ? sizeof(int16_t) : sizeof(float);
}

/* Cannot overflow: rows and columns each fit 32 bits. */
static size_t slice_values(const be_slice *slice) {
    return (slice->end_row - slice->first_row) * slice->stride;
}

static size_t slice_bytes(const be_view *view, size_t table) {
    return slice_values(&view->tables[table]) * value_size(view, table);
}

/* `values` is the view's slice of the table, or a copy of it. */
static void *value_at(const be_view *view, size_t table, float *values, size_t row, size_t column) {
    const be_slice *slice = &view->tables[table];
    return (char *)values +
           ((row - slice->first_row) * slice->stride + column - slice->first_column) *
               value_size(view, table);
}

static be_status allocate_shard(const be_model *model, be_shard *shard, bool keeps_best) {
    for (size_t t = 0; t < model->table_count; t++) {
        be_slice *slice = &shard->view.tables[t];
        *slice =
            be_table_rectangle(&model->tables[t], shard->view.first_part, shard->view.end_part);
        /* Rows start on a cache line, unless they are of so few floats as to share one. A kernel
         * in fixed point reads whole lines, from any column, so a spare one ends the table. */
        bool is_fixed = shard->view.fraction_bits[t] > 0;
        slice->stride =
            !is_fixed && slice->columns <= LINE_FLOATS / 2
                ? slice->columns
                : be_round_up(slice->columns, BE_CACHE_LINE / value_size(&shard->view, t));
        size_t bytes = be_plus(be_times(slice_values(slice), value_size(&shard->view, t)),
                               is_fixed ? BE_CACHE_LINE : 0);
        slice->locks = model->locks ? model->locks + t * model->most_rows : NULL;
        slice->values = be_allocate_untouched(bytes, 1);
        if (keeps_best)
            shard->best[t] = be_allocate_untouched(bytes, 1);
        if (!slice->values || (keeps_best && !shard->best[t]))
            return BE_ERROR_MEMORY;
    }
    return BE_OK;
}

/* Where a holder's share of `count` parts starts.
 *
 * Columns are dealt out in whole cache lines where that still gives every holder some: half a line
 * costs as much to fetch as a whole one. Rounding up leaves the last holder, which also keeps the
 * books, the lightest. */
static size_t share_start(const be_model *model, size_t count, size_t holders, size_t holder) {
    const be_table *table = &model->tables[0];
    size_t deal = 1;
    if (table->split == BE_SPLIT_COLUMNS && LINE_FLOATS % table->part_size == 0 &&
        be_divide_up(count, LINE_FLOATS / table->part_size) >= holders)
        deal = LINE_FLOATS / table->part_size;
    return be_min(be_divide_up(holder * be_divide_up(count, deal), holders) * deal, count);
}

static be_status deal_to_ranks(be_model *model, size_t ranks) {
    if (ranks > model->parts)
        return BE_FAIL(BE_ERROR_ARGUMENT, "the model has %zu part%s, too few for %zu ranks",
                       model->parts, be_plural(model->parts), ranks);
    BE_TRY(BE_NEW(model->rank_parts, ranks + 1));
    for (size_t rank = 0; rank <= ranks; rank++)
        model->rank_parts[rank] = share_start(model, model->parts, ranks, rank);
    return BE_OK;
}

be_status be_model_create(be_model *model, const be_table *tables, be_cluster *cluster,
                          size_t owners, const be_view *common, bool keeps_best) {
    model->cluster = cluster;
    BE_TRY(adopt_tables(model, tables));
    if (common->locks_writes)
        BE_TRY(BE_NEW(model->locks, model->table_count * model->most_rows));
    BE_TRY(deal_to_ranks(model, be_cluster_size(cluster)));
    const size_t *own = &model->rank_parts[be_cluster_rank(cluster)];
    owners = be_min(owners, own[1] - own[0]);
    BE_TRY(BE_NEW(model->shards, owners));
    model->shard_count = owners;
    for (size_t s = 0; s < owners; s++) {
        be_view *view = &model->shards[s].view;
        *view = *common;
        view->parts = model->parts;
        view->first_part = own[0] + share_start(model, own[1] - own[0], owners, s);
        view->end_part = own[0] + share_start(model, own[1] - own[0], owners, s + 1);
        BE_TRY(allocate_shard(model, &model->shards[s], keeps_best));
    }
    return BE_OK;
}

void be_model_forget_best(be_model *model) {
    for (size_t s = 0; s < model->shard_count; s++) {
        for (size_t t = 0; t < model->table_count; t++) {
            free(model->shards[s].best[t]);
            model->shards[s].best[t] = NULL;
        }
    }
}

void be_model_destroy(be_model *model) {
    be_model_forget_best(model);
    for (size_t s = 0; s < model->shard_count; s++)
        for (size_t t = 0; t < model->table_count; t++)
            free(model->shards[s].view.tables[t].values);
    free(model->shards);
    free(model->locks);
    free(model->rank_parts);
}

be_view be_model_narrow(const be_model *model, const be_view *view, size_t first, size_t end) {
    be_view narrow = *view;
    narrow.first_part = first;
    narrow.end_part = end;
    for (size_t t = 0; t < model->table_count; t++) {
        const be_slice *wide = &view->tables[t];
        be_slice slice = be_table_rectangle(&model->tables[t], first, end);
        slice.stride = wide->stride;
        slice.locks = wide->locks;
        slice.values = value_at(view, t, wide->values, slice.first_row, slice.first_column);
        narrow.tables[t] = slice;
    }
    return narrow;
}

void be_shard_clear(const be_model *model, const be_shard *shard) {
    for (size_t t = 0; t < model->table_count; t++)
        memset(shard->view.tables[t].values, 0, slice_bytes(&shard->view, t));
}

static float *values_of(const be_shard *shard, be_copy copy, size_t table) {
    return copy == BE_COPY_BEST ? shard->best[table] : shard->view.tables[table].values;
}

void be_shard_copy(const be_model *model, const be_shard *shard, be_copy from) {
    be_copy to = from == BE_COPY_BEST ? BE_COPY_LIVE : BE_COPY_BEST;
    for (size_t t = 0; t < model->table_count; t++)
        memcpy(values_of(shard, to, t), values_of(shard, from, t), slice_bytes(&shard->view, t));
}

bool be_view_is_finite(const be_model *model, const be_view *view) {
    int faults = 0;
    for (size_t t = 0; t < model->table_count; t++) {
        const be_slice *slice = &view->tables[t];
        if (view->fraction_bits[t] > 0)
            continue;
        for (size_t row = slice->first_row; row < slice->end_row; row++) {
            const float *values = be_row(view, t, row);
            for (size_t column = 0; column < slice->columns; column++)
                faults |= !(fabsf(values[column]) <= FLT_MAX);
        }
    }
    return !faults;
}

static void transfer_rows(const be_model *model, be_copy copy, size_t table, size_t first,
                          size_t count, float *values, bool into_model) {
    size_t columns = model->tables[table].columns;
    for (size_t s = 0; s < model->shard_count; s++) {
        const be_view *view = &model->shards[s].view;
        const be_slice *slice = &view->tables[table];
        int bits = view->fraction_bits[table];
        float *held = values_of(&model->shards[s], copy, table);
        size_t end = be_min(first + count, slice->end_row);
        for (size_t row = be_max(first, slice->first_row); row < end; row++) {
            void *inside = value_at(view, table, held, row, slice->first_column);
            float *outside = values + (row - first) * columns + slice->first_column;
            if (bits == 0)
                memcpy(into_model ? inside : outside, into_model ? outside : inside,
                       slice->columns * sizeof(float));
            else if (!into_model)
                be_from_fixed(outside, inside, slice->columns, bits);
            else if (!be_to_fixed(inside, outside, slice->columns, bits))
                be_report_saturation(view);
        }
    }
}

void be_model_get_rows(const be_model *model, be_copy copy, size_t table, size_t first,
                       size_t count, float *values) {
    transfer_rows(model, copy, table, first, count, values, false);
}

void be_model_set_rows(const be_model *model, be_copy copy, size_t table, size_t first,
                       size_t count, const float *values) {
    transfer_rows(model, copy, table, first, count, (float *)values, true);
}
