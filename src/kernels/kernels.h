/* The hot loops, one table for each instruction set.
 *
 * Within a table, what happens to a column never depends on how many columns a call covers, or on
 * how a list of rows is cut into calls. The modes' bit-for-bit promises rest on that.
 * Arguments named `row` or `table` may be raced on; see lanes.h.
 */
#ifndef BE_KERNELS_KERNELS_H
#define BE_KERNELS_KERNELS_H

#include <stddef.h>
#include <stdint.h>

enum { BE_BLOCK = 8 }; /* The columns that block_margins sums. */

/* Some rows of a table, each with a weight. */
typedef struct be_weighted_rows {
    const uint32_t *rows;
    const float *weights;
    size_t count;
} be_weighted_rows;

typedef struct be_kernels {
    const char *name;
    /* sum += weight * table[row], for each row in order */
    void (*gather)(float *sum, const float *table, size_t stride, size_t columns,
                   const be_weighted_rows *rows);
    /* table[row] += (scale * weight) * step, for each row in order */
    void (*scatter)(float *table, size_t stride, size_t columns, const be_weighted_rows *rows,
                    float scale, const float *step);
    /* margins[b] = query . (near - far) over block b; also keeps near - far in `difference` */
    void (*block_margins)(float *margins, float *difference, const float *query, const float *near,
                          const float *far, size_t blocks);
    float (*dot)(const float *row, const float *other, size_t length);
    float (*squared_distance)(const float *row, const float *other, size_t length);
    /* row += scale * other */
    void (*add)(float *row, float scale, const float *other, size_t length);
} be_kernels;

/* The table in use; see be_instruction_set. */
const be_kernels *be_kernels_active(void);

/* The tables that this CPU can run, from the reference (0) up; NULL past the last. */
const be_kernels *be_kernels_available(size_t index);

extern const be_kernels be_kernels_reference, be_kernels_sse2, be_kernels_avx2, be_kernels_avx512,
    be_kernels_neon;

#endif
