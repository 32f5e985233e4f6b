#include "ssi_setup.h"
#include "training.h"

#include <math.h>

static be_status train(invocation *call, ssi_setup *setup, be_ssi_model **model) {
    size_t dimensions = 0;
    double drop_read = NAN, drop_write = 0;
    training job;
    BE_TRY(get_count(call, "dim", 1, BE_SSI_MAX_DIMENSIONS, &dimensions));
    BE_TRY(get_real(call, "drop-read", BE_RANGE_SHARE, &drop_read));
    BE_TRY(get_real(call, "drop-write", BE_RANGE_SHARE, &drop_write));
    BE_TRY(begin_training(call, &job));
    BE_TRY(load_ssi(call, setup));
    setup->options.dimensions = dimensions;
    setup->options.drop_read = drop_read;
    setup->options.drop_write = drop_write;

    defer_signals();
    be_status status = be_ssi_train(setup->corpus, &setup->options, &job.options, model);
    const be_progress *progress = *model ? be_ssi_model_progress(*model) : NULL;
    BE_TRY(end_training(&job, status, progress));
    if (be_rank() > 0)
        return BE_OK;
    BE_TRY(be_ssi_model_save(*model, call->output));
    return report_training(call, &job, progress);
}

static be_status run(invocation *call) {
    ssi_setup setup = {0};
    be_ssi_model *model = NULL;
    be_status status = train(call, &setup, &model);
    be_ssi_model_destroy(model);
    release_ssi(&setup);
    return status;
}

const command ssi_train_command = {
    .name = "ssi train",
    .operands = "CORPUS",
    .summary = "Learn to rank a corpus's documents, from their text and their links",
    .details =
        "The variant search answers typed text. It takes 10 epochs at rate 0.01, whose length "
        "grows with the corpus. The variant full predicts links. By default a corpus with links "
        "gets both, and the options of the rate, the epochs and dropping then apply to full. There "
        "an epoch is a pass over the links at rate 0.025, and training stops when the MAP on "
        "the validation links levels off. Given --epochs or --patience, it stops after 2 epochs "
        "with no new best MAP, or 30 in all. In basic it is 10,000 triples, and there are 40, at "
        "rate 0.07. "
        "--drop-read 0 drops nothing.",
    .example = "besteffort ssi train wiki.corpus -o wiki.model",
    .fewest_operands = 1,
    .most_operands = 1,
    .file_operands = 1,
    .output = PRODUCT_FILE,
    .output_help = "The model to write",
    .options = {SSI_OPTIONS, SSI_KNOBS, RUNTIME_OPTIONS, TRAINING_OPTIONS},
    .trains = true,
    .run = run,
};
