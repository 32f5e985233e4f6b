/* What the commands that read samples share. */
#ifndef BE_APPS_TABLES_H
#define BE_APPS_TABLES_H

#include "command.h"

extern const option_spec TABLE_OPTIONS[];
/* The end of that list, for a table of nothing but numbers. */
#define MATRIX_OPTIONS (TABLE_OPTIONS + 3)

#define LABELS_OPTION                                                                              \
    { "labels", "FILE", "The labels, if the data has none: text, .npy or IDX", INPUT_FILE }

/* Completes a recipe from TABLE_OPTIONS. The second also reads it. */
be_status get_table_options(const invocation *call, be_samples_recipe *recipe);
be_status read_table(const invocation *call, be_samples_recipe recipe, be_samples **samples);

#endif
