/* From features to each item's nearest. Every sum is taken in the CPU's order, so the bits agree:
 * its columns are dealt out to `lanes` accumulators, and the upper half of those is then added to
 * the lower until one is left. */
#pragma OPENCL FP_CONTRACT OFF

#define MULTIPLY_ADD(a, b, sum) (fuses ? fma(a, b, sum) : (a) * (b) + (sum))
#define FROM_SQUARE(square) (is_cosine ? (square) / 2 : sqrt(square))

/* Each column becomes a row, and each lane's lie together. In the order of their reversed bits, the
 * lanes that are added to each other are neighbours. */
kernel void arrange_features(global const float *features, uint items, uint columns, uint lanes,
                             uint pitch, global float *arranged) {
    size_t item = get_global_id(1), column = get_global_id(0), place = 0;
    if (column >= columns)
        return;
    for (uint bit = 1; bit < lanes; bit *= 2)
        place = 2 * place + (column / bit & 1);
    arranged[(place * (columns / lanes) + column / lanes) * pitch + item] =
        item < items ? features[item * columns + column] : 0;
}

enum { DEPTH = 16 };

/* A group of side x side takes a tile of pairs, of which each work-item has 4 x 4. */
kernel void measure_pairs(global const float *arranged, uint items, uint columns, uint lanes,
                          uint fuses, uint pitch, global const float *squares, uint is_cosine,
                          uint first_query, uint queries, uint side, global float *distances,
                          local float *tiles) {
    uint own = get_local_id(0), width = 4 * side, steps = columns / lanes;
    uint left = get_group_id(0) * width, top = get_global_id(1) * width, x = own % side,
         y = own / side;
    local float *of_queries = tiles, *of_items = tiles + DEPTH * width;
    float16 held[4] = {0}, sum = 0;
    for (uint lane = 0; lane < lanes; lane++) {
        sum = 0;
        for (uint step = 0; step < steps; step += DEPTH) {
            uint depth = min(steps - step, (uint)DEPTH);
            barrier(CLK_LOCAL_MEM_FENCE);
            for (uint k = y; k < depth; k += side) {
                global const float *row = arranged + (size_t)(lane * steps + step + k) * pitch;
                vstore4(vload4(x, row + first_query + top), x, of_queries + k * width);
                vstore4(vload4(x, row + left), x, of_items + k * width);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            for (uint k = 0; k < depth; k++) {
                float16 a = vload4(y, of_queries + k * width).s0000111122223333,
                        b = vload4(x, of_items + k * width).s0123012301230123;
                sum = squares ? MULTIPLY_ADD(a, b, sum) : MULTIPLY_ADD(a - b, a - b, sum);
            }
        }
        /* As a binary counter carries. */
#pragma unroll
        for (uint level = 0; level < 4; level++) {
            uint low_bits = (2 << level) - 1;
            if ((lane & low_bits) == low_bits)
                sum += held[level];
            else if ((lane & low_bits) == low_bits / 2)
                held[level] = sum;
        }
    }
    float sums[16];
    vstore16(sum, 0, sums);
#pragma unroll
    for (uint i = 0; i < 16; i++) {
        uint query = top + 4 * y + i / 4, item = left + 4 * x + i % 4;
        if (query < queries && item < items)
            distances[(size_t)query * items + item] =
                squares ? fmax(squares[item] + squares[first_query + query] - 2 * sums[i], 0)
                        : FROM_SQUARE(sums[i]);
    }
}

/* The sum of the values of the work-items up to this one. `shared` has room for two each, and
 * `total` gets the sum of all. */
uint sum_up_to(uint value, local uint *shared, uint *total) {
    uint own = get_local_id(0), group = get_local_size(0), side = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[own] = value;
    for (uint gap = 1; gap < group; gap *= 2, side = group - side) {
        barrier(CLK_LOCAL_MEM_FENCE);
        value += own >= gap ? shared[side + own - gap] : 0;
        shared[group - side + own] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    *total = shared[side + group - 1];
    return value;
}

enum { DIGITS = 256, RUN = 8 };

/* Distances have the order of their bits. Rounding must not push a query out of its own list. */
#define KEY(item) (is_rough && (item) == query ? 0 : as_uint(row[item]) + 1)

/* A group takes a query. It finds the last member's distance a byte at a time, and then copies the
 * members in order of number, as their slots are. Of those that tie, the first are kept. */
kernel void select_nearest(global const float *block, uint items, uint length, uint first_query,
                           uint is_rough, global uint *members, global float *distances,
                           local uint *shared) {
    local uint counts[DIGITS], found[2];
    uint own = get_local_id(0), group = get_local_size(0), query = first_query + get_global_id(1);
    global const float *row = block + get_global_id(1) * items;
    uint bar = 0, wanted = length, total, share = (DIGITS + group - 1) / group;
    for (int shift = 24; shift >= 0; shift -= 8) {
        for (uint digit = own; digit < DIGITS; digit += group)
            counts[digit] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint item = own; item < items; item += group) {
            uint digit = (KEY(item) ^ bar) >> shift;
            if (digit < DIGITS)
                atomic_inc(&counts[digit]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        uint end = min(own * share + share, (uint)DIGITS), count = 0;
        for (uint digit = own * share; digit < end; digit++)
            count += counts[digit];
        uint below = sum_up_to(count, shared, &total) - count;
        for (uint digit = own * share; digit < end; below += counts[digit++])
            if (below < wanted && wanted <= below + counts[digit])
                vstore2((uint2)(digit, below), 0, found);
        barrier(CLK_LOCAL_MEM_FENCE);
        bar |= found[0] << shift;
        wanted -= found[1];
    }
    /* The upper half of a count is of those that tie, and the lower of those that are nearer. */
    for (uint first = 0, nearer = 0, tied = 0; first < items; first += RUN * group) {
        uint start = first + RUN * own, end = min(start + RUN, items), count = 0;
        for (uint item = start; item < end; item++)
            count += (KEY(item) < bar) + ((KEY(item) == bar) << 16);
        uint before = sum_up_to(count, shared, &total) - count, ties = tied + (before >> 16);
        size_t at = (size_t)query * length + nearer + (before & 0xFFFF) + min(ties, wanted);
        for (uint item = start; count > 0 && item < end; item++) {
            if (KEY(item) < bar || (KEY(item) == bar && ties++ < wanted)) {
                members[at] = item;
                distances[at++] = row[item];
            }
        }
        nearer += total & 0xFFFF;
        tied += total >> 16;
    }
}

enum { CHAINS = 4, MEMBERS_AT_ONCE = 16 };

/* A group takes some of a query's members, and a work-item one lane of one. With several lanes, the
 * CPU has four chains for each, and adds what is left over to the first. */
kernel void measure_members(global const float *features, uint columns, uint lanes, uint fuses,
                            uint is_cosine, uint length, global const uint *members,
                            global float *distances) {
    local float partial[MEMBERS_AT_ONCE * 16];
    size_t query = get_global_id(1), first = query * length + get_group_id(0) * MEMBERS_AT_ONCE;
    uint own = get_local_id(0), group = get_local_size(0),
         count = min((query + 1) * length - first, (size_t)MEMBERS_AT_ONCE);
    global const float *a = features + query * columns;
    for (uint task = own; task < count * lanes; task += group) {
        global const float *b = features + (size_t)members[first + task / lanes] * columns;
        float4 sums = 0;
        uint i = task % lanes;
        for (; lanes > 1 && i + (CHAINS - 1) * lanes < columns; i += CHAINS * lanes) {
            float4 gaps = (float4)(a[i], a[i + lanes], a[i + 2 * lanes], a[i + 3 * lanes]) -
                          (float4)(b[i], b[i + lanes], b[i + 2 * lanes], b[i + 3 * lanes]);
            sums = MULTIPLY_ADD(gaps, gaps, sums);
        }
        for (; i < columns; i += lanes)
            sums.x = MULTIPLY_ADD(a[i] - b[i], a[i] - b[i], sums.x);
        partial[task] = (sums.x + sums.y) + (sums.z + sums.w);
    }
    for (uint gap = lanes / 2; gap > 0; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint task = own; task < count * lanes; task += group)
            if (task % lanes < gap)
                partial[task] += partial[task + gap];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint member = own; member < count; member += group)
        distances[first + member] = FROM_SQUARE(partial[member * lanes]);
}

kernel void number_slots(uint length, global uint *slots) {
    if (get_global_id(0) < length)
        slots[get_global_id(1) * length + get_global_id(0)] = get_global_id(0);
}

/* A query changes places with the first of its duplicates. If those filled its list, it takes that
 * one's place, and has the last slot. */
kernel void put_queries_first(uint items, uint length, global uint *members, global uint *slots,
                              global uint *lists) {
    size_t query = get_global_id(0), row = query * length, position = 0;
    if (query >= items)
        return;
    while (position < length && lists[row + position] != query)
        position++;
    if (position < length) {
        uint slot = slots[row + position], first = lists[row];
        slots[row + position] = slots[row];
        lists[row + position] = first;
        slots[row] = slot;
    } else {
        for (position = 1; position < length; position++) {
            members[row + position - 1] = members[row + position];
            slots[row + position] = position - 1;
        }
        members[row + length - 1] = query;
        slots[row] = length - 1;
    }
    lists[row] = query;
}
