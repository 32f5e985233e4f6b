/* The kernels of light loops against their references, at every awkward length. */
#include "kernels/kernels.h"
#include "kernels/nibbles.h"
#include "support.h"

#include <math.h>

enum { ROWS = 24, LONGEST = 160, MOST_OTHERS = 11 };

/* The kernel under test works on one, and the reference on the other. */
static float ours[ROWS][LONGEST], theirs[ROWS][LONGEST];

static void refill(void) {
    be_random random = be_random_stream(1, 0);
    for (size_t row = 0; row < ROWS; row++)
        for (size_t i = 0; i < LONGEST; i++)
            ours[row][i] = theirs[row][i] = (float)be_random_unit(&random) - 0.5F;
}

static bool are_close(const float *a, const float *b, size_t count) {
    bool close = true;
    for (size_t i = 0; i < count; i++)
        close &= fabsf(a[i] - b[i]) < 2e-5F;
    return close;
}

static void expect_agreement(const be_kernels *kernels, bool results_agree, size_t length) {
    if (!results_agree || !are_close(&ours[0][0], &theirs[0][0], sizeof ours / sizeof(float)))
        ck_abort_msg("%s at length %zu", kernels->name, length);
}

static void check_many(const be_kernels *kernels, size_t count, size_t length) {
    const be_kernels *const sides[] = {kernels, &be_kernels_reference};
    float results[2][MOST_OTHERS + 1] = {{0}};
    refill();
    for (size_t side = 0; side < 2; side++) {
        float(*rows)[LONGEST] = side ? theirs : ours, *others[MOST_OTHERS];
        for (size_t i = 0; i < count; i++)
            others[i] = rows[1 + i % 7]; /* A row may come twice. */
        sides[side]->sigmoids(rows[0], others, count, length, results[side]);
        sides[side]->cross_add_many(rows[0], others, results[side], count, length);
        sides[side]->cross_add(rows[20], rows[21], 0.9F, 0.3F, length);
    }
    expect_agreement(kernels, are_close(results[0], results[1], MOST_OTHERS + 1), length);
}

START_TEST(rows_step_as_the_reference_does) {
    for (size_t k = 1; be_kernels_available(k); k++)
        for (size_t length = 1; length < LONGEST; length += length < 40 ? 1 : 8)
            check_many(be_kernels_available(k), 1 + length % MOST_OTHERS, length);
}
END_TEST

START_TEST(a_sigmoid_is_right_far_into_its_tails) {
    for (size_t k = 0; be_kernels_available(k); k++) {
        for (int step = -400; step <= 400; step++) {
            float x = (float)(step * abs(step)) / 1000, one = 1, got;
            be_kernels_available(k)->sigmoids(&x, (float *[]){&one}, 1, 1, &got);
            double expected = 1 / (1 + exp(-(double)x));
            if (!(fabs(got - expected) < 1e-5 * expected + 1e-25))
                ck_abort_msg("%s gives %g at %g", be_kernels_available(k)->name, got, x);
        }
    }
}
END_TEST

START_TEST(a_cell_steps_before_the_next_is_multiplied) {
    const be_cell cells[BE_LOOKAHEAD + 1] = {{{1, 2}, 0}, {{1, 3}, 0}};
    for (size_t k = 1; be_kernels_available(k); k++) {
        for (size_t length = BE_DENSE_UNIT; length <= LONGEST; length += BE_DENSE_UNIT) {
            refill();
            be_view view = {.tables = {{.stride = length, .values = &ours[0][0]},
                                       {.stride = length, .values = &ours[12][0]}}};
            float got = be_kernels_available(k)->step_cell(&view, cells, 0.9F, 0.3F);
            view.tables[0].values = &theirs[0][0];
            view.tables[1].values = &theirs[12][0];
            float expected = be_kernels_reference.step_cell(&view, cells, 0.9F, 0.3F);
            expect_agreement(be_kernels_available(k), are_close(&got, &expected, 1), length);
        }
    }
}
END_TEST

START_TEST(rows_combine_as_the_reference_does) {
    enum { USED_ROWS = 19, MOST = 18 };
    for (size_t k = 1; be_kernels_available(k); k++) {
        for (size_t length = BE_DENSE_UNIT; length <= LONGEST; length += BE_DENSE_UNIT) {
            refill();
            const float *weights[MOST];
            for (size_t i = 0; i < MOST; i++)
                weights[i] = theirs[i] + i;
            float got[(MOST + 1) * LONGEST] = {1}, expected[(MOST + 1) * LONGEST] = {1};
            be_matrix matrix = {ours[0], USED_ROWS, length, LONGEST};
            size_t count = MOST - length / BE_DENSE_UNIT % 4;
            be_kernels_available(k)->combine(&matrix, weights, count, got);
            be_kernels_reference.combine(&matrix, weights, count, expected);
            expect_agreement(be_kernels_available(k), are_close(got, expected, BE_COUNT(got)),
                             length);
        }
    }
}
END_TEST

START_TEST(an_unfused_gather_has_the_references_bits) {
    static const uint32_t WORDS[] = {0, 2, 3, 5}, PLACES[] = {9, 0, 0, 4, 0, 30};
    refill();
    float expected[BE_DENSE_UNIT] = {1};
    be_kernels_reference.gather_unfused(&ours[0][0], PLACES,
                                        &(be_sparse_op){WORDS, ours[9], 4, expected, 0.7F, 0});
    for (size_t k = 1; be_kernels_available(k); k++) {
        float got[BE_DENSE_UNIT] = {1};
        be_kernels_available(k)->gather_unfused(&ours[0][0], PLACES,
                                                &(be_sparse_op){WORDS, ours[9], 4, got, 0.7F, 0});
        ASSERT_SAME_BYTES(got, expected, sizeof got);
    }
}
END_TEST

START_TEST(the_first_least_is_found_among_either_sign) {
    for (size_t k = 0; be_kernels_available(k); k++) {
        for (size_t count = 1; count < 70; count++) {
            refill();
            ours[0][count * 2 / 3] = ours[0][count - 1] = count % 2 ? -1 : -0.51F;
            ours[0][count] = -2;
            ck_assert_uint_eq(be_kernels_available(k)->argmin(ours[0], count), count * 2 / 3);
        }
    }
}
END_TEST

START_TEST(nibbles_are_weighed_as_the_reference_does) {
    enum { BLOCKS = 7, WORDS = 9, SUMS = BLOCKS * BE_NIBBLE_ROWS };
    uint16_t codes[SUMS * WORDS], sums[2][SUMS];
    be_random random = be_random_stream(2, 0);
    for (size_t i = 0; i < BE_COUNT(codes); i++)
        codes[i] = (uint16_t)(65536 * be_random_unit(&random));
    for (size_t k = 1; be_kernels_available(k); k++)
        for (size_t blocks = 1; blocks <= BLOCKS; blocks++) {
            memset(sums, 0, sizeof sums);
            be_nibble_kernels_for(k)->weigh(codes, WORDS - blocks, codes + 5, blocks, sums[0]);
            be_nibble_kernels_reference.weigh(codes, WORDS - blocks, codes + 5, blocks, sums[1]);
            ASSERT_SAME_BYTES(sums[0], sums[1], sizeof sums[0]);
        }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, nibbles_are_weighed_as_the_reference_does);
    tcase_add_test(tests, rows_step_as_the_reference_does);
    tcase_add_test(tests, a_sigmoid_is_right_far_into_its_tails);
    tcase_add_test(tests, a_cell_steps_before_the_next_is_multiplied);
    tcase_add_test(tests, rows_combine_as_the_reference_does);
    tcase_add_test(tests, an_unfused_gather_has_the_references_bits);
    tcase_add_test(tests, the_first_least_is_found_among_either_sign);
}
