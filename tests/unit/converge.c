/* Stopping, the best model, and checkpoints. */
#include "toy.h"

#include <math.h>
#include <unistd.h>

static volatile sig_atomic_t interrupt;
static uint64_t interrupt_at;

static void interrupt_in_time(const be_progress *progress, void *user) {
    (void)user;
    interrupt = progress->iterations + progress->dropped >= interrupt_at;
}

static be_options interrupted_at(uint64_t turn, be_options options) {
    interrupt = turn == 0;
    interrupt_at = turn;
    options.checkpoint = "run.checkpoint";
    options.interrupt = &interrupt;
    options.on_progress = interrupt_in_time;
    return options;
}

START_TEST(a_resumed_run_ends_as_an_unbroken_one) {
    static const char *const FLAGS[] = {
        "--mode sequential",
        "--mode conventional --drop-settled 1",
        "--batch 7 --drop-share 0.3 --drop-settled 2",
        "--batch 16 --patience 2 --epochs 30",
    };
    be_algorithm toy = toy_algorithm();
    toy_result expected = toy_train(&toy, options_from("%s --threads 2", FLAGS[_i])), got;
    size_t breaks = 0, within_an_epoch = 0;
    for (uint64_t turn = 0;; breaks++) {
        got = toy_train(
            &toy, interrupted_at(
                      turn, options_from("%s --threads %zu --backend %s --checkpoint c %s",
                                         FLAGS[_i], 1 + breaks % 3, breaks % 2 ? "tbb" : "openmp",
                                         breaks ? "--resume" : "")));
        if (got.progress.stop != BE_STOP_INTERRUPTED)
            break;
        turn = got.progress.iterations + got.progress.dropped;
        within_an_epoch += turn % TOY_EPOCH != 0;
        turn += 1 + breaks % 3 * 100;
    }
    ck_assert_uint_gt(within_an_epoch, 2);
    ck_assert_int_eq(got.progress.stop, expected.progress.stop);
    ASSERT_SAME_MODEL(got, expected);
}
END_TEST

START_TEST(a_finished_run_can_be_resumed_or_extended) {
    be_algorithm toy = toy_algorithm();
    toy_result first = toy_train(&toy, options_from("--epochs 3 --checkpoint c"));
    toy_result again = toy_train(&toy, options_from("--epochs 3 --checkpoint c --resume"));
    toy_result longer =
        toy_train(&toy, options_from("--epochs 5 --checkpoint c --resume --log log"));
    toy_result unbroken = toy_train(&toy, options_from("--epochs 5"));
    ASSERT_SAME_MODEL(again, first);
    ASSERT_SAME_MODEL(longer, unbroken);
    be_buffer log = read_bytes("log");
    ck_assert(strstr(log.data, "epoch,iterations,train_seconds,eval_seconds,error,") == log.data);
    ck_assert(strstr(log.data, "\n1,250,") && strstr(log.data, "\n5,1250,"));
    be_buffer_free(&log);
}
END_TEST

START_TEST(changed_options_are_refused_by_name) {
    static const char *const CHANGES[][2] = {
        {"--seed 2", "--seed was 1 and is now 2"},
        {"--rate 0.06", "--rate was 0.05 and is now 0.06"},
        {"--batch 3", "--batch was 16"},
        {"--mode relaxed", "--mode was lockstep"},
        {"--drop-share 0.1", "--drop-share"},
        {"--drop-settled 1", "--drop-settled"},
        {"--patience 1", "--patience"},
        {"--target 1", "the target was none"},
        {"--epochs 2", "already past --epochs 2"},
    };
    be_algorithm toy = toy_algorithm();
    toy.settings = "colour=red";
    toy_train(&toy, options_from("--checkpoint c"));
    be_run *run;
    for (size_t i = 0; i < BE_COUNT(CHANGES); i++) {
        be_options options = options_from("--checkpoint c --resume %s", CHANGES[i][0]);
        ASSERT_FAILS(be_run_create(&toy, &options, &run), BE_ERROR_INPUT, CHANGES[i][1]);
    }
    be_options options = options_from("--checkpoint c --resume");
    toy.settings = NULL;
    ASSERT_FAILS(be_run_create(&toy, &options, &run), BE_ERROR_INPUT, "colour was red");
}
END_TEST

/* The model is one number, which counts the epochs; the quality follows a script. */
static be_status add_rate(const be_view *view, be_iteration *const *iterations, size_t count) {
    (void)iterations;
    *be_row(view, 0, 0) += (float)view->rate * (float)count;
    return BE_OK;
}

static be_status follow_script(be_run *run, void *script, double *quality) {
    *quality = ((const double *)script)[be_run_progress(run)->epochs];
    return BE_OK;
}

static bool after_two_epochs(const be_progress *progress, void *user) {
    (void)user;
    return progress->epochs == 2;
}

static be_algorithm scripted(const double *script) {
    return (be_algorithm){.size = sizeof(be_algorithm),
                          .user = (void *)script,
                          .items = 1,
                          .tables = {{.rows = 1, .columns = 1}},
                          .write = add_rate,
                          .evaluate = follow_script,
                          .default_epochs = 7,
                          .default_rate = 1};
}

static void expect_end(const be_algorithm *algorithm, const char *flags, be_stop stop,
                       uint64_t epochs, float weight) {
    be_options options = options_from("%s", flags);
    be_run *run;
    float got;
    ASSERT_OK(be_run_create(algorithm, &options, &run));
    ASSERT_OK(be_run_converge(run));
    ASSERT_OK(be_run_read_table(run, 0, &got));
    const be_progress *progress = be_run_progress(run);
    ck_assert_str_eq(be_stop_name(progress->stop), be_stop_name(stop));
    ck_assert_uint_eq(progress->epochs, epochs);
    ck_assert_float_eq(got, weight);
    ck_assert_double_eq(progress->quality, ((const double *)algorithm->user)[(size_t)weight]);
    be_run_destroy(run);
}

START_TEST(each_limit_stops_the_run_where_it_should) {
    static const double SCRIPT[] = {2, 3, 1, 7, 7, 5, 6, 4};
    be_algorithm algorithm = scripted(SCRIPT);
    expect_end(&algorithm, "", BE_STOP_EPOCHS, 7, 7);
    expect_end(&algorithm, "--target 7", BE_STOP_TARGET, 3, 3);
    expect_end(&algorithm, "--patience 1", BE_STOP_PATIENCE, 2, 1);
    expect_end(&algorithm, "--patience 2", BE_STOP_PATIENCE, 5, 3);
    expect_end(&algorithm, "--patience 9", BE_STOP_EPOCHS, 7, 3);
    expect_end(&algorithm, "--time-limit 1e-12", BE_STOP_TIME, 0, 0);
    algorithm.lower_is_better = true;
    expect_end(&algorithm, "--target 1.5", BE_STOP_TARGET, 2, 2);
    expect_end(&algorithm, "--patience 1", BE_STOP_PATIENCE, 1, 0);
    algorithm.converged = after_two_epochs;
    expect_end(&algorithm, "", BE_STOP_CONVERGED, 2, 2);
}
END_TEST

START_TEST(a_diverging_run_stops_and_saves_nothing) {
    static const double STEADY[8] = {0}, BROKEN[8] = {0, NAN};
    be_algorithm algorithm = scripted(_i == 0 ? STEADY : BROKEN);
    be_options options = options_from("--checkpoint diverged --rate %s", _i == 0 ? "1e39" : "1");
    be_run *run;
    ASSERT_OK(be_run_create(&algorithm, &options, &run));
    ASSERT_FAILS(be_run_converge(run), BE_ERROR_DIVERGED, "try a lower --rate");
    ck_assert_int_ne(access("diverged", F_OK), 0);
    be_run_destroy(run);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_resumed_run_ends_as_an_unbroken_one, 0, 4);
    tcase_add_test(tests, a_finished_run_can_be_resumed_or_extended);
    tcase_add_test(tests, changed_options_are_refused_by_name);
    tcase_add_test(tests, each_limit_stops_the_run_where_it_should);
    tcase_add_loop_test(tests, a_diverging_run_stops_and_saves_nothing, 0, 2);
}
