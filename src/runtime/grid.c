#include "runtime/grid.h"

#include <string.h>

/* A piece is sorted within the second-level cache. */
enum { CELLS_A_PIECE = 1 << 15, MOST_PIECES = 256 };

be_grid be_grid_make(size_t side, uint64_t seed, uint64_t epoch) {
    be_grid grid = {.side = side};
    for (size_t i = 0; i < 2; i++)
        grid.multipliers[i] =
            (uint32_t)be_stride_order_make(UINT64_C(1) << 32, ~seed, 2 * epoch + i).stride;
    return grid;
}

be_status be_sorted_batch_create(be_sorted_batch *batch, const be_run *run) {
    size_t items = be_min(run->options.batch, run->schedule.items), side = run->options.grid;
    size_t pieces = be_divide_up(items, be_items_with_cells(&run->algorithm, CELLS_A_PIECE));
    pieces = be_min(be_max(pieces, run->owners), MOST_PIECES);
    BE_TRY(BE_NEW(batch->pieces, pieces));
    batch->piece_count = pieces;
    for (size_t i = 0; i < pieces; i++)
        BE_TRY(BE_NEW(batch->pieces[i].starts, side * side + 2));
    return BE_OK;
}

void be_sorted_batch_destroy(be_sorted_batch *batch) {
    for (size_t i = 0; i < batch->piece_count; i++) {
        be_buffer_free(&batch->pieces[i].cells);
        be_buffer_free(&batch->pieces[i].items);
        free(batch->pieces[i].starts);
    }
    free(batch->pieces);
}

static inline uint32_t block_of(const be_grid *grid, const be_cell *cell) {
    return be_grid_group(grid, 0, cell->rows[0]) * (uint32_t)grid->side +
           be_grid_group(grid, 1, cell->rows[1]);
}

be_status be_sort_piece(const be_sorted_batch *batch, size_t index, const be_grid *shared_grid,
                        const be_spans *spans, be_looper *looper) {
    const be_grid grid = *shared_grid; /* A copy, which no store to a count can change. */
    be_piece *piece = &batch->pieces[index];
    size_t length = batch->end - batch->first, blocks = grid.side * grid.side;
    BE_TRY(be_list_cells(spans, looper, batch->first + index * length / batch->piece_count,
                         batch->first + (index + 1) * length / batch->piece_count, &piece->kept));
    size_t count = looper->cells.size / sizeof(be_cell);
    if (count > UINT32_MAX)
        return BE_FAIL(BE_ERROR_ARGUMENT, "a batch has too many cells; use a smaller --batch");
    BE_TRY(be_buffer_reserve(&piece->cells, looper->cells.size));
    BE_TRY(be_buffer_reserve(&piece->items, looper->items.size));
    BE_TRY(be_buffer_reserve(&looper->spare, count * sizeof(uint16_t)));
    const be_cell *cells = looper->cells.data;
    be_cell *sorted = piece->cells.data;
    uint32_t *starts = memset(piece->starts, 0, (blocks + 2) * sizeof *starts);
    uint16_t *blocks_of_cells = looper->spare.data;
    for (size_t i = 0; i < count; i++) {
        /* The scattered stores that follow would each wait for their line. */
        __builtin_prefetch(&sorted[i], 1, 2);
        uint32_t block = block_of(&grid, &cells[i]);
        blocks_of_cells[i] = (uint16_t)block;
        (starts + 2)[block]++;
    }
    for (size_t block = 2; block < blocks + 2; block++)
        starts[block] += starts[block - 1];
    bool names_items = spans->names_items;
    for (size_t i = 0; i < count; i++) {
        uint32_t place = starts[blocks_of_cells[i] + 1]++;
        sorted[place] = cells[i];
        if (names_items)
            ((uint32_t *)piece->items.data)[place] = ((const uint32_t *)looper->items.data)[i];
    }
    return BE_OK;
}

be_status be_collect_block(const be_sorted_batch *batch, size_t block, const be_spans *spans,
                           be_looper *looper) {
    looper->cells.size = looper->items.size = 0;
    for (const be_piece *piece = batch->pieces; piece < batch->pieces + batch->piece_count;
         piece++) {
        size_t first = piece->starts[block], count = piece->starts[block + 1] - first;
        const be_cell *cells = (const be_cell *)piece->cells.data + first;
        BE_TRY(be_buffer_append(&looper->cells, cells, count * sizeof *cells));
        if (spans->names_items)
            BE_TRY(be_buffer_append(&looper->items, (const uint32_t *)piece->items.data + first,
                                    count * sizeof(uint32_t)));
        /* The same thread is likely to take the next block of the row. */
        for (size_t byte = 0; byte < count * sizeof *cells; byte += BE_CACHE_LINE)
            __builtin_prefetch((const char *)(cells + count) + byte, 0, 2);
    }
    return BE_OK;
}
