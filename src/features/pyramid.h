/* A grey image at its own size and at every halving, from which patches are cut at any scale.
 * Coordinates are continuous: the top left pixel covers 0 to 1. */
#ifndef BE_FEATURES_PYRAMID_H
#define BE_FEATURES_PYRAMID_H

#include "image/image.h"

#include <besteffort/eyes.h>

enum { BE_MAX_OCTAVES = 21 };

typedef struct be_grey {
    size_t width, height;
    float *values;
} be_grey;

/* Start from zero, and free whatever the status. */
typedef struct be_pyramid {
    be_grey octaves[BE_MAX_OCTAVES];
    size_t count;
} be_pyramid;

/* Values run from 0 to 1, which is the image's brightest. */
be_status be_pyramid_create(be_pyramid *pyramid, const be_image *image);
/* Makes the halvings of a first octave that the caller has filled. */
be_status be_pyramid_complete(be_pyramid *pyramid);
void be_pyramid_free(be_pyramid *pyramid);

/* Where a patch lies: its centre, and what a pixel across it and a pixel down it are in the image.
 */
typedef struct be_frame {
    be_point centre, across, down;
    /* Shifts the middle columns sideways against the outer ones, as a turn of the head does: by
     * this many pixels at the centre, and by none at `turn_radius` from it. */
    double turn, turn_radius;
    size_t blur; /* Octaves coarser than need be. */
} be_frame;

be_frame be_frame_make(be_point centre, double step, double angle);

static inline be_frame be_frame_mirror(be_frame frame) {
    frame.across = (be_point){-frame.across.x, -frame.across.y};
    return frame;
}

static inline float be_mix(float first, float second, float share) {
    return first + share * (second - first);
}

/* Fills a patch by bilinear sampling. Beyond the image, its edge goes on. */
be_status be_pyramid_cut(const be_pyramid *pyramid, const be_frame *frame, const be_grey *patch);

#endif
