#include "print.h"

static be_status run(invocation *call) {
    be_corpus *corpus;
    BE_TRY(be_corpus_open(call->operands[0], &corpus));
    be_status status = be_corpus_export(corpus, call->output);
    if (status == BE_OK)
        status = print_facts(call, json_pack("{sIsIsIss}", "documents",
                                             (json_int_t)be_corpus_documents(corpus), "words",
                                             (json_int_t)be_corpus_words(corpus), "links",
                                             (json_int_t)be_links_count(be_corpus_links(corpus)),
                                             "language", be_corpus_language(corpus)));
    be_corpus_close(corpus);
    return status;
}

const command corpus_export_command = {
    .name = "corpus export",
    .operands = "CORPUS",
    .summary = "Write a corpus as a Matrix Market file and text lists",
    .details =
        "It writes tfidf.mm, words.txt, titles.txt and links.tsv, and ids.txt if there are ids. "
        "From these, with the same --language, 'corpus build' makes the same vectors again.",
    .example = "besteffort corpus export wiki.corpus -o wiki/",
    .fewest_operands = 1,
    .most_operands = 1,
    .file_operands = 1,
    .output = PRODUCT_FOLDER,
    .output_help = "The folder to write to",
    .run = run,
};
