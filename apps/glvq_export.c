#include "print.h"

static const option_spec OPTIONS[] = {
    {"relevances", "FILE", "Also write each feature's share of the distances", OUTPUT_FILE},
    {"matrix", "FILE", "Also write the matrix that projects the scaled features", OUTPUT_FILE},
    {0},
};

typedef be_status rows_fn(const be_glvq_model *model, size_t label, float *values);

/* A local metric has `rows` rows for each class, and they are labelled. */
static be_status write_metric(const be_glvq_model *model, rows_fn *fill, size_t rows,
                              const char *path) {
    if (!path)
        return BE_OK;
    be_samples table = *be_glvq_model_prototypes(model);
    bool is_local = be_glvq_model_relevance(model) == BE_RELEVANCE_LOCAL;
    table.count = rows * (is_local ? table.classes : 1);
    float *values = calloc(table.count, table.features * sizeof *values);
    uint32_t *labels = calloc(table.count, sizeof *labels);
    be_status status = values && labels ? BE_OK : FAIL_MEMORY();
    for (size_t row = 0; status == BE_OK && row < table.count; row++) {
        labels[row] = (uint32_t)(row / rows);
        if (row % rows == 0)
            status = fill(model, labels[row], values + row * table.features);
    }
    table.values = values;
    table.labels = is_local ? labels : NULL;
    if (status == BE_OK)
        status = be_samples_write(&table, path);
    free(values);
    free(labels);
    return status;
}

static be_status write_tables(const invocation *call, const be_glvq_model *model) {
    BE_TRY(write_metric(model, be_glvq_model_relevances, 1, get_text(call, "relevances")));
    BE_TRY(write_metric(model, be_glvq_model_matrix, be_glvq_model_rank(model),
                        get_text(call, "matrix")));
    return be_samples_write(be_glvq_model_prototypes(model), call->output);
}

static be_status run(invocation *call) {
    be_glvq_model *model;
    BE_TRY(be_glvq_model_open(call->operands[0], &model));
    const be_samples *prototypes = be_glvq_model_prototypes(model);
    be_status status = write_tables(call, model);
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
               "file has the values alone, in the order of the classes that 'info MODEL' lists. "
               "The other two tables need a model that was trained with --relevance.",
    .example = "besteffort glvq export digits.model -o prototypes.csv",
    .fewest_operands = 1,
    .most_operands = 1,
    .file_operands = 1,
    .output = PRODUCT_FILE,
    .output_help = "The table to write: .csv or .npy",
    .options = {OPTIONS},
    .run = run,
};
