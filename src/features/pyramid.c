#include "features/pyramid.h"

#include <float.h>
#include <math.h>

static be_status allocate(be_grey *grey, size_t width, size_t height) {
    *grey = (be_grey){width, height, be_allocate_untouched(width * height, sizeof(float))};
    return grey->values ? BE_OK : BE_ERROR_MEMORY;
}

static inline float sample_at(const void *pixels, be_depth depth, size_t index) {
    if (depth == BE_DEPTH_8)
        return ((const uint8_t *)pixels)[index];
    if (depth == BE_DEPTH_16)
        return ((const uint16_t *)pixels)[index];
    float value = ((const float *)pixels)[index];
    return fabsf(value) <= FLT_MAX / 4 ? value : 0;
}

/* Inlined with constants, so that each usual layout gets a loop of its own. */
static inline __attribute__((always_inline)) void
take_luma(const be_image *image, be_depth depth, size_t channels, float *restrict values) {
    const void *pixels = image->pixels;
    for (size_t i = 0, count = image->width * image->height; i < count; i++) {
        values[i] = sample_at(pixels, depth, i * channels);
        if (channels >= 3) /* In this form, equal channels give exactly their value. */
            values[i] += 0.587F * (sample_at(pixels, depth, i * channels + 1) - values[i]) +
                         0.114F * (sample_at(pixels, depth, i * channels + 2) - values[i]);
    }
}

/* The root evens out the contrast between the lit side of a face and the shaded one. */
static void stretch(float *values, size_t count) {
    enum { WAYS = 16 };
    float lows[WAYS] = {0}, highs[WAYS] = {0}, low = 0, high = 0;
    for (size_t first = 0; first < count; first += WAYS) {
        for (size_t i = 0, end = be_min(WAYS, count - first); i < end; i++) {
            lows[i] = values[first + i] < lows[i] ? values[first + i] : lows[i];
            highs[i] = values[first + i] > highs[i] ? values[first + i] : highs[i];
        }
    }
    for (size_t i = 0; i < WAYS; i++) {
        low = fminf(low, lows[i]);
        high = fmaxf(high, highs[i]);
    }
    float range = high > low ? high - low : 1;
    for (size_t i = 0; i < count; i++)
        values[i] = sqrtf((values[i] - low) / range);
}

be_status be_pyramid_create(be_pyramid *pyramid, const be_image *image) {
    be_grey *first = &pyramid->octaves[0];
    BE_TRY(allocate(first, image->width, image->height));
    if (image->depth == BE_DEPTH_8 && image->channels == 1)
        take_luma(image, BE_DEPTH_8, 1, first->values);
    else if (image->depth == BE_DEPTH_8 && image->channels == 3)
        take_luma(image, BE_DEPTH_8, 3, first->values);
    else
        take_luma(image, image->depth, image->channels, first->values);
    stretch(first->values, first->width * first->height);
    return be_pyramid_complete(pyramid);
}

be_status be_pyramid_complete(be_pyramid *pyramid) {
    for (pyramid->count = 1; pyramid->count < BE_MAX_OCTAVES; pyramid->count++) {
        be_grey *half = &pyramid->octaves[pyramid->count];
        const be_grey *whole = half - 1;
        if (whole->width < 2 || whole->height < 2)
            break;
        BE_TRY(allocate(half, whole->width / 2, whole->height / 2));
        for (size_t y = 0; y < half->height; y++) {
            const float *upper = whole->values + 2 * y * whole->width,
                        *lower = upper + whole->width;
            float *restrict row = half->values + y * half->width;
            for (size_t x = 0; x < half->width; x++)
                row[x] =
                    0.25F * ((upper[2 * x] + lower[2 * x]) + (upper[2 * x + 1] + lower[2 * x + 1]));
        }
    }
    return BE_OK;
}

void be_pyramid_free(be_pyramid *pyramid) {
    for (size_t i = 0; i < BE_MAX_OCTAVES; i++)
        free(pyramid->octaves[i].values);
}

be_frame be_frame_make(be_point centre, double step, double angle) {
    be_point across = {step * cos(angle), step * sin(angle)};
    return (be_frame){.centre = centre, .across = across, .down = {-across.y, across.x}};
}

/* The two pixels on either side of a place along one axis, and the second's share. */
typedef struct tap {
    uint32_t first, second;
    float share;
} tap;

static inline tap tap_at(double place, size_t extent) {
    double last = (double)(int)(extent - 1);
    place = place > 0.5 ? place - 0.5 : 0;
    place = place < last ? place : last;
    int first = (int)place;
    return (tap){(uint32_t)first, (uint32_t)(first + (place < last)), (float)(place - first)};
}

static double from_middle(size_t index, size_t extent) {
    return (double)index + 0.5 - (double)extent / 2;
}

static be_status cut_upright(const be_grey *from, const be_frame *frame, const be_grey *patch) {
    tap *taps = malloc(patch->width * sizeof *taps + from->width * sizeof(float));
    if (!taps)
        return be_fail_memory();
    float *restrict line = (float *)(taps + patch->width);
    size_t left = SIZE_MAX, right = 0;
    for (size_t x = 0; x < patch->width; x++) {
        taps[x] =
            tap_at(frame->centre.x + frame->across.x * from_middle(x, patch->width), from->width);
        left = be_min(left, taps[x].first);
        right = be_max(right, taps[x].second);
    }
    for (size_t y = 0; y < patch->height; y++) {
        tap rows =
            tap_at(frame->centre.y + frame->down.y * from_middle(y, patch->height), from->height);
        const float *upper = from->values + rows.first * from->width;
        const float *lower = from->values + rows.second * from->width;
        for (size_t x = left; x <= right; x++)
            line[x] = be_mix(upper[x], lower[x], rows.share);
        float *restrict row = patch->values + y * patch->width;
        for (size_t x = 0; x < patch->width; x++)
            row[x] = be_mix(line[taps[x].first], line[taps[x].second], taps[x].share);
    }
    free(taps);
    return BE_OK;
}

enum { RUN = 96 };

/* Taps as arrays, so that finding them is vectorised. The second pixel follows the first. */
typedef struct tap_run {
    int32_t firsts[RUN];
    float shares[RUN];
} tap_run;

static void find_taps(const double *steps, size_t count, double start, double step, size_t extent,
                      tap_run *restrict taps) {
    double last = (double)(int)(extent - 1), last_first = last > 0 ? last - 1 : 0;
    for (size_t i = 0; i < count; i++) {
        double place = start - 0.5 + steps[i] * step;
        place = place > 0 ? place : 0;
        taps->firsts[i] = (int32_t)(place < last_first ? place : last_first);
        taps->shares[i] = (float)((place < last ? place : last) - taps->firsts[i]);
    }
}

static void sample_run(const be_grey *from, const tap_run *across, const tap_run *down,
                       size_t count, float *restrict values) {
    size_t right = from->width > 1, below = from->height > 1 ? from->width : 0;
    for (size_t i = 0; i < count; i++) {
        const float *upper =
            from->values + (size_t)down->firsts[i] * from->width + (size_t)across->firsts[i];
        values[i] =
            be_mix(be_mix(upper[0], upper[right], across->shares[i]),
                   be_mix(upper[below], upper[below + right], across->shares[i]), down->shares[i]);
    }
}

static void cut_turned(const be_grey *from, const be_frame *frame, const be_grey *patch) {
    for (size_t first = 0; first < patch->width; first += RUN) {
        size_t count = be_min(RUN, patch->width - first);
        double steps[RUN];
        for (size_t i = 0; i < count; i++) {
            double u = steps[i] = from_middle(first + i, patch->width);
            if (frame->turn != 0)
                steps[i] += frame->turn * (1 - u * u / (frame->turn_radius * frame->turn_radius));
        }
        for (size_t y = 0; y < patch->height; y++) {
            double v = from_middle(y, patch->height);
            tap_run across, down;
            find_taps(steps, count, frame->centre.x + v * frame->down.x, frame->across.x,
                      from->width, &across);
            find_taps(steps, count, frame->centre.y + v * frame->down.y, frame->across.y,
                      from->height, &down);
            sample_run(from, &across, &down, count, patch->values + y * patch->width + first);
        }
    }
}

be_status be_pyramid_cut(const be_pyramid *pyramid, const be_frame *frame, const be_grey *patch) {
    /* Bilinear sampling misses little while a step is under about two pixels. */
    double step =
        fmax(hypot(frame->across.x, frame->across.y), hypot(frame->down.x, frame->down.y));
    size_t octave = be_min((size_t)fmax(0, log2(step * 1.1)) + frame->blur, pyramid->count - 1);
    be_frame scaled = *frame;
    be_point *points[] = {&scaled.centre, &scaled.across, &scaled.down};
    for (size_t i = 0; i < BE_COUNT(points); i++)
        *points[i] =
            (be_point){ldexp(points[i]->x, -(int)octave), ldexp(points[i]->y, -(int)octave)};
    if (frame->across.y == 0 && frame->down.x == 0 && frame->turn == 0)
        return cut_upright(&pyramid->octaves[octave], &scaled, patch);
    cut_turned(&pyramid->octaves[octave], &scaled, patch);
    return BE_OK;
}
