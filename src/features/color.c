/* Colour histograms (Kindratenko and Shi).
 *
 * Neighbouring pixels are often alike, and an increment must wait for the last one of its counter.
 * So consecutive pixels go to different copies of the histogram. */
#include "device/device.h"
#include "image/image.h"
#include "kernels/kernels.h"

#include <besteffort/features.h>

#include <string.h>

enum { BLOCK = 512, COPIES = 8, MOST_BINS_FOR_COPIES = 1 << 15, SEGMENT_PIXELS = 1 << 21 };

typedef struct counting {
    const be_color_job *job;
    size_t bins, *first_segments;
    uint32_t *scratch;
    size_t scratch_stride;
} counting;

/* A pixel that is not counted gets the bin after the last. */
static void bin_block(const counting *self, const be_image *image, size_t first, size_t count,
                      uint32_t *found) {
    size_t channels = image->channels, bins = self->job->bins;
    const uint8_t *bytes = (const uint8_t *)image->pixels + first * be_pixel_size(image);
    const uint16_t *words =
        (const uint16_t *)image->pixels + (image->depth == BE_DEPTH_16 ? first * channels : 0);
    for (size_t i = 0; i < count * be_pixel_size(image); i += BE_CACHE_LINE)
        __builtin_prefetch(bytes + 2UL * BLOCK * be_pixel_size(image) + i);
    if (image->depth == BE_DEPTH_8)
        be_kernels_active()->bin_colors(bytes, channels, count, bins, found);
    for (size_t i = 0; image->depth == BE_DEPTH_16 && i < count; i++) {
        size_t bin = 0;
        for (size_t c = 0; c < 3; c++)
            bin = bin * bins + (words[i * channels + (channels >= 3 ? c : 0)] * bins >> 16);
        found[i] = (uint32_t)bin;
    }
    if (channels % 2 == 1 || self->job->keeps_transparent)
        return;
    for (size_t i = 0, none = self->bins; i < count; i++) {
        size_t alpha = (i + 1) * channels - 1;
        found[i] = (image->depth == BE_DEPTH_8 ? bytes[alpha] : words[alpha]) > 0 ? found[i]
                                                                                  : (uint32_t)none;
    }
}

static inline __attribute__((always_inline)) void count_pixels(const counting *self, size_t index,
                                                               size_t first, size_t end,
                                                               uint32_t *counters, size_t copies) {
    memset(counters, 0, (self->bins + 1) * copies * sizeof *counters);
    uint32_t found[BLOCK] = {0};
    for (; first < end; first += BLOCK) {
        size_t count = be_min(BLOCK, end - first);
        bin_block(self, &self->job->images[index], first, count, found);
        for (size_t i = count; i % COPIES != 0; i++)
            found[i] = (uint32_t)self->bins;
        for (size_t i = 0; i < count; i += COPIES)
#pragma GCC unroll 8
            for (size_t copy = 0; copy < COPIES; copy++)
                counters[found[i + copy] * copies + copy % copies]++;
    }
    for (size_t bin = 0; bin < self->bins; bin++) {
        uint32_t sum = 0;
        for (size_t copy = 0; copy < copies; copy++)
            sum += counters[bin * copies + copy];
        if (sum > 0)
            __atomic_fetch_add(&self->job->counts[index * self->bins + bin], sum, __ATOMIC_RELAXED);
    }
}

/* Returns how many pixels it has counted. */
static size_t count_coarsely(const counting *self, size_t index, size_t first, size_t end) {
    enum { SIDE = BE_COARSE_BINS };
    const be_image *image = &self->job->images[index];
    const be_kernels *kernels = be_kernels_active();
    size_t bins = self->job->bins;
    if (!kernels->count_coarse_colors || image->depth != BE_DEPTH_8 || image->channels != 3 ||
        SIDE % bins != 0)
        return 0;
    uint32_t counts[SIDE * SIDE * SIDE] = {0};
    size_t done = kernels->count_coarse_colors((const uint8_t *)image->pixels + 3 * first,
                                               end - first, counts);
    for (size_t i = 0, merged = SIDE / bins; i < BE_COUNT(counts); i++) {
        size_t bin =
            (i / SIDE / SIDE / merged * bins + i / SIDE % SIDE / merged) * bins + i % SIDE / merged;
        if (counts[i] > 0)
            __atomic_fetch_add(&self->job->counts[index * self->bins + bin], counts[i],
                               __ATOMIC_RELAXED);
    }
    return done;
}

static be_status count_segment(size_t segment, size_t worker, void *user) {
    const counting *self = user;
    size_t index = 0;
    for (size_t left = self->job->count; left > 1; left -= left / 2)
        index += self->first_segments[index + left / 2] <= segment ? left / 2 : 0;
    const be_image *image = &self->job->images[index];
    size_t first = (segment - self->first_segments[index]) * SEGMENT_PIXELS,
           end = be_min(first + SEGMENT_PIXELS, image->width * image->height);
    first += count_coarsely(self, index, first, end);
    uint32_t *counters = self->scratch + worker * self->scratch_stride;
    if (self->bins <= MOST_BINS_FOR_COPIES && end - first >= COPIES * self->bins)
        count_pixels(self, index, first, end, counters, COPIES);
    else
        count_pixels(self, index, first, end, counters, 2);
    return BE_OK;
}

static be_status count_colors_on_cpu(be_site *site, const be_color_job *job) {
    counting self = {.job = job, .bins = job->bins * job->bins * job->bins};
    BE_TRY(BE_NEW(self.first_segments, job->count + 1));
    for (size_t i = 0; i < job->count; i++)
        self.first_segments[i + 1] =
            self.first_segments[i] +
            be_divide_up(job->images[i].width * job->images[i].height, SEGMENT_PIXELS);
    self.scratch_stride =
        be_round_up((self.bins + 1) * (self.bins <= MOST_BINS_FOR_COPIES ? COPIES : 2), BE_APART);
    self.scratch =
        be_allocate_untouched(self.scratch_stride * be_team_size(site->team), sizeof(uint32_t));
    be_status status = self.scratch ? be_parallel_for(site->team, self.first_segments[job->count],
                                                      count_segment, &self)
                                    : BE_ERROR_MEMORY;
    free(self.scratch);
    free(self.first_segments);
    return status;
}

static be_status count_all(be_color_job *job, be_image *own, const be_image *const *images,
                           const be_color_options *given, be_team *team) {
    be_color_options options = {0};
    BE_TRY(be_adopt_struct(&options, sizeof options, given, "be_color_options"));
    job->bins = options.bins ? options.bins : 4;
    job->keeps_transparent = options.keeps_transparent;
    if (job->bins < 2 || job->bins > BE_MAX_COLOR_BINS)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--bins must be from 2 to %d", BE_MAX_COLOR_BINS);
    for (size_t i = 0; i < job->count; i++) {
        BE_TRY(be_image_adopt(&own[i], images[i]));
        if (own[i].depth == BE_DEPTH_FLOAT)
            return BE_FAIL(BE_ERROR_INPUT,
                           "colours can be counted only in unsigned samples of 8 or 16 bits");
    }
    if (job->count == 0)
        return BE_OK;
    memset(job->counts, 0, job->count * job->bins * job->bins * job->bins * sizeof *job->counts);
    be_device *device = be_device_for_counting(options.device);
    return BE_OPERATE(device, team, count_colors, count_colors_on_cpu, job);
}

be_status be_color_histograms(const be_image *const *images, size_t count,
                              const be_color_options *options, be_team *team, uint64_t *counts) {
    if (count > 0)
        BE_REQUIRE(images, counts);
    be_image *own;
    BE_TRY(BE_NEW(own, count));
    be_status status = count_all(&(be_color_job){.images = own, .count = count, .counts = counts},
                                 own, images, options, team);
    free(own);
    return status;
}
