/* Makes the features from a table's cells, and records in a schema how. */
#include "table/intake.h"

#include "base/number.h"

#include <math.h>

static be_status name_feature(be_intake *self, size_t at, size_t place, const char *category) {
    char number[32];
    be_text name = be_intake_name(self, at);
    if (self->names.count == 0)
        name = (be_text){number, be_format(number, sizeof number, "f%zu", place)};
    be_buffer *text = &self->spelling;
    text->size = 0;
    BE_TRY(be_buffer_append(text, name.data, name.length));
    if (category) {
        BE_TRY(be_buffer_append(text, "=", 1));
        BE_TRY(be_buffer_append(text, category, strlen(category)));
    }
    return be_strings_add(&self->samples->feature_names, text->data, text->size);
}

static be_status list_categories(const be_column *column, be_schema *schema) {
    const char *names[BE_MAX_CATEGORIES] = {0};
    const be_words *words = column->words;
    for (size_t word = 0; word < words->texts.strings.count; word++)
        if (words->places[word] != BE_NOT_FOUND)
            names[words->places[word]] = be_strings_get(&words->texts.strings, word);
    for (size_t i = 0; i < BE_MAX_CATEGORIES && names[i]; i++)
        BE_TRY(be_strings_add(&schema->categories, names[i], strlen(names[i])));
    return BE_OK;
}

static be_status fill_schema(const be_intake *self, be_schema *schema) {
    for (size_t at = 0; at < self->width; at++) {
        const be_column *column = &self->columns[at];
        be_text name = be_intake_name(self, at);
        schema->columns[at] = column->plan;
        schema->features += (column->plan.role == BE_NUMBERS) + column->plan.categories;
        if (self->names.count > 0)
            BE_TRY(be_strings_add(&schema->names, name.data, name.length));
        if (column->plan.role == BE_CATEGORIES)
            BE_TRY(list_categories(column, schema));
    }
    for (size_t i = 0; i < self->missing.strings.count; i++) {
        const char *mark = be_strings_get(&self->missing.strings, i);
        BE_TRY(be_strings_add(&schema->missing, mark, strlen(mark)));
    }
    if (schema->features == 0)
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: no column is left for features, as each is empty or differs in most "
                       "rows; see --categorical",
                       self->name);
    return BE_OK;
}

static be_status record_layout(be_intake *self) {
    be_owned_samples *samples = self->samples;
    be_schema *schema = NULL;
    be_status status = be_schema_create(self->width, &schema);
    samples->shown.schema = schema;
    BE_TRY(status);
    BE_TRY(fill_schema(self, schema));
    samples->shown.features = schema->features;
    samples->shown.label_column = self->label < self->width ? self->label + 1 : 0;
    bool has_names = self->names.count > 0 || schema->categories.count > 0;
    for (size_t at = 0, place = 0, next = 0; has_names && at < self->width; at++) {
        be_schema_column plan = schema->columns[at];
        if (plan.role == BE_NUMBERS)
            BE_TRY(name_feature(self, at, place, NULL));
        for (size_t i = 0; i < plan.categories; i++)
            BE_TRY(name_feature(self, at, place, be_strings_get(&schema->categories, next++)));
        place += be_is_used(plan.role);
    }
    be_text label = be_intake_name(self, self->label);
    return be_buffer_append(&samples->label_name, label.data, label.length);
}

/* A category that has no feature leaves them all at 0. */
static void set_indicator(be_column *column, uint32_t code, float *features) {
    const uint32_t *places = column->words->places;
    uint32_t category = code == BE_MISSING          ? (uint32_t)column->plan.fill
                        : code == BE_UNCOUNTED_WORD ? BE_NOT_FOUND
                        : places                    ? places[code - BE_FIRST_WORD]
                                                    : code - BE_FIRST_WORD;
    memset(features, 0, column->plan.categories * sizeof *features);
    if (category < column->plan.categories)
        features[category] = 1;
    else
        column->words->unseen++;
}

static be_status encode_rows(be_intake *self, const float *cell, float *features) {
    for (size_t row = 0, place = 0; row < self->rows; row++) {
        for (size_t i = 0; i < self->used_count; i++, cell++) {
            be_column *column = &self->columns[self->used[i]];
            if (column->plan.role == BE_CATEGORIES) {
                set_indicator(column, be_code_of(*cell), features + place);
                for (size_t end = place + column->plan.categories; place < end; place++)
                    if (be_code_of(*cell) == BE_MISSING)
                        BE_TRY(be_buffer_append(&self->samples->filled, &place, sizeof place));
            } else if (column->plan.role == BE_NUMBERS) {
                if (isnan(*cell))
                    BE_TRY(be_buffer_append(&self->samples->filled, &place, sizeof place));
                features[place++] = isnan(*cell) ? column->plan.fill : *cell;
            }
        }
    }
    return BE_OK;
}

be_status be_intake_encode(be_intake *self) {
    be_owned_samples *samples = self->samples;
    if (!self->expected)
        BE_TRY(record_layout(self));
    bool is_plain = true, has_categories = false;
    for (size_t i = 0; i < self->used_count; i++) {
        const be_column *column = &self->columns[self->used[i]];
        is_plain &= column->plan.role == BE_NUMBERS && !column->words;
        has_categories |= column->plan.role == BE_CATEGORIES;
    }
    if (is_plain)
        return BE_OK;
    be_buffer cells = samples->values;
    if (!has_categories) { /* No feature lies past its cell, so they can share the memory. */
        samples->values.size = self->rows * samples->shown.features * sizeof(float);
        return encode_rows(self, cells.data, cells.data);
    }
    samples->values = (be_buffer){0};
    be_status status = be_samples_allocate(samples, self->name, self->rows);
    if (status == BE_OK)
        status = encode_rows(self, cells.data, samples->values.data);
    be_buffer_free(&cells);
    return status;
}
