/* The batch, the grid and the lanes of a loop. They shape the result, so none of them may depend on
 * the machine. docs/benchmarks.md says how the constants were chosen. */
#include "runtime/spans.h"

#include <math.h>

/* With one batch an epoch, a row meets its cells in one burst, and training lags. */
enum { BATCHES_AN_EPOCH = 16, FEWEST_CELLS = 4096, MOST_CELLS = 1 << 20, CELLS_A_BLOCK = 512 };
enum { DEFAULT_LANES = 8, SHORTEST_LANE = 128, USUAL_LANE = 2048, FLOATS_AN_ITEM = 8 };
enum { SUMMED_BATCH = 1 << 18 };

static double cells_an_item(const be_algorithm *algorithm) {
    return algorithm->list_cells && algorithm->cells_an_epoch > 0
               ? (double)algorithm->cells_an_epoch / (double)algorithm->items
               : 1;
}

size_t be_items_with_cells(const be_algorithm *algorithm, size_t cells) {
    return (size_t)fmin(ceil((double)cells / cells_an_item(algorithm)), BE_MAX_LOOP_BATCH);
}

static void shape_strata(const be_algorithm *algorithm, be_options *options) {
    if (options->batch == 0)
        options->batch = be_min(be_max(be_divide_up(algorithm->items, BATCHES_AN_EPOCH),
                                       be_items_with_cells(algorithm, FEWEST_CELLS)),
                                be_items_with_cells(algorithm, MOST_CELLS));
    double cells = (double)be_min(options->batch, algorithm->items) * cells_an_item(algorithm);
    if (options->grid == 0)
        options->grid = (size_t)fmax(1, fmin(sqrt(cells / CELLS_A_BLOCK), BE_MAX_GRID));
}

/* Merging costs as much as the model is large, so a larger model gets longer lanes. Sums lose
 * nothing by waiting, and are merged only as often as keeps a run quick to stop. */
static void shape_lanes(const be_algorithm *algorithm, be_options *options) {
    size_t lanes = options->lanes ? options->lanes : algorithm->default_lanes, averaged = 0;
    lanes = lanes ? lanes : DEFAULT_LANES;
    for (size_t t = 0; t < BE_MAX_TABLES && algorithm->tables[t].rows > 0; t++)
        if (algorithm->merges[t] == BE_MERGE_MEAN || algorithm->merges[t] == BE_MERGE_DENSE_MEAN)
            averaged += algorithm->tables[t].rows * algorithm->tables[t].columns;
    if (options->batch == 0) {
        size_t wanted = be_times(lanes, be_max(USUAL_LANE, averaged / FLOATS_AN_ITEM));
        wanted =
            averaged == 0 ? SUMMED_BATCH : be_min(wanted, algorithm->items / BATCHES_AN_EPOCH + 1);
        /* Equal batches leave no short one at the epoch's end. */
        size_t batches = be_divide_up(algorithm->items, be_min(wanted, BE_MAX_LOOP_BATCH));
        options->batch = be_divide_up(algorithm->items, batches);
    }
    size_t batch = be_min(options->batch, algorithm->items);
    while (options->lanes == 0 && lanes > 1 && batch / lanes < SHORTEST_LANE)
        lanes /= 2;
    options->lanes = be_min(lanes, batch);
}

void be_fill_loop_defaults(const be_algorithm *algorithm, be_options *options) {
    if (options->batch == 0)
        options->batch = algorithm->default_batch;
    if (algorithm->items > 0)
        (be_has_strata(algorithm) ? shape_strata : shape_lanes)(algorithm, options);
}

static const char *first_fault(const be_algorithm *algorithm) {
    if (algorithm->draw || algorithm->read || algorithm->decide || algorithm->write)
        return "an algorithm has either a loop or the four steps";
    if (algorithm->epoch_length != 0 && algorithm->epoch_length != algorithm->items)
        return "a loop's epoch is one pass over the items; leave epoch_length at 0";
    if (algorithm->items > UINT32_MAX || algorithm->default_lanes > BE_MAX_LANES)
        return "a loop takes at most 4294967295 items, and 1024 lanes";
    if (algorithm->cells && algorithm->list_cells)
        return "give either cells or list_cells";
    if (algorithm->list_cells && algorithm->most_cells == 0)
        return "list_cells needs most_cells";
    if (algorithm->list_cells && algorithm->item_state_size > 0)
        return "an item's listed cells may run at once, so it can have no state";
    if (be_has_strata(algorithm) && algorithm->tables[1].rows == 0)
        return "strata need a table for each of a cell's two rows";
    for (size_t t = 0; t < BE_MAX_TABLES; t++) {
        size_t rows = algorithm->tables[t].rows;
        if (be_has_strata(algorithm) && rows > 0 && rows != algorithm->tables[t % 2].rows)
            return "with strata, the tables 0, 2, 4 and 6 have the same rows, and so do the others";
        if ((unsigned)algorithm->merges[t] > BE_MERGE_NONE)
            return "a table's way of merging is unknown";
    }
    return NULL;
}

be_status be_check_loop(const be_algorithm *algorithm) {
    const char *fault = first_fault(algorithm);
    return fault ? BE_FAIL(BE_ERROR_ARGUMENT, "%s", fault) : BE_OK;
}
