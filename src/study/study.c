/* The public functions of a study: its options, and running or merging it. */
#include "study/study.h"

#include "base/number.h"
#include "base/option.h"
#include "base/path.h"

#include <string.h>

enum { DEFAULT_REPEATS = 5, MOST_REPEATS = 1000, LONGEST_VALUE = 40 };

be_status be_study_create(be_study **study) {
    BE_REQUIRE(study);
    BE_TRY(BE_NEW(*study, 1));
    **study = (be_study){.folder = "",
                         .events = "",
                         .command = "",
                         .measure = "",
                         .data_name = "",
                         .seed = BE_DEFAULT_SEED,
                         .target = NAN,
                         .max_loss = NAN};
    return BE_OK;
}

static void forget_results(be_study *study) {
    be_profile_destroy(study->profile);
    be_arena_free(&study->arena);
    be_buffer_free(&study->result);
    study->profile = NULL;
    study->record = (be_record){0};
    study->conclusion = NULL;
}

void be_study_destroy(be_study *study) {
    if (!study)
        return;
    forget_results(study);
    be_arena_free(&study->option_arena);
    free(study);
}

static bool *find_flag(be_study *study, const char *name) {
    const struct {
        const char *name;
        bool *flag;
    } flags[] = {{"tune", &study->tunes},
                 {"characterize", &study->characterizes},
                 {"paper", &study->follows_paper},
                 {"pdf", &study->wants_pdf},
                 {"no-profile", &study->skips_profile},
                 {"count-conflicts", &study->counts_conflicts}};
    for (size_t i = 0; i < BE_COUNT(flags); i++)
        if (strcmp(name, flags[i].name) == 0)
            return flags[i].flag;
    return NULL;
}

static const char **find_text(be_study *study, const char *name) {
    return strcmp(name, "study") == 0       ? &study->folder
           : strcmp(name, "events") == 0    ? &study->events
           : strcmp(name, "command") == 0   ? &study->command
           : strcmp(name, "measure") == 0   ? &study->measure
           : strcmp(name, "data-name") == 0 ? &study->data_name
                                            : NULL;
}

static be_status split_list(be_arena *arena, const char *name, const char *text, be_texts *values) {
    for (const char *at = text, *value;; at++) {
        at += strspn(at, " ");
        size_t length = strcspn(at, ", ");
        const char *end = at + length + strspn(at + length, " ");
        if (length == 0 || length > LONGEST_VALUE || (*end && *end != ','))
            return BE_FAIL(BE_ERROR_ARGUMENT,
                           "--%s takes values with commas between them, not '%s'", name, text);
        BE_TRY(be_arena_copy(arena, at, length, &value));
        BE_TRY(BE_APPEND(arena, *values, value));
        if (!*(at = end))
            return BE_OK;
    }
}

static be_status set_list(be_study *study, const char *name, const char *text) {
    be_option_list list = {0}, *earlier = be_find_list(&study->lists, name);
    BE_TRY(be_arena_copy(&study->option_arena, name, strlen(name), &list.name));
    BE_TRY(split_list(&study->option_arena, name, text, &list.values));
    if (!earlier)
        return BE_APPEND(&study->option_arena, study->lists, list);
    *earlier = list;
    return BE_OK;
}

be_status be_study_set(be_study *study, const char *name, const char *value) {
    BE_REQUIRE(study, name);
    bool *flag = find_flag(study, name);
    if (flag) {
        *flag = true;
        return value ? BE_FAIL(BE_ERROR_ARGUMENT, "--%s takes no value", name) : BE_OK;
    }
    if (!value || strncmp(name, "checkpoint", 10) == 0 || strcmp(name, "log") == 0)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--%s needs a value, or does not apply to a study", name);
    const char **text = find_text(study, name);
    if (text)
        return be_arena_copy(&study->option_arena, value, strlen(value), text);
    if (strcmp(name, "repeats") == 0)
        return be_option_count(name, value, 1, MOST_REPEATS, &study->repeats);
    if (strcmp(name, "seed") == 0)
        return be_option_count(name, value, 0, INT64_MAX / 2, &study->seed);
    if (strcmp(name, "target") == 0)
        return be_option_real(name, value, BE_RANGE_ANY, &study->target);
    if (strcmp(name, "max-loss") == 0)
        return be_option_real(name, value, BE_RANGE_ANY, &study->max_loss);
    return set_list(study, name, value);
}

static bool is_flag(const char *name, void *study) {
    return find_flag(study, name) != NULL;
}

static be_status take_arguments(be_study *study, int *argc, char **argv) {
    char command[4096];
    be_spell_command(command, sizeof command, *argc, argv);
    BE_TRY(be_study_set(study, "command", command));
    char name[BE_OPTION_NAME_SIZE];
    for (const char *value; be_option_take(argc, argv, is_flag, study, name, &value);)
        BE_TRY(be_study_set(study, name, value));
    if (*argc < 2 || study->data_name[0])
        return BE_OK;
    const char *slash = strrchr(argv[1], '/');
    return be_study_set(study, "data-name", slash ? slash + 1 : argv[1]);
}

be_status be_study_parse(int *argc, char **argv, be_study **study) {
    BE_REQUIRE(study);
    *study = NULL;
    BE_REQUIRE(argc, argv);
    for (int i = 0; i < *argc; i++)
        if (!argv[i])
            return BE_FAIL(BE_ERROR_ARGUMENT, "be_study_parse: argv[%d] is NULL", i);
    bool is_wanted = false;
    for (int i = 1; i < *argc; i++)
        is_wanted |= strcmp(argv[i], "--study") == 0 || strncmp(argv[i], "--study=", 8) == 0 ||
                     strcmp(argv[i], "--tune") == 0;
    if (!is_wanted)
        return BE_OK;
    BE_TRY(be_study_create(study));
    be_status status = take_arguments(*study, argc, argv);
    if (status != BE_OK) {
        be_study_destroy(*study);
        *study = NULL;
    }
    return status;
}

void be_study_watch(be_study *study, const volatile sig_atomic_t *interrupt, be_note_fn *on_run,
                    void *user) {
    if (!study)
        return;
    study->interrupt = interrupt;
    study->on_run = on_run;
    study->on_run_user = user;
}

void be_study_tell(const be_study *study, const char *format, ...) {
    char text[BE_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    be_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    if (study->on_run)
        study->on_run(text, study->on_run_user);
}

be_status be_study_check_interrupt(const be_study *study) {
    if (!study->interrupt || !__atomic_load_n(study->interrupt, __ATOMIC_RELAXED))
        return BE_OK;
    return BE_FAIL(BE_ERROR_SYSTEM, "interrupted%s",
                   study->tunes ? "" : "; the same command goes on from the runs that are saved");
}

static be_status check_lists(const be_study *study) {
    for (size_t l = 0; l < study->lists.count; l++) {
        const be_option_list *list = &study->lists.items[l];
        for (size_t i = 0; i < list->values.count; i++) {
            be_options scratch;
            be_options_init(&scratch, sizeof scratch);
            const char *text = list->values.items[i];
            BE_TRY(be_find_knob(study, list->name)
                       ? be_option_real(list->name, text, BE_RANGE_ANY, &scratch.rate)
                       : be_options_set(&scratch, list->name, text));
            if (scratch.backend == BE_BACKEND_MPI)
                return BE_FAIL(BE_ERROR_ARGUMENT, "--backend mpi applies only to training");
        }
    }
    return BE_OK;
}

static be_status check_options(const be_study *study) {
    bool studies = study->folder[0] || study->repeats > 0 || study->characterizes ||
                   study->follows_paper || study->wants_pdf || study->skips_profile ||
                   study->events[0];
    if (study->tunes ? studies : !isnan(study->max_loss))
        return BE_FAIL(BE_ERROR_ARGUMENT, "a study's options and tuning's do not go together");
    if (!study->tunes && !study->folder[0])
        return BE_FAIL(BE_ERROR_ARGUMENT, "a study needs a folder to write to");
    if (study->skips_profile && study->events[0])
        return BE_FAIL(BE_ERROR_ARGUMENT, "--events and --no-profile contradict each other");
    if (!study->subject.algorithm && !study->subject.describe)
        return BE_FAIL(BE_ERROR_ARGUMENT, "a study's subject needs an algorithm");
    return check_lists(study);
}

/* Writes all that follows from the record. */
static be_status report(be_study *study) {
    be_summary summary;
    BE_TRY(be_summarize(&study->arena, &study->record, &summary));
    BE_TRY(be_write_runs_csv(&study->arena, &study->record, study->folder));
    BE_TRY(be_write_report(&study->record, &summary, study->folder, study->wants_pdf));
    BE_TRY(be_summary_to_json(&study->record, &summary, &study->result));
    study->conclusion = summary.conclusion;
    return BE_OK;
}

static be_status sweep(be_study *study) {
    if (study->repeats == 0)
        study->repeats = DEFAULT_REPEATS;
    BE_TRY(be_sweep(study));
    return report(study);
}

static be_status tune(be_study *study) {
    be_tuning tuning;
    BE_TRY(be_tune(study, &tuning));
    BE_TRY(be_tuning_to_json(&tuning, &study->result));
    study->conclusion = tuning.conclusion;
    return BE_OK;
}

be_status be_study_run_with(be_study *study, const be_subject *subject, be_subject_extras extras) {
    forget_results(study);
    BE_REQUIRE(subject);
    study->extras = extras;
    study->subject = (be_subject){0};
    BE_TRY(be_adopt_struct(&study->subject, sizeof study->subject, subject, "be_subject"));
    const be_knob *knobs = study->subject.knobs;
    for (size_t i = 0; i < BE_MAX_KNOBS && knobs[i].name; i++) {
        if (!knobs[i].value)
            return BE_FAIL(BE_ERROR_ARGUMENT, "the knob %s has no value", knobs[i].name);
        study->knob_defaults[i] = *knobs[i].value;
    }
    BE_TRY(check_options(study));
    be_status status = be_inspect_subject(study);
    if (status == BE_OK)
        status = study->tunes ? tune(study) : sweep(study);
    for (size_t i = 0; i < BE_MAX_KNOBS && knobs[i].name; i++)
        *knobs[i].value = study->knob_defaults[i];
    return status;
}

be_status be_study_run(be_study *study, const be_subject *subject) {
    BE_REQUIRE(study);
    return be_study_run_with(study, subject, (be_subject_extras){0});
}

/* One study may be redrawn in its own folder, but a merge must not replace any of its sources. */
static be_status check_sources(const be_study *study, const char *const *folders, size_t count) {
    char output[PATH_MAX], source[PATH_MAX];
    BE_TRY(be_path_join(study->folder, "study.json", output));
    for (size_t i = 0; i < count; i++) {
        if (!folders[i])
            return BE_FAIL(BE_ERROR_ARGUMENT, "be_study_merge: folders[%zu] is NULL", i);
        BE_TRY(be_path_join(folders[i], "study.json", source));
        if (count > 1 && be_path_same(source, output))
            return BE_FAIL(BE_ERROR_INPUT, "%s: is both an input and an output", study->folder);
    }
    return BE_OK;
}

be_status be_study_merge(be_study *study, const char *const *folders, size_t count) {
    BE_REQUIRE(study);
    forget_results(study);
    if (count == 0 || !study->folder[0] || study->tunes)
        return BE_FAIL(BE_ERROR_ARGUMENT, "merging needs saved studies, and a folder to write to");
    BE_REQUIRE(folders);
    BE_TRY(check_sources(study, folders, count));
    BE_TRY(be_record_load(&study->arena, folders[0], &study->record));
    for (size_t i = 1; i < count; i++) {
        be_record other;
        BE_TRY(be_record_load(&study->arena, folders[i], &other));
        BE_TRY(be_record_merge(&study->arena, &study->record, &other, folders[i]));
    }
    BE_TRY(be_path_make_folder(study->folder));
    BE_TRY(be_record_save(&study->record, study->folder));
    return report(study);
}

const char *be_study_conclusion(const be_study *study) {
    return study && study->conclusion ? study->conclusion : "";
}

const char *be_study_result(const be_study *study) {
    return study && study->conclusion ? study->result.data : "{}";
}
