/* Strata and lanes: what their results depend on, and what they do with each item. */
#include "many_cpus.h"
#include "support.h"

#include <math.h>

enum { ITEMS = 3001, USERS = 67, FILMS = 41, RANK = 20, EPOCHS = 3 };
enum { CELLS, LISTED, LANES, SCHEDULES };
static const char *const SHAPES[] = {"--batch 700 --grid 8", "--batch 300 --grid 7",
                                     "--batch 500 --lanes 5"};
static be_cell cells[ITEMS];

static be_cell cell_of(size_t item) {
    be_random random = be_random_stream(7, item);
    return (be_cell){
        {(uint32_t)be_random_below(&random, USERS), (uint32_t)be_random_below(&random, FILMS)},
        (float)item};
}

static size_t list_cells(void *user, size_t item, be_random *random, be_cell *listed) {
    (void)user;
    size_t count = be_random_below(random, 4);
    for (size_t i = 0; i < count; i++)
        listed[i] = cell_of(item + i);
    return count;
}

static be_status initialize(const be_view *view) {
    be_random random = be_random_stream(view->seed, 0);
    for (size_t table = 0; table < 2; table++)
        for (size_t row = 0; row < view->tables[table].end_row; row++)
            for (size_t i = 0; i < RANK; i++)
                be_row(view, table, row)[i] = (float)be_random_unit(&random) / 4;
    return BE_OK;
}

static float goal_of(be_cell cell) {
    return (float)(cell.rows[0] % 3 + cell.rows[1] % 2);
}

/* Any change in the order of two cells that share a row, or in a draw, changes the weights. */
static be_status factorise(const be_view *view, be_span *span) {
    for (size_t i = 0; i < span->count; i++) {
        be_cell cell = span->cells ? be_span_cell(view, span, i) : cell_of(span->items[i]);
        float *user = be_row(view, 0, cell.rows[0]), *film = be_row(view, 1, cell.rows[1]);
        float error = goal_of(cell) + (float)be_random_unit(&span->random) / 64 -
                      be_vector_dot(user, film, RANK);
        be_vector_cross_add(user, film, 1, span->rate * error, RANK);
        span->settled[i] = fabsf(error) < 0.1F;
        span->counters[0]++;
        if (view->user)
            ((uint32_t *)span->item_states)[span->items[i]]++;
    }
    return BE_OK;
}

static be_status measure_error(be_run *run, void *user, double *error) {
    (void)user;
    const be_view *view = be_run_view(run);
    *error = 0;
    for (const be_cell *cell = cells; cell < cells + ITEMS; cell++)
        *error += fabsf(goal_of(*cell) - be_vector_dot(be_row(view, 0, cell->rows[0]),
                                                       be_row(view, 1, cell->rows[1]), RANK)) /
                  (double)ITEMS;
    return BE_OK;
}

static be_algorithm algorithm_for(int schedule) {
    for (size_t item = 0; item < ITEMS; item++)
        cells[item] = cell_of(item);
    return (be_algorithm){
        .size = sizeof(be_algorithm),
        .user = schedule == LISTED ? NULL : cells,
        .items = ITEMS,
        .cells = schedule == CELLS ? cells : NULL,
        .list_cells = schedule == LISTED ? list_cells : NULL,
        .most_cells = 3,
        .item_state_size = schedule == LISTED ? 0 : sizeof(uint32_t),
        .tables = {{.rows = USERS, .columns = RANK}, {.rows = FILMS, .columns = RANK}},
        .initialize = initialize,
        .loop = factorise,
        .anneals = true,
        .evaluate = measure_error,
        .lower_is_better = true,
        .default_epochs = EPOCHS,
        .default_rate = schedule == LANES ? 0.04 : 0.1};
}

typedef struct outcome {
    float weights[(USERS + FILMS) * RANK];
    uint32_t visits[ITEMS];
    be_progress progress;
} outcome;

static outcome train(const be_algorithm *algorithm, be_options options) {
    outcome result = {0};
    be_run *run;
    ASSERT_OK(be_run_create(algorithm, &options, &run));
    ASSERT_OK(be_run_converge(run));
    ASSERT_OK(be_run_read_table(run, 0, result.weights));
    ASSERT_OK(be_run_read_table(run, 1, result.weights + (size_t)USERS * RANK));
    memcpy(result.visits, be_run_item_states(run), ITEMS * algorithm->item_state_size);
    result.progress = *be_run_progress(run);
    be_run_destroy(run);
    return result;
}

static void expect_same(const outcome *got, const outcome *expected) {
    ASSERT_SAME_BYTES(got->weights, expected->weights, sizeof got->weights);
    ASSERT_SAME_BYTES(got->visits, expected->visits, sizeof got->visits);
    ck_assert_uint_eq(got->progress.dropped, expected->progress.dropped);
    ck_assert_uint_eq(got->progress.epoch_writes, expected->progress.epoch_writes);
    ck_assert_uint_eq(got->progress.settled, expected->progress.settled);
    ck_assert_uint_eq(got->progress.counters[0], expected->progress.counters[0]);
}

START_TEST(the_bytes_do_not_depend_on_the_threads) {
    static const char *const TEAMS[] = {"--threads 1", "--threads 2",
                                        "--threads 3 --backend openmp", "--threads 8",
                                        "--mode conventional --threads 4"};
    be_algorithm algorithm = algorithm_for(_i % SCHEDULES);
    const char *shape = SHAPES[_i % SCHEDULES];
    const char *dropping = _i < SCHEDULES ? "" : "--drop-share 0.2 --drop-settled 1";
    outcome expected = train(&algorithm, options_from("--mode sequential %s %s", shape, dropping));
    for (size_t t = 0; t < BE_COUNT(TEAMS); t++) {
        outcome got = train(&algorithm, options_from("%s %s %s", TEAMS[t], shape, dropping));
        expect_same(&got, &expected);
        ck_assert_uint_eq(got.progress.workers > 1, t > 0);
    }
    outcome other = train(&algorithm, options_from("%s %s --batch 699", shape, dropping));
    ck_assert_mem_ne(other.weights, expected.weights, sizeof other.weights);
    expected = train(&algorithm, options_from("--mode sequential %s", dropping));
    other = train(&algorithm, options_from("--threads 3 %s", dropping));
    expect_same(&other, &expected);
}
END_TEST

START_TEST(every_mode_visits_each_item_once_an_epoch_and_learns) {
    static const char *const MODES[] = {"lockstep", "lockstep --batch 1", "relaxed",
                                        "relaxed --batch 5", "relaxed --mitigate reschedule"};
    be_algorithm algorithm = algorithm_for(_i);
    double untrained = train(&algorithm, options_from("--rate 1e-9 --epochs 1")).progress.quality;
    for (size_t m = 0; m < BE_COUNT(MODES); m++) {
        outcome got =
            train(&algorithm, options_from("%s --threads 4 --mode %s", SHAPES[_i], MODES[m]));
        ck_assert_double_lt(got.progress.quality, untrained / 4);
        ck_assert_uint_eq(got.progress.iterations, (size_t)EPOCHS * ITEMS);
        for (size_t item = 0; _i != LISTED && item < ITEMS; item++)
            if (got.visits[item] != EPOCHS)
                ck_abort_msg("%s: item %zu came %u times", MODES[m], item, got.visits[item]);
    }
}
END_TEST

static volatile sig_atomic_t interrupt;

static void interrupt_at_once(const be_progress *progress, void *user) {
    (void)progress, (void)user;
    interrupt = 1;
}

START_TEST(a_resumed_run_ends_as_an_unbroken_one) {
    be_algorithm algorithm = algorithm_for(_i);
    const char *flags = "--drop-share 0.1 --drop-settled 1";
    outcome expected = train(&algorithm, options_from("%s %s", SHAPES[_i], flags)), got;
    size_t breaks = 0;
    do {
        be_options options = options_from("%s %s --threads %zu --checkpoint c %s", SHAPES[_i],
                                          flags, 1 + breaks % 3, breaks ? "--resume" : "");
        interrupt = 0;
        options.interrupt = &interrupt;
        options.on_progress = interrupt_at_once;
        got = train(&algorithm, options);
        breaks++;
    } while (got.progress.stop == BE_STOP_INTERRUPTED);
    ck_assert_uint_gt(breaks, 2UL * EPOCHS);
    expect_same(&got, &expected);

    be_run *run;
    const char *change = _i == LANES ? "--lanes" : "--grid";
    be_options options =
        options_from("%s %s --checkpoint c --resume %s 2", SHAPES[_i], flags, change);
    ASSERT_FAILS(be_run_create(&algorithm, &options, &run), BE_ERROR_INPUT, change);
    options = options_from("%s %s --checkpoint c --resume --epochs 9", SHAPES[_i], flags);
    ASSERT_FAILS(be_run_create(&algorithm, &options, &run), BE_ERROR_INPUT, "--epochs was 3");
}
END_TEST

static be_status settle_even_items(const be_view *view, be_span *span) {
    (void)view;
    for (size_t i = 0; i < span->count; i++) {
        ((uint32_t *)span->item_states)[span->items[i]]++;
        span->settled[i] = span->items[i] % 2 == 0;
    }
    return BE_OK;
}

START_TEST(settled_items_rest_and_are_checked_again) {
    be_algorithm algorithm = algorithm_for(_i % 2 ? LANES : CELLS);
    algorithm.loop = settle_even_items;
    outcome got = train(&algorithm, options_from("%s --drop-settled 3 --epochs 11 --mode %s",
                                                 SHAPES[_i % 2 ? LANES : CELLS],
                                                 _i / 2 ? "relaxed" : "lockstep"));
    size_t rechecks = 0;
    for (size_t item = 0; item + 1 < ITEMS; item += 2) {
        ck_assert(got.visits[item + 1] == 11 && got.visits[item] >= 3);
        rechecks += got.visits[item] - 3;
    }
    ck_assert_double_eq_tol((double)rechecks, ITEMS / 2.0, 150);
    ck_assert_uint_eq(got.progress.iterations + got.progress.dropped, 11UL * ITEMS);
    ck_assert_uint_eq(got.progress.epoch_writes, ITEMS / 2);
}
END_TEST

static atomic_size_t finished_below, most_lead;
static atomic_bool finished[ITEMS];

/* The items come in order. One lingers now and then, while the others go as far ahead as they may.
 */
static be_status watch_the_lead(const be_view *view, be_span *span) {
    (void)view;
    for (size_t i = 0; i < span->count; i++) {
        size_t item = span->items[i], oldest = finished_below;
        while (finished[oldest])
            oldest++;
        finished_below = oldest;
        for (size_t most = most_lead; item - oldest > most;)
            atomic_compare_exchange_weak(&most_lead, &most, item - oldest);
        if (item % 500 == 0)
            pause_microseconds(5000);
        finished[item] = true;
    }
    return BE_OK;
}

START_TEST(no_item_runs_a_whole_batch_ahead_of_another) {
    be_algorithm algorithm = algorithm_for(_i % 2 ? LANES : CELLS);
    algorithm.loop = watch_the_lead;
    algorithm.in_order = true;
    memset(finished, 0, sizeof finished);
    finished_below = most_lead = 0;
    train(&algorithm,
          options_from("%s --batch 100 --threads 4 --epochs 1 --mode %s",
                       SHAPES[_i % 2 ? LANES : CELLS], _i / 2 ? "relaxed" : "lockstep"));
    ck_assert_uint_ge(most_lead, 50);
    ck_assert_uint_lt(most_lead, 100);
}
END_TEST

/* Takes no lock, and is slow enough for racing threads to lose additions. */
static be_status count_slowly(const be_view *view, be_span *span) {
    for (size_t i = 0; i < span->count; i++) {
        float *count = be_row(view, 1, span->cells[i].rows[1]), old = be_load(count);
        pause_microseconds(20);
        be_store(count, old + 1);
    }
    return BE_OK;
}

static be_progress count_cells(const char *flags, float *total) {
    be_algorithm algorithm = algorithm_for(CELLS);
    algorithm.items = 600;
    algorithm.item_state_size = 0;
    algorithm.initialize = NULL;
    algorithm.loop = count_slowly;
    outcome got =
        train(&algorithm, options_from("--threads 4 --epochs 1 --batch 300 --grid 8 %s", flags));
    *total = 0;
    for (size_t film = 0; film < FILMS; film++)
        *total += got.weights[(USERS + film) * RANK];
    return got.progress;
}

START_TEST(strata_lose_no_update_unless_they_race_unmitigated) {
    float total;
    be_progress progress = count_cells("", &total);
    ck_assert(total == 600 && progress.conflicts == 0 && progress.counts_conflicts);
    progress = count_cells("--mode relaxed", &total);
    ck_assert(total < 600 && !progress.counts_conflicts);
    progress = count_cells("--mode relaxed --count-conflicts", &total);
    ck_assert(total < 600 && progress.conflicts > 0);
    progress = count_cells("--mode relaxed --mitigate atomic-write", &total);
    ck_assert(total == 600 && progress.conflicts > 0 && progress.rescheduled == 0);
    progress = count_cells("--mode relaxed --mitigate reschedule", &total);
    ck_assert(total == 600 && progress.rescheduled > 0);
}
END_TEST

enum { MEAN, SUM, SHARED };

static be_status start_at_one(const be_view *view) {
    for (size_t table = MEAN; table <= SHARED; table++)
        *be_row(view, table, 0) = 1;
    return BE_OK;
}

static be_status double_and_add(const be_view *view, be_span *span) {
    for (size_t i = 0; i < span->count; i++) {
        float *mean = be_row(view, MEAN, 0), item = (float)span->items[i];
        be_store(mean, 2 * be_load(mean) + span->rate * item);
        *be_row(view, SUM, 0) += item * *be_row(view, SHARED, 0);
    }
    return BE_OK;
}

START_TEST(lanes_are_averaged_or_summed) {
    be_algorithm algorithm = {
        .size = sizeof algorithm,
        .items = 8,
        .in_order = true,
        .tables = {{.rows = 1, .columns = 1}, {.rows = 1, .columns = 1}, {.rows = 1, .columns = 1}},
        .merges = {_i == 2 ? BE_MERGE_DENSE_MEAN : BE_MERGE_MEAN, BE_MERGE_SUM, BE_MERGE_NONE},
        .initialize = start_at_one,
        .loop = double_and_add};
    be_options options = options_from("--lanes 2 --batch 4 --rate %g --threads 2 --mode %s",
                                      _i == 2 ? 1 : 0.5, _i == 1 ? "relaxed" : "lockstep");
    be_run *run;
    ASSERT_OK(be_run_create(&algorithm, &options, &run));
    ASSERT_OK(be_parallel_iterate(run));
    /* At a rate of 1, two items take x to 4 x + 2 a + b: 5 and 11, and then 45 and 51. */
    if (_i != 1)
        ck_assert_float_eq(*be_row(be_run_view(run), MEAN, 0), 48);
    ck_assert_float_eq(*be_row(be_run_view(run), SUM, 0), 1 + 28);
    ASSERT_OK(be_parallel_iterate(run));
    ck_assert_float_eq(*be_row(be_run_view(run), SUM, 0), 1 + 2 * 28);
    be_run_destroy(run);
}
END_TEST

static be_status add_up_rates(const be_view *view, be_span *span) {
    *be_row(view, 0, 0) += span->rate * (float)span->count;
    return BE_OK;
}

START_TEST(an_annealed_rate_falls_evenly_to_zero) {
    be_algorithm algorithm = algorithm_for(_i ? LANES : CELLS);
    algorithm.initialize = NULL;
    algorithm.loop = add_up_rates;
    outcome got = train(&algorithm, options_from("--rate 1 --batch 10 --threads 1"));
    ck_assert_double_eq_tol(got.weights[0], EPOCHS * ITEMS / 2.0, 10);
}
END_TEST

static be_status fail_late(const be_view *view, be_span *span) {
    (void)view;
    bool is_late = span->epoch == 1 && be_random_below(&span->random, 2) == 0;
    return is_late ? be_fail(BE_ERROR_CALLBACK, "the loop broke") : BE_OK;
}

START_TEST(a_failing_loop_stops_the_run) {
    be_algorithm algorithm = algorithm_for(_i % SCHEDULES);
    algorithm.loop = fail_late;
    be_options options = options_from("%s --threads 4 %s", SHAPES[_i % SCHEDULES],
                                      _i < SCHEDULES ? "" : "--mode relaxed --mitigate atomic");
    be_run *run;
    ASSERT_OK(be_run_create(&algorithm, &options, &run));
    ASSERT_FAILS(be_run_converge(run), BE_ERROR_CALLBACK, "the loop broke");
    ck_assert_uint_eq(be_run_progress(run)->epochs, 1);
    be_run_destroy(run);
}
END_TEST

static void expect_refusal(be_algorithm algorithm, const char *flags, const char *message) {
    be_options options = options_from("%s", flags);
    be_run *run;
    be_status status = be_run_create(&algorithm, &options, &run);
    ASSERT_FAILS(status ? status : be_run_converge(run), BE_ERROR_ARGUMENT, message);
    be_run_destroy(run);
}

START_TEST(a_faulty_loop_is_refused) {
    for (int schedule = CELLS; schedule <= LISTED; schedule++) {
        be_algorithm algorithm = algorithm_for(schedule);
        algorithm.tables[1].rows = FILMS - 1;
        expect_refusal(algorithm, "", "names row 40, which table 1");
        algorithm.tables[1].rows = 0;
        expect_refusal(algorithm, "", "a table for each");
    }
    be_algorithm algorithm = algorithm_for(LISTED);
    algorithm.most_cells = 2;
    expect_refusal(algorithm, "", "has 3 cells");
    algorithm.epoch_length = 5;
    expect_refusal(algorithm, "", "one pass");
    expect_refusal(algorithm_for(CELLS), "--lanes 2", "--lanes applies");
    expect_refusal(algorithm_for(LANES), "--grid 2", "--grid applies");
    expect_refusal(algorithm_for(LANES), "--mode relaxed --count-conflicts",
                   "does not name its rows");
}
END_TEST

static char note[256];

static void keep_note(const char *message, void *user) {
    (void)user;
    strncpy(note, message, sizeof note - 1);
}

START_TEST(idle_threads_are_noted) {
    static const char *const CASES[][2] = {
        {"--lanes 3", "only 3 of the 4 threads can work: each runs a lane"},
        {"--mode relaxed --batch 2", "only 2 of the 4"},
        {"--lanes 4", ""}};
    be_algorithm algorithm = algorithm_for(LANES);
    be_set_note_handler(keep_note, NULL);
    for (size_t i = 0; i < BE_COUNT(CASES); i++) {
        note[0] = '\0';
        train(&algorithm, options_from("--threads 4 --epochs 1 %s", CASES[i][0]));
        ck_assert_msg(CASES[i][1][0] ? strstr(note, CASES[i][1]) != NULL : !note[0], "%s", note);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_bytes_do_not_depend_on_the_threads, 0, 2 * SCHEDULES);
    tcase_add_loop_test(tests, every_mode_visits_each_item_once_an_epoch_and_learns, 0, SCHEDULES);
    tcase_add_loop_test(tests, a_resumed_run_ends_as_an_unbroken_one, 0, SCHEDULES);
    tcase_add_loop_test(tests, settled_items_rest_and_are_checked_again, 0, 4);
    tcase_add_loop_test(tests, no_item_runs_a_whole_batch_ahead_of_another, 0, 4);
    tcase_add_test(tests, strata_lose_no_update_unless_they_race_unmitigated);
    tcase_add_loop_test(tests, lanes_are_averaged_or_summed, 0, 3);
    tcase_add_loop_test(tests, an_annealed_rate_falls_evenly_to_zero, 0, 2);
    tcase_add_loop_test(tests, a_failing_loop_stops_the_run, 0, 2 * SCHEDULES);
    tcase_add_test(tests, a_faulty_loop_is_refused);
    tcase_add_test(tests, idle_threads_are_noted);
}
