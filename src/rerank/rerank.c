/* The template: initialise, and then T times update, normalise and sort, each on its own side. */
#include "base/clock.h"
#include "device/device.h"
#include "rerank/plan.h"

#include <math.h>
#include <string.h>

typedef struct driver {
    be_rerank_plan plan;
    be_owned_reranking *made;
    be_ranking *ranking;
    be_site cpu;
    be_device *device;
    uint32_t *quarter_votes;
} driver;

static be_status find_mirrors(size_t first, size_t end, void *scratch, void *user) {
    (void)scratch;
    const be_ranking *ranking = user;
    for (size_t row = first; row < end; row++)
        for (size_t at = row * ranking->length; at < (row + 1) * ranking->length; at++)
            ranking->mirrors[at] = be_slot_of(ranking, ranking->members[at], (uint32_t)row);
    return BE_OK;
}

static be_status prepare_iterations(driver *self) {
    be_ranking *ranking = self->ranking;
    size_t pairs = ranking->items * ranking->length, side = self->plan.options.context;
    be_rerank_method method = self->plan.options.method;
    /* The other methods read no row's distances but the one that they are writing. */
    bool is_in_place =
        !self->device && !ranking->members && method != BE_RERANK_SPACES && method != BE_RERANK_OWN;
    if (!(ranking->updated =
              is_in_place ? ranking->distances : be_allocate_untouched(pairs, sizeof(float))))
        return BE_ERROR_MEMORY;
    if (method != BE_RERANK_CONTEXTUAL)
        return BE_OK;
    BE_TRY(BE_NEW(self->quarter_votes, side * side));
    double diagonal = floor((double)side * M_SQRT2);
    for (size_t x = 0; x < side; x++)
        for (size_t y = 0; y < side; y++)
            self->quarter_votes[x * side + y] = (uint32_t)lround(
                ldexp(diagonal / hypot((double)x + 1, (double)y + 1), BE_VOTE_BITS - 2));
    return BE_OK;
}

static be_status bring_back(driver *self, unsigned arrays) {
    be_device *device = self->device;
    return device && (self->ranking->only_on_device & arrays)
               ? be_device_outcome(
                     device, device->operations->download(&device->site, self->ranking, arrays))
               : BE_OK;
}

/* Makes ready what a step on the CPU reads, and marks what it writes as being only here. */
static be_status work_on_cpu(driver *self, unsigned reads, unsigned writes) {
    be_ranking *ranking = self->ranking;
    BE_TRY(bring_back(self, BE_MEMBERS | reads));
    ranking->only_on_device &= ~writes;
    ranking->also_on_device &= ~writes;
    if (!ranking->members || ranking->mirrors || !(writes & (BE_DISTANCES | BE_UPDATED)))
        return BE_OK;
    if (!(ranking->mirrors =
              be_allocate_untouched(ranking->items * ranking->length, sizeof(uint32_t))))
        return BE_ERROR_MEMORY;
    return be_for_rows(self->cpu.team, ranking->items, 0, find_mirrors, ranking);
}

static be_status keep_heads(driver *self) {
    const be_ranking *ranking = self->ranking;
    be_device *device = self->device;
    uint32_t *heads;
    BE_TRY(BE_NEW(heads, ranking->items * BE_PAGE_LENGTH));
    self->made->first_heads = heads;
    if (ranking->only_on_device & BE_ORDER)
        return be_device_outcome(device, device->operations->download_heads(&device->site, ranking,
                                                                            BE_PAGE_LENGTH, heads));
    for (size_t i = 0; i < ranking->items; i++)
        memcpy(heads + i * BE_PAGE_LENGTH, be_list_of(ranking, i),
               be_min(ranking->length, BE_PAGE_LENGTH) * sizeof *heads);
    return BE_OK;
}

static be_status initialize(driver *self) {
    const be_rerank_plan *plan = &self->plan;
    const be_rerank_options *options = &plan->options;
    be_owned_reranking *made = self->made;
    BE_TRY(BE_NEW(made->rankings, plan->rankings));
    made->count = plan->rankings;
    made->shown.ranking = self->ranking = &made->rankings[made->count - 1];
    size_t fused = made->count > 1 ? 1 : plan->count;
    /* Voters that are not the result stay with it, since only the result is ever brought back. */
    bool may_leave = !(options->cpu_steps >> BE_STEP_INITIALIZE & 1) &&
                     (made->count == 1 || !(options->cpu_steps >> BE_STEP_UPDATE & 1));
    for (size_t i = 0; i < made->count; i++) {
        be_ranking *ranking = &made->rankings[i];
        bool leaves = may_leave && be_device_can_initialize(self->device, plan->inputs + i, fused);
        made->shown.steps[BE_STEP_INITIALIZE].is_on_device |= leaves;
        BE_TRY(be_ranking_allocate(ranking, plan->items, be_planned_length(plan, i)));
        BE_TRY(leaves ? be_ranking_initialize_on(self->device, ranking, plan->inputs + i,
                                                 options->metric)
                      : be_ranking_initialize(ranking, plan->inputs + i, fused, options,
                                              plan->count > 1, self->cpu.team));
    }
    if (options->iterations > 0)
        BE_TRY(prepare_iterations(self));
    BE_TRY(bring_back(self, options->iterations == 0 ? BE_DISTANCES | BE_ORDER
                            : options->classes       ? BE_ORDER
                                                     : 0));
    return keep_heads(self);
}

/* LHRR's affinities are directed, so its update is taken as it is. */
static be_status adopt_update(driver *self) {
    be_ranking *ranking = self->ranking;
    float *spare = ranking->distances;
    ranking->distances = ranking->updated;
    ranking->updated = spare;
    return BE_OK;
}

static be_status perform(driver *self, be_rerank_step step, const be_update *update) {
    static const unsigned READS[] = {0, BE_DISTANCES | BE_ORDER, BE_UPDATED,
                                     BE_DISTANCES | BE_ORDER};
    static const unsigned WRITES[] = {0, BE_UPDATED, BE_DISTANCES, BE_ORDER};
    if (step == BE_STEP_INITIALIZE)
        return initialize(self);
    bool is_on_device = self->device && self->made->shown.steps[step].is_on_device;
    const be_operations *table = is_on_device ? self->device->operations : &be_rerank_on_cpu;
    be_site *site = is_on_device ? &self->device->site : &self->cpu;
    if (!is_on_device)
        BE_TRY(work_on_cpu(self, READS[step], WRITES[step]));
    if (step == BE_STEP_NORMALIZE && update->options.method == BE_RERANK_LHRR)
        return adopt_update(self);
    be_status status = step == BE_STEP_UPDATE      ? table->update(site, self->ranking, update)
                       : step == BE_STEP_NORMALIZE ? table->normalize(site, self->ranking)
                                                   : table->sort(site, self->ranking);
    return is_on_device ? be_device_outcome(self->device, status) : status;
}

static be_status run_step(driver *self, be_rerank_step step, const be_update *update) {
    const be_site *site = self->device ? &self->device->site : &self->cpu;
    double start = be_now(), transfer = site->transfer_seconds, startup = site->startup_seconds;
    BE_TRY(perform(self, step, update));
    if (step == BE_STEP_SORT && update->iteration + 1 == update->options.iterations)
        BE_TRY(bring_back(self, BE_DISTANCES | BE_ORDER));
    be_step_time *time = &self->made->shown.steps[step];
    transfer = site->transfer_seconds - transfer;
    time->transfer_seconds += transfer;
    time->compute_seconds += be_now() - start - transfer - (site->startup_seconds - startup);
    self->made->shown.startup_seconds = site->startup_seconds;
    return BE_OK;
}

static be_status iterate(driver *self) {
    be_owned_reranking *made = self->made;
    be_update update = {
        self->plan.options,  0, self->plan.options.neighbors, made->rankings, made->count,
        self->quarter_votes, 0};
    be_rerank_method method = update.options.method;
    unsigned cpu_steps = update.options.cpu_steps |
                         (be_device_can_update(method) ? 0 : 1U << BE_STEP_UPDATE) |
                         (method == BE_RERANK_LHRR ? 1U << BE_STEP_NORMALIZE : 0);
    for (be_rerank_step step = BE_STEP_UPDATE; step < BE_STEP_COUNT; step++)
        made->shown.steps[step].is_on_device = self->device && !(cpu_steps >> step & 1);
    if (method == BE_RERANK_LHRR && update.options.iterations > 0) {
        double start = be_now();
        BE_TRY(work_on_cpu(self, BE_DISTANCES | BE_ORDER, BE_DISTANCES));
        BE_TRY(be_normalize_ranks(self->cpu.team, self->ranking));
        made->shown.steps[BE_STEP_NORMALIZE].compute_seconds = be_now() - start;
        BE_TRY(run_step(self, BE_STEP_SORT, &update));
    }
    for (size_t i = 0; i < self->plan.items; i++)
        update.largest_distance = fmaxf(update.largest_distance, self->ranking->largest[i]);
    update.largest_distance += (float)(update.largest_distance == 0);
    for (; update.iteration < update.options.iterations; update.iteration++) {
        for (be_rerank_step step = BE_STEP_UPDATE; step < BE_STEP_COUNT; step++)
            BE_TRY(run_step(self, step, &update));
        update.neighbors += method == BE_RERANK_RLSIM || method == BE_RERANK_SPACES;
        update.voters = self->ranking;
        update.voter_count = 1;
        update.largest_distance = 2;
    }
    made->shown.iterations = update.iteration;
    return BE_OK;
}

static be_status attempt(driver *self, be_reranking **result) {
    const be_rerank_options *options = &self->plan.options;
    self->device = be_device_for_ranking(&self->plan, self->cpu.team);
    BE_TRY(BE_NEW(self->made, 1));
    be_owned_reranking *made = self->made;
    be_status status = run_step(self, BE_STEP_INITIALIZE, NULL);
    if (status == BE_OK)
        status = be_measure_retrieval(be_lists_of(self->ranking), options->classes,
                                      options->classes, self->cpu.team, &made->shown.before);
    if (status == BE_OK)
        status = iterate(self);
    if (status == BE_OK)
        status = be_measure_retrieval(be_lists_of(self->ranking), options->classes,
                                      options->classes, self->cpu.team, &made->shown.after);
    for (size_t i = 0; self->device && i < made->count; i++)
        self->device->operations->forget(&made->rankings[i]);
    free(self->quarter_votes);
    self->quarter_votes = NULL;
    if (status == BE_OK)
        *result = &made->shown;
    else
        be_reranking_destroy(&made->shown);
    return status;
}

be_status be_rerank_as_planned(const be_rerank_plan *plan, be_team *team, be_reranking **result) {
    driver self = {.plan = *plan, .cpu.team = team};
    be_status status = attempt(&self, result);
    return status != BE_OK && be_device_gives_way(self.device) ? attempt(&self, result) : status;
}

be_status be_rerank(const be_rerank_input *const *inputs, size_t count,
                    const be_rerank_options *options, be_team *team, be_reranking **result) {
    BE_REQUIRE(result);
    *result = NULL;
    BE_REQUIRE(inputs);
    be_rerank_plan plan;
    be_status status = be_rerank_plan_create(&plan, inputs, count, options);
    if (status == BE_OK)
        status = be_rerank_as_planned(&plan, team, result);
    if (status == BE_OK)
        be_warn_if_worse((*result)->before, (*result)->after);
    free(plan.inputs);
    return status;
}

void be_reranking_destroy(be_reranking *result) {
    be_owned_reranking *self = (be_owned_reranking *)result;
    if (!self)
        return;
    for (size_t i = 0; i < self->count; i++)
        be_ranking_free(&self->rankings[i]);
    free(self->rankings);
    free(self->first_heads);
    free(self);
}
