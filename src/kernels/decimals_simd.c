#include "kernels/decimals.h"

#include <math.h>
#include <string.h>

#if defined(__aarch64__)
#include <arm_neon.h>
#else
#include <immintrin.h>
#endif

typedef uint8_t bytes __attribute__((vector_size(BE_SHORT_DECIMAL)));

static inline bytes load(const unsigned char *at) {
    bytes loaded;
    memcpy(&loaded, at, sizeof loaded);
    return loaded;
}

/* A bit for each byte of a comparison. */
static inline unsigned to_bits(bytes mask) {
#if defined(__aarch64__)
    mask &= (bytes){1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    return vaddv_u8(vget_low_u8(mask)) | (unsigned)vaddv_u8(vget_high_u8(mask)) << 8;
#else
    return (unsigned)_mm_movemask_epi8((__m128i)mask);
#endif
}

/* Moves each byte to the next place. */
static inline bytes move_up(bytes digits) {
#if defined(__aarch64__)
    return vextq_u8((bytes){0}, digits, BE_SHORT_DECIMAL - 1);
#else
    return (bytes)_mm_slli_si128((__m128i)digits, 1);
#endif
}

static inline int64_t join_digits(bytes digits) {
    typedef uint16_t pairs __attribute__((vector_size(sizeof(bytes))));
    pairs twos = (pairs)digits * 2561 >> 8;
#if defined(__aarch64__)
    uint32x4_t fours = vpaddlq_u16(twos * (pairs){100, 1, 100, 1, 100, 1, 100, 1});
    uint64x2_t eights = vpaddlq_u32(fours * (uint32x4_t){10000, 1, 10000, 1});
    return (int64_t)(eights[0] * 100000000 + eights[1]);
#else
    __m128i fours = _mm_madd_epi16((__m128i)twos, _mm_set1_epi32(100 | 1 << 16));
    int64_t eights = _mm_cvtsi128_si64(
        _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(10000 | 1 << 16)));
    return (eights & UINT32_MAX) * 100000000 + (eights >> 32);
#endif
}

/* Appends the places of a block's bits, and may write a vector past them. */
static inline uint32_t *list_bits(uint64_t bits, uint32_t first, uint32_t *places) {
#if defined(__AVX512F__)
    typedef uint32_t numbers __attribute__((vector_size(sizeof(__m512i))));
    numbers all = first + (numbers){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    for (size_t i = 0; i < 4; i++, bits >>= 16, all += 16) {
        _mm512_storeu_si512(places, _mm512_maskz_compress_epi32((__mmask16)bits, (__m512i)all));
        places += __builtin_popcount((uint16_t)bits);
    }
#else
    for (; bits; bits &= bits - 1)
        *places++ = first + (uint32_t)__builtin_ctzll(bits);
#endif
    return places;
}

static inline uint64_t find_gaps(const unsigned char *block) {
#if defined(__AVX512F__)
    __m512i all = _mm512_loadu_si512(block);
    return _mm512_cmple_epu8_mask(all, _mm512_set1_epi8(' ')) |
           _mm512_cmpeq_epu8_mask(all, _mm512_set1_epi8(','));
#else
    uint64_t gaps = 0;
    for (size_t i = 0; i < BE_DECIMAL_BLOCK; i += sizeof(bytes)) {
        bytes some = load(block + i);
        gaps |= (uint64_t)to_bits((bytes)((some <= ' ') | (some == ','))) << i;
    }
    return gaps;
#endif
}

static size_t find_edges(const unsigned char *text, size_t blocks, uint32_t *edges) {
    uint32_t *next = edges;
    uint64_t follows_gap = 1;
    for (uint32_t first = 0; first < blocks * BE_DECIMAL_BLOCK; first += BE_DECIMAL_BLOCK) {
        uint64_t gaps = find_gaps(text + first);
        next = list_bits(gaps ^ (gaps << 1 | follows_gap), first, next);
        follows_gap = gaps >> 63;
    }
    return (size_t)(next - edges);
}

/* The word is its digits over `divisor`. */
static inline double scan_word(const unsigned char *end, uint32_t length, double *divisor) {
    static const unsigned char LAST[2 * BE_SHORT_DECIMAL] = {[BE_SHORT_DECIMAL] = 255,
                                                             255,
                                                             255,
                                                             255,
                                                             255,
                                                             255,
                                                             255,
                                                             255,
                                                             255,
                                                             255,
                                                             255,
                                                             255,
                                                             255,
                                                             255,
                                                             255,
                                                             255};
    static const double POWERS[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    *divisor = 1;
    if (length > BE_SHORT_DECIMAL)
        return NAN;
    bytes digits = (load(end - BE_SHORT_DECIMAL) - '0') & load(LAST + length);
    unsigned others = to_bits((bytes)(digits > 9));
    if (others == 0)
        return (double)join_digits(digits);
    size_t places = BE_SHORT_DECIMAL - 1 - (size_t)__builtin_ctz(others);
    if ((others & (others - 1)) || *(end - places - 1) != '.' || length == 1)
        return NAN;
    bytes fraction = load(LAST + places);
    *divisor = POWERS[places];
    return (double)join_digits((digits & fraction) | (move_up(digits) & ~fraction));
}

/* Dividing in a loop of its own lets that be done in vectors. */
static void convert(const unsigned char *text, const uint32_t *edges, size_t words, float *values) {
    enum { BATCH = 128 };
    double digits[BATCH], divisors[BATCH];
    for (size_t first = 0; first < words; first += BATCH) {
        size_t count = words - first < BATCH ? words - first : BATCH;
        for (size_t i = 0; i < count; i++, edges += 2)
            digits[i] = scan_word(text + edges[1], edges[1] - edges[0], &divisors[i]);
        for (size_t i = 0; i < count; i++)
            values[first + i] = (float)(digits[i] / divisors[i]);
    }
}

const be_decimal_kernels BE_FOR_THIS_ISA(be_decimal_kernels) = {find_edges, convert};
