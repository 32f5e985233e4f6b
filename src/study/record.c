/* study.json: saving, loading and merging. */
#include "base/path.h"
#include "store/output.h"
#include "stream/json_text.h"
#include "stream/lines.h"
#include "study/study.h"

#include <besteffort/vector.h>

#include <sys/utsname.h>

enum { FORMAT = 1, MOST_BYTES = 1 << 30 };

static json_t *name_processor(void) {
    be_lines lines = {0};
    json_t *name = NULL;
    be_status status = be_lines_open(&lines, "/proc/cpuinfo");
    while (status == BE_OK && !name && (status = be_lines_next(&lines)) == BE_OK && lines.line.data)
        if (strncmp(lines.line.data, "model name", 10) == 0 && strstr(lines.line.data, ": "))
            name = be_json_text(strstr(lines.line.data, ": ") + 2);
    be_lines_close(&lines);
    return name ? name : json_string("unknown");
}

json_t *be_describe_machine(void) {
    struct utsname system = {0};
    const char *instruction_set;
    uname(&system);
    be_instruction_set(&instruction_set);
    return json_pack("{sosIssss++++ss}", "processor", name_processor(), "cpus",
                     (json_int_t)be_available_cpus(), "instruction_set", instruction_set, "system",
                     system.sysname, " ", system.release, " ", system.machine, "besteffort",
                     be_version());
}

static int write_piece(const char *bytes, size_t size, void *output) {
    be_output_write(output, bytes, size);
    return 0;
}

be_status be_record_save(const be_study *study) {
    char path[PATH_MAX];
    be_output *output;
    BE_TRY(be_path_join(be_study_folder(study), "study.json", path));
    BE_TRY(be_output_open(path, &output));
    bool failed = json_dump_callback(study->record, write_piece, output, JSON_COMPACT) != 0;
    return be_output_finish(output, failed ? be_fail_memory() : BE_OK);
}

static be_status check(const char *path, json_t *record) {
    if (be_count_at(record, "format") > FORMAT)
        return BE_FAIL(BE_ERROR_INPUT, "%s: is of format %zu, from a newer besteffort", path,
                       be_count_at(record, "format"));
    size_t count = json_array_size(json_object_get(record, "configurations"));
    bool is_whole = json_unpack(record, "{s{}s[]s[]s[]s{}}", "work", "machines", "commands", "runs",
                                "character") == 0 &&
                    count > 0;
    json_t *run;
    BE_EACH(run, json_object_get(record, "runs")) {
        is_whole &= be_count_at(run, "configuration") < count && be_count_at(run, "round") > 0 &&
                    be_real_at(run, "train_seconds") >= 0;
    }
    return is_whole ? BE_OK : BE_FAIL(BE_ERROR_INPUT, "%s: is not a whole record of a study", path);
}

be_status be_record_load(const char *folder, json_t **record) {
    char path[PATH_MAX];
    be_stream *stream = NULL;
    be_buffer text = {0};
    json_error_t error;
    *record = NULL;
    BE_TRY(be_path_join(folder, "study.json", path));
    be_status status = be_stream_open(path, &stream);
    if (status == BE_OK)
        status = be_stream_decode(&stream);
    if (status == BE_OK)
        status = be_stream_read_all(stream, MOST_BYTES, &text);
    if (status == BE_OK &&
        !(*record = json_loadb(text.size ? text.data : "", text.size, 0, &error)))
        status = BE_FAIL(BE_ERROR_INPUT, "%s:%d: %s", path, error.line, error.text);
    if (status == BE_OK)
        status = check(path, *record);
    be_stream_close(stream);
    be_buffer_free(&text);
    if (status != BE_OK) {
        json_decref(*record);
        *record = NULL;
    }
    return status;
}

void be_record_add_once(json_t *list, json_t *value) {
    json_t *other;
    BE_EACH(other, list) {
        if (json_equal(other, value)) {
            json_decref(value);
            return;
        }
    }
    json_array_append_new(list, value);
}

static size_t place_configuration(json_t *configurations, json_t *wanted) {
    json_t *own;
    BE_EACH(own, configurations) {
        if (json_equal(json_object_get(own, "options"), json_object_get(wanted, "options")))
            return own_index;
    }
    json_array_append(configurations, wanted);
    return json_array_size(configurations) - 1;
}

static bool has_run(const json_t *runs, const json_t *wanted) {
    json_t *run;
    BE_EACH(run, runs) {
        if (be_count_at(run, "configuration") == be_count_at(wanted, "configuration") &&
            be_same_round(run, wanted))
            return true;
    }
    return false;
}

be_status be_record_merge(json_t *record, json_t *other, const char *other_folder) {
    const char *key;
    json_t *value, *runs = json_object_get(record, "runs");
    json_object_foreach(json_object_get(record, "work"), key, value) {
        if (!json_equal(value, json_object_get(json_object_get(other, "work"), key)))
            return BE_FAIL(BE_ERROR_INPUT, "%s: studies other work than the first: its %s differs",
                           other_folder, strcmp(key, "digest") == 0 ? "data" : key);
    }
    BE_EACH(value, json_object_get(other, "runs")) {
        json_t *configuration = json_array_get(json_object_get(other, "configurations"),
                                               be_count_at(value, "configuration"));
        size_t place =
            place_configuration(json_object_get(record, "configurations"), configuration);
        if (json_object_set_new(value, "configuration", json_integer((json_int_t)place)) != 0 ||
            (!has_run(runs, value) && json_array_append(runs, value) != 0))
            return be_fail_memory();
    }
    static const char *const LISTS[] = {"machines", "commands"};
    for (size_t i = 0; i < BE_COUNT(LISTS); i++) {
        BE_EACH(value, json_object_get(other, LISTS[i])) {
            be_record_add_once(json_object_get(record, LISTS[i]), json_incref(value));
        }
    }
    json_object_update_missing(json_object_get(record, "character"),
                               json_object_get(other, "character"));
    json_object_set_new(
        record, "complete",
        json_boolean(be_flag_at(record, "complete") && be_flag_at(other, "complete")));
    return json_object_set_new(record, "merged", json_true()) == 0 ? BE_OK : be_fail_memory();
}
