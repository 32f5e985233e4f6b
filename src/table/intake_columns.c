/* Decides which column of a table is the label, which are left out, and which give features. */
#include "table/assignment.h"

#include <math.h>

static be_status apply_options(be_assignment *self) {
    be_intake *table = self->table;
    const be_samples_recipe *recipe = table->recipe;
    BE_TRY(be_list_columns(&self->names, "ignore-columns", recipe->ignored_columns, &self->listed));
    for (size_t i = 0; i < self->listed.size / sizeof(size_t); i++)
        be_leave_out(&table->columns[((const size_t *)self->listed.data)[i]], NULL);
    self->listed.size = 0;
    BE_TRY(be_list_columns(&self->names, "categorical",
                           self->like ? NULL : recipe->categorical_columns, &self->listed));
    for (size_t i = 0; i < self->listed.size / sizeof(size_t); i++)
        if (be_is_free(table, ((const size_t *)self->listed.data)[i]))
            table->columns[((const size_t *)self->listed.data)[i]].plan.role = BE_CATEGORIES;
    self->listed.size = 0;
    BE_TRY(be_list_columns(&self->names, "keep-columns", recipe->kept_columns, &self->listed));
    table->kept_count = self->listed.size / sizeof(size_t);
    table->kept = self->listed.data;
    self->listed = (be_buffer){0};
    size_t label = table->width;
    if (recipe->label_column)
        BE_TRY(be_find_option_column(&self->names, "label-column", be_text_of(recipe->label_column),
                                     &label));
    be_take_label(table, label);
    return BE_OK;
}

static bool holds_keys(const be_intake *table, size_t column) {
    const be_glimpse *glimpse = &table->glimpse;
    size_t known = 0;
    for (size_t row = glimpse->first; row < glimpse->end; row++) {
        be_text cell = be_glimpse_cell(glimpse, row, column);
        known += be_lexicon_find(&table->keys, be_key_of(cell.data, cell.length)) != BE_NOT_FOUND;
    }
    if (!table->label_file || 10 * known <= 9 * (glimpse->end - glimpse->first))
        return false;
    be_contents contents = be_glimpse_column(glimpse, column);
    if (contents.words > 0 || table->names.count == 0)
        return contents.words > 0;
    /* Any small numbers are among a file's row numbers, so the column must be named as ids are. Row
     * names that count up were made up on saving, and say nothing of the other file's. */
    be_text name = be_intake_name(table, column);
    const be_label_file *file = table->label_file;
    be_text heading = be_sheet_name(&file->sheet, file->key_column);
    if ((be_is_row_names_heading(name) && contents.counts_rows) ||
        (be_is_row_names_heading(heading) && be_label_file_counts_rows(file)))
        return false;
    return (be_text_equals(name, heading.data) ||
            (be_is_id_name(name) && be_is_id_name(heading))) &&
           be_glimpse_has_ids(glimpse, column);
}

/* Finds the column that names the rows as the label file does. */
static be_status find_key(be_intake *table) {
    table->key = table->width;
    const be_strings *keys = table->label_file ? &table->label_file->keys : NULL;
    for (size_t i = 0; keys && table->glimpse.end > 0 && i < keys->count; i++) {
        be_text key = be_text_of(be_strings_get(keys, i));
        if (be_lexicon_find(&table->keys, be_key_of(key.data, key.length)) != BE_NOT_FOUND)
            return BE_OK;
        BE_TRY(be_lexicon_append(&table->keys, key.data, key.length));
    }
    for (size_t column = 0; keys && table->keys.slots && column < table->width; column++) {
        if (holds_keys(table, column)) {
            be_leave_out(&table->columns[table->key = column], "ids");
            break;
        }
    }
    return BE_OK;
}

be_status be_find_named_label(be_assignment *self) {
    be_intake *table = self->table;
    const char *names[] = {self->like ? self->like->label_name : NULL, "label", "class"};
    for (size_t i = 0, column; table->label == table->width && i < BE_COUNT(names); i++) {
        if (!names[i])
            continue;
        BE_TRY(be_find_column(&self->names, be_text_of(names[i]), &column));
        if (be_is_free(table, column))
            be_take_label(table, column);
    }
    return BE_OK;
}

/* The first column that has a word of its own in each row, or the width. */
static size_t find_item_names(const be_intake *table) {
    size_t column = 0;
    while (column < table->width &&
           !(be_glimpse_column(&table->glimpse, column).words > table->glimpse.end / 2 &&
             be_glimpse_has_ids(&table->glimpse, column)))
        column++;
    return column;
}

/* A first column with no name holds row names, unless its words repeat: then they are labels. */
void be_set_aside_row_names(be_assignment *self) {
    be_intake *table = self->table;
    be_contents first = be_glimpse_column(&table->glimpse, 0);
    bool has_words = be_is_free(table, 0) && first.words > first.numbers;
    if (table->names.count > 0 && be_intake_name(table, 0).length == 0 && has_words &&
        self->needs_label && table->label == table->width &&
        be_glimpse_has_repeats(&table->glimpse, 0))
        be_take_label(table, 0);
    else if (has_words && table->needs_numbers && table->width > 1)
        be_leave_out(&table->columns[0], "row names");
    else if (table->needs_numbers && table->width > 1 && be_is_free(table, find_item_names(table)))
        be_leave_out(&table->columns[find_item_names(table)], "row names");
    /* pandas writes each level of an index under no name. */
    bool is_in_index = true;
    for (size_t column = 0; column < table->names.count; column++) {
        be_text name = be_intake_name(table, column);
        is_in_index = is_in_index && name.length == 0 &&
                      (column == 0 || be_glimpse_column(&table->glimpse, column).fractions == 0);
        if (be_is_free(table, column) && be_is_row_names_heading(name) &&
            (is_in_index || name.length > 0))
            be_leave_out(&table->columns[column], "row names");
    }
}

/* scikit-learn's `target` is the label, unless the last column looks more like one. */
static be_status guess_label(be_assignment *self) {
    be_intake *table = self->table;
    size_t target, last = be_last_free(table);
    /* pandas makes such a column of the separators that end each row. */
    while (last > 0 && last < table->width &&
           strncmp(be_intake_name(table, last).data, "Unnamed: ", 9) == 0 &&
           be_glimpse_count(&table->glimpse, last, be_text_of("")) ==
               table->glimpse.end - table->glimpse.first) {
        be_leave_out(&table->columns[last], "empty");
        last = be_last_free(table);
    }
    BE_TRY(be_find_column(&self->names, be_text_of("target"), &target));
    bool is_target = be_is_free(table, target) && table->columns[last].plan.role != BE_CATEGORIES &&
                     be_glimpse_column(&table->glimpse, target).fractions == 0 &&
                     be_glimpse_column(&table->glimpse, last).words == 0;
    table->is_label_guessed = !is_target && target != last;
    be_take_label(table, is_target ? target : last);
    return BE_OK;
}

static be_status assign_anew(be_assignment *self) {
    be_intake *table = self->table;
    BE_TRY(be_find_named_label(self));
    be_set_aside_row_names(self);
    if (self->needs_label && table->label == table->width)
        BE_TRY(guess_label(self));
    for (size_t column = 0; column < table->width; column++) {
        bool has_categories = table->columns[column].plan.role == BE_CATEGORIES;
        if (be_is_free(table, column))
            be_use_column(table, column,
                          (be_schema_column){has_categories ? BE_CATEGORIES : BE_NUMBERS, 0, NAN});
    }
    if (table->used_count == 0 || table->used_count > BE_MAX_FEATURES)
        return BE_FAIL(BE_ERROR_INPUT, "has %zu columns of features; 1 to %d can be used",
                       table->used_count, BE_MAX_FEATURES);
    return BE_OK;
}

static be_status keep_texts(be_intake *table) {
    if (table->needs_numbers && table->kept_count == 0) {
        size_t names = find_item_names(table);
        names = names < table->width ? names : 0;
        free(table->kept);
        BE_TRY(BE_NEW(table->kept, 1));
        table->kept[0] = names;
        table->kept_count = table->columns[names].plan.role == BE_LEFT_OUT;
    }
    table->samples->shown.kept_columns = table->kept_count;
    for (size_t i = 0; i < table->kept_count; i++) {
        be_text name = be_intake_name(table, table->kept[i]);
        BE_TRY(be_strings_add(&table->samples->kept, name.data, name.length));
    }
    return BE_OK;
}

static be_status assign(be_assignment *self) {
    be_intake *table = self->table;
    BE_TRY(BE_NEW(table->used, table->width));
    BE_TRY(be_column_names_index(&self->names, &table->names, table->width));
    self->names.passes_over_unknown = table->may_lack_columns;
    BE_TRY(find_key(table));
    BE_TRY(apply_options(self));
    BE_TRY(self->like ? be_assign_as_before(self) : assign_anew(self));
    if (self->needs_label && table->label == table->width)
        return BE_FAIL(BE_ERROR_INPUT,
                       "has %zu columns, which leaves none for the label; give --labels FILE",
                       table->width);
    return keep_texts(table);
}

be_status be_intake_assign(be_intake *self) {
    const be_samples_recipe *recipe = self->recipe;
    be_assignment job = {self, recipe->like, .needs_label = !recipe->labels && !recipe->unlabelled};
    be_status status = assign(&job);
    be_column_names_free(&job.names);
    be_buffer_free(&job.listed);
    return status;
}
