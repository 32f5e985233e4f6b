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
    bool are_literal;  /* Only an empty label is missing, and NA is a class. */
    be_buffer numbers; /* A uint32_t for each label. */
    be_buffer spelling;
    be_lexicon aliases;      /* Each spelling that has come. */
    be_buffer alias_classes; /* A uint32_t for each. */
    char merged[32];         /* A second spelling of a fraction, such as 1.10 after 1.1. */
} be_labels;

static inline size_t be_labels_count(const be_labels *labels) {
    return labels->numbers.size / sizeof(uint32_t);
}

/* Allows only these classes, numbered as they come. Their names are kept as UTF-8. */
be_status be_labels_close(be_labels *labels, const char *const *names, size_t count);

/* 1, +1 and 1.0 are one class. A failure's message has the cause alone, and no place. */
be_status be_labels_add(be_labels *labels, be_text label);

/* Whether a label, as it stands or as a number, is one of the classes. */
bool be_labels_have(const be_labels *labels, be_text label);
/* The one spelling of a label or a category: printable and composed, or a number's shortest. */
be_status be_spell_label(be_buffer *spelling, be_text label);

/* Notes the first two names that differ only in case, width, or a stray stop or quotation mark. */
be_status be_warn_of_misspellings(const char *file, const char *plural, const be_strings *names);

/* Renumbers the classes in rising order. */
be_status be_labels_sort(be_labels *labels);

void be_labels_free(be_labels *labels);

/* "", NA, NaN, ? and the like. */
bool be_is_missing_value(be_text cell);
/* `label` or `class`. */
bool be_is_label_name(be_text cell);

#endif
