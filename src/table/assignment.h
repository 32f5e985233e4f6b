/* What the two ways of giving columns their roles share: anew, and as in training. */
#ifndef BE_TABLE_ASSIGNMENT_H
#define BE_TABLE_ASSIGNMENT_H

#include "table/column_names.h"
#include "table/intake.h"

typedef struct be_assignment {
    be_intake *table;
    const be_samples *like;
    bool needs_label;
    be_column_names names;
    be_buffer listed;
    size_t expected_count; /* Of the columns that gave features in training. */
} be_assignment;

static inline bool be_is_free(const be_intake *table, size_t column) {
    return column < table->width && !table->columns[column].is_taken;
}

static inline size_t be_count_free(const be_intake *table) {
    size_t count = 0;
    for (size_t column = 0; column < table->width; column++)
        count += be_is_free(table, column);
    return count;
}

static inline size_t be_last_free(const be_intake *table) {
    for (size_t column = table->width; column-- > 0;)
        if (be_is_free(table, column))
            return column;
    return table->width;
}

static inline void be_take_label(be_intake *table, size_t column) {
    table->label = column;
    table->columns[column] = (be_column){.plan.role = BE_LABELS, .is_taken = true};
}

static inline void be_use_column(be_intake *table, size_t column, be_schema_column plan) {
    table->columns[column].plan = plan;
    table->columns[column].is_taken = true;
    table->used[table->used_count++] = column;
}

be_status be_find_named_label(be_assignment *self);
void be_set_aside_row_names(be_assignment *self);
be_status be_assign_as_before(be_assignment *self);

#endif
