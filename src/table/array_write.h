/* Writes arrays of numbers, as .npy or CSV. */
#ifndef BE_TABLE_ARRAY_WRITE_H
#define BE_TABLE_ARRAY_WRITE_H

#include "base/memory.h"
#include "store/output.h"

/* The header of a float32 array in NumPy's format 1.0. */
void be_npy_write_header(be_output *output, const size_t *shape, size_t axes);
/* The same for another of its types, such as "<i4". Gives its size. */
size_t be_npy_write_typed_header(be_output *output, const char *type, const size_t *shape,
                                 size_t axes);
/* A whole matrix. `rows` 0 writes a vector of `columns`. */
void be_npy_write(be_output *output, const float *values, size_t rows, size_t columns);

/* A cell of CSV that is quoted if need be, and that no spreadsheet takes for a formula. */
be_status be_csv_append_text(be_buffer *cell, const char *text);
void be_csv_write_text(be_output *output, const char *text);
/* Numbers with commas between them, in digits enough to read back the same. */
void be_csv_write_floats(be_output *output, const float *values, size_t count);

#endif
