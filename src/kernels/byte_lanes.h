/* The native vector as bytes and as 32-bit words. Only nearest_simd.c includes this. */
#ifndef BE_KERNELS_BYTE_LANES_H
#define BE_KERNELS_BYTE_LANES_H

#include "kernels/lanes.h"

enum { VECTOR_BYTES = LANES * sizeof(float) };

/* Unsigned, so that sums may wrap on the way to a result that fits. */
typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t four_words __attribute__((vector_size(16), aligned(4), may_alias));
typedef uint8_t bytes __attribute__((vector_size(VECTOR_BYTES), may_alias));

#if LANES == 16
#define X86(operation) _mm512_##operation
typedef __m512i native;
#elif LANES == 8
#define X86(operation) _mm256_##operation
typedef __m256i native;
#elif !defined(__aarch64__)
#define X86(operation) _mm_##operation
typedef __m128i native;
#endif

/* How many vectors of bytes add_products takes at most. */
#if defined(__AVX512VNNI__) || !(defined(__AVX2__) || defined(__aarch64__))
enum { DEPTH = 1 };
#else
enum { DEPTH = 4 };
#endif

/* Adds the products of unsigned bytes under 128 with signed ones, four to a word. Any 2 * `depth`
 * of them must sum to what fits 16 bits. */
INLINE words add_products(words sum, const bytes *unsigned_bytes, const bytes *signed_bytes,
                          size_t depth) {
#if defined(__aarch64__)
    int16x8_t narrow = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < depth; i++) {
        int8x16_t a = (int8x16_t)unsigned_bytes[i], b = (int8x16_t)signed_bytes[i];
        narrow = vmlal_high_s8(vmlal_s8(narrow, vget_low_s8(a), vget_low_s8(b)), a, b);
    }
    return (words)vpadalq_s16((int32x4_t)sum, narrow);
#elif defined(__AVX512VNNI__)
    (void)depth;
    /* With the intrinsic, gcc 12 copies each sum to another register and back. */
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(*unsigned_bytes), "v"(*signed_bytes));
    return sum;
#elif defined(__AVX2__)
    native narrow = X86(maddubs_epi16)((native)*unsigned_bytes, (native)*signed_bytes);
#pragma GCC unroll 4
    for (size_t i = 1; i < depth; i++)
        narrow = X86(add_epi16)(
            narrow, X86(maddubs_epi16)((native)unsigned_bytes[i], (native)signed_bytes[i]));
    return sum + (words)X86(madd_epi16)(narrow, X86(set1_epi16)(1));
#else
    (void)depth;
    native a = (native)*unsigned_bytes, b = (native)*signed_bytes;
    native even = _mm_madd_epi16(a & _mm_set1_epi16(0xff), _mm_srai_epi16(_mm_slli_epi16(b, 8), 8));
    return sum + (words)even + (words)_mm_madd_epi16(_mm_srli_epi16(a, 8), _mm_srai_epi16(b, 8));
#endif
}

/* Rounds four vectors to the nearest signed bytes, in order. */
INLINE bytes round_to_bytes(const lanes values[4]) {
#if defined(__aarch64__)
    int16x8_t low =
        vqmovn_high_s32(vqmovn_s32(vcvtnq_s32_f32(values[0])), vcvtnq_s32_f32(values[1]));
    int16x8_t high =
        vqmovn_high_s32(vqmovn_s32(vcvtnq_s32_f32(values[2])), vcvtnq_s32_f32(values[3]));
    return (bytes)vqmovn_high_s16(vqmovn_s16(low), high);
#else
    native packed = X86(packs_epi16)(
        X86(packs_epi32)(X86(cvtps_epi32)(values[0]), X86(cvtps_epi32)(values[1])),
        X86(packs_epi32)(X86(cvtps_epi32)(values[2]), X86(cvtps_epi32)(values[3])));
#if LANES == 16 /* Packing works within each 128 bits. */
    words order = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
    packed = _mm512_permutexvar_epi32((native)order, packed);
#elif LANES == 8
    packed = _mm256_permutevar8x32_epi32(packed, (native)(words){0, 4, 1, 5, 2, 6, 3, 7});
#endif
    return (bytes)packed;
#endif
}

/* The sum of each. */
INLINE four_words sum_four_words(words a, words b, words c, words d) {
#if defined(__aarch64__)
    return vpaddq_u32(vpaddq_u32(a, b), vpaddq_u32(c, d));
#else
    native low = X86(add_epi32)(X86(unpacklo_epi32)((native)a, (native)b),
                                X86(unpackhi_epi32)((native)a, (native)b));
    native high = X86(add_epi32)(X86(unpacklo_epi32)((native)c, (native)d),
                                 X86(unpackhi_epi32)((native)c, (native)d));
    native sums = X86(add_epi32)(X86(unpacklo_epi64)(low, high), X86(unpackhi_epi64)(low, high));
#if LANES == 4
    return (four_words)sums;
#else
#if LANES == 16
    __m256i half =
        _mm256_add_epi32(_mm512_castsi512_si256(sums), _mm512_extracti64x4_epi64(sums, 1));
#else
    __m256i half = sums;
#endif
    return (four_words)_mm_add_epi32(_mm256_castsi256_si128(half),
                                     _mm256_extracti128_si256(half, 1));
#endif
#endif
}

/* For each lane, the larger of `peak` and the size of `value`. */
INLINE lanes raise_peak(lanes peak, lanes value) {
    lanes size = (lanes)((words)value & INT32_MAX);
#if defined(__aarch64__)
    return vmaxnmq_f32(size, peak);
#else
    return X86(max_ps)(size, peak);
#endif
}

#endif
