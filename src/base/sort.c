#include "base/sort.h"

#include <string.h>

enum { FEW = 40, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static void insertion_sort(uint64_t *keys, size_t count, unsigned shift) {
    for (size_t i = 1; i < count; i++) {
        uint64_t key = keys[i];
        size_t place = i;
        for (; place > 0 && keys[place - 1] >> shift > key >> shift; place--)
            keys[place] = keys[place - 1];
        keys[place] = key;
    }
}

static void distribute(const uint64_t *from, uint64_t *to, size_t count, unsigned shift) {
    size_t places[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        places[(from[i] >> shift) % DIGITS]++;
    for (size_t digit = 0, place = 0; digit < DIGITS; digit++) {
        size_t size = places[digit];
        places[digit] = place;
        place += size;
    }
    for (size_t i = 0; i < count; i++)
        to[places[(from[i] >> shift) % DIGITS]++] = from[i];
}

void be_sort_keys_from(unsigned first_bit, uint64_t *keys, uint64_t *spare, size_t count) {
    if (count <= FEW) {
        insertion_sort(keys, count, first_bit);
        return;
    }
    uint64_t varying = 0, *from = keys, *to = spare;
    for (size_t i = 0; i < count; i++)
        varying |= keys[i] ^ keys[0];
    for (unsigned shift = first_bit; shift < 64; shift += DIGIT_BITS) {
        if ((varying >> shift) % DIGITS == 0)
            continue;
        distribute(from, to, count, shift);
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != keys)
        memcpy(keys, from, count * sizeof *keys);
}

void be_sort_keys(uint64_t *keys, uint64_t *spare, size_t count) {
    be_sort_keys_from(0, keys, spare, count);
}
