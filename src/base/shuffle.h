/* A random order of 0 .. count - 1 that needs no memory and can be entered at any place. */
#ifndef BE_BASE_SHUFFLE_H
#define BE_BASE_SHUFFLE_H

#include <stdint.h>

enum { BE_SHUFFLE_ROUNDS = 4 };

typedef struct be_shuffle {
    uint64_t count;
    unsigned low_bits, high_bits;
    uint64_t keys[BE_SHUFFLE_ROUNDS];
} be_shuffle;

be_shuffle be_shuffle_make(uint64_t count, uint64_t seed, uint64_t stream);
uint64_t be_shuffle_at(const be_shuffle *shuffle, uint64_t place);

/* A cheaper order, which steps through 0 .. count - 1 by a random stride. Any stretch of it is
 * spread evenly over the whole. `count` is at most 2^32. */
typedef struct be_stride_order {
    uint64_t count, start, stride;
} be_stride_order;

be_stride_order be_stride_order_make(uint64_t count, uint64_t seed, uint64_t stream);

static inline uint64_t be_stride_order_at(const be_stride_order *order, uint64_t place) {
    return (order->start + place * order->stride) % order->count;
}

static inline uint64_t be_stride_order_next(const be_stride_order *order, uint64_t value) {
    value += order->stride;
    return value < order->count ? value : value - order->count;
}

#endif
