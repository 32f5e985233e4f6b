/* Floats to and from 16-bit fixed point. Both round alike on every processor. */
#ifndef BE_KERNELS_FIXED_POINT_H
#define BE_KERNELS_FIXED_POINT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Rounds to the nearest. Returns false if a value did not fit, and was clipped. */
bool be_to_fixed(int16_t *fixed, const float *values, size_t count, int fraction_bits);
void be_from_fixed(float *values, const int16_t *fixed, size_t count, int fraction_bits);

#endif
