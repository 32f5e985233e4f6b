/* Every kernel table that this CPU can run, against the reference. */
#include "kernels/kernels.h"
#include "support.h"

#include <math.h>

enum { ROWS = 11, MOST_COLUMNS = 450, GUARD = 19, STRIDE = MOST_COLUMNS + GUARD, MOST_LISTED = 70 };
static const float TOLERANCE = 1e-4F;

typedef struct operands {
    float table[ROWS * STRIDE], dense[3][STRIDE];
    uint32_t rows[MOST_LISTED];
    float weights[MOST_LISTED];
} operands;

static void fill(float *values, size_t count, be_random *random) {
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(2 * be_random_unit(random) - 1);
}

static operands make_operands(uint64_t seed) {
    operands made;
    be_random random = be_random_stream(seed, 0);
    fill(made.table, BE_COUNT(made.table), &random);
    for (size_t i = 0; i < 3; i++)
        fill(made.dense[i], STRIDE, &random);
    fill(made.weights, MOST_LISTED, &random);
    for (size_t i = 0; i < MOST_LISTED; i++)
        made.rows[i] = (uint32_t)be_random_below(&random, ROWS);
    return made;
}

/* Close within `first` to `end`, and exactly equal outside, where nothing may be written. */
static void compare(const char *name, const float *got, const float *expected, size_t first,
                    size_t end) {
    for (size_t i = 0; i < STRIDE; i++)
        if (!(fabsf(got[i] - expected[i]) <= (i >= first && i < end ? TOLERANCE : 0)))
            ck_abort_msg("%s, %zu columns: [%zu] is %g, not %g", name, end - first, i,
                         (double)got[i], (double)expected[i]);
}

static void apply_all(const be_kernels *kernels, operands *to, size_t offset, size_t columns) {
    size_t count = columns * 7 % MOST_LISTED, cut = count / 3;
    be_matrix matrix = {to->table + offset, ROWS, columns, STRIDE};
    be_sparse_op ops[] = {
        {to->rows, to->weights, cut, to->dense[0] + offset, 0.3F, 0},
        {to->rows, to->weights, 0, to->dense[0] + offset, 0.3F, 0},
        {to->rows + cut, to->weights + cut, count - cut, to->dense[1] + offset, -0.05F, 0}};
    kernels->gather(&matrix, ops, BE_COUNT(ops));
    kernels->scatter(&matrix, ops, BE_COUNT(ops));
    kernels->add(to->dense[2] + offset, -0.7F, to->dense[1] + offset, columns);
}

START_TEST(row_kernels_match_the_reference_at_every_length) {
    for (size_t k = 1; be_kernels_available(k); k++) {
        const be_kernels *kernels = be_kernels_available(k);
        for (size_t columns = 0; columns <= MOST_COLUMNS; columns++) {
            operands got = make_operands(columns), expected = got;
            size_t offset = columns % 5;
            apply_all(kernels, &got, offset, columns);
            apply_all(&be_kernels_reference, &expected, offset, columns);
            for (size_t i = 0; i < 3; i++)
                compare(kernels->name, got.dense[i], expected.dense[i], offset, offset + columns);
            for (size_t row = 0; row < ROWS; row++)
                compare(kernels->name, got.table + row * STRIDE, expected.table + row * STRIDE,
                        offset, offset + columns);
        }
    }
}
END_TEST

START_TEST(sums_match_the_reference_at_every_length) {
    operands in = make_operands(1);
    const float *a = in.dense[0] + 1, *b = in.dense[1] + 2, *c = in.dense[2];
    for (size_t k = 1; be_kernels_available(k); k++) {
        const be_kernels *kernels = be_kernels_available(k), *reference = &be_kernels_reference;
        for (size_t length = 0; length <= MOST_COLUMNS; length++) {
            ck_assert_float_eq_tol(kernels->dot(a, b, length), reference->dot(a, b, length),
                                   TOLERANCE);
            ck_assert_float_eq_tol(kernels->squared_distance(a, b, length),
                                   reference->squared_distance(a, b, length), 10 * TOLERANCE);
            float got[2][STRIDE] = {{0}}, expected[2][STRIDE] = {{0}};
            size_t blocks = length / BE_BLOCK;
            kernels->block_margins(got[0], got[1], a, b, c, blocks);
            reference->block_margins(expected[0], expected[1], a, b, c, blocks);
            compare(kernels->name, got[0], expected[0], 0, blocks);
            compare(kernels->name, got[1], expected[1], 0, blocks * BE_BLOCK);
        }
    }
}
END_TEST

START_TEST(the_reference_computes_what_it_says) {
    float table[] = {1, 2, 3, 4}, sum[] = {10, 20};
    be_matrix matrix = {table, 2, 2, 2};
    be_sparse_op op = {(uint32_t[]){0, 1}, (float[]){-1, 2}, 2, sum, 0.5F, 0};
    be_kernels_reference.gather(&matrix, &op, 1);
    ck_assert(sum[0] == 15 && sum[1] == 26);
    op.dense = (float[]){2, 4};
    be_kernels_reference.scatter(&matrix, &op, 1);
    ck_assert(table[0] == 0 && table[1] == 0 && table[2] == 5 && table[3] == 8);
    ck_assert_float_eq(be_kernels_reference.dot(table + 2, sum, 2), 283);
    ck_assert_float_eq(be_kernels_reference.squared_distance(table + 2, sum, 2), 424);
}
END_TEST

/* Threads cut the columns, and locks cut the list of rows. */
START_TEST(cutting_a_call_changes_no_bit) {
    for (size_t k = 0; be_kernels_available(k); k++) {
        const be_kernels *kernels = be_kernels_available(k);
        for (size_t cut = 0; cut <= 230; cut++) {
            operands whole = make_operands(cut), parts = whole;
            be_sparse_op rows = {whole.rows, whole.weights, MOST_LISTED, NULL, 0.3F, 0};
            operands *sides[] = {&whole, &parts};
            for (size_t side = 0; side < 2; side++) {
                be_matrix matrix = {sides[side]->table, ROWS, side ? cut : 230, STRIDE};
                rows.dense = sides[side]->dense[0];
                kernels->gather(&matrix, &rows, 1);
                rows.dense = sides[side]->dense[1];
                kernels->scatter(&matrix, &rows, 1);
            }
            for (size_t i = 0; i < MOST_LISTED; i++)
                kernels->add(parts.dense[0] + cut, rows.weights[i],
                             parts.table + (size_t)rows.rows[i] * STRIDE + cut, 230 - cut);
            for (size_t i = 0; i < MOST_LISTED; i++)
                kernels->add(parts.table + (size_t)rows.rows[i] * STRIDE + cut,
                             0.3F * rows.weights[i], parts.dense[1] + cut, 230 - cut);
            ASSERT_SAME_BYTES(&whole, &parts, sizeof whole);
        }
    }
}
END_TEST

/* Many operations that share their rows are walked in bands; one alone is not. */
START_TEST(walking_in_bands_changes_no_bit) {
    enum { TALL = 7001, WIDE = 59, OPS = 100, FLOATS = (TALL + OPS) * WIDE };
    static uint32_t rows[OPS][TALL];
    static float weights[TALL], together[FLOATS], alone[FLOATS];
    be_random random = be_random_stream(2, 0);
    be_sparse_op ops[OPS] = {{0}};
    fill(weights, TALL, &random);
    for (size_t op = 0; op < OPS; op++) {
        ops[op] = (be_sparse_op){.rows = rows[op], .weights = weights, .scale = 0.01F};
        for (uint32_t row = 0; row < TALL; row++)
            if (be_random_below(&random, 500) < op)
                rows[op][ops[op].count++] = row;
    }
    for (size_t k = 0; be_kernels_available(k); k++) {
        fill(together, FLOATS, &random);
        memcpy(alone, together, sizeof alone);
        for (size_t step = 1; step <= OPS; step += OPS - 1) {
            be_matrix matrix = {step == 1 ? alone : together, TALL, WIDE, WIDE};
            for (size_t op = 0; op < OPS; op++)
                ops[op].dense = matrix.values + (TALL + op) * WIDE;
            for (size_t op = 0; op < OPS; op += step)
                be_kernels_available(k)->gather(&matrix, ops + op, step);
            for (size_t op = 0; op < OPS; op += step)
                be_kernels_available(k)->scatter(&matrix, ops + op, step);
        }
        ASSERT_SAME_BYTES(together, alone, sizeof alone);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, walking_in_bands_changes_no_bit);
    tcase_add_test(tests, row_kernels_match_the_reference_at_every_length);
    tcase_add_test(tests, sums_match_the_reference_at_every_length);
    tcase_add_test(tests, the_reference_computes_what_it_says);
    tcase_add_test(tests, cutting_a_call_changes_no_bit);
}
