/* Tells the format of a file of samples, and reads arrays. */
#include "base/number.h"
#include "stream/array.h"
#include "table/foreign.h"
#include "table/intake.h"
#include "table/label_file.h"
#include "table/sparse.h"

#include <math.h>

enum { ENOUGH_TO_JUDGE = 20, FEW_CLASSES = 10 };

typedef struct reader {
    be_samples_recipe recipe;
    be_samples *layout;
    be_intake table;
    be_sheet sheet;
    be_label_file label_file;
    be_buffer floats;
    be_text *cells;
    double *numbers;
} reader;

static be_status take_array_rows(reader *self, const be_array *array) {
    BE_TRY(be_array_read_floats(array, &self->floats));
    BE_TRY(BE_NEW(self->cells, array->columns));
    BE_TRY(BE_NEW(self->numbers, array->columns));
    for (size_t row = 0; row < array->rows; row++) {
        for (size_t i = 0; i < array->columns; i++)
            self->numbers[i] = ((const float *)self->floats.data)[row * array->columns + i];
        self->table.line = row + 1;
        BE_TRY(be_intake_row(&self->table, self->cells, array->columns, self->numbers));
    }
    return be_intake_finish(&self->table);
}

static be_status read_array(reader *self) {
    const be_samples_recipe *recipe = &self->recipe;
    be_intake *table = &self->table;
    be_array array;
    BE_TRY(be_array_open(self->sheet.lines.stream, &array));
    if (array.axes > 2 && !recipe->labels && !recipe->unlabelled)
        return BE_FAIL(BE_ERROR_INPUT, "%s: holds no labels; give --labels FILE", table->name);
    if (array.axes == 1 && recipe->like && array.rows == recipe->like->features) {
        array.columns = array.rows;
        array.rows = 1;
    }
    if (array.columns > BE_MAX_FEATURES)
        return BE_FAIL(BE_ERROR_INPUT, "%s: has over %d columns", table->name, BE_MAX_FEATURES);
    table->has_no_header_row = true;
    BE_TRY(be_intake_begin(table, array.columns, NULL));
    if (table->used_count < array.columns || recipe->categorical_columns || table->kept_count > 0 ||
        table->missing.strings.count > 0 ||
        (table->expected && table->expected->categories.count > 0))
        return take_array_rows(self, &array);
    BE_TRY(be_array_read_floats(&array, &table->samples->values));
    table->samples->shown.features = array.columns;
    table->rows = array.rows;
    return be_intake_report(table);
}

static be_status read_file(reader *self) {
    be_lines *lines = &self->sheet.lines;
    be_bytes head;
    if (!lines->stream)
        BE_TRY(be_stream_open(self->recipe.path, &lines->stream));
    self->table.name = lines->stream->name;
    BE_TRY(be_stream_peek(lines->stream, BE_STREAM_WINDOW, &head));
    if (be_is_array(head))
        return read_array(self);
    BE_TRY(be_refuse_foreign_table(self->table.name, head));
    if (!self->table.needs_numbers)
        BE_TRY(be_stream_decode(&lines->stream));
    BE_TRY(be_stream_peek(lines->stream, BE_STREAM_WINDOW, &head));
    if (be_is_svmlight(head))
        return be_read_sparse_samples(&self->recipe, lines, self->table.samples);
    BE_TRY(be_is_arff(head) ? be_read_arff(&self->table, lines)
                            : be_read_delimited(&self->table, &self->sheet));
    return be_intake_finish(&self->table);
}

static be_status add_labels_from_file(reader *self) {
    be_intake *table = &self->table;
    be_label_file *file = &self->label_file;
    be_owned_samples *samples = table->samples;
    file->expected_count = samples->values.size / sizeof(float) / samples->shown.features;
    if (table->label_rows.size > 0) {
        be_note("%s: its %zu labels are matched by id with the %zu rows of %s",
                file->sheet.lines.stream->name, file->texts.count, table->rows, table->name);
        BE_TRY(be_label_file_arrange(file, table->label_rows.data, table->rows));
    }
    return be_labels_add_file(&samples->labels, file);
}

static be_status warn_of_labels(const reader *self) {
    const be_labels *labels = &self->table.samples->labels;
    const char *name = self->recipe.labels ? self->recipe.labels : self->table.name;
    size_t count = be_labels_count(labels), classes = labels->classes.strings.count, fractions = 0;
    for (size_t i = 0; i < classes; i++) {
        const char *label = be_strings_get(&labels->classes.strings, i);
        double value;
        fractions += be_parse_real(label, strlen(label), &value) && value != floor(value);
    }
    if (count >= ENOUGH_TO_JUDGE && (2 * classes > count || fractions > FEW_CLASSES))
        be_note("%s: has %zu classes in %zu rows; if those are not the labels, give --label-column "
                "or --labels",
                name, classes, count);
    if (labels->merged[0])
        be_note("%s: the label '%s' is one class with another spelling of the same number", name,
                labels->merged);
    return be_warn_of_misspellings(name, "classes", &labels->classes.strings);
}

static be_status read_all(reader *self, const be_samples_recipe *given) {
    be_samples_recipe *recipe = &self->recipe;
    BE_TRY(be_adopt_struct(recipe, sizeof *recipe, given, "be_samples_recipe"));
    if (!recipe->path && !recipe->frame)
        return BE_FAIL(BE_ERROR_ARGUMENT, "the samples' recipe has no path");
    if (recipe->decimal_mark && !strchr(".,", recipe->decimal_mark))
        return BE_FAIL(BE_ERROR_ARGUMENT, "the decimal mark must be a point or a comma");
    if (recipe->like) {
        be_samples like;
        BE_TRY(be_samples_adopt(&like, recipe->like));
        /* A file's names are matched with those of a copy, which has them in UTF-8. */
        BE_TRY(be_samples_copy_layout(&like, &self->layout));
        recipe->like = self->layout;
    }
    BE_TRY(be_samples_create(recipe->like, &self->table.samples));
    be_owned_samples *samples = self->table.samples;
    if (recipe->labels && !recipe->unlabelled) {
        self->table.label_file = &self->label_file;
        BE_TRY(be_label_file_read(&self->label_file, recipe->labels));
    }
    if (recipe->frame) {
        self->table.name = recipe->path ? recipe->path : "the frame";
        BE_TRY(be_read_frame(&self->table));
        BE_TRY(be_intake_finish(&self->table));
    } else {
        BE_TRY(read_file(self));
    }
    samples->labels.are_literal = recipe->missing != NULL;
    if (self->table.label_file)
        BE_TRY(add_labels_from_file(self));
    if (recipe->like)
        return BE_OK;
    /* A program from before schemas gets one only if its samples cannot do without. */
    if (given->size <= offsetof(be_samples_recipe, frame) && samples->shown.schema &&
        samples->shown.schema->categories.count == 0 && samples->filled.size == 0) {
        be_schema_release(samples->shown.schema);
        samples->shown.schema = NULL;
    }
    BE_TRY(warn_of_labels(self));
    return be_labels_sort(&samples->labels);
}

be_status be_samples_read_stream(const be_samples_recipe *recipe, be_stream *stream,
                                 bool may_lack_columns, be_samples **samples) {
    reader self = {.sheet.lines.stream = stream,
                   .table.needs_numbers = stream != NULL,
                   .table.may_lack_columns = may_lack_columns};
    self.table.recipe = &self.recipe;
    be_status status = read_all(&self, recipe);
    be_intake_free(&self.table);
    be_samples_destroy(self.layout);
    be_sheet_close(&self.sheet);
    be_label_file_close(&self.label_file);
    be_buffer_free(&self.floats);
    free(self.cells);
    free(self.numbers);
    return be_samples_finish(self.table.samples, status, samples);
}

be_status be_samples_read(const be_samples_recipe *recipe, be_samples **samples) {
    BE_REQUIRE(samples);
    return be_samples_read_stream(recipe, NULL, false, samples);
}
