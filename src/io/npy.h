#ifndef BE_IO_NPY_H
#define BE_IO_NPY_H

#include "base/output.h"

/* Writes a float32 matrix in NumPy's format 1.0. `rows` 0 writes a vector of `columns`. */
void be_npy_write(be_output *output, const float *values, size_t rows, size_t columns);

#endif
