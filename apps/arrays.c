#include "arrays.h"

#include <inttypes.h>

be_status begin_array(const char *path, bool has_counts, size_t rows, size_t columns,
                      array_file *array) {
    *array = (array_file){NULL, has_ending(path, ".csv"), has_counts, columns};
    BE_TRY(be_outfile_open(path, &array->file));
    return array->is_csv
               ? BE_OK
               : be_outfile_begin_npy(array->file, has_counts ? "<i8" : "<f4", rows, columns);
}

void write_array_row(const array_file *array, const void *values) {
    FILE *stream = be_outfile_stream(array->file);
    if (!array->is_csv) {
        fwrite(values, array->has_counts ? sizeof(uint64_t) : sizeof(float), array->columns,
               stream);
        return;
    }
    for (size_t i = 0; i < array->columns; i++) {
        char end = i + 1 < array->columns ? ',' : '\n';
        if (array->has_counts)
            fprintf(stream, "%" PRIu64 "%c", ((const uint64_t *)values)[i], end);
        else
            fprintf(stream, "%.9g%c", (double)((const float *)values)[i], end);
    }
}
