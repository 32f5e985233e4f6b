/* Arrays of numbers: NumPy's .npy, and IDX (MNIST's format). */
#ifndef BE_IO_ARRAY_H
#define BE_IO_ARRAY_H

#include "base/output.h"
#include "base/string_list.h"
#include "io/stream.h"

#define BE_MAX_ARRAY_VALUES (UINT64_C(1) << 33)
enum { BE_MAX_AXES = 8 };

typedef struct be_array {
    be_stream *stream;
    char kind; /* As NumPy has it: b, i, u, f, S or U. */
    size_t item_size;
    bool is_big_endian, is_column_major;
    bool allows_nan; /* For the caller to set. */
    size_t axes, shape[BE_MAX_AXES];
    size_t rows, columns; /* The first axis, and all the others as one. */
} be_array;

bool be_is_array(be_bytes head);

/* Reads the header. The stream stays the caller's. */
be_status be_array_open(be_stream *stream, be_array *array);

/* Each appends all the values, row after row. Numbers must be finite. */
be_status be_array_read_floats(const be_array *array, be_buffer *values);
be_status be_array_read_texts(const be_array *array, be_strings *texts);

/* The header of a float32 array in NumPy's format 1.0. */
void be_npy_write_header(be_output *output, const size_t *shape, size_t axes);
/* The same for another of its types, such as "<i4". Gives its size. */
size_t be_npy_write_typed_header(be_output *output, const char *type, const size_t *shape,
                                 size_t axes);
/* A whole matrix. `rows` 0 writes a vector of `columns`. */
void be_npy_write(be_output *output, const float *values, size_t rows, size_t columns);

/* Writes a matrix: as CSV with no header if the path ends in .csv, or else as .npy. */
be_status be_array_save(const char *path, const float *values, size_t rows, size_t columns);

/* A cell of CSV that is quoted if need be, and that no spreadsheet takes for a formula. */
void be_csv_write_text(be_output *output, const char *text);
/* Numbers with commas between them, in digits enough to read back the same. */
void be_csv_write_floats(be_output *output, const float *values, size_t count);

#endif
