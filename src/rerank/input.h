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
    be_buffer lists;
} be_owned_input;

/* Whether the file starts with the name of an item, in a list that is not one of numbers. */
be_status be_starts_with_names(const be_whole_file *file, const be_collection *collection,
                               bool *does);
be_status be_read_named_lists(be_owned_input *input, const be_collection *collection);
/* From all the rows of numbers. */
be_status be_take_numbered_lists(be_owned_input *input, const float *values);

#endif
