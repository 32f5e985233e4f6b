#include "training.h"

#include "print.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

const option_spec RUNTIME_OPTIONS[] = {
    {"mode", "NAME", "lockstep (default), sequential, conventional or relaxed", SETTING},
    {"batch", "N", "How many iterations may overlap, in the lockstep and relaxed modes", SETTING},
    {"owners", "N", "Threads that share the model's parts (default: all, up to the number of CPUs)",
     SETTING},
    {"mitigate", "NAME", "In the relaxed mode: none (default), atomic-write, atomic or reschedule",
     SETTING},
    {"drop-share", "X", "Skip this share of the iterations, from 0 to below 1", SETTING},
    {"drop-settled", "N", "Mostly skip an item once it has needed no update N times running",
     SETTING},
    {"precision", "BITS", "Of the hot loop: 32, or 16 or 8 where the algorithm has them", SETTING},
    {"epochs", "N", "Stop after this many epochs", SETTING},
    {"rate", "X", "The learning rate", SETTING},
    {"target-accuracy", "PERCENT", "Stop at this validation accuracy", SETTING},
    {"patience", "N", "Stop after N epochs with no new best, and save the best model", SETTING},
    {"time-limit", "SECONDS", "Stop after this long, and save the model", SETTING},
    {0},
};

const option_spec TRAINING_OPTIONS[] = {
    {"checkpoint", "FILE",
     "Save the run here as it goes (default: MODEL.checkpoint, on Ctrl-C or SIGTERM only)",
     OUTPUT_FILE},
    {"checkpoint-every", "SECONDS", "Save it this often (default: as costs 5% of the time)",
     SETTING},
    {"resume", NULL, "Go on from the checkpoint; give the same options as before", SETTING},
    {"log", "FILE.csv", "Write a row for each epoch", OUTPUT_FILE},
    {"profile", NULL, "Measure each worker's time, cycles, instructions and cache misses", SETTING},
    EVENTS_OPTION,
    COUNT_CONFLICTS_OPTION,
    {0},
};

static be_status choose_checkpoint(const invocation *call, training *job) {
    be_options *options = &job->options;
    if (!options->checkpoint && be_outfile_kind_of(call->output) == BE_OUTFILE_ORDINARY) {
        format_text(job->default_checkpoint, PATH_MAX, "%s.checkpoint", call->output);
        options->checkpoint = job->default_checkpoint;
        BE_TRY(refuse_input_as_output(call, options->checkpoint));
    }
    BE_TRY(be_options_check(options));
    bool exists = options->checkpoint && access(options->checkpoint, F_OK) == 0;
    if (options->resume && !exists)
        return FAIL(BE_ERROR_INPUT, "%s: there is no such checkpoint to resume from",
                    options->checkpoint);
    if (exists && !options->resume)
        note("%s: exists, but without --resume training starts afresh and may replace it",
             options->checkpoint);
    return BE_OK;
}

be_status begin_training(invocation *call, training *job) {
    *job = (training){
        .options = call->runtime, .is_quiet = call->quiet, .on_terminal = isatty(STDERR_FILENO)};
    be_options *options = &job->options;
    const option_spec *lists[] = {RUNTIME_OPTIONS, TRAINING_OPTIONS};
    for (size_t i = 0; i < LENGTH(lists); i++) {
        for (const option_spec *one = lists[i]; one->name; one++) {
            const char *value = get_text(call, one->name);
            if (strcmp(one->name, "target-accuracy") == 0)
                BE_TRY(get_real(call, one->name, BE_RANGE_PERCENT, &options->target));
            else if (value && strcmp(one->name, "profile") != 0 && strcmp(one->name, "events") != 0)
                BE_TRY(be_options_set(options, one->name, one->value_name ? value : NULL));
        }
    }
    options->quiet = call->quiet;
    BE_TRY(choose_checkpoint(call, job));
    if (get_text(call, "profile") || get_text(call, "events"))
        BE_TRY(be_profile_create(get_text(call, "events"), &call->profile));
    be_profile_note_missing(options->profile = call->profile);
    options->interrupt = catch_signals();
    options->on_progress = show_progress;
    options->progress_user = job;
    return BE_OK;
}

be_status end_training(const training *job, be_status status, const be_progress *progress) {
    print_status("");
    if (status != BE_OK || progress->stop != BE_STOP_INTERRUPTED)
        return status;
    if (!job->options.checkpoint)
        return FAIL(BE_ERROR_SYSTEM, "interrupted");
    return FAIL(BE_ERROR_SYSTEM,
                "interrupted after %" PRIu64 " iterations; saved %s. Add --resume to go on",
                progress->iterations, job->options.checkpoint);
}

static json_t *summarize(const training *job, const be_progress *progress) {
    json_t *facts = json_pack("{sIsIsfsfsf}", "epochs", (json_int_t)progress->epochs, "iterations",
                              (json_int_t)progress->iterations, "train_seconds",
                              progress->train_seconds, "eval_seconds", progress->eval_seconds,
                              progress->quality_name, progress->quality);
    json_object_update_new(facts, job->quality_facts);
    json_object_update_new(facts, json_pack("{sssIsIsIsI}", "stop", be_stop_name(progress->stop),
                                            "settled", (json_int_t)progress->settled, "conflicts",
                                            (json_int_t)progress->conflicts, "rescheduled",
                                            (json_int_t)progress->rescheduled, "dropped",
                                            (json_int_t)progress->dropped));
    for (size_t i = 0; i < BE_MAX_COUNTERS; i++)
        if (progress->counter_names[i])
            json_object_set_new(facts, progress->counter_names[i],
                                json_integer((json_int_t)progress->counters[i]));
    if (progress->precision < 32)
        json_object_update_new(facts,
                               json_pack("{sIsb}", "precision", (json_int_t)progress->precision,
                                         "saturated", progress->saturated));
    if (!progress->counts_conflicts)
        json_object_set_new(facts, "conflicts_counted", json_false());
    if (progress->keeps_best)
        json_object_set_new(facts, "best_epoch", json_integer((json_int_t)progress->best_epoch));
    if (!isnan(job->options.target))
        json_object_set_new(facts, "target_reached",
                            json_boolean(progress->quality >= job->options.target));
    if (progress->exchanges > 0)
        json_object_update_new(
            facts, json_pack("{sIsIsI}", "ranks", (json_int_t)progress->ranks, "batches",
                             (json_int_t)progress->exchanges, "bytes_per_batch",
                             (json_int_t)(progress->exchanged_bytes / progress->exchanges)));
    return facts;
}

be_status report_training(const invocation *call, const training *job,
                          const be_progress *progress) {
    const be_options *options = &job->options;
    if (progress->quality < options->target)
        note("the target of %g%% was not reached; the model saved has %.2f%%", options->target,
             progress->quality);
    bool is_ours = options->checkpoint == job->default_checkpoint;
    if (is_ours && options->resume && options->checkpoint_seconds < 0 &&
        progress->stop != BE_STOP_TIME)
        unlink(options->checkpoint);
    char *profile = NULL;
    if (options->profile)
        BE_TRY(be_info_profile(options->profile, &profile));
    json_t *facts = summarize(job, progress);
    if (profile)
        json_object_update_new(facts, json_take(profile));
    return print_facts(call, facts);
}
