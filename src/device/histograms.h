/* The jobs of the histogram operations. */
#ifndef BE_DEVICE_HISTOGRAMS_H
#define BE_DEVICE_HISTOGRAMS_H

#include <besteffort/image.h>

#include <stdint.h>

enum { BE_NO_LEVEL = 256, BE_GRADIENT_PATCH = 56 };

typedef struct be_color_job {
    const be_image *images;
    size_t count, bins;
    bool keeps_transparent;
    uint64_t *counts; /* To add to. */
} be_color_job;

/* Pairs whose first ends are a rectangle of levels, and whose second ends lie `step` further on. */
typedef struct be_pair_job {
    const uint16_t *levels; /* The first pair's earlier end. */
    size_t stride, columns, rows, step, level_count;
    bool is_reversed; /* The later end is the pair's first. */
    uint64_t *counts; /* To add to. */
} be_pair_job;

typedef enum be_window_kind {
    BE_WINDOW_SUM,    /* Of table[code]. */
    BE_WINDOW_COUNTS, /* Of table[starts[code] + n], for the nth time that each code comes, from 0.
                       */
    BE_WINDOW_MOST    /* The greatest of those. */
} be_window_kind;

typedef struct be_window_size {
    uint32_t width, height;
} be_window_size;

/* One statistic of the codes in a window, at every position of a tile. The window lies in several
 * planes at once, with a size of its own in each and its top left at the position. */
typedef struct be_window_job {
    be_window_kind kind;
    const uint32_t *codes;
    const be_window_size *sizes;
    size_t planes, plane_size, stride, columns, rows;
    size_t code_count, table_size;
    const uint32_t *starts;
    const uint64_t *table;
    /* The result's bits from `split` up go to `high`, unless it is NULL, and the rest to `low`. */
    unsigned split;
    double *low, *high;
    void *scratch; /* For the CPU: be_window_scratch_size bytes. */
} be_window_job;

static inline size_t be_window_scratch_size(size_t stride, size_t code_count, size_t table_size) {
    return (stride + 2) * sizeof(uint64_t) + (code_count + table_size) * sizeof(uint32_t);
}

static inline void be_window_store(const be_window_job *job, size_t at, uint64_t result) {
    if (job->high) {
        job->high[at] = (double)(int64_t)(result >> job->split);
        result &= (UINT64_C(1) << job->split) - 1;
    }
    job->low[at] = (double)(int64_t)result;
}

#endif
