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

/* Sorts into rising order, in linear time. `spare` has room for `count` keys. */
void be_sort_keys(uint64_t *keys, uint64_t *spare, size_t count);

#endif
