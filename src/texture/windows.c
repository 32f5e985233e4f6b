/* A window's statistic at every position, on the CPU. The window slides: a sum costs the same at
 * any size, and counts cost a column of pairs in and a column out, at any number of levels. */
#include "texture/windows.h"

#include <string.h>

static void sum_plane(const be_window_job *job, size_t plane) {
    size_t width = job->sizes[plane].width, height = job->sizes[plane].height, stride = job->stride,
           columns = job->columns;
    const uint32_t *codes = job->codes + plane * job->plane_size;
    const uint64_t *table = job->scan.table;
    uint64_t *restrict sums = memset(job->scratch, 0, (stride + 1) * sizeof *sums),
                       *column_sums = sums + 1;
    for (size_t y = 0; y + 1 < height; y++)
        for (size_t x = 0; x < columns + width - 1; x++)
            column_sums[x] += table[codes[y * stride + x]];
    for (size_t y = 0; y < job->rows; y++, codes += stride) {
        const uint32_t *entering = codes + (height - 1) * stride;
        double *results = job->low + y * columns;
        uint64_t sum = 0;
        for (size_t x = 0; x + 1 < width; x++)
            sum += column_sums[x] += table[entering[x]];
        for (size_t x = 0; x < columns; x++) {
            sum += column_sums[x + width - 1] += table[entering[x + width - 1]];
            results[x] = plane > 0 ? results[x] + (double)(int64_t)sum : (double)(int64_t)sum;
            sum -= column_sums[x];
            column_sums[x] -= table[codes[x]];
        }
        for (size_t x = columns; x < columns + width - 1; x++)
            column_sums[x] -= table[codes[x]];
    }
}

typedef struct slider {
    const uint64_t *table;
    uint32_t *restrict counts;   /* Each starts at its code's place in the table. */
    uint32_t *restrict attained; /* For the greatest: how many codes have reached each value. */
    uint64_t result;
} slider;

#define INLINE static inline __attribute__((always_inline))

INLINE void enter(slider *self, uint32_t code, bool takes_most) {
    uint64_t value = self->table[self->counts[code]++];
    if (takes_most)
        self->attained[value]++;
    self->result = takes_most ? be_max(self->result, value) : self->result + value;
}

INLINE void leave(slider *self, uint32_t code, bool takes_most) {
    uint64_t value = self->table[--self->counts[code]];
    if (takes_most)
        self->attained[value]--;
    else
        self->result -= value;
}

INLINE void move_window(const be_window_job *job, slider *self, const uint32_t *codes, bool enters,
                        bool takes_most) {
    for (size_t plane = 0; plane < job->scan.planes; plane++, codes += job->plane_size)
        for (size_t y = 0; y < job->sizes[plane].height; y++)
            for (size_t x = 0, count = job->sizes[plane].width; x < count; x++)
                (enters ? enter : leave)(self, codes[y * job->stride + x], takes_most);
}

INLINE void store(const be_window_job *job, size_t at, uint64_t result) {
    if (job->scan.split > 0) {
        job->high[at] = (double)(int64_t)(result >> job->scan.split);
        result &= (UINT64_C(1) << job->scan.split) - 1;
    }
    job->low[at] = (double)(int64_t)result;
}

INLINE void slide(const be_window_job *given, bool takes_most, size_t planes) {
    const be_window_job job = *given;
    slider self = {job.scan.table,
                   memcpy(job.scratch, job.scan.starts, job.scan.code_count * sizeof(uint32_t)),
                   (uint32_t *)job.scratch + job.scan.code_count, 0};
    if (takes_most)
        memset(self.attained, 0, job.scan.table_size * sizeof *self.attained);
    for (size_t y = 0; y < job.rows; y++) {
        const uint32_t *codes = job.codes + y * job.stride;
        self.result = 0;
        move_window(&job, &self, codes, true, takes_most);
        for (size_t x = 0;; x++, codes++) {
            while (takes_most && self.result > 0 && self.attained[self.result] == 0)
                self.result--;
            store(&job, y * job.columns + x, self.result);
            if (x + 1 == job.columns)
                break;
            for (size_t plane = 0; plane < planes; plane++) {
                const uint32_t *at = codes + plane * job.plane_size;
                size_t width = job.sizes[plane].width;
                for (size_t left = job.sizes[plane].height; left > 0; left--, at += job.stride) {
                    uint32_t leaving = at[0], entering = at[width];
                    leave(&self, leaving, takes_most);
                    enter(&self, entering, takes_most);
                }
            }
        }
        move_window(&job, &self, codes, false, takes_most);
    }
}

void be_scan_windows(const be_window_job *job) {
    for (size_t plane = 0; job->scan.kind == BE_WINDOW_SUM && plane < job->scan.planes; plane++)
        sum_plane(job, plane);
    if (job->scan.kind == BE_WINDOW_MOST)
        slide(job, true, job->scan.planes);
    else if (job->scan.kind == BE_WINDOW_COUNTS && job->scan.planes == 1)
        slide(job, false, 1);
    else if (job->scan.kind == BE_WINDOW_COUNTS)
        slide(job, false, job->scan.planes);
}
