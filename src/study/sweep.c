/* Runs a study's configurations: after a warm-up, in rounds, each in an order of its own. */
#include "base/hash.h"
#include "base/number.h"
#include "base/path.h"
#include "base/shuffle.h"
#include "runtime/meter.h"
#include "stream/json_text.h"
#include "study/study.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { FEWEST_BASELINES = 3 }; /* The tolerance is their spread. */
static const double WARM_UP_SECONDS = 0.25;

typedef struct sweep {
    be_study *study;
    json_t *configurations, *runs;
    size_t count, rounds;
    bool *is_done;   /* For each round and configuration. */
    double *seconds; /* That a run of each configuration should take. */
    bool is_upper_bound;
} sweep;

/* What must be the same for runs to be compared: the data, and all of the baseline's settings. */
static be_status describe_work(const be_study *study, json_t *configurations, json_t **work) {
    be_options options;
    be_algorithm algorithm;
    const json_t *setting = json_object_get(json_array_get(configurations, 0), "setting");
    char digest[24], spelt[BE_OPTIONS_SIZE];
    BE_TRY(be_setting_apply(study, setting, study->seed, &options, &algorithm));
    const char *settings = algorithm.settings ? algorithm.settings : "";
    be_format(digest, sizeof digest, "%016" PRIx64, XXH3_64bits(settings, strlen(settings)));
    be_setting_spell(study, setting, NULL, spelt);
    *work =
        json_pack("{sssssbsssssbsIso}", "algorithm", algorithm.name, "quality",
                  algorithm.quality_name, "lower_is_better", algorithm.lower_is_better, "digest",
                  digest, "baseline", spelt, "own_code", study->subject.baseline != NULL, "epochs",
                  (json_int_t)options.epochs, "target", be_json_number(study->target));
    return *work ? BE_OK : be_fail_memory();
}

static be_status create_record(be_study *study) {
    json_t *configurations = json_array(), *work = NULL;
    be_status status = be_plan_configurations(study, configurations);
    if (status == BE_OK)
        status = describe_work(study, configurations, &work);
    struct timespec now;
    char id[40];
    clock_gettime(CLOCK_REALTIME, &now);
    be_format(id, sizeof id, "%llx.%lx.%x", (long long)now.tv_sec, now.tv_nsec, (unsigned)getpid());
    study->record =
        json_pack("{siso?sssIsbs[o]s[]sos[]s{}}", "format", 1, "work", work, "id", id, "seed",
                  (json_int_t)study->seed, "complete", false, "machines", be_describe_machine(),
                  "commands", "configurations", configurations, "runs", "character");
    return status == BE_OK && !study->record ? be_fail_memory() : status;
}

static bool is_same_study(const json_t *ours, const json_t *saved) {
    static const char *const KEYS[] = {"work", "seed", "machines", "configurations"};
    for (size_t i = 0; i < BE_COUNT(KEYS); i++)
        if (!json_equal(json_object_get(ours, KEYS[i]), json_object_get(saved, KEYS[i])))
            return false;
    return !be_flag_at(saved, "merged");
}

static be_status go_on_from_folder(be_study *study) {
    const char *folder = be_study_folder(study);
    char path[PATH_MAX];
    json_t *saved;
    BE_TRY(be_path_make_folder(folder));
    BE_TRY(be_path_join(folder, "study.json", path));
    if (access(path, F_OK) != 0)
        return BE_OK;
    BE_TRY(be_record_load(folder, &saved));
    size_t runs = json_array_size(json_object_get(saved, "runs"));
    if (is_same_study(study->record, saved)) {
        be_note("%s: going on from its %zu saved run%s", folder, runs, be_plural(runs));
        json_decref(study->record);
        study->record = saved;
        return BE_OK;
    }
    json_decref(saved);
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
    for (size_t slot = 0; slot < self->rounds * self->count; slot++) {
        if (is_due(self, slot / self->count, slot % self->count)) {
            seconds += self->seconds[slot % self->count];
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
    const be_study *study = self->study;
    size_t crowded = 0;
    for (size_t i = 0; i < self->count; i++) {
        json_t *configuration = json_array_get(self->configurations, i), *result;
        be_trial trial = {.setting = json_object_get(configuration, "setting"),
                          .seed = study->seed,
                          .is_profiled = true,
                          .probe_seconds = WARM_UP_SECONDS};
        be_study_tell(study, "warming up, %zu of %zu", i + 1, self->count);
        BE_TRY(be_trial_run(study, &trial, &result));
        double seconds = be_real_at(result, "train_seconds");
        double turns = fmax(be_real_at(result, "iterations") + be_real_at(result, "dropped"), 1);
        self->seconds[i] = be_real_at(result, "wall_seconds") - seconds +
                           seconds * be_real_at(result, "planned") / turns;
        json_decref(result);
        crowded += be_flag_at(configuration, "oversubscribed");
    }
    if (crowded > 0)
        be_note("%zu configuration%s more threads than the %zu CPUs here, and so show%s no scaling",
                crowded, crowded == 1 ? " has" : "s have", be_available_cpus(),
                crowded == 1 ? "s" : "");
    size_t runs;
    char duration[32];
    spell_duration(seconds_left(self, &runs), duration);
    be_note("%zu runs of %zu configurations should take %s %s%s", runs, self->count,
            self->is_upper_bound ? "up to" : "about", duration,
            study->characterizes ? ", and characterising about as long as 25 sequential runs" : "");
    return BE_OK;
}

static be_status run_one(sweep *self, size_t round, size_t index) {
    be_study *study = self->study;
    json_t *configuration = json_array_get(self->configurations, index), *result;
    size_t runs;
    char duration[32];
    spell_duration(seconds_left(self, &runs), duration);
    be_study_tell(study, "round %zu of %zu, %zu run%s and %s%s left", round + 1, self->rounds, runs,
                  be_plural(runs), self->is_upper_bound && round == 0 ? "up to " : "", duration);
    be_trial trial = {.setting = json_object_get(configuration, "setting"),
                      .seed = study->seed + round,
                      .is_own_code = be_flag_at(configuration, "own_code"),
                      .is_profiled = true};
    BE_TRY(be_trial_run(study, &trial, &result));
    self->seconds[index] = be_real_at(result, "wall_seconds");
    self->is_done[round * self->count + index] = true;
    json_t *place = json_pack("{sIsssIsI}", "configuration", (json_int_t)index, "study",
                              be_text_at(study->record, "id"), "round", (json_int_t)round + 1,
                              "seed", (json_int_t)trial.seed);
    bool failed = json_object_update_new(place, result) != 0;
    if (json_array_append_new(self->runs, place) != 0 || failed)
        return be_fail_memory();
    return be_record_save(study);
}

static be_status run_rounds(sweep *self) {
    BE_TRY(BE_NEW(self->is_done, self->rounds * self->count));
    BE_TRY(BE_NEW(self->seconds, self->count));
    json_t *run;
    BE_EACH(run, self->runs) {
        if (be_count_at(run, "round") - 1 < self->rounds)
            self->is_done[(be_count_at(run, "round") - 1) * self->count +
                          be_count_at(run, "configuration")] = true;
    }
    size_t runs;
    seconds_left(self, &runs);
    if (runs > 0)
        BE_TRY(warm_up(self));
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
        BE_TRY(be_profile_create(be_text_at(study->single, "events"), &study->profile));
    BE_TRY(go_on_from_folder(study));
    be_profile_note_refusals(study->profile);
    json_t *record = study->record;
    if (be_text_at(study->single, "command")[0])
        be_record_add_once(json_object_get(record, "commands"),
                           be_json_text(be_text_at(study->single, "command")));
    json_object_set_new(record, "complete", json_false());
    BE_TRY(be_record_save(study));
    sweep self = {.study = study,
                  .configurations = json_object_get(record, "configurations"),
                  .runs = json_object_get(record, "runs"),
                  .rounds = be_max(study->repeats, FEWEST_BASELINES),
                  .is_upper_bound =
                      !isnan(study->target) || json_object_get(study->lists, "patience")};
    self.count = json_array_size(self.configurations);
    be_status status = run_rounds(&self);
    free(self.is_done);
    free(self.seconds);
    BE_TRY(status);
    if (study->characterizes)
        BE_TRY(be_characterize(study));
    json_object_set_new(record, "complete", json_true());
    return be_record_save(study);
}
