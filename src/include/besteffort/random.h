/* Small, seekable random streams (SplitMix64; Steele, Lea and Flood, 2014). Not for secrets. */
#ifndef BESTEFFORT_RANDOM_H
#define BESTEFFORT_RANDOM_H

#include <stdint.h>

typedef struct be_random {
    uint64_t state;
} be_random;

static inline uint64_t be_random_next(be_random *random) {
    uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/* Every (seed, stream) pair gives an independent sequence, the same on any machine. */
static inline be_random be_random_stream(uint64_t seed, uint64_t stream) {
    be_random random = {seed};
    random.state = be_random_next(&random) + stream;
    random.state = be_random_next(&random);
    return random;
}

/* Uniform on 0 .. bound - 1, for a positive bound. */
static inline uint64_t be_random_below(be_random *random, uint64_t bound) {
    return (uint64_t)(((__uint128_t)be_random_next(random) * bound) >> 64);
}

/* Uniform on [0, 1). */
static inline double be_random_unit(be_random *random) {
    return (double)(be_random_next(random) >> 11) / 9007199254740992.0;
}

#endif
