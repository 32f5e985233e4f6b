/* Runs a study's configurations: after a warm-up, in rounds, each in an order of its own. */
#include "base/hash.h"
#include "base/number.h"
#include "base/path.h"
#include "base/shuffle.h"
#include "runtime/meter.h"
#include "study/study.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The baseline runs at least this often, since the tolerance is the spread of its runs. */
enum { FEWEST_BASELINES = 3 };
static const double WARM_UP_SECONDS = 0.25;

typedef struct sweep {
    be_study *study;
    size_t count, rounds; /* The count is of configurations. */
    bool *is_done;        /* There is one for each round and configuration. */
    double *seconds;      /* How long a run of each configuration should take. */
    bool may_stop_early;  /* A rule for stopping makes those times upper bounds. */
} sweep;

/* A loop's shape may come from an operand, as the K of k-means does. Parts' shapes stay out, so
 * that the studies that were saved of them keep their digests. */
static uint64_t digest_of(const be_algorithm *algorithm) {
    const char *settings = algorithm->settings ? algorithm->settings : "";
    uint64_t digest = XXH3_64bits(settings, strlen(settings));
    for (const be_parameter *one = algorithm->parameters; one && one->name; one++) {
        double value = one->count ? (double)*one->count : one->real ? *one->real : 0;
        digest = XXH3_64bits_withSeed(&value, sizeof value, digest);
    }
    for (size_t t = 0; algorithm->loop && t < BE_MAX_TABLES; t++) {
        size_t shape[] = {algorithm->tables[t].rows, algorithm->tables[t].columns};
        digest = XXH3_64bits_withSeed(shape, sizeof shape, digest);
    }
    return digest;
}

static be_status describe_work(be_study *study, be_work *work) {
    be_options options;
    be_algorithm algorithm;
    const be_setting *baseline = &study->record.configurations.items[0].setting;
    BE_TRY(be_setting_apply(study, baseline, study->seed, &options, &algorithm));
    *work = (be_work){.lower_is_better = algorithm.lower_is_better,
                      .has_own_code = study->subject.baseline != NULL,
                      .epochs = options.epochs,
                      .target = study->target};
    char text[BE_OPTIONS_SIZE];
    be_format(text, sizeof text, "%016" PRIx64, digest_of(&algorithm));
    BE_TRY(be_arena_text(&study->arena, text, &work->digest));
    be_setting_spell(study, baseline, NULL, text);
    BE_TRY(be_arena_text(&study->arena, text, &work->baseline));
    const char *second = study->extras.second_name;
    BE_TRY(be_arena_text(&study->arena, second ? second : "", &work->second_name));
    BE_TRY(be_arena_text(&study->arena, study->data_name, &work->data_name));
    BE_TRY(be_arena_text(&study->arena, algorithm.name, &work->algorithm));
    return be_arena_text(&study->arena, algorithm.quality_name, &work->quality_name);
}

static be_status create_record(be_study *study) {
    be_record *record = &study->record;
    record->seed = study->seed;
    BE_TRY(be_plan_configurations(study));
    BE_TRY(describe_work(study, &record->work));
    struct timespec now;
    char id[40];
    clock_gettime(CLOCK_REALTIME, &now);
    be_format(id, sizeof id, "%llx.%lx.%x", (long long)now.tv_sec, now.tv_nsec, (unsigned)getpid());
    BE_TRY(be_arena_text(&study->arena, id, &record->id));
    return be_record_add_this_machine(&study->arena, record);
}

/* Takes the folder's record in place of the new one, if it is of the same study. */
static be_status resume(be_study *study) {
    const char *folder = study->folder;
    char path[PATH_MAX];
    be_record saved;
    BE_TRY(be_path_make_folder(folder));
    BE_TRY(be_path_join(folder, "study.json", path));
    if (access(path, F_OK) != 0)
        return BE_OK;
    BE_TRY(be_record_load(&study->arena, folder, &saved));
    size_t runs = saved.runs.count;
    if (be_record_can_resume(&study->record, &saved)) {
        be_note("%s: going on from its %zu saved run%s", folder, runs, be_plural(runs));
        study->record = saved;
        return BE_OK;
    }
    return runs == 0 ? BE_OK
                     : BE_FAIL(BE_ERROR_INPUT,
                               "%s: holds the runs of a study with other data, options or machine; "
                               "name another folder, or remove that one",
                               folder);
}

static bool is_due(const sweep *self, size_t round, size_t index) {
    return (round < self->study->repeats || index == 0) &&
           !self->is_done[round * self->count + index];
}

static double seconds_left(const sweep *self, size_t *runs) {
    double seconds = 0;
    *runs = 0;
    for (size_t slot = 0, count = self->count; count > 0 && slot < self->rounds * count; slot++) {
        if (is_due(self, slot / count, slot % count)) {
            seconds += self->seconds[slot % count];
            ++*runs;
        }
    }
    return seconds;
}

static void spell_duration(double seconds, char text[32]) {
    if (seconds < 100)
        be_format(text, 32, "%.0f s", ceil(seconds));
    else if (seconds < 6000)
        be_format(text, 32, "%.0f min", seconds / 60);
    else
        be_format(text, 32, "%.1f h", seconds / 3600);
}

static be_status warm_up(sweep *self) {
    be_study *study = self->study;
    size_t oversubscribed = 0;
    for (size_t i = 0; i < self->count; i++) {
        const be_configuration *configuration = &study->record.configurations.items[i];
        be_trial trial = {.setting = &configuration->setting,
                          .seed = study->seed,
                          .is_profiled = true,
                          .timing_seconds = WARM_UP_SECONDS};
        be_measurement run;
        be_study_tell(study, "warming up, %zu of %zu", i + 1, self->count);
        BE_TRY(be_trial_run(study, &trial, &run));
        self->seconds[i] = run.wall_seconds + run.train_seconds * (be_whole_over_part(&run) - 1);
        oversubscribed += configuration->is_oversubscribed;
    }
    if (oversubscribed > 0)
        be_note("%zu configuration%s more threads than the %zu CPUs here, and so show%s no scaling",
                oversubscribed, oversubscribed == 1 ? " has" : "s have", be_available_cpus(),
                oversubscribed == 1 ? "s" : "");
    size_t runs;
    char duration[32];
    spell_duration(seconds_left(self, &runs), duration);
    be_note("%zu runs of %zu configurations should take %s %s%s", runs, self->count,
            self->may_stop_early ? "up to" : "about", duration,
            study->characterizes ? ", and characterising about as long as 25 sequential runs" : "");
    return BE_OK;
}

static be_status run_one(sweep *self, size_t round, size_t index) {
    be_study *study = self->study;
    const be_configuration *configuration = &study->record.configurations.items[index];
    size_t runs;
    char duration[32];
    spell_duration(seconds_left(self, &runs), duration);
    be_study_tell(study, "round %zu of %zu, %zu run%s and %s%s left", round + 1, self->rounds, runs,
                  be_plural(runs), self->may_stop_early && round == 0 ? "up to " : "", duration);
    be_recorded_run run = {index, study->record.id, round + 1, .seed = study->seed + round};
    be_trial trial = {.setting = &configuration->setting,
                      .seed = run.seed,
                      .is_own_code = configuration->is_own_code,
                      .is_profiled = true};
    BE_TRY(be_trial_run(study, &trial, &run.measured));
    self->seconds[index] = run.measured.wall_seconds;
    self->is_done[round * self->count + index] = true;
    BE_TRY(BE_APPEND(&study->arena, study->record.runs, run));
    return be_record_save(&study->record, study->folder);
}

static be_status run_rounds(sweep *self) {
    BE_TRY(BE_NEW(self->is_done, self->rounds * self->count));
    BE_TRY(BE_NEW(self->seconds, self->count));
    for (size_t i = 0; i < self->study->record.runs.count; i++) {
        const be_recorded_run *run = &self->study->record.runs.items[i];
        if (run->round <= self->rounds)
            self->is_done[(run->round - 1) * self->count + run->configuration] = true;
    }
    size_t runs;
    seconds_left(self, &runs);
    if (runs > 0)
        BE_TRY(warm_up(self));
    if (runs > 0 && self->study->record.untrained.count == 0)
        BE_TRY(be_measure_untrained(self->study));
    for (size_t round = 0; round < self->rounds; round++) {
        be_shuffle order = be_shuffle_make(self->count, self->study->seed, round);
        for (size_t place = 0; place < self->count; place++)
            if (is_due(self, round, be_shuffle_at(&order, place)))
                BE_TRY(run_one(self, round, be_shuffle_at(&order, place)));
    }
    return BE_OK;
}

be_status be_sweep(be_study *study) {
    BE_TRY(create_record(study));
    if (!study->skips_profile)
        BE_TRY(be_profile_create(study->events, &study->profile));
    BE_TRY(resume(study));
    be_profile_note_refusals(study->profile);
    be_record *record = &study->record;
    if (study->command[0])
        BE_TRY(be_record_add_command(&study->arena, record, study->command));
    record->is_complete = false;
    BE_TRY(be_record_save(record, study->folder));
    sweep self = {.study = study,
                  .count = record->configurations.count,
                  .rounds = be_max(study->repeats, FEWEST_BASELINES),
                  .may_stop_early = !isnan(study->target) || study->can_converge ||
                                    be_find_list(&study->lists, "patience")};
    be_status status = run_rounds(&self);
    free(self.is_done);
    free(self.seconds);
    BE_TRY(status);
    if (study->characterizes)
        BE_TRY(be_characterize(study));
    record->is_complete = true;
    return be_record_save(record, study->folder);
}
