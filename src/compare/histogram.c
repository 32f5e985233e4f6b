#include "compare/histogram.h"

#include "base/sort.h"

#include <math.h>

be_status be_histogram_add(be_buffer *histogram, uint64_t bin, double amount) {
    return be_buffer_append(histogram, &(be_share){bin, amount}, sizeof(be_share));
}

be_status be_histogram_count(be_buffer *histogram, be_buffer *keys) {
    size_t count = keys->size / sizeof(uint64_t);
    if (count == 0)
        return BE_OK;
    BE_TRY(be_buffer_reserve(keys, keys->size));
    uint64_t *sorted = keys->data;
    be_sort_keys(sorted, sorted + count, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted[end] == sorted[first])
            end++;
        BE_TRY(be_histogram_add(histogram, sorted[first], (double)(end - first)));
    }
    return BE_OK;
}

/* Equal bins are ordered too, so that their sum does not depend on the C library. */
static int by_bin(const void *one, const void *other) {
    const be_share *a = one, *b = other;
    return a->bin != b->bin ? (a->bin > b->bin) - (a->bin < b->bin)
                            : (a->share > b->share) - (a->share < b->share);
}

void be_histogram_finish(be_buffer *histogram) {
    be_share *shares = histogram->data;
    size_t count = histogram->size / sizeof *shares, kept = 0;
    if (count == 0)
        return;
    qsort(shares, count, sizeof *shares, by_bin);
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += shares[i].share;
        if (kept > 0 && shares[kept - 1].bin == shares[i].bin)
            shares[kept - 1].share += shares[i].share;
        else
            shares[kept++] = shares[i];
    }
    for (size_t i = 0; i < kept; i++)
        shares[i].share /= total;
    histogram->size = kept * sizeof *shares;
}

double be_histogram_overlap(const be_buffer *one, const be_buffer *other) {
    if (one->size == 0 || other->size == 0)
        return NAN;
    const be_share *a = one->data, *a_end = a + one->size / sizeof *a;
    const be_share *b = other->data, *b_end = b + other->size / sizeof *b;
    double sum = 0;
    while (a < a_end && b < b_end) {
        uint64_t a_bin = a->bin, b_bin = b->bin;
        double lesser = a->share < b->share ? a->share : b->share;
        sum += a_bin == b_bin ? lesser : 0;
        a += a_bin <= b_bin;
        b += b_bin <= a_bin;
    }
    return sum > 1 - 1e-10 ? 1 : sum;
}
