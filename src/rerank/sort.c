/* Sorts one list. Two radix passes over the leading bits of the keys' range leave so little out of
 * order that insertion finishes it. Where keys crowd together after all, a full radix sort does. */
#include "base/sort.h"
#include "rerank/steps.h"

#include <string.h>

enum { SHORT_LIST = 40, MOST_DIGIT_BITS = 11 };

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
    /* The query's own 0 lies far below the rest, and would waste most of the range. */
    uint32_t zero = be_float_order(0), least = UINT32_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t high = (uint32_t)(keys[i] >> 32);
        least = high != zero && high < least ? high : least;
        most = high > most ? high : most;
    }
    least -= least > 0;
    if (most <= least)
        return;
    unsigned bits = (unsigned)be_min(64 - (size_t)__builtin_clzll(count) - 1, MOST_DIGIT_BITS);
    unsigned range_bits = 32 - (unsigned)__builtin_clz(most - least), mask = (1U << bits) - 1;
    unsigned shift = 32 + (range_bits > 2 * bits ? range_bits - 2 * bits : 0);
    uint64_t base = (uint64_t)least << 32;
    uint32_t low[1 << MOST_DIGIT_BITS], high[1 << MOST_DIGIT_BITS];
    memset(low, 0, sizeof *low << bits);
    memset(high, 0, sizeof *high << bits);
    for (size_t i = 0; i < count; i++) {
        uint64_t digits = (be_max(keys[i], base) - base) >> shift;
        low[digits & mask]++;
        high[digits >> bits]++;
    }
    for (uint32_t digit = 0, low_sum = 0, high_sum = 0; digit <= mask; digit++) {
        low[digit] = (low_sum += low[digit]) - low[digit];
        high[digit] = (high_sum += high[digit]) - high[digit];
    }
    for (size_t i = 0; i < count; i++)
        spare[low[(be_max(keys[i], base) - base) >> shift & mask]++] = keys[i];
    for (size_t i = 0; i < count; i++)
        keys[high[(be_max(spare[i], base) - base) >> (shift + bits)]++] = spare[i];
}

void be_sort_list(uint64_t *keys, uint64_t *spare, size_t count) {
    if (count > SHORT_LIST)
        sort_leading_bits(keys, spare, count);
    if (!insert_all(keys, count, count > SHORT_LIST ? 8 * count : SIZE_MAX))
        be_sort_keys(keys, spare, count);
}
