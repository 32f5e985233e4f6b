/* Studies and tuning of a mock algorithm whose cost and quality are known.
 *
 * The library's clock is replaced by one that only the mock moves, so no test depends on speed. */
#include "base/json.h"
#include "report/labels.h"
#include "runtime/events.h"
#include "study/summary.h"
#include "support.h"

#include <stdlib.h>
#include <time.h>

enum { ITEMS = 50, EPOCHS = 4 };

static uint64_t nanoseconds;
static volatile sig_atomic_t interrupt;
static size_t runs_started, interrupt_at;

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __wrap_clock_gettime(clockid_t clock, struct timespec *time) {
    (void)clock;
    uint64_t now = __atomic_load_n(&nanoseconds, __ATOMIC_RELAXED);
    *time = (struct timespec){(time_t)(now / 1000000000), (long)(now % 1000000000)};
    return 0;
}

/* At `cut` c an iteration costs 1 / (1 + c) of a millisecond, and the loss is higher by HARM[c].
 * Each seed has a loss and, with anything cut, a speed of its own. */
static double cut;
static const double HARM[] = {0, 0.1, 3, 0.25, 2, NAN};
static const double SEED_LOSS[] = {0.3, 0, 0.4, 0.2}, SEED_SLOWNESS[] = {1, 0.5, 1, 2};

static be_status spend(const be_view *view, be_iteration *const *iterations, size_t count) {
    (void)iterations;
    double each = 1e6 / (1 + cut) * (cut > 0 ? SEED_SLOWNESS[view->seed % 4] : 1);
    __atomic_fetch_add(&nanoseconds, (uint64_t)(each * (double)count), __ATOMIC_RELAXED);
    return BE_OK;
}

static be_status evaluate(be_run *run, void *user, double *loss) {
    (void)user;
    const be_progress *progress = be_run_progress(run);
    double left = EPOCHS - (double)progress->iterations / ITEMS;
    *loss = 10 + left + HARM[(size_t)cut] + SEED_LOSS[be_run_options(run)->seed % 4];
    return BE_OK;
}

static const be_algorithm MOCK = {.size = sizeof(be_algorithm),
                                  .name = "<mock>",
                                  .items = ITEMS,
                                  .tables = {{1, 1, BE_SPLIT_ROWS, 0}},
                                  .write = spend,
                                  .evaluate = evaluate,
                                  .quality_name = "loss",
                                  .lower_is_better = true,
                                  .default_epochs = EPOCHS};

static be_status serial_code(void *user, const be_options *options, be_outcome *outcome) {
    (void)user;
    nanoseconds += 3000000UL * ITEMS * EPOCHS;
    outcome->quality = 10 + (double)options->seed;
    return BE_OK;
}

static void count_runs(const char *message, void *user) {
    (void)user;
    runs_started += strncmp(message, "round", 5) == 0;
    interrupt = runs_started == interrupt_at && interrupt_at > 0;
}

static be_status study_mock(const char *line, bool has_own_code, json_t **result) {
    char words[256], *argv[32] = {"mock"};
    int argc = 1;
    memcpy(words, line, strlen(line) + 1);
    for (char *word = strtok(words, " "); word; word = strtok(NULL, " "))
        argv[argc++] = word;
    be_study *study;
    ASSERT_OK(be_study_parse(&argc, argv, &study));
    be_study_watch(study, &interrupt, count_runs, NULL);
    be_subject subject = {sizeof subject, &MOCK, .knobs = {{"cut", &cut, "1,2,3,4,5"}},
                          .baseline = has_own_code ? serial_code : NULL};
    be_status status = be_study_run(study, &subject);
    *result = json_loads(be_study_result(study), 0, NULL);
    be_study_destroy(study);
    return status;
}

static json_t *configuration(const json_t *result, size_t index) {
    return json_array_get(json_object_get(result, "configurations"), index);
}

START_TEST(speed_up_interval_tolerance_and_front_are_recovered) {
    json_t *result;
    ASSERT_OK(
        study_mock("--study a --repeats 3 --mode sequential --cut 1,2,3,4,5", false, &result));
    ck_assert_double_eq_tol(be_real_at(result, "tolerance"), 0.4, 1e-6);
    for (size_t c = 0; c < 5; c++) {
        const json_t *one = configuration(result, c);
        /* The logarithms of 1/2, 1 and 2 have the deviation ln 2, and t is 4.303. */
        double factor = c > 0 ? exp(4.303 * M_LN2 / sqrt(3)) : 1;
        ck_assert_double_eq_tol(be_real_at(one, "speedup"), 1 + (double)c, 1e-3);
        ck_assert_double_eq_tol(be_real_at(one, "speedup_high") / (1 + (double)c), factor, 1e-3);
        ck_assert_double_eq_tol((1 + (double)c) / be_real_at(one, "speedup_low"), factor, 1e-3);
        ck_assert_double_eq_tol(be_real_at(one, "loss"), 10.2 + HARM[c], 1e-6);
        ck_assert_double_eq_tol(be_real_at(one, "loss_high"),
                                10.2 + HARM[c] + 4.303 * 0.2 / sqrt(3), 1e-6);
        ck_assert_int_eq(be_flag_at(one, "within_tolerance"), HARM[c] < 0.4);
        ck_assert_int_eq(be_flag_at(one, "pareto"), c != 2);
    }
    ck_assert_str_eq(be_text_at(configuration(result, 5), "status"), "diverged");
    ck_assert(isnan(be_real_at(configuration(result, 5), "speedup")));
    ck_assert(!be_flag_at(configuration(result, 5), "pareto"));
    ck_assert_ptr_nonnull(strstr(be_text_at(result, "conclusion"), "--cut 3, is 4.00 times"));
    json_decref(result);
    be_buffer page = read_bytes("a/report.html");
    ck_assert(memmem(page.data, page.size, "&#60;mock&#62;", 14) &&
              !memmem(page.data, page.size, "<mock", 5));
    be_buffer_free(&page);
}
END_TEST

START_TEST(skipped_iterations_do_not_pass_for_equal_work) {
    json_t *result;
    ASSERT_OK(
        study_mock("--study b --repeats 2 --mode sequential --drop-share 0.5", false, &result));
    const json_t *one = configuration(result, 1);
    ck_assert_double_eq_tol(be_real_at(one, "speedup"), 1, 1e-6);
    ck_assert(!be_flag_at(one, "equal_work") && be_real_at(one, "work_share") < 0.6);
    json_decref(result);
}
END_TEST

/* The baseline reaches 12.35 after 2, 3 and 2 epochs. Cut 3 takes 2, 3 and 3; cut 4 misses once. */
START_TEST(at_equal_quality_a_miss_is_not_averaged_away) {
    json_t *result;
    ASSERT_OK(study_mock("--study c --repeats 3 --mode sequential --cut 3,4 --target 12.35", false,
                         &result));
    ck_assert_double_eq_tol(be_real_at(configuration(result, 1), "speedup"), 4 * cbrt(2.0 / 3),
                            1e-3);
    ck_assert_double_eq_tol(be_real_at(result, "tolerance"), 0.4, 1e-6);
    const json_t *mixed = configuration(result, 2);
    ck_assert(be_count_at(mixed, "missed") == 1 && isnan(be_real_at(mixed, "speedup")));
    ck_assert(!be_flag_at(mixed, "within_tolerance"));
    json_decref(result);
}
END_TEST

START_TEST(the_users_own_code_can_be_the_baseline) {
    json_t *result;
    ASSERT_OK(study_mock("--study d --repeats 3 --mode sequential", true, &result));
    ck_assert_double_eq_tol(be_real_at(configuration(result, 1), "speedup"), 3, 1e-6);
    ck_assert_double_eq_tol(be_real_at(result, "tolerance"), 2, 1e-6);
    json_decref(result);
}
END_TEST

START_TEST(an_interrupted_study_goes_on_where_it_stopped) {
    const char *line = "--study e --repeats 4 --mode sequential --cut 1,3";
    json_t *result;
    runs_started = 0;
    interrupt_at = 6;
    ASSERT_FAILS(study_mock(line, false, &result), BE_ERROR_SYSTEM, "interrupted");
    json_decref(result);
    runs_started = interrupt_at = 0;
    interrupt = 0;
    ASSERT_FAILS(study_mock("--study e --cut 2", false, &result), BE_ERROR_INPUT, "another folder");
    json_decref(result);
    ASSERT_OK(study_mock(line, false, &result));
    ck_assert_uint_eq(runs_started, 12 - 5);
    ck_assert_uint_eq(be_count_at(configuration(result, 2), "runs"), 4);
    json_decref(result);
}
END_TEST

START_TEST(tuning_takes_the_fastest_within_the_bound_or_else_the_exact) {
    static const struct {
        const char *line, *choice;
    } CASES[] = {{"--tune --threads 1 --max-loss 0.2", "--cut 1"},
                 {"--tune --threads 1 --max-loss 0.5", "--cut 3"},
                 {"--tune --threads 1 --max-loss -0.2", "--mode sequential --cut 0"},
                 {"--tune --threads 1 --time-limit 0.5", "--mode sequential --cut 0"}};
    for (size_t i = 0; i < BE_COUNT(CASES); i++) {
        json_t *result;
        ASSERT_OK(study_mock(CASES[i].line, false, &result));
        ck_assert_msg(strstr(be_text_at(result, "options"), CASES[i].choice), "%s",
                      be_text_at(result, "conclusion"));
        ck_assert_int_eq(be_flag_at(result, "found"), i < 2);
        json_decref(result);
    }
}
END_TEST

/* gnuplot takes most of a small study's time, and these tests do not look at plots. */
static be_study *create_without_plots(const char *folder) {
    be_study *study;
    setenv("PATH", "/nonexistent", 1);
    ASSERT_OK(be_study_create(&study));
    ASSERT_OK(be_study_set(study, "study", folder));
    ASSERT_OK(be_study_set(study, "repeats", "1"));
    return study;
}

static const be_subject PLAIN_MOCK = {.size = sizeof(be_subject), .algorithm = &MOCK};

START_TEST(null_arguments_are_errors_or_give_neutral_values) {
    be_study *study = create_without_plots("f"), *parsed = study;
    int argc = 2;
    char *argv[] = {"mock", NULL};
    const char *folders[] = {NULL};
    ASSERT_FAILS(be_study_create(NULL), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_study_set(NULL, "pdf", NULL), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_study_set(study, NULL, "1"), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_study_set(study, "batch", NULL), BE_ERROR_ARGUMENT, "needs a value");
    ASSERT_FAILS(be_study_parse(NULL, argv, &parsed), BE_ERROR_ARGUMENT, "NULL");
    ck_assert_ptr_null(parsed);
    ASSERT_FAILS(be_study_parse(&argc, NULL, &parsed), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_study_parse(&argc, argv, &parsed), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_study_parse(&argc, argv, NULL), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_study_run(NULL, &PLAIN_MOCK), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_study_run(study, NULL), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_study_merge(NULL, folders, 1), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_study_merge(study, NULL, 1), BE_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(be_study_merge(study, folders, 1), BE_ERROR_ARGUMENT, "NULL");
    be_study_watch(NULL, &interrupt, count_runs, NULL);
    ck_assert_str_eq(be_study_conclusion(NULL), "");
    ck_assert_str_eq(be_study_conclusion(study), "");
    ck_assert_str_eq(be_study_result(NULL), "{}");
    ck_assert_str_eq(be_study_result(study), "{}");
    be_study_destroy(study);
    be_study_destroy(NULL);
}
END_TEST

START_TEST(latin_1_texts_are_saved_as_utf_8_and_the_study_resumes) {
    static const be_preset PRESETS[] = {{"d\xe9j\xe0", "--mode lockstep --s\xfcr 1"}, {0}};
    be_algorithm algorithm = MOCK;
    algorithm.name = "caf\xe9";
    algorithm.quality_name = "co\xfbt";
    be_subject subject = {sizeof subject, &algorithm, .knobs = {{"s\xfcr", &cut, "1"}},
                          .presets = PRESETS, .fixed_options = "--th\xe9"};
    be_study *study = create_without_plots("g\xe9");
    ASSERT_OK(be_study_set(study, "threads", "1"));
    ASSERT_OK(be_study_set(study, "command", "\xe0 la"));
    be_study_watch(study, NULL, count_runs, NULL);
    ASSERT_OK(be_study_run(study, &subject));
    runs_started = 0;
    ASSERT_OK(be_study_set(study, "repeats", "2"));
    ASSERT_OK(be_study_run(study, &subject));
    ck_assert_uint_eq(runs_started, 1);
    ck_assert_ptr_nonnull(strstr(be_study_conclusion(study), "--s\u00fcr 1, is 2.83 times"));
    json_t *result = json_loads(be_study_result(study), 0, NULL);
    ck_assert_str_eq(be_text_at(configuration(result, 1), "name"), "d\u00e9j\u00e0");
    ck_assert_double_eq_tol(be_real_at(configuration(result, 1), "co\u00fbt"), 10.3, 1e-6);
    ck_assert_uint_eq(json_array_size(json_object_get(result, "commands")), 1);
    json_decref(result);
    be_study_destroy(study);

    ASSERT_OK(be_study_create(&study));
    ASSERT_OK(be_study_set(study, "tune", NULL));
    ASSERT_OK(be_study_set(study, "threads", "1"));
    ASSERT_OK(be_study_run(study, &subject));
    ck_assert_ptr_nonnull(strstr(be_study_result(study), "\"--th\u00e9 --mode"));
    be_study_destroy(study);
}
END_TEST

START_TEST(a_saved_study_reads_back_as_it_was_measured) {
    be_study *study = create_without_plots("h"), *again = create_without_plots("i");
    be_subject subject = PLAIN_MOCK;
    subject.baseline = serial_code;
    ASSERT_OK(be_study_set(study, "mode", "lockstep"));
    ASSERT_OK(be_study_run(study, &subject));
    ASSERT_OK(be_study_merge(again, (const char *[]){"h"}, 1));
    ck_assert(strcmp(be_study_result(study), be_study_result(again)) == 0);
    static const char *const FILES[][2] = {{"h/study.json", "i/study.json"},
                                           {"h/runs.csv", "i/runs.csv"},
                                           {"h/report.html", "i/report.html"}};
    for (size_t i = 0; i < BE_COUNT(FILES); i++) {
        be_buffer measured = read_bytes(FILES[i][0]), redrawn = read_bytes(FILES[i][1]);
        ck_assert_uint_eq(measured.size, redrawn.size);
        ASSERT_SAME_BYTES(measured.data, redrawn.data, measured.size);
        be_buffer_free(&measured);
        be_buffer_free(&redrawn);
    }
    be_study_destroy(study);
    be_study_destroy(again);
}
END_TEST

static long allocations_left;

static void *fail_one_allocation(size_t size) {
    return allocations_left-- == 0 ? NULL : malloc(size);
}

START_TEST(a_failed_allocation_in_the_json_fails_the_study) {
    long struck = 0;
    for (long first = 0;; first += 1 + first / 8, struck++) {
        be_study *study = create_without_plots("j");
        ASSERT_OK(be_study_set(study, "mode", "sequential"));
        allocations_left = first;
        json_set_alloc_funcs(fail_one_allocation, free);
        be_status status = be_study_run(study, &PLAIN_MOCK);
        json_set_alloc_funcs(malloc, free);
        be_study_destroy(study);
        remove("j/study.json");
        ck_assert_int_eq(status, allocations_left < 0 ? BE_ERROR_MEMORY : BE_OK);
        if (status == BE_OK)
            break;
    }
    ck_assert_int_gt(struck, 20);
}
END_TEST

START_TEST(a_profile_gives_the_steps_time_to_work) {
    be_options options = options_from("--threads 1");
    be_run *run;
    cut = 0;
    ASSERT_OK(be_profile_create(NULL, &options.profile));
    ASSERT_OK(be_run_create(&MOCK, &options, &run));
    ASSERT_OK(be_run_converge(run));
    for (be_activity activity = 0; activity < BE_ACTIVITY_COUNT; activity++)
        ck_assert_double_eq_tol(be_profile_seconds(options.profile, 0, activity),
                                (activity == BE_ACTIVITY_WORK ? 1e-3 * ITEMS * EPOCHS : 0), 1e-6);
    be_run_destroy(run);
    be_profile_destroy(options.profile);
}
END_TEST

START_TEST(shared_counters_are_scaled_and_starved_ones_are_missing) {
    ck_assert_double_eq(be_reading_scaled((be_reading){700, 5000, 5000}), 700);
    ck_assert_double_eq(be_reading_scaled((be_reading){600, 4000, 1000}), 2400);
    ck_assert_double_eq_tol(
        be_reading_scaled((be_reading){3000000000000, 900000000000, 600000000000}), 4.5e12, 1);
    ck_assert(isnan(be_reading_scaled((be_reading){0, 4000, 0})));
}
END_TEST

/* The same mock at 16 bits costs half as much, and at 8 bits an eighth, with a loss of 5 more. */
static be_status spend_by_precision(const be_view *view, be_iteration *const *iterations,
                                    size_t count) {
    (void)iterations;
    uint64_t each = view->precision == 32 ? 1000000 : view->precision == 16 ? 500000 : 125000;
    __atomic_fetch_add(&nanoseconds, each * count, __ATOMIC_RELAXED);
    return BE_OK;
}

static be_status evaluate_by_precision(be_run *run, void *user, double *loss) {
    BE_TRY(evaluate(run, user, loss));
    *loss += be_run_options(run)->precision == 8 ? 5 : 0;
    return BE_OK;
}

START_TEST(the_offered_widths_are_studied_and_tuned_against_32_bits) {
    be_algorithm narrow = MOCK;
    narrow.write = spend_by_precision;
    narrow.evaluate = evaluate_by_precision;
    narrow.precisions = 16 | 8;
    narrow.default_precision = 8;
    be_subject subject = {.size = sizeof subject, .algorithm = &narrow};
    be_study *study = create_without_plots("k");
    cut = 0;
    ASSERT_OK(be_study_set(study, "threads", "1"));
    ASSERT_OK(be_study_run(study, &subject));
    json_t *result = json_loads(be_study_result(study), 0, NULL);
    ck_assert_str_eq(be_text_at(configuration(result, 0), "options"),
                     "--mode sequential --precision 32");
    ck_assert_str_eq(be_text_at(configuration(result, 6), "name"), "Lockstep-16bit");
    ck_assert(be_flag_at(configuration(result, 6), "recommended"));
    ck_assert_double_eq_tol(be_real_at(configuration(result, 7), "speedup"), 8, 1e-6);
    ck_assert_double_eq_tol(be_real_at(configuration(result, 7), "quality_change"), 5, 1e-6);
    ck_assert_double_eq_tol(
        be_real_at(json_array_get(json_object_get(result, "untrained"), 0), "loss"), 10 + EPOCHS,
        1e-6);
    json_decref(result);
    be_study_destroy(study);

    ASSERT_OK(be_study_create(&study));
    ASSERT_OK(be_study_set(study, "tune", NULL));
    ASSERT_OK(be_study_set(study, "threads", "1"));
    ASSERT_OK(be_study_set(study, "max-loss", "1"));
    ASSERT_OK(be_study_run(study, &subject));
    ck_assert_ptr_nonnull(strstr(be_study_conclusion(study), "--precision 16 is 2.00 times"));
    ASSERT_OK(be_study_set(study, "precision", "32,16"));
    ASSERT_FAILS(be_study_run(study, &PLAIN_MOCK), BE_ERROR_ARGUMENT, "has no --precision 16");
    ASSERT_OK(be_study_set(study, "measure", "map"));
    ASSERT_FAILS(be_study_run(study, &subject), BE_ERROR_ARGUMENT, "--measure map does not apply");
    be_study_destroy(study);
}
END_TEST

START_TEST(the_lower_end_decides_and_a_tie_goes_to_a_deterministic_setting) {
    static const struct {
        be_estimate racing, deterministic;
        size_t chosen;
        bool is_tie;
    } CASES[] = {{{1.79, 0.82, 3.87}, {1.57, 1.15, 2.14}, 2, true},
                 {{2, 1.8, 2.2}, {1.6, 1.3, 1.9}, 2, true},
                 {{2, 1.8, 2.2}, {1.5, 1.3, 1.7}, 1, false},
                 {{5, 4.9, 5.1}, {1.1, 0.2, 6}, 1, true}};
    const be_configuration any = {.options = ""};
    const be_record record = {.work.quality_name = "loss"};
    for (size_t i = 0; i < BE_COUNT(CASES); i++) {
        be_standing all[3];
        const be_estimate speedups[] = {{1, 1, 1}, CASES[i].racing, CASES[i].deterministic};
        for (size_t s = 0; s < BE_COUNT(all); s++)
            all[s] = (be_standing){&any, .speedup = speedups[s], .is_within_tolerance = true,
                                   .is_deterministic = s != 1};
        be_summary summary = {.standings = {all, BE_COUNT(all)}};
        be_arena arena = {0};
        ASSERT_OK(be_recommend(&arena, &record, &summary));
        ck_assert(all[CASES[i].chosen].is_recommended && !all[3 - CASES[i].chosen].is_recommended);
        ck_assert_int_eq(all[3 - CASES[i].chosen].is_tied, CASES[i].is_tie);
        ck_assert_int_eq(strstr(summary.conclusion, "cannot tell") != NULL, CASES[i].is_tie);
        be_arena_free(&arena);
    }
}
END_TEST

START_TEST(a_setting_that_may_be_as_fast_as_the_baseline_is_a_tie) {
    const be_record record = {.work.quality_name = "loss"};
    be_standing all[] = {
        {.speedup = {1, 1, 1}, .runs = 3, .is_within_tolerance = true},
        {.speedup = {.mean = 0.9, .low = 0.5, .high = 2}, .runs = 2, .is_within_tolerance = true},
        {.speedup = {.mean = 0.5, .low = 0.4, .high = 0.6},
         .runs = 2,
         .is_within_tolerance = true}};
    be_summary summary = {.standings = {all, BE_COUNT(all)}};
    be_arena arena = {0};
    ASSERT_OK(be_recommend(&arena, &record, &summary));
    ck_assert(all[0].is_recommended && all[1].is_tied && !all[2].is_tied);
    ck_assert_ptr_nonnull(strstr(summary.conclusion, "These 2 repeats cannot tell"));
    be_arena_free(&arena);
}
END_TEST

START_TEST(labels_of_crowded_points_stay_apart_and_inside_the_plot) {
    enum { COUNT = 6, WIDTH = 400, HEIGHT = 200, SIZE = 12 };
    const char *text = "lockstep, batch 8";
    double width = be_text_width(text, SIZE);
    be_spot corner = {WIDTH - 5, 5};
    be_label_map map;
    be_placed_label placed[COUNT];
    ASSERT_OK(be_label_map_create(&map, WIDTH, HEIGHT, SIZE));
    be_label_map_add_point(&map, corner);
    for (size_t i = 0; i < COUNT; i++) {
        ck_assert(be_place_label(&map, corner, text, false, &placed[i]));
        be_spot own = placed[i].middle;
        ck_assert(own.x + width / 2 <= WIDTH && own.y >= SIZE / 2.0);
        ck_assert(corner.x - own.x > width / 2 || own.y - corner.y > SIZE / 2.0);
        for (size_t j = 0; j < i; j++)
            ck_assert(fabs(own.x - placed[j].middle.x) >= width ||
                      fabs(own.y - placed[j].middle.y) >= SIZE);
    }
    ck_assert(!placed[0].needs_leader && placed[COUNT - 1].needs_leader);
    be_label_map_free(&map);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, speed_up_interval_tolerance_and_front_are_recovered);
    tcase_add_test(tests, skipped_iterations_do_not_pass_for_equal_work);
    tcase_add_test(tests, at_equal_quality_a_miss_is_not_averaged_away);
    tcase_add_test(tests, the_users_own_code_can_be_the_baseline);
    tcase_add_test(tests, an_interrupted_study_goes_on_where_it_stopped);
    tcase_add_test(tests, tuning_takes_the_fastest_within_the_bound_or_else_the_exact);
    tcase_add_test(tests, the_offered_widths_are_studied_and_tuned_against_32_bits);
    tcase_add_test(tests, the_lower_end_decides_and_a_tie_goes_to_a_deterministic_setting);
    tcase_add_test(tests, a_setting_that_may_be_as_fast_as_the_baseline_is_a_tie);
    tcase_add_test(tests, labels_of_crowded_points_stay_apart_and_inside_the_plot);
    tcase_add_test(tests, null_arguments_are_errors_or_give_neutral_values);
    tcase_add_test(tests, latin_1_texts_are_saved_as_utf_8_and_the_study_resumes);
    tcase_add_test(tests, a_saved_study_reads_back_as_it_was_measured);
    tcase_add_test(tests, a_failed_allocation_in_the_json_fails_the_study);
    tcase_add_test(tests, a_profile_gives_the_steps_time_to_work);
    tcase_add_test(tests, shared_counters_are_scaled_and_starved_ones_are_missing);
}
