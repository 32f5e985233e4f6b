/* Settings: making them, spelling them, and turning them into runs. */
#include "base/number.h"
#include "base/option.h"
#include "runtime/probe.h"
#include "study/study.h"

#include <string.h>

/* In the order in which they are spelt. */
static const char *const SHARING[] = {"mode", "mitigate", "threads", "owners", "backend", "batch"};

const be_knob *be_find_knob(const be_study *study, const char *name) {
    const be_knob *knobs = study->subject.knobs;
    for (size_t i = 0; i < BE_MAX_KNOBS && knobs[i].name; i++)
        if (strcmp(knobs[i].name, name) == 0)
            return &knobs[i];
    return NULL;
}

static bool is_sharing(const char *name) {
    for (size_t i = 0; i < BE_COUNT(SHARING); i++)
        if (strcmp(name, SHARING[i]) == 0)
            return true;
    return false;
}

bool be_option_drops(const be_study *study, const char *name) {
    const be_knob *knob = be_find_knob(study, name);
    return knob ? knob->dropping != NULL
                : strcmp(name, "drop-share") == 0 || strcmp(name, "drop-settled") == 0;
}

bool be_option_relaxes(const be_study *study, const char *name) {
    return is_sharing(name) || be_option_drops(study, name);
}

void be_setting_put(json_t *setting, const char *name, const char *format, ...) {
    char text[64];
    va_list arguments;
    va_start(arguments, format);
    be_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    json_object_set_new(setting, name, json_string(text));
}

json_t *be_baseline_setting(const be_study *study) {
    json_t *setting = json_pack("{ss}", "mode", "sequential"), *list;
    const char *name;
    json_object_foreach(study->lists, name, list) {
        if (!be_option_relaxes(study, name))
            json_object_set(setting, name, json_array_get(list, 0));
    }
    const be_knob *knobs = study->subject.knobs;
    for (size_t i = 0; i < BE_MAX_KNOBS && knobs[i].name; i++)
        if (knobs[i].dropping)
            be_setting_put(setting, knobs[i].name, "0");
    return setting;
}

json_t *be_parallel_setting(const be_study *study) {
    json_t *setting = be_baseline_setting(study);
    be_setting_put(setting, "mode", "lockstep");
    be_setting_put(setting, "threads", "%zu", be_min(be_available_cpus(), BE_MAX_THREADS));
    return setting;
}

void be_setting_trim(json_t *setting) {
    const char *mode = be_text_at(setting, "mode");
    bool is_sequential = strcmp(mode, "sequential") == 0, is_relaxed = strcmp(mode, "relaxed") == 0;
    if (is_sequential || strcmp(mode, "conventional") == 0)
        json_object_del(setting, "batch");
    if (!is_relaxed || strcmp(be_text_at(setting, "mitigate"), "none") == 0)
        json_object_del(setting, "mitigate");
    if (is_sequential || is_relaxed)
        json_object_del(setting, "owners");
    if (is_sequential) {
        json_object_del(setting, "threads");
        json_object_del(setting, "backend");
    }
    static const char *const SKIPPING[] = {"drop-share", "drop-settled"};
    for (size_t i = 0; i < BE_COUNT(SKIPPING); i++)
        if (strcmp(be_text_at(setting, SKIPPING[i]), "0") == 0)
            json_object_del(setting, SKIPPING[i]);
}

static void spell_option(const json_t *setting, const char *name, const char *omitted, char *text) {
    size_t length = strlen(text);
    if (json_object_get(setting, name) && !(omitted && strcmp(name, omitted) == 0))
        be_format(text + length, BE_OPTIONS_SIZE - length, "%s--%s %s", length ? " " : "", name,
                  be_text_at(setting, name));
}

void be_setting_spell(const be_study *study, const json_t *setting, const char *omitted,
                      char *text) {
    static const char *const OTHERS[] = {"drop-share", "drop-settled", "rate",
                                         "epochs",     "patience",     "time-limit"};
    const be_subject *subject = &study->subject;
    be_format(text, BE_OPTIONS_SIZE, "%s", subject->fixed_options ? subject->fixed_options : "");
    for (size_t i = 0; i < BE_COUNT(SHARING); i++)
        spell_option(setting, SHARING[i], omitted, text);
    for (size_t i = 0; i < BE_MAX_KNOBS && subject->knobs[i].name; i++)
        spell_option(setting, subject->knobs[i].name, omitted, text);
    for (size_t i = 0; i < BE_COUNT(OTHERS); i++)
        spell_option(setting, OTHERS[i], omitted, text);
}

be_status be_setting_apply(const be_study *study, const json_t *setting, uint64_t seed,
                           be_options *options, be_algorithm *algorithm) {
    const be_subject *subject = &study->subject;
    if (!setting)
        return be_fail_memory();
    be_options_init(options, sizeof *options);
    options->seed = seed;
    options->target = study->target;
    for (size_t i = 0; i < BE_MAX_KNOBS && subject->knobs[i].name; i++)
        *subject->knobs[i].value = study->knob_defaults[i];
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)setting, name, value) {
        const be_knob *knob = be_find_knob(study, name);
        BE_TRY(knob ? be_option_real(name, json_string_value(value), BE_RANGE_ANY, knob->value)
                    : be_options_set(options, name, json_string_value(value)));
    }
    *algorithm = (be_algorithm){.size = sizeof *algorithm};
    BE_TRY(subject->describe
               ? subject->describe(subject->user, options, algorithm)
               : be_adopt_struct(algorithm, sizeof *algorithm, subject->algorithm, "be_algorithm"));
    if (!algorithm->evaluate)
        return BE_FAIL(BE_ERROR_ARGUMENT, "a study needs an algorithm with a measure of quality");
    be_preview_defaults(algorithm, options);
    return BE_OK;
}
