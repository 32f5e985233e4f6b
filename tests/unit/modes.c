/* What each mode promises about its result, and about failures. */
#include "toy.h"

static const char *const BACKENDS[] = {"tbb", "openmp"};
static const char *const DROPPING[] = {"", "--drop-share 0.3 --drop-settled 2"};
static const char *const MODES[] = {
    "--mode lockstep --owners 3",
    "--mode conventional --owners 3",
    "--mode relaxed",
    "--mode relaxed --mitigate atomic-write",
    "--mode relaxed --mitigate atomic",
    "--mode relaxed --mitigate reschedule",
};

START_TEST(batch_one_gives_the_sequential_weights) {
    be_algorithm toy = toy_algorithm();
    const char *dropping = DROPPING[_i / 2];
    toy_result expected = toy_train(&toy, options_from("--mode sequential %s", dropping));
    ck_assert_uint_eq(expected.progress.conflicts, 0);
    for (size_t mode = 0; mode < BE_COUNT(MODES); mode++) {
        toy_result got = toy_train(&toy, options_from("%s --batch 1 --threads 3 --backend %s %s",
                                                      MODES[mode], BACKENDS[_i % 2], dropping));
        ASSERT_SAME_MODEL(got, expected);
    }
}
END_TEST

START_TEST(lockstep_is_the_same_on_any_team) {
    static const int THREADS[] = {1, 2, 3, 8, 40};
    be_algorithm toy = toy_algorithm();
    const char *dropping = DROPPING[_i / 2];
    toy_result expected = toy_train(&toy, options_from("--batch 7 --threads 1 %s", dropping));
    ck_assert_uint_gt(expected.progress.conflicts, 0);
    for (size_t t = 0; t < BE_COUNT(THREADS); t++) {
        toy_result got = toy_train(&toy, options_from("--batch 7 --owners %d --backend %s %s",
                                                      THREADS[t], BACKENDS[_i % 2], dropping));
        ASSERT_SAME_MODEL(got, expected);
    }
    toy_result other_batch = toy_train(&toy, options_from("--batch 8 %s", dropping));
    toy_result other_seed = toy_train(&toy, options_from("--batch 7 --seed 2 %s", dropping));
    ck_assert_mem_ne(other_batch.weights, expected.weights, sizeof expected.weights);
    ck_assert_mem_ne(other_seed.weights, expected.weights, sizeof expected.weights);
}
END_TEST

START_TEST(every_mode_learns) {
    be_algorithm toy = toy_algorithm();
    double early = toy_train(&toy, options_from("--drop-share 0.999 --epochs 1")).progress.quality;
    toy_result got = toy_train(&toy, options_from("%s --threads 4", MODES[_i]));
    ck_assert_double_lt(got.progress.quality, early / 4);
    ck_assert_uint_eq(got.progress.iterations, 6 * (size_t)TOY_EPOCH);
}
END_TEST

static be_status read_counter(const be_view *view, be_iteration *const *iterations, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((float *)view->user)[iterations[i]->number] = *be_row(view, 0, 0);
    return BE_OK;
}

static be_status name_row_zero(const be_view *view, be_iteration *iteration) {
    static const uint32_t ROW = 0;
    (void)view;
    be_will_write(iteration, &ROW, 1);
    be_will_write(iteration, &ROW, 1); /* No conflict with itself. */
    return BE_OK;
}

static be_status increment(const be_view *view, be_iteration *const *iterations, size_t count) {
    (void)iterations;
    *be_row(view, 0, 0) += (float)count;
    return BE_OK;
}

START_TEST(a_lockstep_batch_reads_one_state) {
    float seen[10];
    be_algorithm counter = {.size = sizeof counter,
                            .user = seen,
                            .items = 10,
                            .tables = {{.rows = 1, .columns = 1}},
                            .read = read_counter,
                            .decide = name_row_zero,
                            .write = increment};
    be_options options = options_from("--batch 4");
    be_run *run;
    ASSERT_OK(be_run_create(&counter, &options, &run));
    ASSERT_OK(be_parallel_iterate(run));
    const float expected[] = {0, 0, 0, 0, 4, 4, 4, 4, 8, 8};
    ASSERT_SAME_BYTES(seen, expected, sizeof seen);
    /* All but each batch's first find the row written. */
    ck_assert_uint_eq(be_run_progress(run)->conflicts, 7);
    be_run_destroy(run);
}
END_TEST

enum { ITEMS = 1000 };

static be_status settle_even_items(const be_view *view, be_iteration *iteration) {
    ((size_t *)view->user)[iteration->item]++;
    iteration->settled = iteration->item % 2 == 0;
    iteration->counters[2] = 3;
    return BE_OK;
}

static be_progress count_visits(const char *flags, size_t epoch_length, size_t *visits) {
    be_algorithm counter = {.size = sizeof counter,
                            .user = visits,
                            .items = ITEMS,
                            .epoch_length = epoch_length,
                            .tables = {{.rows = 1, .columns = 1}},
                            .decide = settle_even_items,
                            .write = increment};
    be_options options = options_from("%s", flags);
    be_run *run;
    ASSERT_OK(be_run_create(&counter, &options, &run));
    ASSERT_OK(be_run_converge(run));
    be_progress progress = *be_run_progress(run);
    be_run_destroy(run);
    return progress;
}

START_TEST(a_share_of_iterations_is_dropped_and_counted) {
    size_t visits[ITEMS] = {0}, total = 0;
    be_progress progress = count_visits("--drop-share 0.25 --epochs 10", 0, visits);
    for (size_t item = 0; item < ITEMS; item++)
        total += visits[item];
    ck_assert_uint_eq(progress.iterations, total);
    ck_assert_uint_eq(progress.counters[2], 3 * total);
    ck_assert_uint_eq(progress.iterations + progress.dropped, 10 * (size_t)ITEMS);
    ck_assert_double_eq_tol((double)progress.dropped, 2500, 200);
}
END_TEST

START_TEST(settled_items_rest_and_are_checked_again) {
    size_t visits[ITEMS] = {0}, rechecks = 0;
    be_progress progress = _i ? count_visits("--drop-settled 3 --epochs 44", ITEMS / 4, visits)
                              : count_visits("--drop-settled 3 --epochs 11", 0, visits);
    for (size_t item = 0; item < ITEMS; item += 2) {
        ck_assert_uint_eq(visits[item + 1], 11);
        ck_assert_uint_ge(visits[item], 3);
        rechecks += visits[item] - 3;
    }
    ck_assert_double_eq_tol((double)rechecks, 500, 100);
    ck_assert_uint_eq(progress.dropped, 4000 - rechecks);
}
END_TEST

static be_status fail_step(const be_view *view, be_iteration *iteration) {
    (void)view;
    return iteration->number == 300 ? be_fail(BE_ERROR_CALLBACK, "step %d broke", 300) : BE_OK;
}

/* Only one owner fails, and the others must not wait for it. */
static be_status fail_steps(const be_view *view, be_iteration *const *iterations, size_t count) {
    for (size_t i = 0; i < count && view->end_part == view->parts; i++)
        BE_TRY(fail_step(view, iterations[i]));
    return BE_OK;
}

static be_status write_nothing(const be_view *view, be_iteration *const *iterations, size_t count) {
    (void)view, (void)iterations, (void)count;
    return BE_OK;
}

static be_status fail_hook(const be_view *view) {
    return fail_step(view, &(be_iteration){.number = 300});
}

static be_status fail_evaluation(be_run *run, void *user, double *quality) {
    (void)run, (void)user, (void)quality;
    return fail_hook(NULL);
}

START_TEST(a_failing_callback_stops_the_run) {
    for (int place = 0; place < 6; place++) {
        be_algorithm broken = {
            .size = sizeof broken, .items = 200, .tables = {{8, 1, BE_SPLIT_ROWS, 1}}};
        broken.draw = place == 0 ? fail_step : NULL;
        broken.read = place == 1 ? fail_steps : NULL;
        broken.decide = place == 2 ? fail_step : NULL;
        broken.write = place == 3 ? fail_steps : write_nothing;
        broken.end_epoch = place == 4 ? fail_hook : NULL;
        broken.evaluate = place == 5 ? fail_evaluation : NULL;
        be_options options =
            options_from("%s --threads 4 --backend %s", MODES[_i / 2], BACKENDS[_i % 2]);
        be_run *run;
        ASSERT_OK(be_run_create(&broken, &options, &run));
        ASSERT_FAILS(be_run_converge(run), BE_ERROR_CALLBACK, "step 300 broke");
        ck_assert_uint_le(be_run_progress(run)->iterations, place < 4 ? 320 : 200);
        ASSERT_FAILS(be_parallel_iterate(run), BE_ERROR_ARGUMENT, "over");
        be_run_destroy(run);
    }
}
END_TEST

static be_status name_bad_rows(const be_view *view, be_iteration *iteration) {
    static const uint32_t ROW = 1;
    for (size_t list = 0; list < *(const size_t *)view->user; list++)
        be_will_write(iteration, &ROW, 1);
    return BE_OK;
}

START_TEST(rows_that_cannot_be_written_are_refused) {
    size_t lists = _i == 0 ? BE_MAX_ROW_LISTS + 1 : 1;
    be_algorithm faulty = {.size = sizeof faulty,
                           .user = &lists,
                           .items = 50,
                           .tables = {{.rows = 1, .columns = 1}},
                           .decide = name_bad_rows,
                           .write = write_nothing};
    be_options options = options_from(
        "--batch 1 %s", _i == 2 ? "--mode relaxed --mitigate reschedule" : "--batch 4");
    be_run *run;
    ASSERT_OK(be_run_create(&faulty, &options, &run));
    ASSERT_FAILS(be_run_converge(run), BE_ERROR_ARGUMENT,
                 _i == 0 ? "more than 8 times" : "named row 1,");
    be_run_destroy(run);
}
END_TEST

START_TEST(a_faulty_description_is_refused) {
    be_options options = options_from("--threads 2");
    be_algorithm faulty[] = {toy_algorithm(), toy_algorithm(), toy_algorithm(), toy_algorithm(),
                             toy_algorithm()};
    faulty[0].size = 0;
    faulty[1].write = NULL;
    faulty[2].tables[1] = (be_table){5, 5, BE_SPLIT_ROWS, 1};
    faulty[3].initialize = fail_hook;
    faulty[4].tables[0] = (be_table){UINT32_MAX, UINT32_MAX, BE_SPLIT_ROWS, 0};
    be_run *run;
    ASSERT_FAILS(be_run_create(&faulty[0], &options, &run), BE_ERROR_ARGUMENT, "size is not set");
    ASSERT_FAILS(be_run_create(&faulty[1], &options, &run), BE_ERROR_ARGUMENT, "write step");
    ASSERT_FAILS(be_run_create(&faulty[2], &options, &run), BE_ERROR_ARGUMENT, "has 5 parts");
    ASSERT_FAILS(be_run_create(&faulty[3], &options, &run), BE_ERROR_CALLBACK, "broke");
    ASSERT_FAILS(be_run_create(&faulty[4], &options, &run), BE_ERROR_MEMORY, "out of memory");
    ck_assert_ptr_null(run);
}
END_TEST

START_TEST(a_struct_from_an_older_header_gets_the_defaults) {
    be_algorithm toy = toy_algorithm();
    be_options old;
    memset(&old, 0xff, sizeof old);
    be_options_init(&old, offsetof(be_options, epochs));
    toy_result got = toy_train(&toy, old), expected = toy_train(&toy, options_from("--epochs 6"));
    ASSERT_SAME_MODEL(got, expected);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, batch_one_gives_the_sequential_weights, 0, 4);
    tcase_add_loop_test(tests, lockstep_is_the_same_on_any_team, 0, 4);
    tcase_add_loop_test(tests, every_mode_learns, 0, BE_COUNT(MODES));
    tcase_add_test(tests, a_lockstep_batch_reads_one_state);
    tcase_add_test(tests, a_share_of_iterations_is_dropped_and_counted);
    tcase_add_loop_test(tests, settled_items_rest_and_are_checked_again, 0, 2);
    tcase_add_loop_test(tests, rows_that_cannot_be_written_are_refused, 0, 3);
    tcase_add_loop_test(tests, a_failing_callback_stops_the_run, 0, 2 * BE_COUNT(MODES));
    tcase_add_test(tests, a_faulty_description_is_refused);
    tcase_add_test(tests, a_struct_from_an_older_header_gets_the_defaults);
}
