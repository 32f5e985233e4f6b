/* What `basic` does differently at 16 bits, where the table and the documents' vectors are in fixed
 * point. Nothing here depends on the instruction set. */
#ifndef BE_SSI_BASIC_FIXED_H
#define BE_SSI_BASIC_FIXED_H

#include "ssi/task.h"

/* Those of the table, whose range is at least 40 deviations of a starting weight. */
int be_basic_fraction_bits(size_t dimensions);

/* Whether the starting model leaves the weights room to grow within that range. */
bool be_basic_start_fits(const be_ssi_task *task);

/* Clips the view's columns of a document's vector to 15 bits, so that the difference of two fits,
 * and reports if that changed it. */
void be_clip_sums(const be_view *view, void *sums);

/* Clips the three, and then does as be_kernels.block_margins, with the difference in `near`. */
void be_fixed_margins(const be_view *view, float *margins, void *query, void *near, void *far);

static inline int be_sum_fraction_bits(const be_view *view) {
    return view->fraction_bits[0] - 1;
}

#endif
