/* Re-ranking on the CPU. */
#ifndef BE_RERANK_STEPS_H
#define BE_RERANK_STEPS_H

#include "base/memory.h"
#include "device/operations.h"

enum { BE_PAGE_LENGTH = 20 };

typedef struct be_owned_reranking {
    be_reranking shown;
    be_ranking *rankings; /* Contextual fusion has one for each input. The last is the result. */
    size_t count;
    uint32_t *first_heads; /* The first BE_PAGE_LENGTH of each list, before. */
} be_owned_reranking;

static inline const uint32_t *be_list_of(const be_ranking *ranking, size_t item) {
    return ranking->lists + item * ranking->length;
}

/* Calls `body` in parallel on runs of rows. Each worker has `scratch_size` bytes, zero at first. */
typedef be_status be_rows_fn(size_t first, size_t end, void *scratch, void *user);
be_status be_for_rows(be_team *team, size_t rows, size_t scratch_size, be_rows_fn *body,
                      void *user);

/* Free whatever the status. */
be_status be_ranking_allocate(be_ranking *ranking, size_t items, size_t length);
void be_ranking_free(be_ranking *ranking);

/* Fills an allocated ranking from one input, or from several fused as the method says. */
be_status be_ranking_initialize(be_ranking *ranking, const be_rerank_input *inputs, size_t count,
                                const be_rerank_options *options, bool is_fusion, be_team *team);

/* Sorted keys of the `length` items with the least sign * value. There is room for 4 * length. */
void be_select_nearest(const float *row, float sign, size_t items, size_t length, uint64_t *keys);

/* Whether a device can make the first lists from these inputs; and making them there. */
bool be_device_can_initialize(const be_device *device, const be_rerank_input *inputs, size_t count);
be_status be_ranking_initialize_on(be_device *device, be_ranking *ranking,
                                   const be_rerank_input *input, be_metric metric);

/* Sorts keys by their upper halves, and then their lower. `spare` has room for as many. */
void be_sort_list(uint64_t *keys, uint64_t *spare, size_t count);

/* Each sorts slots by their distances, and keeps the order of ties. The second is faster where few
 * are out of order, and gives how many were; it also fetches as many `upcoming` distances into the
 * cache. */
void be_sort_slots(uint32_t *slots, const float *distances, size_t count, void *scratch);
size_t be_repair_order(uint32_t *slots, const float *distances, const float *upcoming, size_t count,
                       void *scratch);

static inline size_t be_sort_scratch_size(size_t count) {
    return count * 2 * (sizeof(uint64_t) + sizeof(uint32_t));
}

/* For each item, where it is in the heads of the lists. Free both arrays whatever the status. */
typedef struct be_mention {
    uint32_t list, position;
} be_mention;

typedef struct be_mentions {
    size_t *starts;
    be_mention *mentions;
} be_mentions;

be_status be_mentions_create(be_mentions *index, const be_ranking *ranking, size_t depth);

be_status be_update_spaces(be_team *team, be_ranking *ranking, const be_update *update);
be_status be_update_rlsim(be_team *team, be_ranking *ranking, const be_update *update);
be_status be_update_contextual(be_team *team, be_ranking *ranking, const be_update *update);
be_status be_update_lhrr(be_team *team, be_ranking *ranking, const be_update *update);
be_status be_update_reciprocal(be_team *team, be_ranking *ranking, const be_update *update);

/* LHRR's first step: each distance becomes the sum of the pair's positions in each other's lists.
 */
be_status be_normalize_ranks(be_team *team, be_ranking *ranking);

extern const be_operations be_rerank_on_cpu;

/* Lists of a collection's items, whether the queries are those items or probes. */
typedef struct be_lists {
    size_t queries, items, length;
    const uint32_t *entries;
} be_lists;

static inline be_lists be_lists_of(const be_ranking *ranking) {
    return (be_lists){ranking->items, ranking->items, ranking->length, ranking->lists};
}

/* Gives NAN if either array of classes is NULL. */
be_status be_measure_retrieval(be_lists lists, const uint32_t *query_classes,
                               const uint32_t *item_classes, be_team *team,
                               be_retrieval_quality *quality);
void be_warn_if_worse(be_retrieval_quality before, be_retrieval_quality after);

#endif
