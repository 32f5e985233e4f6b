/* A bitonic sorting network. Only simd.c includes this.
 *
 * A key's lane is the top of its index, and its vector the rest. So all but a few of the network's
 * stages compare whole vectors, and need no shuffle. */
#ifndef BE_KERNELS_SORT_SIMD_H
#define BE_KERNELS_SORT_SIMD_H

#include "kernels/lanes.h"

typedef int32_t lane_numbers __attribute__((vector_size(sizeof(lanes))));

INLINE lane_numbers number_lanes(void) {
    static const int32_t NUMBERS[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    lane_numbers numbers;
    memcpy(&numbers, NUMBERS, sizeof numbers);
    return numbers;
}

#if LANES == 16
#define LEAST _mm512_min_ps
#define GREATEST _mm512_max_ps
#define CROSS(value, mask) _mm512_permutexvar_ps((__m512i)(number_lanes() ^ (mask)), value)
#elif LANES == 8
#define LEAST _mm256_min_ps
#define GREATEST _mm256_max_ps
#define CROSS(value, mask) _mm256_permutevar8x32_ps(value, (__m256i)(number_lanes() ^ (mask)))
#else
#define CROSS(value, mask)                                                                         \
    ((lanes){(value)[mask], (value)[1 ^ (mask)], (value)[2 ^ (mask)], (value)[3 ^ (mask)]})
#if defined(__aarch64__)
#define LEAST vminq_f32
#define GREATEST vmaxq_f32
#else
#define LEAST _mm_min_ps
#define GREATEST _mm_max_ps
#endif
#endif

INLINE void order(lanes *low, lanes *high) {
    lanes least = LEAST(*low, *high);
    *high = GREATEST(*low, *high);
    *low = least;
}

/* The greater of each pair in the lanes that have this bit, and the lesser in the others. */
INLINE lanes choose(lanes own, lanes other, int bit) {
    lane_numbers is_high = (number_lanes() & bit) != 0;
    return (lanes)(((lane_numbers)GREATEST(own, other) & is_high) |
                   ((lane_numbers)LEAST(own, other) & ~is_high));
}

/* The stages from this gap down to 1, two for each pass through memory. */
static void clean(lanes *keys, size_t vectors, size_t gap) {
    for (; gap >= 2; gap /= 4) {
        size_t half = gap / 2;
        for (size_t i = 0; i < vectors / 4; i++) {
            lanes *at = keys + 4 * i - 3 * (i & (half - 1));
            lanes a = at[0], b = at[half], c = at[gap], d = at[gap + half];
            order(&a, &c);
            order(&b, &d);
            order(&a, &b);
            order(&c, &d);
            at[0] = a, at[half] = b, at[gap] = c, at[gap + half] = d;
        }
    }
    for (size_t i = 0; gap == 1 && i < vectors; i += 2)
        order(&keys[i], &keys[i + 1]);
}

static void sort_network(float *values, size_t count, float *sorted) {
    lanes *keys = (lanes *)values;
    size_t vectors = count / LANES;
    for (size_t i = 0; i < vectors; i += 2)
        order(&keys[i], &keys[i + 1]);
    for (size_t run = 4; run <= vectors; run *= 2) {
        for (size_t i = 0, quarter = run / 4; i < vectors / 4; i++) {
            size_t low = 4 * i - 3 * (i & (quarter - 1)), high = low ^ (run - 1);
            lanes a = keys[low], b = keys[low + quarter], c = keys[high - quarter], d = keys[high];
            order(&a, &d);
            order(&b, &c);
            order(&a, &b);
            order(&c, &d);
            keys[low] = a, keys[low + quarter] = b, keys[high - quarter] = c, keys[high] = d;
        }
        clean(keys, vectors, run / 8);
    }
#pragma GCC unroll 4
    for (int bit = 1; bit < LANES; bit *= 2) {
        for (size_t low = 0, high = vectors - 1; low < high; low++, high--) {
            lanes a = choose(keys[low], CROSS(keys[high], 2 * bit - 1), bit);
            lanes b = choose(keys[high], CROSS(keys[low], 2 * bit - 1), bit);
#pragma GCC unroll 4
            for (int lower = bit / 2; lower > 0; lower /= 2) {
                a = choose(a, CROSS(a, lower), lower);
                b = choose(b, CROSS(b, lower), lower);
            }
            keys[low] = a, keys[high] = b;
        }
        clean(keys, vectors, vectors / 2);
    }
    for (size_t v = 0; v < vectors; v += 4)
#pragma GCC unroll 16
        for (size_t lane = 0; lane < LANES; lane++)
            *(quad *)(sorted + lane * vectors + v) =
                (quad){keys[v][lane], keys[v + 1][lane], keys[v + 2][lane], keys[v + 3][lane]};
}

#endif
