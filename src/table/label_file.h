/* A file of labels or names: one on each line, a column of a table, .npy or IDX. */
#ifndef BE_TABLE_LABEL_FILE_H
#define BE_TABLE_LABEL_FILE_H

#include "table/classes.h"
#include "table/sheet.h"

/* Start from zero, and close it even if reading fails. */
typedef struct be_label_file {
    /* Set by the caller, if known. */
    size_t expected_count;
    const be_lexicon *names; /* Of the items, which a column of the table may hold. */
    bool wants_names;        /* The column to read holds names, and not labels. */

    be_sheet sheet;
    bool is_array, has_header;
    /* The row's cells at `column` and `key_column`. If `column` is BE_NO_COLUMN, a text is the
     * whole row; if `key_column` is, there are no keys. */
    size_t column, key_column;
    be_strings texts, keys, rows;
    be_buffer lines; /* A size_t for each text, unless it is an array. */
} be_label_file;

be_status be_label_file_read(be_label_file *file, const char *path);
/* Whether the keys count up from 0 or 1. */
bool be_label_file_counts_rows(const be_label_file *file);
/* Leaves only the texts of these rows, in this order, and no keys. */
be_status be_label_file_arrange(be_label_file *file, const uint32_t *rows, size_t count);
void be_label_file_close(be_label_file *file);

static inline size_t be_label_file_line(const be_label_file *file, size_t index) {
    return file->is_array ? index + 1 : ((const size_t *)file->lines.data)[index];
}

/* Adds the file's texts, of which there must be the expected count unless that is 0. */
be_status be_labels_add_file(be_labels *labels, const be_label_file *file);

#endif
