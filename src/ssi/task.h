/* What the variants train on, and how they reach the rows of their words.
 *
 * Table 0 has the words' rows. A part is a block of BE_BLOCK columns, and columns past the model's
 * dimensions stay zero. */
#ifndef BE_SSI_TASK_H
#define BE_SSI_TASK_H

#include "kernels/embedding.h"
#include "ssi/model.h"

enum { BE_READS_DROPPED, BE_WRITES_DROPPED }; /* Counters. */

enum { BE_WORD_QUANTILES = 256 };

/* Each variant's `user` struct starts with one of these. */
typedef struct be_ssi_task {
    const be_corpus *corpus;
    const be_links *links;
    /* The table to start from, or NULL. It has `initial_words`, and `initial_rows` gives the row of
     * each of ours, or BE_NOT_FOUND. */
    const float *initial;
    size_t initial_words;
    uint32_t *initial_rows;
    be_matrix start; /* If it has rows, they are added to the random ones. */
    const be_kernels *kernels;
    const be_embedding_kernels *embedding_kernels;
    size_t dimensions, columns;
    uint32_t words;
    float drop_read;
    size_t most_uses;         /* The most (word, document) pairs that Adagrad sorts at a time. */
    be_vectors read, written; /* The words that survive each kind of dropping. */
    /* If not 0, those two are the corpus's own, and still have the words that weigh less. */
    float least_read, least_written;
    /* Where each of BE_WORD_QUANTILES ranges of words starts that cost about the same to write. */
    uint32_t word_quantiles[BE_WORD_QUANTILES + 1];
} be_ssi_task;

/* Every option must be filled in. Call be_ssi_task_destroy even if this fails. */
be_status be_ssi_task_create(be_ssi_task *task, const be_corpus *corpus, const be_links *links,
                             const be_ssi_options *options);
/* The same for `search`, which reads the documents' bags, and drops its writes itself. */
be_status be_ssi_task_create_of_bags(be_ssi_task *task, const be_corpus *corpus,
                                     const be_ssi_options *options, be_team *team);
void be_ssi_task_destroy(be_ssi_task *task);

/* Copies what the initial model has, and fills the rest of the first `rows` at random. Rows that
 * are a whole vocabulary apart start the same. */
void be_ssi_task_initialize(const be_view *view, size_t rows, float deviation);

/* 16, unless the rate or the first `rows` of the initial model need the range of floats. */
size_t be_adagrad_precision(const be_ssi_task *task, size_t rows, double rate, int fraction_bits);

/* Copies a run's table 0 without its padding. `*weights` is allocated if it is NULL; free it. */
be_status be_read_weights(be_run *run, size_t rows, size_t dimensions, float **weights);

/* The words from `first` up to `end`, which one thread writes. */
typedef struct be_word_band {
    uint32_t first, end;
} be_word_band;

static inline be_word_band be_word_band_of(const be_ssi_task *task, size_t band, size_t bands) {
    return (be_word_band){task->word_quantiles[band * BE_WORD_QUANTILES / bands],
                          task->word_quantiles[(band + 1) * BE_WORD_QUANTILES / bands]};
}

static inline be_document be_words_in_band(const be_ssi_task *task, be_document all,
                                           be_word_band band) {
    size_t first = band.first > 0 ? be_first_at_least(all, band.first) : 0;
    size_t end = band.end < task->words ? be_first_at_least(all, band.end) : all.length;
    return (be_document){all.words + first, all.weights + first, end - first};
}

/* The words of a document that are written, and that lie in the band. */
static inline be_document be_written_words(const be_ssi_task *task, size_t document,
                                           be_word_band band) {
    return be_words_in_band(task, be_vectors_get(&task->written, document), band);
}

/* The words of a document that are read. `room` has two values for each word that it has, and two
 * more. */
static inline be_document be_read_words(const be_ssi_task *task, size_t document, uint32_t *room) {
    be_document all = be_vectors_get(&task->read, document);
    if (task->least_read == 0)
        return all;
    float *weights = (float *)(room + all.length + 1);
    return (be_document){room, weights, be_keep_heavy_words(all, task->least_read, room, weights)};
}

/* The floats of a vector, in whole cache lines. */
static inline size_t be_padded(size_t columns) {
    return be_round_up(columns, BE_CACHE_LINE / sizeof(float));
}

/* Table 0 from `first_row` on, in floats or in fixed point. */
be_embeddings be_embeddings_of(const be_view *view, size_t first_row, size_t rows);

enum { BE_MOST_OPS = 2048, BE_QUEUE_BYTES = BE_MOST_OPS * sizeof(be_sparse_op) };

/* Sums or updates of rows, which wait at the start of the view's scratch so that a kernel gets many
 * at once. */
typedef struct be_row_queue {
    const be_view *view;
    size_t first_row; /* The row of word 0. */
    bool writes;
    size_t count;
    bool in_integers; /* As be_gather_integers and be_scatter_integers. */
    uint32_t dither_seed;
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
