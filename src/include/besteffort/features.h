/* Vectors that describe whole images. */
#ifndef BESTEFFORT_FEATURES_H
#define BESTEFFORT_FEATURES_H

#include <besteffort/image.h>

#define BE_GRADIENT_FEATURES 512

/* Scales the image to 48 x 48 grey pixels, and gives 8 rows of 8 cells of 8 directions: rightwards
 * first, then clockwise. The vector has length 1, or 0 if the image is flat. */
BE_API be_status be_gradient_features(const be_image *image, float *features);

#endif
