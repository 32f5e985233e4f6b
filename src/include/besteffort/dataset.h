/* Labelled samples, for algorithms of the user's own. */
#ifndef BESTEFFORT_DATASET_H
#define BESTEFFORT_DATASET_H

#include <besteffort/status.h>

#include <stddef.h>
#include <stdint.h>

/* Owned by the library; later versions may add fields. */
typedef struct be_dataset {
    size_t samples, features;
    const double *labels;
    /* Sample i has the entries from starts[i] up to starts[i + 1], by rising feature. */
    const size_t *starts;
    const uint32_t *indices; /* From 0. */
    const float *values;
    const char *digest; /* A line for be_algorithm.settings that identifies this data. */
    const float *dense; /* A row for each sample, or NULL. See be_dataset_centre_if_dense. */
    double squares;     /* The sum of the samples' squared lengths; of `dense`, if that is set. */
} be_dataset;

/* Reads a LIBSVM (SVMlight) file, compressed or not. Its indices count from 1, unless one is 0. */
BE_API be_status be_dataset_read(const char *path, be_dataset **dataset);
BE_API void be_dataset_destroy(be_dataset *dataset);

/* Adds a last feature that is 1 in every sample, which gives a linear model its bias. The arrays
 * move. */
BE_API be_status be_dataset_add_constant(be_dataset *dataset);

/* If a quarter of the values or more are not zero, so that dense kernels are the faster, sets
 * `dense` to the samples less their mean. Products would lose the digits of a large offset. */
BE_API be_status be_dataset_centre_if_dense(be_dataset *dataset);

/* row += scale * sample, from `dense` if that is set. No other thread may be using the row. */
BE_API void be_dataset_add_sample(const be_dataset *dataset, size_t sample, float scale,
                                  float *row);

/* Writes a sample out in full, as `features` values. A sample out of range is all zeros, and with
 * a NULL argument nothing is written. */
BE_API void be_dataset_sample(const be_dataset *dataset, size_t sample, float *values);

#endif
