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
    case BE_RERANK_LHRR:
        return be_update_lhrr(site->team, ranking, step);
    case BE_RERANK_RECIPROCAL:
        return be_update_reciprocal(site->team, ranking, step);
    default:
        return be_for_rows(site->team, ranking->items, ranking->length * sizeof(float),
                           update_own_rows, &(own_step){ranking, step});
    }
}

static inline float join(float own, float mirror, bool adds) {
    return adds ? own + mirror : mirror < own ? mirror : own;
}

static inline void join_whole_rows(const be_ranking *ranking, size_t first, size_t end, bool adds) {
    enum { TILE = 16 };
    size_t items = ranking->items;
    for (size_t left = 0; left < items; left += TILE) {
        size_t width = be_min(TILE, items - left);
        for (size_t column = left + 2UL * TILE; column < be_min(left + 3UL * TILE, items); column++)
            __builtin_prefetch(ranking->updated + column * items + end - 1);
        for (size_t row = first; row < end; row++) {
            const float *own = ranking->updated + row * items + left,
                        *mirror = ranking->updated + left * items + row;
            float *restrict joined = ranking->distances + row * items + left;
            for (size_t i = 0; i < width; i++)
                joined[i] = join(own[i], mirror[i * items], adds);
        }
    }
    for (size_t row = first; row < end; row++)
        ranking->distances[row * items + row] = 0;
}

static inline void join_kept_rows(const be_ranking *ranking, size_t first, size_t end, bool adds) {
    for (size_t row = first; row < end; row++) {
        for (size_t at = row * ranking->length; at < (row + 1) * ranking->length; at++) {
            size_t other = ranking->members[at], mirror = ranking->mirrors[at];
            float own = ranking->updated[at];
            float theirs =
                ranking->updated[mirror == BE_NO_SLOT ? at : other * ranking->length + mirror];
            theirs = adds && mirror == BE_NO_SLOT ? (float)ranking->length : theirs;
            ranking->distances[at] = other == row ? 0 : join(own, theirs, adds);
        }
    }
}

static be_status take_lesser(size_t first, size_t end, void *scratch, void *user) {
    (void)scratch;
    const be_ranking *ranking = user;
    (ranking->members ? join_kept_rows : join_whole_rows)(ranking, first, end, false);
    return BE_OK;
}

static be_status take_sums(size_t first, size_t end, void *scratch, void *user) {
    (void)scratch;
    const be_ranking *ranking = user;
    (ranking->members ? join_kept_rows : join_whole_rows)(ranking, first, end, true);
    return BE_OK;
}

static be_status write_positions(size_t first, size_t end, void *scratch, void *user) {
    (void)scratch;
    const be_ranking *ranking = user;
    size_t length = ranking->length;
    for (size_t row = first * length; row < end * length; row += length)
        for (int32_t position = 0; position < (int32_t)length; position++)
            ranking->updated[row + ranking->slots[row + (size_t)position]] = (float)position;
    return BE_OK;
}

be_status be_normalize_ranks(be_team *team, be_ranking *ranking) {
    BE_TRY(be_for_rows(team, ranking->items, 0, write_positions, ranking));
    return be_for_rows(team, ranking->items, 0, take_sums, ranking);
}

static be_status normalize(be_site *site, be_ranking *ranking) {
    return be_for_rows(site->team, ranking->items, 0, take_lesser, ranking);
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
