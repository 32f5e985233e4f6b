/* The CPU's table of steps, and those steps that every method shares. */
#include "rerank/steps.h"

#include <float.h>

enum { TILE = 64 };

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

static inline void prefetch_run(const float *values, size_t count) {
    for (size_t i = 0; i < count; i += BE_CACHE_LINE / sizeof *values)
        __builtin_prefetch(values + i);
    __builtin_prefetch(values + count - 1);
}

/* Takes a strip's pairs from the diagonal on, and writes both directions of each. So the update may
 * lie in the distances' own array. */
static inline void join_strip(const be_ranking *ranking, size_t strip, bool adds) {
    size_t items = ranking->items, first = strip * TILE, end = be_min(first + TILE, items);
    const float *from = ranking->updated;
    float *to = ranking->distances;
    for (size_t left = first; left < items; left += TILE) {
        size_t right = be_min(left + TILE, items), next = be_min(TILE, items - right);
        for (size_t row = first; row < end; row++) {
            if (next > 0)
                prefetch_run(from + row * items + right, next);
            if (row - first < next)
                prefetch_run(from + (right + row - first) * items + first, TILE);
            for (size_t column = be_max(left, row + 1); column < right; column++)
                to[row * items + column] = to[column * items + row] =
                    join(from[row * items + column], from[column * items + row], adds);
        }
    }
    for (size_t row = first; row < end; row++)
        to[row * items + row] = 0;
}

/* With two arrays it is faster to write each row in order, and only read across them. */
static inline void join_whole_rows(const be_ranking *ranking, size_t strip, bool adds) {
    enum { SIDE = 16 };
    if (ranking->updated == ranking->distances) {
        join_strip(ranking, strip, adds);
        return;
    }
    size_t items = ranking->items, last = be_min((strip + 1) * TILE, items);
    for (size_t first = strip * TILE; first < last; first += SIDE) {
        size_t end = be_min(first + SIDE, last);
        for (size_t left = 0; left < items; left += SIDE) {
            size_t width = be_min(SIDE, items - left);
            for (size_t ahead = left + 2UL * SIDE; ahead < be_min(left + 3UL * SIDE, items);
                 ahead++)
                __builtin_prefetch(ranking->updated + ahead * items + end - 1);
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
}

static inline void join_kept_rows(const be_ranking *ranking, size_t strip, bool adds) {
    size_t first = strip * TILE, end = be_min(first + TILE, ranking->items);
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

static be_status take_lesser(size_t strip, size_t worker, void *user) {
    (void)worker;
    const be_ranking *ranking = user;
    (ranking->members ? join_kept_rows : join_whole_rows)(ranking, strip, false);
    return BE_OK;
}

static be_status take_sums(size_t strip, size_t worker, void *user) {
    (void)worker;
    const be_ranking *ranking = user;
    (ranking->members ? join_kept_rows : join_whole_rows)(ranking, strip, true);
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
    return be_parallel_for(team, be_divide_up(ranking->items, TILE), take_sums, ranking);
}

static be_status normalize(be_site *site, be_ranking *ranking) {
    return be_parallel_for(site->team, be_divide_up(ranking->items, TILE), take_lesser, ranking);
}

/* The query was first and its distance is 0, so a stable sort keeps it first. */
static be_status sort_rows(size_t first, size_t end, void *scratch, void *user) {
    const be_ranking *ranking = user;
    size_t length = ranking->length;
    bool is_mostly_in_order = true; /* The first row decides for the others. */
    for (size_t row = first; row < end; row++) {
        uint32_t *slots = ranking->slots + row * length;
        const float *distances = ranking->distances + row * length;
        const float *upcoming = distances + (row + 1 < end ? length : 0);
        if (row == first || !is_mostly_in_order)
            prefetch_run(distances, length);
        if (is_mostly_in_order)
            is_mostly_in_order =
                3 * be_repair_order(slots, distances, upcoming, length, scratch) < 2 * length;
        else
            be_sort_slots(slots, distances, length, scratch);
        for (size_t position = 0; ranking->members && position < length; position++)
            ranking->lists[row * length + position] =
                ranking->members[row * length + slots[position]];
        ranking->largest[row] = distances[slots[length - 1]];
    }
    return BE_OK;
}

static be_status sort(be_site *site, be_ranking *ranking) {
    return be_for_rows(site->team, ranking->items, be_sort_scratch_size(ranking->length), sort_rows,
                       ranking);
}

const be_operations be_rerank_on_cpu = {
    .abi = BE_DEVICE_ABI, .update = update, .normalize = normalize, .sort = sort};
