#ifndef BE_RERANK_INPUT_H
#define BE_RERANK_INPUT_H

#include "rerank/collection.h"
#include "table/number_text.h"

typedef struct be_owned_input {
    be_rerank_input shown;
    be_whole_file file;
    be_number_text text;
    size_t array_start, array_item_size;
    be_samples *samples;
    float *values; /* A copy that has been rearranged, or NULL. */
    be_buffer lists;
} be_owned_input;

/* As features. The recipe is the collection's, so its label and other columns may be absent. */
be_status be_read_probe_rows(const be_samples_recipe *table, be_rerank_input **input);

/* Whether names only count up, as those do that are made up on saving. */
bool be_are_row_numbers(const char *const *names, size_t count);
/* Whether the file starts with the name of an item, in a list that is not one of numbers. */
be_status be_starts_with_names(const be_whole_file *file, const be_collection *collection,
                               bool *does);
be_status be_read_named_lists(be_owned_input *input, const be_collection *collection);
/* From all the rows of numbers. */
be_status be_take_numbered_lists(be_owned_input *input, const float *values);
/* Whether the rows are lists of other items, as a search for neighbours gives them. */
bool be_are_neighbor_lists(const be_rerank_input *input);

/* These two are for a table: the first leaves out a row or a column that numbers a matrix's items,
 * and the second puts named columns into the order of the named rows. */
be_status be_drop_numbering(be_owned_input *input);
be_status be_align_columns(be_owned_input *input);
/* Notes a table of features whose first one counts the rows. */
void be_warn_of_numbering(const be_owned_input *input);
/* These two follow once the kind is known. `rows` are the first `count` of a square matrix. */
be_status be_mirror_triangle(be_owned_input *input, be_team *team, const float *rows, size_t count);
be_status be_order_by_names(be_owned_input *input, const be_collection *collection);
/* Puts a table's named columns into the order of as many `names`, unless it has none of them. */
be_status be_order_columns(be_owned_input *input, const be_lexicon *names, const char *owner);

#endif
