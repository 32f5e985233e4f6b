/* A Feistel network permutes the next power of two; values past the end go through it again. */
#include "base/shuffle.h"

#include <besteffort/random.h>

be_shuffle be_shuffle_make(uint64_t count, uint64_t seed, uint64_t stream) {
    unsigned bits = count > 4 ? 64 - (unsigned)__builtin_clzll(count - 1) : 2;
    be_shuffle shuffle = {.count = count, .low_bits = bits / 2, .high_bits = bits - bits / 2};
    be_random random = be_random_stream(seed, stream);
    for (int round = 0; round < BE_SHUFFLE_ROUNDS; round++)
        shuffle.keys[round] = be_random_next(&random);
    return shuffle;
}

static uint64_t scramble(uint64_t half, uint64_t key, unsigned bits) {
    be_random random = {half ^ key};
    return be_random_next(&random) >> (64 - bits);
}

uint64_t be_shuffle_at(const be_shuffle *shuffle, uint64_t place) {
    uint64_t high = place >> shuffle->low_bits;
    uint64_t low = place - (high << shuffle->low_bits);
    do {
        for (int round = 0; round < BE_SHUFFLE_ROUNDS; round += 2) {
            high ^= scramble(low, shuffle->keys[round], shuffle->high_bits);
            low ^= scramble(high, shuffle->keys[round + 1], shuffle->low_bits);
        }
        place = high << shuffle->low_bits | low;
    } while (place >= shuffle->count);
    return place;
}

/* The largest term of the continued fraction of stride / count, or UINT64_MAX if the two share a
 * factor. A large term means that the order creeps through a few places for long. */
static uint64_t largest_term(uint64_t count, uint64_t stride) {
    uint64_t largest = 0;
    while (stride > 0) {
        uint64_t term = count / stride, rest = count % stride;
        largest = term > largest ? term : largest;
        count = stride;
        stride = rest;
    }
    return count == 1 ? largest : UINT64_MAX;
}

be_stride_order be_stride_order_make(uint64_t count, uint64_t seed, uint64_t stream) {
    enum { SMALL_TERM = 6, TRIES_A_TERM = 16 };
    be_stride_order order = {.count = count};
    if (count < 2)
        return order;
    be_random random = be_random_stream(seed, stream);
    order.start = be_random_below(&random, count);
    for (uint64_t tries = 0; largest_term(count, order.stride) > SMALL_TERM + tries / TRIES_A_TERM;
         tries++)
        order.stride = be_random_below(&random, count);
    return order;
}
