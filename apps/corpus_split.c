#include "print.h"

static const option_spec OPTIONS[] = {
    {"share", "X", "The share of the links to set aside (default: 0.1)", SETTING},
    {"held-out", "FILE", "The link list to write them to", OUTPUT_FILE},
    {0},
};

static be_status run(invocation *call) {
    double share = 0.1;
    const char *held_out_path;
    BE_TRY(get_real(call, "share", BE_RANGE_SHARE, &share));
    BE_TRY(need_text(call, "held-out", &held_out_path));
    be_corpus *corpus;
    BE_TRY(be_corpus_open(call->operands[0], &corpus));
    size_t links = be_links_count(be_corpus_links(corpus)), held_out;
    be_status status =
        be_corpus_split(corpus, share, call->runtime.seed, call->output, held_out_path, &held_out);
    be_corpus_close(corpus);
    BE_TRY(status);
    return print_facts(call, json_pack("{sIsI}", "links", (json_int_t)(links - held_out),
                                       "held_out", (json_int_t)held_out));
}

const command corpus_split_command = {
    .name = "corpus split",
    .operands = "CORPUS",
    .summary = "Set a share of a corpus's links aside for a test",
    .details = "A link and its reverse fall on the same side.",
    .example = "besteffort corpus split all.corpus -o train.corpus --held-out test.tsv",
    .fewest_operands = 1,
    .most_operands = 1,
    .file_operands = 1,
    .output = PRODUCT_FILE,
    .output_help = "The corpus to write, with the links that remain",
    .options = {OPTIONS},
    .run = run,
};
