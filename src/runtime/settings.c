#include "runtime/settings.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/number.h"

#include <besteffort/vector.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { SETTING_SIZE = 256 };

static bool add_lines(json_t *settings, const char *lines) {
    bool added = true;
    while (lines && *lines) {
        size_t length = strcspn(lines, "\n"), name = be_min(strcspn(lines, "="), length);
        size_t value = be_min(name + 1, length);
        if (length > 0)
            added &= !json_object_setn_new(settings, lines, name,
                                           json_stringn(lines + value, length - value));
        lines += length + (lines[length] != '\0');
    }
    return added;
}

static bool add_number(json_t *settings, const char *option, double value) {
    char line[SETTING_SIZE];
    be_format(line, sizeof line, "--%.200s=%.15g", option, value);
    return add_lines(settings, line);
}

static bool add_optional_settings(json_t *settings, const be_run *run) {
    const be_options *options = &run->options;
    bool added = add_number(settings, "precision", (double)options->precision);
    for (const be_parameter *one = run->algorithm.parameters; one && one->name; one++)
        if (one->count || one->real)
            added &= add_number(settings, one->name, one->count ? (double)*one->count : *one->real);
    if (options->lanes > 0)
        added &= add_number(settings, "lanes", (double)options->lanes);
    if (options->grid > 0)
        added &= add_number(settings, "grid", (double)options->grid);
    if (run->algorithm.loop && run->algorithm.anneals)
        added &= add_number(settings, "epochs", (double)options->epochs);
    return added;
}

json_t *be_run_describe_settings(const be_run *run) {
    const be_options *options = &run->options;
    char shape[SETTING_SIZE * 2] = "", target[32] = "none", own[SETTING_SIZE * 4];
    for (size_t t = 0, length = 0; t < run->model.table_count; t++)
        length += be_format(shape + length, sizeof shape - length, "%zu x %zu, ",
                            run->model.tables[t].rows, run->model.tables[t].columns);
    if (!isnan(options->target))
        be_format(target, sizeof target, "%.15g", options->target);
    be_format(own, sizeof own,
              "--mode=%s\n--mitigate=%s\n--batch=%zu\n--seed=%" PRIu64 "\n--rate=%.15g\n"
              "--drop-share=%.15g\n--drop-settled=%zu\n--patience=%zu\nthe target=%s\n"
              "the model's shape=%sin %zu parts\nthe number of items=%zu\nthe epoch's length=%zu",
              be_mode_name(options->mode), be_mitigation_name(options->mitigation), options->batch,
              options->seed, options->rate, options->drop_share, options->drop_settled,
              options->patience, target, shape, run->model.parts, run->schedule.items,
              run->schedule.epoch_length);
    json_t *settings = json_pack("{ss}", "the algorithm", run->algorithm.name);
    if (settings && add_lines(settings, run->algorithm.settings) && add_lines(settings, own) &&
        add_optional_settings(settings, run))
        return settings;
    json_decref(settings);
    return NULL;
}

be_status be_run_check_ranks_alike(be_run *run) {
    if (!run->cluster)
        return BE_OK;
    const char *instruction_set;
    BE_TRY(be_instruction_set(&instruction_set));
    json_t *settings = be_run_describe_settings(run);
    char *text = json_dumps(settings, 0);
    json_decref(settings);
    if (!text)
        return be_fail_memory();
    /* VNNI only speeds up integer kernels, whose results are the same on every set. */
    if (strcmp(instruction_set, "avx512vnni") == 0)
        instruction_set = "avx512";
    struct identity {
        uint64_t settings, instruction_set, position, epochs;
    } own = {XXH3_64bits(text, strlen(text)), XXH3_64bits(instruction_set, strlen(instruction_set)),
             run->schedule.position, run->options.epochs};
    free(text);
    const void *votes;
    BE_TRY(be_cluster_poll(run->cluster, &own, sizeof own, &votes));
    const struct identity *all = votes;
    for (size_t rank = 1; rank < be_cluster_size(run->cluster); rank++) {
        if (all[rank].instruction_set != all->instruction_set)
            return BE_FAIL(BE_ERROR_INPUT,
                           "ranks 0 and %zu use different instruction sets; set BESTEFFORT_ISA to "
                           "one that all have",
                           rank);
        if (memcmp(&all[rank], all, sizeof own) != 0)
            return BE_FAIL(BE_ERROR_INPUT,
                           "ranks 0 and %zu have different options, data or checkpoints", rank);
    }
    return BE_OK;
}

static be_status compare_settings(const char *path, json_t *ours, json_t *saved) {
    json_t *const sides[] = {ours, saved};
    for (size_t side = 0; side < BE_COUNT(sides); side++) {
        for (void *at = json_object_iter(sides[side]); at;
             at = json_object_iter_next(sides[side], at)) {
            const char *name = json_object_iter_key(at);
            const char *now = json_string_value(json_object_get(ours, name));
            const char *then = json_string_value(json_object_get(saved, name));
            if (!now || !then || strcmp(now, then) != 0)
                return BE_FAIL(BE_ERROR_INPUT, "%s: cannot resume: %s was %s and is now %s", path,
                               name, then ? then : "not set", now ? now : "not set");
        }
    }
    return BE_OK;
}

/* Leaves a value that reads the same alone, since the text has fewer digits. */
static double saved_number(const json_t *saved, const char *option, double present) {
    const char *text = be_text_at(saved, option);
    char present_text[32];
    be_format(present_text, sizeof present_text, "%.15g", present);
    double value;
    return strcmp(text, present_text) != 0 && be_parse_real(text, strlen(text), &value) &&
                   value >= 0 && value <= INT32_MAX
               ? value
               : present;
}

void be_adopt_saved_defaults(const json_t *saved, be_algorithm *algorithm) {
    algorithm->default_precision = (size_t)saved_number(saved, "--precision", BE_FULL_PRECISION);
    if (json_object_get(saved, "--precision"))
        return;
    /* Version 0.1.0 had no such option, and its defaults may not be today's. */
    algorithm->default_rate = saved_number(saved, "--rate", algorithm->default_rate);
    algorithm->default_batch =
        (size_t)saved_number(saved, "--batch", (double)algorithm->default_batch);
    algorithm->default_patience =
        (size_t)saved_number(saved, "--patience", (double)algorithm->default_patience);
}

be_status be_run_check_saved_settings(const be_run *run, json_t *saved) {
    json_t *ours = be_run_describe_settings(run);
    bool is_whole = ours && (!json_is_object(saved) || json_object_get(saved, "--precision") ||
                             add_number(saved, "precision", BE_FULL_PRECISION));
    be_status status =
        is_whole ? compare_settings(run->options.checkpoint, ours, saved) : be_fail_memory();
    json_decref(ours);
    return status;
}
