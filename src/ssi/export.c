/* Writes a model's and its documents' vectors for other programs. */
#include "ssi/index.h"
#include "table/array_write.h"

static void write_queries(const be_ssi_index *index, be_output *output) {
    size_t shape[] = {index->corpus->documents, index->model->dimensions};
    be_npy_write_header(output, shape, BE_COUNT(shape));
    for (size_t document = 0; document < shape[0]; document++) {
        float vector[BE_SSI_MAX_DIMENSIONS];
        be_ssi_embed_query(index->model, be_corpus_terms(index->corpus, document), vector);
        be_output_write(output, vector, shape[1] * sizeof *vector);
    }
}

be_status be_ssi_export(const be_ssi_index *index, const char *folder) {
    BE_REQUIRE(index, folder);
    BE_TRY(be_corpus_need_vectors(index->corpus));
    BE_TRY(be_index_verify(index, index->vectors, 0, index->corpus->documents));
    enum {
        WORD_VECTORS,
        DOCUMENT_VECTORS,
        WORDS,
        TITLES,
        BIAS,
        QUERY_WORDS = BIAS,
        QUERIES,
        FILES
    };
    const be_ssi_model *model = index->model;
    bool is_full = model->variant == BE_SSI_FULL;
    const char *names[FILES] = {"words.npy",
                                "documents.npy",
                                "words.txt",
                                "titles.txt",
                                is_full ? "query_words.npy" : "bias.npy",
                                "queries.npy"};
    be_output *outputs[FILES] = {0};
    be_status status = be_output_open_folder(folder, names,
                                             is_full                          ? FILES
                                             : model->variant == BE_SSI_BASIC ? QUERIES
                                                                              : BIAS,
                                             outputs);
    if (status != BE_OK)
        return be_output_finish_all(outputs, FILES, status);
    be_npy_write(outputs[WORD_VECTORS], model->weights, model->words, model->dimensions);
    be_npy_write(outputs[DOCUMENT_VECTORS], index->vectors, index->corpus->documents,
                 model->dimensions);
    for (size_t word = 0; word < model->words; word++)
        be_output_print(outputs[WORDS], "%s\n", be_corpus_word(index->corpus, word));
    be_corpus_print_titles(index->corpus, outputs[TITLES]);
    if (is_full) {
        be_npy_write(outputs[QUERY_WORDS], model->weights + model->words * model->dimensions,
                     model->words, model->dimensions);
        write_queries(index, outputs[QUERIES]);
    } else if (model->variant == BE_SSI_BASIC) {
        float bias[BE_SSI_MAX_DIMENSIONS];
        be_ssi_embed_document(model, (be_document){0}, bias);
        be_npy_write(outputs[BIAS], bias, 0, model->dimensions);
    }
    return be_output_finish_all(outputs, FILES, BE_OK);
}
