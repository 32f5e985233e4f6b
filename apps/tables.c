#include "tables.h"

const option_spec TABLE_OPTIONS[] = {
    {"label-column", "NAME|N", "The label's column (default: label or class, or else the last)",
     SETTING},
    {"ignore-columns", "LIST", "Columns that are not features, by name or by number from 1",
     SETTING},
    {"header", "yes|no", "Whether the first row names the columns (default: told by its content)",
     SETTING},
    {0},
};

be_status get_table_options(const invocation *call, be_samples_recipe *recipe) {
    static const char *const CHOICES[] = {[BE_AUTO] = "auto", [BE_YES] = "yes", [BE_NO] = "no"};
    size_t header = BE_AUTO;
    BE_TRY(get_choice(call, "header", CHOICES, LENGTH(CHOICES), &header));
    recipe->size = sizeof *recipe;
    recipe->header = (be_choice)header;
    recipe->label_column = get_text(call, "label-column");
    recipe->ignored_columns = get_text(call, "ignore-columns");
    return BE_OK;
}

be_status read_table(const invocation *call, be_samples_recipe recipe, be_samples **samples) {
    BE_TRY(get_table_options(call, &recipe));
    return be_samples_read(&recipe, samples);
}
