/* runs.csv: a row for each run. */
#include "base/path.h"
#include "study/study.h"
#include "table/array_write.h"

static const char *const NUMBERS[] = {"round",        "seed",      "batch",      "train_seconds",
                                      "eval_seconds", "epochs",    "iterations", "dropped",
                                      "settled",      "conflicts", "rescheduled"};
static const char *const ACTIVITIES[] = {"work", "waiting", "overhead"};

/* What is missing stays empty. */
static void write_number(be_output *output, double value) {
    be_output_print(output, ",");
    if (isfinite(value))
        be_output_print(output, value == floor(value) ? "%.0f" : "%.9g", value);
}

static void write_text(be_output *output, const char *text) {
    be_output_print(output, ",");
    be_csv_write_text(output, text);
}

static void write_run(be_output *output, const json_t *record, const json_t *run, json_t *events) {
    size_t index = be_count_at(run, "configuration");
    const json_t *configuration = json_array_get(json_object_get(record, "configurations"), index);
    be_output_print(output, "%zu", index);
    write_text(output, be_text_at(configuration, "name"));
    write_text(output, be_text_at(configuration, "options"));
    write_text(output, be_text_at(json_object_get(configuration, "setting"), "mode"));
    write_number(output, be_real_at(configuration, "threads"));
    write_text(output, be_text_at(run, "status"));
    write_number(output, be_real_at(run, "quality"));
    for (size_t i = 0; i < BE_COUNT(NUMBERS); i++)
        write_number(output, be_real_at(run, NUMBERS[i]));
    json_t *workers = json_object_get(run, "workers"), *value;
    for (size_t i = 0; i < BE_COUNT(ACTIVITIES); i++) {
        double sum = workers ? 0 : NAN;
        BE_EACH(value, workers) {
            sum += be_real_at(value, ACTIVITIES[i]);
        }
        write_number(output, sum);
    }
    const char *name;
    json_object_foreach(events, name, value) {
        write_number(output, be_real_at(json_object_get(run, "events"), name));
    }
    be_output_print(output, "\n");
}

be_status be_write_runs_csv(const be_study *study) {
    char path[PATH_MAX];
    be_output *output;
    BE_TRY(be_path_join(be_study_folder(study), "runs.csv", path));
    BE_TRY(be_output_open(path, &output));
    json_t *runs = json_object_get(study->record, "runs"), *events = json_object(), *value;
    BE_EACH(value, runs) {
        json_object_update(events, json_object_get(value, "events"));
    }
    be_output_print(output, "configuration,name,options,mode,threads,status");
    write_text(output, be_text_at(json_object_get(study->record, "work"), "quality"));
    for (size_t i = 0; i < BE_COUNT(NUMBERS); i++)
        write_text(output, NUMBERS[i]);
    for (size_t i = 0; i < BE_COUNT(ACTIVITIES); i++)
        be_output_print(output, ",%s_seconds", ACTIVITIES[i]);
    const char *name;
    json_object_foreach(events, name, value) {
        write_text(output, name);
    }
    be_output_print(output, "\n");
    BE_EACH(value, runs) {
        write_run(output, study->record, value, events);
    }
    json_decref(events);
    return be_output_finish(output, BE_OK);
}
