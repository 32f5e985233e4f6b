/* What the engines of a loop share: the items' order, their lists, and the call of the loop. */
#ifndef BE_RUNTIME_SPANS_H
#define BE_RUNTIME_SPANS_H

#include "runtime/crew.h"
#include "runtime/steps.h"

enum { BE_LONGEST_SPAN = 1024 }; /* Of items that are listed at once. */

static inline bool be_has_strata(const be_algorithm *algorithm) {
    return algorithm->cells || algorithm->list_cells;
}

/* Fills in the batch, and the lanes or the grid. They depend on the algorithm's shape alone. */
void be_fill_loop_defaults(const be_algorithm *algorithm, be_options *options);
be_status be_check_loop(const be_algorithm *algorithm);
/* How many items have about this many cells. At least one. */
size_t be_items_with_cells(const be_algorithm *algorithm, size_t cells);

/* One thread's buffers and counts. */
typedef struct be_looper {
    alignas(BE_APART) be_view view;
    be_tally tally;
    be_buffer cells, items;
    be_buffer spare; /* For the sort, and then for the flags of a span. */
} be_looper;

/* The state that every engine of a loop starts with. */
typedef struct be_spans {
    be_run *run;
    be_looper *loopers; /* One for each worker. */
    uint64_t epoch, epoch_start;
    be_stride_order order;
    size_t grain;     /* The items that stay together in that order. */
    bool names_items; /* Cells go with their items' numbers. */
    be_buffer mail;
} be_spans;

be_status be_spans_create(be_spans *spans, be_run *run);
void be_spans_destroy(be_spans *spans);

/* Bracket a stretch. The second hands in the counts, and has the ranks of `cluster` tell each other
 * theirs, and what they learnt of the items from iteration `first` on. */
void be_spans_begin(be_spans *spans);
be_status be_spans_end(be_spans *spans, be_status status, be_cluster *cluster, uint64_t first);

/* Both take the iterations from `first` up to `end`, leave out those that are dropped, and give the
 * count of the others. The first fills the looper's items, from at most BE_LONGEST_SPAN. The second
 * fills its cells, and its items if `names_items`. */
be_status be_list_items(const be_spans *spans, be_looper *looper, uint64_t first, uint64_t end,
                        size_t *kept);
be_status be_list_cells(const be_spans *spans, be_looper *looper, uint64_t first, uint64_t end,
                        size_t *kept);

/* Makes a span of what the looper holds, with the rate of iteration `number`. No two spans of a run
 * may have the same number and `stream`. */
be_status be_span_open(const be_spans *spans, be_looper *looper, uint64_t number, size_t stream,
                       be_span *span);
be_status be_span_run(const be_spans *spans, const be_view *view, be_span *span,
                      const be_member *member);

#endif
