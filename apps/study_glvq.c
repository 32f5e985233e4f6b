/* study glvq, and tune glvq. */
#include "glvq_setup.h"
#include "studying.h"

static be_status study_glvq(invocation *call, glvq_setup *setup, be_study **study) {
    BE_TRY(create_study(call, GLVQ_KNOBS, study));
    BE_TRY(load_glvq(call, setup));
    defer_signals();
    return end_study(call, *study, be_glvq_study(*study, setup->samples, &setup->options));
}

static be_status run(invocation *call) {
    glvq_setup setup = {0};
    be_study *study = NULL;
    be_status status = study_glvq(call, &setup, &study);
    be_study_destroy(study);
    release_glvq(&setup);
    return status;
}

const command study_glvq_command = {
    .name = "study glvq",
    .operands = "DATA",
    .summary = "Measure what each relaxation buys and costs in GLVQ",
    .details = STUDY_DETAILS,
    .example = "besteffort study glvq eyes.csv --prototypes 64 --characterize -o study",
    .fewest_operands = 1,
    .most_operands = 1,
    .file_operands = 1,
    .output = PRODUCT_FOLDER,
    .output_help = "The folder for report.html and runs.csv",
    .options = {STUDY_OPTIONS, GLVQ_KNOBS, GLVQ_OPTIONS, TABLE_OPTIONS, RUNTIME_OPTIONS},
    .takes_lists = true,
    .run = run,
};

const command tune_glvq_command = {
    .name = "tune glvq",
    .operands = "DATA",
    .summary = "Find the fastest options for 'glvq train' within a loss",
    .details = TUNE_DETAILS,
    .example = "besteffort tune glvq eyes.csv --max-loss 0.3",
    .fewest_operands = 1,
    .most_operands = 1,
    .file_operands = 1,
    .options = {TUNE_OPTIONS, GLVQ_KNOBS, GLVQ_OPTIONS, TABLE_OPTIONS, RUNTIME_OPTIONS},
    .takes_lists = true,
    .run = run,
};
