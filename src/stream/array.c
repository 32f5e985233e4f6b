#include "stream/array.h"
#include "base/number.h"
#include "stream/lines.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <utf8proc.h>

enum { MAX_HEADER = 4096, MAX_ITEM_SIZE = 4096, IDX_PREFIX = 4 };
static const char NPY_MAGIC[] = "\x93NUMPY";

static const struct {
    unsigned char code, size;
    char kind;
} IDX_TYPES[] = {{0x08, 1, 'u'}, {0x09, 1, 'i'}, {0x0b, 2, 'i'},
                 {0x0c, 4, 'i'}, {0x0d, 4, 'f'}, {0x0e, 8, 'f'}};

static size_t idx_type(be_bytes head) {
    size_t type = 0;
    if (head.size < IDX_PREFIX || head.data[0] || head.data[1] || head.data[3] == 0 ||
        head.data[3] > BE_MAX_AXES)
        return BE_COUNT(IDX_TYPES);
    while (type < BE_COUNT(IDX_TYPES) && IDX_TYPES[type].code != head.data[2])
        type++;
    return type;
}

bool be_is_array(be_bytes head) {
    return be_bytes_start_with(head, NPY_MAGIC, sizeof NPY_MAGIC - 1) ||
           idx_type(head) < BE_COUNT(IDX_TYPES);
}

static be_status refuse(const be_array *array, const char *cause) {
    return BE_FAIL(BE_ERROR_INPUT, "%s: %s", array->stream->name, cause);
}

static uint64_t read_integer(const unsigned char *bytes, size_t size, bool is_big_endian) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[is_big_endian ? i : size - 1 - i];
    return value;
}

static be_status open_idx(be_array *array, be_bytes head) {
    array->kind = IDX_TYPES[idx_type(head)].kind;
    array->item_size = IDX_TYPES[idx_type(head)].size;
    array->is_big_endian = true;
    array->axes = head.data[3];
    if (head.size < IDX_PREFIX + 4 * array->axes)
        return refuse(array, "is truncated in its header");
    for (size_t axis = 0; axis < array->axes; axis++)
        array->shape[axis] = read_integer(head.data + IDX_PREFIX + 4 * axis, 4, true);
    be_stream_skip(array->stream, IDX_PREFIX + 4 * array->axes);
    return BE_OK;
}

/* What follows `key` and its colon in the text of a Python dictionary, or "". */
static const char *find_value(const char *header, const char *key) {
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static const char *take_count(const char *text, uint64_t *value) {
    size_t length = strspn(text, "0123456789");
    return be_parse_count(text, length, value) ? text + length : NULL;
}

static be_status parse_npy_type(be_array *array, const char *type) {
    uint64_t size;
    if (!type[0] || !strchr("<>|=", type[0]) || !type[1] || !strchr("biufSU", type[1]) ||
        !take_count(type + 2, &size))
        return refuse(array, "holds Python objects, records or complex numbers; save it as "
                             "plain numbers or strings");
    array->kind = type[1];
    array->is_big_endian = type[0] == '>';
    array->item_size = be_times(size, array->kind == 'U' ? 4 : 1);
    bool is_text = array->kind == 'S' || array->kind == 'U';
    bool is_usual = size == 2 || size == 4 || size == 8 || (size == 1 && array->kind != 'f');
    if (is_text ? size == 0 || array->item_size > MAX_ITEM_SIZE : !is_usual)
        return refuse(array, "has items of a size that cannot be read");
    return BE_OK;
}

static be_status open_npy(be_array *array, be_bytes head) {
    size_t length_size = head.size > 6 && head.data[6] > 1 ? 4 : 2, start = 8 + length_size;
    size_t length = head.size < start ? SIZE_MAX : read_integer(head.data + 8, length_size, false);
    if (length >= MAX_HEADER || start + length > head.size)
        return refuse(array, "has a header that is truncated or too long");
    char header[MAX_HEADER];
    memcpy(header, head.data + start, length);
    header[length] = '\0';
    be_stream_skip(array->stream, start + length);
    BE_TRY(parse_npy_type(array, find_value(header, "descr")));
    array->is_column_major = find_value(header, "fortran_order")[0] == 'T';
    const char *at = find_value(header, "shape");
    for (at = *at == '(' ? at + 1 : NULL; at && *(at += strspn(at, "L, ")) != ')';)
        at = array->axes < BE_MAX_AXES ? take_count(at, &array->shape[array->axes++]) : NULL;
    return at && array->axes > 0 ? BE_OK : refuse(array, "has no shape of 1 to 8 axes");
}

be_status be_array_open(be_stream *stream, be_array *array) {
    *array = (be_array){.stream = stream, .columns = 1};
    be_bytes head;
    BE_TRY(be_stream_peek(stream, 2 * (size_t)MAX_HEADER, &head));
    if (!be_is_array(head))
        return refuse(array, "is neither a .npy nor an IDX file");
    BE_TRY(head.data[0] == 0 ? open_idx(array, head) : open_npy(array, head));
    array->rows = array->shape[0];
    for (size_t axis = 1; axis < array->axes; axis++)
        array->columns = be_times(array->columns, array->shape[axis]);
    if (array->rows == 0 || array->columns == 0)
        return refuse(array, "is an empty array");
    if (be_times(array->rows, array->columns) > BE_MAX_ARRAY_VALUES)
        return refuse(array, "claims more than the limit of 8 billion values");
    return BE_OK;
}

static double from_half(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double size = exponent == 31 ? INFINITY
                  : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

static double to_number(const be_array *array, const unsigned char *item) {
    size_t size = array->item_size, unused_bits = 64 - 8 * size;
    uint64_t bits = read_integer(item, size, array->is_big_endian);
    if (array->kind == 'i')
        return (double)((int64_t)(bits << unused_bits) >> unused_bits);
    if (array->kind != 'f')
        return (double)bits;
    float narrow;
    double wide;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return size == 2 ? from_half(bits) : size == 4 ? (double)narrow : wide;
}

/* Shows some whole items, of which `done` have been taken. At the end it shows none. */
static be_status peek_items(const be_array *array, size_t done, be_bytes *items) {
    size_t total = array->rows * array->columns;
    BE_TRY(be_stream_peek(array->stream, array->item_size, items));
    if (done == total && items->size > 0)
        return refuse(array, "goes on past the end of its array");
    items->size = be_min(items->size / array->item_size, total - done);
    if (done < total && items->size == 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s: is truncated after %zu of its %zu values",
                       array->stream->name, done, total);
    return BE_OK;
}

static void convert(const be_array *array, be_bytes items, float *values) {
    if (array->kind == 'f' && array->item_size == sizeof *values && !array->is_big_endian) {
        memcpy(values, items.data, items.size * sizeof *values);
    } else if (array->kind == 'u' && array->item_size == 1) {
        for (size_t i = 0; i < items.size; i++)
            values[i] = items.data[i];
    } else {
        for (size_t i = 0; i < items.size; i++) {
            double number = to_number(array, items.data + i * array->item_size);
            values[i] = fabs(number) <= FLT_MAX ? (float)number : NAN;
        }
    }
}

static be_status to_row_major(const be_array *array, float *values) {
    size_t total = array->rows * array->columns, index[BE_MAX_AXES] = {0};
    float *stored;
    BE_TRY(BE_NEW(stored, total));
    memcpy(stored, values, total * sizeof *values);
    for (size_t i = 0; i < total; i++) {
        size_t place = 0;
        for (size_t axis = 0; axis < array->axes; axis++)
            place = place * array->shape[axis] + index[axis];
        values[place] = stored[i];
        for (size_t axis = 0; axis < array->axes && ++index[axis] == array->shape[axis]; axis++)
            index[axis] = 0;
    }
    free(stored);
    return BE_OK;
}

static be_status check_finite(const be_array *array, const float *values) {
    for (size_t row = 0; row < array->rows; row++, values += array->columns) {
        int faults = 0;
        for (size_t column = 0; column < array->columns; column++)
            faults |= !(fabsf(values[column]) <= FLT_MAX);
        for (size_t column = 0; faults && column < array->columns; column++)
            if (!isfinite(values[column]))
                return BE_FAIL(BE_ERROR_INPUT,
                               "%s: row %zu, column %zu: the value is missing (NaN), infinite or "
                               "too large",
                               array->stream->name, row + 1, column + 1);
    }
    return BE_OK;
}

be_status be_array_read_floats(const be_array *array, be_buffer *values) {
    if (array->kind == 'S' || array->kind == 'U')
        return refuse(array, "holds strings, where numbers should be");
    size_t start = values->size;
    /* The buffer grows with what is really there, not with what the header claims. */
    for (size_t done = 0;;) {
        be_bytes items;
        BE_TRY(peek_items(array, done, &items));
        if (items.size == 0)
            break;
        BE_TRY(be_buffer_reserve(values, items.size * sizeof(float)));
        convert(array, items, (float *)be_buffer_end(values));
        values->size += items.size * sizeof(float);
        be_stream_skip(array->stream, items.size * array->item_size);
        done += items.size;
    }
    float *read = (float *)((char *)values->data + start);
    if (array->is_column_major)
        BE_TRY(to_row_major(array, read));
    return array->allows_nan ? BE_OK : check_finite(array, read);
}

static size_t to_text(const be_array *array, const unsigned char *item, char *text) {
    size_t length = 0;
    if (array->kind == 'S') {
        length = strnlen((const char *)item, array->item_size);
        memcpy(text, item, length);
    } else if (array->kind == 'U') {
        for (size_t at = 0; at < array->item_size; at += 4) {
            int32_t character = (int32_t)read_integer(item + at, 4, array->is_big_endian);
            if (character > 0 && utf8proc_codepoint_valid(character))
                length += (size_t)utf8proc_encode_char(character, (uint8_t *)text + length);
        }
    } else {
        bool is_narrow = array->kind == 'f' && array->item_size < sizeof(double);
        length = be_format(text, MAX_ITEM_SIZE, "%.*g", is_narrow ? 7 : 17, to_number(array, item));
    }
    return length;
}

be_status be_array_read_texts(const be_array *array, be_strings *texts) {
    for (size_t done = 0;; done++) {
        be_bytes items;
        BE_TRY(peek_items(array, done, &items));
        if (items.size == 0)
            return BE_OK;
        char text[MAX_ITEM_SIZE];
        BE_TRY(be_strings_add(texts, text, to_text(array, items.data, text)));
        be_stream_skip(array->stream, array->item_size);
    }
}
