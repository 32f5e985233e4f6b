/* The detector's model, and its file. */
#include "eyes/model.h"

#include <stdalign.h>

void be_scorer_set(be_scorer *scorer, be_glvq_model *model) {
    be_glvq_model_destroy(scorer->model);
    scorer->model = model;
    for (size_t i = 0; model && i < model->weights.rows; i++) {
        const float *row = model->weights.values + i * model->weights.stride;
        scorer->squares[i] = be_kernels_active()->dot(row, row, model->weights.columns);
    }
}

void be_scorer_score(const be_scorer *scorer, float (*vectors)[BE_GRADIENT_FEATURES], size_t count,
                     float *scores) {
    const be_kernels *kernels = be_kernels_active();
    const be_glvq_model *model = scorer->model;
    size_t rows = model->weights.rows, others = model->class_starts[BE_WANTED];
    alignas(BE_CACHE_LINE) float scaled[BE_WINDOWS_AT_ONCE][BE_GRADIENT_FEATURES];
    const float *starts[BE_WINDOWS_AT_ONCE];
    alignas(BE_CACHE_LINE) float products[BE_WINDOWS_AT_ONCE * BE_COUNT(scorer->squares)];
    for (size_t i = 0; i < count; i++) {
        be_scaling_apply(&model->scaling, vectors[i], scaled[i]);
        starts[i] = scaled[i];
    }
    kernels->products(&model->weights, starts, count, products, NULL);
    for (size_t i = 0; i < count; i++) {
        float *distances = products + i * be_tile_stride(rows);
        kernels->expand_products(distances, scorer->squares,
                                 kernels->dot(scaled[i], scaled[i], BE_GRADIENT_FEATURES), rows);
        float other = distances[kernels->find_least(distances, others)];
        float wanted = distances[others + kernels->find_least(distances + others, rows - others)];
        scores[i] = other + wanted > 0 ? (other - wanted) / (other + wanted) : 0;
    }
}

static be_status write_model(const be_eye_model *model, be_writer *writer) {
    be_writer_section(writer, "screen", model->screen, sizeof model->screen);
    json_t *faces = be_glvq_model_store(model->faces.model, writer, "face.");
    json_t *eyes = be_glvq_model_store(model->eyes.model, writer, "eye.");
    json_t *meta = json_pack("{sfsoso}", "screen_threshold", (double)model->screen_threshold,
                             "faces", faces, "eyes", eyes);
    return be_writer_meta(writer, meta);
}

be_status be_eye_model_save(const be_eye_model *model, const char *path) {
    BE_REQUIRE(model, path);
    be_writer *writer;
    BE_TRY(be_writer_open(path, BE_KIND_EYE_MODEL, &writer));
    return be_writer_finish(writer, write_model(model, writer));
}

be_status be_eye_model_to_bytes(const be_eye_model *model, void **bytes, size_t *size) {
    BE_REQUIRE(bytes);
    *bytes = NULL;
    BE_REQUIRE(model, size);
    be_writer *writer;
    BE_TRY(be_writer_open_memory(BE_KIND_EYE_MODEL, &writer));
    return be_writer_take_bytes(writer, write_model(model, writer), bytes, size);
}

static be_status load_scorer(const be_container *file, const char *prefix, const char *key,
                             be_scorer *scorer) {
    be_glvq_model *model;
    BE_TRY(be_glvq_model_load(file, prefix, json_object_get(file->meta, key), &model));
    if (model->classes != 2 || model->scaling.features != BE_GRADIENT_FEATURES ||
        model->weights.rows > BE_COUNT(scorer->squares)) {
        be_glvq_model_destroy(model);
        return be_container_damaged(file, "a classifier has the wrong shape");
    }
    be_scorer_set(scorer, model);
    return BE_OK;
}

static be_status load(be_eye_model *model, const be_container *file) {
    const void *screen;
    BE_TRY(be_container_array(file, "screen", BE_GRADIENT_FEATURES, sizeof(float), &screen));
    memcpy(model->screen, screen, sizeof model->screen);
    model->screen_threshold =
        (float)json_number_value(json_object_get(file->meta, "screen_threshold"));
    BE_TRY(load_scorer(file, "face.", "faces", &model->faces));
    return load_scorer(file, "eye.", "eyes", &model->eyes);
}

/* Takes the file over. */
static be_status read_model(be_container *file, be_eye_model **model) {
    be_status status = BE_NEW(*model, 1);
    if (status == BE_OK)
        status = load(*model, file);
    be_container_close(file);
    if (status != BE_OK) {
        be_eye_model_destroy(*model);
        *model = NULL;
    }
    return status;
}

be_status be_eye_model_open(const char *path, be_eye_model **model) {
    BE_REQUIRE(model);
    *model = NULL;
    BE_REQUIRE(path);
    be_container *file;
    BE_TRY(be_container_open(path, BE_KIND_EYE_MODEL, &file));
    return read_model(file, model);
}

be_status be_eye_model_from_bytes(const void *bytes, size_t size, be_eye_model **model) {
    BE_REQUIRE(model);
    *model = NULL;
    BE_REQUIRE(bytes);
    be_container *file;
    BE_TRY(be_container_from_bytes(bytes, size, "the model in memory", BE_KIND_EYE_MODEL, &file));
    return read_model(file, model);
}

void be_eye_model_destroy(be_eye_model *model) {
    if (!model)
        return;
    be_glvq_model_destroy(model->faces.model);
    be_glvq_model_destroy(model->eyes.model);
    free(model);
}

const be_glvq_model *be_eye_model_classifier(const be_eye_model *model) {
    return model ? model->eyes.model : NULL;
}
