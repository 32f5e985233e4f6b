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

/* A plain loop has no parts to share, and no rows to lock. */
static const be_preset PAPER_WITHOUT_STEPS[] = {
    {"DR", "--mode relaxed"},
    {"Lockstep", "--mode lockstep"},
    {0},
};

typedef struct planner {
    be_study *study;
    be_option_lists lists; /* The user's, and perhaps one of threads. */
    /* Whether these options, which only some modes take, have applied to a configuration. */
    bool uses_batch, uses_mitigate, uses_owners;
} planner;

static size_t count_at(const be_setting *setting, const char *name) {
    const char *text = be_setting_get(setting, name);
    uint64_t count = 0;
    be_parse_count(text, strlen(text), &count);
    return count;
}

/* Skips a setting that cannot run, or that is planned already. */
static be_status add(planner *self, const char *name, be_setting setting, bool is_own_code) {
    be_study *study = self->study;
    be_setting_trim(&setting);
    self->uses_batch |= be_setting_has(&setting, "batch");
    self->uses_mitigate |= be_setting_is(&setting, "mode", "relaxed");
    self->uses_owners |= be_setting_has(&setting, "owners");
    size_t threads = be_max(count_at(&setting, "threads"), 1);
    if (count_at(&setting, "owners") > threads)
        return BE_OK;
    be_configuration added = {.setting = setting,
                              .threads = threads,
                              .is_oversubscribed = threads > be_available_cpus(),
                              .is_own_code = is_own_code};
    char text[BE_OPTIONS_SIZE];
    be_setting_spell(study, &setting, NULL, text);
    BE_TRY(be_arena_text(&study->arena, is_own_code ? "" : text, &added.options));
    for (size_t i = 0; i < study->record.configurations.count; i++)
        if (strcmp(study->record.configurations.items[i].options, added.options) == 0)
            return BE_OK;
    be_setting_spell(study, &setting, "threads", text);
    BE_TRY(be_arena_text(&study->arena, text, &added.series));
    BE_TRY(be_arena_text(&study->arena, name, &added.name));
    return BE_APPEND(&study->arena, study->record.configurations, added);
}

static be_status apply_preset(be_arena *arena, be_preset preset, be_setting *setting) {
    for (const char *at = preset.options; at && (at = strstr(at, "--"));) {
        const char *name;
        char value[BE_VALUE_SIZE];
        at += 2;
        size_t length = strcspn(at, " =");
        BE_TRY(be_arena_copy(arena, at, length, &name));
        at += length + strspn(at + length, " =");
        be_format(value, sizeof value, "%.*s", (int)strcspn(at, " "), at);
        if (!be_setting_put(setting, name, value))
            return BE_FAIL(BE_ERROR_ARGUMENT, "the preset %s has too many options", preset.name);
    }
    return BE_OK;
}

/* Adds the Cartesian product of the lists, in which the last list changes fastest. */
static be_status add_combinations(planner *self, be_preset preset) {
    size_t count = 1;
    for (size_t i = 0; i < self->lists.count; i++)
        count = be_times(count, self->lists.items[i].values.count);
    if (count > MOST_CONFIGURATIONS)
        return BE_FAIL(BE_ERROR_ARGUMENT, "the lists make over %d combinations",
                       MOST_CONFIGURATIONS);
    for (size_t number = 0; number < count; number++) {
        be_setting setting = be_parallel_setting(self->study);
        for (size_t i = 0, stride = count; i < self->lists.count; i++) {
            const be_texts *values = &self->lists.items[i].values;
            stride /= values->count;
            be_setting_put(&setting, self->lists.items[i].name,
                           values->items[number / stride % values->count]);
        }
        BE_TRY(apply_preset(&self->study->arena, preset, &setting));
        BE_TRY(add(self, preset.name, setting, false));
    }
    return BE_OK;
}

/* Whether the user has left the choice of what to compare to the study. */
static bool has_no_lists(const be_study *study) {
    for (size_t i = 0; i < study->lists.count; i++) {
        const char *name = study->lists.items[i].name;
        bool is_machine = strcmp(name, "threads") == 0 || strcmp(name, "backend") == 0;
        if (study->lists.items[i].values.count > 1 ||
            (be_option_relaxes(study, name) && !is_machine))
            return false;
    }
    return true;
}

/* The list is 1, 2, 4 and so on, and ends with the number of CPUs. */
static be_status add_thread_list(planner *self) {
    be_arena *arena = &self->study->arena;
    be_option_list list = {.name = "threads"};
    size_t cpus = be_min(be_available_cpus(), BE_MAX_THREADS);
    for (size_t threads = 1; threads < 2 * cpus; threads *= 2) {
        char digits[BE_VALUE_SIZE];
        const char *value;
        be_format(digits, sizeof digits, "%zu", be_min(threads, cpus));
        BE_TRY(be_arena_text(arena, digits, &value));
        BE_TRY(BE_APPEND(arena, list.values, value));
    }
    return BE_APPEND(arena, self->lists, list);
}

/* The presets of lockstep come again at each width that the algorithm offers. */
static be_status add_narrow_presets(planner *self, be_preset preset) {
    if (be_find_list(&self->lists, "precision") || !preset.options ||
        !strstr(preset.options, "lockstep") || strstr(preset.options, "--precision"))
        return BE_OK;
    for (size_t bits = 16; bits >= 8; bits /= 2) {
        char name[BE_OPTIONS_SIZE], options[BE_OPTIONS_SIZE];
        be_format(name, sizeof name, "%s-%zubit", preset.name, bits);
        be_format(options, sizeof options, "%s --precision %zu", preset.options, bits);
        if (self->study->precisions & bits)
            BE_TRY(add_combinations(self, (be_preset){name, options}));
    }
    return BE_OK;
}

static be_status add_presets(planner *self) {
    if (be_find_list(&self->lists, "mode") || be_find_list(&self->lists, "mitigate"))
        return BE_FAIL(BE_ERROR_ARGUMENT, "--paper chooses the modes and mitigations itself");
    if (!be_find_list(&self->lists, "threads"))
        BE_TRY(add_thread_list(self));
    const be_preset *preset = self->study->subject.presets;
    if (!preset)
        preset = self->study->has_steps ? PAPER : PAPER_WITHOUT_STEPS;
    for (const be_preset *one = preset; one->name; one++)
        BE_TRY(add_combinations(self, *one));
    for (const be_preset *one = preset; one->name; one++)
        BE_TRY(add_narrow_presets(self, *one));
    return BE_OK;
}

static be_status check_used(const be_study *study, const char *name, bool is_used) {
    if (be_find_list(&study->lists, name) && !is_used)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--%s applies to none of the modes in this study", name);
    return BE_OK;
}

be_status be_plan_configurations(be_study *study) {
    planner self = {.study = study};
    for (size_t i = 0; i < study->lists.count; i++)
        BE_TRY(BE_APPEND(&study->arena, self.lists, study->lists.items[i]));
    if (study->subject.baseline)
        BE_TRY(add(&self, "Own serial code", be_baseline_setting(study), true));
    BE_TRY(add(&self, "Sequential", be_baseline_setting(study), false));
    BE_TRY(study->follows_paper || has_no_lists(study)
               ? add_presets(&self)
               : add_combinations(&self, (be_preset){"", ""}));
    BE_TRY(check_used(study, "batch", self.uses_batch));
    BE_TRY(check_used(study, "mitigate", self.uses_mitigate));
    return check_used(study, "owners", self.uses_owners);
}
