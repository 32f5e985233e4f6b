/* The list that names a matrix's columns. */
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
    bool is_plain;     /* It has only words, so the first may be a header. */
} be_word_list;

/* Reads a word on each line, a table of words and their ids, or gensim's form: a count of
 * documents, then `id word df` lines. */
be_status be_read_word_list(const char *path, be_word_list *list);
/* Drops a header, if the matrix's columns show that there is one. */
void be_word_list_fit(be_word_list *list, const char *path, size_t columns, bool may_have_more);
/* Takes an array with a word for each column. */
be_status be_copy_word_list(const char *const *words, size_t count, be_word_list *list);
void be_word_list_free(be_word_list *list);

#endif
