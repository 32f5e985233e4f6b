/* Writes study.json. record_read.c reads the same members, in the same order. */
#include "base/path.h"
#include "store/output.h"
#include "study/json_writer.h"

#include <jansson.h>

static void put_work(be_json_node node, const be_work *work) {
    be_put_text(node, "algorithm", work->algorithm);
    be_put_text(node, "quality", work->quality_name);
    be_put_flag(node, "lower_is_better", work->lower_is_better);
    be_put_text(node, "digest", work->digest);
    be_put_text(node, "baseline", work->baseline);
    be_put_flag(node, "own_code", work->has_own_code);
    be_put_count(node, "epochs", work->epochs);
    be_put_number(node, "target", work->target);
    if (work->data_name[0])
        be_put_text(node, "data", work->data_name);
    if (work->second_name[0])
        be_put_text(node, "second_quality", work->second_name);
}

void be_put_untrained(be_json_node parent, const be_record *record, const char *quality_key) {
    be_json_node references = be_put_array(parent, "untrained");
    for (size_t i = 0; i < record->untrained.count; i++) {
        be_json_node node = be_put_object(references, NULL);
        be_put_text(node, "name", record->untrained.items[i].name);
        be_put_number(node, quality_key, record->untrained.items[i].quality);
    }
}

void be_put_machines_and_commands(be_json_node parent, const be_record *record) {
    be_json_node machines = be_put_array(parent, "machines");
    for (size_t i = 0; i < record->machines.count; i++) {
        const be_machine *machine = &record->machines.items[i];
        be_json_node node = be_put_object(machines, NULL);
        be_put_text(node, "processor", machine->processor);
        be_put_count(node, "cpus", machine->cpus);
        be_put_text(node, "instruction_set", machine->instruction_set);
        be_put_text(node, "system", machine->system);
        be_put_text(node, "besteffort", machine->version);
    }
    be_json_node commands = be_put_array(parent, "commands");
    for (size_t i = 0; i < record->commands.count; i++)
        be_put_text(commands, NULL, record->commands.items[i]);
}

static void put_configuration(be_json_node node, const be_configuration *configuration) {
    be_put_text(node, "name", configuration->name);
    be_put_text(node, "options", configuration->options);
    be_put_text(node, "series", configuration->series);
    be_json_node setting = be_put_object(node, "setting");
    for (size_t i = 0; i < configuration->setting.count; i++)
        be_put_text(setting, configuration->setting.options[i].name,
                    configuration->setting.options[i].value);
    be_put_count(node, "threads", configuration->threads);
    be_put_flag(node, "oversubscribed", configuration->is_oversubscribed);
    be_put_flag(node, "own_code", configuration->is_own_code);
}

/* One run's counts are whole numbers, or null where they are missing. */
static void put_events(be_json_node parent, const be_event_counts *events) {
    be_json_node node = be_put_object(parent, "events");
    for (size_t i = 0; i < events->count; i++) {
        const be_event_count *event = &events->items[i];
        if (event->count >= 0 && event->count < (double)INT64_MAX)
            be_put_count(node, event->name, (uint64_t)event->count);
        else
            be_put_number(node, event->name, event->count);
    }
}

void be_put_missing_events(be_json_node parent, const be_missing_events *missing) {
    be_json_node node = be_put_object(parent, "missing_events");
    for (size_t i = 0; i < missing->count; i++)
        be_put_text(node, missing->items[i].name, missing->items[i].reason);
}

static void put_profile(be_json_node parent, const be_measurement *measured) {
    be_json_node workers = be_put_array(parent, "workers");
    for (size_t i = 0; i < measured->workers.count; i++) {
        be_json_node node = be_put_object(workers, NULL);
        for (size_t a = 0; a < BE_ACTIVITY_COUNT; a++)
            be_put_number(node, BE_ACTIVITY_NAMES[a], measured->workers.items[i].seconds[a]);
        put_events(node, &measured->workers.items[i].events);
    }
    put_events(parent, &measured->events);
    be_put_missing_events(parent, &measured->missing_events);
}

static void put_curve(be_json_node curve, const be_measurement *measured) {
    for (size_t i = 0; i < measured->curve.count; i++) {
        be_json_node point = be_put_array(curve, NULL);
        be_put_count(point, NULL, measured->curve.items[i].epoch);
        be_put_number(point, NULL, measured->curve.items[i].train_seconds);
        be_put_number(point, NULL, measured->curve.items[i].quality);
    }
}

static void put_run(be_json_node node, const be_recorded_run *run) {
    const be_measurement *measured = &run->measured;
    be_put_count(node, "configuration", run->configuration);
    be_put_text(node, "study", run->study_id);
    be_put_count(node, "round", run->round);
    be_put_count(node, "seed", run->seed);
    be_put_text(node, "status", BE_VERDICT_NAMES[measured->verdict]);
    be_put_text(node, "stop", be_stop_name(measured->stop));
    be_put_number(node, "quality", measured->quality);
    if (!isnan(measured->second_quality))
        be_put_number(node, "second_quality", measured->second_quality);
    be_put_number(node, "train_seconds", measured->train_seconds);
    if (!measured->is_own_code) {
        be_put_number(node, "eval_seconds", measured->eval_seconds);
        be_put_count(node, "batch", measured->batch);
    }
    be_put_count(node, "epochs", measured->epochs);
    be_put_count(node, "iterations", measured->iterations);
    be_put_count(node, "planned", measured->planned_iterations);
    if (!measured->is_own_code) {
        be_put_count(node, "dropped", measured->dropped);
        be_put_count(node, "settled", measured->settled);
        if (isnan(measured->conflicts))
            be_put_number(node, "conflicts", NAN);
        else
            be_put_count(node, "conflicts", (uint64_t)measured->conflicts);
        be_put_count(node, "rescheduled", measured->rescheduled);
        put_curve(be_put_array(node, "curve"), measured);
    }
    if (measured->saturated)
        be_put_flag(node, "saturated", true);
    if (measured->workers.count > 0)
        put_profile(node, measured);
    be_put_number(node, "wall_seconds", measured->wall_seconds);
}

static void put_distribution(be_json_node parent, const be_distribution *distribution) {
    be_json_node bins = be_put_array(parent, "distribution");
    for (size_t i = 0; i < distribution->count; i++) {
        be_json_node bin = be_put_object(bins, NULL);
        be_put_number(bin, "from", distribution->items[i].from);
        be_put_number(bin, "to", distribution->items[i].to);
        be_put_number(bin, "share", distribution->items[i].share);
    }
}

static void put_writes(be_json_node parent, const be_findings *findings) {
    const be_write_findings *writes = &findings->writes;
    be_json_node node = be_put_object(parent, "writes");
    be_put_count(node, "iterations", writes->iterations);
    be_put_number(node, "share_that_write", writes->share_that_write);
    be_put_number(node, "share_of_model", writes->share_of_model);
    put_distribution(node, &writes->distribution);
    be_json_node collisions = be_put_array(parent, "collisions");
    for (size_t i = 0; i < writes->collisions.count; i++) {
        node = be_put_object(collisions, NULL);
        be_put_count(node, "batch", writes->collisions.items[i].batch);
        be_put_number(node, "writes_colliding", writes->collisions.items[i].writes_colliding);
        be_put_number(node, "rows_shared", writes->collisions.items[i].rows_shared);
    }
    node = be_put_object(parent, "weights");
    be_put_text(node, "of", writes->weights_of);
    put_distribution(node, &writes->weights);
}

static void put_perturbations(be_json_node parent, const be_findings *findings) {
    be_json_node magnitudes = be_put_array(parent, "perturbations");
    for (size_t i = 0; i < findings->perturbations.magnitudes.count; i++) {
        const be_perturbation *one = &findings->perturbations.magnitudes.items[i];
        be_json_node node = be_put_object(magnitudes, NULL);
        be_put_count(node, "magnitude", one->magnitude);
        be_put_number(node, "wrong_choices", one->wrong_choices);
        be_json_node recovery = be_put_array(node, "recovery");
        for (size_t p = 0; p < one->recovery.count; p++) {
            be_json_node point = be_put_array(recovery, NULL);
            be_put_count(point, NULL, one->recovery.items[p].iterations);
            be_put_number(point, NULL, one->recovery.items[p].quality);
        }
    }
    be_put_number(parent, "usual_update", findings->perturbations.usual_update);
}

static void put_traffic(be_json_node parent, const be_findings *findings) {
    be_json_node node = be_put_object(parent, "traffic");
    be_put_count(node, "threads", findings->traffic.threads);
    be_put_number(node, "as_is", findings->traffic.as_is);
    be_put_number(node, "without_memory", findings->traffic.without_memory);
    be_put_number(node, "without_coherence", findings->traffic.without_coherence);
}

static void put_batches(be_json_node parent, const be_findings *findings) {
    be_json_node batches = be_put_array(parent, "batches");
    for (size_t i = 0; i < findings->batches.count; i++) {
        const be_batch_quality *one = &findings->batches.items[i];
        be_json_node node = be_put_object(batches, NULL);
        be_put_count(node, "batch", one->batch);
        be_put_number(node, "quality", one->quality);
        be_put_number(node, "least", one->least);
        be_put_number(node, "most", one->most);
        be_put_count(node, "diverged", one->diverged);
    }
}

void be_put_findings(be_json_node parent, const be_findings *findings) {
    static void (*const PUT[BE_EXPERIMENT_COUNT])(be_json_node, const be_findings *) = {
        put_writes, put_perturbations, put_traffic, put_batches};
    be_json_node node = be_put_object(parent, "character");
    for (size_t i = 0; i < findings->finished_count; i++)
        PUT[findings->finished[i]](node, findings);
}

static void put_record(be_json_node root, const be_record *record) {
    be_put_count(root, "format", BE_RECORD_FORMAT);
    put_work(be_put_object(root, "work"), &record->work);
    be_put_text(root, "id", record->id);
    be_put_count(root, "seed", record->seed);
    be_put_flag(root, "complete", record->is_complete);
    be_put_machines_and_commands(root, record);
    be_json_node configurations = be_put_array(root, "configurations");
    for (size_t i = 0; i < record->configurations.count; i++)
        put_configuration(be_put_object(configurations, NULL), &record->configurations.items[i]);
    be_json_node runs = be_put_array(root, "runs");
    for (size_t i = 0; i < record->runs.count; i++)
        put_run(be_put_object(runs, NULL), &record->runs.items[i]);
    if (record->untrained.count > 0)
        be_put_untrained(root, record, "quality");
    be_put_findings(root, &record->findings);
    if (record->is_merged)
        be_put_flag(root, "merged", true);
}

be_status be_record_save(const be_record *record, const char *folder) {
    char path[PATH_MAX];
    be_output *output;
    BE_TRY(be_path_join(folder, "study.json", path));
    BE_TRY(be_output_open(path, &output));
    bool has_failed;
    be_buffer text = {0};
    be_json_node root = be_json_begin(&has_failed);
    put_record(root, record);
    be_status status = be_json_finish(root, JSON_COMPACT, &text);
    if (status == BE_OK)
        be_output_write(output, text.data, text.size);
    be_buffer_free(&text);
    return be_output_finish(output, status);
}
