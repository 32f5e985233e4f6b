#include "studying.h"

#include "base/clock.h"
#include "base/json.h"
#include "print.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

const option_spec STUDY_OPTIONS[] = {
    {"repeats", "N", "Runs of each setting (default: 5)", SETTING},
    {"paper", NULL, "Run the paper's comparison, for each combination of the lists", SETTING},
    {"characterize", NULL, "Also measure how forgiving the workload is", SETTING},
    EVENTS_OPTION,
    {"no-profile", NULL, "Measure neither the workers' time nor events", SETTING},
    PDF_OPTION,
    {0},
};

const option_spec TUNE_OPTIONS[] = {
    {"max-loss", "POINTS", "The accuracy that may be lost (default: 0.3)", SETTING},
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
    } else if (be_now() >= next_line_at) {
        fprintf(stderr, "%s\n", line);
        next_line_at = be_now() + 15;
    }
}

be_status create_study(const invocation *call, const option_spec *knobs, be_study **study) {
    static const option_spec MACHINE[] = {
        {"threads", "", "", SETTING}, {"backend", "", "", SETTING}, {"seed", "", "", SETTING}, {0}};
    BE_TRY(be_study_create(study));
    BE_TRY(is_tuning(call) ? be_study_set(*study, "tune", NULL)
                           : be_study_set(*study, "study", call->output));
    BE_TRY(be_study_set(*study, "command", call->command_line));
    const option_spec *lists[] = {RUNTIME_OPTIONS, MACHINE, knobs, STUDY_OPTIONS, TUNE_OPTIONS};
    for (size_t i = 0; i < BE_COUNT(lists); i++)
        BE_TRY(pass_on(call, lists[i], *study));
    be_study_watch(*study, catch_signals(), call->quiet ? NULL : show_run, NULL);
    return BE_OK;
}

static void print_configurations(be_output *output, const json_t *result) {
    json_t *one;
    const char *quality = be_text_at(result, "quality");
    be_output_print(output, "\n%8s  %-14s  %8s  %-16s  options\n", "speed-up", "95% interval",
                    "quality", "verdict");
    BE_EACH(one, json_object_get(result, "configurations")) {
        char speedup[24] = "-", interval[48] = "", measured[24] = "-";
        if (isfinite(be_real_at(one, "speedup")))
            snprintf(speedup, sizeof speedup, "%.2f", be_real_at(one, "speedup"));
        if (isfinite(be_real_at(one, "speedup_low")))
            snprintf(interval, sizeof interval, "%.2f to %.2f", be_real_at(one, "speedup_low"),
                     be_real_at(one, "speedup_high"));
        if (isfinite(be_real_at(one, quality)))
            snprintf(measured, sizeof measured, "%#.4g", be_real_at(one, quality));
        const char *verdict = strcmp(be_text_at(one, "status"), "ok") != 0
                                  ? be_text_at(one, "status")
                              : be_flag_at(one, "within_tolerance") ? "within"
                                                                    : "outside";
        be_output_print(output, "%8s  %-14s  %8s  %-8s%-8s  ", speedup, interval, measured, verdict,
                        be_flag_at(one, "pareto") ? "Pareto" : "");
        print_clean(output, be_text_at(one, be_text_at(one, "options")[0] ? "options" : "name"));
        be_output_print(output, "%s\n",
                        be_flag_at(one, "oversubscribed") ? "  (more threads than cores)" : "");
    }
}

be_status print_study(const invocation *call, const be_study *study, const char *folder) {
    json_t *result = json_loads(be_study_result(study), 0, NULL);
    if (is_tuning(call) && result && !be_flag_at(result, "found"))
        be_note("%s", be_study_conclusion(study));
    if (call->json || !result)
        return print_facts(call, result);
    if (is_tuning(call)) {
        if (be_flag_at(result, "found") && !call->quiet)
            be_note("%s", be_study_conclusion(study));
        be_output_print(call->results, "%s\n", be_text_at(result, "options"));
    } else {
        print_clean(call->results, be_study_conclusion(study));
        be_output_print(call->results, "\n");
        print_configurations(call->results, result);
        be_output_print(call->results, "\nThe tolerance is %.3g. The report is ",
                        be_real_at(result, "tolerance"));
        print_clean(call->results, folder);
        be_output_print(call->results, "/report.html\n");
    }
    json_decref(result);
    return BE_OK;
}

be_status run_study(const invocation *call, be_study *study, const be_subject *subject) {
    be_status status = be_study_run(study, subject);
    print_status("");
    return status == BE_OK ? print_study(call, study, call->output) : status;
}
