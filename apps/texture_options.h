/* The options that `texture` and `features texture` share. */
#ifndef BE_APPS_TEXTURE_OPTIONS_H
#define BE_APPS_TEXTURE_OPTIONS_H

#include "command.h"

extern const option_spec TEXTURE_OPTIONS[];

#define TEXTURE_FEATURES                                                                           \
    "The features are asm, contrast, correlation, variance, homogeneity, sum_average, "            \
    "sum_variance, "                                                                               \
    "sum_entropy, entropy, difference_variance, difference_entropy, imc1 and imc2, for which "     \
    "haralick "                                                                                    \
    "stands; dissimilarity, energy, mean, std, max_probability, autocorrelation, cluster_shade, "  \
    "cluster_prominence, inverse_difference, idn, idmn and inverse_variance; or all."

/* Opens the device too. */
be_status get_texture_options(invocation *call, be_texture_options *options,
                              be_offset offsets[BE_MAX_OFFSETS]);

#endif
