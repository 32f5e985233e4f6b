/* Histograms of gradients, and the detector on drawn faces. */
#include "features/gradient.h"
#include "support.h"

#include <math.h>

static be_image make_image(size_t width, size_t height) {
    return (be_image){
        sizeof(be_image), width, height, 1, BE_DEPTH_FLOAT, calloc(width * height, sizeof(float))};
}

START_TEST(a_ramp_falls_in_its_direction_and_a_flat_image_in_none) {
    be_image image = make_image(48, 48);
    float *pixels = image.pixels, features[BE_GRADIENT_FEATURES];
    ASSERT_OK(be_gradient_features((const be_image *[]){&image}, 1, NULL, NULL, features));
    ck_assert_float_eq(be_vector_dot(features, features, BE_GRADIENT_FEATURES), 0);
    for (size_t direction = 0; direction < BE_DIRECTIONS; direction++) {
        double angle = M_PI_4 * (double)direction;
        for (size_t y = 0; y < 48; y++)
            for (size_t x = 0; x < 48; x++)
                pixels[y * 48 + x] =
                    (float)pow(100 + (double)x * cos(angle) + (double)y * sin(angle), 2);
        ASSERT_OK(be_gradient_features((const be_image *[]){&image}, 1, NULL, NULL, features));
        ck_assert_float_eq_tol(be_vector_dot(features, features, BE_GRADIENT_FEATURES), 1, 1e-5F);
        for (size_t d = 0; d < BE_DIRECTIONS; d++)
            ck_assert_float_eq_tol(features[27UL * BE_DIRECTIONS + d], d == direction ? 0.13F : 0,
                                   0.01F);
    }
    free(pixels);
}
END_TEST

START_TEST(a_window_of_a_shared_map_equals_one_cut_alone) {
    be_image image = make_image(150, 120);
    be_random random = be_random_stream(1, 0);
    for (size_t i = 0; i < image.width * image.height; i++)
        ((float *)image.pixels)[i] = (float)be_random_unit(&random);
    be_pyramid pyramid = {0};
    be_cell_map map;
    ASSERT_OK(be_pyramid_create(&pyramid, &image));
    be_frame frame = be_frame_make((be_point){70, 61}, 1.25, 0);
    ASSERT_OK(be_cell_map_cut(&map, &pyramid, &frame, 9, 5));
    float shared[BE_GRADIENT_FEATURES], alone[BE_GRADIENT_FEATURES];
    be_cell_map_vector(&map, 7, 1, shared);
    frame = be_frame_make((be_point){70 + 3 * 3 * 1.25, 61 - 3 * 1.25}, 1.25, 1e-12);
    ASSERT_OK(be_cut_vector(&pyramid, &frame, 0, NULL, alone));
    ck_assert_float_lt(be_vector_squared_distance(shared, alone, BE_GRADIENT_FEATURES), 1e-7F);
    free(map.cells);
    be_pyramid_free(&pyramid);
    free(image.pixels);
}
END_TEST

/* In eye distances from the midpoint of the eyes: centre, half axes and grey. */
static be_face draw_face(const be_image *image, size_t number, be_point middle, double distance) {
    static const double SHAPES[][5] = {
        {0, 0.4, 1.15, 1.6, 0.7},     {-0.5, 0, 0.22, 0.1, 0.95}, {0.5, 0, 0.22, 0.1, 0.95},
        {-0.5, 0, 0.09, 0.09, 0.1},   {0.5, 0, 0.09, 0.09, 0.1},  {-0.5, -0.28, 0.3, 0.04, 0.3},
        {0.5, -0.28, 0.3, 0.04, 0.3}, {0, 0.55, 0.15, 0.12, 0.5}, {0, 1.05, 0.4, 0.07, 0.3}};
    for (size_t s = 0; s < BE_COUNT(SHAPES); s++)
        for (size_t y = 0; y < image->height; y++)
            for (size_t x = 0; x < image->width; x++)
                if (hypot((((double)x - middle.x) / distance - SHAPES[s][0]) / SHAPES[s][2],
                          (((double)y - middle.y) / distance - SHAPES[s][1]) / SHAPES[s][3]) < 1)
                    ((float *)image->pixels)[y * image->width + x] = (float)SHAPES[s][4];
    return (be_face){
        number, {middle.x - distance / 2, middle.y}, {middle.x + distance / 2, middle.y}};
}

START_TEST(faces_are_found_at_any_place_and_size_and_only_there) {
    be_image small = make_image(170, 200), large = make_image(900, 640), empty = make_image(1, 1);
    be_face face = draw_face(&small, 0, (be_point){85, 80}, 52), others[2];
    be_faces faces = {sizeof faces, 1, 1, &face, (const be_image *[]){&small}, NULL};
    be_eye_options own = {sizeof own, 8, 300, 600, NULL, NULL};
    be_options options = options_from("--epochs 3");
    be_eye_model *model;
    ASSERT_OK(be_eyes_train(&faces, &own, &options, &model));
    ASSERT_OK(be_eye_model_save(model, "model"));
    be_eye_model_destroy(model);
    ASSERT_OK(be_eye_model_open("model", &model));

    be_detect_options detect = {.size = sizeof detect};
    be_eye_pair *pairs;
    size_t count;
    for (int i = 0; i < 2; i++) {
        ASSERT_OK(be_eyes_detect(model, NULL, i ? &large : &empty, &detect, &pairs, &count));
        ck_assert_uint_eq(count, 0);
        be_eye_pairs_destroy(pairs);
    }
    /* The small one lies on the seam of two tiles. */
    others[0] = draw_face(&large, 0, (be_point){566, 550}, 31);
    others[1] = draw_face(&large, 0, (be_point){240, 230}, 190);
    faces = (be_faces){sizeof faces, 2, 1, others, (const be_image *[]){&large}, NULL};
    double errors[2];
    ASSERT_OK(be_eyes_measure(model, NULL, &faces, &detect, errors));
    ck_assert_msg(errors[0] < 0.06 && errors[1] < 0.06, "%g, %g", errors[0], errors[1]);
    detect.most_distance = 60;
    ASSERT_OK(be_eyes_measure(model, NULL, &faces, &detect, errors));
    ck_assert(errors[0] < 0.06 && errors[1] > 1);
    be_eye_model_destroy(model);
    free(small.pixels);
    free(large.pixels);
    free(empty.pixels);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_ramp_falls_in_its_direction_and_a_flat_image_in_none);
    tcase_add_test(tests, a_window_of_a_shared_map_equals_one_cut_alone);
    tcase_add_test(tests, faces_are_found_at_any_place_and_size_and_only_there);
}
