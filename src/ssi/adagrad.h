/* A minibatch's step of Adagrad, for `full` and `search`.
 *
 * Adagrad needs a row's whole gradient at once, so the minibatch's words are sorted by row. Each
 * row then sums its gradient from the documents', and is written one time. Threads share bands of
 * the rows. Table 1 has the sum of squares for each row and part. */
#ifndef BE_SSI_ADAGRAD_H
#define BE_SSI_ADAGRAD_H

#include "ssi/task.h"

enum { BE_MOST_SOURCES = 768 };

/* A document or a query, whose vector's gradient is `scale` times one of the update's. */
typedef struct be_source {
    be_document words;
    uint32_t gradient;
    float scale;
} be_source;

/* The sources of one table of words. */
typedef struct be_side {
    size_t first_row; /* The row of word 0. */
    size_t count;
    be_source sources[BE_MOST_SOURCES];
} be_side;

typedef struct be_update {
    const be_side *sides;
    size_t side_count;
    float least_weight;  /* Lighter words are not written. */
    be_matrix gradients; /* Uphill, from the view's first column. Padded as be_adagrad needs. */
    float rate, floor;
    uint64_t iteration;
} be_update;

/* The bytes of scratch that each task of be_adagrad_step needs. */
size_t be_adagrad_scratch_size(const be_ssi_task *task);
be_status be_adagrad_step(const be_view *view, const be_update *update);

/* Names the rows that the step would write, and needs no gradients. `rows` has room for one more
 * than all of them. It uses a byte for each word of the view's scratch. */
void be_adagrad_list_rows(const be_view *view, const be_update *update, be_iteration *iteration,
                          uint32_t *rows);

#endif
