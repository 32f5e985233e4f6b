#include "print.h"
#include "tables.h"

static const option_spec OPTIONS[] = {
    {"scores", NULL, "Follow each label with a score for every class, from -1 to 1", SETTING},
    {"probabilities", NULL, "Follow it with a calibrated probability for every class instead",
     SETTING},
    {"reject", "X", "Give ? for the label where its probability is under X, from 0 to 1", SETTING},
    {"keep-columns", "LIST", "Write these columns of DATA, such as its ids, before each label",
     SETTING},
    {0},
};

typedef struct resources {
    be_glvq_model *model;
    be_samples *samples;
    uint32_t *labels;
    float *scores;
    text_list cells; /* The names of the classes, as they are written. */
} resources;

/* A column with no name goes by its place in the list. */
static json_t *describe_kept(const be_samples *samples) {
    json_t *columns = samples->kept_columns > 0 ? json_object() : NULL;
    for (size_t k = 0; k < samples->kept_columns; k++) {
        char place[32];
        format_text(place, sizeof place, "%zu", k + 1);
        json_t *cells = json_array();
        for (size_t i = 0; i < samples->count; i++)
            json_array_append_new(cells, json_string(samples->kept[i * samples->kept_columns + k]));
        json_object_set_new(columns, samples->kept_names[k][0] ? samples->kept_names[k] : place,
                            cells);
    }
    return columns;
}

static json_t *describe(const resources *held, const char *scores_key) {
    const be_samples *samples = held->samples;
    json_t *classes = json_array(), *labels = json_array();
    json_t *scores = held->scores ? json_array() : NULL;
    for (size_t c = 0; c < samples->classes; c++)
        json_array_append_new(classes, json_string(samples->class_names[c]));
    for (size_t i = 0; i < samples->count; i++) {
        json_array_append(labels, held->labels[i] == BE_GLVQ_REJECTED
                                      ? json_null()
                                      : json_array_get(classes, held->labels[i]));
        if (scores)
            json_array_append_new(
                scores, json_floats(held->scores + i * samples->classes, samples->classes));
    }
    return json_pack("{sososo*so*}", "classes", classes, "labels", labels, scores_key, scores,
                     "kept", describe_kept(samples));
}

static be_status spell_classes(resources *held, bool is_csv) {
    for (size_t c = 0; c < held->samples->classes; c++) {
        char *cell;
        BE_TRY(be_text_convert(held->samples->class_names[c], is_csv ? BE_TEXT_CSV : BE_TEXT_UTF8,
                               &cell));
        be_status status = add_to_list(&held->cells, cell);
        be_free(cell);
        BE_TRY(status);
    }
    return BE_OK;
}

static be_status print_kept(FILE *output, const char *const *texts, size_t count, bool is_csv) {
    for (size_t k = 0; k < count; k++) {
        char *cell;
        BE_TRY(be_text_convert(texts[k], is_csv ? BE_TEXT_CSV : BE_TEXT_PRINTABLE, &cell));
        fprintf(output, "%s%c", cell, is_csv ? ',' : '\t');
        be_free(cell);
    }
    return BE_OK;
}

static be_status print_rows(const invocation *call, resources *held) {
    const be_samples *samples = held->samples;
    FILE *output = call->results;
    bool is_csv = call->output && has_ending(call->output, ".csv");
    char separator = is_csv ? ',' : '\t';
    BE_TRY(spell_classes(held, is_csv));
    size_t kept = samples->kept_columns;
    if ((held->scores || kept > 0) && (is_csv || results_are_on_a_terminal(call))) {
        BE_TRY(print_kept(output, samples->kept_names, kept, is_csv));
        fprintf(output, "label");
        for (size_t c = 0; held->scores && c < samples->classes; c++)
            fprintf(output, "%c%s", separator, held->cells.items[c]);
        fprintf(output, "\n");
    }
    for (size_t i = 0; i < samples->count; i++) {
        if (kept > 0)
            BE_TRY(print_kept(output, samples->kept + i * kept, kept, is_csv));
        fputs(held->labels[i] == BE_GLVQ_REJECTED ? "?" : held->cells.items[held->labels[i]],
              output);
        for (size_t c = 0; held->scores && c < samples->classes; c++)
            fprintf(output, "%c%.9g", separator, (double)held->scores[i * samples->classes + c]);
        fprintf(output, "\n");
    }
    return BE_OK;
}

static be_status classify(const invocation *call, const resources *held, double reject_below) {
    const be_samples *samples = held->samples;
    bool wants_probabilities = get_text(call, "probabilities"), rejects = get_text(call, "reject");
    if (get_text(call, "scores") || !(wants_probabilities || rejects))
        BE_TRY(be_glvq_predict(held->model, call->team, samples, held->labels, held->scores));
    if (wants_probabilities || rejects)
        BE_TRY(be_glvq_predict_probabilities(held->model, call->team, samples, reject_below,
                                             held->labels,
                                             wants_probabilities ? held->scores : NULL));
    size_t rejected = 0;
    for (size_t i = 0; i < samples->count; i++)
        rejected += held->labels[i] == BE_GLVQ_REJECTED;
    if (rejects && !call->quiet)
        note("rejected %zu of the %zu samples", rejected, samples->count);
    return BE_OK;
}

static be_status predict(invocation *call, resources *held) {
    double reject_below = 0;
    bool wants_probabilities = get_text(call, "probabilities");
    BE_TRY(get_real(call, "reject", BE_RANGE_ANY, &reject_below));
    if (wants_probabilities && get_text(call, "scores"))
        return FAIL(BE_ERROR_ARGUMENT, "give either --scores or --probabilities");
    BE_TRY(be_glvq_model_open(call->operands[0], &held->model));
    be_samples_recipe recipe = {.path = call->operands[1],
                                .unlabelled = true,
                                .like = be_glvq_model_prototypes(held->model)};
    BE_TRY(read_table(call, recipe, &held->samples));
    BE_TRY(NEW(held->labels, held->samples->count));
    if (get_text(call, "scores") || wants_probabilities)
        BE_TRY(NEW(held->scores, held->samples->count * held->samples->classes));
    BE_TRY(need_team(call));
    BE_TRY(classify(call, held, reject_below));
    if (call->json)
        return print_facts(call, describe(held, wants_probabilities ? "probabilities" : "scores"));
    return print_rows(call, held);
}

static be_status run(invocation *call) {
    resources held = {0};
    be_status status = predict(call, &held);
    clear_list(&held.cells);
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
    .details = "Any labels in DATA are passed over. Scores and probabilities come in the order of "
               "the classes that 'info MODEL' lists, after tabs, or after commas if -o ends in "
               ".csv.",
    .example = "besteffort glvq predict digits.model new.csv --scores",
    .fewest_operands = 2,
    .most_operands = 2,
    .file_operands = 2,
    .options = {OPTIONS, TABLE_OPTIONS},
    .run = run,
};
