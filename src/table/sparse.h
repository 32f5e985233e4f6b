/* Readers of sparse matrices in text: Matrix Market, and SVMlight (which is also LIBSVM's format).
 */
#ifndef BE_TABLE_SPARSE_H
#define BE_TABLE_SPARSE_H

#include "stream/lines.h"

enum { BE_MAX_SPARSE_ROWS = 1 << 26, BE_MAX_SPARSE_COLUMNS = 1 << 26 };

typedef struct be_sparse_entry {
    uint32_t row, column;
    float value;
} be_sparse_entry;

typedef struct be_sparse_sink {
    /* SVMlight only, before a row's entries. May be NULL. */
    be_status (*label)(void *user, const be_lines *lines, be_text label);
    be_status (*entry)(void *user, const be_lines *lines, be_sparse_entry entry);
    void *user;
} be_sparse_sink;

typedef struct be_sparse_shape {
    size_t rows;
    size_t columns;      /* One past the highest column, as the entries number them. */
    size_t first_column; /* How they seem to be numbered: from 0 or from 1. */
} be_sparse_shape;

bool be_is_matrix_market(be_bytes head);
bool be_is_svmlight(be_bytes head);

/* Entries come from 0, in the file's order. */
be_status be_read_matrix_market(be_lines *lines, const be_sparse_sink *sink,
                                be_sparse_shape *shape);
/* Entries come row by row, with their columns as the file has them. */
be_status be_read_svmlight(be_lines *lines, const be_sparse_sink *sink, be_sparse_shape *shape);

/* What the two readers share. */
be_status be_parse_entry_value(const be_lines *lines, be_text text, float *value);
bool be_take_count(be_text *rest, uint64_t *value);

#endif
