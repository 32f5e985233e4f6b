/* The batch kernels on a view's tables. Where rows must be locked, they go one row at a time. */
#include "runtime/batch.h"

#include "base/memory.h"
#include "base/sanitizer.h"

#include <math.h>
#include <string.h>

enum { ROWS_AT_ONCE = 64, SAMPLES_AT_ONCE = 48, CHAINS = 4 };

static be_matrix matrix_of(be_row_range range) {
    const be_slice *slice = &range.view->tables[range.table];
    return (be_matrix){be_row(range.view, range.table, range.first_row), range.rows, slice->columns,
                       slice->stride};
}

void be_gather_rows(be_row_range range, be_sparse_op *ops, size_t count) {
    const be_kernels *kernels = be_kernels_active();
    be_matrix matrix = matrix_of(range);
    if (!range.view->locks_reads) {
        kernels->gather(&matrix, ops, count);
        return;
    }
    for (const be_sparse_op *op = ops; op < ops + count; op++) {
        for (size_t i = 0; i < op->count; i++) {
            size_t row = range.first_row + op->rows[i];
            kernels->add(op->dense, op->weights[i], be_read_begin(range.view, range.table, row),
                         matrix.columns);
            be_read_end(range.view, range.table, row);
        }
    }
}

void be_scatter_rows(be_row_range range, be_sparse_op *ops, size_t count) {
    const be_kernels *kernels = be_kernels_active();
    be_matrix matrix = matrix_of(range);
    if (!range.view->locks_writes) {
        kernels->scatter(&matrix, ops, count);
        return;
    }
    for (const be_sparse_op *op = ops; op < ops + count; op++) {
        for (size_t i = 0; i < op->count; i++) {
            size_t row = range.first_row + op->rows[i];
            kernels->add(be_write_begin(range.view, range.table, row), op->scale * op->weights[i],
                         op->dense, matrix.columns);
            be_write_end(range.view, range.table, row);
        }
    }
}

static bool has_table(const be_view *view, size_t table) {
    return view && table < BE_MAX_TABLES && view->tables[table].values &&
           view->fraction_bits[table] == 0;
}

static be_status find_slice(const be_view *view, size_t table, be_row_range *range) {
    if (!has_table(view, table))
        return BE_FAIL(BE_ERROR_ARGUMENT, "the view has no table %zu of floats", table);
    const be_slice *slice = &view->tables[table];
    *range = (be_row_range){view, table, slice->first_row, slice->end_row - slice->first_row};
    return BE_OK;
}

/* An operation's rows rise, so only its last can be out of range. */
static be_status check_ops(be_row_range range, const be_sparse_op *ops, size_t count) {
    if (range.first_row > 0)
        return BE_FAIL(BE_ERROR_ARGUMENT, "a gather or a scatter needs a view with all the rows");
    for (const be_sparse_op *op = ops; op < ops + count; op++) {
        if (op->count == 0)
            continue;
        BE_REQUIRE(op->rows, op->weights, op->dense);
        if (op->rows[op->count - 1] >= range.rows)
            return BE_FAIL(BE_ERROR_ARGUMENT, "the view of table %zu has no row %u", range.table,
                           op->rows[op->count - 1]);
    }
    return BE_OK;
}

be_status be_batch_gather(const be_view *view, size_t table, be_sparse_op *ops, size_t count) {
    BE_REQUIRE(view, ops);
    be_row_range range;
    BE_TRY(find_slice(view, table, &range));
    BE_TRY(check_ops(range, ops, count));
    be_gather_rows(range, ops, count);
    return BE_OK;
}

be_status be_batch_scatter(const be_view *view, size_t table, be_sparse_op *ops, size_t count) {
    BE_REQUIRE(view, ops);
    be_row_range range;
    BE_TRY(find_slice(view, table, &range));
    BE_TRY(check_ops(range, ops, count));
    be_scatter_rows(range, ops, count);
    return BE_OK;
}

static be_status find_dense_slice(const be_view *view, size_t table, be_row_range *range) {
    BE_TRY(find_slice(view, table, range));
    if (view->tables[table].columns % BE_DENSE_UNIT != 0)
        return BE_FAIL(BE_ERROR_ARGUMENT,
                       "the view of table %zu has %zu columns, not a multiple of %d", table,
                       view->tables[table].columns, BE_DENSE_UNIT);
    return BE_OK;
}

/* Results are `stride` apart. The kernel pads its own, so they pass through a tile. */
static void multiply_block(be_row_range block, const float *const *vectors, size_t count,
                           float *results, size_t stride) {
    be_matrix matrix = matrix_of(block);
    for (size_t first = 0; first < count; first += BE_VECTORS_IN_CACHE) {
        float tile[BE_VECTORS_IN_CACHE * ROWS_AT_ONCE];
        size_t some = be_min(BE_VECTORS_IN_CACHE, count - first);
        be_kernels_active()->products(&matrix, vectors + first, some, tile, NULL);
        for (size_t v = 0; v < some; v++)
            memcpy(results + (first + v) * stride, tile + v * be_tile_stride(block.rows),
                   block.rows * sizeof *tile);
    }
}

be_status be_batch_products(const be_view *view, size_t table, const float *const *vectors,
                            size_t count, float *results) {
    BE_REQUIRE(view, vectors, results);
    be_row_range all;
    BE_TRY(find_dense_slice(view, table, &all));
    size_t step = view->locks_reads ? 1 : ROWS_AT_ONCE;
    for (size_t done = 0; done < all.rows; done += step) {
        be_row_range block = {view, table, all.first_row + done, be_min(step, all.rows - done)};
        be_read_begin(view, table, block.first_row);
        multiply_block(block, vectors, count, results + done, all.rows);
        be_read_end(view, table, block.first_row);
    }
    return BE_OK;
}

be_status be_batch_combine(const be_view *view, size_t table, size_t rows,
                           const float *const *weights, size_t count, float *results) {
    BE_REQUIRE(view, weights, results);
    be_row_range range;
    BE_TRY(find_dense_slice(view, table, &range));
    if (rows > range.rows)
        return BE_FAIL(BE_ERROR_ARGUMENT, "the view of table %zu has %zu rows, not %zu", table,
                       range.rows, rows);
    range.rows = rows;
    const be_kernels *kernels = be_kernels_active();
    be_matrix matrix = matrix_of(range);
    if (!view->locks_reads) {
        kernels->combine(&matrix, weights, count, results);
        return BE_OK;
    }
    for (size_t r = 0; r < rows; r++) {
        const float *row = be_read_begin(view, table, range.first_row + r);
        for (size_t v = 0; v < count; v++)
            kernels->add(results + v * matrix.columns, weights[v][r], row, matrix.columns);
        be_read_end(view, table, range.first_row + r);
    }
    return BE_OK;
}

static be_status score_some(const be_view *view, size_t table, const be_dataset *data,
                            const uint32_t *samples, size_t count, float *results) {
    size_t columns = view->tables[table].columns;
    const float *rows[SAMPLES_AT_ONCE] = {0};
    be_sparse_op ops[SAMPLES_AT_ONCE];
    memset(results, 0, columns * sizeof *results);
    be_kernels_active()->add(results, 1, be_read_begin(view, table, data->features), columns);
    be_read_end(view, table, data->features);
    for (size_t i = 0; i < count; i++) {
        if (samples[i] >= data->samples)
            return BE_FAIL(BE_ERROR_ARGUMENT, "there is no sample %u", samples[i]);
        if (i > 0)
            memcpy(results + i * columns, results, columns * sizeof *results);
        if (data->dense) {
            rows[i] = data->dense + samples[i] * data->features;
            continue;
        }
        size_t start = data->starts[samples[i]], length = data->starts[samples[i] + 1] - start;
        ops[i] = (be_sparse_op){
            data->indices + start, data->values + start, length, results + i * columns, 0, 0};
    }
    if (data->dense)
        return be_batch_combine(view, table, data->features, rows, count, results);
    be_gather_rows((be_row_range){view, table, 0, data->features}, ops, count);
    return BE_OK;
}

be_status be_batch_scores(const be_view *view, size_t table, const be_dataset *dataset,
                          const uint32_t *samples, size_t count, float *results) {
    BE_REQUIRE(view, dataset, samples, results);
    be_row_range range;
    BE_TRY(find_dense_slice(view, table, &range));
    if (range.first_row > 0 || range.rows != dataset->features + 1)
        return BE_FAIL(BE_ERROR_ARGUMENT,
                       "the view of table %zu needs a row for each of %zu features, and one more",
                       table, dataset->features);
    for (size_t first = 0; first < count; first += SAMPLES_AT_ONCE)
        BE_TRY(score_some(view, table, dataset, samples + first,
                          be_min(SAMPLES_AT_ONCE, count - first),
                          results + first * view->tables[table].columns));
    return BE_OK;
}

typedef float quad __attribute__((vector_size(4 * sizeof(float)), aligned(4), may_alias));

/* An access in assembly is made exactly once too, and needs no detour through an integer register.
 */
static inline float load_weight(const float *place) {
#if defined(__x86_64__) && !BE_THREAD_SANITIZER && !BE_ADDRESS_SANITIZER
    float value;
    __asm__("movss %1, %0" : "=x"(value) : "m"(*place));
    return value;
#else
    return be_load(place);
#endif
}

static bool is_whole_column(const be_view *view, size_t table) {
    return view->tables[table].first_row == 0 && view->tables[table].stride == 1;
}

/* These two wait on scattered loads, which no instruction set fetches much faster than this. */
float be_sparse_dot(const be_view *view, size_t table, const uint32_t *rows, const float *values,
                    size_t count) {
    if (!has_table(view, table) || !rows || !values)
        return NAN;
    float sums[CHAINS] = {0};
    size_t i = 0;
    if (!view->locks_reads && is_whole_column(view, table)) {
        const float *weights = view->tables[table].values;
        quad chains = {0};
#pragma GCC unroll 2
        for (; i + CHAINS <= count; i += CHAINS)
            chains += *(const quad *)(values + i) * (quad){load_weight(&weights[rows[i]]),
                                                           load_weight(&weights[rows[i + 1]]),
                                                           load_weight(&weights[rows[i + 2]]),
                                                           load_weight(&weights[rows[i + 3]])};
        float first = chains[0];
        for (; i < count; i++)
            first += values[i] * load_weight(&weights[rows[i]]);
        return (first + chains[1]) + (chains[2] + chains[3]);
    }
    for (; i < count; i++) {
        sums[i < count / CHAINS * CHAINS ? i % CHAINS : 0] +=
            values[i] * be_load(be_read_begin(view, table, rows[i]));
        be_read_end(view, table, rows[i]);
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

void be_sparse_add(const be_view *view, size_t table, const uint32_t *rows, const float *values,
                   size_t count, float keep, float scale) {
    if (!has_table(view, table) || !rows || !values)
        return;
    if (!view->locks_writes && is_whole_column(view, table)) {
        float *weights = view->tables[table].values;
        for (size_t i = 0; i < count; i++) {
            float *weight = &weights[rows[i]];
            be_store(weight, keep * load_weight(weight) + scale * values[i]);
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        float *weight = be_write_begin(view, table, rows[i]);
        be_store(weight, keep * be_load(weight) + scale * values[i]);
        be_write_end(view, table, rows[i]);
    }
}
