/* A model's file; docs/file-formats.md gives the layout. */
#include "base/json.h"
#include "base/number.h"
#include "glvq/model.h"

#include <float.h>
#include <math.h>
#include <string.h>

static void store_section(be_writer *writer, const char *prefix, const char *name,
                          const void *bytes, size_t size) {
    char full[BE_NAME_SIZE];
    be_format(full, sizeof full, "%s%s", prefix, name);
    be_writer_section(writer, full, bytes, size);
}

static void store_rows(be_writer *writer, const char *prefix, const char *name,
                       const be_matrix *rows, size_t features) {
    store_section(writer, prefix, name, NULL, 0);
    for (size_t row = 0; row < rows->rows; row++)
        be_writer_append(writer, rows->values + row * rows->stride, features * sizeof(float));
}

/* For `info`: the largest relevances by name, in per cent. */
static json_t *list_most_relevant(const be_glvq_model *model) {
    enum { LISTED = 10 };
    const be_samples *shown = be_glvq_model_prototypes(model);
    float *shares = be_allocate(shown->features, sizeof *shares);
    json_t *list = json_object();
    int failed = be_glvq_model_relevances(model, BE_ALL_CLASSES, shares) != BE_OK;
    for (size_t listed = 0; !failed && listed < be_min(LISTED, shown->features); listed++) {
        size_t best = 0;
        for (size_t i = 1; i < shown->features; i++)
            best = shares[i] > shares[best] ? i : best;
        char number[32];
        be_format(number, sizeof number, "feature %zu", best + 1);
        failed =
            json_object_set_new(list, shown->feature_names ? shown->feature_names[best] : number,
                                json_real(round(1e4 * shares[best]) / 100));
        shares[best] = -1;
    }
    free(shares);
    if (failed)
        json_decref(list);
    return failed ? NULL : list;
}

/* What format 2 adds to the distance. As Jansson does, it returns 0 for success. */
static int store_metric(const be_glvq_model *model, be_writer *writer, const char *prefix,
                        json_t *meta) {
    const be_metric *metric = &model->metric;
    size_t row_size = metric->features * sizeof(float);
    int failed = 0;
    if (model->scaling.is_within_classes) {
        store_section(writer, prefix, "knees", model->scaling.knees, row_size);
        failed |= json_object_set_new(meta, "within_classes", json_true());
    }
    if (metric->kind == BE_RELEVANCE_NONE)
        return failed;
    failed |= json_object_set_new(meta, "relevance", json_string(be_relevance_name(metric->kind)));
    store_rows(writer, prefix, "omega", &metric->rows, metric->features);
    store_section(writer, prefix, "variances", model->variances, row_size);
    failed |= json_object_set_new(meta, "rank", json_integer((json_int_t)metric->rank));
    return failed | json_object_set_new(meta, "most_relevant", list_most_relevant(model));
}

json_t *be_glvq_model_store(const be_glvq_model *model, be_writer *writer, const char *prefix) {
    const be_samples *shown = be_glvq_model_prototypes(model);
    const be_buffer *names = &model->prototypes->feature_names.text;
    size_t row_size = shown->features * sizeof(float);
    be_schema_store(shown->schema, writer, prefix);
    store_section(writer, prefix, "names", names->data, names->size);
    store_section(writer, prefix, "offsets", model->scaling.offsets, row_size);
    store_section(writer, prefix, "scales", model->scaling.scales, row_size);
    store_rows(writer, prefix, "weights", &model->weights, shown->features);
    json_t *classes = json_array(), *counts = json_array();
    int failed = 0;
    for (size_t c = 0; c < model->classes; c++) {
        failed |= json_array_append_new(classes, json_string(shown->class_names[c]));
        failed |= json_array_append_new(
            counts, json_integer(model->class_starts[c + 1] - model->class_starts[c]));
    }
    json_t *meta =
        json_pack("{sIsososbs{ss?sIsbsI}so}", "features", (json_int_t)shown->features, "classes",
                  classes, "prototypes", counts, "standardized", model->scaling.is_standardized,
                  "layout", "label_name", shown->label_name, "label_column",
                  (json_int_t)shown->label_column, "sparse", shown->is_sparse, "first_index",
                  (json_int_t)shown->first_index, "training", json_deep_copy(model->training));
    if (model->sharpness > 0)
        failed |= json_object_set_new(meta, "sharpness", json_real(model->sharpness));
    failed |= store_metric(model, writer, prefix, meta);
    if (failed)
        json_decref(meta);
    return failed ? NULL : meta;
}

static be_status write_model(const be_glvq_model *model, be_writer *writer) {
    return be_writer_meta(writer, be_glvq_model_store(model, writer, ""));
}

be_status be_glvq_model_save(const be_glvq_model *model, const char *path) {
    BE_REQUIRE(model, path);
    be_writer *writer;
    BE_TRY(be_writer_open(path, BE_KIND_GLVQ_MODEL, &writer));
    return be_writer_finish(writer, write_model(model, writer));
}

be_status be_glvq_model_to_bytes(const be_glvq_model *model, void **bytes, size_t *size) {
    BE_REQUIRE(bytes);
    *bytes = NULL;
    BE_REQUIRE(model, size);
    be_writer *writer;
    BE_TRY(be_writer_open_memory(BE_KIND_GLVQ_MODEL, &writer));
    return be_writer_take_bytes(writer, write_model(model, writer), bytes, size);
}

typedef struct loader {
    const be_container *file;
    const char *prefix;
    json_t *classes, *counts, *training;
    int is_standardized;
    be_samples like;
    const char **names; /* Of the classes, then the features. */
} loader;

static be_status read_description(loader *self, json_t *meta) {
    json_int_t features, label_column, first_index;
    json_t *label_name;
    int is_sparse;
    if (json_unpack(meta, "{sIsososbs{sosIsbsI}so}", "features", &features, "classes",
                    &self->classes, "prototypes", &self->counts, "standardized",
                    &self->is_standardized, "layout", "label_name", &label_name, "label_column",
                    &label_column, "sparse", &is_sparse, "first_index", &first_index, "training",
                    &self->training) != 0 ||
        features < 1 || features > BE_MAX_FEATURES || json_array_size(self->classes) < 2 ||
        json_array_size(self->classes) > BE_MAX_CLASSES)
        return be_container_damaged(self->file, "its description is incomplete");
    self->like = (be_samples){.features = (size_t)features,
                              .classes = json_array_size(self->classes),
                              .label_name = json_string_value(label_name),
                              .label_column = (size_t)label_column,
                              .is_sparse = is_sparse,
                              .first_index = first_index != 0};
    return BE_OK;
}

static be_status read_names(loader *self) {
    be_samples *like = &self->like;
    BE_TRY(BE_NEW(self->names, like->classes + like->features));
    like->class_names = self->names;
    for (size_t c = 0; c < like->classes; c++)
        if (!(self->names[c] = json_string_value(json_array_get(self->classes, c))))
            return be_container_damaged(self->file, "a class has no name");
    char section[BE_NAME_SIZE];
    const void *bytes;
    size_t size;
    be_format(section, sizeof section, "%snames", self->prefix);
    BE_TRY(be_container_section(self->file, section, 1, &bytes, &size));
    like->feature_names = size > 0 ? self->names + like->classes : NULL;
    for (size_t i = 0, at = 0; size > 0 && i < like->features; i++) {
        const char *name = (const char *)bytes + at, *end = memchr(name, 0, size - at);
        if (!end)
            return be_container_damaged(self->file, "a feature has no name");
        self->names[like->classes + i] = name;
        at += (size_t)(end - name) + 1;
    }
    return be_schema_load(self->file, self->prefix, like->features, &like->schema);
}

static be_status find_floats(const loader *self, const char *name, size_t rows,
                             const float **values) {
    char section[BE_NAME_SIZE];
    const void *bytes;
    size_t count = rows * self->like.features;
    be_format(section, sizeof section, "%s%s", self->prefix, name);
    BE_TRY(be_container_array(self->file, section, count, sizeof(float), &bytes));
    *values = bytes;
    for (size_t i = 0; i < count; i++)
        if (!isfinite((*values)[i]))
            return be_container_damaged(self->file, "a value is not finite");
    return BE_OK;
}

static void pad_rows(const be_matrix *rows, const float *values, size_t features) {
    for (size_t row = 0; row < rows->rows; row++)
        memcpy(rows->values + row * rows->stride, values + row * features,
               features * sizeof(float));
}

static be_status read_knees(const loader *self, be_scaling *scaling) {
    const float *knees;
    BE_TRY(find_floats(self, "knees", 1, &knees));
    memcpy(scaling->knees, knees, scaling->features * sizeof *knees);
    for (size_t i = 0; i < scaling->features; i++)
        scaling->has_knees |= knees[i] > 0;
    scaling->is_within_classes = true;
    return BE_OK;
}

static be_status read_metric(const loader *self, const json_t *meta, be_glvq_model *model) {
    if (be_flag_at(meta, "within_classes"))
        BE_TRY(read_knees(self, &model->scaling));
    be_relevance kind = BE_RELEVANCE_NONE;
    while (json_object_get(meta, "relevance") && be_relevance_name(kind) &&
           strcmp(be_relevance_name(kind), be_text_at(meta, "relevance")) != 0)
        kind++;
    if (kind == BE_RELEVANCE_NONE)
        return BE_OK;
    size_t features = self->like.features, rank = be_count_at(meta, "rank");
    if (!be_relevance_name(kind) || rank < 1 || rank > features)
        return be_container_damaged(self->file, "its metric is unknown");
    const float *omega, *variances;
    BE_TRY(find_floats(self, "omega", be_metric_rows(kind, model->classes, rank), &omega));
    BE_TRY(find_floats(self, "variances", 1, &variances));
    BE_TRY(be_glvq_model_add_metric(model, kind, rank));
    pad_rows(&model->metric.rows, omega, features);
    memcpy(model->variances, variances, features * sizeof *variances);
    return BE_OK;
}

static be_status read_values(const loader *self, be_glvq_model *model) {
    for (size_t c = 0; c < model->classes; c++) {
        json_int_t count = json_integer_value(json_array_get(self->counts, c));
        if (count < 1 || count > BE_GLVQ_MAX_PROTOTYPES - model->class_starts[c])
            return be_container_damaged(self->file, "a count of prototypes is out of range");
        model->class_starts[c + 1] = model->class_starts[c] + (uint32_t)count;
    }
    size_t features = self->like.features, rows = model->class_starts[model->classes];
    const float *offsets, *scales, *weights;
    BE_TRY(find_floats(self, "offsets", 1, &offsets));
    BE_TRY(find_floats(self, "scales", 1, &scales));
    BE_TRY(find_floats(self, "weights", rows, &weights));
    BE_TRY(be_glvq_model_allocate(model));
    memcpy(model->scaling.offsets, offsets, features * sizeof(float));
    memcpy(model->scaling.scales, scales, features * sizeof(float));
    pad_rows(&model->weights, weights, features);
    model->scaling.is_standardized = self->is_standardized;
    model->training = json_incref(self->training);
    return BE_OK;
}

static be_status load(loader *self, json_t *meta, be_glvq_model **model) {
    BE_TRY(read_description(self, meta));
    BE_TRY(read_names(self));
    BE_TRY(be_glvq_model_create(&self->like, model));
    BE_TRY(read_values(self, *model));
    BE_TRY(read_metric(self, meta, *model));
    double sharpness = be_real_at(meta, "sharpness");
    if (sharpness <= 0 || sharpness > FLT_MAX)
        return be_container_damaged(self->file, "its sharpness is out of range");
    (*model)->sharpness = isnan(sharpness) ? 0 : sharpness;
    return be_glvq_model_seal(*model);
}

be_status be_glvq_model_load(const be_container *file, const char *prefix, json_t *meta,
                             be_glvq_model **model) {
    loader self = {.file = file, .prefix = prefix};
    *model = NULL;
    be_status status = load(&self, meta, model);
    free(self.names);
    be_schema_release(self.like.schema);
    if (status != BE_OK) {
        be_glvq_model_destroy(*model);
        *model = NULL;
    }
    return status;
}

/* Takes the file over. */
static be_status read_model(be_container *file, be_glvq_model **model) {
    be_status status = be_glvq_model_load(file, "", file->meta, model);
    be_container_close(file);
    return status;
}

be_status be_glvq_model_open(const char *path, be_glvq_model **model) {
    BE_REQUIRE(model);
    *model = NULL;
    BE_REQUIRE(path);
    be_container *file;
    BE_TRY(be_container_open(path, BE_KIND_GLVQ_MODEL, &file));
    return read_model(file, model);
}

be_status be_glvq_model_from_bytes(const void *bytes, size_t size, be_glvq_model **model) {
    BE_REQUIRE(model);
    *model = NULL;
    BE_REQUIRE(bytes);
    be_container *file;
    BE_TRY(be_container_from_bytes(bytes, size, "the model in memory", BE_KIND_GLVQ_MODEL, &file));
    return read_model(file, model);
}
