/* Sparse histograms that sum to 1, and the one that describes vector graphics. */
#ifndef BE_COMPARE_HISTOGRAM_H
#define BE_COMPARE_HISTOGRAM_H

#include "device/document.h"
#include "stream/lines.h"

/* A histogram is a buffer of these. */
typedef struct be_share {
    uint64_t bin;
    double share;
} be_share;

be_status be_histogram_add(be_buffer *histogram, uint64_t bin, double amount);
/* Appends how often each key occurs. It reorders them. */
be_status be_histogram_count(be_buffer *histogram, be_buffer *keys);
/* Puts the bins in order, joins equal ones, and scales them to a sum of 1. */
void be_histogram_finish(be_buffer *histogram);
/* The sum of the lesser share in each bin, or NAN if either is empty. */
double be_histogram_overlap(const be_buffer *one, const be_buffer *other);

/* The rest are in graphics.c. */

/* A key for a path's kind, colour, width and shape. `bins` is for each channel. */
uint64_t be_path_style(const be_document_path *path, size_t bins);
/* Appends to a histogram, from the styles of all a file's paths. */
be_status be_histogram_count_styles(be_buffer *histogram, be_buffer *styles);

#endif
