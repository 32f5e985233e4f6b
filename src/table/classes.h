/* Labels as people write them, and the classes that they name. */
#ifndef BE_TABLE_CLASSES_H
#define BE_TABLE_CLASSES_H

#include "base/lexicon.h"
#include "stream/lines.h"

enum { BE_MAX_CLASSES = 1 << 16, BE_MAX_LABEL = 1024 };

/* Zero is an empty list, open to any class. */
typedef struct be_labels {
    be_lexicon classes;
    bool is_closed;    /* A new class is an error. */
    be_buffer numbers; /* A uint32_t for each label. */
    be_buffer spelling;
} be_labels;

static inline size_t be_labels_count(const be_labels *labels) {
    return labels->numbers.size / sizeof(uint32_t);
}

/* Allows only these classes, numbered as they come. Their names are kept as UTF-8. */
be_status be_labels_close(be_labels *labels, const char *const *names, size_t count);

/* 1, +1 and 1.0 are one class. A failure's message has the cause alone, and no place. */
be_status be_labels_add(be_labels *labels, be_text label);

/* Renumbers the classes in rising order. */
be_status be_labels_sort(be_labels *labels);

/* Reads a file of `count` labels, or any number for 0: text with one on each line, a table with a
 * column of them, .npy or IDX. */
be_status be_labels_read(be_labels *labels, const char *path, size_t count);

void be_labels_free(be_labels *labels);

/* "", NA, NaN, ? and the like. */
bool be_is_missing_value(be_text cell);
/* `label` or `class`. */
bool be_is_label_name(be_text cell);

#endif
