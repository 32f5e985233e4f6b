/* The grid of the strata: which group a row is in, and a batch's cells sorted into blocks.
 *
 * A batch is sorted in pieces, each by one thread and on its own. A block is then its cells from
 * every piece in turn. The sort is stable, so that order does not depend on the number of pieces.
 */
#ifndef BE_RUNTIME_GRID_H
#define BE_RUNTIME_GRID_H

#include "runtime/spans.h"

typedef struct be_grid {
    size_t side;
    uint32_t multipliers[2];
} be_grid;

/* Each epoch deals the rows out anew. */
be_grid be_grid_make(size_t side, uint64_t seed, uint64_t epoch);

/* A multiplicative hash spreads any run of rows evenly, so numbering by frequency does no harm. A
 * remainder would too, but would put a group's rows into a few of the cache's sets. */
static inline uint32_t be_grid_group(const be_grid *grid, size_t side, uint32_t row) {
    uint32_t hash = row * grid->multipliers[side];
    return (uint32_t)((hash * grid->side) >> 32);
}

typedef struct be_piece {
    alignas(BE_APART) be_buffer cells;
    be_buffer items;
    uint32_t *starts; /* Of each block, row after row, and two more. */
    size_t kept;      /* Iterations that were not dropped. */
} be_piece;

typedef struct be_sorted_batch {
    uint64_t first, end;
    be_piece *pieces;
    size_t piece_count;
} be_sorted_batch;

be_status be_sorted_batch_create(be_sorted_batch *batch, const be_run *run);
void be_sorted_batch_destroy(be_sorted_batch *batch);

be_status be_sort_piece(const be_sorted_batch *batch, size_t index, const be_grid *grid,
                        const be_spans *spans, be_looper *looper);
/* Puts a block's cells, and their items if those are named, into the looper's lists. */
be_status be_collect_block(const be_sorted_batch *batch, size_t block, const be_spans *spans,
                           be_looper *looper);

#endif
