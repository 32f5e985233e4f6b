#include "tables.h"

const option_spec TABLE_OPTIONS[] = {
    {"categorical", "LIST", "In training, columns that hold categories (default: those of text)",
     SETTING},
    {"missing", "LIST", "Marks of a missing value, beside an empty cell, ?, NA and the like",
     SETTING},
    {"index-base", "0|1",
     "LIBSVM's first index (default: as in training, or 1 unless there is a 0)", SETTING},
    {"label-column", "NAME|N", "The label's column (default: label or class, or else the last)",
     SETTING},
    {"ignore-columns", "LIST",
     "Columns that are not features, as names, numbers from 1, or ranges such as 2-5", SETTING},
    {"header", "yes|no", "Whether the first row names the columns (default: told by its content)",
     SETTING},
    {"decimal", "point|comma",
     "The decimal mark, for 1.277 and 1,277 (default: as in the other numbers)", SETTING},
    {0},
};

be_status get_table_options(const invocation *call, be_samples_recipe *recipe) {
    static const char *const CHOICES[] = {[BE_AUTO] = "auto", [BE_YES] = "yes", [BE_NO] = "no"};
    static const char *const MARKS[] = {"point", "comma"};
    size_t header = BE_AUTO, mark = LENGTH(MARKS), base = 2;
    BE_TRY(get_choice(call, "decimal", MARKS, LENGTH(MARKS), &mark));
    BE_TRY(get_count(call, "index-base", 0, 1, &base));
    BE_TRY(get_choice(call, "header", CHOICES, LENGTH(CHOICES), &header));
    recipe->size = sizeof *recipe;
    recipe->header = (be_choice)header;
    recipe->label_column = get_text(call, "label-column");
    recipe->ignored_columns = get_text(call, "ignore-columns");
    recipe->categorical_columns = get_text(call, "categorical");
    recipe->kept_columns = get_text(call, "keep-columns");
    recipe->missing = get_text(call, "missing");
    recipe->decimal_mark = ".,"[mark];
    recipe->indices_from_zero = base == 0 ? BE_YES : base == 1 ? BE_NO : BE_AUTO;
    recipe->quiet = call->quiet;
    return BE_OK;
}

be_status read_table(const invocation *call, be_samples_recipe recipe, be_samples **samples) {
    BE_TRY(get_table_options(call, &recipe));
    return be_samples_read(&recipe, samples);
}
