/* The public functions of corpora, samples and models, on the small files of the first release. */
#include "file_text.h"

#include <math.h>

#define RELEASED(name) BE_RELEASED_FOLDER "/0.1.0/" name

static be_corpus *open_corpus(const char *path) {
    be_corpus *corpus;
    ASSERT_OK(be_corpus_open(path, &corpus));
    return corpus;
}

static be_samples *read_samples(const char *path, const be_samples *like) {
    be_samples *samples;
    be_samples_recipe recipe = {.size = sizeof recipe, .path = path, .like = like};
    ASSERT_OK(be_samples_read(&recipe, &samples));
    return samples;
}

START_TEST(a_corpus_tells_its_titles_and_links) {
    be_corpus *corpus = open_corpus(RELEASED("tiny.corpus"));
    ck_assert_uint_eq(be_corpus_documents(corpus), 8);
    ck_assert_uint_eq(be_corpus_articles(corpus), 8);
    ck_assert_str_eq(be_corpus_title(corpus, 4), "Comet");
    size_t found;
    ASSERT_OK(be_corpus_find_title(corpus, "M%6Fon", &found));
    ck_assert_uint_eq(found, 5);
    ASSERT_FAILS(be_corpus_find_title(corpus, "Pluto", &found), BE_ERROR_INPUT, "Pluto");
    const be_links *links = be_corpus_links(corpus);
    ck_assert_uint_eq(be_links_count(links), 24);
    ck_assert(be_links_array(links)[23].source == 7 && be_links_array(links)[23].target == 6);
    ASSERT_OK(be_corpus_export(corpus, "exported"));
    expect_in_file("exported/links.tsv", "Lava\tBasalt\nLava\tVolcano\n");
    be_corpus_close(corpus);
}
END_TEST

START_TEST(a_split_puts_each_link_and_its_reverse_on_one_side) {
    be_corpus *corpus = open_corpus(RELEASED("tiny.corpus"));
    size_t count;
    ASSERT_OK(be_corpus_split(corpus, 0.4, 1, "kept", "held", &count));
    be_corpus *kept = open_corpus("kept");
    be_links *held;
    ASSERT_OK(be_links_read(corpus, "held", BE_UNNUMBERED, &held));
    ck_assert(count > 0 && be_links_count(held) == count);
    ck_assert_uint_eq(be_links_count(be_corpus_links(kept)), 24 - count);
    bool is_held[8][8] = {{false}};
    for (size_t i = 0; i < count; i++)
        is_held[be_links_array(held)[i].source][be_links_array(held)[i].target] = true;
    for (size_t i = 0; i < 24 - count; i++) {
        be_link link = be_links_array(be_corpus_links(kept))[i];
        ck_assert(!is_held[link.source][link.target] && !is_held[link.target][link.source]);
    }
    be_links_destroy(held);
    be_corpus_close(kept);
    be_corpus_close(corpus);
}
END_TEST

START_TEST(a_saved_ssi_model_and_index_score_as_before) {
    be_corpus *corpus = open_corpus(RELEASED("tiny.corpus"));
    be_ssi_model *model, *saved_model;
    be_ssi_index *index, *saved_index;
    ASSERT_OK(be_ssi_model_open(RELEASED("full.model"), &model));
    ASSERT_OK(be_ssi_index_create(model, corpus, NULL, &index));
    ASSERT_OK(be_ssi_model_save(model, "model"));
    ASSERT_OK(be_ssi_index_save(index, "index"));
    ASSERT_OK(be_ssi_model_open("model", &saved_model));
    ASSERT_OK(be_ssi_index_open("index", saved_model, corpus, &saved_index));
    ck_assert_uint_eq(be_ssi_model_dimensions(saved_model), 8);
    for (size_t pair = 0; pair < 64; pair++)
        ck_assert_float_eq(be_ssi_score(saved_index, pair / 8, pair % 8),
                           be_ssi_score(index, pair / 8, pair % 8));
    ASSERT_OK(be_ssi_export(index, "vectors"));
    expect_in_file("vectors/titles.txt", "Lava\nBasalt\n");
    expect_in_file("vectors/words.npy", "(24, 8");
    be_ssi_index_destroy(saved_index);
    be_ssi_index_destroy(index);
    be_ssi_model_destroy(saved_model);
    be_ssi_model_destroy(model);
    be_corpus_close(corpus);
}
END_TEST

START_TEST(samples_split_by_class_and_read_back_as_written) {
    be_samples all = {.size = sizeof all,
                      .count = 6,
                      .features = 1,
                      .values = (const float[]){0.1F, 0.2F, 0.3F, 0.4F, 10.5F, 11.5F},
                      .classes = 2,
                      .class_names = (const char *[]){"low", "high"},
                      .labels = (const uint32_t[]){0, 0, 0, 0, 1, 1}},
               *kept, *held;
    ASSERT_OK(be_samples_split(&all, 0.5, 1, &kept, &held));
    ck_assert(kept->count == 3 && held->count == 3);
    ck_assert_uint_eq(held->labels[0] + held->labels[1] + held->labels[2], 1);
    float sum = 0;
    for (size_t i = 0; i < 3; i++)
        sum += kept->values[i] + held->values[i];
    ck_assert_float_eq_tol(sum, 23, 1e-5F);
    ASSERT_OK(be_samples_write(&all, "all.csv"));
    be_samples *again = read_samples("all.csv", NULL);
    ck_assert_uint_eq(again->count, 6);
    ASSERT_SAME_BYTES(again->values, all.values, 6 * sizeof(float));
    ck_assert_str_eq(again->class_names[again->labels[5]], "high");
    be_samples_destroy(again);
    be_samples_destroy(kept);
    be_samples_destroy(held);
}
END_TEST

START_TEST(a_saved_classifier_has_the_same_prototypes_and_a_perfect_curve) {
    be_glvq_model *model, *saved;
    ASSERT_OK(be_glvq_model_open(RELEASED("glvq.model"), &model));
    ASSERT_OK(be_glvq_model_save(model, "classifier"));
    ASSERT_OK(be_glvq_model_open("classifier", &saved));
    const be_samples *prototypes = be_glvq_model_prototypes(model);
    ASSERT_SAME_BYTES(be_glvq_model_prototypes(saved)->values, prototypes->values,
                      prototypes->count * prototypes->features * sizeof(float));
    be_samples *fruit = read_samples(RELEASED("fruit.csv"), prototypes);
    be_evaluation *evaluation;
    ASSERT_OK(be_glvq_evaluate(saved, NULL, fruit, &evaluation));
    ASSERT_OK(be_evaluation_write_roc(evaluation, "apple", "roc"));
    expect_in_file("roc", "fpr,tpr,threshold,class\n0,0,");
    expect_in_file("roc", "\n0,1,");
    ASSERT_FAILS(be_evaluation_write_roc(evaluation, "kiwi", "roc"), BE_ERROR_ARGUMENT, "kiwi");
    be_evaluation_destroy(evaluation);
    be_samples_destroy(fruit);
    be_glvq_model_destroy(saved);
    be_glvq_model_destroy(model);
}
END_TEST

START_TEST(the_eyes_that_are_found_are_drawn_and_their_crops_recognised) {
    be_eye_model *model;
    be_image *image, *drawn;
    be_eye_pair *pairs;
    size_t count;
    ASSERT_OK(be_eye_model_open(RELEASED("eyes.model"), &model));
    ASSERT_OK(be_image_read(RELEASED("face.png"), &image));
    ASSERT_OK(be_eyes_detect(model, NULL, image,
                             &(be_detect_options){.size = sizeof(be_detect_options)}, &pairs,
                             &count));
    ck_assert_uint_gt(count, 0);
    ASSERT_OK(be_eyes_draw(image, pairs, 1, &drawn));
    size_t centre = (size_t)lround(pairs->left.y) * drawn->width + (size_t)lround(pairs->left.x);
    ASSERT_SAME_BYTES((unsigned char *)drawn->pixels + 3 * centre, "\0\377\0", 3);

    be_face face = {0, pairs->left, pairs->right};
    be_faces faces = {sizeof faces, 1, 1, &face, (const be_image *[]){image}, NULL};
    be_samples *crops;
    ASSERT_OK(be_eyes_crop(&faces, NULL, 1, 40, 40, &crops));
    ck_assert(crops->count == 80 && crops->features == BE_GRADIENT_FEATURES);
    be_evaluation *evaluation;
    ASSERT_OK(be_glvq_evaluate(be_eye_model_classifier(model), NULL, crops, &evaluation));
    ck_assert_double_gt(evaluation->accuracy, 75);
    be_evaluation_destroy(evaluation);
    be_samples_destroy(crops);
    be_eye_pairs_destroy(pairs);
    be_image_destroy(drawn);
    be_image_destroy(image);
    be_eye_model_destroy(model);
}
END_TEST

START_TEST(a_list_of_faces_gives_their_files_and_eyes) {
    write_text("faces", "face.png 20 30 60.5 31\n");
    be_faces *faces;
    ASSERT_OK(be_faces_read(RELEASED(""), "faces", &faces));
    ck_assert(faces->count == 1 && faces->image_count == 1);
    ck_assert_str_eq(faces->paths[0], RELEASED("face.png"));
    ck_assert(faces->faces[0].left.y == 30 && faces->faces[0].right.x == 60.5);
    be_faces_destroy(faces);
}
END_TEST

START_TEST(a_data_frame_is_encoded_as_its_model_was_trained) {
    const double sizes[] = {1, NAN, 5, 9};
    const char *const hues[] = {"red", NULL, "blue", "red"}, *const kinds[] = {"a", "a", "b", "b"};
    be_data_frame frame = {sizeof frame,
                           4,
                           3,
                           (const char *const[]){"size", "hue", "kind"},
                           (const double *const[]){sizes, NULL, NULL},
                           (const char *const *const[]){NULL, hues, kinds}};
    be_samples_recipe recipe = {.size = sizeof recipe, .frame = &frame};
    be_samples *samples, *others;
    ASSERT_OK(be_samples_read(&recipe, &samples));
    const float encoded[] = {1, 0, 1, 5, 0, 1, 5, 1, 0, 9, 0, 1};
    ASSERT_SAME_BYTES(samples->values, encoded, sizeof encoded);
    ck_assert_str_eq(samples->feature_names[1], "hue=blue");
    ck_assert(samples->filled_count == 3 && samples->filled[0] == 3 && samples->filled[2] == 5);

    be_glvq_model *model;
    be_options options = options_from("--epochs 1 --threads 1");
    ASSERT_OK(be_glvq_train(samples, &(be_glvq_options){.size = sizeof(be_glvq_options)}, &options,
                            &model));
    ASSERT_OK(be_glvq_model_save(model, "model"));
    be_glvq_model_destroy(model);
    be_samples_destroy(samples);
    ASSERT_OK(be_glvq_model_open("model", &model));
    frame = (be_data_frame){
        sizeof frame,
        2,
        3,
        (const char *const[]){"id", "hue", "size"},
        (const double *const[]){sizes + 2, NULL, sizes},
        (const char *const *const[]){NULL, (const char *const[]){"blue", "pink"}, NULL}};
    recipe = (be_samples_recipe){sizeof recipe, .frame = &frame, .unlabelled = true,
                                 .kept_columns = "id", .like = be_glvq_model_prototypes(model)};
    ASSERT_OK(be_samples_read(&recipe, &others));
    const float alike[] = {1, 1, 0, 5, 0, 0};
    ASSERT_SAME_BYTES(others->values, alike, sizeof alike);
    ck_assert_str_eq(others->kept[1], "9");
    be_samples_destroy(others);
    frame.texts = NULL;
    ASSERT_FAILS(be_samples_read(&recipe, &others), BE_ERROR_ARGUMENT, "column 2 needs");
    be_glvq_model_destroy(model);
}
END_TEST

START_TEST(an_earlier_program_gets_samples_of_the_size_that_it_knows) {
    be_samples *samples;
    write_text("table", "a,b,label\n1,2,x\n3,4,y\n");
    be_samples_recipe recipe = {.size = offsetof(be_samples_recipe, frame), .path = "table"};
    ASSERT_OK(be_samples_read(&recipe, &samples));
    ck_assert_uint_eq(samples->size, offsetof(be_samples, schema));
    be_samples_destroy(samples);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_data_frame_is_encoded_as_its_model_was_trained);
    tcase_add_test(tests, an_earlier_program_gets_samples_of_the_size_that_it_knows);
    tcase_add_test(tests, a_list_of_faces_gives_their_files_and_eyes);
    tcase_add_test(tests, a_corpus_tells_its_titles_and_links);
    tcase_add_test(tests, a_split_puts_each_link_and_its_reverse_on_one_side);
    tcase_add_test(tests, a_saved_ssi_model_and_index_score_as_before);
    tcase_add_test(tests, samples_split_by_class_and_read_back_as_written);
    tcase_add_test(tests, a_saved_classifier_has_the_same_prototypes_and_a_perfect_curve);
    tcase_add_test(tests, the_eyes_that_are_found_are_drawn_and_their_crops_recognised);
}
