/* A caller's mistakes with corpora, samples and models give errors or neutral values. */
#include "support.h"

#include <math.h>

static float values[] = {0, 0, 0, 1, 9, 9, 9, 8};
static const uint32_t LABELS[] = {0, 0, 1, 1};
static const char *const CLASSES[] = {"caf\xe9", "th\xe9"}, *const FEATURES[] = {"\xb5m", "x"};
static const be_samples LATIN_1 = {
    sizeof LATIN_1, 4, 2, values, FEATURES, 2, CLASSES, LABELS, .label_name = "vari\xe9t\xe9"};
static const be_glvq_options DEFAULTS = {.size = sizeof DEFAULTS};

static be_glvq_model *train(void) {
    be_options options = options_from("--epochs 1 --threads 1");
    be_glvq_model *model;
    ASSERT_OK(be_glvq_train(&LATIN_1, &DEFAULTS, &options, &model));
    return model;
}

static void assert_all_refused(const be_status *statuses, size_t count) {
    for (size_t i = 0; i < count; i++)
        ck_assert_msg(statuses[i] == BE_ERROR_ARGUMENT, "call %zu gave %d", i, statuses[i]);
}

START_TEST(corpora_and_ssi_refuse_null) {
    be_corpus *corpus;
    be_links *links;
    be_link *pairs;
    be_ssi_model *model;
    be_ssi_index *index;
    void *bytes;
    char *text;
    size_t size;
    be_corpus_recipe recipe = {sizeof recipe, (const char *[]){NULL}, .input_count = 1};
    be_corpus_arrays arrays = {sizeof arrays, 2, .texts = (const char *[]){"a", NULL}};
    const be_status statuses[] = {be_corpus_build(NULL, NULL, "a"),
                                  be_corpus_build(&recipe, NULL, "a"),
                                  be_corpus_create(NULL, NULL, &corpus),
                                  be_corpus_create(&arrays, NULL, &corpus),
                                  be_corpus_create(&arrays, NULL, NULL),
                                  be_corpus_open(NULL, &corpus),
                                  be_corpus_open("a", NULL),
                                  be_corpus_open_outline(NULL, &corpus),
                                  be_corpus_save(NULL, "a"),
                                  be_corpus_find_title(NULL, "a", &size),
                                  be_corpus_find_titles(NULL, CLASSES, 1, &size),
                                  be_corpus_split(NULL, 0.5, 1, "a", "b", &size),
                                  be_corpus_export(NULL, "a"),
                                  be_links_read(NULL, "a", BE_UNNUMBERED, &links),
                                  be_links_create(NULL, NULL, 0, &links),
                                  be_pairs_read(NULL, "a", BE_UNNUMBERED, &pairs, &size),
                                  be_queries_read(NULL, NULL, NULL),
                                  be_query_clean(NULL, &text),
                                  be_ssi_train(NULL, NULL, NULL, &model),
                                  be_ssi_study(NULL, NULL, NULL),
                                  be_ssi_model_save(NULL, "a"),
                                  be_ssi_model_open(NULL, &model),
                                  be_ssi_model_to_bytes(NULL, &bytes, &size),
                                  be_ssi_model_from_bytes(NULL, 100, &model),
                                  be_ssi_index_create(NULL, NULL, NULL, &index),
                                  be_ssi_index_save(NULL, "a"),
                                  be_ssi_index_open(NULL, NULL, NULL, &index),
                                  be_ssi_search(NULL, NULL, NULL, 1, 1, NULL),
                                  be_ssi_query_vectors(NULL, NULL, 1, NULL),
                                  be_ssi_evaluate(NULL, NULL, NULL, 1, 0, NULL),
                                  be_ssi_export(NULL, "a")};
    assert_all_refused(statuses, BE_COUNT(statuses));
    ck_assert(!corpus && !links && !pairs && !model && !index && !bytes && !text);
}
END_TEST

START_TEST(samples_and_classifiers_refuse_null) {
    be_glvq_model *trained = train(), *model;
    be_samples nameless = LATIN_1, *samples;
    nameless.class_names = (const char *[]){"a", NULL};
    be_face face = {0, {10, 10}, {30, 10}};
    be_faces imageless = {sizeof imageless, 1, 1, &face, .paths = (const char *[]){NULL}}, *faces;
    be_evaluation *evaluation;
    be_dataset *dataset;
    be_eye_model *eyes;
    be_eye_pair *pairs;
    be_image *image;
    void *bytes;
    size_t size;
    const be_status statuses[] = {be_samples_read(NULL, &samples),
                                  be_samples_read(NULL, NULL),
                                  be_samples_split(&LATIN_1, 0.5, 1, NULL, NULL),
                                  be_samples_write(&LATIN_1, NULL),
                                  be_samples_write(&nameless, "a"),
                                  be_samples_find_class(NULL, "a", &size),
                                  be_dataset_read(NULL, &dataset),
                                  be_dataset_add_constant(NULL),
                                  be_glvq_train(&LATIN_1, &DEFAULTS, NULL, &model),
                                  be_glvq_study(NULL, &LATIN_1, &DEFAULTS),
                                  be_glvq_model_save(trained, NULL),
                                  be_glvq_model_open(NULL, &model),
                                  be_glvq_model_to_bytes(trained, &bytes, NULL),
                                  be_glvq_model_from_bytes(NULL, 100, &model),
                                  be_glvq_predict(trained, NULL, &LATIN_1, NULL, NULL),
                                  be_glvq_evaluate(NULL, NULL, &LATIN_1, &evaluation),
                                  be_evaluation_write_roc(NULL, NULL, "a"),
                                  be_faces_read(NULL, NULL, &faces),
                                  be_eyes_crop(&imageless, NULL, 1, 1, 1, &samples),
                                  be_eyes_crop(NULL, NULL, 1, 1, 1, NULL),
                                  be_eyes_train(NULL, NULL, NULL, &eyes),
                                  be_eye_model_save(NULL, "a"),
                                  be_eye_model_open(NULL, &eyes),
                                  be_eye_model_to_bytes(NULL, &bytes, &size),
                                  be_eye_model_from_bytes(NULL, 100, &eyes),
                                  be_eyes_detect(NULL, NULL, NULL, NULL, &pairs, &size),
                                  be_eyes_draw(NULL, NULL, 1, &image),
                                  be_eyes_measure(NULL, NULL, &imageless, NULL, NULL)};
    assert_all_refused(statuses, BE_COUNT(statuses));
    ck_assert(!samples && !dataset && !model && !bytes && !evaluation && !faces && !eyes &&
              !pairs && !image);
    be_glvq_model_destroy(trained);
}
END_TEST

START_TEST(files_and_arguments_refuse_null) {
    be_outfile *file;
    char *text;
    size_t size;
    double number;
    const be_status statuses[] = {be_outfile_check(NULL),
                                  be_outfile_open(NULL, &file),
                                  be_outfile_flush(NULL),
                                  be_outfile_begin_npy(NULL, "<f4", 1, 1),
                                  be_path_make_folder(NULL),
                                  be_images_find(NULL, NULL, NULL),
                                  be_text_convert(NULL, BE_TEXT_CSV, &text),
                                  be_text_convert("a", (be_text_form)99, &text),
                                  be_info_machine(NULL),
                                  be_info_file(NULL, &text),
                                  be_info_profile(NULL, &text),
                                  be_ranks_join(NULL),
                                  be_option_count("a", NULL, 0, 1, &size),
                                  be_option_real("a", "1", (be_range)99, &number),
                                  be_option_choice("a", "b", NULL, 1, &size)};
    assert_all_refused(statuses, BE_COUNT(statuses));
    ck_assert(!file && !text && !be_outfile_stream(NULL) && !be_path_same(NULL, "a"));
}
END_TEST

START_TEST(getters_give_neutral_values) {
    ck_assert_uint_eq(be_corpus_documents(NULL) + be_corpus_words(NULL) + be_corpus_articles(NULL) +
                          be_corpus_link_count(NULL) + be_corpus_document(NULL, 0).length +
                          be_links_count(NULL) + be_ssi_model_words(NULL) +
                          be_ssi_model_dimensions(NULL),
                      0);
    const void *pointers[] = {
        be_corpus_title(NULL, 0),      be_corpus_word(NULL, 0),
        be_corpus_links(NULL),         be_links_array(NULL),
        be_ssi_model_progress(NULL),   be_ssi_word_vectors(NULL, BE_SSI_QUERY_SIDE),
        be_ssi_document_vectors(NULL), be_glvq_model_prototypes(NULL),
        be_glvq_model_progress(NULL),  be_eye_model_classifier(NULL)};
    for (size_t i = 0; i < BE_COUNT(pointers); i++)
        ck_assert_ptr_null(pointers[i]);
    ck_assert(isnan(be_ssi_score(NULL, 0, 0)));
    be_ssi_options_init(NULL, sizeof(be_ssi_options));

    be_dataset *dataset;
    float sample[] = {7, 7};
    write_text("data", "1 1:2 2:3\n");
    ASSERT_OK(be_dataset_read("data", &dataset));
    be_dataset_sample(NULL, 0, sample);
    ck_assert(sample[0] == 7);
    be_dataset_sample(dataset, 1 << 30, sample);
    ck_assert(sample[0] == 0 && sample[1] == 0);
    be_dataset_destroy(dataset);
}
END_TEST

START_TEST(glvq_refuses_values_that_are_not_finite) {
    static const char *const PLACE = "sample 4: feature 2";
    be_glvq_model *model = train(), *other;
    float spoilt[BE_COUNT(values)];
    memcpy(spoilt, values, sizeof values);
    spoilt[7] = _i ? INFINITY : NAN;
    be_samples samples = LATIN_1;
    samples.values = spoilt;
    uint32_t found[4];
    be_evaluation *evaluation;
    ASSERT_FAILS(be_glvq_predict(model, NULL, &samples, found, NULL), BE_ERROR_INPUT, PLACE);
    ASSERT_FAILS(be_glvq_evaluate(model, NULL, &samples, &evaluation), BE_ERROR_INPUT, PLACE);
    be_options options = options_from("--epochs 1 --threads 1");
    be_glvq_options validates = {sizeof validates, .validation = &samples},
                    starts = {sizeof starts, .start = &samples},
                    goes_on = {sizeof goes_on, .initial = model};
    ASSERT_FAILS(be_glvq_train(&LATIN_1, &validates, &options, &other), BE_ERROR_INPUT, PLACE);
    ASSERT_FAILS(be_glvq_train(&LATIN_1, &starts, &options, &other), BE_ERROR_INPUT, PLACE);
    ASSERT_FAILS(be_glvq_train(&samples, &goes_on, &options, &other), BE_ERROR_INPUT, PLACE);
    be_glvq_model_destroy(model);
}
END_TEST

START_TEST(latin_1_names_are_saved_and_still_match) {
    be_glvq_model *model = train();
    ASSERT_OK(be_glvq_model_save(model, "model"));
    be_glvq_model_destroy(model);
    ASSERT_OK(be_glvq_model_open("model", &model));
    const be_samples *prototypes = be_glvq_model_prototypes(model);
    ck_assert_str_eq(prototypes->class_names[0], "café");
    ck_assert_str_eq(prototypes->feature_names[0], "µm");
    ck_assert_str_eq(prototypes->label_name, "variété");
    be_evaluation *evaluation;
    ASSERT_OK(be_glvq_evaluate(model, NULL, &LATIN_1, &evaluation));
    ck_assert(evaluation->accuracy == 100);
    ASSERT_OK(be_evaluation_write_roc(evaluation, CLASSES[0], "roc"));
    be_evaluation_destroy(evaluation);
    be_glvq_model_destroy(model);

    be_samples *read;
    write_text("table", "variété,x,µm\nthé,1,2\n");
    be_samples_recipe recipe = {sizeof recipe, "table", .like = &LATIN_1};
    ASSERT_OK(be_samples_read(&recipe, &read));
    ck_assert(read->values[0] == 2 && read->labels[0] == 1);
    be_samples_destroy(read);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, corpora_and_ssi_refuse_null);
    tcase_add_test(tests, samples_and_classifiers_refuse_null);
    tcase_add_test(tests, files_and_arguments_refuse_null);
    tcase_add_test(tests, getters_give_neutral_values);
    tcase_add_loop_test(tests, glvq_refuses_values_that_are_not_finite, 0, 2);
    tcase_add_test(tests, latin_1_names_are_saved_and_still_match);
}
