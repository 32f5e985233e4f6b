/* Samples from LIBSVM's format, held in full. */
#include "table/samples.h"
#include "table/sparse.h"

typedef struct reader {
    const be_samples_recipe *recipe;
    be_owned_samples *samples;
    const char *name;
    be_buffer entries;
} reader;

static be_status take_label(void *user, const be_lines *lines, be_text label) {
    reader *self = user;
    if (self->recipe->labels || self->recipe->unlabelled)
        return BE_OK;
    be_status status = be_labels_add(&self->samples->labels, label);
    return status == BE_ERROR_INPUT
               ? be_fail_in_cell(self->name, lines->number, 0, be_text_of(""), be_last_error())
               : status;
}

static be_status take_entry(void *user, const be_lines *lines, be_sparse_entry entry) {
    reader *self = user;
    const be_sparse_entry *last =
        self->entries.size ? (const be_sparse_entry *)be_buffer_end(&self->entries) - 1 : NULL;
    if (last && last->row == entry.row && last->column >= entry.column)
        return BE_FAIL_AT(lines, "index %u follows %u; indices must rise", entry.column,
                          last->column);
    return be_buffer_append(&self->entries, &entry, sizeof entry);
}

static be_status settle_base(const reader *self, be_sparse_shape shape, size_t *base) {
    const be_samples *like = self->recipe->like;
    be_choice from_zero = self->recipe->indices_from_zero;
    *base = from_zero != BE_AUTO      ? from_zero == BE_NO
            : like && like->is_sparse ? like->first_index
                                      : shape.first_column;
    /* Either base is possible if the index that only the other has is absent. */
    if (from_zero != BE_AUTO || !like || *base == 0 || shape.columns > like->features)
        return BE_OK;
    if (like->is_sparse && shape.first_column == 0)
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: has indices from 0, but training had them from 1; give --index-base 0 "
                       "or --index-base 1",
                       self->name);
    if (!like->is_sparse)
        be_note("%s: has neither index 0 nor %zu, and is taken to count from 1; if it counts from "
                "0, as scikit-learn's files do, give --index-base 0",
                self->name, like->features);
    return BE_OK;
}

static be_status fill_from_entries(reader *self, size_t rows, size_t base) {
    const be_samples *like = self->recipe->like;
    size_t features = self->samples->shown.features, unknown = 0;
    BE_TRY(be_samples_allocate(self->samples, self->name, rows));
    float *values = memset(self->samples->values.data, 0, self->samples->values.size);
    const be_sparse_entry *entries = self->entries.data;
    for (size_t i = 0; i < self->entries.size / sizeof *entries; i++) {
        size_t feature = entries[i].column - base;
        if (feature < features)
            values[entries[i].row * features + feature] = entries[i].value;
        else if (like && like->is_sparse)
            unknown++;
        else
            return BE_FAIL(BE_ERROR_INPUT,
                           "%s: row %u: has index %u, but training %s %zu features, from %zu",
                           self->name, entries[i].row + 1, entries[i].column, like ? "had" : "has",
                           features, base);
    }
    if (unknown > 0)
        be_note("%s: ignoring %zu value%s whose index training never had", self->name, unknown,
                be_plural(unknown));
    if (!self->recipe->quiet)
        be_note("%s: %zu row%s of LIBSVM; %zu features, numbered from %zu", self->name, rows,
                be_plural(rows), features, base);
    return BE_OK;
}

static be_status read_rows(reader *self, be_lines *lines) {
    const be_samples_recipe *recipe = self->recipe;
    if (recipe->label_column || recipe->ignored_columns || recipe->categorical_columns ||
        recipe->kept_columns || recipe->missing || recipe->header == BE_YES)
        return BE_FAIL(BE_ERROR_ARGUMENT, "%s: is a LIBSVM file, which has no columns to name",
                       self->name);
    be_sparse_shape shape;
    size_t base;
    BE_TRY(be_read_svmlight(lines, &(be_sparse_sink){take_label, take_entry, self}, &shape));
    BE_TRY(settle_base(self, shape, &base));
    be_samples *shown = &self->samples->shown;
    if (!recipe->like) {
        shown->features = shape.columns - be_min(base, shape.columns);
        shown->is_sparse = true;
        shown->first_index = base;
    }
    return fill_from_entries(self, shape.rows, base);
}

be_status be_read_sparse_samples(const be_samples_recipe *recipe, be_lines *lines,
                                 be_owned_samples *samples) {
    reader self = {recipe, samples, .name = lines->stream->name};
    be_status status = read_rows(&self, lines);
    be_buffer_free(&self.entries);
    return status;
}
