/* Checkpoints: all of a run's state, in a form that does not depend on its threads. */
#include "base/number.h"
#include "runtime/settings.h"
#include "store/container.h"

#include <math.h>
#include <string.h>

/* The "totals" section. */
typedef struct totals {
    uint64_t position, epochs, iterations, dropped, settled, epoch_writes, writes_this_epoch;
    uint64_t conflicts, rescheduled, counters[BE_MAX_COUNTERS], best_epoch;
    double quality, best_quality, train_seconds, eval_seconds;
} totals;

typedef struct plain_section {
    const char *name;
    void *bytes;
    size_t size;
} plain_section;

enum { PLAIN_SECTIONS = 6 };

static void list_plain_sections(const be_run *run, totals *counts, plain_section *sections) {
    const be_schedule *schedule = &run->schedule;
    size_t states = schedule->items * schedule->states.size;
    size_t streaks = schedule->items * schedule->streaks.size;
    sections[0] = (plain_section){"totals", counts, sizeof *counts};
    sections[1] = (plain_section){"global", run->global, run->algorithm.global_size};
    sections[2] = (plain_section){"items", schedule->states.current, states};
    sections[3] = (plain_section){"items.next", schedule->states.pending, states};
    sections[4] = (plain_section){"streaks", schedule->streaks.current, streaks};
    sections[5] = (plain_section){"streaks.next", schedule->streaks.pending, streaks};
}

static void name_table(char *name, be_copy copy, size_t table) {
    be_format(name, BE_NAME_SIZE, "%s.%zu", copy == BE_COPY_BEST ? "best" : "table", table);
}

static bool has_best(const be_run *run) {
    return run->options.patience > 0 && !isnan(run->progress.best_quality);
}

static void append_rows(const float *values, size_t first, size_t count, void *writer) {
    (void)first;
    be_writer_append(writer, values, count * sizeof *values);
}

/* A rank with no writer only sends its share. */
static be_status write_tables(const be_run *run, be_writer *writer) {
    for (size_t table = 0; table < run->model.table_count; table++) {
        for (be_copy copy = BE_COPY_LIVE; copy <= (has_best(run) ? BE_COPY_BEST : BE_COPY_LIVE);
             copy++) {
            char name[BE_NAME_SIZE];
            name_table(name, copy, table);
            if (writer)
                be_writer_begin(writer, name);
            BE_TRY(be_run_visit_table(run, copy, table, append_rows, writer));
        }
    }
    return BE_OK;
}

static be_status write_sections(const be_run *run, be_writer *writer) {
    const be_progress *now = &run->progress;
    BE_TRY(be_writer_meta(writer,
                          json_pack("{sIsIsbso}", "epochs", (json_int_t)now->epochs, "iterations",
                                    (json_int_t)now->iterations, "saturated", now->saturated,
                                    "settings", be_run_describe_settings(run))));
    totals counts = {
        .position = run->schedule.position,
        .epochs = now->epochs,
        .iterations = now->iterations,
        .dropped = now->dropped,
        .settled = now->settled,
        .epoch_writes = now->epoch_writes,
        .writes_this_epoch = run->writes_this_epoch,
        .conflicts = now->conflicts,
        .rescheduled = now->rescheduled,
        .best_epoch = now->best_epoch,
        .quality = now->quality,
        .best_quality = now->best_quality,
        .train_seconds = now->train_seconds,
        .eval_seconds = now->eval_seconds,
    };
    memcpy(counts.counters, now->counters, sizeof counts.counters);
    plain_section plain[PLAIN_SECTIONS];
    list_plain_sections(run, &counts, plain);
    for (size_t i = 0; i < PLAIN_SECTIONS; i++)
        be_writer_section(writer, plain[i].name, plain[i].bytes, plain[i].size);
    be_writer_section(writer, "history", run->history.data, run->history.size);
    return write_tables(run, writer);
}

static be_status write_file(const be_run *run) {
    be_writer *writer;
    BE_TRY(be_writer_open(run->options.checkpoint, BE_KIND_CHECKPOINT, &writer));
    return be_writer_finish(writer, write_sections(run, writer));
}

be_status be_checkpoint_save(be_run *run) {
    BE_TRY(be_run_check_finite(run));
    return be_cluster_agree(run->cluster,
                            be_run_writes_files(run) ? write_file(run) : write_tables(run, NULL));
}

be_status be_checkpoint_try(be_run *run) {
    be_status status = be_checkpoint_save(run);
    if (status != BE_ERROR_SYSTEM && status != BE_ERROR_MEMORY)
        return status;
    be_note("%s; training goes on", be_last_error());
    be_cluster_recover(run->cluster);
    return BE_OK;
}

static be_status read_table(be_run *run, const be_container *file, be_copy copy, size_t index) {
    const be_table *table = &run->model.tables[index];
    char name[BE_NAME_SIZE];
    name_table(name, copy, index);
    const void *values;
    BE_TRY(be_container_array(file, name, table->rows * table->columns, sizeof(float), &values));
    size_t step = be_rows_in_a_block(table);
    for (size_t first = 0; first < table->rows; first += step) {
        be_model_set_rows(&run->model, copy, index, first, be_min(step, table->rows - first),
                          (const float *)values + first * table->columns);
        be_container_release(file);
    }
    return BE_OK;
}

static void adopt_totals(be_run *run, const totals *counts) {
    be_progress *now = &run->progress;
    run->schedule.position = counts->position;
    run->writes_this_epoch = counts->writes_this_epoch;
    now->epochs = counts->epochs;
    now->iterations = counts->iterations;
    now->dropped = counts->dropped;
    now->settled = counts->settled;
    now->epoch_writes = counts->epoch_writes;
    now->conflicts = counts->conflicts;
    now->rescheduled = counts->rescheduled;
    memcpy(now->counters, counts->counters, sizeof now->counters);
    now->best_epoch = counts->best_epoch;
    now->quality = counts->quality;
    now->best_quality = counts->best_quality;
    now->train_seconds = counts->train_seconds;
    now->eval_seconds = counts->eval_seconds;
}

static be_status read_sections(be_run *run, const be_container *file) {
    const char *path = run->options.checkpoint;
    BE_TRY(be_run_check_saved_settings(run, json_object_get(file->meta, "settings")));

    totals counts = {0};
    plain_section plain[PLAIN_SECTIONS];
    list_plain_sections(run, &counts, plain);
    for (size_t i = 0; i < PLAIN_SECTIONS; i++) {
        const void *bytes;
        BE_TRY(be_container_array(file, plain[i].name, plain[i].size, 1, &bytes));
        memcpy(plain[i].bytes, bytes, plain[i].size);
    }
    if (counts.position / run->schedule.epoch_length != counts.epochs)
        return be_container_damaged(file, "its totals disagree");
    if (counts.position > run->progress.planned_iterations)
        return BE_FAIL(BE_ERROR_INPUT, "%s: cannot resume: it is already past --epochs %zu", path,
                       run->options.epochs);
    adopt_totals(run, &counts);
    run->saturated = json_is_true(json_object_get(file->meta, "saturated"));

    const void *history;
    size_t records;
    BE_TRY(be_container_section(file, "history", sizeof(be_epoch_record), &history, &records));
    BE_TRY(be_buffer_append(&run->history, history, records * sizeof(be_epoch_record)));
    for (size_t t = 0; t < run->model.table_count; t++) {
        BE_TRY(read_table(run, file, BE_COPY_LIVE, t));
        if (has_best(run))
            BE_TRY(read_table(run, file, BE_COPY_BEST, t));
    }
    return BE_OK;
}

void be_checkpoint_adopt_defaults(const char *path, be_algorithm *algorithm) {
    const char *const tables[] = {"table.0", "table.1", "best.0", "best.1", "global", NULL};
    be_container *file;
    if (be_container_open_partly(path, BE_KIND_CHECKPOINT, tables, &file) != BE_OK)
        return;
    be_adopt_saved_defaults(json_object_get(file->meta, "settings"), algorithm);
    be_container_close(file);
}

be_status be_checkpoint_load(be_run *run) {
    be_container *file;
    BE_TRY(be_container_open(run->options.checkpoint, BE_KIND_CHECKPOINT, &file));
    be_status status = read_sections(run, file);
    be_container_close(file);
    return status;
}
