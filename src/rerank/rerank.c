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
    if (ranking->members) {
        if (!(ranking->mirrors = be_allocate_untouched(pairs, sizeof(uint32_t))))
            return BE_ERROR_MEMORY;
        BE_TRY(be_for_rows(self->cpu.team, ranking->items, 0, find_mirrors, ranking));
    }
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

static be_status initialize(driver *self) {
    const be_rerank_plan *plan = &self->plan;
    be_owned_reranking *made = self->made;
    double start = be_now();
    BE_TRY(BE_NEW(made->rankings, plan->rankings));
    made->count = plan->rankings;
    made->shown.ranking = self->ranking = &made->rankings[made->count - 1];
    for (size_t i = 0; i < made->count; i++) {
        BE_TRY(be_ranking_allocate(&made->rankings[i], plan->items, be_planned_length(plan, i)));
        BE_TRY(be_ranking_initialize(&made->rankings[i], plan->inputs + i,
                                     made->count > 1 ? 1 : plan->count, &plan->options,
                                     plan->count > 1, self->cpu.team));
    }
    if (plan->options.iterations > 0)
        BE_TRY(prepare_iterations(self));
    made->shown.steps[BE_STEP_INITIALIZE].compute_seconds = be_now() - start;
    size_t head = be_min(self->ranking->length, BE_PAGE_LENGTH);
    BE_TRY(BE_NEW(made->first_heads, plan->items * BE_PAGE_LENGTH));
    for (size_t i = 0; i < plan->items; i++)
        memcpy(made->first_heads + i * BE_PAGE_LENGTH, be_list_of(self->ranking, i),
               head * sizeof(uint32_t));
    return BE_OK;
}

static be_status bring_back(driver *self, unsigned arrays) {
    be_device *device = self->device;
    return device && (self->ranking->only_on_device & arrays)
               ? be_device_outcome(
                     device, device->operations->download(&device->site, self->ranking, arrays))
               : BE_OK;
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
    bool is_on_device = self->device && self->made->shown.steps[step].is_on_device;
    const be_operations *table = is_on_device ? self->device->operations : &be_rerank_on_cpu;
    be_site *site = is_on_device ? &self->device->site : &self->cpu;
    if (!is_on_device) {
        BE_TRY(bring_back(self, READS[step]));
        self->ranking->only_on_device &= ~WRITES[step];
        self->ranking->also_on_device &= ~WRITES[step];
    }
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
    self->device = be_device_for(options->device, self->plan.cpu_seconds);
    BE_TRY(BE_NEW(self->made, 1));
    be_owned_reranking *made = self->made;
    be_status status = initialize(self);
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
    be_status status = be_rerank_plan_create(&plan, inputs, count, options, team);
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
