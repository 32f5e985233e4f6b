#include "print.h"

static const option_spec OPTIONS[] = {
    {"bins", "B", "Colour bins for each channel, 2 to 64 (default: 4)", SETTING},
    {"color-weight", "X", "The weight of the images' colours (default: 0.5)", SETTING},
    {"text-weight", "X", "The weight of the words (default: 0.5)", SETTING},
    DEVICE_OPTION,
    {0},
};

static json_t *describe_matrix(const double *matrix, size_t side) {
    json_t *rows = json_array();
    for (size_t i = 0; i < side * side; i++) {
        if (i % side == 0)
            json_array_append_new(rows, json_array());
        json_array_append_new(json_array_get(rows, i / side), json_finite(matrix[i]));
    }
    return rows;
}

static json_t *describe(const invocation *call, const be_comparison *result) {
    json_t *files = json_array(), *images = json_array(), *words = json_array();
    for (size_t i = 0; i < result->files; i++) {
        json_array_append_new(files, json_text(call->operands[i]));
        json_array_append_new(images, json_integer((json_int_t)result->images[i]));
        json_array_append_new(words, json_integer((json_int_t)result->words[i]));
    }
    return json_pack("{sososososososo}", "files", files, "images", images, "words", words,
                     "similarity", describe_matrix(result->similarity, result->files), "color",
                     describe_matrix(result->color, result->files), "text",
                     describe_matrix(result->text, result->files), "device",
                     json_text(be_device_name(call->device)));
}

static void print_pair(const invocation *call, const be_comparison *result, size_t first,
                       size_t second) {
    size_t pair = first * result->files + second;
    const double values[] = {result->similarity[pair], result->color[pair], result->text[pair]};
    for (size_t i = 0; i < LENGTH(values); i++)
        fprintf(call->results, isnan(values[i]) ? "-\t" : "%.4f\t", values[i]);
    print_clean(call->results, call->operands[first]);
    fprintf(call->results, "\t");
    print_clean(call->results, call->operands[second]);
    fprintf(call->results, "\n");
}

static void print_pairs(const invocation *call, const be_comparison *result) {
    if (results_are_on_a_terminal(call))
        fprintf(call->results, "similarity\tcolor\ttext\tfile\tfile\n");
    for (size_t first = 0; first < result->files; first++)
        for (size_t second = first + (result->files > 1); second < result->files; second++)
            print_pair(call, result, first, second);
}

static be_status run(invocation *call) {
    be_color_options options = {.size = sizeof options};
    double color_weight = 0.5, text_weight = 0.5;
    BE_TRY(get_count(call, "bins", 2, BE_MAX_COLOR_BINS, &options.bins));
    BE_TRY(get_real(call, "color-weight", BE_RANGE_ANY, &color_weight));
    BE_TRY(get_real(call, "text-weight", BE_RANGE_ANY, &text_weight));
    BE_TRY(need_device(call));
    BE_TRY(need_team(call));
    options.device = call->device;
    be_comparison *result;
    BE_TRY(be_compare(call->operands, call->operand_count, &options, color_weight, text_weight,
                      call->team, &result));
    be_status status = call->json ? print_facts(call, describe(call, result)) : BE_OK;
    if (!call->json)
        print_pairs(call, result);
    be_comparison_destroy(result);
    return status;
}

const command compare_command = {
    .name = "compare",
    .operands = "FILE...",
    .summary = "Measure how alike images or PDFs are, by colours and words",
    .details = "Each line has a pair's similarity from 0 to 1, its two parts, and the files. A "
               "part that either "
               "file lacks is left out. A PDF's vector graphics are not compared.",
    .example = "besteffort compare report.pdf draft.pdf cover.png",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .file_operands = SIZE_MAX,
    .options = {OPTIONS},
    .run = run,
};
