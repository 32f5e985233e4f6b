/* The public functions of images, devices, texture and re-ranking, with good and bad arguments. */
#include "file_text.h"

#include <math.h>

#define ASSERT_REFUSED(call) ck_assert_int_eq(call, BE_ERROR_ARGUMENT)

static unsigned char pixels[] = {0, 0, 255, 255};
static const be_image HALVES = {sizeof(be_image), 2, 2, 1, BE_DEPTH_8, pixels};

START_TEST(a_png_reads_back_as_it_was_written) {
    be_image *image;
    ASSERT_OK(be_image_write_png(&HALVES, "caf\351.png"));
    ASSERT_OK(be_image_read("caf\351.png", &image));
    ck_assert(image->width == 2 && image->height == 2 && image->channels == 1);
    ASSERT_SAME_BYTES(image->pixels, pixels, sizeof pixels);
    be_image_destroy(image);

    ASSERT_REFUSED(be_image_read(NULL, &image));
    ck_assert_ptr_null(image);
    ASSERT_REFUSED(be_image_read("caf\351.png", NULL));
    ASSERT_REFUSED(be_image_write_png(NULL, "other.png"));
    ASSERT_REFUSED(be_image_write_png(&HALVES, NULL));
    ASSERT_REFUSED(be_image_write_png(&(be_image){0}, "other.png"));
}
END_TEST

START_TEST(files_are_compared_by_the_overlap_of_their_colours) {
    write_text("halves", "P2 2 1 255 0 255\n");
    write_text("black", "P2 1 1 255 0\n");
    const char *paths[] = {"halves", "black", NULL};
    be_color_options options = {.size = sizeof options};
    be_comparison *result;
    ASSERT_OK(be_compare(paths, 2, &options, 1, 1, NULL, &result));
    ck_assert_uint_eq(result->files, 2);
    ck_assert_double_eq_tol(result->similarity[0], 1, 1e-6);
    ck_assert_double_eq_tol(result->similarity[1], 0.5, 1e-6);
    ck_assert_double_nan(result->text[1]);
    be_comparison_destroy(result);

    ASSERT_REFUSED(be_compare(paths, 3, &options, 1, 1, NULL, &result));
    ck_assert_ptr_null(result);
    ASSERT_REFUSED(be_compare(NULL, 2, &options, 1, 1, NULL, &result));
    ASSERT_REFUSED(be_compare(paths, 2, NULL, 1, 1, NULL, &result));
    ASSERT_REFUSED(be_compare(paths, 2, &options, 1, 1, NULL, NULL));
}
END_TEST

START_TEST(a_comparison_scores_any_pair_without_matrices) {
    write_text("halves", "P2 2 1 255 0 255\n");
    write_text("black", "P2 1 1 255 0\n");
    const char *paths[] = {"halves", "black"};
    be_color_options options = {.size = sizeof options};
    be_comparison_weights weights = {.size = sizeof weights, .color = 1, .graphics = 1};
    be_comparison *result;
    ASSERT_OK(be_comparison_create(paths, 2, &options, &weights, NULL, &result));
    ck_assert_ptr_null(result->similarity);
    ck_assert_uint_eq(result->paths[1], 0);
    ck_assert_double_eq(be_comparison_score(result, BE_COMPARE_ALL, 1, 0), 0.5);
    ck_assert_double_nan(be_comparison_score(result, BE_COMPARE_GRAPHICS, 1, 0));
    ck_assert_double_nan(be_comparison_score(result, BE_COMPARE_COLOR, 0, 2));
    ck_assert_double_nan(be_comparison_score(NULL, BE_COMPARE_COLOR, 0, 0));
    be_comparison_destroy(result);

    ASSERT_REFUSED(be_comparison_create(paths, 2, &options, NULL, NULL, &result));
    weights.color = weights.graphics = 0;
    ASSERT_REFUSED(be_comparison_create(paths, 2, &options, &weights, NULL, &result));
}
END_TEST

START_TEST(features_refuse_null) {
    const be_image *images[] = {&HALVES, NULL};
    be_color_options options = {.size = sizeof options};
    uint64_t counts[2 * 64];
    float features[2 * BE_GRADIENT_FEATURES];
    ASSERT_REFUSED(be_color_histograms(images, 2, &options, NULL, counts));
    ASSERT_REFUSED(be_color_histograms(NULL, 1, &options, NULL, counts));
    ASSERT_REFUSED(be_color_histograms(images, 1, NULL, NULL, counts));
    ASSERT_REFUSED(be_color_histograms(images, 1, &(be_color_options){0}, NULL, counts));
    ASSERT_REFUSED(be_color_histograms(images, 1, &options, NULL, NULL));
    ASSERT_OK(be_color_histograms(NULL, 0, &options, NULL, NULL));
    ASSERT_REFUSED(be_gradient_features(images, 2, NULL, NULL, features));
    ASSERT_REFUSED(be_gradient_features(NULL, 1, NULL, NULL, features));
    ASSERT_REFUSED(be_gradient_features(images, 1, NULL, NULL, NULL));
}
END_TEST

START_TEST(a_device_is_opened_by_its_name) {
    be_device *device;
    ASSERT_OK(be_device_open("auto", &device));
    ck_assert_str_eq(be_device_name(device), "cpu");
    be_device_close(device);
    ASSERT_FAILS(be_device_open("tpu", &device), BE_ERROR_ARGUMENT, "not 'tpu'");
    ASSERT_REFUSED(be_device_open(NULL, &device));
    ck_assert_ptr_null(device);
    ASSERT_REFUSED(be_device_open("cpu", NULL));
    ASSERT_REFUSED(be_devices_list(NULL, NULL));
}
END_TEST

START_TEST(texture_refuses_null_and_offsets_that_it_lacks) {
    be_texture_options options;
    be_texture_options_init(NULL, sizeof options);
    be_texture_options_init(&options, sizeof options);
    options.levels = 2;
    options.features = be_texture_feature_name(0);
    ck_assert_ptr_null(be_texture_feature_name(BE_MAX_TEXTURE_FEATURES));
    be_texture_source source = {.size = sizeof source, .image = &HALVES};
    be_texture_result *result;
    ASSERT_REFUSED(be_texture_maps(NULL, &options, NULL, NULL, NULL, &result));
    ASSERT_REFUSED(be_texture_maps(&source, NULL, NULL, NULL, NULL, &result));
    ASSERT_REFUSED(be_texture_maps(&source, &options, NULL, NULL, NULL, NULL));

    be_cooccurrence *matrices;
    ASSERT_REFUSED(be_cooccurrence_create(NULL, &matrices));
    ASSERT_REFUSED(be_cooccurrence_create(&options, NULL));
    ASSERT_OK(be_cooccurrence_create(&options, &matrices));
    ASSERT_REFUSED(be_cooccurrence_add(NULL, &source, NULL, NULL));
    ASSERT_REFUSED(be_cooccurrence_add(matrices, NULL, NULL, NULL));
    ASSERT_REFUSED(be_cooccurrence_add(matrices, &(be_texture_source){0}, NULL, NULL));
    ASSERT_OK(be_cooccurrence_add(matrices, &source, NULL, NULL));
    uint64_t counts[4] = {7};
    be_cooccurrence_dense(matrices, 4, counts);
    be_cooccurrence_dense(NULL, 0, counts);
    be_cooccurrence_dense(matrices, 0, NULL);
    ck_assert_uint_eq(counts[0], 7);
    ck_assert_uint_eq(be_cooccurrence_sparse(matrices, 0, NULL, 4), 2);
    ck_assert_uint_eq(be_cooccurrence_sparse(matrices, (size_t)1 << 40, NULL, 0), 0);
    ck_assert_uint_eq(be_cooccurrence_sparse(NULL, 0, NULL, 0), 0);
    ASSERT_REFUSED(be_cooccurrence_features(NULL, &result));
    ASSERT_REFUSED(be_cooccurrence_features(matrices, NULL));
    ASSERT_OK(be_cooccurrence_features(matrices, &result));
    ck_assert_str_eq(result->names[0], options.features);
    be_texture_result_destroy(result);
    be_cooccurrence_destroy(matrices);
}
END_TEST

static const be_rerank_input TRIANGLE = {.size = sizeof(be_rerank_input),
                                         .kind = BE_INPUT_DISTANCES,
                                         .items = 3,
                                         .columns = 3,
                                         .values = (const float[]){0, 5, 3, 5, 0, 4, 3, 4, 0}};
static const be_rerank_input *const INPUTS[] = {&TRIANGLE, NULL};
static const be_rerank_options AS_IT_IS = {.size = sizeof(be_rerank_options),
                                           .method = BE_RERANK_NONE};

START_TEST(values_in_memory_are_told_apart_as_a_file_would_be) {
    be_rerank_input given = TRIANGLE, *made;
    given.kind = BE_INPUT_AUTO;
    ASSERT_OK(be_rerank_input_create(&given, NULL, &made));
    ck_assert(made->kind == BE_INPUT_DISTANCES && made->values == given.values);
    be_rerank_input_destroy(made);
    given.values = (const float[]){0, 2, 1, 1, 2, 0, 2, 0, 1};
    ASSERT_OK(be_rerank_input_create(&given, NULL, &made));
    ck_assert(made->kind == BE_INPUT_LISTS && made->lists[1] == 2);
    be_rerank_input_destroy(made);
    given.items = 0;
    ASSERT_REFUSED(be_rerank_input_create(&given, NULL, &made));
    ASSERT_REFUSED(be_rerank_input_create(NULL, NULL, &made));
}
END_TEST

START_TEST(a_ranking_is_read_and_written) {
    be_reranking *result;
    ASSERT_OK(be_rerank(INPUTS, 1, &AS_IT_IS, NULL, &result));
    const be_ranking *ranking = result->ranking;
    ck_assert(be_ranking_items(ranking) == 3 && be_ranking_length(ranking) == 3);
    ASSERT_SAME_BYTES(be_ranking_list(ranking, 1), ((uint32_t[]){1, 2, 0}), 3 * sizeof(uint32_t));
    ck_assert_float_eq(be_ranking_distance(ranking, 1, 2), 4);
    uint32_t lists[6];
    float distances[6];
    ASSERT_OK(be_ranking_copy(ranking, 2, lists, distances));
    ASSERT_SAME_BYTES(lists, ((uint32_t[]){0, 2, 1, 2, 2, 0}), sizeof lists);
    ASSERT_SAME_BYTES(distances, ((float[]){0, 3, 0, 4, 0, 3}), sizeof distances);
    ASSERT_REFUSED(be_ranking_copy(ranking, 4, lists, NULL));
    ASSERT_REFUSED(be_ranking_copy(NULL, 2, lists, NULL));
    ASSERT_OK(be_ranking_write_lists(ranking, NULL, 2, "lists.csv"));
    expect_in_file("lists.csv", "0,2\n1,2\n2,0\n");
    ASSERT_OK(be_ranking_write_distances(ranking, "distances"));
    expect_in_file("distances", "0 5 3\n5 0 4\n3 4 0\n");
    be_collection collection = {3, (const char *[]){"<a>", "caf\351", "c"}, NULL};
    ASSERT_OK(be_reranking_write_page(result, &collection, NULL, (size_t[]){0}, 1, "page"));
    expect_in_file("page", "Query 0 &#60;a&#62;");

    ck_assert(be_ranking_items(NULL) == 0 && be_ranking_length(NULL) == 0);
    ck_assert(!be_ranking_list(ranking, 3) && !be_ranking_list(NULL, 0));
    ck_assert_float_nan(be_ranking_distance(ranking, 3, 0));
    ck_assert_float_nan(be_ranking_distance(ranking, 0, 3));
    ck_assert_float_nan(be_ranking_distance(NULL, 0, 0));
    ASSERT_REFUSED(be_ranking_write_lists(NULL, NULL, 0, "lists"));
    ASSERT_REFUSED(be_ranking_write_lists(ranking, NULL, 0, NULL));
    ASSERT_REFUSED(be_ranking_write_distances(NULL, "distances"));
    ASSERT_REFUSED(be_ranking_write_distances(ranking, NULL));
    ASSERT_REFUSED(be_reranking_write_page(NULL, NULL, NULL, NULL, 0, "page"));
    ASSERT_REFUSED(be_reranking_write_page(result, NULL, NULL, NULL, 1, "page"));
    ASSERT_REFUSED(be_reranking_write_page(result, NULL, NULL, (size_t[]){3}, 1, "page"));
    ASSERT_REFUSED(be_reranking_write_page(result, NULL, NULL, NULL, 0, NULL));
    be_reranking_destroy(result);
}
END_TEST

START_TEST(lists_are_read_by_the_names_of_a_collection_even_in_latin_1) {
    write_text("names", "th\351\ncaf\351\n");
    write_text("classes", "caf\351:br\373l\351\nth\351:vert\n");
    write_text("named", "th\351 caf\351\ncaf\351 th\351\n");
    be_collection *collection;
    be_rerank_input *input;
    be_samples_recipe table = {.size = sizeof table, .path = "named"};
    ASSERT_OK(be_collection_read("names", "classes", &collection));
    ck_assert(collection->items == 2 && collection->classes[0] != collection->classes[1]);
    ASSERT_OK(be_rerank_input_read(&table, BE_INPUT_LISTS, collection, NULL, &input));
    ASSERT_SAME_BYTES(input->lists, ((uint32_t[]){0, 1, 1, 0}), 4 * sizeof(uint32_t));
    be_rerank_input_destroy(input);
    be_collection_destroy(collection);
}
END_TEST

START_TEST(a_gallery_outlives_its_arrays_and_ranks_probes) {
    float points[] = {0, 1, 10, 11};
    uint32_t classes[] = {0, 0, 1, 1};
    be_rerank_input input = {sizeof input, BE_INPUT_FEATURES, NULL, 4, 1, .values = points};
    be_rerank_options options = {.size = sizeof options,
                                 .method = BE_RERANK_RECIPROCAL,
                                 .neighbors = 1,
                                 .expansion = 1,
                                 .classes = classes};
    be_gallery *gallery;
    be_probe_lists *result;
    ASSERT_OK(be_gallery_create(&input, &options, NULL, &gallery));
    memset(points, 0, sizeof points);
    memset(classes, 0, sizeof classes);
    be_rerank_input probes = {
        sizeof probes, BE_INPUT_FEATURES, NULL, 2, 1, .values = (float[]){12, -1}};
    ASSERT_OK(be_gallery_rank(gallery, &probes, (uint32_t[]){1, 1}, NULL, &result));
    ck_assert(result->probes == 2 && result->items == 4 && result->length == 4);
    ck_assert_double_eq_tol(result->after.map, (1 + (1.0 / 3 + 2.0 / 4) / 2) / 2, 1e-9);
    ck_assert_float_eq(result->distances[3], 1);
    ASSERT_OK(be_probe_lists_write(result, NULL, 3, "lists.csv"));
    expect_in_file("lists.csv", "3,2,1\n0,1,2\n");
    ASSERT_OK(be_probe_lists_write_distances(result, "distances"));
    expect_in_file("distances", " 1\n");
    ASSERT_REFUSED(be_probe_lists_write(NULL, NULL, 0, "lists"));
    ASSERT_REFUSED(be_probe_lists_write_distances(result, NULL));
    be_probe_lists_destroy(result);

    probes.items = 1;
    probes.columns = 2;
    ck_assert_int_eq(be_gallery_rank(gallery, &probes, NULL, NULL, &result), BE_ERROR_INPUT);
    probes.kind = BE_INPUT_DISTANCES;
    ck_assert_int_eq(be_gallery_rank(gallery, &probes, NULL, NULL, &result), BE_ERROR_INPUT);
    ASSERT_REFUSED(be_gallery_rank(NULL, &probes, NULL, NULL, &result));
    ASSERT_REFUSED(be_gallery_rank(gallery, NULL, NULL, NULL, &result));
    be_gallery_destroy(gallery);
    ASSERT_REFUSED(be_gallery_create(NULL, &options, NULL, &gallery));
    options.jaccard_weight = 1.5;
    ASSERT_REFUSED(be_gallery_create(&input, &options, NULL, &gallery));
}
END_TEST

START_TEST(probes_and_their_classes_are_read_by_the_names_of_a_collection) {
    write_text("classes", "a:red\nb:blue\n");
    write_text("matrix", "0 1\n1 0\n");
    write_text("probes", "b,a\n0.5,2\n1,1\n3,1\n");
    write_text("truth", "blue\ngreen\nred\n");
    be_collection *collection, *truth;
    be_rerank_input *input, *probes;
    be_samples_recipe table = {.size = sizeof table, .path = "matrix"};
    ASSERT_OK(be_collection_read(NULL, "classes", &collection));
    ASSERT_OK(be_rerank_input_read(&table, BE_INPUT_DISTANCES, collection, NULL, &input));
    table.path = "probes";
    ASSERT_OK(be_probes_read(&table, input, collection, &probes));
    ck_assert(probes->kind == BE_INPUT_DISTANCES && probes->items == 3 && probes->values[0] == 2);
    ASSERT_OK(be_probe_classes_read("truth", probes, collection, &truth));
    ck_assert(truth->classes[0] == collection->classes[1] && truth->classes[1] >= 2 &&
              truth->classes[2] == collection->classes[0]);
    be_collection_destroy(truth);
    ASSERT_REFUSED(be_probe_classes_read("truth", probes, NULL, &truth));
    be_rerank_input_destroy(probes);
    ASSERT_REFUSED(be_probes_read(&table, NULL, NULL, &probes));
    be_rerank_input_destroy(input);
    be_collection_destroy(collection);
}
END_TEST

START_TEST(reranking_refuses_null) {
    be_reranking *result;
    ASSERT_REFUSED(be_rerank(NULL, 1, &AS_IT_IS, NULL, &result));
    ASSERT_REFUSED(be_rerank(INPUTS, 2, &AS_IT_IS, NULL, &result));
    ASSERT_REFUSED(be_rerank(INPUTS, 1, NULL, NULL, &result));
    ASSERT_REFUSED(be_rerank(INPUTS, 1, &AS_IT_IS, NULL, NULL));
    ASSERT_REFUSED(be_collection_read(NULL, NULL, NULL));
    write_text("matrix", "0 1\n1 0\n");
    be_samples_recipe table = {.size = sizeof table, .path = "matrix"};
    be_rerank_input *input;
    ASSERT_REFUSED(be_rerank_input_read(NULL, BE_INPUT_AUTO, NULL, NULL, &input));
    ASSERT_REFUSED(be_rerank_input_read(&table, BE_INPUT_AUTO, NULL, NULL, NULL));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_png_reads_back_as_it_was_written);
    tcase_add_test(tests, files_are_compared_by_the_overlap_of_their_colours);
    tcase_add_test(tests, a_comparison_scores_any_pair_without_matrices);
    tcase_add_test(tests, features_refuse_null);
    tcase_add_test(tests, a_device_is_opened_by_its_name);
    tcase_add_test(tests, texture_refuses_null_and_offsets_that_it_lacks);
    tcase_add_test(tests, values_in_memory_are_told_apart_as_a_file_would_be);
    tcase_add_test(tests, a_ranking_is_read_and_written);
    tcase_add_test(tests, lists_are_read_by_the_names_of_a_collection_even_in_latin_1);
    tcase_add_test(tests, a_gallery_outlives_its_arrays_and_ranks_probes);
    tcase_add_test(tests, probes_and_their_classes_are_read_by_the_names_of_a_collection);
    tcase_add_test(tests, reranking_refuses_null);
}
