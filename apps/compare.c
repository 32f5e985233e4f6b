#include "print.h"

static const option_spec OPTIONS[] = {
    {"bins", "B", "Colour bins for each channel, 2 to 64 (default: 4)", SETTING},
    {"color-weight", "X", "The weight of the images' colours (default: 0.5)", SETTING},
    {"text-weight", "X", "The weight of the words (default: 0.5)", SETTING},
    {"graphics-weight", "X", "The weight of a PDF's vector graphics (default: 0.5)", SETTING},
    DEVICE_OPTION,
    {0},
};

static const struct {
    const char *name;
    be_comparison_part part;
} MATRICES[] = {{"similarity", BE_COMPARE_ALL},
                {"color", BE_COMPARE_COLOR},
                {"text", BE_COMPARE_TEXT},
                {"graphics", BE_COMPARE_GRAPHICS}};

/* A row at a time, since the whole would take gigabytes for a few thousand files. */
static be_status print_matrix(const invocation *call, const be_comparison *result,
                              be_comparison_part part) {
    for (size_t first = 0; first < result->files; first++) {
        json_t *row = json_array();
        for (size_t second = 0; second < result->files; second++)
            json_array_append_new(row,
                                  json_finite(be_comparison_score(result, part, first, second)));
        fputs(first > 0 ? ", " : "[", call->results);
        BE_TRY(print_json(call, row));
    }
    fputs("]", call->results);
    return BE_OK;
}

static be_status print_counts(const invocation *call, const char *name, const size_t *counts) {
    json_t *array = json_array();
    for (size_t i = 0; i < call->operand_count; i++)
        json_array_append_new(array, json_integer((json_int_t)counts[i]));
    fprintf(call->results, ", \"%s\": ", name);
    return print_json(call, array);
}

static be_status print_as_json(const invocation *call, const be_comparison *result) {
    json_t *files = json_array();
    for (size_t i = 0; i < result->files; i++)
        json_array_append_new(files, json_text(call->operands[i]));
    fputs("{\"files\": ", call->results);
    BE_TRY(print_json(call, files));
    BE_TRY(print_counts(call, "images", result->images));
    BE_TRY(print_counts(call, "words", result->words));
    BE_TRY(print_counts(call, "paths", result->paths));
    for (size_t i = 0; i < LENGTH(MATRICES); i++) {
        fprintf(call->results, ", \"%s\": ", MATRICES[i].name);
        BE_TRY(print_matrix(call, result, MATRICES[i].part));
    }
    fputs(", \"device\": ", call->results);
    BE_TRY(print_json(call, json_text(be_device_name(call->device))));
    fputs("}\n", call->results);
    return BE_OK;
}

static void print_score(const invocation *call, double score, char end) {
    fprintf(call->results, isnan(score) ? "-" : "%.4f", score);
    fputc(end, call->results);
}

/* Graphics come last, because scripts find the files in the fourth and fifth columns. */
static void print_pair(const invocation *call, const be_comparison *result, size_t first,
                       size_t second) {
    print_score(call, be_comparison_score(result, BE_COMPARE_ALL, first, second), '\t');
    print_score(call, be_comparison_score(result, BE_COMPARE_COLOR, first, second), '\t');
    print_score(call, be_comparison_score(result, BE_COMPARE_TEXT, first, second), '\t');
    print_clean(call->results, call->operands[first]);
    fputc('\t', call->results);
    print_clean(call->results, call->operands[second]);
    fputc('\t', call->results);
    print_score(call, be_comparison_score(result, BE_COMPARE_GRAPHICS, first, second), '\n');
}

static void print_pairs(const invocation *call, const be_comparison *result) {
    if (results_are_on_a_terminal(call))
        fprintf(call->results, "similarity\tcolor\ttext\tfile\tfile\tgraphics\n");
    for (size_t first = 0; first < result->files; first++)
        for (size_t second = first + (result->files > 1); second < result->files; second++)
            print_pair(call, result, first, second);
}

static be_status run(invocation *call) {
    be_color_options options = {.size = sizeof options};
    be_comparison_weights weights = {sizeof weights, 0.5, 0.5, 0.5};
    BE_TRY(get_count(call, "bins", 2, BE_MAX_COLOR_BINS, &options.bins));
    BE_TRY(get_real(call, "color-weight", BE_RANGE_ANY, &weights.color));
    BE_TRY(get_real(call, "text-weight", BE_RANGE_ANY, &weights.text));
    BE_TRY(get_real(call, "graphics-weight", BE_RANGE_ANY, &weights.graphics));
    BE_TRY(need_device(call));
    BE_TRY(need_team(call));
    options.device = call->device;
    be_comparison *result;
    BE_TRY(be_comparison_create(call->operands, call->operand_count, &options, &weights, call->team,
                                &result));
    be_status status = call->json ? print_as_json(call, result) : BE_OK;
    if (!call->json)
        print_pairs(call, result);
    be_comparison_destroy(result);
    return status;
}

const command compare_command = {
    .name = "compare",
    .operands = "FILE...",
    .summary = "Measure how alike images or PDFs are, by colours, words and graphics",
    .details = "Each line has a pair's similarity from 0 to 1, that of their images' colours, that "
               "of their words, the two files, and that of their vector graphics. A part that "
               "either file lacks is left out.",
    .example = "besteffort compare report.pdf draft.pdf cover.png",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .file_operands = SIZE_MAX,
    .options = {OPTIONS},
    .run = run,
};
