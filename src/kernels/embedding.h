/* Kernels that train a table of embeddings, which holds floats or 16-bit fixed point. The sums and
 * the gradients are floats at either width. What happens to a block of BE_BLOCK columns never
 * depends on the others. */
#ifndef BE_KERNELS_EMBEDDING_H
#define BE_KERNELS_EMBEDDING_H

#include "kernels/isa.h"
#include "kernels/kernels.h"

/* It has whole blocks of columns, and may be raced on. */
typedef struct be_embeddings {
    void *values;
    size_t rows, columns, stride;
    int fraction_bits; /* 0: the values are floats. */
} be_embeddings;

/* A term of a row's gradient: one of some vectors, times a weight. */
typedef struct be_use {
    uint32_t vector;
    float weight;
} be_use;

typedef struct be_adagrad {
    be_embeddings table;
    be_matrix sums;      /* For each row and block: the gradients' mean squares so far. */
    be_matrix gradients; /* The uses' vectors. Each can be read to a multiple of BE_DENSE_UNIT. */
    float rate, floor;
    uint32_t dither_seed;
} be_adagrad;

/* In fixed point this is added to a row before it is rounded, so that a step of less than one unit
 * still counts on average. It is spread evenly from -0.5 to 0.5, over the seeds and the rows. */
static inline float be_dither(const be_adagrad *step, uint32_t row) {
    uint32_t phase = step->dither_seed * 0x9e3779b9U + row * 0xc13fa9a9U;
    return ((float)(phase >> 25) - 63.5F) / 128;
}

typedef struct be_embedding_kernels {
    /* As be_kernels.gather, for a table in fixed point. */
    void (*gather_fixed)(const be_embeddings *table, be_sparse_op *ops, size_t count);
    /* For each of `rows`, the gradient is the sum of its uses, from starts[i] up to starts[i + 1].
     * Adds each block's mean square to its sum, and then adds to the row the gradient times the
     * rate, over the root of that sum plus the floor. Returns false if a value was clipped. */
    bool (*adagrad)(const be_adagrad *step, const uint32_t *rows, const uint32_t *starts,
                    const be_use *uses, size_t count);
} be_embedding_kernels;

extern const be_embedding_kernels BE_FOR_EACH_ISA(be_embedding_kernels);

/* Those of an instruction set that be_kernels_available has. */
const be_embedding_kernels *be_embedding_kernels_of(size_t isa);

#endif
