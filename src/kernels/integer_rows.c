/* The obvious loops, which define what integer_rows_simd.c must compute. */
#include "kernels/integer_rows.h"

#include <string.h>

static int16_t round_weight(float weight, int fraction_bits) {
    float biased = weight + be_weight_rounder(fraction_bits);
    uint32_t bits;
    memcpy(&bits, &biased, sizeof bits);
    return (int16_t)bits;
}

static int16_t multiply(int16_t a, int16_t b) {
    return (int16_t)((a * b + (1 << 14)) >> 15);
}

static int16_t add(int a, int b) {
    return (int16_t)(a + b < INT16_MIN ? INT16_MIN : a + b > INT16_MAX ? INT16_MAX : a + b);
}

static int16_t *row_of(const be_matrix *matrix, size_t row) {
    return (int16_t *)(matrix->values + row * matrix->stride);
}

static void gather(const be_matrix *matrix, be_sparse_op *ops, size_t count) {
    for (const be_sparse_op *op = ops; op < ops + count; op++) {
        int16_t *sum = (int16_t *)op->dense;
        for (size_t i = 0; i < op->count; i++) {
            const int16_t *row = row_of(matrix, op->rows[i]);
            int16_t weight = round_weight(op->weights[i], BE_GATHER_WEIGHT_BITS);
            for (size_t c = 0; c < 2 * matrix->columns; c++)
                sum[c] = add(sum[c], multiply(weight, __atomic_load_n(&row[c], __ATOMIC_RELAXED)));
        }
    }
}

static bool scatter(const be_matrix *matrix, be_sparse_op *ops, size_t count,
                    be_rounding rounding) {
    bool fits = true;
    for (const be_sparse_op *op = ops; op < ops + count; op++) {
        const int16_t *dense = (const int16_t *)op->dense;
        for (size_t i = 0; i < op->count; i++) {
            int16_t *row = row_of(matrix, op->rows[i]);
            int16_t weight =
                round_weight(op->scale * op->weights[i], be_scatter_weight_bits(rounding));
            int16_t dither = be_row_dither(rounding, op->rows[i]);
            for (size_t c = 0; c < 2 * matrix->columns; c++) {
                int step = add(multiply(weight, dense[c]), dither) >> rounding.guard_bits;
                int16_t value = add(__atomic_load_n(&row[c], __ATOMIC_RELAXED), step);
                __atomic_store_n(&row[c], value, __ATOMIC_RELAXED);
                fits &= value > INT16_MIN && value < INT16_MAX;
            }
        }
    }
    return fits;
}

const be_integer_kernels be_integer_kernels_reference = {gather, scatter};

const be_integer_kernels *be_integer_kernels_of(size_t isa) {
    static const be_integer_kernels *const ALL[] = {BE_FOR_EACH_ISA(&be_integer_kernels)};
    return ALL[isa];
}
