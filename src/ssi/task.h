/* What both variants train on, and how both reach the rows of their words.
 *
 * Table 0 has the words' rows. A part is a block of BE_BLOCK columns, and columns past the model's
 * dimensions stay zero. */
#ifndef BE_SSI_TASK_H
#define BE_SSI_TASK_H

#include "ssi/model.h"

enum { BE_READS_DROPPED, BE_WRITES_DROPPED }; /* Counters. */

/* An algorithm's user starts with one. */
typedef struct be_ssi_task {
    const be_corpus *corpus;
    const be_links *links;
    const be_ssi_model *initial;
    const be_kernels *kernels;
    size_t dimensions, columns;
    uint32_t words;
    float drop_read;
    be_vectors read, written; /* The words that survive each kind of dropping. */
} be_ssi_task;

/* Every option must be filled in. Destroy whatever the status. */
be_status be_ssi_task_create(be_ssi_task *task, const be_corpus *corpus, const be_links *links,
                             const be_ssi_options *options);
void be_ssi_task_destroy(be_ssi_task *task);

/* Copies the initial model, or else fills the first `rows` at random. Rows that are a whole
 * vocabulary apart start the same. */
void be_ssi_task_initialize(const be_view *view, size_t rows, float deviation);

/* The floats of a vector, in whole cache lines. */
static inline size_t be_padded(size_t columns) {
    return be_round_up(columns, BE_CACHE_LINE / sizeof(float));
}

enum { BE_MOST_OPS = 2048, BE_QUEUE_BYTES = BE_MOST_OPS * sizeof(be_sparse_op) };

/* Sums or updates of rows, which wait at the start of the view's scratch so that a kernel gets many
 * at once. */
typedef struct be_row_queue {
    const be_view *view;
    size_t first_row; /* Of word 0. */
    bool writes;
    size_t count;
} be_row_queue;

void be_row_queue_flush(be_row_queue *queue);

static inline void be_row_queue_add(be_row_queue *queue, be_document words, float scale,
                                    float *dense) {
    be_sparse_op *ops = queue->view->scratch;
    ops[queue->count++] = (be_sparse_op){words.words, words.weights, words.length, dense, scale, 0};
    if (queue->count == BE_MOST_OPS)
        be_row_queue_flush(queue);
}

/* The view's columns of some documents' vectors, one after another. Uses its scratch. A number past
 * the corpus's documents stands for that one, less their count, as a query. */
typedef void be_embed_fn(const be_view *view, const uint32_t *documents, size_t count,
                         float *vectors);

#endif
