/* What makes re-ranking fast gives the results of the plain ways, on every instruction set. */
#include "kernels/bit_images.h"
#include "kernels/decimals.h"
#include "kernels/kernels.h"
#include "rerank/steps.h"
#include "support.h"

#include <math.h>

static size_t count_isas(void) {
    size_t count = 0;
    while (be_kernels_available(count))
        count++;
    return count;
}

static void check_word(const char *word, size_t length, float value) {
    char own[BE_SHORT_DECIMAL + 1] = "", *end = own;
    double expected = 0;
    if (length <= BE_SHORT_DECIMAL && strspn(word, "0123456789.") >= length)
        expected = strtod(memcpy(own, word, length), &end);
    if (end == own + length ? value != (float)expected : !isnan(value))
        ck_abort_msg("'%.*s' gave %.9g", (int)length, word, (double)value);
}

START_TEST(words_are_found_and_converted_as_strtod_does) {
    enum { BLOCKS = 200, SIZE = BLOCKS * BE_DECIMAL_BLOCK };
    static const char ALPHABET[] =
        "01234567890123456789012345678901234567899990000.... ,\n\t-e/:\xb1";
    static unsigned char memory[BE_SHORT_DECIMAL + SIZE + 1];
    static uint32_t expected[SIZE + 16], edges[SIZE + 16];
    static float values[SIZE];
    unsigned char *text = memory + BE_SHORT_DECIMAL;
    be_random random = be_random_stream(1, 0);
    for (size_t i = 0; i < SIZE; i++)
        text[i] = (unsigned char)ALPHABET[be_random_below(&random, sizeof ALPHABET - 1)];
    size_t count = be_decimal_kernels_reference.find_edges(text, BLOCKS, expected);
    ck_assert_uint_gt(count, 1000);
    for (size_t isa = 0; isa < count_isas(); isa++) {
        const be_decimal_kernels *kernels = be_decimal_kernels_for(isa);
        ck_assert_uint_eq(kernels->find_edges(text, BLOCKS, edges), count);
        ASSERT_SAME_BYTES(edges, expected, count * sizeof *edges);
        kernels->convert(text, edges, count / 2, values);
        for (size_t i = 0; i < count / 2; i++)
            check_word((char *)text + edges[2 * i], edges[2 * i + 1] - edges[2 * i], values[i]);
    }
}
END_TEST

START_TEST(bit_images_match_the_reference_at_every_side) {
    enum { SIDE = BE_BIT_IMAGE_SIDE, STRIDE = SIDE + 3 };
    be_random random = be_random_stream(2, 0);
    float values[SIDE * STRIDE];
    uint32_t weights[SIDE * SIDE];
    for (size_t i = 0; i < BE_COUNT(values); i++)
        values[i] = (float)be_random_below(&random, 5);
    for (uint32_t i = 0; i < SIDE * SIDE; i++)
        weights[i] = 1000003 / ((i / SIDE + 1) * (i % SIDE + 2) * (i / SIDE + 2) * (i % SIDE + 1));
    for (size_t side = 1; side <= SIDE; side++) {
        uint32_t found[2][3][SIDE] = {{{0}}};
        for (size_t isa = 0; isa < count_isas(); isa++) {
            uint32_t(*own)[SIDE] = found[isa > 0];
            be_bit_image_kernels_for(isa)->threshold(values, STRIDE, side, 2, own[0]);
            for (size_t x = 0; x < side; x++)
                own[0][x] &= UINT32_MAX >> (SIDE - side);
            be_bit_image_kernels_for(isa)->weigh(own[0], weights, side, own[1], own[2]);
            ASSERT_SAME_BYTES(own, found[0], sizeof found[0]);
        }
    }
}
END_TEST

START_TEST(repairing_an_order_is_a_stable_sort) {
    enum { MOST = 300 };
    be_random random = be_random_stream(3, 0);
    uint64_t scratch[3 * MOST];
    float distances[MOST];
    uint32_t slots[MOST];
    for (size_t count = 1; count <= MOST; count++) {
        for (uint32_t i = 0; i < count; i++) {
            bool moves = be_random_below(&random, 6) < count % 7;
            uint64_t level = (moves ? be_random_below(&random, count) : i) / 3;
            distances[slots[i] = (uint32_t)count - 1 - i] = (float)level;
        }
        be_repair_order(slots, distances, distances, count, scratch);
        for (size_t i = 1; i < count; i++)
            if (slots[i - 1] > slots[i] ? distances[slots[i - 1]] > distances[slots[i]]
                                        : distances[slots[i - 1]] >= distances[slots[i]])
                ck_abort_msg("position %zu of %zu is out of order", i, count);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, words_are_found_and_converted_as_strtod_does);
    tcase_add_test(tests, bit_images_match_the_reference_at_every_side);
    tcase_add_test(tests, repairing_an_order_is_a_stable_sort);
}
