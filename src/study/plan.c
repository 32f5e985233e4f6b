/* Which configurations a study runs. */
#include "base/number.h"
#include "study/study.h"

#include <string.h>

enum { MOST_CONFIGURATIONS = 2000 };

static const be_preset PAPER[] = {
    {"Conventional", "--mode conventional"},
    {"DR", "--mode relaxed"},
    {"DR-Atomic", "--mode relaxed --mitigate atomic"},
    {"DR-Reschedule", "--mode relaxed --mitigate reschedule"},
    {"Lockstep", "--mode lockstep"},
    {0},
};

typedef struct planner {
    const be_study *study;
    json_t *configurations;
    json_t *lists;
    json_t *used; /* The options that applied to some configuration. */
} planner;

static size_t count_at(const json_t *setting, const char *name) {
    uint64_t count = 0;
    be_parse_count(be_text_at(setting, name), strlen(be_text_at(setting, name)), &count);
    return count;
}

/* Takes the setting over. */
static be_status add(const planner *self, const char *name, json_t *setting, bool is_own_code) {
    char options[BE_OPTIONS_SIZE], series[BE_OPTIONS_SIZE];
    be_setting_trim(setting);
    json_object_update(self->used, setting);
    if (strcmp(be_text_at(setting, "mode"), "relaxed") == 0)
        json_object_set_new(self->used, "mitigate", json_true());
    be_setting_spell(self->study, setting, NULL, options);
    be_setting_spell(self->study, setting, "threads", series);
    size_t threads = be_max(count_at(setting, "threads"), 1);
    bool is_wanted = count_at(setting, "owners") <= threads;
    json_t *other;
    BE_EACH(other, self->configurations) {
        is_wanted &= strcmp(be_text_at(other, "options"), options) != 0;
    }
    if (!is_wanted) {
        json_decref(setting);
        return BE_OK;
    }
    json_t *made =
        json_pack("{sssssssosIsbsb}", "name", name, "options", is_own_code ? "" : options, "series",
                  series, "setting", setting, "threads", (json_int_t)threads, "oversubscribed",
                  threads > be_available_cpus(), "own_code", is_own_code);
    return json_array_append_new(self->configurations, made) == 0 ? BE_OK : be_fail_memory();
}

static void apply_preset(json_t *setting, const char *options) {
    while ((options = strstr(options, "--"))) {
        char name[64];
        options += 2;
        size_t length = strcspn(options, " =");
        be_format(name, sizeof name, "%.*s", (int)length, options);
        options += length + strspn(options + length, " =");
        be_setting_put(setting, name, "%.*s", (int)strcspn(options, " "), options);
    }
}

static be_status add_combinations(const planner *self, be_preset preset) {
    size_t count = 1;
    const char *name;
    json_t *list;
    json_object_foreach(self->lists, name, list) {
        count = be_times(count, json_array_size(list));
    }
    if (count > MOST_CONFIGURATIONS)
        return BE_FAIL(BE_ERROR_ARGUMENT, "the lists make over %d combinations",
                       MOST_CONFIGURATIONS);
    for (size_t number = 0; number < count; number++) {
        json_t *setting = be_parallel_setting(self->study);
        size_t span = count;
        json_object_foreach(self->lists, name, list) {
            span /= json_array_size(list);
            json_object_set(setting, name,
                            json_array_get(list, number / span % json_array_size(list)));
        }
        apply_preset(setting, preset.options);
        BE_TRY(add(self, preset.name, setting, false));
    }
    return BE_OK;
}

static bool has_no_lists(const be_study *study) {
    const char *name;
    json_t *list;
    json_object_foreach(study->lists, name, list) {
        bool is_machine = strcmp(name, "threads") == 0 || strcmp(name, "backend") == 0;
        if (json_array_size(list) > 1 || (be_option_relaxes(study, name) && !is_machine))
            return false;
    }
    return true;
}

static be_status add_presets(const planner *self) {
    if (json_object_get(self->lists, "mode") || json_object_get(self->lists, "mitigate"))
        return BE_FAIL(BE_ERROR_ARGUMENT, "--paper chooses the modes and mitigations itself");
    if (!json_object_get(self->lists, "threads")) {
        json_t *counts = json_array();
        size_t cpus = be_min(be_available_cpus(), BE_MAX_THREADS);
        for (size_t threads = 1; threads < 2 * cpus; threads *= 2)
            json_array_append_new(counts, json_sprintf("%zu", be_min(threads, cpus)));
        if (json_object_set_new(self->lists, "threads", counts) != 0)
            return be_fail_memory();
    }
    const be_preset *presets = self->study->subject.presets;
    for (const be_preset *preset = presets ? presets : PAPER; preset->name; preset++)
        BE_TRY(add_combinations(self, *preset));
    return BE_OK;
}

static be_status plan(const planner *self) {
    const be_study *study = self->study;
    if (!self->lists || !self->used)
        return be_fail_memory();
    if (study->subject.baseline)
        BE_TRY(add(self, "Own serial code", be_baseline_setting(study), true));
    BE_TRY(add(self, "Sequential", be_baseline_setting(study), false));
    BE_TRY(study->follows_paper || has_no_lists(study)
               ? add_presets(self)
               : add_combinations(self, (be_preset){"", ""}));
    static const char *const PARTIAL[] = {"batch", "mitigate", "owners"};
    for (size_t i = 0; i < BE_COUNT(PARTIAL); i++)
        if (json_object_get(study->lists, PARTIAL[i]) && !json_object_get(self->used, PARTIAL[i]))
            return BE_FAIL(BE_ERROR_ARGUMENT, "--%s applies to none of the modes in this study",
                           PARTIAL[i]);
    return BE_OK;
}

be_status be_plan_configurations(const be_study *study, json_t *configurations) {
    planner self = {study, configurations, json_copy(study->lists), json_object()};
    be_status status = plan(&self);
    json_decref(self.lists);
    json_decref(self.used);
    return status;
}
