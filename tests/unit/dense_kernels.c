/* The kernels of GLVQ, of histograms and of sorting, against their references. */
#include "kernels/nearest.h"
#include "support.h"

#include <math.h>

enum { MOST_ROWS = 11, MOST_VECTORS = 15, LONGEST = 80, ROOM = 12 * MOST_VECTORS + 4 };
static const float GUARD = 12345;

static float rows[MOST_ROWS][LONGEST], values[MOST_VECTORS][LONGEST];
static const float *vectors[MOST_VECTORS];

static void fill(float *numbers, size_t count, uint64_t seed) {
    be_random random = be_random_stream(seed, 0);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (float)be_random_unit(&random) - 0.5F;
}

static void make_operands(void) {
    fill(&rows[0][0], sizeof rows / sizeof(float), 1);
    fill(&values[0][0], sizeof values / sizeof(float), 2);
    for (size_t v = 0; v < MOST_VECTORS; v++)
        vectors[v] = values[v];
}

/* Every pair must match the reference, and equal bit for bit what it gives alone. */
static void check_pairs(const be_kernels *kernels, size_t row_count, size_t count, size_t length) {
    be_matrix matrix = {rows[0], row_count, length, LONGEST};
    size_t stride = be_tile_stride(row_count);
    float distances[ROOM], products[ROOM], squares[ROOM];
    distances[count * stride] = products[count * stride] = squares[stride] = GUARD;
    kernels->distances(&matrix, vectors, count, distances);
    kernels->products(&matrix, vectors, count, products, squares);
    bool agree = distances[count * stride] == GUARD && products[count * stride] == GUARD &&
                 squares[stride] == GUARD;
    for (size_t i = 0; i < row_count * count; i++) {
        size_t r = i % row_count, v = i / row_count;
        be_matrix one = {rows[r], 1, length, LONGEST};
        float distance[BE_TILE_ROWS], product[BE_TILE_ROWS], square[BE_TILE_ROWS];
        kernels->distances(&one, vectors + v, 1, distance);
        kernels->products(&one, vectors + v, 1, product, square);
        agree &= *distance == distances[v * stride + r] && *product == products[v * stride + r] &&
                 *square == squares[r];
        float expected = be_kernels_reference.squared_distance(rows[r], values[v], length);
        kernels->expand_products(product, square, kernels->dot(values[v], values[v], length), 1);
        agree &= fabsf(*distance - expected) < 1e-4F && fabsf(*product - expected) < 1e-4F;
    }
    ck_assert_msg(agree, "%s, %zu x %zu x %zu", kernels->name, row_count, count, length);
}

START_TEST(every_tile_matches_the_reference_and_any_other_tile) {
    make_operands();
    for (size_t k = 0; be_kernels_available(k); k++)
        for (size_t row_count = 1; row_count <= MOST_ROWS; row_count++)
            for (size_t count = 1; count <= MOST_VECTORS; count++)
                for (size_t length = BE_DENSE_UNIT; length <= LONGEST;
                     length += 2UL * BE_DENSE_UNIT)
                    check_pairs(be_kernels_available(k), row_count, count, length);
}
END_TEST

START_TEST(the_first_least_is_found_and_a_row_approaches) {
    make_operands();
    for (size_t k = 0; be_kernels_available(k); k++) {
        const be_kernels *kernels = be_kernels_available(k);
        for (size_t count = 1; count <= 70; count++) {
            float numbers[70];
            for (size_t i = 0; i < count; i++)
                numbers[i] = i == count * 2 / 3 || i == count - 1 ? 0.5F : 1 + fabsf(values[0][i]);
            ck_assert_uint_eq(kernels->find_least(numbers, count), count * 2 / 3);
        }
        float row[LONGEST];
        memcpy(row, rows[0], sizeof row);
        kernels->approach(row, 0.25F, values[0], 48);
        for (size_t i = 0; i < LONGEST; i++)
            ck_assert_float_eq_tol(
                row[i], i < 48 ? 0.75F * rows[0][i] + 0.25F * values[0][i] : rows[0][i], 1e-6F);
    }
}
END_TEST

enum { WIDEST = 592, BYTE_ROWS = 37, BYTE_VECTORS = 7, ALL_BYTE_ROWS = BYTE_ROWS + BYTE_VECTORS };

typedef struct rounding {
    alignas(BE_CACHE_LINE) unsigned char bytes[ALL_BYTE_ROWS * (WIDEST + 2 * BE_CACHE_LINE)];
    float floats[ALL_BYTE_ROWS][WIDEST];
    float distances[BYTE_VECTORS][BYTE_ROWS], exact[BYTE_VECTORS][BYTE_ROWS];
} rounding;

/* The first rows and vectors have every value at its limit, where a narrow sum would overflow. */
static void round_and_measure(const be_nearest_kernels *kernels, size_t length, rounding *out) {
    memset(out, 0, sizeof *out);
    fill(out->floats[0], sizeof out->floats / sizeof(float), length);
    for (size_t i = 0; i < length; i++) {
        out->floats[0][i] = out->floats[BYTE_ROWS][i] = 0.5F;
        out->floats[1][i] = out->floats[BYTE_ROWS + 1][i] = -0.5F;
        out->floats[2][i] = 0;
    }
    be_rounded_rows all = {out->bytes, BYTE_ROWS, length};
    const be_rounded *rounded[BYTE_VECTORS];
    const float *originals[BYTE_VECTORS];
    for (size_t r = 0; r < BYTE_ROWS; r++)
        kernels->round(out->floats[r], length, BE_ROW_LEVELS, BE_ROW_BIAS, be_rounded_at(&all, r));
    for (size_t v = 0; v < BYTE_VECTORS; v++) {
        originals[v] = out->floats[BYTE_ROWS + v];
        rounded[v] = be_rounded_at(&all, BYTE_ROWS + v);
        kernels->round(originals[v], length, BE_VECTOR_LEVELS, 0,
                       be_rounded_at(&all, BYTE_ROWS + v));
        kernels->approach(out->floats[5 + v], -0.3F, originals[v], length,
                          be_rounded_at(&all, 5 + v));
    }
    float results[BYTE_VECTORS * (BYTE_ROWS + BE_TILE_ROWS)];
    size_t stride = be_tile_stride(BYTE_ROWS);
    results[BYTE_VECTORS * stride] = GUARD;
    kernels->distances(&all, rounded, BYTE_VECTORS, results);
    ck_assert_float_eq(results[BYTE_VECTORS * stride], GUARD);
    for (size_t v = 0; v < BYTE_VECTORS; v++) {
        for (size_t r = 0; r < BYTE_ROWS; r++) {
            out->distances[v][r] = results[v * stride + r];
            out->exact[v][r] = kernels->squared_distance(out->floats[r], originals[v], length);
        }
    }
}

START_TEST(distances_on_bytes_are_close_and_have_the_same_bits_on_every_set) {
    static const size_t LENGTHS[] = {16, 48, 64, 80, 256, 336, WIDEST};
    static rounding expected, got;
    for (size_t i = 0; i < BE_COUNT(LENGTHS); i++) {
        round_and_measure(be_nearest_kernels_for(0), LENGTHS[i], &expected);
        float error = 0;
        for (size_t v = 0; v < BYTE_VECTORS; v++)
            for (size_t r = 0; r < BYTE_ROWS; r++)
                error = fmaxf(error, fabsf(expected.distances[v][r] - expected.exact[v][r]));
        ck_assert(error < 0.03F * sqrtf((float)LENGTHS[i]));
        for (size_t k = 1; be_kernels_available(k); k++) {
            round_and_measure(be_nearest_kernels_for(k), LENGTHS[i], &got);
            ASSERT_SAME_BYTES(&got, &expected, sizeof got);
        }
    }
}
END_TEST

START_TEST(the_kernels_of_a_metric_match_the_reference) {
    make_operands();
    memcpy(rows[6], rows[1], sizeof rows[1]); /* A tie goes to the first. */
    for (size_t k = 1; be_kernels_available(k); k++) {
        for (size_t count = 1; count <= MOST_ROWS; count++) {
            float least[2][BE_SIDE_BY_SIDE], sums[2][MOST_ROWS][LONGEST] = {0};
            uint32_t places[2][BE_SIDE_BY_SIDE];
            for (size_t side = 0; side < 2; side++) {
                const be_nearest_kernels *kernels = be_nearest_kernels_for(side * k);
                kernels->nearest_points(&(be_matrix){rows[0], count, 2 * count - 1, LONGEST},
                                        (const float *)values, least[side], places[side]);
                kernels->add_outer_product(&(be_matrix){(float *)sums[side], count, 48, LONGEST},
                                           values[0], values[1]);
            }
            ASSERT_SAME_BYTES(places[0], places[1], sizeof places[0]);
            ASSERT_SAME_BYTES(sums[0], sums[1], sizeof sums[0]);
            for (size_t i = 0; i < BE_SIDE_BY_SIDE; i++)
                ck_assert_float_eq_tol(least[0][i], least[1][i], 1e-5F);
        }
    }
}
END_TEST

START_TEST(gradient_kernels_match_the_reference) {
    enum { CELLS = 131, STRIDE = CELLS * BE_HALF_CELL + 2, SUMS = CELLS * BE_DIRECTIONS };
    static float pixels[5 * STRIDE], got[2][SUMS + 1], expected[2][SUMS + 1];
    fill(pixels, BE_COUNT(pixels), 3);
    for (size_t k = 1; be_kernels_available(k); k++) {
        for (size_t count = 4; count <= CELLS; count += count < 8 ? 1 : 41) {
            const be_kernels *tables[] = {be_kernels_available(k), &be_kernels_reference};
            for (size_t side = 0; side < 2; side++) {
                float(*out)[SUMS + 1] = side ? expected : got;
                tables[side]->sum_gradients(pixels, STRIDE, count, out[0]);
                tables[side]->blend_four(
                    out[1], (const float *[]){out[0], out[0] + 8, out[0] + 16, out[0] + 24},
                    (count - 3) * BE_DIRECTIONS, count % 2);
            }
            for (size_t i = 0; i < 2 * (SUMS + 1UL); i++)
                ck_assert_float_eq_tol(got[i % 2][i / 2], expected[i % 2][i / 2], 1e-4F);
        }
    }
}
END_TEST

START_TEST(the_network_sorts_as_the_reference_does) {
    _Alignas(BE_CACHE_LINE) static float numbers[4096], got[4096], expected[4096];
    for (size_t k = 1; be_kernels_available(k); k++) {
        for (size_t count = BE_SHORTEST_NETWORK; count <= BE_COUNT(numbers); count *= 2) {
            fill(numbers, count, count);
            be_kernels_reference.sort_network(numbers, count, expected);
            be_kernels_available(k)->sort_network(numbers, count, got);
            ASSERT_SAME_BYTES(got, expected, count * sizeof *got);
        }
    }
}
END_TEST

START_TEST(colours_are_binned_and_counted_as_the_reference_does) {
    enum { PIXELS = 9000, COARSE = BE_COARSE_BINS * BE_COARSE_BINS * BE_COARSE_BINS };
    static uint8_t pixels[3 * PIXELS];
    static uint32_t found[PIXELS];
    be_random random = be_random_stream(1, 0);
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = (uint8_t)be_random_next(&random);
    be_kernels_reference.bin_colors(pixels, 3, PIXELS, BE_COARSE_BINS, found);
    for (size_t k = 1; be_kernels_available(k); k++) {
        const be_kernels *kernels = be_kernels_available(k);
        for (size_t bins = 2; bins <= BE_MAX_COLOR_BINS; bins++) {
            uint32_t got[132] = {0}, expected[132] = {0};
            size_t channels = 1 + bins % 4, count = 131 - 2 * bins;
            kernels->bin_colors(pixels, channels, count, bins, got);
            be_kernels_reference.bin_colors(pixels, channels, count, bins, expected);
            ASSERT_SAME_BYTES(got, expected, sizeof got);
        }
        if (!kernels->count_coarse_colors)
            continue;
        uint32_t got[COARSE] = {0}, expected[COARSE] = {0};
        size_t counted = kernels->count_coarse_colors(pixels, PIXELS, got);
        ck_assert(counted > PIXELS / 2 && counted <= PIXELS);
        for (size_t i = 0; i < counted; i++)
            expected[found[i]]++;
        ASSERT_SAME_BYTES(got, expected, sizeof got);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, colours_are_binned_and_counted_as_the_reference_does);
    tcase_add_test(tests, the_network_sorts_as_the_reference_does);
    tcase_add_test(tests, every_tile_matches_the_reference_and_any_other_tile);
    tcase_add_test(tests, the_first_least_is_found_and_a_row_approaches);
    tcase_add_test(tests, distances_on_bytes_are_close_and_have_the_same_bits_on_every_set);
    tcase_add_test(tests, the_kernels_of_a_metric_match_the_reference);
    tcase_add_test(tests, gradient_kernels_match_the_reference);
}
