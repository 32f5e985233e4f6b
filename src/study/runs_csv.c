/* Writes runs.csv, which has a row for each run. */
#include "base/path.h"
#include "study/summary.h"
#include "table/array_write.h"

/* A missing number leaves its cell empty. */
static void write_number(be_output *output, double value) {
    be_output_print(output, ",");
    if (isfinite(value))
        be_output_print(output, value == floor(value) ? "%.0f" : "%.9g", value);
}

static void write_text(be_output *output, const char *text) {
    be_output_print(output, ",");
    be_csv_write_text(output, text);
}

static void write_header(be_output *output, const be_record *record,
                         const be_event_counts *events) {
    be_output_print(output, "configuration,name,options,mode,threads,status");
    write_text(output, record->work.quality_name);
    be_output_print(output, ",round,seed,batch,train_seconds,eval_seconds,epochs,iterations,"
                            "dropped,settled,conflicts,rescheduled");
    for (size_t a = 0; a < BE_ACTIVITY_COUNT; a++)
        be_output_print(output, ",%s_seconds", BE_ACTIVITY_NAMES[a]);
    for (size_t i = 0; i < events->count; i++)
        write_text(output, events->items[i].name);
    if (record->work.second_name[0])
        write_text(output, record->work.second_name);
    be_output_print(output, "\n");
}

/* The user's own code has none of the runtime's counts. */
static void write_runtime_count(be_output *output, const be_measurement *run, uint64_t count) {
    write_number(output, run->is_own_code ? NAN : (double)count);
}

static void write_run(be_output *output, const be_record *record, const be_recorded_run *recorded,
                      const be_event_counts *events) {
    const be_configuration *configuration = &record->configurations.items[recorded->configuration];
    const be_measurement *run = &recorded->measured;
    be_output_print(output, "%zu", recorded->configuration);
    write_text(output, configuration->name);
    write_text(output, configuration->options);
    write_text(output, be_setting_get(&configuration->setting, "mode"));
    write_number(output, (double)configuration->threads);
    write_text(output, BE_VERDICT_NAMES[run->verdict]);
    write_number(output, run->quality);
    write_number(output, (double)recorded->round);
    write_number(output, (double)recorded->seed);
    write_runtime_count(output, run, run->batch);
    write_number(output, run->train_seconds);
    write_number(output, run->eval_seconds);
    write_number(output, (double)run->epochs);
    write_number(output, (double)run->iterations);
    write_runtime_count(output, run, run->dropped);
    write_runtime_count(output, run, run->settled);
    write_number(output, run->is_own_code ? NAN : run->conflicts);
    write_runtime_count(output, run, run->rescheduled);
    for (be_activity activity = 0; activity < BE_ACTIVITY_COUNT; activity++)
        write_number(output, be_total_seconds(&run->workers, activity));
    for (size_t i = 0; i < events->count; i++)
        write_number(output, be_event_count_of(&run->events, events->items[i].name));
    if (record->work.second_name[0])
        write_number(output, run->second_quality);
    be_output_print(output, "\n");
}

be_status be_write_runs_csv(be_arena *arena, const be_record *record, const char *folder) {
    be_event_counts events = {0}; /* Each event that some run names gets a column. */
    for (size_t i = 0; i < record->runs.count; i++)
        BE_TRY(be_add_event_counts(arena, &events, &record->runs.items[i].measured.events));
    char path[PATH_MAX];
    be_output *output;
    BE_TRY(be_path_join(folder, "runs.csv", path));
    BE_TRY(be_output_open(path, &output));
    write_header(output, record, &events);
    for (size_t i = 0; i < record->runs.count; i++)
        write_run(output, record, &record->runs.items[i], &events);
    return be_output_finish(output, BE_OK);
}
