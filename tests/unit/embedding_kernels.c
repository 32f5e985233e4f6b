/* Adagrad's step and the gather in fixed point, on every instruction set, against the reference. */
#include "kernels/embedding.h"
#include "support.h"

#include <math.h>

enum { ROWS = 5, MOST_COLUMNS = 280, STRIDE = MOST_COLUMNS + 40, VECTORS = 4, BITS = 12 };

typedef struct operands {
    float floats[ROWS * STRIDE], sums[ROWS * STRIDE], vectors[VECTORS * STRIDE];
    int16_t fixed[ROWS * STRIDE];
} operands;

static void fill(operands *made, uint64_t seed) {
    be_random random = be_random_stream(seed, 0);
    for (size_t i = 0; i < BE_COUNT(made->floats); i++) {
        made->floats[i] = (float)(2 * be_random_unit(&random) - 1);
        made->fixed[i] = (int16_t)(made->floats[i] * (1 << BITS));
        made->sums[i] = (float)be_random_unit(&random);
    }
    for (size_t i = 0; i < BE_COUNT(made->vectors); i++)
        made->vectors[i] = (float)(2 * be_random_unit(&random) - 1);
}

static be_embeddings table_of(operands *all, size_t columns, int bits) {
    return (be_embeddings){bits ? (void *)all->fixed : all->floats, ROWS, columns, STRIDE, bits};
}

/* Row 2 is left alone. */
static bool step(size_t isa, operands *all, be_embeddings table, float rate, uint32_t seed) {
    static const uint32_t WRITTEN[] = {0, 1, 3, 4}, STARTS[] = {0, 1, 4, 6, 7};
    static const be_use USES[] = {{0, 1},     {1, 0.5F}, {2, -0.25F}, {1, 2},
                                  {3, 0.01F}, {0, 1},    {3, -1}};
    be_adagrad job = {.table = table,
                      .sums = {all->sums, ROWS, table.columns / BE_BLOCK, STRIDE},
                      .gradients = {all->vectors, VECTORS, table.columns, STRIDE},
                      .rate = rate,
                      .floor = 0.01F,
                      .dither_seed = seed};
    return be_embedding_kernels_of(isa)->adagrad(&job, WRITTEN, STARTS, USES, BE_COUNT(WRITTEN));
}

static bool are_close(const float *got, const float *expected, size_t count) {
    bool is_close = true;
    for (size_t i = 0; i < count; i++)
        is_close &= fabsf(got[i] - expected[i]) < 1e-5F;
    return is_close;
}

START_TEST(adagrad_matches_the_reference_at_every_width) {
    static operands got, expected;
    for (size_t isa = 1; be_kernels_available(isa); isa++) {
        for (size_t trial = 0; trial < 2 * (size_t)MOST_COLUMNS / BE_BLOCK; trial++) {
            size_t columns = (trial / 2 + 1) * BE_BLOCK, unequal = 0;
            int bits = trial % 2 ? BITS : 0, farthest = 0;
            fill(&got, trial);
            expected = got;
            ck_assert(step(isa, &got, table_of(&got, columns, bits), 0.1F, 7));
            ck_assert(step(0, &expected, table_of(&expected, columns, bits), 0.1F, 7));
            ck_assert(are_close(got.floats, expected.floats, BE_COUNT(got.floats)));
            ck_assert(are_close(got.sums, expected.sums, BE_COUNT(got.sums)));
            /* A value that lies halfway may round either way. */
            for (size_t i = 0; i < BE_COUNT(got.fixed); i++) {
                unequal += got.fixed[i] != expected.fixed[i];
                farthest |= abs(got.fixed[i] - expected.fixed[i]);
            }
            ck_assert(farthest <= 1 && unequal <= 4);
        }
    }
}
END_TEST

START_TEST(steps_of_less_than_a_unit_add_up) {
    static operands narrow, wide;
    for (size_t isa = 0; be_kernels_available(isa); isa++) {
        fill(&narrow, 1);
        wide = narrow;
        int16_t start = narrow.fixed[0];
        for (uint32_t seed = 0; seed < 1000; seed++) {
            step(isa, &narrow, table_of(&narrow, BE_BLOCK, BITS), 0.0005F, seed);
            step(isa, &wide, table_of(&wide, BE_BLOCK, 0), 0.0005F, seed);
        }
        ck_assert(abs(narrow.fixed[0] - start) > 30);
        for (size_t i = 0; i < BE_BLOCK; i++)
            ck_assert(fabsf((float)narrow.fixed[i] - wide.floats[i] * (1 << BITS)) < 10);
    }
}
END_TEST

START_TEST(one_clipped_value_is_reported) {
    enum { COLUMNS = 24 };
    static operands all;
    for (size_t isa = 0; be_kernels_available(isa); isa++) {
        for (size_t column = 0; column <= COLUMNS; column++) {
            int16_t end = column % 2 ? INT16_MAX : INT16_MIN;
            fill(&all, 2);
            all.fixed[column] = end;
            all.vectors[column] = column % 2 ? 1 : -1;
            bool fits = step(isa, &all, table_of(&all, COLUMNS, BITS), 0.1F, 0);
            ck_assert(fits == (column == COLUMNS) && all.fixed[column] == end);
        }
    }
}
END_TEST

START_TEST(the_gather_matches_the_reference_at_every_width) {
    static operands got, expected;
    for (size_t isa = 1; be_kernels_available(isa); isa++) {
        for (size_t columns = BE_BLOCK; columns <= MOST_COLUMNS; columns += BE_BLOCK) {
            fill(&got, columns);
            expected = got;
            for (size_t side = 0; side < 2; side++) {
                operands *all = side ? &got : &expected;
                be_embeddings table = table_of(all, columns, BITS);
                be_sparse_op op = {
                    (uint32_t[]){0, 2, 4}, (float[]){1, 0.3F, 0.05F}, 3, all->vectors, 1, 0};
                be_embedding_kernels_of(side * isa)->gather_fixed(&table, &op, 1);
            }
            ck_assert(are_close(got.vectors, expected.vectors, BE_COUNT(got.vectors)));
        }
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, adagrad_matches_the_reference_at_every_width);
    tcase_add_test(tests, steps_of_less_than_a_unit_add_up);
    tcase_add_test(tests, one_clipped_value_is_reported);
    tcase_add_test(tests, the_gather_matches_the_reference_at_every_width);
}
