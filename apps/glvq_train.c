#include "glvq_setup.h"
#include "print.h"
#include "training.h"

static const option_spec OPTIONS[] = {
    {"folds", "K", "Also measure the accuracy by stratified cross-validation in K folds", SETTING},
    {0},
};

static json_t *describe_accuracy(const glvq_setup *setup, const be_cross_validation *crossed) {
    json_t *facts = json_pack("{ss}", "measured_on",
                              setup->validation ? "validation samples" : "training samples");
    if (crossed)
        json_object_update_new(facts, json_pack("{sfsfsf}", "cv_accuracy", crossed->accuracy,
                                                "cv_low", crossed->low, "cv_high", crossed->high));
    return facts;
}

static be_status train(invocation *call, glvq_setup *setup, be_glvq_model **model) {
    training job;
    BE_TRY(get_count(call, "prototypes", 1, BE_GLVQ_MAX_PROTOTYPES, &setup->options.prototypes));
    BE_TRY(get_real(call, "steepness", BE_RANGE_POSITIVE, &setup->options.steepness));
    size_t folds = 0;
    BE_TRY(get_count(call, "folds", 2, UINT32_MAX, &folds));
    BE_TRY(begin_training(call, &job));
    if (get_text(call, "lanes"))
        BE_TRY(be_options_set(&job.options, "lanes", get_text(call, "lanes")));
    BE_TRY(load_glvq(call, setup));
    if (!setup->validation && folds == 0 && !call->quiet)
        note("accuracy is measured on training samples; --valid FILE or --folds K measures it on "
             "others");
    defer_signals();
    be_cross_validation crossed = {.size = sizeof crossed};
    if (folds > 0)
        BE_TRY(
            be_glvq_cross_validate(setup->samples, &setup->options, &job.options, folds, &crossed));
    be_status status = be_glvq_train(setup->samples, &setup->options, &job.options, model);
    const be_progress *progress = *model ? be_glvq_model_progress(*model) : NULL;
    BE_TRY(end_training(&job, status, progress));
    if (be_rank() > 0)
        return BE_OK;
    BE_TRY(be_glvq_model_save(*model, call->output));
    job.quality_facts = describe_accuracy(setup, folds > 0 ? &crossed : NULL);
    return report_training(call, &job, progress);
}

static be_status run(invocation *call) {
    glvq_setup setup = {0};
    be_glvq_model *model = NULL;
    be_status status = train(call, &setup, &model);
    be_glvq_model_destroy(model);
    release_glvq(&setup);
    return status;
}

const command glvq_train_command = {
    .name = "glvq train",
    .operands = "DATA",
    .summary = "Train a nearest-prototype classifier on a table",
    .details =
        "DATA is CSV or the like, .npy, LIBSVM or IDX. An epoch is one pass over it. The "
        "defaults are 15 to 60 epochs, by its size, in batches of 4 to 64, by the model's, at "
        "a rate that falls to zero from 0.175 / steepness. A model with 64 prototypes and over 112 "
        "features is trained at --precision 8, unless bytes would blur its samples.",
    .example = "besteffort glvq train digits.csv --prototypes 8 -o digits.model",
    .fewest_operands = 1,
    .most_operands = 1,
    .file_operands = 1,
    .output = PRODUCT_FILE,
    .output_help = "The model to write",
    .options = {GLVQ_KNOBS, GLVQ_OPTIONS, OPTIONS, TABLE_OPTIONS, RUNTIME_OPTIONS,
                TRAINING_OPTIONS},
    .trains = true,
    .run = run,
};
