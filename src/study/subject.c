/* Settings for a study's subject: making them, spelling them, and turning them into runs. */
#include "base/number.h"
#include "base/option.h"
#include "runtime/probe.h"
#include "study/study.h"

#include <string.h>

/* The options that say how work is shared, in the order in which they are spelt. */
static const char *const SHARING[] = {"mode",    "mitigate", "threads", "owners",
                                      "backend", "batch",    "lanes",   "grid"};

const be_knob *be_find_knob(const be_study *study, const char *name) {
    const be_knob *knobs = study->subject.knobs;
    for (size_t i = 0; i < BE_MAX_KNOBS && knobs[i].name; i++)
        if (be_same_name(knobs[i].name, name))
            return &knobs[i];
    return NULL;
}

be_option_list *be_find_list(const be_option_lists *lists, const char *name) {
    for (size_t i = 0; i < lists->count; i++)
        if (be_same_name(lists->items[i].name, name))
            return &lists->items[i];
    return NULL;
}

bool be_option_drops(const be_study *study, const char *name) {
    const be_knob *knob = be_find_knob(study, name);
    return knob ? knob->dropping != NULL
                : strcmp(name, "drop-share") == 0 || strcmp(name, "drop-settled") == 0;
}

/* A program may have had a knob of this name before the runtime had the option. */
static bool is_precision(const be_study *study, const char *name) {
    return strcmp(name, "precision") == 0 && !be_find_knob(study, name);
}

bool be_option_relaxes(const be_study *study, const char *name) {
    for (size_t i = 0; i < BE_COUNT(SHARING); i++)
        if (strcmp(name, SHARING[i]) == 0)
            return true;
    return be_option_drops(study, name) || is_precision(study, name);
}

be_setting be_baseline_setting(const be_study *study) {
    be_setting setting = {0};
    be_setting_put(&setting, "mode", "sequential");
    for (size_t i = 0; i < study->lists.count; i++) {
        const be_option_list *list = &study->lists.items[i];
        bool bounds_the_search = study->tunes && strcmp(list->name, "time-limit") == 0;
        if (!be_option_relaxes(study, list->name) && !bounds_the_search)
            be_setting_put(&setting, list->name, list->values.items[0]);
    }
    const be_knob *knobs = study->subject.knobs;
    for (size_t i = 0; i < BE_MAX_KNOBS && knobs[i].name; i++)
        if (knobs[i].dropping)
            be_setting_put(&setting, knobs[i].name, "0");
    if (study->precisions ||
        (be_find_list(&study->lists, "precision") && is_precision(study, "precision")))
        be_setting_put(&setting, "precision", "32");
    return setting;
}

be_setting be_parallel_setting(const be_study *study) {
    be_setting setting = be_baseline_setting(study);
    be_setting_put(&setting, "mode", "lockstep");
    be_setting_put_count(&setting, "threads", be_min(be_available_cpus(), BE_MAX_THREADS));
    return setting;
}

static void spell_option(const be_setting *setting, const char *name, const char *omitted,
                         char *text) {
    size_t length = strlen(text);
    if (be_setting_has(setting, name) && !(omitted && strcmp(name, omitted) == 0))
        be_format(text + length, BE_OPTIONS_SIZE - length, "%s--%s %s", length ? " " : "", name,
                  be_setting_get(setting, name));
}

void be_setting_spell(const be_study *study, const be_setting *setting, const char *omitted,
                      char text[BE_OPTIONS_SIZE]) {
    static const char *const OTHERS[] = {"drop-share", "drop-settled", "rate",
                                         "epochs",     "patience",     "time-limit"};
    const be_subject *subject = &study->subject;
    be_format(text, BE_OPTIONS_SIZE, "%s", subject->fixed_options ? subject->fixed_options : "");
    for (size_t i = 0; i < BE_COUNT(SHARING); i++)
        spell_option(setting, SHARING[i], omitted, text);
    for (size_t i = 0; i < BE_MAX_KNOBS && subject->knobs[i].name; i++)
        spell_option(setting, subject->knobs[i].name, omitted, text);
    if (is_precision(study, "precision"))
        spell_option(setting, "precision", omitted, text);
    for (size_t i = 0; i < BE_COUNT(OTHERS); i++)
        spell_option(setting, OTHERS[i], omitted, text);
}

be_status be_setting_apply(const be_study *study, const be_setting *setting, uint64_t seed,
                           be_options *options, be_algorithm *algorithm) {
    const be_subject *subject = &study->subject;
    be_options_init(options, sizeof *options);
    options->seed = seed;
    options->target = study->target;
    options->count_conflicts = study->counts_conflicts;
    options->quiet = true; /* The report shows which workers wait. */
    for (size_t i = 0; i < BE_MAX_KNOBS && subject->knobs[i].name; i++)
        *subject->knobs[i].value = study->knob_defaults[i];
    for (size_t i = 0; i < setting->count; i++) {
        const be_option_value *option = &setting->options[i];
        const be_knob *knob = be_find_knob(study, option->name);
        BE_TRY(knob ? be_option_real(option->name, option->value, BE_RANGE_ANY, knob->value)
                    : be_options_set(options, option->name, option->value));
    }
    *algorithm = (be_algorithm){.size = sizeof *algorithm};
    BE_TRY(subject->describe
               ? subject->describe(subject->user, options, algorithm)
               : be_adopt_struct(algorithm, sizeof *algorithm, subject->algorithm, "be_algorithm"));
    if (!algorithm->evaluate)
        return BE_FAIL(BE_ERROR_ARGUMENT, "a study needs an algorithm with a measure of quality");
    return be_preview_defaults(algorithm, options);
}

static be_status check_precisions(const be_study *study) {
    const be_option_list *list = be_find_list(&study->lists, "precision");
    for (size_t i = 0; list && is_precision(study, list->name) && i < list->values.count; i++) {
        be_options options;
        be_algorithm algorithm;
        be_setting setting = be_baseline_setting(study);
        be_setting_put(&setting, list->name, list->values.items[i]);
        BE_TRY(be_setting_apply(study, &setting, study->seed, &options, &algorithm));
    }
    return BE_OK;
}

be_status be_inspect_subject(be_study *study) {
    be_options options;
    be_algorithm algorithm;
    study->precisions = 0;
    be_setting baseline = be_baseline_setting(study);
    BE_TRY(be_setting_apply(study, &baseline, study->seed, &options, &algorithm));
    if (study->measure[0] && strcmp(study->measure, algorithm.quality_name) != 0)
        return BE_FAIL(BE_ERROR_ARGUMENT,
                       "--measure %s does not apply to %s, which is measured here by %s",
                       study->measure, algorithm.name, algorithm.quality_name);
    study->has_steps = be_can_probe(&algorithm);
    study->can_converge = algorithm.converged != NULL;
    study->precisions = algorithm.precisions & (16 | 8);
    return check_precisions(study);
}
