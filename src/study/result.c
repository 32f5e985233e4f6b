/* The JSON that be_study_result gives. docs/study.md lists its keys. */
#include "base/number.h"
#include "study/json_writer.h"
#include "study/summary.h"

#include <jansson.h>

enum { DIGITS = 9 };

static void put_estimate(be_json_node node, const char *name, be_estimate estimate) {
    static const char *const SUFFIXES[] = {"", "_low", "_high"};
    const double values[] = {estimate.mean, estimate.low, estimate.high};
    for (size_t i = 0; i < BE_COUNT(values); i++) {
        char key[128];
        be_format(key, sizeof key, "%s%s", name, SUFFIXES[i]);
        be_put_number(node, key, values[i]);
    }
}

static void put_mean_events(be_json_node parent, const be_event_counts *events) {
    be_json_node node = be_put_object(parent, "events");
    for (size_t i = 0; i < events->count; i++)
        be_put_number(node, events->items[i].name, events->items[i].count);
}

static void put_standing(be_json_node node, const be_standing *one, const be_record *record) {
    be_put_text(node, "name", one->configuration->name);
    be_put_text(node, "options", one->configuration->options);
    be_put_text(node, "series", one->configuration->series);
    be_put_flag(node, "baseline", one->configuration == record->configurations.items);
    be_put_count(node, "threads", one->configuration->threads);
    be_put_flag(node, "oversubscribed", one->configuration->is_oversubscribed);
    be_put_text(node, "status", BE_VERDICT_NAMES[one->verdict]);
    be_put_count(node, "runs", one->runs);
    be_put_count(node, "diverged", one->diverged);
    be_put_count(node, "missed", one->missed);
    be_put_count(node, "saturated", one->saturated);
    put_estimate(node, "speedup", one->speedup);
    put_estimate(node, record->work.quality_name, one->quality);
    if (record->work.second_name[0])
        put_estimate(node, record->work.second_name, one->second_quality);
    put_estimate(node, "quality_change", one->quality_change);
    put_estimate(node, "speedup_to_level", one->speedup_to_level);
    be_put_flag(node, "within_tolerance", one->is_within_tolerance);
    be_put_flag(node, "pareto", one->is_pareto);
    be_put_flag(node, "deterministic", one->is_deterministic);
    be_put_flag(node, "recommended", one->is_recommended);
    be_put_flag(node, "tied", one->is_tied);
    be_put_flag(node, "equal_work", one->did_equal_work);
    be_put_number(node, "work_share", one->work_share);
    be_put_number(node, "train_seconds", one->train_seconds);
    be_put_number(node, "epochs", one->epochs);
    be_put_number(node, "conflicts", one->conflicts);
    be_put_number(node, "rescheduled", one->rescheduled);
    be_json_node workers = be_put_array(node, "workers");
    for (size_t i = 0; i < one->workers.count; i++) {
        be_json_node worker = be_put_object(workers, NULL);
        put_mean_events(worker, &one->workers.items[i].events);
        for (size_t a = 0; a < BE_ACTIVITY_COUNT; a++)
            be_put_number(worker, BE_ACTIVITY_NAMES[a], one->workers.items[i].seconds[a]);
    }
    put_mean_events(node, &one->events);
}

be_status be_summary_to_json(const be_record *record, const be_summary *summary, be_buffer *text) {
    static const char *const COMPARISONS[] = {"equal work", "equal quality", "to convergence"};
    bool has_failed;
    be_json_node root = be_json_begin(&has_failed);
    be_put_text(root, "conclusion", summary->conclusion);
    be_put_text(root, "comparison", COMPARISONS[summary->comparison]);
    be_put_text(root, "quality", record->work.quality_name);
    be_put_number(root, "tolerance", summary->tolerance);
    be_put_number(root, "level", summary->level);
    be_put_flag(root, "complete", record->is_complete);
    be_json_node configurations = be_put_array(root, "configurations");
    for (size_t i = 0; i < summary->standings.count; i++)
        put_standing(be_put_object(configurations, NULL), &summary->standings.items[i], record);
    be_put_untrained(root, record, record->work.quality_name);
    be_put_missing_events(root, &summary->missing_events);
    be_put_findings(root, &record->findings);
    be_put_machines_and_commands(root, record);
    return be_json_finish(root, JSON_REAL_PRECISION(DIGITS), text);
}

be_status be_tuning_to_json(const be_tuning *tuning, be_buffer *text) {
    bool has_failed;
    be_json_node root = be_json_begin(&has_failed);
    be_put_text(root, "options", tuning->options);
    be_put_number(root, "speedup", tuning->speedup);
    be_put_number(root, tuning->quality_name, tuning->quality);
    if (tuning->second_name)
        be_put_number(root, tuning->second_name, tuning->second_quality);
    be_put_text(root, "measure", tuning->quality_name);
    be_put_number(root, "exact", tuning->exact_quality);
    be_put_number(root, "max_loss", tuning->max_loss);
    be_put_flag(root, "found", tuning->was_found);
    be_put_count(root, "fresh_seeds", tuning->fresh_seeds);
    be_put_count(root, "exact_seeds", tuning->exact_seeds);
    be_put_count(root, "runs", tuning->runs);
    be_put_text(root, "conclusion", tuning->conclusion);
    return be_json_finish(root, JSON_REAL_PRECISION(DIGITS), text);
}
