/* Colour, co-occurrence and gradient histograms on a device. Large inputs go in pieces. */
#include "plugins/opencl/host.h"

#include <stdlib.h>
#include <string.h>

EMBED(HISTOGRAM_SOURCE, "histograms.cl");

enum {
    LOCAL_WORDS = 7168, /* Of 32 KiB, which leaves room for a group's partial results. */
    LARGEST_PIECE = 32 << 20,
    SEGMENT_PIXELS = 1 << 16,
    MOST_SEGMENTS = 1 << 14,
    LONGEST_SPARSE = 224,
    FEATURES = 512
};

static size_t copies_of(size_t bins) {
    size_t copies = 32;
    while (copies * bins > LOCAL_WORDS)
        copies /= 2;
    return copies;
}

static argument room_for(size_t bins) {
    return LOCAL((copies_of(bins) * bins + 1) * sizeof(cl_uint));
}

static void *allocate(host *self, size_t size) {
    void *block = calloc(size + 1, 1);
    if (!block)
        cl_fail(self, BE_ERROR_MEMORY, "out of memory");
    return block;
}

/* Adds a buffer of counts to the host's, and releases it. */
static void collect(host *self, cl_mem buffer, size_t count, uint64_t *totals) {
    cl_uint *counts = allocate(self, count * sizeof *counts);
    cl_read(self, buffer, 0, counts, count * sizeof *counts);
    for (size_t i = 0; counts && i < count; i++)
        totals[i] += counts[i];
    free(counts);
    cl_release(buffer);
}

typedef struct piece {
    unsigned char *bytes;
    cl_uint4 *segments;
    size_t size, count, first_image;
} piece;

static void count_piece(host *self, const be_color_job *job, piece *full) {
    if (full->count == 0)
        return;
    size_t bins = job->bins * job->bins * job->bins,
           total = (full->segments[full->count - 1].s[2] + 1) * bins;
    cl_mem bytes = cl_copy_of(self, full->bytes, full->size),
           counts = cl_zeros(self, total * sizeof(cl_uint));
    cl_mem segments = cl_copy_of(self, full->segments, full->count * sizeof *full->segments);
    LAUNCH(self, HISTOGRAM_SOURCE, "count_colors",
           ((shape){full->count * self->group, 1, self->group}), BUFFER(bytes), BUFFER(segments),
           NUMBER(job->bins), NUMBER(job->keeps_transparent), NUMBER(copies_of(bins)),
           BUFFER(counts), room_for(bins));
    collect(self, counts, total, job->counts + full->first_image * bins);
    cl_release(bytes);
    cl_release(segments);
    full->size = full->count = 0;
}

be_status cl_count_colors(be_site *site, const be_color_job *job) {
    host *self = site->context;
    size_t room = least(self->largest_buffer, LARGEST_PIECE),
           histogram_size = job->bins * job->bins * job->bins * sizeof(cl_uint);
    size_t most_segments = least(MOST_SEGMENTS, room / sizeof(cl_uint4));
    if (most_segments == 0)
        cl_fail(self, BE_ERROR_MEMORY, "its buffers are too small");
    piece next = {allocate(self, room), allocate(self, most_segments * sizeof(cl_uint4)), 0, 0, 0};
    for (size_t i = 0; next.bytes && next.segments && i < job->count; i++) {
        const be_image *image = &job->images[i];
        size_t is_deep = image->depth == BE_DEPTH_16, size = image->channels << is_deep,
               total = image->width * image->height;
        for (size_t done = 0, pixels; self->status == BE_OK && done < total; done += pixels) {
            pixels = least(least(total - done, SEGMENT_PIXELS), room / size);
            if (next.size + pixels * size > room || next.count == most_segments ||
                (i - next.first_image + 1) * histogram_size > room)
                count_piece(self, job, &next);
            next.first_image = next.count == 0 ? i : next.first_image;
            next.segments[next.count++] =
                (cl_uint4){{(cl_uint)next.size, (cl_uint)pixels, (cl_uint)(i - next.first_image),
                            (cl_uint)(image->channels + 8 * is_deep)}};
            site->transfer_seconds -= be_now();
            memcpy(next.bytes + next.size, (const char *)image->pixels + done * size,
                   pixels * size);
            site->transfer_seconds += be_now();
            next.size += pixels * size;
        }
    }
    if (self->status == BE_OK && next.segments)
        count_piece(self, job, &next);
    free(next.bytes);
    free(next.segments);
    return cl_outcome(self);
}

be_status cl_count_pairs(be_site *site, const be_pair_job *job) {
    host *self = site->context;
    size_t bins = job->level_count * job->level_count,
           room = least(self->largest_buffer, LARGEST_PIECE) / sizeof(cl_ushort);
    size_t rows_at_once = room > job->step + job->stride ? (room - job->step) / job->stride : 1;
    for (size_t row = 0; self->status == BE_OK && row < job->rows; row += rows_at_once) {
        size_t rows = least(rows_at_once, job->rows - row),
               groups = least(rows * job->columns / SEGMENT_PIXELS + 1, 8 * self->units);
        cl_mem levels =
            cl_copy_of(self, job->levels + row * job->stride,
                       ((rows - 1) * job->stride + job->columns + job->step) * sizeof(cl_ushort));
        cl_mem counts = cl_zeros(self, bins * sizeof(cl_uint));
        LAUNCH(self, HISTOGRAM_SOURCE, "count_pairs",
               ((shape){groups * self->group, 1, self->group}), BUFFER(levels), NUMBER(job->stride),
               NUMBER(job->columns), NUMBER(rows), NUMBER(job->step), NUMBER(job->level_count),
               NUMBER(job->is_reversed), NUMBER(copies_of(bins)), BUFFER(counts), room_for(bins));
        collect(self, counts, bins, job->counts);
        cl_release(levels);
    }
    return cl_outcome(self);
}

static void sum_windows(host *self, const be_window_job *job, cl_mem codes, cl_mem table,
                        cl_mem results) {
    cl_mem sums = cl_buffer(self, job->stride * job->rows * sizeof(cl_ulong));
    for (size_t plane = 0; plane < job->planes; plane++) {
        LAUNCH(self, HISTOGRAM_SOURCE, "sum_columns", grid(self, job->stride, job->rows),
               BUFFER(codes), NUMBER(plane * job->plane_size), NUMBER(job->stride),
               NUMBER(job->sizes[plane].height), BUFFER(table), BUFFER(sums));
        LAUNCH(self, HISTOGRAM_SOURCE, "sum_across", grid(self, job->columns, job->rows),
               BUFFER(sums), NUMBER(job->stride), NUMBER(job->columns),
               NUMBER(job->sizes[plane].width), NUMBER(plane > 0), BUFFER(results));
    }
    cl_release(sums);
}

/* A search of the list costs about as much as clearing a sixteenth of a matrix does. */
static bool is_sparse(size_t pairs, size_t codes) {
    const char *forced = getenv("BESTEFFORT_MATRIX");
    if (pairs > LONGEST_SPARSE || (forced && strcmp(forced, "dense") == 0))
        return false;
    return (forced && strcmp(forced, "sparse") == 0) || pairs * least(pairs, codes) < 2048 + codes;
}

static void count_windows(host *self, const be_window_job *job, cl_mem codes, cl_mem table,
                          cl_mem results) {
    size_t pairs = 0, span = least(job->code_count, LOCAL_WORDS);
    for (size_t plane = 0; plane < job->planes; plane++)
        pairs += (size_t)job->sizes[plane].width * job->sizes[plane].height;
    cl_mem sizes = cl_copy_of(self, job->sizes, job->planes * sizeof *job->sizes);
    cl_mem starts = cl_copy_of(self, job->starts, job->code_count * sizeof *job->starts);
#define WINDOWS                                                                                    \
    BUFFER(codes), BUFFER(sizes), NUMBER(job->planes), NUMBER(job->plane_size),                    \
        NUMBER(job->stride), NUMBER(job->columns), BUFFER(table), BUFFER(results), BUFFER(starts), \
        NUMBER(job->kind == BE_WINDOW_MOST)
    size_t group = least(is_sparse(pairs, job->code_count) ? 32
                         : pairs > 1024 || span > 1024     ? 128
                                                           : 32,
                         self->group);
    if (is_sparse(pairs, job->code_count))
        LAUNCH(self, HISTOGRAM_SOURCE, "count_sparse", ((shape){job->columns, job->rows, group}),
               WINDOWS, LOCAL(group * pairs * sizeof(cl_uint)));
    else
        LAUNCH(self, HISTOGRAM_SOURCE, "count_dense",
               ((shape){job->columns * group, job->rows, group}), WINDOWS, NUMBER(job->code_count),
               NUMBER(span), LOCAL(span * sizeof(cl_uint)), LOCAL(group * sizeof(cl_ulong)));
    cl_release(sizes);
    cl_release(starts);
}

be_status cl_scan_windows(be_site *site, const be_window_job *job) {
    host *self = site->context;
    size_t count = job->columns * job->rows;
    cl_mem codes = cl_copy_of(self, job->codes, job->planes * job->plane_size * sizeof *job->codes);
    cl_mem table = cl_copy_of(self, job->table, job->table_size * sizeof *job->table),
           results = cl_buffer(self, count * sizeof(cl_ulong));
    (job->kind == BE_WINDOW_SUM ? sum_windows : count_windows)(self, job, codes, table, results);
    cl_read(self, results, 0, job->low, count * sizeof(cl_ulong));
    for (size_t i = 0; self->status == BE_OK && i < count; i++) {
        uint64_t result;
        memcpy(&result, &job->low[i], sizeof result);
        be_window_store(job, i, result);
    }
    cl_release(codes);
    cl_release(table);
    cl_release(results);
    return cl_outcome(self);
}

be_status cl_gradient_histograms(be_site *site, const float *patches, size_t count,
                                 float *vectors) {
    host *self = site->context;
    size_t pixels = (size_t)BE_GRADIENT_PATCH * BE_GRADIENT_PATCH,
           at_once = least(self->largest_buffer, LARGEST_PIECE) / (pixels * sizeof(float));
    at_once += at_once == 0;
    for (size_t first = 0; first < count; first += at_once) {
        size_t some = least(at_once, count - first);
        cl_mem input = cl_copy_of(self, patches + first * pixels, some * pixels * sizeof(float)),
               output = cl_buffer(self, some * FEATURES * sizeof(float));
        LAUNCH(self, HISTOGRAM_SOURCE, "gradient_histograms",
               ((shape){some * self->group, 1, self->group}), BUFFER(input), BUFFER(output));
        cl_read(self, output, 0, vectors + first * FEATURES, some * FEATURES * sizeof(float));
        cl_release(input);
        cl_release(output);
    }
    return cl_outcome(self);
}
