#include "studying.h"

#include "print.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MEASURE_OPTION                                                                             \
    {                                                                                              \
        "measure", "NAME",                                                                         \
            "accuracy, map or ndcg10 (default: map for SSI's full, ndcg10 with judgements, or "    \
            "else accuracy)",                                                                      \
            SETTING                                                                                \
    }

const option_spec STUDY_OPTIONS[] = {
    MEASURE_OPTION,
    {"repeats", "N", "Runs of each setting (default: 5)", SETTING},
    {"paper", NULL, "Run the paper's comparison, for each combination of the lists", SETTING},
    {"characterize", NULL, "Also measure how forgiving the workload is", SETTING},
    EVENTS_OPTION,
    COUNT_CONFLICTS_OPTION,
    {"no-profile", NULL, "Measure neither the workers' time nor events", SETTING},
    PDF_OPTION,
    {0},
};

const option_spec TUNE_OPTIONS[] = {
    MEASURE_OPTION,
    {"max-loss", "POINTS",
     "The quality that may be lost (default: 0.3). A point of MAP or nDCG is 0.01; with --measure, "
     "give the loss in its units",
     SETTING},
    {0},
};

static bool is_tuning(const invocation *call) {
    return strncmp(call->command->name, "tune", 4) == 0;
}

static be_status pass_on(const invocation *call, const option_spec *options, be_study *study) {
    for (const option_spec *one = options; one->name; one++) {
        const char *value = get_text(call, one->name), *name = one->name;
        double percent;
        if (value && strcmp(name, "target-accuracy") == 0) {
            BE_TRY(get_real(call, name, BE_RANGE_PERCENT, &percent));
            if (strchr(value, ','))
                note("--target-accuracy takes no list, so '%s' is read as %g", value, percent);
            name = "target";
        }
        if (value)
            BE_TRY(be_study_set(study, name, one->value_name ? value : NULL));
    }
    return BE_OK;
}

/* One line that changes on a terminal, and a line now and then elsewhere. */
static void show_run(const char *line, void *user) {
    static double next_line_at;
    (void)user;
    if (isatty(STDERR_FILENO)) {
        print_status(line);
    } else if (seconds_now() >= next_line_at) {
        fprintf(stderr, "%s\n", line);
        next_line_at = seconds_now() + 15;
    }
}

be_status create_study(const invocation *call, const option_spec *knobs, be_study **study) {
    static const option_spec MACHINE[] = {
        {"threads", "", "", SETTING}, {"backend", "", "", SETTING}, {"seed", "", "", SETTING}, {0}};
    static const char *const MEASURES[] = {"accuracy", "map", "ndcg10"};
    size_t measure = 0;
    BE_TRY(get_choice(call, "measure", MEASURES, LENGTH(MEASURES), &measure));
    if (measure > 0 && get_text(call, "target-accuracy"))
        return FAIL(BE_ERROR_ARGUMENT, "--target-accuracy does not go with --measure %s",
                    MEASURES[measure]);
    const char *slash = strrchr(call->operands[0], '/');
    BE_TRY(be_study_create(study));
    BE_TRY(be_study_set(*study, "data-name", slash ? slash + 1 : call->operands[0]));
    BE_TRY(is_tuning(call) ? be_study_set(*study, "tune", NULL)
                           : be_study_set(*study, "study", call->output));
    BE_TRY(be_study_set(*study, "command", call->command_line));
    const option_spec *lists[] = {RUNTIME_OPTIONS, MACHINE, knobs, STUDY_OPTIONS, TUNE_OPTIONS};
    for (size_t i = 0; i < LENGTH(lists); i++)
        BE_TRY(pass_on(call, lists[i], *study));
    be_study_watch(*study, catch_signals(), call->quiet ? NULL : show_run, NULL);
    return BE_OK;
}

/* NAN where the study has no such figure. */
static double figure(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static const char *phrase(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_string(value) ? json_string_value(value) : "";
}

static bool has_option(const char *options, const char *option) {
    size_t length = strlen(option);
    for (const char *at = options; (at = strstr(at, option)); at++)
        if (at[length] == ' ' || at[length] == '\0')
            return true;
    return false;
}

/* Prints each "--name value" that the baseline lacks. */
static void print_differences(FILE *output, const char *options, const char *baseline) {
    while (*options) {
        const char *next = strstr(options, " --");
        size_t length = next ? (size_t)(next - options) : strlen(options);
        char option[256];
        snprintf(option, sizeof option, "%.*s", (int)length, options);
        if (!has_option(baseline, option)) {
            fputc(' ', output);
            print_clean(output, option);
        }
        options += length + (next != NULL);
    }
}

static void print_configurations(FILE *output, const json_t *result) {
    const json_t *all = json_object_get(result, "configurations");
    const char *quality = phrase(result, "quality");
    fprintf(output, "\n%8s  %-14s  %8s  %-16s  options, where they differ from the first\n",
            "speed-up", "95% interval", "quality", "verdict");
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *one = json_array_get(all, i);
        char speedup[24] = "-", interval[48] = "", measured[24] = "-";
        if (isfinite(figure(one, "speedup")))
            snprintf(speedup, sizeof speedup, "%.2f", figure(one, "speedup"));
        if (isfinite(figure(one, "speedup_low")))
            snprintf(interval, sizeof interval, "%.2f to %.2f", figure(one, "speedup_low"),
                     figure(one, "speedup_high"));
        if (isfinite(figure(one, quality)))
            snprintf(measured, sizeof measured, "%#.4g", figure(one, quality));
        const char *verdict = strcmp(phrase(one, "status"), "ok") != 0 ? phrase(one, "status")
                              : json_is_true(json_object_get(one, "within_tolerance")) ? "within"
                                                                                       : "outside";
        fprintf(output, "%8s  %-14s  %8s  %-8s%-8s ", speedup, interval, measured, verdict,
                json_is_true(json_object_get(one, "pareto")) ? "Pareto" : "");
        print_differences(output, phrase(one, phrase(one, "options")[0] ? "options" : "name"),
                          i > 0 ? phrase(json_array_get(all, 0), "options") : "");
        fprintf(output, "%s\n",
                json_is_true(json_object_get(one, "oversubscribed")) ? "  (more threads than cores)"
                                                                     : "");
    }
}

static void print_untrained(FILE *output, const json_t *result) {
    const json_t *all = json_object_get(result, "untrained");
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *one = json_array_get(all, i);
        fputs(i == 0 ? "\nUntrained, " : ", ", output);
        print_clean(output, phrase(one, "name"));
        fprintf(output, " has %#.4g%s", figure(one, phrase(result, "quality")),
                i + 1 == json_array_size(all) ? "." : "");
    }
}

be_status print_study(const invocation *call, const be_study *study, const char *folder) {
    json_t *result = json_loads(be_study_result(study), 0, NULL);
    if (is_tuning(call) && result && !json_is_true(json_object_get(result, "found")))
        note("%s", be_study_conclusion(study));
    if (call->json || !result)
        return print_facts(call, result);
    if (is_tuning(call)) {
        if (json_is_true(json_object_get(result, "found")) && !call->quiet)
            note("%s", be_study_conclusion(study));
        fprintf(call->results, "%s\n", phrase(result, "options"));
    } else {
        print_clean(call->results, be_study_conclusion(study));
        fprintf(call->results, "\n");
        print_configurations(call->results, result);
        print_untrained(call->results, result);
        fprintf(call->results, "\nThe tolerance is %.3g. The report is ",
                figure(result, "tolerance"));
        print_clean(call->results, folder);
        fprintf(call->results, "/report.html\n");
    }
    json_decref(result);
    return BE_OK;
}

be_status end_study(const invocation *call, const be_study *study, be_status status) {
    print_status("");
    return status == BE_OK ? print_study(call, study, call->output) : status;
}
