#ifndef BE_TEXTURE_WINDOWS_H
#define BE_TEXTURE_WINDOWS_H

#include "base/memory.h"
#include "device/device.h"

typedef struct be_window_size {
    uint32_t width, height;
} be_window_size;

/* A scan at every position of a tile. The window has a size of its own in each plane, and its top
 * left at the position. */
typedef struct be_window_job {
    be_scan scan;
    const uint32_t *codes;
    const be_window_size *sizes;
    size_t plane_size, stride, columns, rows;
    double *low, *high; /* The result, below and from its split. */
    void *scratch;
} be_window_job;

static inline size_t be_window_scratch_size(size_t stride, const be_scan *scan) {
    return (stride + 2) * sizeof(uint64_t) +
           (scan->code_count + scan->table_size) * sizeof(uint32_t);
}

void be_scan_windows(const be_window_job *job);

#endif
