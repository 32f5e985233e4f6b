/* Finds the columns of a training table in another, by name or else by place. */
#include "table/assignment.h"

enum { ENOUGH_TO_JUDGE = 20 };

/* Whether most of a column's first rows are classes of the training table. */
static bool holds_classes(const be_intake *table, size_t column) {
    const be_glimpse *glimpse = &table->glimpse;
    size_t known = 0;
    for (size_t row = glimpse->first; row < glimpse->end; row++) {
        be_text cell = be_glimpse_cell(glimpse, row, column);
        known += be_is_missing_value(cell) || be_labels_have(&table->samples->labels, cell);
    }
    return 2 * known > glimpse->end - glimpse->first || glimpse->first == glimpse->end;
}

static be_status match_by_name(be_assignment *self) {
    be_intake *table = self->table;
    const be_schema *schema = table->expected;
    for (size_t i = 0, next = 0; i < schema->width; i++) {
        if (!be_is_used(schema->columns[i].role))
            continue;
        be_text name = be_text_of(be_strings_get(&schema->names, i));
        /* Repeated names match in order. */
        while (next < table->width && !be_is_free(table, next))
            next++;
        size_t column = next;
        if (next == table->width || !be_text_equals(be_intake_name(table, next), name.data))
            BE_TRY(be_find_column(&self->names, name, &column));
        if (!be_is_free(table, column))
            return BE_FAIL(BE_ERROR_INPUT,
                           "no column is named '%.*s', as feature %zu of %zu was in training",
                           BE_QUOTE(name), table->used_count + 1, self->expected_count);
        be_use_column(table, column, schema->columns[i]);
        next = column + 1;
    }
    BE_TRY(be_find_named_label(self));
    if (table->label == table->width && self->like->label_column == 1 && !self->like->label_name &&
        be_is_free(table, 0) && be_intake_name(table, 0).length == 0 && holds_classes(table, 0))
        be_take_label(table, 0);
    for (size_t i = 0, column; i < schema->width; i++) {
        if (schema->columns[i].role != BE_LEFT_OUT)
            continue;
        BE_TRY(
            be_find_column(&self->names, be_text_of(be_strings_get(&schema->names, i)), &column));
        if (be_is_free(table, column))
            be_leave_out(&table->columns[column], NULL);
    }
    be_set_aside_row_names(self);
    if (self->needs_label && table->label == table->width)
        be_take_label(table, be_last_free(table));
    for (size_t column = 0; column < table->width; column++)
        if (be_is_free(table, column))
            be_leave_out(&table->columns[column], "not in training");
    return BE_OK;
}

static size_t usual_label_column(const be_assignment *self) {
    size_t as_before = self->like->label_column - 1;
    /* Its place is counted without the columns that this table lacks. */
    const be_schema *schema = self->table->expected;
    for (size_t i = 0; self->table->width < schema->width &&
                       i + 1 < be_min(self->like->label_column, schema->width);
         i++)
        as_before -= schema->columns[i].role == BE_LEFT_OUT;
    return be_is_free(self->table, as_before) ? as_before : be_last_free(self->table);
}

/* Leaves out what training did, in a table that has the same columns, or all but the label. */
static void repeat_layout(be_assignment *self) {
    be_intake *table = self->table;
    const be_schema *schema = table->expected;
    bool has_all = table->width == schema->width;
    if (!has_all &&
        (table->width + 1 != schema->width || self->like->label_column == 0 || self->needs_label))
        return;
    for (size_t i = 0, column = 0; i < schema->width && column < table->width; i++) {
        if (schema->columns[i].role == BE_LEFT_OUT && be_is_free(table, column))
            be_leave_out(&table->columns[column], NULL);
        column += has_all || schema->columns[i].role != BE_LABELS;
    }
}

static bool starts_with_ids(const be_intake *table, size_t label) {
    const be_glimpse *glimpse = &table->glimpse;
    be_contents first = be_glimpse_column(glimpse, 0);
    bool is_sure = first.words > 0 ? table->expected->columns[0].role != BE_CATEGORIES
                                   : glimpse->end - glimpse->first >= ENOUGH_TO_JUDGE &&
                                         be_glimpse_column(glimpse, label).fractions > 0;
    return be_is_free(table, 0) && (be_is_id_name(be_intake_name(table, 0)) || first.counts_rows ||
                                    (is_sure && be_glimpse_has_ids(glimpse, 0)));
}

/* One column too many is the label, or else an id before the features. */
static void place_spare_column(be_assignment *self) {
    be_intake *table = self->table;
    const be_glimpse *glimpse = &table->glimpse;
    size_t label = usual_label_column(self);
    if (self->needs_label || holds_classes(table, label)) {
        be_take_label(table, label);
        return;
    }
    be_text first = be_glimpse_cell(glimpse, glimpse->first, label);
    bool is_placeholder = be_glimpse_count(glimpse, label, first) == glimpse->end - glimpse->first;
    if (table->kept_count > 0 && be_is_free(table, table->kept[0])) {
        be_leave_out(&table->columns[table->kept[0]], NULL);
    } else if (be_is_free(table, 0) && be_glimpse_column(glimpse, 0).words > 0 &&
               holds_classes(table, 0)) {
        be_take_label(table, 0);
    } else if (!is_placeholder && starts_with_ids(table, label)) {
        be_leave_out(&table->columns[0], "ids");
    } else {
        be_take_label(table, label);
        be_note("%s: column %zu is passed over as the label, though '%.*s' is no class; if another "
                "column is the spare one, give --ignore-columns",
                table->name, label + 1, BE_QUOTE(first));
    }
}

static be_status match_by_place(be_assignment *self) {
    be_intake *table = self->table;
    const be_schema *schema = table->expected;
    BE_TRY(be_find_named_label(self));
    be_set_aside_row_names(self);
    size_t spare = be_count_free(table) - self->expected_count;
    bool lacks_label = table->label == table->width;
    if (spare > 1 ||
        (spare == 1 &&
         !(lacks_label && (self->needs_label || holds_classes(table, usual_label_column(self))))))
        repeat_layout(self);
    if (lacks_label && be_count_free(table) == self->expected_count + 2 &&
        table->glimpse.end >= ENOUGH_TO_JUDGE && be_is_free(table, 0) &&
        be_glimpse_column(&table->glimpse, 0).counts_rows &&
        holds_classes(table, be_last_free(table))) {
        be_leave_out(&table->columns[0], "ids");
        be_take_label(table, be_last_free(table));
    } else if (lacks_label && be_count_free(table) == self->expected_count + 1)
        place_spare_column(self);
    for (size_t i = 0; i < table->kept_count && be_count_free(table) > self->expected_count; i++)
        if (be_is_free(table, table->kept[i]))
            be_leave_out(&table->columns[table->kept[i]], NULL);
    if (be_count_free(table) != self->expected_count)
        return BE_FAIL(
            BE_ERROR_INPUT,
            "has %zu columns, but training had %zu features and a label; see --ignore-columns",
            table->width, self->expected_count);
    for (size_t i = 0, column = 0; i < schema->width; i++) {
        if (!be_is_used(schema->columns[i].role))
            continue;
        while (!be_is_free(table, column))
            column++;
        be_use_column(table, column, schema->columns[i]);
    }
    return BE_OK;
}

/* Exported prototypes have a column for each category, and are read as the features that they are.
 */
static be_status has_encoded_features(be_assignment *self, bool *has) {
    const be_samples *like = self->like;
    be_intake *table = self->table;
    *has = like->schema->categories.count > 0 && like->feature_names && table->names.count > 0;
    for (size_t i = 0, column; *has && i < like->features; i++) {
        BE_TRY(be_find_column(&self->names, be_text_of(like->feature_names[i]), &column));
        *has = column < table->width;
    }
    return BE_OK;
}

be_status be_assign_as_before(be_assignment *self) {
    be_intake *table = self->table;
    bool is_encoded = true;
    if (self->like->schema)
        BE_TRY(has_encoded_features(self, &is_encoded));
    be_schema *plain = NULL;
    be_status status = is_encoded ? be_schema_of_features(self->like, &plain) : BE_OK;
    table->expected = is_encoded ? plain : be_schema_share(self->like->schema);
    BE_TRY(status);
    for (size_t i = 0; i < table->expected->width; i++)
        self->expected_count += be_is_used(table->expected->columns[i].role);
    return table->names.count > 0 && table->expected->names.count > 0 ? match_by_name(self)
                                                                      : match_by_place(self);
}
