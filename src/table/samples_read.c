/* Tells the format of a file of samples, and reads the binary and the sparse ones. */
#include "base/number.h"
#include "stream/array.h"
#include "table/samples.h"
#include "table/sparse.h"

#include <string.h>

typedef struct reader {
    be_samples_recipe recipe;
    be_samples *layout;
    be_owned_samples *samples;
    be_sheet sheet;
    be_columns columns;
    be_buffer raw; /* An array's floats, or a sparse file's entries. */
} reader;

static be_status take_array_row(reader *self, const float *row, size_t number) {
    const be_columns *columns = &self->columns;
    size_t features = self->samples->shown.features;
    be_buffer *values = &self->samples->values;
    BE_TRY(be_buffer_reserve(values, features * sizeof *row));
    for (size_t i = 0; i < features; i++)
        ((float *)be_buffer_end(values))[i] = row[columns->features[i]];
    values->size += features * sizeof *row;
    if (columns->label == columns->width)
        return BE_OK;
    char label[32];
    be_format(label, sizeof label, "%.8g", (double)row[columns->label]);
    be_status status = be_labels_add(&self->samples->labels, be_text_of(label));
    return status == BE_OK ? BE_OK
                           : be_fail(status, "%s: row %zu, column %zu: %s", self->recipe.path,
                                     number, columns->label + 1, be_last_error());
}

static be_status read_array(reader *self) {
    be_array array;
    BE_TRY(be_array_open(self->sheet.lines.stream, &array));
    const char *name = array.stream->name;
    if (array.axes > 2 && !self->recipe.labels && !self->recipe.unlabelled)
        return BE_FAIL(BE_ERROR_INPUT, "%s: holds no labels; give --labels FILE", name);
    if (array.axes == 1 && self->recipe.like && array.rows == self->layout->features) {
        array.columns = array.rows;
        array.rows = 1;
    }
    if (array.columns > BE_MAX_FEATURES)
        return BE_FAIL(BE_ERROR_INPUT, "%s: has over %d columns", name, BE_MAX_FEATURES);
    be_status status =
        be_columns_assign(&self->recipe, NULL, array.columns, self->samples, &self->columns);
    if (status != BE_OK)
        return be_fail(status, "%s: %s", name, be_last_error());
    if (self->samples->shown.features == array.columns)
        return be_array_read_floats(&array, &self->samples->values);
    BE_TRY(be_array_read_floats(&array, &self->raw));
    for (size_t row = 0; row < array.rows; row++)
        BE_TRY(take_array_row(self, (float *)self->raw.data + row * array.columns, row + 1));
    return BE_OK;
}

static be_status take_label(void *user, const be_lines *lines, be_text label) {
    reader *self = user;
    if (self->recipe.labels || self->recipe.unlabelled)
        return BE_OK;
    be_status status = be_labels_add(&self->samples->labels, label);
    return status == BE_OK ? BE_OK
                           : be_fail(status, "%s: row %zu, column 1: %s", lines->stream->name,
                                     lines->number, be_last_error());
}

static be_status take_entry(void *user, const be_lines *lines, be_sparse_entry entry) {
    reader *self = user;
    const be_sparse_entry *last =
        self->raw.size ? (const be_sparse_entry *)be_buffer_end(&self->raw) - 1 : NULL;
    if (last && last->row == entry.row && last->column >= entry.column)
        return BE_FAIL_AT(lines, "index %u follows %u; indices must rise", entry.column,
                          last->column);
    return be_buffer_append(&self->raw, &entry, sizeof entry);
}

static be_status fill_from_entries(reader *self, size_t rows, size_t first_index) {
    size_t features = self->samples->shown.features, unknown = 0;
    const char *name = self->sheet.lines.stream->name;
    if (features == 0 || features > BE_MAX_FEATURES || rows * features > BE_MAX_ARRAY_VALUES)
        return BE_FAIL(BE_ERROR_INPUT, "%s: %zu samples of %zu features cannot be held in full",
                       name, rows, features);
    be_buffer *values = &self->samples->values;
    BE_TRY(be_buffer_reserve(values, rows * features * sizeof(float)));
    values->size = rows * features * sizeof(float);
    memset(values->data, 0, values->size);
    const be_sparse_entry *entries = self->raw.data;
    for (size_t i = 0; i < self->raw.size / sizeof *entries; i++) {
        size_t feature = entries[i].column - first_index;
        if (feature < features)
            ((float *)values->data)[entries[i].row * features + feature] = entries[i].value;
        else if (self->layout && self->layout->is_sparse)
            unknown++;
        else
            return BE_FAIL(BE_ERROR_INPUT,
                           "%s: row %u: has index %u, but training had %zu features", name,
                           entries[i].row + 1, entries[i].column, features);
    }
    if (unknown > 0)
        be_note("%s: ignoring %zu value%s whose index training never had", name, unknown,
                be_plural(unknown));
    return BE_OK;
}

static be_status read_sparse(reader *self) {
    be_sparse_shape shape;
    BE_TRY(be_read_svmlight(&self->sheet.lines, &(be_sparse_sink){take_label, take_entry, self},
                            &shape));
    be_samples *shown = &self->samples->shown;
    if (!self->recipe.like) {
        shown->features = shape.columns - be_min(shape.first_column, shape.columns);
        shown->is_sparse = true;
        shown->first_index = shape.first_column;
    }
    return fill_from_entries(self, shape.rows,
                             shown->is_sparse ? shown->first_index : shape.first_column);
}

static be_status read_values(reader *self) {
    const be_samples_recipe *recipe = &self->recipe;
    be_stream **stream = &self->sheet.lines.stream;
    be_bytes head;
    if (!*stream)
        BE_TRY(be_stream_open(recipe->path, stream));
    BE_TRY(be_stream_peek(*stream, BE_STREAM_WINDOW, &head));
    if (be_is_array(head))
        return read_array(self);
    if (be_bytes_start_with(head, "PK\3\4", 4))
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: is a zip file, as .xlsx and .npz are; save the table as "
                       "CSV or .npy",
                       recipe->path);
    BE_TRY(be_stream_decode(stream));
    BE_TRY(be_stream_peek(*stream, BE_STREAM_WINDOW, &head));
    if (!be_is_svmlight(head))
        return be_samples_read_sheet(recipe, &self->sheet, self->samples);
    if (recipe->label_column || recipe->ignored_columns || recipe->header == BE_YES)
        return BE_FAIL(BE_ERROR_ARGUMENT, "%s: is a LIBSVM file, which has no columns to name",
                       recipe->path);
    return read_sparse(self);
}

static be_status read_all(reader *self, const be_samples_recipe *given) {
    be_samples_recipe *recipe = &self->recipe;
    BE_TRY(be_adopt_struct(recipe, sizeof *recipe, given, "be_samples_recipe"));
    if (!recipe->path)
        return BE_FAIL(BE_ERROR_ARGUMENT, "the samples' recipe has no path");
    if (recipe->like) {
        be_samples like;
        BE_TRY(be_samples_adopt(&like, recipe->like));
        /* A file's names are matched with those of a copy, which has them in UTF-8. */
        BE_TRY(be_samples_copy_layout(&like, &self->layout));
        recipe->like = self->layout;
    }
    BE_TRY(be_samples_create(recipe->like, &self->samples));
    BE_TRY(read_values(self));
    be_owned_samples *samples = self->samples;
    if (recipe->labels && !recipe->unlabelled)
        BE_TRY(be_labels_read(&samples->labels, recipe->labels,
                              samples->values.size / sizeof(float) / samples->shown.features));
    return recipe->like ? BE_OK : be_labels_sort(&samples->labels);
}

be_status be_samples_read_stream(const be_samples_recipe *recipe, be_stream *stream,
                                 be_samples **samples) {
    reader self = {.sheet.lines.stream = stream};
    be_status status = read_all(&self, recipe);
    be_samples_destroy(self.layout);
    be_sheet_close(&self.sheet);
    be_buffer_free(&self.raw);
    free(self.columns.features);
    return be_samples_finish(self.samples, status, samples);
}

be_status be_samples_read(const be_samples_recipe *recipe, be_samples **samples) {
    BE_REQUIRE(samples);
    return be_samples_read_stream(recipe, NULL, samples);
}
