#include "table/schema.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

be_status be_schema_create(size_t width, be_schema **schema) {
    BE_TRY(BE_NEW(*schema, 1));
    atomic_init(&(*schema)->users, 1);
    (*schema)->width = width;
    return BE_NEW((*schema)->columns, width);
}

be_status be_schema_of_features(const be_samples *samples, be_schema **schema) {
    BE_TRY(be_schema_create(samples->features, schema));
    (*schema)->features = samples->features;
    for (size_t i = 0; i < samples->features; i++) {
        (*schema)->columns[i] = (be_schema_column){BE_NUMBERS, 0, NAN};
        if (samples->feature_names)
            BE_TRY(be_strings_add(&(*schema)->names, samples->feature_names[i],
                                  strlen(samples->feature_names[i])));
    }
    return BE_OK;
}

const be_schema *be_schema_share(const be_schema *schema) {
    if (schema)
        atomic_fetch_add(&((be_schema *)schema)->users, 1);
    return schema;
}

void be_schema_release(const be_schema *schema) {
    be_schema *self = (be_schema *)schema;
    if (!self || atomic_fetch_sub(&self->users, 1) > 1)
        return;
    free(self->columns);
    be_strings_free(&self->names);
    be_strings_free(&self->categories);
    be_strings_free(&self->missing);
    free(self);
}

static const char *const LISTS[] = {"headings", "categories", "missing"};

void be_schema_store(const be_schema *schema, be_writer *writer, const char *prefix) {
    if (!schema)
        return;
    const be_strings *lists[] = {&schema->names, &schema->categories, &schema->missing};
    char name[BE_NAME_SIZE];
    be_format(name, sizeof name, "%scolumns", prefix);
    be_writer_section(writer, name, schema->columns, schema->width * sizeof *schema->columns);
    for (size_t i = 0; i < BE_COUNT(lists); i++) {
        be_format(name, sizeof name, "%s%s", prefix, LISTS[i]);
        be_writer_section(writer, name, lists[i]->text.data, lists[i]->text.size);
    }
}

static be_status load_list(const be_container *file, const char *name, be_strings *list) {
    const void *bytes;
    size_t size;
    BE_TRY(be_container_section(file, name, 1, &bytes, &size));
    for (size_t at = 0, length; at < size; at += length + 1) {
        length = strnlen((const char *)bytes + at, size - at);
        BE_TRY(be_strings_add(list, (const char *)bytes + at, length));
    }
    return BE_OK;
}

static bool is_consistent(const be_schema *schema) {
    size_t numbers = 0, categories = 0;
    for (size_t i = 0; i < schema->width; i++) {
        be_schema_column column = schema->columns[i];
        bool has_fill = column.fill >= 0 && column.fill < (float)column.categories;
        if (column.role > BE_CATEGORIES || isinf(column.fill) ||
            (column.role == BE_CATEGORIES ? !has_fill : column.categories > 0) ||
            column.categories > BE_MAX_CATEGORIES)
            return false;
        numbers += column.role == BE_NUMBERS;
        categories += column.categories;
    }
    return numbers + categories == schema->features && categories == schema->categories.count &&
           (schema->names.count == 0 || schema->names.count == schema->width);
}

be_status be_schema_load(const be_container *file, const char *prefix, size_t features,
                         const be_schema **schema) {
    char name[BE_NAME_SIZE];
    const void *columns;
    size_t width;
    *schema = NULL;
    be_format(name, sizeof name, "%scolumns", prefix);
    if (be_container_section(file, name, 1, &columns, &width) != BE_OK) {
        be_clear_error();
        return BE_OK;
    }
    width /= sizeof(be_schema_column);
    be_schema *self;
    be_status status = be_schema_create(width, &self);
    *schema = self;
    BE_TRY(status);
    memcpy(self->columns, columns, width * sizeof *self->columns);
    self->features = features;
    be_strings *lists[] = {&self->names, &self->categories, &self->missing};
    for (size_t i = 0; i < BE_COUNT(lists); i++) {
        be_format(name, sizeof name, "%s%s", prefix, LISTS[i]);
        BE_TRY(load_list(file, name, lists[i]));
    }
    return is_consistent(self) ? BE_OK
                               : be_container_damaged(file, "its columns do not fit its features");
}
