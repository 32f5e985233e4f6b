/* The CPU's table of steps, and those steps that every method shares. */
#include "base/sort.h"
#include "rerank/steps.h"

#include <float.h>
#include <string.h>

typedef struct own_step {
    be_ranking *ranking;
    const be_update *update;
} own_step;

static be_status update_own_rows(size_t first, size_t end, void *scratch, void *user) {
    const own_step *job = user;
    const be_ranking *ranking = job->ranking;
    const be_rerank_options *options = &job->update->options;
    float *given = scratch;
    for (size_t query = first; query < end; query++) {
        size_t row = query * ranking->length;
        BE_TRY(options->update(ranking, job->update->iteration, query, given, options->user));
        for (size_t position = 0; position < ranking->length; position++) {
            if (!(given[position] >= 0 && given[position] <= FLT_MAX))
                return BE_FAIL(BE_ERROR_INPUT,
                               "the update step gave query %zu, position %zu, a distance that is "
                               "negative or not finite",
                               query, position);
            ranking->updated[row + ranking->slots[row + position]] = given[position] + 0.0F;
        }
    }
    return BE_OK;
}

static be_status update(be_site *site, be_ranking *ranking, const be_update *step) {
    switch (step->options.method) {
    case BE_RERANK_RLSIM:
        return be_update_rlsim(site->team, ranking, step);
    case BE_RERANK_CONTEXTUAL:
        return be_update_contextual(site->team, ranking, step);
    case BE_RERANK_SPACES:
        return be_update_spaces(site->team, ranking, step);
    default:
        return be_for_rows(site->team, ranking->items, ranking->length * sizeof(float),
                           update_own_rows, &(own_step){ranking, step});
    }
}

static be_status normalize_whole_rows(size_t first, size_t end, void *scratch, void *user) {
    (void)scratch;
    enum { TILE = 16 };
    const be_ranking *ranking = user;
    size_t items = ranking->items;
    for (size_t left = 0; left < items; left += TILE) {
        size_t width = be_min(TILE, items - left);
        for (size_t column = left + 2UL * TILE; column < be_min(left + 3UL * TILE, items); column++)
            __builtin_prefetch(ranking->updated + column * items + end - 1);
        for (size_t row = first; row < end; row++) {
            const float *own = ranking->updated + row * items + left,
                        *mirror = ranking->updated + left * items + row;
            float *restrict least = ranking->distances + row * items + left;
            for (size_t i = 0; i < width; i++)
                least[i] = mirror[i * items] < own[i] ? mirror[i * items] : own[i];
        }
    }
    for (size_t row = first; row < end; row++)
        ranking->distances[row * items + row] = 0;
    return BE_OK;
}

static be_status normalize_kept_rows(size_t first, size_t end, void *scratch, void *user) {
    (void)scratch;
    const be_ranking *ranking = user;
    for (size_t row = first; row < end; row++) {
        for (size_t at = row * ranking->length; at < (row + 1) * ranking->length; at++) {
            size_t other = ranking->members[at], mirror = ranking->mirrors[at];
            float own = ranking->updated[at];
            float theirs =
                ranking->updated[mirror == BE_NO_SLOT ? at : other * ranking->length + mirror];
            ranking->distances[at] = other == row ? 0 : theirs < own ? theirs : own;
        }
    }
    return BE_OK;
}

static be_status normalize(be_site *site, be_ranking *ranking) {
    return be_for_rows(site->team, ranking->items, 0,
                       ranking->members ? normalize_kept_rows : normalize_whole_rows, ranking);
}

/* The query was first and its distance is 0, so a stable sort keeps it first. */
static be_status sort_rows(size_t first, size_t end, void *scratch, void *user) {
    const be_ranking *ranking = user;
    size_t length = ranking->length;
    uint64_t *keys = scratch;
    uint32_t *before = (uint32_t *)(keys + 2 * length);
    for (size_t row = first; row < end; row++) {
        uint32_t *slots = ranking->slots + row * length;
        const float *distances = ranking->distances + row * length;
        for (size_t i = 0; i < length; i += BE_CACHE_LINE / sizeof *distances)
            __builtin_prefetch(distances + i);
        memcpy(before, slots, length * sizeof *slots);
        for (size_t position = 0; position < length; position++)
            keys[position] = (uint64_t)be_float_order(distances[before[position]]) << 32 | position;
        be_sort_list(keys, keys + length, length);
        for (size_t position = 0; position < length; position++)
            slots[position] = before[(uint32_t)keys[position]];
        for (size_t position = 0; ranking->members && position < length; position++)
            ranking->lists[row * length + position] =
                ranking->members[row * length + slots[position]];
        ranking->largest[row] = distances[slots[length - 1]];
    }
    return BE_OK;
}

static be_status sort(be_site *site, be_ranking *ranking) {
    return be_for_rows(site->team, ranking->items,
                       ranking->length * (2 * sizeof(uint64_t) + sizeof(uint32_t)), sort_rows,
                       ranking);
}

const be_operations be_rerank_on_cpu = {
    .abi = BE_DEVICE_ABI, .update = update, .normalize = normalize, .sort = sort};
