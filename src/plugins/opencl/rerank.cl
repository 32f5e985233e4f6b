/* The update and normalisation steps; device/ranking.h has the layout. Dimension 1 is the query. */
#pragma OPENCL FP_CONTRACT OFF

#define NO_SLOT UINT_MAX
#define RANKING                                                                                    \
    uint items, uint length, global const uint *members, global const uint *lists,                 \
        global const float *distances, global const float *largest
#define DISTANCE(from, to) distance_of(length, members, distances, largest, from, to)

enum { INTERSECTION, JACCARD, JACCARD_K, RBO, SPEARMAN, KENDALL, WEIGHTED_KENDALL, GOODMAN };

uint slot_of(uint length, global const uint *members, size_t row, uint item) {
    if (!members)
        return item;
    uint at = 0;
    members += row * length;
    for (uint left = length; left > 1; left -= left / 2)
        at += members[at + left / 2] <= item ? left / 2 : 0;
    return members[at] == item ? at : NO_SLOT;
}

float distance_of(uint length, global const uint *members, global const float *distances,
                  global const float *largest, size_t from, uint to) {
    uint slot = slot_of(length, members, from, to);
    return slot == NO_SLOT ? largest[from] : distances[from * length + slot];
}

kernel void normalize_distances(uint length, global const uint *members, global const uint *mirrors,
                                global const float *updated, global float *distances) {
    size_t query = get_global_id(1), slot = get_global_id(0), at = query * length + slot;
    if (slot >= length)
        return;
    size_t other = members ? members[at] : slot;
    uint mirror = members ? mirrors[at] : query;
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

/* A context image is `side` rows of bits, each set where the two items are far apart. */
#define WORDS ((side + 31) / 32)

uint is_far(global const uint *image, uint side, uint x, uint y) {
    return image[x * WORDS + y / 32] >> y % 32 & 1;
}

kernel void threshold_images(RANKING, uint neighbors, uint side, global uint *far) {
    size_t query = get_global_id(1);
    uint rank = get_global_id(0) / side + 1, x = get_global_id(0) % side;
    if (rank > neighbors)
        return;
    global const uint *rows = lists + query * length,
                      *columns = lists + (size_t)rows[rank] * length;
    float most = 0, sum = 0;
    for (uint y = 1; y < side; y++) {
        float distance = DISTANCE(rows[1], columns[y]);
        most = fmax(most, distance);
        sum += distance;
    }
    float bar = floor(sum / (side - 1) / most * 255) + 1;
    far += ((query * neighbors + rank - 1) * side + x) * WORDS;
    for (uint word = 0; word < WORDS; word++) {
        uint bits = 0;
        for (uint y = 32 * word; y < min(side, 32 * word + 32); y++) {
            float distance = DISTANCE(rows[x], columns[y]);
            bits |= (uint)(most > 0 ? distance / most * 255 >= bar : distance > 0) << y % 32;
        }
        far[word] = bits;
    }
}

/* In place, so an image is one work-item's. */
kernel void filter_images(uint images, uint side, global uint *far) {
    if (get_global_id(0) >= images)
        return;
    global uint *image = far + get_global_id(0) * side * WORDS;
    for (uint x = 1; x + 1 < side; x++) {
        uint left = is_far(image, side, x - 1, 0) + is_far(image, side, x, 0) +
                    is_far(image, side, x + 1, 0);
        uint middle = is_far(image, side, x - 1, 1) + is_far(image, side, x, 1) +
                      is_far(image, side, x + 1, 1);
        for (uint y = 1; y + 1 < side; y++) {
            uint right = is_far(image, side, x - 1, y + 1) + is_far(image, side, x, y + 1) +
                         is_far(image, side, x + 1, y + 1);
            uint was = is_far(image, side, x, y), now = left + middle + right >= 4;
            image[x * WORDS + y / 32] ^= (was ^ now) << y % 32;
            left = middle - was + now;
            middle = right;
        }
    }
}

typedef struct ballot_box {
    uint length, is_racy;
    global const uint *members;
    global uint *low, *high; /* OpenCL 1.2 has no 64-bit atomics, so a sum is two halves. */
} ballot_box;

void vote(const ballot_box *box, size_t row, uint item, ulong amount) {
    uint slot = amount > 0 ? slot_of(box->length, box->members, row, item) : NO_SLOT;
    if (slot == NO_SLOT)
        return;
    size_t at = row * box->length + slot;
    uint before = box->is_racy ? box->low[at] : atomic_add(&box->low[at], (uint)amount);
    if (box->is_racy)
        box->low[at] = before + (uint)amount;
    uint carry = (before + amount) >> 32;
    if (carry > 0)
        atomic_add(&box->high[at], carry);
}

kernel void cast_votes(uint length, global const uint *members, uint voter_length,
                       global const uint *lists, uint neighbors, uint side, global const uint *far,
                       global const uint *quarters, uint is_racy, global uint *low,
                       global uint *high) {
    size_t query = get_global_id(1);
    uint rank = get_global_id(0) / side + 1, x = get_global_id(0) % side;
    if (rank > neighbors)
        return;
    ballot_box box = {length, is_racy, members, low, high};
    global const uint *rows = lists + query * voter_length,
                      *columns = lists + (size_t)rows[rank] * voter_length;
    global const uint *image = far + (query * neighbors + rank - 1) * side * WORDS;
    ulong weight = neighbors - rank + 1, in_row = 0, in_column = 0;
    for (uint y = 0; y < side; y++) {
        ulong quarter = weight * quarters[x * side + y];
        in_column += is_far(image, side, y, x) ? 0 : quarter;
        if (!is_far(image, side, x, y)) {
            in_row += quarter;
            vote(&box, rows[x], columns[y], 4 * quarter);
        }
    }
    vote(&box, query, rows[x], in_row);
    vote(&box, query, columns[x], in_column);
    vote(&box, rows[rank], rows[x], in_row);
    vote(&box, rows[rank], columns[x], in_column);
}

kernel void count_votes(uint length, global const float *distances, global const uint *low,
                        global const uint *high, float unit, float largest, global float *updated) {
    size_t at = get_global_id(1) * length + get_global_id(0);
    if (get_global_id(0) >= length)
        return;
    ulong votes = upsample(high[at], low[at]);
    updated[at] = votes > 0 ? 2 / (1 + (float)votes * unit) : 1 + distances[at] / largest;
}
