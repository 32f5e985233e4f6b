/* The public face of the kernels on rows. */
#include "kernels/kernels.h"

#include <besteffort/vector.h>

#include <math.h>

/* The rare cases are kept apart, so that the two calls which a light loop makes are bare jumps. */
__attribute__((cold, noinline)) static float careful_dot(const float *row, const float *other,
                                                         size_t length) {
    return (row && other) || length == 0 ? be_kernels_active()->dot(row, other, length) : NAN;
}

__attribute__((cold, noinline)) static void careful_cross_add(float *row, float *other, float keep,
                                                              float step, size_t length) {
    if (row && other)
        be_kernels_active()->cross_add(row, other, keep, step, length);
}

float be_vector_dot(const float *row, const float *other, size_t length) {
    const be_kernels *kernels = be_chosen_kernels;
    if (!kernels || !row || !other)
        return careful_dot(row, other, length);
    return kernels->dot(row, other, length);
}

float be_vector_squared_distance(const float *row, const float *other, size_t length) {
    return (row && other) || length == 0 ? be_kernels_active()->squared_distance(row, other, length)
                                         : NAN;
}

void be_vector_add(float *row, float scale, const float *other, size_t length) {
    if (row && other)
        be_kernels_active()->add(row, scale, other, length);
}

void be_vector_cross_add(float *row, float *other, float keep, float step, size_t length) {
    const be_kernels *kernels = be_chosen_kernels;
    if (!kernels || !row || !other)
        careful_cross_add(row, other, keep, step, length);
    else
        kernels->cross_add(row, other, keep, step, length);
}

void be_vector_sigmoids(const float *row, float *const *others, size_t count, size_t length,
                        float *results) {
    if (row && others && results)
        be_kernels_active()->sigmoids(row, others, count, length, results);
}

void be_vector_cross_add_many(float *row, float *const *others, const float *steps, size_t count,
                              size_t length) {
    if (row && others && steps)
        be_kernels_active()->cross_add_many(row, others, steps, count, length);
}

size_t be_vector_argmin(const float *values, size_t count) {
    return values && count > 0 && count < UINT32_MAX ? be_kernels_active()->argmin(values, count)
                                                     : SIZE_MAX;
}
