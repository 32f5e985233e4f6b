#include "table/array_write.h"

#include "base/number.h"
#include "store/outfile.h"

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

be_status be_outfile_begin_npy(be_outfile *file, const char *type, size_t rows, size_t columns) {
    BE_REQUIRE(file, type);
    size_t length = strlen(type);
    if (length < 3 || length > 4 || strspn(type, "<>|biufc0123456789") != length)
        return BE_FAIL(BE_ERROR_ARGUMENT, "'%s' is not a NumPy type of number, such as <f4", type);
    be_output *output;
    BE_TRY(be_outfile_output(file, &output));
    be_npy_write_typed_header(output, type, (size_t[]){rows, columns}, 2);
    return BE_OK;
}

be_status be_csv_append_text(be_buffer *cell, const char *text) {
    double number;
    size_t length = strlen(text);
    bool is_formula =
        length > 0 && strchr("=+-@\t\r", text[0]) && !be_parse_real(text, length, &number);
    bool is_quoted = strpbrk(text, ",;\"\t\r\n") || text[0] == '#';
    BE_TRY(be_buffer_append(cell, "\"", is_quoted));
    BE_TRY(be_buffer_append(cell, "'", is_formula));
    for (size_t i = 0; i < length; i++)
        BE_TRY(be_buffer_append(cell, text[i] == '"' ? "\"\"" : text + i, text[i] == '"' ? 2 : 1));
    return be_buffer_append(cell, "\"", is_quoted);
}

void be_csv_write_text(be_output *output, const char *text) {
    be_buffer cell = {0};
    if (be_csv_append_text(&cell, text) == BE_OK)
        be_output_write(output, cell.data, cell.size);
    else
        be_output_fail_memory(output);
    be_buffer_free(&cell);
}

void be_csv_write_floats(be_output *output, const float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        be_output_print(output, i > 0 ? ",%.9g" : "%.9g", (double)values[i]);
}
