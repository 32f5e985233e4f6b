#include "table/array_write.h"
#include "base/number.h"
#include "base/path.h"

#include "base/memory.h"
#include <string.h>

enum { HEADER_SIZE = 256, SHORT_HEADER_SIZE = 128, PREFIX_SIZE = 10 };

size_t be_npy_write_typed_header(be_output *output, const char *type, const size_t *shape,
                                 size_t axes) {
    char text[HEADER_SIZE];
    size_t length =
        be_format(text, sizeof text, "{'descr': '%s', 'fortran_order': False, 'shape': (", type);
    for (size_t axis = 0; axis < axes; axis++)
        length += be_format(text + length, sizeof text - length, "%s%zu%s", axis ? ", " : "",
                            shape[axis], axes == 1 ? "," : "");
    length += be_format(text + length, sizeof text - length, "), }");
    size_t size =
        (length + PREFIX_SIZE < SHORT_HEADER_SIZE ? SHORT_HEADER_SIZE : HEADER_SIZE) - PREFIX_SIZE;
    const unsigned char prefix[PREFIX_SIZE] = {
        0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, (unsigned char)size, 0};
    be_output_write(output, prefix, sizeof prefix);
    be_output_print(output, "%-*s\n", (int)size - 1, text);
    return PREFIX_SIZE + size;
}

void be_npy_write_header(be_output *output, const size_t *shape, size_t axes) {
    be_npy_write_typed_header(output, "<f4", shape, axes);
}

void be_npy_write(be_output *output, const float *values, size_t rows, size_t columns) {
    size_t shape[] = {rows, columns};
    be_npy_write_header(output, shape + (rows == 0), rows == 0 ? 1 : 2);
    be_output_write(output, values, be_max(rows, 1) * columns * sizeof *values);
}

void be_csv_write_text(be_output *output, const char *text) {
    double number;
    size_t length = strlen(text);
    bool is_formula =
        length > 0 && strchr("=+-@\t\r", text[0]) && !be_parse_real(text, length, &number);
    bool is_quoted = strpbrk(text, ",;\"\t\r\n") || text[0] == '#';
    be_output_print(output, "%s%s", is_quoted ? "\"" : "", is_formula ? "'" : "");
    for (size_t i = 0; i < length; i++)
        be_output_write(output, text[i] == '"' ? "\"\"" : text + i, text[i] == '"' ? 2 : 1);
    be_output_write(output, "\"", is_quoted);
}

void be_csv_write_floats(be_output *output, const float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        be_output_print(output, i > 0 ? ",%.9g" : "%.9g", (double)values[i]);
}

be_status be_array_save(const char *path, const float *values, size_t rows, size_t columns) {
    be_output *output;
    BE_TRY(be_output_open(path, &output));
    bool is_csv = be_path_has_extension(path, ".csv");
    if (!is_csv)
        be_npy_write(output, values, rows, columns);
    for (size_t row = 0; is_csv && row < rows; row++) {
        be_csv_write_floats(output, values + row * columns, columns);
        be_output_write(output, "\n", 1);
    }
    return be_output_finish(output, BE_OK);
}
