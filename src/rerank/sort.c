/* Sorts one list. A SIMD network orders the leading bits of the keys' range, which leaves so little
 * out of order that insertion finishes it. Where keys crowd together after all, a radix sort does.
 */
#include "base/sort.h"
#include "kernels/kernels.h"
#include "rerank/steps.h"

#include <stdalign.h>
#include <string.h>

enum { SHORT_LIST = 16, LONGEST_NETWORK = 8192, KEY_BITS = 30 };
/* Added to a key, it gives the bits of a normal float; and those of a greater one than any. */
static const uint32_t FLOAT_BASE = 0x00800000, PADDING = 0x7f000000;

/* Gives up once it has moved `budget` keys. */
static bool insert_all(uint64_t *keys, size_t count, size_t budget) {
    for (size_t i = 1; i < count; i++) {
        uint64_t key = keys[i];
        if (__builtin_expect(keys[i - 1] <= key, 1))
            continue;
        size_t place = i;
        for (; place > 0 && keys[place - 1] > key; place--)
            keys[place] = keys[place - 1];
        keys[place] = key;
        if (i - place > budget)
            return false;
        budget -= i - place;
    }
    return true;
}

static void sort_leading_bits(uint64_t *keys, uint64_t *spare, size_t count) {
    alignas(BE_CACHE_LINE) union {
        uint32_t bits[LONGEST_NETWORK];
        float values[LONGEST_NETWORK];
    } narrow, sorted;
    /* The query's own 0 lies far below the rest, and would waste most of the range. */
    uint32_t zero = be_float_order(0), least = UINT32_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t high = narrow.bits[i] = (uint32_t)(keys[i] >> 32),
                 other = high | -(uint32_t)(high == zero);
        least = other < least ? other : least;
        most = high > most ? high : most;
    }
    least -= least > 0;
    if (most <= least)
        return;
    int place_bits = 32 - __builtin_clz((unsigned)be_max(count, BE_SHORTEST_NETWORK) - 1);
    int excess = 32 - __builtin_clz(most - least) + place_bits - KEY_BITS,
        shift = excess > 0 ? excess : 0;
    for (uint32_t i = 0; i < (uint32_t)count; i++)
        narrow.bits[i] =
            FLOAT_BASE +
            ((narrow.bits[i] > least ? narrow.bits[i] - least : 0) >> shift << place_bits | i);
    size_t padded = (size_t)1 << place_bits;
    for (size_t i = count; i < padded; i++)
        narrow.bits[i] = PADDING;
    be_kernels_active()->sort_network(narrow.values, padded, sorted.values);
    memcpy(spare, keys, count * sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = spare[sorted.bits[i] & (padded - 1)];
}

void be_sort_list(uint64_t *keys, uint64_t *spare, size_t count) {
    if (count > SHORT_LIST && count <= LONGEST_NETWORK)
        sort_leading_bits(keys, spare, count);
    if (!insert_all(keys, count, 8 * count))
        be_sort_keys(keys, spare, count);
}

void be_sort_slots(uint32_t *slots, const float *distances, size_t count, void *scratch) {
    uint64_t *keys = scratch;
    uint32_t *before = memcpy(keys + 2 * count, slots, count * sizeof *slots);
    for (size_t position = 0; position < count; position++)
        keys[position] = (uint64_t)be_float_order(distances[before[position]]) << 32 | position;
    be_sort_list(keys, keys + count, count);
    for (size_t position = 0; position < count; position++)
        slots[position] = before[(uint32_t)keys[position]];
}

/* Among floats that are not negative, these rise with the value. */
static inline uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* An update brings a few items forward and leaves the rest in order. So only those that have fallen
 * below an earlier one are sorted, and then merged with the others, who win ties. */
size_t be_repair_order(uint32_t *slots, const float *distances, const float *upcoming, size_t count,
                       void *scratch) {
    uint64_t *keys = scratch;
    uint32_t *stayed = (uint32_t *)(keys + 2 * count), *moved = stayed + count, highest = 0;
    size_t moves = 0;
    for (size_t position = 0; position < count; position++) {
        __builtin_prefetch(upcoming + position);
        uint32_t slot = moved[moves] = stayed[position - moves] = slots[position];
        uint32_t bits = bits_of(distances[slot]);
        moves += (bits - highest) >> 31; /* A comparison would become a branch. */
        highest = bits > highest ? bits : highest;
    }
    for (size_t i = 0; i < moves; i++)
        keys[i] = (uint64_t)be_float_order(distances[moved[i]]) << 32 | i;
    be_sort_list(keys, keys + moves, moves);
    /* The last that stayed is above all that moved, so `from` never runs out. */
    const uint32_t *from = stayed;
    for (size_t i = 0; i < moves; i++) {
        uint32_t slot = moved[(uint32_t)keys[i]];
        while (distances[*from] <= distances[slot])
            *slots++ = *from++;
        *slots++ = slot;
    }
    memcpy(slots, from, (size_t)(stayed + count - moves - from) * sizeof *slots);
    return moves;
}
