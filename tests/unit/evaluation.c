/* How GLVQ is measured and used: cross-validation, probabilities, areas and the page. */
#include "support.h"

#include <math.h>

enum { MOST = 3000, FEATURES = 20, MOST_CLASSES = 40 };
static float values[MOST * FEATURES];
static uint32_t labels[MOST], predictions[MOST];
static float scores[MOST * MOST_CLASSES];

/* Noise, of which the first two features lean `apart` towards the class. A model learns such
 * samples by heart. */
static be_samples make_samples(size_t count, size_t classes, double apart, uint64_t seed) {
    static char texts[MOST_CLASSES][8];
    static const char *names[MOST_CLASSES];
    be_random random = be_random_stream(seed, 0);
    for (size_t c = 0; c < classes; c++) {
        snprintf(texts[c], sizeof texts[c], "<%d>", (int)c);
        names[c] = texts[c];
    }
    for (size_t i = 0; i < count; i++) {
        labels[i] = (uint32_t)(i % be_max(classes, 1));
        for (size_t f = 0; f < FEATURES; f++)
            values[i * FEATURES + f] =
                (float)(be_random_unit(&random) + (f < 2) * apart * labels[i]);
    }
    return (be_samples){sizeof(be_samples),   count,           FEATURES, values, .classes = classes,
                        .class_names = names, .labels = labels};
}

static const be_glvq_options PLAIN = {.size = sizeof PLAIN, .prototypes = 12, .standardize = BE_NO};

static be_glvq_model *train(const be_samples *samples, const char *flags) {
    be_options options = options_from("--threads 1 %s", flags);
    be_glvq_model *model;
    ASSERT_OK(be_glvq_train(samples, &PLAIN, &options, &model));
    return model;
}

static be_cross_validation cross_validate(const be_samples *samples, size_t folds,
                                          const char *flags) {
    be_options options = options_from("--epochs 10 %s", flags);
    be_cross_validation result = {.size = sizeof result};
    ASSERT_OK(be_glvq_cross_validate(samples, &PLAIN, &options, folds, &result));
    return result;
}

START_TEST(cross_validation_finds_nothing_in_noise_and_all_in_clear_classes) {
    be_samples samples = make_samples(300, 2, 0, 1);
    be_glvq_model *model = train(&samples, "--epochs 10");
    ck_assert_double_gt(be_glvq_model_progress(model)->quality, 70);
    be_glvq_model_destroy(model);
    be_cross_validation noise = cross_validate(&samples, 5, "--threads 1");
    ck_assert(noise.low < 50 && noise.high > 50 && noise.high - noise.low < 25);
    ck_assert_double_eq(cross_validate(&samples, 5, "--threads 3").accuracy, noise.accuracy);

    samples = make_samples(40, 3, 9, 1);
    be_cross_validation clear = cross_validate(&samples, 4, "--threads 1");
    ck_assert(clear.accuracy == 100 && clear.low < 90 && clear.high == 100);
    for (size_t i = 5; i < samples.count; i += 3) { /* This leaves one sample of the last class. */
        labels[i] = 0;
        values[i * FEATURES] = values[i * FEATURES + 1] = 0;
    }
    ck_assert_double_eq_tol(cross_validate(&samples, 4, "--threads 1").accuracy, 97.5, 1e-9);

    be_options options = options_from("--threads 1");
    ASSERT_FAILS(be_glvq_cross_validate(&samples, &PLAIN, &options, 41, &clear), BE_ERROR_ARGUMENT,
                 "from 2 to");
    ASSERT_FAILS(be_glvq_cross_validate(&samples, &PLAIN, &options, 2, NULL), BE_ERROR_ARGUMENT,
                 "NULL");
}
END_TEST

static be_samples *read_text(const char *text) {
    be_samples *samples;
    write_text("table.csv", text);
    ASSERT_OK(be_samples_read(&(be_samples_recipe){sizeof(be_samples_recipe), .path = "table.csv"},
                              &samples));
    return samples;
}

/* Only the 900 sets the mean, and so the class of gaps, apart from the ones. A fold that holds it
 * out has nothing to learn from. */
START_TEST(a_fold_fills_its_gaps_from_its_own_training_samples) {
    be_samples *samples =
        read_text("x,label\n?,gap\n?,gap\n?,gap\n?,gap\n1,one\n1,one\n1,one\n900,one\n");
    ck_assert_double_le(cross_validate(samples, 2, "--threads 1").accuracy, 75);
    be_samples_destroy(samples);
}
END_TEST

START_TEST(a_split_fills_numbers_and_categories_from_what_it_keeps) {
    be_samples *samples =
        read_text("hue,x,label\nred,2,a\nblue,8,a\nred,2,b\nblue,8,b\n?,?,c\n?,?,c\n");
    size_t blue_fillings = 0, red_fillings = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        be_samples *sides[2];
        ASSERT_OK(be_samples_split(samples, 0.5, seed, &sides[0], &sides[1]));
        float blues = 0;
        for (size_t row = 0; row < 3; row++)
            blues += sides[0]->labels[row] < 2 ? sides[0]->values[3 * row] : 0;
        const float expected[] = {blues > 0 ? 1.0F : 0, blues == 0 ? 1.0F : 0, 2 + 3 * blues};
        for (size_t side = 0; side < 2; side++) {
            ck_assert_uint_eq(sides[side]->filled_count, 3);
            ASSERT_SAME_BYTES(sides[side]->values + sides[side]->filled[0], expected,
                              sizeof expected);
            be_samples_destroy(sides[side]);
        }
        ++*(blues > 0 ? &blue_fillings : &red_fillings);
    }
    ck_assert(blue_fillings > 0 && red_fillings > 0);
    be_samples_destroy(samples);
}
END_TEST

START_TEST(probabilities_are_honest_on_unseen_samples_and_are_saved) {
    be_samples samples = make_samples(600, 2, 0.25, 3);
    be_glvq_model *trained = train(&samples, ""), *model;
    double seen = be_glvq_model_progress(trained)->quality / 100, right = 0, confidence = 0;
    ASSERT_OK(be_glvq_model_save(trained, "model"));
    ASSERT_OK(be_glvq_model_open("model", &model));
    samples = make_samples(MOST, 2, 0.25, 4);
    float *again = scores + (size_t)2 * MOST;
    ASSERT_OK(be_glvq_predict_probabilities(trained, NULL, &samples, 0.8, predictions, again));
    for (size_t i = 0; i < MOST; i++)
        ck_assert_int_eq(predictions[i] == BE_GLVQ_REJECTED,
                         fmaxf(again[2 * i], again[2 * i + 1]) < 0.8);
    ASSERT_OK(be_glvq_predict_probabilities(model, NULL, &samples, 0, predictions, scores));
    ASSERT_SAME_BYTES(scores, again, sizeof *scores * 2 * MOST);
    for (size_t i = 0; i < MOST; i++) {
        ck_assert(scores[2 * i + predictions[i]] >= 0.5F &&
                  fabsf(scores[2 * i] + scores[2 * i + 1] - 1) < 1e-6F);
        right += (predictions[i] == labels[i]) / (double)MOST;
        confidence += scores[2 * i + predictions[i]] / (double)MOST;
    }
    ck_assert_double_gt(seen, right + 0.2);
    ck_assert_double_eq_tol(confidence, right, 0.06);
    ASSERT_FAILS(be_glvq_predict_probabilities(model, NULL, &samples, 1.5, predictions, NULL),
                 BE_ERROR_ARGUMENT, "from 0 to 1");
    ASSERT_FAILS(be_glvq_predict_probabilities(model, NULL, &samples, 0, NULL, NULL),
                 BE_ERROR_ARGUMENT, "NULL");
    be_glvq_model_destroy(trained);
    be_glvq_model_destroy(model);
}
END_TEST

/* The chance that a sample of the class scores above another, with a tie counting half. */
static double area_by_pairs(const be_samples *samples, size_t label) {
    double wins = 0, pairs = 0;
    for (size_t own = 0; own < samples->count; own++) {
        for (size_t other = 0; labels[own] == label && other < samples->count; other++) {
            float ours = scores[own * samples->classes + label],
                  theirs = scores[other * samples->classes + label];
            wins += labels[other] == label ? 0 : ours > theirs ? 1 : ours == theirs ? 0.5 : 0;
            pairs += labels[other] != label;
        }
    }
    return wins / pairs;
}

START_TEST(areas_and_cells_are_exact_with_few_classes_and_with_many) {
    static const size_t CLASSES[] = {3, MOST_CLASSES};
    be_samples samples = make_samples(200, CLASSES[_i], 0.3, 5);
    be_glvq_model *model = train(&samples, "--epochs 2");
    samples = make_samples(400, CLASSES[_i], 0.3, 6);
    /* The second half repeats the first under other labels, so that scores tie. */
    memcpy(values + (size_t)201 * FEATURES, values, sizeof *values * 199 * FEATURES);
    memcpy(values + (size_t)120 * FEATURES, values, sizeof *values * 20 * FEATURES);
    be_evaluation *dense, *sparse;
    ASSERT_OK(be_glvq_predict(model, NULL, &samples, predictions, scores));
    ASSERT_OK(be_glvq_evaluate(model, NULL, &samples, &dense));
    ASSERT_OK(be_glvq_evaluate_sparse(model, NULL, &samples, &sparse));
    ck_assert_ptr_null(sparse->confusion);
    for (size_t c = 0; c < samples.classes; c++)
        ck_assert_double_eq_tol(sparse->class_auc[c], area_by_pairs(&samples, c), 1e-12);
    size_t total = 0;
    for (const be_confusion_cell *one = sparse->cells; one < sparse->cells + sparse->cell_count;
         one++) {
        size_t count = 0;
        for (size_t i = 0; i < samples.count; i++)
            count += labels[i] == one->actual && predictions[i] == one->predicted;
        ck_assert(one->count == count &&
                  dense->confusion[one->actual * samples.classes + one->predicted] == count);
        total += count;
    }
    ck_assert_uint_eq(total, samples.count);

    ASSERT_OK(be_evaluation_write_html(sparse, &samples, "<b>", "page.html"));
    be_buffer page = read_bytes("page.html");
    ASSERT_OK(be_buffer_terminate(&page));
    ck_assert(strstr(page.data, "&#60;1&#62;") && !strstr(page.data, "<1>") &&
              !strstr(page.data, "<b>"));
    ck_assert(!strstr(page.data, "nan") && !strstr(page.data, "inf"));
    be_buffer_free(&page);
    samples.count--;
    ASSERT_FAILS(be_evaluation_write_html(sparse, &samples, NULL, "page.html"), BE_ERROR_ARGUMENT,
                 "not the samples");
    ASSERT_FAILS(be_evaluation_write_html(NULL, &samples, NULL, "page.html"), BE_ERROR_ARGUMENT,
                 "NULL");
    ASSERT_FAILS(be_glvq_evaluate_sparse(model, NULL, &samples, NULL), BE_ERROR_ARGUMENT, "NULL");
    be_evaluation_destroy(dense);
    be_evaluation_destroy(sparse);
    be_glvq_model_destroy(model);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, cross_validation_finds_nothing_in_noise_and_all_in_clear_classes);
    tcase_add_test(tests, a_fold_fills_its_gaps_from_its_own_training_samples);
    tcase_add_test(tests, a_split_fills_numbers_and_categories_from_what_it_keeps);
    tcase_add_test(tests, probabilities_are_honest_on_unseen_samples_and_are_saved);
    tcase_add_loop_test(tests, areas_and_cells_are_exact_with_few_classes_and_with_many, 0, 2);
}
