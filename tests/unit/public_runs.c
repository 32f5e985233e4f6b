/* The public functions around a run: options, gathering, locks, profiles and studies. */
#include "file_text.h"
#include "toy.h"

#include <math.h>
#include <pthread.h>

START_TEST(options_are_set_by_the_names_that_they_give) {
    be_options options;
    be_options_init(&options, sizeof options);
    ASSERT_OK(be_options_set(&options, "mitigate", be_mitigation_name(BE_MITIGATE_RESCHEDULE)));
    ASSERT_OK(be_options_set(&options, "backend", be_backend_name(BE_BACKEND_OPENMP)));
    ASSERT_FAILS(be_options_check(&options), BE_ERROR_ARGUMENT, "relaxed");
    ASSERT_OK(be_options_set(&options, "mode", be_mode_name(BE_MODE_RELAXED)));
    ASSERT_OK(be_options_check(&options));
    ck_assert(options.mode == BE_MODE_RELAXED && options.mitigation == BE_MITIGATE_RESCHEDULE &&
              options.backend == BE_BACKEND_OPENMP);
    ASSERT_FAILS(be_options_set(&options, "threads", "many"), BE_ERROR_ARGUMENT, "--threads");
    ck_assert(!be_mode_name((be_mode)9) && !be_mitigation_name((be_mitigation)9) &&
              !be_backend_name((be_backend)9));
}
END_TEST

START_TEST(the_instruction_set_can_be_forced) {
    const char *name;
    ck_assert_int_eq(setenv("BESTEFFORT_ISA", "reference", 1), 0);
    ASSERT_OK(be_instruction_set(&name));
    ck_assert_str_eq(name, "reference");
}
END_TEST

static be_status copy_first_values(const be_view *view, void *results, void *part_size) {
    for (size_t part = 0; part < view->end_part - view->first_part; part++)
        ((float *)results)[part] = be_row(view, 0, 0)[part * *(size_t *)part_size];
    return BE_OK;
}

START_TEST(a_gather_visits_every_part_and_a_summary_tells_the_progress) {
    be_algorithm algorithm = toy_algorithm();
    be_options options = options_from("--threads 3 --owners 3 --epochs 2");
    be_run *run;
    ASSERT_OK(be_run_create(&algorithm, &options, &run));
    ASSERT_OK(be_run_converge(run));
    float weights[TOY_ROWS * TOY_COLUMNS], firsts[TOY_COLUMNS] = {0};
    size_t part_size = algorithm.tables[0].part_size;
    ASSERT_OK(be_run_read_table(run, 0, weights));
    ASSERT_OK(be_parallel_gather(run, copy_first_values, &part_size, firsts, sizeof *firsts));
    for (size_t column = 0; column < TOY_COLUMNS; column += part_size)
        ck_assert_float_eq(firsts[column / part_size], weights[column]);
    ck_assert_ptr_nonnull(strstr(be_run_summary(run), "epochs 2, iterations 500,"));
    be_run_destroy(run);
}
END_TEST

static atomic_bool is_released;

static void *release_soon(void *lock) {
    pause_microseconds(20000);
    is_released = true;
    __atomic_store_n((unsigned char *)lock, 0, __ATOMIC_RELEASE);
    return NULL;
}

START_TEST(waiting_for_a_row_ends_with_its_lock_held) {
    unsigned char lock = 1;
    pthread_t holder;
    ck_assert_int_eq(pthread_create(&holder, NULL, release_soon, &lock), 0);
    be_row_lock_wait(&lock);
    ck_assert(is_released);
    pthread_join(holder, NULL);
    ck_assert_uint_ne(lock, 0);
}
END_TEST

START_TEST(a_profile_counts_an_event_or_says_why_not) {
    be_algorithm algorithm = toy_algorithm();
    be_options options = options_from("--threads 2 --owners 2 --epochs 1");
    ASSERT_OK(be_profile_create(NULL, &options.profile));
    toy_train(&algorithm, options);
    const be_profile *profile = options.profile;
    ck_assert_uint_eq(be_profile_workers(profile), 2);
    ck_assert_uint_ge(be_profile_events(profile), 3);
    ck_assert_str_eq(be_profile_event_name(profile, 1), "instructions");
    for (size_t event = 0; event < be_profile_events(profile); event++) {
        const char *refusal = be_profile_refusal(profile, event);
        double count = be_profile_count(profile, 0, event);
        ck_assert(refusal ? refusal[0] && isnan(count) : count >= 0);
    }
    be_profile_destroy(options.profile);
}
END_TEST

START_TEST(a_saved_study_is_reported_again) {
    be_study *study;
    ASSERT_OK(be_study_create(&study));
    ASSERT_FAILS(be_study_set(study, "repeats", "often"), BE_ERROR_ARGUMENT, "--repeats");
    ASSERT_OK(be_study_set(study, "study", "again"));
    ASSERT_OK(be_study_merge(study, (const char *[]){BE_RELEASED_FOLDER "/0.1.0/study"}, 1));
    ck_assert_ptr_nonnull(strstr(be_study_conclusion(study), "1.41 times as fast as sequential"));
    expect_in_file("again/report.html", "1.41 times as fast as sequential");
    be_study_destroy(study);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, options_are_set_by_the_names_that_they_give);
    tcase_add_test(tests, the_instruction_set_can_be_forced);
    tcase_add_test(tests, a_gather_visits_every_part_and_a_summary_tells_the_progress);
    tcase_add_test(tests, waiting_for_a_row_ends_with_its_lock_held);
    tcase_add_test(tests, a_profile_counts_an_event_or_says_why_not);
    tcase_add_test(tests, a_saved_study_is_reported_again);
}
