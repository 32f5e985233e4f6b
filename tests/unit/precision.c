/* How a user's algorithm offers a width, keeps a table in fixed point, and reports saturation. */
#include "support.h"

enum { ROWS = 3, COLUMNS = 40, ITEMS = 30, FRACTION_BITS = 8 };

static atomic_size_t refreshed_parts;
static int notes;

static void count_note(const char *message, void *user) {
    (void)user;
    notes += strstr(message, "--precision 32") != NULL;
}

/* Each item adds the rate times a column's number to one row. */
static be_status add_steps(const be_view *view, be_iteration *const *iterations, size_t count) {
    const be_slice *slice = &view->tables[0];
    for (size_t i = 0; i < count * slice->columns; i++) {
        size_t row = iterations[i / slice->columns]->item % ROWS, column = i % slice->columns;
        double step = view->rate * (double)(slice->first_column + column);
        if (view->precision == 32) {
            be_row(view, 0, row)[column] += (float)step;
            continue;
        }
        int16_t *value = be_fixed_row(view, 0, row) + column;
        if (__builtin_add_overflow(*value, (int)(step * (1 << view->fraction_bits[0])), value)) {
            *value = INT16_MAX;
            be_report_saturation(view);
        }
    }
    return BE_OK;
}

static be_status count_refresh(const be_view *view) {
    refreshed_parts += view->end_part - view->first_part;
    return BE_OK;
}

static be_status prefer_one_epoch(be_run *run, void *user, double *quality) {
    (void)user;
    *quality = be_run_progress(run)->epochs == 1;
    return BE_OK;
}

static const be_algorithm ADDER = {.size = sizeof(be_algorithm),
                                   .name = "adder",
                                   .items = ITEMS,
                                   .tables = {{ROWS, COLUMNS, BE_SPLIT_COLUMNS, 8}},
                                   .write = add_steps,
                                   .refresh = count_refresh,
                                   .evaluate = prefer_one_epoch,
                                   .default_rate = 0x1p-6,
                                   .precisions = 16,
                                   .fraction_bits = {FRACTION_BITS}};

static be_progress train(const be_algorithm *algorithm, be_options options, float *weights) {
    be_run *run;
    ASSERT_OK(be_run_create(algorithm, &options, &run));
    ASSERT_OK(be_run_converge(run));
    ASSERT_OK(be_run_read_table(run, 0, weights));
    be_progress progress = *be_run_progress(run);
    be_run_destroy(run);
    return progress;
}

static void expect_epochs(const float *weights, int epochs) {
    for (int i = 0; i < ROWS * COLUMNS; i++)
        ck_assert_float_eq(weights[i], (float)(epochs * ITEMS * (i % COLUMNS)) / ROWS / 64);
}

START_TEST(a_table_in_fixed_point_is_read_resumed_and_restored_as_floats) {
    float weights[ROWS * COLUMNS];
    ck_assert_uint_eq(train(&ADDER, options_from("--epochs 2"), weights).precision, 32);
    expect_epochs(weights, 2);
    train(&ADDER, options_from("--epochs 2 --precision 16 --owners 3 --checkpoint saved"), weights);
    expect_epochs(weights, 2);

    be_run *run;
    be_options options = options_from("--epochs 3 --precision 32 --checkpoint saved --resume");
    ASSERT_FAILS(be_run_create(&ADDER, &options, &run), BE_ERROR_INPUT,
                 "--precision was 16 and is now 32");
    options.precision = 0;
    refreshed_parts = 0;
    be_progress progress = train(&ADDER, options, weights);
    ck_assert(progress.precision == 16 && !progress.saturated && refreshed_parts == COLUMNS / 8);
    expect_epochs(weights, 3);

    refreshed_parts = 0;
    train(&ADDER, options_from("--precision 16 --patience 2 --owners 2"), weights);
    ck_assert_uint_eq(refreshed_parts, 2 * COLUMNS / 8);
    expect_epochs(weights, 1);
}
END_TEST

START_TEST(saturation_is_told_once_and_survives_a_checkpoint) {
    float weights[ROWS * COLUMNS];
    notes = 0;
    be_set_note_handler(count_note, NULL);
    be_options options =
        options_from("--precision 16 --rate 0.25 --epochs 3 --owners 2 --checkpoint full");
    ck_assert(train(&ADDER, options, weights).saturated && notes == 1);
    ck_assert_float_eq(weights[COLUMNS - 1], (float)INT16_MAX / (1 << FRACTION_BITS));
    options.resume = true;
    ck_assert(train(&ADDER, options, weights).saturated && notes == 2);
    be_set_note_handler(NULL, NULL);
}
END_TEST

static be_status keep_precision(const be_view *view, be_span *span) {
    (void)span;
    be_store(be_row(view, 0, 0), (float)view->precision);
    if (view->precision == 8)
        be_report_saturation(view);
    return BE_OK;
}

START_TEST(a_loop_learns_its_width_in_every_mode) {
    be_algorithm loop = {.size = sizeof loop,
                         .items = 2000,
                         .tables = {{.rows = 1, .columns = 1}},
                         .loop = keep_precision,
                         .precisions = 16 | 8,
                         .default_precision = 16};
    float seen;
    const char *mode = be_mode_name((be_mode)_i);
    ck_assert(!train(&loop, options_from("--mode %s", mode), &seen).saturated && seen == 16);
    ck_assert(train(&loop, options_from("--mode %s --precision 8", mode), &seen).saturated &&
              seen == 8);
}
END_TEST

START_TEST(a_width_or_a_table_that_cannot_be_had_is_refused) {
    be_run *run;
    be_options options = options_from("--precision 8");
    ASSERT_FAILS(be_run_create(&ADDER, &options, &run), BE_ERROR_ARGUMENT,
                 "adder has no --precision 8; it takes 32 or 16");
    ASSERT_FAILS(be_options_set(&options, "precision", "24"), BE_ERROR_ARGUMENT, "32, 16 or 8");
    options.precision = 24;
    ASSERT_FAILS(be_options_check(&options), BE_ERROR_ARGUMENT, "32, 16 or 8");
    options.precision = 16;
    be_algorithm wrong = ADDER;
    wrong.precisions = 4;
    ASSERT_FAILS(be_run_create(&wrong, &options, &run), BE_ERROR_ARGUMENT, "among 32, 16 and 8");
    wrong = ADDER;
    wrong.fraction_bits[0] = 31;
    ASSERT_FAILS(be_run_create(&wrong, &options, &run), BE_ERROR_ARGUMENT, "fraction bits");
    be_options_init(&options, offsetof(be_options, lanes));
    ASSERT_FAILS(be_options_set(&options, "precision", "16"), BE_ERROR_ARGUMENT, "older version");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_table_in_fixed_point_is_read_resumed_and_restored_as_floats);
    tcase_add_test(tests, saturation_is_told_once_and_survives_a_checkpoint);
    tcase_add_loop_test(tests, a_loop_learns_its_width_in_every_mode, 0, BE_MODE_RELAXED + 1);
    tcase_add_test(tests, a_width_or_a_table_that_cannot_be_had_is_refused);
}
