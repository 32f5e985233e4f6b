/* The lists that name a matrix's columns and rows. */
#ifndef BE_CORPUS_WORD_LIST_H
#define BE_CORPUS_WORD_LIST_H

#include "base/string_list.h"

typedef struct be_listed_word {
    size_t text;        /* In `texts`, plus one; 0 for a column that the list does not name. */
    uint32_t frequency; /* 0: not given. */
} be_listed_word;

/* Start from zero. */
typedef struct be_word_list {
    be_strings texts;  /* Folded, as queries are. */
    be_buffer columns; /* Of be_listed_word. */
    size_t count;      /* Of columns. */
    size_t population; /* 0: not given. */
} be_word_list;

/* Reads a word on each line, or gensim's form: a count of documents, then `id word df` lines. */
be_status be_read_word_list(const char *path, be_word_list *list);
/* The same for an array with a word for each column. */
be_status be_copy_word_list(const char *const *words, size_t count, be_word_list *list);
void be_word_list_free(be_word_list *list);

typedef enum be_names { BE_TITLES, BE_TITLES_OR_BLANKS, BE_IDS } be_names;

/* Reads a name on each line; there must be `rows` of them. */
be_status be_read_name_list(const char *path, be_names kind, size_t rows, be_strings *names);

#endif
