/* The native vector as 16-bit integers. Each operation gives the same on every instruction set. */
#ifndef BE_KERNELS_SHORT_LANES_H
#define BE_KERNELS_SHORT_LANES_H

#include "kernels/lanes.h"

typedef int16_t shorts __attribute__((vector_size(sizeof(lanes))));
typedef uint16_t unsigned_shorts __attribute__((vector_size(sizeof(lanes))));

#if LANES == 16
#define ON_SHORTS(name, a, b) (shorts) _mm512_##name((__m512i)(a), (__m512i)(b))
#elif LANES == 8
#define ON_SHORTS(name, a, b) (shorts) _mm256_##name((__m256i)(a), (__m256i)(b))
#else
#define ON_SHORTS(name, a, b) (shorts) _mm_##name((__m128i)(a), (__m128i)(b))
#endif

/* The low 16 bits of a float, in every lane. */
INLINE shorts splat_low_bits(float value) {
#if defined(__aarch64__)
    return vdupq_laneq_s16((shorts)splat(value), 0);
#elif LANES == 4
    return (shorts)_mm_shuffle_epi32(_mm_shufflelo_epi16((__m128i)_mm_set_ss(value), 0), 0);
#elif LANES == 8
    return (shorts)_mm256_broadcastw_epi16((__m128i)_mm_set_ss(value));
#else
    return (shorts)_mm512_broadcastw_epi16((__m128i)_mm_set_ss(value));
#endif
}

/* (a * b + 2^14) >> 15, where not both are INT16_MIN. */
INLINE shorts multiply_rounding(shorts a, shorts b) {
#if defined(__aarch64__)
    return vqrdmulhq_s16(a, b);
#elif LANES == 4
    unsigned_shorts high = (unsigned_shorts)ON_SHORTS(mulhi_epi16, a, b);
    unsigned_shorts low = (unsigned_shorts)a * (unsigned_shorts)b;
    return (shorts)(high + high + (unsigned_shorts)ON_SHORTS(avg_epu16, low >> 14, (shorts){0}));
#else
    return ON_SHORTS(mulhrs_epi16, a, b);
#endif
}

INLINE shorts add_saturating(shorts a, shorts b) {
#if defined(__aarch64__)
    return vqaddq_s16(a, b);
#else
    return ON_SHORTS(adds_epi16, a, b);
#endif
}

/* Adding one wraps both ends of the range to the two least values, so one minimum watches both. */
INLINE shorts watch_extremes(shorts extremes, shorts values) {
    shorts wrapped = (shorts)((unsigned_shorts)values + 1);
#if defined(__aarch64__)
    return vminq_s16(extremes, wrapped);
#else
    return ON_SHORTS(min_epi16, extremes, wrapped);
#endif
}

INLINE bool has_extreme(shorts extremes) {
    int found = 0;
    for (int lane = 0; lane < 2 * LANES; lane++)
        found |= extremes[lane] <= INT16_MIN + 1;
    return found;
}

#endif
