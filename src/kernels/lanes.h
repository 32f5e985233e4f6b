/* The native vector of the instruction set that this file is compiled for, and all racy access to
 * such vectors. Only simd.c uses it. */
#ifndef BE_KERNELS_LANES_H
#define BE_KERNELS_LANES_H

#include "base/sanitizer.h"
#include "kernels/kernels.h"

#include <besteffort/view.h>

#include <string.h>

#if defined(__AVX512F__)
#include <immintrin.h>
#define LANES 16
#define KERNELS_TABLE be_kernels_avx512
#define KERNELS_NAME "avx512"
#define FUSES true
#elif defined(__AVX2__)
#include <immintrin.h>
#define LANES 8
#define KERNELS_TABLE be_kernels_avx2
#define KERNELS_NAME "avx2"
#define FUSES true
#elif defined(__aarch64__)
#include <arm_neon.h>
#define LANES 4
#define KERNELS_TABLE be_kernels_neon
#define KERNELS_NAME "neon"
#define FUSES true
#else
#include <emmintrin.h>
#define LANES 4
#define KERNELS_TABLE be_kernels_sse2
#define KERNELS_NAME "sse2"
#define FUSES false
#endif

#define INLINE static inline __attribute__((always_inline))

typedef float lanes __attribute__((vector_size(LANES * sizeof(float))));
typedef float unaligned_lanes
    __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));
typedef float quad __attribute__((vector_size(4 * sizeof(float)), aligned(4), may_alias));

INLINE lanes splat(float value) {
    return value - (lanes){0};
}

/* a * b + c. The vector and scalar forms round alike, so remainders match tiles. */
INLINE lanes multiply_add(lanes a, lanes b, lanes c) {
#if defined(__AVX512F__)
    return _mm512_fmadd_ps(a, b, c);
#elif defined(__AVX2__)
    return _mm256_fmadd_ps(a, b, c);
#elif defined(__aarch64__)
    return vfmaq_f32(c, a, b);
#else
    return a * b + c;
#endif
}

INLINE float multiply_add_one(float a, float b, float c) {
#if defined(__AVX2__) || defined(__aarch64__)
    return __builtin_fmaf(a, b, c);
#else
    return a * b + c;
#endif
}

/* Rows are raced on by design. An access in assembly is made exactly once, as an atomic one is, and
 * costs nothing; a volatile one costs gcc an address register. ThreadSanitizer gets real atomics,
 * so that any race it reports is a fault. */
#if defined(__aarch64__)
#define LOAD(value, place) __asm__ volatile("ldr %q0, %1" : "=w"(value) : "m"(place))
#define STORE(place, value) __asm__ volatile("str %q1, %0" : "=m"(place) : "w"(value))
#elif defined(__AVX__)
#define LOAD(value, place) __asm__ volatile("vmovups %1, %0" : "=v"(value) : "m"(place))
#define STORE(place, value) __asm__ volatile("vmovups %1, %0" : "=m"(place) : "v"(value))
#else
#define LOAD(value, place) __asm__ volatile("movups %1, %0" : "=x"(value) : "m"(place))
#define STORE(place, value) __asm__ volatile("movups %1, %0" : "=m"(place) : "x"(value))
#endif

#if BE_ADDRESS_SANITIZER /* It cannot see into assembly. */
#undef LOAD
#undef STORE
#define LOAD(value, place) ((value) = (place))
#define STORE(place, value) ((place) = (value))
#endif

INLINE lanes load(const float *place) {
    lanes value = {0};
#if BE_THREAD_SANITIZER
    for (int lane = 0; lane < LANES; lane++)
        value[lane] = be_load(place + lane);
#else
    LOAD(value, *(const unaligned_lanes *)place);
#endif
    return value;
}

INLINE void store(float *place, lanes value) {
#if BE_THREAD_SANITIZER
    for (int lane = 0; lane < LANES; lane++)
        be_store(place + lane, value[lane]);
#else
    STORE(*(unaligned_lanes *)place, value);
#endif
}

/* A block is half of the widest vector, so a range of blocks may end in a half. */
#if LANES > 8 && !BE_THREAD_SANITIZER
#define HAS_HALVES 1
typedef float unaligned_half __attribute__((vector_size(32), aligned(4), may_alias));

INLINE lanes load_half(const float *place) {
    __m256 value;
    LOAD(value, *(const unaligned_half *)place);
    return _mm512_zextps256_ps512(value);
}

INLINE void store_half(float *place, lanes value) {
    STORE(*(unaligned_half *)place, _mm512_castps512_ps256(value));
}
#else
#define HAS_HALVES 0

/* Never called. */
INLINE lanes load_half(const float *place) {
    return load(place);
}

INLINE void store_half(float *place, lanes value) {
    store(place, value);
}
#endif

/* Holds a sum in its register at this point. Left alone, gcc reorders a full tile and spills it. */
INLINE lanes pin(lanes value) {
#if defined(__aarch64__)
    __asm__ volatile("" : "+w"(value));
#elif defined(__AVX2__)
    __asm__ volatile("" : "+v"(value));
#endif
    return value;
}

INLINE quad fold_lanes(lanes value) {
#if LANES == 16
    __m256 half = _mm512_castps512_ps256(value) + _mm512_extractf32x8_ps(value, 1);
    return _mm256_castps256_ps128(half) + _mm256_extractf128_ps(half, 1);
#elif LANES == 8
    return _mm256_castps256_ps128(value) + _mm256_extractf128_ps(value, 1);
#else
    return value;
#endif
}

/* The sum of each. */
INLINE quad sum_quads(quad a, quad b, quad c, quad d) {
    quad low = (quad){a[0], b[0], a[1], b[1]} + (quad){a[2], b[2], a[3], b[3]};
    quad high = (quad){c[0], d[0], c[1], d[1]} + (quad){c[2], d[2], c[3], d[3]};
    return (quad){low[0], low[1], high[0], high[1]} + (quad){low[2], low[3], high[2], high[3]};
}

INLINE quad root_of(quad value) {
#if defined(__aarch64__)
    return vsqrtq_f32(value);
#else
    return _mm_sqrt_ps(value);
#endif
}

INLINE float sum_lanes(lanes value) {
    quad sum = fold_lanes(value);
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

/* One more term of a squared distance, or of a dot product. */
INLINE lanes add_term(bool is_distance, lanes a, lanes b, lanes sum) {
    return is_distance ? multiply_add(a - b, a - b, sum) : multiply_add(a, b, sum);
}

#endif
