/* SIMD arithmetic on rows. Each may race with other threads on `row`, as be_load and be_store may.
 * Results are the same from call to call on one instruction set. Given NULL, they change nothing
 * and give NAN, or SIZE_MAX for a place. */
#ifndef BESTEFFORT_VECTOR_H
#define BESTEFFORT_VECTOR_H

#include <besteffort/status.h>

#include <stddef.h>

BE_API float be_vector_dot(const float *row, const float *other, size_t length);
BE_API float be_vector_squared_distance(const float *row, const float *other, size_t length);
/* row += scale * other */
BE_API void be_vector_add(float *row, float scale, const float *other, size_t length);

/* One step on the product of two rows, as in matrix factorisation. From the old values,
 * row = keep * row + step * other, and other = keep * other + step * row. Both may be raced on. */
BE_API void be_vector_cross_add(float *row, float *other, float keep, float step, size_t length);

/* One row against several, as in negative sampling. Gives sigmoid(row . others[i]) for each. */
BE_API void be_vector_sigmoids(const float *row, float *const *others, size_t count, size_t length,
                               float *results);
/* From the old values, row += steps[i] * others[i], and others[i] += steps[i] * row, for each. */
BE_API void be_vector_cross_add_many(float *row, float *const *others, const float *steps,
                                     size_t count, size_t length);

/* The place of the first least of some values. It must not be raced on. */
BE_API size_t be_vector_argmin(const float *values, size_t count);

/* Names the instruction set in use: the best that this CPU has, or the one in the environment
 * variable BESTEFFORT_ISA. Fails if that is unknown or missing here; the best is then used. */
BE_API be_status be_instruction_set(const char **name);

#endif
