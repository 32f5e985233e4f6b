#ifndef BE_BASE_SORT_H
#define BE_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Bits that rise with the value. Both zeros give the same. */
static inline uint32_t be_float_order(float value) {
    uint32_t bits;
    value += 0.0F;
    memcpy(&bits, &value, sizeof bits);
    return bits ^ (-(bits >> 31) | UINT32_C(1) << 31);
}

/* The place of the first of some rising values that is at least `wanted`, with no branch on them.
 */
static inline size_t be_lower_bound(const uint32_t *values, size_t count, size_t wanted) {
    size_t place = 0;
    for (; count > 1; count -= count / 2)
        place += values[place + count / 2 - 1] < wanted ? count / 2 : 0;
    return place + (count == 1 && values[place] < wanted);
}

/* Sorts into rising order, in linear time. `spare` has room for `count` keys. */
void be_sort_keys(uint64_t *keys, uint64_t *spare, size_t count);
/* The same by the bits from `first_bit` up; keys that are equal in those keep their order. */
void be_sort_keys_from(unsigned first_bit, uint64_t *keys, uint64_t *spare, size_t count);

#endif
