#include "texture_options.h"

#include <limits.h>
#include <math.h>

const option_spec TEXTURE_OPTIONS[] = {
    {"features", "LIST", "The features to compute (default: haralick)", SETTING},
    {"levels", "L", "Grey levels, 2 to 256 (default: 32)", SETTING},
    {"offset", "DX,DY", "Rightwards and downwards; may come again (default: the four directions)",
     GROWING_LIST},
    {"combine", "HOW",
     "Several offsets: average (default) their features, merged matrices, or each", SETTING},
    {"band", "N", "From 1 (default: the luma of a colour image, or else the first)", SETTING},
    {"mask", "FILE", "An image of the same size, in which 0 is no data", INPUT_FILE},
    {"nodata", "X", "A value that is no data (default: what a GeoTIFF says)", SETTING},
    {"range", "LOW,HIGH", "What the levels cover (default: 0,255 for 8 bits, or else the image's)",
     SETTING},
    {"equal-probability", NULL, "Make the levels equally common, not equally wide", SETTING},
    {"directed", NULL, "Do not make the matrix symmetric", SETTING},
    {"log-base", "2|e", "Of the entropies (default: 2)", SETTING},
    {"first-level", "0|1", "The number of the lowest level (default: 0)", SETTING},
    {"flat-correlation", "X", "The correlation of what is flat (default: 1)", SETTING},
    DEVICE_OPTION,
    {0},
};

static be_status get_pairs(const invocation *call, const char *name, double *values, size_t most,
                           size_t *count) {
    char word[PATH_MAX];
    *count = 0;
    for (const char *list = get_text(call, name); take_from_list(&list, word); ++*count) {
        if (*count == 2 * most || (!list && *count % 2 == 0))
            return FAIL(BE_ERROR_ARGUMENT,
                        "--%s takes two numbers with a comma between them, at most %zu time%s",
                        name, most, PLURAL(most));
        BE_TRY(be_option_real(name, word, BE_RANGE_ANY, &values[*count]));
    }
    *count /= 2;
    return BE_OK;
}

be_status get_texture_options(invocation *call, be_texture_options *options,
                              be_offset offsets[BE_MAX_OFFSETS]) {
    static const char *const RULES[] = {"average", "merged", "each"}, *const BASES[] = {"2", "e"};
    size_t rule = 0, base = 0, first = 0, ranges;
    double numbers[2 * BE_MAX_OFFSETS], range[] = {NAN, NAN};
    be_texture_options_init(options, sizeof *options);
    BE_TRY(get_count(call, "levels", 2, BE_MAX_LEVELS, &options->levels));
    BE_TRY(get_count(call, "band", 1, UINT16_MAX, &options->band));
    BE_TRY(get_count(call, "first-level", 0, 1, &first));
    BE_TRY(get_choice(call, "combine", RULES, LENGTH(RULES), &rule));
    BE_TRY(get_choice(call, "log-base", BASES, LENGTH(BASES), &base));
    BE_TRY(get_real(call, "nodata", BE_RANGE_ANY, &options->no_data));
    BE_TRY(get_real(call, "flat-correlation", BE_RANGE_ANY, &options->flat_correlation));
    BE_TRY(get_pairs(call, "range", range, 1, &ranges));
    BE_TRY(get_pairs(call, "offset", numbers, BE_MAX_OFFSETS, &options->offset_count));
    for (size_t i = 0; i < 2 * options->offset_count; i++) {
        if (numbers[i] != floor(numbers[i]) || fabs(numbers[i]) > 1e6)
            return FAIL(BE_ERROR_ARGUMENT, "--offset takes whole numbers of pixels");
        *(i % 2 ? &offsets[i / 2].dy : &offsets[i / 2].dx) = (int)numbers[i];
    }
    BE_TRY(need_device(call));
    options->offsets = options->offset_count > 0 ? offsets : NULL;
    options->features = get_text(call, "features");
    options->rule = (be_offset_rule)rule;
    options->low = range[0];
    options->high = range[1];
    options->equal_probability = get_text(call, "equal-probability");
    options->directed = get_text(call, "directed");
    options->natural_log = base;
    options->levels_from_one = first;
    options->device = call->device;
    return BE_OK;
}
