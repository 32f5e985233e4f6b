/* Whether re-ranking goes to a device. A sample is a smaller collection of random features. */
#include "base/clock.h"
#include "base/hash.h"
#include "rerank/plan.h"

#include <besteffort/random.h>

enum { FEWEST_ITEMS = 512, SAMPLES_IN_THE_WHOLE = 16, SPARE_COLUMNS = 4 };

/* A matrix's first lists are made on the CPU either way. */
static size_t columns_of(const be_rerank_plan *plan) {
    return plan->count == plan->rankings && plan->inputs->kind == BE_INPUT_FEATURES
               ? plan->inputs->columns
               : 0;
}

static double guess_seconds(const be_rerank_plan *plan, size_t items) {
    const be_rerank_options *options = &plan->options;
    size_t cells = options->method == BE_RERANK_CONTEXTUAL
                       ? options->neighbors * options->context * options->context / 4
                       : 0;
    /* Where the update stays on the CPU, sorting alone would not repay the transfers. */
    size_t iterations = be_device_can_update(options->method) || options->method == BE_RERANK_OWN
                            ? options->iterations
                            : 0;
    return (double)items * (1e-8 * (double)(iterations * (be_min(plan->length, items) + cells)) +
                            3e-11 * (double)items * (double)columns_of(plan));
}

typedef struct sampling {
    const be_rerank_plan *plan;
    be_team *team;
    size_t items;
} sampling;

static be_status rerank_noise(be_device *device, const void *user, be_sample *sample) {
    const sampling *self = user;
    size_t columns = be_max(columns_of(self->plan), SPARE_COLUMNS);
    float *values;
    BE_TRY(BE_NEW(values, self->items * columns));
    be_random random = be_random_stream(1, 0);
    for (size_t i = 0; i < self->items * columns; i++)
        values[i] = (float)be_random_unit(&random);
    be_rerank_input input = {sizeof input, .kind = BE_INPUT_FEATURES, .items = self->items,
                             .columns = columns, .values = values};
    be_rerank_options options = self->plan->options;
    options.device = device;
    options.classes = NULL;
    options.top = self->plan->length;
    options.method = options.method == BE_RERANK_OWN ? BE_RERANK_NONE : options.method;
    options.update = NULL;
    be_reranking *result;
    double start = be_now();
    be_status status =
        be_rerank(&(const be_rerank_input *){&input}, 1, &options, self->team, &result);
    *sample = (be_sample){be_now() - start, 0};
    /* These two promise lists that are only close. */
    if (status == BE_OK && !options.racy_votes && options.method != BE_RERANK_SPACES)
        sample->digest = XXH3_64bits(result->ranking->lists,
                                     self->items * result->ranking->length * sizeof(uint32_t));
    be_reranking_destroy(result);
    free(values);
    return status;
}

be_device *be_device_for_ranking(const be_rerank_plan *plan, be_team *team) {
    double whole = guess_seconds(plan, plan->items);
    sampling sample = {plan, team, plan->items};
    while (sample.items > FEWEST_ITEMS &&
           guess_seconds(plan, sample.items) > whole / SAMPLES_IN_THE_WHOLE)
        sample.items -= sample.items / 8;
    be_trial trial = {BE_GPU_FOR_RANKING, whole / (double)be_team_size(team),
                      guess_seconds(plan, sample.items) / whole, rerank_noise, &sample};
    be_device *device = be_device_for(plan->options.device, &trial);
    if (device && !device->site.has_exact_floats)
        be_note("%s: does not round as the CPU does, so the lists may differ", device->site.name);
    return device;
}
