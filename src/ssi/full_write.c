/* The write step of `full`. Threads share the queries and the negatives to find the gradients of
 * their vectors. A target's gradient is a multiple of its query's vector, and is never formed. */
#include "ssi/adagrad.h"
#include "ssi/full.h"

#include <string.h>

_Static_assert((int)BE_MOST_SOURCES >= BE_MOST_LINKS + BE_MOST_NEGATIVES, "a side holds a group");

/* What the tasks of a write share. */
typedef struct writer {
    const be_full *full;
    const be_minibatch *minibatch;
    size_t first_column, shares;
    /* In the step's scratch, by slot. A query's own vector lies in the slot of that target. */
    be_matrix gradients;
} writer;

size_t be_full_write_scratch_size(const be_full *full) {
    return be_max(full->slots * full->stride * sizeof(float), full->task.words * sizeof(bool));
}

static be_matrix vectors_of(const writer *self, size_t first_slot, size_t count) {
    size_t stride = self->full->stride;
    return (be_matrix){self->minibatch->vectors + first_slot * stride + self->first_column, count,
                       self->gradients.stride, stride};
}

static float *gradient_of(const writer *self, size_t slot) {
    return self->gradients.values + slot * self->gradients.stride;
}

static void find_query_gradients(const writer *self, be_interval queries) {
    const be_full *full = self->full;
    const be_minibatch *minibatch = self->minibatch;
    const be_group *group = &minibatch->group;
    size_t most = full->grouping.links, columns = self->gradients.stride;
    be_matrix negatives = vectors_of(self, 2 * most, full->grouping.negatives);
    const float *weights[BE_MOST_LINKS];
    for (size_t query = queries.first; query < queries.end; query++) {
        float *gradient = memset(gradient_of(self, query), 0, columns * sizeof *gradient);
        for (size_t link = group->starts[query]; link < group->starts[query + 1]; link++)
            full->task.kernels->add(gradient, minibatch->target_gradients[link],
                                    vectors_of(self, most + link, 1).values, columns);
        memcpy(gradient_of(self, most + query), vectors_of(self, query, 1).values,
               columns * sizeof *gradient);
        weights[query] =
            minibatch->negative_gradients + query * be_tile_stride(full->grouping.negatives);
    }
    full->task.kernels->combine(&negatives, weights + queries.first, queries.end - queries.first,
                                gradient_of(self, queries.first));
}

static void find_negative_gradients(const writer *self, be_interval negatives) {
    const be_full *full = self->full;
    be_matrix queries = vectors_of(self, 0, self->minibatch->group.query_count);
    for (size_t first = negatives.first; first < negatives.end; first += BE_VECTORS_IN_CACHE) {
        size_t count = be_min(BE_VECTORS_IN_CACHE, negatives.end - first);
        float transposed[BE_VECTORS_IN_CACHE][BE_MOST_LINKS];
        const float *weights[BE_VECTORS_IN_CACHE];
        for (size_t i = 0; i < count; i++) {
            weights[i] = transposed[i];
            for (size_t query = 0; query < queries.rows; query++)
                transposed[i][query] =
                    self->minibatch
                        ->negative_gradients[query * be_tile_stride(full->grouping.negatives) +
                                             first + i];
        }
        float *gradients = gradient_of(self, 2 * full->grouping.links + first);
        memset(gradients, 0, count * self->gradients.stride * sizeof *gradients);
        full->task.kernels->combine(&queries, weights, count, gradients);
    }
}

static be_status find_gradients(const be_view *view, size_t share, void *user) {
    (void)view;
    const writer *self = user;
    find_query_gradients(
        self, be_interval_of(0, self->minibatch->group.query_count, share, self->shares));
    find_negative_gradients(self,
                            be_interval_of(0, self->full->grouping.negatives, share, self->shares));
    return BE_OK;
}

static void add_source(const be_full *full, be_side *side, size_t document, size_t slot,
                       float scale) {
    side->sources[side->count++] =
        (be_source){be_vectors_get(&full->task.written, document), (uint32_t)slot, scale};
}

/* Fills in `sides`: the documents', and the queries'. */
static be_update update_of(const be_view *view, const be_iteration *iteration, be_side *sides) {
    const be_full *full = view->user;
    const be_minibatch *minibatch = iteration->data;
    const be_group *group = &minibatch->group;
    size_t most = full->grouping.links, columns = view->tables[0].columns;
    sides[0].first_row = sides[0].count = sides[1].count = 0;
    sides[1].first_row = full->task.words;
    for (size_t query = 0; query < group->query_count; query++) {
        uint32_t document = group->queries[query];
        add_source(full, &sides[1], document, query, full->task.corpus->scales[document]);
        for (size_t link = group->starts[query]; link < group->starts[query + 1]; link++)
            add_source(full, &sides[0], group->targets[link], most + query,
                       minibatch->target_gradients[link]);
    }
    for (size_t i = 0; i < full->grouping.negatives; i++)
        add_source(full, &sides[0], group->negatives[i], 2 * most + i, 1);
    return (be_update){.sides = sides,
                       .side_count = 2,
                       .least_weight = full->task.least_written,
                       .gradients = {view->scratch, full->slots, columns, be_padded(columns)},
                       .rate = (float)view->rate,
                       .floor = BE_ADAGRAD_FLOOR,
                       .iteration = iteration->number};
}

be_status be_full_write(const be_view *view, be_iteration *const *iterations, size_t count) {
    for (size_t i = 0; i < count; i++) {
        be_side sides[2];
        be_update update = update_of(view, iterations[i], sides);
        writer self = {view->user, iterations[i]->data, view->tables[0].first_column, view->threads,
                       update.gradients};
        BE_TRY(be_share_out(view, self.shares, find_gradients, &self));
        BE_TRY(be_adagrad_step(view, &update));
    }
    return BE_OK;
}

void be_full_list_rows(const be_view *view, be_iteration *iteration) {
    be_side sides[2];
    be_update update = update_of(view, iteration, sides);
    be_adagrad_list_rows(view, &update, iteration, ((be_minibatch *)iteration->data)->rows);
}
