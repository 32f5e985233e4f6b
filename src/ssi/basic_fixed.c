#include "ssi/basic_fixed.h"

#include <math.h>

/* Trained weights reach about 12 deviations, and documents' vectors about 20. */
enum { RANGE_IN_DEVIATIONS = 40, LARGEST_SUM = INT16_MAX / 2 };

int be_basic_fraction_bits(size_t dimensions) {
    int whole_bits = 0; /* The deviation is one over the root of the dimensions. */
    while (dimensions << (2 * whole_bits) < (size_t)RANGE_IN_DEVIATIONS * RANGE_IN_DEVIATIONS)
        whole_bits++;
    return 15 - whole_bits;
}

bool be_basic_start_fits(const be_ssi_task *task) {
    float most = ldexpf(0.4F, 15 - be_basic_fraction_bits(task->dimensions));
    int too_large = 0;
    for (size_t i = 0; task->initial && i < (task->initial_words + 1) * task->dimensions; i++)
        too_large |= fabsf(task->initial[i]) > most;
    return !too_large;
}

void be_clip_sums(const be_view *view, void *sums) {
    int16_t *values = sums, clipped = 0;
    for (size_t i = 0, columns = view->tables[0].columns; i < columns; i++) {
        int16_t within = (int16_t)(values[i] < -LARGEST_SUM ? -LARGEST_SUM : values[i]);
        within = (int16_t)(within > LARGEST_SUM ? LARGEST_SUM : within);
        clipped = (int16_t)(clipped | (within ^ values[i]));
        values[i] = within;
    }
    if (clipped)
        be_report_saturation(view);
}

/* Half a block's products fit 32 bits. */
static int32_t dot_of_half(const int16_t *a, const int16_t *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

void be_fixed_margins(const be_view *view, float *margins, void *query, void *near, void *far) {
    be_clip_sums(view, query);
    be_clip_sums(view, near);
    be_clip_sums(view, far);
    size_t columns = view->tables[0].columns;
    int16_t *restrict difference = near;
    const int16_t *restrict queries = query, *restrict others = far;
    for (size_t i = 0; i < columns; i++)
        difference[i] = (int16_t)(difference[i] - others[i]);
    float unit = 1 / (float)(1 << 2 * be_sum_fraction_bits(view));
    for (size_t low = 0; low < columns; low += BE_BLOCK) {
        size_t high = low + BE_BLOCK / 2;
        margins[low / BE_BLOCK] = unit * ((float)dot_of_half(queries + low, difference + low) +
                                          (float)dot_of_half(queries + high, difference + high));
    }
}
