#include "print.h"
#include "ssi_use.h"

static be_status export_vectors(invocation *call, const ssi_files *files, void *unused) {
    (void)unused;
    BE_TRY(be_ssi_export(files->index, call->output));
    return print_facts(call,
                       json_pack("{sIsIsI}", "words", (json_int_t)be_corpus_words(files->corpus),
                                 "documents", (json_int_t)be_corpus_documents(files->corpus),
                                 "dimensions", (json_int_t)be_ssi_model_dimensions(files->model)));
}

static be_status run(invocation *call) {
    return use_ssi_model(call, NEEDS_LINK_MODEL, export_vectors, NULL);
}

const command ssi_export_command = {
    .name = "ssi export",
    .operands = "MODEL CORPUS",
    .summary = "Write the word and document vectors as .npy",
    .details =
        "It writes words.npy and documents.npy, with words.txt and titles.txt to name their rows. "
        "The variant full adds query_words.npy and queries.npy, and basic adds bias.npy. Of a "
        "model with both full and search, it writes full.",
    .example = "besteffort ssi export wiki.model wiki.corpus -o vectors/",
    .fewest_operands = 2,
    .most_operands = 2,
    .file_operands = 2,
    .output = PRODUCT_FOLDER,
    .output_help = "The folder to write to",
    .run = run,
};
