#include "kernels/fixed_point.h"

/* Adding this and taking it away again rounds a small float to a whole number. */
static const float ROUNDER = 0x1.8p23F;

bool be_to_fixed(int16_t *fixed, const float *values, size_t count, int fraction_bits) {
    float scale = (float)(1 << fraction_bits);
    int clipped = 0;
    for (size_t i = 0; i < count; i++) {
        float value = (values[i] * scale + ROUNDER) - ROUNDER;
        float within = value > INT16_MIN ? value : INT16_MIN;
        within = within < INT16_MAX ? within : INT16_MAX;
        clipped |= within != value;
        fixed[i] = (int16_t)within;
    }
    return !clipped;
}

void be_from_fixed(float *values, const int16_t *fixed, size_t count, int fraction_bits) {
    float unit = 1 / (float)(1 << fraction_bits);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)fixed[i] * unit;
}
