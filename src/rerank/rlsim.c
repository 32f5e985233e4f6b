/* RL-Sim* (Okada, Pedronette and Torres): items whose lists begin alike come close.
 *
 * Every measure is 0 unless the heads share an item, which few pairs do. An inverted index of the
 * heads finds those pairs, and counts their overlap on the way. */
#include "rerank/steps.h"

#include <math.h>
#include <string.h>

typedef struct step {
    const be_ranking *ranking;
    size_t depth, lambda;
    be_list_measure measure;
    be_mentions heads;
    uint32_t *positions; /* By slot; for the measures that look past the heads. */
} step;

typedef struct overlap {
    uint32_t shared, over_prefixes;
} overlap;

typedef struct places {
    int own, other;
} places;

static int position_of(const step *job, size_t row, uint32_t item) {
    uint32_t slot = be_slot_of(job->ranking, row, item);
    return (int)(slot == BE_NO_SLOT ? job->ranking->length
                                    : job->positions[row * job->ranking->length + slot]);
}

/* The two positions of each item in either head. Gives how many there are. */
static size_t unite(const step *job, size_t query, size_t other, places *members) {
    size_t count = job->depth;
    for (size_t n = 0; n < job->depth; n++) {
        members[n] = (places){(int)n, position_of(job, other, be_list_of(job->ranking, query)[n])};
        members[count] =
            (places){position_of(job, query, be_list_of(job->ranking, other)[n]), (int)n};
        count += members[count].own >= (int)job->depth;
    }
    return count;
}

static float compare_prefixes(const step *job, const places *members) {
    uint32_t joining[BE_MOST_NEIGHBORS] = {0}, shared = 0;
    for (size_t n = 0; n < job->depth; n++)
        if ((size_t)members[n].other < job->depth)
            joining[be_max(n, (size_t)members[n].other)]++;
    float sum = 0, weight = 1;
    for (uint32_t d = 1; d <= job->depth; d++) {
        shared += joining[d - 1];
        sum += job->measure == BE_MEASURE_RBO ? weight * (float)shared / (float)d
                                              : (float)shared / (float)(2 * d - shared);
        weight *= 0.9F;
    }
    return job->measure == BE_MEASURE_RBO ? 0.1F * sum : sum / (float)job->depth;
}

static float count_discords(const step *job, const places *members, size_t count) {
    float sum = 0, powers[BE_MOST_NEIGHBORS] = {1};
    bool is_weighted = job->measure == BE_MEASURE_WEIGHTED_KENDALL;
    for (size_t i = 1; is_weighted && i < job->depth; i++)
        powers[i] = powers[i - 1] * 0.8F;
    for (const places *x = members; x < members + count; x++) {
        int discords = 0;
        for (const places *y = members; !is_weighted && y < x; y++)
            discords += ((x->own < y->own) & (x->other > y->other)) |
                        ((x->own > y->own) & (x->other < y->other));
        sum += (float)discords;
        for (const places *y = members; is_weighted && y < x; y++) {
            int own = x->own - y->own, other = x->other - y->other;
            if ((int64_t)own * other < 0)
                sum += powers[be_min(be_min((size_t)x->own, (size_t)x->other),
                                     be_min((size_t)y->own, (size_t)y->other))] *
                       fminf(2, (float)(abs(own) + abs(other)) / (float)job->depth);
        }
    }
    return sum;
}

static float compare_lists(const step *job, size_t query, size_t other, overlap found,
                           places *members) {
    size_t k = job->depth, prefixes = k * (k + 1) / 2;
    if (job->measure == BE_MEASURE_INTERSECTION)
        return (float)found.over_prefixes / (float)prefixes;
    if (job->measure == BE_MEASURE_JACCARD)
        return (float)found.shared / (float)(2 * k - found.shared);
    size_t count = unite(job, query, other, members);
    float footrule = 0, pairs = (float)be_max(k * (k - 1), 1);
    switch (job->measure) {
    case BE_MEASURE_SPEARMAN:
        for (size_t i = 0; i < count; i++)
            footrule += (float)abs(members[i].own - members[i].other);
        return 1 / (1 + footrule / (2.0F * (float)k * (float)job->ranking->items));
    case BE_MEASURE_KENDALL:
        return 1 / (1 + count_discords(job, members, count) / pairs);
    case BE_MEASURE_WEIGHTED_KENDALL:
        return 1 / (1 + count_discords(job, members, count) / (2 * pairs));
    case BE_MEASURE_GOODMAN:
        return 1 - count_discords(job, members, count) / (float)be_max(count * (count - 1) / 2, 1);
    default:
        return compare_prefixes(job, members);
    }
}

static void count_overlaps(const step *job, size_t query, overlap *overlaps, bool clears) {
    for (size_t n = 0; n < job->depth; n++) {
        const size_t *start = &job->heads.starts[be_list_of(job->ranking, query)[n]];
        for (const be_mention *at = job->heads.mentions + start[0];
             at < job->heads.mentions + start[1]; at++) {
            overlap *sum = &overlaps[at->list];
            *sum = clears ? (overlap){0}
                          : (overlap){sum->shared + 1,
                                      sum->over_prefixes +
                                          (uint32_t)(job->depth - be_max(n, at->position))};
        }
    }
}

/* The update may overwrite the distances, so it works from a copy of the row. */
static be_status update_rows(size_t first, size_t end, void *scratch, void *user) {
    const step *job = user;
    const be_ranking *ranking = job->ranking;
    size_t length = ranking->length;
    overlap *overlaps = scratch;
    uint32_t *overlapping = (uint32_t *)(overlaps + ranking->items);
    places members[2 * BE_MOST_NEIGHBORS] = {{0}};
    for (size_t query = first; query < end; query++) {
        const uint32_t *list = be_list_of(ranking, query), *slots = ranking->slots + query * length;
        float *updated = ranking->updated + query * length;
        float *distances = memcpy(overlapping + length, ranking->distances + query * length,
                                  length * sizeof *distances);
        for (size_t slot = 0; slot < length; slot++)
            updated[slot] = distances[slot] + 2;
        count_overlaps(job, query, overlaps, false);
        size_t count = 0;
        for (uint32_t position = 1; position <= job->lambda; position++) {
            updated[slots[position]] = distances[slots[position]] + 1;
            overlapping[count] = position;
            count += overlaps[list[position]].shared > 0;
        }
        for (size_t i = 0; i < count; i++) {
            uint32_t other = list[overlapping[i]];
            float similarity = compare_lists(job, query, other, overlaps[other], members);
            if (similarity > 0)
                updated[slots[overlapping[i]]] = 1 / (1 + similarity);
        }
        count_overlaps(job, query, overlaps, true);
    }
    return BE_OK;
}

static be_status find_positions(size_t first, size_t end, void *scratch, void *user) {
    (void)scratch;
    const step *job = user;
    size_t length = job->ranking->length;
    for (size_t row = first * length; row < end * length; row += length)
        for (uint32_t position = 0; position < length; position++)
            job->positions[row + job->ranking->slots[row + position]] = position;
    return BE_OK;
}

static be_status run(step *job, be_team *team) {
    const be_ranking *ranking = job->ranking;
    BE_TRY(be_mentions_create(&job->heads, ranking, job->depth));
    if (job->measure > BE_MEASURE_JACCARD) {
        if (!(job->positions =
                  be_allocate_untouched(ranking->items * ranking->length, sizeof(uint32_t))))
            return BE_ERROR_MEMORY;
        BE_TRY(be_for_rows(team, ranking->items, 0, find_positions, job));
    }
    return be_for_rows(team, ranking->items,
                       ranking->items * sizeof(overlap) +
                           ranking->length * (sizeof(uint32_t) + sizeof(float)),
                       update_rows, job);
}

be_status be_update_rlsim(be_team *team, be_ranking *ranking, const be_update *update) {
    step job = {.ranking = ranking,
                .depth = update->neighbors,
                .lambda = update->options.lambda,
                .measure = update->options.measure};
    be_status status = run(&job, team);
    free(job.heads.starts);
    free(job.heads.mentions);
    free(job.positions);
    return status;
}
