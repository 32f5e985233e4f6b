#include "base/path.h"
#include "print.h"
#include "table/array_write.h"
#include "tables.h"

static const option_spec OPTIONS[] = {
    {"scores", NULL, "Follow each label with a score for every class, from -1 to 1", SETTING},
    {0},
};

typedef struct resources {
    be_glvq_model *model;
    be_samples *samples;
    uint32_t *labels;
    float *scores;
} resources;

static json_t *describe(const resources *held) {
    const be_samples *samples = held->samples;
    json_t *classes = json_array(), *labels = json_array();
    json_t *scores = held->scores ? json_array() : NULL;
    for (size_t c = 0; c < samples->classes; c++)
        json_array_append_new(classes, json_string(samples->class_names[c]));
    for (size_t i = 0; i < samples->count; i++) {
        json_array_append(labels, json_array_get(classes, held->labels[i]));
        if (scores)
            json_array_append_new(
                scores, json_floats(held->scores + i * samples->classes, samples->classes));
    }
    return json_pack("{sososo*}", "classes", classes, "labels", labels, "scores", scores);
}

static void print_name(be_output *output, bool is_csv, const char *name) {
    if (is_csv)
        be_csv_write_text(output, name);
    else
        be_output_print(output, "%s", name);
}

static void print_rows(const invocation *call, const resources *held) {
    const be_samples *samples = held->samples;
    be_output *output = call->results;
    bool is_csv = call->output && be_path_has_extension(call->output, ".csv");
    char separator = is_csv ? ',' : '\t';
    if (held->scores && (is_csv || results_are_on_a_terminal(call))) {
        be_output_print(output, "label");
        for (size_t c = 0; c < samples->classes; c++) {
            be_output_write(output, &separator, 1);
            print_name(output, is_csv, samples->class_names[c]);
        }
        be_output_print(output, "\n");
    }
    for (size_t i = 0; i < samples->count; i++) {
        print_name(output, is_csv, samples->class_names[held->labels[i]]);
        for (size_t c = 0; held->scores && c < samples->classes; c++)
            be_output_print(output, "%c%.9g", separator,
                            (double)held->scores[i * samples->classes + c]);
        be_output_print(output, "\n");
    }
}

static be_status predict(invocation *call, resources *held) {
    BE_TRY(be_glvq_model_open(call->operands[0], &held->model));
    be_samples_recipe recipe = {.path = call->operands[1],
                                .unlabelled = true,
                                .like = be_glvq_model_prototypes(held->model)};
    BE_TRY(read_table(call, recipe, &held->samples));
    BE_TRY(BE_NEW(held->labels, held->samples->count));
    if (get_text(call, "scores"))
        BE_TRY(BE_NEW(held->scores, held->samples->count * held->samples->classes));
    BE_TRY(need_team(call));
    BE_TRY(be_glvq_predict(held->model, call->team, held->samples, held->labels, held->scores));
    if (call->json)
        return print_facts(call, describe(held));
    print_rows(call, held);
    return BE_OK;
}

static be_status run(invocation *call) {
    resources held = {0};
    be_status status = predict(call, &held);
    free(held.labels);
    free(held.scores);
    be_samples_destroy(held.samples);
    be_glvq_model_destroy(held.model);
    return status;
}

const command glvq_predict_command = {
    .name = "glvq predict",
    .operands = "MODEL DATA",
    .summary = "Classify samples: a label on each line",
    .details = "Any labels in DATA are passed over. Scores come in the order of the classes that "
               "'info MODEL' lists, after tabs, or after commas if -o ends in .csv.",
    .example = "besteffort glvq predict digits.model new.csv --scores",
    .fewest_operands = 2,
    .most_operands = 2,
    .file_operands = 2,
    .options = {OPTIONS, TABLE_OPTIONS},
    .run = run,
};
