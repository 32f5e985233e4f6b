/* Colour, co-occurrence and gradient histograms on a device. Large inputs go in pieces. */
#include "plugins/opencl/host.h"

#include <stdlib.h>
#include <string.h>

EMBED(HISTOGRAM_SOURCE, "histograms.cl");

enum {
    LARGEST_PIECE = 32 << 20,
    SHORTEST_SEGMENT = 1 << 10,
    LONGEST_SEGMENT = 1 << 16,
    MOST_SEGMENTS = 1 << 14,
    FEATURES = 512
};

static size_t copies_of(const host *self, size_t bins) {
    size_t copies = 32;
    while (copies * bins * sizeof(cl_uint) > least(self->local_size, 28 << 10))
        copies /= 2;
    return copies;
}

static argument room_for(const host *self, size_t bins) {
    return LOCAL((copies_of(self, bins) * bins + 1) * sizeof(cl_uint));
}

/* A group's pixels: few enough that every compute unit gets several groups. */
static size_t segment_size(const host *self, size_t pixels) {
    return least(most(pixels / (4 * self->units), SHORTEST_SEGMENT), LONGEST_SEGMENT);
}

static void *allocate(host *self, size_t size) {
    void *memory = calloc(size + 1, 1);
    if (!memory)
        cl_fail(self, BE_ERROR_MEMORY, "out of memory");
    return memory;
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
    size_t group = cl_group(self, HISTOGRAM_SOURCE, "count_colors", GROUP);
    LAUNCH(self, HISTOGRAM_SOURCE, "count_colors",
           groups(group, full->count, full->size / full->count + bins), BUFFER(bytes),
           BUFFER(segments), NUMBER(job->bins), NUMBER(job->keeps_transparent),
           NUMBER(copies_of(self, bins)), BUFFER(counts), room_for(self, bins));
    collect(self, counts, total, job->counts + full->first_image * bins);
    cl_release(bytes);
    cl_release(segments);
    full->size = full->count = 0;
}

be_status cl_count_colors(be_site *site, const be_color_job *job) {
    host *self = site->context;
    size_t room = least(site->largest_buffer, LARGEST_PIECE),
           histogram_size = job->bins * job->bins * job->bins * sizeof(cl_uint);
    size_t most_segments = least(MOST_SEGMENTS, room / sizeof(cl_uint4));
    if (most_segments == 0)
        cl_fail(self, BE_ERROR_MEMORY, "its buffers are too small");
    size_t all_pixels = 0;
    for (size_t i = 0; i < job->count; i++)
        all_pixels += job->images[i].width * job->images[i].height;
    piece next = {allocate(self, room), allocate(self, most_segments * sizeof(cl_uint4)), 0, 0, 0};
    for (size_t i = 0; next.bytes && next.segments && i < job->count; i++) {
        const be_image *image = &job->images[i];
        size_t is_deep = image->depth == BE_DEPTH_16, size = image->channels << is_deep,
               total = image->width * image->height;
        for (size_t done = 0, pixels; self->status == BE_OK && done < total; done += pixels) {
            pixels = least(least(total - done, segment_size(self, all_pixels)), room / size);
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
           group = cl_group(self, HISTOGRAM_SOURCE, "count_pairs", GROUP);
    cl_mem levels = cl_copy_of(self, job->levels, job->size * sizeof *job->levels);
    for (const be_pair_set *set = job->sets; set < job->sets + job->set_count; set++) {
        size_t pairs = set->rows * set->columns, segment = segment_size(self, pairs);
        cl_mem counts = cl_zeros(self, bins * sizeof(cl_uint));
        LAUNCH(self, HISTOGRAM_SOURCE, "count_pairs",
               groups(group, divide_up(pairs, segment), segment), BUFFER(levels),
               NUMBER(set->first), NUMBER(job->stride), NUMBER(set->columns), NUMBER(pairs),
               NUMBER(segment), NUMBER(set->step), NUMBER(job->level_count),
               NUMBER(set->is_reversed), NUMBER(copies_of(self, bins)), BUFFER(counts),
               room_for(self, bins));
        collect(self, counts, bins, set->counts);
    }
    cl_release(levels);
    return cl_outcome(self);
}

be_status cl_gradient_histograms(be_site *site, const float *patches, size_t count,
                                 float *vectors) {
    host *self = site->context;
    size_t pixels = (size_t)BE_GRADIENT_PATCH * BE_GRADIENT_PATCH,
           at_once = least(site->largest_buffer, LARGEST_PIECE) / (pixels * sizeof(float));
    at_once += at_once == 0;
    size_t group = cl_group(self, HISTOGRAM_SOURCE, "gradient_histograms", GROUP);
    for (size_t first = 0; first < count; first += at_once) {
        size_t some = least(at_once, count - first);
        cl_mem input = cl_copy_of(self, patches + first * pixels, some * pixels * sizeof(float)),
               output = cl_buffer(self, some * FEATURES * sizeof(float));
        LAUNCH(self, HISTOGRAM_SOURCE, "gradient_histograms", groups(group, some, 32 * pixels),
               BUFFER(input), BUFFER(output));
        cl_read(self, output, 0, vectors + first * FEATURES, some * FEATURES * sizeof(float));
        cl_release(input);
        cl_release(output);
    }
    return cl_outcome(self);
}
