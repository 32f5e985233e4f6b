/* Light iterations, as a plain loop over a span of items. There are two schedules for them. Each
 * fixes an order that does not depend on the threads or the ranks.
 *
 * Strata (Gemulla et al.'s DSGD) suit an item that touches two rows, known beforehand: a cell of a
 * matrix. The rows of each side are dealt into groups, which cut the matrix into a grid of blocks.
 * A batch's cells are sorted into the blocks, and blocks that share no group run at once.
 *
 * Lanes (local SGD) suit a small model. A batch is cut into a fixed number of lanes, each lane
 * trains a replica, and the replicas are then merged in order.
 *
 * In the relaxed mode the same loop runs on one shared model, in the items' order, as Hogwild does.
 * So reach rows through vector.h and batch.h, or with be_load and be_store. */
#ifndef BESTEFFORT_LOOP_H
#define BESTEFFORT_LOOP_H

#include <besteffort/random.h>
#include <besteffort/view.h>

#define BE_MAX_COUNTERS 4
/* A span's arrays hold this many more valid entries past `count`, for prefetching. */
#define BE_LOOKAHEAD 8

/* rows[0] is a row of the tables 0, 2, 4 and 6, and rows[1] of the others. */
typedef struct be_cell {
    uint32_t rows[2];
    float value;
} be_cell;

/* How lanes treat a table. */
typedef enum be_merge {
    /* Each lane trains a copy, and the copies are averaged. An item touches few of the rows, so the
     * rate is multiplied by the lanes, and a row that one lane touches takes its whole step. */
    BE_MERGE_MEAN,
    /* The same at the run's own rate, for a table that every item updates all of. */
    BE_MERGE_DENSE_MEAN,
    BE_MERGE_SUM, /* The loop adds to it and never reads it. No addition is lost, in any mode. */
    BE_MERGE_NONE /* The loop only reads it, so all lanes share it. */
} be_merge;

/* Owned by the library; later versions may add fields. */
typedef struct be_span {
    size_t count;
    const be_cell *cells; /* With strata. */
    /* The items' numbers. With strata it is NULL, unless items have state or may settle. */
    const uint32_t *items;
    /* With strata, more cells whose rows the loop may use, as skip-gram does for its negatives.
     * They include `cells`. */
    const be_cell *block;
    size_t block_size;

    /* The states of all the items, by their numbers. The loop may change those of its own. */
    void *item_states;
    be_random random; /* A stream of this span's own. */
    uint64_t epoch;   /* From 0. */
    /* The run's rate, lowered if the algorithm anneals, and raised as BE_MERGE_MEAN says. */
    float rate;

    /* For the loop to set. All start at zero. */
    bool *settled; /* For each of `count`: there was nothing to write. */
    uint64_t counters[BE_MAX_COUNTERS];
} be_span;

typedef be_status be_loop_fn(const be_view *view, be_span *span);

/* Writes the cells that an item stands for, and returns their count. `user` is the algorithm's. */
typedef size_t be_cells_fn(void *user, size_t item, be_random *random, be_cell *cells);

/* For `initialize`: fills a view's slice of a table with values that are uniform within `radius` of
 * `centre`. Each depends on the seed and its place alone. */
static inline void be_randomize_table(const be_view *view, size_t table, double centre,
                                      double radius) {
    const be_slice *slice = &view->tables[table];
    for (size_t row = slice->first_row; row < slice->end_row; row++) {
        be_random random = be_random_stream(view->seed, row * BE_MAX_TABLES + table);
        for (size_t column = 0; column < slice->first_column + slice->columns; column++) {
            double value = centre + radius * (2 * be_random_unit(&random) - 1);
            if (column >= slice->first_column)
                be_row(view, table, row)[column - slice->first_column] = (float)value;
        }
    }
}

/* Starts to fetch a cache line, so as to write it. Compilers emit that only for named processors.
 */
static inline void be_prefetch_to_write(const float *place) {
#if defined(__x86_64__)
    __asm__ volatile("prefetchw %0" : : "m"(*(const char *)place));
#else
    __builtin_prefetch(place, 1);
#endif
}

static inline void be_prefetch_row(const be_slice *table, size_t row) {
    const float *line = table->values + row * table->stride, *end = line + table->columns;
    for (; line + 48 < end; line += 64) {
        be_prefetch_to_write(line);
        be_prefetch_to_write(line + 16);
        be_prefetch_to_write(line + 32);
        be_prefetch_to_write(line + 48);
    }
    for (; line < end; line += 16)
        be_prefetch_to_write(line);
}

/* Gives a span's cell, and starts to fetch a later one's rows of the tables 0 and 1. */
static inline be_cell be_span_cell(const be_view *view, const be_span *span, size_t index) {
    const be_cell *cell = span->cells + index;
    be_prefetch_row(&view->tables[0], cell[BE_LOOKAHEAD].rows[0]);
    be_prefetch_row(&view->tables[1], cell[BE_LOOKAHEAD].rows[1]);
    return *cell;
}

/* These two make a loop on the products of rows as fast as one written for the processor, with one
 * call for each cell. The tables 0 and 1 must have the same columns; if not, they give NAN. */

/* The dot product of the two rows of a span's first cell. */
BE_API float be_span_first_product(const be_view *view, const be_span *span);
/* Does be_vector_cross_add on a cell's rows, fetches a later cell's, and gives the next cell's dot
 * product. */
BE_API float be_span_step(const be_view *view, const be_span *span, size_t index, float keep,
                          float step);

#endif
