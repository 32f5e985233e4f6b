/* SIMD arithmetic on rows. Each may race with other threads on `row`, as be_load and be_store may.
 * Results are the same from call to call on one instruction set. */
#ifndef BESTEFFORT_VECTOR_H
#define BESTEFFORT_VECTOR_H

#include <besteffort/status.h>

#include <stddef.h>

BE_API float be_vector_dot(const float *row, const float *other, size_t length);
BE_API float be_vector_squared_distance(const float *row, const float *other, size_t length);
/* row += scale * other */
BE_API void be_vector_add(float *row, float scale, const float *other, size_t length);

/* Names the instruction set in use: the best that this CPU has, or the one in the environment
 * variable BESTEFFORT_ISA. Fails if that is unknown or missing here; the best is then used. */
BE_API be_status be_instruction_set(const char **name);

#endif
