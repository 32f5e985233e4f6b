#include "training.h"

static const option_spec OPTIONS[] = {
    {"variant", "NAME", "basic (default)", SETTING},
    {"dim", "N", "Dimensions of the vectors (default: 200)", SETTING},
    {"drop-read", "X",
     "Ignore words lighter than this, also when the model is used (default: 0.02)", SETTING},
    {"drop-write", "X", "Leave the rows of words lighter than this unwritten (default: 0)",
     SETTING},
    {"valid-links", "FILE", "Validate on these links (default: hold out 5% of the corpus's)",
     INPUT_FILE},
    LINK_BASE_OPTION,
    {"init", "MODEL", "Start from this model's weights", INPUT_FILE},
    {0},
};

typedef struct resources {
    be_corpus *corpus;
    be_links *validation;
    be_ssi_model *initial, *model;
} resources;

static be_status read_options(const invocation *call, be_ssi_options *options,
                              be_numbering *numbering) {
    static const char *const VARIANTS[] = {[BE_SSI_BASIC] = "basic"};
    size_t variant = BE_SSI_BASIC;
    be_ssi_options_init(options, sizeof *options);
    BE_TRY(get_choice(call, "variant", VARIANTS, BE_COUNT(VARIANTS), &variant));
    options->variant = (be_ssi_variant)variant;
    BE_TRY(get_count(call, "dim", 1, BE_SSI_MAX_DIMENSIONS, &options->dimensions));
    BE_TRY(get_real(call, "drop-read", BE_RANGE_SHARE, &options->drop_read));
    BE_TRY(get_real(call, "drop-write", BE_RANGE_SHARE, &options->drop_write));
    BE_TRY(get_numbering(call, "link-base", numbering));
    if (*numbering != BE_UNNUMBERED && !get_text(call, "valid-links"))
        return BE_FAIL(BE_ERROR_ARGUMENT, "--link-base applies to --valid-links");
    return BE_OK;
}

static be_status train(invocation *call, resources *held) {
    be_ssi_options options;
    be_numbering numbering = BE_UNNUMBERED;
    training job;
    BE_TRY(read_options(call, &options, &numbering));
    BE_TRY(begin_training(call, &job));
    BE_TRY(be_corpus_open(call->operands[0], &held->corpus));
    if (get_text(call, "valid-links"))
        BE_TRY(be_links_read(held->corpus, get_text(call, "valid-links"), numbering,
                             &held->validation));
    if (get_text(call, "init"))
        BE_TRY(be_ssi_model_open(get_text(call, "init"), &held->initial));
    options.validation = held->validation;
    options.initial = held->initial;

    be_status status = be_ssi_train(held->corpus, &options, &job.options, &held->model);
    const be_progress *progress = held->model ? be_ssi_model_progress(held->model) : NULL;
    BE_TRY(end_training(&job, status, progress));
    BE_TRY(be_ssi_model_save(held->model, call->output));
    return report_training(call, &job, progress);
}

static be_status run(invocation *call) {
    resources held = {0};
    be_status status = train(call, &held);
    be_ssi_model_destroy(held.model);
    be_ssi_model_destroy(held.initial);
    be_links_destroy(held.validation);
    be_corpus_close(held.corpus);
    return status;
}

const command ssi_train_command = {
    .name = "ssi train",
    .operands = "CORPUS",
    .summary = "Learn from a corpus's links to rank its documents",
    .details = "An epoch is 10,000 triples. The defaults are 40 epochs at rate 0.07, in batches of "
               "32 (512 if documents keep 400 words or more; 16 if they are dense). "
               "--drop-read 0 drops nothing.",
    .example = "besteffort ssi train wiki.corpus --target-accuracy 93.5 -o wiki.model",
    .fewest_operands = 1,
    .most_operands = 1,
    .file_operands = 1,
    .output = PRODUCT_FILE,
    .output_help = "The model to write",
    .options = {OPTIONS, TRAINING_OPTIONS},
    .run = run,
};
