/* The update of Contextual Re-Ranking. A context image is `side` rows of bits, each set where the
 * two items are far apart. It is made, filtered and voted with in local memory. */
#include "plugins/opencl/ranking.cl"
#include "rerank/context_filter.h"

#define WORDS ((side + 31) / 32)

uint is_far(local const uint *image, uint side, uint x, uint y) {
    return image[x * WORDS + y / 32] >> y % 32 & 1;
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

/* Line x of an image votes for its near cells, and for the items of its row and of its column. */
void cast_line(const ballot_box *box, local const uint *image, uint side, uint x,
               global const uint *quarters, ulong weight, uint query, uint neighbor,
               global const uint *rows, global const uint *columns) {
    ulong in_row = 0, in_column = 0;
    for (uint y = 0; y < side; y++) {
        ulong quarter = weight * quarters[y * side + x]; /* They are symmetric. */
        in_column += is_far(image, side, y, x) ? 0 : quarter;
        if (!is_far(image, side, x, y)) {
            in_row += quarter;
            vote(box, rows[x], columns[y], 4 * quarter);
        }
    }
    vote(box, query, rows[x], in_row);
    vote(box, query, columns[x], in_column);
    vote(box, neighbor, rows[x], in_row);
    vote(box, neighbor, columns[x], in_column);
}

/* A group takes up to `at_once` of a query's images. The voter's ranking comes first. */
kernel void cast_votes(RANKING, uint neighbors, uint side, uint at_once,
                       global const uint *quarters, uint box_length, global const uint *box_members,
                       uint is_racy, global uint *low, global uint *high, local uint *far,
                       local float *second_rows) {
    size_t query = get_global_id(1);
    uint own = get_local_id(0), group = get_local_size(0), first = get_group_id(0) * at_once + 1;
    uint images = min(at_once, neighbors + 1 - first), size = side * WORDS;
    global const uint *rows = lists + query * length;
#define COLUMNS(image) (lists + (size_t)rows[first + (image)] * length)
    for (uint line = own; line < images * side; line += group)
        second_rows[line] = DISTANCE(rows[1], COLUMNS(line / side)[line % side]);
    for (uint i = own; i < images * size; i += group)
        far[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    /* A work-item takes a column, so that a group reads one row of distances at a time. */
    for (uint line = own; line < images * side; line += group) {
        uint image = line / side, y = line % side, item = COLUMNS(image)[y];
        float most = 0, sum = 0;
        for (uint i = 1; i < side; i++) {
            most = fmax(most, second_rows[image * side + i]);
            sum += second_rows[image * side + i];
        }
        float bar = floor(sum / (side - 1) / most * 255) + 1;
        for (uint x = 0; x < side; x++) {
            float distance = DISTANCE(rows[x], item);
            if (most > 0 ? distance / most * 255 >= bar : distance > 0)
                atomic_or(&far[image * size + x * WORDS + y / 32], 1U << y % 32);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    /* Each row needs the one above it, but a step settles 32 cells. */
    for (uint image = own; image < images; image += group)
        for (uint x = 1; x + 1 < side; x++)
            be_filter_row(far + image * size + x * WORDS, side, WORDS);
    barrier(CLK_LOCAL_MEM_FENCE);
    ballot_box box = {box_length, is_racy, box_members, low, high};
    for (uint line = own; line < images * side; line += group) {
        uint image = line / side, rank = first + image;
        cast_line(&box, far + image * size, side, line % side, quarters, neighbors - rank + 1,
                  query, rows[rank], rows, COLUMNS(image));
    }
}

kernel void count_votes(uint length, global const float *distances, global const uint *low,
                        global const uint *high, float unit, float largest, global float *updated) {
    size_t at = get_global_id(1) * length + get_global_id(0);
    if (get_global_id(0) >= length)
        return;
    ulong votes = upsample(high[at], low[at]);
    updated[at] = votes > 0 ? 2 / (1 + (float)votes * unit) : 1 + distances[at] / largest;
}
