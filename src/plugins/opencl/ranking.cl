/* Looking up a ranking; device/ranking.h has the layout. */
#pragma OPENCL FP_CONTRACT OFF

#define NO_SLOT UINT_MAX
#define RANKING                                                                                    \
    uint items, uint length, global const uint *members, global const uint *lists,                 \
        global const float *distances, global const float *largest
#define DISTANCE(from, to) distance_of(length, members, distances, largest, from, to)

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
