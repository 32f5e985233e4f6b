/* Computes an index. */
#include "ssi/index.h"

#include "base/hash.h"
#include "corpus/tokenize.h"
#include "stream/encoding.h"

#include <wchar.h>

enum { DOCUMENTS_A_TASK = 64 };

/* Folding turns I into i, though in Turkish it is the capital of the dotless one. */
static void dot_every_i(be_buffer *text) {
    char *out = text->data;
    for (const char *at = out; *at; at++) {
        bool is_dotless = strncmp(at, "\xc4\xb1", 2) == 0;
        *out++ = (char)(is_dotless ? 'i' : *at);
        at += is_dotless;
    }
    text->size = (size_t)(out - (char *)text->data);
}

static be_status hash_title(const be_corpus *corpus, const char *title, be_buffer buffers[2],
                            uint64_t *hash) {
    be_buffer *key = &buffers[0];
    BE_TRY(be_title_key(be_text_of(title), key));
    if (be_is_ascii(key->data, key->size)) {
        for (char *c = key->data; *c; c++)
            *c = (char)(*c >= 'A' && *c <= 'Z' ? *c | 0x20 : *c);
    } else {
        BE_TRY(be_fold_by(corpus->rules.folding, key->data, key->size, &buffers[1]));
        key = &buffers[1];
        if (corpus->rules.folding == BE_FOLD_TURKIC)
            dot_every_i(key);
    }
    *hash = XXH3_64bits(key->data, key->size) | 1;
    return BE_OK;
}

be_status be_hash_query(const be_corpus *corpus, const char *text, be_buffer buffers[2],
                        uint64_t *hash) {
    BE_TRY(hash_title(corpus, text, buffers, hash));
    if (buffers[0].size == 0)
        *hash = 0;
    return BE_OK;
}

size_t be_index_find_title(const be_ssi_index *index, uint64_t hash, size_t first, size_t end) {
    /* The C library looks for half of a hash many times as fast as a loop would. */
    const wchar_t *start = (const void *)index->title_hashes;
    const wchar_t *stop = (const void *)(index->title_hashes + end);
    for (const wchar_t *at = (const void *)(index->title_hashes + first);
         hash && (at = wmemchr(at, (wchar_t)hash, (size_t)(stop - at))); at++) {
        size_t document = (size_t)(at - start) * sizeof *at / sizeof hash;
        if (index->title_hashes[document] == hash)
            return document;
    }
    return end;
}

be_status be_index_verify(const be_ssi_index *index, const float *vectors, size_t first,
                          size_t count) {
    const be_sketch *sketch = vectors == index->vectors ? &index->sketch : &index->text_sketch;
    return !index->file || be_sketch_vouches(sketch, vectors, first, count)
               ? BE_OK
               : be_container_damaged(index->file, "a document's vector fails its checksum");
}

static be_status embed_texts(size_t task, size_t worker, void *user) {
    (void)worker;
    const be_ssi_index *index = user;
    const be_ssi_model *model = index->model;
    size_t end = be_min((task + 1) * DOCUMENTS_A_TASK, index->corpus->documents);
    uint32_t words[BE_DOCUMENT_WORDS];
    float weights[BE_DOCUMENT_WORDS];
    be_bag bag = {words, weights, BE_DOCUMENT_WORDS,
                  model->variant == BE_SSI_SEARCH ? (float)model->drop_read : 0, 0};
    be_bagger bagger = {0};
    be_status status = BE_OK;
    for (size_t document = task * DOCUMENTS_A_TASK; status == BE_OK && document < end; document++) {
        status = be_bag_of_document(index->corpus, document, &bagger, &bag);
        be_ssi_embed_bag(model, &bag, (float *)index->text_vectors + document * model->dimensions);
    }
    be_bagger_free(&bagger);
    return status;
}

be_status be_index_embed_texts(be_ssi_index *index, be_team *team) {
    size_t documents = index->corpus->documents;
    BE_TRY(be_parallel_for(team, be_divide_up(documents, DOCUMENTS_A_TASK), embed_texts, index));
    be_sketch_free(&index->text_sketch);
    be_status status = be_sketch_create(index->text_vectors, documents, index->model->dimensions,
                                        team, &index->text_sketch);
    if (index->model->variant == BE_SSI_SEARCH)
        index->sketch = index->text_sketch;
    return status;
}

static be_status compute_for_texts(be_ssi_index *self, be_team *team) {
    size_t floats = be_text_vector_floats(self);
    float *vectors = be_allocate_untouched(floats, sizeof *vectors);
    if (!(self->text_vectors = vectors))
        return BE_ERROR_MEMORY;
    memset(vectors + floats - BE_DENSE_UNIT, 0, BE_DENSE_UNIT * sizeof *vectors);
    BE_TRY(be_index_embed_texts(self, team));
    for (be_field field = 0; field < BE_FIELDS; field++)
        BE_TRY(be_count_lists_create(self->corpus, field, team, &self->counts[field]));
    return be_speller_create(self->corpus, &self->speller);
}

static be_status index_documents(size_t task, size_t worker, void *user) {
    (void)worker;
    const be_ssi_index *index = user;
    size_t end = be_min((task + 1) * DOCUMENTS_A_TASK, index->corpus->documents);
    be_buffer buffers[2] = {{0}};
    be_status status = BE_OK;
    for (size_t document = task * DOCUMENTS_A_TASK; status == BE_OK && document < end; document++) {
        if (index->model->variant != BE_SSI_SEARCH)
            be_ssi_embed_document(index->model, be_corpus_vector(index->corpus, document),
                                  (float *)be_ssi_vector(index, document));
        if (index->title_hashes)
            status = hash_title(index->corpus, be_corpus_searched_title(index->corpus, document),
                                buffers, (uint64_t *)&index->title_hashes[document]);
    }
    be_buffer_free(&buffers[0]);
    be_buffer_free(&buffers[1]);
    return status;
}

static be_status compute(be_ssi_index *self, be_team *team) {
    const be_corpus *corpus = self->corpus;
    BE_TRY(be_ssi_model_check(self->model, corpus));
    be_ssi_variant variant = self->model->variant;
    if (self->model->search_weights)
        BE_TRY(compute_for_texts(self, team));
    self->vectors =
        variant == BE_SSI_SEARCH
            ? self->text_vectors
            : be_allocate_untouched(corpus->documents * self->model->dimensions, sizeof(float));
    if (!self->vectors)
        return BE_ERROR_MEMORY;
    if (variant != BE_SSI_BASIC) {
        float *popularity;
        BE_TRY(be_find_popularity(corpus->links, &popularity));
        self->popularity = popularity;
        BE_TRY(BE_NEW(self->title_hashes, corpus->documents));
    }
    if (variant == BE_SSI_FULL) {
        BE_TRY(be_postings_create(corpus, false, team, &self->bodies));
        BE_TRY(be_postings_create(corpus, true, team, &self->titles));
    }
    BE_TRY(be_parallel_for(team, be_divide_up(corpus->documents, DOCUMENTS_A_TASK), index_documents,
                           self));
    return variant == BE_SSI_SEARCH
               ? BE_OK
               : be_sketch_create(self->vectors, corpus->documents, self->model->dimensions, team,
                                  &self->sketch);
}

be_status be_ssi_index_create(const be_ssi_model *model, const be_corpus *corpus, be_team *team,
                              be_ssi_index **index) {
    BE_REQUIRE(index);
    *index = NULL;
    BE_REQUIRE(model, corpus);
    BE_TRY(be_corpus_need_vectors(corpus));
    BE_TRY(BE_NEW(*index, 1));
    **index = (be_ssi_index){.model = model, .corpus = corpus};
    be_status status = compute(*index, team);
    if (status != BE_OK) {
        be_ssi_index_destroy(*index);
        *index = NULL;
    }
    return status;
}

void be_ssi_index_destroy(be_ssi_index *index) {
    if (!index)
        return;
    if (!index->file) {
        if (index->vectors != index->text_vectors)
            free((void *)index->vectors);
        free((void *)index->text_vectors);
        if (index->sketch.axes != index->text_sketch.axes)
            be_sketch_free(&index->sketch);
        be_sketch_free(&index->text_sketch);
        for (be_field field = 0; field < BE_FIELDS; field++)
            be_count_lists_free(&index->counts[field]);
        free((void *)index->popularity);
        free((void *)index->title_hashes);
        free(index->bodies.lists.owned);
        free(index->titles.lists.owned);
    }
    free(index->speller);
    be_container_close(index->file);
    free(index);
}

const float *be_ssi_document_vectors(const be_ssi_index *index) {
    return index && be_index_verify(index, index->vectors, 0, index->sketch.documents) == BE_OK
               ? index->vectors
               : NULL;
}
