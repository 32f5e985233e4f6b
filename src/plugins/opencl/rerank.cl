/* Normalising, and the updates of RL-Sim and Contextual Spaces. Dimension 1 is the query. */
#include "plugins/opencl/ranking.cl"

enum { INTERSECTION, JACCARD, JACCARD_K, RBO, SPEARMAN, KENDALL, WEIGHTED_KENDALL, GOODMAN };

kernel void normalize_distances(uint length, global const uint *members,
                                global const float *updated, global float *distances) {
    size_t query = get_global_id(1), slot = get_global_id(0), at = query * length + slot;
    if (slot >= length)
        return;
    size_t other = members ? members[at] : slot;
    uint mirror = slot_of(length, members, other, query);
    float least =
        mirror == NO_SLOT ? updated[at] : fmin(updated[at], updated[other * length + mirror]);
    distances[at] = other == query ? 0 : least;
}

kernel void update_spaces(RANKING, uint neighbors, global float *updated) {
    size_t query = get_global_id(1), slot = get_global_id(0), at = query * length + slot;
    if (slot >= length)
        return;
    uint item = members ? members[at] : slot;
    float sum = 0;
    for (uint rank = 1; rank <= neighbors; rank++)
        sum = fma((float)(neighbors - rank + 1), DISTANCE(lists[query * length + rank], item), sum);
    float own = distances[at] / neighbors, near = sum / (neighbors * (neighbors + 1) / 2);
    updated[at] = sqrt(own * own + near * near);
}

kernel void find_positions(uint length, global const uint *slots, global uint *positions) {
    size_t row = get_global_id(1) * length, position = get_global_id(0);
    if (position < length)
        positions[row + slots[row + position]] = position;
}

typedef struct pairing {
    uint length, depth;
    global const uint *members, *lists, *positions;
    size_t query, other;
} pairing;

int position_of(const pairing *pair, size_t row, uint item) {
    uint slot = slot_of(pair->length, pair->members, row, item);
    return slot == NO_SLOT ? pair->length : pair->positions[row * pair->length + slot];
}

/* The two positions of the nth item of the query's head and then the other's; -1 for a repeat. */
int2 union_member(const pairing *pair, uint n) {
    if (n < pair->depth)
        return (int2)(n,
                      position_of(pair, pair->other, pair->lists[pair->query * pair->length + n]));
    n -= pair->depth;
    int own = position_of(pair, pair->query, pair->lists[pair->other * pair->length + n]);
    return own < (int)pair->depth ? (int2)(-1, -1) : (int2)(own, n);
}

float compare_prefixes(const pairing *pair, uint measure) {
    float sum = 0, weight = 1;
    for (uint d = 1, overlap = 0; d <= pair->depth; d++, weight *= 0.9f) {
        overlap += union_member(pair, d - 1).y < (int)d;
        overlap += position_of(pair, pair->query, pair->lists[pair->other * pair->length + d - 1]) <
                   (int)d - 1;
        sum += measure == RBO ? weight * overlap / d : (float)overlap / (2 * d - overlap);
    }
    return measure == RBO ? 0.1f * sum : sum / pair->depth;
}

float compare_orders(const pairing *pair, uint measure, uint items, uint overlap) {
    uint k = pair->depth, size = 2 * k - overlap;
    float sum = 0;
    for (uint n = 0; n < 2 * k; n++) {
        int2 x = union_member(pair, n);
        sum += measure == SPEARMAN ? abs(x.x - x.y) : 0;
        for (uint m = 0; x.x >= 0 && measure != SPEARMAN && m < n; m++) {
            int2 y = union_member(pair, m), gap = x - y;
            if (y.x < 0 || (long)gap.x * gap.y >= 0)
                continue;
            float weight = 1;
            for (int i = min(min(x.x, x.y), min(y.x, y.y)); measure == WEIGHTED_KENDALL && i > 0;
                 i--)
                weight *= 0.8f;
            sum += measure == WEIGHTED_KENDALL
                       ? weight * fmin(2, (float)(abs(gap.x) + abs(gap.y)) / k)
                       : 1;
        }
    }
    if (measure == GOODMAN)
        return 1 - sum / max(size * (size - 1) / 2, 1U);
    float scale = measure == SPEARMAN ? 2.0f * k * items
                                      : max(k * (k - 1), 1U) * (measure == KENDALL ? 1 : 2);
    return 1 / (1 + sum / scale);
}

float compare_lists(const pairing *pair, uint measure, uint items) {
    uint k = pair->depth, overlap = 0, prefix_overlaps = 0;
    for (uint n = 0; n < k; n++) {
        uint own = position_of(pair, pair->query, pair->lists[pair->other * pair->length + n]);
        overlap += own < k;
        prefix_overlaps += own < k ? k - max(own, n) : 0;
    }
    if (overlap == 0 || measure == INTERSECTION)
        return (float)prefix_overlaps / (k * (k + 1) / 2);
    if (measure == JACCARD)
        return (float)overlap / (2 * k - overlap);
    return measure <= RBO ? compare_prefixes(pair, measure)
                          : compare_orders(pair, measure, items, overlap);
}

kernel void update_rlsim(RANKING, global const uint *positions, uint depth, uint lambda,
                         uint measure, global float *updated) {
    size_t query = get_global_id(1), slot = get_global_id(0), at = query * length + slot;
    if (slot >= length)
        return;
    pairing pair = {length, depth, members, lists, positions, query, members ? members[at] : slot};
    float similarity = positions[at] <= lambda ? compare_lists(&pair, measure, items) : 0;
    updated[at] =
        similarity > 0 ? 1 / (1 + similarity) : distances[at] + (positions[at] <= lambda ? 1 : 2);
}
