/* Kernels that find the nearest of many rows: on copies rounded to bytes, and in a space of few
 * dimensions. All but the last two give the same bits on every instruction set. Arguments named
 * `row` or `rows`, and their copies, may be raced on. */
#ifndef BE_KERNELS_NEAREST_H
#define BE_KERNELS_NEAREST_H

#include "base/memory.h"
#include "kernels/isa.h"
#include "kernels/kernels.h"

#include <stdalign.h>

/* A row has 7 bits and is stored unsigned, and a vector has 6. Eight of their products then fit 16
 * bits, so that x86 without VNNI can add them up before widening, and never saturates. */
enum { BE_ROW_LEVELS = 63, BE_ROW_BIAS = 64, BE_VECTOR_LEVELS = 31 };
enum { BE_SIDE_BY_SIDE = 32 };

/* A dense row, as whole multiples of a step of its own. The largest value takes the last level, so
 * nothing is ever clipped. */
typedef struct be_rounded {
    float step, square; /* The square of its length, as rounded. */
    int32_t sum;        /* Of the multiples. */
    alignas(BE_CACHE_LINE) int8_t multiples[];
} be_rounded;

/* Keeps the step of a row of zeros above zero. */
#define BE_LEAST_PEAK 1e-15F

static inline size_t be_rounded_size(size_t columns) {
    return sizeof(be_rounded) + (columns + BE_CACHE_LINE - 1) / BE_CACHE_LINE * BE_CACHE_LINE;
}

typedef struct be_rounded_rows {
    unsigned char *bytes;
    size_t rows, columns;
} be_rounded_rows;

static inline be_rounded *be_rounded_at(const be_rounded_rows *all, size_t row) {
    return (be_rounded *)(void *)(all->bytes + row * be_rounded_size(all->columns));
}

/* Lengths are multiples of BE_DENSE_UNIT. */
typedef struct be_nearest_kernels {
    /* With BE_ROW_LEVELS and BE_ROW_BIAS, or with BE_VECTOR_LEVELS and 0. */
    void (*round)(const float *row, size_t length, int levels, int bias, be_rounded *copy);
    /* row += step * (target - row), and rounds it anew */
    void (*approach)(float *row, float step, const float *target, size_t length, be_rounded *copy);
    float (*squared_distance)(const float *row, const float *other, size_t length);
    /* As be_kernels.distances. */
    void (*distances)(const be_rounded_rows *rows, const be_rounded *const *vectors, size_t count,
                      float *results);

    /* For BE_SIDE_BY_SIDE vectors, which are the columns of `vectors`: the least squared distance
     * to one of the points, and the first point that has it. The points may have any columns. */
    void (*nearest_points)(const be_matrix *points, const float *vectors, float *least,
                           uint32_t *places);
    /* matrix[r] += weights[r] * vector */
    void (*add_outer_product)(const be_matrix *matrix, const float *weights, const float *vector);
} be_nearest_kernels;

extern const be_nearest_kernels BE_FOR_EACH_ISA(be_nearest);

/* `isa` is as for be_kernels_available. */
const be_nearest_kernels *be_nearest_kernels_for(size_t isa);

#endif
