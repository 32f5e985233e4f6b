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
