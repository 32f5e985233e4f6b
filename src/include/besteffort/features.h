/* Vectors that describe whole images, and the similarity of images and PDFs. */
#ifndef BESTEFFORT_FEATURES_H
#define BESTEFFORT_FEATURES_H

#include <besteffort/device.h>
#include <besteffort/image.h>
#include <besteffort/team.h>

#include <stdint.h>

#define BE_GRADIENT_FEATURES 512
#define BE_MAX_COLOR_BINS 64

/* Scales each image to 48 x 48 grey pixels, and gives 8 rows of 8 cells of 8 directions: rightwards
 * first, then clockwise. A vector has length 1, or 0 if the image is flat. */
BE_API be_status be_gradient_features(const be_image *const *images, size_t count,
                                      be_device *device, be_team *team, float *features);

/* Set `size` to sizeof(be_color_options), and leave what is not needed at zero. */
typedef struct be_color_options {
    size_t size;
    size_t bins;            /* For each channel, from 2. 0: 4. */
    bool keeps_transparent; /* Or else pixels of alpha 0 are not counted. */
    be_device *device;
} be_color_options;

/* Gives bins^3 counts for each image of 8 or 16 bits. A pixel falls in (r bins + g) bins + b, where
 * r is floor(red bins / 2^depth). Grey stands for all three. */
BE_API be_status be_color_histograms(const be_image *const *images, size_t count,
                                     const be_color_options *options, be_team *team,
                                     uint64_t *counts);

/* Owned by the library; later versions may add fields. Matrices have a row and a column for each
 * file, and values from 0 to 1. */
typedef struct be_comparison {
    size_t files;
    const size_t *images, *words; /* How many each file has. */
    const double *color, *text;   /* NAN unless both files have images, or words. */
    const double *similarity;     /* The weighted mean of those that are not NAN, or else 0. */
} be_comparison;

/* Compares images and PDFs by the overlap of their colour histograms, and of their words'
 * frequencies. PDFs need the pdf module, which is looked for as device.h says. */
BE_API be_status be_compare(const char *const *paths, size_t count, const be_color_options *options,
                            double color_weight, double text_weight, be_team *team,
                            be_comparison **comparison);
BE_API void be_comparison_destroy(be_comparison *comparison);

#endif
