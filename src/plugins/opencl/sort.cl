/* Sorts every list at once: bitonic networks on tiles in local memory, then merges in which each
 * key finds its own place. A key is a distance's bits above its previous position, so no two are
 * equal and the sort is stable. Dimension 1 is the row. */

kernel void sort_tiles(uint length, uint first_row, uint tile, global const uint *slots,
                       global const uint *distances, global ulong *keys, local ulong *shared) {
    size_t row = (first_row + get_global_id(1)) * length;
    uint start = get_group_id(0) * tile, own = get_local_id(0), step = get_local_size(0);
    for (uint i = own; i < tile; i += step) {
        uint position = start + i;
        shared[i] = position < length ? upsample(distances[row + slots[row + position]], position)
                                      : ULONG_MAX;
    }
    for (uint run = 2; run <= tile; run *= 2) {
        for (uint gap = run / 2; gap > 0; gap /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            for (uint pair = own; pair < tile / 2; pair += step) {
                uint low = 2 * pair - (pair & (gap - 1));
                ulong a = shared[low], b = shared[low + gap];
                bool swaps = (a > b) == ((low & run) == 0);
                shared[low] = swaps ? b : a;
                shared[low + gap] = swaps ? a : b;
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = own; i < tile && start + i < length; i += step)
        keys[get_global_id(1) * length + start + i] = shared[i];
}

kernel void merge_runs(uint length, uint run, global const ulong *keys, global ulong *merged) {
    uint place = get_global_id(0);
    if (place >= length)
        return;
    size_t row = get_global_id(1) * length;
    ulong key = keys[row + place];
    uint own = place / run * run, other = min(own ^ run, length);
    uint low = other, high = min(other + run, length);
    while (low < high) {
        uint middle = (low + high) / 2;
        if (keys[row + middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    merged[row + (own & ~run) + (place - own) + (low - other)] = key;
}

/* Turns each key into its slot. The old order may be overwritten only after all have done so. */
kernel void resolve_keys(uint length, uint first_row, global const uint *slots, global ulong *keys,
                         global uint *largest) {
    uint place = get_global_id(0);
    if (place >= length)
        return;
    size_t row = first_row + get_global_id(1), at = get_global_id(1) * length + place;
    if (place == length - 1)
        largest[row] = keys[at] >> 32;
    keys[at] = slots[row * length + (uint)keys[at]];
}

kernel void commit_order(uint length, uint first_row, global const ulong *keys,
                         global const uint *members, global uint *slots, global uint *lists) {
    uint place = get_global_id(0);
    if (place >= length)
        return;
    size_t row = (first_row + get_global_id(1)) * length;
    uint slot = keys[get_global_id(1) * length + place];
    slots[row + place] = slot;
    if (members)
        lists[row + place] = members[row + slot];
}
