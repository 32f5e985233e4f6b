/* A study's life, and its options. */
#include "study/study.h"

#include "base/number.h"
#include "base/option.h"
#include "base/path.h"

#include <string.h>

enum { DEFAULT_REPEATS = 5, MOST_REPEATS = 1000 };

be_status be_study_create(be_study **study) {
    BE_TRY(BE_NEW(*study, 1));
    **study = (be_study){.lists = json_object(),
                         .single = json_object(),
                         .seed = BE_DEFAULT_SEED,
                         .target = NAN,
                         .max_loss = NAN};
    if ((*study)->lists && (*study)->single)
        return BE_OK;
    be_study_destroy(*study);
    *study = NULL;
    return be_fail_memory();
}

void be_study_destroy(be_study *study) {
    if (!study)
        return;
    json_decref(study->lists);
    json_decref(study->single);
    json_decref(study->record);
    json_decref(study->summary);
    be_profile_destroy(study->profile);
    free(study->result);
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
                 {"no-profile", &study->skips_profile}};
    for (size_t i = 0; i < BE_COUNT(flags); i++)
        if (strcmp(name, flags[i].name) == 0)
            return flags[i].flag;
    return NULL;
}

static be_status set_list(be_study *study, const char *name, const char *text) {
    json_t *list = json_array();
    if (json_object_set_new(study->lists, name, list) != 0)
        return BE_FAIL(BE_ERROR_ARGUMENT, "there is no option --%s", name);
    for (const char *at = text;; at++) {
        at += strspn(at, " ");
        size_t length = strcspn(at, ", ");
        const char *end = at + length + strspn(at + length, " ");
        if (length == 0 || length > 40 || (*end && *end != ',') ||
            json_array_append_new(list, json_stringn(at, length)) != 0)
            return BE_FAIL(BE_ERROR_ARGUMENT,
                           "--%s takes values with commas between them, not '%s'", name, text);
        if (!*(at = end))
            return BE_OK;
    }
}

be_status be_study_set(be_study *study, const char *name, const char *value) {
    bool *flag = find_flag(study, name);
    if (flag) {
        *flag = true;
        return value ? BE_FAIL(BE_ERROR_ARGUMENT, "--%s takes no value", name) : BE_OK;
    }
    if (!value || strncmp(name, "checkpoint", 10) == 0 || strcmp(name, "log") == 0)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--%s needs a value, or does not apply to a study", name);
    if (strcmp(name, "study") == 0 || strcmp(name, "events") == 0 || strcmp(name, "command") == 0)
        return json_object_set_new(study->single, name, json_string_nocheck(value)) == 0
                   ? BE_OK
                   : be_fail_memory();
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
    return BE_OK;
}

be_status be_study_parse(int *argc, char **argv, be_study **study) {
    bool is_wanted = false;
    *study = NULL;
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
    study->interrupt = interrupt;
    study->on_run = on_run;
    study->watcher = user;
}

void be_study_tell(const be_study *study, const char *format, ...) {
    char text[BE_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    be_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    if (study->on_run)
        study->on_run(text, study->watcher);
}

be_status be_study_check_interrupt(const be_study *study) {
    if (!study->interrupt || !__atomic_load_n(study->interrupt, __ATOMIC_RELAXED))
        return BE_OK;
    return BE_FAIL(BE_ERROR_SYSTEM, "interrupted%s",
                   study->tunes ? "" : "; the same command goes on from the runs that are saved");
}

static be_status check_lists(const be_study *study) {
    const char *name;
    json_t *list, *value;
    json_object_foreach(study->lists, name, list) {
        BE_EACH(value, list) {
            be_options scratch;
            be_options_init(&scratch, sizeof scratch);
            const char *text = json_string_value(value);
            BE_TRY(be_find_knob(study, name)
                       ? be_option_real(name, text, BE_RANGE_ANY, &scratch.rate)
                       : be_options_set(&scratch, name, text));
            if (scratch.backend == BE_BACKEND_MPI)
                return BE_FAIL(BE_ERROR_ARGUMENT, "--backend mpi applies only to training");
        }
    }
    return BE_OK;
}

static be_status check_options(const be_study *study) {
    bool studies = be_study_folder(study)[0] || study->repeats > 0 || study->characterizes ||
                   study->follows_paper || study->wants_pdf || study->skips_profile ||
                   be_text_at(study->single, "events")[0];
    if (study->tunes ? studies : !isnan(study->max_loss))
        return BE_FAIL(BE_ERROR_ARGUMENT, "a study's options and tuning's do not go together");
    if (!study->tunes && !be_study_folder(study)[0])
        return BE_FAIL(BE_ERROR_ARGUMENT, "a study needs a folder to write to");
    if (study->skips_profile && be_text_at(study->single, "events")[0])
        return BE_FAIL(BE_ERROR_ARGUMENT, "--events and --no-profile contradict each other");
    if (!study->subject.algorithm && !study->subject.describe)
        return BE_FAIL(BE_ERROR_ARGUMENT, "a study's subject needs an algorithm");
    return check_lists(study);
}

static void forget_results(be_study *study) {
    json_decref(study->record);
    json_decref(study->summary);
    be_profile_destroy(study->profile);
    free(study->result);
    study->record = study->summary = NULL;
    study->profile = NULL;
    study->result = NULL;
}

static be_status conclude(be_study *study) {
    if (!study->tunes) {
        BE_TRY(be_summarize(study->record, &study->summary));
        BE_TRY(be_write_runs_csv(study));
        BE_TRY(be_report(study));
    }
    study->result = study->summary ? json_dumps(study->summary, JSON_REAL_PRECISION(9)) : NULL;
    return study->result ? BE_OK : be_fail_memory();
}

be_status be_study_run(be_study *study, const be_subject *subject) {
    forget_results(study);
    study->subject = (be_subject){0};
    BE_TRY(be_adopt_struct(&study->subject, sizeof study->subject, subject, "be_subject"));
    const be_knob *knobs = study->subject.knobs;
    for (size_t i = 0; i < BE_MAX_KNOBS && knobs[i].name; i++) {
        if (!knobs[i].value)
            return BE_FAIL(BE_ERROR_ARGUMENT, "the knob %s has no value", knobs[i].name);
        study->knob_defaults[i] = *knobs[i].value;
    }
    BE_TRY(check_options(study));
    if (!study->tunes && study->repeats == 0)
        study->repeats = DEFAULT_REPEATS;
    be_status status = study->tunes ? be_tune(study) : be_sweep(study);
    for (size_t i = 0; i < BE_MAX_KNOBS && knobs[i].name; i++)
        *knobs[i].value = study->knob_defaults[i];
    return status == BE_OK ? conclude(study) : status;
}

be_status be_study_merge(be_study *study, const char *const *folders, size_t count) {
    forget_results(study);
    const char *folder = be_study_folder(study);
    if (count == 0 || !folder[0] || study->tunes)
        return BE_FAIL(BE_ERROR_ARGUMENT, "merging needs saved studies, and a folder to write to");
    char path[PATH_MAX], source[PATH_MAX];
    BE_TRY(be_path_join(folder, "study.json", path));
    BE_TRY(be_record_load(folders[0], &study->record));
    for (size_t i = 0; count > 1 && i < count; i++) {
        BE_TRY(be_path_join(folders[i], "study.json", source));
        if (be_path_same(source, path))
            return BE_FAIL(BE_ERROR_INPUT, "%s: is both an input and an output", folder);
        json_t *other = NULL;
        be_status status = i > 0 ? be_record_load(folders[i], &other) : BE_OK;
        if (other)
            status = be_record_merge(study->record, other, folders[i]);
        json_decref(other);
        BE_TRY(status);
    }
    BE_TRY(be_path_make_folder(folder));
    BE_TRY(be_record_save(study));
    return conclude(study);
}

const char *be_study_conclusion(const be_study *study) {
    return be_text_at(study->summary, "conclusion");
}

const char *be_study_result(const be_study *study) {
    return study->result ? study->result : "{}";
}
