/* Adding to a record, and comparing and merging records. */
#include "study/record.h"

#include "base/number.h"
#include "stream/lines.h"

#include <besteffort/vector.h>

#include <string.h>
#include <sys/utsname.h>

const char *const BE_VERDICT_NAMES[] = {"ok", "missed", "diverged", "stopped", "not run"};
const char *const BE_ACTIVITY_NAMES[] = {"work", "waiting", "overhead"};
const char *const BE_EXPERIMENT_NAMES[] = {"writes", "perturbations", "traffic", "batches"};

static bool same(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

/* Release 0.1.0 called both kinds of AVX-512 by the shorter name. */
static bool is_same_instruction_set(const char *a, const char *b) {
    return strncmp(a, b, strlen("avx512")) == 0;
}

static bool is_same_machine(const be_machine *a, const be_machine *b) {
    return same(a->processor, b->processor) && a->cpus == b->cpus &&
           is_same_instruction_set(a->instruction_set, b->instruction_set) &&
           same(a->system, b->system) && same(a->version, b->version);
}

static be_status add_machine(be_arena *arena, be_record *record, const be_machine *machine) {
    for (size_t i = 0; i < record->machines.count; i++)
        if (is_same_machine(&record->machines.items[i], machine))
            return BE_OK;
    return BE_APPEND(arena, record->machines, *machine);
}

/* Leaves the name as it is if the system does not tell. */
static be_status name_processor(be_arena *arena, const char **name) {
    be_lines lines = {0};
    const char *colon = NULL;
    be_status status = be_stream_open("/proc/cpuinfo", &lines.stream);
    while (status == BE_OK && !colon && (status = be_lines_next(&lines)) == BE_OK &&
           lines.line.data)
        if (strncmp(lines.line.data, "model name", 10) == 0)
            colon = strstr(lines.line.data, ": ");
    if (colon)
        status = be_arena_text(arena, colon + 2, name);
    be_lines_close(&lines);
    return status == BE_ERROR_MEMORY ? status : BE_OK;
}

be_status be_record_add_this_machine(be_arena *arena, be_record *record) {
    be_machine machine = {
        .processor = "unknown", .version = be_version(), .cpus = be_available_cpus()};
    struct utsname names = {0};
    char system[sizeof names];
    uname(&names);
    be_format(system, sizeof system, "%s %s %s", names.sysname, names.release, names.machine);
    BE_TRY(be_arena_text(arena, system, &machine.system));
    BE_TRY(be_instruction_set(&machine.instruction_set));
    BE_TRY(name_processor(arena, &machine.processor));
    return add_machine(arena, record, &machine);
}

be_status be_record_add_command(be_arena *arena, be_record *record, const char *command) {
    BE_TRY(be_arena_text(arena, command, &command));
    for (size_t i = 0; i < record->commands.count; i++)
        if (same(record->commands.items[i], command))
            return BE_OK;
    return BE_APPEND(arena, record->commands, command);
}

/* Names the first thing that differs, or gives NULL. */
static const char *work_difference(const be_work *a, const be_work *b) {
    const struct {
        const char *name;
        bool is_same;
    } members[] = {{"algorithm", same(a->algorithm, b->algorithm)},
                   {"quality", same(a->quality_name, b->quality_name)},
                   {"lower_is_better", a->lower_is_better == b->lower_is_better},
                   {"data", same(a->digest, b->digest)},
                   {"baseline", same(a->baseline, b->baseline)},
                   {"own_code", a->has_own_code == b->has_own_code},
                   {"epochs", a->epochs == b->epochs},
                   {"target", a->target == b->target || (isnan(a->target) && isnan(b->target))}};
    for (size_t i = 0; i < BE_COUNT(members); i++)
        if (!members[i].is_same)
            return members[i].name;
    return NULL;
}

static bool is_same_configuration(const be_configuration *a, const be_configuration *b) {
    return same(a->name, b->name) && same(a->options, b->options) && same(a->series, b->series) &&
           be_settings_equal(&a->setting, &b->setting) && a->threads == b->threads &&
           a->is_oversubscribed == b->is_oversubscribed && a->is_own_code == b->is_own_code;
}

bool be_record_can_resume(const be_record *planned, const be_record *saved) {
    bool is_same = !saved->is_merged && !work_difference(&planned->work, &saved->work) &&
                   planned->seed == saved->seed &&
                   planned->machines.count == saved->machines.count &&
                   planned->configurations.count == saved->configurations.count;
    for (size_t i = 0; is_same && i < saved->machines.count; i++)
        is_same = is_same_machine(&planned->machines.items[i], &saved->machines.items[i]);
    for (size_t i = 0; is_same && i < saved->configurations.count; i++)
        is_same = is_same_configuration(&planned->configurations.items[i],
                                        &saved->configurations.items[i]);
    return is_same;
}

bool be_same_round(const be_recorded_run *a, const be_recorded_run *b) {
    return a->round == b->round && same(a->study_id, b->study_id);
}

/* Adds the run's configuration too if the record lacks it, and skips a run that the record has. */
static be_status merge_run(be_arena *arena, be_record *record, be_recorded_run run,
                           const be_configuration *configuration) {
    size_t index = 0;
    while (index < record->configurations.count &&
           !same(record->configurations.items[index].options, configuration->options))
        index++;
    if (index == record->configurations.count)
        BE_TRY(BE_APPEND(arena, record->configurations, *configuration));
    run.configuration = index;
    for (size_t i = 0; i < record->runs.count; i++)
        if (record->runs.items[i].configuration == index &&
            be_same_round(&record->runs.items[i], &run))
            return BE_OK;
    return BE_APPEND(arena, record->runs, run);
}

be_status be_record_merge(be_arena *arena, be_record *record, const be_record *other,
                          const char *other_folder) {
    const char *difference = work_difference(&record->work, &other->work);
    if (difference)
        return BE_FAIL(BE_ERROR_INPUT, "%s: studies other work than the first: its %s differs",
                       other_folder, difference);
    for (size_t i = 0; i < other->runs.count; i++) {
        const be_recorded_run *run = &other->runs.items[i];
        BE_TRY(merge_run(arena, record, *run, &other->configurations.items[run->configuration]));
    }
    for (size_t i = 0; i < other->machines.count; i++)
        BE_TRY(add_machine(arena, record, &other->machines.items[i]));
    for (size_t i = 0; i < other->commands.count; i++)
        BE_TRY(be_record_add_command(arena, record, other->commands.items[i]));
    for (size_t i = 0; i < other->findings.finished_count; i++)
        be_findings_add(&record->findings, &other->findings, other->findings.finished[i]);
    if (record->untrained.count == 0)
        record->untrained = other->untrained;
    record->is_complete &= other->is_complete;
    record->is_merged = true;
    return BE_OK;
}

bool be_findings_have(const be_findings *findings, be_experiment experiment) {
    for (size_t i = 0; i < findings->finished_count; i++)
        if (findings->finished[i] == experiment)
            return true;
    return false;
}

void be_findings_add(be_findings *findings, const be_findings *from, be_experiment experiment) {
    if (be_findings_have(findings, experiment))
        return;
    findings->finished[findings->finished_count++] = experiment;
    if (experiment == BE_EXPERIMENT_WRITES)
        findings->writes = from->writes;
    else if (experiment == BE_EXPERIMENT_PERTURBATIONS)
        findings->perturbations = from->perturbations;
    else if (experiment == BE_EXPERIMENT_TRAFFIC)
        findings->traffic = from->traffic;
    else
        findings->batches = from->batches;
}

double be_total_seconds(const be_worker_profiles *workers, be_activity activity) {
    double seconds = workers->count > 0 ? 0 : NAN;
    for (size_t i = 0; i < workers->count; i++)
        seconds += workers->items[i].seconds[activity];
    return seconds;
}

static be_event_count *find_event(const be_event_counts *events, const char *name) {
    for (size_t i = 0; i < events->count; i++)
        if (same(events->items[i].name, name))
            return &events->items[i];
    return NULL;
}

double be_event_count_of(const be_event_counts *events, const char *name) {
    const be_event_count *event = find_event(events, name);
    return event ? event->count : NAN;
}

be_status be_add_event_counts(be_arena *arena, be_event_counts *sums, const be_event_counts *more) {
    for (size_t i = 0; i < more->count; i++) {
        be_event_count *sum = find_event(sums, more->items[i].name);
        if (sum)
            sum->count += more->items[i].count;
        else
            BE_TRY(BE_APPEND(arena, *sums, more->items[i]));
    }
    return BE_OK;
}
