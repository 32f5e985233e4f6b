/* The obvious loops, which define what embedding_simd.c must compute. */
#include "kernels/embedding.h"

#include "kernels/fixed_point.h"

#include <besteffort/view.h>

#include <math.h>

static float value_at(const be_embeddings *table, size_t row, size_t column) {
    size_t place = row * table->stride + column;
    if (table->fraction_bits == 0)
        return be_load((float *)table->values + place);
    return __atomic_load_n((int16_t *)table->values + place, __ATOMIC_RELAXED);
}

static void gather_fixed(const be_embeddings *table, be_sparse_op *ops, size_t count) {
    float unit = 1 / (float)(1 << table->fraction_bits);
    for (const be_sparse_op *op = ops; op < ops + count; op++)
        for (size_t i = 0; i < op->count; i++)
            for (size_t column = 0; column < table->columns; column++)
                op->dense[column] += op->weights[i] * unit * value_at(table, op->rows[i], column);
}

static bool move_value(const be_adagrad *step, uint32_t row, size_t column, float change) {
    const be_embeddings *table = &step->table;
    size_t place = row * table->stride + column;
    float value = value_at(table, row, column) + change * (float)(1 << table->fraction_bits);
    if (table->fraction_bits == 0) {
        be_store((float *)table->values + place, value);
        return true;
    }
    int16_t fixed;
    bool fits = be_to_fixed(&fixed, &(float){value + be_dither(step, row)}, 1, 0);
    __atomic_store_n((int16_t *)table->values + place, fixed, __ATOMIC_RELAXED);
    return fits;
}

static bool step_block(const be_adagrad *step, uint32_t row, size_t block, const be_use *first,
                       const be_use *end) {
    float gradient[BE_BLOCK] = {0}, *place = step->sums.values + row * step->sums.stride + block;
    float sum = fabsf(be_load(place)); /* A study's perturbation may have made it negative. */
    for (size_t i = 0; i < BE_BLOCK; i++) {
        const float *column = step->gradients.values + block * BE_BLOCK + i;
        for (const be_use *use = first; use < end; use++)
            gradient[i] += use->weight * column[use->vector * step->gradients.stride];
        sum += gradient[i] * gradient[i] / BE_BLOCK;
    }
    be_store(place, sum);
    bool fits = true;
    for (size_t i = 0; i < BE_BLOCK; i++)
        fits &= move_value(step, row, block * BE_BLOCK + i,
                           step->rate * gradient[i] / sqrtf(sum + step->floor));
    return fits;
}

static bool adagrad(const be_adagrad *step, const uint32_t *rows, const uint32_t *starts,
                    const be_use *uses, size_t count) {
    bool fits = true;
    for (size_t i = 0; i < count; i++)
        for (size_t block = 0; block < step->table.columns / BE_BLOCK; block++)
            fits &= step_block(step, rows[i], block, uses + starts[i], uses + starts[i + 1]);
    return fits;
}

const be_embedding_kernels be_embedding_kernels_reference = {gather_fixed, adagrad};

const be_embedding_kernels *be_embedding_kernels_of(size_t isa) {
    static const be_embedding_kernels *const ALL[] = {BE_FOR_EACH_ISA(&be_embedding_kernels)};
    return ALL[isa];
}
