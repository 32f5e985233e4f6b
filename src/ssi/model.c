/* A trained model, and its file. */
#include "ssi/model.h"

#include "base/hash.h"
#include "base/json.h"

#include <string.h>

enum { WORDS_AT_ONCE = 1024 };

const char *be_ssi_variant_name(be_ssi_variant variant) {
    return variant == BE_SSI_BASIC ? "basic" : variant == BE_SSI_SEARCH ? "search" : "full";
}

static be_status need_weights(const be_ssi_model *model) {
    return model->weights ? BE_OK
                          : BE_FAIL(BE_ERROR_ARGUMENT, "only rank 0 holds the trained model");
}

static bool has_two_variants(const be_ssi_model *model) {
    return model->variant == BE_SSI_FULL && model->search_weights;
}

static size_t search_bytes(const be_ssi_model *model) {
    return model->words * model->dimensions * sizeof *model->search_weights;
}

uint64_t be_ssi_model_digest(const be_ssi_model *model) {
    uint64_t seed = XXH3_64bits(&model->drop_read, sizeof model->drop_read);
    if (has_two_variants(model))
        seed = XXH3_64bits_withSeed(model->search_weights, search_bytes(model), seed);
    return XXH3_64bits_withSeed(model->weights,
                                be_ssi_model_rows(model) * model->dimensions * sizeof(float), seed);
}

static be_status write_model(const be_ssi_model *model, be_writer *writer) {
    BE_TRY(need_weights(model));
    be_writer_section(writer, "weights", model->weights,
                      be_ssi_model_rows(model) * model->dimensions * sizeof *model->weights);
    if (has_two_variants(model))
        be_writer_section(writer, "search_weights", model->search_weights, search_bytes(model));
    be_writer_section(writer, "terms", model->terms.data ? model->terms.data : "",
                      model->terms.length);
    return be_writer_meta(writer, json_deep_copy(model->meta));
}

be_status be_ssi_model_save(const be_ssi_model *model, const char *path) {
    BE_REQUIRE(model, path);
    be_writer *writer;
    BE_TRY(be_writer_open(path, BE_KIND_SSI_MODEL, &writer));
    return be_writer_finish(writer, write_model(model, writer));
}

be_status be_ssi_model_to_bytes(const be_ssi_model *model, void **bytes, size_t *size) {
    BE_REQUIRE(bytes);
    *bytes = NULL;
    BE_REQUIRE(model, size);
    be_writer *writer;
    BE_TRY(be_writer_open_memory(BE_KIND_SSI_MODEL, &writer));
    return be_writer_take_bytes(writer, write_model(model, writer), bytes, size);
}

static be_status load_terms(be_ssi_model *self) {
    const void *terms;
    size_t size, count = 0;
    BE_TRY(be_container_section(self->file, "terms", 1, &terms, &size));
    self->terms = (be_text){terms, size};
    for (size_t i = 0; i < size; i++)
        count += self->terms.data[i] == '\0';
    return size == 0 || (count == self->words && self->terms.data[size - 1] == '\0')
               ? BE_OK
               : be_container_damaged(self->file, "its words are out of place");
}

static be_status load(be_ssi_model *self) {
    self->meta = json_incref(self->file->meta);
    const char *variant, *vocabulary;
    json_int_t words, dimensions;
    if (json_unpack(self->meta, "{sssssIsIsF}", "variant", &variant, "vocabulary", &vocabulary,
                    "words", &words, "dimensions", &dimensions, "drop_read",
                    &self->drop_read) != 0 ||
        words < 1 || words >= BE_NOT_FOUND || dimensions < 1 || dimensions > BE_SSI_MAX_DIMENSIONS)
        return be_container_damaged(self->file, "its description is incomplete");
    self->variant = strcmp(variant, "basic") == 0    ? BE_SSI_BASIC
                    : strcmp(variant, "search") == 0 ? BE_SSI_SEARCH
                                                     : BE_SSI_FULL;
    if (strcmp(variant, be_ssi_variant_name(self->variant)) != 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s: is of the variant '%s', from a newer besteffort",
                       self->file->path, variant);
    for (size_t i = 0; self->variant == BE_SSI_FULL && i < BE_SIGNALS; i++) {
        double weight = be_real_at(json_object_get(self->meta, "signals"), BE_SIGNAL_NAMES[i]);
        if (!(fabs(weight) < 1e6))
            return be_container_damaged(self->file, "its description is incomplete");
        self->signal_weights[i] = (float)weight;
    }
    self->words = (size_t)words;
    self->dimensions = (size_t)dimensions;
    const void *weights;
    BE_TRY(be_container_array(self->file, "weights", be_ssi_model_rows(self) * self->dimensions,
                              sizeof *self->weights, &weights));
    self->weights = weights;
    bool adds_search = self->variant == BE_SSI_FULL && json_object_get(self->meta, "search");
    if (adds_search)
        BE_TRY(be_container_array(self->file, "search_weights", search_bytes(self), 1, &weights));
    self->search_weights = adds_search || self->variant == BE_SSI_SEARCH ? weights : NULL;
    double weight = be_real_at(json_object_get(self->meta, adds_search ? "search" : "training"),
                               "cosine_weight");
    if (self->search_weights && !(weight > 0 && weight < 1e6))
        return be_container_damaged(self->file, "its description is incomplete");
    self->cosine_weight = self->search_weights ? (float)weight : 0;
    return self->file->version > 1 ? load_terms(self) : BE_OK;
}

/* Takes the file over. */
static be_status read_model(be_container *file, be_ssi_model **model) {
    if (BE_NEW(*model, 1) != BE_OK) {
        be_container_close(file);
        return BE_ERROR_MEMORY;
    }
    (*model)->file = file;
    be_status status = load(*model);
    if (status != BE_OK) {
        be_ssi_model_destroy(*model);
        *model = NULL;
    }
    return status;
}

be_status be_ssi_model_open(const char *path, be_ssi_model **model) {
    BE_REQUIRE(model);
    *model = NULL;
    BE_REQUIRE(path);
    be_container *file;
    BE_TRY(be_container_open(path, BE_KIND_SSI_MODEL, &file));
    return read_model(file, model);
}

be_status be_ssi_model_from_bytes(const void *bytes, size_t size, be_ssi_model **model) {
    BE_REQUIRE(model);
    *model = NULL;
    BE_REQUIRE(bytes);
    be_container *file;
    BE_TRY(be_container_from_bytes(bytes, size, "the model in memory", BE_KIND_SSI_MODEL, &file));
    return read_model(file, model);
}

void be_ssi_model_destroy(be_ssi_model *model) {
    if (!model)
        return;
    json_decref(model->meta);
    be_container_close(model->file);
    free(model->trained_weights);
    free(model->trained_search_weights);
    be_buffer_free(&model->own_terms);
    free(model);
}

be_status be_ssi_model_narrow(be_ssi_model *model, be_ssi_variant variant) {
    BE_REQUIRE(model);
    if (!has_two_variants(model))
        return BE_OK;
    if (variant != BE_SSI_FULL && variant != BE_SSI_SEARCH)
        return BE_FAIL(BE_ERROR_ARGUMENT, "the model has the variants full and search");
    if (variant == BE_SSI_SEARCH) {
        json_t *changes = json_pack("{sssfsO}", "variant", "search", "drop_read", 0.0, "training",
                                    json_object_get(model->meta, "search"));
        if (json_object_update_new(model->meta, changes) != 0)
            return be_fail_memory();
        json_object_del(model->meta, "signals");
        model->variant = BE_SSI_SEARCH;
        model->weights = model->search_weights;
        model->drop_read = 0;
    } else {
        model->search_weights = NULL;
    }
    json_object_del(model->meta, "search");
    return BE_OK;
}

size_t be_ssi_model_dimensions(const be_ssi_model *model) {
    return model ? model->dimensions : 0;
}

size_t be_ssi_model_words(const be_ssi_model *model) {
    return model ? model->words : 0;
}

const float *be_ssi_word_vectors(const be_ssi_model *model, be_ssi_side side) {
    if (!model || !model->weights || (side != BE_SSI_DOCUMENT_SIDE && side != BE_SSI_QUERY_SIDE))
        return NULL;
    bool is_second_table = side == BE_SSI_QUERY_SIDE && model->variant == BE_SSI_FULL;
    return model->weights + (is_second_table ? model->words * model->dimensions : 0);
}

const be_progress *be_ssi_model_progress(const be_ssi_model *model) {
    return !model || model->file ? NULL : &model->progress;
}

static bool shares_vocabulary(const be_ssi_model *model, const be_corpus *corpus) {
    return model->words == be_corpus_words(corpus) &&
           json_equal(json_object_get(model->meta, "vocabulary"),
                      json_object_get(corpus->file->meta, "vocabulary"));
}

be_status be_ssi_model_check(const be_ssi_model *model, const be_corpus *corpus) {
    BE_TRY(need_weights(model));
    if (shares_vocabulary(model, corpus))
        return BE_OK;
    return BE_FAIL(BE_ERROR_INPUT,
                   "%s: has another vocabulary than %s was trained on; build it with "
                   "--vocabulary-from and the training corpus",
                   corpus->file->path, be_ssi_model_name(model));
}

be_status be_ssi_model_name_words(be_ssi_model *model, const be_corpus *corpus) {
    for (uint32_t word = 0; corpus->has_words && word < model->words; word++) {
        const char *term = be_corpus_term(corpus, word);
        BE_TRY(be_buffer_append(&model->own_terms, term, strlen(term) + 1));
    }
    model->terms = (be_text){model->own_terms.data, model->own_terms.size};
    return BE_OK;
}

be_status be_ssi_model_find_rows(const be_ssi_model *model, const be_corpus *corpus,
                                 uint32_t **rows) {
    size_t words = be_corpus_words(corpus);
    bool is_same = shares_vocabulary(model, corpus);
    BE_TRY(BE_NEW(*rows, words));
    for (uint32_t word = 0; word < words; word++)
        (*rows)[word] = is_same ? word : BE_NOT_FOUND;
    const char *term = model->terms.data;
    for (uint32_t row = 0; !is_same && row < model->words; row++, term += strlen(term) + 1) {
        uint32_t word = be_lexicon_find(&corpus->vocabulary.lexicon, be_key_of(term, strlen(term)));
        if (word != BE_NOT_FOUND)
            (*rows)[word] = row;
    }
    return BE_OK;
}

be_status be_ssi_model_check_start(const be_ssi_model *model, const be_corpus *corpus) {
    BE_TRY(need_weights(model));
    if (shares_vocabulary(model, corpus))
        return BE_OK;
    if (model->terms.length == 0)
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: has another vocabulary than %s, which does not name its words; use "
                       "--vocabulary-from, or first train on from it with its own corpus",
                       corpus->file->path, be_ssi_model_name(model));
    uint32_t *rows;
    size_t shared = 0, words = be_corpus_words(corpus);
    BE_TRY(be_ssi_model_find_rows(model, corpus, &rows));
    for (size_t word = 0; word < words; word++)
        shared += rows[word] != BE_NOT_FOUND;
    free(rows);
    if (shared == 0)
        return BE_FAIL(BE_ERROR_INPUT, "%s: shares no word with %s", corpus->file->path,
                       be_ssi_model_name(model));
    be_note("%s: keeping its rows for %zu of the corpus's %zu words", be_ssi_model_name(model),
            shared, words);
    return BE_OK;
}

void be_ssi_embed_bag(const be_ssi_model *model, const be_bag *bag, float *vector) {
    be_matrix table = {(float *)model->search_weights, model->words, model->dimensions,
                       model->dimensions};
    be_sparse_op sum = {bag->words, bag->weights, bag->length, vector, 1, 0};
    memset(vector, 0, model->dimensions * sizeof *vector);
    be_kernels_active()->gather(&table, &sum, 1);
    be_normalize(vector, model->dimensions);
}

static void add_words(const be_ssi_model *model, size_t first_row, be_document document,
                      float *vector) {
    be_matrix table = {(float *)model->weights + first_row * model->dimensions, model->words,
                       model->dimensions, model->dimensions};
    uint32_t words[WORDS_AT_ONCE + 1];
    float weights[WORDS_AT_ONCE + 1];
    for (size_t first = 0; first < document.length; first += WORDS_AT_ONCE) {
        be_document some = {document.words + first, document.weights + first,
                            be_min(WORDS_AT_ONCE, document.length - first)};
        be_sparse_op sum = {.rows = words,
                            .weights = weights,
                            .dense = vector,
                            .count = be_keep_heavy_words(some, model->drop_read, words, weights)};
        be_kernels_active()->gather(&table, &sum, 1);
    }
}

void be_ssi_embed_document(const be_ssi_model *model, be_document document, float *vector) {
    const float *bias = model->weights + model->words * model->dimensions;
    for (size_t i = 0; i < model->dimensions; i++)
        vector[i] = model->variant == BE_SSI_BASIC ? BE_BIAS_WEIGHT * bias[i] : 0;
    add_words(model, 0, document, vector);
}

void be_ssi_embed_query(const be_ssi_model *model, be_terms query, float *vector) {
    if (model->variant == BE_SSI_BASIC) {
        be_ssi_embed_document(model, query.words, vector);
        return;
    }
    memset(vector, 0, model->dimensions * sizeof *vector);
    add_words(model, model->words, query.words, vector);
    for (size_t i = 0; i < model->dimensions; i++)
        vector[i] *= query.scale;
}
