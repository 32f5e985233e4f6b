/* The 16-bit gather and scatter of every instruction set give the reference's very bits. */
#include "kernels/fixed_point.h"
#include "kernels/integer_rows.h"
#include "support.h"

#include <math.h>

enum { LINE = 2 * BE_INTEGER_UNIT, MOST_LINES = 28, STRIDE = (MOST_LINES + 1) * LINE };
enum { ROWS = 9, OPS = 3 };

static void fill(int16_t *values, size_t count, int largest, be_random *random) {
    for (size_t i = 0; i < count; i++)
        values[i] = (int16_t)((int)be_random_below(random, 2 * (uint64_t)largest + 1) - largest);
}

static be_matrix matrix_of(int16_t *values, size_t rows, size_t columns, size_t stride) {
    return (be_matrix){(void *)values, rows, columns / 2, stride / 2};
}

/* The operations' vectors are the rows past the matrix. */
static bool apply_all(size_t isa, int16_t *values, size_t columns, int guard_bits) {
    static const uint32_t ROW_LIST[] = {0, 2, 3, 5, 8, 1, 2, 8};
    static const float WEIGHTS[] = {1, 0.3F, 0.0007F, 0, 0.81F, 0.05F, 0.5F, 0.013F};
    float scale = 0.49F / (float)(1 << guard_bits);
    be_matrix matrix = matrix_of(values, ROWS, columns, STRIDE);
    be_sparse_op ops[OPS] = {{ROW_LIST, WEIGHTS, 5, NULL, scale, 0},
                             {ROW_LIST, WEIGHTS, 0, NULL, scale, 0},
                             {ROW_LIST + 5, WEIGHTS + 5, 3, NULL, -scale, 0}};
    for (size_t op = 0; op < OPS; op++)
        ops[op].dense = (void *)(values + (ROWS + op) * STRIDE);
    be_integer_kernels_of(isa)->gather(&matrix, ops, OPS);
    return be_integer_kernels_of(isa)->scatter(&matrix, ops, OPS,
                                               (be_rounding){guard_bits, (uint32_t)columns << 20});
}

START_TEST(every_width_matches_the_reference_with_and_without_saturation) {
    static int16_t got[(ROWS + OPS) * STRIDE], expected[BE_COUNT(got)];
    be_random random = be_random_stream(1, 0);
    for (size_t isa = 1; be_kernels_available(isa); isa++) {
        for (size_t trial = 0; trial < 2 * (size_t)MOST_LINES; trial++) {
            size_t columns = (trial / 2 + 1) * LINE;
            int guard_bits = trial % 2 ? 0 : (int)(trial / 2 % (BE_MOST_GUARD_BITS + 1));
            fill(got, BE_COUNT(got), trial % 2 ? INT16_MAX : 3000, &random);
            memcpy(expected, got, sizeof got);
            ck_assert(apply_all(isa, got, columns, guard_bits) == !(trial % 2));
            ck_assert(apply_all(0, expected, columns, guard_bits) == !(trial % 2));
            ASSERT_SAME_BYTES(got, expected, sizeof got);
        }
    }
}
END_TEST

START_TEST(one_value_at_either_end_is_reported) {
    for (size_t isa = 0; be_kernels_available(isa); isa++) {
        for (size_t trial = 0; trial < 2 * (size_t)LINE; trial++) {
            int16_t row[LINE] = {0}, dense[LINE] = {0}, sign = trial % 2 ? 1 : -1;
            row[trial / 2] = (int16_t)(sign * 32700);
            dense[trial / 2] = (int16_t)(sign * 100);
            be_matrix matrix = matrix_of(row, 1, LINE, LINE);
            be_sparse_op op = {(uint32_t[]){0}, (float[]){1}, 1, (void *)dense, 0.25F, 0};
            ck_assert(be_integer_kernels_of(isa)->scatter(&matrix, &op, 1, (be_rounding){0}));
            ck_assert(row[trial / 2] == sign * 32750);
            ck_assert(!be_integer_kernels_of(isa)->scatter(&matrix, &op, 1, (be_rounding){0}));
            ck_assert(row[trial / 2] == (sign > 0 ? INT16_MAX : INT16_MIN));
        }
    }
}
END_TEST

START_TEST(a_sum_is_right_and_small_steps_count_on_average) {
    int16_t rows[2][LINE] = {{1000, -400}, {200, 40}}, dense[LINE] = {7};
    be_matrix matrix = matrix_of(rows[0], 2, LINE, LINE);
    be_sparse_op op = {(uint32_t[]){0, 1}, (float[]){0.5F, 1}, 2, (void *)dense, 0x1p-12F, 0};
    be_integer_kernels_of(0)->gather(&matrix, &op, 1);
    ck_assert(dense[0] == 7 + 700 / 2 && dense[1] == -160 / 2 && dense[2] == 0);
    /* No step reaches a fifth of a unit, and 2,048 of them add the weighted vector once. */
    for (uint32_t step = 0; step < 2048; step++)
        be_integer_kernels_of(0)->scatter(&matrix, &op, 1, (be_rounding){10, step << 21});
    ck_assert(abs(rows[1][0] - (200 + 357)) <= 2 && abs(rows[1][1] - (40 - 80)) <= 2);
    ck_assert(abs(rows[0][1] - (-400 - 40)) <= 2 && rows[0][2] == 0);
}
END_TEST

/* Many operations that share their rows are walked in bands. */
START_TEST(walking_in_bands_changes_no_bit) {
    enum { TALL = 4001, MANY = 80 };
    static uint32_t lists[MANY][TALL];
    static float weights[TALL];
    static int16_t got[(TALL + MANY) * LINE], expected[BE_COUNT(got)];
    be_random random = be_random_stream(2, 0);
    be_sparse_op ops[MANY];
    for (size_t op = 0; op < MANY; op++) {
        ops[op] = (be_sparse_op){.rows = lists[op], .weights = weights, .scale = 0.07F};
        for (uint32_t row = 0; row < TALL; row++) {
            weights[row] = (float)(row % 97) / 1000;
            if (be_random_below(&random, 500) < op)
                lists[op][ops[op].count++] = row;
        }
    }
    for (size_t isa = 1; be_kernels_available(isa); isa++) {
        fill(got, BE_COUNT(got), 3000, &random);
        memcpy(expected, got, sizeof got);
        for (size_t side = 0; side < 2; side++) {
            int16_t *values = side ? got : expected;
            be_matrix matrix = matrix_of(values, TALL, LINE, LINE);
            for (size_t op = 0; op < MANY; op++)
                ops[op].dense = (void *)(values + (TALL + op) * LINE);
            be_integer_kernels_of(side * isa)->gather(&matrix, ops, MANY);
            be_integer_kernels_of(side * isa)->scatter(&matrix, ops, MANY, (be_rounding){2, 99});
        }
        ASSERT_SAME_BYTES(got, expected, sizeof got);
    }
}
END_TEST

START_TEST(floats_round_to_the_nearest_and_say_if_they_are_clipped) {
    int16_t fixed[4];
    float back[4];
    ck_assert(be_to_fixed(fixed, (float[]){0.26F, -0.13F, 8191.75F, -8192}, 4, 2));
    be_from_fixed(back, fixed, 4, 2);
    ck_assert(back[0] == 0.25F && back[1] == -0.25F && back[2] == 8191.75F && back[3] == -8192);
    ck_assert(!be_to_fixed(fixed, (float[]){8192, -1e30F}, 2, 2));
    ck_assert(fixed[0] == INT16_MAX && fixed[1] == INT16_MIN);
    ck_assert(!be_to_fixed(fixed, (float[]){NAN}, 1, 2));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_width_matches_the_reference_with_and_without_saturation);
    tcase_add_test(tests, one_value_at_either_end_is_reported);
    tcase_add_test(tests, a_sum_is_right_and_small_steps_count_on_average);
    tcase_add_test(tests, walking_in_bands_changes_no_bit);
    tcase_add_test(tests, floats_round_to_the_nearest_and_say_if_they_are_clipped);
}
