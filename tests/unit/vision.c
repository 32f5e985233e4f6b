/* Histograms of gradients, and the detector on drawn faces. */
#include "eyes/coarse_map.h"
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
static be_face draw_face(const be_image *image, size_t number, be_point middle, double distance,
                         double degrees) {
    static const double SHAPES[][5] = {
        {0, 0.4, 1.15, 1.6, 0.7},     {-0.5, 0, 0.22, 0.1, 0.95}, {0.5, 0, 0.22, 0.1, 0.95},
        {-0.5, 0, 0.09, 0.09, 0.1},   {0.5, 0, 0.09, 0.09, 0.1},  {-0.5, -0.28, 0.3, 0.04, 0.3},
        {0.5, -0.28, 0.3, 0.04, 0.3}, {0, 0.55, 0.15, 0.12, 0.5}, {0, 1.05, 0.4, 0.07, 0.3}};
    double cosine = cos(degrees * M_PI / 180), sine = sin(degrees * M_PI / 180);
    for (size_t y = 0; y < image->height; y++) {
        for (size_t x = 0; x < image->width; x++) {
            double dx = ((double)x - middle.x) / distance, dy = ((double)y - middle.y) / distance;
            double across = dx * cosine + dy * sine, down = dy * cosine - dx * sine;
            for (size_t s = 0; s < BE_COUNT(SHAPES) && fabs(dx) < 2.5 && fabs(dy) < 2.5; s++)
                if (hypot((across - SHAPES[s][0]) / SHAPES[s][2],
                          (down - SHAPES[s][1]) / SHAPES[s][3]) < 1)
                    ((float *)image->pixels)[y * image->width + x] = (float)SHAPES[s][4];
        }
    }
    be_point half = {cosine * distance / 2, sine * distance / 2};
    return (be_face){
        number, {middle.x - half.x, middle.y - half.y}, {middle.x + half.x, middle.y + half.y}};
}

/* A quarter turn and a mirror move whole pixels, so both ways must agree to rounding. */
START_TEST(a_turned_or_mirrored_vector_equals_that_of_a_turned_or_mirrored_patch) {
    be_image image = make_image(64, 64);
    be_random random = be_random_stream(2, 0);
    for (size_t i = 0; i < image.width * image.height; i++)
        ((float *)image.pixels)[i] = (float)be_random_unit(&random);
    be_pyramid pyramid = {0};
    ASSERT_OK(be_pyramid_create(&pyramid, &image));
    float plain[BE_GRADIENT_FEATURES], moved[BE_GRADIENT_FEATURES], cut[BE_GRADIENT_FEATURES];
    be_frame frame = be_frame_make((be_point){32, 32}, 1, 0), other = be_frame_mirror(frame);
    ASSERT_OK(be_cut_vector(&pyramid, &frame, 0, NULL, plain));
    ASSERT_OK(be_cut_vector(&pyramid, &other, 0, NULL, cut));
    be_mirror_window(plain, moved);
    ck_assert_float_lt(be_vector_squared_distance(moved, cut, BE_GRADIENT_FEATURES), 1e-7F);
    for (int quarters = -2; quarters <= 2; quarters++) {
        be_coarse_map upright, turned;
        other = be_frame_make(frame.centre, 1, quarters * M_PI_2);
        ASSERT_OK(be_coarse_map_cut(&upright, &pyramid, &frame, 1, 1));
        ASSERT_OK(be_coarse_map_cut(&turned, &pyramid, &other, 1, 1));
        be_coarse_map_read(&upright, (be_point){0, 0}, quarters * M_PI_2, moved);
        be_coarse_map_read(&turned, (be_point){0, 0}, 0, cut);
        ck_assert_float_lt(be_vector_squared_distance(moved, cut, BE_GRADIENT_FEATURES), 1e-4F);
        ck_assert_float_eq_tol(be_vector_dot(cut, cut, BE_GRADIENT_FEATURES) / turned.energies[0],
                               1, 1e-4F);
        free(upright.cells);
        free(turned.cells);
    }
    be_pyramid_free(&pyramid);
    free(image.pixels);
}
END_TEST

START_TEST(faces_are_found_at_any_place_size_and_tilt_and_only_there) {
    be_image small = make_image(170, 200), large = make_image(900, 640), empty = make_image(1, 1);
    be_face face = draw_face(&small, 0, (be_point){85, 80}, 52, 0), others[4];
    be_faces faces = {sizeof faces, 1, 1, &face, (const be_image *[]){&small}, NULL};
    be_eye_options own = {
        .size = sizeof own, .prototypes = 8, .eye_crops = 300, .other_crops = 600};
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
    /* The smallest lies on the seam of four tiles. */
    others[0] = draw_face(&large, 0, (be_point){334, 329}, 16, 0);
    others[1] = draw_face(&large, 0, (be_point){680, 200}, 150, 0);
    others[2] = draw_face(&large, 0, (be_point){120, 480}, 44, -29);
    others[3] = draw_face(&large, 0, (be_point){130, 120}, 44, 75);
    faces = (be_faces){sizeof faces, 4, 1, others, (const be_image *[]){&large}, NULL};
    const struct {
        double least, most, tilt;
        const char *found;
    } searches[] = {{0, 0, 0, "yyyn"}, {30, 60, 90, "nnyy"}};
    for (size_t s = 0; s < BE_COUNT(searches); s++) {
        double errors[4];
        detect = (be_detect_options){sizeof detect, 0, searches[s].least, searches[s].most,
                                     searches[s].tilt};
        ASSERT_OK(be_eyes_measure(model, NULL, &faces, &detect, errors));
        for (size_t i = 0; i < 4; i++)
            ck_assert_msg(searches[s].found[i] == 'y' ? errors[i] < 0.08 : errors[i] > 0.25,
                          "search %zu, face %zu: %g", s, i, errors[i]);
    }
    detect.most_tilt = 181;
    ASSERT_FAILS(be_eyes_detect(model, NULL, &small, &detect, &pairs, &count), BE_ERROR_ARGUMENT,
                 "the most tilt");
    be_eye_model_destroy(model);
    free(small.pixels);
    free(large.pixels);
    free(empty.pixels);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_ramp_falls_in_its_direction_and_a_flat_image_in_none);
    tcase_add_test(tests, a_window_of_a_shared_map_equals_one_cut_alone);
    tcase_add_test(tests, a_turned_or_mirrored_vector_equals_that_of_a_turned_or_mirrored_patch);
    tcase_add_test(tests, faces_are_found_at_any_place_size_and_tilt_and_only_there);
}
