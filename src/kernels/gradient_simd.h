/* The kernels of gradient histograms. Only simd.c includes this. */
#ifndef BE_KERNELS_GRADIENT_SIMD_H
#define BE_KERNELS_GRADIENT_SIMD_H

#include "kernels/lanes.h"

#include <math.h>

/* A vector holds a pixel's directions, or half of them. */
#if defined(__AVX2__)
typedef float span __attribute__((vector_size(32), aligned(4), may_alias));
#define SPAN_LEAST _mm256_min_ps
#define SPAN_GREATEST _mm256_max_ps
#elif defined(__aarch64__)
typedef quad span;
#define SPAN_LEAST vminq_f32
#define SPAN_GREATEST vmaxq_f32
#else
typedef quad span;
#define SPAN_LEAST _mm_min_ps
#define SPAN_GREATEST _mm_max_ps
#endif

enum { SPAN = sizeof(span) / sizeof(float), CELLS_AT_ONCE = 64 };

/* A direction's share is the lesser of two linear forms, each zero along one of its neighbours. */
static void sum_gradients(const float *pixels, size_t stride, size_t count, float *sums) {
    const float R = (float)M_SQRT2;
    const float forms[4][BE_DIRECTIONS] = {{1, R, 1, 0, -1, -R, -1, 0},
                                           {1, 0, 1, R, -1, 0, -1, -R},
                                           {1, 0, -1, -R, -1, 0, 1, R},
                                           {-1, R, 1, 0, 1, -R, -1, 0}};
    for (size_t first = 0; first < count; first += CELLS_AT_ONCE) {
        size_t cells = count - first < CELLS_AT_ONCE ? count - first : CELLS_AT_ONCE;
        float across[BE_HALF_CELL][CELLS_AT_ONCE * BE_HALF_CELL];
        float down[BE_HALF_CELL][CELLS_AT_ONCE * BE_HALF_CELL];
        for (size_t y = 0; y < BE_HALF_CELL; y++) {
            const float *above = pixels + y * stride + first * BE_HALF_CELL;
            for (size_t x = 0; x < cells * BE_HALF_CELL; x++) {
                across[y][x] = above[stride + x + 2] - above[stride + x];
                down[y][x] = above[2 * stride + x + 1] - above[x + 1];
            }
        }
        for (size_t d = 0; d < BE_DIRECTIONS; d += SPAN) {
            span a = *(const span *)&forms[0][d], b = *(const span *)&forms[1][d];
            span c = *(const span *)&forms[2][d], e = *(const span *)&forms[3][d];
            for (size_t cell = 0; cell < cells; cell++) {
                span sum = {0};
#pragma GCC unroll 9
                for (size_t i = 0; i < (size_t)BE_HALF_CELL * BE_HALF_CELL; i++) {
                    size_t y = i / BE_HALF_CELL, x = cell * BE_HALF_CELL + i % BE_HALF_CELL;
                    float gx = across[y][x], gy = down[y][x];
                    sum += SPAN_GREATEST(SPAN_LEAST(a * gx + b * gy, c * gx + e * gy), (span){0});
                }
                *(span *)(sums + (first + cell) * BE_DIRECTIONS + d) = sum;
            }
        }
    }
}

static void blend_four(float *restrict blend, const float *const rows[4], size_t length,
                       bool takes_root) {
    const float *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3];
    for (size_t i = 0; i < length; i++)
        blend[i] = (a[i] + d[i]) + 3 * (b[i] + c[i]);
    for (size_t i = 0; takes_root && i < length; i++)
        blend[i] = sqrtf(blend[i]);
}

#endif
