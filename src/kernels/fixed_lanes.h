/* Racy access to the first few of a vector's worth of floats, or of 16-bit whole numbers, which
 * are floats while they are in a register. */
#ifndef BE_KERNELS_FIXED_LANES_H
#define BE_KERNELS_FIXED_LANES_H

#include "kernels/lanes.h"

#define HAS_MASKS (LANES == 16 && !BE_THREAD_SANITIZER)

INLINE lanes load_some(const float *place, size_t count) {
    if (count == LANES)
        return load(place);
#if HAS_MASKS
    return _mm512_maskz_loadu_ps((__mmask16)((1U << count) - 1), place);
#else
    lanes value = {0};
    for (size_t lane = 0; lane < count; lane++)
        value[lane] = be_load(place + lane);
    return value;
#endif
}

INLINE void store_some(float *place, lanes value, size_t count) {
    if (count == LANES) {
        store(place, value);
        return;
    }
#if HAS_MASKS
    _mm512_mask_storeu_ps(place, (__mmask16)((1U << count) - 1), value);
#else
    for (size_t lane = 0; lane < count; lane++)
        be_store(place + lane, value[lane]);
#endif
}

/* Clears the other lanes. For these three, `count` is LANES or a whole block. */
INLINE lanes keep_some(lanes value, size_t count) {
    (void)count;
#if LANES == 16
    return _mm512_maskz_mov_ps((__mmask16)((1U << count) - 1), value);
#else
    return value;
#endif
}

INLINE lanes load_fixed(const int16_t *place, size_t count) {
    (void)count;
#if BE_THREAD_SANITIZER
    lanes value = {0};
    for (size_t lane = 0; lane < count; lane++)
        value[lane] = __atomic_load_n(place + lane, __ATOMIC_RELAXED);
    return value;
#elif LANES == 16
    return _mm512_cvtepi32_ps(_mm512_cvtepi16_epi32(
        count == LANES ? _mm256_loadu_si256((const void *)place)
                       : _mm256_zextsi128_si256(_mm_loadu_si128((const void *)place))));
#elif LANES == 8
    return _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(_mm_loadu_si128((const void *)place)));
#elif defined(__aarch64__)
    return vcvtq_f32_s32(vmovl_s16(vld1_s16(place)));
#else
    __m128i values = _mm_loadl_epi64((const void *)place);
    return _mm_cvtepi32_ps(_mm_srai_epi32(_mm_unpacklo_epi16(values, values), 16));
#endif
}

/* Rounds to the nearest, and clips. */
INLINE void store_fixed(int16_t *place, lanes value, size_t count) {
    int16_t fixed[LANES];
#if LANES == 16
    _mm256_storeu_si256((void *)fixed, _mm512_cvtsepi32_epi16(_mm512_cvtps_epi32(value)));
#elif LANES == 8
    __m256i whole = _mm256_cvtps_epi32(value);
    _mm_storeu_si128((void *)fixed, _mm_packs_epi32(_mm256_castsi256_si128(whole),
                                                    _mm256_extracti128_si256(whole, 1)));
#elif defined(__aarch64__)
    vst1_s16(fixed, vqmovn_s32(vcvtnq_s32_f32(value)));
#else
    __m128i whole = _mm_cvtps_epi32(value);
    _mm_storel_epi64((void *)fixed, _mm_packs_epi32(whole, whole));
#endif
#if BE_THREAD_SANITIZER
    for (size_t lane = 0; lane < count; lane++)
        __atomic_store_n(place + lane, fixed[lane], __ATOMIC_RELAXED);
#else
    if (LANES <= BE_BLOCK || count == LANES)
        memcpy(place, fixed, sizeof fixed);
    else
        memcpy(place, fixed, sizeof fixed / 2);
#endif
}

#endif
