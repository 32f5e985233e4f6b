/* Reads study.json. A member that is missing reads as 0, "", false or NAN. */
#include "base/json.h"
#include "base/path.h"
#include "stream/stream.h"
#include "study/record.h"

#include <string.h>

enum { MOST_BYTES = 1 << 30 };

/* The first failure is remembered, and the record is then of no use. */
typedef struct reader {
    be_arena *arena;
    const char *path;
    be_status status;
} reader;

static void check(reader *self, be_status status) {
    if (self->status == BE_OK)
        self->status = status;
}

static void require(reader *self, bool holds) {
    if (!holds && self->status == BE_OK)
        self->status = BE_FAIL(BE_ERROR_INPUT, "%s: is not a whole record of a study", self->path);
}

static const char *keep(reader *self, const char *text) {
    const char *copy = "";
    if (text)
        check(self, be_arena_copy(self->arena, text, strlen(text), &copy));
    return copy;
}

static const char *text_at(reader *self, const json_t *object, const char *key) {
    return keep(self, be_text_at(object, key));
}

static size_t count_in(const json_t *array, size_t index) {
    return (size_t)json_integer_value(json_array_get(array, index));
}

static double real_in(const json_t *array, size_t index) {
    return be_json_real(json_array_get(array, index));
}

static be_work read_work(reader *self, const json_t *node) {
    return (be_work){.algorithm = text_at(self, node, "algorithm"),
                     .quality_name = text_at(self, node, "quality"),
                     .lower_is_better = be_flag_at(node, "lower_is_better"),
                     .digest = text_at(self, node, "digest"),
                     .baseline = text_at(self, node, "baseline"),
                     .has_own_code = be_flag_at(node, "own_code"),
                     .epochs = be_count_at(node, "epochs"),
                     .target = be_real_at(node, "target"),
                     .data_name = text_at(self, node, "data"),
                     .second_name = text_at(self, node, "second_quality")};
}

static be_machine read_machine(reader *self, const json_t *node) {
    return (be_machine){.processor = text_at(self, node, "processor"),
                        .cpus = be_count_at(node, "cpus"),
                        .instruction_set = text_at(self, node, "instruction_set"),
                        .system = text_at(self, node, "system"),
                        .version = text_at(self, node, "besteffort")};
}

static be_configuration read_configuration(reader *self, const json_t *node) {
    be_configuration configuration = {.name = text_at(self, node, "name"),
                                      .options = text_at(self, node, "options"),
                                      .series = text_at(self, node, "series"),
                                      .threads = be_count_at(node, "threads"),
                                      .is_oversubscribed = be_flag_at(node, "oversubscribed"),
                                      .is_own_code = be_flag_at(node, "own_code")};
    const char *name;
    json_t *setting = json_object_get(node, "setting"), *value;
    json_object_foreach(setting, name, value) {
        require(self, be_setting_put(&configuration.setting, keep(self, name),
                                     be_text_at(setting, name)));
    }
    return configuration;
}

static be_event_counts read_events(reader *self, const json_t *parent) {
    be_event_counts events = {0};
    const char *name;
    json_t *count;
    json_object_foreach(json_object_get(parent, "events"), name, count) {
        be_event_count event = {keep(self, name), be_json_real(count)};
        check(self, BE_APPEND(self->arena, events, event));
    }
    return events;
}

static void read_profile(reader *self, const json_t *parent, be_measurement *measured) {
    const char *name;
    json_t *node;
    BE_EACH(node, json_object_get(parent, "workers")) {
        be_worker_profile worker = {.events = read_events(self, node)};
        for (size_t a = 0; a < BE_ACTIVITY_COUNT; a++)
            worker.seconds[a] = be_real_at(node, BE_ACTIVITY_NAMES[a]);
        check(self, BE_APPEND(self->arena, measured->workers, worker));
    }
    measured->events = read_events(self, parent);
    json_object_foreach(json_object_get(parent, "missing_events"), name, node) {
        be_missing_event missing = {keep(self, name), keep(self, json_string_value(node))};
        check(self, BE_APPEND(self->arena, measured->missing_events, missing));
    }
}

static be_verdict read_verdict(reader *self, const char *name) {
    for (be_verdict verdict = 0; verdict < BE_VERDICT_COUNT; verdict++)
        if (strcmp(name, BE_VERDICT_NAMES[verdict]) == 0)
            return verdict;
    require(self, false);
    return BE_VERDICT_NOT_RUN;
}

static be_stop read_stop(const char *name) {
    for (be_stop stop = 0; be_stop_name(stop); stop++)
        if (strcmp(name, be_stop_name(stop)) == 0)
            return stop;
    return BE_STOP_NONE;
}

static be_measurement read_measurement(reader *self, const json_t *node) {
    be_measurement measured = {.verdict = read_verdict(self, be_text_at(node, "status")),
                               .stop = read_stop(be_text_at(node, "stop")),
                               .quality = be_real_at(node, "quality"),
                               .second_quality = be_real_at(node, "second_quality"),
                               .train_seconds = be_real_at(node, "train_seconds"),
                               .eval_seconds = be_real_at(node, "eval_seconds"),
                               .is_own_code = !json_object_get(node, "batch"),
                               .batch = be_count_at(node, "batch"),
                               .epochs = be_count_at(node, "epochs"),
                               .iterations = be_count_at(node, "iterations"),
                               .planned_iterations = be_count_at(node, "planned"),
                               .dropped = be_count_at(node, "dropped"),
                               .settled = be_count_at(node, "settled"),
                               .saturated = be_flag_at(node, "saturated"),
                               .conflicts = be_real_at(node, "conflicts"),
                               .rescheduled = be_count_at(node, "rescheduled"),
                               .wall_seconds = be_real_at(node, "wall_seconds")};
    json_t *row;
    BE_EACH(row, json_object_get(node, "curve")) {
        be_curve_point point = {count_in(row, 0), real_in(row, 1), real_in(row, 2)};
        check(self, BE_APPEND(self->arena, measured.curve, point));
    }
    read_profile(self, node, &measured);
    return measured;
}

static be_recorded_run read_run(reader *self, const json_t *node, size_t configurations) {
    be_recorded_run run = {.configuration = be_count_at(node, "configuration"),
                           .study_id = text_at(self, node, "study"),
                           .round = be_count_at(node, "round"),
                           .seed = be_count_at(node, "seed"),
                           .measured = read_measurement(self, node)};
    require(self,
            run.configuration < configurations && run.round > 0 && run.measured.train_seconds >= 0);
    return run;
}

static be_distribution read_distribution(reader *self, const json_t *parent) {
    be_distribution distribution = {0};
    json_t *node;
    BE_EACH(node, json_object_get(parent, "distribution")) {
        be_bin bin = {be_real_at(node, "from"), be_real_at(node, "to"), be_real_at(node, "share")};
        check(self, BE_APPEND(self->arena, distribution, bin));
    }
    return distribution;
}

static be_write_findings read_writes(reader *self, const json_t *parent) {
    json_t *node = json_object_get(parent, "writes"), *weights = json_object_get(parent, "weights");
    be_write_findings writes = {.iterations = be_count_at(node, "iterations"),
                                .share_that_write = be_real_at(node, "share_that_write"),
                                .share_of_model = be_real_at(node, "share_of_model"),
                                .distribution = read_distribution(self, node),
                                .weights_of = text_at(self, weights, "of"),
                                .weights = read_distribution(self, weights)};
    BE_EACH(node, json_object_get(parent, "collisions")) {
        be_collisions one = {be_count_at(node, "batch"), be_real_at(node, "writes_colliding"),
                             be_real_at(node, "rows_shared")};
        check(self, BE_APPEND(self->arena, writes.collisions, one));
    }
    return writes;
}

static be_perturbation_findings read_perturbations(reader *self, const json_t *parent) {
    be_perturbation_findings found = {.usual_update = be_real_at(parent, "usual_update")};
    json_t *node, *row;
    BE_EACH(node, json_object_get(parent, "perturbations")) {
        be_perturbation one = {.magnitude = be_count_at(node, "magnitude"),
                               .wrong_choices = be_real_at(node, "wrong_choices")};
        BE_EACH(row, json_object_get(node, "recovery")) {
            be_recovery_point point = {count_in(row, 0), real_in(row, 1)};
            check(self, BE_APPEND(self->arena, one.recovery, point));
        }
        check(self, BE_APPEND(self->arena, found.magnitudes, one));
    }
    return found;
}

static be_findings read_findings(reader *self, json_t *parent) {
    json_t *node = json_object_get(parent, "traffic");
    be_findings findings = {.writes = read_writes(self, parent),
                            .perturbations = read_perturbations(self, parent),
                            .traffic = {be_count_at(node, "threads"), be_real_at(node, "as_is"),
                                        be_real_at(node, "without_memory"),
                                        be_real_at(node, "without_coherence")}};
    BE_EACH(node, json_object_get(parent, "batches")) {
        be_batch_quality one = {be_count_at(node, "batch"), be_real_at(node, "quality"),
                                be_real_at(node, "least"), be_real_at(node, "most"),
                                be_count_at(node, "diverged")};
        check(self, BE_APPEND(self->arena, findings.batches, one));
    }
    const char *key;
    json_object_foreach(parent, key, node) {
        for (be_experiment experiment = 0; experiment < BE_EXPERIMENT_COUNT; experiment++)
            if (strcmp(key, BE_EXPERIMENT_NAMES[experiment]) == 0)
                findings.finished[findings.finished_count++] = experiment;
    }
    return findings;
}

static be_status read_record(reader *self, const json_t *root, be_record *record) {
    if (be_count_at(root, "format") > BE_RECORD_FORMAT)
        return BE_FAIL(BE_ERROR_INPUT, "%s: is of format %zu, from a newer besteffort", self->path,
                       be_count_at(root, "format"));
    json_t *work = json_object_get(root, "work"), *findings = json_object_get(root, "character");
    json_t *machines = json_object_get(root, "machines"), *runs = json_object_get(root, "runs");
    json_t *commands = json_object_get(root, "commands"), *node;
    require(self, json_is_object(work) && json_is_object(findings) && json_is_array(machines) &&
                      json_is_array(commands) && json_is_array(runs));
    *record = (be_record){.work = read_work(self, work),
                          .id = text_at(self, root, "id"),
                          .seed = be_count_at(root, "seed"),
                          .is_complete = be_flag_at(root, "complete"),
                          .is_merged = be_flag_at(root, "merged"),
                          .findings = read_findings(self, findings)};
    BE_EACH(node, machines) {
        check(self, BE_APPEND(self->arena, record->machines, read_machine(self, node)));
    }
    BE_EACH(node, commands) {
        check(self, BE_APPEND(self->arena, record->commands, keep(self, json_string_value(node))));
    }
    BE_EACH(node, json_object_get(root, "configurations")) {
        check(self, BE_APPEND(self->arena, record->configurations, read_configuration(self, node)));
    }
    BE_EACH(node, json_object_get(root, "untrained")) {
        be_reference one = {text_at(self, node, "name"), be_real_at(node, "quality")};
        check(self, BE_APPEND(self->arena, record->untrained, one));
    }
    size_t count = record->configurations.count;
    require(self, count > 0);
    BE_EACH(node, runs) {
        check(self, BE_APPEND(self->arena, record->runs, read_run(self, node, count)));
    }
    return self->status;
}

static be_status parse(reader *self, const be_buffer *text, be_record *record) {
    json_error_t error;
    json_t *root = json_loadb(text->size ? text->data : "", text->size, 0, &error);
    if (!root && !error.text[0]) /* Jansson leaves no message when it cannot allocate a value. */
        return be_fail_memory();
    if (!root)
        return BE_FAIL(BE_ERROR_INPUT, "%s:%d: %s", self->path, error.line, error.text);
    be_status status = read_record(self, root, record);
    json_decref(root);
    return status;
}

be_status be_record_load(be_arena *arena, const char *folder, be_record *record) {
    char path[PATH_MAX];
    be_stream *stream = NULL;
    be_buffer text = {0};
    BE_TRY(be_path_join(folder, "study.json", path));
    be_status status = be_stream_open(path, &stream);
    if (status == BE_OK)
        status = be_stream_decode(&stream);
    if (status == BE_OK)
        status = be_stream_read_all(stream, MOST_BYTES, &text);
    if (status == BE_OK)
        status = parse(&(reader){arena, path, BE_OK}, &text, record);
    be_stream_close(stream);
    be_buffer_free(&text);
    return status;
}
