/* The write step of `search`. Threads share the pairs to find the gradients of their vectors. */
#include "ssi/adagrad.h"
#include "ssi/contrastive.h"

#include <string.h>

_Static_assert((int)BE_MOST_SOURCES >= 2 * BE_MOST_PAIRS, "a side holds a minibatch");

static const float ADAGRAD_FLOOR = 1e-6F, JUDGED_RATE_FACTOR = 3;

typedef struct writer {
    be_pair_batch *batch;
    float *gradients; /* The queries', and then the documents'. They lie in the step's scratch. */
} writer;

static be_status find_gradients(const be_view *view, size_t task, void *user) {
    const be_contrastive *self = view->user;
    const be_kernels *kernels = self->task.kernels;
    const writer *job = user;
    size_t side = task % 2, first = task / 2 * BE_PAIRS_A_TASK, pairs = self->examples.pairs;
    size_t count = be_pairs_end(self, task / 2) - first, stride = self->stride;
    float transposed[BE_PAIRS_A_TASK][BE_MOST_PAIRS];
    const float *weights[BE_PAIRS_A_TASK];
    for (size_t i = 0; i < count; i++)
        weights[i] = side ? transposed[i] : job->batch->score_gradients[first + i];
    for (size_t query = 0; side && query < pairs; query++)
        for (size_t i = 0; i < count; i++)
            transposed[i][query] = job->batch->score_gradients[query][first + i];
    float *gradient = job->gradients + (side * pairs + first) * stride;
    be_matrix others = be_side_of(self, job->batch, !side);
    memset(gradient, 0, count * stride * sizeof *gradient);
    kernels->combine(&others, weights, count, gradient);
    /* Back through the division by the vector's length. */
    for (size_t pair = first; pair < first + count; pair++, gradient += stride) {
        const float *vector = job->batch->vectors + (2 * pair + side) * stride;
        float along = kernels->dot(vector, gradient, stride);
        float scale = job->batch->inverse_lengths[2 * pair + side];
        for (size_t i = 0; i < stride; i++)
            gradient[i] = scale * (gradient[i] - along * vector[i]);
    }
    return BE_OK;
}

static be_update update_of(const be_view *view, const be_iteration *iteration, be_side *side) {
    const be_contrastive *self = view->user;
    const be_pair_batch *batch = iteration->data;
    size_t pairs = self->examples.pairs;
    side->first_row = 0;
    side->count = 2 * pairs;
    for (uint32_t i = 0; i < side->count; i++)
        side->sources[i] =
            (be_source){be_slot_words(batch->pairs, 2 * (i % pairs) + i / pairs), i, 1};
    return (be_update){.sides = side,
                       .side_count = 1,
                       .least_weight = self->drop_write,
                       .gradients = {(float *)view->scratch + view->tables[0].first_column,
                                     2 * pairs, view->tables[0].columns, self->stride},
                       .rate = (float)view->rate * (batch->is_judged ? JUDGED_RATE_FACTOR : 1),
                       .floor = ADAGRAD_FLOOR,
                       .iteration = iteration->number};
}

be_status be_contrastive_write(const be_view *view, be_iteration *const *iterations, size_t count) {
    for (size_t i = 0; i < count; i++) {
        be_side side;
        be_update update = update_of(view, iterations[i], &side);
        BE_TRY(be_share_out(view, 2 * be_pair_tasks(view->user), find_gradients,
                            &(writer){iterations[i]->data, view->scratch}));
        BE_TRY(be_adagrad_step(view, &update));
    }
    return BE_OK;
}

void be_contrastive_list_rows(const be_view *view, be_iteration *iteration) {
    be_side side;
    be_update update = update_of(view, iteration, &side);
    be_adagrad_list_rows(view, &update, iteration, ((be_pair_batch *)iteration->data)->rows);
}
