/* A corpus's document vectors: computing them, scoring with them, and exporting them. */
#include "io/array.h"
#include "ssi/model.h"

enum { DOCUMENTS_A_TASK = 64 };

static be_status embed_documents(size_t task, size_t worker, void *user) {
    (void)worker;
    const be_ssi_index *index = user;
    size_t end = be_min((task + 1) * DOCUMENTS_A_TASK, index->corpus->documents);
    for (size_t document = task * DOCUMENTS_A_TASK; document < end; document++)
        be_ssi_embed(index->model, be_corpus_vector(index->corpus, document),
                     index->vectors + document * index->model->dimensions);
    return BE_OK;
}

be_status be_ssi_index_create(const be_ssi_model *model, const be_corpus *corpus, be_team *team,
                              be_ssi_index **index) {
    *index = NULL;
    BE_TRY(be_ssi_model_check(model, corpus));
    be_ssi_index *self;
    BE_TRY(BE_NEW(self, 1));
    *self = (be_ssi_index){
        model, corpus, be_allocate_untouched(corpus->documents * model->dimensions, sizeof(float))};
    be_status status =
        self->vectors ? be_parallel_for(team, be_divide_up(corpus->documents, DOCUMENTS_A_TASK),
                                        embed_documents, self)
                      : BE_ERROR_MEMORY;
    if (status == BE_OK)
        *index = self;
    else
        be_ssi_index_destroy(self);
    return status;
}

void be_ssi_index_destroy(be_ssi_index *index) {
    if (index)
        free(index->vectors);
    free(index);
}

float be_ssi_score(const be_ssi_index *index, size_t query, size_t document) {
    return be_kernels_active()->dot(be_ssi_vector(index, document), be_ssi_vector(index, query),
                                    index->model->dimensions);
}

be_status be_ssi_export(const be_ssi_index *index, const char *folder) {
    enum { WORD_VECTORS, BIAS, DOCUMENT_VECTORS, WORDS, TITLES, FILES };
    static const char *const NAMES[FILES] = {"words.npy", "bias.npy", "documents.npy", "words.txt",
                                             "titles.txt"};
    const be_ssi_model *model = index->model;
    be_output *outputs[FILES] = {0};
    be_status status = be_output_open_folder(folder, NAMES, FILES, outputs);
    if (status == BE_OK) {
        float bias[BE_SSI_MAX_DIMENSIONS];
        be_ssi_embed(model, (be_document){0}, bias);
        be_npy_write(outputs[WORD_VECTORS], model->weights, model->words, model->dimensions);
        be_npy_write(outputs[BIAS], bias, 0, model->dimensions);
        be_npy_write(outputs[DOCUMENT_VECTORS], index->vectors, index->corpus->documents,
                     model->dimensions);
        for (size_t word = 0; word < model->words; word++)
            be_output_print(outputs[WORDS], "%s\n", be_corpus_word(index->corpus, word));
        be_corpus_print_titles(index->corpus, outputs[TITLES]);
    }
    return be_output_finish_all(outputs, FILES, status);
}
