#include "glvq_setup.h"

#include "print.h"

#include <limits.h>
#include <string.h>

const option_spec GLVQ_KNOBS[] = {
    {"prototypes", "N",
     "Prototypes for each class (default: up to 64, by the class's size and how noisy its labels "
     "look)",
     SETTING},
    {"steepness", "X", "The higher, the more only samples near a border count (default: 7)",
     SETTING},
    {"lanes", "N",
     "With --relevance: the copies that train at once and are averaged (default: up to 4)",
     SETTING},
    {0},
};

const option_spec GLVQ_OPTIONS[] = {
    LABELS_OPTION,
    {"class-prototypes", "CLASS=N,...", "Other numbers for some classes", SETTING},
    {"class-weights", "CLASS=X,...", "Weights of classes, where not 1; or 'balanced'", SETTING},
    {"relevance", "KIND",
     "Learn the distance too: none (default), diagonal (a weight a feature), matrix, or local (a "
     "matrix a class)",
     SETTING},
    {"rank", "N", "The rows of a relevance matrix (default: the features, up to 128)", SETTING},
    {"standardize", NULL,
     "Give every feature the same variance (default: the same spread within classes, unless they "
     "share a scale)",
     SETTING},
    {"no-standardize", NULL, "Leave the features' spreads as they are", SETTING},
    {"valid", "FILE", "Measure accuracy on these samples (default: on training samples)",
     INPUT_FILE},
    {"valid-labels", "FILE", "Their labels, if they are apart", INPUT_FILE},
    {"init", "MODEL", "Start from this model's prototypes", INPUT_FILE},
    {"init-prototypes", "FILE", "Start from this table of labelled prototypes", INPUT_FILE},
    {0},
};

typedef be_status class_value_fn(glvq_setup *setup, const char *option, size_t label,
                                 const char *value);

static be_status take_count(glvq_setup *setup, const char *option, size_t label,
                            const char *value) {
    return be_option_count(option, value, 1, BE_GLVQ_MAX_PROTOTYPES,
                           &setup->class_prototypes[label]);
}

static be_status take_weight(glvq_setup *setup, const char *option, size_t label,
                             const char *value) {
    return be_option_real(option, value, BE_RANGE_ANY, &setup->class_weights[label]);
}

/* A class's name may hold commas, so an entry ends at the first comma after its equals sign. */
static be_status read_class_list(glvq_setup *setup, const char *option, const char *list,
                                 class_value_fn *take) {
    while (*list) {
        const char *sign = strchr(list, '=');
        if (!sign)
            return FAIL(BE_ERROR_ARGUMENT, "--%s takes CLASS=VALUE,..., not '%s'", option, list);
        char name[PATH_MAX], value[64];
        size_t label;
        format_text(name, sizeof name, "%.*s", (int)(sign - list), list);
        if (be_samples_find_class(setup->samples, name, &label) != BE_OK)
            return FAIL(BE_ERROR_ARGUMENT, "--%s: %s", option, be_last_error());
        size_t length = strcspn(sign + 1, ",");
        format_text(value, sizeof value, "%.*s", (int)length, sign + 1);
        BE_TRY(take(setup, option, label, value));
        list = sign + 1 + length + (sign[1 + length] == ',');
    }
    return BE_OK;
}

static be_status read_class_options(const invocation *call, glvq_setup *setup) {
    const char *counts = get_text(call, "class-prototypes");
    const char *weights = get_text(call, "class-weights");
    size_t classes = setup->samples->classes;
    if (counts) {
        BE_TRY(NEW(setup->class_prototypes, classes));
        setup->options.class_prototypes = setup->class_prototypes;
        BE_TRY(read_class_list(setup, "class-prototypes", counts, take_count));
    }
    setup->options.balanced = weights && strcmp(weights, "balanced") == 0;
    if (!weights || setup->options.balanced)
        return BE_OK;
    BE_TRY(NEW(setup->class_weights, classes));
    setup->options.class_weights = setup->class_weights;
    for (size_t c = 0; c < classes; c++)
        setup->class_weights[c] = 1;
    return read_class_list(setup, "class-weights", weights, take_weight);
}

static be_status read_settings(const invocation *call, be_glvq_options *options) {
    bool yes = get_text(call, "standardize"), no = get_text(call, "no-standardize");
    if (yes && no)
        return FAIL(BE_ERROR_ARGUMENT, "--standardize and --no-standardize contradict each other");
    if (get_text(call, "valid-labels") && !get_text(call, "valid"))
        return FAIL(BE_ERROR_ARGUMENT, "--valid-labels applies to --valid");
    options->standardize = yes ? BE_YES : no ? BE_NO : BE_AUTO;
    const char *kinds[BE_RELEVANCE_LOCAL + 1];
    for (size_t i = 0; i < LENGTH(kinds); i++)
        kinds[i] = be_relevance_name((be_relevance)i);
    size_t kind = BE_RELEVANCE_NONE;
    BE_TRY(get_choice(call, "relevance", kinds, LENGTH(kinds), &kind));
    options->relevance = (be_relevance)kind;
    return get_count(call, "rank", 1, INT_MAX, &options->rank);
}

static be_status check_classes(const be_samples_recipe *recipe, const be_samples *samples) {
    char place[PATH_MAX + 64];
    if (samples->label_column > 0 && !recipe->labels)
        format_text(place, sizeof place, "%s: column %zu", recipe->path, samples->label_column);
    else
        format_text(place, sizeof place, "%s", recipe->labels ? recipe->labels : recipe->path);
    if (samples->classes == 1)
        return FAIL(BE_ERROR_INPUT,
                    "%s: every row has the one class '%s'; training needs at least two", place,
                    samples->class_names[0]);
    return BE_OK;
}

be_status load_glvq(const invocation *call, glvq_setup *setup) {
    setup->options.size = sizeof setup->options;
    BE_TRY(read_settings(call, &setup->options));
    be_samples_recipe data = {.path = call->operands[0], .labels = get_text(call, "labels")};
    if (get_text(call, "init")) {
        BE_TRY(be_glvq_model_open(get_text(call, "init"), &setup->initial));
        data.like = be_glvq_model_prototypes(setup->initial);
    }
    BE_TRY(read_table(call, data, &setup->samples));
    BE_TRY(check_classes(&data, setup->samples));
    be_samples_recipe valid = {.path = get_text(call, "valid"),
                               .labels = get_text(call, "valid-labels"),
                               .like = setup->samples};
    if (valid.path)
        BE_TRY(read_table(call, valid, &setup->validation));
    be_samples_recipe start = {
        .size = sizeof start, .path = get_text(call, "init-prototypes"), .like = setup->samples};
    if (start.path)
        BE_TRY(be_samples_read(&start, &setup->start));
    setup->options.validation = setup->validation;
    setup->options.start = setup->start;
    setup->options.initial = setup->initial;
    return read_class_options(call, setup);
}

void release_glvq(glvq_setup *setup) {
    be_samples_destroy(setup->samples);
    be_samples_destroy(setup->validation);
    be_samples_destroy(setup->start);
    be_glvq_model_destroy(setup->initial);
    free(setup->class_prototypes);
    free(setup->class_weights);
}
