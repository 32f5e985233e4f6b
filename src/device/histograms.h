/* The jobs of the histogram operations. */
#ifndef BE_DEVICE_HISTOGRAMS_H
#define BE_DEVICE_HISTOGRAMS_H

#include "device/coding.h"

#include <besteffort/texture.h>

#include <stdint.h>

enum { BE_GRADIENT_PATCH = 56 };

typedef struct be_color_job {
    const be_image *images;
    size_t count, bins;
    bool keeps_transparent;
    uint64_t *counts; /* To add to. */
} be_color_job;

/* Pairs whose first ends are a rectangle of levels, and whose second ends lie `step` further on. */
typedef struct be_pair_set {
    size_t first; /* The first pair's earlier end. */
    size_t columns, rows, step;
    bool is_reversed; /* The later end is the pair's first. */
    uint64_t *counts; /* To add to. */
} be_pair_set;

typedef struct be_pair_job {
    const uint16_t *levels;
    size_t size, stride, level_count;
    const be_pair_set *sets;
    size_t set_count;
} be_pair_job;

typedef enum be_window_kind {
    BE_WINDOW_SUM,    /* Of table[code]. */
    BE_WINDOW_COUNTS, /* Of table[starts[code] + n], for the nth time that each code comes, from 0.
                       */
    BE_WINDOW_MOST    /* The greatest of those. */
} be_window_kind;

/* One statistic of the codes in a window. The window lies in a plane of codes for each offset that
 * shares its matrix, or in two if both ends of a pair count. */
typedef struct be_scan {
    be_window_kind kind;
    be_coding coding;
    size_t planes, code_count, table_size; /* The last code is that of no pair. */
    const uint32_t *starts;
    const uint64_t *table; /* NULL for a statistic that takes no scan of its own. */
    unsigned split;        /* Unless this is 0, the result's bits from it up are BE_JOINT_2. */
} be_scan;

/* The statistics and features are those of texture/statistics.h. */
typedef struct be_map_job {
    const be_texture_options *options;
    size_t groups, channels;
    uint32_t needs;
    const be_scan *scans;
    const double *units;
    const double *bits; /* log2(2n), for each number of pairs up to the most. */
    size_t most_pairs;
    const uint32_t *features;
    size_t feature_count;
} be_map_job;

typedef struct be_tile {
    const uint16_t *levels; /* The first window's top left. */
    size_t level_stride, columns, rows;
    float *maps;
    size_t map_stride, channel_stride;
} be_tile;

#endif
