/* study ssi, and tune ssi. */
#include "ssi_setup.h"
#include "studying.h"

static be_status study_ssi(invocation *call, ssi_setup *setup, be_study **study) {
    BE_TRY(create_study(call, SSI_KNOBS, study));
    BE_TRY(load_ssi(call, setup));
    defer_signals();
    return end_study(call, *study, be_ssi_study(*study, setup->corpus, &setup->options));
}

static be_status run(invocation *call) {
    ssi_setup setup = {0};
    be_study *study = NULL;
    be_status status = study_ssi(call, &setup, &study);
    be_study_destroy(study);
    release_ssi(&setup);
    return status;
}

const command study_ssi_command = {
    .name = "study ssi",
    .operands = "CORPUS",
    .summary = "Measure what each relaxation buys and costs in SSI",
    .details = STUDY_DETAILS,
    .example =
        "besteffort study ssi wiki.corpus --mode relaxed,lockstep --drop-read 0,0.02 -o study",
    .fewest_operands = 1,
    .most_operands = 1,
    .file_operands = 1,
    .output = PRODUCT_FOLDER,
    .output_help = "The folder for report.html and runs.csv",
    .options = {STUDY_OPTIONS, SSI_OPTIONS, SSI_KNOBS, RUNTIME_OPTIONS},
    .takes_lists = true,
    .run = run,
};

const command tune_ssi_command = {
    .name = "tune ssi",
    .operands = "CORPUS",
    .summary = "Find the fastest options for 'ssi train' within a loss",
    .details = TUNE_DETAILS,
    .example = "besteffort tune ssi wiki.corpus --max-loss 0.3",
    .fewest_operands = 1,
    .most_operands = 1,
    .file_operands = 1,
    .options = {TUNE_OPTIONS, SSI_OPTIONS, SSI_KNOBS, RUNTIME_OPTIONS},
    .takes_lists = true,
    .run = run,
};
