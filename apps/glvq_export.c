#include "print.h"

static be_status run(invocation *call) {
    be_glvq_model *model;
    BE_TRY(be_glvq_model_open(call->operands[0], &model));
    const be_samples *prototypes = be_glvq_model_prototypes(model);
    be_status status = be_samples_write(prototypes, call->output);
    if (status == BE_OK)
        status = print_facts(call, json_pack("{sIsI}", "prototypes", (json_int_t)prototypes->count,
                                             "features", (json_int_t)prototypes->features));
    be_glvq_model_destroy(model);
    return status;
}

const command glvq_export_command = {
    .name = "glvq export",
    .operands = "MODEL",
    .summary = "Write a classifier's prototypes, in the data's own units",
    .details = "CSV has their labels, and 'glvq train --init-prototypes' reads it back. A .npy "
               "file has the values alone, in the order of the classes that 'info MODEL' lists.",
    .example = "besteffort glvq export digits.model -o prototypes.csv",
    .fewest_operands = 1,
    .most_operands = 1,
    .file_operands = 1,
    .output = PRODUCT_FILE,
    .output_help = "The table to write: .csv or .npy",
    .run = run,
};
