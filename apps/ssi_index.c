#include "print.h"
#include "ssi_use.h"

static be_status save(invocation *call, const ssi_files *files, void *unused) {
    (void)unused;
    BE_TRY(be_ssi_index_save(files->index, call->output));
    return print_facts(call, json_pack("{sIsI}", "documents",
                                       (json_int_t)be_corpus_documents(files->corpus), "dimensions",
                                       (json_int_t)be_ssi_model_dimensions(files->model)));
}

static be_status run(invocation *call) {
    return use_ssi_model(call, (ssi_needs){true, BE_SSI_DEFAULT}, save, NULL);
}

const command ssi_index_command = {
    .name = "ssi index",
    .operands = "MODEL CORPUS",
    .summary = "Store what a search computes, so that it starts at once",
    .details = "That is the documents' vectors, and the lists for exact matching. Give the file to "
               "'ssi search' as --index, with the same model and corpus.",
    .example = "besteffort ssi index wiki.model wiki.corpus -o wiki.index",
    .fewest_operands = 2,
    .most_operands = 2,
    .file_operands = 2,
    .output = PRODUCT_FILE,
    .output_help = "The index to write",
    .run = run,
};
