#include "print.h"
#include "tables.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { WIDEST_TABLE = 40, WIDEST_NAME = 24, WIDEST_JSON = 10000 };

static const option_spec OPTIONS[] = {
    LABELS_OPTION,
    {"roc", "FILE.csv", "Write ROC curves: of the second of two classes, or else of each",
     OUTPUT_FILE},
    {"roc-class", "NAME", "Write this class's curve alone", SETTING},
    {"html", "FILE", "Write a page with the confusion matrix, ROC curves, relevances and a map",
     OUTPUT_FILE},
    {0},
};

typedef struct resources {
    be_glvq_model *model;
    be_samples *samples;
    be_evaluation *result;
} resources;

/* For a walk through the matrix, row by row, in which `next` is the first cell not yet reached. */
static size_t take_count(const be_evaluation *result, size_t actual, size_t predicted,
                         size_t *next) {
    const be_confusion_cell *cell = result->cells + *next;
    bool is_there =
        *next < result->cell_count && cell->actual == actual && cell->predicted == predicted;
    *next += is_there;
    return is_there ? cell->count : 0;
}

static void print_json_matrix(FILE *output, const be_evaluation *result) {
    fputs(", \"confusion\": [", output);
    for (size_t c = 0, next = 0; c < result->classes; c++) {
        fputs(c > 0 ? ", [" : "[", output);
        for (size_t i = 0; i < result->classes; i++) {
            size_t count = take_count(result, c, i, &next);
            if (count == 0 && i > 0)
                fputs_unlocked(", 0", output);
            else
                fprintf(output, "%s%zu", i > 0 ? ", " : "", count);
        }
        fputs("]", output);
    }
    fputs("]", output);
}

static void print_json_cells(FILE *output, const be_evaluation *result) {
    fputs(", \"confusion\": null, \"confusion_cells\": [", output);
    for (const be_confusion_cell *one = result->cells; one < result->cells + result->cell_count;
         one++)
        fprintf(output, "%s[%" PRIu32 ", %" PRIu32 ", %zu]", one > result->cells ? ", " : "",
                one->actual, one->predicted, one->count);
    fputs("]", output);
}

static be_status print_member(const invocation *call, const char *key, json_t *value) {
    fprintf(call->results, ", \"%s\": ", key);
    return print_json(call, value);
}

/* The matrix is printed as it is walked, since it can be far larger than the data. */
static be_status print_as_json(const invocation *call, const be_evaluation *result) {
    fprintf(call->results, "{\"samples\": %zu", result->samples);
    BE_TRY(print_member(call, "accuracy", json_real(result->accuracy)));
    BE_TRY(print_member(call, "auc", json_finite(result->auc)));
    json_t *names = json_array();
    for (size_t c = 0; c < result->classes; c++)
        json_array_append_new(names, json_string(result->class_names[c]));
    BE_TRY(print_member(call, "classes", names));
    (result->classes <= WIDEST_JSON ? print_json_matrix : print_json_cells)(call->results, result);
    json_t *areas = json_array();
    for (size_t c = 0; c < result->classes; c++)
        json_array_append_new(areas, json_finite(result->class_auc[c]));
    BE_TRY(print_member(call, "class_auc", areas));
    fputs("}\n", call->results);
    return BE_OK;
}

static void print_confusion(FILE *output, const be_evaluation *result) {
    size_t name_width = 0, next = 0;
    for (size_t c = 0; c < result->classes; c++)
        name_width = MAX(name_width, MIN(strlen(result->class_names[c]), WIDEST_NAME));
    int width = (int)MAX(name_width, 1 + (size_t)log10((double)result->samples));
    fprintf(output, "\nRows are true classes, and columns predicted ones.\n%*s", width, "");
    for (size_t c = 0; c < result->classes; c++)
        fprintf(output, "  %*s", width, result->class_names[c]);
    for (size_t c = 0; c < result->classes; c++) {
        fprintf(output, "\n%-*s", width, result->class_names[c]);
        for (size_t i = 0; i < result->classes; i++)
            fprintf(output, "  %*zu", width, take_count(result, c, i, &next));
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
    BE_TRY(be_glvq_evaluate_sparse(held->model, call->team, held->samples, &held->result));
    const be_evaluation *result = held->result;
    if (roc)
        BE_TRY(be_evaluation_write_roc(result, roc_class, roc));
    const char *slash = strrchr(call->operands[1], '/');
    if (get_text(call, "html"))
        BE_TRY(be_evaluation_write_html(
            result, held->samples, slash ? slash + 1 : call->operands[1], get_text(call, "html")));
    if (call->json)
        return print_as_json(call, result);
    BE_TRY(
        print_facts(call, json_pack("{sIsfso}", "samples", (json_int_t)result->samples, "accuracy",
                                    result->accuracy, "auc", json_finite(result->auc))));
    if (result->classes <= WIDEST_TABLE)
        print_confusion(call->results, result);
    else
        note("the confusion matrix is too wide to show; --json and --html give it");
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
    .example = "besteffort glvq eval digits.model test.csv --html digits.html",
    .fewest_operands = 2,
    .most_operands = 2,
    .file_operands = 2,
    .options = {OPTIONS, TABLE_OPTIONS},
    .run = run,
};
