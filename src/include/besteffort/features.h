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
 * file, and values from 0 to 1. Only be_compare fills them. */
typedef struct be_comparison {
    size_t files;
    const size_t *images, *words; /* How many each file has. */
    const double *color, *text;   /* NAN unless both files have images, or words. */
    const double *similarity;     /* The weighted mean of those that are not NAN, or else 0. */
    const size_t *paths;          /* How many each file's vector graphics have. */
} be_comparison;

typedef enum be_comparison_part {
    BE_COMPARE_COLOR,
    BE_COMPARE_TEXT,
    BE_COMPARE_GRAPHICS,
    BE_COMPARE_ALL /* The weighted mean of the parts that both files have, or else 0. */
} be_comparison_part;

/* Set `size` to sizeof(be_comparison_weights). None may be negative, and one must be positive. */
typedef struct be_comparison_weights {
    size_t size;
    double color, text, graphics;
} be_comparison_weights;

/* Reads images and PDFs into histograms: of their colours, of their words, and of the kinds,
 * colours and widths of their paths. PDFs need the pdf module, which is looked for as device.h
 * says. */
BE_API be_status be_comparison_create(const char *const *paths, size_t count,
                                      const be_color_options *options,
                                      const be_comparison_weights *weights, be_team *team,
                                      be_comparison **comparison);

/* The overlap of two files' histograms, from 0 to 1. NAN if either lacks the part, or if an
 * argument is out of range. */
BE_API double be_comparison_score(const be_comparison *comparison, be_comparison_part part,
                                  size_t first, size_t second);

/* be_comparison_create with no weight on graphics, and with the matrices: 24 bytes for each pair.
 */
BE_API be_status be_compare(const char *const *paths, size_t count, const be_color_options *options,
                            double color_weight, double text_weight, be_team *team,
                            be_comparison **comparison);
BE_API void be_comparison_destroy(be_comparison *comparison);

#endif
