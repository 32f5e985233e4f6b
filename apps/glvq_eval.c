#include "print.h"
#include "tables.h"

#include <math.h>
#include <string.h>

enum { WIDEST_TABLE = 40, WIDEST_NAME = 24 };

static const option_spec OPTIONS[] = {
    LABELS_OPTION,
    {"roc", "FILE.csv", "Write ROC curves: of the second of two classes, or else of each",
     OUTPUT_FILE},
    {"roc-class", "NAME", "Write this class's curve alone", SETTING},
    {0},
};

typedef struct resources {
    be_glvq_model *model;
    be_samples *samples;
    be_evaluation *result;
} resources;

static json_t *describe(const be_evaluation *result) {
    json_t *names = json_array(), *confusion = json_array(), *areas = json_array();
    for (size_t c = 0; c < result->classes; c++) {
        json_t *row = json_array();
        for (size_t i = 0; i < result->classes; i++)
            json_array_append_new(
                row, json_integer((json_int_t)result->confusion[c * result->classes + i]));
        json_array_append_new(confusion, row);
        json_array_append_new(names, json_string(result->class_names[c]));
        json_array_append_new(areas, json_finite(result->class_auc[c]));
    }
    return json_pack("{sIsfsosososo}", "samples", (json_int_t)result->samples, "accuracy",
                     result->accuracy, "auc", json_finite(result->auc), "classes", names,
                     "confusion", confusion, "class_auc", areas);
}

static void print_confusion(FILE *output, const be_evaluation *result) {
    size_t name_width = 0;
    for (size_t c = 0; c < result->classes; c++)
        name_width = MAX(name_width, MIN(strlen(result->class_names[c]), WIDEST_NAME));
    int width = (int)MAX(name_width, 1 + (size_t)log10((double)result->samples));
    fprintf(output, "\nRows are true classes, and columns predicted ones.\n%*s", width, "");
    for (size_t c = 0; c < result->classes; c++)
        fprintf(output, "  %*s", width, result->class_names[c]);
    for (size_t c = 0; c < result->classes; c++) {
        fprintf(output, "\n%-*s", width, result->class_names[c]);
        for (size_t i = 0; i < result->classes; i++)
            fprintf(output, "  %*zu", width, result->confusion[c * result->classes + i]);
    }
    fprintf(output, "\n");
}

static be_status evaluate(invocation *call, resources *held) {
    const char *roc = get_text(call, "roc"), *roc_class = get_text(call, "roc-class");
    if (roc_class && !roc)
        return FAIL(BE_ERROR_ARGUMENT, "--roc-class applies to --roc");
    BE_TRY(be_glvq_model_open(call->operands[0], &held->model));
    be_samples_recipe recipe = {.path = call->operands[1],
                                .labels = get_text(call, "labels"),
                                .like = be_glvq_model_prototypes(held->model)};
    BE_TRY(read_table(call, recipe, &held->samples));
    BE_TRY(need_team(call));
    BE_TRY(be_glvq_evaluate(held->model, call->team, held->samples, &held->result));
    const be_evaluation *result = held->result;
    if (roc)
        BE_TRY(be_evaluation_write_roc(result, roc_class, roc));
    if (call->json)
        return print_facts(call, describe(result));
    BE_TRY(
        print_facts(call, json_pack("{sIsfso}", "samples", (json_int_t)result->samples, "accuracy",
                                    result->accuracy, "auc", json_finite(result->auc))));
    if (result->classes <= WIDEST_TABLE)
        print_confusion(call->results, result);
    else
        note("--json gives the confusion matrix, which is too wide to show");
    return BE_OK;
}

static be_status run(invocation *call) {
    resources held = {0};
    be_status status = evaluate(call, &held);
    be_evaluation_destroy(held.result);
    be_samples_destroy(held.samples);
    be_glvq_model_destroy(held.model);
    return status;
}

const command glvq_eval_command = {
    .name = "glvq eval",
    .operands = "MODEL DATA",
    .summary = "Measure a classifier: accuracy, confusion and ROC",
    .details = "auc is the mean over the classes of the area under each one's ROC curve against "
               "the rest.",
    .example = "besteffort glvq eval digits.model test.csv --roc roc.csv",
    .fewest_operands = 2,
    .most_operands = 2,
    .file_operands = 2,
    .options = {OPTIONS, TABLE_OPTIONS},
    .run = run,
};
