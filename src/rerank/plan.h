/* Checks a re-ranking's inputs and options, and works out what it will take. */
#ifndef BE_RERANK_PLAN_H
#define BE_RERANK_PLAN_H

#include "device/device.h"
#include "rerank/steps.h"

typedef struct be_rerank_plan {
    be_rerank_options options; /* With the defaults filled in. */
    be_rerank_input *inputs;
    size_t count, items, length;
    size_t rankings;
} be_rerank_plan;

/* Free the inputs whatever the status. */
be_status be_rerank_plan_create(be_rerank_plan *plan, const be_rerank_input *const *inputs,
                                size_t count, const be_rerank_options *options);

/* The length of the lists of the plan's ranking of this number. */
size_t be_planned_length(const be_rerank_plan *plan, size_t ranking);

static inline bool be_device_can_update(be_rerank_method method) {
    return method == BE_RERANK_RLSIM || method == BE_RERANK_CONTEXTUAL ||
           method == BE_RERANK_SPACES;
}

/* NULL for the CPU. */
be_device *be_device_for_ranking(const be_rerank_plan *plan, be_team *team);

be_status be_rerank_as_planned(const be_rerank_plan *plan, be_team *team, be_reranking **result);

#endif
