/* GLVQ: its step, its modes, and its indifference to the data's scale. */
#include "support.h"

#include <math.h>
#include <stdio.h>

enum { COUNT = 300, FEATURES = 5, CLASSES = 3 };
static const char *const NAMES[] = {"a", "b", "c"};
static float values[COUNT * FEATURES];
static uint32_t labels[COUNT];

/* Each class is a box, `apart` from the others' along a feature of its own. */
static be_samples make_samples(double apart, double scale, double offset) {
    be_random random = be_random_stream(5, 0);
    for (size_t i = 0; i < COUNT; i++) {
        labels[i] = (uint32_t)(i % CLASSES);
        for (size_t f = 0; f < FEATURES; f++)
            values[i * FEATURES + f] =
                (float)(offset + scale * (be_random_unit(&random) + (f == labels[i]) * apart));
    }
    return (be_samples){sizeof(be_samples),   COUNT,           FEATURES, values, .classes = CLASSES,
                        .class_names = NAMES, .labels = labels};
}

static be_glvq_model *train(const be_samples *samples, be_glvq_options own, const char *flags) {
    be_options options = options_from("%s", flags);
    be_glvq_model *model;
    own.size = sizeof own;
    ASSERT_OK(be_glvq_train(samples, &own, &options, &model));
    return model;
}

static double accuracy_of(be_glvq_model *model) {
    double accuracy = be_glvq_model_progress(model)->quality;
    be_glvq_model_destroy(model);
    return accuracy;
}

/* The ways to train, as the index of a looped test. */
enum { FLOATS, BYTES, DIAGONAL, MATRIX, LOCAL, WAYS };

static be_glvq_model *train_in(int way, const be_samples *samples, size_t prototypes,
                               const char *flags) {
    char all[256];
    snprintf(all, sizeof all, "%s --precision %d", flags, way == BYTES ? 8 : 32);
    be_relevance relevance = way > BYTES ? (be_relevance)(way - BYTES) : BE_RELEVANCE_NONE;
    return train(samples, (be_glvq_options){.prototypes = prototypes, .relevance = relevance}, all);
}

static bool trains_alike(int way, const char *flags, const char *other_flags) {
    be_samples samples = make_samples(0.5, 1, 0);
    be_glvq_model *a = train_in(way, &samples, 23, flags),
                  *b = train_in(way, &samples, 23, other_flags);
    bool same = memcmp(be_glvq_model_prototypes(a)->values, be_glvq_model_prototypes(b)->values,
                       sizeof(float) * 23 * CLASSES * FEATURES) == 0;
    be_glvq_model_destroy(a);
    be_glvq_model_destroy(b);
    return same;
}

START_TEST(batch_one_gives_the_sequential_weights_in_every_mode) {
    static const char *const MODES[] = {
        "--epochs 2 --mode conventional --owners 3",
        "--epochs 2 --batch 1 --owners 2",
        "--epochs 2 --batch 1 --threads 3 --mode relaxed",
        "--epochs 2 --batch 1 --threads 2 --mode relaxed --mitigate atomic",
        "--epochs 2 --batch 1 --threads 2 --mode relaxed --mitigate atomic-write",
        "--epochs 2 --batch 1 --threads 2 --mode relaxed --mitigate reschedule"};
    for (size_t i = 0; i < BE_COUNT(MODES); i++)
        ck_assert_msg(trains_alike(_i, "--epochs 2 --mode sequential", MODES[i]), "%s", MODES[i]);
    ck_assert(!trains_alike(_i, "--epochs 2 --mode sequential", "--epochs 2 --batch 8"));
}
END_TEST

START_TEST(lockstep_is_the_same_on_any_threads) {
    const char *alone = "--epochs 3 --drop-settled 1 --batch 70 --threads 1";
    ck_assert(trains_alike(_i, alone, "--epochs 3 --drop-settled 1 --batch 70 --owners 2"));
    ck_assert(trains_alike(_i, alone, "--epochs 3 --drop-settled 1 --batch 70 --owners 3"));
    ck_assert(trains_alike(_i, alone,
                           "--epochs 3 --drop-settled 1 --batch 70 --owners 8 --backend openmp"));
}
END_TEST

START_TEST(racing_threads_learn_under_every_mitigation) {
    static const char *const FLAGS[] = {
        "--mode relaxed --threads 3 --epochs 5",
        "--mode relaxed --threads 3 --epochs 5 --mitigate atomic",
        "--mode relaxed --threads 3 --epochs 5 --mitigate reschedule"};
    be_samples samples = make_samples(1, 1, 0);
    for (size_t i = 0; i < BE_COUNT(FLAGS); i++)
        ck_assert_double_ge(accuracy_of(train_in(_i, &samples, 0, FLAGS[i])), 97);
}
END_TEST

START_TEST(a_metric_is_the_same_on_any_threads) {
    const char *alone = "--epochs 3 --lanes 3 --batch 150 --threads 1";
    ck_assert(trains_alike(_i, alone, "--epochs 3 --lanes 3 --batch 150 --owners 2"));
    ck_assert(trains_alike(_i, alone, "--epochs 3 --lanes 3 --batch 150 --mode sequential"));
    ck_assert(
        trains_alike(_i, alone, "--epochs 3 --lanes 3 --batch 150 --owners 3 --backend openmp"));
    ck_assert(!trains_alike(_i, alone, "--epochs 3 --lanes 2 --batch 150"));
}
END_TEST

/* The same shape gets bytes, unless one loud feature leaves the others under a step. */
START_TEST(bytes_are_the_default_where_they_pay_and_resolve_the_samples) {
    enum { WIDE = 128 };
    static float wide[COUNT * WIDE];
    be_samples samples = make_samples(1, 1, 0);
    be_glvq_options own = {.prototypes = 22, .standardize = BE_NO};
    static const uint64_t EXPECTED[] = {32, 8, 32};
    for (size_t trial = 0; trial < BE_COUNT(EXPECTED); trial++) {
        be_glvq_model *model = train(&samples, own, "--epochs 1");
        ck_assert_uint_eq(be_glvq_model_progress(model)->precision, EXPECTED[trial]);
        be_glvq_model_destroy(model);
        be_random random = be_random_stream(6, 0);
        for (size_t i = 0; i < BE_COUNT(wide); i++)
            wide[i] = (float)be_random_unit(&random) * (trial == 1 && i % WIDE == 0 ? 1e3F : 1);
        samples.values = wide;
        samples.features = WIDE;
    }
}
END_TEST

/* Where classes overlap, most of a large batch pushes the same few prototypes. */
START_TEST(a_large_batch_of_bytes_drives_no_class_away) {
    be_samples samples = make_samples(0.3, 1, 0);
    double alone = accuracy_of(train_in(BYTES, &samples, 1, "--epochs 20 --rate 0.1 --batch 1"));
    ck_assert_double_ge(
        accuracy_of(train_in(BYTES, &samples, 1, "--epochs 20 --rate 0.1 --batch 300")), alone - 6);
}
END_TEST

/* One prototype of each class, and many samples whose steps are all too small to be taken whole. */
START_TEST(small_steps_on_bytes_are_few_and_add_up_to_the_same) {
    enum { MANY = 4000 };
    static float places[MANY];
    static uint32_t sides[MANY];
    for (size_t i = 0; i < MANY; i++)
        places[i] = (sides[i] = i % 2) ? 0.5F : -0.5F;
    be_samples samples = {sizeof samples,       MANY,           1, places, .classes = 2,
                          .class_names = NAMES, .labels = sides};
    be_samples start = samples;
    start.count = 2;
    start.values = (float[]){-1, 1};
    double moved[2];
    for (size_t narrow = 0; narrow < 2; narrow++) {
        be_glvq_model *model =
            train(&samples, (be_glvq_options){.start = &start, .steepness = 3},
                  narrow ? "--epochs 1 --rate 1e-4 --precision 8" : "--epochs 1 --rate 1e-4");
        moved[narrow] = 1 - be_glvq_model_prototypes(model)->values[1];
        ck_assert_uint_eq(be_glvq_model_progress(model)->settled > MANY / 3, narrow);
        be_glvq_model_destroy(model);
    }
    ck_assert_double_eq_tol(moved[1] / moved[0], 1, 0.04);
}
END_TEST

static size_t default_prototypes(const be_samples *samples) {
    be_glvq_model *model = train(samples, (be_glvq_options){0}, "--epochs 1");
    size_t count = be_glvq_model_prototypes(model)->count;
    be_glvq_model_destroy(model);
    return count;
}

START_TEST(noisy_labels_get_fewer_prototypes_and_fine_borders_more) {
    be_samples samples = make_samples(2, 1, 0);
    ck_assert_uint_eq(default_prototypes(&samples), 7UL * CLASSES);
    for (size_t i = 0; i < COUNT; i += 5)
        labels[i] = (labels[i] + 1) % CLASSES;
    ck_assert_uint_eq(default_prototypes(&samples), 2UL * CLASSES);
    for (size_t i = 0; i < BE_COUNT(values); i++)
        values[i] = floorf((float)i / FEATURES);
    for (size_t i = 0; i < COUNT; i++)
        labels[i] = (uint32_t)(i / 3 % CLASSES);
    ck_assert_uint_eq(default_prototypes(&samples), 16UL * CLASSES);
}
END_TEST

START_TEST(relevances_go_to_the_features_that_tell_classes_apart) {
    be_samples samples = make_samples(0.6, 1, 0);
    be_glvq_model *model = train_in(_i, &samples, 1, "");
    float shares[FEATURES];
    ASSERT_OK(be_glvq_model_relevances(model, BE_ALL_CLASSES, shares));
    ck_assert_float_eq_tol(shares[0] + shares[1] + shares[2] + shares[3] + shares[4], 1, 1e-5F);
    ck_assert_float_lt(shares[3] + shares[4], 0.2F);
    ck_assert_int_eq(be_glvq_model_relevances(model, CLASSES, shares), BE_ERROR_ARGUMENT);
    be_glvq_model_destroy(model);
}
END_TEST

static double distance_by_definition(const be_glvq_model *model, const float *sample,
                                     size_t label) {
    const be_samples *prototypes = be_glvq_model_prototypes(model);
    float omega[FEATURES][FEATURES];
    ASSERT_OK(be_glvq_model_matrix(model, label, (float *)omega));
    double least = INFINITY;
    for (size_t p = 0; p < prototypes->count; p++) {
        double distance = 0;
        for (size_t r = 0; r < be_glvq_model_rank(model); r++) {
            double projected = 0;
            for (size_t f = 0; f < FEATURES; f++)
                projected += omega[r][f] * (sample[f] - prototypes->values[p * FEATURES + f]);
            distance += projected * projected;
        }
        least = prototypes->labels[p] == label ? fmin(least, distance) : least;
    }
    return least;
}

/* These samples are of about unit size, so scaling only centres them. */
START_TEST(a_stored_model_measures_with_its_matrices) {
    be_samples samples = make_samples(0.6, 1, 0);
    be_glvq_options own = {.prototypes = 5,
                           .standardize = BE_NO,
                           .relevance = (be_relevance)(_i - BYTES),
                           .rank = _i == DIAGONAL ? 0 : 2};
    be_glvq_model *trained = train(&samples, own, "--epochs 10"), *model;
    void *bytes;
    size_t size;
    ASSERT_OK(be_glvq_model_to_bytes(trained, &bytes, &size));
    ASSERT_OK(be_glvq_model_from_bytes(bytes, size, &model));
    ck_assert_str_eq(be_relevance_name(be_glvq_model_relevance(model)),
                     be_relevance_name(own.relevance));
    ck_assert_uint_eq(be_glvq_model_rank(model), own.rank ? own.rank : FEATURES);
    float distances[2][COUNT * CLASSES];
    ASSERT_OK(be_glvq_distances(trained, NULL, &samples, distances[0]));
    ASSERT_OK(be_glvq_distances(model, NULL, &samples, distances[1]));
    ASSERT_SAME_BYTES(distances[0], distances[1], sizeof distances[0]);
    for (size_t i = 0; i < BE_COUNT(distances[0]); i += 7)
        ck_assert_double_eq_tol(
            distances[0][i],
            distance_by_definition(model, values + i / CLASSES * FEATURES, i % CLASSES), 1e-4);
    be_free(bytes);
    be_glvq_model_destroy(model);
    ck_assert_double_ge(accuracy_of(trained), 90);
}
END_TEST

/* Plain standardising would squash the feature that holds the wild value, and lose its class. */
START_TEST(a_wild_value_does_not_hide_its_feature) {
    be_samples samples = make_samples(1, 1, 0);
    values[0] = values[FEATURES + 1] = 1e9F;
    be_glvq_model *model = train(&samples, (be_glvq_options){.prototypes = 1}, "");
    ck_assert_float_eq_tol(be_glvq_model_prototypes(model)->values[0], 5, 4);
    ck_assert_double_ge(accuracy_of(model), 97);
}
END_TEST

static double cost(const double *x, const double *prototypes, double steepness, double *sum) {
    double right = pow(x[0] - prototypes[0], 2) + pow(x[1] - prototypes[1], 2);
    double wrong = pow(x[0] - prototypes[2], 2) + pow(x[1] - prototypes[3], 2);
    *sum = right + wrong;
    return 1 / (1 + exp(-steepness * (right - wrong) / *sum));
}

/* Only the first sample has weight, and of the two seeds' orders one starts with it. */
START_TEST(a_step_is_the_gradient_of_the_cost_times_the_sum_of_distances) {
    const float points[] = {0.25F, 0.5F, 9, 9}, start[] = {1, 0, -0.5F, 1.25F};
    be_samples samples = {sizeof samples,
                          2,
                          2,
                          points,
                          .classes = 2,
                          .class_names = NAMES,
                          .labels = (uint32_t[]){0, 1}},
               given = samples;
    given.values = start;
    be_glvq_options own = {.start = &given, .class_weights = (double[]){1, 0}, .steepness = 3};
    size_t orders[2] = {0};
    for (int seed = 1; seed <= 8; seed++) {
        char flags[] = "--mode sequential --epochs 1 --rate 0.01 --seed 0";
        flags[sizeof flags - 2] = (char)('0' + seed);
        be_glvq_model *model = train(&samples, own, flags);
        size_t matches[2] = {0};
        for (size_t i = 0; i < 8; i++) {
            size_t turn = i / 4, place = i % 4; /* At turn 1, half of the run is over. */
            double x[] = {points[0], points[1]}, w[] = {start[0], start[1], start[2], start[3]};
            double steepness = 3 * (1 + (double)turn), rate = turn ? 0.005 : 0.01, sum, unused;
            double before = cost(x, w, steepness, &sum);
            w[place] += 1e-7;
            double step = -rate * sum * (cost(x, w, steepness, &unused) - before) / 1e-7;
            double moved = be_glvq_model_prototypes(model)->values[place] - start[place];
            matches[turn] += fabs(moved - step) < 1e-3 * fabs(step);
        }
        ck_assert_uint_eq(matches[0] + matches[1], 4);
        orders[matches[1] == 4]++;
        be_glvq_model_destroy(model);
    }
    ck_assert(orders[0] > 0 && orders[1] > 0);
}
END_TEST

START_TEST(the_defaults_work_at_any_scale) {
    const double units[][2] = {{1, 0}, {1e-30, 0}, {1e30, 0}, {1, 1e5}, {-1e-3, 7}};
    for (size_t i = 0; i < BE_COUNT(units); i++) {
        be_samples samples = make_samples(1, units[i][0], units[i][1]);
        ck_assert_double_ge(accuracy_of(train(&samples, (be_glvq_options){0}, "--epochs 10")), 98);
    }
}
END_TEST

START_TEST(a_loud_useless_feature_is_standardised_unless_forbidden) {
    be_samples samples = make_samples(1, 1, 0);
    for (size_t i = 0; i < COUNT; i++)
        values[i * FEATURES + 4] *= 1e4F;
    ck_assert_double_ge(accuracy_of(train(&samples, (be_glvq_options){0}, "")), 98);
    ck_assert_double_le(accuracy_of(train(&samples, (be_glvq_options){.standardize = BE_NO}, "")),
                        60);
}
END_TEST

START_TEST(close_classes_far_from_the_rest_are_told_apart) {
    be_samples samples = make_samples(0.6, 1, 0);
    double near = accuracy_of(train(&samples, (be_glvq_options){.prototypes = 10}, ""));
    for (size_t i = 0; i < COUNT / 2; i++)
        values[i * FEATURES + 4] += 3e4F;
    be_glvq_options own = {.prototypes = 10, .standardize = BE_NO};
    ck_assert_double_ge(accuracy_of(train(&samples, own, "")), near - 3);
}
END_TEST

START_TEST(classes_that_overlap_do_not_drive_the_prototypes_away) {
    be_samples samples = make_samples(0.05, 1, 0);
    be_glvq_model *model = train(&samples, (be_glvq_options){.prototypes = 1}, "--epochs 300");
    for (size_t i = 0; i < (size_t)CLASSES * FEATURES; i++)
        ck_assert_float_lt(fabsf(be_glvq_model_prototypes(model)->values[i]), 3);
    be_glvq_model_destroy(model);
}
END_TEST

static size_t count_predicted(be_glvq_model *model, const be_samples *samples, uint32_t label) {
    uint32_t predictions[COUNT];
    size_t count = 0;
    ASSERT_OK(be_glvq_predict(model, NULL, samples, predictions, NULL));
    for (size_t i = 0; i < COUNT; i++)
        count += predictions[i] == label;
    be_glvq_model_destroy(model);
    return count;
}

START_TEST(a_heavier_class_wins_more_of_the_border) {
    be_samples samples = make_samples(0.3, 1, 0);
    be_glvq_options heavy = {.class_weights = (double[]){1, 6, 1}};
    ck_assert_uint_gt(count_predicted(train(&samples, heavy, ""), &samples, 1),
                      count_predicted(train(&samples, (be_glvq_options){0}, ""), &samples, 1) + 25);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, batch_one_gives_the_sequential_weights_in_every_mode, FLOATS,
                        DIAGONAL);
    tcase_add_loop_test(tests, lockstep_is_the_same_on_any_threads, FLOATS, DIAGONAL);
    tcase_add_loop_test(tests, racing_threads_learn_under_every_mitigation, FLOATS, WAYS);
    tcase_add_loop_test(tests, a_metric_is_the_same_on_any_threads, DIAGONAL, WAYS);
    tcase_add_test(tests, bytes_are_the_default_where_they_pay_and_resolve_the_samples);
    tcase_add_loop_test(tests, relevances_go_to_the_features_that_tell_classes_apart, DIAGONAL,
                        WAYS);
    tcase_add_loop_test(tests, a_stored_model_measures_with_its_matrices, DIAGONAL, WAYS);
    tcase_add_test(tests, a_large_batch_of_bytes_drives_no_class_away);
    tcase_add_test(tests, small_steps_on_bytes_are_few_and_add_up_to_the_same);
    tcase_add_test(tests, noisy_labels_get_fewer_prototypes_and_fine_borders_more);
    tcase_add_test(tests, a_wild_value_does_not_hide_its_feature);
    tcase_add_test(tests, a_step_is_the_gradient_of_the_cost_times_the_sum_of_distances);
    tcase_add_test(tests, the_defaults_work_at_any_scale);
    tcase_add_test(tests, a_loud_useless_feature_is_standardised_unless_forbidden);
    tcase_add_test(tests, close_classes_far_from_the_rest_are_told_apart);
    tcase_add_test(tests, classes_that_overlap_do_not_drive_the_prototypes_away);
    tcase_add_test(tests, a_heavier_class_wins_more_of_the_border);
}
