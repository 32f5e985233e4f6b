/* Reads arrays of numbers: NumPy's .npy, and IDX (MNIST's format). */
#ifndef BE_STREAM_ARRAY_H
#define BE_STREAM_ARRAY_H

#include "base/string_list.h"
#include "stream/stream.h"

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

#endif
