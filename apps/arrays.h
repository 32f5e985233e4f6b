/* Writes a row of numbers for each image: as CSV if -o ends in .csv, and otherwise as .npy. */
#ifndef BE_APPS_ARRAYS_H
#define BE_APPS_ARRAYS_H

#include "command.h"

typedef struct array_file {
    be_outfile *file; /* Give it to be_outfile_finish, even after a failure. */
    bool is_csv, has_counts;
    size_t columns;
} array_file;

be_status begin_array(const char *path, bool has_counts, size_t rows, size_t columns,
                      array_file *array);
/* The values are uint64_t if the array has counts, and otherwise floats. */
void write_array_row(const array_file *array, const void *values);

#endif
