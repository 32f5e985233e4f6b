/* Sliding windows against matrices built anew, and the two forms of a matrix. */
#include "support.h"

#include <math.h>

static be_image make_image(size_t width, size_t height, be_random *random) {
    uint8_t *pixels = malloc(width * height);
    size_t spread = 1 + be_random_below(random, 255);
    for (size_t i = 0; i < width * height; i++)
        pixels[i] =
            (uint8_t)(be_random_below(random, 12) ? 1 + be_random_below(random, spread) : 0);
    return (be_image){sizeof(be_image), width, height, 1, BE_DEPTH_8, pixels};
}

static be_texture_options draw_options(be_random *random, be_offset offsets[3]) {
    be_texture_options options;
    be_texture_options_init(&options, sizeof options);
    options.features = "all";
    options.window = 3 + be_random_below(random, be_random_below(random, 8) ? 14 : 254);
    options.levels = 2 + be_random_below(random, be_random_below(random, 4) ? 30 : 255);
    options.rule = (be_offset_rule)be_random_below(random, 3);
    options.directed = be_random_below(random, 2);
    options.levels_from_one = be_random_below(random, 2);
    options.no_data = be_random_below(random, 2) ? 0 : NAN;
    options.offsets = offsets;
    options.offset_count = options.window > 16 ? 1 : 1 + be_random_below(random, 3);
    for (size_t i = 0; i < options.offset_count; i++) {
        offsets[i].dx = (int)be_random_below(random, 5) - 2;
        offsets[i].dy = offsets[i].dx ? (int)be_random_below(random, 5) - 2 : 1;
    }
    return options;
}

static void check_window(const be_texture_source *source, const be_texture_options *options,
                         const be_texture_result *maps, size_t x, size_t y) {
    size_t before = options->window / 2, after = options->window - before;
    be_region region = {x - be_min(x, before), y - be_min(y, before), 0, 0};
    region.width = be_min(x + after, maps->width) - region.left;
    region.height = be_min(y + after, maps->height) - region.top;
    be_cooccurrence *matrices;
    be_texture_result *rebuilt;
    ASSERT_OK(be_cooccurrence_create(options, &matrices));
    ASSERT_OK(be_cooccurrence_add(matrices, source, &region, NULL));
    ASSERT_OK(be_cooccurrence_features(matrices, &rebuilt));
    bool is_missing = ((uint8_t *)source->image->pixels)[y * maps->width + x] == options->no_data;
    for (size_t c = 0; c < maps->channels; c++) {
        float got = maps->values[(c * maps->height + y) * maps->width + x];
        float expected = is_missing ? NAN : rebuilt->values[c];
        if (isnan(expected) ? !isnan(got)
                            : !(fabsf(got - expected) <= 1e-4F * (1 + fabsf(expected))))
            ck_abort_msg("%s at %zu,%zu is %g, not %g: %s", maps->names[c], x, y, (double)got,
                         (double)expected, maps->description);
    }
    be_texture_result_destroy(rebuilt);
    be_cooccurrence_destroy(matrices);
}

/* Wide and tall images cross the seams of tiles and of strips. */
START_TEST(sliding_equals_rebuilding) {
    be_random random = be_random_stream((uint64_t)_i, 0);
    be_offset offsets[3];
    be_texture_options options = draw_options(&random, offsets);
    size_t width = _i % 3 == 0 ? 600 : 1 + be_random_below(&random, 12);
    size_t height = _i % 3 == 1 ? 2200 : 1 + be_random_below(&random, 12);
    be_image image = make_image(width, height, &random);
    be_texture_source source = {sizeof source, .image = &image};
    be_texture_result *maps, *shared;
    be_team *team;
    ASSERT_OK(be_team_create(BE_BACKEND_TBB, 3, &team));
    ASSERT_OK(be_texture_maps(&source, &options, NULL, NULL, NULL, &maps));
    ASSERT_OK(be_texture_maps(&source, &options, team, NULL, NULL, &shared));
    ASSERT_SAME_BYTES(maps->values, shared->values,
                      width * height * maps->channels * sizeof(float));
    static const size_t PLACES[] = {0, 1, 31, 32, 255, 256, 1023, 1024, 1025, 2048, SIZE_MAX};
    for (size_t i = 0; i < BE_COUNT(PLACES); i++) {
        check_window(&source, &options, maps, be_min(PLACES[i], width - 1),
                     be_min(PLACES[i], height - 1));
        check_window(&source, &options, maps, be_random_below(&random, width),
                     be_random_below(&random, height));
    }
    be_texture_result_destroy(maps);
    be_texture_result_destroy(shared);
    be_team_destroy(team);
    free(image.pixels);
}
END_TEST

START_TEST(a_flat_window_gives_no_nan) {
    static const float FLAT[9 * 9] = {0};
    be_image image = {sizeof image, 9, 9, 1, BE_DEPTH_FLOAT, (void *)FLAT};
    be_texture_options options;
    be_texture_options_init(&options, sizeof options);
    options.features = "correlation,imc1,imc2,entropy,all";
    options.directed = _i;
    be_texture_result *maps;
    ASSERT_OK(be_texture_maps(&(be_texture_source){sizeof(be_texture_source), .image = &image},
                              &options, NULL, NULL, NULL, &maps));
    for (size_t i = 0; i < maps->channels * BE_COUNT(FLAT); i++) {
        ck_assert_float_finite(maps->values[i]);
        if (i < 4 * BE_COUNT(FLAT))
            ck_assert_float_eq(maps->values[i], i < BE_COUNT(FLAT));
    }
    be_texture_result_destroy(maps);
}
END_TEST

START_TEST(both_forms_give_haralicks_matrices) {
    static const uint8_t PIXELS[] = {0, 0, 1, 1, 0, 0, 1, 1, 0, 2, 2, 2, 2, 2, 3, 3};
    static const char *const EXPECTED[] = {"4210240010610012", "4100122002410010",
                                           "6020042022220020", "2130121031020020"};
    be_image image = {sizeof image, 4, 4, 1, BE_DEPTH_8, (void *)PIXELS};
    be_texture_options options;
    be_texture_options_init(&options, sizeof options);
    options.levels = 4;
    options.low = 0;
    options.high = 3;
    be_cooccurrence *matrices;
    ASSERT_OK(be_cooccurrence_create(&options, &matrices));
    ASSERT_OK(be_cooccurrence_add(
        matrices, &(be_texture_source){sizeof(be_texture_source), .image = &image}, NULL, NULL));
    for (size_t offset = 0; offset < BE_COUNT(EXPECTED); offset++) {
        uint64_t dense[16], scattered[16] = {0};
        be_matrix_entry entries[16];
        be_cooccurrence_dense(matrices, offset, dense);
        size_t count = be_cooccurrence_sparse(matrices, offset, entries, 16);
        ck_assert_uint_eq(be_cooccurrence_sparse(matrices, offset, NULL, 0), count);
        for (size_t i = 0; i < count; i++) {
            ck_assert_uint_gt(entries[i].count, 0);
            scattered[entries[i].row * 4 + entries[i].column] += entries[i].count;
        }
        for (size_t i = 0; i < 16; i++)
            ck_assert_uint_eq(dense[i], (uint64_t)(EXPECTED[offset][i] - '0'));
        ASSERT_SAME_BYTES(scattered, dense, sizeof dense);
    }
    be_cooccurrence_destroy(matrices);
}
END_TEST

START_TEST(colours_are_counted_exactly) {
    enum { WIDTH = 211, HEIGHT = 97 };
    static uint8_t pixels[WIDTH * HEIGHT * 3];
    be_random random = be_random_stream(5, 0);
    size_t bins = (size_t)_i;
    uint64_t got[125], expected[125] = {0};
    for (size_t i = 0; i < sizeof pixels; i++) /* The flat third fills the kernel's counters. */
        pixels[i] = i < sizeof pixels / 3 ? 200 : (uint8_t)be_random_next(&random);
    for (const uint8_t *at = pixels; at < pixels + sizeof pixels; at += 3)
        expected[(at[0] * bins / 256 * bins + at[1] * bins / 256) * bins + at[2] * bins / 256]++;
    const be_image *image = &(be_image){.size = sizeof *image,
                                        .width = WIDTH,
                                        .height = HEIGHT,
                                        .channels = 3,
                                        .depth = BE_DEPTH_8,
                                        .pixels = pixels};
    be_color_options options = {.size = sizeof options, .bins = bins};
    ASSERT_OK(be_color_histograms(&image, 1, &options, NULL, got));
    ASSERT_SAME_BYTES(got, expected, bins * bins * bins * sizeof *got);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, colours_are_counted_exactly, 2, 6);
    tcase_add_loop_test(tests, sliding_equals_rebuilding, 0, 36);
    tcase_add_loop_test(tests, a_flat_window_gives_no_nan, 0, 2);
    tcase_add_test(tests, both_forms_give_haralicks_matrices);
}
