#include "io/npy.h"

#include "base/memory.h"
#include "base/number.h"

enum { HEADER_SIZE = 128, PREFIX_SIZE = 10 };

void be_npy_write(be_output *output, const float *values, size_t rows, size_t columns) {
    static const unsigned char PREFIX[PREFIX_SIZE] = {
        0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER_SIZE - PREFIX_SIZE, 0};
    char shape[48], description[HEADER_SIZE];
    if (rows > 0)
        be_format(shape, sizeof shape, "%zu, %zu", rows, columns);
    else
        be_format(shape, sizeof shape, "%zu,", columns);
    be_format(description, sizeof description,
              "{'descr': '<f4', 'fortran_order': False, 'shape': (%s), }", shape);
    be_output_write(output, PREFIX, sizeof PREFIX);
    be_output_print(output, "%-*s\n", HEADER_SIZE - PREFIX_SIZE - 1, description);
    be_output_write(output, values, be_max(rows, 1) * columns * sizeof *values);
}
